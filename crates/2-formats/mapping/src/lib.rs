//! Mapping files in the format of R8 and ProGuard: write them, parse them, and restore stack traces with them.
//!
//! ```
//! use jarpress_mapping::{Mapping, Retracer};
//!
//! let mapping: Mapping = "\
//! shop.Cart -> a:
//!     1:1:long shop.Item.price():9:9 -> b
//!     1:1:void add(shop.Item):24 -> b
//! ".parse()?;
//! assert_eq!(
//!     Retracer::new(&mapping).retrace("\tat a.b(SourceFile:1)\n"),
//!     "\tat shop.Item.price(Item.java:9)\n\tat shop.Cart.add(Cart.java:24)\n",
//! );
//! # Ok::<(), jarpress_mapping::ParseError>(())
//! ```

mod parse;
mod retrace;
mod write;

use std::ops::RangeInclusive;

pub use parse::ParseError;
pub use retrace::Retracer;

/// The ids of the JSON comments that are understood.
const VERSION_ID: &str = "com.android.tools.r8.mapping";
const SOURCE_FILE_ID: &str = "sourceFile";
const SYNTHESIZED_ID: &str = "com.android.tools.r8.synthesized";
const RESIDUAL_SIGNATURE_ID: &str = "com.android.tools.r8.residualsignature";

/// A mapping file. It is read with [`str::parse`] and written with `Display`. Types are spelt as in Java source.
#[derive(Clone, Default, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Mapping {
    /// The classes, in the file's order.
    pub classes: Vec<ClassMapping>,
}

/// A class of the output, with the members that it holds there.
#[derive(Clone, Default, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct ClassMapping {
    /// The binary name in the input.
    pub original: String,
    /// The binary name in the output.
    pub name: String,
    /// The file that it was compiled from.
    pub source_file: Option<String>,
    /// Neighbours with one name and one range of lines are a stack of inlined calls, the innermost first.
    pub members: Vec<MemberMapping>,
}

/// A field, a method, or some lines of a method.
#[derive(Clone, Default, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct MemberMapping {
    /// The class that declared it in the input, unless that is the class which lists it.
    pub holder: Option<String>,
    /// The name in the input.
    pub original: String,
    /// The type of a field, or the result of a method, in the input.
    pub ty: String,
    /// A method's parameter types in the input, joined by commas. `None` for a field.
    pub params: Option<String>,
    /// The name in the output.
    pub name: String,
    /// The lines of the output that this entry is about.
    pub lines: Option<RangeInclusive<u32>>,
    /// Those lines in the input, unless they are unchanged.
    pub original_lines: Option<RangeInclusive<u32>>,
    /// The descriptor in the output, if more happened to it than renaming.
    pub residual_signature: Option<String>,
    /// Whether a tool made the method, so that a stack trace is better without it.
    pub is_synthesized: bool,
}

impl ClassMapping {
    /// A class without members.
    pub fn new(original: impl Into<String>, name: impl Into<String>) -> Self {
        Self { original: original.into(), name: name.into(), ..Self::default() }
    }

    /// The members, grouped into stacks of inlined calls. The last of each is the member that the output declares.
    pub fn stacks(&self) -> impl Iterator<Item = &[MemberMapping]> {
        self.members.chunk_by(|inner, outer| {
            let is_call = outer.original_lines.as_ref().is_some_and(|lines| lines.start() == lines.end());
            inner.lines.is_some() && inner.lines == outer.lines && inner.name == outer.name && is_call
        })
    }
}
