//! What becomes of each member of the source, and of the references to it.

use jarpress_analysis::{Access, Census, Use, is_sought_by_name};
use jarpress_classfile::{Flags, Visibility};
use jarpress_names::{FieldRef, InvokeKind, Signature, Symbol};
use jarpress_program::{Bodies, ClassId, Item, MethodId, Pin, Program, Refusal};
use jarpress_rewriting::{
    Merge, Obstacle, Rebinding, Relocation, concatenate_initializers, direct_call, family, set_supertypes,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::AbortReason::*;
use crate::initialization::Order;

/// A merge that can be done.
pub(crate) struct Plan {
    source: ClassId,
    target: ClassId,
    order: Order,
    pub(crate) widened: Vec<Item>,
    /// Fields, and methods without dispatch, whose names are taken.
    renamed: Vec<Item>,
    /// Virtual methods that the target overrides. Only `super` calls still reach them.
    displaced: Vec<MethodId>,
    /// Calls without dispatch that name the source, but run a method above it.
    super_calls: Vec<(Use, Access)>,
    becomes_abstract: bool,
}

pub(crate) fn plan(setting: Relocation<'_>, source: ClassId, target: ClassId, order: Order) -> Result<Plan, Refusal> {
    let program = setting.program;
    let widened = setting.check(source, target).map_err(|obstacle| explain(obstacle, target))?;
    let (renamed, displaced, super_calls) = (Vec::new(), Vec::new(), Vec::new());
    let mut plan = Plan { source, target, order, widened, renamed, displaced, super_calls, becomes_abstract: false };

    let mut relatives = family(program, setting.subtypes, target);
    relatives.retain(|&class| class != source);
    let field_names: FxHashSet<Symbol> =
        relatives.iter().flat_map(|&class| program[class].fields()).map(|field| program[field].name()).collect();
    let is_taken = |name: Symbol| field_names.contains(&name) || is_sought_by_name(name);
    plan.renamed.extend(program[source].fields().filter(|&it| is_taken(program[it].name())).map(Item::from));
    for method in program[source].methods().filter(|&it| !program[it].name().as_bytes().starts_with(b"<")) {
        if program[method].is_virtual() {
            plan.place_virtual(setting, method)?;
        } else if is_sought_by_name(program[method].name())
            || relatives.iter().any(|&class| program[class].method(program[method].signature()).is_some())
        {
            plan.renamed.push(method.into());
        }
    }
    for found in setting.census.incoming(source).iter().filter(|it| it.access.holder() == program[source].ty()) {
        plan.check_reference(setting, found)?;
    }
    let is_class_call =
        |found: &&Use| matches!(found.access, Access::Call(InvokeKind::Special, it) if it.name != Symbol::INIT);
    match setting.census.outgoing(source).iter().find(is_class_call) {
        Some(found) if program[source].is_interface() => Err(redirected(found.member)),
        _ => Ok(plan),
    }
}

fn explain(obstacle: Obstacle, target: ClassId) -> Refusal {
    match obstacle {
        Obstacle::Inaccessible(item) if item == target.into() => {
            PinnedTarget.since("{} would have to become public").about(item).pinned(Pin::NO_WIDEN)
        }
        Obstacle::Inaccessible(item) => {
            IllegalAccess.since("{} would be out of reach, and cannot become public").about(item).pinned(Pin::NO_WIDEN)
        }
        Obstacle::CallerSensitive => UnsafeInlining.since("its code depends on the class that it is in"),
        Obstacle::Version => ClassVersion.since("it and {} need different class file versions").about(target),
        Obstacle::Module => UnsupportedAttributes.since("the module descriptor may name its package"),
        Obstacle::Jar => IllegalAccess.since("{} is written to another jar").about(target),
        Obstacle::Nest => UnsupportedAttributes.since("a member of its nest has other versions"),
        _ => UnsafeInlining.since("its code cannot move"),
    }
}

fn redirected(member: impl Into<Item>) -> Refusal {
    ResolutionForMethodsMayChange.since("a call of {} could reach another method").about(member)
}

impl Plan {
    fn place_virtual(&mut self, setting: Relocation<'_>, method: MethodId) -> Result<(), Refusal> {
        let Relocation { program, reachability, subtypes, .. } = setting;
        let (signature, target) = (program[method].signature(), self.target);
        let is_interface = program[self.source].is_interface();
        // A method of a class takes precedence over one of an interface, even if it is inherited.
        let depth = if is_interface && !program[target].is_interface() { usize::MAX } else { 1 };
        let rival = program.superclasses(target).take(depth).find_map(|class| program[class].method(signature));
        if let Some(rival) = rival {
            // The other method may override a package-private one only through this one.
            let is_link = !program.share_package(self.source, target)
                && (program.superclasses(self.source).filter_map(|class| program[class].method(signature)))
                    .any(|above| program[above].flags.visibility() == Visibility::Package);
            let is_narrower = program[rival].flags.visibility() < program[method].flags.visibility();
            redirected(method).when(!program.overrides(rival, method) || is_link || is_narrower)?;
            self.displaced.push(method);
            return Ok(());
        }
        // In the subclass, the method would take precedence over default methods that it now conflicts with.
        let has_other_default = |class: ClassId| {
            let mut candidates = program.maximally_specific(class, signature).into_iter();
            candidates.any(|other| {
                other != method && !program[other].is_abstract() && !program.inherits(program[other].holder(), target)
            }) && program.select_declared(class, method).is_none_or(|it| program[program[it].holder()].is_interface())
        };
        redirected(method).when(is_interface && subtypes.descendants(target).any(has_other_default))?;
        if program[method].is_abstract() && !program[target].flags.contains(Flags::ABSTRACT) {
            let is_concrete = !reachability.instantiation(target).is_empty() || program.pins.keeps_shape(target);
            let refusal = ResolutionForMethodsMayChange.since("its subtype does not implement {}").about(method);
            refusal.when(is_concrete || program[target].flags.contains(Flags::FINAL))?;
            self.becomes_abstract = true;
        }
        Ok(())
    }

    /// A reference that names the source is going to be resolved from the target.
    fn check_reference(&mut self, setting: Relocation<'_>, found: &Use) -> Result<(), Refusal> {
        let program = setting.program;
        let is_own = program.holder_of(found.member) == self.source;
        let (kind, reference, old) = match (found.access, found.member) {
            (Access::Call(kind, reference), Item::Method(old)) => (kind, reference, old),
            (Access::Field(_, reference), member) => {
                let new = program.resolve_field(FieldRef { holder: program[self.target].ty(), ..reference });
                let refusal = ResolutionForFieldsMayChange.since("a use of {} would reach another field").about(member);
                return refusal.when(!is_own && new.map(Item::from) != Ok(member));
            }
            (Access::Call(..), member) => return Err(redirected(member)),
        };
        if kind.has_receiver() && !kind.dispatches() {
            if !is_own && (found.user == self.source || found.user == self.target) {
                let (kind, reference) = direct_call(program, self.source, old).ok_or_else(|| redirected(old))?;
                self.super_calls.push((*found, Access::Call(kind, reference)));
            }
            return Ok(());
        }
        if is_own && !program[old].is_virtual() {
            return Ok(());
        }
        let new = program.resolve_method_in(self.target, reference.signature()).map_err(|_| redirected(old))?;
        if new == old {
            return Ok(());
        }
        redirected(old).when(!program.overrides(new, old))?;
        let is_as_visible = program[new].flags.visibility() >= program[old].flags.visibility()
            && program.share_package(program[new].holder(), program[old].holder());
        if !is_as_visible {
            // A call through an interface needs a public method.
            redirected(old).when(kind.names_interface() && !program[new].flags.contains(Flags::PUBLIC))?;
            setting.make_public(new.into(), &mut self.widened).map_err(|obstacle| explain(obstacle, self.target))?;
        }
        Ok(())
    }

    /// Clears the way for the source's members.
    pub(crate) fn move_members(
        &self,
        program: &mut Program,
        bodies: &mut Bodies,
        census: &Census,
        merge: &mut Merge,
        rebinding: &mut Rebinding,
    ) {
        let source = self.source;
        self.renamed.iter().for_each(|&member| merge.rename(program, member));
        let displaced: FxHashMap<Signature, MethodId> =
            self.displaced.iter().map(|&method| (program[method].signature(), method)).collect();
        let mut survivors: FxHashSet<MethodId> = FxHashSet::default();
        for found in census.incoming(source) {
            let Access::Call(kind, reference) = found.access else { continue };
            let Some(&method) = displaced.get(&reference.signature()) else { continue };
            if kind.dispatches() || found.member != method.into() {
                if reference.holder == program[source].ty() {
                    let target = &program[self.target];
                    let call =
                        Access::Call(kind.for_holder(target.is_interface()), reference.signature().on(target.ty()));
                    rebinding.add(found, call);
                }
                continue;
            }
            if survivors.insert(method) {
                let name = merge.fresh_name(reference.name);
                program.move_method(method, source, Signature { name, proto: reference.proto });
                program[method].flags = program[method].flags.with_visibility(Visibility::Private) - Flags::BRIDGE;
            }
            let kind = InvokeKind::Special.for_holder(program[source].is_interface());
            rebinding.add(found, Access::Call(kind, program[method].reference()));
        }
        self.super_calls.iter().for_each(|(found, call)| rebinding.add(found, *call));
        let unused: FxHashSet<MethodId> = self.displaced.iter().copied().filter(|it| !survivors.contains(it)).collect();
        program.retain_methods(source, |method| !unused.contains(&method));
        self.displaced.iter().filter(|it| unused.contains(it)).for_each(|&method| drop(bodies.take(method)));
        // Only the target's own constructors call them now.
        for constructor in program[source].methods().filter(|&it| program[it].is_constructor()).collect::<Vec<_>>() {
            program[constructor].flags = program[constructor].flags.with_visibility(Visibility::Private);
        }
    }

    /// Gives the target the source's supertypes and its initializer.
    pub(crate) fn join_declarations(&self, program: &mut Program, bodies: &mut Bodies) {
        let (source, target) = (self.source, self.target);
        let order = if self.order == Order::SourceFirst { [source, target] } else { [target, source] };
        concatenate_initializers(program, bodies, &order);
        let (from, into) = (&program[source], &program[target]);
        let (superclass, interfaces) = if from.is_interface() {
            let expand = |ty| if ty == from.ty() { from.interfaces.clone() } else { vec![ty] };
            (into.superclass, into.interfaces.iter().copied().flat_map(expand).collect())
        } else {
            (from.superclass, [&from.interfaces[..], &into.interfaces].concat())
        };
        set_supertypes(program, target, superclass, interfaces);
        if self.becomes_abstract {
            program[target].flags |= Flags::ABSTRACT;
        }
    }
}
