//! Which modules a program needs, and why.
//!
//! A module is needed if the program names one of its classes or packages, or if the JDK may load it on the program's
//! behalf. For the second kind the default is that of `jlink --bind-services`: a module that runs gets every provider of
//! the services that it uses. Only the table leaves one out, where the program calls nothing that loads it.

use std::collections::{BTreeMap, BTreeSet};

use jarpress_classfile::{ClassFile, RawConstant};

use crate::jdk::BASE;
use crate::table::{ACCOUNTED_FOR, TABLE};
use crate::uses::{Triggers, Way};
use crate::{Jdk, Uses};

/// The parts of `jdk.localedata` that have a section in the table.
const LOCALE_PARTS: [&str; 2] = ["LocaleNames", "CurrencyNames"];
/// How many of the classes that need a module are kept for explaining it.
const MAX_REASONS: usize = 5;

/// The modules of a JDK that a program needs.
#[derive(Clone, Default, Debug)]
pub struct Needs {
    reasons: BTreeMap<String, Vec<String>>,
    /// The modules that are there only because others require them, each with one of those.
    required: BTreeMap<String, String>,
    /// The modules whose code may run. Of the others, only declarations are used.
    pub(crate) running: BTreeSet<String>,
    /// The internal names of the JDK's classes that the program names.
    pub(crate) classes: BTreeSet<String>,
    pub(crate) unused_locale_parts: Vec<&'static str>,
    any_resource_reader: Option<String>,
    properties_reader: Option<String>,
}

impl Needs {
    /// What a program with these uses needs.
    pub fn of(uses: &Uses<'_>) -> Self {
        Self::with_modules(uses, &[])
    }

    /// Likewise, if it also runs the code of `modules`, as the user says.
    pub fn with_modules(uses: &Uses<'_>, modules: &[String]) -> Self {
        let (jdk, mut triggers, mut needs) = (uses.jdk, Triggers::new(uses), Self::default());
        let asked = modules.iter().filter(|module| jdk.has_module(module));
        asked.for_each(|module| needs.add_running(module, "the options or the manifest ask for it".into()));
        needs.add_named(jdk, &triggers);
        if jdk.has_module(BASE) && !needs.running.contains(BASE) {
            needs.add_running(BASE, "every program needs it".into());
        }
        let mut count = 0;
        while std::mem::replace(&mut count, needs.running.len()) < needs.running.len() {
            let running = needs.running_with_required(jdk);
            triggers.other_module = running.iter().copied().find(|module| !ACCOUNTED_FOR.contains(module));
            for module in jdk.modules.keys().filter(|module| !needs.running.contains(*module)).collect::<Vec<_>>() {
                let cause = triggers.cause(module).or_else(|| triggers.finder_of(module));
                if let Some(reason) = cause.or_else(|| as_provider(jdk, &triggers, &running, module)) {
                    needs.add_running(module, reason);
                }
            }
        }
        for module in needs.reasons.keys() {
            for required in
                jdk.with_required([module.as_str()]).into_iter().filter(|it| !needs.reasons.contains_key(*it))
            {
                needs.required.entry(required.to_owned()).or_insert_with(|| module.clone());
            }
        }
        needs.unused_locale_parts = LOCALE_PARTS.into_iter().filter(|part| triggers.cause(part).is_none()).collect();
        // The JDK's classes are told by the packages of its modules.
        let unknown = jdk.modules.is_empty().then(|| "a JDK without modules may read any for the program".into());
        needs.any_resource_reader =
            triggers.direct_cause("reads-any-resource").or_else(|| triggers.class_path_reader()).or(unknown);
        needs.properties_reader = triggers.cause("reads-properties");
        needs
    }

    fn add_named(&mut self, jdk: &Jdk<'_>, triggers: &Triggers<'_>) {
        for (&path, mention) in &triggers.names {
            let (module, class_file) = (&mention.module, jdk.class_file(path));
            // A filter of the rules may hide the file.
            let is_class = class_file.is_some() || jdk.class_path.is_in_jdk(path.as_bytes());
            // A package, or the start of a name, may be completed to any class of the module.
            if is_class || mention.widest == Way::Text {
                self.add(module, || mention.sentence(path));
                self.classes.extend(is_class.then(|| path.to_owned()));
                if !self.running.contains(module) && !class_file.is_some_and(|it| is_declaration(&it)) {
                    self.running.insert(module.clone());
                }
            }
        }
    }

