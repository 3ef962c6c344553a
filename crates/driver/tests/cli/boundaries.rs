//! Outputs that get a module or a class loader each.

use jarpress_testkit::{Files, Jdk, stdout_of};

use crate::outputs::within;
use crate::{Project, names};

fn folder(files: &Files, folder: &str) -> Files {
    let inside = files.iter().filter_map(|(name, bytes)| Some((name.strip_prefix(folder)?, bytes)));
    inside.fold(Files::default(), |files, (name, bytes)| files.with(name, bytes))
}

/// Each method of `Shop` would be inlined into `Main`, which can name neither `secret` nor `java.sql`.
#[test]
fn several_modules_run_from_the_module_path() {
    let main = r#"package app; public class Main { public static void main(String[] args) {
        System.out.print(shop.Shop.open().toString() + shop.Shop.date(args.length).hashCode());
        java.util.ServiceLoader.load(shop.Offer.class).forEach(offer -> System.out.print(offer.text()));
    } }"#;
    let shop = r#"package shop; public class Shop {
        public static Object open() { return new secret.Till(); }
        public static Object date(int time) { return new java.sql.Date(time); }
    }"#;
    let till = r#"package secret; public class Till implements shop.Offer {
        public String toString() { return "till"; }
        public String text() { return "offer"; }
    }"#;
    let descriptor =
        "module shop { requires java.sql; exports shop; exports dead; provides shop.Offer with secret.Till; }";
    let all = Jdk::get(17).compile_with(
        &["--module-source-path", "."],
        &[
            ("app/module-info.java", "module app { requires shop; uses shop.Offer; }"),
            ("app/app/Main.java", main),
            ("shop/module-info.java", descriptor),
            ("shop/shop/Shop.java", shop),
            ("shop/shop/Offer.java", "package shop; public interface Offer { String text(); }"),
            ("shop/secret/Till.java", till),
            ("shop/dead/Dead.java", "package dead; public class Dead {}"),
        ],
    );
    let project = Project::new(&folder(&all, "app/").with_main_class("app.Main"));
    let project = project.with("shop.jar", folder(&all, "shop/").to_jar());
    project.press("app.jar shop.jar -o out/ --rename");
    let mut java = Jdk::get(17).java();
    assert_eq!(stdout_of(java.arg("-p").arg(project.path("out")).args(["-m", "app/app.Main"])), "till0offer");
    assert!(!names(&project.jar("out/shop.jar")).concat().contains("dead"));
}

/// `Plugin` would merge into its only subclass, whose code would be inlined into `Host`.
#[test]
fn a_plugin_runs_in_a_class_loader_below_its_host() {
    let host = r#"package host; public class Host {
        public static abstract class Plugin { public abstract Object make(); }
        public static void run(Plugin plugin) { for (int i = 0; i < 2; i++) System.out.print(plugin.make()); }
        public static void main(String[] args) throws Exception {
            var loader = new java.net.URLClassLoader(new java.net.URL[] { new java.io.File(args[0]).toURI().toURL() });
            loader.loadClass(args[1]).getMethod("start").invoke(null);
        }
    }"#;
    let plugin = r#"package plugin; public class Start {
        public static void start() { host.Host.run(new Own()); }
        static class Own extends host.Host.Plugin { public Object make() { return new Thing(); } }
        static class Thing { public String toString() { return "thing"; } }
        static class Dead {}
    }"#;
    let all = Jdk::get(17).compile(&[("host/Host.java", host), ("plugin/Start.java", plugin)]);
    let project = Project::new(&within(&all, "host/").with_main_class("host.Host"))
        .with("plugin.jar", within(&all, "plugin/").to_jar())
        .with("app.pro", "-keep class plugin.Start { void start(); }\n-keep class host.Host { void run(...); }");
    project.press("app.jar plugin.jar -o out/ --rules app.pro");
    let mut java = Jdk::get(17).java();
    java.current_dir(project.path("out")).args(["-jar", "app.jar", "plugin.jar", "plugin.Start"]);
    assert_eq!(stdout_of(&mut java), "thingthing");
    assert!(!names(&project.jar("out/plugin.jar")).concat().contains("Dead"));
}
