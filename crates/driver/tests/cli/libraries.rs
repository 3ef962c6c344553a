//! `--api`: libraries whose API stays, with the rest shrunk and renamed.

use jarpress_testkit::{Files, Jdk, stdout_of};

use crate::{Project, assert_contains, has_text, messages_of, part};

const SOURCES: &[(&str, &str)] = &[
    ("shop/package-info.java", "@Deprecated package shop;"),
    (
        "shop/Cart.java",
        r#"package shop;
        import java.lang.annotation.*;
        import java.util.*;
        public class Cart<T extends Comparable<T>> extends Base implements Cloneable {
            public static final int LIMIT = 9;
            protected List<T> items = new ArrayList<>();
            @Retention(RetentionPolicy.CLASS) @Target({ElementType.METHOD, ElementType.PARAMETER, ElementType.TYPE_USE})
            public @interface Checked { String why() default "always"; }
            public record Line(String text, int count) {}
            public sealed interface State permits Open, Closed {}
            public enum Open implements State { NOW }
            protected static class Slot { protected Slot() {} }
            @Deprecated @Checked public <E extends Exception> void add(@Checked T item, int unusedCount) throws E, money.Refused { items.add(item); }
            public money.Price total() { return new money.Price(money.Bank.round(shop.impl.Sums.of(items.size(), fee())) + secret()); }
            protected int fee() { return 0; }
            int secret() { return new Helper().value; }
            private String unused() { return "never used"; }
        }
        abstract class Base { public String inherited() { return "inherited"; } }
        final class Closed implements Cart.State {}
        class Helper { int value = Integer.getInteger("helper", 1); @Override public int hashCode() { return value; } }"#,
    ),
    (
        "shop/impl/Sums.java",
        "package shop.impl; public class Sums { public static int of(int a, int b) { return a + b; } }",
    ),
    (
        "money/Price.java",
        "package money; public record Price(int cents) { public Currency currency() { return Currency.EURO; } }",
    ),
    ("money/Currency.java", "package money; public enum Currency { EURO }"),
    ("money/Refused.java", "package money; public class Refused extends Exception {}"),
    (
        "money/Bank.java",
        r#"package money; public class Bank implements java.util.function.IntUnaryOperator {
            public static int round(int cents) { return java.util.stream.IntStream.of(cents).map(new Bank()).sum(); }
            public int applyAsInt(int cents) { return cents * 10; }
            public static String unused() { return "never used"; }
        }"#,
    ),
];

const CLIENT: &str = r#"
    import shop.Cart;
    public class Client {
        public static void main(String[] args) throws Exception {
            Cart<String> cart = new Cart<String>() {
                @Override protected int fee() { return items.get(0).length() + (new Slot() {} == null ? 0 : LIMIT); }
                public int secret() { return 1000; }
            };
            cart.add("tea", 0);
            System.out.print(cart.total() + " " + cart.total().currency() + " " + cart.inherited() + " " + new Cart.Line("a", 1));
            System.out.print(" " + Cart.class.getPackage().getAnnotations().length + Cart.State.class.getPermittedSubclasses().length);
        }
    }"#;
const PRINTED: &str = "Price[cents=131] EURO inherited Line[text=a, count=1] 12";

fn library() -> Project {
    let files = Jdk::get(17).compile_with(&["-g", "-parameters"], SOURCES);
    Project::new(&Files::default())
        .with("shop.jar", part(&files, "shop/").to_jar())
        .with("money.jar", part(&files, "money/").to_jar())
}

impl Project {
    /// Compiles and runs `Client.java` against a jar.
    fn run_client(&self, jar: &str) -> String {
        std::fs::write(self.path("Client.java"), CLIENT).unwrap();
        stdout_of(Jdk::get(17).java().args(["-cp", jar, "Client.java"]).current_dir(&self.0))
    }

