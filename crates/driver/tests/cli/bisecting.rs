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

/// A program that needs a rule for `Plugin`, and a ProGuard configuration that lacks it.
fn configured_for_proguard() -> Project {
    let source = "class Main { public static void main(String[] args) throws Exception { Class.forName(args[0]); } }
                  class Plugin {}";
    let project = Project::new(&Jdk::get(17).compile(&[("Main.java", source)]).with_main_class("Main"));
    project.with("app.pro", "-injars app.jar\n-outjars out.jar\n-printmapping out.map").with("out.jar", "earlier")
}

/// Each spelling of the same run.
const RUNS: [&str; 4] = [
    "@app.pro",
    "proguard -injars app.jar -outjars out.jar --threads 1",
    "r8 --classfile --output out.jar --pg-map-output out.map app.jar",
    "app.jar -o out.jar --trust-rules --rename --mapping out.map --report out.html --timings --verify-each -v",
];

fn assert_nothing_is_written(project: &Project) {
    assert_eq!(names(&Files::read_folder(project.0.path())), ["app.jar", "app.pro", "out.jar"]);
    assert_eq!(project.read("out.jar"), b"earlier");
}

#[test]
fn bisect_takes_every_spelling_of_a_run() {
    let project = configured_for_proguard();
    let test = format!("'{}' -jar {{}} Plugin", Jdk::get(17).java().get_program().display());
    for (position, run) in RUNS.into_iter().enumerate() {
        let (run, test) = (run.split(' ').collect::<Vec<_>>(), vec!["--test", &test]);
        let words = if position % 2 == 0 { [run, test] } else { [test, run] }.concat();
        assert_contains(&jarpress_testkit::stdout_of(project.command("bisect").args(words)), "\n-keep class Plugin\n");
    }
    assert_nothing_is_written(&project);
}

#[test]
fn why_takes_every_spelling_of_a_run() {
    let project = configured_for_proguard();
    for run in RUNS {
        // Without the peers' defaults or `--trust-rules`, reflection could keep the class.
        let answer = jarpress_testkit::stdout_of(&mut project.command(&format!("why Plugin {run}")));
        assert_contains(&answer, "Plugin is removed");
    }
    let messages = output_of(&mut project.command(&format!("why Plugin {}", RUNS[3]))).stderr;
    let note = "`why` writes nothing for `--output`, `--mapping`, `--report`, `--timings`";
    assert_contains(&String::from_utf8_lossy(&messages), note);
    assert_nothing_is_written(&project);
}

#[test]
fn several_outputs_are_tested_as_a_folder() {
    let rules = "-injars app.jar -outjars a/out.jar -injars more.jar -outjars b/more.jar";
    let project = Project::new(&hello()).with("more.jar", Files::default().with("a.txt", "a").to_jar());
    let project = project.with("app.pro", rules);
    for (run, test) in [("@app.pro", "test -f {}/out.jar"), ("app.jar more.jar -o out/", "test -f {}/app.jar")] {
        let mut command = project.command(&format!("bisect {run} --test"));
        assert_contains(&messages_of(command.arg(format!("{test} -a -f {{}}/more.jar")), 0), "passes without");
    }
}
