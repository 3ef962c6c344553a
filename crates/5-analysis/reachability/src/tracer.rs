//! The worklist algorithm. Facts are processed in the order of their discovery, and each may establish more.
//!
//! That order is breadth first, so the first reason found for a fact is on a shortest chain. Only the marking is
//! serial, so the outcome does not depend on threads. While one batch of facts is marked, the bodies of the next are
//! summarized in parallel, and their references resolved.

mod attributes;
mod batch;
mod dispatch;
mod platform;
mod references;
mod reflection;
mod roots;

use jarpress_classfile::Flags;
use jarpress_names::{Signature, Symbol, Type};
use jarpress_program::{Bodies, ClassId, FieldId, Item, MethodId, Pins, Program};
use jarpress_reflection::{Analysis, Environment, Summarizer};
use rustc_hash::FxHashSet;

use self::batch::{Batch, Followed, ReadBody, Reader};
use self::dispatch::Calls;
use self::platform::Platform;
use self::references::Resolved;
use self::roots::Conditions;
use crate::{Extension, Fact, Reachability, Reference, Step, TraceError};

/// Small enough that another batch is mostly waiting, and large enough to be worth waking threads for.
const MAX_BATCH: usize = 1024;

/// A trace in progress, as an [`Extension`] sees it.
pub struct Tracer<'a> {
    pub(crate) program: &'a Program,
    bodies: &'a Bodies,
    /// Taken out of the program for the time of the trace.
    pub(crate) pins: Pins,
    pub(crate) result: Reachability,
    /// The fact whose consequences are being drawn.
    pub(crate) current: Option<Fact>,
    /// What reflection has found that led to it.
    pub(crate) reflective_root: Option<Item>,
    pub(crate) calls: Calls,
    pub(crate) conditions: Conditions,
    pub(crate) platform: Platform,
    pub(crate) environment: &'a Environment,
    /// Only the first trace has one.
    pub(crate) analysis: Option<Box<Analysis<'a>>>,
    /// The number of facts for whose classes the findings of reflection have been made live.
    pub(crate) reflected_steps: usize,
    /// The generic signatures whose classes are live already.
    followed_signatures: FxHashSet<Symbol>,
}

