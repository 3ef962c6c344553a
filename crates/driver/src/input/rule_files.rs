//! Gathers the rules of the user and of the inputs.

use jarpress_archive::{Entry, Layout};
use jarpress_diagnostics::Diagnostic;
use jarpress_rules::{Configuration, OptionUse, embedded_rule_files, is_native_image_metadata};

use crate::input::packaging::{AAR_RULES, Packaging};
use crate::input::{layout, libraries};
use crate::session::Session;
use crate::{Error, Options};

/// The user's own, which may name the inputs.
pub(crate) fn read(options: &Options) -> Result<Configuration, Error> {
    let mut rules = options.rules.clone();
    if !rules.properties.contains_key(libraries::JAVA_HOME) {
        rules
            .properties
            .extend(libraries::jdk(options).map(|it| (libraries::JAVA_HOME.into(), it.display().to_string())));
    }
    for file in &options.rule_files {
        rules.add_file(file)?;
    }
    Ok(rules)
}

/// Adds the rules that the inputs ship, and reports on all of them.
pub(crate) fn with_shipped(
    session: &Session<'_>,
    mut rules: Configuration,
    packaging: &Packaging<'_>,
) -> Result<Configuration, Error> {
    if session.is_trial {
        rules.reports = Default::default();
    }
    for (input, role) in packaging.inputs.iter().zip(&packaging.roles) {
        let mut names = embedded_rule_files(input.entries().iter().map(Entry::name));
        names.extend((role.layout == Layout::Aar).then_some(AAR_RULES));
        if matches!(role.layout, Layout::SpringBoot | Layout::War) {
            rules.add_embedded(&input.path().display().to_string(), crate::input::environment::RULES.as_bytes())?;
        }
        for entry in names.into_iter().filter_map(|name| input.entry(name)) {
            rules.add_embedded(&layout::place_of_entry(input, entry.name()), &input.read(entry)?)?;
        }
        for entry in input.entries().iter().filter(|entry| is_native_image_metadata(entry.name())) {
            let place = layout::place_of_entry(input, entry.name());
            // The file is meant for another tool, and the user can seldom fix it.
            if let Err(fault) = rules.add_native_image_metadata(&place, &input.read(entry)?) {
                session.report(Diagnostic::warning(fault.message).with_help("what this file lists may need rules"));
            }
        }
    }

    let is_verbose = session.options.verbose || rules.verbose;
    let notes = rules.uses().iter().filter(|_| is_verbose).filter_map(OptionUse::ignored_note);
    let warnings = rules
        .uses()
        .iter()
        .filter_map(|option| without_effect(option, session.options.rename && !rules.dont_obfuscate));
    rules.diagnostics().iter().cloned().chain(warnings).chain(notes).for_each(|diagnostic| session.report(diagnostic));
    Ok(rules)
}

/// A warning for an option that promises a result which this run does not give.
fn without_effect(option: &OptionUse, renames: bool) -> Option<Diagnostic> {
    let warning = || Diagnostic::warning("`-applymapping` has no effect: nothing is renamed").at(option.span.clone());
    (option.option.name() == "applymapping" && !renames).then(warning)
}
