//! What becomes of a class's name, and of the strings that are built from it.
//!
//! Renaming changes a name anyway, but leaves it unique. Merging does not, so a name may only end up in a message.

use jarpress_ir::{Cont, Function, Op, Prim, Tail, Value};
use jarpress_names::{Constant, MethodRef, Type};
use jarpress_program::{MethodId, Program};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{Fate, Object, stores_in_collection};

/// `object_behind` gives the object whose class a value is.
pub(super) fn fates(
    program: &Program,
    method: MethodId,
    function: &Function,
    object_behind: impl Fn(Value) -> Option<Object>,
) -> Vec<(Object, Fate)> {
    let mut texts = Texts::default();
    let mut found: Vec<(Object, Fate)> = Vec::new();
    let describes = matches!(program[method].name().as_bytes(), b"toString" | b"getMessage");
    let mut is_visited: FxHashSet<Cont> = FxHashSet::default();
    for &cont in function.conts() {
        is_visited.insert(cont);
        for (value, prim) in function.prims_of(cont) {
            if makes_text(prim.op) {
                texts.note_builder(value, prim);
                let named = prim.args.iter().filter_map(|&arg| object_behind(arg)).collect();
                texts.join(value, Text { named, is_prose: has_space(function, prim) }, &prim.args);
            } else {
                found.extend(texts.meet(&prim.args, fate_of_text(program, prim.op)));
            }
        }
        match &function[cont].tail {
            Tail::InvokeContinuation(jump) if jump.target == function.return_cont() && !describes => {
                found.extend(texts.meet(&jump.args, Fate::Named));
            }
            Tail::InvokeContinuation(jump) if is_visited.contains(&jump.target) => {
                found.extend(texts.meet(&jump.args, Fate::Named));
            }
            Tail::InvokeContinuation(jump) => {
                let passed = jump.args.iter().zip(function[jump.target].phis());
                passed.for_each(|(&arg, &phi)| texts.join(phi, Text::default(), &[arg, phi]));
            }
            _ => {}
        }
    }
    function.chains().iter().for_each(|&chain| found.extend(texts.meet(&function[chain].jump.args, Fate::Named)));
    found
}

/// A string or a builder.
#[derive(Default)]
struct Text {
    /// The objects whose class it names.
    named: SmallVec<[Object; 1]>,
    /// Whether it has a literal space, which messages have and keys hardly ever do.
    is_prose: bool,
}

#[derive(Default)]
struct Texts {
    by_value: FxHashMap<Value, Text>,
    /// `append` returns its receiver, so many values are one builder.
    builders: FxHashMap<Value, Value>,
}

impl Texts {
    fn note_builder(&mut self, value: Value, prim: &Prim) {
        if matches!(prim.op, Op::Invoke(_, method) if is_builder(method.holder) && is_builder(method.proto.result())) {
            self.builders.insert(value, self.root(prim.args[0]));
        }
    }

    fn root(&self, value: Value) -> Value {
        self.builders.get(&value).copied().unwrap_or(value)
    }

    /// Makes `value` the text that has `text` and all of `parts` in it.
    fn join(&mut self, value: Value, mut text: Text, parts: &[Value]) {
        for part in parts.iter().filter_map(|&part| self.by_value.get(&self.root(part))) {
            text.named.extend(part.named.iter().copied());
            text.is_prose |= part.is_prose;
        }
        text.named.sort_unstable_by_key(|object| object.value);
        text.named.dedup_by_key(|object| object.value);
        self.by_value.insert(self.root(value), text);
    }

    fn meet(&self, values: &[Value], fate: Fate) -> impl Iterator<Item = (Object, Fate)> {
        let texts = values.iter().filter_map(|&value| self.by_value.get(&self.root(value)));
        let matters = move |text: &&Text| !text.is_prose || fate != Fate::Named;
        texts.filter(matters).flat_map(move |text| text.named.iter().map(move |&object| (object, fate)))
    }
}

fn has_space(function: &Function, prim: &Prim) -> bool {
    let recipe = if let Op::InvokeDynamic(site) = prim.op { site.args.first().copied() } else { None };
    let mut constants = prim.args.iter().filter_map(|&arg| function.as_literal(arg)?.to_constant()).chain(recipe);
    constants.any(|constant| matches!(constant, Constant::String(text) if text.as_bytes().contains(&b' ')))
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
