//! The command lines of the binary, and the commands other than one run of the pipeline.

mod arguments;
mod bisecting;
mod peers;
mod retracing;
mod text_ir;

pub use arguments::{Arguments, Command};
pub use bisecting::bisect;
pub use peers::PeerCommand;
pub use retracing::retrace;
pub use text_ir::run_on_text;
