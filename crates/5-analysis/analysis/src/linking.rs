//! Whether a reference links, and to what. One that does not link must keep failing, so passes leave it alone.

use jarpress_classfile::Flags;
use jarpress_ir::Op;
use jarpress_names::{CallSite, Constant, FieldAccess, FieldRef, HandleData, InvokeKind, MethodRef, Type};
use jarpress_program::{ClassId, FieldId, MethodId, Program};

/// Links references as the code of one class would.
#[derive(Clone, Copy)]
pub struct Linker<'a> {
    /// The program.
    pub program: &'a Program,
    /// The class whose code holds the references.
    pub from: ClassId,
}

impl<'a> Linker<'a> {
    /// For the body of `method`.
    pub fn of(program: &'a Program, method: MethodId) -> Self {
        Self { program, from: program[method].holder() }
    }

    /// Whether a type is accessible, and can be loaded.
    pub fn links_type(self, ty: Type) -> bool {
        self.program.can_access_type(self.from, ty) && self.program.is_loadable(ty)
    }

    /// The field that an access reaches, unless it fails to link.
    pub fn field(self, access: FieldAccess, reference: FieldRef) -> Option<FieldId> {
        let program = self.program;
        let field = program.resolve_field(reference).ok()?;
        let may_write = !program[field].flags.contains(Flags::FINAL) || program[field].holder() == self.from;
        let links = program[field].is_static() == access.is_static()
            && (may_write || !access.is_write())
            && program.can_access_member(self.from, reference.holder, field);
        links.then_some(field)
    }

    /// The method that a call resolves to or, for a call without dispatch, runs; unless it fails to link.
    pub fn method(self, kind: InvokeKind, reference: MethodRef) -> Option<MethodId> {
        let program = self.program;
        let method = program.resolve_method(reference).ok()?;
        let names_interface = program.class(reference.holder).is_some_and(|holder| program[holder].is_interface());
        let links = program[method].is_static() != kind.has_receiver()
            && names_interface == kind.names_interface()
            && (!program[method].is_constructor() || program[method].reference().holder == reference.holder)
            && program.can_access_member(self.from, reference.holder, method);
        match links {
            true if program[method].is_virtual() && !kind.dispatches() => {
                program.select_special(self.from, reference).ok()
            }
            _ => links.then_some(method),
        }
    }

    /// [`Self::method`] for an `Invoke` or a `Construct`, with whether the receiver's class selects the target.
    pub fn call(self, op: Op) -> Option<(MethodId, bool)> {
        let (kind, reference) = match op {
            Op::Invoke(kind, reference) => (kind, reference),
            Op::Construct(reference) => (InvokeKind::Special, reference),
            _ => return None,
        };
        let method = self.method(kind, reference)?;
        Some((method, kind.dispatches() && self.program[method].is_virtual()))
    }

    /// The method that a site of `LambdaMetafactory.metafactory` forwards to, unless the classes that it names keep the
    /// site from linking.
    pub fn lambda(self, site: CallSite) -> Option<MethodId> {
        let program = self.program;
        let [Constant::MethodType(proto), Constant::MethodHandle(handle), Constant::MethodType(instantiated)] =
            site.args[..]
        else {
            return None;
        };
        let (kind, reference, receiver) = match *handle {
            HandleData::Invoke(kind, it) => (kind, it, kind.has_receiver().then_some(it.holder)),
            HandleData::New(it) => (InvokeKind::Special, it, None),
            HandleData::Field(..) => return None,
        };
        let interface = &program[program.class(site.proto.result())?];
        let given = site.proto.params().iter().chain(instantiated.params());
        let fits = |(&from, &to): (&Type, &Type)| {
            !from.is_reference() || !to.is_reference() || program.is_subtype(from, to) == Some(true)
        };
        let links = site.is_lambda()
            && interface.is_interface()
            && interface.attributes.permitted_subclasses.is_none()
            && [site.proto, proto, instantiated].iter().flat_map(|it| it.types()).all(|ty| self.links_type(ty))
            && given.zip(receiver.iter().chain(reference.proto.params())).all(fits);
        self.method(kind, reference).filter(|_| links)
    }
}
