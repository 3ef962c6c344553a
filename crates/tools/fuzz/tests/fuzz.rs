//! A few seeds, and tests that the fuzzer's own checks can fail.

use jarpress_fuzz::{Fault, Judge, Sample, Verdict};
use jarpress_testkit::{Jdk, TempDir};

const SEEDS: u64 = 16;

fn sample(main: &str, others: &[(&str, &str)]) -> Sample {
    let files = [("Main.java", main)].into_iter().chain(others.iter().copied());
    Sample { release: 17, files: files.map(|(path, text)| (path.to_owned(), text.to_owned())).collect() }
}

#[test]
fn generated_programs_behave_the_same() {
    let mut judge = Judge::new(Jdk::get(17));
    for seed in 0..SEEDS {
        assert_eq!(judge.judge(&Sample::generate(seed)), Verdict::Same, "try `cargo xtask fuzz --only {seed}`");
    }
    assert!(judge.counts["inliner INLINED"].0 > SEEDS / 2);
}

#[test]
fn a_difference_is_found_and_reduced() {
    // The depth of the stack is among the few things that inlining may change.
    let start = "public class Main {\nstatic int depth() { return frames(); }\n\
        static int frames() { return new Throwable().getStackTrace().length; }\n";
    let main = |body: &str| format!("{start}public static void main(String[] args) {{\n{body}}}\n}}\n");
    let needed = "System.out.println(depth());\n";
    let whole = main(&format!("System.out.println(1);\nif (args.length == 0) {{\n{needed}}}\n"));
    let (mut judge, whole) = (Judge::new(Jdk::get(17)), sample(&whole, &[("Unused.java", "class Unused {}\n")]));
    let Verdict::Failed(failure) = judge.judge(&whole) else { panic!("no difference") };
    assert_eq!(failure.fault, Fault::Different);
    assert!(judge.blame(&whole, &failure).contains("`inliner` on Main#main"));
    assert_eq!(judge.reduce(whole, &failure), sample(&main(needed), &[]));
}

#[test]
fn hotspot_still_compiles_methods_with_locks() {
    let main = "public class Main {
        static final Object A = new Object(), B = new Object();
        static int total;
        static int inner(int n) { synchronized (A) { return 12 / n; } }
        static int outer(int n) {
            for (int i = 0; i < 3; i++) {
                synchronized (A) {
                    if (i == n) continue;
                    try { synchronized (B) { if (n > 2) return inner(n); total += inner(i); } }
                    catch (ArithmeticException e) { break; }
                    finally { total++; }
                }
            }
            if (n == 1) synchronized (A) { total += 2; } else synchronized (B) { total += 2; }
            synchronized (B) {}
            synchronized (Main.class) { synchronized (Main.class) { Thread.holdsLock(Main.class); Thread.holdsLock(Main.class); } }
            return total;
        }
        public static void main(String[] args) { for (int n = 0; n < 4; n++) System.out.println(outer(n)); }
    }";
    let (jdk, folder) = (Jdk::get(17), TempDir::new().unwrap());
    let (mut judge, jar) = (Judge::new(jdk.clone()), folder.path().join("app.jar"));
    jdk.compile(&[("Main.java", main)]).write_jar(&jar);
    assert_eq!(judge.monitor_mismatches(&jar), "");
    assert_eq!(judge.judge(&sample(main, &[])), Verdict::Same);

    // No handler releases this lock.
    let unguarded = "method main ([Ljava/lang/String;)V
        aload 0\n monitorenter\n invokestatic java/lang/Thread yield ()V\n aload 0\n monitorexit\n return";
    jdk.compile(&[("Main.java", main), ("Main.jasm", unguarded)]).write_jar(&jar);
    assert!(judge.monitor_mismatches(&jar).contains("Main::main"));
}

#[test]
fn locking_is_checked_however_a_method_is_reached() {
    let main = "public class Main {
        void work(Object lock) {}
        static class Twice extends Main {
            void work(Object lock) { synchronized (lock) { synchronized (lock) { lock.notify(); } } }
        }
        public static void main(String[] args) { new Twice(); }
    }";
    let (jdk, folder) = (Jdk::get(17), TempDir::new().unwrap());
    let jar = folder.path().join("app.jar");
    jdk.compile(&[("Main.java", main)]).write_jar(&jar);
    assert!(Judge::new(jdk).monitor_mismatches(&jar).contains("Twice::work"));
}

#[test]
fn a_constant_that_is_loaded_under_a_lock_has_a_handler() {
    let main = r#"public class Main {
        static void work(Object lock, int n) {
            synchronized (lock) {
                String text = "constant";
                try { Thread.yield(); text = Integer.toString(n); System.out.println(12 / n); }
                catch (ArithmeticException e) { Thread.yield(); }
                System.out.println(text);
            }
        }
        public static void main(String[] args) { for (int n = 0; n < 2; n++) work(args, n); }
    }"#;
    assert_eq!(Judge::new(Jdk::get(17)).judge(&sample(main, &[])), Verdict::Same);
}

#[test]
fn two_locks_that_are_null_do_not_become_one_lock_taken_twice() {
    let main = "public class Main {
        static Object first, second;
        public static void main(String[] args) {
            try { synchronized (first) { synchronized (second) { Thread.yield(); } } }
            catch (NullPointerException e) { System.out.println(0); }
        }
    }";
    assert_eq!(Judge::new(Jdk::get(17)).judge(&sample(main, &[])), Verdict::Same);
}
