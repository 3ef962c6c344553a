//! The script that starts an image.

use std::fs;
use std::path::{Path, PathBuf};

use crate::ImageError;
use crate::error::at;

/// Writes the launcher into `staging`, and returns its path within the image. `place` is where the image must be for
/// the program's archive to be valid, if that matters.
pub(crate) fn write(staging: &Path, name: &str, place: Option<&Path>) -> Result<PathBuf, ImageError> {
    let (file, text) = if cfg!(windows) {
        (format!("{name}.cmd"), batch_file())
    } else {
        (name.to_owned(), shell_script(name, place))
    };
    let launcher = Path::new("bin").join(file);
    let path = staging.join(&launcher);
    let mut options = fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o777);
    let file = options.write(true).create_new(true).open(&path);
    file.and_then(|mut file| std::io::Write::write_all(&mut file, text.as_bytes())).map_err(at(&path))?;
    Ok(launcher)
}

fn shell_script(name: &str, place: Option<&Path>) -> String {
    let quoted = |text: &str| format!("'{}'", text.replace('\'', r"'\''"));
    let place =
        place.map(|it| format!(r#" && [ "$jarpress_home" = {} ]"#, quoted(&it.to_string_lossy()))).unwrap_or_default();
    // One pass, so that a name cannot be taken for a placeholder.
    let parts = include_str!("launcher.sh").split("@NAME@").map(|part| part.replace("@PLACE@", &place));
    parts.collect::<Vec<String>>().join(&quoted(name))
}

/// The script takes the name from its own, so nothing needs quoting.
fn batch_file() -> String {
    let lines = [
        "@echo off",
        "setlocal",
        "set ARCHIVE=",
        r#"if exist "%~dp0..\lib\%~n0.jsa" set ARCHIVE="-XX:SharedArchiveFile=%~dp0..\lib\%~n0.jsa" "-Xlog:cds*=off""#,
        r#""%~dp0..\runtime\bin\java.exe" %JAVA_OPTS% %ARCHIVE% -jar "%~dp0..\lib\%~n0.jar" %*"#,
        "exit /b %ERRORLEVEL%\r\n",
    ];
    lines.join("\r\n")
}

#[cfg(all(test, unix))]
mod tests {
    use std::process::Command;

    use jarpress_testkit::{Files, TempDir, stdout_of};

    use super::*;

    #[test]
    fn the_program_gets_the_environment_of_the_user() {
        let folder = TempDir::new().unwrap();
        let (script, java) = (shell_script("app", None), "#!/bin/sh\necho $name $self $target $home $jar $archive");
        Files::default().with("bin/app", script).with("runtime/bin/java", java).write_folder(folder.path());
        stdout_of(Command::new("chmod").args(["+x", "runtime/bin/java"]).current_dir(&folder));
        std::os::unix::fs::symlink("bin/app", folder.path().join("link")).unwrap();
        let variables = ["name", "self", "target", "home", "jar", "archive"];
        let printed = stdout_of(Command::new("sh").arg("link").envs(variables.map(|it| (it, it))).current_dir(&folder));
        assert_eq!(printed.trim_end(), variables.join(" "));
    }
}
