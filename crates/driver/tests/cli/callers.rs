//! `--caller`: code that stays as it is, and runs against the output.

use jarpress_testkit::stdout_of;

use super::*;
use crate::outputs::within;

const PROGRAM: &str = r#"package app;
    import java.lang.annotation.*;
    public class Main {
        public static void main(String[] args) {}
        public static String apply(Rule rule) { return rule.describe(2); }
        public static String run(Base base) { return base.hook(); }
        public static void notCalled() { new Dead(); }
        public interface Rule { String describe(int count); }
        public static class Base { protected String hook() { return "base"; } public int inherited = 3; }
        public static class Sub extends Base {}
        @Retention(RetentionPolicy.RUNTIME) public @interface Mark { Level level(); Class<?> subject(); }
        public enum Level { LOW, HIGH }
        public static class Subject {}
        public static class Fault extends Exception {}
        public static class Element {}
    }
    class Dead {}
"#;
const CALLER: &str = r#"package test;
    import app.Main;
    @Main.Mark(level = Main.Level.HIGH, subject = Main.Subject.class)
    public class Test {
        static java.util.List<Main.Element> elements;
        public static void main(String[] args) throws Main.Fault, Exception {
            System.out.println(Main.apply(count -> "lambda " + count));
            System.out.println(Main.run(new Main.Base() { protected String hook() { return "override"; } }));
            System.out.println(new Main.Sub().inherited);
            System.out.println(java.util.Arrays.toString(Test.class.getAnnotations()));
            System.out.println(Test.class.getDeclaredField("elements").getGenericType());
            System.out.println(Test.class.getMethod("main", String[].class));
        }
    }
"#;

#[test]
fn a_caller_runs_against_the_output_and_keeps_nothing_else() {
    let jdk = Jdk::get(17);
    let classes = jdk.compile(&[("app/Main.java", PROGRAM), ("test/Test.java", CALLER)]);
    let project = Project::new(&within(&classes, "app/").with_main_class("app.Main"));
    let project = project.with("tests.jar", within(&classes, "test/").to_jar());
    let run = |jar: &str| {
        let class_path = std::env::join_paths([project.path("tests.jar"), project.path(jar)]).unwrap();
        stdout_of(jdk.java().arg("-cp").arg(class_path).arg("test.Test"))
    };
    for options in ["", "--rename"] {
        project.press(&format!("app.jar -o out.jar --caller tests.jar {options}"));
        assert_eq!(run("out.jar"), run("app.jar"));
        assert!(project.output().keys().all(|name| !name.contains("Dead") && !name.starts_with("test/")));
    }
    assert_contains(&messages_of(&mut project.command("app.jar -o tests.jar --caller tests.jar"), 1), "tests.jar");
}
