//! The parser's top level: options, includes and keep rules.

mod class_spec;
mod paths;
mod scanner;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jarpress_diagnostics::{Diagnostic, Source, Span};

use self::scanner::{Scanner, Word};
use crate::configuration::options::{self, Skipped, Syntax};
use crate::filter::{NameList, NameListItem};
use crate::pattern::{Dialect, Numbering, Pattern};
use crate::spec::{Action, ClassSpec, KeepKind, Modifiers, Rule};
use crate::{Configuration, Destination, JarGroup, KotlinNullChecks, OptionInfo, OptionUse, Support};

const MAX_INCLUDE_DEPTH: usize = 32;
/// A few files that each include the next twice would otherwise take for ever.
const MAX_INCLUDES: usize = 10_000;
/// Starts the comment over a block of recorded rules.
const RECORDED: &str = "# Recorded: ";

type Result<T> = std::result::Result<T, Diagnostic>;

/// Who wrote the rules.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    User,
    /// The author of an input jar.
    Embedded,
}

pub(crate) fn parse(configuration: &mut Configuration, source: Arc<Source>, origin: Origin) -> Result<()> {
    Parser::new(&source, origin, PathBuf::new(), 0, &mut 0).options(configuration)
}

pub(crate) fn parse_file(configuration: &mut Configuration, path: &Path) -> Result<()> {
    Parser::new(&read(path, configuration)?, Origin::User, directory_of(path), 0, &mut 0).options(configuration)
}

/// The text of a file that a user has saved: UTF-8, or what its byte order mark says.
pub fn decode_text(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

fn read(path: &Path, configuration: &mut Configuration) -> Result<Arc<Source>> {
    let name = path.display().to_string();
    configuration.files.push(path.to_owned());
    match std::fs::read(path) {
        Ok(bytes) => Ok(Source::new(name, decode_text(&bytes))),
        Err(error) => Err(Diagnostic::error(format!("cannot read the rule file {name}: {error}"))),
    }
}

fn directory_of(file: &Path) -> PathBuf {
    file.parent().map(Path::to_path_buf).unwrap_or_default()
}

struct Parser<'a> {
    scanner: Scanner<'a>,
    origin: Origin,
    base_directory: PathBuf,
    include_depth: usize,
    include_count: &'a mut usize,
    /// Whether the current rule is in a block that `jarpress record` wrote.
    is_recorded: bool,
    /// Of the wildcards in the current rule.
    numbering: Numbering,
}

