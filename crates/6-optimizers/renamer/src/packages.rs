//! Chooses the package of each class.
//!
//! Classes that are tied to each other move as a group, and a group stays if one of its classes must. The others of an
//! application go to one package: the root package, whose name is the shortest, unless the jar may be on the module
//! path, where that is forbidden. Those of a library keep their neighbours. Its new packages lie below its own
//! package, since other jars on the class path may have been renamed too.

use std::cmp::Reverse;

use indexmap::IndexMap;
use jarpress_names::{Symbol, Type};
use jarpress_program::{Cause, ClassId, Pin, Program};
use jarpress_reflection::Observable;
use jarpress_rules::Repackaging;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Renamer;
use crate::access::{Needs, Packages};
use crate::applied::Applied;
use crate::names::Sequence;
use crate::union_find::UnionFind;

/// Whether a class's name is not ours to choose.
pub(crate) fn has_fixed_name(program: &Program, class: ClassId) -> bool {
    program.pins.keeps_name(class)
        || program[class].has_other_versions()
        || program[class].attributes.module.is_some()
        || is_package_info(program[class].ty())
}

fn is_package_info(class: Type) -> bool {
    class.internal_name().ends_with(b"/package-info")
}

pub(crate) fn assign(renamer: Renamer<'_>, program: &Program, needs: &Needs, applied: &mut Applied) -> Packages {
    let mut groups = UnionFind::new();
    needs.ties.iter().for_each(|&(a, b)| groups.join(a, b));
    let package_of = |class: ClassId| program[class].ty().package();
    let staying = staying_classes(renamer, program).chain(needs.stuck.iter().copied());
    let mut homes: FxHashMap<ClassId, &[u8]> = staying.map(|class| (groups.find(class), package_of(class))).collect();
    for &class in program.classes() {
        if let Some(name) = applied.class(class)
            && *homes.entry(groups.find(class)).or_insert(name.package()) != name.package()
        {
            applied.refuse_class(program, class, "it must stay in another package");
        }
    }

    let own = program.classes().iter().filter(|&&class| !is_foreign(renamer, program, class));
    let settled = own.filter_map(|&class| Some((package_of(class), *homes.get(&groups.find(class))?)));
    let settled: Vec<(&[u8], &[u8])> = settled.collect();
    let mut destinations = Destinations::new(renamer, program, &settled);
    let mut packages = Packages::with_default(b"");
    for &class in program.classes() {
        packages[class] = *homes.entry(groups.find(class)).or_insert_with(|| destinations.of(package_of(class)));
    }
    packages
}

/// Whether a class is in a package of a library's dependency, where other jars may have classes too.
fn is_foreign(renamer: Renamer<'_>, program: &Program, class: ClassId) -> bool {
    let (data, own_inputs) = (&program[class], &renamer.surroundings.api_inputs);
    !own_inputs.is_empty()
        && data.origin().is_some_and(|origin| !own_inputs.contains(&origin.input))
        && data.ty().package() == data.original().package()
}

/// A class that cannot leave a dependency's package keeps its name, since a short one is likely to be in another jar.
pub(crate) fn pin_foreign_names(renamer: Renamer<'_>, program: &mut Program, packages: &Packages) {
    let cause = Cause::Platform("it has to stay in the package of a dependency");
    for class in program.classes().to_vec() {
        if packages[class] == program[class].ty().package() && is_foreign(renamer, program, class) {
            program.pins.add(class, Pin::NO_RENAME, &cause);
        }
    }
}

