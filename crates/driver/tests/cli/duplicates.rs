//! Classes that are in an input and in a library.

use jarpress_testkit::{Files, Jdk};

use crate::{Project, assert_contains, hello};

#[test]
fn a_library_that_repeats_the_input_changes_nothing() {
    let project = Project::new(&hello()).with("lib.jar", hello().to_jar());
    project.press("app.jar -o alone.jar --rename");
    let messages = project.press("app.jar -o out.jar --rename --lib lib.jar");
    assert_eq!(messages.matches("note:").count(), 1, "{messages}");
    assert_contains(&messages, "lib.jar (3)");
    assert_eq!(project.read("out.jar"), project.read("alone.jar"));
}

#[test]
fn the_rest_of_the_library_runs_against_the_inputs_copy() {
    let source = r#"
        class Main {
            public static void main(String[] args) { Shared.count = 4; System.out.print(Other.report() + Own.text()); }
        }
        class Base { static Result inherited() { return new Result(); } }
        class Result { public String toString() { return "result"; } }
        class Shared extends Base { static int count; static int twice() { return 2 * count; } }
        class Own { static String text() { return " mine"; } }
        class Other { static String report() { Object it = Shared.inherited(); return Shared.twice() + " " + it; } }"#;
    let all = Jdk::get(17).compile(&[("Main.java", source)]);
    let without = |name: &str| -> Files {
        let mut files = all.clone();
        files.remove(name);
        files
    };
    let project = Project::new(&without("Other.class").with_main_class("Main"));
    let project = project.with("lib.jar", without("Main.class").to_jar());
    project.press("app.jar -o out.jar --rename --lib lib.jar");
    assert_eq!(project.run_class_path(&["out.jar", "lib.jar"], "Main"), "8 result mine");
    assert!(!project.output().contains_key("Own.class"));
}
