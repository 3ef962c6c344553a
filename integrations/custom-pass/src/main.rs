//! `custom-pass IN.jar OUT.jar [--trace METHOD] [--check-idempotency]`: jarpress with one more pass and one more root.

#![allow(clippy::print_stdout, clippy::print_stderr, reason = "this is a program, not a library")]

use jarpress_driver::{Event, Options, Phase, Schedule, Step, run_with};
use jarpress_ir::{Function, Op, Value};
use jarpress_names::{InvokeKind, MethodRef};
use jarpress_pass::{Context, FunctionPass};
use jarpress_program::{Cause, Pin};
use jarpress_reachability::{Extension, Tracer};

/// Turns `Math.abs(Math.abs(n))` into `Math.abs(n)`. That is sound for `MIN_VALUE` too, which `abs` returns as it is.
struct DoubleAbs;

impl FunctionPass for DoubleAbs {
    fn name(&self) -> &'static str {
        "double-abs"
    }

    fn run(&self, function: &mut Function, context: &Context<'_>) -> bool {
        let abs = Op::Invoke(InvokeKind::Static, MethodRef::known("java/lang/Math", "abs", "(I)I"));
        let argument = |call: Value| function.as_prim(call).filter(|prim| prim.op == abs).map(|prim| prim.args[0]);
        let with_inner = |outer: Value| Some((outer, argument(outer).filter(|&inner| argument(inner).is_some())?));
        let nested = function.prims().filter_map(|(value, _)| with_inner(value));
        let nested: Vec<(Value, Value)> = nested.filter(|_| context.consume_fuel()).collect();
        for &(outer, inner) in &nested {
            function.replace(outer, inner);
        }
        function.normalize();
        !nested.is_empty()
    }
}

/// Keeps each class whose name ends in `Plugin`, with its members, for a host that is not among the inputs.
struct Plugins;

impl Extension for Plugins {
    fn when_idle(&mut self, tracer: &mut Tracer<'_>) {
        let program = tracer.program();
        for &class in program.classes().iter().filter(|&&it| program[it].ty().internal_name().ends_with(b"Plugin")) {
            for item in [class.into()].into_iter().chain(program[class].members()) {
                tracer.pin(item, Pin::KEEP, &Cause::Platform("the host loads it as a plugin"));
            }
        }
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut words = std::env::args().skip(1);
    let mut options = Options::new([words.next().ok_or("name an input")?], words.next().ok_or("name an output")?);
    while let Some(word) = words.next() {
        match word.as_str() {
            "--trace" => options.debugging.trace = Some(words.next().ok_or("name a method to trace")?),
            "--check-idempotency" => options.debugging.check_idempotency = Some(vec!["double-abs".into()]),
            _ => return Err(format!("there is no option `{word}`").into()),
        }
    }
    let show = |event: Event| match event {
        Event::Output(text) => print!("{text}"),
        Event::Diagnostic(diagnostic) => eprintln!("{diagnostic}"),
        _ => {}
    };

    let schedule = Schedule::usual().with(Phase::Simplifying, [Step::function(DoubleAbs)]);
    let summary = run_with(&options, show, |world| world.with_extension(Plugins).lift()?.optimize(&schedule)?.write())?;
    eprintln!("{summary}");
    Ok(())
}