impl<'a> Tracer<'a> {
    /// The program. Its pins are with the tracer until the trace ends: see [`Self::pins`].
    pub fn program(&self) -> &'a Program {
        self.program
    }

    /// The CPS of the methods that have been lifted.
    pub fn bodies(&self) -> &'a Bodies {
        self.bodies
    }

    /// The pins so far.
    pub fn pins(&self) -> &Pins {
        &self.pins
    }

    /// Whether a fact has been established so far.
    pub fn holds(&self, fact: Fact) -> bool {
        self.result.holds(fact)
    }

    /// The facts so far. The list only grows, so an index into it tells what is new.
    pub fn steps(&self) -> &[Step] {
        &self.result.facts.steps
    }

    /// Runs `establish`, and records `fact`, which must hold, as the reason for all that this establishes.
    pub fn because_of(&mut self, fact: Fact, establish: impl FnOnce(&mut Self)) {
        let outer = self.current.replace(fact);
        establish(self);
        self.current = outer;
    }

    /// Establishes a fact, unless it is about a library. `link` relates its item to that of the reason, as in
    /// "is called by".
    pub fn establish(&mut self, fact: Fact, link: &'static str) {
        if !self.holds(fact) && !self.program.is_library(fact.item()) {
            self.result.facts.push(Step { fact, link, because: self.current, reflective_root: self.reflective_root });
        }
    }

    /// Keeps the declaration of a method where it is, though the method need not run.
    pub fn declare(&mut self, method: MethodId, link: &'static str) {
        self.result.declarations.insert(method);
        self.establish(Fact::Live(method.into()), link);
    }

    /// Does what `reference` would do in the body of `method`.
    pub fn follow(&mut self, method: MethodId, reference: Reference) {
        let from = self.program[method].holder();
        self.follow_resolved(from, &Resolved::new(self.program, from, reference));
    }

    pub(crate) fn new(program: &'a Program, environment: &'a Environment, bodies: &'a Bodies, mut pins: Pins) -> Self {
        Self {
            analysis: (!pins.observations.is_complete).then(|| Box::new(Analysis::new(program, environment))),
            program,
            bodies,
            conditions: Conditions::new(pins.take_conditionals()),
            pins,
            result: Reachability::default(),
            current: None,
            reflective_root: None,
            calls: Calls::default(),
            platform: Platform::new(program),
            environment,
            reflected_steps: 0,
            followed_signatures: FxHashSet::default(),
        }
    }

    pub(crate) fn finish(mut self) -> (Pins, Reachability) {
        self.pins.observations.is_complete = true;
        self.result.asks = self.pins.observations.asks;
        (self.pins, self.result)
    }

    pub(crate) fn run(&mut self, extensions: &mut [&mut dyn Extension]) -> Result<(), TraceError> {
        self.keep_roots();
        self.keep_platform_roots();
        let summarizer = self.analysis.is_some().then(|| Summarizer::new(self.program, self.environment));
        let (mut done, mut followed) = (0, Followed::default());
        loop {
            done = self.drain(done, &mut followed, extensions, summarizer.as_ref())?;
            (self.current, self.reflective_root) = (None, None);
            self.follow_serialization();
            if done == self.steps().len() {
                extensions.iter_mut().for_each(|extension| extension.when_idle(self));
            }
            if done == self.steps().len() && !self.follow_reflection() && done == self.steps().len() {
                return Ok(());
            }
        }
    }

    /// Processes the facts from `next` on until there are no more, and returns how many there are.
    fn drain(
        &mut self,
        mut next: usize,
        followed: &mut Followed,
        extensions: &[&mut dyn Extension],
        summarizer: Option<&Summarizer<'_>>,
    ) -> Result<usize, TraceError> {
        let mut ready = Batch::default();
        while next < self.steps().len() || !ready.facts.is_empty() {
            let facts: Vec<Fact> = self.steps()[next..].iter().take(MAX_BATCH).map(|step| step.fact).collect();
            next += facts.len();
            let reader = Reader { program: self.program, bodies: self.bodies, extensions, followed, summarizer };
            let ((), read) = rayon::join(|| self.mark(ready), || reader.read(facts));
            ready = read?;
            followed.add(&mut ready);
        }
        Ok(next)
    }

    fn mark(&mut self, Batch { facts, bodies }: Batch) {
        let mut bodies = bodies.into_iter();
        for fact in facts {
            (self.current, self.reflective_root) =
                (Some(fact), self.result.facts.get(fact).and_then(|it| it.reflective_root));
            match fact {
                Fact::Live(Item::Class(class)) => self.on_live_class(class),
                Fact::Live(Item::Field(field)) => self.on_live_field(field),
                Fact::Live(Item::Method(method)) => self.on_live_method(method),
                Fact::Kept(item) => self.on_kept(item),
                Fact::Runs(method) => self.on_runs(method, bodies.next().expect("there is a body for each method")),
                Fact::Initialized(class) => self.on_initialized(class),
                Fact::Instantiated(class) => self.on_instantiated(class),
                Fact::Exposed(class) => self.on_exposed(class),
                Fact::Reflected(_) => {}
            }
            self.release_conditional_pins(fact);
        }
    }

    fn on_live_class(&mut self, class: ClassId) {
        let data = &self.program[class];
        data.supertypes().for_each(|ty| self.require_type(class, ty, "is a supertype of"));
        self.keep_pinned_members(class);
        self.follow_class_attributes(class);
        self.apply_class_conventions(class);
        self.tell(|analysis| analysis.has_class(class));
    }

    fn on_live_field(&mut self, field: FieldId) {
        let data = &self.program[field];
        self.establish(Fact::Live(data.holder().into()), "declares");
        self.mention_type(data.ty(), "is the type of");
        self.follow_common_attributes(field.into(), &data.attributes.common);
    }

    fn on_live_method(&mut self, method: MethodId) {
        let data = &self.program[method];
        self.establish(Fact::Live(data.holder().into()), "declares");
        data.proto().types().for_each(|ty| self.mention_type(ty, "is in the descriptor of"));
        self.follow_method_attributes(method);
    }

    fn on_runs(&mut self, method: MethodId, body: ReadBody) {
        let data = &self.program[method];
        self.establish(Fact::Live(method.into()), "runs");
        if data.is_static() {
            self.establish(Fact::Initialized(data.holder()), "is initialized by a call of");
        }
        body.references.iter().for_each(|reference| self.follow_resolved(data.holder(), reference));
        let is_trusted = self.pins.is_trusted(method) || self.pins.is_trusted(data.holder());
        self.tell(|analysis| analysis.runs(method, body.summary, is_trusted));
        if data.flags.contains(Flags::NATIVE) {
            self.bind_native(method);
        }
    }

    /// JVMS 5.5. Initializing an interface does not initialize its superinterfaces.
    fn on_initialized(&mut self, class: ClassId) {
        let program = self.program;
        self.establish(Fact::Live(class.into()), "is initialized");
        if let Some(initializer) = program[class].method(Signature::CLINIT) {
            self.establish(Fact::Runs(initializer), "initializes");
        }
        if !program[class].is_interface() {
            if let Some(superclass) = program.superclass(class) {
                self.establish(Fact::Initialized(superclass), "is initialized before");
            }
            for interface in program[class].interfaces.iter().filter_map(|&ty| program.input_class(ty)) {
                self.initialize_as_superinterface(interface);
            }
        }
        // `RegisterNatives` fails if any of the methods that it lists is gone.
        for native in program[class].methods().filter(|&method| program[method].flags.contains(Flags::NATIVE)) {
            self.establish(Fact::Runs(native), "is a native method of");
        }
    }

    /// An implementer initializes those of its interfaces that declare an instance method with a body. So if one has an
    /// initializer, such a method must stay.
    pub(crate) fn initialize_as_superinterface(&mut self, interface: ClassId) {
        let program = self.program;
        let has_initializer = |&ancestor: &ClassId| {
            let data = &program[ancestor];
            data.is_interface() && !data.is_library() && data.method(Signature::CLINIT).is_some()
        };
        for ancestor in program.ancestors(interface).filter(has_initializer) {
            let is_trigger = |&method: &MethodId| !program[method].is_static() && !program[method].is_abstract();
            if let Some(trigger) = program[ancestor].methods().find(is_trigger) {
                self.result.keeping_bodies.insert(trigger);
                self.declare(trigger, "has its interface initialized along with");
                self.establish(Fact::Initialized(ancestor), "is initialized before");
            }
        }
    }

    /// Keeps the class of a type that the JVM may never need to load. It is no error if that class is missing.
    pub(crate) fn mention_type(&mut self, ty: Type, link: &'static str) {
        if let Some(class) = self.program.input_class(ty.element()) {
            self.establish(Fact::Live(class.into()), link);
        }
    }

    /// Keeps the class of a type that `from` needs in order to load or run.
    pub(crate) fn require_type(&mut self, from: ClassId, ty: Type, link: &'static str) {
        let element = ty.element();
        match self.program.class(element) {
            Some(class) if self.program[class].is_library() => self.meet_library_class(class),
            Some(class) => self.establish(Fact::Live(class.into()), link),
            None if element.is_reference() => _ = self.result.missing.insert((element, from)),
            None => {}
        }
    }
}
