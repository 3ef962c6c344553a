//! The forms in which the IR is shown.

use jarpress_ir::Function;
use jarpress_printers::sexpr;

/// A form in which the IR is shown.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default, clap::ValueEnum)]
#[non_exhaustive]
pub enum Format {
    /// S-expressions with types
    #[default]
    Sexpr,
    /// S-expressions in which only parameters have types
    SexprUntyped,
    /// S-expressions with types, source positions and variables
    SexprDebug,
}

/// A function as one pass left it.
pub(crate) type Snapshot = (&'static str, Function);

impl Format {
    pub(crate) fn extension(self) -> &'static str {
        match self {
            Self::Sexpr | Self::SexprUntyped | Self::SexprDebug => "cps",
        }
    }

    /// One function.
    pub(crate) fn print(self, name: &str, function: &Function) -> String {
        let printer = sexpr::Printer::new();
        match self {
            Self::Sexpr => printer.with_types().print(name, function),
            Self::SexprUntyped => printer.print(name, function),
            Self::SexprDebug => printer.with_types().with_debug_info().print(name, function),
        }
    }

    /// One function's way through the passes.
    pub(crate) fn print_history(self, name: &str, history: &[Snapshot]) -> String {
        let title = name.escape_debug();
        history
            .iter()
            .map(|(pass, function)| format!("; {title} after {pass}\n{}", self.print(name, function)))
            .collect()
    }
}
