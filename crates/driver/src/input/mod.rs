//! What a run reads: the inputs with their classes and resources, the libraries, and the rules.

pub(crate) mod api;
pub(crate) mod callers;
pub(crate) mod classes;
pub(crate) mod contents;
mod duplicates;
pub(crate) mod environment;
pub(crate) mod layout;
pub(crate) mod libraries;
pub(crate) mod loaders;
mod manifest_paths;
pub(crate) mod packaging;
pub(crate) mod paths;
pub(crate) mod roots;
pub(crate) mod rule_files;
pub(crate) mod text_files;
pub(crate) mod wiring;
