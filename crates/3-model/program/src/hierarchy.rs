//! Supertypes, subtypes and assignability.

use jarpress_ir::Groups;
use jarpress_ir::entity::{EntityRef, SecondaryMap};
use jarpress_names::Type;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::{ClassId, Program};

/// Bounds a walk up the superclasses. The input is checked for cycles, but libraries are read on demand.
const MAX_DEPTH: usize = 1 << 20;

/// The queue of a breadth-first walk. It uses a hash set only once it is large, which is rare for a class's supertypes.
#[derive(Default)]
pub(crate) struct Visited {
    pub(crate) order: SmallVec<[ClassId; Self::SMALL]>,
    small: SmallVec<[ClassId; Self::SMALL]>,
    large: FxHashSet<ClassId>,
}

impl Visited {
    const SMALL: usize = 24;

    pub(crate) fn insert(&mut self, class: ClassId) {
        if self.small.contains(&class) {
            return;
        }
        if self.small.len() < Self::SMALL {
            self.small.push(class);
        } else if !self.large.insert(class) {
            return;
        }
        self.order.push(class);
    }
}

impl Program {
    /// The superclass, unless it is missing or there is none.
    pub fn superclass(&self, class: ClassId) -> Option<ClassId> {
        self.class(self[class].superclass?)
    }

    /// A class and its superclasses, upwards, as far as they are known.
    pub fn superclasses(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        std::iter::successors(Some(class), |&class| self.superclass(class)).take(MAX_DEPTH)
    }

    /// A class and all of its known supertypes, each once, the nearest first.
    pub fn ancestors(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        let mut visited = Visited::default();
        visited.order.push(class);
        (0..MAX_DEPTH).map_while(move |index| {
            let next = *visited.order.get(index)?;
            // Only interfaces and `Object` can be reached in several ways.
            match self.superclass(next) {
                Some(parent) if self[parent].superclass.is_some() => visited.order.push(parent),
                root => root.into_iter().for_each(|root| visited.insert(root)),
            }
            self[next].interfaces.iter().filter_map(|&ty| self.class(ty)).for_each(|parent| visited.insert(parent));
            Some(next)
        })
    }

    /// Several classes and their supertypes, each once.
    pub fn ancestors_of_all(&self, classes: &[ClassId]) -> impl Iterator<Item = ClassId> {
        let mut visited = Visited::default();
        classes.iter().for_each(|&class| visited.insert(class));
        (0..).map_while(move |index| {
            let next = *visited.order.get(index)?;
            self[next].supertypes().filter_map(|ty| self.class(ty)).for_each(|parent| visited.insert(parent));
            Some(next)
        })
    }

    /// Whether none of a class's supertypes is missing.
    pub fn is_complete(&self, class: ClassId) -> bool {
        !self.lineage(class).lacks_supertype
    }

    /// Whether the JVM can load a type: its class and all of that one's supertypes are there.
    pub fn is_loadable(&self, ty: Type) -> bool {
        let element = ty.element();
        !element.is_reference() || self.class(element).is_some_and(|class| self.is_complete(class))
    }

    /// Whether `class` is `ancestor`, or is known to extend or implement it.
    pub fn inherits(&self, class: ClassId, ancestor: ClassId) -> bool {
        if self[ancestor].is_interface() {
            self.ancestors(class).any(|found| found == ancestor)
        } else {
            self.superclasses(class).any(|found| found == ancestor)
        }
    }

    /// Whether every instance of `ty` is an `instanceof` `target`. `None` if that depends on a missing class.
    pub fn is_subtype(&self, mut ty: Type, mut target: Type) -> Option<bool> {
        while let (Some(component), Some(target_component)) = (ty.component(), target.component()) {
            (ty, target) = (component, target_component);
        }
        if ty == target || !ty.is_reference() || !target.is_class() {
            return Some(ty == target);
        }
        if target == Type::OBJECT || ty.is_array() {
            return Some([Type::OBJECT, Type::CLONEABLE, Type::SERIALIZABLE].contains(&target));
        }
        let class = self.class(ty)?;
        match self.class(target) {
            Some(target) if self.inherits(class, target) => Some(true),
            Some(target) if !self[target].is_interface() => self.reaches_object(class).then_some(false),
            _ if self.ancestors(class).any(|ancestor| self[ancestor].supertypes().any(|ty| ty == target)) => Some(true),
            _ => self.is_complete(class).then_some(false),
        }
    }

