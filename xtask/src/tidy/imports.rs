//! Checks that the modules of a crate do not import each other in a cycle.
//!
//! A module and its submodules are one unit: they may use each other, and an import by a submodule counts as one by its
//! parent. A name that is re-exported counts for the module that defines it.

use std::collections::{BTreeMap, BTreeSet};

use jarpress_testkit::Files;
use syn::visit::{self, Visit};
use syn::{Attribute, ItemMod, ItemUse, UseTree, Visibility};

type Path = Vec<String>;

/// The paths that one file names, outside of its tests.
#[derive(Default)]
struct Module {
    imports: Vec<Path>,
    /// What it names for its own use, and not only to re-export it.
    uses: Vec<Path>,
}

pub(super) fn faults(folder: &str, sources: &Files) -> Vec<String> {
    let mut modules: BTreeMap<Path, Module> = BTreeMap::new();
    for (file, bytes) in sources.iter().filter(|(file, _)| file.ends_with(".rs")) {
        let path = file.trim_end_matches(".rs").split('/').filter(|part| !matches!(*part, "lib" | "main" | "mod"));
        let module = modules.entry(path.map(str::to_owned).collect()).or_default();
        syn::parse_file(&String::from_utf8_lossy(bytes)).iter().for_each(|file| module.visit_file(file));
    }
    let mut edges: BTreeSet<(Path, Path)> = BTreeSet::new();
    for (from, module) in &modules {
        for to in module.uses.iter().filter_map(|path| resolve(&modules, from, path)) {
            let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
            edges.extend(from.get(..=shared).zip(to.get(..=shared)).map(|(from, to)| (from.to_vec(), to.to_vec())));
        }
    }
    let describe = |(from, to): &(Path, Path)| {
        format!("in crates/{folder}, `{}` imports `{}`, whose imports lead back to it", from.join("::"), to.join("::"))
    };
    edges.iter().filter(|(from, to)| leads_to(&edges, to, from)).map(describe).collect()
}

fn leads_to(edges: &BTreeSet<(Path, Path)>, start: &Path, goal: &Path) -> bool {
    let (mut pending, mut seen) = (vec![start], BTreeSet::new());
    while let Some(next) = pending.pop() {
        pending.extend(edges.iter().filter(|(from, to)| from == next && seen.insert(to)).map(|(_, to)| to));
    }
    seen.contains(goal)
}

/// The module that defines what `path` means in the module `from`; `None` if it does not start in this crate.
fn resolve(modules: &BTreeMap<Path, Module>, from: &Path, path: &[String]) -> Option<Path> {
    let mut at = from.clone();
    for (index, segment) in path.iter().enumerate() {
        let child = [&at[..], std::slice::from_ref(segment)].concat();
        match segment.as_str() {
            "crate" => at.clear(),
            "self" => {}
            "super" => _ = at.pop(),
            _ if modules.contains_key(&child) => at = child,
            _ if index == 0 => return None,
            _ => {
                let imported = modules.get(&at)?.imports.iter().find(|it| it.last() == Some(segment));
                return imported.map_or(Some(at.clone()), |path| resolve(modules, &at, path));
            }
        }
    }
    Some(at)
}

fn flatten(tree: &UseTree, prefix: &[String], paths: &mut Vec<Path>) {
    let with = |name: &syn::Ident| [prefix, &[name.to_string()]].concat();
    match tree {
        UseTree::Path(path) => flatten(&path.tree, &with(&path.ident), paths),
        UseTree::Group(group) => group.items.iter().for_each(|tree| flatten(tree, prefix, paths)),
        UseTree::Name(name) => paths.push(with(&name.ident)),
        UseTree::Rename(rename) => paths.push(with(&rename.ident)),
        UseTree::Glob(_) => paths.push(prefix.to_vec()),
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &ItemUse) {
        let first = self.imports.len();
        flatten(&item.tree, &[], &mut self.imports);
        if matches!(item.vis, Visibility::Inherited) {
            self.uses.extend_from_slice(&self.imports[first..]);
        }
    }

    fn visit_item_mod(&mut self, item: &ItemMod) {
        if !item.attrs.iter().any(|attribute: &Attribute| attribute.path().is_ident("cfg")) {
            visit::visit_item_mod(self, item);
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            self.uses.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        }
        visit::visit_path(self, path);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cycle_is_found_through_re_exports_and_submodules() {
        let sources = Files::default()
            .with("lib.rs", "pub use a::A;")
            .with("a.rs", "use crate::b::B; pub struct A;")
            .with("b/mod.rs", "use self::inner::f; pub struct B;")
            .with("c.rs", "use crate::{A, b::B};");
        assert_eq!(faults("x", &sources.clone().with("b/inner.rs", "use super::B; fn f() {}")), [""; 0]);
        assert_eq!(faults("x", &sources.with("b/inner.rs", "fn f(_: crate::A) {}")).len(), 2);
    }
}
