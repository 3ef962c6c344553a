//! The real `protoc`, and the real runtime for the code that it generates.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use crate::{Files, Jdk, fetch, stdout_of};

/// The releases that the tests use.
const VERSION_3: &str = "3.21.12";
const VERSION_4: &str = "4.36.2";

/// A compiler, and a runtime of the same release. They are fetched from Maven Central into `target/`.
#[derive(Clone, Debug)]
pub struct Protobuf {
    protoc: PathBuf,
    runtime: PathBuf,
}

impl Protobuf {
    /// Protobuf 3 with its lite runtime.
    pub fn get() -> Self {
        Self::release(VERSION_3, "protobuf-javalite")
    }

    /// Protobuf 3 with its full runtime, which runs lite messages too.
    pub fn with_full_runtime() -> Self {
        Self::release(VERSION_3, "protobuf-java")
    }

    /// Protobuf 4 with its lite runtime.
    pub fn version_4() -> Self {
        Self::release(VERSION_4, "protobuf-javalite")
    }

    fn release(version: &str, runtime: &str) -> Self {
        let system = env::consts::OS.replace("macos", "osx");
        let machine = env::consts::ARCH.replace("aarch64", "aarch_64");
        let artifacts = [
            format!("com.google.protobuf:protoc:{version}:exe:{system}-{machine}"),
            format!("com.google.protobuf:{runtime}:{version}"),
        ];
        let root = fetch::maven_artifacts(&format!("{runtime}-{version}"), &artifacts);
        let protoc = root.join("protoc.exe");
        #[cfg(unix)]
        std::fs::set_permissions(&protoc, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
        Self { protoc, runtime: root.join(format!("{runtime}.jar")) }
    }

    /// The runtime's jar. Its path has the version, so it is safe in a cached compilation.
    pub fn runtime(&self) -> PathBuf {
        self.runtime.clone()
    }

    /// Pairs of a path and a text, with the `.proto` files among them replaced by their Java code for the lite runtime.
    #[track_caller]
    pub fn generate(&self, files: &[(&str, &str)]) -> Vec<(String, String)> {
        let (schemas, others): (Vec<_>, Vec<_>) = files.iter().copied().partition(|(name, _)| name.ends_with(".proto"));
        let [input, output] = [(); 2].map(|()| TempDir::new().unwrap());
        schemas.iter().fold(Files::default(), |files, (name, text)| files.with(name, text)).write_folder(input.path());
        let mut protoc = Command::new(&self.protoc);
        protoc.current_dir(&input).arg(format!("--java_out=lite:{}", output.path().display()));
        stdout_of(protoc.args(schemas.iter().map(|(name, _)| name)));
        let generated = others.iter().fold(Files::read_folder(output.path()), |all, (name, text)| all.with(name, text));
        generated.iter().map(|(name, text)| (name.clone(), String::from_utf8(text.clone()).unwrap())).collect()
    }

    /// Compiles what [`generate`](Self::generate) gave, and adds the runtime's classes.
    #[track_caller]
    pub fn compile_generated(&self, jdk: &Jdk, sources: &[(String, String)]) -> Files {
        let sources: Vec<(&str, &str)> = sources.iter().map(|(name, text)| (&**name, &**text)).collect();
        let files = jdk.compile_with(&["-nowarn", "-cp", self.runtime().to_str().unwrap()], &sources);
        let runtime = Files::read_jar(&self.runtime());
        let classes = runtime.iter().filter(|(name, _)| name.ends_with(".class"));
        classes.fold(files, |files, (name, bytes)| files.with(name, bytes))
    }

    /// Compiles `.proto` and `.java` files, and adds the runtime's classes.
    #[track_caller]
    pub fn compile(&self, jdk: &Jdk, files: &[(&str, &str)]) -> Files {
        self.compile_generated(jdk, &self.generate(files))
    }
}
