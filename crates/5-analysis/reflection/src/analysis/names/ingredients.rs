//! Names that are made from known strings in an unknown way, as by `replace`, `split` or `substring`. Such a name consists
//! of pieces of those strings, in either case, and perhaps of a word that the program carries elsewhere.

use std::ops::Range;

use indexmap::IndexMap;
use jarpress_program::ClassId;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashSet};
use smallvec::SmallVec;

use super::NAMES_PER_TASK;
use crate::Analysis;
use crate::terms::{LookupId, Origin, Rule, SetId, Source, Value};
use crate::text::{HOLE, Pattern, Word};

/// A piece is at least this long, unless it is a whole word, or a hump of one in camel case. Shorter ones would spell any name.
const PIECE: usize = 4;
/// With more strings than this, or longer ones, the name counts as untracked.
const MAX_STRINGS: usize = 64;
const MAX_LENGTH: usize = 256;

#[derive(Default, PartialEq)]
struct Ingredients {
    /// In lower case.
    pieces: FxHashSet<SmallVec<[u8; PIECE]>>,
    has_known: bool,
    has_unknown: bool,
    /// Whether one ingredient is the name of an unknown class. Then a single constant may be all that we know of the
    /// result.
    has_any_name: bool,
    constants: Vec<Pattern>,
}

/// A look-up of classes whose name is too vague for a pattern.
struct Vague {
    ingredients: Ingredients,
    found: SetId,
    /// The classes whose names are covered but for one gap, which a word that turns up later may fill.
    lacking: Vec<(ClassId, Range<usize>)>,
}

#[derive(Default)]
pub(super) struct Mixing {
    lookups: IndexMap<LookupId, Vague, FxBuildHasher>,
    /// Whether there are new strings or words.
    pub(super) is_stale: bool,
}

impl Ingredients {
    fn add(&mut self, text: &[u8]) {
        self.has_known |= text.iter().any(u8::is_ascii_alphanumeric);
        for word in text.split(|byte| !is_letter(*byte)).filter(|word| !word.is_empty()) {
            let humps = word.chunk_by(|last, next| last.is_ascii_uppercase() || !next.is_ascii_uppercase());
            for part in humps.chain([word]).map(<[u8]>::to_ascii_lowercase) {
                self.pieces.extend(part.windows(PIECE.min(part.len())).map(SmallVec::from_slice));
            }
        }
    }

    fn covers(&self, name: &[u8], index: usize) -> bool {
        let starts = |length: usize| (index.saturating_sub(length - 1)..=index).map(move |at| at..at + length);
        let is_piece =
            |piece: &[u8]| self.pieces.contains(&piece.iter().map(u8::to_ascii_lowercase).collect::<SmallVec<_>>());
        !is_letter(name[index]) || (1..=PIECE).flat_map(starts).filter_map(|piece| name.get(piece)).any(is_piece)
    }

    /// The stretch from the first to the last letter of a name that no piece accounts for.
    fn gap_in(&self, name: &[u8]) -> Option<Range<usize>> {
        let mut gaps = (0..name.len()).filter(|&index| !self.covers(name, index));
        let first = gaps.next()?;
        Some(first..gaps.next_back().unwrap_or(first) + 1)
    }
}

/// Digits and separators are as often computed as copied.
fn is_letter(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || !byte.is_ascii()
}

