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
fn added_classes_are_listed() {
    let source =
        "class Main { public static void main(String[] args) { new Thread(() -> System.out.println()).start(); } }";
    let project = Project::new(&Jdk::get(17).compile(&[("Main.java", source)]).with_main_class("Main"));
    project.press("app.jar -o out.jar --report report.html");
    assert!(names(&project.output()).contains(&"Main$$Lambda0.class"));
    let page = &mut Browser::open(&project.path("report.html"), 1400, 900);
    page.click("#after", "");
    page.click(".tile", "added by jarpress");
    page.text_of(".tile", "Lambda0");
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

#[test]
fn results_and_answers_are_in_view_at_every_width() {
    let project = shop();
    project.press("app.jar lib.jar -o out.jar --rules app.pro --report report.html");
    let page = &mut Browser::open(&project.path("report.html"), 1400, 700);
    let widths = [320, 375, 480, 600, 700, 768, 800, 801, 900, 1024, 1280, 1920];
    for (width, name) in widths.into_iter().zip(["Main#main(String[])", "Caller#call(Job)"].iter().cycle()) {
        page.resize(width, 700);
        page.fill("#search", name);
        let member = name.split(['#', '(']).nth(1).unwrap();
        page.text_of("#results a", member);
        page.wait_until_in_view("#results");
        page.click("#results a", member);
        page.text_of("#details h2", member);
        page.wait_until_in_view("#details h2");
        page.wait_for("document.documentElement.scrollWidth <= innerWidth");
    }
    assert!(page.complaints().is_empty(), "{:?}", page.complaints());
}

#[test]
fn chains_lead_through_inlined_code_and_merged_classes_to_their_hosts() {
    let source = r#"package shop;
        class Main { public static void main(String[] args) { System.out.print(Shop.open()); new Debug().log(args.length); } }
        class Shop { static Object open() { return Aisle.enter(); } }
        class Aisle { static Object enter() { return new Cart(); } }
        abstract class Vehicle { public String toString() { return "cart"; } }
        class Cart extends Vehicle {}
        class Debug { void log(int count) { if (count < 0 && count > 0 || Flags.isOn) System.out.print(new Dump()); } }
        class Flags { static boolean isOn; }
        class Dump {}"#;
    let project = Project::new(&Jdk::get(17).compile(&[("shop/Main.java", source)]).with_main_class("shop.Main"));
    project.press("app.jar -o out.jar --report report.html");
    let page = &mut Browser::open(&project.path("report.html"), 1400, 900);

    page.fill("#search", "Vehicle");
    page.click("#results a", "shop.Vehicle");
    page.text_of("#details .badge.merged", "merged");
    page.click("#details > p a", "Cart");
    page.text_of("#details .sources", "Vehicle");
    let chain = page.text_of("#details .chain", "");
    let chain: Vec<&str> = chain.lines().filter(|line| !line.is_empty()).skip(2).collect();
    let expected = [
        ["Aisle#enter()", "is inlined into"],
        ["Shop#open()", "is inlined into"],
        ["Main#main(String[])", "is kept since it is an entry point, by"],
        ["META-INF/MANIFEST.MF", "which says Main-Class: shop.Main"],
    ];
    assert_eq!(chain, expected.concat());
    let why = jarpress_testkit::stdout_of(&mut project.command("why shop.Cart app.jar"));
    assert_contains(&why, "shop.Aisle#enter() is inlined into shop.Shop#open()\n  shop.Cart is ");

    for class in ["shop.Flags", "shop.Dump"] {
        page.fill("#search", class);
        page.click("#results a", class);
        page.text_of("#details .remark", &format!("Removed {class} since"));
        page.wait_for(&format!(
            "[...document.querySelectorAll('.remark p')].every(it => it.innerText.includes('{class}'))"
        ));
    }
}

#[test]
fn what_is_too_small_to_show_opens() {
    let classes: String = (0..1500).map(|number| format!("class C{number} {{}}")).collect();
    let source = format!("class Main {{ public static void main(String[] args) {{}} }} {classes}");
    let project = Project::new(&Jdk::get(17).compile(&[("Main.java", &source)]).with_main_class("Main"));
    let project = project.with("app.pro", "-keep class C*");
    project.press("app.jar -o out.jar --rules app.pro --report report.html");
    let page = &mut Browser::open(&project.path("report.html"), 320, 300);
    for left in ["1,301 smaller", "1,101 smaller"] {
        page.click(".tile", left);
        page.text_of("#details h2", left);
    }
    page.resize(1000, 700);
    page.click("#to-rules", "");
    page.click("#ranked summary", "-keep class C*");
    page.click("#ranked .more", "1,400 left");
    page.wait_for("document.querySelectorAll('#ranked a').length == 200");
    assert!(page.complaints().is_empty(), "{:?}", page.complaints());
}

#[test]
fn the_pass_viewer_leads_to_changes_and_blocks() {
    let filler = "System.out.print(args);".repeat(30);
    let source = format!(
        "class Main {{ static boolean isOn; public static void main(String[] args) {{
            {filler} if (args.length > 0) System.gc(); if (isOn) System.exit(1); Thread.yield();
        }} }}"
    );
    let project = Project::new(&Jdk::get(17).compile(&[("Main.java", &source)]).with_main_class("Main"));
    project.press("app.jar -o out.jar --trace main --trace-format html --dump-dir dumps");
    let folder = fs::read_dir(project.path("dumps")).unwrap().next().unwrap().unwrap().path();
    let page = &mut Browser::open(&folder.join("trace.html"), 1000, 600);

    // The last call moves into another block once the test before it is gone.
    page.text_of(".line.doomed", "exit");
    page.wait_for("![...document.querySelectorAll('.doomed, .added')].some(it => it.innerText.includes('yield'))");
    page.wait_for("['true', 'false'].every(it => [...document.querySelectorAll('.edge text')].some(text => text.firstChild.data == it))");
    page.click("#next", "");
    page.wait_until_in_view(".line.current");
    page.wait_for("(document.querySelector('svg [data-node]:last-of-type').dispatchEvent(new Event('click', {bubbles: true})), true)");
    page.wait_until_in_view(".block.current:has(.line:first-child .lit)");
    assert!(page.complaints().is_empty(), "{:?}", page.complaints());
}
