//! Carries out the unboxing, in bodies first, while references still resolve, and then in declarations.

use jarpress_analysis::Linker;
use jarpress_classfile::{Flags, MethodInfo, TypeList, Visibility};
use jarpress_ir::{Binding, Edge, Function, Literal, Op, Prim, Tail, Value, ValueType};
use jarpress_names::{ArrayKind, FieldAccess, FieldRef, InvokeKind, MethodRef, Signature, Symbol, Type};
use jarpress_program::{Bodies, ClassId, FieldId, MethodId, Program};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::helpers::Helper;
use super::{Candidates, is_array_clone, is_generated_lookup};

/// Whether a method is removed along with the enum's objects: a constructor, or `valueOf`.
pub(super) fn is_dropped(program: &Program, candidates: &Candidates, method: MethodId) -> bool {
    let data = &program[method];
    candidates.behind(data.reference().holder).is_some()
        && (data.is_constructor() || (is_generated_lookup(program, method) && data.name() == "valueOf"))
}

pub(super) fn apply(
    program: &mut Program,
    bodies: &mut Bodies,
    candidates: &Candidates,
    enums: &[ClassId],
    signatures: &[(MethodId, Signature)],
) {
    let dropped: Vec<MethodId> =
        enums.iter().flat_map(|&it| program[it].methods()).filter(|&it| is_dropped(program, candidates, it)).collect();
    dropped.iter().for_each(|&method| drop(bodies.take(method)));
    let numbered = enums.iter().flat_map(|&class| (1..).zip(&candidates.0[&program[class].ty()].constants));
    let plan = Plan {
        candidates,
        signatures: signatures.iter().copied().collect(),
        constants: numbered.filter_map(|(number, constant)| Some((constant.field?, number))).collect(),
    };
    let affected = bodies.par_iter_mut().filter(|(_, function)| candidates.occur_in(function));
    affected.for_each(|(method, function)| plan.rewrite(Linker::of(program, method), method, function));

    for class in program.classes().to_vec() {
        let enclosing = program[class].attributes.enclosing_method.and_then(|enclosing| enclosing.method_ref());
        let resolved = enclosing.and_then(|method| program.resolve_method(method).ok());
        if let (Some(method), Some(enclosing)) = (resolved, &mut program[class].attributes.enclosing_method) {
            enclosing.method =
                plan.signatures.get(&method).copied().or(enclosing.method).filter(|_| !dropped.contains(&method));
        }
    }
    for field in
        program.fields().filter(|&field| candidates.behind(program[field].ty()).is_some()).collect::<Vec<FieldId>>()
    {
        program[field].flags -= Flags::ENUM;
        program.move_field(
            field,
            program[field].holder(),
            program[field].name(),
            candidates.unboxed(program[field].ty()),
        );
    }
    for &class in enums {
        become_holder(program, bodies, class, candidates, &dropped);
    }
    for &(method, signature) in signatures {
        program.move_method(method, program[method].holder(), signature);
    }
}

fn become_holder(
    program: &mut Program,
    bodies: &mut Bodies,
    class: ClassId,
    candidates: &Candidates,
    dropped: &[MethodId],
) {
    program.retain_methods(class, |method| !dropped.contains(&method));
    for method in program[class].methods().collect::<Vec<MethodId>>() {
        if is_generated_lookup(program, method) {
            program.pins.clear(method);
        }
        let data = &mut program[method];
        if !data.is_static() {
            data.flags |= Flags::STATIC;
            (data.attributes.parameters, data.attributes.parameter_annotations) = Default::default();
            data.attributes.common.renumber(TypeList::Parameters, |index| Some(index + 1));
            data.attributes.common.renumber(TypeList::Receiver, |_| None);
        }
    }
    let data = &mut program[class];
    data.attributes.common.renumber(TypeList::Superclass, |_| None);
    data.superclass = Some(Type::OBJECT);
    // The helpers are called from any class that gets one of the enum's values.
    data.flags = (data.flags - Flags::ENUM).with_visibility(Visibility::Public);
    data.attributes.common.signature = None;
    for helper in Helper::ALL {
        let (Signature { name, proto }, flags) = (helper.signature(), Flags::PUBLIC | Flags::STATIC | Flags::SYNTHETIC);
        let method =
            program.add_method(class, MethodInfo { flags, name, proto, code: None, attributes: Default::default() });
        bodies.insert(method, helper.body(&candidates.0[&program[class].ty()].constants));
    }
}

struct Plan<'a> {
    candidates: &'a Candidates,
    signatures: FxHashMap<MethodId, Signature>,
    constants: FxHashMap<FieldId, i32>,
}

