//! Builds `integrations/custom-pass` outside the checkout against the packaged crates, and tests it.

use jarpress_testkit::{cache_folder, workspace_root};
use xshell::{Shell, cmd};

pub(crate) fn run(shell: &Shell) -> anyhow::Result<()> {
    let (scratch, target) = (shell.create_temp_dir()?, cache_folder("example"));
    let folder = scratch.path();
    shell.remove_path(workspace_root().join("target/package"))?;
    crate::dist::package(shell, &["--no-verify".into(), "--allow-dirty".into()])?;
    let mut manifest = shell.read_file("integrations/custom-pass/Cargo.toml")? + "\n[patch.crates-io]\n";
    for package in shell.read_dir("target/package")?.iter().filter(|it| it.extension().is_some_and(|it| it == "crate"))
    {
        cmd!(shell, "tar -xmzf {package} -C {folder}").quiet().run()?;
        let unpacked = package.file_stem().unwrap_or_default().to_string_lossy();
        let (name, _version) = unpacked.rsplit_once('-').unwrap_or_default();
        manifest += &format!("{name} = {{ path = \"../{unpacked}\" }}\n");
    }
    shell.write_file(folder.join("example/Cargo.toml"), manifest)?;
    shell.write_file(folder.join("example/src/main.rs"), shell.read_file("integrations/custom-pass/src/main.rs")?)?;
    cmd!(shell, "cargo build --manifest-path {folder}/example/Cargo.toml --target-dir {target}").run()?;
    let test = cmd!(shell, "cargo test --package jarpress-tests --test library the_example");
    Ok(test.env("JARPRESS_EXAMPLE", target.join("debug/custom-pass")).run()?)
}
