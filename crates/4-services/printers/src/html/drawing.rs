//! The control-flow graph as SVG, in rows.
//!
//! A block is one row below its lowest forward predecessor. An edge takes a place of its own in each row that it
//! crosses, so it runs through no block. Each row is sorted by the mean position of what leads to it from above.

use std::collections::BTreeMap;
use std::fmt::{self, Formatter};

use html_escape::encode_text;

use crate::listing::Block;

/// Beyond this a picture shows nothing, and the places of long edges grow quadratically.
const MAX_BLOCKS: usize = 300;
const COLUMN_WIDTH: i32 = 72;
const ROW_HEIGHT: i32 = 56;
const BLOCK_WIDTH: i32 = 44;
const BLOCK_HEIGHT: i32 = 20;
/// How far from the middle of a block an edge that leads upwards is attached.
const BACK_EDGE_SHIFT: i32 = 12;

/// The characters of an edge's label that fit a column. All of it shows under the pointer.
const MAX_LABEL: usize = 9;

/// A block, or a point that an edge passes. The blocks come first, in their order.
#[derive(Clone, Default)]
struct Place {
    row: usize,
    x: i32,
    above: Vec<usize>,
}

impl Place {
    fn y(&self) -> i32 {
        self.row as i32 * ROW_HEIGHT + BLOCK_HEIGHT
    }
}

struct Route {
    /// From top to bottom.
    places: Vec<usize>,
    is_backward: bool,
    is_exceptional: bool,
    /// The outcomes, keys or exceptions that lead this way.
    label: String,
}

pub(super) fn draw(f: &mut Formatter<'_>, blocks: &[Block]) -> fmt::Result {
    if blocks.len() > MAX_BLOCKS {
        return writeln!(
            f,
            "<p>{} blocks are too many to draw. The <code>dot</code> format has no limit.</p>",
            blocks.len()
        );
    }
    let (mut places, routes) = route(blocks);
    let (width, height) = arrange(&mut places);
    writeln!(f, "<figure><svg width=\"{width}\" height=\"{height}\" role=\"img\" aria-label=\"Control flow\">")?;
    routes.iter().try_for_each(|route| draw_edge(f, route, &places))?;
    for (Block { cont, .. }, place) in blocks.iter().zip(&places) {
        write!(f, "<g data-node=\"{cont}\" transform=\"translate({} {})\">", place.x, place.y())?;
        let (left, top) = (-BLOCK_WIDTH / 2, -BLOCK_HEIGHT / 2);
        write!(f, "<rect x=\"{left}\" y=\"{top}\" width=\"{BLOCK_WIDTH}\" height=\"{BLOCK_HEIGHT}\" rx=\"4\"/>")?;
        writeln!(f, "<text>{cont}</text></g>")?;
    }
    writeln!(f, "</svg></figure>")
}

fn route(blocks: &[Block]) -> (Vec<Place>, Vec<Route>) {
    let mut edges: BTreeMap<(usize, usize, bool), Vec<&str>> = BTreeMap::new();
    for (from, block) in blocks.iter().enumerate() {
        for exit in &block.exits {
            edges.entry((from, exit.target, exit.is_exceptional)).or_default().push(&exit.label);
        }
    }
    let mut places = vec![Place::default(); blocks.len()];
    for &(from, to, _) in edges.keys().filter(|(from, to, _)| from < to) {
        places[to].row = places[to].row.max(places[from].row + 1);
    }
    let route = |((from, to, is_exceptional), labels): ((usize, usize, bool), Vec<&str>)| {
        let is_backward = places[to].row <= places[from].row;
        let (top, bottom) = if is_backward { (to, from) } else { (from, to) };
        let mut path = vec![top];
        for row in places[top].row + 1..places[bottom].row {
            places.push(Place { row, x: 0, above: vec![path[path.len() - 1]] });
            path.push(places.len() - 1);
        }
        if places[top].row < places[bottom].row {
            places[bottom].above.extend(path.last());
        }
        path.push(bottom);
        Route { places: path, is_backward, is_exceptional, label: labels.join(",") }
    };
    let routes = edges.into_iter().map(route).collect();
    (places, routes)
}

/// Gives each place its `x`, and returns the width and the height.
fn arrange(places: &mut [Place]) -> (i32, i32) {
    let mut rows = vec![Vec::new(); places.iter().map(|place| place.row + 1).max().unwrap_or(0)];
    places.iter().enumerate().for_each(|(index, place)| rows[place.row].push(index));
    let width = (rows.iter().map(Vec::len).max().unwrap_or(0) as i32 + 1) * COLUMN_WIDTH;
    for row in &mut rows {
        row.sort_by_cached_key(|&index| {
            let above = &places[index].above;
            above.iter().map(|&other| places[other].x).sum::<i32>() / above.len().max(1) as i32
        });
        let left = (width - (row.len() as i32 - 1) * COLUMN_WIDTH) / 2;
        (0..).zip(&*row).for_each(|(column, &index)| places[index].x = left + column * COLUMN_WIDTH);
    }
    (width, rows.len() as i32 * ROW_HEIGHT)
}

fn draw_edge(f: &mut Formatter<'_>, route: &Route, places: &[Place]) -> fmt::Result {
    let shift = if route.is_backward { BACK_EDGE_SHIFT } else { 0 };
    let mut points: Vec<(i32, i32)> =
        route.places.iter().map(|&index| (places[index].x + shift, places[index].y())).collect();
    let last = points.len() - 1;
    let is_level = points[0].1 == points[last].1;
    points[0].1 += BLOCK_HEIGHT / 2;
    points[last].1 += if is_level { BLOCK_HEIGHT / 2 } else { -BLOCK_HEIGHT / 2 };
    if is_level {
        points[last].0 -= 2 * shift;
    }

    let classes = [(route.is_backward, " backward"), (route.is_exceptional, " exceptional")];
    write!(f, "<g class=\"edge{}\">", classes.map(|(holds, class)| if holds { class } else { "" }).concat())?;
    write!(f, "<path d=\"M{} {}", points[0].0, points[0].1)?;
    for (&(from_x, from_y), &(x, y)) in points.iter().zip(&points[1..]) {
        let bend = if is_level { y + BLOCK_HEIGHT } else { (from_y + y) / 2 };
        write!(f, "C{from_x} {bend} {x} {bend} {x} {y}")?;
    }
    let ((x, y), rise) = if route.is_backward { (points[0], 6) } else { (points[last], -6) };
    write!(f, "\"/><path class=\"head\" d=\"M{x} {y}l-3 {rise}h6z\"/>")?;
    if !route.label.is_empty() {
        // On the stretch that leaves the block, towards its end, where the edges of a branch are apart.
        let [from, to] = if route.is_backward { [points[last], points[last - 1]] } else { [points[0], points[1]] };
        let (x, y) =
            ((from.0 + 3 * to.0) / 4, (2 * from.1 + 3 * to.1) / 5 + if is_level { BLOCK_HEIGHT / 2 } else { 0 });
        let name = route.label.rsplit('/').next().unwrap_or_default();
        let mut shown: String = name.chars().take(MAX_LABEL).collect();
        shown.extend((shown.len() < name.len()).then_some('…'));
        write!(
            f,
            "<text x=\"{x}\" y=\"{y}\">{}<title>{}</title></text>",
            encode_text(&shown),
            encode_text(&route.label)
        )?;
    }
    writeln!(f, "</g>")
}
