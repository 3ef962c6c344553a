//! Presses published libraries with `--api`, and checks the outputs with other people's tools. This takes minutes, so it
//! is not among the tests.

mod published_tests;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::ensure;
use jarpress_testkit::{Files, Jdk, Kotlin, cache_folder, maven_jar, stdout_of, workspace_root};
use xshell::{Shell, cmd};

const CHECKS: [&str; 4] = ["guava", "commons-lang", "commons-lang-tests", "okhttp"];

const GUAVA: &str = "com.google.guava:guava:33.4.8-jre";
/// Its annotations, and the superclass of its futures.
const GUAVA_LIBRARIES: [&str; 4] = [
    "com.google.guava:failureaccess:1.0.3",
    "org.jspecify:jspecify:1.0.0",
    "com.google.errorprone:error_prone_annotations:2.36.0",
    "com.google.j2objc:j2objc-annotations:3.0.0",
];
const COMMONS_LANG: &str = "org.apache.commons:commons-lang3:3.12.0";
const OKHTTP: [&str; 3] = [
    "com.squareup.okhttp3:okhttp:4.12.0",
    "com.squareup.okio:okio-jvm:3.6.0",
    "org.jetbrains.kotlin:kotlin-stdlib:1.9.10",
];
/// The packages of the providers of TLS that OkHttp uses if they happen to be there.
const OKHTTP_OPTIONAL: [&str; 4] = ["android/", "org/bouncycastle/", "org/conscrypt/", "org/openjsse/"];
const JAPICMP: &str = "com.github.siom79.japicmp:japicmp:0.23.1:jar:jar-with-dependencies";

pub(crate) fn run(shell: &Shell, jarpress: Option<PathBuf>, checks: &[String]) -> anyhow::Result<()> {
    ensure!(checks.iter().all(|it| CHECKS.contains(&it.as_str())), "the checks are {}", CHECKS.join(", "));
    if jarpress.is_none() {
        cmd!(shell, "cargo build --profile quick --bin jarpress").run()?;
    }
    let jarpress = jarpress.unwrap_or_else(|| workspace_root().join("target/quick/jarpress"));
    let press = |name: &str, library: &Path, options: &[OsString]| -> anyhow::Result<PathBuf> {
        let (output, jdk) = (cache_folder("libraries").join(format!("{name}.jar")), Jdk::get(17).home().to_owned());
        cmd!(shell, "{jarpress} --api {library} {options...} --lib {jdk} --rename -o {output}")
            .quiet()
            .ignore_stderr()
            .run()?;
        Ok(output)
    };
    let is_wanted = |name: &str| checks.is_empty() || checks.iter().any(|it| it == name);

    if is_wanted("guava") {
        let (guava, libraries) = (maven_jar(GUAVA), GUAVA_LIBRARIES.map(maven_jar));
        let options: Vec<OsString> = libraries.iter().flat_map(|it| ["--lib".into(), it.into()]).collect();
        compare_apis("Guava", &guava, &press("guava", &guava, &options)?, &libraries)?;
    }
    if is_wanted("commons-lang") || is_wanted("commons-lang-tests") {
        let input = maven_jar(COMMONS_LANG);
        let output = press("commons-lang", &input, &[])?;
        if is_wanted("commons-lang") {
            compare_apis("Commons Lang", &input, &output, &[])?;
        }
        if is_wanted("commons-lang-tests") {
            published_tests::compare(&maven_jar(&format!("{COMMONS_LANG}:jar:tests")), &input, &output)?;
        }
    }
    if is_wanted("okhttp") {
        let jars = OKHTTP.map(maven_jar);
        let options = [&jars[1], &jars[2], Path::new("--relocate-dependencies"), Path::new("okhttp3.shaded")];
        run_okhttp_client(&jars, &press("okhttp", &jars[0], &options.map(OsString::from))?)?;
    }
    Ok(())
}

fn size_of(jars: &[impl AsRef<Path>]) -> u64 {
    jars.iter().flat_map(std::fs::metadata).map(|it| it.len()).sum()
}

/// Has japicmp list every change to what is public or protected, the synthetic members too.
fn compare_apis(name: &str, input: &Path, output: &Path, libraries: &[PathBuf]) -> anyhow::Result<()> {
    let mut japicmp = Jdk::get(17).java();
    japicmp.arg("-cp").arg(std::env::join_paths([&[maven_jar(JAPICMP)], libraries].concat())?).arg("japicmp.JApiCmp");
    japicmp
        .args(["--only-modified", "--include-synthetic", "-a", "protected", "--old"])
        .arg(input)
        .arg("--new")
        .arg(output);
    let report = stdout_of(&mut japicmp);
    ensure!(report.lines().any(|line| line == "No changes."), "japicmp finds changes in {name}:\n{report}");
    println!("{name}: japicmp finds no change; {} bytes became {}.", size_of(&[input]), size_of(&[output]));
    Ok(())
}

fn run_okhttp_client(inputs: &[PathBuf], output: &Path) -> anyhow::Result<()> {
    let (jdk, folder) = (Jdk::get(17), cache_folder("libraries"));
    let class_path = std::env::join_paths(inputs)?;
    let source = [("OkHttpClientDemo.java", include_str!("OkHttpClientDemo.java"))];
    let client = folder.join("okhttp-client.jar");
    jdk.compile_with(&["-cp", &class_path.to_string_lossy()], &source).write_jar(&client);
    let printed = |jars: &[PathBuf]| -> anyhow::Result<String> {
        let class_path = std::env::join_paths(jars.iter().chain([&client]))?;
        Ok(stdout_of(jdk.java().arg("-cp").arg(class_path).arg("OkHttpClientDemo").arg(folder.join("okhttp-cache"))))
    };
    let (before, after) = (printed(inputs)?, printed(&[output.to_owned()])?);
    ensure!(before == after, "the client printed\n{before}\nand now prints\n{after}");

    check_metadata(output)?;
    let files = Files::read_jar(output);
    let (own, others): (Vec<_>, Vec<_>) = files.classes().partition(|(name, _)| name.starts_with("okhttp3."));
    let (before, after) = (size_of(inputs), size_of(&[output]));
    println!("OkHttp: the client prints the same, and the metadata is true; {before} bytes became {after}.");
    println!("        {} classes are below okhttp3, and {} of its dependencies have stayed.", own.len(), others.len());
    Ok(())
}

/// Runs the checker of the driver's tests, which fails if any Kotlin metadata is invalid or names what is not there.
fn check_metadata(jar: &Path) -> anyhow::Result<()> {
    let of_kotlin = ["kotlin-stdlib", "kotlin-metadata-jvm"].map(|name| Kotlin::get().jar(name));
    let class_path = std::env::join_paths(of_kotlin.iter().map(PathBuf::as_path).chain([jar]))?;
    let checker = workspace_root().join("crates/driver/tests/cli/kotlin/CheckMetadata.java");
    stdout_of(Jdk::get(17).java().arg("-cp").arg(class_path).arg(checker).arg(jar).args(OKHTTP_OPTIONAL));
    Ok(())
}
