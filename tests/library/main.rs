//! Uses the driver as a library: with passes and roots that are not ours, some of them faulty.

use std::process::Command;
use std::sync::Mutex;

use jarpress_driver::{Error, Event, Options, Phase, Schedule, Step, Summary, run_with};
use jarpress_ir::{Function, Op};
use jarpress_names::{InvokeKind, MethodRef};
use jarpress_pass::{Context, FunctionPass, ProgramContext, ProgramPass};
use jarpress_program::{Bodies, Program};
use jarpress_testkit::{Files, Jdk, TempDir, stdout_of};

const SOURCE: &str = "class Main {
    public static void main(String[] args) { System.out.print(Math.abs(Math.abs(add(args.length, -3)))); }
    static int add(int a, int b) { return a + b; }
} class SpellPlugin { void start() {} } class Unused {}";

/// The settings for a jar of [`SOURCE`] in `folder`.
fn options(folder: &TempDir) -> Options {
    let (input, jdk) = (folder.path().join("app.jar"), Jdk::get(17));
    jdk.compile(&[("Main.java", SOURCE)]).with_main_class("Main").write_jar(&input);
    let mut options = Options::new([input], folder.path().join("out.jar"));
    options.libraries.push(jdk.home().into());
    options.record_remarks = true;
    options
}

/// Presses with one more step. Returns the warnings too.
fn press(options: &Options, step: Step) -> (Result<Summary, Error>, String) {
    let (schedule, warnings) = (Schedule::usual().with(Phase::Opening, [step]), Mutex::new(String::new()));
    let on_event = |event| {
        if let Event::Diagnostic(diagnostic) = event {
            *warnings.lock().unwrap() += &diagnostic.to_string();
        }
    };
    (run_with(options, on_event, |world| world.lift()?.optimize(&schedule)?.write()), warnings.into_inner().unwrap())
}

/// `cargo xtask example` runs this on a build from the packaged crates.
#[test]
fn the_example_adds_a_pass_and_a_root() {
    let folder = TempDir::new().unwrap();
    let Options { inputs, output, .. } = options(&folder);
    let binary = std::env::var_os("JARPRESS_EXAMPLE").unwrap_or(env!("CARGO_BIN_EXE_custom-pass").into());
    let mut command = Command::new(binary);
    command.args(inputs).arg(&output).args(["--trace", "Main#main", "--check-idempotency"]);
    let trace = stdout_of(command.env("JAVA_HOME", Jdk::get(17).home()));
    let (before, after) = trace.split_once("double-abs").expect("the trace shows the pass");
    let calls = |text: &str| text.split("(Function").last().unwrap().matches("abs").count();
    assert_eq!((calls(before), calls(after)), (2, 1), "{trace}");

    let files = Files::read_jar(&output);
    assert!(files.contains_key("SpellPlugin.class") && !files.contains_key("Unused.class"));
    assert_eq!(Jdk::get(17).run_jar(&output), "3");
}

/// Panics on a method with two parameters, or on any program.
struct Fragile;

impl FunctionPass for Fragile {
    fn name(&self) -> &'static str {
        "fragile"
    }

    fn run(&self, function: &mut Function, _: &Context<'_>) -> bool {
        assert_ne!(function.params().len(), 2);
        false
    }
}

impl ProgramPass for Fragile {
    fn name(&self) -> &'static str {
        "fragile"
    }

    fn run(&mut self, program: &mut Program, _: &mut Bodies, _: &ProgramContext<'_>) -> bool {
        program.retain_classes(|_| false);
        panic!("half way through");
    }
}

#[test]
fn a_panic_in_a_function_pass_costs_only_its_method() {
    let folder = TempDir::new().unwrap();
    let options = options(&folder);
    let (summary, warnings) = press(&options, Step::function(Fragile));
    assert!(warnings.contains("pass `fragile` failed on Main#add"), "{warnings}");
    assert_eq!(bailouts(&summary.unwrap()), [("Main#add(int,int)", "PASS_FAILED")]);
    assert_eq!(Jdk::get(17).run_jar(&options.output), "3");
}

