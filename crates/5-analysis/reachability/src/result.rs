//! What a trace found.

use indexmap::IndexSet;
use jarpress_classfile::Flags;
use jarpress_ir::entity::SecondaryMap;
use jarpress_names::Type;
use jarpress_program::{Asks, Cause, ClassId, FieldId, Item, MethodId, Pin, Program};
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::facts::Facts;
use crate::{Fact, Step};

bitflags::bitflags! {
    /// The ways in which instances of a type are created.
    #[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
    pub struct Instantiation: u8 {
        /// By `new`, or by a handle to a constructor.
        const NEW = 1 << 0;
        /// By means that we do not see, and perhaps with no constructor: reflection, deserialization, native code, or
        /// the outside code that a rule stands for.
        const UNSEEN = 1 << 1;
        /// As a lambda or a method reference.
        const LAMBDA = 1 << 2;
        /// As a class that is not in the program: a proxy, an annotation, or a subtype of a kept type.
        const UNSEEN_SUBTYPE = 1 << 3;
    }
}

/// The outcome of [`trace`](crate::trace). It describes the items of the input; of a library's it knows nothing, except
/// where a method says otherwise.
#[derive(Default, Debug)]
pub struct Reachability {
    pub(crate) facts: Facts,
    pub(crate) instantiation: SecondaryMap<ClassId, Instantiation>,
    /// The union of `instantiation` over each class and its subtypes.
    pub(crate) instantiation_below: SecondaryMap<ClassId, Instantiation>,
    pub(crate) receivers: SecondaryMap<ClassId, Vec<ClassId>>,
    pub(crate) has_unseen_callers: SecondaryMap<MethodId, bool>,
    pub(crate) has_unseen_access: SecondaryMap<FieldId, bool>,
    /// Methods that may never run, but must not become abstract: reflection sees them, or their bodies are why their
    /// interface is initialized.
    pub(crate) keeping_bodies: FxHashSet<MethodId>,
    /// Methods that must be declared for another reason than that a call names them.
    pub(crate) declarations: FxHashSet<MethodId>,
    pub(crate) missing: IndexSet<(Type, ClassId), FxBuildHasher>,
    pub(crate) asks: Asks,
}

/// A class that live code needs, and that neither the input nor a library has.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct MissingClass {
    /// Its name.
    pub ty: Type,
    /// One of the classes that need it, by its name in the input.
    pub referrer: Type,
}

impl Reachability {
    /// Whether the trace established a fact.
    pub fn holds(&self, fact: Fact) -> bool {
        self.facts.holds(fact)
    }

    /// Whether an item's declaration must stay.
    pub fn is_live(&self, item: impl Into<Item>) -> bool {
        self.holds(Fact::Live(item.into()))
    }

    /// Whether a method can be executed. One that is live but does not run is only named by calls that select others.
    pub fn runs(&self, method: MethodId) -> bool {
        self.holds(Fact::Runs(method))
    }

    /// Whether a method must not become abstract, even if it never runs.
    pub fn needs_body(&self, method: MethodId) -> bool {
        self.runs(method) || self.keeping_bodies.contains(&method)
    }

    /// Whether a method is live only so that virtual calls resolve, which an inherited declaration may do as well.
    pub fn is_only_named(&self, method: MethodId) -> bool {
        self.is_live(method) && !self.runs(method) && !self.declarations.contains(&method)
    }

    /// Whether a class can be initialized.
    pub fn is_initialized(&self, class: ClassId) -> bool {
        self.holds(Fact::Initialized(class))
    }

    /// How instances of exactly this type, or of its direct subtypes outside the program, are created.
    pub fn instantiation(&self, class: ClassId) -> Instantiation {
        self.instantiation[class]
    }

    /// Whether a value of this type can be anything but null. That is so for every library type.
    pub fn has_instances(&self, program: &Program, class: ClassId) -> bool {
        program[class].is_library() || !self.instantiation_below[class].is_empty()
    }

