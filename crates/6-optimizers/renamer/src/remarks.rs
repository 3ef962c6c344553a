//! Says what each item is now called, or why it keeps its name.

use jarpress_classfile::Remap;
use jarpress_diagnostics::{Remark, Remarks};
use jarpress_program::{Item, Lens, Pin, Program};

use crate::NAME;
use crate::families::{Families, Fixed};
use crate::packages::has_fixed_name;

pub(crate) fn explain(program: &Program, families: &Families, lens: &Lens, remarks: &Remarks) {
    if !remarks.is_enabled() {
        return;
    }
    let mut view = lens.view(program);
    let renamed = |item: Item, name: String| {
        let subject = program.subject(item);
        Remark::applied(NAME, &subject, "RENAMED", format!("Renamed {subject} to {name}."))
    };
    for &class in program.classes() {
        remarks.emit(|| match class.into() {
            item if has_fixed_name(program, class) => refusal(program, item, Fixed::Pinned(item)),
            item => renamed(item, view.class(program[class].ty()).to_string()),
        });
    }
    for family in &families.all {
        for &member in &family.members {
            remarks.emit(|| match (family.fixed.filter(|_| lens.member_name(member).is_none()), member) {
                (Some(why), _) => refusal(program, member, why),
                (None, member) => {
                    renamed(member, lens.member_name(member).map(|name| name.to_string()).unwrap_or_default())
                }
            });
        }
    }
}

fn refusal(program: &Program, item: Item, why: Fixed) -> Remark {
    let cause = if let Fixed::Pinned(pinned) = why { program.pins.cause(pinned, Pin::NO_RENAME) } else { None };
    let (reason, text) = match (why, cause) {
        (Fixed::Pinned(pinned), _) if pinned != item => {
            ("PINNED_OVERRIDE", format!("it must be named like {}, which keeps its name", program.subject(pinned)))
        }
        (Fixed::Pinned(_), Some(cause)) => ("PINNED", cause.to_string()),
        (Fixed::Pinned(_), None) => ("PINNED", "the JVM finds it by its name".to_owned()),
        (Fixed::Library(other), _) => ("LIBRARY_OVERRIDE", format!("it overrides {}", program.subject(other))),
        (Fixed::Incomplete, _) => ("MISSING_SUPERTYPE", "it may override a method of a missing class".to_owned()),
    };
    let subject = program.subject(item);
    Remark::refused(NAME, &subject, reason, format!("Cannot rename {subject} since {text}."))
        .with_rule(cause.and_then(|cause| cause.rule()))
}
