//! Reflection with no rules, where it takes more than one jar or more than the output to see.

use jarpress_testkit::{Browser, Files, Jdk};

use crate::{Project, assert_contains};

const MANIFEST: &str = "META-INF/MANIFEST.MF";

fn compile(source: &str) -> Files {
    Jdk::get(17).compile(&[("Main.java", source)])
}

/// A program that loads any `Plugin`, and is only ever asked for `Wanted`.
fn loader() -> Project {
    let source = r#"
        interface Plugin { String run(); }
        class Wanted implements Plugin { public String run() { return "wanted"; } }
        class Spare implements Plugin { public String run() { return "spare"; } }
        @Deprecated class Box<T> { static String show() { return new Box<String>().hashCode() == 0 ? "?" : ""; } }
        class Main {
            static Plugin load(String name) throws Exception {
                return (Plugin) Class.forName(name).getDeclaredConstructor().newInstance();
            }
            public static void main(String[] args) throws Exception {
                System.out.print(load(new StringBuilder("detnaW").reverse().toString()).run() + Box.show());
            }
        }"#;
    Project::new(&compile(source).with_main_class("Main"))
}

const RULE: &str = "-trustrules class Main { Plugin load(java.lang.String); }";

#[test]
fn the_price_is_shown_with_a_rule_that_gets_it_back() {
    let project = loader();
    let summary = project.press("app.jar -o out.jar --report report.html");
    assert_eq!(project.run_output(), "wanted");
    assert!(project.output().contains_key("Spare.class"));
    for text in ["Reflection keeps about", "  Main#load(java.lang.String)", "--trust-rules", RULE] {
        assert_contains(&summary, text);
    }
    let why = String::from_utf8(project.command("why Spare app.jar").output().unwrap().stdout).unwrap();
    assert_contains(&why, "since Main#load(java.lang.String) finds it by reflection");
    assert_contains(&why, RULE);
    let page = &mut Browser::open(&project.path("report.html"), 1400, 900);
    page.click("#to-rules", "");
    page.text_of("#sites", RULE);

    let project = project.with("app.pro", format!("-keep class Wanted\n{RULE}"));
    let summary = project.press("app.jar -o out.jar --rules app.pro");
    assert_eq!(project.run_output(), "wanted");
    assert!(!project.output().contains_key("Spare.class") && !summary.contains("Reflection keeps"), "{summary}");
}

#[test]
fn why_lists_the_attributes_that_were_dropped() {
    let project = loader();
    let why = |options: &str| {
        String::from_utf8(project.command(&format!("why Box app.jar {options}")).output().unwrap().stdout).unwrap()
    };
    assert_contains(
        &why("--rename"),
        "These attributes were dropped: @java.lang.Deprecated, Signature, Deprecated, SourceFile.",
    );
    assert!(!why("").contains("dropped"));
}

#[test]
fn a_script_in_a_library_folder_names_a_class_and_its_method() {
    let source = r#"
        class Tools { public static String shout() { return "hey"; } }
        class Unused { public static String shout() { return "never"; } }
        class Main {
            public static void main(String[] args) throws Exception {
                String[] words = java.nio.file.Files.readString(java.nio.file.Path.of(System.getProperty("java.class.path"))
                    .resolveSibling("scripts/start.txt")).trim().split(" ");
                System.out.print(Class.forName(words[0]).getMethod(words[1]).invoke(null));
            }
        }"#;
    let project = Project::new(&compile(source).with_main_class("Main"));
    Files::default().with("start.txt", "Tools shout\n").write_folder(&project.path("scripts"));
    project.press("app.jar -o out.jar --rename --lib scripts");
    assert_eq!(project.run_output(), "hey");
    assert!(!project.output().contains_key("Unused.class"));
}

