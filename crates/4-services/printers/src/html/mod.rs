//! One page that shows a function's way through the passes, and needs no other file.

mod changes;
mod drawing;

use std::fmt::{self, Formatter, from_fn};

use html_escape::encode_text;

use self::changes::{Fate, Lines};
use crate::Phase;
use crate::listing::{self, Block, Word};

const LEGEND: &str = r#"<p><span class="added">Added by this pass</span> <span class="changed">Changed by this pass</span>
<span class="doomed">Removed by the next</span> Click a value or a block to see its uses.</p>
<nav><button id="previous" title="Key: p">Previous change</button> <button id="next" title="Key: n">Next change</button></nav>"#;

/// A column for each phase, with its control-flow graph and its code. Lines that the phase added or changed, or that the
/// next one removes, are marked. A click on a value or a block lights up every mention of it.
pub fn print(name: &str, phases: &[Phase<'_>]) -> String {
    let listings: Vec<Vec<Block>> = phases.iter().map(|(_, function)| listing::blocks(function)).collect();
    let lines: Vec<Lines> = listings.iter().map(|blocks| Lines::of(blocks)).collect();
    let name = encode_text(name);
    from_fn(|f| {
        writeln!(f, "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<title>{name}</title>")?;
        writeln!(f, "<style>\n{}</style>\n<h1>{name}</h1>", include_str!("page.css"))?;
        writeln!(f, "{LEGEND}\n<main>")?;
        for (index, ((pass, _), blocks)) in phases.iter().zip(&listings).enumerate() {
            writeln!(f, "<section>\n<h2>{}</h2>", encode_text(pass))?;
            drawing::draw(f, blocks)?;
            let neighbours = [index.checked_sub(1).map(|before| &lines[before]), lines.get(index + 1)];
            blocks.iter().try_for_each(|block| write_block(f, block, &lines[index], neighbours))?;
            writeln!(f, "</section>")?;
        }
        writeln!(f, "</main>\n<script>\n{}</script>\n</html>", include_str!("page.js"))
    })
    .to_string()
}

fn write_block(f: &mut Formatter<'_>, block: &Block, own: &Lines, neighbours: [Option<&Lines>; 2]) -> fmt::Result {
    writeln!(f, "<div class=\"block\" data-block=\"{}\">", block.cont)?;
    for line in &block.lines {
        let [before, after] = neighbours.map(|other| other.map_or(Fate::Same, |it| own.fate_in(it, block, line)));
        let classes = [
            (before == Fate::Absent, " added"),
            (before == Fate::Changed, " changed"),
            (after == Fate::Absent, " doomed"),
        ];
        write!(f, "<div class=\"line{}\">", classes.map(|(holds, class)| if holds { class } else { "" }).concat())?;
        for word in &line.words {
            match word {
                Word::Text(text) => f.write_str(&encode_text(text)),
                Word::Definition(_) => write!(f, "<b data-node=\"{word}\">{word}</b>"),
                Word::Use(_) | Word::Cont(_) => write!(f, "<span data-node=\"{word}\">{word}</span>"),
            }?;
        }
        writeln!(f, "</div>")?;
    }
    writeln!(f, "</div>")
}
