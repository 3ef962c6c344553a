//! Runs the examples of `docs/builds.md` and `docs/launcher.md` in real Maven and Gradle builds.
//!
//! The builds get jarpress as a user's would: from a folder repository, in projects outside the checkout, with neither
//! `cargo` nor `jarpress` on `PATH`. One quick build for each tool always runs. The others are marked as ignored, and
//! `cargo xtask builds` runs them.

mod gradle;
mod gradle_cache;
#[cfg(unix)]
mod images;
mod launcher;
mod maven;
mod outputs;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use jarpress_testkit::{Files, TempDir, cache_folder, output_of, publish, workspace_root};

const BINARY_NAME: &str = if cfg!(windows) { "jarpress.exe" } else { "jarpress" };

fn binary() -> PathBuf {
    env::var_os("JARPRESS_TEST_BINARY").map_or(env!("CARGO_BIN_EXE_jarpress").into(), PathBuf::from)
}

/// The folder that stands for the manual's `/opt/jarpress`, with the repository, the launcher and the binary.
static INSTALLED: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = cache_folder("installed");
    publish(&folder.join("repository"), &binary());
    jarpress_testkit::launcher().write_jar(&folder.join("jarpress-launcher.jar"));
    fs::copy(binary(), folder.join(BINARY_NAME)).unwrap();
    folder
});

/// The code blocks of one language under a heading of a page of the manual, with its paths made real.
fn examples<const N: usize>(page: &str, heading: &str, language: &str) -> [String; N] {
    let text = fs::read_to_string(workspace_root().join("docs").join(page)).unwrap().replace("\r\n", "\n");
    let section = text.split_once(&format!("# {heading}\n")).unwrap().1.split("\n#").next().unwrap();
    let folder = INSTALLED.display().to_string().replace('\\', "/");
    let url = format!("file:///{}", folder.trim_start_matches('/').replace(' ', "%20"));
    let blocks = section.split("```").filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'));
    let blocks = blocks.map(|block| block.replace("file:///opt/jarpress", &url).replace("/opt/jarpress", &folder));
    blocks.collect::<Vec<_>>().try_into().unwrap()
}

/// The arguments of the command for `tool` that the manual gives under a heading.
fn documented_arguments(heading: &str, tool: &str) -> String {
    let [commands] = examples("builds.md", heading, "sh");
    commands.lines().find_map(|line| line.strip_prefix(tool)).unwrap().to_owned()
}

/// A project in a temporary folder.
struct Build(TempDir);

impl Build {
    fn empty() -> Self {
        Self(TempDir::with_prefix("a build ").unwrap())
    }

    /// A project with the sources of one of the folders beside this file.
    fn of(sources: &str) -> Self {
        Self::empty().with_sources("", sources)
    }

    fn with_sources(self, folder: &str, sources: &str) -> Self {
        let sources = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/builds").join(sources);
        Files::read_folder(&sources).write_folder(&self.path(folder));
        self
    }

    fn without_tests(self) -> Self {
        fs::remove_dir_all(self.path("src/test")).unwrap();
        self
    }

    fn with(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        self.write(name, content);
        self
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        Files::default().with(name, content).write_folder(self.0.path());
    }

    #[track_caller]
    fn edit(&self, name: &str, old: &str, new: &str) {
        let text = String::from_utf8(self.read(name)).unwrap();
        assert_contains(&text, old);
        self.write(name, text.replacen(old, new, 1));
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    #[track_caller]
    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn maven(&self, arguments: &str) -> Command {
        let mut command = jarpress_testkit::maven(self.0.path());
        without_rust(&mut command).args(arguments.split_whitespace());
        command
    }

    fn gradle(&self, arguments: &str) -> Command {
        let mut command = jarpress_testkit::gradle(self.0.path());
        without_rust(&mut command).arg("--configuration-cache").args(arguments.split_whitespace());
        command
    }
}

fn without_rust(command: &mut Command) -> &mut Command {
    let path = env::var_os("PATH").unwrap_or_default();
    let has_tool = |folder: &Path| ["cargo", "cargo.exe", BINARY_NAME].iter().any(|tool| folder.join(tool).exists());
    // A folder of the system is needed for the scripts that start Maven and Gradle, whatever else it has.
    let folders = env::split_paths(&path).filter(|folder| !has_tool(folder) || folder.join("uname").exists());
    command.env("PATH", env::join_paths(folders).unwrap()).env_remove("JARPRESS")
}

/// What a build that must succeed prints.
#[track_caller]
fn passes(command: Command) -> String {
    log_of(command, true)
}

/// What a build that must fail prints.
#[track_caller]
fn fails(command: Command) -> String {
    log_of(command, false)
}

#[track_caller]
fn log_of(mut command: Command, succeeds: bool) -> String {
    let output = output_of(&mut command);
    let log = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).replace("\r\n", "\n");
    assert_eq!(output.status.success(), succeeds, "{log}");
    log
}

#[track_caller]
fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "no `{part}` in:\n{text}");
}

#[track_caller]
fn assert_lacks(text: &str, part: &str) {
    assert!(!text.contains(part), "`{part}` in:\n{text}");
}
