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
//!
//! To run passes of your own, or to keep more, use [`run_with`]. It gives you a [`World`] to lift, optimize by a
//! [`Schedule`], and write. `integrations/custom-pass` in the repository is an example.
//!
//! The default feature `cli` is the `jarpress` command. A library turns it off with `default-features = false`.

#[cfg(feature = "cli")]
mod commands;
mod debugging;
mod error;
mod explaining;
mod format;
mod halt;
mod image;
mod input;
mod options;
mod output;
mod pipeline;
mod schedule;
mod session;
mod summary;
mod timing;
mod traced;

// These are for the binary alone.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use commands::{Arguments, Command, PeerCommand, bisect, retrace, run_on_text};
pub use error::Error;
pub use format::Format;
pub use halt::Halt;
pub use image::{ImageOptions, image};
pub use jarpress_image::Image;
pub use jarpress_native::Platform;
pub use options::{Debugging, Options};
pub use pipeline::{Lifted, World, run, run_with, why};
pub use schedule::{Phase, Schedule, Setup, Step, pass_names};
pub use session::Event;
pub use summary::{ReflectiveSite, Size, Summary};
