//! A batch of moves, applied to the whole program at once.

mod attributes;
mod clashes;

use jarpress_analysis::{Census, Use};
use jarpress_classfile::{Remap, Visibility};
use jarpress_ir::entity::SecondaryMap;
use jarpress_names::{Symbol, Type};
use jarpress_program::{Bodies, ClassId, Item, Lens, MethodId, Program, Subtypes};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::attributes::set_supertypes;

/// The classes that are to be folded into others, and the members that get new names on the way.
pub struct Merge {
    lens: Lens,
    /// Sources and targets. No class is both.
    pairs: Vec<(ClassId, ClassId)>,
    renamed: FxHashSet<Item>,
    /// The names with a `$` that are in use, as all new names have one.
    taken: FxHashSet<Symbol>,
    counters: FxHashMap<Symbol, u32>,
}

/// The classes whose members can hide, override or be hidden by one of `class`: all that share a subtype with it.
pub fn family(program: &Program, subtypes: &Subtypes, class: ClassId) -> Vec<ClassId> {
    let mut members: Vec<ClassId> = subtypes.descendants(class).collect();
    let mut seen: FxHashSet<ClassId> = members.iter().copied().collect();
    let mut done = 0;
    while let Some(&next) = members.get(done) {
        let parents = program[next].supertypes().filter_map(|ty| program.class(ty));
        members.extend(parents.filter(|&parent| seen.insert(parent)));
        done += 1;
    }
    members
}

pub(crate) fn needs_new_name_if_public(program: &Program, method: MethodId) -> bool {
    let method = &program[method];
    method.flags.visibility() == Visibility::Private && !method.is_static() && !method.is_constructor()
}

impl Merge {
    /// An empty batch.
    pub fn new(program: &Program) -> Self {
        let names = program.fields().map(|it| program[it].name()).chain(program.methods().map(|it| program[it].name()));
        Self {
            lens: Lens::default(),
            pairs: Vec::new(),
            renamed: FxHashSet::default(),
            taken: names.filter(|name| name.as_bytes().contains(&b'$')).collect(),
            counters: FxHashMap::default(),
        }
    }

    /// Folds `source` into `target`. The caller must handle supertypes, initializers, and members with the same name.
    pub fn add(&mut self, source: ClassId, target: ClassId) {
        self.lens.merge_class(source, target);
        self.pairs.push((source, target));
    }

    /// The class that holds a class's members afterwards.
    pub fn home(&self, class: ClassId) -> ClassId {
        self.lens.home(class)
    }

    /// Makes items public at once, so that later moves are judged with that in mind.
    pub fn widen(&mut self, program: &mut Program, items: &[Item]) {
        for &item in items {
            match item {
                Item::Method(method) if needs_new_name_if_public(program, method) => self.rename(program, item),
                Item::Class(class) => program.widen(self.home(class)),
                _ => {}
            }
            program.widen(item);
        }
    }

    /// A name like `name$1` that no member has.
    pub fn fresh_name(&mut self, name: Symbol) -> Symbol {
        let counter = self.counters.entry(name).or_default();
        loop {
            *counter += 1;
            let candidate = Symbol::from_bytes(&[name.as_bytes(), format!("${counter}").as_bytes()].concat());
            if self.taken.insert(candidate) {
                return candidate;
            }
        }
    }

    /// Gives a fresh name to a field, or to a method that takes no part in dispatch.
    pub fn rename(&mut self, program: &Program, member: Item) {
        match member {
            _ if !self.renamed.insert(member) => {}
            Item::Field(field) => {
                let name = self.fresh_name(program[field].name());
                self.lens.rename_field(field, name);
            }
            Item::Method(method) => {
                let name = self.fresh_name(program[method].name());
                self.lens.rename_method(method, name);
            }
            Item::Class(_) => {}
        }
    }

    /// Moves the members and rewrites all references. Members whose descriptors become equal are told apart: a
    /// constructor by further parameters, anything else by name. `subtypes` is from before the batch.
    ///
    /// Returns the classes that the census must read again.
    pub fn apply(
        mut self,
        program: &mut Program,
        bodies: &mut Bodies,
        subtypes: &Subtypes,
        census: &Census,
    ) -> FxHashSet<ClassId> {
        if self.pairs.is_empty() && self.renamed.is_empty() {
            return FxHashSet::default();
        }
        clashes::separate_members(&mut self, program, subtypes);
        clashes::separate_constructors(&self, program, bodies);
        attributes::prepare(&self, program);
        let mut is_merged: SecondaryMap<ClassId, bool> = SecondaryMap::new();
        for &(source, target) in &self.pairs {
            is_merged[source] = true;
            if !program[target].is_library() {
                is_merged[target] = true;
                program[target].version = program[target].version.max(program[source].version);
            }
        }
        let is_affected = |&class: &ClassId| {
            let is_changed = |it: &Use| is_merged[program.holder_of(it.member)] || self.renamed.contains(&it.member);
            census.involves(class, |other| is_merged[other]) || census.outgoing(class).iter().any(is_changed)
        };
        let affected: FxHashSet<ClassId> = program.classes().par_iter().copied().filter(is_affected).collect();
        self.apply_lens(program, bodies, subtypes, &affected);
        attributes::repair_sealing(program, |class| is_merged[class]);
        affected
    }

    /// A target that was a subtype of its source has its new supertypes by now. But the lens has to resolve references
    /// that reach the source's members by way of the target, so for that time the target inherits from the source again.
    fn apply_lens(
        &self,
        program: &mut Program,
        bodies: &mut Bodies,
        subtypes: &Subtypes,
        affected: &FxHashSet<ClassId>,
    ) {
        let mut supertypes: Vec<(ClassId, Option<Type>, Vec<Type>)> = Vec::new();
        let vertical = || self.pairs.iter().filter(|(source, target)| subtypes.direct(*source).contains(target));
        for &(_, target) in vertical() {
            let mapped = |ty: Type| self.lens.view(program).ty(ty);
            let interfaces = program[target].interfaces.iter().copied().map(mapped).collect();
            supertypes.push((target, program[target].superclass.map(mapped), interfaces));
        }
        for &(source, target) in vertical() {
            match program[source].ty() {
                ty if program[source].is_interface() => program[target].interfaces.push(ty),
                ty => program[target].superclass = Some(ty),
            }
        }
        let applied = self.lens.apply_with(program, bodies, |class| affected.contains(&class));
        applied.expect("freezing a method has decoded its code");
        for (target, superclass, interfaces) in supertypes {
            program[target].superclass = superclass;
            program[target].interfaces = interfaces;
        }
    }
}
