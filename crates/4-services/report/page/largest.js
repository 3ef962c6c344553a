// One ranking of the classes and the resources.

function describeLargest() {
  const resources = overview.resources.map(([jar, name, before, after, why]) => ({ name, before, after, note: `resource in ${jar}`, why }));
  const row = (whole, measure) => (entry) =>
    element("div", "rule row",
      element("div", "",
        entry.target ? link(entry.target, "name", entry.name) : element("div", "name", entry.name),
        element("div", "name faint", entry.note ?? "class"), entry.why && element("div", "name faint", entry.why)),
      element("span", "size", size(entry[measure])), bar(whole, entry[measure]));
  const part = (id, title, entries, measure) => {
    const ranked = entries.toSorted((a, b) => b[measure] - a[measure]);
    const bytes = size(ranked.reduce((sum, entry) => sum + entry[measure], 0));
    const heading = element("h2", "", `${title} (${count(ranked.length)}, ${bytes} uncompressed)`);
    return ranked.length && Object.assign(element("section", "", heading, pagedList(ranked, row(ranked[0][measure], measure))), { id });
  };
  return [
    part("shipped", "Classes and resources of the output", [...classes, ...resources].filter((entry) => entry.after), "after"),
    part("dropped", "Removed resources", resources.filter((entry) => entry.before && !entry.after), "before"),
  ].filter(Boolean);
}
