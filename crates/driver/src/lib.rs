//! Shrinks and optimizes JVM programs: the whole pipeline of the `jarpress` command, as a library.
//!
//! [`run`] prints nothing. It hands warnings and progress to a callback, and returns a [`Summary`] or an [`Error`].
//!
//! ```
//! use jarpress_driver::{Event, Options, run};
//! # use jarpress_testkit::{Jdk, TempDir};
//! # let folder = TempDir::new()?;
//! # let (app_jar, small_jar) = (folder.path().join("app.jar"), folder.path().join("small.jar"));
//! # let source = "class Main { public static void main(String[] args) {} } class Unused {}";
//! # let jdk = Jdk::get(17);
//! # jdk.compile(&[("Main.java", source)]).with_main_class("Main").write_jar(&app_jar);
//!
//! let mut options = Options::new([app_jar], small_jar);
//! options.libraries.push(jdk.home().into());
//! let summary = run(&options, |event| {
//!     if let Event::Diagnostic(warning) = event {
//!         eprintln!("{warning}");
//!     }
//! })?;
//! assert!(summary.after.classes < summary.before.classes);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod commands;
mod debugging;
mod error;
mod explaining;
mod input;
mod options;
mod output;
mod pipeline;
mod session;
mod summary;

#[doc(hidden)]
pub use commands::{Arguments, Command, PeerCommand, bisect, retrace, run_on_text};
pub use debugging::{Debugging, Format};
pub use error::Error;
pub use explaining::sites::ReflectiveSite;
pub use options::Options;
#[doc(hidden)]
pub use pipeline::schedule::FUNCTION_PASSES;
pub use pipeline::schedule::pass_names;
pub use pipeline::{run, why};
pub use session::Event;
pub use summary::{Size, Summary};
