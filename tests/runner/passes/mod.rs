//! Tests of function passes on bare IR: the `.cps` files under `tests/passes`, and properties on generated functions.

mod files;
mod generator;
mod interpreter;
mod properties;

use std::sync::LazyLock;

use jarpress_diagnostics::Remarks;
use jarpress_driver::{Schedule, Step};
use jarpress_ir::Function;
use jarpress_pass::{FunctionPass, Pipeline, Runner, Subject};
use jarpress_printers::sexpr::Printer;
use jarpress_shrinking::StepCheckedReducer;
use libtest_mimic::{Failed, Trial};

pub(crate) fn trials() -> impl Iterator<Item = Trial> {
    files::trials().into_iter().chain(properties::trials())
}

/// The driver's passes, so that a new one is tested unasked. The reducer checks each of its steps.
fn all_passes() -> impl Iterator<Item = &'static dyn FunctionPass> {
    static SCHEDULE: LazyLock<Schedule> = LazyLock::new(Schedule::usual);
    let checked: &dyn FunctionPass = &StepCheckedReducer;
    SCHEDULE
        .passes()
        .filter_map(Step::standalone)
        .map(move |pass| if pass.name() == checked.name() { checked } else { pass })
}

fn text_of(function: &Function) -> String {
    Printer::new().with_types().print("f", function)
}

/// Runs passes with the integrity and idempotency checks on. Returns whether they report a change.
fn run_checked(
    passes: &[&dyn FunctionPass],
    subject: Subject<'_>,
    function: &mut Function,
    fuel: Option<u64>,
) -> Result<bool, Failed> {
    let remarks = Remarks::default();
    let runner = Runner::new(&remarks).verify_each().check_idempotency(Vec::new(), text_of);
    let runner = fuel.into_iter().fold(runner, Runner::with_fuel);
    let pipeline = passes.iter().copied().fold(Pipeline::new().with_reducer(&StepCheckedReducer), Pipeline::then);
    let changed = runner.run(&pipeline, subject, function)?;
    match runner.not_idempotent().first() {
        Some((pass, _)) => Err(format!("`{pass}` is not idempotent").into()),
        None => Ok(changed),
    }
}
