//! Reads the dictionaries and the mappings that the user names.

use std::path::Path;

use jarpress_diagnostics::Diagnostic;
use jarpress_mapping::Mapping;
use jarpress_rules::decode_text;

use crate::Error;

pub(crate) fn read_text(path: &Path) -> Result<String, Error> {
    let bytes = std::fs::read(path);
    Ok(decode_text(&bytes.map_err(|cause| Diagnostic::error(format!("cannot read {}: {cause}", path.display())))?))
}

pub(crate) fn read_mapping(path: &Path) -> Result<Mapping, Error> {
    let mapping = read_text(path)?.parse();
    Ok(mapping.map_err(|cause| Diagnostic::error(format!("{} is no mapping: {cause}", path.display())))?)
}
