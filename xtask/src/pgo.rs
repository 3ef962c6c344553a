//! Profile-guided optimization of the binary, trained on the applications of the benchmarks.

use std::path::{Path, PathBuf};

use anyhow::Context;
use jarpress_benches::Application;
use jarpress_testkit::{TempDir, cache_folder};
use xshell::{Shell, cmd};

/// A shell in which Cargo builds with a fresh profile, into a folder of its own. `build` returns a release binary.
pub(crate) fn trained_shell(shell: &Shell, build: impl Fn(&Shell) -> anyhow::Result<PathBuf>) -> anyhow::Result<Shell> {
    let (profdata, scratch) = (llvm_profdata(shell)?, TempDir::new()?);
    let with_flag = |flag: &str, path: &Path| {
        let shell = shell.clone();
        // Unlike `RUSTFLAGS`, this is not split at spaces.
        shell.set_var("CARGO_ENCODED_RUSTFLAGS", format!("-C{flag}={}", path.display()));
        shell.set_var("CARGO_TARGET_DIR", cache_folder("pgo").join(flag));
        shell
    };
    let instrumented = build(&with_flag("profile-generate", &cache_folder("pgo").join("build-scripts")))?;

    let (counts, output) = (scratch.path().join("counts"), scratch.path().join("output.jar"));
    for name in Application::names()? {
        let application = Application::assemble(&name)?;
        let (jar, jdk, rules) = (&application.jar, application.jdk.home(), application.rules());
        let press = || {
            cmd!(shell, "{instrumented} {jar} -o {output} --lib {jdk}")
                .env("LLVM_PROFILE_FILE", counts.join("%p.profraw"))
        };
        // The counters are not atomic.
        press().args(["--threads", "1"]).ignore_stderr().run()?;
        press().args(["--threads", "1", "--rename", "--trust-rules", "--rules"]).arg(rules).ignore_stderr().run()?;
    }
    let profile = cache_folder("pgo").join("jarpress.profdata");
    cmd!(shell, "{profdata} merge --output {profile} {counts}").run()?;
    Ok(with_flag("profile-use", &profile))
}

/// The one that matches the compiler's LLVM.
fn llvm_profdata(shell: &Shell) -> anyhow::Result<PathBuf> {
    let libraries = PathBuf::from(cmd!(shell, "rustc --print target-libdir").read()?);
    let tool = libraries.with_file_name("bin").join(format!("llvm-profdata{}", std::env::consts::EXE_SUFFIX));
    if !tool.exists() {
        cmd!(shell, "rustup component add llvm-tools")
            .run()
            .context("this needs the llvm-profdata of Rust's own LLVM")?;
    }
    Ok(tool)
}
