//! Programs that scan their own jars. One that lists files, asks where its own code is, and contains the string
//! `.class` may find any class. It then selects by package, name suffix, annotation or supertype. A supertype is
//! handled like the cast after loading an external name.

use jarpress_names::Type;
use jarpress_program::{Asks, ClassId, Item, MethodId, Seen};

use crate::Analysis;
use crate::analysis::mirrors::annotations_in_file;
use crate::terms::{Effect, SetId};
use crate::text::Word;

#[derive(Default)]
pub(crate) struct Scans {
    /// The first method that lists files.
    pub(crate) site: Option<MethodId>,
    found: rustc_hash::FxHashSet<ClassId>,
}

impl Analysis<'_> {
    /// Returns whether a scan finds anything new. It looks at all classes, so it runs only when nothing else is left to
    /// do.
    pub(crate) fn scan(&mut self) -> bool {
        let (program, site) = (self.program, self.scans.site);
        let is_located = self.asks.contains(Asks::LOCATES_ITSELF) || self.carries("java.class.path");
        if site.is_none() || !is_located || self.carried.class_files.is_empty() || self.is_trusted(site) {
            return false;
        }
        if !self.sets.is_used(SetId::CARRIED) {
            self.affect(SetId::CARRIED, Effect::See(Seen::empty()), site);
            return true;
        }
        let asked = program.classes().iter().filter(|&&class| self.is_scanned_package(class));
        let packages: rustc_hash::FxHashSet<&[u8]> = asked.map(|&class| program[class].ty().package()).collect();
        let is_picked = |&class: &ClassId| {
            let (name, package) = (program[class].ty().internal_name(), program[class].ty().package());
            let mut items = program[class].members().chain([class.into()]);
            (package.is_empty() || packages.contains(package) || self.is_carried(Word::alone(package)))
                || self.carried.class_files.iter().any(|ending| ending.len() > 1 && name.ends_with(ending))
                || items.any(|item| self.has_known_annotation(item, 0))
        };
        let candidates = program.classes().iter().copied().filter(|&it| program[it].attributes.module.is_none());
        let picked: Vec<ClassId> = candidates.filter(|it| !self.scans.found.contains(it)).filter(is_picked).collect();
        for &class in &picked {
            self.scans.found.insert(class);
            self.sets.add(SetId::CARRIED, class);
            self.read_class_file(class, site);
        }
        !picked.is_empty()
    }

    /// Whether the program asks a class literal for its package.
    fn is_scanned_package(&self, class: ClassId) -> bool {
        self.asked_packages.contains(&class)
    }

    /// Whether an item has an annotation that the program names, or one that has such an annotation in turn.
    fn has_known_annotation(&self, item: Item, depth: usize) -> bool {
        const MAX_DEPTH: usize = 4;
        let program = self.program;
        let mut types = annotations_in_file(program, item).filter_map(|it| program.input_class(it.ty));
        types.any(|ty| {
            self.is_known_annotation(program[ty].ty())
                || (depth < MAX_DEPTH && item != ty.into() && self.has_known_annotation(ty.into(), depth + 1))
        })
    }

    pub(crate) fn is_known_annotation(&self, ty: Type) -> bool {
        self.sets.has_literal(ty) || self.is_carried(Word::class(ty.internal_name()))
    }
}