    /// Whether the verifier accepts a `ty` where a `target` is expected. It accepts any class for any interface. `None`
    /// if that depends on a missing class.
    pub fn is_assignable(&self, mut ty: Type, mut target: Type) -> Option<bool> {
        if ty == target {
            return Some(true);
        }
        while let (Some(component), Some(target_component)) = (ty.component(), target.component()) {
            (ty, target) = (component, target_component);
        }
        if ty.is_class() && target.is_class() && self[self.class(target)?].is_interface() {
            return Some(true);
        }
        self.is_subtype(ty, target)
    }

    pub(crate) fn reaches_object(&self, class: ClassId) -> bool {
        self.superclasses(class).any(|class| self[class].superclass.is_none())
    }

    /// The nearest common supertype of two reference types that is not an interface, unless both are that interface.
    /// `None` if a missing class makes it unknown.
    pub fn common_superclass(&self, mut a: Type, mut b: Type) -> Option<Type> {
        let mut dimensions = 0;
        while let (Some(left), Some(right)) = (a.component(), b.component())
            && left.is_reference()
            && right.is_reference()
        {
            (a, b, dimensions) = (left, right, dimensions + 1);
        }
        let element = if a == b {
            a
        } else if a == Type::OBJECT || b == Type::OBJECT || a.is_array() || b.is_array() {
            Type::OBJECT
        } else {
            let path = |ty: Type| Some(self.superclasses(self.class(ty)?).collect::<SmallVec<[ClassId; 8]>>());
            let (left, right) = (path(a)?, path(b)?);
            self[*left.iter().rev().zip(right.iter().rev()).take_while(|(x, y)| x == y).last()?.0].ty()
        };
        Some(element.with_dimensions(dimensions))
    }

    /// A class that is its own supertype, if an input class is or inherits from one.
    pub(crate) fn find_cycle(&self) -> Option<ClassId> {
        #[derive(Clone, Copy, PartialEq, Default)]
        enum Mark {
            #[default]
            New,
            OnPath,
            Done,
        }
        let mut marks: SecondaryMap<ClassId, Mark> = SecondaryMap::new();
        let mut stack: Vec<(ClassId, bool)> = self.classes().iter().rev().map(|&class| (class, false)).collect();
        while let Some((class, is_leaving)) = stack.pop() {
            match marks[class] {
                _ if is_leaving => marks[class] = Mark::Done,
                Mark::Done => {}
                Mark::OnPath => return Some(class),
                Mark::New => {
                    marks[class] = Mark::OnPath;
                    stack.push((class, true));
                    stack.extend(self[class].supertypes().filter_map(|ty| Some((self.class(ty)?, false))));
                }
            }
        }
        None
    }
}

/// The input classes below each class, as they were when this was computed.
#[derive(Clone, Debug)]
pub struct Subtypes {
    direct: Groups<ClassId>,
    bound: usize,
}

impl Subtypes {
    /// Indexes the program's classes by their direct supertypes.
    pub fn compute(program: &Program) -> Self {
        let mut edges: Vec<(u32, ClassId)> = Vec::with_capacity(2 * program.classes().len());
        for &class in program.classes() {
            edges.extend(program[class].supertypes().filter_map(|ty| Some((program.class(ty)?.as_u32(), class))));
        }
        let bound = edges.iter().map(|&(parent, _)| parent as usize + 1).max().unwrap_or(0);
        Self { direct: Groups::new(bound, edges.iter().copied()), bound }
    }

    /// The input classes that name `class` as their superclass or as an interface, in input order.
    pub fn direct(&self, class: ClassId) -> &[ClassId] {
        if class.index() < self.bound { self.direct.get(class.as_u32()) } else { &[] }
    }

    /// A class and all input classes below it, each once, the nearest first.
    pub fn descendants(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        self.descendants_of_all([class])
    }

    /// The same for several classes, each descendant once.
    pub fn descendants_of_all(&self, classes: impl IntoIterator<Item = ClassId>) -> impl Iterator<Item = ClassId> {
        let mut visited = Visited::default();
        classes.into_iter().for_each(|class| visited.insert(class));
        (0..).map_while(move |index| {
            let next = *visited.order.get(index)?;
            self.direct(next).iter().for_each(|&child| visited.insert(child));
            Some(next)
        })
    }
}
