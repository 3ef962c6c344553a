//! Finds where a class or a member is known to have passed a filter, such as `isAnnotationPresent`.
//!
//! ```java
//! for (Method method : type.getMethods())
//!     if (method.isAnnotationPresent(Subscribe.class)) method.invoke(listener);    // only annotated methods get here
//! ```

use jarpress_ir::{Cont, Def, Edge, Function, Literal, Op, Tail, Value, ValueType};
use jarpress_names::{CallSite, Condition, Constant, Symbol, Type};
use jarpress_program::{MethodId, Program};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::Test;
use crate::jdk::{Action, Row};
use crate::sort::Sort;
use crate::text::Style;

/// How deep helpers that test a member may call each other.
const MAX_DEPTH: usize = 2;

/// What a name is compared with.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Name {
    Text(Symbol),
    Value(Value),
}

/// At least one of these is passed.
pub(super) type Tests = SmallVec<[Test<Name>; 2]>;

/// For each continuation, the values that have passed a test on every way there.
#[derive(Default)]
pub(super) struct Guards(FxHashMap<Cont, Vec<(Value, Tests)>>);

impl Guards {
    pub(super) fn find(program: &Program, function: &Function) -> Self {
        Finder { program, function, depth: 0 }.guards()
    }

    pub(super) fn passed_by(&self, value: Value, cont: Cont) -> Option<&Tests> {
        self.0.get(&cont)?.iter().find(|(tested, _)| *tested == value).map(|(_, tests)| tests)
    }

    /// The type of a predicate's parameter, and the tests that it passes if the predicate holds.
    pub(super) fn of_lambda(program: &Program, site: CallSite) -> Option<(Type, Tests)> {
        let &Constant::MethodHandle(handle) = site.args.get(1)? else { return None };
        let method = program.resolve_method(handle.method()?).ok()?;
        let params = program[method].proto().params();
        let (index, tests) = predicate(program, method, 0)?;
        (index + 1 == params.len() + usize::from(!program[method].is_static())).then_some((*params.last()?, tests))
    }
}

struct Finder<'a> {
    program: &'a Program,
    function: &'a Function,
    depth: usize,
}

impl Finder<'_> {
    fn guards(&self) -> Guards {
        let function = self.function;
        let branches = function.conts().iter().filter_map(|&cont| Some((cont, self.test_in_branch(cont)?)));
        let branches: FxHashMap<Cont, (Cont, Value, Tests)> = branches.collect();
        let mut guards = Guards::default();
        if branches.is_empty() {
            return guards;
        }
        // What is known only shrinks. An edge that has not been reached yet starts with everything.
        let (incoming, mut has_changed) = (function.incoming(), true);
        while std::mem::take(&mut has_changed) {
            for &cont in function.conts() {
                let known_on = |edge: &Edge| {
                    let (Edge::Jump(from) | Edge::Arm(from)) = *edge else { return Some(Vec::new()) };
                    let mut known = guards.0.get(&from)?.clone();
                    if let Some((_, value, tests)) = branches.get(&from).filter(|(arm, ..)| *arm == cont) {
                        known.retain(|(other, _)| other != value);
                        known.push((*value, tests.clone()));
                    }
                    Some(known)
                };
                let before = guards.0.get(&cont).cloned();
                let on_edges = incoming.to(cont).iter().filter_map(known_on);
                let known = before.clone().into_iter().chain(on_edges).reduce(meet).unwrap_or_default();
                has_changed |= before.as_ref() != Some(&known);
                guards.0.insert(cont, known);
            }
        }
        guards
    }

    /// The arm that a value gets to only if it passes a test.
    fn test_in_branch(&self, cont: Cont) -> Option<(Cont, Value, Tests)> {
        let Tail::Branch(branch) = &self.function[cont].tail else { return None };
        let [outcome, zero] = branch.operands;
        let is_plain = matches!(self.function.as_literal(zero), Some(Literal::Null | Literal::Int(0)));
        let arm = match branch.condition {
            Condition::Ne if is_plain && branch.arms[0] != branch.arms[1] => branch.arms[0],
            Condition::Eq if is_plain && branch.arms[0] != branch.arms[1] => branch.arms[1],
            _ => return None,
        };
        self.test_behind(outcome).map(|(value, tests)| (arm, value, tests))
    }

    /// The value that has passed a test if `outcome` is neither false nor null.
    fn test_behind(&self, outcome: Value) -> Option<(Value, Tests)> {
        let (program, function) = (self.program, self.function);
        let mut prim = function.as_prim(outcome)?;
        if let Op::CheckCast(_) = prim.op {
            prim = function.as_prim(prim.args[0])?;
        }
        let Op::Invoke(_, method) = prim.op else { return None };
        if let (Type::STRING, &[left, right]) = (method.holder, &prim.args[..]) {
            let name = |value| match function.as_literal(value) {
                Some(Literal::String(text)) => Name::Text(text),
                _ => Name::Value(value),
            };
            return match (method.name.as_bytes(), self.member_named_by(left), self.member_named_by(right)) {
                (b"equals", Some(member), None) => Some((member, smallvec![Test::Named(name(right))])),
                (b"equals", None, Some(member)) => Some((member, smallvec![Test::Named(name(left))])),
                (b"startsWith", Some(member), None) => Some((member, smallvec![Test::NameStartsWith(name(right))])),
                _ => None,
            };
        }
        match (method.name.as_bytes(), &prim.args[..]) {
            _ if method.holder != Type::CLASS => {}
            (b"isRecord", &[class]) => return Some((class, smallvec![Test::Fitting(Type::RECORD)])),
            (b"isEnum", &[class]) => return Some((class, smallvec![Test::Fitting(Type::ENUM)])),
            (b"isAssignableFrom", &[bound, class]) => {
                let Op::ConstClass(ty) = function.as_prim(bound)?.op else { return None };
                return ty.is_class().then(|| (class, smallvec![Test::Fitting(ty)]));
            }
            _ => {}
        }
        if method.proto.result().is_array() || !prim.args.iter().any(|&arg| self.is_mirror(arg)) {
            return None;
        }
        let callee = program.resolve_method(method).ok()?;
        if let (true, &[subject, annotation]) = (Row::of(program, callee).has(Action::Annotations), &prim.args[..]) {
            let literal = function.as_prim(annotation).map(|prim| prim.op);
            let annotation = if let Some(Op::ConstClass(ty)) = literal { Some(ty) } else { None };
            return Some((subject, smallvec![Test::Annotated(annotation)]));
        }
        let (index, tests) = predicate(program, callee, self.depth + 1)?;
        Some((prim.args[index], tests))
    }

    fn member_named_by(&self, name: Value) -> Option<Value> {
        let prim = self.function.as_prim(name)?;
        let Op::Invoke(_, method) = prim.op else { return None };
        let is_member = method.holder != Type::CLASS && prim.args.len() == 1 && self.is_mirror(prim.args[0]);
        let is_name = |callee| Row::of(self.program, callee).has(Action::Name(Style::Binary));
        (is_member && self.program.resolve_method(method).is_ok_and(is_name)).then(|| prim.args[0])
    }

    fn is_mirror(&self, value: Value) -> bool {
        matches!(self.function[value].ty, ValueType::Ref(ty) if Sort::of(self.program, ty) == Sort::Mirror)
    }

    /// The tests that `param` has passed if `result`, as it is at the end of `cont`, is true.
    fn tests_if_true(&self, guards: &Guards, param: Value, result: Value, cont: Cont) -> Option<Tests> {
        if matches!(self.function.as_literal(result), Some(Literal::Int(0) | Literal::Null)) {
            return Some(Tests::new());
        }
        let by_result = || self.test_behind(result).filter(|(value, _)| *value == param).map(|(_, tests)| tests);
        guards.passed_by(param, cont).cloned().or_else(by_result)
    }
}

