//! Parses the command lines of ProGuard and R8, the "peers", into [`Options`].
//!
//! Each is sorted into rules and into arguments of our own command line. So all of our options work beside the peers'.

mod r8;

use std::ffi::OsString;

use clap::builder::Resettable;
use clap::{CommandFactory, FromArgMatches};
use jarpress_diagnostics::Diagnostic;
use jarpress_rules::Peer;

pub(crate) use self::r8::help as r8_help;
use crate::input::rule_files;
use crate::{Arguments, Error, Options};

/// A parsed ProGuard or R8 command line.
#[derive(Debug)]
pub struct PeerCommand {
    /// The part that translates into jarpress's own arguments.
    pub arguments: Arguments,
    words: Sorted,
}

#[derive(Debug)]
struct Sorted {
    peer: Peer,
    own: Vec<OsString>,
    properties: Vec<(String, String)>,
    /// Pairs of a name for messages and a text of rules.
    rules: Vec<(&'static str, String)>,
    configuration_file: Option<OsString>,
    source_file: Option<String>,
    classes_only: bool,
    /// Why each ignored option is harmless.
    notes: Vec<Diagnostic>,
}

impl Sorted {
    /// `tool` is the start of the command line, as in `why NAME`. It is empty for a run that writes its output.
    fn new(peer: Peer, tool: &[OsString]) -> Self {
        Self {
            peer,
            own: [&["jarpress".into()], tool].concat(),
            properties: Vec::new(),
            rules: Vec::new(),
            configuration_file: None,
            source_file: None,
            classes_only: false,
            notes: Vec::new(),
        }
    }

    /// Takes `word` if it is `-Dname=value`, which a peer would get from its JVM.
    fn take_property(&mut self, word: &str) -> bool {
        let property = word.strip_prefix("-D").and_then(|it| it.split_once('='));
        self.properties.extend(property.map(|(name, value)| (name.to_owned(), value.to_owned())));
        property.is_some()
    }

    /// Takes an option of our own command line, and its value.
    fn take_own(&mut self, word: OsString, rest: &mut impl Iterator<Item = OsString>) {
        let name = word.to_str().and_then(|it| it.strip_prefix("--"));
        let has_value = name.is_some_and(|name| {
            let command = Arguments::command();
            let tool = self.own.get(1).and_then(|tool| command.find_subcommand(tool));
            let option = tool.unwrap_or(&command).get_arguments().find(|it| it.get_long() == Some(name));
            option.is_some_and(|it| it.get_action().takes_values() && !it.is_require_equals_set())
        });
        self.own.push(word);
        self.own.extend(rest.take(has_value.into()));
    }

    /// The rules may name the inputs and the outputs, so the arguments need not.
    fn into_command(self) -> Result<PeerCommand, clap::Error> {
        let command = Arguments::command().arg_required_else_help(false).mut_args(|it| it.required(false));
        let command = without_inputs(command).mut_subcommand("why", without_inputs);
        let command = command.mut_subcommand("bisect", without_inputs);
        let arguments = Arguments::from_arg_matches(&command.try_get_matches_from(&self.own)?)?;
        Ok(PeerCommand { arguments, words: self })
    }
}

/// Lets `command` do without inputs.
fn without_inputs(command: clap::Command) -> clap::Command {
    let optional = |inputs: clap::Arg| inputs.required(false).required_unless_present(Resettable::Reset);
    // `mut_arg` would move the argument, and so change the order of the positional ones.
    command.mut_args(|argument| if argument.get_id() == "inputs" { optional(argument) } else { argument })
}

impl PeerCommand {
    /// `jarpress proguard`: each word is a line of rules.
    pub fn proguard(words: Vec<OsString>) -> Result<Self, clap::Error> {
        Self::parse_proguard(&[], words)
    }

    /// `why NAME` or `bisect`, followed by `@FILE`, `proguard` or `r8`. Any other command line gives `None`.
    pub fn after_tool(words: &[OsString]) -> Option<Result<Self, clap::Error>> {
        let text = |position: usize| words.get(position).map(|word| word.to_string_lossy());
        let length = match (&*text(0)?, &*text(1)?) {
            ("why", name) if !name.starts_with('-') => 2,
            ("bisect", "--test") => 3,
            ("bisect", option) if option.starts_with("--test=") => 2,
            ("bisect", _) => 1,
            _ => return None,
        };
        let (tool, rest) = words.split_at_checked(length)?;
        match &*text(length)? {
            "proguard" => Some(Self::parse_proguard(tool, rest[1..].to_vec())),
            "r8" => Some(r8::parse(tool, rest[1..].to_vec())),
            file => file.starts_with('@').then(|| Self::parse_proguard(tool, rest.to_vec())),
        }
    }

    fn parse_proguard(tool: &[OsString], words: Vec<OsString>) -> Result<Self, clap::Error> {
        let (mut sorted, mut lines) = (Sorted::new(Peer::ProGuard, tool), String::new());
        let mut words = words.into_iter();
        while let Some(word) = words.next() {
            let text = word.to_string_lossy();
            if text.starts_with("--") || text == "-v" {
                sorted.take_own(word, &mut words);
            } else if !sorted.take_property(&text) {
                lines.extend([&text, "\n"]);
            }
        }
        sorted.rules.push(("command line", lines));
        sorted.into_command()
    }

    /// `jarpress r8`
    pub fn r8(words: Vec<OsString>) -> Result<Self, clap::Error> {
        r8::parse(&[], words)
    }

    /// Reads the rules, and sets the peer's defaults. `report` gets the notes on what is ignored.
    pub fn to_options(&self, report: impl Fn(Diagnostic)) -> Result<Options, Error> {
        let (mut options, words) = (self.arguments.to_options(), &self.words);
        options.rules.peer = Some(words.peer);
        options.rules.properties.extend(words.properties.iter().cloned());
        let mut rules = rule_files::read(&options)?;
        words.rules.iter().try_for_each(|(name, text)| rules.add_text(name, text))?;
        if let Some(text) = &words.source_file {
            rules.renaming.source_file = Some(text.clone());
        }
        if words.peer != Peer::ProGuard {
            rules.target = None;
            options.unpack = true;
        }
        if options.verbose || rules.verbose {
            words.notes.iter().cloned().for_each(report);
        }
        Ok(Options {
            // `--rename` also drops attributes, which ProGuard does only while it obfuscates.
            rename: options.rename || !(rules.dont_obfuscate && rules.keeps_attributes_widely()),
            trust_rules: true,
            refuse_missing_classes: true,
            classes_only: words.classes_only,
            configuration_file: words.configuration_file.clone().map(Into::into),
            rule_files: Vec::new(),
            rules,
            ..options
        })
    }
}
