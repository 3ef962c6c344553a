//! The classes that the program may tell apart by what `getClass()` returns.

use jarpress_classfile::Flags;
use jarpress_ir::{Function, Op, Prim, Tail, Value, ValueType};
use jarpress_names::{MethodRef, Type};
use jarpress_program::{Bodies, ClassId, Program};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// What becomes of a `Class` object, from the most harmless on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
enum Fate {
    /// It is compared with a class literal, asked what siblings agree on, or printed.
    Harmless,
    /// It goes where we do not follow it.
    Escapes,
    /// It is compared with the class of another object, or put into a collection.
    Compared,
}

/// The worst fate of the class of a value, by the value's type.
pub(crate) struct Identities(FxHashMap<Type, Fate>);

impl Identities {
    pub(crate) fn find(program: &Program, bodies: &Bodies) -> Self {
        let found: Vec<(Type, Fate)> = bodies
            .par_iter()
            .flat_map_iter(|(m, function)| {
                let f = fates(program, function);
                if crate::knob("K_LOG", 0) == 1 {
                    for x in &f {
                        eprintln!("IDENT {} {:?} {}", x.0, x.1, program.subject(m));
                    }
                }
                f
            })
            .collect();
        let mut worst: FxHashMap<Type, Fate> = FxHashMap::default();
        for (ty, fate) in found {
            worst.entry(ty).and_modify(|known| *known = fate.max(*known)).or_insert(fate);
        }
        Self(worst)
    }

    /// Whether it may matter that the instances of a class come to share their class with others.
    pub(crate) fn matters(&self, program: &Program, class: ClassId) -> bool {
        program.ancestors(class).map(|it| program[it].ty()).any(|ty| match self.0.get(&ty) {
            None => false,
            Some(_) if ty == Type::OBJECT && crate::knob("K_OBJ", 0) == 1 => false,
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

fn is_get_class(prim: &Prim) -> bool {
    matches!(prim.op, Op::Invoke(kind, method) if kind.has_receiver() && method.proto.result() == Type::CLASS && method.name == "getClass")
}

fn fates(program: &Program, function: &Function) -> Vec<(Type, Fate)> {
    if !function.prims().any(|(_, prim)| is_get_class(prim)) {
        return Vec::new();
    }
    let called = |value: Value| function.as_prim(value).filter(|prim| is_get_class(prim));
    let type_behind = |class: Value| match function[called(class)?.args[0]].ty {
        ValueType::Ref(ty) => Some(ty),
        _ => None,
    };
    let type_named = |name: Value| {
        let Prim { op: Op::Invoke(_, method), args, .. } = function.as_prim(name)? else { return None };
        (method.proto.result() == Type::STRING).then(|| type_behind(*args.first()?)).flatten()
    };
    let compare = |left: Value, right: Value| match (type_behind(left), type_behind(right)) {
        // Only objects of both types can turn out to have one class.
        (Some(a), Some(b)) => Some((if program.is_subtype(a, b) == Some(true) { a } else { b }, Fate::Compared)),
        (Some(ty), None) => (!is_constant(function, right)).then_some((ty, Fate::Escapes)),
        (None, Some(ty)) => (!is_constant(function, left)).then_some((ty, Fate::Escapes)),
        (None, None) => None,
    };

    let mut found: Vec<(Type, Fate)> = Vec::new();
    for (_, prim) in function.prims() {
        if let (Op::Invoke(_, method), &[left, right]) = (prim.op, &prim.args[..])
            && matches!(method.name.as_bytes(), b"equals" | b"areEqual" | b"isAssignableFrom")
            && (type_behind(left).is_some() || type_behind(right).is_some())
        {
            found.extend(compare(left, right));
            continue;
        }
        for (index, &arg) in prim.args.iter().enumerate() {
            found.extend(type_behind(arg).map(|ty| (ty, fate_of_class(prim.op, index))));
            found.extend(type_named(arg).map(|ty| (ty, fate_of_name(prim.op))));
        }
    }
    for &cont in function.conts() {
        match &function[cont].tail {
            Tail::Branch(branch) => found.extend(compare(branch.operands[0], branch.operands[1])),
            tail => found.extend(tail.operands().iter().filter_map(|&it| Some((type_behind(it)?, Fate::Escapes)))),
        }
    }
    let passed = function.chains().iter().flat_map(|&chain| &function[chain].jump.args);
    found.extend(passed.filter_map(|&it| Some((type_behind(it)?, Fate::Escapes))));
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

/// Renaming changes a name anyway, but leaves it unique.
fn fate_of_name(op: Op) -> Fate {
    match op {
        Op::Invoke(_, method) if stores_in_collection(method) => Fate::Compared,
        _ => Fate::Harmless,
    }
}
