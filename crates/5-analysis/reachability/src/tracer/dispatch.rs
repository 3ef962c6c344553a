//! Which methods the virtual calls select on the instantiated classes.
//!
//! Each type has a list of the methods that are called on it, and a list of the receivers at or below it. A new call
//! meets the receivers of its type, and a new receiver meets the calls of its supertypes. Every pair meets once, so the
//! work is that of filling the live slots of each receiver's method table.

use jarpress_classfile::{Flags, Visibility};
use jarpress_ir::entity::SecondaryMap;
use jarpress_names::{DynamicConstant, Signature};
use jarpress_program::{Cause, ClassId, MethodId, Pin};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use crate::{Fact, Instantiation, Tracer};

/// Who uses a member.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Caller {
    Instruction,
    /// A handle, a library, reflection, or outside code.
    Unseen,
}

#[derive(Clone, Copy)]
struct Call {
    resolved: MethodId,
    caller: Caller,
    /// `None` for a call from a library, which is assumed as soon as the receiver exists.
    because: Option<Fact>,
}

#[derive(Default)]
pub(crate) struct Calls {
    on_type: SecondaryMap<ClassId, Vec<Call>>,
    seen: FxHashSet<(ClassId, MethodId, Caller)>,
    /// What a receiver inherits from its interfaces, through whichever of them it is called.
    defaults: FxHashMap<(ClassId, Signature), SmallVec<[MethodId; 2]>>,
    /// Dynamic constants share their arguments, so each is followed once for each class that holds it.
    pub(crate) dynamic_constants: FxHashSet<(ClassId, DynamicConstant)>,
}

impl Tracer<'_> {
    /// Records that instances of a type are created in this way.
    pub(crate) fn instantiate(&mut self, class: ClassId, how: Instantiation, link: &'static str) {
        if self.result.instantiation[class].contains(how) || self.program[class].is_library() {
            return;
        }
        self.result.instantiation[class] |= how;
        let mut pending: SmallVec<[ClassId; 8]> = smallvec![class];
        while let Some(next) = pending.pop() {
            if !self.result.instantiation_below[next].contains(how) {
                self.result.instantiation_below[next] |= how;
                pending.extend(self.program[next].supertypes().filter_map(|ty| self.program.class(ty)));
            }
        }
        self.establish(Fact::Instantiated(class), link);
    }

    pub(crate) fn call_directly(&mut self, method: MethodId, caller: Caller, link: &'static str) {
        self.establish(Fact::Runs(method), link);
        if caller == Caller::Unseen {
            self.result.has_unseen_callers[method] = true;
        }
    }

    pub(crate) fn call_virtually(&mut self, holder: ClassId, resolved: MethodId, caller: Caller) {
        // A library's methods count as called anyway.
        if self.program.is_library(resolved) || !self.calls.seen.insert((holder, resolved, caller)) {
            return;
        }
        self.establish(Fact::Live(resolved.into()), "is called by");
        if caller == Caller::Unseen {
            self.result.has_unseen_callers[resolved] = true;
        }
        let call = Call { resolved, caller, because: self.current };
        self.calls.on_type[holder].push(call);
        for index in 0..self.result.receivers[holder].len() {
            self.dispatch(call, self.result.receivers[holder][index]);
        }
    }

    pub(crate) fn on_instantiated(&mut self, class: ClassId) {
        let program = self.program;
        self.establish(Fact::Live(class.into()), "is instantiated");
        if program[class].is_interface() {
            self.initialize_as_superinterface(class);
        } else {
            self.establish(Fact::Initialized(class), "is instantiated");
        }
        self.tell(|analysis| analysis.has_instances(class));
        let (mut supertypes_in_doubt, mut versioned) = (false, Vec::new());
        for ancestor in program.ancestors(class) {
            let data = &program[ancestor];
            supertypes_in_doubt |= data.is_also_in_library() || data.supertypes().any(|ty| program.class(ty).is_none());
            versioned.extend_from_slice(data.variants());
            // Calls name the first class of a name, never a variant.
            self.add_receiver(program.class(data.ty()).unwrap_or(ancestor), class);
        }
        // Another version of a supertype may have supertypes of its own.
        if !versioned.is_empty() {
            let known: FxHashSet<ClassId> = program.ancestors(class).collect();
            let mut others = versioned.into_iter().flat_map(|variant| program.ancestors(variant).skip(1));
            supertypes_in_doubt |= others.any(|ancestor| !known.contains(&ancestor));
        }
        for &variant in program[class].variants() {
            self.instantiate(variant, self.result.instantiation[class], "is another version of");
        }
        if supertypes_in_doubt {
            self.keep_possible_overrides(class);
        }
    }

    fn add_receiver(&mut self, ty: ClassId, receiver: ClassId) {
        let program = self.program;
        if program[ty].is_library() && self.result.receivers[ty].is_empty() {
            let overridable = program[ty]
                .methods()
                .filter(|&it| program[it].is_virtual() && !program[it].flags.contains(Flags::FINAL));
            self.calls.on_type[ty].extend(overridable.map(|resolved| Call {
                resolved,
                caller: Caller::Unseen,
                because: None,
            }));
        }
        self.result.receivers[ty].push(receiver);
        for index in 0..self.calls.on_type[ty].len() {
            self.dispatch(self.calls.on_type[ty][index], receiver);
        }
    }

    fn dispatch(&mut self, call: Call, receiver: ClassId) {
        let program = self.program;
        let link = if call.because.is_some() { "is selected by a call in" } else { "overrides a library's method for" };
        let outer = self.current;
        self.current = call.because.or(outer);
        match program.select_declared(receiver, call.resolved) {
            Some(selected) => {
                self.call_directly(selected, call.caller, link);
                self.tell(|analysis| analysis.dispatches(call.resolved, selected));
                self.keep_overrides_between(selected, call.resolved);
            }
            // The outcome depends on all candidates: an abstract one hides a default, and two defaults conflict.
            None => {
                let signature = program[call.resolved].signature();
                let defaults = self.calls.defaults.entry((receiver, signature));
                for candidate in defaults.or_insert_with(|| program.maximally_specific(receiver, signature)).clone() {
                    self.call_directly(candidate, call.caller, link);
                    self.tell(|analysis| analysis.dispatches(call.resolved, candidate));
                }
            }
        }
        self.current = outer;
    }

    /// A method overrides a package-private one of another package only through a wider override in that package.
    fn keep_overrides_between(&mut self, selected: MethodId, resolved: MethodId) {
        let program = self.program;
        let (low, top) = (program[selected].holder(), program[resolved].holder());
        if program[resolved].flags.visibility() != Visibility::Package || program.share_package(low, top) {
            return;
        }
        let between =
            program.superclasses(low).take_while(|&it| it != top).filter(|&it| program.share_package(it, top));
        for method in between.filter_map(|class| program[class].method(program[resolved].signature())) {
            self.pin(method, Pin::NO_OPTIMIZE, &Cause::Platform("a method of another package overrides through it"));
            self.declare(method, "passes on the override for");
        }
    }

    /// Any virtual method may override one of a supertype that we cannot see.
    fn keep_possible_overrides(&mut self, class: ClassId) {
        let program = self.program;
        let own = program.ancestors(class).filter(|&ancestor| !program[ancestor].is_library());
        for method in
            own.flat_map(|ancestor| program[ancestor].methods()).filter(|&method| program[method].is_virtual())
        {
            let link = "may override a method of an unknown supertype of";
            self.rely_on(method, Pin::KEEP, link, "it may override a method of an unknown supertype");
        }
    }
}
