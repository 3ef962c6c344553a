//! Pins the items from which the trace starts.

use jarpress_archive::Manifest;
use jarpress_diagnostics::Diagnostic;
use jarpress_names::{Symbol, Type};
use jarpress_program::Program;
use jarpress_reachability::pin_entry_point;
use jarpress_renamer::settle_kotlin_metadata;
use jarpress_rules::{Configuration, Matches};

use crate::input::contents::Contents;
use crate::session::Session;

/// Pins what the rules, the manifests and Kotlin's metadata need. Returns what else the rules have found.
pub(crate) fn pin(
    session: &Session<'_>,
    rules: &Configuration,
    contents: &Contents<'_>,
    program: &mut Program,
) -> Matches {
    let mut matches = rules.apply(program);
    matches.diagnostics.drain(..).for_each(|diagnostic| session.report(diagnostic));
    for (attribute, name) in contents.outer_manifests().flat_map(Manifest::entry_points) {
        let class = Type::from_binary_name(Symbol::new(&name));
        // The loader of a jar's nested jars is a library.
        if !class.is_ok_and(|class| pin_entry_point(program, class) || program.class(class).is_some()) {
            session.report(Diagnostic::warning(format!("the manifest's {attribute}, {name}, is not in the input")));
        }
    }
    // Unless the rules are trusted, only the trace can tell which metadata is read.
    settle_kotlin_metadata(program, rules, session.options.rename && session.options.trust_rules);
    if session.is_trial {
        matches.queries.clear();
    }
    matches
}