    /// Whether an instance of this type can be of a class that is not in the program, such as a lambda, a proxy or a
    /// plugin. That is so for every library type that is not final.
    pub fn has_unseen_subtypes(&self, program: &Program, class: ClassId) -> bool {
        let data = &program[class];
        (data.is_library() && !data.flags.contains(Flags::FINAL))
            || self.instantiation_below[class].intersects(Instantiation::LAMBDA | Instantiation::UNSEEN_SUBTYPE)
    }

    /// The types of the input, at or below this one, that have an [`instantiation`](Self::instantiation). Unless it
    /// [has unseen subtypes](Self::has_unseen_subtypes), every instance of the type is of exactly one of these.
    pub fn instantiated_subtypes(&self, class: ClassId) -> &[ClassId] {
        &self.receivers[class]
    }

    /// Whether anything but a call instruction of the program can reach a method: a library that it overrides, a
    /// handle, a lambda, reflection, or the outside code that a rule stands for.
    pub fn has_unseen_callers(&self, method: MethodId) -> bool {
        self.has_unseen_callers[method]
    }

    /// Whether anything but a field instruction of the program can read or write a field.
    pub fn has_unseen_access(&self, field: FieldId) -> bool {
        self.has_unseen_access[field]
    }

    /// Whether objects of the program can be written to, or read from, a serialization stream.
    pub fn uses_serialization(&self) -> bool {
        self.asks.contains(Asks::SERIALIZES)
    }

    /// The missing classes in order of name, but for those where `is_silenced` accepts the class or all its referrers.
    pub fn missing_classes(&self, program: &Program, is_silenced: impl Fn(Type) -> bool) -> Vec<MissingClass> {
        let all =
            self.missing.iter().map(|&(ty, referrer)| MissingClass { ty, referrer: program[referrer].original() });
        let mut missing: Vec<_> = all.filter(|it| !is_silenced(it.ty) && !is_silenced(it.referrer)).collect();
        missing.sort_by_key(|it| it.ty.internal_name());
        missing.dedup_by_key(|it| it.ty);
        missing
    }

    /// Why an item is live: a shortest chain from it to a root. It is empty if the item is dead.
    pub fn chain(&self, item: impl Into<Item>) -> impl Iterator<Item = &Step> {
        let item = item.into();
        let runs = if let Item::Method(method) = item { self.facts.get(Fact::Runs(method)) } else { None };
        std::iter::successors(runs.or_else(|| self.facts.get(Fact::Live(item))), |step| self.facts.get(step.because?))
    }

    /// For an item that is live only because of reflection, the item that reflection finds and that leads to it.
    pub fn reflective_root(&self, item: impl Into<Item>) -> Option<Item> {
        self.chain(item).next()?.reflective_root
    }

    /// The [`chain`](Self::chain) as sentences, such as "a.B#run() is called by a.Main#main(java.lang.String[])".
    pub fn explain(&self, program: &Program, item: impl Into<Item>) -> Vec<String> {
        self.chain(item).filter_map(|step| step.sentence(program)).collect()
    }
}

impl Step {
    /// What keeps the item, if this step is that it is pinned, or found by reflection.
    pub fn cause(&self, program: &Program) -> Option<Cause> {
        match self.fact {
            Fact::Kept(item) => program.pins.cause(item, Pin::NO_SHRINK).cloned(),
            Fact::Reflected(item) => {
                Some(program.pins.observations.site(item).map_or(Cause::Platform(BY_LIBRARY), Cause::Reflection))
            }
            _ => None,
        }
    }

    /// `None` for a step from one fact about an item to another.
    pub fn sentence(&self, program: &Program) -> Option<String> {
        let (item, subject) = (self.fact.item(), program.subject(self.fact.item()));
        match (self.cause(program), self.because.map(Fact::item)) {
            (Some(cause), _) => Some(format!("{subject} is kept since {cause}")),
            (_, None) => Some(format!("{subject} {}", self.link)),
            (_, Some(other)) => (other != item).then(|| format!("{subject} {} {}", self.link, program.subject(other))),
        }
    }
}

pub(crate) const BY_LIBRARY: &str = "the JDK, a library or a container may find it by reflection";
