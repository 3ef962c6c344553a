use jarpress_testkit::Jdk;

use crate::{Project, assert_contains, hello};

#[test]
fn a_clean_run_prints_only_its_summary() {
    let project = Project::new(&hello());
    let messages = project.press("app.jar -o out.jar");
    let first_words: Vec<_> = messages.lines().filter_map(|line| line.split_whitespace().next()).collect();
    assert_eq!(first_words, ["before", "classes", "methods", "fields", "bytes", "JDK", "Wrote"]);
    assert_eq!(project.run_output(), "hi");
    let timings = project.press("app.jar -o out.jar --timings --threads 2");
    for part in ["serial, as a share of the whole run", "read classes", "all stages"] {
        assert_contains(&timings, part);
    }
}

#[test]
fn missing_classes_give_one_warning() {
    let classes: String = (10..30).map(|number| format!("class Absent{number} {{}}")).collect();
    let uses: String = (10..30).map(|number| format!("System.out.print(new Absent{number}());")).collect();
    let source =
        format!("class Main {{ public static void main(String[] args) {{ if (args.length > 0) {{ {uses} }} }} }}");
    let all = Jdk::get(17).compile(&[("Main.java", &(source + &classes))]).with_main_class("Main");
    let mut files = all.clone();
    files.retain(|name, _| !name.starts_with("Absent"));
    let mut library = all;
    library.retain(|name, _| name.starts_with("Absent"));
    let project = Project::new(&files).with("lib.jar", library.to_jar());
    let project = project.with("quiet.pro", "-dontwarn Absent*").with("lib.pro", "-libraryjars lib.jar");

    let messages = project.press("app.jar -o out.jar");
    assert_eq!(messages.matches("warning").count(), 1, "{messages}");
    assert_contains(&messages, "Absent10");
    assert_contains(&messages, "and 12 more");
    assert_contains(&project.press("app.jar -o out.jar -v"), "Absent29");
    for remedy in ["--rules quiet.pro", "--lib lib.jar", "--rules lib.pro"] {
        assert!(!project.press(&format!("app.jar -o out.jar {remedy}")).contains("warning"), "{remedy}");
    }
}

#[test]
fn a_rule_that_matches_nothing_gets_a_note_unless_a_jar_ships_it() {
    let files = hello().with("META-INF/proguard/a.pro", "-keep class Shipped\n-keep class Unused");
    let project = Project::new(&files).with("app.pro", "-keep class Used\n-keep class Typo\n");
    let messages = project.press("app.jar -o out.jar --rules app.pro");
    assert_contains(&messages, "app.pro:2");
    assert_eq!(messages.matches("note:").count(), 1, "{messages}");
    assert!(project.output().contains_key("Unused.class"));
}

#[test]
fn no_option_of_a_rule_file_is_ignored_in_silence() {
    let rules = "-outjars other.jar\n-dontpreverify\n-libraryjars <java.home>/lib/rt.jar\n";
    let project = Project::new(&hello()).with("app.pro", format!("-injars app.jar\n{rules}"));
    let messages = project.press("app.jar -o out.jar --rules app.pro -v");
    assert_contains(&messages, "`-outjars` has no effect");
    assert_contains(&messages, "`-dontpreverify` is ignored");
}

#[test]
fn remarks_are_json_lines() {
    let project = Project::new(&hello());
    project.press("app.jar -o out.jar --remarks remarks.jsonl");
    let text = String::from_utf8(project.read("remarks.jsonl")).unwrap();
    let remarks: Vec<serde_json::Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(remarks.iter().any(|remark| remark["pass"] == "tree-shaker" && remark["subject"] == "Unused"), "{text}");
}

#[test]
fn rules_can_ask_why_and_check_that_a_class_goes() {
    let project = Project::new(&hello()).with("why.pro", "-whyareyoukeeping class Used\n-checkdiscard class Unused");
    assert_contains(&project.press("app.jar -o out.jar --rules why.pro --passes="), "Main#main(java.lang.String[])");
    let project = project.with("check.pro", "-checkdiscard class Used");
    let mut check = project.command("app.jar -o out.jar --rules check.pro --passes=");
    assert_contains(&crate::messages_of(&mut check, 1), "error: Used is kept");
}
