//! `--rename` with the options that steer it, `--mapping`, and `jarpress retrace`.

use jarpress_testkit::{Files, Jdk, stdout_of};

use crate::{Project, assert_contains, has_text, messages_of, names};

const MAIN: &str = r#"package shop;
    public class Main {
        public static void main(String[] args) {
            try {
                new Cart().add(args.length);
            } catch (RuntimeException e) {
                e.printStackTrace(System.out);
            }
        }
    }
"#;
const CART: &str = r#"package shop;
    class Cart extends Container {
        int count;
        void add(int amount) {
            count += amount;
            add((long) count);
        }
        void add(long amount) {
            try {
                count = share(amount);
            } catch (ArithmeticException e) {
                throw new Refusal(e);
            }
        }
    }
    class Container {
        int share(long amount) {
            return shop.tax.Rates.divide(100, (int) amount);
        }
    }
    class Refusal extends RuntimeException {
        Refusal(Throwable cause) { super("refused", cause); }
    }
"#;
const RATES: &str =
    "package shop.tax;\npublic class Rates { public static int divide(int a, int b) {\nreturn a / b; } }";

fn shop(rules: &str) -> Project {
    let sources = [("shop/Main.java", MAIN), ("shop/Cart.java", CART), ("shop/tax/Rates.java", RATES)];
    Project::new(&Jdk::get(17).compile_with(&["-g"], &sources).with_main_class("shop.Main")).with("rules.pro", rules)
}

fn text_of(project: &Project, name: &str) -> String {
    String::from_utf8(project.read(name)).unwrap()
}

fn classes(files: &Files) -> Vec<&str> {
    names(files).into_iter().filter_map(|name| name.strip_suffix(".class")).collect()
}

/// What the input prints, and what the output prints before and after retracing.
fn traces(rules: &str, options: &str) -> (Project, [String; 3]) {
    let project = shop(rules);
    project.press(&format!("app.jar -o out.jar --rules rules.pro --mapping map.txt {options}"));
    let pressed = project.run_output();
    let project = project.with("trace.txt", &pressed);
    let restored = stdout_of(&mut project.command("retrace map.txt trace.txt"));
    let original = Jdk::get(17).run_jar(&project.path("app.jar"));
    (project, [original, pressed, restored])
}

#[test]
fn a_real_trace_is_restored() {
    for options in ["--rename", "--rename --passes=", ""] {
        let (_, [original, pressed, restored]) = traces("-keepattributes LineNumberTable", options);
        assert_eq!(restored, original, "with `{options}`");
        assert_eq!(pressed.contains("Refusal"), options.is_empty(), "{pressed}");
    }
    let (_, [original, _, restored]) = traces("-keepattributes LineNumberTable -dontoptimize", "--rename");
    assert_eq!(restored, original);
}

#[test]
fn sentry_reads_the_mapping_to_the_same_frames() {
    let lines = "-keepattributes LineNumberTable";
    for (rules, options) in [(lines, "--rename"), (lines, "--rename --passes="), (lines, ""), ("", "--rename")] {
        let (project, [_, pressed, restored]) = traces(rules, options);
        let mapping = project.read("map.txt");
        let mapper = proguard::ProguardMapper::new(proguard::ProguardMapping::new(&mapping));
        // Sentry does not count the frames again that a cause shares with its exception.
        let frames = |trace: &str| {
            let end = trace.find("shop.Cart.add(Cart.java:10)").unwrap_or_else(|| panic!("no `share` in:\n{trace}"));
            Vec::from_iter(trace[..end].lines().map(|line| line.trim().to_owned()))
        };
        assert_eq!(frames(&mapper.remap_stacktrace(&pressed).unwrap()), frames(&restored), "with `{options}`");
    }
}

#[test]
fn a_mapping_brings_the_lines_that_it_needs() {
    for rules in ["", "-dontoptimize", "-dontobfuscate"] {
        let (project, [original, _, restored]) = traces(rules, "--rename");
        assert_eq!(restored, original, "with `{rules}`");
        assert!(!has_text(&project.output(), "LocalVariableTable"));
        let has_lines = |(_, bytes): (_, &[u8])| bytes.windows(10).any(|window| window == b"LineNumber");
        assert!(!project.output().classes().all(has_lines), "one class has but one place in each method");
    }
}

#[test]
fn merged_code_and_suppressed_exceptions_are_restored() {
    let source = r#"import java.util.*;
        public class Main {
            interface Shape { int area(); }
            static class Square implements Shape { public int area() { return check(-1); } }
            static class Circle implements Shape { public int area() { return check(-2); } }
            static class Gate implements AutoCloseable { public void close() { check(-3); } }
            static int check(int n) {
                if (n < 0) throw new IllegalArgumentException("" + n);
                return n;
            }
            static void measure(Shape shape) {
                try (Gate gate = new Gate()) { shape.area(); }
                catch (RuntimeException e) { throw new IllegalStateException(e); }
            }
            static void cast(Object it) { System.out.print((Gate) it); }
            public static void main(String[] args) {
                for (Shape shape : List.of(new Square(), new Circle(), (Shape) () -> check(-4))) {
                    try { measure(shape); } catch (RuntimeException e) { e.printStackTrace(System.out); }
                }
                try { List.of(new Stray()).forEach(Main::cast); } catch (RuntimeException e) { e.printStackTrace(System.out); }
            }
            static class Stray extends Thread {}
        }"#;
    let project = Project::new(&Jdk::get(17).compile(&[("Main.java", source)]).with_main_class("Main"));
    project.press("app.jar -o out.jar --rename --mapping map.txt");
    // As PowerShell's `>` saves it.
    let log = format!("\u{feff}{}", project.run_output().replace('\n', "\r\n"));
    let project = project.with("log.txt", log.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>());
    let restored = stdout_of(&mut project.command("retrace map.txt log.txt"));
    assert_eq!(restored.replace('\r', ""), Jdk::get(17).run_jar(&project.path("app.jar")));
}

