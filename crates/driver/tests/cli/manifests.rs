//! What the manifests of merged inputs say of their packages and their class paths.

use std::sync::LazyLock;

use jarpress_testkit::{Files, Jdk};

use crate::outputs::within;
use crate::{Project, assert_contains};

const MANIFEST: &str = "META-INF/MANIFEST.MF";

static CLASSES: LazyLock<Files> = LazyLock::new(|| {
    let main = r#"package app; public class Main {
        public static void main(String[] args) {
            for (Class<?> type : new Class<?>[] {Main.class, lib.Lib.class, lib.own.Own.class, bare.Bare.class}) {
                Package it = type.getPackage();
                System.out.print(it.getImplementationVersion() + " " + it.getSpecificationVendor() + " " + it.isSealed() + "|");
            }
        }
    }"#;
    let user = r#"package app; public class User {
        public static void main(String[] args) { System.out.print(lib.Lib.word()); }
    }"#;
    Jdk::get(17).compile(&[
        ("app/Main.java", main),
        ("app/User.java", user),
        ("lib/Lib.java", "package lib; public class Lib { public static String word() { return ext.Ext.word(); } }"),
        ("lib/own/Own.java", "package lib.own; public class Own {}"),
        ("bare/Bare.java", "package bare; public class Bare {}"),
        ("ext/Ext.java", r#"package ext; public class Ext { public static String word() { return "ext"; } }"#),
    ])
});

fn jar(folder: &str, manifest: &str) -> Vec<u8> {
    within(&CLASSES, folder).with(MANIFEST, format!("Manifest-Version: 1.0\n{manifest}")).to_jar()
}

#[test]
fn each_package_keeps_its_version_and_its_seal() {
    let library = "Implementation-Version: 2\nSpecification-Vendor: them\n\nName: lib/own/\nImplementation-Version: 3\nSealed: true\n";
    let project =
        Project::new(&Files::default()).with("lib.jar", jar("lib/", library)).with("bare.jar", jar("bare/", ""));
    let start = "Main-Class: app.Main\nClass-Path: lib.jar bare.jar\n";
    for own in ["", "Implementation-Version: 1\nSealed: true\n"] {
        std::fs::write(project.path("app.jar"), jar("app/", &format!("{start}{own}"))).unwrap();
        let expected = Jdk::get(17).run_jar(&project.path("app.jar"));
        assert_contains(&expected, "|2 them false|3 them true|null null false|");
        for options in ["", "--rename"] {
            project.press(&format!("bare.jar app.jar lib.jar -o out.jar {options}"));
            assert_eq!(project.run_output(), expected);
        }
    }
}

#[test]
fn the_class_paths_of_all_inputs_are_joined() {
    let project = Project::new(&Files::default())
        .with("app.jar", jar("app/", "Main-Class: app.User\nClass-Path: first.jar libs/lib.jar last.jar\n"))
        .with("libs/lib.jar", jar("lib/", "Class-Path: ext.jar ../app.jar copy.jar absent.jar\n"))
        .with("libs/ext.jar", jar("ext/", ""))
        .with("libs/copy.jar", jar("bare/", ""))
        .with("bare.jar", jar("bare/", ""));
    project.press("app.jar libs/lib.jar bare.jar -o out.jar --lib libs/ext.jar");
    assert_eq!(project.run_output(), "ext");
    let manifest = String::from_utf8(project.output()[MANIFEST].clone()).unwrap();
    assert_contains(&manifest, "Class-Path: first.jar libs/ext.jar absent.jar last.jar\r\n");
}
