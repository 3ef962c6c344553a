// The panel beside the map: what is in a group, or what became of an item.

function largestClasses(group, measure) {
  const inside = [];
  for (const pending = [group]; pending.length; ) {
    for (const child of pending.pop().children) (child.children ? pending : inside).push(child);
  }
  return inside.sort((a, b) => b[measure] - a[measure]).slice(0, 10);
}

function describeGroup(group, measure) {
  const children = group.children.toSorted((a, b) => b[measure] - a[measure] || b.before - a.before);
  const row = (largest) => (node) =>
    link(node.target, "row",
      element("span", node.after ? "name" : "name removed", node.label + (node.children && (group.whole ?? group) !== root ? ".*" : "")),
      element("span", "size faint", sizes(node)),
      bar(largest, node.before, node.after));
  const list = (heading, nodes) => section(heading, nodes, row(nodes.reduce((most, it) => Math.max(most, it.before, it.after), 0)));
  return [
    element("h2", "", group.name),
    element("p", "faint", `${sizes(group)} of class files ${change(group)}`),
    ...list("Contents", children),
    ...list("Largest classes", children.some((child) => child.children) ? largestClasses(group, measure) : []),
  ];
}

/** A name without the packages of its class and its parameters. */
const brief = (name) => name.replace(/(^|[(,])[^#(,]*\./g, "$1").replaceAll(",", ", ");

function itemLink(items, item) {
  const name = nameOf(items, item);
  const shown = item < itemCount ? link(`item/${item}`, "name", brief(name)) : element("span", "name", name.includes("#") ? brief(name) : name);
  return Object.assign(shown, { title: name });
}

const quotedRule = (place) => ruleAt.has(place) && element("pre", "quoted", ruleAt.get(place).text);

function section(heading, entries, render, className) {
  return entries.length ? [element("h3", "", heading), pagedList(entries, render, className)] : [];
}

async function describeItem(item) {
  const holder = holderOf(item);
  const [items, remarksOn] = await Promise.all([block("items"), remarksIn(holder)]);
  const isClass = item === holder.number;
  const target = items.merges.find(([source]) => source === item)?.[1];
  const sources = items.merges.filter(([, into]) => into === item).map(([source]) => source);
  const fate = isKept(items, item) ? "kept" : target === undefined ? "removed" : "merged";
  const whereTo = fate === "merged" ? ["into ", itemLink(items, target)] : [isClass && sizes(holder)];
  const having = (outcome, subject) => remarksOn(subject).filter((remark) => remark.outcome === outcome);

  const step = ({ subject, phrase, rule }) =>
    element("div", "", itemLink(items, subject), element("p", "faint", phrase), quotedRule(rule));
  const remark = ({ outcome, pass, reason, message, rule }) =>
    element("div", "remark",
      element("p", "", message),
      element("span", `badge ${outcome}`, `${pass}: ${reason}`),
      rule && element("span", "size faint", ` rule at ${rule}`),
      quotedRule(rule));
  const member = (number) =>
    link(`item/${number}`, "row",
      element("span", isKept(items, number) ? "name" : "name removed", brief(items.members[number - classes.length])),
      having("refused", number).length && element("span", "", element("span", "badge refused", "refusals")));
  const members = Array.from({ length: isClass ? holder.memberCount : 0 }, (_, at) => holder.firstMember + at);

  return [
    element("h2", "", element("small", "", isClass ? holder.parent.name : itemLink(items, holder.number)),
      isClass ? holder.label : items.members[item - classes.length].replaceAll(",", ", ")),
    element("p", "faint", element("span", `badge ${fate}`, fate), " ", ...whereTo),
    ...section("Why it is kept", chainOf(items, item), step, "chain"),
    ...section("Merged into it", sources, (source) => element("div", "", itemLink(items, source)), "sources"),
    ...section("Refused", having("refused", item), remark),
    ...section("Done", having("applied", item), remark),
    ...section("Members", members.sort((a, b) => isKept(items, b) - isKept(items, a)), member),
  ];
}

