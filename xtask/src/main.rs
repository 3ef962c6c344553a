//! The project's own commands: `cargo xtask --help`.

#![allow(clippy::print_stdout, reason = "this is a program, not a library")]

mod builds;
mod demo;
mod dist;
mod example;
mod launcher;
mod libraries;
mod pgo;
mod tidy;

use std::path::PathBuf;

use clap::Parser;
use jarpress_testkit::{
    Jdk, Protobuf, chromium, gradle, graphviz, maven, recording_agent, recording_agent_jar, workspace_root,
};
use xshell::{Shell, cmd};

/// Builds, tries and checks jarpress. The tools that the tests need are fetched into target/.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Build jarpress, shrink a sample application, and run it before and after
    Demo,
    /// Build the release archive and the wheel for this platform, in target/dist
    Dist {
        /// The Cargo profile to build with
        #[arg(long, default_value = "release")]
        profile: String,
        /// Use profile-guided optimization, as a release should; this builds twice
        #[arg(long, conflicts_with = "profile")]
        pgo: bool,
    },
    /// Package the crates that are published, in target/package
    Package {
        /// Passed on to `cargo package`, such as `--no-verify`
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// Build and test the example of a custom pass, against the packaged crates
    Example,
    /// Compare generated programs with what jarpress makes of them
    #[command(disable_help_flag = true)]
    Fuzz {
        /// Passed on to the fuzzer; `--help` lists them
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// Build the jar through which Maven, Compose Desktop and Gradle Shadow can start jarpress
    Launcher,
    /// Press Guava, Commons Lang and OkHttp as libraries, and check their APIs, their tests and a client
    Libraries {
        /// The binary to check [default: a new build with the profile `quick`]
        #[arg(long)]
        jarpress: Option<std::path::PathBuf>,
        /// Only those of `guava`, `commons-lang`, `commons-lang-tests` and `okhttp` that are named
        checks: Vec<String>,
    },
    /// Publish the Maven plugin, the Gradle plugin and this platform's binary into a folder repository
    Repository {
        /// The folder to create or add to
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        /// Publish this binary [default: a release build]
        #[arg(long, value_name = "FILE")]
        binary: Option<PathBuf>,
    },
    /// Run every recipe of docs/builds.md in real Maven and Gradle builds, and the tests of images that are too slow for `test`
    Builds {
        /// Test this binary [default: a build with the profile `quick`]
        #[arg(long, value_name = "FILE")]
        binary: Option<PathBuf>,
        /// Run only the tests whose names contain one of these
        filters: Vec<String>,
    },
    /// Compile the Java agent of `jarpress record` into the jar that is checked in
    Agent,
    /// Run all tests
    Test {
        /// Passed on to `cargo test`, such as a part of a test's name
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// Run a release build beside ProGuard on real applications; `cargo xtask bench -- --help` lists the options
    Bench {
        /// Applications, and options such as `--r8 CLASS_PATH`
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// Build the binary with profile-guided optimization, as `dist --pgo` does, and print its path
    Pgo,
    /// Time a program before and after jarpress; `cargo xtask speed -- --help` lists the options
    Speed {
        /// The two jars, the main class and its arguments
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// Compare the sizes and start times of images with those of jdeps and jlink
    BenchImages {
        /// Measure this binary [default: a build with the profile `quick`]
        #[arg(long, value_name = "FILE")]
        binary: Option<PathBuf>,
        /// Applications, and `--rounds N`
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// Check that the crates keep to their layers, that each file says what it is for, and that packages are whole
    Tidy,
}

fn main() -> anyhow::Result<()> {
    let shell = Shell::new()?;
    shell.change_dir(workspace_root());
    match Task::parse() {
        Task::Demo => demo::run(&shell),
        Task::Dist { profile, pgo } => dist::run(&shell, &profile, pgo),
        Task::Package { arguments } => dist::package(&shell, &arguments),
        Task::Example => example::run(&shell),
        Task::Fuzz { arguments } => {
            Ok(cmd!(shell, "cargo run --profile quick -p jarpress-fuzz -- {arguments...}").run()?)
        }
        Task::Launcher => launcher::build(&workspace_root().join("target")).map(|jar| println!("{}", jar.display())),
        Task::Libraries { jarpress, checks } => libraries::run(&shell, jarpress, &checks),
        Task::Repository { folder, binary } => builds::publish(&shell, &folder, binary),
        Task::Builds { binary, filters } => builds::test(&shell, binary, &filters),
        Task::Agent => Ok(shell.write_file(recording_agent_jar(), recording_agent().to_jar())?),
        Task::Test { arguments } => test(&shell, &arguments),
        Task::Bench { arguments } => bench(&shell, &arguments),
        Task::Speed { arguments } => Ok(cmd!(shell, "cargo run --quiet --bin speed -- {arguments...}").run()?),
        Task::BenchImages { binary, arguments } => {
            let jarpress = builds::given_or_built(&shell, binary, "quick")?;
            Ok(cmd!(shell, "cargo run --bin images -- --jarpress {jarpress} {arguments...}").run()?)
        }
        Task::Pgo => dist::release(&shell).map(|binary| println!("{}", binary.display())),
        Task::Tidy => tidy::run(&shell),
    }
}

fn test(shell: &Shell, arguments: &[String]) -> anyhow::Result<()> {
    // A test would fetch these too, but behind its captured output.
    for version in Jdk::VERSIONS {
        println!("JDK {version}: {}", Jdk::get(version).home().display());
    }
    println!("Gradle: {}", gradle(workspace_root()).get_program().display());
    println!("Maven: {}", maven(workspace_root()).get_program().display());
    println!("Graphviz: {}", graphviz().display());
    println!("Chromium: {}", chromium().get_program().display());
    println!("protobuf: {}", Protobuf::get().runtime().display());
    Ok(cmd!(shell, "cargo test --workspace --no-fail-fast {arguments...}").run()?)
}

fn bench(shell: &Shell, arguments: &[String]) -> anyhow::Result<()> {
    cmd!(shell, "cargo build --release --bin jarpress --bin compare").run()?;
    let [jarpress, compare] = ["jarpress", "compare"].map(|name| workspace_root().join("target/release").join(name));
    Ok(cmd!(shell, "{compare} --jarpress {jarpress} {arguments...}").run()?)
}
