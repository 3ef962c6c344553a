use jarpress_names::Type;
use jarpress_program::{Bodies, Cause, Pin};
use jarpress_reachability::{Environment, Instantiation, trace_in};

use crate::{class, compile, field, method, parse, program_of, traced};

const SOURCE: &str = r#"
interface Shape { int area(); }
class Square implements Shape { int side; public int area() { return side; } public String toString() { return ""; } }
class Unmade implements Shape { public int area() { return 0; } }
interface Action { void act(); }
class Found { static int named; }
record Pair(int left) {}
class Main {
    static void far() { near(); }
    static void near() { target(); }
    static void target() {}
    static void referenced() {}
    public static void main(String[] args) throws Exception {
        Shape shape = new Square();
        Action action = Main::referenced;
        far();
        near();
        Class.forName("Found").getDeclaredField("named").get(null);
        System.out.println(shape.area() + " " + (shape instanceof Unmade) + new Pair(1));
    }
}"#;

#[test]
fn it_says_how_each_class_is_instantiated() {
    let (program, found) = traced(parse(&compile(SOURCE), None));
    let class = |name| class(&program, name);
    let expected = [Instantiation::NEW, Instantiation::empty(), Instantiation::LAMBDA];
    assert_eq!(["Square", "Unmade", "Action"].map(|name| found.instantiation(class(name))), expected);
    assert_eq!(found.instantiated_subtypes(class("Shape")), [class("Square")]);
    assert!(found.has_instances(&program, class("Shape")) && !found.has_instances(&program, class("Unmade")));
    assert!(
        found.has_unseen_subtypes(&program, class("Action")) && !found.has_unseen_subtypes(&program, class("Shape"))
    );
}

#[test]
fn it_says_which_members_have_unseen_users() {
    let (program, found) = traced(parse(&compile(SOURCE), None));
    let methods = ["Square#toString()", "Main#referenced()", "Square#area()", "Main#near()"];
    assert_eq!(methods.map(|name| found.has_unseen_callers(method(&program, name))), [true, true, false, false]);
    let fields = ["Found#named", "Pair#left", "Square#side"];
    assert_eq!(fields.map(|name| found.has_unseen_access(field(&program, name))), [true, true, false]);
}

#[test]
fn what_is_found_by_name_is_pinned() {
    let (program, _) = traced(parse(&compile(SOURCE), None));
    let main = method(&program, "Main#main(java.lang.String[])");
    let cause = program.pins.cause(field(&program, "Found#named"), Pin::NO_RENAME);
    assert_eq!(cause, Some(&Cause::Reflection(program[main].original())));
    assert!(program.pins.keeps_name(class(&program, "Found")));
}

#[test]
fn native_code_binds_by_names_and_may_make_what_it_returns() {
    let mut program = program_of(parse(
        &compile(
            "class Jni { static native Handle open(); static native void unused(); } class Handle {} class Other {}
             class Main { public static void main(String[] args) { Jni.open(); } }",
        ),
        None,
    ));
    let mut world = Environment::default();
    world.add_resource("libjni.so", b"\x7fELF\0Java_Jni_open\0Java_Jni_unused\0");
    let found = trace_in(&world, &mut program, &Bodies::default(), &mut []).unwrap();
    assert!(["Jni", "Handle"].iter().all(|name| program.pins.keeps_name(class(&program, name))));
    assert!(found.is_live(method(&program, "Jni#unused()")) && !found.is_live(class(&program, "Other")));
    assert_eq!(found.instantiation(class(&program, "Handle")), Instantiation::UNSEEN);
}

#[test]
fn the_explanation_is_a_shortest_chain() {
    let (program, found) = traced(parse(&compile(SOURCE), None));
    assert_eq!(
        found.explain(&program, method(&program, "Main#target()")),
        [
            "Main#target() is called by Main#near()",
            "Main#near() is called by Main#main(java.lang.String[])",
            "Main#main(java.lang.String[]) is kept since it is an entry point",
        ]
    );
    assert_eq!(found.chain(method(&program, "Unmade#area()")).count(), 0);
}

#[test]
fn a_missing_supertype_is_reported_and_keeps_possible_overrides() {
    let mut files = compile(
        "class Gone {} class AlsoGone {} class Sub extends Gone { void hook() {} private void own() {} }
         class Main { static void dead() { new AlsoGone(); } public static void main(String[] args) { new Sub(); } }",
    );
    files.retain(|name, _| !name.contains("Gone"));
    let (program, found) = traced(parse(&files, None));
    assert!(program.pins.keeps_name(method(&program, "Sub#hook()")));
    assert!(found.runs(method(&program, "Sub#hook()")) && !found.is_live(method(&program, "Sub#own()")));
    let missing: Vec<_> = found.missing_classes(&program, |_| false).iter().map(|it| (it.ty, it.referrer)).collect();
    assert_eq!(missing, [(Type::class("Gone"), Type::class("Sub"))]);
    for silenced in ["Gone", "Sub"] {
        assert_eq!(found.missing_classes(&program, |ty| ty == Type::class(silenced)), []);
    }
}
