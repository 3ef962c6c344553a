//! The parts that strings are built from: by concatenation, by a builder that stays in its method, or by a format.

use jarpress_ir::{Cont, Function, Literal, Op, Prim, Value};
use jarpress_names::{CallSite, Constant, MethodRef, Symbol, Type};
use rustc_hash::FxHashMap;

use crate::sort::is_builder;

#[derive(Clone, Copy)]
pub(super) enum Part {
    Text(Symbol),
    Value(Value),
    Unknown,
}

#[derive(Default)]
struct Builder {
    /// Each call that may add to it, with its continuation, in the order of the function.
    appended: Vec<(Cont, Part)>,
    /// Its `toString` calls, each with its continuation and the number of parts before it.
    results: Vec<(Value, Cont, usize)>,
    /// The operands of all calls on it.
    given: Vec<Value>,
    /// Whether it is used in any other way.
    is_opaque: bool,
}

pub(super) struct Texts<'a> {
    function: &'a Function,
    builders: Vec<Builder>,
    /// `append` returns its receiver, so many values are one builder. A `toString` is listed too.
    by_value: FxHashMap<Value, usize>,
}

impl<'a> Texts<'a> {
    pub(super) fn find(function: &'a Function) -> Self {
        let mut texts = Self { function, builders: Vec::new(), by_value: FxHashMap::default() };
        for &cont in function.conts() {
            function.prims_of(cont).for_each(|(value, prim)| texts.note(cont, value, prim));
        }
        if !texts.builders.is_empty() {
            function.jumps().flat_map(|jump| &jump.args).for_each(|&arg| texts.lose(arg));
        }
        texts
    }

    fn note(&mut self, cont: Cont, value: Value, prim: &Prim) {
        let part = |method: MethodRef| match (method.proto.params(), prim.args.last()) {
            (&[ty], Some(&arg)) => self.part(arg, ty),
            _ => Part::Unknown,
        };
        match prim.op {
            Op::Construct(method) if is_builder(method.holder) => {
                let is_empty = matches!(method.proto.params(), [] | [Type::INT]);
                let first = if is_empty { Part::Text(Symbol::EMPTY) } else { part(method) };
                self.by_value.insert(value, self.builders.len());
                self.builders.push(Builder {
                    appended: vec![(cont, first)],
                    given: prim.args[1..].to_vec(),
                    ..Builder::default()
                });
            }
            _ if self.builders.is_empty() => {}
            Op::Invoke(_, method) if is_builder(method.holder) && self.by_value.contains_key(&prim.args[0]) => {
                let (index, part) = (self.by_value[&prim.args[0]], part(method));
                let builder = &mut self.builders[index];
                builder.given.extend(&prim.args[1..]);
                match method.name.as_bytes() {
                    b"append" => builder.appended.push((cont, part)),
                    b"toString" => builder.results.push((value, cont, builder.appended.len())),
                    _ => builder.is_opaque = true,
                }
                self.by_value.insert(value, index);
            }
            _ => prim.args.iter().for_each(|&arg| self.lose(arg)),
        }
    }

    fn lose(&mut self, value: Value) {
        if let Some(&index) = self.by_value.get(&value) {
            let builder = &mut self.builders[index];
            builder.is_opaque |= builder.results.iter().all(|&(result, ..)| result != value);
        }
    }

    /// The strings that the builder behind a value gives; `None` if it is no builder, or its text goes elsewhere too.
    pub(super) fn results_of(&self, builder: Value) -> Option<impl Iterator<Item = Value>> {
        let builder = &self.builders[*self.by_value.get(&builder)?];
        (!builder.is_opaque).then(|| builder.results.iter().map(|&(result, ..)| result))
    }

    /// All that was given to the builder that a value is, or is the text of; `None` unless that stays in the method.
    pub(super) fn given_to(&self, value: Value) -> Option<&[Value]> {
        let builder = &self.builders[*self.by_value.get(&value)?];
        (!builder.is_opaque).then_some(&builder.given)
    }

    /// What the result of a primitive is made of, if it is a string that is built.
    pub(super) fn parts_of(&self, value: Value) -> Option<Vec<Part>> {
        let prim = self.function.as_prim(value)?;
        match prim.op {
            Op::InvokeDynamic(site) if site.is_string_concat() => Some(self.parts_of_recipe(site, &prim.args)),
            Op::Invoke(_, method) if method.proto.result() != Type::STRING => None,
            Op::Invoke(_, method) if is_builder(method.holder) => {
                self.parts_of_builder(value).or(Some(vec![Part::Unknown]))
            }
            Op::Invoke(_, method)
                if method.holder.internal_name() == b"java/text/MessageFormat" && method.name == "format" =>
            {
                self.text_of(prim.args[0]).map(parts_of_message)
            }
            Op::Invoke(_, method) if method.holder == Type::STRING => match (method.name.as_bytes(), &prim.args[..]) {
                (b"concat", &[left, right]) => Some(vec![Part::Value(left), Part::Value(right)]),
                (b"intern" | b"trim" | b"strip" | b"toString" | b"valueOf", &[text]) => Some(vec![Part::Value(text)]),
                (b"format" | b"formatted", &[.., format, _]) => {
                    Some(self.text_of(format).map_or(vec![Part::Unknown], parts_of_format))
                }
                // Look-ups take no notice of how a name's parts are separated.
                (b"replace", &[text, old, new]) if self.is_separator(old) && self.is_separator(new) => {
                    Some(vec![Part::Value(text)])
                }
                _ => Some(vec![Part::Unknown]),
            },
            _ => None,
        }
    }

