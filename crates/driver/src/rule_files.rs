//! Gathers the rules of the user and of the inputs.

use jarpress_archive::{Archive, Entry};
use jarpress_diagnostics::Diagnostic;
use jarpress_rules::{Configuration, Destination, OptionUse, embedded_rule_files, is_native_image_metadata};

use crate::session::Session;
use crate::{Error, destinations, layout, libraries};

pub(crate) fn read(session: &Session<'_>, inputs: &[Archive]) -> Result<Configuration, Error> {
    let mut rules = Configuration::default();
    rules
        .properties
        .extend(libraries::jdk(session).map(|home| (libraries::JAVA_HOME.into(), home.display().to_string())));
    for file in &session.options.rule_files {
        rules.add_file(file)?;
    }
    for input in inputs {
        let names = embedded_rule_files(input.entries().iter().map(Entry::name));
        for entry in names.into_iter().filter_map(|name| input.entry(name)) {
            rules.add_embedded(&layout::place_of_entry(input, entry.name()), &input.read(entry)?)?;
        }
        for entry in input.entries().iter().filter(|entry| is_native_image_metadata(entry.name())) {
            let place = layout::place_of_entry(input, entry.name());
            // The file is meant for another tool, and the user can seldom mend it.
            if let Err(fault) = rules.add_native_image_metadata(&place, &input.read(entry)?) {
                session.report(Diagnostic::warning(fault.message).with_help("what this file lists may need rules"));
            }
        }
    }

    if let Some(Destination::File(path)) = &rules.reports.mapping {
        destinations::check(session.options, &[path])?;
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
    let name = option.option.name();
    let reason = match name {
        "injars" | "outjars" => "the command line names the inputs and the output",
        "printseeds" | "printusage" | "printconfiguration" => "jarpress does not write this report",
        "applymapping" if !renames => "nothing is renamed",
        _ => return None,
    };
    Some(Diagnostic::warning(format!("`-{name}` has no effect: {reason}")).at(option.span.clone()))
}
