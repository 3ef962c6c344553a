//! The rules of the workspace that the compiler does not know. `docs/contributing/architecture.md` gives their reasons.

mod imports;
mod layers;

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use jarpress_testkit::Files;
use serde_json::Value;
use xshell::{Shell, cmd};

/// A package holds only what is in its crate's folder.
const LICENCES: [&str; 2] = ["LICENSE-APACHE", "LICENSE-MIT"];

/// A crate under `crates/`, as `cargo metadata` describes it.
struct Crate {
    /// Relative to `crates/`, such as `3-model/ir`.
    folder: PathBuf,
    package: Value,
}

impl Crate {
    fn name(&self) -> &str {
        self.folder.file_name().and_then(|name| name.to_str()).unwrap_or_default()
    }
}

pub(crate) fn run(shell: &Shell) -> anyhow::Result<()> {
    let metadata: Value = serde_json::from_str(&cmd!(shell, "cargo metadata --no-deps --format-version 1").read()?)?;
    let root = Path::new(metadata["workspace_root"].as_str().context("cargo names no workspace")?).join("crates");
    let in_crates = |package: &Value| {
        let folder = Path::new(package["manifest_path"].as_str()?).parent()?.strip_prefix(&root).ok()?;
        Some(Crate { folder: folder.to_owned(), package: package.clone() })
    };
    let packages = metadata["packages"].as_array().context("cargo lists no packages")?;
    let crates: Vec<Crate> = packages.iter().filter_map(in_crates).collect();

    let mut faults = layers::faults(&crates);
    for Crate { folder, package } in &crates {
        let name = folder.to_string_lossy();
        let sources = Files::read_folder(&root.join(folder).join("src"));
        faults.extend(source_faults(&name, &sources).into_iter().chain(imports::faults(&name, &sources)));
        if package["publish"].is_null() {
            let absent = LICENCES.iter().filter(|licence| !root.join(folder).join(licence).exists());
            faults.extend(absent.map(|licence| format!("crates/{name} lacks a link to the project's {licence}")));
        }
    }
    ensure!(faults.is_empty(), "the workspace is not tidy:\n{}", faults.join("\n"));
    println!("The workspace is tidy.");
    Ok(())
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
    use super::*;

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
