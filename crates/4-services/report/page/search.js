// Finds classes and members by a part of their names.

const MAX_RESULTS = 50;
let lowerCase;

/** The numbers of the matching items: classes first, and the largest of them first. `a.B#run` or `a.B.run` asks for members. */
function find(items, text) {
  lowerCase ??= {
    classes: classes.map((node) => node.name.toLowerCase()),
    members: items.members.map((name) => name.toLowerCase()),
    briefMembers: items.members.map((name) => brief(name).toLowerCase().replaceAll(" ", "")),
  };
  const query = text.toLowerCase().replaceAll("/", ".").replace(/\s/g, "").replace(/\.class$/, "");
  const isExact = (node) => lowerCase.classes[node.number] === query || node.label.toLowerCase().replaceAll(" ", "") === query;
  const matching = classes.filter((node) => lowerCase.classes[node.number].includes(query) || isExact(node));
  const found = matching.sort((a, b) => isExact(b) - isExact(a) || b.before - a.before).map((node) => node.number);

  const head = query.split("(")[0];
  const split = query.includes("#") ? query.indexOf("#") : head.lastIndexOf(".");
  const [inClass, inMember] = [query.slice(0, Math.max(split, 0)), query.slice(split + 1)];
  // A match starts in the name, and not among the parameters.
  const matches = (name) => name.includes(inMember) && name.lastIndexOf("(", name.indexOf(inMember) - 1) < 0;
  for (const { number, firstMember, memberCount } of classes) {
    if (!lowerCase.classes[number].endsWith(inClass)) continue;
    for (let item = firstMember; item < firstMember + memberCount; item++) {
      const member = item - classes.length;
      if (matches(lowerCase.members[member]) || matches(lowerCase.briefMembers[member])) found.push(item);
    }
  }
  return found;
}

async function search() {
  const items = await block("items");
  const text = $("search").value.trim();
  $("results").hidden = !text;
  if (!text) return;
  const [found, merged] = [find(items, text), new Map(items.merges)];
  const result = (item) => link(`item/${item}`, isKept(items, item) || merged.has(item) ? "name" : "name removed", nameOf(items, item));
  const note = found.length > MAX_RESULTS ? `and ${count(found.length - MAX_RESULTS)} more` : !found.length && "Nothing has such a name.";
  $("results").replaceChildren(...found.slice(0, MAX_RESULTS).map(result), note ? element("p", "faint", note) : "");
}

$("search").oninput = $("search").onfocus = search;
$("finder").onkeydown = (event) => {
  const [first, isTyping] = [$("results").querySelector("a"), event.target === $("search")];
  if (event.key === "Enter" && isTyping) first?.click();
  else if (event.key === "ArrowDown") (isTyping ? first : event.target.nextElementSibling)?.focus();
  else if (event.key === "ArrowUp") (event.target.previousElementSibling ?? $("search")).focus();
  else if (event.key === "Escape") $("results").hidden = true;
  else return;
  event.preventDefault();
};
addEventListener("click", (event) => {
  if (event.target !== $("search")) $("results").hidden = true;
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === $("search")) return;
  event.preventDefault();
  $("search").focus();
});

