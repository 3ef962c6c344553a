//! A JDK of a given version, and its tools.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use tempfile::{NamedTempFile, TempDir};
use walkdir::WalkDir;

use crate::download::{from_conda_forge, from_debian, once};
use crate::{Files, assemble, cache_folder, output_of, stdout_of};

/// Short runs end sooner without the optimizing compiler and a parallel collector.
const QUICK_START: [&str; 3] = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"];
/// Where package managers and installers put JDKs.
const INSTALL_FOLDERS: [&str; 2] = ["/usr/lib/jvm", "/Library/Java/JavaVirtualMachines"];

/// An installed JDK.
#[derive(Clone, Debug)]
pub struct Jdk {
    home: PathBuf,
}

impl Jdk {
    /// The versions that the tests use.
    pub const VERSIONS: [u32; 2] = [17, 25];

    /// The JDK of this feature version: the one that a variable such as `JDK17` names, an installed one, or else
    /// one that is fetched into `target/`. `JARPRESS_FETCH_JDK=1` passes over the installed ones.
    pub fn get(version: u32) -> Self {
        let named = env::var_os(format!("JDK{version}")).map(PathBuf::from);
        let may_use_installed = env::var_os("JARPRESS_FETCH_JDK").is_none();
        let installed = || installed_homes().find(|home| may_use_installed && is_jdk(home, version));
        let home = named.or_else(installed).unwrap_or_else(|| fetched_home(version));
        assert!(is_jdk(&home, version), "{} is not a JDK {version}", home.display());
        Self { home }
    }

    /// The folder with `bin` and `lib`.
    pub fn home(&self) -> &Path {
        &self.home
    }

    /// A command for a tool such as `javap` or `jlink`.
    pub fn tool(&self, name: &str) -> Command {
        let mut command = Command::new(self.home.join("bin").join(name));
        command.args(QUICK_START.map(|option| format!("-J{option}")));
        command
    }

    /// A command for `java` that prints UTF-8.
    pub fn java(&self) -> Command {
        let mut command = Command::new(self.home.join("bin/java"));
        command.args(QUICK_START).args(["-Dfile.encoding=UTF-8", "-Dstdout.encoding=UTF-8"]);
        command
    }

    /// Compiles pairs of a path and a text. A `.jasm` file is assembled, and replaces any class of its name. Other
    /// files that are not Java source come back as they are.
    #[track_caller]
    pub fn compile(&self, files: &[(&str, &str)]) -> Files {
        self.compile_with(&[], files)
    }

    /// Like [`Jdk::compile`], with options for `javac`. The result is cached, so no option may name a file.
    #[track_caller]
    pub fn compile_with(&self, options: &[&str], files: &[(&str, &str)]) -> Files {
        let (sources, others): (Vec<_>, Vec<_>) = files.iter().copied().partition(|(name, _)| name.ends_with(".java"));
        let classes = Files::read_jar(&self.compiled_jar(options, &sources));
        others.iter().fold(classes, |files, (name, text)| {
            let assembled = name.ends_with(".jasm").then(|| assemble(name, text).unwrap());
            let (name, bytes) = assembled.unwrap_or_else(|| ((*name).to_owned(), text.as_bytes().to_vec()));
            files.with(&name, bytes)
        })
    }

    #[track_caller]
    fn compiled_jar(&self, options: &[&str], sources: &[(&str, &str)]) -> PathBuf {
        let mut hasher = DefaultHasher::new();
        (fs::read(self.home.join("release")).unwrap(), options, sources).hash(&mut hasher);
        let cache = cache_folder("javac-cache");
        let jar = cache.join(format!("{:016x}.jar", hasher.finish()));
        if !jar.exists() {
            let [input, output] = [(); 2].map(|()| TempDir::new().unwrap());
            sources
                .iter()
                .fold(Files::default(), |files, (name, text)| files.with(name, text))
                .write_folder(input.path());
            let mut javac = self.tool("javac");
            javac.arg(format!("-J-XX:SharedArchiveFile={}", self.javac_archive().display()));
            javac.current_dir(&input).args(["-encoding", "UTF-8", "-proc:none", "-d"]).arg(output.path());
            stdout_of(javac.args(options).args(sources.iter().map(|(name, _)| name)));
            // Another test may be compiling the same sources, and must not see half a jar.
            let mut partial = NamedTempFile::new_in(cache).unwrap();
            partial.write_all(&Files::read_folder(output.path()).to_jar()).unwrap();
            partial.persist(&jar).unwrap();
        }
        jar
    }

