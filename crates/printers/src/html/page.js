document.addEventListener("click", event => {
  const clicked = event.target.closest("[data-node]");
  const node = clicked && !clicked.classList.contains("lit") ? clicked.dataset.node : null;
  for (const mention of document.querySelectorAll("[data-node]")) {
    mention.classList.toggle("lit", mention.dataset.node === node);
  }
});
