//! R8's command line for class files: the table of its options, and what jarpress makes of each.

use std::ffi::OsString;
use std::fmt::Display;

use clap::error::ErrorKind;
use jarpress_diagnostics::Diagnostic;
use jarpress_rules::{Peer, decode_text};

use super::{PeerCommand, Sorted};

#[derive(Clone, Copy)]
enum Meaning {
    /// The same as this option of ours, which has a value.
    Own(&'static str),
    /// The same as these rules.
    Rules(&'static str),
    Flag(fn(&mut Sorted)),
    ClassFile,
    ConfigurationOutput,
    SourceFileTemplate,
    MapDiagnostics,
    /// It is harmless to ignore, for this reason.
    Ignored(&'static str),
    /// It is an error, for this reason.
    Refused(&'static str),
}

const DEX: &str = "jarpress writes class files, not DEX; pass `--classfile`, and run D8 on the output";
const FOR_DEX: Meaning = Meaning::Refused("it is for DEX; give it to D8, and run that on the output of jarpress");
const FOR_ANDROID: Meaning = Meaning::Refused("jarpress does not build Android packages");
const AS_THEY_ARE: Meaning = Meaning::Ignored("assertions always stay as they are");
const ASSERTIONS: Meaning = Meaning::Refused("jarpress leaves assertions as they are; run `java` with `-ea` or `-da`");

const OPTIONS: &[(&str, Meaning)] = {
    use Meaning::{Flag, Ignored, Own, Refused, Rules};
    &[
        ("--classfile", Meaning::ClassFile),
        ("--output", Own("--output")),
        ("--lib", Own("--lib")),
        ("--classpath", Own("--lib")),
        ("--pg-conf", Own("--rules")),
        ("--pg-map-output", Own("--mapping")),
        ("--pg-conf-output", Meaning::ConfigurationOutput),
        ("--pg-compat", Flag(|sorted| sorted.peer = Peer::CompatibleR8)),
        ("--release", Flag(|_| {})),
        ("--debug", Rules("-dontoptimize -keepattributes SourceFile,SourceDebugExtension,LineNumberTable,Local*Table")),
        ("--no-tree-shaking", Rules("-dontshrink")),
        ("--no-minification", Rules("-dontobfuscate")),
        ("--no-data-resources", Flag(|sorted| sorted.classes_only = true)),
        ("--source-file-template", Meaning::SourceFileTemplate),
        ("--map-diagnostics", Meaning::MapDiagnostics),
        ("--thread-count", Own("--threads")),
        ("--no-desugaring", Ignored("jarpress never desugars")),
        ("--verbose-synthetic-names", Ignored("it names the classes that R8 makes up")),
        ("--force-passthrough-assertions", AS_THEY_ARE),
        ("--force-pa", AS_THEY_ARE),
        ("--dex", Refused(DEX)),
        ("--min-api", FOR_DEX),
        ("--main-dex-rules", FOR_DEX),
        ("--main-dex-list", FOR_DEX),
        ("--main-dex-list-output", FOR_DEX),
        ("--optimize-multidex-for-linearalloc", FOR_DEX),
        ("--desugared-lib", FOR_DEX),
        ("--desugared-lib-pg-conf-output", FOR_DEX),
        ("--android-platform-build", FOR_DEX),
        ("--art-profile", FOR_DEX),
        ("--startup-profile", FOR_DEX),
        ("--feature", FOR_ANDROID),
        ("--isolated-splits", FOR_ANDROID),
        ("--android-resources", FOR_ANDROID),
        ("--force-enable-assertions", ASSERTIONS),
        ("--force-ea", ASSERTIONS),
        ("--force-disable-assertions", ASSERTIONS),
        ("--force-da", ASSERTIONS),
        ("--force-assertions-handler", ASSERTIONS),
        ("--force-ah", ASSERTIONS),
        ("--pg-map", Refused("jarpress does not compose mappings; retrace with one after the other")),
        ("--partition-map-output", Refused("jarpress writes the mapping as one file, with `--pg-map-output`")),
        ("--map-id-template", Refused("the mappings of jarpress have no id")),
        ("--build-metadata-output", Refused("it describes R8; `--remarks` lists what jarpress has done")),
    ]
};

impl Meaning {
    /// The heading under which the help and the manual list an option.
    fn heading(self) -> &'static str {
        match self {
            Self::Ignored(_) => "Ignored",
            Self::Refused(_) => "Refused",
            _ => "Honoured",
        }
    }
}

/// The end of `jarpress r8 --help`.
pub(crate) fn help() -> String {
    let honoured = OPTIONS.iter().filter(|(_, meaning)| meaning.heading() == "Honoured");
    let names: String = honoured.flat_map(|(name, _)| ["\n  ", name]).collect();
    format!("These options of R8 work, and so do those that `jarpress --help` lists:{names}")
}

pub(super) fn parse(tool: &[OsString], words: Vec<OsString>) -> Result<PeerCommand, clap::Error> {
    let (mut sorted, mut inputs, mut writes_class_files) = (Sorted::new(Peer::R8, tool), Vec::new(), false);
    let mut words = with_argument_files(words)?.into_iter();
    while let Some(word) = words.next() {
        let text = word.to_string_lossy();
        // What follows a colon narrows an option, as in `--force-pa:shop...`.
        let (name, scope) = text.split_once(':').unwrap_or((&text, ""));
        let Some(&(name, meaning)) = OPTIONS.iter().find(|(known, _)| *known == name) else {
            if !text.starts_with('-') {
                inputs.push(word);
            } else if !sorted.take_property(&text) {
                sorted.take_own(word, &mut words);
            }
            continue;
        };
        let mut value = || words.next().ok_or_else(|| bad_usage(format_args!("`{name}` needs a value")));
        match meaning {
            Meaning::Own(ours) => sorted.own.push([ours.as_ref(), "=".as_ref(), &*value()?].into_iter().collect()),
            Meaning::Rules(text) => sorted.rules.push((name, text.to_owned())),
            Meaning::Flag(set) => set(&mut sorted),
            Meaning::ClassFile => writes_class_files = true,
            Meaning::ConfigurationOutput => sorted.configuration_file = Some(value()?),
            Meaning::SourceFileTemplate => set_source_file(&mut sorted, name, value()?.to_string_lossy().into())?,
            Meaning::MapDiagnostics => {
                let levels = [value()?, value()?].map(|level| level.to_string_lossy().into_owned());
                map_diagnostics(&mut sorted, name, scope, levels)?;
            }
            Meaning::Ignored(reason) => sorted.notes.push(ignored(name, reason)),
            Meaning::Refused(reason) => return Err(refused(name, reason)),
        }
    }
    sorted.own.push("--".into());
    sorted.own.extend(inputs);
    // This answers `--help` and `--version`, which need no other option.
    let command = sorted.into_command()?;
    if !writes_class_files {
        return Err(bad_usage(DEX));
    }
    if command.arguments.lacks_output() {
        return Err(bad_usage("`--output` is missing"));
    }
    Ok(command)
}

/// `@FILE` stands for the lines of that file. Empty words are dropped.
fn with_argument_files(words: Vec<OsString>) -> Result<Vec<OsString>, clap::Error> {
    let mut all = Vec::new();
    for word in words {
        let Some(path) = word.to_str().and_then(|it| it.strip_prefix('@')) else {
            all.push(word);
            continue;
        };
        let bytes = std::fs::read(path).map_err(|cause| bad_usage(format_args!("cannot read {path}: {cause}")))?;
        all.extend(decode_text(&bytes).split(['\n', '\r']).map(|line| line.trim().into()));
    }
    all.retain(|word| !word.is_empty());
    Ok(all)
}

fn set_source_file(sorted: &mut Sorted, name: &'static str, template: String) -> Result<(), clap::Error> {
    if template.contains("%MAP_") {
        return Err(refused(&format!("{name} {template}"), "the mappings of jarpress have no id or hash"));
    }
    sorted.rules.push((name, "-keepattributes SourceFile".to_owned()));
    sorted.source_file = Some(template);
    Ok(())
}

/// Missing classes are the one error that the run can go on after.
fn map_diagnostics(
    sorted: &mut Sorted,
    name: &'static str,
    kind: &str,
    levels: [String; 2],
) -> Result<(), clap::Error> {
    let covers_missing_classes = kind.is_empty() || kind.ends_with("MissingDefinitionsDiagnostic");
    if let Some(level) = levels.iter().find(|level| !["none", "info", "warning", "error"].contains(&level.as_str())) {
        return Err(bad_usage(format_args!("`{level}` is no level for `{name}`")));
    }
    let written = format!("{name} {}", levels.join(" "));
    match levels.map(|level| level == "error") {
        [false, true] => return Err(refused(&written, "jarpress does not turn other messages into errors")),
        [true, false] if covers_missing_classes => sorted.rules.push((name, "-ignorewarnings".to_owned())),
        _ => sorted.notes.push(ignored(&written, "it changes the level of a message of R8")),
    }
    Ok(())
}

fn ignored(option: &str, reason: &str) -> Diagnostic {
    Diagnostic::note(format!("`{option}` is ignored: {reason}"))
}

fn refused(option: &str, reason: &str) -> clap::Error {
    bad_usage(format_args!("`{option}` is not supported: {reason}"))
}

fn bad_usage(message: impl Display) -> clap::Error {
    clap::Error::raw(ErrorKind::InvalidValue, format_args!("{message}\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_says_what_becomes_of_each_option() {
        let manual = std::fs::read_to_string(jarpress_testkit::workspace_root().join("docs/switching.md")).unwrap();
        let (_, chapter) = manual.split_once("\n## R8\n").unwrap();
        let mut listed = Vec::new();
        for section in chapter.split("### ").skip(1) {
            let (heading, rows) = section.split_once('\n').unwrap();
            let words = rows
                .lines()
                .filter_map(|row| row.strip_prefix("| ")?.split('|').next())
                .flat_map(|cell| cell.split('`'));
            listed.extend(words.filter(|it| it.starts_with("--")).map(|it| (it, heading)));
        }
        let mut known: Vec<_> = OPTIONS.iter().map(|&(name, meaning)| (name, meaning.heading())).collect();
        known.sort_unstable();
        listed.sort_unstable();
        assert_eq!(listed, known);
    }
}
