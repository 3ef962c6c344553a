// The rules, ranked by what each alone keeps, and the reflection that no rule covers.

function describeRules() {
  const ofKind = (kind) => overview.rules.filter((rule) => rule.kind === kind).sort((a, b) => b.bytes - a.bytes);
  const [measured, bounded, idle] = ["exact", "bound", "idle"].map(ofKind);
  const largest = measured[0]?.bytes;
  const origin = (rule) => rule.place + (rule.isEmbedded ? ", shipped by an input" : "");
  const heading = (rule, figure, note = "") =>
    [element("div", "", element("pre", "", rule.text), element("div", "name faint", origin(rule) + note)), element("span", "size", figure)];

  const plain = (rule) =>
    element("div", "rule row", ...heading(rule, rule.kind === "bound" && `at most ${size(rule.bytes)}`));
  const ranked = (rule) => {
    const note = ` · ${count(rule.classCount)} ${rule.classCount === 1 ? "class" : "classes"} would shrink or go`;
    const card = element("details", "rule", element("summary", "row", ...heading(rule, size(rule.bytes), note), bar(largest, rule.bytes)));
    const loser = ([number, bytes]) =>
      link(classes[number].target, "row", element("span", "name", classes[number].name), element("span", "size faint", size(bytes)));
    const list = async () => card.append(pagedList((await block("losses"))[overview.rules.indexOf(rule)], loser));
    card.addEventListener("toggle", list, { once: true });
    return card;
  };
  const site = ({ name, bytes, rule }) =>
    element("div", "rule row", element("div", "", element("div", "name", name), rule && element("pre", "faint", rule)),
      element("span", "size", size(bytes)), bar(overview.sites[0].bytes, bytes));
  const part = (id, title, explanation, rules, render) =>
    rules.length && Object.assign(
      element("section", "", element("h2", "", `${title} (${count(rules.length)})`), element("p", "faint", explanation), pagedList(rules, render)),
      { id });

  const parts = [
    part("sites", "What reflection keeps",
      "The bytes of output class files that only these places need. To get them back for one, keep what it really finds and " +
      "add the rule below it. For all, write rules with `jarpress record` and pass them with --trust-rules.",
      overview.sites, site),
    part("ranked", "Ranked by what each alone keeps", "The bytes of input class files that would be dead without that one rule.",
      measured.filter((rule) => rule.bytes), ranked),
    part("bounded", "Measured in groups", "There are too many rules to trace without each. A figure is that of the rule's whole group.",
      bounded, plain),
    part("idle", "Match nothing", "These may be misspelt, or left over.", idle.filter((rule) => !rule.isEmbedded), plain),
    part("covered", "Keep nothing alone", "What these keep stays for other reasons too. They may still protect names, or stand in for each other.",
      measured.filter((rule) => !rule.bytes), plain),
    part("other", "Prevent no removal", "These keep names, direct the optimizers or ask questions.", ofKind("other"), plain),
    part("idle-embedded", "Shipped by inputs, and match nothing", "That is usual for a library's rules.", idle.filter((rule) => rule.isEmbedded), plain),
  ].filter(Boolean);
  return parts.length ? parts : [element("h2", "", "This run has no rules that select classes.")];
}

