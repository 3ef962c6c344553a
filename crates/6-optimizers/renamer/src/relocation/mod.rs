//! Moves whole packages, so that a jar's copy of a dependency cannot meet another copy on the class path.
//!
//! ```text
//! com/google/gson/Gson.class                 shop/shaded/gson/Gson.class
//! com/google/gson/version.txt         ⇒      shop/shaded/gson/version.txt
//! Class.forName("com.google.gson.Gson")      Class.forName("shop.shaded.gson.Gson")
//! ```
//!
//! This is sound because whatever names a class either follows it, or keeps it from moving. References follow through
//! the lens, and constant names through [`spellings`]. A name that is known only at run time is
//! translated then, by [`forwarders`] and [`old_names`]. Any other use of an old name, which [`mentions`] finds, keeps its class in place.

mod flow;
mod forwarders;
mod handling;
mod helpers;
mod mentions;
mod modules;
mod moves;
mod old_names;
mod paths;
mod staying;

use indexmap::IndexMap;
use jarpress_classfile::ReadError;
use jarpress_diagnostics::{Remark, Remarks};
use jarpress_names::{Symbol, Type};
use jarpress_program::{Bodies, ClassId, Item, Lens, MethodId, Program};
use rustc_hash::{FxHashMap, FxHashSet};

use self::flow::Flow;
use self::mentions::Mentions;
pub use self::mentions::ResourceFile;
pub use self::moves::{Relocation, RelocationError};
use self::old_names::OldNames;
pub use self::paths::MovedResource;
use crate::access::{Needs, Packages};
use crate::families::Families;
use crate::spellings::{self, Sense};
use crate::survey::{Survey, Uses};

/// The name under which relocation gives its remarks.
const NAME: &str = "relocation";

/// What a relocation has done.
#[derive(Clone, Default, Debug)]
#[non_exhaustive]
pub struct Relocated {
    /// The resources and directories that have to move, by their old paths.
    pub resources: IndexMap<String, MovedResource>,
    /// The classes that were asked to move and cannot, each with words that complete "since".
    pub stayed: Vec<(ClassId, String)>,
    /// The new name of each package that classes have left, with dots.
    pub packages: IndexMap<String, String>,
}

impl Relocation {
    /// Moves the classes, and says how the resources are to follow.
    pub fn apply(
        &self,
        program: &mut Program,
        bodies: &mut Bodies,
        resources: &[ResourceFile<'_>],
        remarks: &Remarks,
    ) -> Result<Relocated, RelocationError> {
        let survey = Survey::take(program, bodies)?;
        let families = Families::find(program, &survey);
        families.pin_accidental_overriders(program);
        let needs = Needs::find(program, &survey, &families);

        let wanted = program.classes().iter().filter_map(|&class| Some((class, self.new_name(program, class)?)));
        let mut moving: IndexMap<ClassId, Type> = wanted.collect();
        let old_names = OldNames::new(self, program, &moving);
        let flow = Flow::of(program, bodies, &families, old_names.is_some());
        let (mentions, unmovable) = (&Mentions::new(program, &flow, resources), &self.held);
        let tests = mentions.tests_of_names(&moving);
        let restored = &tests.iter().map(|(site, _)| *site).collect();
        let evidence =
            staying::Evidence { survey: &survey, families: &families, needs: &needs, mentions, restored, unmovable };
        let stayed = evidence.hold_back(program, bodies, &mut moving);
        check_clashes(program, &moving)?;
        explain(program, &moving, &stayed, remarks);

        let classes = moving.iter().map(|(&class, &new)| (program[class].ty(), new)).collect();
        let packages =
            moving.iter().map(|(&class, new)| (dotted(program[class].ty().package()), dotted(new.package())));
        let (packages, resources) = (packages.collect(), paths::plan(self, program, &moving, resources, mentions)?);
        old_names.iter().for_each(|it| it.install(program, bodies, &moving, &tests));
        let names = NewNames::new(self, program, classes, &packages, &resources);
        for (class, uses) in &survey.classes {
            names.respell(program, bodies, *class, uses)?;
        }
        modules::follow(self, program, &moving, &resources);

        let (mut lens, mut homes) = (Lens::default(), Packages::with_default(b""));
        for &class in program.classes() {
            homes[class] = moving.get(&class).unwrap_or(&program[class].ty()).package();
        }
        moving.iter().for_each(|(&class, &name)| lens.rename_class(class, name));
        needs.widen(program, &homes);
        lens.apply(program, bodies)?;
        forwarders::install(program, bodies, &names.tables)?;
        Ok(Relocated { resources, stayed, packages })
    }
}

fn dotted(package: &[u8]) -> String {
    Symbol::from_bytes(package).text().replace('/', ".")
}

fn check_clashes(program: &Program, moving: &IndexMap<ClassId, Type>) -> Result<(), RelocationError> {
    let mut given: FxHashMap<Type, Type> = FxHashMap::default();
    for (&class, &new) in moving {
        let old = program[class].ty();
        let is_taken = program.class(new).is_some_and(|other| !moving.contains_key(&other));
        if is_taken || *given.entry(new).or_insert(old) != old {
            return Err(RelocationError::Clash { old: old.to_string(), new: new.to_string() });
        }
    }
    Ok(())
}

fn explain(program: &Program, moving: &IndexMap<ClassId, Type>, stayed: &[(ClassId, String)], remarks: &Remarks) {
    for (&class, new) in moving {
        let subject = program.subject(class);
        remarks.emit(|| Remark::applied(NAME, &subject, "RELOCATED", format!("Moved {subject} to {new}.")));
    }
    for (class, why) in stayed {
        let subject = program.subject(*class);
        remarks.emit(|| Remark::refused(NAME, &subject, "MUST_STAY", format!("Cannot move {subject} since {why}.")));
    }
}

/// The new text for each string that names something that moves.
struct NewNames<'a> {
    relocation: &'a Relocation,
    classes: FxHashMap<Type, Type>,
    packages: &'a IndexMap<String, String>,
    /// What a look-up at run time may ask for.
    tables: forwarders::Tables,
}

