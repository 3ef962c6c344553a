//! The forms in which the IR is shown.

use jarpress_ir::Function;
use jarpress_printers::{Phase, cfg, dot, html, rpo, sexpr, turbolizer};

/// A form in which the IR is shown.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Format {
    /// S-expressions with types
    #[default]
    Sexpr,
    /// S-expressions in which only parameters have types
    SexprUntyped,
    /// S-expressions with types, source positions and variables
    SexprDebug,
    /// A graph of values, effects and control, one node a line
    Rpo,
    /// The control-flow graph, for Graphviz
    Dot,
    /// For c1visualizer
    Cfg,
    /// JSON for V8's Turbolizer
    Turbolizer,
    /// A page with the passes side by side
    Html,
}

/// A function as one pass left it.
pub(crate) type Snapshot = (&'static str, Function);

/// What the formats that name a pass call a function that stands alone.
const ONLY_PHASE: &str = "result";

impl Format {
    pub(crate) fn extension(self) -> &'static str {
        match self {
            Self::Sexpr | Self::SexprUntyped | Self::SexprDebug => "cps",
            Self::Rpo => "txt",
            Self::Dot => "dot",
            Self::Cfg => "cfg",
            Self::Turbolizer => "json",
            Self::Html => "html",
        }
    }

    /// One function.
    pub(crate) fn print(self, name: &str, function: &Function) -> String {
        self.print_phases(name, &[(ONLY_PHASE, function)])
    }

    /// One function's way through the passes.
    pub(crate) fn print_history(self, name: &str, history: &[Snapshot]) -> String {
        let phases: Vec<Phase<'_>> = history.iter().map(|(pass, function)| (*pass, function)).collect();
        match self {
            Self::Sexpr | Self::SexprUntyped | Self::SexprDebug | Self::Rpo => {
                let title = name.escape_debug();
                let titled =
                    |&phase: &Phase<'_>| format!("; {title} after {}\n{}", phase.0, self.print_phases(name, &[phase]));
                phases.iter().map(titled).collect()
            }
            Self::Dot | Self::Cfg | Self::Turbolizer | Self::Html => self.print_phases(name, &phases),
        }
    }

    fn print_phases(self, name: &str, phases: &[Phase<'_>]) -> String {
        let functions = phases.iter().map(|&(_, function)| function);
        let each =
            |printer: sexpr::Printer<'_>| functions.clone().map(|function| printer.print(name, function)).collect();
        match self {
            Self::Sexpr => each(sexpr::Printer::new().with_types()),
            Self::SexprUntyped => each(sexpr::Printer::new()),
            Self::SexprDebug => each(sexpr::Printer::new().with_types().with_debug_info()),
            Self::Rpo => functions.map(rpo::print).collect(),
            Self::Dot => dot::print(name, phases),
            Self::Cfg => cfg::print(name, phases),
            Self::Turbolizer => turbolizer::print(name, phases),
            Self::Html => html::print(name, phases),
        }
    }
}
