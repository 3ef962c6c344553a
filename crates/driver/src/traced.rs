//! Finds what is live, removes the rest, and tells the user what that showed.

use jarpress_archive::Archive;
use jarpress_bytecode::lift_program;
use jarpress_classfile::Version;
use jarpress_diagnostics::{Diagnostic, Remark};
use jarpress_program::{Bodies, Class, ClassId, MethodId, Program};
use jarpress_proto_shrinking::Protos;
use jarpress_reachability::{Extension, Reachability, TraceError, trace};
use jarpress_rewriting::{preserve_caller_classes, preserve_link_failures};
use jarpress_rules::Configuration;
use jarpress_tree_shaker::{preserve_serial_versions, shake};

use crate::Error;
use crate::halt::Exclusions;
use crate::input::layout;
use crate::session::Session;

/// The name under which lifting appears in traces, and bailouts in remarks.
pub(crate) const LIFTING: &str = "bytecode";

/// A program, and what is known to be live in it.
pub(crate) struct Traced<'a> {
    session: &'a Session<'a>,
    inputs: &'a [Archive],
    pub(crate) program: Program,
    pub(crate) bodies: Bodies,
    /// While it is stale it still holds for the program, but counts too much as live.
    pub(crate) reachability: Reachability,
    pub(crate) protos: Protos,
    extensions: Vec<Box<dyn Extension + 'a>>,
    /// Whether the program has changed since `reachability` was found.
    pub(crate) is_stale: bool,
}

impl<'a> Traced<'a> {
    /// The first trace, which reads the input's bytecode and lets `protos` prune its messages.
    pub(crate) fn new(
        session: &'a Session<'a>,
        inputs: &'a [Archive],
        mut program: Program,
        mut protos: Protos,
        mut extensions: Vec<Box<dyn Extension + 'a>>,
    ) -> Result<Self, Error> {
        let outcome = session.stage("trace", || protos.trace_with(&mut program, &session.remarks, &mut extensions));
        let reachability = outcome.map_err(|error| locate(inputs, &program, error))?;
        let bodies = Bodies::default();
        Ok(Self { session, inputs, program, bodies, reachability, protos, extensions, is_stale: false })
    }

    /// Serial versions are computed from the classes as they were read, so this comes before the first shake.
    pub(crate) fn preserve_serial_versions(&mut self, renames: bool) -> Result<(), Error> {
        let renames_freely = renames && self.session.options.trust_rules;
        while preserve_serial_versions(&mut self.program, &self.reachability, renames_freely) {
            self.trace()?;
        }
        Ok(())
    }

    fn trace(&mut self) -> Result<(), Error> {
        let mut extensions: Vec<&mut dyn Extension> = vec![&mut self.protos];
        self.extensions.iter_mut().for_each(|extension| extensions.push(&mut **extension));
        let outcome = self.session.stage("trace", || trace(&mut self.program, &self.bodies, &mut extensions));
        self.reachability = outcome.map_err(|error| locate(self.inputs, &self.program, error))?;
        Ok(())
    }

    /// Removes what the last trace has found dead.
    pub(crate) fn shake(&mut self) {
        let Self { session, program, bodies, reachability, .. } = self;
        session.stage("shake", || shake(program, bodies, reachability, &session.remarks));
    }

    /// Traces and shakes again, if the program has changed.
    pub(crate) fn refresh(&mut self) -> Result<(), Error> {
        if std::mem::take(&mut self.is_stale) {
            self.trace()?;
            self.shake();
        }
        Ok(())
    }

    /// Turns the methods into the IR. Returns how many bailed out.
    pub(crate) fn lift(&mut self, excluded: &Exclusions) -> Result<u64, Error> {
        let Self { session, program, .. } = self;
        let known = |program: &Program, method: MethodId| excluded.methods.get(&program[method].original()).cloned();
        let lifted = session.stage("lift", || lift_program(program, known));
        let (bodies, bailouts) =
            lifted.map_err(|error| Error::BadClass { place: program.subject(error.method), cause: error.source })?;
        for (method, why) in &bailouts {
            let subject = program.subject(*method);
            let message = format!("Cannot optimize {subject} since {why}.");
            session.remarks.emit(|| Remark::refused(LIFTING, subject, why.code(), message));
        }
        self.bodies = bodies;
        self.is_stale |= !bailouts.is_empty();
        Ok(bailouts.len() as u64)
    }

    /// Pins the code that would link differently, or be seen as another caller, if it moved.
    pub(crate) fn pin_immovable_code(&mut self) -> Result<(), Error> {
        self.session.stage("lift", || preserve_caller_classes(&mut self.program, &self.bodies));
        if self.session.stage("lift", || preserve_link_failures(&mut self.program, &self.bodies)) {
            self.is_stale = true;
            self.refresh()?;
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
pub(crate) fn review(
    rules: &Configuration,
    Traced { session, program, reachability, .. }: &Traced<'_>,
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
