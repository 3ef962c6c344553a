//! The rules of the workspace that the compiler does not know. `docs/architecture.md` gives their reasons.

use std::path::Path;

use anyhow::{Context, ensure};
use jarpress_testkit::Files;
use serde_json::Value;
use xshell::{Shell, cmd};

const PREFIX: &str = "jarpress-";
/// A package holds only what is in its crate's folder.
const LICENCES: [&str; 2] = ["LICENSE-APACHE", "LICENSE-MIT"];

/// A crate may depend on those of earlier layers.
#[derive(Clone, Copy, PartialEq, PartialOrd, Debug)]
enum Layer {
    Base,
    Formats,
    Model,
    Services,
    Analysis,
    Optimizers,
    Top,
    /// Unpublished. The other layers may use it only in their tests.
    Tools,
}

/// The dependencies that stay within a layer.
const WITHIN_A_LAYER: [(&str, &str); 7] = [
    ("fuzz", "testkit"),
    ("fixtures", "testkit"),
    ("program", "ir"),
    ("reachability", "reflection"),
    ("record", "reflection"),
    ("analysis", "reachability"),
    ("driver", "report"),
];

fn layer_of(name: &str) -> Layer {
    match name {
        "names" | "diagnostics" => Layer::Base,
        "classfile" | "archive" | "mapping" => Layer::Formats,
        "ir" | "program" => Layer::Model,
        "rules" | "bytecode" | "printers" | "pass" => Layer::Services,
        "reflection" | "reachability" | "analysis" | "bisect" | "record" => Layer::Analysis,
        "report" | "driver" => Layer::Top,
        "testkit" | "fuzz" | "fixtures" => Layer::Tools,
        _ => Layer::Optimizers,
    }
}

fn may_depend(from: &str, on: &str) -> bool {
    layer_of(on) < layer_of(from) || WITHIN_A_LAYER.contains(&(from, on))
}

pub(crate) fn run(shell: &Shell) -> anyhow::Result<()> {
    let metadata: Value = serde_json::from_str(&cmd!(shell, "cargo metadata --no-deps --format-version 1").read()?)?;
    let mut faults = Vec::new();
    for package in metadata["packages"].as_array().context("cargo lists no packages")? {
        let manifest = Path::new(package["manifest_path"].as_str().context("a package has no manifest")?);
        let folder = manifest.parent().context("a manifest has no folder")?;
        if folder.parent().is_some_and(|parent| parent.ends_with("crates")) {
            let name = folder.file_name().unwrap_or_default().to_string_lossy();
            faults.extend(manifest_faults(&name, package));
            faults.extend(source_faults(&name, &Files::read_folder(&folder.join("src"))));
            if package["publish"].is_null() {
                let absent = LICENCES.iter().filter(|licence| !folder.join(licence).exists());
                faults.extend(absent.map(|licence| format!("crates/{name} lacks a link to ../../{licence}")));
            }
        }
    }
    ensure!(faults.is_empty(), "the workspace is not tidy:\n{}", faults.join("\n"));
    println!("The workspace is tidy.");
    Ok(())
}

/// `package` is what `cargo metadata` says about the crate in `crates/{name}`.
fn manifest_faults(name: &str, package: &Value) -> Vec<String> {
    let dependencies = package["dependencies"].as_array().into_iter().flatten();
    let shipped = dependencies.filter(|dependency| dependency["kind"] != "dev");
    let ours = shipped.filter_map(|dependency| dependency["name"].as_str()?.strip_prefix(PREFIX));
    let describe = |on| format!("{name} ({:?}) may not depend on {on} ({:?})", layer_of(name), layer_of(on));
    let mut faults: Vec<_> = ours.filter(|on| !may_depend(name, on)).map(describe).collect();
    if package["name"] != format!("{PREFIX}{name}") {
        faults.push(format!("the package in crates/{name} is not named {PREFIX}{name}"));
    }
    faults
}

fn source_faults(name: &str, sources: &Files) -> Vec<String> {
    let mut faults = Vec::new();
    for (path, bytes) in sources.iter().filter(|(path, _)| path.ends_with(".rs") && !path.contains("tests")) {
        let text = String::from_utf8_lossy(bytes);
        if !text.starts_with("//!") {
            faults.push(format!("crates/{name}/src/{path} does not open with a `//!` comment that gives its job"));
        }
        let shipped = text.split("\n#[cfg(test)]\nmod tests {").next().unwrap_or_default();
        if shipped.split("include_").skip(1).any(|rest| leaves_crate(path, rest)) {
            faults.push(format!("crates/{name}/src/{path} includes a file that its package would lack"));
        }
        if path == "lib.rs" && !text.lines().any(|line| line == "//! ```") {
            faults.push(format!("crates/{name}/src/lib.rs has no example"));
        }
    }
    faults
}

/// Whether `call`, which follows `include_` in the file at `path` under `src`, names a file outside the crate.
fn leaves_crate(path: &str, call: &str) -> bool {
    let is_macro = call.starts_with("str!") || call.starts_with("bytes!");
    is_macro && call.split('"').nth(1).is_some_and(|file| file.matches("../").count() > path.split('/').count())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn dependencies_point_to_earlier_layers() {
        assert!(may_depend("program", "ir") && may_depend("inliner", "analysis") && may_depend("driver", "inliner"));
        assert!(!may_depend("ir", "program") && !may_depend("rules", "pass") && !may_depend("inliner", "driver"));
    }

    #[test]
    fn only_tests_may_use_another_optimizer_or_the_test_kit() {
        let package = |kind: Value| {
            let dependencies =
                ["jarpress-shrinking", "jarpress-testkit", "log"].map(|on| json!({"name": on, "kind": kind}));
            json!({"name": "jarpress-inliner", "dependencies": dependencies})
        };
        assert_eq!(manifest_faults("inliner", &package(Value::Null)).len(), 2);
        assert_eq!(manifest_faults("inliner", &package(json!("dev"))).len(), 0);
    }

    #[test]
    fn an_included_file_must_be_in_the_crate() {
        let faults =
            |path| source_faults("a", &Files::default().with(path, r#"//! include_str!("../../a.css")"#)).len();
        assert_eq!((faults("page.rs"), faults("html/page.rs")), (1, 0));
    }

    #[test]
    fn files_need_a_comment_and_crates_an_example() {
        let sources = Files::default().with("lib.rs", "//! A crate.\n").with("bare.rs", "use a::B;\n");
        assert_eq!(source_faults("a", &sources).len(), 2);
    }
}
