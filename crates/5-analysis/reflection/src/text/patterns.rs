//! What is known of a string: its constant parts, with wildcards between them.

use jarpress_names::{Symbol, Type};

/// Bytes that modified UTF-8 never has.
pub(crate) const HOLE: u8 = 0xff;
pub(crate) const NAME: u8 = 0xfe;

/// Text in which one placeholder stands for any text, and another for the name of a class.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Pattern {
    text: Symbol,
    is_exact: bool,
    is_any: bool,
}

/// Which name of a class.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Style {
    Binary,
    Simple,
    Package,
}

impl Style {
    pub(crate) fn spell(self, class: Type) -> &'static [u8] {
        let name = class.internal_name();
        match self {
            Self::Binary => name,
            Self::Simple => name.rsplit(|byte| matches!(byte, b'/' | b'$')).next().unwrap_or(name),
            Self::Package => class.package(),
        }
    }
}

impl Pattern {
    pub(crate) fn any() -> Self {
        Self::new(&[HOLE])
    }

    pub(crate) fn new(bytes: &[u8]) -> Self {
        let mut bytes = bytes.trim_ascii().to_vec();
        bytes.dedup_by(|a, b| *a == HOLE && *b == HOLE);
        let is_exact = !bytes.iter().any(|&byte| byte == HOLE || byte == NAME);
        Self { text: Symbol::from_bytes(&bytes), is_exact, is_any: bytes == [HOLE] }
    }

    pub(crate) fn bytes(self) -> &'static [u8] {
        self.text.as_bytes()
    }

    pub(crate) fn is_any(self) -> bool {
        self.is_any
    }

    pub(crate) fn is_exact(self) -> bool {
        self.is_exact
    }

    pub(crate) fn exact(self) -> Option<Symbol> {
        self.is_exact.then_some(self.text)
    }

    /// Whether its constant parts say too little to tell classes apart, as in `package + "." + name`.
    pub(crate) fn is_vague(self) -> bool {
        self.bytes().contains(&HOLE) && !self.bytes().iter().any(|byte| byte.is_ascii_alphanumeric() || *byte == b'_')
    }

    /// With a hole in the place of a class's name.
    pub(crate) fn without_name(self) -> Self {
        self.map(|byte| if byte == NAME { HOLE } else { byte })
    }

    /// As a pattern for the internal name of a class, or of the elements of an array.
    pub(crate) fn for_class(self) -> Self {
        let bytes = self.bytes();
        let element = &bytes[bytes.iter().take_while(|&&byte| byte == b'[').count()..];
        let name = element.strip_suffix(b";").map(|it| it.strip_prefix(b"L").unwrap_or(it)).unwrap_or(element);
        Self::new(name).map(|byte| if byte == b'.' { b'/' } else { byte })
    }

    fn map(self, map: impl Fn(u8) -> u8) -> Self {
        Self::new(&self.bytes().iter().map(|&byte| map(byte)).collect::<Vec<u8>>())
    }

    pub(crate) fn with_name(self, name: &[u8]) -> Vec<u8> {
        self.bytes().split(|&byte| byte == NAME).collect::<Vec<&[u8]>>().join(name)
    }

    pub(crate) fn matches_name(self, name: Symbol) -> bool {
        if self.is_exact { self.text == name } else { self.is_any || self.matches(name.as_bytes()) }
    }

    pub(crate) fn matches(self, text: &[u8]) -> bool {
        let mut parts = self.bytes().split(|&byte| byte == HOLE);
        let Some(rest) = parts.next().and_then(|first| text.strip_prefix(first)) else { return false };
        let Some(last) = parts.next_back() else { return rest.is_empty() };
        let after = |rest: &'_ [u8], part: &[u8]| {
            rest.windows(part.len()).position(|it| it[0] == part[0] && it == part).map(|at| at + part.len())
        };
        rest.strip_suffix(last)
            .is_some_and(|rest| parts.try_fold(0, |at, part| Some(at + after(&rest[at..], part)?)).is_some())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pattern(text: &str) -> Pattern {
        Pattern::new(&text.bytes().map(|byte| if byte == b'*' { HOLE } else { byte }).collect::<Vec<u8>>())
    }

    #[test]
    fn a_hole_stands_for_any_text() {
        let matching = |text| ["get", "getName", "a/b/Name", "aba"].map(|name| pattern(text).matches(name.as_bytes()));
        assert_eq!(matching("get*"), [true, true, false, false]);
        assert_eq!(matching("*/**/*e"), [false, false, true, false]);
        assert_eq!(matching("ab*ba"), [false; 4]);
        assert_eq!(matching("get"), [true, false, false, false]);
    }

    #[test]
    fn a_class_is_named_as_for_name_takes_it() {
        assert_eq!(pattern("[[La.b.*;").for_class(), pattern("a/b/*"));
        assert!(pattern("*.*$*").for_class().is_vague() && !pattern("*Impl").is_vague());
    }
}
