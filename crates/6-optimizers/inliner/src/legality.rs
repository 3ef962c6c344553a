//! Whether a body can run in another class, and what has to be widened for that.

use jarpress_analysis::{Dispatch, Linker, Purity, is_caller_sensitive};
use jarpress_classfile::{Flags, Version, Visibility};
use jarpress_ir::{Function, Op, Prim};
use jarpress_names::{CallSite, Constant, HandleData, InvokeKind, MethodRef, Type};
use jarpress_program::{ClassId, Item, MethodId, Pin, Program, Subtypes};
use jarpress_reachability::Reachability;
use smallvec::SmallVec;

use crate::Refusal;

pub(crate) type Widenings = SmallVec<[Item; 2]>;

/// What keeps a method from being inlined anywhere.
pub(crate) fn obstacle(program: &Program, method: MethodId, function: &Function) -> Option<Refusal> {
    let data = &program[method];
    // A call that a rule speaks of must stay a call for the rule to apply.
    let is_assumed = program.pins.has(method, Pin::NO_SIDE_EFFECTS) || program.pins.assumed_value(method).is_some();
    if program.pins.has(method, Pin::NO_OPTIMIZE | Pin::NEVER_INLINE) || is_assumed {
        Some(Refusal::Pinned)
    } else if data.flags.contains(Flags::SYNCHRONIZED) || function.has_monitors() {
        Some(Refusal::Synchronized)
    } else if data.is_constructor() && !delegates(function, data.reference().holder) {
        Some(Refusal::Constructor)
    } else {
        None
    }
}

/// Whether all that a constructor does to its uninitialized object is to pass it, once, to another of its class.
fn delegates(function: &Function, class: Type) -> bool {
    let mut uses = function.prims().filter(|(_, prim)| prim.args.first() == function.params().first());
    matches!((uses.next(), uses.next()), (Some((_, Prim { op: Op::Construct(other), .. })), None) if other.holder == class)
}

pub(crate) struct Move<'a> {
    pub(crate) program: &'a Program,
    pub(crate) reachability: &'a Reachability,
    pub(crate) subtypes: &'a Subtypes,
    pub(crate) dispatch: &'a Dispatch,
    pub(crate) purity: &'a Purity,
    pub(crate) callee: MethodId,
    pub(crate) to: ClassId,
    /// The methods of that class that call it.
    pub(crate) callers: &'a [MethodId],
    pub(crate) widenings: Widenings,
}

type Checked = Result<(), Refusal>;

fn require(holds: bool, otherwise: Refusal) -> Checked {
    if holds { Ok(()) } else { Err(otherwise) }
}

