//! Shortens the names of classes, packages, fields and methods, and drops the attributes that nothing reads.
//!
//! ```java
//! package shop;                                              // in the root package
//! class Cart { int count; void add(Item item) { … } }   ⇒    public class a { public int a; public void a(b b) { … } }
//! ```
//!
//! This is sound because the JVM links by name and descriptor alone. Methods that override each other get one name,
//! members that could meet in a look-up get different ones, what a move would put out of reach is widened or moves
//! along, and whatever the outside world knows by name is pinned.
//!
//! | Step | When |
//! |---|---|
//! | [`Renamer::strip`] | After the first trace, which completes the pins, and before optimizing |
//! | [`Relocation::apply`] | After the last trace. It moves whole packages, and needs no renamer |
//! | [`Renamer::rename`] | After that |
//! | [`DebugInfo`] | On each lowered class. It yields the mapping |
//!
//! ```
//! use jarpress_diagnostics::Remarks;
//! use jarpress_names::Type;
//! use jarpress_program::{Bodies, InputClass, Origin, Program};
//! use jarpress_renamer::{Renamer, Surroundings};
//!
//! # let jdk = jarpress_testkit::Jdk::get(17);
//! let source = "package shop; class Main { public static void main(String[] args) { new Cart(); } } class Cart {}";
//! # let files = jdk.compile(&[("shop/Main.java", source)]);
//! # let parse = |bytes: &[u8]| jarpress_classfile::ClassFile::parse(bytes.to_vec()).unwrap();
//! # let classes = files.classes().map(|(_, bytes)| InputClass { file: parse(bytes), origin: Origin::default() }).collect();
//! # let libraries = jarpress_archive::ClassPath::open(&[jdk.home().into()])?;
//! let (mut program, mut bodies) = (Program::new(classes, libraries)?, Bodies::default());
//! jarpress_reachability::pin_entry_point(&mut program, Type::class("shop/Main"));
//! let cart = program.class(Type::class("shop/Cart")).unwrap();
//!
//! let (rules, surroundings) = (Default::default(), Surroundings::default());
//! let renamer = Renamer::new(&rules, &surroundings);
//! renamer.strip(&mut program, &bodies)?;
//! renamer.rename(&mut program, &mut bodies, &Remarks::default())?;
//! assert_eq!(program[cart].ty(), Type::class("a/a"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod access;
mod anchors;
mod annotations;
mod applied;
mod attributes;
mod classes;
mod debug_info;
mod entries;
mod families;
mod library_names;
mod lines;
mod members;
mod names;
mod nests;
mod packages;
mod relocation;
mod remarks;
mod resources;
mod shape;
mod spellings;
mod streams;
mod strings;
mod survey;
mod union_find;

pub use debug_info::DebugInfo;
use jarpress_classfile::ReadError;
use jarpress_diagnostics::Remarks;
use jarpress_mapping::Mapping;
use jarpress_program::{Bodies, ClassId, Item, Lens, MethodId, Program};
use jarpress_reflection::Observable;
use jarpress_rules::Configuration;
pub use lines::Positions;
pub use names::Dictionary;
pub use relocation::{MovedResource, Relocated, Relocation, RelocationError, ResourceFile};
pub use resources::ResourceAdapter;
pub use streams::keep_names_in_streams;

use crate::applied::Applied;
use crate::families::Families;
use crate::survey::Survey;

/// The name under which this pass gives its remarks.
pub const NAME: &str = "renamer";

/// What affects the names besides the program and the rules: the rest of its jar, and the files that the rules name.
#[derive(Clone, Default, Debug)]
#[non_exhaustive]
pub struct Surroundings {
    /// The paths of the files in the jar that are not classes.
    pub resources: Vec<String>,
    /// The packages that the manifest has a section for, as in `shop/tax`.
    pub described_packages: Vec<String>,
    /// Whether the manifest seals every package.
    pub is_sealed: bool,
    /// Whether the manifest has an `Automatic-Module-Name`.
    pub is_automatic_module: bool,
    /// The inputs that hold a library's own code, if the user has said which those are. The others are its dependencies.
    pub api_inputs: Vec<u32>,
    /// What `-applymapping` names.
    pub mapping: Mapping,
    /// What `-obfuscationdictionary` names.
    pub member_names: Dictionary,
    /// What `-classobfuscationdictionary` names.
    pub class_names: Dictionary,
    /// What `-packageobfuscationdictionary` names.
    pub package_names: Dictionary,
}

