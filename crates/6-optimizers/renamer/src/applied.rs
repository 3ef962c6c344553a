//! The names that `-applymapping` asks for, and those of them that cannot be given.

use jarpress_mapping::Mapping;
use jarpress_names::{Symbol, Type};
use jarpress_program::{ClassId, Item, Program};
use rustc_hash::FxHashMap;

use crate::entries::{REMOVED_CLASS, entry_for};
use crate::families::Family;

#[derive(Default)]
pub(crate) struct Applied {
    classes: FxHashMap<ClassId, Type>,
    class_names: Vec<Type>,
    members: FxHashMap<Item, Symbol>,
    pub(crate) conflicts: Vec<String>,
}

impl Applied {
    pub(crate) fn new(program: &Program, mapping: &Mapping) -> Self {
        let mut applied = Self::default();
        let mut members = FxHashMap::default();
        let parse = |name: &str| Type::from_binary_name(Symbol::new(name)).ok().filter(|ty| ty.is_class());
        for entry in &mapping.classes {
            let (Some(original), Some(name)) = (parse(&entry.original), parse(&entry.name)) else {
                applied.conflicts.push(format!("{} -> {}: that is no class name", entry.original, entry.name));
                continue;
            };
            if entry.name.starts_with(REMOVED_CLASS) {
                continue;
            }
            applied.class_names.push(name);
            if let Some(class) = program.class(original).filter(|&class| !program[class].is_library()) {
                applied.classes.insert(class, name);
            }
            for member in entry.stacks().filter_map(<[_]>::last) {
                let holder = member.holder.as_deref().unwrap_or(&entry.original);
                let key = (holder, &member.original[..], &member.ty[..], member.params.as_deref());
                members.entry(key).or_insert(&member.name);
            }
        }
        let own = program.classes().iter().flat_map(|&class| program[class].members());
        for member in own.filter(|_| !members.is_empty()) {
            let entry = entry_for(program, member, None);
            let holder = entry.holder.as_deref().unwrap_or_default();
            match members.get(&(holder, &entry.original[..], &entry.ty[..], entry.params.as_deref())) {
                Some(&name) if *name != entry.original && name.contains(['.', ';', '[', '/', '<', '>']) => {
                    applied.refuse(program, member, name, "that is no member name");
                }
                Some(name) => _ = applied.members.insert(member, Symbol::new(name)),
                None => {}
            }
        }
        applied
    }

    pub(crate) fn class(&self, class: ClassId) -> Option<Type> {
        self.classes.get(&class).copied()
    }

    /// Every new class name in the mapping.
    pub(crate) fn class_names(&self) -> impl Iterator<Item = Type> {
        self.class_names.iter().copied()
    }

    /// The name that the first of a family's members is to have.
    pub(crate) fn family(&mut self, program: &Program, family: &Family) -> Option<Symbol> {
        let name = *family.members.iter().find_map(|member| self.members.get(member))?;
        self.refuse_others(program, family, name, "a method that it must share a name with has another");
        Some(name)
    }

    /// `name` is the one that the family has to have.
    pub(crate) fn check_fixed(&mut self, program: &Program, family: &Family, name: Symbol) {
        self.refuse_others(program, family, name, "its name is kept");
    }

    fn refuse_others(&mut self, program: &Program, family: &Family, name: Symbol, why: &str) {
        for &member in &family.members {
            if let Some(&wanted) = self.members.get(&member).filter(|&&wanted| wanted != name) {
                self.refuse(program, member, wanted, why);
            }
        }
    }

    pub(crate) fn refuse_class(&mut self, program: &Program, class: ClassId, why: &str) {
        if let Some(name) = self.classes.remove(&class) {
            self.refuse(program, class.into(), name, why);
        }
    }

    pub(crate) fn refuse(&mut self, program: &Program, item: Item, name: impl std::fmt::Display, why: &str) {
        self.conflicts.push(format!("{} -> {name}: {why}", program.subject(item)));
    }
}
