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

mod arguments;
mod bisecting;
mod computed_lookups;
mod contents;
mod debugging;
mod destinations;
mod dumps;
mod error;
mod explaining;
mod first_uses;
mod format;
mod frameworks;
mod freezing;
mod input;
mod layout;
mod libraries;
mod listings;
mod lowering;
mod manifest_paths;
mod naming;
mod optimizing;
mod options;
mod output;
mod packaging;
mod peers;
mod pipeline;
mod reporting;
mod rule_costs;
mod rule_files;
mod schedule;
mod session;
mod summary;
mod text_ir;
mod tracing;
mod wiring;

#[doc(hidden)]
pub use arguments::{Arguments, Command};
#[doc(hidden)]
pub use bisecting::bisect;
pub use debugging::Debugging;
pub use error::Error;
pub use format::Format;
#[doc(hidden)]
pub use naming::retrace;
pub use options::Options;
#[doc(hidden)]
pub use peers::PeerCommand;
pub use pipeline::{run, why};
#[doc(hidden)]
pub use schedule::FUNCTION_PASSES;
pub use schedule::pass_names;
pub use session::Event;
pub use summary::{Size, Summary};
#[doc(hidden)]
pub use text_ir::run_on_text;
