//! `jarpress bisect`, with a JVM as the test.

use super::*;

fn bisect(project: &Project, test: &str) -> Command {
    let mut command = project.command("bisect app.jar --trust-rules --rename --test");
    command.arg(test.replace("java", &format!("'{}'", Jdk::get(17).java().get_program().display())));
    command
}

#[test]
fn each_fault_gets_its_narrowest_rule() {
    let source = r#"
        class Main {
            public static void main(String[] args) throws Exception {
                Class.forName(args[0]).getDeclaredMethod(args[1], int[].class).invoke(null, new int[0]);
                if (!new Named().getClass().getName().equals(args[2])) throw new Error();
            }
        }
        class Plugin { int size; static void start(int[] values) {} static void stop() {} }
        class Named {}
        class Unused {}
    "#;
    let project = Project::new(&Jdk::get(17).compile(&[("Main.java", source)]).with_main_class("Main"));
    let output = output_of(&mut bisect(&project, "java -jar {} Plugin start Named"));
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let text = String::from_utf8(output.stdout).unwrap();
    let rules: Vec<_> = text.lines().filter(|line| !line.starts_with('#')).collect();
    let expected = [
        "-keep,allowshrinking class Named",
        "-keep class Plugin",
        "-keepclassmembers class Plugin { void start(int[]); }",
    ];
    assert_eq!(rules, expected);
}

#[test]
fn a_test_that_rules_cannot_change_is_reported() {
    let project = Project::new(&hello());
    assert_contains(&messages_of(&mut bisect(&project, "test -f {}"), 0), "passes without another rule");
    assert_contains(&messages_of(&mut bisect(&project, "test -d {}"), 1), "fails even if every class is kept");
    assert_contains(&messages_of(&mut bisect(&project, "true"), 1), "does not use the candidate jar");
}

#[test]
fn the_search_finds_a_first_root_and_leaves_reports_and_checks_alone() {
    let mut files = hello();
    files.remove("META-INF/MANIFEST.MF");
    let project = Project::new(&files).with("app.pro", "-printmapping app.map\n-checkdiscard class Unused");
    let project = project.with("app.map", "of the last release");
    let output = output_of(bisect(&project, "java -cp {} Main").args(["--rules", "app.pro"]));
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert_contains(&String::from_utf8(output.stdout).unwrap(), "class Main { void main(java.lang.String[]); }");
    assert_eq!(project.read("app.map"), b"of the last release");
}
