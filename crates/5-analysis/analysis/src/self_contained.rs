//! Finds the static initializers that can run at another time, as they do when their classes are merged.
//!
//! Having no side effects is not enough for that. If `A` reads a field of `C`, and `C` calls a method of `B`, then
//! merging `A` with `B` makes a cycle, in which `C` is seen half initialized. An initializer is *self-contained* if it
//! is [silent](Purity) and starts no other class of the program. It can then be on no cycle, wherever it goes.

use std::sync::OnceLock;

use jarpress_names::Signature;
use jarpress_program::{Balance, Bodies, ClassId, Program};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::{Dispatch, Initializers, Purity, library};

/// Tells which initializers are self-contained. The analysis runs when the first answer needs it.
pub struct SelfContained<'a> {
    /// The model that the answers come from.
    pub initializers: Initializers<'a>,
    classes: OnceLock<FxHashSet<ClassId>>,
}

impl<'a> SelfContained<'a> {
    /// For a program as it is now.
    pub fn new(program: &'a Program, bodies: &'a Bodies) -> Self {
        Self { initializers: Initializers::new(program, bodies), classes: OnceLock::new() }
    }

    /// Whether a class's own initializer, if it has one, is self-contained. The JDK's count as such.
    pub fn contains(&self, class: ClassId) -> bool {
        let data = &self.initializers.program[class];
        match data.method(Signature::CLINIT) {
            None => true,
            Some(_) if data.is_library() => library::is_platform(data.ty()),
            Some(_) => self.classes.get_or_init(|| self.find()).contains(&class),
        }
    }

    fn find(&self) -> FxHashSet<ClassId> {
        let Initializers { program, bodies, .. } = self.initializers;
        let if_alone = |&class: &ClassId| Some((class, self.initializers.methods_if_alone(class)?));
        let alone: Vec<_> = program.classes().par_iter().balanced().filter_map(if_alone).collect();
        let methods = alone.iter().flat_map(|(_, methods)| methods).copied();
        let purity = Purity::among(program, bodies, &Dispatch::default(), methods);
        let is_silent =
            |&class: &ClassId| program[class].method(Signature::CLINIT).is_some_and(|it| purity.is_silent(it));
        alone.iter().map(|&(class, _)| class).filter(is_silent).collect()
    }
}
