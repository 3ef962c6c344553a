function goTo(target) {
  document.querySelector(".current")?.classList.remove("current");
  target.classList.add("current");
  target.scrollIntoView({ block: "center", inline: "nearest" });
}

document.addEventListener("click", event => {
  if (event.target.closest("nav")) return;
  const clicked = event.target.closest("[data-node]");
  const node = clicked && !clicked.classList.contains("lit") ? clicked.dataset.node : null;
  for (const mention of document.querySelectorAll("[data-node]")) {
    mention.classList.toggle("lit", mention.dataset.node === node);
  }
  if (clicked?.closest("svg")) goTo(clicked.closest("section").querySelector(`[data-block="${clicked.dataset.node}"]`));
});

// The first line of each run of marked lines, pass by pass.
const MARKED = ".line.added, .line.changed, .line.doomed";
const changes = [...document.querySelectorAll(MARKED)].filter(line => !line.previousElementSibling?.matches(MARKED));
let current = null;

function step(by) {
  current = ((current ?? (by > 0 ? -1 : 0)) + by + changes.length) % changes.length;
  goTo(changes[current]);
}

for (const [id, by] of [["previous", -1], ["next", 1]]) {
  const button = Object.assign(document.getElementById(id), { disabled: !changes.length, onclick: () => step(by) });
  addEventListener("keydown", event => event.key === id[0] && !event.ctrlKey && !event.metaKey && button.click());
}
