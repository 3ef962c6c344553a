//! Names the classes. The more constant pools a class is in, the shorter its name.

use std::cmp::Reverse;

use jarpress_ir::entity::SecondaryMap;
use jarpress_names::Type;
use jarpress_program::{Asks, ClassId, Lens, Program};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Renamer;
use crate::access::Packages;
use crate::applied::Applied;
use crate::names::Sequence;
use crate::packages::{has_fixed_name, qualified};
use crate::survey::Survey;

/// The new name of each class.
pub(crate) type ClassNames = SecondaryMap<ClassId, Option<Type>>;

pub(crate) fn name(
    renamer: Renamer<'_>,
    program: &Program,
    survey: &Survey,
    packages: &Packages,
    applied: &mut Applied,
    lens: &mut Lens,
) -> ClassNames {
    let mut namer = Namer {
        program,
        taken: foreign_names(renamer, program, survey),
        sequence: Sequence::for_files(&renamer.surroundings.class_names),
        counters: FxHashMap::default(),
    };
    let mut names = ClassNames::new();
    for &class in program.classes().iter().filter(|&&class| has_fixed_name(program, class)) {
        namer.taken.insert(program[class].ty().internal_name().to_ascii_lowercase());
        names[class] = Some(program[class].ty());
    }
    let mut given: FxHashSet<Type> = names.values().flatten().copied().collect();
    for &class in program.classes() {
        match (applied.class(class), names[class]) {
            (Some(name), Some(fixed)) if name != fixed => applied.refuse_class(program, class, "its name is kept"),
            (Some(name), None) if !given.insert(name) => applied.refuse_class(program, class, "another class has it"),
            (Some(name), None) => names[class] = Some(name),
            _ => {}
        }
    }
    // The names of classes that are gone stay theirs too, so that old and new stack traces are not mixed up.
    namer.taken.extend(applied.class_names().map(|name| name.internal_name().to_ascii_lowercase()));

    let mut mentions: SecondaryMap<ClassId, u32> = SecondaryMap::new();
    for class in survey.classes.iter().flat_map(|(_, uses)| &uses.classes).filter_map(|&ty| program.input_class(ty)) {
        mentions[class] += 1;
    }
    let mut free: Vec<ClassId> = program.classes().iter().copied().filter(|&class| names[class].is_none()).collect();
    free.sort_by_cached_key(|&class| (depth(program, class), Reverse(mentions[class])));
    for class in free {
        let outer =
            program.outer_class(class).and_then(|outer| names[outer]).filter(|it| it.package() == packages[class]);
        names[class] = Some(match outer {
            Some(outer) => namer.nested(class, outer),
            None => namer.fresh(qualified(packages[class], b""), false),
        });
    }
    for &class in program.classes() {
        if let Some(name) = names[class].filter(|&name| name != program[class].ty()) {
            lens.rename_class(class, name);
        }
    }
    names
}

/// How deep a class is nested. The limit ends a cycle, which the JVM tolerates.
fn depth(program: &Program, class: ClassId) -> usize {
    std::iter::successors(program.outer_class(class), |&it| program.outer_class(it)).take(u8::MAX.into()).count()
}

/// The names that mean something outside the program, or must go on meaning nothing. They are in lower case.
fn foreign_names(renamer: Renamer<'_>, program: &Program, survey: &Survey) -> FxHashSet<Vec<u8>> {
    let files = renamer.surroundings.resources.iter().filter_map(|path| path.strip_suffix(".class"));
    let mut names: FxHashSet<Vec<u8>> = files.map(|name| name.as_bytes().to_ascii_lowercase()).collect();
    let mut types: FxHashSet<Type> = FxHashSet::default();
    for (_, uses) in &survey.classes {
        let strings = uses.strings.iter().filter(|_| uses.asks.contains(Asks::CLASS_BY_NAME));
        for ty in uses.classes.iter().copied().chain(strings.filter_map(|&text| Type::from_binary_name(text).ok())) {
            if program.input_class(ty).is_none() && types.insert(ty) {
                names.insert(ty.internal_name().to_ascii_lowercase());
            }
        }
    }
    names
}

struct Namer<'a> {
    program: &'a Program,
    /// In lower case.
    taken: FxHashSet<Vec<u8>>,
    sequence: Sequence<'a>,
    counters: FxHashMap<(Vec<u8>, bool), usize>,
}

impl Namer<'_> {
    /// A class that stays nested is named as javac would: `a$b`, `a$1` if it is anonymous, and `a$1b` if it is local.
    fn nested(&mut self, class: ClassId, outer: Type) -> Type {
        let data = &self.program[class];
        let row = data.attributes.inner_classes.iter().find(|row| row.inner == data.ty());
        let is_anonymous = row.is_none_or(|row| row.simple_name.is_none());
        let is_local = !is_anonymous && data.attributes.enclosing_method.is_some();
        self.fresh([outer.internal_name(), if is_local { b"$1" } else { b"$" }].concat(), is_anonymous)
    }

    fn fresh(&mut self, prefix: Vec<u8>, is_numbered: bool) -> Type {
        let counter = self.counters.entry((prefix.clone(), is_numbered)).or_default();
        loop {
            let mut name = prefix.clone();
            if is_numbered {
                name.extend((*counter + 1).to_string().bytes());
            } else {
                name.extend(self.sequence.get(*counter).as_bytes());
            }
            *counter += 1;
            let is_in_library = |ty: Type| self.program.class(ty).is_some_and(|it| self.program[it].is_library());
            let ty = Type::from_internal_name(&name).expect("the package and the identifier are well formed");
            if self.taken.insert(name.to_ascii_lowercase()) && !is_in_library(ty) {
                return ty;
            }
        }
    }
}
