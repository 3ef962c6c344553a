//! The optimizers, and the order in which they run.

mod step;

use jarpress_desugaring::{Concatenations, Lambdas};
use jarpress_enums::{EnumUnboxing, SwitchMaps};
use jarpress_horizontal_merger::HorizontalMerger;
use jarpress_inliner::Inliner;
use jarpress_local_rewrites::{ScalarReplacement, StringBuilding, TailMerging};
use jarpress_propagation::{NullCheckPolicy, Propagation};
use jarpress_redundant_join::{RedundantJoins, RedundantPhis};
use jarpress_rules::KotlinNullChecks;
use jarpress_sharing::{MethodPlacement, Outlining, StringSharing};
use jarpress_shrinking::Reducer;
use jarpress_signatures::{Erasure, Signatures};
use jarpress_vertical_merger::VerticalMerger;

pub(crate) use self::step::Kind;
pub use self::step::{Setup, Step};

/// A place in the [`Schedule`]. The order is `Opening`, `Simplifying`, `Round`, `AfterFirstRound`, `Simplifying`; then
/// `Round` and `Simplifying` again for as long as that pays; and `Closing`. The program is traced and shaken between
/// a round and its simplification, and after that.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Phase {
    /// Runs once, on the methods as they were lifted.
    Opening,
    /// Runs before the first round and after each, to make use of what the round has changed.
    Simplifying,
    /// Runs once for each round.
    Round,
    /// Runs once, when the first round has removed much of what would be in the way.
    AfterFirstRound,
    /// Function passes that the inliner runs on each method that it has inlined something into.
    AfterInlining,
    /// Runs once, at the end.
    Closing,
}

/// The passes of each [`Phase`]. The default has none.
#[derive(Clone, Default)]
pub struct Schedule {
    steps: Vec<(Phase, Step)>,
}

impl Schedule {
    /// What the `jarpress` command runs.
    #[rustfmt::skip]
    pub fn usual() -> Self {
        let (shrinking, joins, phis) = (|| Step::function(Reducer), || Step::function(RedundantJoins), || Step::function(RedundantPhis));
        Self::default()
            .with(Phase::Opening, [Step::program(Lambdas::NAME, |it| Box::new(Lambdas::new(it.analyses).retraced(it.renames && it.keeps_lines))).if_application(), shrinking()])
            .with(Phase::Simplifying, [propagation(), joins(), phis()])
            .with(Phase::Round, [
                Step::program(SwitchMaps::NAME, |it| Box::new(SwitchMaps::new(it.analyses))),
                Step::program(Inliner::NAME, |it| {
                    Box::new(Inliner::new(it.analyses, it.cleanup).expecting_renaming(it.renames))
                }).with_cleanup(),
                Step::program(ScalarReplacement::NAME, |it| Box::new(ScalarReplacement::new(it.analyses))),
                Step::program(Signatures::NAME, |it| Box::new(Signatures::new(it.analyses))),
                Step::program(EnumUnboxing::NAME, |it| Box::new(EnumUnboxing::new(it.analyses))),
            ])
            .with(Phase::AfterFirstRound, [
                Step::program(VerticalMerger::NAME, |it| Box::new(VerticalMerger::new(it.analyses.reachability))),
            ])
            .with(Phase::AfterInlining, [shrinking(), joins(), propagation(), joins(), phis()])
            .with(Phase::Closing, [
                Step::function(StringBuilding),
                Step::function(Concatenations),
                Step::program(MethodPlacement::NAME, |it| Box::new(MethodPlacement::new(it.analyses).keeping_lines(it.keeps_lines))).if_renaming().if_application(),
                Step::program(HorizontalMerger::NAME, |it| {
                    let merger = HorizontalMerger::new(it.analyses.reachability);
                    Box::new(merger.expecting_renaming(it.renames).keeping_lines(it.keeps_lines))
                }),
                Step::program(Outlining::NAME, |it| Box::new(Outlining::default().keeping_lines(it.keeps_lines))).if_renaming().if_application(),
                shrinking(),
                Step::function(TailMerging::KEEPING_LINES).adapted(|it| {
                    Box::new(if it.keeps_lines { TailMerging::KEEPING_LINES } else { TailMerging::IGNORING_LINES })
                }),
                Step::program(StringSharing::NAME, |_| Box::new(StringSharing)).if_application(),
                Step::program(Erasure::NAME, |it| Box::new(Erasure::new(it.analyses))).if_renaming().if_application(),
            ])
    }

    /// Appends passes to a phase. Steps with the same name must be the same pass.
    pub fn with(mut self, phase: Phase, steps: impl IntoIterator<Item = Step>) -> Self {
        self.steps.extend(steps.into_iter().map(|step| (phase, step)));
        self
    }

    /// Every pass once, in the order in which they were added.
    pub fn passes(&self) -> impl Iterator<Item = &Step> {
        let is_first = |&(at, (_, step)): &(usize, &(Phase, Step))| {
            self.steps[..at].iter().all(|(_, earlier)| earlier.name() != step.name())
        };
        self.steps.iter().enumerate().filter(is_first).map(|(_, (_, step))| step)
    }

    pub(crate) fn steps(&self, phases: &[Phase]) -> Vec<&Step> {
        let of = |&phase: &Phase| self.steps.iter().filter(move |(it, _)| *it == phase).map(|(_, step)| step);
        phases.iter().flat_map(of).collect()
    }
}

/// The name of every built-in optimizer.
pub fn pass_names() -> impl Iterator<Item = &'static str> {
    Schedule::usual().passes().map(Step::name).collect::<Vec<&str>>().into_iter()
}

fn propagation() -> Step {
    Step::function_with(Propagation::NAME, |it| {
        Box::new(Propagation::new(it.facts()).with_kotlin_null_checks(match it.rules.kotlin_null_checks {
            Some(KotlinNullChecks::Remove) => NullCheckPolicy::Remove,
            Some(KotlinNullChecks::RemoveMessage) => NullCheckPolicy::RemoveMessage,
            _ => NullCheckPolicy::Keep,
        }))
    })
}
