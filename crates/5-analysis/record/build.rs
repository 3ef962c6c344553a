//! Compiles `agent/jni.rs` to a shared library, which the crate then carries in itself.
//!
//! Cargo cannot hand one crate's library file to another, so this calls `rustc`. The source has no dependencies.

#![allow(clippy::print_stdout, reason = "a build script speaks to Cargo so")]

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

const SOURCE: &str = "agent/jni.rs";

fn main() {
    println!("cargo::rerun-if-changed={SOURCE}");
    let variable = |name: &str| env::var_os(name).expect("Cargo sets it for a build script");
    let library = PathBuf::from(variable("OUT_DIR")).join("jni.library");
    let mut rustc = Command::new(variable("RUSTC"));
    rustc.args([SOURCE, "--edition=2024", "--crate-type=cdylib", "--crate-name=jarpress_jni", "--target"]);
    rustc.arg(variable("TARGET")).args(["-Copt-level=s", "-Cpanic=abort", "-Cstrip=symbols", "-o"]).arg(&library);
    if variable("CARGO_CFG_TARGET_ENV") == "musl" {
        rustc.arg("-Ctarget-feature=-crt-static");
    }
    if let Some(linker) = env::var_os("RUSTC_LINKER") {
        rustc.arg(format!("-Clinker={}", linker.display()));
    }
    // A check for another target has no linker. Without the library, each recording warns that it misses JNI.
    if !rustc.status().is_ok_and(|status| status.success()) {
        println!("cargo::warning=cannot build {SOURCE}, so `jarpress record` will not see JNI; `-vv` shows why");
        fs::write(library, []).expect("OUT_DIR is writable");
    }
}
