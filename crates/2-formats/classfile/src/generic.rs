//! The classes that a generic signature names (JVMS 4.7.9.1), for classes, methods and fields alike.
//!
//! The JVM does not check signatures, and compilers have written broken ones. A signature that is malformed, or nested
//! more than 255 levels deep, names no class and is left as it is.
//!
//! ```
//! use jarpress_classfile::generic;
//! use jarpress_names::{Symbol, Type};
//!
//! let signature = Symbol::new("Lshop/Cart<TT;>.Line;");
//! assert!(generic::classes(signature).eq([Type::class("shop/Cart"), Type::class("shop/Cart$Line")]));
//!
//! let renamed = generic::map_classes(signature, |class| match class.internal_name() {
//!     b"shop/Cart" => Type::class("a"),
//!     _ => Type::class("a$b"),
//! });
//! assert_eq!(renamed, "La<TT;>.b;");
//! ```

mod tree;

use std::ops::Range;

use jarpress_names::{Symbol, Type};

pub use self::tree::{GenericMethod, GenericType, Variance};

const MAX_DEPTH: usize = 255;

/// Each mention of a class, in order. `Outer<T>.Inner` mentions both `Outer` and `Outer$Inner`.
pub fn classes(signature: Symbol) -> impl Iterator<Item = Type> {
    mentions(signature.as_bytes()).into_iter().map(|mention| mention.class)
}

/// The signature with `map` applied to each class. `map` must return a class.
///
/// Reflection finds `Outer<T>.Inner` under the name `Outer$Inner`. If the new names are not related like that, the
/// inner class is named in full, without its outer class and that one's type arguments.
pub fn map_classes(signature: Symbol, mut map: impl FnMut(Type) -> Type) -> Symbol {
    let text = signature.as_bytes();
    let mentions = mentions(text);
    let mapped: Vec<Type> = mentions.iter().map(|mention| map(mention.class)).collect();
    if mentions.iter().map(|mention| &mention.class).eq(&mapped) {
        return signature;
    }
    let mut output = Vec::with_capacity(text.len());
    let mut copied = 0;
    // For each mention, where the outermost name of its chain starts in the output.
    let mut chain_starts = Vec::with_capacity(mentions.len());
    for (mention, class) in mentions.iter().zip(&mapped) {
        output.extend_from_slice(&text[copied..mention.name.start]);
        copied = mention.name.end;
        let chain_start = mention.outer.map_or(output.len(), |outer| chain_starts[outer]);
        chain_starts.push(chain_start);
        if let Some(simple_name) = mention.outer.and_then(|outer| name_within(*class, mapped[outer])) {
            output.extend_from_slice(simple_name);
        } else {
            output.truncate(chain_start);
            output.extend_from_slice(class.internal_name());
        }
    }
    output.extend_from_slice(&text[copied..]);
    Symbol::from_bytes(&output)
}

/// The signature without the type arguments of the classes for which `is_raw` holds.
///
/// ```
/// # use jarpress_names::{Symbol, Type};
/// let erased = jarpress_classfile::generic::erase_arguments(Symbol::new("La<Lb<Lb<TT;>;>;>;"), |it| it == Type::class("b"));
/// assert_eq!(erased, "La<Lb;>;");
/// ```
pub fn erase_arguments(signature: Symbol, is_raw: impl Fn(Type) -> bool) -> Symbol {
    let text = signature.as_bytes();
    let (mut output, mut copied) = (Vec::new(), 0);
    for Mention { class, name, .. } in mentions(text) {
        if name.end > copied && text[name.end] == b'<' && is_raw(class) {
            output.extend_from_slice(&text[copied..name.end]);
            copied = end_of_brackets(text, name.end);
        }
    }
    output.extend_from_slice(&text[copied..]);
    if copied == 0 { signature } else { Symbol::from_bytes(&output) }
}

/// A class's signature with other supertypes. Those that it had keep their type arguments, and the others are raw.
/// `None` if nothing generic is left.
///
/// ```
/// # use jarpress_names::{Symbol, Type};
/// let old = Symbol::new("<T:La;>Lb<TT;>;Lc<TT;>;");
/// let new = jarpress_classfile::generic::with_supertypes(old, ["d", "c"].map(Type::class));
/// assert_eq!(new.unwrap(), "<T:La;>Ld;Lc<TT;>;");
/// ```
pub fn with_supertypes(signature: Symbol, supertypes: impl IntoIterator<Item = Type>) -> Option<Symbol> {
    let text = signature.as_bytes();
    let start = if text.starts_with(b"<") { end_of_brackets(text, 0) } else { 0 };
    let mut parser = Parser { text, at: start, mentions: Vec::new() };
    let mut old: Vec<(Type, &[u8])> = Vec::new();
    while parser.peek().is_some() {
        let (from, mut named) = (parser.at, parser.mentions.len());
        parser.ty(0)?;
        while let Some(inner) = parser.mentions.iter().position(|mention| mention.outer == Some(named)) {
            named = inner;
        }
        old.push((parser.mentions.get(named)?.class, &text[from..parser.at]));
    }
    let mut output = text[..start].to_vec();
    for supertype in supertypes {
        output.extend_from_slice(old.iter().find(|(ty, _)| *ty == supertype).map_or(supertype.descriptor(), |it| it.1));
    }
    output.contains(&b'<').then(|| Symbol::from_bytes(&output))
}

