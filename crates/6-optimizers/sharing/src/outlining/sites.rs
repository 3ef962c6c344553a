//! The sequences that can be outlined.

use jarpress_analysis::{BuilderChain, Linker, builder_chains, is_named_anywhere, is_plain_value};
use jarpress_classfile::Visibility;
use jarpress_ir::{Cont, Function, Literal, Op, Tail, Value, ValueType};
use jarpress_names::{MethodRef, Proto, Type};
use jarpress_program::{MethodId, Program};

/// A longer concatenation seldom has the shape of another.
const MAX_PARTS: usize = 12;

/// What a shared method does.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Outline {
    /// Appends its arguments to a new builder, and returns the text.
    Concatenation(Proto),
    /// Throws what this constructor makes of its arguments.
    Throw(MethodRef),
}

impl Outline {
    /// About what the pool of a class saves that uses it.
    pub(super) fn saved_pool(self) -> usize {
        match self {
            Self::Concatenation(_) => 10,
            Self::Throw(constructor) => constructor.holder.internal_name().len() * 2 / 3,
        }
    }
}

pub(super) struct Site {
    pub(super) method: MethodId,
    pub(super) cont: Cont,
    pub(super) outline: Outline,
    pub(super) args: Vec<Value>,
    /// The primitive that becomes the call.
    pub(super) last: Value,
    /// Those that go.
    pub(super) earlier: Vec<Value>,
    /// Whether it throws, or runs code that may.
    pub(super) shows_in_traces: bool,
}

impl Site {
    /// Each primitive that goes is an instruction with a pool index.
    pub(super) fn saved_code(&self) -> usize {
        3 * self.earlier.len()
    }
}

pub(super) fn concatenations(method: MethodId, function: &Function) -> impl Iterator<Item = Site> {
    builder_chains(function).into_iter().filter_map(move |chain| concatenation(method, function, &chain))
}

fn concatenation(method: MethodId, function: &Function, chain: &BuilderChain) -> Option<Site> {
    let (&last, filling) = chain.calls.split_last().filter(|(_, filling)| filling.len() <= MAX_PARTS)?;
    matches!(function.as_prim(last)?.op, Op::Invoke(_, it) if it.name == "toString").then_some(())?;
    let (mut args, mut types, mut first_callback) = (Vec::new(), Vec::new(), None);
    for &call in filling {
        let prim = function.as_prim(call)?;
        let ty = match prim.op {
            Op::Construct(it) if it.proto.params().is_empty() => continue,
            // Unlike `append`, the constructor throws on null.
            Op::Construct(_) if matches!(function.as_literal(prim.args[1]), Some(Literal::String(_))) => Type::STRING,
            Op::Invoke(_, it) => it.proto.params()[0],
            _ => return None,
        };
        let is_fixed = || matches!(function[prim.args[1]].ty, ValueType::Ref(it) if has_fixed_text(it));
        match ty {
            Type::OBJECT if !is_fixed() => first_callback = first_callback.or(Some(call)),
            Type::OBJECT | Type::STRING => {}
            _ if ty.is_reference() => return None,
            _ => {}
        }
        args.push(prim.args[1]);
        types.push(if ty.is_reference() { Type::OBJECT } else { ty });
    }
    // An object's `toString` may do anything, so it can be put off only past what neither has nor sees an effect.
    let passed = function.prims_of(chain.cont).skip_while(|&(it, _)| Some(it) != first_callback);
    let mut passed = first_callback.map(|_| passed.take_while(|&(it, _)| it != last)).into_iter().flatten();
    passed.all(|(it, prim)| filling.contains(&it) || prim.op.effects().is_empty()).then(|| Site {
        method,
        cont: chain.cont,
        outline: Outline::Concatenation(Proto::new(&types, Type::STRING)),
        args,
        last,
        earlier: filling.iter().copied().chain([chain.raw]).collect(),
        shows_in_traces: first_callback.is_some(),
    })
}

/// Whether `toString` runs no code of the program, and gives the same text whenever it is called.
fn has_fixed_text(ty: Type) -> bool {
    is_plain_value(ty) && ty != Type::STRING_BUILDER && ty.internal_name() != b"java/lang/StringBuffer"
}

/// Each throw of an exception of the JDK that is constructed just before.
pub(super) fn throws(program: &Program, method: MethodId, function: &Function) -> impl Iterator<Item = Site> {
    let mut uses = None;
    function.conts().iter().filter_map(move |&cont| {
        let Tail::Throw { exception, handlers } = function[cont].tail else { return None };
        let (last, prim) =
            function.prims_of(cont).last().filter(|&(it, prim)| it == exception && prim.handlers == handlers)?;
        let (Op::Construct(constructor), [raw, args @ ..]) = (prim.op, &prim.args[..]) else { return None };
        let target = Linker::of(program, method).call(prim.op)?.0;
        let is_everywhere =
            |ty: Type| !ty.is_reference() || program.class(ty).is_some_and(|it| is_named_anywhere(program, it));
        let uses = uses.get_or_insert_with(|| function.use_counts());
        let can_move = function.as_prim(*raw)?.op == Op::New(constructor.holder)
            && (uses[*raw], uses[exception]) == (1, 1)
            && program[target].flags.visibility() == Visibility::Public
            && is_everywhere(constructor.holder)
            && constructor.proto.params().iter().all(|&ty| is_everywhere(ty));
        can_move.then(|| Site {
            method,
            cont,
            outline: Outline::Throw(constructor),
            args: args.to_vec(),
            last,
            earlier: vec![*raw],
            shows_in_traces: true,
        })
    })
}
