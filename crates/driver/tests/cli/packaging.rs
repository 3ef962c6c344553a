use jarpress_archive::{Archive, JarEntry, write_jar};
use jarpress_testkit::{Files, Jdk, stdout_of};

use crate::{Project, assert_contains, hello, names};

const MANIFEST: &str = "META-INF/MANIFEST.MF";

#[test]
fn a_folder_and_class_files_give_the_same_as_a_jar() {
    let project = Project::new(&hello()).with("main.pro", "-keep class Main { public static void main(...); }");
    hello().write_folder(&project.path("classes"));
    for inputs in ["app.jar", "classes", "classes/Main.class classes/Used.class classes/Unused.class --rules main.pro"]
    {
        project.press(&format!("{inputs} -o out.jar"));
        assert!(!project.output().contains_key("Unused.class"));
        assert_eq!(stdout_of(Jdk::get(17).java().arg("-cp").arg(project.path("out.jar")).arg("Main")), "hi");
    }
}

#[test]
fn the_first_input_wins() {
    let other = Jdk::get(17).compile(&[("Used.java", r#"class Used { static String text() { return "other"; } }"#)]);
    let project = Project::new(&hello().with("data", "1")).with("other.jar", other.with("data", "2").to_jar());
    for (inputs, text, data) in [("app.jar other.jar", "hi", b"1"), ("other.jar app.jar", "other", b"2")] {
        let messages = project.press(&format!("{inputs} -o out.jar"));
        assert_contains(&messages, ".jar!/Used.class");
        assert_contains(&messages, ".jar!/data");
        assert_eq!((project.run_output().as_str(), &project.output()["data"][..]), (text, &data[..]));
    }
}

#[test]
fn a_class_in_the_wrong_place_is_a_resource() {
    let bytes = &hello()["Unused.class"];
    let project = Project::new(&hello().with("data/Unused.class", bytes));
    assert_contains(&project.press("app.jar -o out.jar"), "app.jar!/data/Unused.class holds Unused");
    assert_eq!(&project.output()["data/Unused.class"], bytes);
}

#[test]
fn every_release_of_a_class_is_traced() {
    let source = r#"class Used { static String text() { return New.text(); } }
        class New { static String text() { return "new"; } }
        class Unused {}"#;
    let mut files = hello().with(MANIFEST, "Main-Class: Main\nMulti-Release: true\n");
    for (name, bytes) in Jdk::get(17).compile(&[("Used.java", source)]).iter() {
        files.insert(format!("META-INF/versions/17/{name}"), bytes.clone());
    }
    let project = Project::new(&files);
    project.press("app.jar -o out.jar");
    assert_eq!(project.run_output(), "new");
    let mut old_java = Jdk::get(17).java();
    assert_eq!(stdout_of(old_java.args(["-Djdk.util.jar.version=11", "-jar"]).arg(project.path("out.jar"))), "hi");
    assert!(!names(&project.output()).concat().contains("Unused"));
}

#[test]
fn a_supertype_of_only_one_release_keeps_its_names() {
    let source = r#"class Used extends Base { static String text() { return new Used().inherited(); } }
        class Base { String inherited() { return "new"; } }"#;
    let mut files = hello().with(MANIFEST, "Main-Class: Main\nMulti-Release: true\n");
    let newer = Jdk::get(17).compile(&[("Used.java", source)]);
    files.insert("META-INF/versions/17/Used.class".into(), newer["Used.class"].clone());
    let project = Project::new(&files.with("Base.class", &newer["Base.class"]));
    project.press("app.jar -o out.jar --rename");
    assert_eq!(project.run_output(), "new");
}

#[test]
fn a_module_still_runs_from_the_module_path() {
    let main = r#"package app; public class Main {
        public static void main(String[] args) { java.util.ServiceLoader.load(Runnable.class).forEach(Runnable::run); }
    }"#;
    let provider =
        r#"package app; public class Task implements Runnable { public void run() { System.out.print("ran"); } }"#;
    let files = Jdk::get(17).compile(&[
        ("module-info.java", "module app { opens dead; uses Runnable; provides Runnable with app.Task; }"),
        ("app/Main.java", main),
        ("app/Task.java", provider),
        ("dead/Dead.java", "package dead; class Dead {}"),
    ]);
    let project = Project::new(&files.with_main_class("app.Main")).with("other.jar", hello().to_jar());
    project.press("app.jar -o out.jar");
    let mut java = Jdk::get(17).java();
    assert_eq!(stdout_of(java.arg("-p").arg(project.path("out.jar")).args(["-m", "app/app.Main"])), "ran");
    assert!(!project.output().contains_key("dead/Dead.class"));

    assert_contains(&project.press("app.jar other.jar -o out.jar"), "app.jar!/module-info.class");
    assert!(!project.output().contains_key("module-info.class"));
}

#[test]
fn services_and_licences_of_several_inputs_are_joined() {
    let source = r#"public class Main {
        public static void main(String[] args) { java.util.ServiceLoader.load(Runnable.class).forEach(Runnable::run); }
        public static class A implements Runnable { public void run() { System.out.print("a"); } }
        public static class B implements Runnable { public void run() { System.out.print("b"); } }
    }"#;
    let service = "META-INF/services/java.lang.Runnable";
    let files = Jdk::get(17).compile(&[("Main.java", source), (service, "Main$A")]).with_main_class("Main");
    let other = hello().with(service, "Main$B").with("META-INF/LICENSE", "BSD");
    let project = Project::new(&files.with("META-INF/LICENSE", "MIT")).with("other.jar", other.to_jar());
    project.press("app.jar other.jar -o out.jar");
    assert_eq!(project.run_output(), "ab");
    assert_eq!(project.output()["META-INF/LICENSE"], b"MIT\nBSD\n");
    assert!(!project.output().contains_key("Unused.class"));
}

#[test]
fn a_signed_jar_loses_its_signature_and_runs() {
    let (project, jdk) = (Project::new(&hello()), Jdk::get(17));
    for (tool, arguments) in
        [("keytool", "-genkeypair -keyalg EC -dname CN=test -alias key"), ("jarsigner", "app.jar key")]
    {
        let mut command = jdk.tool(tool);
        command.current_dir(project.path("")).args(["-keystore", "keys", "-storepass", "password"]);
        stdout_of(command.args(arguments.split(' ')));
    }
    assert!(Files::read_jar(&project.path("app.jar")).contains_key("META-INF/KEY.SF"));
    assert_contains(&project.press("app.jar -o out.jar"), "lose their signatures");
    assert_eq!(project.run_output(), "hi");
    assert_eq!(names(&project.output()), [MANIFEST, "Main.class"]);
}

#[test]
fn a_launcher_script_stays_in_front() {
    let launcher = b"#!/bin/sh\nexec \"$1/bin/java\" -jar \"$0\"\n";
    let project = Project::new(&hello()).with("app.jar", [&launcher[..], &hello().to_jar()].concat());
    project.press("app.jar -o out.jar");
    assert!(project.read("out.jar").starts_with(launcher));
    assert!(!project.output().contains_key("Unused.class"));
    if cfg!(unix) {
        assert_eq!(stdout_of(std::process::Command::new(project.path("out.jar")).arg(Jdk::get(17).home())), "hi");
    }
}

#[test]
fn more_entries_than_a_plain_zip_holds_come_through() {
    let mut entries: Vec<_> = (0..66_000).map(|number| JarEntry::store(number.to_string(), b"")).collect();
    entries.extend(hello().iter().map(|(name, bytes)| JarEntry::compress(name, bytes)));
    let project = Project::new(&hello());
    write_jar(&project.path("app.jar"), b"", &entries).unwrap();
    project.press("app.jar -o out.jar");
    assert_eq!(project.run_output(), "hi");
    let output = Archive::open(&project.path("out.jar")).unwrap();
    assert!(output.entry("65999").is_some() && output.entry("Unused.class").is_none());
}

#[test]
fn versions_that_the_jvm_ignores_do_not_come_to_life() {
    let stale = Jdk::get(17).compile(&[("Main.java", "class Main {}")]);
    let other = Files::default().with("META-INF/versions/11/Main.class", &stale["Main.class"]);
    let project = Project::new(&hello().with(MANIFEST, "Main-Class: Main\nMulti-Release: true\n"));
    let project = project.with("other.jar", other.to_jar());
    project.press("app.jar other.jar -o out.jar");
    assert_eq!(project.run_output(), "hi");
}

#[test]
fn javac_compiles_against_a_library_that_is_kept_by_its_api() {
    let library = r#"package api;
        public abstract class Shelf<T extends Comparable<T>> extends Base implements Hidden {
            public static class Empty extends Exception {}
            public enum Side { LEFT }
            private final java.util.List<T> items = new java.util.ArrayList<>();
            public void add(T item) { items.add(item); }
            public T first() throws Empty { if (items.isEmpty()) throw new Empty(); return Helper.first(items); }
        }
        class Base { public int size = 2; protected String label = "l"; public static int count() { return 3; }
            public String bridged() { return "b"; } }
        interface Hidden { int LIMIT = 4; Object UNIT = "u"; default int depth() { return 5; } String name(); }
        class Helper { static <T> T first(java.util.List<T> all) { return all.get(0); } }
        class Dead {}"#;
    let user = r#"class User extends api.Shelf<String> {
        @Override public String name() { return label; }
        public static void main(String[] args) {
            api.Shelf<String> shelf = new User();
            shelf.add("a");
            try { System.out.print(shelf.first().length()); } catch (Empty empty) { return; }
            System.out.print("" + shelf.size + count() + LIMIT + shelf.depth() + UNIT + shelf.name() + Side.LEFT + shelf.bridged());
        }
    }"#;
    let rules = "-keep public class * { public protected *; }\n-keepattributes Signature,Exceptions,InnerClasses";
    let (jdk, files) = (Jdk::get(17), Jdk::get(17).compile(&[("api/Shelf.java", library)]));
    let project = Project::new(&files).with("api.pro", rules).with("User.java", user);
    project.press("app.jar -o out.jar --rules api.pro --rename");
    stdout_of(jdk.tool("javac").args(["-cp", "out.jar", "User.java"]).current_dir(project.path("")));
    assert_eq!(project.run_class_path(&["out.jar", "."], "User"), "12345ulLEFTb");
    assert_eq!(project.output().classes().count(), 5);
}

