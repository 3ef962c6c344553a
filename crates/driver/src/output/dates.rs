//! Finds the classes that must stay newer than their sources.
//!
//! A language that ships a source file beside its classes, as Clojure does, recompiles it unless the classes are newer.
//! So we preserve that much of the inputs' dates, and no more, since the output should depend only on content.

use jarpress_archive::Entry;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::input::packaging::Packaging;

/// The class files that are newer than a resource whose name they start with, as `a/b__init.class` does with `a/b.clj`.
/// A loose file, whose date says when it was checked out or built, counts as newer.
pub(crate) fn newer_classes<'a>(packaging: &'a Packaging<'_>) -> FxHashSet<&'a str> {
    let files = || packaging.inputs.iter().flat_map(|input| input.entries()).filter(|entry| !entry.is_directory());
    let is_class = |entry: &&Entry| entry.name().ends_with(".class");
    let mut sources: FxHashMap<&str, Option<u32>> = FxHashMap::default();
    for resource in files().filter(|entry| !is_class(entry)) {
        let stem = resource.name().rsplit_once('.').map_or(resource.name(), |(stem, _)| stem);
        sources.entry(stem).and_modify(|date| *date = resource.date().min(*date)).or_insert(resource.date());
    }
    let is_newer = |class: &&Entry| {
        let name = class.name();
        let mut dates = name.match_indices(['.', '$', '_']).filter_map(|(end, _)| sources.get(&name[..end]));
        dates.any(|&source| class.date().zip(source).is_none_or(|(class, source)| class > source))
    };
    files().filter(is_class).filter(is_newer).map(Entry::name).collect()
}