/// The warnings of a renaming.
#[derive(Clone, Default, Debug)]
#[non_exhaustive]
pub struct Renamed {
    /// The entries of `-applymapping` that could not be followed, each with the reason.
    pub conflicts: Vec<String>,
}

/// The renaming of one program.
#[derive(Clone, Copy, Debug)]
pub struct Renamer<'a> {
    rules: &'a Configuration,
    surroundings: &'a Surroundings,
}

impl<'a> Renamer<'a> {
    /// A renamer that follows the renaming options of `rules`.
    pub fn new(rules: &'a Configuration, surroundings: &'a Surroundings) -> Self {
        Self { rules, surroundings }
    }

    /// Drops the attributes that nothing reads, and pins the names and packages that the program relies on. Another
    /// trace then finds what only the attributes kept. It fails on malformed bytecode, as a trace would have.
    pub fn strip(self, program: &mut Program, bodies: &Bodies) -> Result<(), ReadError> {
        let survey = Survey::take(program, bodies)?;
        anchors::pin(self, program, &survey);
        annotations::strip(self, program, &survey);
        attributes::strip(self, program);
        nests::dissolve(self, program, &survey);
        Ok(())
    }

    /// Gives all that is not pinned a short name, unless the rules say `-dontobfuscate`.
    pub fn rename(self, program: &mut Program, bodies: &mut Bodies, remarks: &Remarks) -> Result<Renamed, ReadError> {
        if self.rules.dont_obfuscate {
            return Ok(Renamed::default());
        }
        let survey = Survey::take(program, bodies)?;
        let families = Families::find(program, &survey);
        families.pin_accidental_overriders(program);
        let mut applied = Applied::new(program, &self.surroundings.mapping);

        let needs = access::Needs::find(program, &survey, &families);
        let packages = packages::assign(self, program, &needs, &mut applied);
        packages::pin_foreign_names(self, program, &packages);
        let mut lens = Lens::default();
        let library_names = library_names::follow(program, &self.surroundings.mapping, &survey, &families, &mut lens);
        let class_names = classes::name(self, program, &survey, &packages, &mut applied, &mut lens);
        members::name(self, program, &survey, &families, &class_names, &mut applied, &mut lens);
        remarks::explain(program, &families, &lens, remarks);

        needs.widen(program, &packages);
        strings::adapt(self, program, bodies, &survey, &lens)?;
        applied.conflicts.extend(library_names.finish(program, bodies, &survey, &packages, &lens)?);
        lens.apply(program, bodies)?;
        if Observable::of(program).is_closed() || self.rules.allow_access_modification {
            shape::make_uniform(program);
        }
        Ok(Renamed { conflicts: applied.conflicts })
    }

    fn keeps_attribute(self, name: &str) -> bool {
        self.rules.renaming.keep_attributes.matches(name)
    }

    fn keeps_name(self, program: &Program, item: impl Into<Item>) -> bool {
        self.rules.dont_obfuscate || program.pins.keeps_name(item)
    }
}

/// Whether an item is "singled out": matched by a keep rule, or found by reflection.
/// Even a rule that allows nearly everything leaves one of these pins.
fn is_singled_out(program: &Program, item: impl Into<Item> + Copy) -> bool {
    program.pins.is_kept(item) || program.pins.keeps_name(item) || program.pins.keeps_access(item)
}

/// Whether a compiler copies a method's code into other programs, as Kotlin's does with an inline function. Its debug
/// tables are copied too.
fn is_copied(program: &Program, method: MethodId) -> bool {
    program.pins.keeps_bytecode(method) && program.pins.keeps_attributes(method)
}

fn has_copied_code(program: &Program, class: ClassId) -> bool {
    program[class].methods().any(|method| is_copied(program, method))
}