type Modifier = (&'static str, fn(&mut Modifiers));

/// The last six are R8's. Each either permits a change that we need not make, or is our default.
const MODIFIERS: &[Modifier] = &[
    ("allowshrinking", |modifiers| modifiers.allow_shrinking = true),
    ("allowoptimization", |modifiers| modifiers.allow_optimization = true),
    ("allowobfuscation", |modifiers| modifiers.allow_obfuscation = true),
    ("allowaccessmodification", |modifiers| modifiers.allow_access_modification = true),
    ("disallowaccessmodification", |modifiers| modifiers.allow_access_modification = false),
    ("allowrepackage", |modifiers| modifiers.allow_repackage = true),
    ("includedescriptorclasses", |modifiers| modifiers.include_descriptor_classes = true),
    ("includecode", |modifiers| modifiers.include_code = true),
    ("allowfinalmodification", |_| {}),
    ("disallowfinalmodification", |_| {}),
    ("allowpermittedsubclassesremoval", |_| {}),
    ("allowannotationremoval", |_| {}),
    ("allowcodereplacement", |_| {}),
    ("disallowcodereplacement", |_| {}),
];

impl<'a> Parser<'a> {
    fn new(
        source: &'a Arc<Source>,
        origin: Origin,
        base_directory: PathBuf,
        include_depth: usize,
        include_count: &'a mut usize,
    ) -> Self {
        let (scanner, numbering) = (Scanner::new(source), Numbering::default());
        Self { scanner, origin, base_directory, include_depth, include_count, is_recorded: false, numbering }
    }

    fn options(mut self, configuration: &mut Configuration) -> Result<()> {
        while !self.scanner.is_at_end() {
            self.numbering = Numbering::default();
            self.follow_recorded_blocks();
            let start = self.scanner.position();
            let (option, span) = self.option_name()?;
            let is_embedded = self.origin == Origin::Embedded;
            if is_embedded && !option.is_embeddable {
                self.arguments(option.syntax, &span, &mut Configuration::default())?;
                let message = format!("`-{}` is left out, since rules inside a jar may not use it", option.name());
                configuration.diagnostics.push(Diagnostic::warning(message).at(span));
            } else if let Support::Refused(reason) = option.support() {
                return Err(Diagnostic::error(format!("`-{}` is not supported", option.name()))
                    .at(span)
                    .with_help(reason));
            } else {
                self.arguments(option.syntax, &span, configuration)?;
                let text = self.scanner.span_from(start);
                let base_directory = option.syntax.names_files().then(|| self.base_directory.clone());
                configuration.uses.push(OptionUse { option, span, text, is_embedded, base_directory });
            }
        }
        Ok(())
    }

    /// A block starts with its heading, and has an option on each line.
    fn follow_recorded_blocks(&mut self) {
        let gap = self.scanner.skipped();
        let has_heading = gap.trim_end().lines().next_back().is_some_and(|line| line.contains(RECORDED));
        self.is_recorded = has_heading || self.is_recorded && gap.matches('\n').count() <= 1;
    }

    fn option_name(&mut self) -> Result<(&'static OptionInfo, Span)> {
        let start = self.scanner.position();
        let written = if self.scanner.eat('@') {
            Word { text: "-include", span: self.scanner.span_from(start) }
        } else if self.scanner.is_at('-') {
            self.scanner.word("an option")?
        } else {
            return Err(self.scanner.expected("an option such as `-keep`"));
        };
        let option = look_up(&written, "option", "-", OptionInfo::all(), OptionInfo::name)?;
        Ok((option, written.span))
    }

    fn arguments(&mut self, syntax: Syntax, span: &Span, configuration: &mut Configuration) -> Result<()> {
        match syntax {
            Syntax::Flag(set) => set(configuration),
            Syntax::ClassFilter(slot) => slot(configuration).0.push(self.optional_filter(Dialect::Class)?),
            Syntax::FileFilter(slot) => slot(configuration).0.push(self.optional_filter(Dialect::File)?),
            Syntax::File(slot) => *slot(configuration) = Some(self.file(configuration)?.0),
            Syntax::Report(slot) if self.scanner.is_at_option() => {
                *slot(configuration) = Some(Destination::StandardOutput)
            }
            Syntax::Report(slot) => *slot(configuration) = Some(Destination::File(self.file(configuration)?.0)),
            Syntax::Text(set) if self.scanner.is_at_option() => set(configuration, String::new()),
            Syntax::Text(set) => set(configuration, self.scanner.word("a name")?.text.to_owned()),
            Syntax::Keep { kind, allow_shrinking } => {
                configuration.rules.push(self.keep_rule(kind, allow_shrinking, span)?)
            }
            Syntax::Spec(action) => configuration.rules.push(self.rule(action, span)?),
            Syntax::If => configuration.rules.push(self.conditional_rule(span)?),
            Syntax::Include => self.include(configuration)?,
            Syntax::BaseDirectory => self.base_directory = self.file(configuration)?.0,
            Syntax::InJars => {
                let entries = self.class_path(configuration)?;
                match configuration.jar_groups.last_mut() {
                    Some(group) if group.outputs.is_empty() => group.inputs.extend(entries),
                    _ => configuration.jar_groups.push(JarGroup { inputs: entries, outputs: Vec::new() }),
                }
            }
            Syntax::OutJars => {
                let entries = self.class_path(configuration)?;
                match configuration.jar_groups.last_mut() {
                    Some(group) => group.outputs.extend(entries),
                    None if self.origin == Origin::Embedded => {}
                    None => return Err(Diagnostic::error("`-outjars` must follow an `-injars`").at(span.clone())),
                }
            }
            Syntax::LibraryJars => {
                let entries = self.class_path(configuration)?;
                configuration.libraries.extend(entries);
            }
            Syntax::Target => {
                let word = self.scanner.word("a Java release")?;
                let release = word.text.strip_prefix("1.").unwrap_or(word.text).trim_end_matches(".0").parse();
                configuration.target =
                    Some(release.map_err(|_| word.error("expected a release such as `1.8` or `17`"))?);
            }
            Syntax::OptimizationPasses => {
                let word = self.scanner.word("a number")?;
                let count = word.text.parse().map_err(|_| word.error("expected a number of rounds, from 1 up"))?;
                configuration.optimization_passes = Some(count);
            }
            Syntax::KotlinNullChecks => {
                use KotlinNullChecks::{Keep, Remove, RemoveMessage};
                let mode =
                    self.scanner.eat_one_of(&[("keep", Keep), ("remove_message", RemoveMessage), ("remove", Remove)]);
                configuration.kotlin_null_checks = Some(mode.unwrap_or(RemoveMessage));
            }
            Syntax::Skip(arguments) => self.skip(arguments)?,
        }
        Ok(())
    }

    fn skip(&mut self, arguments: Skipped) -> Result<()> {
        match arguments {
            Skipped::Nothing => Ok(()),
            Skipped::Word => self.scanner.word("a value").map(drop),
            Skipped::OptionalFile if self.scanner.is_at_option() => Ok(()),
            Skipped::OptionalFile => self.scanner.file_name(false).map(drop),
            Skipped::Filter => self.optional_filter(Dialect::File).map(drop),
            Skipped::Spec => self.class_spec(true).map(drop),
            Skipped::WordAndOptionalSpec => {
                self.scanner.word("a value")?;
                if self.scanner.is_at_end() || self.scanner.is_at('-') { Ok(()) } else { self.skip(Skipped::Spec) }
            }
        }
    }

    fn include(&mut self, configuration: &mut Configuration) -> Result<()> {
        let (path, span) = self.file(configuration)?;
        if self.origin == Origin::Embedded {
            return Ok(());
        }
        *self.include_count += 1;
        if self.include_depth == MAX_INCLUDE_DEPTH || *self.include_count > MAX_INCLUDES {
            let message = format!("includes nest over {MAX_INCLUDE_DEPTH} deep, or number over {MAX_INCLUDES}");
            return Err(Diagnostic::error(message).at(span).with_help("does this file include itself?"));
        }
        let source = read(&path, configuration).map_err(|error| error.at(span))?;
        Parser::new(&source, self.origin, directory_of(&path), self.include_depth + 1, self.include_count)
            .options(configuration)
    }

    fn conditional_rule(&mut self, span: &Span) -> Result<Rule> {
        let condition: ClassSpec = self.class_spec(false)?;
        let not_a_keep = self.scanner.expected("the keep option that `-if` guards");
        match self.option_name().map(|(option, _)| option.syntax) {
            Ok(Syntax::Keep { kind, allow_shrinking }) => {
                Ok(Rule { condition: Some(condition), ..self.keep_rule(kind, allow_shrinking, span)? })
            }
            _ => Err(not_a_keep),
        }
    }

    fn keep_rule(&mut self, kind: KeepKind, allow_shrinking: bool, span: &Span) -> Result<Rule> {
        let mut modifiers = Modifiers { allow_shrinking, ..Modifiers::default() };
        while self.scanner.eat(',') {
            let (_, set) = look_up(&self.scanner.word("a modifier")?, "modifier", "", MODIFIERS, |&(name, _)| name)?;
            set(&mut modifiers);
        }
        self.rule(Action::Keep(kind, modifiers), span)
    }

    fn rule(&mut self, action: Action, span: &Span) -> Result<Rule> {
        let spec = self.class_spec(matches!(action, Action::AssumeNoSideEffects | Action::AssumeValues))?;
        let (captures, is_embedded) = (self.numbering.captures(), self.origin == Origin::Embedded);
        Ok(Rule {
            span: span.clone(),
            action,
            condition: None,
            spec,
            captures,
            is_embedded,
            is_recorded: self.is_recorded,
            holds_for_library_class: false,
        })
    }

    fn optional_filter(&mut self, dialect: Dialect) -> Result<NameList> {
        if self.scanner.is_at_option() {
            Ok(NameList(Vec::new()))
        } else {
            self.name_list(dialect, |word| Ok(word.text.to_owned()))
        }
    }

    /// `spell` checks or expands each name before it becomes a pattern.
    fn name_list(&mut self, dialect: Dialect, spell: impl Fn(&Word) -> Result<String>) -> Result<NameList> {
        let mut items = Vec::new();
        loop {
            if self.scanner.is_at('-') {
                return Err(self.scanner.expected("a name"));
            }
            let is_negated = self.scanner.eat('!');
            let mut word = self.scanner.word("a name")?;
            let negation_in_quotes = word.text.strip_prefix('!');
            word.text = negation_in_quotes.unwrap_or(word.text);
            let pattern =
                Pattern::parse(&spell(&word)?, dialect, &mut self.numbering).map_err(|why| word.error(why))?;
            items.push(NameListItem { is_negated: is_negated || negation_in_quotes.is_some(), pattern });
            if !self.scanner.eat(',') {
                return Ok(NameList(items));
            }
        }
    }
}

/// Finds the option or modifier that `written` spells or abbreviates.
fn look_up<T>(
    written: &Word,
    what: &str,
    prefix: &str,
    known: &'static [T],
    name: impl Fn(&T) -> &'static str,
) -> Result<&'static T> {
    let text = written.text.strip_prefix(prefix).unwrap_or(written.text);
    match options::expand(text, known, |item| name(item))[..] {
        [item] => Ok(item),
        [] => {
            let error = written.error(format!("unknown {what} `{}`", written.text));
            let distances =
                known.iter().map(|item| (strsim::osa_distance(&text.to_lowercase(), name(item)), name(item)));
            Err(match distances.min() {
                Some((..=2, closest)) => error.with_help(format!("did you mean `{prefix}{closest}`?")),
                _ => error,
            })
        }
        [first, second, ..] => Err(written
            .error(format!("`{}` is short for more than one {what}", written.text))
            .with_help(format!("write it out, as in `{prefix}{}` or `{prefix}{}`", name(first), name(second)))),
    }
}

impl Configuration {
    /// Adds a rule file, and the files that it includes.
    pub fn add_file(&mut self, path: &Path) -> Result<()> {
        parse_file(self, path)
    }

    /// Adds rules that are in no file. Messages call them `name`, and paths in them are relative to the working
    /// directory.
    pub fn add_text(&mut self, name: &str, text: &str) -> Result<()> {
        parse(self, Source::new(name, text), Origin::User)
    }

    /// Adds rules that an input jar ships; [`embedded_rule_files`](crate::embedded_rule_files) says which those are.
    ///
    /// A dependency may not name files, turn off a phase or change the whole build. Such options are left out with a
    /// warning.
    pub fn add_embedded(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        parse(self, Source::new(name, decode_text(bytes)), Origin::Embedded)
    }
}