#[test]
fn a_plugin_needs_no_main_and_no_rule() {
    let host = r#"package host; public class Host {
        @java.lang.annotation.Retention(java.lang.annotation.RetentionPolicy.RUNTIME) public @interface On {}
        public interface Listener {}
        static final java.util.List<Listener> LISTENERS = new java.util.ArrayList<>();
        public static void register(Listener listener) { LISTENERS.add(listener); }
        public static void main(String[] args) throws Exception {
            String name = new String(Host.class.getResourceAsStream("/plugin.yml").readAllBytes()).split(": ")[1].trim();
            Class.forName(name).getConstructor().newInstance();
            for (Listener listener : LISTENERS)
                for (var method : listener.getClass().getMethods())
                    if (method.isAnnotationPresent(On.class)) method.invoke(listener);
        }
    }"#;
    let plugin = r#"package shop; public class Start {
        public Start() { host.Host.register(new Bell()); }
        public static class Bell implements host.Host.Listener { @host.Host.On public void ring() { System.out.print("ring"); } }
    } class Unused {}"#;
    let all = Jdk::get(17).compile(&[("host/Host.java", host), ("shop/Start.java", plugin)]);
    let part = |folder: &str| {
        let mut files = all.clone();
        files.retain(|name, _| name.starts_with(folder));
        files
    };
    let project =
        Project::new(&part("shop/").with("plugin.yml", "main: shop.Start\n")).with("host.jar", part("host/").to_jar());
    for options in ["", "--rename"] {
        project.press(&format!("app.jar -o out.jar --lib host.jar {options}"));
        assert_eq!(project.run_class_path(&["host.jar", "out.jar"], "host.Host"), "ring");
        assert_eq!(project.output().classes().count(), 2);
    }
}

#[test]
fn a_library_in_a_package_like_the_jdks_may_make_proxies_and_start_its_caller() {
    let library = r#"package javax.acme; public abstract class App {
        public abstract void start();
        public static <T> T stub(Class<T> type) {
            return type.cast(java.lang.reflect.Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (p, m, v) -> m.getName()));
        }
        public static void launch() throws Exception {
            Class.forName(new Throwable().getStackTrace()[1].getClassName()).asSubclass(App.class).getConstructor().newInstance().start();
        }
    }"#;
    let main = r#"public class Main {
        public interface Clock { String now(); }
        public static class Shop extends javax.acme.App {
            static void open() throws Exception { launch(); }
            public void start() { System.out.print(stub(Clock.class).now()); }
        }
        public static void main(String[] args) throws Exception { Shop.open(); }
    }"#;
    let mut own = Jdk::get(17).compile(&[("javax/acme/App.java", library), ("Main.java", main)]);
    let library = Files::default().with("javax/acme/App.class", own.remove("javax/acme/App.class").unwrap());
    let project =
        Project::new(&own.with(MANIFEST, "Main-Class: Main\nClass-Path: lib.jar\n")).with("lib.jar", library.to_jar());
    project.press("app.jar -o out.jar --lib lib.jar --rename");
    assert_eq!(project.run_output(), "now");
}

#[test]
fn a_stream_may_hold_classes_that_no_live_code_names() {
    let source = r#"import java.io.*; import java.util.*;
        class Main {
            public static void main(String[] args) throws Exception {
                var stored = java.nio.file.Path.of(System.getProperty("java.class.path")).resolveSibling("stored").toFile();
                System.out.print(((Order) new ObjectInputStream(new FileInputStream(stored)).readObject()).notes);
            }
        }
        class Writer {
            public static void main(String[] args) throws Exception {
                var stored = java.nio.file.Path.of(System.getProperty("java.class.path")).resolveSibling("stored").toFile();
                try (var out = new ObjectOutputStream(new FileOutputStream(stored))) { out.writeObject(new Order()); }
            }
        }
        class Order implements Serializable { List<Note> notes = new ArrayList<>(List.of(new Urgent())); }
        class Note implements Serializable {}
        class Urgent extends Note { public String toString() { return "urgent"; } }
        class Unrelated implements Serializable {}"#;
    let project = Project::new(&compile(source).with_main_class("Main"));
    project.run_class_path(&["app.jar"], "Writer");
    project.press("app.jar -o out.jar --rename");
    assert_eq!(project.run_output(), "[urgent]");
    assert!(!project.output().contains_key("Unrelated.class"));
}

#[test]
fn an_application_that_implements_an_interface_of_a_library_is_hosted_only_if_the_host_can_get_in() {
    let main = r#"public class Main { public static void main(String[] args) { System.out.print(new Own().get()); } }
        class Own implements host.Source { public String get() { return "own"; } }
        class Named { void unused() {} }
        class Starter { static Object start() { return new Own(); } }"#;
    let host = "package host; public interface Source { String get(); }";
    let files = Jdk::get(17).compile(&[("Main.java", main), ("host/Source.java", host)]);
    let mut application = files.clone().with_main_class("Main");
    application.retain(|name, _| !name.starts_with("host/"));
    for (listed, is_hosted) in [("Named", false), ("Named Starter", true), ("Named Own", true)] {
        let project = Project::new(&application.clone().with("plugin.txt", listed));
        let project = project.with("host.jar", crate::part(&files, "host/").to_jar());
        project.press("app.jar --lib host.jar -o out.jar");
        assert_eq!(project.output().contains_key("Named.class"), is_hosted, "{listed}");
    }
}