/// The package that a library or a plugin calls its own. Of the packages with classes that the outside world knows, it is
/// the one with the most such classes in it and below it.
fn own_package(renamer: Renamer<'_>, program: &Program) -> &'static [u8] {
    let is_of_host =
        |ty: Type| program.class(ty).is_some_and(|it| program[it].is_library() && !program[it].is_in_jdk());
    let is_known = |&&class: &&ClassId| {
        let is_plugged_in = program.pins.keeps_name(class) && program[class].supertypes().any(is_of_host);
        (program.pins.is_kept(class) || is_plugged_in)
            && !is_foreign(renamer, program, class)
            && program[class].attributes.module.is_none()
    };
    let packages: Vec<&[u8]> =
        program.classes().iter().filter(is_known).map(|&it| program[it].ty().package()).collect();
    let mut counts: IndexMap<&[u8], usize> = packages.iter().map(|&package| (package, 0)).collect();
    for package in packages {
        let ends = (0..package.len()).filter(|&index| package[index] == b'/').chain([package.len()]);
        ends.for_each(|end| _ = counts.entry(&package[..end]).and_modify(|count| *count += 1));
    }
    counts.into_iter().min_by_key(|&(_, count)| Reverse(count)).map_or(b"", |(package, _)| package)
}

fn staying_classes<'a>(renamer: Renamer<'a>, program: &'a Program) -> impl Iterator<Item = ClassId> + use<'a> {
    let classes = program.classes().iter().copied();
    // A descriptor lists packages, and two modules may not have the same one.
    let meets_modules = renamer.surroundings.is_automatic_module && !Observable::of(program).is_closed();
    let is_module = classes.clone().any(|class| program[class].attributes.module.is_some())
        || (meets_modules && renamer.rules.renaming.repackaging.is_none());
    let annotated =
        classes.clone().map(|class| program[class].ty()).filter(|&ty| is_package_info(ty)).map(Type::package);
    let described: FxHashSet<&[u8]> = renamer.surroundings.described_packages.iter().map(String::as_bytes).collect();
    let annotated: FxHashSet<&[u8]> = annotated.collect();
    classes.filter(move |&class| {
        let ty = program[class].ty();
        is_module
            || has_fixed_name(program, class)
            || program.pins.keeps_package(class)
            || described.contains(ty.package())
            || annotated.contains(ty.package())
            || renamer.rules.renaming.keep_package_names.matches_package_of(ty)
    })
}

/// Where the free classes of each package go.
struct Destinations<'a> {
    /// The package for all, or else the parent of the new packages.
    base: &'static [u8],
    is_single: bool,
    known: FxHashMap<&'static [u8], &'static [u8]>,
    /// In lower case.
    taken: FxHashSet<Vec<u8>>,
    names: Sequence<'a>,
    next: usize,
}

impl<'a> Destinations<'a> {
    /// `settled` has the old and the new package of each class that is not free.
    fn new(renamer: Renamer<'a>, program: &Program, settled: &[(&'static [u8], &'static [u8])]) -> Self {
        let surroundings = renamer.surroundings;
        let (base, is_single) = match &renamer.rules.renaming.repackaging {
            Some(Repackaging::Into(package)) => (&package[..], true),
            Some(Repackaging::Flatten(parent)) => (&parent[..], false),
            Some(_) => ("", false),
            None => (
                "",
                Observable::of(program).is_closed() && !surroundings.is_sealed && surroundings.package_names.is_empty(),
            ),
        };
        let leaves_neighbours =
            is_single || matches!(renamer.rules.renaming.repackaging, Some(Repackaging::Flatten(_)));
        let has_place =
            matches!(renamer.rules.renaming.repackaging, Some(Repackaging::Into(_) | Repackaging::Flatten(_)));
        let is_library = !has_place && !Observable::of(program).is_closed();
        let mut destinations = Self {
            base: if is_library {
                own_package(renamer, program)
            } else {
                Symbol::new(&base.replace('.', "/")).as_bytes()
            },
            is_single,
            known: settled.iter().copied().filter(|_| !leaves_neighbours).collect(),
            taken: settled.iter().map(|(_, new)| new.to_ascii_lowercase()).collect(),
            names: Sequence::for_files(&surroundings.package_names),
            next: 0,
        };
        // Any jar without a class in the root package works as a module, whether or not it names itself.
        let is_in_root = |&class: &ClassId| program[class].original().package().is_empty();
        let may_be_module = (surroundings.is_automatic_module || renamer.rules.renaming.repackaging.is_none())
            && !program.classes().iter().filter(|&&it| program[it].attributes.module.is_none()).any(is_in_root);
        if is_single && base.is_empty() && may_be_module {
            destinations.base = destinations.fresh();
        }
        destinations
    }

    fn of(&mut self, package: &'static [u8]) -> &'static [u8] {
        if self.is_single {
            return self.base;
        }
        let new = self.known.get(package).copied().unwrap_or_else(|| self.fresh());
        self.known.insert(package, new);
        new
    }

    fn fresh(&mut self) -> &'static [u8] {
        loop {
            let name = qualified(self.base, self.names.get(self.next).as_bytes());
            self.next += 1;
            if name != b"java" && self.taken.insert(name.to_ascii_lowercase()) {
                return Symbol::from_bytes(&name).as_bytes();
            }
        }
    }
}

pub(crate) fn qualified(package: &[u8], simple_name: &[u8]) -> Vec<u8> {
    if package.is_empty() { simple_name.to_vec() } else { [package, b"/", simple_name].concat() }
}