#[test]
fn a_panic_in_a_program_pass_costs_only_that_pass() {
    let folder = TempDir::new().unwrap();
    let options = options(&folder);
    let (summary, warnings) = press(&options, Step::program("fragile", |_| Box::new(Fragile)));
    assert!(warnings.contains("a pass is left out") && warnings.contains("half way through"), "{warnings}");
    assert!(summary.unwrap().remarks.iter().any(|it| it.reason == "INLINED"));
    assert_eq!(Jdk::get(17).run_jar(&options.output), "3");
}

/// Removes one call of `Math.abs` in each run.
struct Hesitant;

impl FunctionPass for Hesitant {
    fn name(&self) -> &'static str {
        "hesitant"
    }

    fn run(&self, function: &mut Function, _: &Context<'_>) -> bool {
        let is_abs = |op| matches!(op, Op::Invoke(_, MethodRef { name, .. }) if name == "abs");
        let call = function.prims().find(|(_, prim)| is_abs(prim.op)).map(|(value, prim)| (value, prim.args[0]));
        call.inspect(|&(call, argument)| function.replace(call, argument));
        function.normalize();
        call.is_some()
    }
}

#[test]
fn the_options_know_a_pass_that_is_not_ours_by_its_name() {
    let folder = TempDir::new().unwrap();
    let mut options = options(&folder);
    options.debugging.check_idempotency = Some(vec!["hesitant".into()]);
    let (outcome, warnings) = press(&options, Step::function(Hesitant));
    assert!(matches!(outcome, Err(Error::NotIdempotent)) && warnings.contains("`hesitant` on Main#main"), "{warnings}");
    assert!(matches!(press(&options, Step::function(Fragile)).0, Err(Error::UnknownPass(_))));
    options.disabled_passes.push("hesitant".into());
    assert!(press(&options, Step::function(Hesitant)).0.is_ok());
}

/// Calls `print` without dispatch, which is valid IR, but not valid bytecode in `Main`.
struct Unverifiable;

impl FunctionPass for Unverifiable {
    fn name(&self) -> &'static str {
        "unverifiable"
    }

    fn run(&self, function: &mut Function, _: &Context<'_>) -> bool {
        let call = function.prims().find_map(|(value, prim)| match prim.op {
            Op::Invoke(InvokeKind::Virtual, method) => Some((value, method)),
            _ => None,
        });
        call.inspect(|&(value, it)| function.as_prim_mut(value).unwrap().op = Op::Invoke(InvokeKind::Special, it))
            .is_some()
    }
}

#[test]
fn a_method_that_cannot_be_lifted_or_verified_keeps_its_bytecode() {
    let folder = TempDir::new().unwrap();
    let mut options = options(&folder);
    let odd = "method underflow ()V\niadd\nreturn\nmethod locksEarly ()V\nnew java/lang/Object\nmonitorenter\nreturn\n";
    options.inputs.push(folder.path().join("odd.jar"));
    Jdk::get(17).compile(&[("Odd.java", "class Odd {}"), ("Odd.jasm", odd)]).write_jar(&options.inputs[1]);
    options.rules.add_text("odd.pro", "-keep class Odd { *; }").unwrap();
    let summary = press(&options, Step::function(Unverifiable)).0.unwrap();
    let expected = [
        ("Main#main(java.lang.String[])", "UNVERIFIABLE"),
        ("Odd#locksEarly()", "UNSUPPORTED"),
        ("Odd#underflow()", "MALFORMED"),
    ];
    assert_eq!(bailouts(&summary), expected);
    assert_eq!(Jdk::get(17).run_jar(&options.output), "3");
}

fn bailouts(summary: &Summary) -> Vec<(&str, &str)> {
    summary.remarks.iter().filter(|it| it.pass == "bytecode").map(|it| (&*it.subject, it.reason)).collect()
}
