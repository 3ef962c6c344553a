//! Dispatchers. One replaces the overrides of a signature in a group of merged classes, and picks among them by the
//! tag.

use indexmap::{IndexMap, IndexSet};
use jarpress_analysis::code_size;
use jarpress_classfile::{Flags, MethodInfo, Visibility};
use jarpress_diagnostics::{Remark, Remarks};
use jarpress_ir::{Builder, Cont, Op, Value, ValueType};
use jarpress_names::{Condition, FieldAccess, FieldRef, InvokeKind, Signature, Type};
use jarpress_program::{Bodies, ClassId, MethodId, Program};
use jarpress_rewriting::{Merge, direct_call, splice};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::HorizontalMerger;
use crate::shape::Shape;

/// HotSpot inlines a hot method of up to 325 bytes. Bodies that would take a dispatcher past that stay methods.
const MAX_SIZE: u32 = 300;

/// Whether calls that name a supertype can select a method.
pub(crate) fn overrides_any(program: &Program, method: MethodId) -> bool {
    let above = program.ancestors(program[method].holder()).skip(1);
    program[method].is_virtual()
        && above
            .filter_map(|it| program[it].method(program[method].signature()))
            .any(|it| program.overrides(method, it))
}

/// The method that a class would run if it did not declare this signature, unless that is abstract or ambiguous.
pub(crate) fn inherited(program: &Program, class: ClassId, signature: Signature) -> Option<MethodId> {
    let from_class = program.superclasses(class).skip(1).find_map(|it| program[it].method(signature));
    let from_interface = || {
        let mut defaults =
            program.maximally_specific(class, signature).into_iter().filter(|&it| !program[it].is_abstract());
        defaults.next().filter(|_| defaults.next().is_none())
    };
    let is_callable = |&it: &MethodId| {
        let data = &program[it];
        data.is_virtual() && !data.is_abstract() && program.can_access_member(class, program[class].ty(), it)
    };
    from_class.or_else(from_interface).filter(is_callable)
}

/// Whether a class inherits two methods of this signature, as it can if one is package-private. An override may
/// replace both, and a dispatcher could then fall back on only one.
pub(crate) fn inherits_several(program: &Program, class: ClassId, signature: Signature) -> bool {
    let Some(parent) = program.superclass(class) else { return false };
    let declared = program.superclasses(parent).filter_map(|it| program[it].method(signature));
    let mut selected = declared.filter(|&it| program[it].is_virtual()).map(|it| program.select_declared(parent, it));
    selected.next().is_some_and(|first| selected.any(|other| other != first))
}

pub(crate) struct Dispatcher {
    signature: Signature,
    /// Each distinct body with the tags that run it. `None` stands for the inherited method.
    arms: IndexMap<Option<MethodId>, Vec<i32>, FxBuildHasher>,
    /// The methods whose code is that of an arm.
    duplicates: Vec<MethodId>,
}

impl Dispatcher {
    pub(crate) fn plan(program: &Program, bodies: &Bodies, members: &[ClassId], keeps_lines: bool) -> Vec<Self> {
        let methods = members.iter().flat_map(|&member| program[member].methods());
        let signatures: IndexSet<Signature, FxBuildHasher> =
            methods.filter(|&it| overrides_any(program, it)).map(|it| program[it].signature()).collect();
        let plan = |signature: Signature| {
            let mut dispatcher = Self { signature, arms: IndexMap::default(), duplicates: Vec::new() };
            let mut first_of_shape: FxHashMap<(Shape, bool), MethodId> = FxHashMap::default();
            for (tag, &member) in (0..).zip(members) {
                let own = program[member].method(signature).filter(|&it| overrides_any(program, it));
                let arm = own.map(|method| {
                    let shape = Shape::of(bodies, method, keeps_lines);
                    let first = *first_of_shape.entry((shape, is_synchronized(program, method))).or_insert(method);
                    dispatcher.duplicates.extend((first != method).then_some(method));
                    first
                });
                dispatcher.arms.entry(arm).or_default().push(tag);
            }
            dispatcher
        };
        signatures.into_iter().map(plan).collect()
    }

    pub(crate) fn needs_tag(&self) -> bool {
        self.arms.len() > 1
    }

    /// Emits remarks for the methods that are now reached through a dispatcher.
    pub(crate) fn report(&self, program: &Program, target: ClassId, remarks: &Remarks) {
        let arms = self.arms.keys().flatten().filter(|_| self.needs_tag());
        for &method in arms.chain(&self.duplicates) {
            remarks.emit(|| {
                let (subject, target) = (program.subject(method), program.subject(target));
                let message = format!("Merged {subject} with its siblings' methods, in {target}.");
                Remark::applied(HorizontalMerger::NAME, subject, "MERGED_METHOD", message)
            });
        }
    }

