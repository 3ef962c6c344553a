//! The files that say why something in the JDK needs no row, or which rows it has.
//!
//! ```text
//! [verdict and its arguments]
//! a/Class a/package/tree/           the longest entry that fits a class counts; a class includes its nested ones
//! ```

use std::collections::{BTreeMap, BTreeSet};

pub(super) struct Verdicts(pub(super) BTreeMap<&'static str, &'static str>);

impl Verdicts {
    pub(super) fn parse(text: &'static str, known: &[&str]) -> Self {
        let (mut entries, mut verdict) = (BTreeMap::new(), "");
        for line in text.lines().filter(|line| !line.starts_with('#')) {
            if let Some(header) = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
                assert!(known.contains(&header.split(' ').next().unwrap()), "unknown verdict: {line}");
                verdict = header;
                continue;
            }
            for entry in line.split_whitespace() {
                assert!(entries.insert(entry, verdict).is_none(), "{entry} is there twice");
            }
        }
        Self(entries)
    }

    /// Fails unless each class that was found, with its evidence, has an entry, and each entry has such a class.
    #[track_caller]
    pub(super) fn must_cover(&self, found: &BTreeMap<String, String>) {
        let (mut faults, mut unused): (Vec<String>, BTreeSet<&str>) = (Vec::new(), self.0.keys().copied().collect());
        for (class, evidence) in found {
            let outermost = class.split('$').next().unwrap();
            let packages = class.rmatch_indices('/').map(|(slash, _)| &class[..=slash]);
            match [class, outermost].into_iter().chain(packages).find(|entry| self.0.contains_key(entry)) {
                Some(entry) => _ = unused.remove(entry),
                None => faults.push(format!("not classified: {class} ({evidence})")),
            }
        }
        faults.extend(unused.iter().map(|entry| format!("stale: {entry}")));
        assert!(faults.is_empty(), "of {} classes that were found:\n{}", found.len(), faults.join("\n"));
    }
}
