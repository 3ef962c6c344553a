//! Builds what a release offers for this platform: an archive with shell completions, a wheel, and the crates.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::path::PathBuf;

use anyhow::Context;
use jarpress_testkit::{TempDir, cache_folder};
use serde_json::Value;
use xshell::{Shell, cmd};

use crate::{launcher, pgo};

const MATURIN: &str = "maturin==1.16.*";

/// Each shell, and the file name that it looks for.
const COMPLETIONS: [(&str, &str); 5] = [
    ("bash", "jarpress.bash"),
    ("zsh", "_jarpress"),
    ("fish", "jarpress.fish"),
    ("powershell", "_jarpress.ps1"),
    ("elvish", "jarpress.elv"),
];

pub(crate) fn run(shell: &Shell, profile: &str, uses_pgo: bool) -> anyhow::Result<()> {
    let maturin = maturin(shell)?;
    let shell = &if uses_pgo { trained_shell(shell)? } else { shell.clone() };
    let jarpress = build(shell, profile)?;
    shell.remove_path("target/dist")?;
    let dist = cache_folder("dist");

    let version = cmd!(shell, "{jarpress} --version").read()?;
    let name = format!("{}-{ARCH}-{OS}", version.replace(' ', "-"));
    let staging = TempDir::new()?;
    let (staging, top) = (staging.path(), shell.create_dir(staging.path().join(&name))?);
    shell.copy_file(&jarpress, top.join(format!("jarpress{EXE_SUFFIX}")))?;
    for file in ["README.md", "LICENSE-APACHE", "LICENSE-MIT"] {
        shell.copy_file(file, &top)?;
    }
    launcher::build(&top)?;
    let docs = shell.create_dir(top.join("docs"))?;
    shell.read_dir("docs")?.iter().filter(|page| page.is_file()).try_for_each(|page| shell.copy_file(page, &docs))?;
    for (kind, file) in COMPLETIONS {
        let script = cmd!(shell, "{jarpress} completions {kind}").read()?;
        shell.write_file(top.join("completions").join(file), script + "\n")?;
    }
    // The `tar` of Windows writes zip files too.
    let archive = dist.join(format!("{name}.{}", if cfg!(windows) { "zip" } else { "tar.gz" }));
    cmd!(shell, "tar -a -c -f {archive} -C {staging} {name}").run()?;

    cmd!(shell, "{maturin} build --locked --profile {profile} --manifest-path crates/driver/Cargo.toml --out {dist}")
        .run()?;
    shell.read_dir(dist)?.iter().for_each(|file| println!("{}", file.display()));
    Ok(())
}

pub(crate) fn package(shell: &Shell, arguments: &[String]) -> anyhow::Result<()> {
    let metadata: Value = serde_json::from_str(&cmd!(shell, "cargo metadata --no-deps --format-version 1").read()?)?;
    let published = metadata["packages"].as_array().into_iter().flatten().filter(|it| it["publish"].is_null());
    let packages = published.filter_map(|package| Some(format!("--package={}", package["name"].as_str()?)));
    Ok(cmd!(shell, "cargo package --locked {packages...} {arguments...}").run()?)
}

/// Builds just the binary of a release.
pub(crate) fn release(shell: &Shell) -> anyhow::Result<PathBuf> {
    build(&trained_shell(shell)?, "release")
}

fn trained_shell(shell: &Shell) -> anyhow::Result<Shell> {
    pgo::trained_shell(shell, |shell| build(shell, "release"))
}

/// Returns the binary, wherever Cargo is set to put it.
pub(crate) fn build(shell: &Shell, profile: &str) -> anyhow::Result<PathBuf> {
    let messages = cmd!(shell, "cargo build --locked --profile {profile} --package jarpress-driver --bin jarpress");
    let messages = messages.arg("--message-format=json-render-diagnostics").read()?;
    let executable = |line| Some(serde_json::from_str::<Value>(line).ok()?["executable"].as_str()?.into());
    messages.lines().rev().find_map(executable).context("cargo built no binary")
}

/// Installs maturin into `target/`, unless it is there.
fn maturin(shell: &Shell) -> anyhow::Result<PathBuf> {
    let folder = cache_folder("tools").join("maturin");
    let maturin = folder.join("bin").join(format!("maturin{EXE_SUFFIX}"));
    if !maturin.exists() {
        let python = if cfg!(windows) { "python" } else { "python3" };
        let install = cmd!(shell, "{python} -m pip install --quiet --target {folder} {MATURIN}");
        install.run().context("the wheel needs Python with pip")?;
    }
    Ok(maturin)
}
