//! Access and property flags.
#![allow(missing_docs, reason = "each flag is named as in the JVMS")]

bitflags::bitflags! {
    /// The flags of a class, a member, a parameter or a module directive. Some bits mean different things on each.
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
    pub struct Flags: u16 {
        const PUBLIC = 0x0001;
        const PRIVATE = 0x0002;
        const PROTECTED = 0x0004;
        const STATIC = 0x0008;
        const FINAL = 0x0010;
        const SUPER = 0x0020;
        const SYNCHRONIZED = 0x0020;
        const VOLATILE = 0x0040;
        const BRIDGE = 0x0040;
        const TRANSIENT = 0x0080;
        const VARARGS = 0x0080;
        const NATIVE = 0x0100;
        const INTERFACE = 0x0200;
        const ABSTRACT = 0x0400;
        const STRICT = 0x0800;
        const SYNTHETIC = 0x1000;
        const ANNOTATION = 0x2000;
        const ENUM = 0x4000;
        const MODULE = 0x8000;
        const MANDATED = 0x8000;
    }
}

/// Who may use a class or a member, from the fewest to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum Visibility {
    Private,
    Package,
    Protected,
    Public,
}

impl Flags {
    /// Who may use the item.
    pub fn visibility(self) -> Visibility {
        if self.contains(Self::PUBLIC) {
            Visibility::Public
        } else if self.contains(Self::PROTECTED) {
            Visibility::Protected
        } else if self.contains(Self::PRIVATE) {
            Visibility::Private
        } else {
            Visibility::Package
        }
    }

    /// These flags with another visibility.
    pub fn with_visibility(self, visibility: Visibility) -> Self {
        let bit = match visibility {
            Visibility::Private => Self::PRIVATE,
            Visibility::Package => Self::empty(),
            Visibility::Protected => Self::PROTECTED,
            Visibility::Public => Self::PUBLIC,
        };
        self.difference(Self::PUBLIC | Self::PROTECTED | Self::PRIVATE) | bit
    }
}