    /// What `javap` says of the public and protected members of some classes, without their code.
    fn declarations(&self, jar: &str, classes: &[&str]) -> Vec<String> {
        let listing = stdout_of(
            Jdk::get(17).tool("javap").args(["-v", "-protected", "-cp", jar]).args(classes).current_dir(&self.0),
        );
        // Lines with an index into the constant pool differ, and so does all in and after a class's code.
        let (mut lines, mut is_in_code) = (Vec::new(), false);
        for line in listing.lines() {
            let indent = line.len() - line.trim_start().len();
            is_in_code = line.trim() == "Code:" || (is_in_code && indent > 4);
            let is_detail =
                ["Classfile", "  Last", "  SHA", "  Compiled", "  interfaces", "SourceFile", "Nest", "Bootstrap"];
            if !is_in_code && !is_detail.iter().any(|it| line.starts_with(it)) {
                let comment = line.split_once("// ").filter(|_| line.contains("Signature: ")).map(|it| it.1);
                lines.extend(comment.or(Some(line).filter(|it| !it.contains('#'))).map(str::to_owned));
            }
        }
        // The order of attributes means nothing, and the members of a nest are no part of the API.
        lines.retain(|line| !line.starts_with("  shop/"));
        lines.sort();
        lines
    }
}

#[test]
fn the_api_stays_exactly_and_the_rest_is_shrunk() {
    let project = library();
    let api = ["shop.Cart", "shop.Base", "shop.Cart$Checked", "shop.Cart$Slot", "shop.Cart$State", "shop.Cart$Open"];
    for options in ["", "--rename", "--rename --trust-rules"] {
        let messages = project.press(&format!("--api shop.jar money.jar -o out.jar {options}"));
        assert_contains(&messages, "money.Price, in shop.Cart#total()");
        assert_contains(&messages, "money.Currency, in money.Price#currency()");
        assert_eq!(project.run_client("out.jar"), PRINTED);
        assert_eq!(project.declarations("out.jar", &api), project.declarations("shop.jar", &api), "{options}");
        assert!(!has_text(&project.output(), "never used"));
    }
}

#[test]
fn no_class_is_added_to_a_library() {
    let text = "a long text that every class repeats ".repeat(20);
    let source = |n: usize| {
        format!(
            r#"package shop; public class C{n} {{
                public static Runnable task(Object it) {{ return () -> System.out.println("{text}"); }}
                public static String text(Object it, int n) {{ return "c{n} " + it + n; }}
                public static void check(int n) {{ if (n > 0) throw new IllegalStateException("odd " + n); }}
            }}"#
        )
    };
    let sources: Vec<_> = (0..20).map(|n| (format!("shop/C{n}.java"), source(n))).collect();
    let sources: Vec<_> = sources.iter().map(|(name, text)| (&**name, &**text)).collect();
    let project = Project::new(&Jdk::get(17).compile(&sources));
    for options in ["", "--rename"] {
        project.press(&format!("--api app.jar -o out.jar {options}"));
        assert_eq!(project.output().classes().count(), sources.len(), "{options}");
    }
}

#[test]
fn parameter_names_stay_where_only_the_debug_table_has_them() {
    let source = "package shop; public class Cart { public int add(int usedCount, long unusedCount) { int local = usedCount * 2; return local * local; } }";
    let project = Project::new(&Jdk::get(17).compile_with(&["-g"], &[("shop/Cart.java", source)]));
    project.press("--api app.jar -o out.jar --rename");
    assert_eq!(
        ["usedCount", "unusedCount", "local"].map(|name| has_text(&project.output(), name)),
        [true, true, false]
    );
}

#[test]
fn dependencies_move_below_a_prefix_unless_the_api_shows_them() {
    let project = library();
    project.press("--api shop.jar money.jar -o out.jar --relocate-dependencies shop.shaded");
    let output = project.output();
    assert_eq!(
        part(&output, "money/").keys().collect::<Vec<_>>(),
        ["money/Currency.class", "money/Price.class", "money/Refused.class"]
    );
    assert!(output.contains_key("shop/shaded/money/Bank.class"));
    assert_eq!(project.run_client("out.jar"), PRINTED);
}

