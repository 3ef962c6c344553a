//! The control-flow graph in Graphviz's language.

use std::fmt::{self, Display, Formatter, from_fn};

use crate::Phase;
use crate::listing::{self, Block};

/// A long string literal would make its block wider than Graphviz can lay out.
const MAX_LINE: usize = 160;

/// One graph, with a cluster for each phase. Exception edges are dashed.
pub fn print(name: &str, phases: &[Phase<'_>]) -> String {
    from_fn(|f| {
        writeln!(f, "digraph {{\n  label=\"{}\"; labelloc=t; fontname=monospace;", escape(name))?;
        writeln!(f, "  node [shape=box, fontname=monospace];\n  edge [fontname=monospace];")?;
        for (phase, &(pass, function)) in phases.iter().enumerate() {
            writeln!(f, "  subgraph cluster_{phase} {{\n    label=\"{}\";", escape(pass))?;
            write_blocks(f, phase, &listing::blocks(function))?;
            writeln!(f, "  }}")?;
        }
        writeln!(f, "}}")
    })
    .to_string()
}

fn write_blocks(f: &mut Formatter<'_>, phase: usize, blocks: &[Block]) -> fmt::Result {
    for block in blocks {
        let label: String = block.lines.iter().map(|line| escape(line) + "\\l").collect();
        writeln!(f, "    p{phase}_{} [label=\"{label}\"];", block.cont)?;
        for exit in &block.exits {
            let (target, style) = (blocks[exit.target].cont, if exit.is_exceptional { "dashed" } else { "solid" });
            let label = escape(&exit.label);
            writeln!(f, "    p{phase}_{} -> p{phase}_{target} [label=\"{label}\", style={style}];", block.cont)?;
        }
    }
    Ok(())
}

/// Graphviz reads backslash escapes and HTML entities in a quoted label.
fn escape(text: impl Display) -> String {
    let mut escaped = String::new();
    for (index, char) in text.to_string().chars().enumerate() {
        match char {
            _ if index == MAX_LINE => return escaped + "…",
            '"' | '\\' => escaped.extend(['\\', char]),
            '&' => escaped.push_str("&amp;"),
            _ if char.is_control() => escaped.extend(['\\'].into_iter().chain(char.escape_default())),
            _ => escaped.push(char),
        }
    }
    escaped
}
