//! Real JDKs, compiled Java and jars, for tests. Every function panics on failure, with the tool's own message.
//!
//! Nothing here uses another jarpress crate, so it can judge them all.
//!
//! ```
//! use jarpress_testkit::{Jdk, TempDir};
//!
//! let source = r#"class Main { public static void main(String[] args) { System.out.print("hi"); } }"#;
//! let jdk = Jdk::get(17);
//! let folder = TempDir::new().unwrap();
//! let jar = folder.path().join("app.jar");
//! jdk.compile(&[("Main.java", source)]).with_main_class("Main").write_jar(&jar);
//! jdk.verify(&jar);
//! assert_eq!(jdk.run_jar(&jar), "hi");
//! ```

mod assembler;
mod browser;
mod build_tools;
mod download;
mod fetch;
mod files;
mod integrations;
mod jdk;
mod kotlin;
mod maven;
mod process;
mod protobuf;
mod random;
mod repository;

use std::path::{Path, PathBuf};

pub use assembler::assemble;
pub use browser::Browser;
pub use build_tools::{gradle, maven, maven_class_path};
pub use fetch::{chromium, debian_packages, graphviz};
pub use files::Files;
pub use integrations::{integration, launcher, recording_agent, recording_agent_jar};
pub use jdk::Jdk;
pub use kotlin::Kotlin;
pub use maven::maven_jar;
pub use process::{output_of, stdout_of};
pub use protobuf::Protobuf;
pub use random::Random;
pub use repository::publish;
pub use tempfile::TempDir;

/// The top of the repository.
pub fn workspace_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(3).expect("this crate is in crates/tools/")
}

/// A folder under `target/` for what is worth keeping from run to run. It is created if it is absent.
pub fn cache_folder(name: &str) -> PathBuf {
    let folder = workspace_root().join("target").join(name);
    std::fs::create_dir_all(&folder).expect("target/ is writable");
    folder
}
