//! The real Kotlin compiler, and the libraries that come with it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempDir};

use crate::{Files, Jdk, cache_folder, download, stdout_of};

const VERSION: &str = "2.3.20";

/// A release of Kotlin.
#[derive(Clone, Debug)]
pub struct Kotlin {
    /// The folder with its jars.
    libraries: PathBuf,
}

impl Kotlin {
    /// The build of conda-forge, which is fetched into `target/`.
    pub fn get() -> Self {
        let root = download::once(&cache_folder("tools"), &format!("kotlin-{VERSION}"), |root| {
            let fetched = download::from_conda_forge(&["--no-deps", &format!("kotlin={VERSION}")], root);
            fetched.unwrap_or_else(|error| panic!("cannot fetch Kotlin\n{error}"));
        });
        Self { libraries: root.join("libexec/kotlin/lib") }
    }

    /// One of its jars, such as `kotlin-stdlib`, `kotlin-reflect` or `kotlin-metadata-jvm`.
    pub fn jar(&self, name: &str) -> PathBuf {
        self.libraries.join(format!("{name}.jar"))
    }

    /// Compiles pairs of a path and a text as the module `module`, against the standard library, `kotlin-reflect` and
    /// the jars of `class_path`. The compiler takes seconds to start, so the result is cached.
    #[track_caller]
    pub fn compile(&self, module: &str, class_path: &[&Path], sources: &[(&str, &str)]) -> Files {
        let mut hasher = DefaultHasher::new();
        (VERSION, module, sources).hash(&mut hasher);
        class_path.iter().for_each(|jar| std::fs::read(jar).unwrap().hash(&mut hasher));
        let cache = cache_folder("javac-cache");
        let jar = cache.join(format!("kotlin-{:016x}.jar", hasher.finish()));
        if !jar.exists() {
            let [input, output] = [(); 2].map(|()| TempDir::new().unwrap());
            let files = sources.iter().fold(Files::default(), |files, (name, text)| files.with(name, text));
            files.write_folder(input.path());
            let mut kotlinc = Jdk::get(17).java();
            kotlinc.current_dir(&input).args(["-Xmx1g", "-cp"]).arg(self.jar("kotlin-compiler"));
            kotlinc.args(["org.jetbrains.kotlin.cli.jvm.K2JVMCompiler", "-nowarn", "-module-name", module]);
            if !class_path.is_empty() {
                kotlinc.arg("-cp").arg(std::env::join_paths(class_path).unwrap());
            }
            stdout_of(kotlinc.arg("-d").arg(output.path()).args(files.keys()));
            // Another test may be compiling the same sources, and must not see half a jar.
            let mut partial = NamedTempFile::new_in(cache).unwrap();
            partial.write_all(&Files::read_folder(output.path()).to_jar()).unwrap();
            partial.persist(&jar).unwrap();
        }
        Files::read_jar(&jar)
    }
}
