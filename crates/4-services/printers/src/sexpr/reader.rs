//! Splits text into words and nested lists, and walks those with located errors. Nothing here recurses.

use std::ops::Range;
use std::sync::Arc;

use jarpress_diagnostics::{Diagnostic, Source, Span};
use jarpress_names::Symbol;

use super::words;

pub(super) type Parsed<T> = Result<T, Diagnostic>;

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Bare,
    Quoted,
    List,
}

struct Node {
    shape: Shape,
    range: Range<usize>,
    /// The index of the first node that is not inside this one.
    end: usize,
}

/// The nodes of a text, each before those inside it.
pub(super) struct Tree {
    source: Arc<Source>,
    nodes: Vec<Node>,
}

impl Tree {
    pub(super) fn read(source: &Arc<Source>) -> Parsed<Self> {
        let text = source.text();
        let error = |message: &str, at: usize| Diagnostic::error(message).at(Span::new(source, at..at + 1));
        let mut nodes = vec![Node { shape: Shape::List, range: 0..text.len(), end: 0 }];
        let mut open: Vec<usize> = Vec::new();
        let mut rest = text.trim_start_matches('\u{feff}').trim_start();
        while let Some(first) = rest.bytes().next() {
            let start = text.len() - rest.len();
            let (shape, length) = match first {
                b';' => (None, rest.find('\n').unwrap_or(rest.len())),
                b'(' => {
                    open.push(nodes.len());
                    (Some(Shape::List), 1)
                }
                b')' => {
                    let list = open.pop().ok_or_else(|| error("this `)` closes nothing", start))?;
                    (nodes[list].range.end, nodes[list].end) = (start + 1, nodes.len());
                    (None, 1)
                }
                b'"' => {
                    (Some(Shape::Quoted), quoted_length(rest).ok_or_else(|| error("this string does not end", start))?)
                }
                _ => {
                    let ends_word = |char: char| char.is_whitespace() || matches!(char, '(' | ')' | '"');
                    (Some(Shape::Bare), rest.find(ends_word).unwrap_or(rest.len()))
                }
            };
            if let Some(shape) = shape {
                nodes.push(Node { shape, range: start..start + length, end: nodes.len() + 1 });
            }
            rest = rest[length..].trim_start();
        }
        if let Some(list) = open.pop() {
            return Err(error("this `(` is never closed", nodes[list].range.start));
        }
        nodes[0].end = nodes.len();
        Ok(Self { source: Arc::clone(source), nodes })
    }

    /// The items at the top level.
    pub(super) fn items(&self) -> Items<'_> {
        Items { list: Item { tree: self, index: 0 }, next: 1 }
    }
}

/// The length of the string at the start of `text`, with its quotes, if it ends on its line.
fn quoted_length(text: &str) -> Option<usize> {
    let mut bytes = text.bytes().enumerate().skip(1);
    loop {
        match bytes.next()? {
            (index, b'"') => return Some(index + 1),
            (_, b'\n') => return None,
            (_, b'\\') => _ = bytes.next(),
            _ => {}
        }
    }
}

/// A word, a string or a list.
#[derive(Clone, Copy)]
pub(super) struct Item<'t> {
    tree: &'t Tree,
    index: usize,
}

impl<'t> Item<'t> {
    fn node(self) -> &'t Node {
        &self.tree.nodes[self.index]
    }

    fn text(self) -> &'t str {
        &self.tree.source.text()[self.node().range.clone()]
    }

    /// An error that points here. Of a list, it shows only the first line.
    pub(super) fn error(self, message: impl Into<String>) -> Diagnostic {
        let (start, length) = (self.node().range.start, self.text().lines().next().map_or(0, str::len));
        Diagnostic::error(message).at(Span::new(&self.tree.source, start..start + length))
    }

    pub(super) fn expected(self, what: &str) -> Diagnostic {
        self.error(format!("expected {what}"))
    }

    /// The text, if this is a word without quotes.
    pub(super) fn as_word(self) -> Option<&'t str> {
        (self.node().shape == Shape::Bare).then(|| self.text())
    }

    pub(super) fn as_list(self) -> Option<Items<'t>> {
        (self.node().shape == Shape::List).then_some(Items { list: self, next: self.index + 1 })
    }

    pub(super) fn is_quoted(self) -> bool {
        self.node().shape == Shape::Quoted
    }

    /// A word or a string.
    pub(super) fn name(self, what: &str) -> Parsed<Symbol> {
        match self.node().shape {
            Shape::Bare => Ok(Symbol::new(self.text())),
            Shape::Quoted => words::unescape(&self.text()[1..self.text().len() - 1]).ok_or_else(|| {
                self.error("the string has a bad escape").with_help(r#"the escapes are \", \\, \n, \t and \u{HEX}"#)
            }),
            Shape::List => Err(self.expected(what)),
        }
    }

    /// A list that starts with a word: that word, and the rest.
    pub(super) fn form(self, what: &str) -> Parsed<(&'t str, Items<'t>)> {
        let mut items = self.as_list().ok_or_else(|| self.expected(what))?;
        Ok((items.word(what)?, items))
    }
}

/// What is left of a list.
#[derive(Clone)]
pub(super) struct Items<'t> {
    list: Item<'t>,
    next: usize,
}

impl<'t> Iterator for Items<'t> {
    type Item = Item<'t>;

    fn next(&mut self) -> Option<Item<'t>> {
        let item = (self.next < self.list.node().end).then_some(Item { index: self.next, ..self.list })?;
        self.next = item.node().end;
        Some(item)
    }
}

impl<'t> Items<'t> {
    pub(super) fn item(&mut self, what: &str) -> Parsed<Item<'t>> {
        self.next().ok_or_else(|| {
            let end = self.list.node().range.end;
            let closing = Span::new(&self.list.tree.source, end.saturating_sub(1)..end);
            Diagnostic::error(format!("expected {what} before this `)`")).at(closing)
        })
    }

    pub(super) fn word(&mut self, what: &str) -> Parsed<&'t str> {
        self.word_as(what, Some)
    }

    /// A word that `parse` understands.
    pub(super) fn word_as<T>(&mut self, what: &str, parse: impl FnOnce(&'t str) -> Option<T>) -> Parsed<T> {
        let item = self.item(what)?;
        item.as_word().and_then(parse).ok_or_else(|| item.expected(what))
    }

    pub(super) fn list(&mut self, what: &str) -> Parsed<Self> {
        let item = self.item(what)?;
        item.as_list().ok_or_else(|| item.expected(what))
    }

    pub(super) fn name(&mut self, what: &str) -> Parsed<Symbol> {
        self.item(what)?.name(what)
    }

    /// Takes the next item if it is a list that starts with `keyword`, and returns the rest of that list.
    pub(super) fn optional(&mut self, keyword: &str) -> Option<Self> {
        let mut after = self.clone();
        let mut items = after.next()?.as_list()?;
        (items.next()?.as_word()? == keyword).then(|| *self = after)?;
        Some(items)
    }

    pub(super) fn end(mut self) -> Parsed<()> {
        self.next().map_or(Ok(()), |item| Err(item.expected("`)`")))
    }
}
