//! Whether a copy of one body can run in another class.

use jarpress_analysis::{Analyses, Dispatch, Linker, is_caller_sensitive};
use jarpress_classfile::{Version, Visibility};
use jarpress_ir::entity::EntityRef;
use jarpress_ir::{Function, Op, Value};
use jarpress_names::{CallSite, Constant, HandleData, InvokeKind, MethodRef, Type};
use jarpress_program::{ClassId, Item, MethodId, Program, Subtypes};
use jarpress_reachability::Reachability;

use super::{Obstacle, can_become_public};

/// Judges the move of one method's body into another class.
pub struct BodyRelocation<'a> {
    program: &'a Program,
    reachability: &'a Reachability,
    dispatch: &'a Dispatch,
    subtypes: &'a Subtypes,
    method: MethodId,
    to: ClassId,
    widened: Vec<Item>,
}

type Checked = Result<(), Obstacle>;

fn require(holds: bool, otherwise: Obstacle) -> Checked {
    if holds { Ok(()) } else { Err(otherwise) }
}

impl<'a> BodyRelocation<'a> {
    /// For the body of `method`, in the class `to`. `analyses` must have computed the call targets already.
    pub fn new(
        program: &'a Program,
        analyses: &'a Analyses<'a>,
        subtypes: &'a Subtypes,
        method: MethodId,
        to: ClassId,
    ) -> Self {
        let (reachability, dispatch) = (analyses.reachability, analyses.dispatch(program));
        Self { program, reachability, dispatch, subtypes, method, to, widened: Vec::new() }
    }

    /// What must be [widened](Program::widen) so that `function`, the method's body, can run there.
    pub fn check(mut self, function: &Function) -> Result<Vec<Item>, Obstacle> {
        let method = &self.program[self.method];
        if self.to != method.holder() {
            self.code(function)?;
            // The receiver may need a cast, and the verifier may load what the arguments are passed as.
            if !method.is_static() && function.use_counts()[function.params()[0]] > 0 {
                self.name_type(method.reference().holder)?;
            }
            require(method.proto().types().all(|ty| self.is_loadable(ty)), Obstacle::MissingClass)?;
        }
        Ok(self.widened)
    }

    /// Like [`check`](Self::check), for any code that is valid in the method's class.
    pub fn check_code(mut self, function: &Function) -> Result<Vec<Item>, Obstacle> {
        self.code(function).map(|()| self.widened)
    }

    fn code(&mut self, function: &Function) -> Checked {
        function.chains().iter().filter_map(|&chain| function[chain].catch).try_for_each(|ty| self.name_type(ty))?;
        function.prims().try_for_each(|(_, prim)| self.op(prim.op))
    }

    fn op(&mut self, op: Op) -> Checked {
        let home = Linker::of(self.program, self.method);
        match op {
            Op::ConstClass(ty) => self.needs_version(5).and_then(|()| self.name_type(ty)),
            Op::New(ty) | Op::NewArray { ty, .. } | Op::CheckCast(ty) | Op::InstanceOf(ty) => self.name_type(ty),
            Op::ConstMethodType(_) | Op::ConstMethodHandle(_) | Op::ConstDynamic(_) => Err(Obstacle::Dynamic),
            Op::Field(access, field) => {
                require(self.is_loadable(field.ty), Obstacle::MissingClass)?;
                self.use_member(field.holder, home.field(access, field).ok_or(Obstacle::MissingClass)?.into())
            }
            Op::Invoke(kind, method) => self.call(kind, method),
            Op::Construct(method) => self.call(InvokeKind::Special, method),
            Op::InvokeDynamic(site) => self.call_site(site),
            _ => Ok(()),
        }
    }