#[test]
fn rules_can_keep_directories_and_forbid_compression() {
    let text = "text ".repeat(100);
    let dead = Jdk::get(17).compile(&[("dead/Dead.java", "package dead; class Dead {}")]);
    let files = hello().with("a.txt", &text).with("dead/", "").with("dead/Dead.class", &dead["dead/Dead.class"]);
    let project = Project::new(&files).with("app.pro", "-keepdirectories dead\n-dontcompress *.txt");
    for (rules, expected) in [("", false), ("--rules app.pro", true)] {
        project.press(&format!("app.jar -o out.jar {rules}"));
        assert_eq!(project.output().contains_key("dead/"), expected);
        assert_eq!(String::from_utf8_lossy(&project.read("out.jar")).contains(&text), expected);
    }
}

/// The input is a real program of some size: the JDK's HTTP server, as a jmod.
#[test]
fn the_thread_count_does_not_show() {
    let project = Project::new(&hello()).with("app.pro", "-keep class **.DefaultHttpServerProvider { *; }");
    let jmod = Jdk::get(17).home().join("jmods/jdk.httpserver.jmod");
    let project = project.with("server.jmod", std::fs::read(jmod).unwrap());
    let results = [1, 2, 7].map(|threads| {
        project.press(&format!("server.jmod -o out.jar --rules app.pro --remarks remarks --threads {threads}"));
        (project.read("out.jar"), project.read("remarks"))
    });
    assert!(project.output().len() > 50);
    assert!(results.iter().all(|result| *result == results[0]));
}
