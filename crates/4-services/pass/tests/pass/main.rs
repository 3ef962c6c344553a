//! The runner and its hooks, with passes and an observer of the test's own.

use std::sync::Mutex;

use jarpress_archive::ClassPath;
use jarpress_diagnostics::{Remark, Remarks};
use jarpress_ir::{Builder, Function, Literal, Tail, ValueType};
use jarpress_names::MethodRef;
use jarpress_pass::{
    Context, Divergence, Fault, FunctionPass, Observer, Pipeline, ProgramContext, ProgramPass, Runner, Subject,
};
use jarpress_program::{Bodies, Program};
use jarpress_testkit::Jdk;
use rayon::prelude::*;

/// Every function here only returns a number.
fn returning(number: i32) -> Function {
    let mut builder = Builder::new(&[], ValueType::Int);
    let result = builder.int(number);
    builder.return_(&[result]);
    builder.finish()
}

fn number(function: &Function) -> i32 {
    match function[function.entry()].tail.operands().first().and_then(|&result| function.as_literal(result)) {
        Some(Literal::Int(number)) => number,
        _ => -1,
    }
}

/// Applies a function to the number.
struct Map(&'static str, fn(i32) -> i32, bool);

const HALVE: Map = Map("halve", |n| n / 2, false);
const MAKE_EVEN: Map = Map("make-even", |n| n & !1, false);
const HALVE_EVEN: Map = Map("halve-even", |n| if n % 2 == 0 { n / 2 } else { n }, true);

impl FunctionPass for Map {
    fn name(&self) -> &'static str {
        self.0
    }

    fn run(&self, function: &mut Function, context: &Context<'_>) -> bool {
        let new = self.1(number(function));
        let changes = new != number(function) && context.consume_fuel();
        if changes {
            context.remark(|subject| Remark::applied(self.0, subject, "MAPPED", new));
            *function = returning(new);
        }
        changes
    }

    fn repeats_with_reducer(&self) -> bool {
        self.2
    }
}

#[derive(Default)]
struct Log(Mutex<Vec<String>>);

impl Observer for Log {
    fn after_pass(&self, pass: &'static str, _: Subject<'_>, function: &Function) {
        self.0.lock().unwrap().push(format!("{pass} {}", number(function)));
    }

    fn not_idempotent(&self, &Divergence { original, before, after, .. }: &Divergence<'_>) {
        self.0.lock().unwrap().push(format!("diverged {original} {before} {after}"));
    }
}

impl Log {
    fn text(&self) -> String {
        self.0.lock().unwrap().join(", ")
    }
}

fn run(runner: &Runner<'_>, pipeline: &Pipeline<'_>, start: i32) -> i32 {
    let mut function = returning(start);
    runner.run(pipeline, Subject::Text("f"), &mut function).unwrap();
    number(&function)
}

/// Methods of the JDK lend their names to bodies that return 10, 20 and 30.
fn program() -> (Program, Bodies) {
    let program = Program::new(Vec::new(), ClassPath::open(&[Jdk::get(17).home().to_owned()]).unwrap()).unwrap();
    let mut bodies = Bodies::default();
    let resolve = |name| program.resolve_method(MethodRef::known("java/lang/Integer", name, "(I)I")).unwrap();
    let mut methods = ["bitCount", "reverse", "signum"].map(resolve);
    methods.sort();
    methods.into_iter().zip([10, 20, 30]).for_each(|(method, number)| bodies.insert(method, returning(number)));
    (program, bodies)
}

fn numbers(bodies: &Bodies) -> Vec<i32> {
    bodies.iter().map(|(_, function)| number(function)).collect()
}

#[test]
fn a_pass_runs_again_only_after_a_change() {
    let (remarks, log) = (Remarks::default(), Log::default());
    let runner = Runner::new(&remarks).with_observer(&log).with_timings();
    let (even, halve) = (&MAKE_EVEN, &HALVE);
    assert_eq!(run(&runner, &Pipeline::new().then(even).then(even).then(halve).then(even), 7), 2);
    assert_eq!(log.text(), "make-even 6, halve 3, make-even 2");
    let runs: Vec<_> = runner.timings().iter().map(|(pass, timing)| (*pass, timing.runs)).collect();
    assert_eq!(runs, [("halve", 1), ("make-even", 2)]);
}