fn meet(mut known: Vec<(Value, Tests)>, other: Vec<(Value, Tests)>) -> Vec<(Value, Tests)> {
    known.retain_mut(|(value, tests)| {
        let Some((_, more)) = other.iter().find(|(it, _)| it == value) else { return false };
        let new: Tests = more.iter().copied().filter(|test| !tests.contains(test)).collect();
        tests.extend(new);
        true
    });
    known
}

/// For a method that cannot be overridden, and that returns true or an annotation only if one operand passes some
/// tests: the index of that operand, and those tests.
fn predicate(program: &Program, method: MethodId, depth: usize) -> Option<(usize, Tests)> {
    let data = &program[method];
    let is_annotation = |ty: Type| program.is_subtype(ty, Type::class("java/lang/annotation/Annotation")) == Some(true);
    if depth > MAX_DEPTH
        || data.is_virtual()
        || !(data.proto().result() == Type::BOOLEAN || is_annotation(data.proto().result()))
    {
        return None;
    }
    let function = &jarpress_bytecode::lift(data).ok()?;
    let finder = Finder { program, function, depth };
    let jumps_to = |target: Cont| {
        function.conts().iter().filter_map(move |&cont| match &function[cont].tail {
            Tail::InvokeContinuation(jump) if jump.target == target => Some((cont, &jump.args)),
            _ => None,
        })
    };
    // A condition is compiled to two constants that meet before they are returned.
    let mut results: Vec<(Cont, Value)> = Vec::new();
    for (cont, args) in jumps_to(function.return_cont()) {
        match function[args[0]].def {
            Def::Param(join) if join == cont && function.chains().is_empty() && cont != function.entry() => {
                let index = function[join].params.iter().position(|&phi| phi == args[0])?;
                results.extend(jumps_to(join).map(|(from, args)| (from, args[index])));
            }
            _ => results.push((cont, args[0])),
        }
    }
    let guards = finder.guards();
    function.params().iter().enumerate().filter(|&(_, &param)| finder.is_mirror(param)).find_map(|(index, &param)| {
        let each = results.iter().map(|&(cont, result)| finder.tests_if_true(&guards, param, result, cont));
        let tests: Tests = each.collect::<Option<Vec<Tests>>>()?.into_iter().flatten().collect();
        let is_local = |test: &_| matches!(test, Test::Named(Name::Value(_)) | Test::NameStartsWith(Name::Value(_)));
        (!tests.iter().any(is_local)).then_some((index, tests))
    })
}