impl Plan<'_> {
    /// The enum that a value is one of.
    fn enum_of(&self, function: &Function, value: Value) -> Option<Type> {
        if let ValueType::Ref(ty) = function[value].ty {
            self.candidates.behind(ty).filter(|_| !ty.is_array())
        } else {
            None
        }
    }

    fn rewrite(&self, linker: Linker<'_>, method: MethodId, function: &mut Function) {
        let data = &linker.program[method];
        let mut replacements: Vec<(Value, i32)> = Vec::new();
        let mut changed = false;
        for value in function.prims().map(|(value, _)| value).collect::<Vec<Value>>() {
            changed |= self.prim(linker, function, value, &mut replacements);
        }
        self.edges(function);
        if let Some(holder) = self.candidates.behind(data.reference().holder) {
            if data.name() == Symbol::CLINIT {
                for (number, constant) in (1..).zip(&self.candidates.0[&holder].constants) {
                    let raw = function.as_prim(constant.object).expect("a constant is constructed").args[0];
                    function.remove(raw);
                    replacements.push((constant.object, number));
                }
            } else if !data.is_static() {
                // Its callers no longer check the receiver.
                let (entry, this) = (function.entry(), function.params()[0]);
                let check = function.add_prim(Prim::new(call_of(Helper::Ordinal, holder), &[this]));
                function[entry].bindings.insert(0, Binding::LetPrim(check));
            }
        }
        for value in function.values_mut() {
            if let ValueType::Ref(ty) = value.ty {
                value.ty = ValueType::of(self.candidates.unboxed(ty));
            }
        }
        for variable in function.variables_mut().filter(|variable| self.candidates.behind(variable.ty).is_some()) {
            (variable.ty, variable.signature) = (self.candidates.unboxed(variable.ty), None);
        }
        changed |= !replacements.is_empty();
        for (value, number) in replacements {
            let literal = function.literal(Literal::Int(number));
            function.replace(value, literal);
        }
        if changed {
            function.normalize();
        }
    }

    /// Returns whether the function needs to be normalized.
    fn prim(
        &self,
        linker: Linker<'_>,
        function: &mut Function,
        value: Value,
        replacements: &mut Vec<(Value, i32)>,
    ) -> bool {
        let mut prim = function.as_prim(value).expect("the function is in normal form").clone();
        let receiver = prim.args.first().and_then(|&first| self.enum_of(function, first));
        let is_on_array = prim.args.first().is_some_and(|&first| matches!(function[first].ty, ValueType::Ref(ty) if ty.is_array() && self.candidates.behind(ty).is_some()));
        for (index, expected) in prim.op.operand_types().enumerate() {
            let is_enum = (!expected.is_array() && self.candidates.behind(expected).is_some())
                || (is_on_array && index == 2 && matches!(prim.op, Op::ArrayStore(_)));
            prim.args[index] = if is_enum { zero_for_null(function, prim.args[index]) } else { prim.args[index] };
        }
        let helper = |op: Op| Helper::standing_for(linker, op).filter(|_| op.dereferences());
        prim.op = match (prim.op, receiver) {
            (Op::NullCheck, Some(holder)) => {
                function[value].ty = ValueType::Int;
                call_of(Helper::Ordinal, holder)
            }
            (Op::CheckCast(_), Some(_)) => {
                function.replace(value, prim.args[0]);
                return true;
            }
            (op, Some(holder)) if let Some(helper) = helper(op) => call_of(helper, holder),
            (Op::ArrayLoad(_), _) if is_on_array => Op::ArrayLoad(ArrayKind::Int),
            (Op::ArrayStore(_), _) if is_on_array => Op::ArrayStore(ArrayKind::Int),
            (Op::NewArray { ty, dimensions }, _) => Op::NewArray { ty: self.candidates.unboxed(ty), dimensions },
            (Op::CheckCast(ty), _) => Op::CheckCast(self.candidates.unboxed(ty)),
            (Op::Field(access, field), _) if self.candidates.behind(field.ty).is_some() => {
                let constant = linker.field(access, field).and_then(|field| self.constants.get(&field));
                replacements
                    .extend(constant.filter(|_| access == FieldAccess::GetStatic).map(|&number| (value, number)));
                Op::Field(access, FieldRef { ty: self.candidates.unboxed(field.ty), ..field })
            }
            (Op::Invoke(kind, method), _)
                if is_array_clone(method) && self.candidates.behind(method.holder).is_some() =>
            {
                function[value].ty = ValueType::Ref(method.holder);
                Op::Invoke(kind, MethodRef { holder: Type::INT_ARRAY, ..method })
            }
            (op @ (Op::Invoke(_, method) | Op::Construct(method)), _) => self.call(linker, op, method).unwrap_or(op),
            (op, _) => op,
        };
        *function.as_prim_mut(value).expect("it was a primitive just now") = prim;
        false
    }

    fn call(&self, linker: Linker<'_>, op: Op, method: MethodRef) -> Option<Op> {
        method.proto.types().chain([method.holder]).find_map(|ty| self.candidates.behind(ty))?;
        let renamed = self.signatures.get(&linker.call(op)?.0)?.on(method.holder);
        Some(match op {
            Op::Invoke(_, _) if self.candidates.behind(method.holder).is_some() => {
                Op::Invoke(InvokeKind::Static, renamed)
            }
            Op::Invoke(kind, _) => Op::Invoke(kind, renamed),
            _ => Op::Construct(renamed),
        })
    }

    /// Turns null into 0 in comparisons and arguments.
    fn edges(&self, function: &mut Function) {
        for index in 0..function.conts().len() {
            let cont = function.conts()[index];
            if let Tail::Branch(mut branch) = function[cont].tail
                && branch.operands.iter().any(|&operand| self.enum_of(function, operand).is_some())
            {
                branch.operands = branch.operands.map(|operand| zero_for_null(function, operand));
                function[cont].tail = Tail::Branch(branch);
            }
            self.arguments(function, Edge::Jump(cont));
        }
        for index in 0..function.chains().len() {
            self.arguments(function, Edge::Catch(function.chains()[index]));
        }
    }

    fn arguments(&self, function: &mut Function, edge: Edge) {
        for index in 0..function.edge_jump(edge).map_or(0, |jump| jump.args.len()) {
            let Some(jump) = function.edge_jump(edge) else { return };
            if self.enum_of(function, function[jump.target].phis()[index]).is_some() {
                let arg = zero_for_null(function, jump.args[index]);
                function.edge_jump_mut(edge).expect("it was a jump just now").args[index] = arg;
            }
        }
    }
}

fn call_of(helper: Helper, holder: Type) -> Op {
    Op::Invoke(InvokeKind::Static, helper.signature().on(holder))
}

fn zero_for_null(function: &mut Function, value: Value) -> Value {
    if function.as_literal(value) == Some(Literal::Null) { function.literal(Literal::Int(0)) } else { value }
}
