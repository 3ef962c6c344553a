//! Members whose descriptors become equal when classes do, as with `visit(Base)` and `visit(Derived)`.

use indexmap::IndexMap;
use jarpress_classfile::Remap;
use jarpress_names::{Proto, Signature, Type};
use jarpress_program::{Bodies, ClassId, FieldId, MethodId, Program, Subtypes};
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{Merge, family};
use crate::ExtraArguments;

/// The types of the extra parameters that distinguish constructors. Each takes one slot, and is passed as zero.
const PADDING: [Type; 5] = [Type::INT, Type::BYTE, Type::SHORT, Type::CHAR, Type::BOOLEAN];

/// A member whose descriptor changes is not pinned and not a library's, nor is any other with that descriptor. So all
/// methods of a signature can take one new name, which leaves overriding as it is.
pub(super) fn separate_members(merge: &mut Merge, program: &Program, subtypes: &Subtypes) {
    let (fields, signatures) = find_clashes(merge, program, subtypes);
    fields.into_iter().for_each(|field| merge.rename(program, field.into()));
    for methods in signatures {
        let name = merge.fresh_name(program[methods[0]].name());
        methods.into_iter().for_each(|method| merge.lens.rename_method(method, name));
    }
}

fn find_clashes(merge: &Merge, program: &Program, subtypes: &Subtypes) -> (Vec<FieldId>, Vec<Vec<MethodId>>) {
    let view = merge.lens.view(program);
    let mut families: FxHashMap<ClassId, Vec<ClassId>> = FxHashMap::default();
    let mut is_in_family = |holder: ClassId, test: &dyn Fn(ClassId) -> bool| {
        families.entry(holder).or_insert_with(|| family(program, subtypes, holder)).iter().any(|&class| test(class))
    };

    let mut fields: Vec<FieldId> =
        program.fields().filter(|&it| { view }.ty(program[it].ty()) != program[it].ty()).collect();
    fields.retain(|&field| {
        let is_namesake = |other: FieldId| {
            program[other].name() == program[field].name() && program[other].ty() != program[field].ty()
        };
        is_in_family(program[field].holder(), &|class| program[class].fields().any(is_namesake))
    });

    let mut changed: IndexMap<Signature, Vec<MethodId>, FxBuildHasher> = IndexMap::default();
    let mut origins: FxHashMap<Signature, Vec<Signature>> = FxHashMap::default();
    let mut mapped: FxHashMap<Proto, Proto> = FxHashMap::default();
    for method in program.methods().filter(|&it| !program[it].is_constructor()) {
        let old = program[method].signature();
        let proto = *mapped.entry(old.proto).or_insert_with(|| { view }.proto(old.proto));
        if proto != old.proto && !merge.renamed.contains(&method.into()) {
            let new = Signature { proto, ..old };
            let record = || {
                origins.entry(new).or_insert_with(|| vec![new]).push(old);
                Vec::new()
            };
            changed.entry(old).or_insert_with(record).push(method);
        }
    }
    changed.retain(|old, methods| {
        let rivals = &origins[&Signature { proto: mapped[&old.proto], ..*old }];
        let has_rival = |class: ClassId| rivals.iter().any(|it| it != old && program[class].method(*it).is_some());
        methods.iter().any(|&method| is_in_family(program[method].holder(), &has_rival))
    });
    (fields, changed.into_values().collect())
}

pub(super) fn separate_constructors(merge: &Merge, program: &mut Program, bodies: &mut Bodies) {
    let mut by_home: IndexMap<ClassId, Vec<MethodId>, FxBuildHasher> = IndexMap::default();
    for constructor in program.methods().filter(|&it| program[it].is_constructor()) {
        by_home.entry(merge.home(program[constructor].holder())).or_default().push(constructor);
    }
    let mut calls = ExtraArguments::default();
    let mapped = |program: &Program, it: MethodId| merge.lens.view(program).proto(program[it].proto());
    let have_clash = |(_, constructors): &(ClassId, Vec<MethodId>)| {
        let mut taken: FxHashSet<Proto> = FxHashSet::default();
        constructors.len() > 1 && !constructors.iter().all(|&it| taken.insert(mapped(program, it)))
    };
    let clashing: Vec<(ClassId, Vec<MethodId>)> = Vec::from_iter(by_home).into_par_iter().filter(have_clash).collect();
    for (home, mut constructors) in clashing {
        // Only one that stays as it is can be pinned.
        constructors.sort_by_key(|&it| (mapped(program, it) != program[it].proto(), program[it].holder() != home));
        let mut taken: FxHashSet<Proto> = FxHashSet::default();
        constructors.retain(|&it| !taken.insert(mapped(program, it)));
        for constructor in constructors {
            let (old, proto) = (program[constructor].reference(), mapped(program, constructor));
            let is_free = |extra: &Vec<Type>| taken.insert(Proto::new(&[proto.params(), extra].concat(), Type::VOID));
            let extra = (1..).map(padding).find(is_free).expect("there are more paddings than constructors");
            ExtraArguments::add_params(program, bodies, constructor, &extra);
            calls.redirect(old, program[constructor].reference(), vec![0; extra.len()]);
        }
    }
    calls.apply(bodies);
}

/// The `number`th of all lists of padding types, counted from one and shortest first.
fn padding(mut number: usize) -> Vec<Type> {
    let mut types = Vec::new();
    while number > 0 {
        types.push(PADDING[(number - 1) % PADDING.len()]);
        number = (number - 1) / PADDING.len();
    }
    types
}
