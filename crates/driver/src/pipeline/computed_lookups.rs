//! Warns of live reflection whose target the trace cannot tell.

use jarpress_diagnostics::Diagnostic;
use jarpress_program::{Cause, ClassId, Item, Pin, Program};
use jarpress_reachability::Reachability;
use jarpress_rules::Configuration;

use crate::session::Session;

/// What a call looks for. The likeliest to break a program comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Target {
    Class,
    Bundle,
    Member,
    Constructor,
    List,
}

impl Target {
    fn of(callee: &str) -> Self {
        match callee {
            "forName" | "loadClass" | "findClass" => Self::Class,
            "getBundle" => Self::Bundle,
            _ if callee.ends_with("Constructor") || callee == "newInstance" => Self::Constructor,
            _ if callee.ends_with('s') => Self::List,
            _ => Self::Member,
        }
    }

    fn rule(self) -> &'static str {
        match self {
            Self::Class => "-keep class NAME",
            Self::Bundle => "-keep class NAME*",
            Self::Member => "-keepclassmembers class NAME { MEMBER; }",
            Self::Constructor => "-keep class NAME { <init>(...); }",
            Self::List => "-keepclassmembers class NAME { *; }",
        }
    }
}

/// Whether the user's rules keep anything but entry points, and so may be meant for reflection.
fn has_rules_for_reflection(rules: &Configuration, program: &Program) -> bool {
    let is_kept = |item: Item| program.pins.cause(item, Pin::NO_SHRINK).and_then(Cause::rule).is_some();
    let is_named = |item: Item, name: &str| matches!(item, Item::Method(method) if program[method].name() == name);
    let keeps_more = |&class: &ClassId| {
        let members = || program[class].members();
        let is_entry_point = |item: Item| is_named(item, "main") || is_named(item, "<init>");
        (is_kept(class.into()) && !members().any(|it| is_named(it, "main")))
            || members().any(|it| is_kept(it) && !is_entry_point(it))
    };
    rules.uses().iter().any(|option| !option.is_embedded) && program.classes().iter().any(keeps_more)
}

/// Nothing tells which call a rule is meant for, so a user who has written such rules is only warned on request.
pub(crate) fn warn(session: &Session<'_>, rules: &Configuration, program: &Program, reachability: &Reachability) {
    if !session.options.verbose && has_rules_for_reflection(rules, program) {
        return;
    }
    let mut calls = Vec::new();
    for &(method, callee) in reachability.computed_lookups() {
        if !rules.dont_warn.matches_class(program[method].original().holder) {
            let name = callee.name.text();
            calls.push((Target::of(&name), format!("{} calls {name}", program.subject(Item::Method(method)))));
        }
    }
    calls.sort();
    calls.dedup();
    let cases: Vec<_> =
        calls.iter().map(|(target, call)| format!("{call}, which may need `{}`", target.rule())).collect();
    let warning = Diagnostic::warning("what this reflection looks for is computed, so it may be removed or renamed:");
    let help = "`jarpress record -o app.pro -- COMMAND` writes the rules from a run; pass them with `--rules app.pro`";
    session.report_group(warning.with_help(help), &cases);
}
