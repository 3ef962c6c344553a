//! `-injars`, `-outjars` and `-libraryjars`, and folders as outputs.

use std::sync::{LazyLock, Mutex};

use jarpress_driver::{Error, Event, Options, Summary};
use jarpress_testkit::{Files, Jdk, stdout_of};

use crate::{Project, assert_contains, names};

const SERVICE: &str = "META-INF/services/lib.Part";

/// The files of `app.jar` and of `lib.jar`. The program prints `lib 2.0 app lib`.
static JARS: LazyLock<[Files; 2]> = LazyLock::new(|| {
    let main = r#"package app; public class Main {
        public static void main(String[] args) {
            System.out.print(lib.Library.describe());
            for (lib.Part part : java.util.ServiceLoader.load(lib.Part.class)) System.out.print(" " + part.name());
        }
        public static class Own implements lib.Part { public String name() { return "app"; } }
    }
    class Dead {}"#;
    let library = r#"package lib; public class Library {
        public static String describe() { return "lib " + Library.class.getPackage().getImplementationVersion(); }
        public static class Own implements Part { public String name() { return "lib"; } }
    }
    class Dead {}"#;
    let part = "package lib; public interface Part { String name(); }";
    let all = Jdk::get(17).compile(&[("app/Main.java", main), ("lib/Library.java", library), ("lib/Part.java", part)]);
    let manifest = "Implementation-Version: 2.0\nSealed: true\n";
    [
        within(&all, "app/").with_main_class("app.Main").with(SERVICE, "app.Main$Own").with("app.txt", "text"),
        within(&all, "lib/").with("META-INF/MANIFEST.MF", manifest).with(SERVICE, "lib.Library$Own"),
    ]
});

pub(crate) fn within(files: &Files, folder: &str) -> Files {
    let inside = files.iter().filter(|(name, _)| name.starts_with(folder));
    inside.fold(Files::default(), |files, (name, bytes)| files.with(name, bytes))
}

fn project() -> Project {
    Project::new(&JARS[0]).with("lib.jar", JARS[1].to_jar())
}

impl Project {
    /// Runs the library on rules that name the inputs and the outputs. Also returns the messages.
    fn follow(&self, rules: &str) -> (Result<Summary, Error>, String) {
        std::fs::write(self.path("all.pro"), rules).unwrap();
        let (mut options, messages) = (Options::from_rules([self.path("all.pro")]), Mutex::new(String::new()));
        options.libraries.push(Jdk::get(25).home().into());
        options.rename = true;
        let result = jarpress_driver::run(&options, |event| {
            if let Event::Diagnostic(diagnostic) = event {
                *messages.lock().unwrap() += &diagnostic.to_string();
            }
        });
        (result, messages.into_inner().unwrap())
    }

    #[track_caller]
    pub(crate) fn run_class_path(&self, paths: &[&str], class: &str) -> String {
        let class_path = std::env::join_paths(paths.iter().map(|path| self.path(path))).unwrap();
        stdout_of(Jdk::get(17).java().arg("-cp").arg(class_path).arg(class))
    }

    pub(crate) fn jar(&self, name: &str) -> Files {
        Files::read_jar(&self.path(name))
    }
}

#[test]
fn each_run_of_inputs_goes_to_the_outputs_behind_it() {
    let project = project();
    let rules = "-injars app.jar -outjars out/a.jar(!*.txt) -outjars out/rest.jar -injars lib.jar -outjars out/b.jar
        -libraryjars <java.home>/lib/rt.jar:<java.home>/jmods/java.base.jmod(!**.jar;!module-info.class)";
    let (summary, messages) = project.follow(rules);
    assert_eq!((summary.unwrap().outputs.len(), &*messages), (3, ""));
    assert_eq!(project.run_class_path(&["out/a.jar", "out/b.jar"], "app.Main"), "lib 2.0 app lib");
    assert_eq!(names(&project.jar("out/rest.jar")), ["app.txt"]);
    assert_eq!(["out/a.jar", "out/b.jar"].map(|jar| project.jar(jar).classes().count()), [2, 3]);
}

