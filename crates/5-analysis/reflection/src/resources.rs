//! Which method may read a resource, by the names that the analysis has followed to the class loaders.
//!
//! ```java
//! Cards.class.getResourceAsStream("faces/" + suit + ".svg")       // any path that ends like faces/*.svg
//! ```
//!
//! A match errs towards yes. A name may be relative to any package. Dots count as slashes, as they do in the analysis,
//! and case is ignored, as some file systems do.

use jarpress_names::{MethodRef, Symbol};
use jarpress_program::{Program, ResourceLookup};
use rustc_hash::FxHashMap;

use crate::text::{HOLE, Pattern};

/// The look-ups of resources in the live code of a program that has been traced.
#[derive(Default, Debug)]
pub struct ResourceReaders {
    exact: FxHashMap<Vec<u8>, MethodRef>,
    patterns: Vec<(Pattern, MethodRef)>,
}

impl ResourceReaders {
    /// All look-ups.
    pub fn of(program: &Program) -> Self {
        Self::among(program.pins.observations.resource_lookups.iter())
    }

    /// Those that give the program a URL.
    pub fn giving_urls(program: &Program) -> Self {
        Self::among(program.pins.observations.resource_lookups.iter().filter(|it| it.gives_url))
    }

    fn among<'a>(lookups: impl Iterator<Item = &'a ResourceLookup>) -> Self {
        let mut readers = Self::default();
        for &ResourceLookup { ref parts, site, .. } in lookups {
            let name = parts.iter().copied().map(Symbol::as_bytes).collect::<Vec<_>>().join(&HOLE);
            // What comes before a `..` need not be part of the path.
            let name = normalized(&name[name.windows(2).rposition(|it| it == b"..").unwrap_or(0)..]);
            if name.contains(&HOLE) {
                readers.patterns.push((Pattern::new(&[&[HOLE], &name[..]].concat()), site));
            } else {
                readers.exact.entry(name).or_insert(site);
            }
        }
        readers
    }

    /// The methods whose name for a resource is lost, so that they may ask for any. One may come several times.
    pub fn readers_of_all(&self) -> impl Iterator<Item = MethodRef> {
        self.patterns.iter().filter(|(pattern, _)| pattern.is_any()).map(|&(_, site)| site)
    }

    /// A method that may ask for the file or the directory at `path`.
    pub fn reader_of(&self, path: &str) -> Option<MethodRef> {
        let path = normalized(path.as_bytes());
        // The empty name is the directory of a class, or the top of the jar.
        let starts = (0..=path.len()).filter(|&at| at == 0 || at == path.len() || path[at - 1] == b'/');
        let by_name = starts.filter_map(|start| self.exact.get(&path[start..])).next();
        by_name.or_else(|| self.patterns.iter().find(|(it, _)| it.matches(&path)).map(|(_, site)| site)).copied()
    }
}

/// Only letters, digits and holes are compared, with one slash for whatever else is between them. So it does not matter
/// how a character is encoded, or that the analysis trims names.
fn normalized(name: &[u8]) -> Vec<u8> {
    let words = name.split(|&byte| !byte.is_ascii_alphanumeric() && byte != HOLE).filter(|word| !word.is_empty());
    let mut name = words.collect::<Vec<_>>().join(&b'/').to_ascii_lowercase();
    // A hole may be empty, or hold only separators.
    name.dedup_by(|next, last| {
        let merges = [*last, *next].contains(&HOLE) && [*last, *next].iter().all(|it| [HOLE, b'/'].contains(it));
        *last = if merges { HOLE } else { *last };
        merges
    });
    name
}
