//! The stages of one attempt, in order: read, lift, optimize, write.

use std::sync::Arc;

use jarpress_archive::JarEntry;
use jarpress_diagnostics::Diagnostic;
use jarpress_kotlin::KotlinClasses;
use jarpress_pass::Runner;
use jarpress_program::{Bodies, Program};
use jarpress_proto_shrinking::Protos;
use jarpress_reachability::{Extension, Reachability};
use jarpress_renamer::Relocation;
use jarpress_rules::{Configuration, Matches};
use jarpress_tree_shaker::explain_cuts;

use super::naming::Naming;
use super::optimizing::{self, Optimizer};
use super::relocating;
use crate::explaining::{Questions, Written, reporting, sites};
use crate::halt::Exclusions;
use crate::input::contents::Contents;
use crate::input::packaging::Packaging;
use crate::input::{api, callers, classes, environment, libraries, loaders, roots};
use crate::output::jars;
use crate::output::listings::Listings;
use crate::output::relocated::Changes;
use crate::session::Session;
use crate::traced::{self, Traced};
use crate::{Error, Halt, Schedule, Size, Summary, output};

/// What stays the same throughout one attempt.
#[derive(Clone, Copy)]
pub(super) struct Attempt<'a> {
    pub(super) session: &'a Session<'a>,
    pub(super) packaging: &'a Packaging<'a>,
    pub(super) rules: &'a Configuration,
    pub(super) runner: &'a Runner<'a>,
    pub(super) excluded: &'a Exclusions,
}

impl Attempt<'_> {
    fn optimizes(self) -> bool {
        !self.rules.dont_optimize || self.session.options.passes.is_some()
    }
}

/// The inputs and the libraries as they were read, with the pins of the rules and the manifests.
pub struct World<'a> {
    /// The classes. Add pins here to keep more.
    pub program: Program,
    attempt: Attempt<'a>,
    contents: Contents<'a>,
    matches: Matches,
    kotlin: KotlinClasses,
    relocation: Relocation,
    extensions: Vec<Box<dyn Extension + 'a>>,
}

/// A program whose dead code is gone and whose methods are in the IR.
pub struct Lifted<'a> {
    attempt: Attempt<'a>,
    traced: Traced<'a>,
    contents: Contents<'a>,
    kotlin: KotlinClasses,
    relocation: Relocation,
    naming: Naming<'a>,
    questions: Questions<'a>,
    listings: Listings,
    summary: Summary,
}

impl<'a> World<'a> {
    pub(super) fn read(attempt: Attempt<'a>) -> Result<Self, Error> {
        let Attempt { session, packaging, rules, .. } = attempt;
        let libraries = session.stage("open libraries", || libraries::open(session, rules, packaging))?;
        let (mut program, contents) = session.stage("read classes", || classes::read(session, packaging, libraries))?;
        let matches = session.stage("match rules", || roots::pin(session, rules, &contents, &mut program));
        session.stage("match rules", || callers::pin(session, &mut program))?;
        let kotlin = session.stage("match rules", || roots::pin_for_kotlin(session, rules, &mut program));
        let shown = session.stage("find the API", || api::pin(session.options, packaging, &mut program))?;
        let mut relocation = relocating::plan(session, packaging, &program, &shown)?;
        kotlin.drop_unwanted(&mut program);
        relocation.hold(session.stage("match rules", || loaders::pin(packaging, &mut program))?);
        Ok(Self { program, attempt, contents, matches, kotlin, relocation, extensions: Vec::new() })
    }

    /// Has `extension` take part in every trace.
    pub fn with_extension(mut self, extension: impl Extension + 'a) -> Self {
        self.extensions.push(Box::new(extension));
        self
    }

    /// Traces the program, removes what is dead, and lifts the rest. Under `-dontoptimize` no method is lifted.
    pub fn lift(self) -> Result<Lifted<'a>, Halt> {
        let Self { program, attempt, contents, matches, mut kotlin, mut relocation, extensions } = self;
        let Attempt { session, packaging, rules, runner, excluded } = attempt;
        let mut summary = Summary { before: Size::of(&program, packaging.size), ..Summary::default() };
        let environment = Arc::new(session.stage("read resources", || environment::gather(session, &contents))?);
        let mut questions = Questions::new(session, &program, &contents, matches.queries)?;
        let naming = Naming::new(session, rules, &contents)?;

