//! What becomes of a class's name, and of the strings that are built from it.
//!
//! Renaming changes a name anyway, but leaves it unique. Merging does not, so a name may only end up in a message.

use jarpress_ir::{Function, Op, Prim, Tail, Value};
use jarpress_names::{MethodRef, Type};
use jarpress_program::{MethodId, Program};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Fate, Object, stores_in_collection};

/// `object_behind` gives the object whose class a value is.
pub(super) fn fates(
    program: &Program,
    method: MethodId,
    function: &Function,
    object_behind: impl Fn(Value) -> Option<Object>,
) -> Vec<(Object, Fate)> {
    // For a string or a builder, the objects whose class it names.
    let mut named: FxHashMap<Value, SmallVec<[Object; 1]>> = FxHashMap::default();
    let mut found: Vec<(Object, Fate)> = Vec::new();
    let mut builders = Builders::default();
    for (value, prim) in function.prims() {
        builders.note(value, prim);
        let in_text = prim.args.iter().filter_map(|&arg| named.get(&builders.root(arg))).flatten().copied();
        if makes_text(prim.op) {
            let mut objects: SmallVec<[Object; 1]> =
                prim.args.iter().filter_map(|&it| object_behind(it)).chain(in_text).collect();
            objects.sort_unstable_by_key(|object| object.value);
            objects.dedup_by_key(|object| object.value);
            named.insert(builders.root(value), objects);
        } else {
            found.extend(in_text.map(|object| (object, fate_of_text(program, prim.op))));
        }
    }
    let describes = matches!(program[method].name().as_bytes(), b"toString" | b"getMessage");
    let is_description = |tail: &Tail| {
        describes && matches!(tail, Tail::InvokeContinuation(jump) if jump.target == function.return_cont())
    };
    let tails = function.conts().iter().map(|&cont| &function[cont].tail);
    let jumps = tails.filter(|tail| !is_description(tail) && !matches!(tail, Tail::Branch(_)));
    let handlers = function.chains().iter().flat_map(|&chain| &function[chain].jump.args);
    let passed = jumps.flat_map(Tail::operands).chain(handlers).filter_map(|&it| named.get(&builders.root(it)));
    found.extend(passed.flatten().map(|&object| (object, Fate::Escapes)));
    found
}

/// `append` returns its receiver, so many values are one builder.
#[derive(Default)]
struct Builders(FxHashMap<Value, Value>);

impl Builders {
    fn note(&mut self, value: Value, prim: &Prim) {
        if matches!(prim.op, Op::Invoke(_, method) if is_builder(method.holder) && is_builder(method.proto.result())) {
            self.0.insert(value, self.root(prim.args[0]));
        }
    }

    fn root(&self, value: Value) -> Value {
        self.0.get(&value).copied().unwrap_or(value)
    }
}

fn is_builder(ty: Type) -> bool {
    ty == Type::STRING_BUILDER || ty.internal_name() == b"java/lang/StringBuffer"
}

/// Whether the result has the whole text of the operands in it.
fn makes_text(op: Op) -> bool {
    match op {
        Op::InvokeDynamic(site) => site.is_string_concat(),
        Op::Construct(method) => is_builder(method.holder),
        Op::Invoke(_, method) if method.holder == Type::CLASS => method.proto.result() == Type::STRING,
        Op::Invoke(_, method) => match method.name.as_bytes() {
            b"append" | b"insert" => is_builder(method.holder),
            b"concat" | b"valueOf" => method.holder == Type::STRING,
            b"toString" => true,
            _ => false,
        },
        _ => false,
    }
}

fn fate_of_text(program: &Program, op: Op) -> Fate {
    match op {
        Op::NullCheck => Fate::Harmless,
        Op::Construct(method) if program.is_subtype(method.holder, Type::THROWABLE) == Some(true) => Fate::Harmless,
        Op::Invoke(_, method) if stores_in_collection(method) => Fate::Compared,
        Op::Invoke(_, method) if reports(method) => Fate::Harmless,
        _ => Fate::Escapes,
    }
}

fn reports(method: MethodRef) -> bool {
    const VERBS: [&[u8]; 10] =
        [b"print", b"log", b"getLog", b"trace", b"debug", b"info", b"warn", b"error", b"severe", b"fine"];
    VERBS.iter().any(|verb| method.name.as_bytes().starts_with(verb))
}
