//! Splits rule text on demand. What a word is depends on what the parser expects, so there is no token stream.

use std::ops::Range;
use std::sync::Arc;

use jarpress_diagnostics::{Diagnostic, Source, Span};

/// What separates the entries of a class path here. `;` does everywhere.
pub(super) const PATH_SEPARATOR: char = if cfg!(windows) { ';' } else { ':' };

pub(super) struct Scanner<'a> {
    source: &'a Arc<Source>,
    /// The start of the next token: blanks and comments are skipped eagerly.
    at: usize,
    previous_end: usize,
}

/// A word, a file name or a quoted text, without its quotes.
pub(super) struct Word<'a> {
    pub(super) text: &'a str,
    pub(super) span: Span,
}

impl Word<'_> {
    pub(super) fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self.span.clone())
    }
}

/// A byte order mark counts wherever it stands, since rule files get concatenated.
fn is_blank(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{feff}' | '\u{200b}')
}

fn is_line_break(character: char) -> bool {
    matches!(character, '\n' | '\r')
}

/// As in `C:\libs` or `C:/libs`.
pub(super) fn starts_with_drive(text: &str) -> bool {
    matches!(text.as_bytes(), [b'A'..=b'Z', b':', b'/' | b'\\', ..] | [b'a'..=b'z', b':', b'\\', ..])
}

fn ends_word(character: char) -> bool {
    is_blank(character) || "{}(),;=#'\"".contains(character)
}

impl<'a> Scanner<'a> {
    pub(super) fn new(source: &'a Arc<Source>) -> Self {
        let mut scanner = Self { source, at: 0, previous_end: 0 };
        scanner.advance(0);
        scanner
    }

    fn rest(&self) -> &'a str {
        &self.source.text()[self.at..]
    }

    fn advance(&mut self, length: usize) {
        self.at += length;
        self.previous_end = self.at;
        let mut rest = self.rest().trim_start_matches(is_blank);
        while rest.starts_with('#') {
            rest = rest.trim_start_matches(|character| !is_line_break(character)).trim_start_matches(is_blank);
        }
        self.at = self.source.text().len() - rest.len();
    }

    fn span(&self, range: Range<usize>) -> Span {
        Span::new(self.source, range)
    }

    pub(super) fn position(&self) -> usize {
        self.at
    }

    /// From `start` to the end of what was last consumed.
    pub(super) fn span_from(&self, start: usize) -> Span {
        self.span(start..self.previous_end)
    }

    /// The blanks and comments between what was last consumed and what comes next.
    pub(super) fn skipped(&self) -> &'a str {
        &self.source.text()[self.previous_end..self.at]
    }

    pub(super) fn is_at_end(&self) -> bool {
        self.rest().is_empty()
    }

    pub(super) fn is_at(&self, character: char) -> bool {
        self.rest().starts_with(character)
    }

    /// Whether the current option has no more arguments.
    pub(super) fn is_at_option(&self) -> bool {
        self.is_at_end() || self.is_at('-') || self.is_at('@')
    }

    /// The unquoted word that comes next; empty if something else does.
    pub(super) fn peek_word(&self) -> &'a str {
        self.rest().split(ends_word).next().unwrap_or_default()
    }

    pub(super) fn eat(&mut self, character: char) -> bool {
        self.is_at(character) && {
            self.advance(character.len_utf8());
            true
        }
    }

    pub(super) fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.peek_word() == keyword && {
            self.advance(keyword.len());
            true
        }
    }

    /// Consumes the next word if it is in the table.
    pub(super) fn eat_one_of<T: Copy>(&mut self, table: &[(&str, T)]) -> Option<T> {
        table.iter().find(|(keyword, _)| self.eat_keyword(keyword)).map(|&(_, value)| value)
    }

    pub(super) fn expect(&mut self, character: char) -> Result<(), Diagnostic> {
        if self.eat(character) { Ok(()) } else { Err(self.expected(&format!("`{character}`"))) }
    }

    pub(super) fn word(&mut self, what: &str) -> Result<Word<'a>, Diagnostic> {
        self.quoted_or(self.peek_word().len(), what)
    }

    /// An unquoted file name may hold spaces, but not in front of an option or a comment.
    pub(super) fn file_name(&mut self, in_class_path: bool) -> Result<Word<'a>, Diagnostic> {
        let rest = self.rest();
        let mut length = 0;
        for (index, character) in rest.char_indices() {
            let starts_something_else = index > length && "-#@".contains(character);
            let separates = character == PATH_SEPARATOR && !(index == 1 && starts_with_drive(rest));
            let is_delimiter = in_class_path && ("(),;".contains(character) || separates);
            if is_line_break(character) || starts_something_else || is_delimiter {
                break;
            }
            if !is_blank(character) {
                length = index + character.len_utf8();
            }
        }
        self.quoted_or(if self.is_at('-') { 0 } else { length }, "a file name")
    }

    fn quoted_or(&mut self, unquoted_length: usize, what: &str) -> Result<Word<'a>, Diagnostic> {
        let rest = self.rest();
        let (text, length) = match rest.chars().next() {
            Some(quote @ ('\'' | '"')) => {
                let inner = rest[1..].split(|character| character == quote || is_line_break(character)).next();
                let inner = inner.unwrap_or_default();
                if !rest[1 + inner.len()..].starts_with(quote) {
                    return Err(
                        Diagnostic::error("this quote is not closed on its line").at(self.span(self.at..self.at + 1))
                    );
                }
                (inner, inner.len() + 2)
            }
            Some(quote @ ('‘' | '’' | '“' | '”' | '„')) => {
                let error = Diagnostic::error("this is a typographic quote").with_help("write `'` or `\"`");
                return Err(error.at(self.span(self.at..self.at + quote.len_utf8())));
            }
            _ if unquoted_length == 0 => return Err(self.expected(what)),
            _ => (&rest[..unquoted_length], unquoted_length),
        };
        let word = Word { text, span: self.span(self.at..self.at + length) };
        if is_misencoded(text) {
            return Err(not_utf8(word.span));
        }
        self.advance(length);
        Ok(word)
    }

    /// The error for finding something other than `what`.
    pub(super) fn expected(&self, what: &str) -> Diagnostic {
        let Some(first) = self.rest().chars().next() else {
            let end = self.span(self.previous_end..self.previous_end);
            return Diagnostic::error(format!("expected {what}, but the rules end here")).at(end);
        };
        let found = self.span(self.at..self.at + self.peek_word().len().max(first.len_utf8()));
        if is_misencoded(found.text()) {
            return not_utf8(found);
        }
        Diagnostic::error(format!("expected {what}, found `{}`", found.text())).at(found)
    }
}

/// Decoding leaves U+FFFD for bytes that are not UTF-8, and UTF-16 without a byte order mark shows as NULs.
fn is_misencoded(text: &str) -> bool {
    text.contains(['\u{fffd}', '\0'])
}

fn not_utf8(span: Span) -> Diagnostic {
    Diagnostic::error("this text is not UTF-8").at(span).with_help("save the file as UTF-8")
}
