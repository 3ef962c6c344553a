//! Classes and lambdas that were compiled before their supertype was sealed.

use super::*;

const BEFORE: &str = r#"
    class Main {
        public static void main(String[] args) {
            try { Task task = () -> System.out.println("lambda"); task.run(); } catch (Error e) { show(e); }
            try { Squares.draw(); } catch (LinkageError e) { show(e); }
        }
        static void show(Error e) { System.out.println(e.getClass().getName()); }
    }
    interface Task { void run(); }
    interface Shape { void draw(); }
    class Square implements Shape { public void draw() { System.out.println("square"); } }
    class Squares { static void draw() { Shape shape = new Square(); shape.draw(); } }
    class Unused {}
"#;
const AFTER: &str = r#"
    sealed interface Task permits Chore { void run(); }
    final class Chore implements Task { public void run() {} }
    sealed interface Shape permits Circle { void draw(); }
    final class Circle implements Shape { public void draw() {} }
"#;

#[test]
fn what_a_sealed_type_refuses_stays_refused() {
    let jdk = Jdk::get(17);
    let mut files = jdk.compile(&[("Main.java", BEFORE)]).with_main_class("Main");
    files.append(&mut jdk.compile(&[("Task.java", AFTER)]));
    let project = Project::new(&files);
    let expected = jdk.run_jar(&project.path("app.jar"));
    assert_eq!(expected, "java.lang.InternalError\njava.lang.IncompatibleClassChangeError\n");
    for options in ["", "--rename"] {
        project.press(&format!("app.jar -o out.jar {options}"));
        assert_eq!(project.run_output(), expected, "{options}");
        assert!(!has_text(&project.output(), "Unused"));
    }
}
