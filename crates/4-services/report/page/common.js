// Builds elements. A string always becomes a text node.

const $ = (id) => document.getElementById(id);

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

function link(target, className, ...children) {
  return Object.assign(element("a", className, ...children), { href: `#${target}` });
}

/** Renders the first page of `entries`, and a button for the next. */
function pagedList(entries, render, className = "") {
  const PAGE = 100;
  const list = element("div", className);
  const showFrom = (start) => {
    list.append(...entries.slice(start, start + PAGE).map(render));
    const left = entries.length - start - PAGE;
    if (left <= 0) return;
    const more = list.appendChild(element("button", "more", `Show more (${count(left)} left)`));
    more.onclick = () => (more.remove(), showFrom(start + PAGE));
  };
  showFrom(0);
  return list;
}

/** Overlapping bars, each as long as its share of `whole`. The last is coloured. */
function bar(whole, ...parts) {
  const piece = (part) => Object.assign(element("i"), { style: `width: ${Math.min(100, (100 * part) / (whole || 1))}%` });
  return element("div", "bar", ...parts.map(piece));
}

const count = (number) => number.toLocaleString("en");

function size(bytes) {
  if (bytes < 1000) return `${bytes} B`;
  const [unit, scale] = bytes < 999500 ? ["kB", 1e3] : bytes < 999.5e6 ? ["MB", 1e6] : ["GB", 1e9];
  return `${(bytes / scale).toPrecision(3)} ${unit}`;
}

const sizes = ({ before, after }) => `${size(before)} → ${size(after)}`;

function change({ before, after }) {
  if (after === before || !before) return "";
  const percent = Math.abs(100 * (after / before - 1));
  return `${after > before ? "+" : "−"}${percent.toFixed(percent < 9.5 ? 1 : 0)}%`;
}

