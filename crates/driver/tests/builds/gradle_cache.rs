//! The Gradle plugin's task in the build cache. Here the plugin is built from source, and so takes the binary that
//! `JARPRESS` or `PATH` gives it.

use std::io::Write;
use std::process::Command;
use std::{env, fs, iter};

use jarpress_testkit::{Files, Jdk, integration};

use crate::{BINARY_NAME, Build, assert_contains, binary, fails, passes};

const SETTINGS: &str = "
    pluginManagement { includeBuild '../gradle-plugin' }
    rootProject.name = 'shop'
    buildCache { local { directory = file('../cache') } }
";
const BUILD: &str = "
    plugins { id 'jarpress' }
    dependencies { implementation files('dependency.jar') }
    jar { manifest { attributes 'Main-Class': 'Shop' } }
    tasks.named('jarpress') {
        rules.from('app.pro')
        ruleInputs.from('common.pro')
        trustRules = true
        rename = true
    }
";
const SHOP: &str = "class Shop { public static void main(String[] args) { System.out.print(Used.text()); } }";
const DEPENDENCY: &str = r#"class Used { static String text() { return "hi"; } } class Unused {}"#;

/// Two checkouts of one project, each with a jarpress of its own, and a build cache for both.
fn checkouts() -> Build {
    let build = Build::empty();
    ["gradle-plugin", "common"].into_iter().for_each(|name| integration(name).write_folder(&build.path(name)));
    let files = Files::default()
        .with("settings.gradle", SETTINGS)
        .with("build.gradle", BUILD)
        .with("src/main/java/Shop.java", SHOP)
        .with("app.pro", "-include common.pro")
        .with("common.pro", "-keep class Used")
        .with("dependency.jar", Jdk::get(17).compile(&[("Used.java", DEPENDENCY)]).to_jar());
    for checkout in ["first", "second"] {
        files.write_folder(&build.path(checkout));
        fs::copy(binary(), build.path(checkout).join(BINARY_NAME)).unwrap();
    }
    build
}

/// One checkout names its binary, and the other has it on `PATH`.
fn press(build: &Build, checkout: &str) -> Command {
    let mut command = build.gradle("--build-cache --warning-mode=fail jarpress");
    command.current_dir(build.path(checkout));
    if checkout == "first" {
        command.env("JARPRESS", build.path(checkout).join(BINARY_NAME));
    } else {
        let path = env::var_os("PATH").unwrap_or_default();
        command.env("PATH", env::join_paths(iter::once(build.path(checkout)).chain(env::split_paths(&path))).unwrap());
    }
    command
}

#[test]
#[ignore = "slow: `cargo xtask builds` runs it"]
fn the_task_is_cached_wherever_the_project_is() {
    let build = checkouts();
    assert_contains(&passes(press(&build, "first")), "> Task :jarpress\n");
    let path = build.path("first/build/libs/shop-min.jar");
    assert_eq!(Jdk::get(17).run_jar(&path), "hi");
    let classes: Vec<_> = Files::read_jar(&path).classes().map(|(name, _)| name).collect();
    assert_eq!(classes, ["Shop", "Used"]);
    let outputs = |checkout| ["jar", "map"].map(|it| build.read(&format!("{checkout}/build/libs/shop-min.{it}")));
    let expected = outputs("first");

    fs::remove_dir_all(build.path("first/build")).unwrap();
    let log = passes(press(&build, "first"));
    assert_contains(&log, "Reusing configuration cache");
    assert_contains(&log, "> Task :jarpress FROM-CACHE");
    assert_contains(&passes(press(&build, "second")), "> Task :jarpress FROM-CACHE");
    assert_eq!([outputs("first"), outputs("second")], [expected.clone(), expected.clone()]);

    // Another binary does the work again, and in another folder comes to the same bytes.
    let binary = build.path("second").join(BINARY_NAME);
    fs::OpenOptions::new().append(true).open(binary).unwrap().write_all(b"another").unwrap();
    assert_contains(&passes(press(&build, "second")), "> Task :jarpress\n");
    assert_eq!(outputs("second"), expected);

    build.write("first/common.pro", "-include unknown.pro");
    build.write("first/unknown.pro", "-keep class Unused");
    assert_contains(&fails(press(&build, "first")), "unknown.pro, which is no input of this task");
    assert_eq!(outputs("first"), expected);
}
