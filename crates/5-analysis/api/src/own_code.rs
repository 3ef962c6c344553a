//! The classes that a library offers by itself, from which its API starts.

use jarpress_classfile::{Flags, Module, Visibility};
use jarpress_program::{ClassId, Program};
use rustc_hash::FxHashSet;

/// An input that holds a library's own code.
#[derive(Clone, Debug)]
pub struct OwnCode {
    pub(crate) input: u32,
    /// The packages that it exports, if it is a module.
    exports: Option<FxHashSet<&'static [u8]>>,
}

impl OwnCode {
    /// The input with this [number](jarpress_program::Origin::input), and its module descriptor if it has one.
    pub fn new(input: u32, module: Option<&Module>) -> Self {
        Self { input, exports: module.map(|it| it.exports.iter().map(|grant| grant.package.as_bytes()).collect()) }
    }

    /// Whether other code can name a class of this input, or else a compiler reads it as the description of a package or
    /// of the module.
    pub(crate) fn offers(&self, program: &Program, class: ClassId) -> bool {
        let data = &program[class];
        let is_exported = self.exports.as_ref().is_none_or(|exports| exports.contains(data.ty().package()));
        let describes_package = data.ty().internal_name().ends_with(b"/package-info");
        // The limit ends a cycle of nesting, which the JVM tolerates.
        let mut outward = std::iter::successors(Some(class), |&it| program.outer_class(it)).take(u8::MAX.into());
        let is_visible_in_kotlin = |class: ClassId| jarpress_kotlin::is_visible(program, class) != Some(false);
        data.flags.contains(Flags::MODULE)
            || (is_exported
                && (describes_package || (is_declared_public(program, class) && outward.all(is_visible_in_kotlin))))
    }
}

/// Whether the source of a class says `public` or `protected`. A nested class has those flags in `InnerClasses`.
pub(crate) fn is_declared_public(program: &Program, class: ClassId) -> bool {
    let data = &program[class];
    let row = data.attributes.inner_classes.iter().find(|row| row.inner == data.ty());
    data.attributes.enclosing_method.is_none()
        && row.map_or(data.flags, |row| row.flags).visibility() >= Visibility::Protected
}
