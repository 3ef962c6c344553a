//! Module descriptors (JVMS 4.7.25 to 4.7.27). Packages are named in internal form, such as `java/lang`.
#![allow(missing_docs, reason = "each field is named after the attribute or item that the JVMS defines")]

use jarpress_names::{Symbol, Type};

use crate::Flags;

/// The `Module` attribute, with the attributes that accompany it.
#[derive(Clone, PartialEq, Debug)]
#[non_exhaustive]
pub struct Module {
    pub name: Symbol,
    pub flags: Flags,
    pub version: Option<Symbol>,
    pub requires: Vec<Requires>,
    pub exports: Vec<PackageGrant>,
    pub opens: Vec<PackageGrant>,
    pub uses: Vec<Type>,
    pub provides: Vec<Provides>,
    /// `None` makes the JVM scan the jar for packages.
    pub packages: Option<Vec<Symbol>>,
    pub main_class: Option<Type>,
    /// The platform in the JDK's own `ModuleTarget`.
    pub target: Option<Symbol>,
    /// The flags of the JDK's own `ModuleResolution`.
    pub resolution: Option<u16>,
    pub hashes: Option<ModuleHashes>,
}

impl Module {
    /// A module that declares nothing.
    pub fn new(name: Symbol) -> Self {
        Self {
            name,
            flags: Flags::empty(),
            version: None,
            requires: Vec::new(),
            exports: Vec::new(),
            opens: Vec::new(),
            uses: Vec::new(),
            provides: Vec::new(),
            packages: None,
            main_class: None,
            target: None,
            resolution: None,
            hashes: None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Requires {
    pub module: Symbol,
    pub flags: Flags,
    pub version: Option<Symbol>,
}

/// An `exports` or an `opens` directive.
#[derive(Clone, PartialEq, Debug)]
pub struct PackageGrant {
    pub package: Symbol,
    pub flags: Flags,
    /// The modules that gain access; empty for all.
    pub to: Vec<Symbol>,
}

#[derive(Clone, PartialEq, Debug)]
pub struct Provides {
    pub service: Type,
    pub with: Vec<Type>,
}

/// The JDK's own attribute that ties other modules to one build of this one.
#[derive(Clone, PartialEq, Debug)]
pub struct ModuleHashes {
    pub algorithm: Symbol,
    /// Each module with its hash.
    pub hashes: Vec<(Symbol, Box<[u8]>)>,
}
