//! The real `protoc`, and the real runtime for the code that it generates.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use crate::{Files, Jdk, fetch, stdout_of};

/// Debian's build of protobuf. Its jar has the lite runtime and the full one.
#[derive(Clone, Debug)]
pub struct Protobuf {
    root: PathBuf,
}

impl Protobuf {
    /// Fetches it into `target/`, unless it is there.
    pub fn get() -> Self {
        Self { root: fetch::protobuf() }
    }

    /// The runtime's jar. Its name has the version, so it is safe in a cached compilation.
    pub fn runtime(&self) -> PathBuf {
        self.root.join("usr/share/java/protobuf.jar").canonicalize().expect("the package has the jar")
    }

    /// Pairs of a path and a text, with the `.proto` files among them replaced by their Java code for the lite runtime.
    #[track_caller]
    pub fn generate(&self, files: &[(&str, &str)]) -> Vec<(String, String)> {
        let (schemas, others): (Vec<_>, Vec<_>) = files.iter().copied().partition(|(name, _)| name.ends_with(".proto"));
        let [input, output] = [(); 2].map(|()| TempDir::new().unwrap());
        schemas.iter().fold(Files::default(), |files, (name, text)| files.with(name, text)).write_folder(input.path());
        let libraries = self.root.join("usr/lib").read_dir().unwrap().map(|folder| folder.unwrap().path());
        let mut protoc = Command::new(self.root.join("usr/bin/protoc"));
        protoc.env("LD_LIBRARY_PATH", env::join_paths(libraries).unwrap()).current_dir(&input);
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
