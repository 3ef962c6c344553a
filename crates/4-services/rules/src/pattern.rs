//! Wildcard patterns for names and types, with captures and back-references.
//!
//! Patterns are matched against modified UTF-8 with `/` between packages, which is how names are interned, so matching
//! a class allocates nothing. A type is matched in the form `java/lang/String[]`.

use jarpress_names::{Symbol, Type};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

/// Bounds the depth of the matcher's recursion.
const MAX_PIECES: usize = 128;
/// Only so many wildcards may precede a reference into the same pattern, since each multiplies the work.
const MAX_WILDCARDS_BEFORE_SELF_REFERENCE: usize = 3;

/// What a pattern describes. This decides which characters are special.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Dialect {
    Class,
    Type,
    Member,
    /// A file, an attribute or an optimization: `.` and `<` are ordinary.
    File,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
enum Wildcard {
    /// `?`
    Character,
    /// `*`
    Segment,
    /// `**`
    Segments,
    /// `***`
    AnyType,
    /// `%`
    Primitive,
}

#[derive(Clone, Debug)]
enum Piece {
    Literal(Vec<u8>),
    /// With its number in the rule, counted from 0.
    Wildcard(Wildcard, usize),
    Reference(usize),
}

/// Numbers the wildcards of one rule in written order, and notes which of them are referred to.
#[derive(Default, Debug)]
pub(crate) struct Numbering {
    count: usize,
    referenced: Vec<usize>,
}

impl Numbering {
    /// Room for the captures that the rule refers to. All others are not worth recording.
    pub(crate) fn captures(&self) -> Captures {
        Captures(self.referenced.iter().map(|&number| (number, Vec::new())).collect())
    }
}

/// The text that each referenced wildcard stands for.
#[derive(Clone, PartialEq, Eq, Hash, Default, Debug)]
pub(crate) struct Captures(Vec<(usize, Vec<u8>)>);

impl Captures {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn get(&self, number: usize) -> &[u8] {
        self.0.iter().find(|(known, _)| *known == number).map_or(&[], |(_, text)| text)
    }

