//! Makes the packages in a module descriptor follow their classes. The classes that it names follow through the lens.

use indexmap::{IndexMap, IndexSet};
use jarpress_classfile::PackageGrant;
use jarpress_names::{Symbol, Type};
use jarpress_program::{ClassId, Program};

use super::moves::Relocation;
use super::paths::MovedResource;

pub(super) fn follow(
    relocation: &Relocation,
    program: &mut Program,
    moving: &IndexMap<ClassId, Type>,
    resources: &IndexMap<String, MovedResource>,
) {
    // A package that only some of its classes leave becomes two.
    let mut successors: IndexMap<Symbol, IndexSet<Symbol>> = IndexMap::new();
    let mut add = |old: &[u8], new: &[u8]| {
        _ = successors.entry(Symbol::from_bytes(old)).or_default().insert(Symbol::from_bytes(new))
    };
    for &class in program.classes() {
        let old = program[class].ty();
        add(old.package(), moving.get(&class).unwrap_or(&old).package());
    }
    for (old, moved) in resources.iter().filter(|(old, _)| !old.ends_with('/')) {
        let [old, new] = [old, &moved.path].map(|path| path.rsplit_once('/').map_or("", |it| it.0).as_bytes());
        add(old, new);
    }
    let follow = |old: Symbol| successors.get(&old).map_or(vec![old], |new| new.iter().copied().collect());

    for class in program.classes().to_vec() {
        let Some(module) = &mut program[class].attributes.module else { continue };
        for grants in [&mut module.exports, &mut module.opens] {
            let followed = grants.iter().flat_map(|grant| follow(grant.package).into_iter().map(move |it| (it, grant)));
            let by_package: IndexMap<Symbol, &PackageGrant> = followed.collect();
            *grants =
                by_package.into_iter().map(|(package, grant)| PackageGrant { package, ..grant.clone() }).collect();
        }
        // What moves away from an exported package because the API does not show it is not to be exported.
        let is_hidden = |new: Symbol| {
            let is_split = |(old, all): (&Symbol, &IndexSet<Symbol>)| {
                *old != new
                    && all.contains(old)
                    && all.contains(&new)
                    && relocation.package(&old.text().replace('/', ".")).is_none()
            };
            successors.iter().any(is_split)
        };
        module.exports.retain(|grant| !is_hidden(grant.package));
        if let Some(packages) = &mut module.packages {
            *packages = Vec::from_iter(packages.iter().flat_map(|&old| follow(old)).collect::<IndexSet<Symbol>>());
        }
    }
}
