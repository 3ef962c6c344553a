//! Code that we cannot read, and what it may do with the program.

mod defined;
mod files;
mod hosts;
mod kotlin;
mod natives;
mod scans;
mod streams;
mod trust;

pub(crate) use self::files::Files;
pub(crate) use self::kotlin::is_of_kotlin;
pub(crate) use self::scans::Scans;
pub(crate) use self::streams::Streams;
