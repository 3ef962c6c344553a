//! Runs the tools of a JDK, and tells whether it can link.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::ImageError;
use crate::error::at;

/// A JVM takes options from these. They are meant for the user's programs, and an agent among them would stop a dump.
const OPTION_VARIABLES: [&str; 4] = ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS", "CLASSPATH"];

pub(crate) fn path_of(home: &Path, tool: &str) -> PathBuf {
    home.join("bin").join(tool).with_extension(std::env::consts::EXE_EXTENSION)
}

pub(crate) fn command(home: &Path, tool: &str) -> Command {
    let mut command = Command::new(path_of(home, tool));
    OPTION_VARIABLES.iter().for_each(|name| _ = command.env_remove(name));
    command
}

/// Returns what the command prints. `tool` is what an error calls it.
pub(crate) fn run(tool: &'static str, command: &mut Command) -> Result<String, ImageError> {
    const MAX_LINES: usize = 20;
    let output = command.stdin(Stdio::null()).output().map_err(at(Path::new(command.get_program())))?;
    let messages = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    if output.status.success() {
        return Ok(messages);
    }
    let (status, lines) = (output.status.to_string(), messages.lines().collect::<Vec<&str>>());
    let last = &lines[lines.len().saturating_sub(MAX_LINES)..];
    Err(ImageError::Tool { tool, messages: [last, &[&status]].concat().join("\n") })
}

/// A JDK that has jlink, and modules for it to link.
#[derive(Debug)]
pub(crate) struct LinkingJdk {
    pub(crate) home: PathBuf,
    pub(crate) version: u32,
}

impl LinkingJdk {
    pub(crate) fn open(home: &Path) -> Result<Self, ImageError> {
        let release = fs::read_to_string(home.join("release")).unwrap_or_default();
        let declared = release.lines().find_map(|line| line.strip_prefix("JAVA_VERSION=\""));
        let version = declared.and_then(|text| text.split(|it: char| !it.is_ascii_digit()).next()?.parse().ok());
        let refuse = |why: &str| Err(ImageError::CannotLink { home: home.to_owned(), version, why: why.to_owned() });
        let jdk = match version {
            _ if !path_of(home, "jlink").is_file() => return refuse("it has no jlink"),
            Some(version @ 11..) => Self { home: home.to_owned(), version },
            _ => return refuse("its `release` file does not give a version of 11 or later"),
        };
        // Since JDK 24, a JDK may be built to link from its own image.
        if !jdk.has_jmods() && !run("jlink", jdk.jlink().arg("--help"))?.contains("run-time image enabled") {
            return refuse("it has no `jmods` folder");
        }
        Ok(jdk)
    }

    fn has_jmods(&self) -> bool {
        self.home.join("jmods/java.base.jmod").is_file()
    }

    fn jlink(&self) -> Command {
        let mut command = command(&self.home, "jlink");
        command.args(["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-J-Duser.language=en"]);
        command
    }

    /// Links a runtime into the new folder `output`.
    pub(crate) fn link(&self, options: &[String], output: &Path) -> Result<(), ImageError> {
        let mut jlink = self.jlink();
        jlink.args([
            "--no-header-files",
            "--no-man-pages",
            if self.version < 21 { "--compress=2" } else { "--compress=zip-6" },
        ]);
        // On Linux, `--strip-debug` also strips the native libraries, and fails without objcopy.
        let lacks_objcopy = cfg!(target_os = "linux") && Command::new("objcopy").arg("--version").output().is_err();
        jlink.arg(if lacks_objcopy && self.version >= 13 { "--strip-java-debug-attributes" } else { "--strip-debug" });
        run("jlink", jlink.args(options).arg("--output").arg(output)).map(drop).map_err(|error| match error {
            // Without jmods, jlink refuses to link itself, or from a JDK whose files were edited.
            ImageError::Tool { messages, .. }
                if !self.has_jmods()
                    && ["run-time image", "has been modified"].iter().any(|it| messages.contains(it)) =>
            {
                let why = format!("it has no `jmods` folder, and jlink says:\n{messages}");
                ImageError::CannotLink { home: self.home.clone(), version: Some(self.version), why }
            }
            error => error,
        })
    }
}
