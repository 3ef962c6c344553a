//! What becomes of a class's name, and of the strings that are built from it.
//!
//! Renaming changes a name anyway, but leaves it unique. Merging does not, so a name may only end up in a message.

use jarpress_ir::{Function, Op, Prim, Tail, Value};
use jarpress_names::{Constant, MethodRef, Type};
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
    let mut texts: FxHashMap<Value, Text> = FxHashMap::default();
    let mut found: Vec<(Object, Fate)> = Vec::new();
    let mut builders = Builders::default();
    for (value, prim) in function.prims() {
        builders.note(value, prim);
        let parts = prim.args.iter().filter_map(|&arg| texts.get(&builders.root(arg)));
        if makes_text(prim.op) {
            let is_prose = has_space(function, prim) || parts.clone().any(|part| part.is_prose);
            let mut named: SmallVec<[Object; 1]> = prim.args.iter().filter_map(|&arg| object_behind(arg)).collect();
            named.extend(parts.flat_map(|part| part.named.iter().copied()));
            named.sort_unstable_by_key(|object| object.value);
            named.dedup_by_key(|object| object.value);
            texts.insert(builders.root(value), Text { named, is_prose });
        } else {
            found.extend(parts.flat_map(|part| part.meets(fate_of_text(program, prim.op))));
        }
    }
    let describes = matches!(program[method].name().as_bytes(), b"toString" | b"getMessage");
    let is_description = |tail: &Tail| {
        describes && matches!(tail, Tail::InvokeContinuation(jump) if jump.target == function.return_cont())
    };
    let tails = function.conts().iter().map(|&cont| &function[cont].tail);
    let jumps = tails.filter(|tail| !is_description(tail) && !matches!(tail, Tail::Branch(_)));
    let handlers = function.chains().iter().flat_map(|&chain| &function[chain].jump.args);
    let passed = jumps.flat_map(Tail::operands).chain(handlers).filter_map(|&it| texts.get(&builders.root(it)));
    found.extend(passed.flat_map(|text| text.meets(Fate::Named)));
    found
}

/// A string or a builder.
struct Text {
    /// The objects whose class it names.
    named: SmallVec<[Object; 1]>,
    /// Whether it has a literal space, which messages have and keys hardly ever do.
    is_prose: bool,
}

impl Text {
    fn meets(&self, fate: Fate) -> impl Iterator<Item = (Object, Fate)> {
        let fate = if self.is_prose && fate == Fate::Named { Fate::Harmless } else { fate };
        self.named.iter().map(move |&object| (object, fate))
    }
}

fn has_space(function: &Function, prim: &Prim) -> bool {
    let recipe = if let Op::InvokeDynamic(site) = prim.op { site.args.first().copied() } else { None };
    let mut constants = prim.args.iter().filter_map(|&arg| function.as_literal(arg)?.to_constant()).chain(recipe);
    constants.any(|constant| matches!(constant, Constant::String(text) if text.as_bytes().contains(&b' ')))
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
        // The arguments of a format go into an array.
        Op::NullCheck | Op::ArrayStore(_) => Fate::Harmless,
        Op::Construct(method) if program.is_subtype(method.holder, Type::THROWABLE) == Some(true) => Fate::Harmless,
        Op::Invoke(_, method) if stores_in_collection(method) => Fate::Compared,
        Op::Invoke(_, method) if reports(method) => Fate::Harmless,
        // What is taken apart may find a resource.
        Op::Invoke(_, method) if method.holder == Type::STRING => Fate::Escapes,
        _ => Fate::Named,
    }
}

fn reports(method: MethodRef) -> bool {
    const VERBS: [&[u8]; 10] =
        [b"print", b"log", b"getLog", b"trace", b"debug", b"info", b"warn", b"error", b"severe", b"fine"];
    VERBS.iter().any(|verb| method.name.as_bytes().starts_with(verb))
}
