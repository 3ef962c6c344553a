//! The classes that the program may tell apart by what `getClass()` returns.

mod names;

use std::cell::LazyCell;

use jarpress_classfile::Flags;
use jarpress_ir::{Function, Op, Prim, Tail, Value, ValueType};
use jarpress_names::{Constant, MethodRef, Type};
use jarpress_program::{Bodies, ClassId, MethodId, Program};
use jarpress_reachability::Reachability;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::origins::Origins;

/// What becomes of a `Class` object, from the most harmless on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
enum Fate {
    /// It is compared with a class literal, asked what siblings agree on, or printed.
    Harmless,
    /// Its name goes where we do not follow it.
    Named,
    /// It goes where we do not follow it.
    Escapes,
    /// It is compared with the class of another object, or put into a collection.
    Compared,
}

/// An object whose class is asked for.
#[derive(Clone, Copy)]
struct Object {
    ty: Type,
    /// `None` if a method reference asks.
    value: Option<Value>,
}

/// The worst fate of the class of a value, by the value's type.
pub(crate) struct Identities(FxHashMap<Type, Fate>);

impl Identities {
    pub(crate) fn find(program: &Program, bodies: &Bodies, reachability: &Reachability) -> Self {
        let in_body =
            |(method, function)| fates(program, method, function).into_iter().map(move |found| (method, found));
        let found: Vec<(MethodId, (Object, Fate))> = bodies.par_iter().flat_map_iter(in_body).collect();
        let origins = LazyCell::new(|| Origins::new(program, bodies, reachability));
        let mut worst: FxHashMap<Type, Fate> = FxHashMap::default();
        for (method, (Object { ty, value }, fate)) in found {
            let exact = value.filter(|_| ty == Type::OBJECT).and_then(|value| origins.types_of((method, value)));
            for ty in exact.unwrap_or_else(|| vec![ty]) {
                worst.entry(ty).and_modify(|known| *known = fate.max(*known)).or_insert(fate);
            }
        }
        Self(worst)
    }

    /// Whether it may matter that the instances of a class come to share their class with others.
    ///
    /// Nearly every program hands the class of an arbitrary object to reflection somewhere. That is taken not to tell
    /// anonymous classes apart, which no source text can name.
    pub(crate) fn matters(&self, program: &Program, class: ClassId) -> bool {
        program.ancestors(class).map(|it| program[it].ty()).any(|ty| match self.0.get(&ty) {
            None => false,
            Some(Fate::Named) => ty != Type::OBJECT,
            Some(Fate::Escapes) if ty == Type::OBJECT => !is_anonymous(program, class),
            Some(_) => true,
        })
    }
}

/// The attributes that say so may be gone, but compilers give such a class a number.
fn is_anonymous(program: &Program, class: ClassId) -> bool {
    let name = program[class].original().internal_name();
    let last = name.iter().rposition(|&byte| byte == b'$').map(|dollar| &name[dollar + 1..]);
    program[class].flags.contains(Flags::SYNTHETIC) || last.is_some_and(|last| last.iter().all(u8::is_ascii_digit))
}

fn is_get_class(method: MethodRef) -> bool {
    method.proto.result() == Type::CLASS && method.proto.params().is_empty() && method.name == "getClass"
}

/// The type of the objects that a method reference like `Object::getClass` is applied to.
fn referenced_by(op: Op) -> Option<Type> {
    let Op::InvokeDynamic(site) = op else { return None };
    let [_, Constant::MethodHandle(handle), Constant::MethodType(exact), ..] = site.args[..] else { return None };
    handle.method().filter(|&method| is_get_class(method))?;
    site.proto.params().iter().chain(exact.params()).next().copied()
}

fn fates(program: &Program, method: MethodId, function: &Function) -> Vec<(Object, Fate)> {
    let calls =
        |prim: &Prim| matches!(prim.op, Op::Invoke(kind, method) if kind.has_receiver() && is_get_class(method));
    if !function.prims().any(|(_, prim)| calls(prim) || referenced_by(prim.op).is_some()) {
        return Vec::new();
    }
    let object_behind = |class: Value| {
        let value = function.as_prim(class).filter(|prim| calls(prim))?.args[0];
        if let ValueType::Ref(ty) = function[value].ty { Some(Object { ty, value: Some(value) }) } else { None }
    };
    let compare = |left: Value, right: Value| match (object_behind(left), object_behind(right)) {
        // Only objects of both types can turn out to have one class.
        (Some(a), Some(b)) => Some((if program.is_subtype(a.ty, b.ty) == Some(true) { a } else { b }, Fate::Compared)),
        (Some(it), None) => (!is_constant(function, right)).then_some((it, Fate::Escapes)),
        (None, Some(it)) => (!is_constant(function, left)).then_some((it, Fate::Escapes)),
        (None, None) => None,
    };

    let mut found: Vec<(Object, Fate)> = Vec::new();
    for (_, prim) in function.prims() {
        found.extend(referenced_by(prim.op).map(|ty| (Object { ty, value: None }, Fate::Compared)));
        if let (Op::Invoke(_, method), &[left, right]) = (prim.op, &prim.args[..])
            && matches!(method.name.as_bytes(), b"equals" | b"areEqual" | b"isAssignableFrom")
            && (object_behind(left).is_some() || object_behind(right).is_some())
        {
            found.extend(compare(left, right));
            continue;
        }
        for (index, &arg) in prim.args.iter().enumerate() {
            found.extend(object_behind(arg).map(|it| (it, fate_of_class(prim.op, index))));
        }
    }
    for &cont in function.conts() {
        match &function[cont].tail {
            Tail::Branch(branch) => found.extend(compare(branch.operands[0], branch.operands[1])),
            tail => found.extend(tail.operands().iter().filter_map(|&it| Some((object_behind(it)?, Fate::Escapes)))),
        }
    }
    let passed = function.chains().iter().flat_map(|&chain| &function[chain].jump.args);
    found.extend(passed.filter_map(|&it| Some((object_behind(it)?, Fate::Escapes))));
    found.extend(names::fates(program, method, function, object_behind));
    found.retain(|&(_, fate)| fate != Fate::Harmless);
    found
}

fn is_constant(function: &Function, value: Value) -> bool {
    function.as_literal(value).is_some() || function.as_prim(value).is_some_and(|it| matches!(it.op, Op::ConstClass(_)))
}

fn stores_in_collection(method: MethodRef) -> bool {
    let name = method.name.as_bytes();
    method.holder.internal_name().starts_with(b"java/util/")
        && [&b"put"[..], b"add", b"compute", b"merge"].iter().any(|prefix| name.starts_with(prefix))
}

fn fate_of_class(op: Op, index: usize) -> Fate {
    match op {
        Op::NullCheck => Fate::Harmless,
        Op::InvokeDynamic(site) if site.is_string_concat() => Fate::Harmless,
        Op::Invoke(_, method) if method.holder == Type::CLASS && index == 0 => match method.name.as_bytes() {
            b"isInstance" | b"cast" => Fate::Escapes,
            b"getResource" | b"getResourceAsStream" | b"getPackage" | b"getPackageName" => Fate::Escapes,
            b"getConstructor" | b"getDeclaredConstructor" | b"newInstance" => Fate::Escapes,
            _ => Fate::Harmless,
        },
        Op::Invoke(_, method) if stores_in_collection(method) => Fate::Compared,
        Op::Invoke(_, method) => match method.name.as_bytes() {
            b"append" | b"valueOf" | b"toString" | b"getLogger" | b"getLog" | b"hashCode" => Fate::Harmless,
            _ => Fate::Escapes,
        },
        _ => Fate::Escapes,
    }
}
