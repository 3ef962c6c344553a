//! Pins the items from which the trace starts.

use jarpress_archive::Manifest;
use jarpress_diagnostics::Diagnostic;
use jarpress_kotlin::{KotlinClasses, Requests};
use jarpress_names::{Symbol, Type};
use jarpress_program::Program;
use jarpress_reachability::pin_entry_point;
use jarpress_rules::{Configuration, Matches};

use crate::input::contents::Contents;
use crate::session::Session;

/// Pins what the rules and the manifests keep. Returns what else the rules have found.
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
    if session.is_trial {
        matches.queries.clear();
    }
    matches
}

/// Pins what the readers of Kotlin's metadata need of the classes that the rules keep.
pub(crate) fn pin_for_kotlin(session: &Session<'_>, rules: &Configuration, program: &mut Program) -> KotlinClasses {
    let mut requests = Requests::default();
    requests.keeps_metadata = rules.renaming.keep_kotlin_metadata;
    requests.keeps_annotations = rules.renaming.keep_attributes.matches("RuntimeVisibleAnnotations");
    requests.strips_attributes = session.options.rename;
    requests.trusts_rules = session.options.trust_rules;
    requests.has_api = !session.options.api_inputs.is_empty();
    KotlinClasses::pin(program, requests)
}
