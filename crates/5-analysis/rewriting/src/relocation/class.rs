//! Whether the code and the members of a class can live in another, and what must be widened for that.

use jarpress_analysis::{Census, Marks};
use jarpress_classfile::{Flags, Version, Visibility};
use jarpress_program::{ClassId, Item, MethodId, Program, Subtypes};
use jarpress_reachability::Reachability;

use super::{Obstacle, can_become_public};
use crate::merge::{Merge, needs_new_name_if_public};

/// Judges moves. Each is judged as if no other took place, which errs on the side of widening.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct Relocation<'a> {
    pub program: &'a Program,
    pub reachability: &'a Reachability,
    pub census: &'a Census,
    pub subtypes: &'a Subtypes,
    pub merge: &'a Merge,
}

impl Relocation<'_> {
    /// What must be [widened](Merge::widen) if the members of `source` move into `target`.
    pub fn check(self, source: ClassId, target: ClassId) -> Result<Vec<Item>, Obstacle> {
        let Self { program, census, .. } = self;
        let changes_package = !program.share_package(source, target);
        let changes_nest = !program.share_nest(source, target);
        self.check_setting(source, target, changes_package)?;

        let mut widened = Vec::new();
        if changes_package || program[source].flags.contains(Flags::PUBLIC) {
            self.make_public(target.into(), &mut widened)?;
        }
        if changes_package {
            let is_lost = |&&class: &&ClassId| class != source && program.share_package(source, class);
            for &class in census.types(source).iter().filter(is_lost) {
                self.make_public(self.merge.home(class).into(), &mut widened)?;
            }
            // Which methods these override, and which override them, depends on the package.
            let is_bound =
                |&it: &MethodId| program[it].is_virtual() && program[it].flags.visibility() == Visibility::Package;
            for method in program[source].methods().filter(is_bound) {
                self.make_public(method.into(), &mut widened)?;
            }
        }
        let is_inside = |class: ClassId| class == source || class == target;
        let is_cut_off = |member: Item| match program.flags_of(member).visibility() {
            Visibility::Public => false,
            Visibility::Private => changes_nest,
            Visibility::Package | Visibility::Protected => changes_package,
        };
        for found in census.outgoing(source).iter().filter(|it| !is_inside(program.holder_of(it.member))) {
            let declaring = program.holder_of(found.member);
            let is_inherited =
                program.flags_of(found.member).contains(Flags::PROTECTED) && !program.share_package(source, declaring);
            let is_lost = if is_inherited { !program.inherits(target, declaring) } else { is_cut_off(found.member) };
            if is_lost {
                self.make_public(found.member, &mut widened)?;
            }
        }
        for found in census.incoming(source).iter().filter(|it| !is_inside(it.user)) {
            if program.holder_of(found.member) == source && is_cut_off(found.member) {
                self.make_public(found.member, &mut widened)?;
            }
        }
        Ok(widened)
    }

    fn check_setting(self, source: ClassId, target: ClassId, changes_package: bool) -> Result<(), Obstacle> {
        let Self { program, census, .. } = self;
        let (from, into) = (&program[source], &program[target]);
        if program.jar_of(source) != program.jar_of(target) {
            return Err(Obstacle::Jar);
        }
        let loses_nest = !program.share_nest(source, target)
            && (from.attributes.nest_host.is_some() || !from.attributes.nest_members.is_empty());
        if census.has(source, Marks::KNOWS_ITS_CLASS)
            || (census.has(source, Marks::REFLECTS) && (changes_package || loses_nest))
        {
            return Err(Obstacle::CallerSensitive);
        }
        let older = if from.version < into.version { source } else { target };
        let is_preview = |version: Version| version.minor == u16::MAX;
        if from.version != into.version
            && (census.has(older, Marks::NEEDS_ITS_VERSION) || is_preview(from.version) || is_preview(into.version))
        {
            return Err(Obstacle::Version);
        }
        let mut mates = from.attributes.nest_members.iter().filter_map(|&ty| program.input_class(ty));
        if mates.any(|mate| program[mate].has_other_versions()) {
            return Err(Obstacle::Nest);
        }
        if changes_package && census.is_modular() { Err(Obstacle::Module) } else { Ok(()) }
    }

    /// Adds an item to `widened` unless it is public. The overrides of a method go with it.
    pub fn make_public(self, item: Item, widened: &mut Vec<Item>) -> Result<(), Obstacle> {
        let Self { program, reachability, subtypes, .. } = self;
        if program.flags_of(item).visibility() == Visibility::Public {
            return Ok(());
        }
        let holder = program.holder_of(item);
        let mut items = vec![item];
        let is_possible = match item {
            // It gets a name of its own, so it neither overrides nor is overridden.
            Item::Method(method) if needs_new_name_if_public(program, method) => {
                !program[holder].has_other_versions()
                    && !program.pins.keeps_access(item)
                    && !program.pins.keeps_name(item)
                    && !program.pins.keeps_shape(item)
            }
            Item::Method(method) if program[method].is_virtual() && !program[holder].is_library() => {
                let below = subtypes.descendants(holder).skip(1);
                let overrides = below.filter_map(|class| program[class].method(program[method].signature()));
                items.extend(overrides.filter(|&it| !program[it].flags.contains(Flags::PUBLIC)).map(Item::from));
                items.iter().all(|&it| can_become_public(program, reachability, subtypes, it))
            }
            _ => can_become_public(program, reachability, subtypes, item),
        };
        widened.extend(items);
        if is_possible { Ok(()) } else { Err(Obstacle::Inaccessible(item)) }
    }
}