#[test]
fn renamed_classes_stay_below_the_package_of_the_library() {
    let project = library().with("shop.pro", "-keep public class shop.Cart { public *; }");
    for line in ["--api shop.jar money.jar", "shop.jar money.jar --rules shop.pro --trust-rules"] {
        project.press(&format!("{line} -o out.jar --rename --passes="));
        let output = project.output();
        let is_shown =
            |name: &str| line.contains("--api") && ["money.Currency", "money.Price", "money.Refused"].contains(&name);
        let names: Vec<String> = output.classes().map(|(name, _)| name).collect();
        assert!(names.iter().all(|name| name.starts_with("shop.") || is_shown(name)), "{names:?}");
        assert!(!has_text(&output, "Bank"));
    }
}

#[test]
fn a_module_keeps_its_exports_and_takes_in_its_dependencies() {
    let descriptors = [
        ("shop", "module shop { exports shop; requires transitive money; }"),
        ("money", "module money { exports money; requires java.logging; }"),
    ];
    let mut project = library().with("client/module-info.java", "module client { requires shop; }");
    project = project.with("client/app/Client.java", format!("package app; {CLIENT}"));
    for (name, descriptor) in descriptors {
        project = project.with(&format!("src/{name}/module-info.java"), descriptor);
        for (path, text) in SOURCES.iter().filter(|(path, _)| path.starts_with(name)) {
            project = project.with(&format!("src/{name}/{path}"), text);
        }
    }
    let jdk = Jdk::get(17);
    let run =
        |mut tool: std::process::Command, line: &str| stdout_of(tool.args(line.split(' ')).current_dir(&project.0));
    run(jdk.tool("javac"), "-d classes --module-source-path src -m shop,money");
    run(jdk.tool("jar"), "-c -f shop.jar -C classes/shop .");

    project.press("--api shop.jar classes/money -o out.jar --relocate-dependencies shop.shaded");
    let description = run(jdk.java(), "-p out.jar -d shop");
    for line in ["exports shop\n", "exports money\n", "requires java.logging\n", "contains shop.shaded.money\n"] {
        assert_contains(&description, line);
    }
    assert!(!description.contains("requires money") && !has_text(&project.output(), "Sums"), "{description}");
    run(jdk.tool("javac"), "-p out.jar -d app client/module-info.java client/app/Client.java");
    let module_path = std::env::join_paths(["out.jar", "app"]).unwrap().into_string().unwrap();
    assert_eq!(run(jdk.java(), &format!("-p {module_path} -m client/app.Client")), PRINTED);

    // What a dependency without a descriptor needs is unknown, so the output is an automatic module.
    project.press("--api shop.jar money.jar -o out.jar --rename");
    assert_eq!(run(jdk.java(), &format!("-p {module_path} -m client/app.Client")), PRINTED);
}

#[test]
fn a_library_without_the_option_gets_a_message_that_names_it() {
    assert_contains(&messages_of(&mut library().command("shop.jar money.jar -o out.jar"), 1), "--api");
    assert_contains(&messages_of(&mut library().command("shop.jar -o out.jar --relocate-dependencies x"), 2), "--api");
}

#[test]
fn the_manifest_of_a_dependency_does_not_describe_a_library() {
    let library = Jdk::get(17).compile(&[("lib/Api.java", "package lib; public class Api {}")]);
    let dependency = crate::hello().with("META-INF/MANIFEST.MF", "Main-Class: Main\nAutomatic-Module-Name: tool\n");
    for own in ["", "Automatic-Module-Name: lib\n"] {
        let library = if own.is_empty() { library.clone() } else { library.clone().with("META-INF/MANIFEST.MF", own) };
        let project = Project::new(&library).with("dep.jar", dependency.to_jar());
        project.press("dep.jar --api app.jar -o out.jar");
        let output = project.output();
        assert_eq!(output.classes().map(|(name, _)| name).collect::<Vec<_>>(), ["lib.Api"]);
        let manifest = str::from_utf8(&output["META-INF/MANIFEST.MF"]).unwrap();
        assert!(
            !manifest.contains("Main") && !manifest.contains("tool") && manifest.contains(own.trim()),
            "{manifest}"
        );
    }
}