    fn add(&mut self, module: &str, reason: impl FnOnce() -> String) {
        let reasons = self.reasons.entry(module.to_owned()).or_default();
        reasons.extend((reasons.len() < MAX_REASONS).then(reason));
    }

    fn add_running(&mut self, module: &str, reason: String) {
        self.add(module, || reason);
        self.running.insert(module.to_owned());
    }

    /// A module runs the code of those that it requires, except that `java.sql` has only interfaces of `java.xml` in its
    /// signatures.
    fn running_with_required<'a>(&self, jdk: &'a Jdk<'_>) -> BTreeSet<&'a str> {
        let running = jdk.modules.keys().map(String::as_str).filter(|&module| self.running.contains(module));
        let (sql, others): (Vec<&str>, Vec<&str>) = running.partition(|&module| module == "java.sql");
        let mut all = jdk.with_required(others);
        all.extend(jdk.with_required(sql).into_iter().filter(|&module| module != "java.xml"));
        all
    }

    /// The modules to link, in order of name, without those that are there only because these require them.
    pub fn modules(&self) -> impl Iterator<Item = &str> {
        self.reasons.keys().map(String::as_str)
    }

    /// Some sentences that say why a module is needed, or `None` if it is not.
    pub fn why(&self, module: &str) -> Option<Vec<String>> {
        self.reasons.get(module).cloned().or_else(|| {
            let other = self.required.get(module)?;
            Some(vec![format!("{other} requires it, and {}", self.reasons[other][0])])
        })
    }

    /// Why the program may get at any of its resources without asking a class loader for it by name, if it may.
    pub fn any_resource_reader(&self) -> Option<&str> {
        self.any_resource_reader.as_deref()
    }

    /// Why the JDK may read any `.properties` file of the program, if it may.
    pub fn properties_reader(&self) -> Option<&str> {
        self.properties_reader.as_deref()
    }
}

/// Why a module may be loaded as the provider of a service, if it may.
fn as_provider(jdk: &Jdk<'_>, triggers: &Triggers<'_>, running: &BTreeSet<&str>, module: &str) -> Option<String> {
    jdk.modules[module].provides.iter().find_map(|service| {
        let is_narrowed = |user: &str| TABLE.narrows(user, service, module);
        let mut users = running.iter().filter(|user| !is_narrowed(user) && jdk.modules[**user].uses.contains(service));
        let by_jdk = users.next().map(|user| format!("it provides {}, which {user} uses", service.replace('/', ".")));
        by_jdk.or_else(|| {
            let mention =
                triggers.names.get(service.as_str()).filter(|_| triggers.cause("loads-services").is_some())?;
            Some(format!("{}, a service that it provides", mention.sentence(service)))
        })
    })
}

/// Whether a class can make no other code of its module run: it calls only constructors of `java.lang`, as interfaces,
/// annotations and plain exceptions do. It cannot load a native library either.
pub(crate) fn is_declaration(class_file: &[u8]) -> bool {
    let mut calls = false;
    let scanned = ClassFile::scan_constants(class_file, |constant| {
        if let RawConstant::Method { class, name, .. } = constant {
            calls |= name != b"<init>" || !class.starts_with(b"java/lang/");
        }
    });
    scanned.is_ok() && !calls
}

#[cfg(test)]
mod tests {
    use jarpress_archive::ClassPath;

    use super::*;

    /// A use of Swing or of a logger's bundle would go unnoticed there.
    #[test]
    fn a_jdk_without_modules_may_read_any_resource() {
        let class_path = ClassPath::open(&[]).unwrap();
        assert!(Needs::of(&Uses::new(&Jdk::read(&class_path).unwrap())).any_resource_reader().is_some());
    }
}
