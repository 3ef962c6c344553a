//! What a run reads: the inputs with their classes and resources, the libraries, and the rules.

pub(crate) mod classes;
pub(crate) mod contents;
mod duplicates;
pub(crate) mod layout;
pub(crate) mod libraries;
mod manifest_paths;
pub(crate) mod packaging;
pub(crate) mod rule_files;
pub(crate) mod text_files;
pub(crate) mod wiring;
pub(crate) mod world;
