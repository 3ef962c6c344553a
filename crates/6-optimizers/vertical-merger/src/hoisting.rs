//! Makes the subclasses that use nothing of a class its siblings, so that it can merge into the one subclass that
//! remains.

use jarpress_analysis::{Access, Marks, Use};
use jarpress_classfile::Flags;
use jarpress_ir::{Op, Tail};
use jarpress_names::{InvokeKind, MethodRef, Signature};
use jarpress_program::{Bodies, ClassId, Item, MethodId, Program};
use jarpress_rewriting::{Rebinding, Relocation, direct_call, set_supertypes};

use crate::policy;

pub(crate) struct Hoisting {
    source: ClassId,
    leavers: Vec<ClassId>,
    /// Their calls of the source's constructors, and their `super` calls.
    calls: Vec<(Use, Access)>,
}

pub(crate) fn plan(setting: Relocation<'_>, bodies: &Bodies, source: ClassId) -> Option<Hoisting> {
    let Relocation { program, census, subtypes, .. } = setting;
    let data = &program[source];
    // With no other mention, a value has the source's type only as `this` in the source's own code.
    if data.is_interface()
        || data.flags.contains(Flags::ENUM)
        || census.has(source, Marks::MENTIONED)
        || data.method(Signature::CLINIT).is_some()
        || !data.attributes.common.annotations.visible.is_empty()
        || policy::check_source(setting, source).is_err()
        || policy::is_in_serial_form(setting, source)
    {
        return None;
    }
    let branch_of = |class: ClassId| program.superclasses(class).find(|&it| program.superclass(it) == Some(source));
    let (mut users, mut calls): (Vec<ClassId>, Vec<(Use, Access)>) = (Vec::new(), Vec::new());
    for found in census.incoming(source) {
        let receiver = program.class(found.receiver)?;
        if receiver == source && (found.access.is_static() || (found.user == source && !found.is_handle)) {
            // A protected member is accessible only from below.
            users.extend(branch_of(found.user).filter(|_| program.flags_of(found.member).contains(Flags::PROTECTED)));
            continue;
        }
        let branch = branch_of(receiver)?;
        match bypass(program, bodies, source, found).filter(|_| found.user == branch) {
            Some(call) => calls.push((*found, call)),
            None => users.push(branch),
        }
    }
    let all = subtypes.direct(source);
    users.extend(all.iter().filter(|&&subclass| !can_leave(setting, source, subclass)));
    let target = users.first().copied().unwrap_or(all[0]);
    if users.iter().any(|&user| user != target) || policy::check(setting, source, target).is_err() {
        return None;
    }
    calls.retain(|(found, _)| found.user != target);
    Some(Hoisting { source, leavers: all.iter().copied().filter(|&it| it != target).collect(), calls })
}

/// The call that does the same without the source, for a `super` call or a constructor call.
fn bypass(program: &Program, bodies: &Bodies, source: ClassId, found: &Use) -> Option<Access> {
    let (Access::Call(InvokeKind::Special, _), Item::Method(method)) = (found.access, found.member) else {
        return None;
    };
    if program[method].is_constructor() {
        let next = forwarded_to(program, bodies, method)?;
        let flags = program[program.resolve_method(next).ok()?].flags;
        return flags.intersects(Flags::PUBLIC | Flags::PROTECTED).then_some(Access::Call(InvokeKind::Special, next));
    }
    let (kind, reference) = direct_call(program, source, method).filter(|(kind, _)| !kind.names_interface())?;
    Some(Access::Call(kind, reference))
}

/// The superclass's constructor, if all that a constructor does is to pass its arguments on to that.
fn forwarded_to(program: &Program, bodies: &Bodies, constructor: MethodId) -> Option<MethodRef> {
    let function = bodies.get(constructor)?;
    let mut prims = function.prims();
    let (Some((_, call)), None) = (prims.next(), prims.next()) else { return None };
    let Op::Construct(next) = call.op else { return None };
    let returns = function[function.entry()].tail == Tail::jump(function.return_cont(), &[]);
    let is_upwards = next.holder != program[constructor].reference().holder;
    (returns && is_upwards && call.args[..] == *function.params() && call.handlers.is_none()).then_some(next)
}

/// Whether no call on a subclass selects a method of the source, or depends on one.
fn can_leave(setting: Relocation<'_>, source: ClassId, subclass: ClassId) -> bool {
    let Relocation { program, subtypes, reachability, .. } = setting;
    let virtuals =
        || program[source].methods().filter(|&it| program[it].is_virtual()).map(|it| program[it].signature());
    let is_independent = |class: ClassId| {
        let others = || program.ancestors(class).filter(|&it| it != source);
        !program[class].has_other_versions()
            && program.is_complete(class)
            && virtuals().all(|signature| others().all(|other| program[other].method(signature).is_none()))
    };
    !program.pins.keeps_shape(subclass)
        && !reachability.has_unseen_subtypes(program, subclass)
        && program[subclass].attributes.common.signature.is_none()
        && program[source].supertypes().all(|ty| program.can_access_type(subclass, ty))
        && subtypes.descendants(subclass).all(is_independent)
}

impl Hoisting {
    pub(crate) fn apply(self, program: &mut Program, rebinding: &mut Rebinding) {
        self.calls.iter().for_each(|(found, call)| rebinding.add(found, *call));
        for leaver in self.leavers {
            let interfaces = [&program[self.source].interfaces[..], &program[leaver].interfaces].concat();
            set_supertypes(program, leaver, program[self.source].superclass, interfaces);
        }
    }
}
