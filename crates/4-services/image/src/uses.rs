//! What a program says of the JDK: the classes that it refers to or spells out, and its calls of the table's methods.
//!
//! Every reference of a class file is in its constant pool, so nothing else of the file is read.

use std::collections::BTreeMap;
use std::sync::Arc;

use jarpress_archive::Archive;
use jarpress_classfile::{ClassFile, RawConstant};
use rustc_hash::FxHashMap;

use crate::Jdk;
use crate::jdk::Name;
use crate::table::{TABLE, Trigger};

/// The system properties that hold the path of the program's jar.
const JAR_PROPERTIES: [&str; 3] = ["java.class.path", "jdk.module.path", "sun.java.command"];

/// How a name occurs. The later ones allow more.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub(crate) enum Way {
    /// In a reference, a descriptor or a signature.
    Reference,
    /// In a file under `META-INF`, where build tools list many packages.
    Metadata,
    /// In a string or a resource. The program may load the class, or one that it finds by completing the name.
    Text,
}

#[derive(Clone, Debug)]
pub(crate) struct Mention {
    pub(crate) module: String,
    /// Of several users, the first in order of name among those that refer to it, or else among all.
    first: (Way, Arc<str>),
    pub(crate) widest: Way,
}

impl Mention {
    fn add(&mut self, way: Way, user: &Arc<str>) {
        self.widest = self.widest.max(way);
        if (way, user) < (self.first.0, &self.first.1) {
            self.first = (way, Arc::clone(user));
        }
    }

    pub(crate) fn sentence(&self, path: &str) -> String {
        let verb = if self.first.0 == Way::Reference { "refers to" } else { "has the name" };
        format!("{} {verb} {}", self.first.1, path.replace('/', "."))
    }
}

/// What some class files and resources say of a JDK. The order in which they are added does not matter.
#[derive(Clone, Debug)]
pub struct Uses<'a> {
    pub(crate) jdk: &'a Jdk<'a>,
    /// By [`Name::path`].
    names: FxHashMap<Vec<u8>, Mention>,
    /// For some positions in the table's methods, and whether a string only spells the name: the first user.
    calls: BTreeMap<(usize, bool), Arc<str>>,
    /// The strings that are one of [`JAR_PROPERTIES`] or the name of a module, each with its first user.
    keys: BTreeMap<String, Arc<str>>,
}

impl<'a> Uses<'a> {
    /// No uses.
    pub fn new(jdk: &'a Jdk<'a>) -> Self {
        Self { jdk, names: FxHashMap::default(), calls: BTreeMap::new(), keys: BTreeMap::new() }
    }

    /// Adds a class file. `user` is what explanations call it.
    pub fn add_class(&mut self, user: &str, bytes: &[u8]) {
        let user = &Arc::from(user);
        let scanned = ClassFile::scan_constants(bytes, |constant| match constant {
            RawConstant::Text(text) => {
                self.add_text(user, text, |name| if name.is_dotted { Way::Text } else { Way::Reference });
            }
            RawConstant::String(text) => {
                self.add_text(user, text, |_| Way::Text);
                TABLE.methods_named(text).iter().for_each(|&method| self.add_call((method, true), user));
                let is_key = |text: &&str| JAR_PROPERTIES.contains(text) || self.jdk.has_module(text);
                if let Some(key) = str::from_utf8(text).ok().filter(is_key) {
                    self.add_key(key, user);
                }
            }
            RawConstant::Method { class, name, descriptor } => {
                let called =
                    TABLE.methods_named(name).iter().filter(|&&it| TABLE.methods[it].matches(class, descriptor));
                called.for_each(|&method| self.add_call((method, false), user));
            }
            _ => {}
        });
        if scanned.is_err() {
            self.add_text(user, bytes, |_| Way::Text);
        }
    }

    /// Adds a file of any format, by its path in a jar.
    pub fn add_resource(&mut self, path: &str, bytes: &[u8]) {
        self.add_file(path, path, bytes);
    }

    fn add_file(&mut self, user: &str, path: &str, bytes: &[u8]) {
        if path.ends_with(".class") {
            return self.add_class(user, bytes);
        }
        let way = if path.starts_with("META-INF/") { Way::Metadata } else { Way::Text };
        // A file may be named after a class, as that of a service is.
        let file_name = path.rsplit('/').next().unwrap_or(path).as_bytes();
        [file_name, bytes].into_iter().for_each(|text| self.add_text(&Arc::from(user), text, |_| way));
    }

    /// Adds a jar that is only a resource, at `path`, since the program may load its classes. An archive without
    /// classes is data. What is damaged cannot be loaded, and archives within it stay closed.
    pub fn add_jar(&mut self, path: &str, jar: &Archive) {
        if jar.entries().iter().any(|entry| entry.name().ends_with(".class")) {
            for (entry, bytes) in jar.entries().iter().filter_map(|entry| Some((entry, jar.content(entry).ok()?))) {
                self.add_file(&format!("{path}!/{}", entry.name()), entry.name(), &bytes);
            }
        }
    }