    fn call(&mut self, kind: InvokeKind, reference: MethodRef) -> Checked {
        let program = self.program;
        let method = Linker::of(program, self.method).method(kind, reference).ok_or(Obstacle::MissingClass)?;
        require(reference.proto.types().all(|ty| self.is_loadable(ty)), Obstacle::MissingClass)?;
        require(!is_caller_sensitive(program, method), Obstacle::CallerSensitive)?;
        if reference.proto != program[method].proto() {
            // The call is signature polymorphic, so the JVM resolves each class in its descriptor (JVMS 5.4.3.3).
            reference.proto.types().filter(|ty| ty.is_reference()).try_for_each(|ty| self.name_type(ty))?;
        }
        if kind == InvokeKind::InterfaceStatic {
            self.needs_version(8)?;
        }
        if kind.has_receiver() && !kind.dispatches() && !program[method].is_constructor() {
            // It becomes a virtual call, which must run the same method.
            let is_own = program[method].holder() == program[self.method].holder() && kind == InvokeKind::Special;
            let is_only_target =
                !program[method].is_virtual() || self.dispatch.single_target(program, (method, true)) == Some(method);
            require(is_own && is_only_target, Obstacle::SuperCall)?;
        }
        self.use_member(reference.holder, method.into())
    }

    fn call_site(&mut self, site: CallSite) -> Checked {
        // The longer form of a lambda's site can make it serializable, and that records the class that it is in.
        require(site.is_string_concat() || (site.is_lambda() && site.args.len() == 3), Obstacle::Dynamic)?;
        self.needs_version(if site.is_lambda() { 8 } else { 9 })?;
        site.proto.types().try_for_each(|ty| self.name_type(ty))?;
        site.args.iter().try_for_each(|&arg| match arg {
            Constant::MethodType(proto) => proto.types().try_for_each(|ty| self.name_type(ty)),
            Constant::MethodHandle(handle) => {
                let (kind, method) = match *handle {
                    HandleData::Invoke(kind, method) if kind.dispatches() || !kind.has_receiver() => (kind, method),
                    HandleData::New(method) => (InvokeKind::Special, method),
                    _ => return Err(Obstacle::Dynamic),
                };
                method.proto.types().try_for_each(|ty| self.name_type(ty))?;
                self.call(kind, method)
            }
            Constant::Class(_) | Constant::Dynamic(_) => Err(Obstacle::Dynamic),
            _ => Ok(()),
        })
    }

    fn needs_version(&self, release: u16) -> Checked {
        require(self.program[self.to].version >= Version::java(release), Obstacle::Version)
    }

    fn is_loadable(&self, ty: Type) -> bool {
        !ty.is_reference() || ty.internal_name().starts_with(b"java/lang/") || self.program.is_loadable(ty)
    }

    fn name_type(&mut self, ty: Type) -> Checked {
        require(self.is_loadable(ty), Obstacle::MissingClass)?;
        if self.program.can_access_type(self.to, ty) {
            return Ok(());
        }
        let class = self.program.class(ty.element()).ok_or(Obstacle::MissingClass)?;
        let links = Linker::of(self.program, self.method).links_type(ty) && self.program.is_in_sight(self.to, class);
        require(links, Obstacle::Inaccessible(class.into()))?;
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
        if !self.widened.contains(&item) {
            require(
                can_become_public(self.program, self.reachability, self.subtypes, item),
                Obstacle::Inaccessible(item),
            )?;
            self.widened.push(item);
        }
        Ok(())
    }
}

/// `invokespecial` cannot call another class's private method, so such calls become virtual ones when a body moves.
/// `first_copied` is the index of that body's first value.
pub fn dispatch_private_calls(function: &mut Function, first_copied: usize) {
    for value in (first_copied..function.value_count()).map(Value::new) {
        if let Some(prim) = function.as_prim_mut(value)
            && let Op::Invoke(InvokeKind::Special, method) = prim.op
        {
            prim.op = Op::Invoke(InvokeKind::Virtual, method);
        }
    }
}

/// Whether the first thing that a body does, under no handler, triggers the initialization of `class` anyway.
pub fn initializes_first(program: &Program, function: &Function, class: ClassId) -> bool {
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
