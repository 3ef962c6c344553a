use jarpress_archive::ClassPath;
use jarpress_names::Type;
use jarpress_program::{Bodies, Pin, Program};
use jarpress_reachability::{pin_entry_point, trace};
use jarpress_testkit::Jdk;

use crate::{class, compile, method, parse, traced};

#[test]
fn every_version_of_a_class_is_traced() {
    let base = compile(
        "class Impl { void run() {} } class Modern { static void go() {} } class Parent { public String toString() { return null; } }
         class Dead {} class Main { public static void main(String[] args) { new Impl().run(); } }",
    );
    let mut newer = compile(
        "class Impl extends Parent { void run() { help(); } private void help() { Modern.go(); } }
         class Modern { static void go() {} } class Parent {} class Dead {}",
    );
    newer.retain(|name, _| matches!(&name[..], "Impl.class" | "Dead.class"));
    let (program, found) = traced([parse(&base, None), parse(&newer, Some(11))].concat());
    assert!(found.runs(method(&program, "Modern#go()")) && found.runs(method(&program, "Parent#toString()")));
    assert!(!found.is_live(class(&program, "Dead")));
}

#[test]
fn a_module_keeps_its_providers_and_their_factories() {
    let files = Jdk::get(17).compile(&[
        ("module-info.java", "module shop { provides java.lang.Runnable with shop.Factory; }"),
        (
            "shop/Factory.java",
            "package shop; public class Factory { public static Runnable provider() { return null; } void idle() {} }",
        ),
    ]);
    let mut program =
        Program::new(parse(&files, None), ClassPath::open(&[Jdk::get(17).home().into()]).unwrap()).unwrap();
    let found = trace(&mut program, &Bodies::default(), &mut []).unwrap();
    assert!(found.is_live(class(&program, "module-info")) && found.runs(method(&program, "shop.Factory#provider()")));
    assert!(!found.is_live(method(&program, "shop.Factory#idle()")));
}

#[test]
fn a_library_that_extends_the_program_pins_what_it_can_see() {
    let mut files = compile(
        "class Base { protected void hook() {} private void own() {} } class Framework extends Base {}
         class Main { public static void main(String[] args) { new Framework(); } }",
    );
    let library = tempfile::tempdir().unwrap();
    std::fs::write(library.path().join("Framework.class"), files.remove("Framework.class").unwrap()).unwrap();
    let libraries = ClassPath::open(&[Jdk::get(17).home().into(), library.path().into()]).unwrap();
    let mut program = Program::new(parse(&files, None), libraries).unwrap();
    pin_entry_point(&mut program, Type::class("Main"));
    let found = trace(&mut program, &Bodies::default(), &mut []).unwrap();
    assert!(program.pins.get(method(&program, "Base#hook()")).contains(Pin::KEEP));
    assert!(found.runs(method(&program, "Base#<init>()")) && !found.is_live(method(&program, "Base#own()")));
}
