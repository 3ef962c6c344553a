//! The solver. The tracer tells it what is live, and it answers with the items that reflection may reach.

mod calls;
mod flow;
mod mirrors;
mod names;
mod settings;
mod sightings;
mod unread;

use std::sync::Arc;

use jarpress_classfile::Flags;
use jarpress_names::{Proto, Signature, Symbol, Type};
use jarpress_program::{Asks, ClassId, Item, MethodId, Program, Seen};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use self::flow::{Graph, Links, Signatures};
use self::mirrors::{Annotations, Sets};
use self::names::{Carried, Lookups};
pub use self::sightings::Sighting;
use self::sightings::Sightings;
use self::unread::{Files, Scans, Streams};
use crate::summary::Hints;
use crate::terms::{Effect, NodeId, SetId, Source};
use crate::{Environment, Summary};

/// The analysis of the part of a program that is known to be live. Its results only ever grow.
pub struct Analysis<'a> {
    pub(crate) program: &'a Program,
    pub(crate) environment: &'a Environment,
    pub(crate) trusts_rules: bool,
    /// The methods whose reflection a `-trustrules` rule covers.
    pub(crate) trusted: FxHashSet<MethodId>,

    pub(crate) graph: Graph,
    pub(crate) links: Links,
    pub(crate) signatures: Signatures,
    pub(crate) sets: Sets,
    pub(crate) lookups: Lookups,
    pub(crate) carried: Carried,
    pub(crate) annotations: Annotations<'a>,
    pub(crate) sightings: Sightings,
    pub(crate) asks: Asks,

    pub(crate) streams: Streams,
    pub(crate) scans: Scans,
    pub(crate) files: Files,
    pub(crate) asked_packages: FxHashSet<ClassId>,
    pub(crate) has_host: bool,
    /// The first method that calls a constructor by reflection.
    pub(crate) constructs: Option<MethodId>,
    /// The first method that defines a class.
    pub(crate) definer: Option<MethodId>,
    /// The members that defined classes may use.
    pub(crate) linked: Option<SetId>,
    /// The packages that native code of unknown origin may use; `None` once the native libraries have been read.
    pub(crate) natives: FxHashSet<Option<&'static [u8]>>,
    pub(crate) whole: FxHashMap<Option<MethodId>, SetId>,
    /// The expensive effects that have been applied to each item, so that none is applied twice.
    pub(crate) visited: FxHashSet<(Item, Effect)>,

    subtypes: Option<FxHashMap<ClassId, Arc<[ClassId]>>>,
    subtype_tests: FxHashMap<(Type, Type), bool>,
    overlaps: FxHashMap<(Type, Type), bool>,
}

impl<'a> Analysis<'a> {
    /// Starts the analysis with nothing live. A library may already reach some items by reflection.
    pub fn new(program: &'a Program, environment: &'a Environment) -> Self {
        let mut analysis = Self {
            program,
            environment,
            trusts_rules: environment.trusts_rules,
            trusted: FxHashSet::default(),
            graph: Graph::default(),
            links: Links::default(),
            signatures: Signatures::default(),
            sets: Sets::default(),
            lookups: Lookups::default(),
            carried: Carried::default(),
            annotations: Annotations::default(),
            sightings: Sightings::default(),
            asks: Asks::empty(),
            streams: Streams::default(),
            scans: Scans::default(),
            files: Files::default(),
            asked_packages: FxHashSet::default(),
            has_host: false,
            constructs: None,
            definer: None,
            linked: None,
            natives: FxHashSet::default(),
            whole: FxHashMap::default(),
            visited: FxHashSet::default(),
            subtypes: None,
            subtype_tests: FxHashMap::default(),
            overlaps: FxHashMap::default(),
        };
        analysis.include(SetId::INSTANTIATED, SetId::OF_OBJECTS);
        analysis.include(SetId::ELEMENTS, SetId::OF_OBJECTS);
        analysis.look_for_host();
        analysis.start_jvm();
        if environment.trusts_rules {
            // Code that has a `Class` object can initialize the class, for example by passing its name to `forName`.
            analysis.affect(SetId::CONSTANTS, Effect::See(Seen::USED), None);
        }
        analysis
    }

    /// Records that a method can run. With `is_trusted`, the pins already cover what it finds by computed names.
    pub fn runs(&mut self, method: MethodId, summary: Summary, is_trusted: bool) {
        let data = &self.program[method];
        self.trusted.extend(is_trusted.then_some(method));
        self.sets.add(SetId::RUNNING, data.holder());
        summary.strings.iter().for_each(|&text| self.carry(text));
        summary.strings.iter().for_each(|&text| self.mention_setting(text, method));
        self.link(method, summary);
        if data.flags.contains(Flags::NATIVE) {
            self.run_native(method);
        }
        if self.scans.site.is_none() && self.asks.contains(Asks::LISTS_FILES) {
            self.scans.site = Some(method);
        }
    }

    /// Records that a virtual call of `resolved` can run `selected`.
    pub fn dispatches(&mut self, resolved: MethodId, selected: MethodId) {
        if !self.trusts_rules {
            self.link_override(resolved, selected);
        }
    }

    /// A class of the input is live.
    pub fn has_class(&mut self, class: ClassId) {
        self.sets.add(SetId::LIVE, class);
        self.meet_subclass(class);
    }