    fn set(&mut self, number: usize, text: &[u8]) {
        if let Some((_, slot)) = self.0.iter_mut().find(|(known, _)| *known == number) {
            text.clone_into(slot);
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Pattern {
    dialect: Dialect,
    pieces: Vec<Piece>,
    /// From this piece on, whether the rest matches does not depend on what this pattern has captured.
    independent_from: usize,
}

impl Pattern {
    pub(crate) fn parse(text: &str, dialect: Dialect, numbering: &mut Numbering) -> Result<Self, String> {
        let first_number = numbering.count;
        let mut pattern = Self { dialect, pieces: Vec::new(), independent_from: 0 };
        let is_dotted = matches!(dialect, Dialect::Class | Dialect::Type);
        let text = if dialect == Dialect::Class && text == "*" { "**" } else { text };
        let mut rest = Symbol::new(text).as_bytes();
        while let [byte, tail @ ..] = rest {
            if let Some((wildcard, after)) = split_wildcard(rest, dialect) {
                pattern.pieces.push(Piece::Wildcard(wildcard, numbering.count));
                numbering.count += 1;
                rest = after;
            } else if let Some((written, after)) = split_reference(rest).filter(|_| dialect != Dialect::File) {
                if !(1..=numbering.count).contains(&written) {
                    return Err(format!("`<{written}>` refers to nothing: {} wildcards precede it", numbering.count));
                }
                if written > first_number {
                    if numbering.count - first_number > MAX_WILDCARDS_BEFORE_SELF_REFERENCE {
                        let limit = MAX_WILDCARDS_BEFORE_SELF_REFERENCE;
                        return Err(format!("a name that refers to itself may first have at most {limit} wildcards"));
                    }
                    pattern.independent_from = pattern.pieces.len() + 1;
                }
                if !numbering.referenced.contains(&(written - 1)) {
                    numbering.referenced.push(written - 1);
                }
                pattern.pieces.push(Piece::Reference(written - 1));
                rest = after;
            } else {
                let byte = if is_dotted && *byte == b'.' { b'/' } else { *byte };
                match pattern.pieces.last_mut() {
                    Some(Piece::Literal(literal)) => literal.push(byte),
                    _ => pattern.pieces.push(Piece::Literal(vec![byte])),
                }
                rest = tail;
            }
        }
        if pattern.pieces.len() > MAX_PIECES {
            return Err(format!("a name may have at most {MAX_PIECES} parts"));
        }
        Ok(pattern)
    }

    /// What every match starts with, given the captures of earlier patterns, and whether that is the whole match.
    pub(crate) fn literal_prefix(&self, captures: &Captures) -> (Vec<u8>, bool) {
        let mut prefix = Vec::new();
        for piece in &self.pieces {
            match piece {
                Piece::Literal(literal) => prefix.extend_from_slice(literal),
                Piece::Reference(number) if !captures.get(*number).is_empty() => {
                    prefix.extend_from_slice(captures.get(*number));
                }
                Piece::Reference(_) | Piece::Wildcard(..) => return (prefix, false),
            }
        }
        (prefix, true)
    }

    /// Texts that every match contains, given the captures of earlier patterns.
    pub(crate) fn literals<'a>(&'a self, captures: &'a Captures) -> impl Iterator<Item = &'a [u8]> {
        self.pieces.iter().filter_map(|piece| match piece {
            Piece::Literal(literal) => Some(&literal[..]),
            Piece::Reference(number) => Some(captures.get(*number)),
            Piece::Wildcard(..) => None,
        })
    }

    pub(crate) fn matches(&self, text: &[u8], captures: &mut Captures) -> bool {
        self.search(text, false, captures)
    }

    pub(crate) fn matches_type(&self, ty: Type, captures: &mut Captures) -> bool {
        if ty.is_class() {
            return self.search(ty.internal_name(), false, captures);
        }
        let element = ty.element();
        let name = if element.is_class() { element.internal_name() } else { primitive_name(element) };
        let mut text = SmallVec::<[u8; 128]>::from_slice(name);
        (0..ty.dimensions()).for_each(|_| text.extend_from_slice(b"[]"));
        self.search(&text, !element.is_class(), captures)
    }

    fn search(&self, text: &[u8], is_primitive: bool, captures: &mut Captures) -> bool {
        Search { pattern: self, text, is_primitive, captures, failed: FxHashSet::default() }.matches_from(0, 0)
    }
}

fn primitive_name(ty: Type) -> &'static [u8] {
    match ty {
        Type::BOOLEAN => b"boolean",
        Type::BYTE => b"byte",
        Type::CHAR => b"char",
        Type::SHORT => b"short",
        Type::INT => b"int",
        Type::LONG => b"long",
        Type::FLOAT => b"float",
        Type::DOUBLE => b"double",
        _ => b"void",
    }
}

fn split_wildcard(text: &[u8], dialect: Dialect) -> Option<(Wildcard, &[u8])> {
    Some(match text {
        [b'*', b'*', b'*', rest @ ..] => (Wildcard::AnyType, rest),
        [b'*', b'*', rest @ ..] => (Wildcard::Segments, rest),
        [b'*', rest @ ..] => (Wildcard::Segment, rest),
        [b'?', rest @ ..] => (Wildcard::Character, rest),
        [b'%', rest @ ..] if dialect == Dialect::Type => (Wildcard::Primitive, rest),
        _ => return None,
    })
}

/// Splits off a leading `<n>`.
pub(crate) fn split_reference(text: &[u8]) -> Option<(usize, &[u8])> {
    let inner = text.strip_prefix(b"<")?;
    let (digits, rest) = inner.split_at(inner.iter().take_while(|byte| byte.is_ascii_digit()).count());
    Some((str::from_utf8(digits).ok()?.parse().ok()?, rest.strip_prefix(b">")?))
}

/// One backtracking match. Remembering failures keeps it polynomial.
struct Search<'a> {
    pattern: &'a Pattern,
    text: &'a [u8],
    is_primitive: bool,
    captures: &'a mut Captures,
    failed: FxHashSet<(usize, usize)>,
}

impl Search<'_> {
    fn matches_from(&mut self, index: usize, at: usize) -> bool {
        let rest = &self.text[at..];
        let expected = match self.pattern.pieces.get(index) {
            None => return rest.is_empty(),
            Some(&Piece::Wildcard(wildcard, number)) => return self.matches_wildcard(index, at, wildcard, number),
            Some(Piece::Literal(literal)) => literal,
            Some(&Piece::Reference(number)) => self.captures.get(number),
        };
        let end = at + expected.len();
        rest.starts_with(expected) && self.matches_from(index + 1, end)
    }