#[test]
fn a_folder_gets_a_jar_for_each_jar_and_loose_files_for_a_folder() {
    let project = project().with("libs/deep/lib.jar", JARS[1].to_jar());
    JARS[0].write_folder(&project.path("classes"));
    project.follow("-injars classes(!app.txt):libs -outjars out").0.unwrap();
    assert_eq!(project.run_class_path(&["out", "out/deep/lib.jar"], "app.Main"), "lib 2.0 app lib");
    assert!(!project.path("out/app.txt").exists() && !project.path("out/app/Dead.class").exists());

    assert_contains(&project.press("app.jar lib.jar -o small/"), "Wrote 2 outputs");
    assert!(project.jar("small/app.jar").contains_key("app/Main.class"));
    assert!(!project.jar("small/lib.jar").contains_key("lib/Dead.class"));
}

#[test]
fn a_sealed_jar_shares_no_package_and_class_paths_lead_to_the_outputs() {
    let manifest = "Main-Class: app.Main\nClass-Path: my%20libs/lib.jar absent.jar\n";
    let project = Project::new(&JARS[0].clone().with("META-INF/MANIFEST.MF", manifest));
    let project = project.with("my libs/lib.jar", JARS[1].to_jar());
    let rules = "-injars app.jar -outjars out/a.jar -injars 'my libs/lib.jar' -outjars 'new libs/b.jar'
        -repackageclasses -allowaccessmodification";
    project.follow(rules).0.unwrap();
    assert_eq!(Jdk::get(17).run_jar(&project.path("out/a.jar")), "lib 2.0 app lib");
    let manifest = String::from_utf8(project.jar("out/a.jar")["META-INF/MANIFEST.MF"].clone()).unwrap();
    assert_contains(&manifest, "Class-Path: ../new%20libs/b.jar absent.jar");
}

#[test]
fn the_command_line_takes_the_inputs_of_the_rules_and_names_the_output() {
    let project = project().with("all.pro", "-injars app.jar(!app.txt):lib.jar\n-outjars other.jar");
    assert_contains(&project.press("app.jar -o out.jar --rules all.pro"), "`-outjars` has no effect");
    assert_eq!(project.run_output(), "lib 2.0 app lib");
    assert!(!project.output().contains_key("app.txt") && !project.path("other.jar").exists());
}

#[test]
fn a_library_is_filtered_and_may_be_a_folder_of_jars() {
    let project = project().with("libs/lib.jar", JARS[1].to_jar());
    let follow = |libraries| project.follow(&format!("-injars app.jar -outjars out.jar -libraryjars {libraries}")).1;
    assert_eq!(follow("libs"), "");
    assert_contains(&follow("libs(!lib.jar;)"), "lib.Library, used by");
    assert_contains(&follow("lib.jar(!**/Library.class)"), "lib.Library, used by");
}

#[test]
fn one_output_that_fails_takes_the_others_with_it() {
    let project = project().with("a.jar", "an earlier output").with("file", "").with("all.pro", "");
    for (last, expected) in [("file/b.jar", "b.jar: cannot write"), ("lib.jar", "also uses"), ("a.jar", "also uses")] {
        let rules = format!("-printmapping new/map -injars app.jar -outjars a.jar -injars lib.jar -outjars {last}");
        let before = Files::read_folder(&project.path("")).with("all.pro", &rules);
        assert_contains(&project.follow(&rules).0.unwrap_err().to_string(), expected);
        assert_eq!(Files::read_folder(&project.path("")), before);
        assert!(!project.path("new").exists());
    }
}

#[test]
fn rules_may_lack_an_output_but_not_an_input() {
    let (summary, messages) = project().follow("-injars app.jar:lib.jar");
    assert!(summary.unwrap().outputs.is_empty());
    assert_contains(&messages, "these inputs are not written");
    assert!(matches!(project().follow("").0, Err(Error::NoInput)));
}
