//! One page that shows a function's way through the passes, and needs no other file.

mod drawing;

use std::fmt::{self, Formatter, from_fn};

use html_escape::encode_text;
use jarpress_ir::Cont;
use rustc_hash::FxHashSet;

use crate::Phase;
use crate::listing::{self, Block, Line, Word};

/// The text of each line, with the block that holds it.
type Lines = FxHashSet<(Cont, String)>;

/// A column for each phase, with its control-flow graph and its code. Lines that the phase added, or that the next one
/// removes, are marked. A click on a value or a block lights up every mention of it.
pub fn print(name: &str, phases: &[Phase<'_>]) -> String {
    let listings: Vec<Vec<Block>> = phases.iter().map(|(_, function)| listing::blocks(function)).collect();
    let lines: Vec<Lines> = listings.iter().map(|blocks| lines_of(blocks)).collect();
    let name = encode_text(name);
    from_fn(|f| {
        writeln!(f, "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<title>{name}</title>")?;
        writeln!(f, "<style>\n{}</style>\n<h1>{name}</h1>", include_str!("page.css"))?;
        writeln!(
            f,
            "<p><span class=\"added\">Added by this pass</span> <span class=\"doomed\">Removed by the next</span>"
        )?;
        writeln!(f, "Click a value or a block to see its uses.</p>\n<main>")?;
        for (index, ((pass, _), blocks)) in phases.iter().zip(&listings).enumerate() {
            writeln!(f, "<section>\n<h2>{}</h2>", encode_text(pass))?;
            drawing::draw(f, blocks)?;
            let neighbours = [index.checked_sub(1).map(|before| &lines[before]), lines.get(index + 1)];
            blocks.iter().try_for_each(|block| write_block(f, block, neighbours))?;
            writeln!(f, "</section>")?;
        }
        writeln!(f, "</main>\n<script>\n{}</script>\n</html>", include_str!("page.js"))
    })
    .to_string()
}

fn lines_of(blocks: &[Block]) -> Lines {
    blocks.iter().flat_map(|block| block.lines.iter().map(|line| identity(block, line))).collect()
}

/// A value that only moved to another block has not changed.
fn identity(block: &Block, line: &Line) -> (Cont, String) {
    let is_value = matches!(line.0.first(), Some(Word::Definition(_)));
    (if is_value { Cont::from_u32(0) } else { block.cont }, line.to_string())
}

fn write_block(f: &mut Formatter<'_>, block: &Block, neighbours: [Option<&Lines>; 2]) -> fmt::Result {
    writeln!(f, "<div class=\"block\">")?;
    for line in &block.lines {
        let identity = identity(block, line);
        let [is_added, is_doomed] = neighbours.map(|lines| lines.is_some_and(|lines| !lines.contains(&identity)));
        let classes =
            [(is_added, " added"), (is_doomed, " doomed")].map(|(holds, class)| if holds { class } else { "" });
        write!(f, "<div class=\"line{}\">", classes.concat())?;
        for word in &line.0 {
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