/// The position after the `>` that closes the `<` at `start`.
fn end_of_brackets(text: &[u8], start: usize) -> usize {
    let mut depth = 0;
    let is_last = |&byte: &u8| {
        depth += i32::from(byte == b'<') - i32::from(byte == b'>');
        depth == 0
    };
    text[start..].iter().position(is_last).map_or(text.len(), |last| start + last + 1)
}

fn name_within(inner: Type, outer: Type) -> Option<&'static [u8]> {
    let name = inner.internal_name().strip_prefix(outer.internal_name())?.strip_prefix(b"$")?;
    (!name.is_empty() && !name.contains(&b'/')).then_some(name)
}

struct Mention {
    class: Type,
    /// Where the name stands: a simple name if there is an `outer` mention, and else a full one.
    name: Range<usize>,
    outer: Option<usize>,
}

fn mentions(text: &[u8]) -> Vec<Mention> {
    let mut parser = Parser { text, at: 0, mentions: Vec::new() };
    parser.signature().map(|()| parser.mentions).unwrap_or_default()
}

/// Each rule returns `None` if the text is malformed.
struct Parser<'a> {
    text: &'a [u8],
    at: usize,
    mentions: Vec<Mention>,
}

impl Parser<'_> {
    fn peek(&self) -> Option<u8> {
        self.text.get(self.at).copied()
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    fn name(&mut self) -> Option<Range<usize>> {
        let start = self.at;
        self.at += self.text[start..].iter().position(|byte| b".;[<>:".contains(byte))?;
        (self.at > start).then_some(start..self.at)
    }

    fn signature(&mut self) -> Option<()> {
        if self.eat(b'<') {
            while !self.eat(b'>') {
                self.type_parameter()?;
            }
        }
        if self.eat(b'(') {
            while !self.eat(b')') {
                self.ty(0)?;
            }
        }
        // A field's type; or a superclass and interfaces; or a result and thrown types.
        self.ty(0)?;
        while self.peek().is_some() {
            self.eat(b'^');
            self.ty(0)?;
        }
        Some(())
    }

    fn type_parameter(&mut self) -> Option<()> {
        self.name()?;
        self.eat(b':').then_some(())?;
        if !matches!(self.peek()?, b':' | b'>') {
            self.ty(0)?;
        }
        while self.eat(b':') {
            self.ty(0)?;
        }
        Some(())
    }

    fn ty(&mut self, depth: usize) -> Option<()> {
        while self.eat(b'[') {}
        let letter = self.peek()?;
        self.at += 1;
        match letter {
            b'B' | b'C' | b'D' | b'F' | b'I' | b'J' | b'S' | b'Z' | b'V' => return Some(()),
            b'T' => _ = self.name()?,
            b'L' => self.class_type(depth)?,
            _ => return None,
        }
        self.eat(b';').then_some(())
    }

    fn class_type(&mut self, depth: usize) -> Option<()> {
        let mut outer: Option<usize> = None;
        for depth in depth..MAX_DEPTH {
            let name = self.name()?;
            let written = &self.text[name.clone()];
            let class = match outer {
                None => Type::from_internal_name(written),
                Some(outer) => {
                    Type::from_internal_name(&[self.mentions[outer].class.internal_name(), b"$", written].concat())
                }
            };
            self.mentions.push(Mention { class: class.ok()?, name, outer });
            outer = Some(self.mentions.len() - 1);
            if self.eat(b'<') {
                while !self.eat(b'>') {
                    self.type_argument(depth + 1)?;
                }
            }
            if !self.eat(b'.') {
                return Some(());
            }
        }
        None
    }

    fn type_argument(&mut self, depth: usize) -> Option<()> {
        if self.eat(b'*') {
            return Some(());
        }
        self.at += usize::from(matches!(self.peek()?, b'+' | b'-'));
        self.ty(depth)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn renamed(signature: &str, renames: &[(&str, &str)]) -> String {
        let map = |class| renames.iter().find(|it| Type::class(it.0) == class).map_or(class, |it| Type::class(it.1));
        map_classes(Symbol::new(signature), map).to_string()
    }

    #[test]
    fn type_variables_are_not_classes() {
        let signature = "<L:LA;LA::LA;:LB<-[LA;*>;>(TLA;[I)TL;^LA;^TL;";
        assert_eq!(renamed(signature, &[("A", "p/X")]), "<L:Lp/X;LA::Lp/X;:LB<-[Lp/X;*>;>(TLA;[I)TL;^Lp/X;^TL;");
    }

    #[test]
    fn an_inner_class_that_leaves_its_outer_name_is_written_in_full() {
        let signature = "LL<LA<LS;>.B<LS;>.C;>;";
        assert_eq!(renamed(signature, &[("A$B", "x"), ("A$B$C", "x$y"), ("S", "s")]), "LL<Lx<Ls;>.y;>;");
        assert_eq!(renamed(signature, &[("A$B$C", "z")]), "LL<Lz;>;");
        assert_eq!(renamed(signature, &[("A", "a")]), "LL<LA$B<LS;>.C;>;");
    }

    #[test]
    fn a_malformed_signature_is_left_alone() {
        let deep = format!("{}LA;{}", "LA<".repeat(5000), ">;".repeat(5000));
        for bad in ["", "LA", "LA;x", "LA<LA;;", "(LA;", "<T>LA;", "LA.;", &deep] {
            assert_eq!(renamed(bad, &[("A", "B")]), bad);
            assert_eq!(classes(Symbol::new(bad)).count(), 0);
        }
    }
}