    /// A class-data archive of `javac`, which halves the time of a small compilation.
    fn javac_archive(&self) -> PathBuf {
        const ARCHIVE: &str = "javac.jsa";
        let mut hasher = DefaultHasher::new();
        (fs::read(self.home.join("release")).unwrap(), &self.home).hash(&mut hasher);
        let folder = once(&cache_folder("javac-cache"), &format!("archive-{:016x}", hasher.finish()), |folder| {
            Files::default().with("VerifyJar.java", include_str!("VerifyJar.java")).write_folder(folder);
            let mut javac = self.tool("javac");
            javac.current_dir(folder).args([&format!("-J-XX:ArchiveClassesAtExit={ARCHIVE}"), "VerifyJar.java"]);
            // This fails on a JDK that has no base archive, and `javac` then runs without one.
            output_of(&mut javac);
        });
        folder.join(ARCHIVE)
    }

    /// What `java -jar` prints. The program must succeed.
    #[track_caller]
    pub fn run_jar(&self, jar: &Path) -> String {
        stdout_of(self.java().arg("-jar").arg(jar))
    }

    /// Has the JVM load and verify every class of a jar, without running any. One that needs an absent class passes.
    #[track_caller]
    pub fn verify(&self, jar: &Path) {
        let verifier = self.compiled_jar(&[], &[("VerifyJar.java", include_str!("VerifyJar.java"))]);
        stdout_of(self.java().arg("-cp").arg(verifier).arg("VerifyJar").arg(jar));
    }
}

/// `JAVA_HOME`, the JDKs on `PATH`, their neighbours, and those in the usual places.
fn installed_homes() -> impl Iterator<Item = PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let compilers = env::split_paths(&path).filter_map(|folder| javac_in(&folder).canonicalize().ok());
    let on_path = compilers.filter_map(|javac| Some(javac.parent()?.parent()?.to_owned()));
    let mut homes: Vec<_> = env::var_os("JAVA_HOME").map(PathBuf::from).into_iter().chain(on_path).collect();
    let folders = homes.iter().filter_map(|home| home.parent()).chain(INSTALL_FOLDERS.map(Path::new));
    let mut others: Vec<_> = folders.flat_map(fs::read_dir).flatten().flatten().map(|entry| entry.path()).collect();
    others.sort();
    homes.extend(others);
    homes.into_iter().flat_map(|home| [home.join("Contents/Home"), home])
}

/// The home of the fetched JDK.
fn fetched_home(version: u32) -> PathBuf {
    let cache = cache_folder("jdk");
    let packages = ["jre", "jdk"].map(|part| format!("openjdk-{version}-{part}-headless"));
    let root = once(&cache, &version.to_string(), |root| {
        if let Err(conda) = from_conda_forge(&[&format!("openjdk={version}")], root)
            && let Err(debian) = from_debian(&packages.each_ref().map(String::as_str), root)
        {
            panic!("cannot fetch JDK {version}; install one and set JDK{version} to its home\n{conda}\n{debian}");
        }
    });
    let folders = WalkDir::new(&root).max_depth(4).sort_by_file_name().into_iter().flatten();
    let home = folders.map(walkdir::DirEntry::into_path).find(|folder| is_jdk(folder, version));
    home.unwrap_or_else(|| panic!("no JDK {version} under {}; delete {}", root.display(), cache.display()))
}

fn javac_in(folder: &Path) -> PathBuf {
    folder.join("javac").with_extension(env::consts::EXE_EXTENSION)
}

fn is_jdk(home: &Path, version: u32) -> bool {
    let release = fs::read_to_string(home.join("release")).unwrap_or_default();
    let declared = release.lines().find_map(|line| line.strip_prefix("JAVA_VERSION=\""));
    let feature = declared.and_then(|text| text.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok());
    feature == Some(version) && javac_in(&home.join("bin")).is_file()
}
