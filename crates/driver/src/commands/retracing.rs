//! `jarpress retrace`: stack traces with the names and lines of the input.

use std::io::Read;
use std::path::Path;

use jarpress_diagnostics::Diagnostic;
use jarpress_mapping::Retracer;
use jarpress_rules::decode_text;

use crate::input::text_files::read_mapping;
use crate::{Error, Event};

/// Restores the stack traces in a file, or else in standard input.
pub fn retrace(mapping: &Path, trace: Option<&Path>, on_event: impl Fn(Event)) -> Result<(), Error> {
    let mapping = read_mapping(mapping)?;
    let mut bytes = Vec::new();
    let read = match trace {
        Some(path) => std::fs::File::open(path).and_then(|mut file| file.read_to_end(&mut bytes)),
        None => std::io::stdin().read_to_end(&mut bytes),
    };
    let name = trace.unwrap_or(Path::new("standard input")).display();
    read.map_err(|cause| Diagnostic::error(format!("cannot read {name}: {cause}")))?;
    let text = decode_text(&bytes);
    if text.contains('\0') {
        return Err(Diagnostic::error(format!(
            "cannot read {name}: it is no text, or UTF-16 without a byte order mark"
        ))
        .into());
    }
    on_event(Event::Output(Retracer::new(&mapping).retrace(&text)));
    Ok(())
}
