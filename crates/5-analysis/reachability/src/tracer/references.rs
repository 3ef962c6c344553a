//! The consequences of one reference: instructions, handles, call sites and dynamic constants.

use jarpress_classfile::Visibility;
use jarpress_names::{
    CallSite, Constant, DynamicConstant, FieldAccess, FieldRef, Handle, HandleData, InvokeKind, MethodRef, Signature,
    Symbol, Type,
};
use jarpress_program::{ClassId, FieldId, Item, MethodId, Pin, Program};
use smallvec::{SmallVec, smallvec};

use crate::tracer::dispatch::Caller;
use crate::{Fact, Instantiation, Reference, Tracer};

const LAMBDA_SERIALIZABLE: i32 = 1;
const LAMBDA_MARKERS: i32 = 2;
const LAMBDA_BRIDGES: i32 = 4;

/// A reference with the members that it means. There are several only if its holder has versions.
pub(crate) struct Resolved {
    pub(crate) reference: Reference,
    /// Whether the same reference in another class could have other consequences.
    pub(crate) depends_on_referrer: bool,
    members: SmallVec<[Item; 1]>,
    /// What an `invokespecial` runs, if that is not what it resolves to.
    special_target: Option<MethodId>,
}

impl Resolved {
    /// Also loads the library classes that marking will ask for, since this runs in parallel and that does not.
    pub(crate) fn new(program: &Program, from: ClassId, reference: Reference) -> Self {
        let (mut members, mut special_target) = (SmallVec::new(), None);
        let variants = |holder: Type| program.input_class(holder).map_or(&[][..], |class| program[class].variants());
        match reference {
            Reference::Field(_, field) => {
                let declared = |class: ClassId| program[class].field(field.name, field.ty);
                let in_variants =
                    variants(field.holder).iter().filter_map(|&it| program.ancestors(it).find_map(declared));
                members.extend(program.resolve_field(field).into_iter().chain(in_variants).map(Item::from));
            }
            Reference::Invoke(kind, method) => {
                let in_variants =
                    variants(method.holder).iter().flat_map(|&it| program.resolve_method_in(it, method.signature()));
                members.extend(program.resolve_method(method).into_iter().chain(in_variants).map(Item::from));
                if is_special(kind, method) {
                    special_target =
                        program.select_special(from, method).ok().filter(|&it| !members.contains(&it.into()));
                }
            }
            _ => {}
        }
        let is_missing = |ty: Type| ty.element().is_reference() && program.class(ty.element()).is_none();
        let needs_nest = |&member: &Item| {
            program.flags_of(member).visibility() == Visibility::Private
                && program[program.holder_of(member)].attributes.nest_host.is_some()
        };
        // Asking `is_missing` loads the class.
        let depends_on_referrer = match reference {
            Reference::Type(ty) | Reference::Exposed(ty) | Reference::New(ty) => is_missing(ty),
            Reference::Invoke(kind, method) if is_special(kind, method) => true,
            Reference::Field(..) | Reference::Invoke(..) => members.is_empty() || members.iter().any(needs_nest),
            Reference::CallSite(_) | Reference::Constant(_) => true,
        };
        Self { reference, depends_on_referrer, members, special_target }
    }
}

/// Whether the method that runs depends on the caller's class.
fn is_special(kind: InvokeKind, method: MethodRef) -> bool {
    kind.has_receiver() && !kind.dispatches() && method.name != Symbol::INIT
}

/// The class that a call site or a dynamic constant is linked by, and the name of its method.
fn bootstrap_of(handle: Handle) -> (&'static [u8], &'static [u8]) {
    handle.method().map_or((b"", b""), |method| (method.holder.internal_name(), method.name.as_bytes()))
}