impl Analysis<'_> {
    /// The strings that the name of a look-up is made from.
    fn ingredients(&mut self, id: LookupId, name: Source) -> Ingredients {
        let (mut found, mut strings) = (Ingredients::default(), 0);
        let (mut pending, mut seen) = (vec![(name, false)], FxHashSet::default());
        while let Some((source, is_part)) = pending.pop() {
            let values = match source {
                Source::Nothing => Vec::new(),
                Source::Value(value) => vec![value],
                Source::Node(node) => {
                    self.watch_once(node, Rule::Wake(id));
                    self.graph.values(node).to_vec()
                }
            };
            for value in values.into_iter().filter(|&value| seen.insert((value, is_part))) {
                strings += 1;
                match value {
                    Value::Concatenation(parts) => {
                        let parts = &self.graph.parts[parts];
                        pending.extend(parts.sequence.iter().chain(&parts.ingredients).map(|&part| (part, true)));
                    }
                    _ if !is_part => {}
                    Value::Text(text) if text.as_bytes().len() <= MAX_LENGTH => {
                        found.add(text.as_bytes());
                        let around = Pattern::new(&[&[HOLE], text.as_bytes(), &[HOLE]].concat()).for_class();
                        found
                            .constants
                            .extend((text.as_bytes().len() >= PIECE - 1 && !around.is_vague()).then_some(around));
                    }
                    Value::Name(set, _) | Value::Mirror(set)
                        if self.sets.origin(set) != Origin::Lost && self.sets.items(set).nth(MAX_STRINGS).is_none() =>
                    {
                        let classes = self.sets.items(set).map(|item| self.program.holder_of(item));
                        classes.for_each(|class| found.add(self.program[class].ty().internal_name()));
                    }
                    Value::Name(..) => (found.has_any_name, found.has_unknown) = (true, true),
                    _ => found.has_unknown = true,
                }
            }
            if strings > MAX_STRINGS {
                return Ingredients::default();
            }
        }
        found
    }

    /// The classes whose names can be made from the ingredients of a look-up.
    pub(super) fn makeable(&mut self, id: LookupId) -> SetId {
        let new = || Vague {
            ingredients: Ingredients::default(),
            found: self.sets.root(Origin::Bounded),
            lacking: Vec::new(),
        };
        self.lookups.mixing.lookups.entry(id).or_insert_with(new).found
    }

    /// The sets of classes among the ingredients may have grown.
    pub(crate) fn review_ingredients(&mut self) {
        self.lookups.mixing.is_stale = true;
    }

    /// It looks at all classes, so it runs only when nothing else is left to do. Returns whether it found anything.
    pub(crate) fn mix_ingredients(&mut self) -> bool {
        if !std::mem::take(&mut self.lookups.mixing.is_stale) || self.lookups.mixing.lookups.is_empty() {
            return false;
        }
        let mut lookups = std::mem::take(&mut self.lookups.mixing.lookups);
        for (&id, vague) in &mut lookups {
            let ingredients = self.ingredients(id, self.lookups.all[id].name);
            if ingredients.has_known && ingredients != vague.ingredients {
                vague.ingredients = ingredients;
                self.mix(vague);
            }
            let lacking = std::mem::take(&mut vague.lacking).into_par_iter().with_min_len(NAMES_PER_TASK);
            let filled: Vec<(ClassId, Range<usize>)>;
            (filled, vague.lacking) = lacking.partition(|(class, gap)| self.can_fill(*class, gap.clone()));
            filled.into_iter().for_each(|(class, _)| self.sets.add(vague.found, class));
        }
        self.lookups.mixing.lookups = lookups;
        true
    }

    fn mix(&mut self, Vague { ingredients, found, lacking }: &mut Vague) {
        // Gives the gap that a name has, if it can be made at all.
        let attempt = |&(class, name): &(ClassId, &[u8])| {
            if ingredients.has_any_name && ingredients.constants.iter().any(|constant| constant.matches(name)) {
                return Some((class, None));
            }
            // A name that is unknown at both ends matches only if the program contains the whole of it.
            let has_known_end =
                ingredients.covers(name, 0) || (ingredients.has_unknown && ingredients.covers(name, name.len() - 1));
            has_known_end.then(|| (class, ingredients.gap_in(name)))
        };
        let made: Vec<_> = self.class_names().par_iter().with_min_len(NAMES_PER_TASK).filter_map(attempt).collect();
        lacking.clear();
        for (class, gap) in made {
            match gap {
                None => self.sets.add(*found, class),
                Some(gap) => lacking.extend(ingredients.has_unknown.then_some((class, gap))),
            }
        }
    }

    /// Whether a word that the program carries, or two that end the name, cover a stretch of a class's name. They may
    /// overlap the pieces around it.
    fn can_fill(&self, class: ClassId, gap: Range<usize>) -> bool {
        let name = self.program[class].ty().internal_name();
        let part = name[..gap.start].iter().rposition(|&byte| !byte.is_ascii_alphanumeric()).map_or(0, |it| it + 1);
        let starts = (gap.start.saturating_sub(PIECE)..=gap.start).chain([part]);
        let ends = (gap.end..=name.len()).filter(|&end| end <= gap.end + PIECE || end == name.len());
        let mut words = ends.flat_map(|end| starts.clone().map(move |start| &name[start..end]));
        words.any(|word| self.is_carried(Word::alone(word)) || self.is_carried(Word::simple(word)))
            || self.is_joined(&name[part..])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_made_of_long_pieces_and_of_whole_words() {
        let mut ingredients = Ingredients::default();
        ["a.shop.@Handler", "none,checkout"].iter().for_each(|text| ingredients.add(text.as_bytes()));
        assert_eq!(ingredients.gap_in(b"a/shop/Check2Handler"), None);
        assert_eq!(ingredients.gap_in(b"a/shop/CartHandler"), Some(7..11));
    }
}
