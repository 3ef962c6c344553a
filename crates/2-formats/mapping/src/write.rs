//! The text of a mapping.

use std::fmt::{self, Display, Formatter};

use serde_json::json;

use crate::{ClassMapping, Mapping, MemberMapping, RESIDUAL_SIGNATURE_ID, SOURCE_FILE_ID, SYNTHESIZED_ID, VERSION_ID};

impl Display for Mapping {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "# compiler: jarpress")?;
        writeln!(f, "# compiler_version: {}", env!("CARGO_PKG_VERSION"))?;
        writeln!(f, "# {}", json!({ "id": VERSION_ID, "version": "2.2" }))?;
        self.classes.iter().try_for_each(|class| write_class(f, class))
    }
}

fn write_class(f: &mut Formatter<'_>, class: &ClassMapping) -> fmt::Result {
    writeln!(f, "{} -> {}:", Name(&class.original), Name(&class.name))?;
    if let Some(file) = &class.source_file {
        writeln!(f, "# {}", json!({ "id": SOURCE_FILE_ID, "fileName": file }))?;
    }
    for stack in class.stacks() {
        stack.iter().enumerate().try_for_each(|(depth, member)| write_member(f, member, depth > 0))?;
    }
    Ok(())
}

fn write_member(f: &mut Formatter<'_>, member: &MemberMapping, is_call: bool) -> fmt::Result {
    f.write_str("    ")?;
    if let Some(lines) = &member.lines {
        write!(f, "{}:{}:", lines.start(), lines.end())?;
    }
    write!(f, "{} ", Name(&member.ty))?;
    if let Some(holder) = &member.holder {
        write!(f, "{}.", Name(holder))?;
    }
    write!(f, "{}", Name(&member.original))?;
    if let Some(params) = &member.params {
        write!(f, "({})", Name(params))?;
    }
    match &member.original_lines {
        Some(lines) if is_call => write!(f, ":{}", lines.start())?,
        Some(lines) => write!(f, ":{}:{}", lines.start(), lines.end())?,
        None => {}
    }
    writeln!(f, " -> {}", Name(&member.name))?;
    if member.is_synthesized {
        writeln!(f, "      # {}", json!({ "id": SYNTHESIZED_ID }))?;
    }
    if let Some(signature) = &member.residual_signature {
        writeln!(f, "      # {}", json!({ "id": RESIDUAL_SIGNATURE_ID, "signature": signature }))?;
    }
    Ok(())
}

/// The JVM allows a line break in a name, and the format has no escapes. It must not start an entry of its own.
struct Name<'a>(&'a str);

impl Display for Name<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.replace(['\n', '\r'], "\u{fffd}"))
    }
}
