use jarpress_testkit::{Files, Jdk};

use crate::{Project, assert_contains, hello, messages_of};

/// The command must fail with one error that says `expected`, and leave every file as it was.
#[track_caller]
pub(crate) fn assert_fails(project: Project, line: &str, expected: &str) {
    let project = project.with("out.jar", Files::default().with("earlier", "").to_jar());
    let before = Files::read_folder(&project.path(""));
    let messages = messages_of(&mut project.command(line), 1);
    assert_contains(&messages, expected);
    assert_eq!(messages.matches("error:").count(), 1, "{messages}");
    assert_eq!(Files::read_folder(&project.path("")), before);
}

#[test]
fn bad_usage_has_status_2() {
    for line in ["", "app.jar", "-o out.jar", "app.jar -o out.jar --threads 0", "app.jar -o out.jar --no-such"] {
        assert_contains(&messages_of(&mut Project::new(&hello()).command(line), 2), "--help");
    }
}

#[test]
fn a_missing_file_is_named() {
    for option in ["", "--rules", "--lib"] {
        assert_fails(Project::new(&hello()), &format!("app.jar -o out.jar {option} absent"), "absent");
    }
}

#[test]
fn a_damaged_input_is_named() {
    let cut_jar = Project::new(&hello()).with("app.jar", &hello().to_jar()[..300]);
    assert_fails(cut_jar, "app.jar -o out.jar", "app.jar: not a jar");

    let mut class = hello()["Used.class"].clone();
    let cut_class = Project::new(&hello().with("Used.class", &class[..40]));
    assert_fails(cut_class, "app.jar -o out.jar", "app.jar!/Used.class: the class file is truncated");

    class[7] = 200;
    let new_class = Project::new(&hello().with("Used.class", &class));
    assert_fails(new_class, "app.jar -o out.jar", "app.jar!/Used.class: class file version 200");
}

#[test]
fn a_cyclic_hierarchy_is_named() {
    let compile = |source| Jdk::get(17).compile(&[("A.java", source)]);
    let files = compile("class A extends B {} class B {}")
        .with("B.class", &compile("class A {} class B extends A {}")["B.class"]);
    assert_fails(Project::new(&files), "app.jar -o out.jar", ".class: A is its own supertype");
}

#[test]
fn a_bad_rule_is_shown_with_a_caret() {
    let project = Project::new(&hello()).with("app.pro", "-dontwarn\n-keep klass A\n");
    assert_fails(project, "app.jar -o out.jar --rules app.pro", "app.pro:2:7\n  |\n2 | -keep klass A\n  |       ^");
}

#[test]
fn an_output_may_not_change_what_is_read() {
    for line in [
        "app.jar -o ./app.jar",
        "app.jar -o out.jar --remarks app.jar",
        "app.jar -o out.jar --remarks out.jar",
        "app.jar --lib out.jar -o out.jar",
        "app.jar classes -o classes/new/out.jar",
        "app.jar -o absent/../app.jar",
        "app.jar -o absent/../",
        "app.jar -o out.jar --mapping new/er/../../app.jar",
        "app.jar -o out.jar --report absent/../out.jar",
        "app.jar classes -o absent/../classes/out.jar",
        "app.jar classes -o out.jar --trace main --dump-dir absent/../classes",
    ] {
        assert_fails(Project::new(&hello()).with("classes/data", ""), line, "which this run also uses");
    }
}

#[test]
fn an_output_may_not_change_what_the_rules_name() {
    for (rules, line) in [
        ("-injars out.jar", "app.jar -o out.jar"),
        ("-libraryjars out.jar", "app.jar -o out.jar"),
        ("-include more.pro", "app.jar -o more.pro"),
        ("-printmapping app.jar", "app.jar -o out.jar"),
        ("-applymapping more.pro", "app.jar -o more.pro --rename"),
        ("", "app.jar -o ."),
    ] {
        let project = Project::new(&hello()).with("app.pro", rules).with("more.pro", "");
        assert_fails(project, &format!("{line} --rules app.pro"), "which this run also uses");
    }
}

