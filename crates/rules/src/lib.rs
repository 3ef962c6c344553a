//! The rule language of ProGuard and R8.

mod configuration;
mod embedded;
mod filter;
mod options;
mod parser;
mod pattern;
mod spec;

pub use configuration::{
    ClassPathEntry, Configuration, Destination, JarGroup, KotlinNullChecks, OptionUse, Renaming, Repackaging, Reports,
};
pub use embedded::embedded_rule_files;
pub use filter::Filter;
pub use options::{OptionInfo, Support};
pub use spec::Query;