#[test]
fn without_lines_a_trace_gets_its_names_back() {
    let project = shop("-dontoptimize -printmapping map.txt");
    project.press("app.jar -o out.jar --rules rules.pro --rename");
    let pressed = project.run_output();
    let project = project.with("trace.txt", &pressed);
    let restored = stdout_of(&mut project.command("retrace map.txt trace.txt"));
    assert_contains(&pressed, "(Unknown Source)");
    assert_contains(&restored, "shop.Refusal: refused\n");
    assert_contains(&restored, "at shop.tax.Rates.divide(Rates.java)");
}

#[test]
fn rules_choose_the_packages() {
    let packages = |rules: &str| {
        let project = shop(&format!("-dontoptimize {rules}"));
        project.press("app.jar -o out.jar --rules rules.pro --rename");
        assert_contains(&project.run_output(), ": refused");
        let output = project.output();
        let mut found: Vec<&str> =
            classes(&output).iter().map(|it| it.rsplit_once('/').map_or("", |it| it.0)).collect();
        found.sort_unstable();
        found.join(",")
    };
    assert_eq!(packages(""), "a,a,a,a,shop");
    assert_eq!(packages("-repackageclasses x.y"), "shop,x/y,x/y,x/y,x/y");
    assert_eq!(packages("-flattenpackagehierarchy x"), "shop,x/a,x/a,x/a,x/b");
    assert_eq!(packages("-dontrepackage"), "a,shop,shop,shop,shop");
    assert_eq!(packages("-keeppackagenames shop.tax"), "a,a,a,shop,shop/tax");
    assert_eq!(packages("-dontobfuscate"), "shop,shop,shop,shop,shop/tax");
}

#[test]
fn dictionaries_supply_the_names() {
    let rules = "-dontoptimize -obfuscationdictionary members.txt -classobfuscationdictionary classes.txt
        -packageobfuscationdictionary packages.txt -flattenpackagehierarchy";
    let project = shop(rules).with("members.txt", "# tools\r\nhammer saw").with("classes.txt", "Oak, oak, Elm, Fir");
    let project = project.with("packages.txt", "north south");
    project.press("app.jar -o out.jar --rules rules.pro --rename");
    assert_eq!(classes(&project.output()).len(), 5);
    assert_contains(&project.run_output(), "at south.Oak.hammer(");
    assert!(!classes(&project.output()).contains(&"north/oak"));
}

#[test]
fn a_mapping_is_applied_and_its_conflicts_are_reported() {
    let old = "shop.Main -> Start:\nshop.Cart -> old.Basket:\n    1:2:void add(int):5:6 -> put\n    int count -> n\n";
    let project = shop("-dontoptimize -applymapping old.txt -printmapping new.txt").with("old.txt", old);
    let messages = project.press("app.jar -o out.jar --rules rules.pro --rename");
    assert_contains(&messages, "shop.Main -> Start: ");
    assert_contains(&project.run_output(), "at old.Basket.put(");
    assert_contains(&text_of(&project, "new.txt"), "    int count -> n\n");

    let first = project.read("out.jar");
    let project = project.with("rules.pro", "-dontoptimize -applymapping new.txt");
    assert!(!project.press("app.jar -o out.jar --rules rules.pro --rename").contains("warning"));
    assert_eq!(project.read("out.jar"), first);
}

#[test]
fn rules_keep_debug_attributes() {
    let rules = "-keep class shop.Cart { void add(int); } -keepparameternames
        -keepattributes SourceFile -renamesourcefileattribute Hidden";
    let project = shop(rules);
    project.press("app.jar -o out.jar --rules rules.pro --rename");
    assert_contains(&project.run_output(), "at shop.Cart.add(Hidden)");
    assert!(has_text(&project.output(), "amount") && !has_text(&project.output(), "Cart.java"));
}

#[test]
fn a_rule_asks_why_a_name_stays() {
    let project = shop("-whyareyounotobfuscating class shop.Main");
    let messages = project.press("app.jar -o out.jar --rules rules.pro --rename");
    assert_contains(&messages, "Cannot rename shop.Main since it is an entry point.");
}

#[test]
fn names_do_not_depend_on_threads() {
    let project = shop("-keepattributes LineNumberTable");
    project.press("app.jar -o one.jar --rules rules.pro --rename --mapping one.txt --threads 1");
    project.press("app.jar -o many.jar --rules rules.pro --rename --mapping many.txt --threads 8");
    assert_eq!(
        (project.read("one.jar"), project.read("one.txt")),
        (project.read("many.jar"), project.read("many.txt"))
    );
}

#[test]
fn bad_files_are_refused() {
    let project = shop("-printmapping app.jar").with("bad.txt", "shop.Cart -> a:\n  nonsense\n");
    let refusal = |line: &str| messages_of(&mut project.command(line), 1);
    assert_contains(&refusal("retrace bad.txt bad.txt"), "bad.txt is no mapping: line 2");
    assert_contains(&refusal("app.jar -o out.jar --mapping app.jar"), "which this run also uses");
    assert_contains(&refusal("app.jar -o out.jar --rules rules.pro"), "which this run also uses");
}