        let prunes = session.options.prune_protos || rules.shrink_unused_proto_fields;
        let protos = Protos::default().within(environment).pruning(prunes).expecting_renaming(naming.renames());
        let mut traced = Traced::new(session, &packaging.inputs, program, protos, extensions)?;
        traced.preserve_serial_versions(naming.renames())?;
        traced::review(rules, &traced)?;
        let listings = Listings::new(session, rules, &matches.seeds, &traced.program, &traced.reachability);
        session.stage("Kotlin metadata", || select_metadata(session, &mut kotlin, &mut traced));
        relocation.hold(kotlin.unmovable().iter().copied());
        traced.shake();
        questions.note_first_uses(&traced);

        if attempt.optimizes() {
            summary.bailouts = traced.lift(excluded)?;
        }
        if attempt.optimizes() || session.options.rename {
            traced.pin_immovable_code()?;
        }
        naming.strip(&mut traced)?;
        let inspected = runner.inspect_all(traced::LIFTING, &traced.program, &mut traced.bodies);
        inspected.map_err(|failures| Halt::passes_failed(session, &traced.program, failures))?;
        Ok(Lifted { attempt, traced, contents, kotlin, relocation, naming, questions, listings, summary })
    }
}

/// Drops the Kotlin metadata that nothing can read, and reads the rest while the classes are still whole.
fn select_metadata(session: &Session<'_>, kotlin: &mut KotlinClasses, traced: &mut Traced<'_>) {
    let Traced { program, reachability, is_stale, .. } = traced;
    *is_stale |= kotlin.select(program, |item| reachability.is_live(item));
    let unreadable = kotlin.unreadable().iter().map(|(class, why)| format!("{}, since {why}", program.subject(*class)));
    let note = Diagnostic::note("the Kotlin metadata of these classes is not rewritten:");
    session.report_group(note, &unreadable.collect::<Vec<String>>());
}

impl Lifted<'_> {
    /// The declarations, the lifted methods, and what the last trace found live.
    pub fn parts(&self) -> (&Program, &Bodies, &Reachability) {
        (&self.traced.program, &self.traced.bodies, &self.traced.reachability)
    }

    /// Runs a schedule, or those of its passes that the options name. Under `-dontoptimize` nothing runs.
    pub fn optimize(mut self, schedule: &Schedule) -> Result<Self, Halt> {
        let Attempt { session, rules, runner, excluded, .. } = self.attempt;
        optimizing::check_names(session.options, schedule)?;
        let (renames, keeps_lines) = (self.naming.renames(), self.naming.debug_info.keeps_lines());
        if self.attempt.optimizes() {
            Optimizer { session, rules, runner, schedule, failed_passes: &excluded.passes, renames, keeps_lines }
                .run(&mut self.traced)?;
        }
        Ok(self)
    }

    /// Renames if the options ask for that, lowers the methods, and writes the jars and the other files.
    pub fn write(self) -> Result<Summary, Halt> {
        let Self { attempt, mut traced, mut contents, kotlin, relocation, naming, questions, listings, mut summary } =
            self;
        let Attempt { session, packaging, rules, runner, .. } = attempt;
        traced.refresh()?;
        let relocated = relocating::relocate(session, rules, &relocation, &contents, &mut traced)?;
        naming.rename(&mut traced, &questions.queries)?;
        let new_package = |old: &str| relocated.packages.get(old).cloned().or_else(|| relocation.package(old));
        let kotlin_modules = session.stage("Kotlin metadata", || kotlin.rewrite(&mut traced.program, &new_package));
        let changes = Changes { relocated, kotlin_modules };
        session.stage("explain cuts", || explain_cuts(&mut traced.program, &mut traced.bodies, &traced.reachability));

        let (classes, mapping) =
            session.stage("write classes", || jars::class_entries(rules, &traced, &naming.debug_info))?;
        output::shipping::select(session, &traced.program, &classes, &mut contents, &mut summary)?;
        let remarks = session.remarks.take();
        summary.class_bytes = classes.iter().map(JarEntry::size).sum();
        if !session.options.trust_rules {
            summary.reflective_sites = sites::measure(&traced, &classes);
        }
        let written = Written { classes: &classes, summary: &summary, debug_info: &naming.debug_info };
        let report = questions.answer(packaging, rules, &traced, &remarks, written)?;
        if session.question.is_some() {
            return Ok(Summary::default());
        }

        listings.write(session)?;
        naming.write_mapping(&traced.program, mapping)?;
        session.stage("write remarks", || output::write_remarks(session, &remarks))?;
        let written =
            session.stage("write jar", || jars::write(session, rules, &traced, classes, contents, &changes))?;
        (summary.after, summary.outputs) = (Size::of(&traced.program, written.bytes), written.paths);
        reporting::write(session, report, &summary)?;
        if session.options.leak_memory {
            std::mem::forget(traced);
        }
        Ok(summary.completed(session, runner, remarks))
    }
}
