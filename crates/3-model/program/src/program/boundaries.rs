//! Which classes can see which, when a program is written to several jars.
//!
//! Each jar may get its own class loader or module, and we do not know which can see which. We know only that a jar can
//! still name what it named in the input. So no class moves to another jar, and code moves only if it names nothing
//! that is new to its new jar.

use jarpress_names::Type;
use rustc_hash::FxHashSet;

use crate::{ClassId, Program};

/// Empty if there is one jar.
#[derive(Default)]
pub(crate) struct Boundaries {
    /// For each input.
    jar_of_input: Vec<usize>,
    sights: Vec<Sight>,
}

/// What the classes of one jar name in the input.
#[derive(Clone, Default)]
struct Sight {
    jars: FxHashSet<usize>,
    /// The packages that a module uses, the JDK's included, since a module gets access package by package.
    packages: Option<FxHashSet<&'static [u8]>>,
}

impl Program {
    /// Says, before any class changes, which jar each input is written to, and which types its classes name.
    pub fn set_jars(&mut self, jar_of_input: Vec<usize>, named_by_input: &[FxHashSet<Type>]) {
        let mut sights = vec![Sight::default(); jar_of_input.iter().max().map_or(0, |last| last + 1)];
        self.boundaries.jar_of_input = jar_of_input;
        let descriptors = self.classes().iter().filter(|&&class| self[class].attributes.module.is_some());
        for jar in descriptors.filter_map(|&class| self.jar_of(class)) {
            sights[jar].packages = Some([&b"java/lang"[..], b"java/util"].into_iter().collect());
        }
        for (&jar, named) in self.boundaries.jar_of_input.iter().zip(named_by_input) {
            let (sight, named) = (&mut sights[jar], named.iter().map(|ty| ty.element()).filter(|ty| ty.is_class()));
            sight.jars.extend(named.clone().filter_map(|ty| self.jar_of(self.input_class(ty)?)));
            sight.packages.iter_mut().for_each(|packages| packages.extend(named.clone().map(Type::package)));
        }
        self.boundaries.sights = sights;
    }

    /// The number of the jar that a class is written to. `None` for a library's, and for all if there is one jar.
    pub fn jar_of(&self, class: ClassId) -> Option<usize> {
        self.boundaries.jar_of_input.get(self[class].origin()?.input as usize).copied()
    }

    /// Whether code in `from` is sure to find `class`, whichever class loaders or modules the jars get.
    pub fn is_in_sight(&self, from: ClassId, class: ClassId) -> bool {
        let Some(own) = self.jar_of(from) else { return true };
        match (&self.boundaries.sights[own], self.jar_of(class)) {
            (_, Some(jar)) if jar == own => true,
            (Sight { packages: Some(packages), .. }, _) => packages.contains(self[class].original().package()),
            (Sight { jars, .. }, jar) => jar.is_none_or(|jar| jars.contains(&jar)),
        }
    }
}
