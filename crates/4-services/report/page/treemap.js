// A squarified treemap (Bruls, Huizing and van Wijk 2000). What is too small to see is left to a zoom, so the number of
// tiles depends on the window and not on the program.

const HUES = [215, 152, 32, 272, 186, 348, 82, 246, 14, 312];
const HEADER = 18;
const MARGIN = 2;
const MIN_AREA = 48;
/** So many children of the group at the top get tiles in any case, so that opening the rest always leads on. */
const FEWEST_AT_TOP = 200;

/** Yields each of `parts`, which are sorted by falling weight, with its rectangle. */
function* squarify(parts, { x, y, width, height }) {
  const scale = (width * height) / parts.reduce((sum, part) => sum + part.weight, 0);
  for (let start = 0, end; start < parts.length; start = end) {
    const side = Math.min(width, height);
    let [area, worst] = [0, Infinity];
    for (end = start; end < parts.length; end++) {
      const grown = area + parts[end].weight * scale;
      const square = (grown / side) ** 2;
      const ratio = Math.max((parts[start].weight * scale) / square, square / (parts[end].weight * scale));
      if (ratio > worst) break;
      [area, worst] = [grown, ratio];
    }
    const [thickness, isColumn] = [area / side, width >= height];
    let offset = 0;
    for (const part of parts.slice(start, end)) {
      const length = (part.weight * scale) / thickness;
      yield [part, isColumn
        ? { x, y: y + offset, width: thickness, height: length }
        : { x: x + offset, y, width: length, height: thickness }];
      offset += length;
    }
    if (isColumn) [x, width] = [x + thickness, width - thickness];
    else [y, height] = [y + thickness, height - thickness];
  }
}

/** The children of a group that have any bytes, the largest first. */
const bySize = (group, measure) => group.children.filter((it) => it[measure] > 0).sort((a, b) => b[measure] - a[measure]);

/** A group of its own for the children of `group` but the `skipped` largest. */
function smallerIn(group, measure, skipped) {
  const children = bySize(group, measure).slice(skipped);
  const [before, after] = ["before", "after"].map((it) => children.reduce((sum, child) => sum + child[it], 0));
  const [whole, label] = [group.whole ?? group, `${count(children.length)} smaller`];
  skipped += group.skipped ?? 0;
  return { target: `${whole.target}/${skipped}`, parent: whole, whole, skipped, label, name: `${label} in ${whole.name}`, children, before, after };
}

/** The children that are large enough to see in `box`, but at least `fewest`, and one part for all the rest. */
function visibleParts(group, measure, box, fewest) {
  const least = (MIN_AREA * group[measure]) / (box.width * box.height);
  const all = bySize(group, measure);
  const nodes = all.filter((node, rank) => rank < fewest || node[measure] >= least);
  if (nodes.length < all.length) nodes.push(smallerIn(group, measure, nodes.length));
  return nodes.map((node) => ({ node, weight: node[measure] })).sort((a, b) => b.weight - a.weight);
}

/** Draws what is in `top`, with areas by `measure`, which is "before" or "after". */
function drawTreemap(top, measure, chosen) {
  const tiles = document.createDocumentFragment();
  let lastHue = 0;
  // It recurses only while there is room for another header.
  const fill = (group, box, hueOfClasses, inheritedHue) => {
    for (const [{ node }, { x, y, width, height }] of squarify(visibleParts(group, measure, box, group === top ? FEWEST_AT_TOP : 0), box)) {
      const isFrame = node.children && !node.whole && width > 56 && height > 2.5 * HEADER;
      const ownHue = inheritedHue ?? (node.children && !node.whole ? HUES[++lastHue % HUES.length] : hueOfClasses);
      const tile = link(node.target, isFrame ? "tile frame" : node.after ? "tile" : "tile gone");
      tile.classList.toggle("chosen", node === chosen);
      if (width > 34 && height > 15) tile.append(node.label);
      if (width > 7 * node.label.length + 60 && height > 15) tile.append(element("span", "", size(node[measure])));
      const kept = measure === "after" ? 100 : Math.min(100, (100 * node.after) / node.before);
      tile.style = `left: ${x}px; top: ${y}px; width: ${Math.max(width - 1, 1)}px; height: ${Math.max(height - 1, 1)}px;
        --hue: ${ownHue}; --kept: ${kept}%`;
      Object.assign(tile, { title: `${node.name}\n${sizes(node)}`, tabIndex: -1 });
      tiles.append(tile);
      if (!isFrame) continue;
      // A group that fills much of the map would give it one colour, so its children get their own.
      const isDominant = node[measure] > top[measure] / 3;
      const inside = { x: x + MARGIN, y: y + HEADER, width: width - 2 * MARGIN, height: height - HEADER - MARGIN };
      fill(node, inside, ownHue, isDominant ? undefined : ownHue);
    }
  };
  const { clientWidth: width, clientHeight: height } = $("map");
  if (!top[measure]) tiles.append(element("p", "faint", "Nothing of this is left in the output."));
  else if (width && height) fill(top, { x: 0, y: 0, width, height }, HUES[0]);
  $("map").replaceChildren(tiles);
}

