//! The options for debugging passes, and `jarpress opt`.

use jarpress_testkit::{Files, Jdk, stdout_of};

use crate::{Project, assert_contains, messages_of, names};

const SOURCE: &str = r#"
    public class Main {
        static int pick(int n) {
            boolean small = n < 3 && n > 0;
            int unused = n * 7;
            return small ? 1 : n;
        }
        static <T> String odd(T x, long wide) {
            synchronized (Main.class) {
                try { return "\ud800\0" + x + (wide >>> 3) + Float.NaN; } catch (IllegalStateException e) { return null; }
            }
        }
        public static void main(String[] args) {
            Runnable task = () -> System.out.print(pick(args.length) + odd(new int[1][2].length, 9L).substring(2));
            task.run();
        }
    }
"#;
const OUTPUT: &str = "011NaN";
const PASSES: &str = "--passes shrinking,redundant-join";

fn project() -> Project {
    Project::new(&Jdk::get(17).compile(&[("Main.java", SOURCE)]).with_main_class("Main"))
}

#[test]
fn a_trace_shows_each_change_and_the_checks_leave_the_output_alone() {
    let project = project();
    let checked = format!("app.jar -o out.jar {PASSES} --verify-each --check-idempotency --trace Main#pick(int)");
    let trace = stdout_of(&mut project.command(&checked));
    let titles: Vec<&str> = trace.lines().filter_map(|line| line.strip_prefix("; Main#pick(I)I after ")).collect();
    assert_eq!(titles, ["bytecode", "shrinking", "redundant-join", "shrinking"]);
    assert_eq!(project.run_output(), OUTPUT);

    assert_contains(&project.press(&format!("app.jar -o plain.jar {PASSES} --timings")), "pass redundant-join");
    assert_eq!(project.read("plain.jar"), project.read("out.jar"));
    assert_contains(
        &project.press("app.jar -o out.jar --trace nothing"),
        "no optimized method's name contains `nothing`",
    );
}

#[test]
fn a_dump_directory_has_a_folder_for_each_method() {
    let project = project();
    project.press(&format!("app.jar -o out.jar {PASSES} --trace #pick --dump-dir dumps"));
    assert_eq!(names(&Files::read_folder(&project.path("dumps"))), ["Main_pick_I_I/trace.cps"]);
    messages_of(&mut project.command("app.jar -o out.jar --dump-dir dumps"), 2);
}

#[test]
fn each_format_has_its_own_file_and_also_prints_text_ir() {
    let project = project().with("f.cps", "(Function f ((n int)) int (InvokeContinuation return n))");
    for (format, extension, mark) in [
        ("rpo", "txt", ":End(#"),
        ("dot", "dot", "digraph"),
        ("cfg", "cfg", "begin_HIR"),
        ("turbolizer", "json", r#""type":"graph""#),
        ("html", "html", "<svg"),
    ] {
        project.press(&format!("app.jar -o out.jar {PASSES} --trace #pick --trace-format {format} --dump-dir dumps"));
        let trace = String::from_utf8(project.read(&format!("dumps/Main_pick_I_I/trace.{extension}"))).unwrap();
        assert_contains(&trace, mark);
        assert_contains(&trace, "redundant-join");
        assert_contains(&stdout_of(&mut project.command(&format!("opt f.cps --print {format}"))), mark);
    }
}

#[test]
fn lifted_methods_print_parse_and_print_the_same() {
    let project = project();
    let trace = stdout_of(&mut project.command("app.jar -o out.jar --passes= --trace Main --trace-format sexpr-debug"));
    let printed: String = trace.split_inclusive('\n').filter(|line| !line.starts_with(';')).collect();
    assert_contains(&printed, r"\u{d800}\u{0}");
    assert_eq!(stdout_of(&mut project.with("all.cps", trace).command("opt all.cps --print sexpr-debug")), printed);
}

#[test]
fn fuel_stops_at_the_same_change_on_any_number_of_threads() {
    let project = project();
    project.press("app.jar -o none.jar --passes=");
    project.press(&format!("app.jar -o out.jar {PASSES} --fuel 0"));
    assert_eq!(project.read("out.jar"), project.read("none.jar"));

    project.press(&format!("app.jar -o one.jar {PASSES} --fuel 3 --threads 1"));
    let messages = project.press(&format!("app.jar -o out.jar {PASSES} --fuel 3 --threads 4"));
    assert_contains(&messages, "the fuel ran out at change 3: `redundant-join` on Main#pick(I)I");
    assert_eq!(project.read("out.jar"), project.read("one.jar"));
    assert_eq!(project.run_output(), OUTPUT);
}

#[test]
fn opt_runs_passes_on_text_and_locates_its_errors() {
    let text = "(Function f () int\n  (LetPrim x (Add int 1 2))\n  (InvokeContinuation return x))";
    let project = Project::new(&Files::default()).with("f.cps", text).with("bad.cps", text.replace("n x", "n y"));
    let reduced = stdout_of(&mut project.command("opt f.cps --passes shrinking"));
    assert_eq!(reduced, "(Version 1)\n(Function f () int\n  (InvokeContinuation return 3))\n");
    assert_contains(&messages_of(&mut project.command("opt bad.cps"), 1), "bad.cps:3:30");
    assert_contains(&messages_of(&mut project.command("opt absent.cps"), 1), "cannot read absent.cps");
    assert_contains(&messages_of(&mut project.command("opt f.cps --passes shrunk"), 2), "there is no pass `shrunk`");
}
