//! `--report`, in a real browser.

use jarpress_testkit::Browser;

use super::*;

const SHOP: &str = r#"
    package shop;
    class Main {
        public static void main(String[] args) { System.out.print(new shop.parts.Circle().area(args.length) + "" + new Derived()); }
    }
    abstract class Base {}
    class Derived extends Base {}
    class Unused { void run() {} }
    class Left { static void run() { Shared.run(); } }
    class Right { static void run() { Shared.run(); Own.run(); } }
    class Shared { static void run() { System.out.println("both rules keep this"); } }
    class Own { static void run() { System.out.println("one rule keeps this"); } }
    interface Job { void work(); }
    class Maker { static Job make() { return new Slow(); } }
    class Caller { static void call(Job job) { job.work(); } }
    class Slow implements Job { public void work() { Tool.use(); } }
    class Tool { static void use() { System.out.println("it takes two rules to keep this"); } }
"#;

const CIRCLE: &str = "package shop.parts; public class Circle { public int area(int n) { return n < 2 ? n : area(n - 1) + area(n - 2); } }";

const RULES: &str = "\
-keep class shop.Left { *; }
-keep class shop.Right { *; }
-keep class shop.Maker { *; }
-keep class shop.Caller { *; }
-keep class shop.Base
-keepclassmembers class shop.Unused { *; }
-keepnames class shop.Derived
-keep class shop.Misspelt {
    # </script><img src=x onerror='document.title = 1'> &amp;
    <init>();
}";

/// A class name may hold anything but `.;[/`.
const ODD_NAME: &str = "<img src=x onerror=\"alert(1)\">&lt<!--é";

fn shop() -> Project {
    let mut files = Jdk::get(17).compile(&[("shop/Main.java", SHOP), ("shop/parts/Circle.java", CIRCLE)]);
    let circle = Files::default().with("shop/parts/Circle.class", files.remove("shop/parts/Circle.class").unwrap());
    let stand_in = "X".repeat(ODD_NAME.len());
    let compiled = Jdk::get(17).compile_with(&["-g:none"], &[("Odd.java", &format!("class {stand_in} {{}}"))]);
    let mut odd = compiled[&format!("{stand_in}.class")].clone();
    let at = odd.windows(stand_in.len()).position(|it| it == stand_in.as_bytes()).unwrap();
    odd[at..][..ODD_NAME.len()].copy_from_slice(ODD_NAME.as_bytes());
    let library = circle.with(&format!("{ODD_NAME}.class"), odd);
    Project::new(&files.with_main_class("shop.Main")).with("lib.jar", library.to_jar()).with("app.pro", RULES)
}

fn class_bytes(files: &Files) -> usize {
    files.classes().map(|(_, bytes)| bytes.len()).sum()
}

#[test]
fn the_page_shows_sizes_reasons_and_what_each_rule_alone_keeps() {
    let project = shop();
    project.press("app.jar lib.jar -o out.jar --rules app.pro --report report.html");
    let page = &mut Browser::open(&project.path("report.html"), 1400, 900);

    let [app, library] = ["app.jar", "lib.jar"].map(|jar| Files::read_jar(&project.path(jar)));
    let kilobytes = |bytes: usize| format!("{:.2} kB", bytes as f64 / 1000.0);
    let totals = [class_bytes(&app) + class_bytes(&library), class_bytes(&project.output())].map(kilobytes);
    assert_contains(&page.text_of("#totals > div", "Class files"), &totals.join(" → "));

    // The map zooms from jars to packages to a class, and the browser's button leads back.
    page.click(".tile", "lib.jar");
    page.text_of("#details .row", ODD_NAME);
    page.click(".tile", "shop.parts");
    page.text_of("#path a:last-child", "shop.parts");
    page.click(".tile", "Circle");
    page.click("#details .row", "area(int)");
    assert_contains(&page.text_of("#details", "Cannot inline"), "is kept since it is an entry point");
    page.wait_for("(history.go(-4), true)");
    page.text_of("#details h2", "All inputs");
    page.text_of(".tile", "Unused");
    page.click("#after", "");
    page.wait_for("![...document.querySelectorAll('.tile')].some(tile => tile.title.includes('Unused'))");

    page.fill("#search", "BASE");
    page.click("#results a", "shop.Base");
    let base = page.text_of("#details", "Cannot merge shop.Base since it should be kept.");
    assert_contains(&base, "-keep class shop.Base");
    page.fill("#search", "Unused.ru");
    page.click("#results a", "shop.Unused#run()");
    page.text_of("#details", "Removed shop.Unused since nothing that runs needs it.");
    page.fill("#search", "<img");
    page.click("#results a", ODD_NAME);
    page.text_of("#details h2", ODD_NAME);

    page.click("#to-rules", "");
    let mut kept_alone = |rule: &str| {
        page.click("#ranked summary", rule);
        page.text_of("#ranked details[open]:has(a)", rule)
    };
    // The first reason found for `Shared` is `Left`, but it would stay without either rule.
    let (left, right) = (kept_alone("shop.Left"), kept_alone("shop.Right"));
    assert!(!left.contains("Shared") && !right.contains("Shared") && right.contains("shop.Own"), "{left}\n{right}");
    assert_contains(&left, &format!("{} B", app["shop/Left.class"].len()));
    for rule in ["shop.Maker", "shop.Caller"] {
        assert_contains(&kept_alone(rule), "shop.Tool");
    }
    let ranking = page.text_of("#ranked", "");
    assert!(ranking.find("shop.Right") < ranking.find("shop.Left"), "{ranking}");
    page.text_of("#covered", "-keepclassmembers class shop.Unused");
    page.text_of("#other", "-keepnames class shop.Derived");
    page.text_of("#idle", &RULES[RULES.find("-keep class shop.Misspelt").unwrap()..]);

    page.wait_for("!document.querySelector('img') && document.title.startsWith('out.jar')");
    assert!(page.complaints().is_empty(), "{:?}", page.complaints());
}

#[test]
fn a_report_changes_no_output_and_is_the_same_on_any_threads() {
    let project = shop();
    let run = |options: &str| {
        project.press(&format!("app.jar lib.jar -o out.jar --rules app.pro --rename {options}"));
        project.read("out.jar")
    };
    let plain = run("");
    assert!(plain == run("--report one.html --threads 1") && plain == run("--report four.html --threads 4"));
    assert!(project.read("one.html") == project.read("four.html"));
    assert_contains(
        &messages_of(&mut project.command("app.jar -o out.jar --report app.jar"), 1),
        "cannot write app.jar",
    );
}