    /// The uses of both, so that several threads can each add some.
    pub fn merge(mut self, other: Self) -> Self {
        for (path, mention) in other.sorted_names() {
            let known = self.names.entry(path.into()).or_insert_with(|| mention.clone());
            known.add(mention.first.0, &mention.first.1);
            known.widest = known.widest.max(mention.widest);
        }
        other.calls.iter().for_each(|(&call, user)| self.add_call(call, user));
        other.keys.iter().for_each(|(key, user)| self.add_key(key, user));
        self
    }

    fn add_text(&mut self, user: &Arc<str>, text: &[u8], way_of: impl Fn(&Name<'_>) -> Way) {
        self.jdk.find_names(text, |name| {
            let way = way_of(&name);
            match self.names.get_mut(name.path) {
                Some(known) => known.add(way, user),
                None => {
                    let mention = Mention { module: name.module.to_owned(), first: (way, user.clone()), widest: way };
                    self.names.insert(name.path.to_vec(), mention);
                }
            }
        });
    }

    fn add_call(&mut self, call: (usize, bool), user: &Arc<str>) {
        let first = self.calls.entry(call).or_insert_with(|| user.clone());
        if user < first {
            *first = user.clone();
        }
    }

    fn add_key(&mut self, key: &str, user: &Arc<str>) {
        let first = self.keys.entry(key.to_owned()).or_insert_with(|| user.clone());
        if user < first {
            *first = user.clone();
        }
    }

    /// The names are ASCII.
    pub(crate) fn sorted_names(&self) -> BTreeMap<&str, &Mention> {
        self.names.iter().filter_map(|(path, mention)| Some((str::from_utf8(path).ok()?, mention))).collect()
    }
}

/// Finds out which of the table's subjects some uses call for.
pub(crate) struct Triggers<'a> {
    uses: &'a Uses<'a>,
    pub(crate) names: BTreeMap<&'a str, &'a Mention>,
    /// Why the program may call methods by reflection: any, and those that it has the names of.
    lists_methods: Option<String>,
    calls_by_name: Option<String>,
    /// A module that runs and is not accounted for.
    pub(crate) other_module: Option<&'a str>,
}

impl<'a> Triggers<'a> {
    pub(crate) fn new(uses: &'a Uses<'a>) -> Self {
        let plain =
            Self { uses, names: uses.sorted_names(), lists_methods: None, calls_by_name: None, other_module: None };
        let calls_by_name = plain.cause("calls-by-name");
        Self { lists_methods: calls_by_name.as_ref().and(plain.cause("lists-methods")), calls_by_name, ..plain }
    }

    /// A sentence that says what calls for a subject of the table, if anything does.
    pub(crate) fn cause(&self, subject: &str) -> Option<String> {
        self.direct_cause(subject).or_else(|| TABLE.subjects.get(subject)?.iter().find_map(|&it| self.indirectly(it)))
    }

    /// Like [`Self::cause`], but only by what the program itself names or calls.
    pub(crate) fn direct_cause(&self, subject: &str) -> Option<String> {
        TABLE.subjects.get(subject)?.iter().find_map(|&trigger| match trigger {
            Trigger::Class(start) => {
                let first = self.names.range(start..).next().filter(|(path, _)| path.starts_with(start));
                // The name of a package may be completed to that of any of its classes.
                let package =
                    || self.names.get_key_value(start.strip_suffix('/')?).filter(|it| it.1.widest == Way::Text);
                first.or_else(package).map(|(path, mention)| mention.sentence(path))
            }
            Trigger::Method(method) => {
                Some(format!("{} calls {}", self.uses.calls.get(&(method, false))?, spell(method)))
            }
            Trigger::OtherModules => None,
        })
    }

    fn indirectly(&self, trigger: Trigger) -> Option<String> {
        match trigger {
            Trigger::Class(_) => None,
            Trigger::OtherModules => self.other_module.map(|module| format!("{module} may use it")),
            Trigger::Method(method) => {
                let class = TABLE.methods[method].class;
                let by_list =
                    self.lists_methods.as_ref().filter(|_| class.is_empty() || self.names.contains_key(class));
                let by_name = self.calls_by_name.as_ref().filter(|_| self.uses.calls.contains_key(&(method, true)));
                by_list.or(by_name).map(|why| format!("{why}, and so may call {}", spell(method)))
            }
        }
    }

    pub(crate) fn class_path_reader(&self) -> Option<String> {
        JAR_PROPERTIES.into_iter().find_map(|property| self.holder_of(property))
    }

    /// Why the program may look up a module by its name, if it may.
    pub(crate) fn finder_of(&self, module: &str) -> Option<String> {
        Some(format!("{}, and {}", self.holder_of(module)?, self.direct_cause("finds-modules")?))
    }

    fn holder_of(&self, key: &str) -> Option<String> {
        self.uses.keys.get(key).map(|user| format!("{user} has the name {key}"))
    }
}

fn spell(method: usize) -> String {
    match &TABLE.methods[method] {
        method if method.class.is_empty() => format!("a method named {}", method.name),
        method => format!("{}#{}", method.class.replace('/', "."), method.name),
    }
}