    /// Records that a class has instances, or that an interface has lambdas or proxies.
    pub fn has_instances(&mut self, class: ClassId) {
        let program = self.program;
        self.sets.add(SetId::INSTANTIATED, class);
        program.ancestors(class).for_each(|ancestor| self.sets.add_instance(program[ancestor].ty(), class.into()));
        self.serve_as_key(class);
    }

    /// `HashMap` orders keys of one hash by `compareTo`, if the generic signature of their class says `Comparable<itself>`.
    fn serve_as_key(&mut self, class: ClassId) {
        let program = self.program;
        let is_comparable = program[class].interfaces.iter().any(|it| it.internal_name() == b"java/lang/Comparable");
        let hash = || {
            program.resolve_method_in(
                class,
                Signature { name: Symbol::new("hashCode"), proto: Proto::new(&[], Type::INT) },
            )
        };
        if is_comparable && hash().is_ok_and(|it| program[it].reference().holder != Type::OBJECT) {
            self.see(class, Seen::SIGNATURE, None);
        }
    }

    /// Records that code outside the program uses a member, or extends a class.
    pub fn is_used_unseen(&mut self, item: Item) {
        match item {
            Item::Class(class) => self.extend(class, None),
            _ => self.open(item),
        }
    }

    /// Records that a class literal is passed on. That matters only where the analysis does not track it.
    pub fn has_literal(&mut self, class: ClassId) {
        self.sets.add(SetId::CONSTANTS, class);
    }

    /// Records that reflection which the analysis does not track initializes a class.
    pub fn is_initialized_unseen(&mut self, class: ClassId) {
        self.see(class, Seen::HELD | Seen::USED, None);
    }

    /// Records that code outside the program has the `Class` object of a class.
    pub fn hand_out(&mut self, class: ClassId) {
        self.see(class, Seen::USED, None);
        self.sets.add(SetId::ESCAPED, class);
        self.has_literal(class);
    }

    /// The program is a library, or builds on one.
    pub fn has_clients(&mut self) {
        self.assume_clients();
    }

    /// The kinds of reflection that the program is known to use so far.
    pub fn asks(&self) -> Asks {
        if self.has_host && !self.trusts_rules { Asks::all() } else { self.asks }
    }

    /// Solves for all that has been recorded, and returns the new findings. The analysis is complete once there are
    /// none, and the tracer has nothing more to record.
    pub fn solve(&mut self) -> Vec<Sighting> {
        if let Some(site) = self.constructs.filter(|_| self.trusts_rules) {
            self.affect(SetId::CONSTANTS, Effect::ConstructByDefault, Some(site));
        }
        self.review_ingredients();
        // Expensive steps run only when the cheap ones have nothing to do, and the most expensive only when the tracer
        // has nothing either.
        while self.propagate_values()
            || self.propagate_items()
            || self.propagate_names()
            || self.read_streams()
            || self.link_defined_classes()
            || self.read_carried_strings()
            || (self.sightings.new.is_empty()
                && (self.combine_carried_strings()
                    || self.mix_ingredients()
                    || self.scan()
                    || self.pick_members_of_files()))
        {}
        std::mem::take(&mut self.sightings.new)
    }

    /// The classes of the input at or below a class, in input order.
    pub(crate) fn subtypes_of(&mut self, class: ClassId) -> Arc<[ClassId]> {
        let program = self.program;
        let subtypes = self.subtypes.get_or_insert_with(|| {
            let mut subtypes: FxHashMap<ClassId, Vec<ClassId>> = FxHashMap::default();
            for &class in program.classes().iter().filter(|&&class| program[class].attributes.module.is_none()) {
                program.ancestors(class).for_each(|ancestor| subtypes.entry(ancestor).or_default().push(class));
            }
            subtypes.into_iter().map(|(class, below)| (class, below.into())).collect()
        });
        subtypes.get(&class).cloned().unwrap_or_default()
    }

    pub(crate) fn is_subtype(&mut self, ty: Type, target: Type) -> bool {
        let program = self.program;
        ty == target
            || *self.subtype_tests.entry((ty, target)).or_insert_with(|| program.is_subtype(ty, target) == Some(true))
    }

    /// Whether an object of one type can be of another too.
    pub(crate) fn may_be(&mut self, ty: Type, target: Type) -> bool {
        if ty == Type::OBJECT || ty == target {
            return true;
        }
        self.overlaps.get(&(ty, target)).copied().unwrap_or_else(|| {
            let program = self.program;
            let is_open = |ty: Type| program.class(ty).is_some_and(|it| !program[it].flags.contains(Flags::FINAL));
            let is_interface = |ty: Type| program.class(ty).is_some_and(|it| program[it].is_interface());
            let overlaps = match program.input_class(ty) {
                Some(class) => self.subtypes_of(class).iter().any(|&it| self.is_subtype(program[it].ty(), target)),
                None if ty.is_array() && target.is_array() => true,
                None => {
                    self.is_subtype(ty, target)
                        || self.is_subtype(target, ty)
                        || (is_open(ty) && is_open(target) && (is_interface(ty) || is_interface(target)))
                }
            };
            self.overlaps.insert((ty, target), overlaps);
            overlaps
        })
    }
}

pub(crate) struct Invocation {
    /// The method that makes the call.
    site: MethodId,
    callee: MethodId,
    proto: Proto,
    /// The receiver first.
    operands: SmallVec<[Source; 3]>,
    result: Option<NodeId>,
    hints: Hints,
}
