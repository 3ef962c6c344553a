//! `jarpress why`, the questions that rules ask, and the count of refusals.

use jarpress_testkit::{Jdk, output_of};

use crate::{Project, assert_contains, messages_of};

const SHOP: &str = r#"
    package shop;
    class Main {
        public static void main(String[] args) { System.out.print(new Circle().area(args.length) + "" + new Derived()); }
    }
    abstract class Shape { int area(int n) { return n < 2 ? n : area(n - 1) + area(n - 2); } }
    class Circle extends Shape {}
    abstract class Base {}
    class Derived extends Base {}
    class Unused { void run() {} }
"#;

fn shop() -> Project {
    let files = Jdk::get(17).compile(&[("shop/Main.java", SHOP)]).with_main_class("shop.Main");
    Project::new(&files).with("app.pro", "# The base class.\n-keep class shop.Base")
}

fn why(project: &Project, name: &str) -> String {
    let output = output_of(&mut project.command(&format!("why {name} app.jar --rules app.pro")));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn why_gives_the_chain_from_a_root_and_the_decisions() {
    let project = shop();
    let derived = why(&project, "shop.Derived");
    let start = "shop.Derived is kept:\n  shop.Main#main(java.lang.String[]) is kept since it is an entry point\n";
    assert!(derived.starts_with(start), "{derived}");
    let refusal = "Cannot merge shop.Base since it should be kept. [vertical-merger: PINNED_SOURCE, rule at app.pro:2]";
    assert_contains(&why(&project, "shop.Base"), refusal);
    assert_contains(&why(&project, "shop.Shape"), "shop.Shape is removed:\n  Merged shop.Shape into shop.Circle.");
    assert_contains(&why(&project, "shop.Unused.run"), "shop.Unused#run() is removed:\n  Removed shop.Unused since");
    assert_eq!(why(&project, "shop.*e").lines().filter(|line| line.starts_with("shop.")).count(), 3);
}

#[test]
fn a_misspelt_name_gets_suggestions() {
    let project = shop();
    for (name, meant) in [
        ("shop.Cirlce", "shop.Circle"),
        ("circle", "shop.Circle"),
        ("shop.Shape#aera", "shop.Shape#area"),
        ("shop.Shape.aera", "shop.Shape#area"),
    ] {
        let messages = messages_of(&mut project.command(&format!("why {name} app.jar")), 1);
        assert_contains(&messages, &format!("did you mean `{meant}`"));
    }
}

#[test]
fn a_rule_can_ask_why_a_method_is_not_inlined() {
    let rules = "-whyareyounotinlining class shop.Shape { int area(int); }\n-checkdiscard class shop.Shape";
    let messages = shop().with("why.pro", rules).press("app.jar -o out.jar --rules why.pro");
    assert_contains(&messages, "Cannot inline shop.Shape#area(int) since");
}

#[test]
fn a_refusal_is_logged_and_counted_once() {
    let project = shop();
    let mut command = project.command("app.jar -o out.jar --rules app.pro -v");
    let messages = messages_of(command.env("RUST_LOG", "jarpress::remarks=info"), 0);
    assert_eq!(messages.matches("Cannot merge shop.Base since").count(), 1, "{messages}");
    assert_contains(&messages, "       1  vertical-merger PINNED_SOURCE");
}

fn project_of(source: &str) -> Project {
    Project::new(&Jdk::get(17).compile(&[("Main.java", source)]).with_main_class("Main"))
}

#[test]
fn a_rule_can_insist_that_an_enum_is_unboxed() {
    let source = "
        enum Plain { ON, OFF }
        enum Printed { ON, OFF }
        class Main {
            public static void main(String[] args) {
                System.out.println((args.length > 0 ? Plain.ON : Plain.OFF).ordinal());
                System.out.println(args.length > 0 ? Printed.ON : Printed.OFF);
            }
        }";
    let project = project_of(source).with("plain.pro", "-checkenumunboxed enum Plain");
    let project = project.with("all.pro", "-checkenumunboxed enum *");
    project.press("app.jar -o out.jar --rules plain.pro");
    let messages = messages_of(&mut project.command("app.jar -o out.jar --rules all.pro"), 1);
    assert_contains(&messages, "Printed is not unboxed");
    assert_contains(&messages, "Cannot unbox Printed since");
    assert!(!messages.contains("Plain"), "{messages}");
}

#[test]
fn why_follows_a_method_into_the_merged_siblings() {
    let source = "
        class Left implements Runnable { public void run() { System.out.println(1); } }
        class Right implements Runnable { public void run() { System.err.println(2); } }
        class Main {
            public static void main(String[] args) { new Thread(args.length > 0 ? new Left() : new Right()).start(); }
        }";
    let output = output_of(&mut project_of(source).command("why Right#run app.jar --rename"));
    assert_contains(&String::from_utf8(output.stdout).unwrap(), "Merged Right#run() with its siblings' methods");
}

#[test]
fn a_member_that_the_named_class_lacks_gets_a_note() {
    let rules = "-keep class shop.Circle { int area(int); java.lang.String toString(); <fields>; void area(); }";
    let project = shop().with("typo.pro", rules).with("quiet.pro", "-dontnote shop.**");
    let note = "member pattern 4 of this rule matches nothing in shop.Circle";
    assert_contains(&project.press("app.jar -o out.jar --rules typo.pro"), note);
    assert!(!project.press("app.jar -o out.jar --rules typo.pro --rules quiet.pro").contains(note));
}

#[test]
fn why_tells_what_optimization_made_needless_from_what_was_always_dead() {
    let source = "
        class Helper { static int twice(int n) { return 2 * n; } static void dead() {} }
        class Flags { static boolean debug; }
        class Log { static void dump(int n) { if (n > 0) dump(n - 1); System.err.println(n); } }
        class Main {
            public static void main(String[] args) {
                if (Flags.debug) Log.dump(args.length);
                System.out.println(Helper.twice(args.length));
            }
        }";
    let project = project_of(source).with("app.pro", "");
    assert_contains(&why(&project, "Helper#dead"), "nothing that runs needs it");
    for (name, fate) in [
        ("Helper#twice", "Inlined Helper#twice(int) into Main#main"),
        ("Helper", "Inlined Helper#twice(int) into Main#main"),
        ("Log#dump", "optimization left no use of it. In the input, it is called by Main#main"),
        ("Log", "[propagation: SIMPLIFIED]"),
        ("Flags#debug", "[propagation: SIMPLIFIED]"),
    ] {
        let answer = why(&project, name);
        assert!(answer.contains(fate) && !answer.contains("nothing that runs"), "{answer}");
    }
}
