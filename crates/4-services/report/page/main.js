// Shows the view that the address names, so that links and the back button work.

let measure = "before";
let zoomed = jars.length === 1 ? jars[0] : root;
let chosen;
const home = zoomed;

function ancestry(node) {
  const path = [];
  for (; node; node = node.parent) path.push(node);
  return path.reverse();
}

async function show() {
  const address = location.hash;
  const [view, digits, skipped] = address.slice(1).split("/");
  const [number, lists] = [Number(digits), new Map([["rules", describeRules], ["largest", describeLargest]])];
  const page = lists.has(view) ? view : "sizes";
  for (const id of ["sizes", ...lists.keys()]) [$(id).hidden, $(`to-${id}`).ariaCurrent] = [id !== page, id === page];
  for (const id of ["before", "after"]) $(id).ariaCurrent = measure === id;
  if (lists.has(page)) {
    if (!$(page).firstChild) $(page).append(...lists.get(page)());
    return;
  }

  chosen = view === "item" && Number.isInteger(number) ? holderOf(number) : undefined;
  zoomed = chosen?.parent ?? ((view === "group" && groups[number]) || home);
  if (view === "group" && Number(skipped) > 0) zoomed = smallerIn(zoomed, measure, Number(skipped));
  $("path").replaceChildren(...ancestry(zoomed).slice(home === root ? 0 : 1).map((group) => link(group.target, "", group.label)));
  drawTreemap(zoomed, measure, chosen);
  const details = chosen ? await describeItem(number) : describeGroup(zoomed, measure);
  if (location.hash !== address) return;
  $("details").replaceChildren(...details);
  $("details").scrollTop = 0;
  // In a narrow window the panel is below the map.
  if (chosen && $("details").offsetTop > $("map").offsetTop) $("details").scrollIntoView();
}

function total(name, figures, spell) {
  const text = element("span", "", element("span", "faint", `${spell(figures.before)} → `), element("b", "", spell(figures.after)));
  text.append(" ", element("em", "", change(figures)));
  return element("div", "", element("small", "", name), text);
}

document.title = `${overview.title} · jarpress report`;
$("title").textContent = overview.title;
$("totals").append(
  total("Archives", { before: overview.archiveBytes[0], after: overview.archiveBytes[1] }, size),
  total("Class files", root, size),
  total("Classes", { before: classes.length, after: classes.filter((node) => node.after).length }, count));
for (const id of ["before", "after"]) $(id).onclick = () => ((measure = id), show());
addEventListener("hashchange", show);
// A redraw replaces the tiles, and so loses a click that is under way. Browsers also send this event as a page opens.
let windowSize = `${innerWidth} ${innerHeight}`;
addEventListener("resize", () => {
  if (windowSize !== (windowSize = `${innerWidth} ${innerHeight}`)) drawTreemap(zoomed, measure, chosen);
});
show();
