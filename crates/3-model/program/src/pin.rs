//! What optimizers must not do to one item, and what they are told about it.

use std::ops::{BitAnd, BitOr, Sub};

/// A set of restrictions on one item, and of directions for it. Combine them with `|` and `-` to
/// [pin an item](crate::Pins::add). To find out what is allowed, ask [`Pins`](crate::Pins).
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub struct Pin(u16);

impl Pin {
    /// The item is not removed. A member still goes if its class does.
    pub const NO_SHRINK: Self = Self(1 << 0);
    /// The item keeps its name.
    pub const NO_RENAME: Self = Self(1 << 1);
    /// Code that we cannot see uses the item. It keeps its class, its descriptor and its flags, a class is not merged,
    /// and nothing is inferred from the uses that we do see. A method's body may still be optimized.
    pub const NO_OPTIMIZE: Self = Self(1 << 2);
    /// The item keeps its visibility and its `final` flag.
    pub const NO_WIDEN: Self = Self(1 << 3);
    /// The class stays in its package.
    pub const NO_REPACKAGE: Self = Self(1 << 4);
    /// The method is not lifted, and so keeps its bytecode.
    pub const KEEP_CODE: Self = Self(1 << 5);
    /// The method is inlined wherever that is legal.
    pub const ALWAYS_INLINE: Self = Self(1 << 6);
    /// The method is not inlined.
    pub const NEVER_INLINE: Self = Self(1 << 7);
    /// A call of the method, or a read of the field, may go if its result is unused.
    pub const NO_SIDE_EFFECTS: Self = Self(1 << 8);
    /// Whatever the reflection in the method or class finds by a computed name is pinned already.
    pub const TRUSTED: Self = Self(1 << 9);
    /// The method asks which class has called it, so calls of it must stay in their classes.
    pub const ASKS_FOR_CALLER: Self = Self(1 << 10);
    /// Other code is compiled against the item, so it keeps all its attributes. Together with `KEEP_CODE`, that goes for
    /// the debug tables of a method's code too.
    pub const KEEP_ATTRIBUTES: Self = Self(1 << 11);

    /// What a `-keep` rule without modifiers asks for.
    pub const KEEP: Self =
        Self::NO_SHRINK.union(Self::NO_RENAME).union(Self::NO_OPTIMIZE).union(Self::NO_WIDEN).union(Self::NO_REPACKAGE);

    /// No restriction.
    pub const fn empty() -> Self {
        Self(0)
    }

    /// `self | other`, for constants.
    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// `self - other`, for constants.
    pub const fn difference(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// Whether there is no restriction.
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether this has every restriction of `other`.
    pub const fn contains(self, other: Self) -> bool {
        other.difference(self).is_empty()
    }
}

impl BitOr for Pin {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.union(other)
    }
}

impl BitAnd for Pin {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for Pin {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.difference(other)
    }
}
