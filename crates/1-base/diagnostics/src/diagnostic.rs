//! Errors, warnings and notes that may point into a text file.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

/// A text that diagnostics can point into.
#[derive(PartialEq, Eq, Debug)]
pub struct Source {
    name: String,
    text: String,
}

impl Source {
    /// `name` is what messages call the text: a path, or `app.jar!/META-INF/proguard/app.pro`.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Arc<Self> {
        Arc::new(Self { name: name.into(), text: text.into() })
    }

    /// What messages call the text.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The whole text.
    pub fn text(&self) -> &str {
        &self.text
    }
}

/// A stretch of a [`Source`]. It displays as `name:line`.
#[derive(Clone, PartialEq, Eq)]
pub struct Span {
    source: Arc<Source>,
    range: Range<usize>,
}

impl Span {
    /// The bytes `range` of `source`, cut back to whole characters of the text.
    pub fn new(source: &Arc<Source>, range: Range<usize>) -> Self {
        let end = source.text.floor_char_boundary(range.end);
        Self { source: Arc::clone(source), range: source.text.floor_char_boundary(range.start.min(end))..end }
    }

    /// The text that this is a stretch of.
    pub fn source(&self) -> &Arc<Source> {
        &self.source
    }

    /// The line on which the stretch starts, counted from 1.
    pub fn line(&self) -> usize {
        1 + self.source.text[..self.range.start].matches('\n').count()
    }

    /// The stretch itself.
    pub fn text(&self) -> &str {
        &self.source.text[self.range.clone()]
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.source.name, self.line())
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// How much a diagnostic matters.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
#[non_exhaustive]
pub enum Severity {
    /// Worth knowing.
    Note,
    /// The output may not be what the user wants.
    Warning,
    /// The work cannot go on.
    Error,
}

/// A message for the user. It displays with its file, its line and a caret, if it has a span.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Diagnostic {
    /// How much it matters.
    pub severity: Severity,
    /// What is the matter, starting in lower case.
    pub message: String,
    /// Where.
    pub span: Option<Span>,
    /// What the user can do about it.
    pub help: Option<String>,
}

impl Diagnostic {
    /// An error.
    pub fn error(message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, message: message.into(), span: None, help: None }
    }

    /// A warning.
    pub fn warning(message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(message) }
    }

    /// A note.
    pub fn note(message: impl Into<String>) -> Self {
        Self { severity: Severity::Note, ..Self::error(message) }
    }

    /// Points at the place.
    pub fn at(self, span: Span) -> Self {
        Self { span: Some(span), ..self }
    }

    /// Says what the user can do.
    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// The displayed form, with a terminal's colour codes.
    pub fn styled(&self) -> String {
        self.render(&Renderer::styled())
    }

    fn render(&self, renderer: &Renderer) -> String {
        let level = match self.severity {
            Severity::Note => Level::NOTE,
            Severity::Warning => Level::WARNING,
            Severity::Error => Level::ERROR,
        };
        let mut group = Group::with_title(level.primary_title(&self.message));
        if let Some(Span { source, range }) = &self.span {
            let snippet = Snippet::source(&source.text).path(&source.name);
            group = group.element(snippet.annotation(AnnotationKind::Primary.span(range.clone())));
        }
        if let Some(help) = &self.help {
            group = group.element(Level::HELP.message(help));
        }
        renderer.render(&[group])
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(&Renderer::plain()))
    }
}

impl std::error::Error for Diagnostic {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_located_error_shows_file_line_and_caret() {
        let source = Source::new("app.pro", "-dontwarn\n-keep klass A\n");
        let text = Diagnostic::error("expected `class`").at(Span::new(&source, 16..21)).to_string();
        assert_eq!(text, "error: expected `class`\n --> app.pro:2:7\n  |\n2 | -keep klass A\n  |       ^^^^^");
    }
}
