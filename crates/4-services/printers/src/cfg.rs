//! The blocks in the format of HotSpot's c1visualizer. The IR keeps no bytecode offsets, so those are 0 or -1.

use std::fmt::{self, Display, Formatter, from_fn};

use jarpress_ir::Value;
use jarpress_ir::entity::SecondaryMap;

use crate::Phase;
use crate::listing::{self, Block, Word};

/// One `compilation`, followed by a `cfg` for each phase.
pub fn print(name: &str, phases: &[Phase<'_>]) -> String {
    let name = quoted(name);
    from_fn(|f| {
        writeln!(f, "begin_compilation\n  name {name}\n  method {name}\n  date 0\nend_compilation")?;
        for &(pass, function) in phases {
            writeln!(f, "begin_cfg\n  name {}", quoted(pass))?;
            write_blocks(f, &listing::blocks(function))?;
            writeln!(f, "end_cfg")?;
        }
        Ok(())
    })
    .to_string()
}

fn write_blocks(f: &mut Formatter<'_>, blocks: &[Block]) -> fmt::Result {
    let mut predecessors: Vec<Vec<usize>> = vec![Vec::new(); blocks.len()];
    let mut uses: SecondaryMap<Value, usize> = SecondaryMap::new();
    for (index, block) in blocks.iter().enumerate() {
        block.exits.iter().for_each(|exit| predecessors[exit.target].push(index));
        for word in block.lines.iter().flat_map(|line| &line.words) {
            if let Word::Use(value) = *word {
                uses[value] += 1;
            }
        }
    }
    let names = |mut indices: Vec<usize>| -> String {
        indices.sort_unstable();
        indices.dedup();
        indices.into_iter().map(|index| format!(" \"B{}\"", blocks[index].cont.as_u32())).collect()
    };
    for (block, predecessors) in blocks.iter().zip(predecessors) {
        let targets = |is_exceptional: bool| {
            names(
                block
                    .exits
                    .iter()
                    .filter(|exit| exit.is_exceptional == is_exceptional)
                    .map(|exit| exit.target)
                    .collect(),
            )
        };
        writeln!(f, "  begin_block\n    name \"B{}\"\n    from_bci -1\n    to_bci -1", block.cont.as_u32())?;
        writeln!(f, "    predecessors{}\n    successors{}", names(predecessors), targets(false))?;
        writeln!(f, "    xhandlers{}\n    flags", targets(true))?;
        writeln!(f, "    begin_states\n      begin_locals\n        size 0\n        method \"None\"")?;
        writeln!(f, "      end_locals\n    end_states\n    begin_HIR")?;
        for (index, line) in block.lines.iter().enumerate() {
            let (count, id, text) = match &line.words[..] {
                [Word::Definition(value), text @ ..] => (uses[*value], value.to_string(), text),
                text => (0, format!("x{}_{index}", block.cont.as_u32()), text),
            };
            let text: String = text.iter().map(Word::to_string).collect();
            // `<|@` ends the instruction, and the format has no escapes. These are those of text IR.
            writeln!(f, "      0 {count} {id} {} <|@", text.trim_start_matches(": ").replace('|', "\\u{7c}"))?;
        }
        writeln!(f, "    end_HIR\n  end_block")?;
    }
    Ok(())
}

/// A string ends at the first quote, whatever is before it.
fn quoted(text: &str) -> impl Display {
    format!("\"{}\"", text.escape_debug().to_string().replace("\\\"", "\\u{22}"))
}
