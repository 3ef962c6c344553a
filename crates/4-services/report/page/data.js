// Unpacks what `src/encoding.rs` wrote, and sorts the classes into jars and packages.

const blocks = new Map();

function block(name) {
  if (!blocks.has(name)) {
    const text = atob($(`data-${name}`).textContent);
    const packed = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
    blocks.set(name, new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"))).json());
  }
  return blocks.get(name);
}

const overview = await block("overview");
const ruleAt = new Map(overview.rules.toReversed().map((rule) => [rule.place, rule]));

/** The root, the jars and the packages. */
const groups = [];

function addGroup(parent, label, name) {
  const group = { target: `group/${groups.length}`, parent, label, name, children: [], packages: new Map(), before: 0, after: 0 };
  groups.push(group);
  parent?.children.push(group);
  return group;
}

const root = addGroup(null, "All inputs", "All inputs");
const jars = overview.jars.map((path) => addGroup(root, path.split(/[\\/]/).findLast(Boolean) ?? path, path));

let itemCount = overview.classes.length;
const classes = overview.classes.map(([jar, name, before, after, release, memberCount], number) => {
  const parts = name.split(".");
  const label = parts.pop() + (release ? ` (Java ${release})` : "");
  let parent = jars[jar];
  parts.forEach((part, depth) => {
    if (!parent.packages.has(part)) parent.packages.set(part, addGroup(parent, part, parts.slice(0, depth + 1).join(".")));
    parent = parent.packages.get(part);
  });
  const node = { target: `item/${number}`, parent, label, name, number, before, after, firstMember: itemCount, memberCount };
  itemCount += memberCount;
  parent.children.push(node);
  for (let group = parent; group; group = group.parent) {
    group.before += before;
    group.after += after;
  }
  return node;
});

// A package that holds just one other joins it, as in `com.example`. Parents come first in `groups`.
for (const group of groups.slice(1 + jars.length)) {
  const [only, ...others] = group.children;
  if (others.length || !only.children) continue;
  Object.assign(only, { parent: group.parent, label: `${group.label}.${only.label}` });
  group.parent.children[group.parent.children.indexOf(group)] = only;
}

/** The class that an item is, or is declared in. There is none for an item that optimization made. */
function holderOf(item) {
  if (item < classes.length || item >= itemCount) return classes[item];
  let [low, high] = [0, classes.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (classes[middle].firstMember <= item) low = middle;
    else high = middle;
  }
  return classes[low];
}

function nameOf(items, item) {
  if (item >= itemCount) return items.others[item - itemCount];
  return holderOf(item).name + (item < classes.length ? "" : `#${items.members[item - classes.length]}`);
}

const isKept = (items, item) => items.kept[item] === "1";

/** The links from an item up to a root. */
function chainOf(items, item) {
  const chain = [];
  for (let at = items.chains[item]; at !== null; at = items.reasons[3 * at + 2]) {
    const [phrase, rule] = items.phrases[items.reasons[3 * at + 1]];
    chain.push({ subject: items.reasons[3 * at], phrase, rule });
  }
  return chain;
}

/** A function from the class or one of its members to its remarks. */
async function remarksIn({ number, firstMember }) {
  const lists = (await block(`remarks-${Math.floor(number / overview.classesPerBlock)}`))[number % overview.classesPerBlock];
  return (item) =>
    lists[item === number ? 0 : 1 + item - firstMember].map(([outcome, pass, reason, message, rule]) =>
      ({ outcome, pass, reason, message, rule }));
}

