//! Finds what is live, removes the rest, and tells the user what that showed.

use std::sync::Arc;

use jarpress_archive::Archive;
use jarpress_classfile::Version;
use jarpress_diagnostics::Diagnostic;
use jarpress_program::{Bodies, Class, ClassId, Program};
use jarpress_proto_shrinking::Protos;
use jarpress_reachability::{Reachability, TraceError, World, trace};
use jarpress_rules::Configuration;
use jarpress_tree_shaker::{preserve_serial_versions, shake};

use crate::Error;
use crate::input::layout;
use crate::pipeline::freezing::Frozen;
use crate::pipeline::schedule::TRACE;
use crate::session::Session;

/// A program, and what is known to be live in it.
pub(crate) struct Traced {
    pub(crate) program: Program,
    pub(crate) bodies: Bodies,
    /// While it is stale it still holds for the program, but counts too much as live.
    pub(crate) reachability: Reachability,
    pub(crate) protos: Protos,
    /// Whether the program has changed since `reachability` was found.
    pub(crate) is_stale: bool,
}

impl Traced {
    /// The trace of the input's bytecode, which also prunes protobuf messages.
    pub(crate) fn new(
        session: &Session<'_>,
        rules: &Configuration,
        inputs: &[Archive],
        mut program: Program,
        world: Arc<World>,
        renames: bool,
    ) -> Result<Self, Error> {
        let prunes_protos = session.options.prune_protos || rules.shrink_unused_proto_fields;
        let mut protos = Protos::default().within(world).pruning(prunes_protos).expecting_renaming(renames);
        let outcome = session.stage(TRACE, || protos.trace(&mut program, &session.remarks));
        let mut reachability = outcome.map_err(|error| locate(inputs, &program, error))?;
        // Serial versions are computed from the classes as they were read.
        let bodies = Bodies::default();
        while preserve_serial_versions(&mut program, &reachability, renames && session.options.trust_rules) {
            let outcome = session.stage(TRACE, || trace(&mut program, &bodies, &mut [&mut protos]));
            reachability = outcome.map_err(|error| locate(inputs, &program, error))?;
        }
        review(session, rules, &program, &reachability)?;
        Ok(Self { program, bodies, reachability, protos, is_stale: false })
    }

    /// Removes what the first trace has found dead.
    pub(crate) fn shake_first(&mut self, session: &Session<'_>) {
        session.stage("shake", || shake(&mut self.program, &mut self.bodies, &self.reachability, &session.remarks));
    }

    /// Turns the methods into the IR. Returns how many bailed out.
    pub(crate) fn lift(&mut self, session: &Session<'_>, frozen: &Frozen) -> Result<u64, Error> {
        let (bodies, bailouts) = session.stage("lift", || frozen.lift_others(session, &mut self.program))?;
        self.bodies = bodies;
        self.is_stale |= bailouts > 0;
        Ok(bailouts)
    }

    pub(crate) fn preserve_link_failures(&mut self, session: &Session<'_>, inputs: &[Archive]) -> Result<(), Error> {
        if session.stage("lift", || jarpress_analysis::preserve_link_failures(&mut self.program, &self.bodies)) {
            self.is_stale = true;
            self.refresh(session, inputs)?;
        }
        Ok(())
    }

    /// Traces and shakes again, if the program has changed.
    pub(crate) fn refresh(&mut self, session: &Session<'_>, inputs: &[Archive]) -> Result<(), Error> {
        let Self { program, bodies, reachability, protos, is_stale } = self;
        if std::mem::take(is_stale) {
            let outcome = session.stage(TRACE, || trace(program, bodies, &mut [protos]));
            *reachability = outcome.map_err(|error| locate(inputs, program, error))?;
            session.stage("shake", || shake(program, bodies, reachability, &session.remarks));
        }
        Ok(())
    }
}

pub(crate) fn locate(inputs: &[Archive], program: &Program, TraceError { method, source, .. }: TraceError) -> Error {
    let origin = program.input_class(method.holder).and_then(|class| program[class].origin()).unwrap_or_default();
    let place = format!("{}: {method}", layout::place_of_class(inputs, method.holder, origin));
    Error::BadClass { place, cause: source }
}

/// Reports on the first trace, and refuses a program that cannot become what was asked for.
fn review(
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
