//! The rules that the search tries.

use std::fmt;

use jarpress_classfile::{ClassFile, FieldInfo, MethodInfo};
use jarpress_names::Symbol;
use jarpress_rules::literal_name;

#[derive(Clone, Copy)]
pub(crate) enum Rule<'a> {
    Attributes(&'static str),
    Keep { class: &'a ClassFile, scope: Scope<'a>, strength: Strength },
}

#[derive(Clone, Copy)]
pub(crate) enum Scope<'a> {
    Class,
    ClassAndMembers,
    Field(&'a FieldInfo),
    Method(&'a MethodInfo),
}

/// What a rule protects. Each includes the one before.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Strength {
    Name,
    Declaration,
    Code,
}

impl Rule<'_> {
    /// The rules on single items that together say what this one does.
    pub(crate) fn parts(self) -> Vec<Self> {
        let Self::Keep { class, scope: Scope::ClassAndMembers, strength } = self else { return vec![self] };
        let members = class.fields.iter().map(Scope::Field).chain(class.methods.iter().map(Scope::Method));
        std::iter::once(Scope::Class).chain(members).map(|scope| Self::Keep { class, scope, strength }).collect()
    }

    /// The rules on the same items that protect less, the weakest first.
    pub(crate) fn weaker(self) -> Vec<Self> {
        let Self::Keep { class, scope, strength: own } = self else { return vec![self] };
        let weaker = [Strength::Name, Strength::Declaration].into_iter().filter(|&strength| strength < own);
        weaker.map(|strength| Self::Keep { class, scope, strength }).collect()
    }

    pub(crate) fn purpose(self) -> &'static str {
        match self {
            Self::Attributes(_) => "The test fails if these attributes are dropped.",
            Self::Keep { strength: Strength::Name, .. } => "The test fails if this is renamed or reshaped.",
            Self::Keep { strength: Strength::Declaration, .. } => "The test fails if this is removed.",
            Self::Keep { strength: Strength::Code, .. } => "The test fails if this code is rewritten.",
        }
    }
}

impl fmt::Display for Rule<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (class, scope, strength) = match *self {
            Self::Attributes(names) => return write!(out, "-keepattributes {names}"),
            Self::Keep { class, scope, strength } => (literal_name(class.ty), scope, strength),
        };
        let modifier = match strength {
            Strength::Name => ",allowshrinking",
            Strength::Declaration => "",
            Strength::Code => ",includecode",
        };
        let member = match scope {
            Scope::Class => return write!(out, "-keep{modifier} class {class}"),
            Scope::ClassAndMembers => return write!(out, "-keep{modifier} class {class} {{ *; }}"),
            Scope::Field(field) => format!("{} {}", literal_name(field.ty), literal_name(field.name.text())),
            Scope::Method(MethodInfo { name, proto, .. }) => {
                let params = proto.params().iter().map(literal_name).collect::<Vec<_>>().join(",");
                if [Symbol::INIT, Symbol::CLINIT].contains(name) {
                    format!("{}({params})", name.text())
                } else {
                    format!("{} {}({params})", literal_name(proto.result()), literal_name(name.text()))
                }
            }
        };
        write!(out, "-keepclassmembers{modifier} class {class} {{ {member}; }}")
    }
}