    /// What is appended right after the builder is made comes first, and what is appended right before it is read comes
    /// last. In between there may be anything, any number of times.
    fn parts_of_builder(&self, result: Value) -> Option<Vec<Part>> {
        let builder = self.by_value.get(&result).map(|&index| &self.builders[index]).filter(|it| !it.is_opaque)?;
        let &(_, last, count) = builder.results.iter().find(|&&(value, ..)| value == result)?;
        let first = builder.appended[0].0;
        let parts_in = |cont: Cont| builder.appended[..count].iter().filter(move |it| it.0 == cont).map(|it| it.1);
        if first == last {
            return Some(parts_in(first).collect());
        }
        let is_plain = builder.appended.iter().all(|it| it.0 == first || it.0 == last) && !self.has_loops();
        Some(parts_in(first).chain((!is_plain).then_some(Part::Unknown)).chain(parts_in(last)).collect())
    }

    fn has_loops(&self) -> bool {
        let conts = self.function.conts();
        let positions: FxHashMap<Cont, usize> = conts.iter().copied().zip(0..).collect();
        let goes_back = |&cont: &Cont| {
            self.function[cont]
                .tail
                .targets()
                .any(|target| positions.get(&target).is_some_and(|&it| it <= positions[&cont]))
        };
        !self.function.chains().is_empty() || conts.iter().any(goes_back)
    }

    fn parts_of_recipe(&self, site: CallSite, args: &[Value]) -> Vec<Part> {
        let mut args = args.iter().zip(site.proto.params()).map(|(&arg, &ty)| self.part(arg, ty));
        let Some(&Constant::String(recipe)) = site.args.first() else { return args.collect() };
        let mut parts = Vec::new();
        for piece in recipe.as_bytes().split_inclusive(|byte| matches!(byte, 1 | 2)) {
            let (text, hole) = match piece {
                [text @ .., 1] => (text, args.next()),
                [text @ .., 2] => (text, Some(Part::Unknown)),
                _ => (piece, None),
            };
            parts.extend((!text.is_empty()).then(|| Part::Text(Symbol::from_bytes(text))).into_iter().chain(hole));
        }
        parts
    }

    fn part(&self, value: Value, ty: Type) -> Part {
        match (self.function.as_literal(value), ty) {
            (Some(Literal::Int(unit)), Type::CHAR) => Part::Text(Symbol::from_utf16([unit as u16])),
            (Some(Literal::Int(number)), Type::INT) => Part::Text(Symbol::new(&number.to_string())),
            _ => Part::Value(value),
        }
    }

    fn text_of(&self, value: Value) -> Option<Symbol> {
        if let Literal::String(text) = self.function.as_literal(value)? { Some(text) } else { None }
    }

    fn is_separator(&self, value: Value) -> bool {
        match self.function.as_literal(value) {
            Some(Literal::Int(unit)) => unit == i32::from(b'.') || unit == i32::from(b'/'),
            Some(Literal::String(text)) => matches!(text.as_bytes(), b"." | b"/"),
            _ => false,
        }
    }
}

/// A conversion runs from a `%` to the first letter, or to the second after a `t`.
fn parts_of_format(format: Symbol) -> Vec<Part> {
    let mut pieces = format.as_bytes().split(|&byte| byte == b'%');
    let mut parts = Vec::from_iter(pieces.next().map(|text| Part::Text(Symbol::from_bytes(text))));
    for piece in pieces {
        let end = piece.iter().position(|byte| byte.is_ascii_alphabetic() && !matches!(byte, b't' | b'T'));
        let text = end.map_or(&[][..], |end| &piece[end + 1..]);
        parts.extend([Part::Unknown, Part::Text(Symbol::from_bytes(text))]);
    }
    parts
}

/// An element stands in braces. After a quote or a choice, we do not try to tell what is text.
fn parts_of_message(pattern: Symbol) -> Vec<Part> {
    let text = |bytes: &[u8]| Part::Text(Symbol::from_bytes(bytes));
    let (mut parts, mut rest) = (Vec::new(), pattern.as_bytes());
    while let Some(start) = rest.iter().position(|byte| matches!(byte, b'{' | b'\'')) {
        parts.extend([text(&rest[..start]), Part::Unknown]);
        let digits = rest[start + 1..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        match rest[start + 1 + digits..].strip_prefix(b"}") {
            Some(after) if rest[start] == b'{' => rest = after,
            _ => return parts,
        }
    }
    parts.push(text(rest));
    parts
}
