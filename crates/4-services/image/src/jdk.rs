//! The modules of a JDK, and the names of their classes in any text.

use std::collections::{BTreeMap, BTreeSet};

use jarpress_archive::{ArchiveError, ClassPath};
use jarpress_classfile::{ClassFile, Flags};
use rustc_hash::FxHashMap;

pub(crate) const BASE: &str = "java.base";

/// A module's descriptor. Services are internal names.
#[derive(Debug)]
pub(crate) struct Module {
    pub(crate) requires: Vec<String>,
    pub(crate) uses: Vec<String>,
    pub(crate) provides: Vec<String>,
}

/// The modules of the JDK on a class path.
#[derive(Debug)]
pub struct Jdk<'a> {
    pub(crate) class_path: &'a ClassPath,
    pub(crate) modules: BTreeMap<String, Module>,
    /// Each package with its module, and each folder above one.
    folders: FxHashMap<Vec<u8>, Option<String>>,
}

/// A name that starts with a package of the JDK.
pub(crate) struct Name<'a> {
    /// The package and the part after it, which may be a class.
    pub(crate) path: &'a [u8],
    pub(crate) module: &'a str,
    /// Whether it is written with dots, as no reference is.
    pub(crate) is_dotted: bool,
}

impl<'a> Jdk<'a> {
    /// Reads the descriptors. A JDK before 9 has no modules, and nothing is found to need one.
    pub fn read(class_path: &'a ClassPath) -> Result<Self, ArchiveError> {
        let mut jdk = Self { class_path, modules: BTreeMap::new(), folders: FxHashMap::default() };
        let descriptors = class_path.jdk_module_descriptors()?;
        for module in descriptors.iter().filter_map(|it| ClassFile::parse_declarations(it).ok()?.attributes.module) {
            let name = module.name.to_string();
            let granted = module.exports.iter().chain(&module.opens).map(|it| &it.package);
            for package in module.packages.iter().flatten().chain(granted).map(|it| it.as_bytes()) {
                for slash in (0..package.len()).filter(|&at| package[at] == b'/') {
                    jdk.folders.entry(package[..slash].to_vec()).or_default();
                }
                jdk.folders.insert(package.to_vec(), Some(name.clone()));
            }
            let text = |name: &[u8]| String::from_utf8_lossy(name).into_owned();
            // `requires static` has the bit of a method's `bridge`.
            let required = module.requires.iter().filter(|it| !it.flags.contains(Flags::BRIDGE));
            jdk.modules.entry(name).or_insert(Module {
                requires: required.map(|it| it.module.to_string()).collect(),
                uses: module.uses.iter().map(|it| text(it.internal_name())).collect(),
                provides: module.provides.iter().map(|it| text(it.service.internal_name())).collect(),
            });
        }
        Ok(jdk)
    }

    /// Whether it has a module of this name.
    pub fn has_module(&self, name: &str) -> bool {
        self.modules.contains_key(name)
    }

    /// The modules, and all that they require.
    pub(crate) fn with_required<'m>(&'m self, modules: impl IntoIterator<Item = &'m str>) -> BTreeSet<&'m str> {
        let (mut pending, mut all) = (Vec::from_iter(modules), BTreeSet::new());
        while let Some(name) = pending.pop() {
            if let Some(module) = self.modules.get(name).filter(|_| all.insert(name)) {
                pending.extend(module.requires.iter().map(String::as_str));
            }
        }
        all
    }

    pub(crate) fn class_file(&self, class: &str) -> Option<std::borrow::Cow<'a, [u8]>> {
        self.class_path.find(class.as_bytes()).ok().flatten()
    }

    /// Finds the names in a descriptor, a string or a file of any format.
    pub(crate) fn find_names(&self, text: &[u8], mut found: impl FnMut(Name<'_>)) {
        const SHORTEST_PACKAGE: usize = "sun.io".len();
        let is_separator = |byte: &u8| matches!(byte, b'.' | b'/');
        let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$') || is_separator(byte);
        let mut path = Vec::new();
        for run in text.split(|byte| !is_in_name(byte)).filter(|run| run.len() >= SHORTEST_PACKAGE) {
            // Before a package there may be the letters of a descriptor, or a length.
            let run = &run[run.iter().take_while(|byte| !byte.is_ascii_lowercase()).count()..];
            let Some(first) = run.iter().position(is_separator).filter(|&at| self.folders.contains_key(&run[..at]))
            else {
                continue;
            };
            path.clear();
            path.extend(&run[..first]);
            let mut module = None;
            for part in run[first + 1..].split(is_separator).filter(|part| !part.is_empty()) {
                path.push(b'/');
                path.extend(part);
                let Some(owner) = self.folders.get(&path) else { break };
                module = owner.as_deref();
            }
            if let Some(module) = module {
                found(Name { path: &path, module, is_dotted: run[first] == b'.' });
            }
        }
    }
}
