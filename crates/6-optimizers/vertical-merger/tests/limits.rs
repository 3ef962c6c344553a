//! The refusals that no `.case` file can provoke. Each program runs the same before and after.

use jarpress_archive::ClassPath;
use jarpress_bytecode::lower;
use jarpress_classfile::{ClassFile, Version};
use jarpress_diagnostics::{Outcome, Remarks};
use jarpress_names::Type;
use jarpress_pass::Runner;
use jarpress_program::{Bodies, InputClass, Origin, Program};
use jarpress_reachability::{Reachability, pin_entry_point, trace};
use jarpress_testkit::{Files, Jdk, TempDir};
use jarpress_vertical_merger::{AbortReason, VerticalMerger};

fn output_of(program: &Program, bodies: &Bodies) -> String {
    let mut files = Files::default();
    for &class in program.classes() {
        let file = program.class_file(class, |it| Some(lower(program, it, bodies.get(it)?).unwrap().code.into()));
        files = files.with(&format!("{}.class", file.ty), file.write().unwrap());
    }
    let folder = TempDir::new().unwrap();
    let jar = folder.path().join("app.jar");
    files.with_main_class("Main").write_jar(&jar);
    Jdk::get(17).run_jar(&jar)
}

/// The refusals as subjects and codes. All classes but `Newer` have the version of Java 8.
fn refusals(source: &str, make: fn(&Reachability) -> VerticalMerger<'_>) -> Vec<(String, &'static str)> {
    let jdk = Jdk::get(17);
    let parse = |(_, bytes): (_, &[u8])| {
        let mut file = ClassFile::parse(bytes.to_vec()).unwrap();
        file.version = if file.ty == Type::class("Newer") { file.version } else { Version::java(8) };
        InputClass { file, origin: Origin::default() }
    };
    let classes = jdk.compile(&[("Main.java", source)]).classes().map(parse).collect();
    let mut program = Program::new(classes, ClassPath::open(&[jdk.home().into()]).unwrap()).unwrap();
    let remarks = Remarks::recording();
    pin_entry_point(&mut program, Type::class("Main"));
    let reachability = trace(&mut program, &Bodies::default(), &mut []).unwrap();
    let (mut bodies, _) = jarpress_bytecode::lift_program(&mut program, |_, _| None).unwrap();

    let before = output_of(&program, &bodies);
    let runner = Runner::new(&remarks).verify_each();
    runner.run_program_pass(&mut make(&reachability), &mut program, &mut bodies).unwrap();
    assert_eq!((output_of(&program, &bodies), before.is_empty()), (before, false));
    let refused = remarks.take().into_iter().filter(|remark| remark.outcome == Outcome::Refused);
    refused.map(|remark| (remark.subject, remark.reason)).collect()
}

fn main_printing(expression: &str) -> String {
    format!("class Main {{ public static void main(String[] args) {{ System.out.print({expression}); }} }}")
}

#[test]
fn one_round_leaves_a_link_of_a_chain() {
    let source = main_printing("new C().id()")
        + "abstract class A { int id() { return 1; } } abstract class B extends A {} class C extends B {}";
    let expected = [("B".to_owned(), AbortReason::AlreadyMerged.code())];
    assert_eq!(refusals(&source, |it| VerticalMerger::one_round(it)), expected);
    assert_eq!(refusals(&source, |it| VerticalMerger::new(it)), []);
}

#[test]
fn static_members_do_not_move_into_a_class_for_a_newer_jvm() {
    let source = main_printing("args.length > 0 ? new Newer() : Older.name()")
        + "abstract class Older { static String name() { return \"older\"; } } class Newer extends Older {}";
    assert_eq!(
        refusals(&source, |it| VerticalMerger::new(it)),
        [("Older".to_owned(), AbortReason::ClassVersion.code())]
    );
}

#[test]
fn initializers_that_do_not_fit_one_method_stay_apart() {
    let table = format!("{{ {} }}", (1000..6000).map(|it| it.to_string()).collect::<Vec<_>>().join(","));
    let source = main_printing("new Sub().sum()")
        + &format!("abstract class Base {{ static int[] a = {table}; }}")
        + &format!("class Sub extends Base {{ static int[] b = {table}; int sum() {{ return a[1] + b[2]; }} }}");
    assert_eq!(refusals(&source, |it| VerticalMerger::new(it)), [("Base".to_owned(), AbortReason::TooLarge.code())]);
}