impl<'a> NewNames<'a> {
    fn new(
        relocation: &'a Relocation,
        program: &Program,
        classes: FxHashMap<Type, Type>,
        packages: &'a IndexMap<String, String>,
        resources: &IndexMap<String, MovedResource>,
    ) -> Self {
        let mut tables = forwarders::Tables::default();
        for (old, moved) in resources {
            tables.add_resource(old, &moved.path);
        }
        // Reflection pins the name of each class that it may find by one.
        let sought = program.classes().iter().filter(|&&class| program.pins.keeps_name(class));
        let services: FxHashSet<Type> = program.services.iter().map(|service| service.ty).collect();
        for &class in sought {
            let old = program[class].ty();
            let is_bundle = program.is_subtype(old, Type::class("java/util/ResourceBundle")) == Some(true);
            classes
                .get(&old)
                .into_iter()
                .for_each(|&new| tables.add_class(old, new, is_bundle, services.contains(&old)));
        }
        Self { relocation, classes, packages, tables }
    }

    fn class(&self, old: Type) -> Option<Type> {
        self.classes.get(&old).copied()
    }

    fn translate(&self, sense: Sense, text: Symbol) -> Option<Symbol> {
        let as_class = || spellings::respell_binary(text, |ty| self.class(ty));
        match sense {
            Sense::Class => as_class(),
            Sense::Path | Sense::Bundle => self.tables.get(sense, &text.text()).map(Symbol::new),
            Sense::Compared => as_class().or_else(|| {
                let text = text.text();
                let (package, dot) = text.strip_suffix('.').map_or((&*text, ""), |package| (package, "."));
                let is_above = |old: &String| old.strip_prefix(package).is_some_and(|rest| rest.starts_with('.'));
                let above = || self.relocation.package(package).filter(|_| self.packages.keys().any(is_above));
                Some(Symbol::new(&(self.packages.get(package).cloned().or_else(above)? + dot)))
            }),
        }
    }

    fn respell(
        &self,
        program: &mut Program,
        bodies: &mut Bodies,
        class: ClassId,
        uses: &Uses,
    ) -> Result<(), ReadError> {
        let senses = [Sense::Class, Sense::Path, Sense::Bundle, Sense::Compared];
        let spells_name = uses.strings.iter().any(|&text| senses.iter().any(|&it| self.translate(it, text).is_some()));
        let makes_reference = uses.members.iter().any(|used| is_kotlin_reference(program, used.member));
        for method in program[class].methods().collect::<Vec<MethodId>>() {
            if spellings::restores_lambdas(program, method) {
                let translate = |text| spellings::respell_internal(text, |ty| self.class(ty));
                spellings::replace_strings(program, bodies, method, translate)?;
            } else if makes_reference {
                let translate = |text| spellings::respell_signature(text, |ty| self.class(ty));
                spellings::replace_strings(program, bodies, method, translate)?;
            }
            if spells_name {
                // The look-ups in bytecode are left to the forwarders, which are exact.
                let translate = |sense, text| self.translate(sense, text);
                spellings::follow(program, bodies, method, translate, |sense| sense == Sense::Compared)?;
            }
        }
        Ok(())
    }
}

/// Whether this constructs a reference such as Kotlin's `Cart::total`. That is given the name and the descriptor of its
/// target as one string, which `kotlin-reflect` compares with the metadata.
fn is_kotlin_reference(program: &Program, member: Item) -> bool {
    let base = Type::class("kotlin/jvm/internal/CallableReference");
    program.name_of(member) == Symbol::INIT
        && program.is_subtype(program[program.holder_of(member)].ty(), base) == Some(true)
}