#[test]
fn the_idempotency_check_finds_a_pass_that_is_not_done_and_changes_nothing() {
    let (remarks, log) = (Remarks::recording(), Log::default());
    let runner = Runner::new(&remarks).with_observer(&log).check_idempotency(Vec::new(), |f| number(f).to_string());
    assert_eq!(run(&runner, &Pipeline::new().with_reducer(&MAKE_EVEN).then(&HALVE), 14), 7);
    assert_eq!(log.text(), "diverged 14 6 3, halve 7");
    assert_eq!(runner.not_idempotent(), [("halve", "f".to_owned())]);
    assert_eq!(remarks.take(), [Remark::applied("halve", "f", "MAPPED", 7)]);

    let selective = Runner::new(&remarks).check_idempotency(vec!["make-even".into()], |f| number(f).to_string());
    run(&selective, &Pipeline::new().then(&HALVE), 14);
    assert_eq!(selective.not_idempotent(), []);
}

#[test]
fn a_pass_takes_turns_with_the_reducer_and_the_check_covers_the_pair() {
    let (remarks, log) = (Remarks::default(), Log::default());
    let runner = Runner::new(&remarks).with_observer(&log).check_idempotency(Vec::new(), |f| number(f).to_string());
    run(&runner, &Pipeline::new().with_reducer(&MAKE_EVEN).then(&HALVE_EVEN), 5);
    assert_eq!(log.text(), "make-even 4, halve-even 2, halve-even 1, make-even 0");
    assert_eq!(runner.not_idempotent(), []);
}

#[test]
fn fuel_goes_to_the_methods_in_order() {
    let ((program, mut bodies), remarks) = (program(), Remarks::default());
    let runner = Runner::new(&remarks).with_fuel(2);
    assert!(runner.run_pipeline(&Pipeline::new().then(&HALVE), &program, &mut bodies).unwrap());
    assert_eq!(numbers(&bodies), [5, 10, 30]);
    let second = Subject::Method(&program, bodies.iter().nth(1).unwrap().0).to_string();
    assert_eq!(runner.fuel_report().unwrap().last_change, Some(("halve", second)));
}

/// Runs a pipeline from its own parallel loop, and then spoils the body that returns `spoiled`.
struct Driving<'p> {
    pipeline: Pipeline<'p>,
    spoiled: i32,
}

impl ProgramPass for Driving<'_> {
    fn name(&self) -> &'static str {
        "driving"
    }

    fn run(&mut self, program: &mut Program, bodies: &mut Bodies, context: &ProgramContext<'_>) -> bool {
        bodies.par_iter_mut().for_each(|(method, function)| {
            context.run_pipeline(&self.pipeline, program, method, function);
            if number(function) == self.spoiled {
                let entry = function.entry();
                function[entry].tail = Tail::jump(function.return_cont(), &[]);
            }
        });
        true
    }
}

#[test]
fn a_panic_fails_only_its_method_also_inside_a_program_pass() {
    let ((mut program, mut bodies), remarks) = (program(), Remarks::default());
    let fragile = Map("fragile", |n| if n == 20 { panic!("not {n}") } else { n + 1 }, false);
    let mut pass = Driving { pipeline: Pipeline::new().then(&fragile), spoiled: 0 };
    let failures = Runner::new(&remarks).run_program_pass(&mut pass, &mut program, &mut bodies).unwrap_err();
    assert_eq!(numbers(&bodies), [11, -1, 31]);
    let [failure] = &failures[..] else { panic!("{failures:?}") };
    assert_eq!(failure.method, bodies.iter().nth(1).map(|(method, _)| method));
    assert_eq!(failure.to_string(), format!("pass `fragile` failed on {}: it panicked: not 20", failure.subject));
    assert!(failure.subject.starts_with("java.lang.Integer#") && failure.subject.ends_with("(I)I"));
}

#[test]
fn verifying_blames_the_program_pass_that_broke_a_body() {
    let ((mut program, mut bodies), remarks) = (program(), Remarks::default());
    let mut pass = Driving { pipeline: Pipeline::new().then(&HALVE), spoiled: 15 };
    let runner = Runner::new(&remarks).verify_each();
    let failures = runner.run_program_pass(&mut pass, &mut program, &mut bodies).unwrap_err();
    assert!(matches!(&failures[..], [only] if only.pass == "driving" && matches!(only.fault, Fault::Integrity { .. })));
}