#[cfg(unix)]
#[test]
fn files_are_told_by_their_identity_when_they_are_written() {
    use std::os::unix::fs::symlink;

    let project = Project::new(&hello()).with("notes", "mine").with("classes/data", "").with("real/keep", "");
    std::fs::hard_link(project.path("app.jar"), project.path("hard.jar")).unwrap();
    symlink("../notes", project.path("classes/notes")).unwrap();
    symlink("../real", project.path("classes/folder")).unwrap();
    // It leads nowhere until the run has made `new`.
    symlink("new/..", project.path("later")).unwrap();
    for line in [
        "app.jar -o hard.jar",
        "app.jar classes -o out.jar --mapping notes",
        "app.jar classes -o real/out.jar",
        "app.jar -o later/app.jar --mapping new/map",
        "app.jar -o later/both --mapping new/../both",
    ] {
        assert_contains(&messages_of(&mut project.command(line), 1), "which this run also uses");
        assert_eq!((project.read("app.jar"), project.read("notes")), (hello().to_jar(), b"mine".into()));
        assert!(["new", "out.jar", "real/out.jar", "both"].iter().all(|name| !project.path(name).exists()));
    }
}

#[test]
fn a_failed_run_removes_only_what_it_made() {
    let project = Project::new(&hello()).with("notes", "mine");
    assert_fails(project, "app.jar -o absent/../notes/out.jar", "cannot write");
}

#[test]
fn damaged_mappings_and_text_ir_are_named() {
    let project = || Project::new(&hello()).with("cut.map", "Main -> a:\n    void main(").with("empty.cps", "; no\n");
    assert_fails(project(), "retrace cut.map", "cut.map is no mapping: line 2");
    let applying = project().with("app.pro", "-applymapping cut.map");
    assert_fails(applying, "app.jar -o out.jar --rename --rules app.pro", "cut.map is no mapping: line 2");
    assert_fails(project(), "opt empty.cps", "empty.cps holds no function");
    assert_fails(project().with("cut.cps", "(Function f ((n int)"), "opt cut.cps", "cut.cps:1:");
    assert_fails(project(), "opt app.jar", "app.jar");
}

#[cfg(unix)]
#[test]
fn a_full_disk_leaves_the_old_output() {
    let project = Project::new(&hello()).with("out.jar", "an earlier output");
    let before = Files::read_folder(&project.path(""));
    let mut limited = std::process::Command::new("sh");
    limited.args(["-c", r#"ulimit -f 0; exec "$0" app.jar -o out.jar --lib "$1""#, env!("CARGO_BIN_EXE_jarpress")]);
    limited.arg(Jdk::get(17).home()).current_dir(project.path(""));
    // The messages need a pipe, since the limit holds for every file.
    let output = limited.output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_contains(&String::from_utf8_lossy(&output.stderr), "out.jar: cannot write");
    assert_eq!(Files::read_folder(&project.path("")), before);
    if cfg!(target_os = "linux") {
        assert_fails(project, "app.jar -o /dev/full --mapping out.jar", "/dev/full: cannot write: No space left");
    }
}

#[test]
fn a_program_without_roots_is_refused() {
    let mut files = hello();
    files.remove("META-INF/MANIFEST.MF");
    assert_fails(Project::new(&files), "app.jar -o out.jar", "nothing is kept");
}

#[test]
fn the_jdk_comes_from_lib_java_home_or_path() {
    let (project, jdk) = (Project::new(&hello()), Jdk::get(17));
    let bare = || {
        let mut command = project.command("app.jar -o out.jar");
        command.env_remove("JAVA_HOME").env("PATH", "");
        command
    };
    assert_contains(&messages_of(&mut bare(), 1), "no JDK found");
    assert_contains(&messages_of(bare().env("JAVA_HOME", "nowhere"), 1), "nowhere: not a JDK");
    messages_of(bare().env("PATH", jdk.home().join("bin")), 0);
    messages_of(bare().env("JAVA_HOME", "nowhere").arg("--lib").arg(jdk.home()), 0);
}