impl Move<'_> {
    pub(crate) fn check(mut self, function: &Function) -> Result<Widenings, Refusal> {
        let (program, home) = (self.program, self.program[self.callee].holder());
        for (_, prim) in function.prims() {
            if let Op::Field(access, field) = prim.op
                && access.is_write()
            {
                let is_final =
                    program.resolve_field(field).is_ok_and(|field| program[field].flags.contains(Flags::FINAL));
                require(!is_final, Refusal::FinalField)?;
            }
        }
        let is_initialized = !program[self.callee].is_static()
            || self.callers.iter().all(|&caller| self.purity.can_skip_initialization(program, caller, home))
            || self.initializes_first(function, home);
        require(is_initialized, Refusal::StaticInitializer)?;
        if self.to == home {
            return Ok(self.widenings);
        }
        function.chains().iter().filter_map(|&chain| function[chain].catch).try_for_each(|ty| self.name_type(ty))?;
        function.prims().try_for_each(|(_, prim)| self.op(prim.op))?;
        // The receiver may need a cast, and the verifier may load what the arguments are passed as.
        if !program[self.callee].is_static() && function.use_counts()[function.params()[0]] > 0 {
            self.name_type(program[home].ty())?;
        }
        require(program[self.callee].proto().types().all(|ty| self.is_loadable(ty)), Refusal::MissingClass)?;
        Ok(self.widenings)
    }

    /// Whether the first thing that a body does, under no handler, triggers the initialization of `class` anyway.
    fn initializes_first(&self, function: &Function, class: ClassId) -> bool {
        let program = self.program;
        let first = function.prims_of(function.entry()).find(|(_, prim)| function.effects(prim).is_observable());
        first.filter(|(_, prim)| prim.handlers.is_none()).is_some_and(|(_, prim)| match prim.op {
            Op::New(ty) => ty == program[class].ty(),
            Op::Field(access, field) => {
                access.is_static() && program.resolve_field(field).is_ok_and(|it| program[it].holder() == class)
            }
            Op::Invoke(kind, method) => {
                !kind.has_receiver() && program.resolve_method(method).is_ok_and(|it| program[it].holder() == class)
            }
            _ => false,
        })
    }

    fn op(&mut self, op: Op) -> Checked {
        let home = Linker::of(self.program, self.callee);
        match op {
            Op::ConstClass(ty) => self.needs_version(5).and_then(|()| self.name_type(ty)),
            Op::New(ty) | Op::NewArray { ty, .. } | Op::CheckCast(ty) | Op::InstanceOf(ty) => self.name_type(ty),
            Op::ConstMethodType(_) | Op::ConstMethodHandle(_) | Op::ConstDynamic(_) => Err(Refusal::Dynamic),
            Op::Field(access, field) => {
                require(self.is_loadable(field.ty), Refusal::MissingClass)?;
                self.use_member(field.holder, home.field(access, field).ok_or(Refusal::MissingClass)?.into())
            }
            Op::Invoke(kind, method) => self.call(kind, method),
            Op::Construct(method) => self.call(InvokeKind::Special, method),
            Op::InvokeDynamic(site) => self.call_site(site),
            _ => Ok(()),
        }
    }

    fn call(&mut self, kind: InvokeKind, reference: MethodRef) -> Checked {
        let program = self.program;
        let method = Linker::of(program, self.callee).method(kind, reference).ok_or(Refusal::MissingClass)?;
        require(reference.proto.types().all(|ty| self.is_loadable(ty)), Refusal::MissingClass)?;
        require(!is_caller_sensitive(program, method), Refusal::CallerSensitive)?;
        if kind == InvokeKind::InterfaceStatic {
            self.needs_version(8)?;
        }
        if kind.has_receiver() && !kind.dispatches() && !program[method].is_constructor() {
            // It becomes a virtual call, which must run the same method.
            let is_own = program[method].holder() == program[self.callee].holder() && kind == InvokeKind::Special;
            let is_only_target =
                !program[method].is_virtual() || self.dispatch.single_target(program, (method, true)) == Some(method);
            require(is_own && is_only_target, Refusal::SuperCall)?;
        }
        self.use_member(reference.holder, method.into())
    }

    fn call_site(&mut self, site: CallSite) -> Checked {
        // The longer form of a lambda's site can make it serializable, and that records the class that it is in.
        require(site.is_string_concat() || (site.is_lambda() && site.args.len() == 3), Refusal::Dynamic)?;
        self.needs_version(if site.is_lambda() { 8 } else { 9 })?;
        site.proto.types().try_for_each(|ty| self.name_type(ty))?;
        site.args.iter().try_for_each(|&arg| match arg {
            Constant::MethodType(proto) => proto.types().try_for_each(|ty| self.name_type(ty)),
            Constant::MethodHandle(handle) => {
                let (kind, method) = match *handle {
                    HandleData::Invoke(kind, method) if kind.dispatches() || !kind.has_receiver() => (kind, method),
                    HandleData::New(method) => (InvokeKind::Special, method),
                    _ => return Err(Refusal::Dynamic),
                };
                method.proto.types().try_for_each(|ty| self.name_type(ty))?;
                self.call(kind, method)
            }
            Constant::Class(_) | Constant::Dynamic(_) => Err(Refusal::Dynamic),
            _ => Ok(()),
        })
    }

    fn needs_version(&self, release: u16) -> Checked {
        require(self.program[self.to].version >= Version::java(release), Refusal::ClassVersion)
    }

    fn is_loadable(&self, ty: Type) -> bool {
        !ty.is_reference() || ty.internal_name().starts_with(b"java/lang/") || self.program.is_loadable(ty)
    }

    fn name_type(&mut self, ty: Type) -> Checked {
        require(self.is_loadable(ty), Refusal::MissingClass)?;
        if self.program.can_access_type(self.to, ty) {
            return Ok(());
        }
        require(Linker::of(self.program, self.callee).links_type(ty), Refusal::IllegalAccess)?;
        let class = self.program.class(ty.element()).ok_or(Refusal::MissingClass)?;
        require(self.program.is_in_sight(self.to, class), Refusal::IllegalAccess)?;
        self.widen(class.into())
    }

    fn use_member(&mut self, holder: Type, member: Item) -> Checked {
        let program = self.program;
        self.name_type(holder)?;
        let is_reachable = program.flags_of(member).visibility() == Visibility::Public
            || (program.can_access_member(self.to, holder, member)
                && (holder.is_array() || !program.needs_own_receiver(self.to, member)));
        if is_reachable { Ok(()) } else { self.widen(member) }
    }

    fn widen(&mut self, item: Item) -> Checked {
        let program = self.program;
        if self.widenings.contains(&item) {
            return Ok(());
        }
        let may_gain_overrides = matches!(item, Item::Method(method) if !program[method].is_static() && !program[method].is_constructor())
            && self.reachability.has_unseen_subtypes(program, program.holder_of(item));
        require(!may_gain_overrides && program.can_widen(item, self.subtypes), Refusal::IllegalAccess)?;
        self.widenings.push(item);
        Ok(())
    }
}
