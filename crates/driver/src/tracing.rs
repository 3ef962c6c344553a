//! Finds the roots and what is live, and tells the user what that showed.

use jarpress_archive::{Archive, Manifest};
use jarpress_classfile::Version;
use jarpress_diagnostics::Diagnostic;
use jarpress_names::{Symbol, Type};
use jarpress_program::{Bodies, Class, ClassId, Program};
use jarpress_proto_shrinking::Protos;
use jarpress_reachability::{Reachability, TraceError, pin_entry_point};
use jarpress_rules::{Configuration, Matches};

use crate::contents::Contents;
use crate::session::Session;
use crate::{Error, layout};

/// Pins what the manifest and the rules keep. Returns what else the rules have found.
pub(crate) fn pin_roots(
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

/// The trace of the input's bytecode, which also prunes protobuf messages.
pub(crate) fn trace_first(
    session: &Session<'_>,
    inputs: &[Archive],
    program: &mut Program,
    protos: &mut Protos,
) -> Result<Reachability, Error> {
    protos.trace(program, &session.remarks).map_err(|error| locate(inputs, program, error))
}

pub(crate) fn trace(
    inputs: &[Archive],
    program: &mut Program,
    bodies: &Bodies,
    protos: &mut Protos,
) -> Result<Reachability, Error> {
    jarpress_reachability::trace(program, bodies, &mut [protos]).map_err(|error| locate(inputs, program, error))
}

pub(crate) fn locate(inputs: &[Archive], program: &Program, TraceError { method, source, .. }: TraceError) -> Error {
    let origin = program.input_class(method.holder).and_then(|class| program[class].origin()).unwrap_or_default();
    let place = format!("{}: {method}", layout::place_of_class(inputs, method.holder, origin));
    Error::BadClass { place, cause: source }
}

/// Reports on the first trace, and refuses a program that cannot become what was asked for.
pub(crate) fn review(
    session: &Session<'_>,
    rules: &Configuration,
    program: &Program,
    reachability: &Reachability,
) -> Result<(), Error> {
    let unreadable = Diagnostic::warning("these library classes cannot be read, and count as missing:");
    session.report_group(unreadable, &program.library_faults());

    let missing = reachability.missing_classes(program, |class| rules.dont_warn.matches_class(class));
    let missing: Vec<_> = missing.iter().map(|class| format!("{}, used by {}", class.ty, class.referrer)).collect();
    let warning = Diagnostic::warning("these classes are missing:");
    if session.options.refuse_missing_classes && !rules.ignore_warnings && !missing.is_empty() {
        session.report_group(warning, &missing);
        return Err(Error::MissingClasses);
    }
    let warning = warning.with_help("add them with `--lib` or, if they are optional, name them in a `-dontwarn` rule");
    session.report_group(warning, &missing);
    crate::computed_lookups::warn(session, rules, program, reachability);

    check_target(rules, program, reachability)?;

    let is_kept = |&class: &ClassId| reachability.is_live(class) && program[class].attributes.module.is_none();
    if program.classes().iter().any(is_kept) { Ok(()) } else { Err(Error::NothingKept) }
}

/// Only newer JVMs look at a module descriptor, or at the classes for their own release.
fn check_target(rules: &Configuration, program: &Program, reachability: &Reachability) -> Result<(), Error> {
    let Some(target) = rules.target else { return Ok(()) };
    let release = |class: &Class| class.version.major.saturating_sub(Version::java(0).major);
    let live = program.classes().iter().filter(|&&class| reachability.is_live(class)).map(|&class| &program[class]);
    let mut for_all =
        live.filter(|it| it.attributes.module.is_none() && it.origin().is_none_or(|it| it.release.is_none()));
    let Some(class) = for_all.find(|class| release(class) > target) else { return Ok(()) };
    let error = Diagnostic::error(format!(
        "`-target` asks for Java {target}, but {} needs Java {}",
        class.ty(),
        release(class)
    ));
    Err(error.with_help("jarpress does not change class versions; compile with `--release`").into())
}