    pub(crate) fn build(
        self,
        program: &mut Program,
        bodies: &mut Bodies,
        target: ClassId,
        tag: Option<FieldRef>,
        merge: &mut Merge,
    ) {
        let signature = self.signature;
        self.duplicates.iter().for_each(|&method| remove(program, bodies, method));
        let mut own: Vec<MethodId> = self.arms.keys().flatten().copied().collect();
        let Some(tag) = tag.filter(|_| self.needs_tag()) else { return program.widen(own[0]) };
        let fallback = inherited(program, target, signature).and_then(|it| direct_call(program, target, it));
        for &method in &own {
            let name = merge.fresh_name(signature.name);
            program.move_method(method, program[method].holder(), Signature { name, ..signature });
            program[method].flags = program[method].flags.with_visibility(Visibility::Private) - Flags::BRIDGE;
        }

        let types = [program[target].ty()].into_iter().chain(signature.proto.params().iter().copied());
        let params: Vec<ValueType> = types.map(ValueType::of).collect();
        let mut builder = Builder::new(&params, ValueType::of(signature.proto.result()));
        let args: Vec<Value> = builder.function().params().to_vec();
        let mut calls: FxHashMap<MethodId, Cont> = FxHashMap::default();
        for (&arm, cont) in self.arms.keys().zip(self.choose(&mut builder, tag)) {
            let own_call = arm.map(|method| (InvokeKind::Special, program[method].reference()));
            let (kind, reference) = own_call.or(fallback).expect("the members agree on the methods that they need");
            builder.switch_to(cont);
            let result = builder.prim(Op::Invoke(kind, reference), &args);
            builder.return_(if signature.proto.result() == Type::VOID { &[] } else { std::slice::from_ref(&result) });
            calls.extend(arm.map(|method| (method, cont)));
        }
        let mut function = builder.finish();

        let size_of = |bodies: &Bodies, it: MethodId| bodies.get(it).map_or(0, |function| code_size(function).code);
        own.sort_by_cached_key(|&method| size_of(bodies, method));
        let mut size = code_size(&function).code;
        for method in own {
            // The call goes: its operands, the instruction and the return.
            let grown = (size + size_of(bodies, method)).saturating_sub(args.len() as u32 + 4);
            if grown <= MAX_SIZE.max(size)
                && !is_synchronized(program, method)
                && !program.pins.forbids_inlining(method)
            {
                let body = bodies.take(method).expect("it had a shape");
                splice(&mut function, calls[&method], 0, &body, signature.proto.result());
                remove(program, bodies, method);
                size = grown;
            }
        }
        function.normalize();
        let (name, proto) = (signature.name, signature.proto);
        let info = MethodInfo { flags: Flags::PUBLIC, name, proto, code: None, attributes: Default::default() };
        bodies.insert(program.add_method(target, info), function);
    }

    /// Ends the entry with a test of the tag, and returns where each arm goes on.
    fn choose(&self, builder: &mut Builder, tag: FieldRef) -> Vec<Cont> {
        let key = builder.prim(Op::Field(FieldAccess::GetField, tag), &[builder.param(0)]);
        let conts: Vec<Cont> = self.arms.iter().map(|_| builder.join(&[])).collect();
        let (default, _) = self.arms.values().enumerate().max_by_key(|(_, tags)| tags.len()).expect("there are arms");
        let others = self.arms.values().zip(&conts).filter(|&(_, &cont)| cont != conts[default]);
        let cases: Vec<(i32, Cont)> = others.flat_map(|(tags, &cont)| tags.iter().map(move |&it| (it, cont))).collect();
        if let [(only, cont)] = cases[..] {
            let only = builder.int(only);
            let arms: [Cont; 2] = builder.branch(Condition::Eq, key, only).into();
            for (arm, next) in arms.into_iter().zip([cont, conts[default]]) {
                builder.switch_to(arm);
                builder.jump(next, &[]);
            }
        } else {
            builder.switch(key, cases, conts[default]);
        }
        conts
    }
}

fn is_synchronized(program: &Program, method: MethodId) -> bool {
    program[method].flags.contains(Flags::SYNCHRONIZED)
}

fn remove(program: &mut Program, bodies: &mut Bodies, method: MethodId) {
    program.retain_methods(program[method].holder(), |other| other != method);
    bodies.take(method);
}
