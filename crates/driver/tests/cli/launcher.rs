//! The launcher jar, started with the arguments that its callers pass.

use std::process::Command;

use jarpress_testkit::{Files, Jdk, launcher, stdout_of};

use crate::peers::{run_shop, shop};
use crate::{Project, assert_contains, hello, messages_of};

fn java(project: Project, main_class: &str) -> (Project, Command) {
    let project = project.with("launcher.jar", launcher().to_jar());
    let mut java = Jdk::get(17).java();
    java.env("JARPRESS", env!("CARGO_BIN_EXE_jarpress")).env("NO_COLOR", "1").env_remove("JAVA_HOME");
    java.current_dir(&project.0).args(["-Drules.name=app", "-cp", "launcher.jar", main_class]);
    (project, java)
}

fn quoted(project: &Project, name: &str) -> String {
    format!("'{}'", project.path(name).display())
}

/// Values are arguments of their own, with literal quotes, and the user's options come last, as they were typed.
#[test]
fn as_proguard_maven_plugin_calls_it() {
    let mut files = hello().with("META-INF/maven/a/pom.xml", "<project/>");
    let dependency = Files::default().with("Used.class", files.remove("Used.class").unwrap()).with_main_class("Other");
    let project = Project::new(&files).with("my repo/dep.jar", dependency.to_jar()).with("app.pro", "-dontnote");
    let (project, mut java) = java(project, "jarpress.ProGuard");
    let path = |name| quoted(&project, name);
    java.args(["-injars", &format!("{}(!META-INF/MANIFEST.MF,!META-INF/maven/**)", path("my repo/dep.jar"))]);
    java.args(["-injars", &format!("{}(!META-INF/maven/**)", path("app.jar"))]);
    java.args(["-outjars", &format!("{}(!META-INF/maven/**)", path("out.jar"))]);
    java.args(["-include", &path("<rules.name>.pro")]);
    java.args(["-libraryjars", &format!("'{}'", Jdk::get(17).home().join("jmods").display())]);
    java.args(["-printmapping", &path("proguard_map.txt"), "-printseeds", &path("proguard_seed.txt"), "-verbose"]);
    java.args(["-keep class Main {\n    public static void main(java.lang.String[]);\n}", "-dontpreverify"]);

    assert_contains(&messages_of(&mut java, 0), "`-dontpreverify` is ignored");
    assert_eq!(project.run_output(), "hi");
    assert!(project.output().keys().all(|name| !name.contains("Unused") && !name.contains("maven")));
    assert!(project.read("proguard_seed.txt").starts_with(b"Main\n"));
    assert_contains(&String::from_utf8(project.read("proguard_map.txt")).unwrap(), "Main -> Main:");
}

/// One included file names an output for each jar, and every module of the JDK.
#[test]
fn as_compose_desktop_calls_it() {
    let mut files = hello();
    let mut library = files.clone();
    files.retain(|name, _| name == "Main.class");
    library.retain(|name, _| name.starts_with('U'));
    let project = Project::new(&files).with("lib.jar", library.to_jar()).with("idle.jar", Files::default().to_jar());
    let pair = |name: &str| {
        format!("-injars {}\n-outjars {}\n", quoted(&project, name), quoted(&project, &format!("release/{name}")))
    };
    let module = |name: &str| {
        let path = Jdk::get(17).home().join(format!("jmods/{name}.jmod"));
        format!("-libraryjars '{}'(!**.jar;!module-info.class)\n", path.display())
    };
    let jars =
        ["app.jar", "lib.jar", "idle.jar"].map(pair).concat() + &["java.base", "java.desktop"].map(module).concat();
    let root = format!(
        "-dontobfuscate\n-keep public class Main {{\n    public static void main(java.lang.String[]);\n}}\n\
         -include {}\n-include {}\n",
        quoted(&project, "tmp/jars-config.pro"),
        quoted(&project, "own.pro")
    );
    let project = project.with("tmp/jars-config.pro", jars).with("tmp/root-config.pro", root);
    let (project, mut java) =
        java(project.with("own.pro", "-keep class Main, Used { *** main(...); }"), "proguard.ProGuard");
    messages_of(java.arg("-include").arg(project.path("tmp/root-config.pro")), 0);

    assert_eq!(crate::names(&Files::read_jar(&project.path("release/lib.jar"))), ["Used.class"]);
    assert!(project.path("release/idle.jar").exists());
    assert_eq!(stdout_of(Jdk::get(17).java().current_dir(&project.0).args(["-cp", "release/*", "Main"])), "hi");
}

#[test]
fn as_gradle_shadow_calls_it() {
    let project = shop();
    let rules = format!(
        "-basedirectory {}\n-dontoptimize\n-keep,includedescriptorclasses class shop.Main {{ *; }}\n\
         -keep,allowrepackage class shop.Main$Item {{ *; }}\n-printusage usage.txt",
        quoted(&project, "reports")
    );
    let (project, mut java) = java(project.with("tmp/rules.pro", rules), "com.android.tools.r8.R8");
    java.args(["--classfile", "--output"]).arg(project.path("out.jar"));
    java.arg("--pg-conf").arg(project.path("tmp/rules.pro"));
    java.arg("--pg-conf-output").arg(project.path("reports/configuration.txt"));
    java.arg("--lib").arg(Jdk::get(17).home()).arg("--no-minification").arg(project.path("app.jar"));
    messages_of(&mut java, 0);

    assert_eq!(run_shop(&project, "out.jar"), "named");
    assert!(!project.output().contains_key("shop/Dead.class"));
    assert!(project.read("reports/usage.txt").starts_with(b"shop.Dead\n"));
    assert_contains(&String::from_utf8(project.read("reports/configuration.txt")).unwrap(), "\n-dontoptimize\n");
}

#[test]
fn a_failure_reaches_the_caller() {
    let (_project, mut java) = java(shop(), "proguard.ProGuard");
    assert_contains(&messages_of(java.args(["-keep", "klass A"]), 1), "found `klass`");
    assert_contains(&messages_of(java.env_remove("JARPRESS").env("PATH", ""), 1), "cannot start jarpress");
}
