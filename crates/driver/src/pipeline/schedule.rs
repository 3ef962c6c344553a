//! The optimizers by name, and their usual order.

use jarpress_enums::{EnumUnboxing, SwitchMaps};
use jarpress_horizontal_merger::HorizontalMerger;
use jarpress_inliner::Inliner;
use jarpress_pass::{FunctionPass, Pipeline};
use jarpress_propagation::{Propagation, StaticInitializers};
use jarpress_redundant_join::{RedundantJoins, RedundantPhis};
use jarpress_scalar_replacement::ScalarReplacement;
use jarpress_shrinking::Reducer;
use jarpress_signatures::Signatures;
use jarpress_string_building::StringBuilding;
use jarpress_tail_merging::TailMerging;
use jarpress_vertical_merger::VerticalMerger;

use crate::{Error, Options};

/// The passes that look at one method and need no facts about the program.
pub const FUNCTION_PASSES: &[&dyn FunctionPass] =
    &[&Reducer, &RedundantJoins, &RedundantPhis, &StringBuilding, &TailMerging::KEEPING_LINES];

/// The passes that need the whole program.
const PROGRAM_PASSES: &[&str] = &[
    Propagation::NAME,
    Inliner::NAME,
    Signatures::NAME,
    StaticInitializers::NAME,
    ScalarReplacement::NAME,
    SwitchMaps::NAME,
    EnumUnboxing::NAME,
    VerticalMerger::NAME,
    HorizontalMerger::NAME,
];

/// Traces the program and removes what is dead. It is no optimizer, and cannot be named in the options.
pub(crate) const TRACE: &str = "trace";

/// What runs first, unless `--passes` says otherwise.
pub(crate) const OPENING: &[&str] = &["shrinking"];

/// What runs before the first round, and after each.
pub(crate) const SIMPLIFYING: &[&str] = &["propagation", "redundant-join", "redundant-phi"];

/// What may be repeated. A trace follows each time.
pub(crate) const ROUND: &[&str] =
    &["scalar-replacement", "switch-maps", "inliner", "static-initializers", "signatures", "enum-unboxing"];

/// What runs once, after the first round has cleared the way. What follows makes use of what it merges.
pub(crate) const AFTER_FIRST_ROUND: &[&str] = &["vertical-merger"];

/// What the inliner runs on a method that has taken in others.
pub(crate) const AFTER_INLINING: &[&str] =
    &["shrinking", "redundant-join", "propagation", "redundant-join", "redundant-phi"];

/// What runs last.
pub(crate) const CLOSING: &[&str] = &["string-building", "horizontal-merger", "shrinking", "tail-merging"];

/// The name of every optimizer.
pub fn pass_names() -> impl Iterator<Item = &'static str> {
    FUNCTION_PASSES.iter().map(|pass| pass.name()).chain(PROGRAM_PASSES.iter().copied())
}

/// Whether the analyses that passes share must be made again after this step.
pub(crate) fn outdates_analyses(name: &str) -> bool {
    [TRACE, Signatures::NAME, EnumUnboxing::NAME, VerticalMerger::NAME, HorizontalMerger::NAME].contains(&name)
}

/// Whether a pass needs to know what is live.
pub(crate) fn needs_trace(name: &str) -> bool {
    PROGRAM_PASSES.contains(&name)
}

/// Whether a pass looks at one method at a time.
pub(crate) fn is_function_pass(name: &str) -> bool {
    name == Propagation::NAME || FUNCTION_PASSES.iter().any(|pass| pass.name() == name)
}

pub(crate) fn is_enabled(options: &Options, name: &str) -> bool {
    options.disabled_passes.iter().all(|disabled| disabled != name)
}

/// The function passes among `names`, without those that the options disable. Those in `configured` are set up for
/// one program, and take the place of any of the same name.
pub(crate) fn function_pipeline<'p>(
    options: &Options,
    names: &[&str],
    configured: &[&'p dyn FunctionPass],
) -> Pipeline<'p> {
    let known = || configured.iter().chain(FUNCTION_PASSES).copied();
    let passes = names.iter().filter_map(|&name| known().find(|pass| pass.name() == name));
    passes.fold(Pipeline::new().with_reducer(&Reducer), Pipeline::then).retain(|name| is_enabled(options, name))
}

/// Refuses options that name a pass which does not exist.
pub(crate) fn check_names(options: &Options) -> Result<(), Error> {
    options.passes.iter().flatten().chain(&options.disabled_passes).try_for_each(|name| check_name(name))?;
    options.debugging.check_idempotency.iter().flatten().try_for_each(|name| {
        check_name(name)?;
        if is_function_pass(name) { Ok(()) } else { Err(Error::NotAFunctionPass(name.clone())) }
    })
}

/// Refuses a pass that cannot run on a function by itself.
pub(crate) fn check_function_pass(name: &str) -> Result<(), Error> {
    check_name(name)?;
    if needs_trace(name) { Err(Error::NotAFunctionPass(name.to_owned())) } else { Ok(()) }
}

pub(crate) fn check_name(name: &str) -> Result<(), Error> {
    if pass_names().any(|known| known == name) { Ok(()) } else { Err(Error::UnknownPass(name.to_owned())) }
}
