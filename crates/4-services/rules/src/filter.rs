//! Comma lists of patterns, in which the first match decides.

use jarpress_names::{Symbol, Type};

use crate::pattern::{Captures, Pattern};

/// `a.**,!a.b.*`: the first pattern that matches accepts, or rejects if it is negated.
#[derive(Clone, Debug)]
pub(crate) struct NameList(pub(crate) Vec<NameListItem>);

#[derive(Clone, Debug)]
pub(crate) struct NameListItem {
    pub(crate) is_negated: bool,
    pub(crate) pattern: Pattern,
}

impl NameList {
    /// A list that ends in a negation accepts whatever it does not mention, and so does an empty one.
    pub(crate) fn accepts_by_default(&self) -> bool {
        self.0.last().is_none_or(|item| item.is_negated)
    }

    pub(crate) fn matches(&self, name: &[u8], captures: &mut Captures) -> bool {
        let before = captures.clone();
        for item in &self.0 {
            if item.pattern.matches(name, captures) {
                return !item.is_negated;
            }
            captures.clone_from(&before);
        }
        self.accepts_by_default()
    }
}

/// The names that an option such as `-dontwarn` or `-keepattributes` applies to.
///
/// Each use of the option is judged alone, and a name passes if any of them accepts it. An option that was never
/// given accepts nothing; one given without a list accepts everything.
#[derive(Clone, Default, Debug)]
pub struct Filter(pub(crate) Vec<NameList>);

impl Filter {
    /// Whether the option was never given.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether a file's path, an attribute or an optimization passes.
    pub fn matches(&self, name: &str) -> bool {
        if name.is_ascii() {
            self.matches_bytes(name.as_bytes())
        } else {
            self.matches_bytes(Symbol::new(name).as_bytes())
        }
    }

    /// Whether a class passes.
    pub fn matches_class(&self, class: Type) -> bool {
        self.matches_bytes(class.internal_name())
    }

    /// Whether the package of a class passes.
    pub fn matches_package_of(&self, class: Type) -> bool {
        self.matches_bytes(class.package())
    }

    pub(crate) fn matches_bytes(&self, name: &[u8]) -> bool {
        self.0.iter().any(|list| list.matches(name, &mut Captures::default()))
    }
}
