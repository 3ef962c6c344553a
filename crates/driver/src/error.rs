//! Why a run failed.

use std::path::PathBuf;

use jarpress_archive::ArchiveError;
use jarpress_classfile::{ReadError, WriteError};
use jarpress_diagnostics::Diagnostic;
use jarpress_image::ImageError;
use jarpress_program::ProgramError;

/// Why a run failed. An existing output is then as it was, unless the idempotency check is what failed.
/// A `place` is written like `app.jar!/a/B.class`.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages show what the fields are")]
pub enum Error {
    /// A file cannot be read or written, or there is no JDK.
    #[error(transparent)]
    Archive(#[from] ArchiveError),
    /// An input's class file is damaged, or too new.
    #[error("{place}: {cause}")]
    BadClass { place: String, cause: ReadError },
    /// The classes are such that no JVM would load them.
    #[error("{place}: {cause}")]
    BadProgram { place: String, cause: ProgramError },
    /// A class no longer fits the class file format.
    #[error("cannot write {subject}: {cause}")]
    Unwritable { subject: String, cause: WriteError },
    /// A file that the user named, such as a rule file or a mapping, has an error, or a check that it asks for fails.
    #[error(transparent)]
    Diagnostic(Box<Diagnostic>),
    /// An output is, or lies inside, something else that the run uses.
    #[error("cannot write {}: that would change {}, which this run also uses", output.display(), other.display())]
    Overwrite { output: PathBuf, other: PathBuf },
    /// The options name an optimizer that does not exist.
    #[error("there is no pass `{0}`; the passes are {known}", known = crate::pass_names().collect::<Vec<&str>>().join(", "))]
    UnknownPass(String),
    /// The options ask of a pass what only a function pass can do.
    #[error("`{0}` is not a function pass")]
    NotAFunctionPass(String),
    /// The integrity checker has rejected the work of a pass, or a pass has panicked on text IR.
    #[error("{0}")]
    PassFailed(String),
    /// The idempotency check has failed, for the methods that a warning has named. The output is written all the same.
    #[error("the idempotency check failed")]
    NotIdempotent,
    /// A scratch file cannot be written.
    #[error("cannot write {}: {cause}", path.display())]
    Dump { path: PathBuf, cause: std::io::Error },
    /// A method fails although it keeps its bytecode. That is a bug.
    #[error("cannot process {0}")]
    Stuck(String),
    /// Neither the options nor the rules name an input.
    #[error("there is no input")]
    NoInput,
    /// Live code uses the classes that a warning has listed, and the options make that an error.
    #[error("cannot go on with missing classes")]
    MissingClasses,
    /// No class is live.
    #[error("nothing is kept, so the output would have no classes")]
    NothingKept,
    /// An image cannot be made.
    #[error(transparent)]
    Image(#[from] ImageError),
    /// The worker threads cannot be started.
    #[error("cannot start the worker threads: {0}")]
    Threads(String),
}

impl Error {
    /// The error as it is shown to a user, with advice where there is some.
    pub fn to_diagnostic(&self) -> Diagnostic {
        let help = match self {
            Self::Image(error) => {
                return error.help().into_iter().fold(Diagnostic::error(self.to_string()), Diagnostic::with_help);
            }
            Self::Diagnostic(diagnostic) => return (**diagnostic).clone(),
            Self::Archive(ArchiveError::NoJdk) => "name a JDK's home with `--lib`",
            Self::NoInput => "name the jars to shrink, or give the rules an `-injars`",
            Self::MissingClasses => {
                "add them with `-libraryjars` or `--lib`; if they are optional, write `-dontwarn` or `-ignorewarnings`"
            }
            Self::NothingKept => {
                "pass a library with `--api`; give an application's manifest a `Main-Class`; or name what to keep in rules"
            }
            _ => return Diagnostic::error(self.to_string()),
        };
        Diagnostic::error(self.to_string()).with_help(help)
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Diagnostic(Box::new(diagnostic))
    }
}