impl Tracer<'_> {
    pub(crate) fn follow_resolved(&mut self, from: ClassId, resolved: &Resolved) {
        self.follow_for(from, resolved, Caller::Instruction);
    }

    fn follow_for(&mut self, from: ClassId, resolved: &Resolved, caller: Caller) {
        match resolved.reference {
            Reference::Type(ty) => self.require_type(from, ty, "is named by"),
            Reference::Exposed(ty) => {
                self.require_type(from, ty, "is named by");
                self.expose_type(ty, "is a class literal in");
            }
            Reference::New(ty) => match self.program.input_class(ty) {
                Some(class) => self.instantiate(class, Instantiation::NEW, "is instantiated by"),
                None => self.require_type(from, ty, "is named by"),
            },
            Reference::Field(access, field) => self.follow_field(from, access, field, &resolved.members, caller),
            Reference::Invoke(kind, method) => self.follow_call(from, kind, method, resolved, caller),
            Reference::CallSite(site) => self.follow_call_site(from, site),
            Reference::Constant(constant) => self.follow_constants(from, &[constant], true),
        }
    }

    fn follow_field(
        &mut self,
        from: ClassId,
        access: FieldAccess,
        reference: FieldRef,
        fields: &[Item],
        caller: Caller,
    ) {
        self.require_type(from, reference.holder, "is named by");
        self.mention_type(reference.ty, "is named by");
        for &item in fields {
            let Item::Field(field) = item else { continue };
            self.establish(Fact::Live(item), if access.is_write() { "is written by" } else { "is read by" });
            self.keep_nest_for(from, item);
            if access.is_static() {
                self.establish(Fact::Initialized(self.program[field].holder()), "has a static field used by");
            }
            if caller == Caller::Unseen {
                self.access_unseen(field);
            }
        }
    }

    pub(crate) fn access_unseen(&mut self, field: FieldId) {
        self.result.has_unseen_access[field] = true;
    }

    fn follow_call(
        &mut self,
        from: ClassId,
        kind: InvokeKind,
        reference: MethodRef,
        resolved: &Resolved,
        caller: Caller,
    ) {
        let program = self.program;
        self.require_type(from, reference.holder, "is named by");
        // A method of the input keeps the classes in its own descriptor. A call of `MethodHandle.invoke` can have any
        // descriptor.
        if resolved.members.first().is_none_or(|&first| program.is_library(first)) {
            reference.proto.types().for_each(|ty| self.mention_type(ty, "is named by"));
        }
        for &item in &resolved.members {
            let Item::Method(method) = item else { continue };
            self.keep_nest_for(from, item);
            match program.input_class(reference.holder) {
                Some(holder) if kind.dispatches() && program[method].is_virtual() => {
                    self.call_virtually(holder, method, caller);
                }
                _ => self.call_directly(method, caller, "is called by"),
            }
        }
        if let Some(target) = resolved.special_target {
            self.call_directly(target, caller, "is called by");
        }
    }

    /// Private access from another class works only while the nest's host exists and lists that class.
    fn keep_nest_for(&mut self, from: ClassId, member: Item) {
        let holder = self.program.holder_of(member);
        if holder != from && self.program.flags_of(member).visibility() == Visibility::Private {
            self.mention_type(self.program[holder].nest_host(), "hosts the nest of a private member used by");
        }
    }

    fn follow_handle(&mut self, from: ClassId, handle: Handle) {
        let references: SmallVec<[Reference; 2]> = match *handle {
            HandleData::Field(access, field) => smallvec![Reference::Field(access, field)],
            HandleData::Invoke(kind, method) => smallvec![Reference::Invoke(kind, method)],
            HandleData::New(it) => smallvec![Reference::New(it.holder), Reference::Invoke(InvokeKind::Special, it)],
        };
        for reference in references {
            self.follow_for(from, &Resolved::new(self.program, from, reference), Caller::Unseen);
        }
    }

    /// With `are_exposed`, the classes among the constants go to code that we do not know.
    fn follow_constants(&mut self, from: ClassId, constants: &[Constant], are_exposed: bool) {
        let mut pending: SmallVec<[Constant; 8]> = constants.iter().rev().copied().collect();
        while let Some(constant) = pending.pop() {
            match constant {
                Constant::Int(_)
                | Constant::Long(_)
                | Constant::Float(_)
                | Constant::Double(_)
                | Constant::String(_) => {}
                Constant::Class(ty) if are_exposed => {
                    self.follow_resolved(from, &Resolved::new(self.program, from, Reference::Exposed(ty)))
                }
                Constant::Class(ty) => self.require_type(from, ty, "is named by"),
                Constant::MethodType(proto) => proto.types().for_each(|ty| self.require_type(from, ty, "is named by")),
                Constant::MethodHandle(handle) => self.follow_handle(from, handle),
                Constant::Dynamic(dynamic) if self.calls.dynamic_constants.insert((from, dynamic)) => {
                    self.require_type(from, dynamic.ty, "is named by");
                    self.follow_handle(from, dynamic.bootstrap);
                    self.follow_names_in(dynamic);
                    pending.extend(dynamic.args.iter().rev().copied());
                }
                Constant::Dynamic(_) => {}
            }
        }
    }

    /// The JDK's own bootstrap methods that find a class or a field by a string.
    fn follow_names_in(&mut self, constant: DynamicConstant) {
        let program = self.program;
        let (b"java/lang/invoke/ConstantBootstraps", bootstrap) = bootstrap_of(constant.bootstrap) else { return };
        let holder = match (bootstrap, &constant.args[..]) {
            // A label of a pattern switch names its enum like this.
            (b"invoke", &[Constant::MethodHandle(factory), Constant::String(name)])
                if bootstrap_of(factory) == (b"java/lang/constant/ClassDesc", b"of") =>
            {
                if let Some(class) = Type::from_binary_name(name).ok().and_then(|ty| program.input_class(ty)) {
                    self.rely_on(class, Pin::KEEP, "is named in a dynamic constant of", "a dynamic constant names it");
                }
                return;
            }
            (b"getStaticFinal" | b"fieldVarHandle" | b"staticFieldVarHandle", &[Constant::Class(holder), ..]) => holder,
            (b"getStaticFinal", []) => constant.ty,
            _ => return,
        };
        let fields = program
            .input_class(holder)
            .into_iter()
            .flat_map(|it| program.ancestors(it))
            .flat_map(|it| program[it].fields());
        for field in fields.filter(|&field| program[field].name() == constant.name) {
            self.rely_on(field, Pin::KEEP, "is named in a dynamic constant of", "a dynamic constant names it");
        }
    }

    fn follow_call_site(&mut self, from: ClassId, site: CallSite) {
        let is_from_jdk = bootstrap_of(site.bootstrap).0.starts_with(b"java/lang/");
        self.follow_handle(from, site.bootstrap);
        site.proto.types().for_each(|ty| self.require_type(from, ty, "is named by"));
        self.follow_constants(from, &site.args, !is_from_jdk);
        if site.is_lambda() {
            self.follow_lambda(from, site);
        }
    }

    fn follow_lambda(&mut self, from: ClassId, site: CallSite) {
        let program = self.program;
        let flags = if let Some(&Constant::Int(flags)) = site.args.get(3) { flags } else { 0 };
        // After its flags, `altMetafactory` takes marker interfaces, then bridge descriptors.
        let extras = site.args.get(4..).filter(|_| flags & (LAMBDA_MARKERS | LAMBDA_BRIDGES) != 0).unwrap_or_default();
        let markers = extras.iter().filter_map(|arg| if let Constant::Class(ty) = *arg { Some(ty) } else { None });
        let mut is_serializable = flags & LAMBDA_SERIALIZABLE != 0;
        for interface in [site.proto.result()].into_iter().chain(markers).filter_map(|ty| program.input_class(ty)) {
            self.instantiate(interface, Instantiation::LAMBDA, "is implemented by a lambda in");
            self.keep_sealed(interface);
            is_serializable |= program.is_subtype(program[interface].ty(), Type::SERIALIZABLE) == Some(true);
            for descriptor in site.args.iter().take(1).chain(extras) {
                if let Constant::MethodType(proto) = *descriptor
                    && let Ok(method) = program.resolve_method_in(interface, Signature { name: site.name, proto })
                {
                    self.declare(method, "is implemented by a lambda in");
                }
            }
        }
        if is_serializable {
            self.meet_serializable_lambda(from, site);
        }
    }
}