    /// Tries the shortest run first, so `*$*` splits `A$B$C` after `A`.
    fn matches_wildcard(&mut self, index: usize, at: usize, wildcard: Wildcard, number: usize) -> bool {
        if self.failed.contains(&(index, at)) {
            return false;
        }
        let Some((shortest, longest)) = self.extent(wildcard, &self.text[at..]) else { return false };
        let is_last = index + 1 == self.pattern.pieces.len();
        for end in at + if is_last { longest } else { shortest }..=at + longest {
            self.captures.set(number, &self.text[at..end]);
            if self.matches_from(index + 1, end) {
                return true;
            }
        }
        // The first wildcard is tried once anyway, and the last is decided in one step.
        if index >= self.pattern.independent_from.max(2) && !is_last {
            self.failed.insert((index, at));
        }
        false
    }

    /// The least and the most bytes of `rest` that a wildcard can stand for.
    fn extent(&self, wildcard: Wildcard, rest: &[u8]) -> Option<(usize, usize)> {
        let is_type = self.pattern.dialect == Dialect::Type;
        let name = rest.iter().take_while(|&&byte| !(is_type && byte == b'[')).count();
        let segment = || rest[..name].iter().take_while(|&&byte| byte != b'/').count();
        match wildcard {
            Wildcard::AnyType => Some((0, rest.len())),
            Wildcard::Primitive => self.is_primitive.then_some((name, name)),
            _ if self.is_primitive => None,
            Wildcard::Segments => Some((0, name)),
            Wildcard::Segment => Some((0, segment())),
            Wildcard::Character => (segment() > 0).then(|| {
                let length = 1 + rest[1..].iter().take_while(|&&byte| byte & 0xc0 == 0x80).count();
                (length, length)
            }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matches(pattern: &str, dialect: Dialect, descriptor: &str) -> bool {
        let mut numbering = Numbering::default();
        let pattern = Pattern::parse(pattern, dialect, &mut numbering).unwrap();
        pattern.matches_type(Type::from_descriptor(descriptor.as_bytes()).unwrap(), &mut numbering.captures())
    }

    #[test]
    fn class_wildcards_respect_packages() {
        for (pattern, class, expected) in [
            ("*", "La/b/C;", true),
            ("a.*", "La/B$C;", true),
            ("a.*", "La/b/C;", false),
            ("a.**", "La/b/C;", true),
            ("**.Foo", "LFoo;", false),
            ("a?B", "La/B;", false),
            ("Caf?", "LCafé;", true),
            ("a.*Foo<1>", "La/BarFooBar;", true),
            ("a.*Foo<1>", "La/BarFooBaz;", false),
        ] {
            assert_eq!(matches(pattern, Dialect::Class, class), expected, "{pattern} on {class}");
        }
    }

    #[test]
    fn type_wildcards_tell_primitives_and_arrays_from_classes() {
        for (pattern, ty, expected) in [
            ("%", "I", true),
            ("%", "[I", false),
            ("%[]", "[J", true),
            ("%", "La/B;", false),
            ("**", "I", false),
            ("**", "[La/B;", false),
            ("**[]", "[La/B;", true),
            ("**[]", "[[La/B;", false),
            ("***", "[[I", true),
            ("***", "V", true),
            ("int[]", "[I", true),
        ] {
            assert_eq!(matches(pattern, Dialect::Type, ty), expected, "{pattern} on {ty}");
        }
    }

    #[test]
    fn many_wildcards_do_not_take_exponential_time() {
        assert!(!matches(&format!("{}b", "**a".repeat(40)), Dialect::Class, &format!("L{};", "a".repeat(200))));
    }
}
