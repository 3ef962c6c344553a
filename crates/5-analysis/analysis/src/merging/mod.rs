//! What it takes to move the members of one class into another, for vertical and horizontal merging alike.
//!
//! A merger takes a [`Census`], asks [`Relocation`] and [`Initializers`] whether a move is possible, collects its
//! moves in a [`Merge`], and applies that once.

mod attributes;
mod census;
mod clashes;
mod initializers;
mod merge;
mod rebinding;
mod relocation;
mod scan;

pub use attributes::set_supertypes;
pub use census::{Access, Census, Marks, Use};
pub use initializers::{Initializers, concatenate_initializers};
pub use merge::{Merge, family};
pub use rebinding::{ExtraArguments, Rebinding, direct_call};
pub use relocation::{Obstacle, Relocation};
