//! The table of what makes the JDK load a module, or one of its parts.
//!
//! ```text
//! [jdk.charsets jdk.zipfs]            the subjects that each word below calls for; sections add up
//! =java/security/Provider             a service for which these modules are bound only as the table says
//! java/text/                          a class whose name starts so
//! java/lang/String#getBytes           a method
//! #printf                             a method of any class, since a subclass of the program may inherit it
//! java/lang/String#getBytes+String    only the overloads that have a parameter of this simple name
//! other-modules                       running the code of any module beyond those that this table accounts for
//! ```

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

/// The modules whose use of a service the table may narrow.
const NARROWED: [&str; 2] = ["java.base", "java.compiler"];

/// The modules whose own use of charsets, locales and providers the table accounts for, or that have none.
pub(crate) const ACCOUNTED_FOR: [&str; 13] = [
    "java.base",
    "java.instrument",
    "java.logging",
    "java.sql",
    "java.transaction.xa",
    "jdk.charsets",
    "jdk.crypto.cryptoki",
    "jdk.crypto.ec",
    "jdk.localedata",
    "jdk.net",
    "jdk.random",
    "jdk.unsupported",
    "jdk.zipfs",
];

pub(crate) static TABLE: LazyLock<Table> = LazyLock::new(|| Table::parse(include_str!("table.txt")));

#[derive(Clone, Copy, Debug)]
pub(crate) enum Trigger {
    Class(&'static str),
    /// A position in [`Table::methods`].
    Method(usize),
    OtherModules,
}

#[derive(PartialEq, Debug)]
pub(crate) struct Method {
    /// Empty for any.
    pub(crate) class: &'static str,
    pub(crate) name: &'static str,
    parameter: Option<String>,
}

impl Method {
    pub(crate) fn matches(&self, class: &[u8], descriptor: &[u8]) -> bool {
        let parameters = descriptor.split(|&byte| byte == b')').next().unwrap_or_default();
        let has = |ending: &String| parameters.windows(ending.len()).any(|it| it == ending.as_bytes());
        (self.class.is_empty() || self.class.as_bytes() == class) && self.parameter.as_ref().is_none_or(has)
    }
}

#[derive(Default)]
pub(crate) struct Table {
    pub(crate) subjects: BTreeMap<&'static str, Vec<Trigger>>,
    pub(crate) methods: Vec<Method>,
    by_name: FxHashMap<&'static [u8], Vec<usize>>,
    /// Each as a module and a service that it provides.
    narrowed: BTreeSet<(&'static str, &'static str)>,
}

impl Table {
    fn parse(text: &'static str) -> Self {
        let (mut table, mut subjects) = (Self::default(), "");
        for line in text.lines().filter(|&line| line != "#" && !line.starts_with("# ")) {
            let heading = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
            subjects = heading.unwrap_or(subjects);
            let words = line.split_whitespace().filter(|_| heading.is_none());
            let (services, others): (Vec<&str>, Vec<&str>) = words.partition(|word| word.starts_with('='));
            for service in services {
                table.narrowed.extend(subjects.split_whitespace().map(|module| (module, &service[1..])));
            }
            let triggers: Vec<Trigger> = others.into_iter().map(|word| table.trigger(word)).collect();
            subjects.split_whitespace().for_each(|it| table.subjects.entry(it).or_default().extend(&triggers));
        }
        table
    }

    fn trigger(&mut self, word: &'static str) -> Trigger {
        let Some((class, rest)) = word.split_once('#') else {
            return if word == "other-modules" { Trigger::OtherModules } else { Trigger::Class(word) };
        };
        let (name, parameter) = rest.split_once('+').map_or((rest, None), |(name, ty)| (name, Some(format!("/{ty};"))));
        self.by_name.entry(name.as_bytes()).or_default().push(self.methods.len());
        self.methods.push(Method { class, name, parameter });
        Trigger::Method(self.methods.len() - 1)
    }

    /// Whether the table says when `user` loads `provider` for `service`. If not, it may do so at any time.
    pub(crate) fn narrows(&self, user: &str, service: &str, provider: &str) -> bool {
        NARROWED.contains(&user) && self.narrowed.contains(&(provider, service))
    }

    /// The positions in [`Self::methods`] of those with this name.
    pub(crate) fn methods_named(&self, name: &[u8]) -> &[usize] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }
}

#[cfg(test)]
mod tests {
    use jarpress_archive::ClassPath;
    use jarpress_classfile::ClassFile;

    use super::*;

    /// A provider that the table does not know is linked into every image, and a row that no JDK has is misspelt.
    #[test]
    fn the_services_are_those_that_the_descriptors_use() {
        let mut bound = BTreeSet::new();
        for version in [17, 25] {
            let class_path = ClassPath::open(&[jarpress_testkit::Jdk::get(version).home().into()]).unwrap();
            let modules = crate::Jdk::read(&class_path).unwrap().modules;
            for service in NARROWED.iter().flat_map(|&user| &modules[user].uses) {
                let providers =
                    modules.iter().filter(|(name, it)| *name != "java.base" && it.provides.contains(service));
                bound.extend(providers.map(|(name, _)| format!("{name} {service}")));
            }
        }
        // The JDK's own logging may start anywhere, so it is always bound.
        assert!(bound.remove("java.logging jdk/internal/logger/DefaultLoggerFinder"));
        // Only Windows has this one.
        bound.insert("jdk.crypto.mscapi java/security/Provider".into());
        assert_eq!(bound, TABLE.narrowed.iter().map(|(module, service)| format!("{module} {service}")).collect());
    }

    /// A misspelt row would never match, and its module would be missing from images.
    #[test]
    fn each_method_exists() {
        let jdk = ClassPath::open(&[jarpress_testkit::Jdk::get(25).home().into()]).unwrap();
        let declares = |class: &[u8], method: &Method| {
            let file = ClassFile::parse_declarations(&jdk.find(class).unwrap().unwrap()).unwrap();
            let mut named = file.methods.iter().filter(|it| it.name == method.name);
            (named.any(|it| method.matches(method.class.as_bytes(), it.proto.descriptor())), file.superclass)
        };
        for method in TABLE.methods.iter().filter(|it| !it.class.is_empty()) {
            let first = declares(method.class.as_bytes(), method);
            let mut ancestors = std::iter::successors(Some(first), |it| Some(declares(it.1?.internal_name(), method)));
            assert!(ancestors.any(|(is_declared, _)| is_declared), "{method:?}");
        }
    }
}
