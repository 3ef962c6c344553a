//! The text that `-printconfiguration` asks for.

use std::fmt;
use std::path::{self, Path, PathBuf};

use crate::Configuration;

/// Every option as it was written, with the includes in place and the rules of the inputs at the end. It is one rule
/// file that means the same from any folder.
impl fmt::Display for Configuration {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut source, mut base_directory) = (None, None);
        // With the last of these, a run on the printed file would overwrite it.
        let is_left_out = |name| matches!(name, "include" | "basedirectory" | "printconfiguration");
        for option in self.uses.iter().filter(|it| !is_left_out(it.option.name())) {
            let name = option.text.source().name();
            if source.replace(name) != Some(name) {
                writeln!(out, "# From {}", name.replace(['\n', '\r'], " "))?;
            }
            if let Some(folder) = &option.base_directory
                && base_directory.replace(folder) != Some(folder)
            {
                let folder = absolute(folder).display().to_string();
                let quote = if folder.contains('\'') { '"' } else { '\'' };
                writeln!(out, "-basedirectory {quote}{folder}{quote}")?;
            }
            option.text.text().lines().try_for_each(|line| writeln!(out, "{line}"))?;
        }
        Ok(())
    }
}

/// The working directory is the empty path, which has no absolute form.
fn absolute(folder: &Path) -> PathBuf {
    path::absolute(Path::new(".").join(folder)).unwrap_or_else(|_| folder.to_owned())
}
