//! Outputs on the module path.

use jarpress_testkit::{Files, Jdk, stdout_of};

use crate::Project;

impl Project {
    fn run_module(&self, path: &str, module: &str) -> String {
        stdout_of(Jdk::get(17).java().arg("-p").arg(self.path(path)).args(["-m", module]))
    }
}

#[test]
fn an_automatic_module_gets_no_class_in_the_root_package() {
    let source = r#"package shop;
        public class Main { public static void main(String[] args) { System.out.print(java.util.List.of(new Cart())); } }
        class Cart { public String toString() { return "cart"; } }"#;
    let files = Jdk::get(17).compile(&[("shop/Main.java", source)]);
    let name = "Automatic-Module-Name: shop\n";
    for (attribute, rules, module) in [(name, "", "shop"), (name, "-repackageclasses", "shop"), ("", "", "out")] {
        let files = files.clone().with("META-INF/MANIFEST.MF", format!("Main-Class: shop.Main\n{attribute}"));
        let project = Project::new(&files).with("app.pro", rules);
        project.press("app.jar -o out.jar --rename --rules app.pro");
        assert!(!project.output().contains_key("shop/Cart.class"));
        assert_eq!(project.run_module("out.jar", module), "[cart]");
    }
}

#[test]
fn hashes_of_other_modules_go() {
    let jdk = Jdk::get(17);
    let project = Project::new(&Files::default())
        .with("src/lib/module-info.java", "module lib { exports lib; }")
        .with("src/lib/lib/Lib.java", "package lib; public class Lib { public static int one() { return 1; } }")
        .with("src/app/module-info.java", "module app { requires lib; }")
        .with(
            "src/app/app/Main.java",
            "package app; public class Main { public static void main(String[] a) { System.out.print(lib.Lib.one()); } }",
        );
    std::fs::create_dir(project.path("in")).unwrap();
    for (tool, line) in [
        ("javac", "-d classes --module-source-path src -m app,lib"),
        ("jar", "-c -f in/app.jar -e app.Main -C classes/app ."),
        ("jar", "-c -f in/lib.jar --hash-modules app -p in -C classes/lib ."),
    ] {
        stdout_of(jdk.tool(tool).args(line.split(' ')).current_dir(project.path("")));
    }
    project.press("in/app.jar in/lib.jar -o out/");
    assert_eq!(project.run_module("out", "app"), "1");
}
