//! Answers `jarpress why` for a module of the JDK or a resource.

use jarpress_diagnostics::{Outcome, Remark};
use jarpress_image::{Jdk, Needs};
use jarpress_program::Program;

use crate::explaining::explainer::{Explainer, describe};
use crate::input::contents::Contents;
use crate::output::unread;

/// What is shipped beside the classes.
#[derive(Clone, Copy)]
pub(super) enum Shipped<'a> {
    Module(&'a str),
    Resource(&'a str),
}

impl<'a> Shipped<'a> {
    pub(super) fn named(name: &'a str, program: &Program, contents: &Contents<'_>) -> Option<Self> {
        let path = name.trim_start_matches('/');
        if contents.iter().any(|it| it.name() == path && is_explained(path)) {
            return Some(Self::Resource(path));
        }
        Jdk::read(program.class_path()).is_ok_and(|jdk| jdk.has_module(name)).then_some(Self::Module(name))
    }

    pub(super) fn explain(self, explainer: &Explainer<'_>, needs: &Needs) -> String {
        let (heading, lines) = match self {
            Self::Module(name) => match needs.why(name) {
                Some(reasons) => (format!("{name} is needed:"), reasons),
                None => (
                    format!("{name} is not needed:"),
                    vec!["The output names none of its classes, and calls nothing that loads it.".into()],
                ),
            },
            Self::Resource(name) => {
                let (is_kept, remarks) = fate_of_resource(explainer, name);
                let mut lines: Vec<String> = remarks.into_iter().map(describe).collect();
                if lines.is_empty() {
                    lines.push("A resource stays unless `--platform` or `--prune-resources` removes it.".into());
                }
                (format!("{name} is {}:", if is_kept { "kept" } else { "removed" }), lines)
            }
        };
        lines.iter().fold(heading, |text, line| text + "\n  " + line) + "\n"
    }
}

/// Directories and service files come and go with what they list.
pub(super) fn is_explained(resource: &str) -> bool {
    !resource.ends_with('/') && !resource.starts_with("META-INF/services/")
}

/// Whether it stays, and the remarks that say why.
pub(super) fn fate_of_resource<'a>(explainer: &Explainer<'a>, name: &str) -> (bool, Vec<&'a Remark>) {
    let mut remarks: Vec<&Remark> =
        explainer.remarks_named(name).iter().copied().filter(|it| it.pass == unread::PASS).collect();
    let is_kept = remarks.iter().all(|it| it.outcome == Outcome::Refused);
    remarks.retain(|it| is_kept || it.outcome == Outcome::Applied);
    (is_kept, remarks)
}
