//! Names and string constants.

use std::borrow::Cow;
use std::fmt;
use std::sync::LazyLock;

use crate::interner::{Interner, predefine, raw_handle};
use crate::mutf8;

/// An interned Java string, held as modified UTF-8 because it may contain lone surrogates.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Symbol(u32);
raw_handle!(Symbol);

predefine! { Symbol by Symbol;
    EMPTY = "",
    INIT = "<init>",
    CLINIT = "<clinit>",
    FINALIZE = "finalize",
}

static SYMBOLS: LazyLock<Interner<Box<[u8]>>> = LazyLock::new(|| {
    let interner = Interner::new();
    for text in PREDEFINED {
        intern(&interner, text.as_bytes());
    }
    interner
});

fn intern(interner: &Interner<Box<[u8]>>, bytes: &[u8]) -> Symbol {
    Symbol(interner.intern(bytes, |entry| **entry == *bytes, || bytes.into()))
}

impl Symbol {
    /// Interns Rust text.
    pub fn new(text: &str) -> Self {
        Self::from_bytes(&mutf8::encode(text))
    }

    /// Interns modified UTF-8, as a class file holds it.
    pub fn from_bytes(bytes: &[u8]) -> Self {
        intern(&SYMBOLS, bytes)
    }

    /// Interns the `char`s of a Java string.
    pub fn from_utf16(units: impl IntoIterator<Item = u16>) -> Self {
        Self::from_bytes(&mutf8::encode_units(units))
    }

    /// The modified UTF-8.
    pub fn as_bytes(self) -> &'static [u8] {
        SYMBOLS.get(self.0)
    }

    /// The `char`s of the Java string.
    pub fn utf16(self) -> impl Iterator<Item = u16> {
        mutf8::units(self.as_bytes())
    }

    /// The text, with U+FFFD for each lone surrogate.
    pub fn text(self) -> Cow<'static, str> {
        mutf8::decode_lossy(self.as_bytes())
    }
}

impl PartialEq<&str> for Symbol {
    fn eq(&self, text: &&str) -> bool {
        *self.as_bytes() == *mutf8::encode(text)
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text())
    }
}

impl fmt::Debug for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.text(), f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nul_and_astral_characters_use_the_modified_encoding() {
        let symbol = Symbol::new("a\0é😀");
        assert_eq!(symbol.as_bytes(), b"a\xc0\x80\xc3\xa9\xed\xa0\xbd\xed\xb8\x80");
        assert_eq!(symbol.text(), "a\0é😀");
    }

    #[test]
    fn every_char_survives() {
        assert!(Symbol::from_utf16(0..=u16::MAX).utf16().eq(0..=u16::MAX));
    }

    #[test]
    fn predefined_symbols_are_interned() {
        assert_eq!(Symbol::new("<clinit>"), Symbol::CLINIT);
    }
}
