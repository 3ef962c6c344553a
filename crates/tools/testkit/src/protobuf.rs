//! The real `protoc`, and the real runtime for the code that it generates.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use crate::{Files, Jdk, fetch, stdout_of};

/// The release of protobuf 4 that the tests use.
const VERSION_4: &str = "4.36.2";

/// A compiler, and the runtime of the same release.
#[derive(Clone, Debug)]
pub struct Protobuf {
    protoc: PathBuf,
    /// Where `protoc` finds its libraries.
    libraries: Vec<PathBuf>,
    runtime: PathBuf,
}

impl Protobuf {
    /// Debian's build of 3.21, which is fetched into `target/`. Its jar has the lite runtime and the full one.
    pub fn get() -> Self {
        let root = fetch::protobuf();
        Self {
            protoc: root.join("usr/bin/protoc"),
            libraries: root.join("usr/lib").read_dir().unwrap().map(|folder| folder.unwrap().path()).collect(),
            runtime: root.join("usr/share/java/protobuf.jar").canonicalize().expect("the package has the jar"),
        }
    }

    /// Protobuf 4 with its lite runtime, which are fetched from Maven Central into `target/`.
    pub fn version_4() -> Self {
        let system = env::consts::OS.replace("macos", "osx");
        let machine = env::consts::ARCH.replace("aarch64", "aarch_64");
        let artifacts = [
            format!("com.google.protobuf:protoc:{VERSION_4}:exe:{system}-{machine}"),
            format!("com.google.protobuf:protobuf-javalite:{VERSION_4}"),
        ];
        let root = fetch::maven_artifacts(&format!("protobuf-{VERSION_4}"), &artifacts);
        let protoc = root.join("protoc.exe");
        #[cfg(unix)]
        std::fs::set_permissions(&protoc, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
        Self { protoc, libraries: Vec::new(), runtime: root.join("protobuf-javalite.jar") }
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
        protoc.env("LD_LIBRARY_PATH", env::join_paths(&self.libraries).unwrap()).current_dir(&input);
        protoc.arg(format!("--java_out=lite:{}", output.path().display()));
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
