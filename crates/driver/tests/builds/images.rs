//! Images: from both plugins, and from the manual's Dockerfile.

use std::fs;
use std::path::Path;
use std::process::Command;

use jarpress_testkit::{Files, Jdk, maven_class_path, stdout_of};

use crate::{BINARY_NAME, Build, INSTALLED, assert_contains, documented_arguments, examples, gradle, maven, passes};

/// What a launcher prints where the environment leads to no Java.
#[track_caller]
fn output_of_image(launcher: &Path) -> String {
    stdout_of(Command::new(launcher).env_clear().env("PATH", "/nonexistent"))
}

#[test]
#[ignore = "slow: `cargo xtask builds` runs it"]
fn maven_writes_an_image() {
    let build = maven::shop("");
    let [configuration] = examples("builds.md", "An image", "xml");
    build.configure_plugin(&configuration);
    passes(build.maven(&documented_arguments("An image", "mvn")));
    assert_eq!(output_of_image(&build.path("target/image/bin/shop")), "100");
    assert_contains(&String::from_utf8(build.read("target/image/runtime/release")).unwrap(), "jdk.jfr");
}

#[test]
#[ignore = "slow: `cargo xtask builds` runs it"]
fn gradle_writes_an_image() {
    let [settings] = examples("builds.md", "An image", "groovy");
    let (build, task) =
        (gradle::shop(&(gradle::application_script() + &settings)), documented_arguments("An image", "gradle"));
    passes(build.gradle(&task));
    assert_eq!(output_of_image(&build.path("build/image/bin/shop")), "100");
    assert_contains(&String::from_utf8(build.read("build/image/runtime/release")).unwrap(), "jdk.jfr");
    assert_contains(&passes(build.gradle(&task)), "> Task :jarpressImage UP-TO-DATE");

    build.edit("build.gradle", "jdk.jfr", "jdk.sctp");
    passes(build.gradle(&task));
    assert!(!build.path("build/image/runtime/bin/jfr").exists());
    assert_eq!(output_of_image(&build.path("build/image/bin/shop")), "100");
}

/// This needs no Docker. Each stage is a folder in the same place, which stands for the root, with JDK 25 as its Java.
#[test]
#[ignore = "slow: `cargo xtask builds` runs it"]
fn the_dockerfile_builds_a_program_with_a_native_library() {
    let source = r#"class Main { public static void main(String[] args) throws Exception {
        var rows = java.sql.DriverManager.getConnection("jdbc:sqlite::memory:").createStatement().executeQuery("select 6 * 7");
        System.out.print(rows.next() ? rows.getInt(1) : 0);
    } }"#;
    let jars = maven_class_path("org.xerial", "sqlite-jdbc", "3.54.1.0");
    let mut files = Files::read_jar(&Path::new(&jars).with_file_name("sqlite-jdbc-3.54.1.0.jar"));
    files.extend(
        Jdk::get(17)
            .compile(&[("Main.java", source)])
            .with_main_class("Main")
            .iter()
            .map(|(a, b)| (a.clone(), b.clone())),
    );
    files.retain(|name, _| !name.starts_with("META-INF/versions/"));
    let context = Build::empty().with("target/app.jar", files.to_jar());
    fs::copy(INSTALLED.join(BINARY_NAME), context.path("jarpress")).unwrap();

    let (root, earlier) = (context.path("root"), context.path("earlier"));
    let inside = |path: &str| root.join(path.trim_start_matches('/'));
    let [dockerfile] = examples("shipping.md", "In a container", "dockerfile");
    let mut printed = None;
    for line in dockerfile.lines().filter(|line| !line.is_empty()) {
        match line.split_whitespace().collect::<Vec<&str>>()[..] {
            ["FROM", ..] => _ = fs::rename(&root, &earlier),
            ["COPY", ref from @ .., source, target] => {
                let source = if from.is_empty() { context.path(source) } else { earlier.join(&source[1..]) };
                fs::create_dir_all(inside(target).parent().unwrap()).unwrap();
                stdout_of(Command::new("cp").arg("-a").arg(source).arg(inside(target)));
            }
            ["RUN", program, ref words @ ..] => {
                let mut command = Command::new(inside("/usr/local/bin").join(program));
                command.args(words.iter().map(|&word| if word.starts_with('/') { inside(word) } else { word.into() }));
                stdout_of(command.env("JAVA_HOME", Jdk::get(25).home()));
            }
            ["ENTRYPOINT", array] => printed = Some(output_of_image(&inside(array.trim_matches(['[', '"', ']'])))),
            _ => panic!("this test cannot run `{line}`"),
        }
    }
    assert_eq!(printed.as_deref(), Some("42"));
}
