//! The classes and members whose names occur in the program: in the constants of live code, in the annotations that it
//! reads, and in its resources. We say that it *carries* those names. An untracked string may be any of them, or be put
//! together from them (Smaragdakis et al., "More Sound Static Handling of Java Reflection", 2015).

use jarpress_names::Symbol;
use jarpress_program::{ClassId, Item, Seen};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::Analysis;
use crate::terms::{SetId, Source, Value};
use crate::text::{Word, Words};

/// One or two letters would complete nearly any name.
const MIN_AFFIX: usize = 2;

#[derive(Default)]
pub(crate) struct Carried {
    /// Strings are split into words only once some look-up has an untracked name.
    unread: Vec<Symbol>,
    is_in_use: bool,
    strings: FxHashSet<Symbol>,
    words: Words,
    /// The constants that strings are built from.
    affixes: FxHashSet<&'static [u8]>,
    /// Whether there are new words or affixes since names were last put together.
    has_grown: bool,
    unnamed_classes: FxHashMap<Word, SmallVec<[ClassId; 1]>>,
    /// Each member, with the set that it joins once its name turns up, in order of discovery.
    unnamed_members: Vec<(Item, SetId)>,
    /// The strings that end like the name of a class file, without that ending.
    pub(crate) class_files: Vec<&'static [u8]>,
}

impl Analysis<'_> {
    pub(crate) fn carry(&mut self, text: Symbol) {
        if self.trusts_rules || !self.carried.strings.insert(text) {
            return;
        }
        self.carried.unread.push(text);
        self.carried.class_files.extend(text.as_bytes().strip_suffix(b".class"));
        // A service file is named after its interface, and is written only if the interface stays.
        let path = text.as_bytes().strip_prefix(b"/").unwrap_or(text.as_bytes());
        let service = path.strip_prefix(b"META-INF/services/").map(|name| super::Pattern::new(name).for_class());
        if let Some(service) = service.and_then(|name| self.class_named(name.bytes())) {
            self.see(service, Seen::FOUND | Seen::NAME, None);
        }
    }

    pub(crate) fn carry_affixes(&mut self, parts: &[Source]) {
        for part in parts {
            if let Source::Value(Value::Text(text)) = *part {
                let affix = text.as_bytes().strip_prefix(b".").unwrap_or(text.as_bytes());
                self.carried.has_grown |= affix.len() >= MIN_AFFIX && self.carried.affixes.insert(affix);
            }
        }
    }

    pub(crate) fn read_name_of_member(&mut self, member: Item) {
        match member {
            Item::Field(field) => self.carry(self.program[field].name()),
            Item::Method(method) => self.carry(self.program[method].name()),
            Item::Class(_) => {}
        }
    }

    pub(crate) fn add_if_carried(&mut self, member: Item, to: SetId) {
        self.carried.unnamed_members.push((member, to));
        self.carried.has_grown = true;
    }

    /// Whether the program has this very string.
    pub(crate) fn carries(&self, text: &str) -> bool {
        self.carried.strings.contains(&Symbol::new(text))
    }

    pub(crate) fn is_carried(&self, word: Word) -> bool {
        self.carried.words.contains(word) || self.environment.words.contains(word)
    }

    /// Finds the classes that the new strings name, if anything depends on that. Returns whether there was anything to do.
    pub(crate) fn read_carried_strings(&mut self) -> bool {
        let program = self.program;
        let is_needed = self.sets.is_used(SetId::CARRIED) || !self.carried.unnamed_members.is_empty();
        if !is_needed || (self.carried.is_in_use && self.carried.unread.is_empty()) {
            return false;
        }
        if !std::mem::replace(&mut self.carried.is_in_use, true) {
            for &class in program.classes().iter().filter(|&&class| program[class].attributes.module.is_none()) {
                let word = Word::class(program[class].ty().internal_name());
                if self.environment.words.contains(word) {
                    self.sets.add(SetId::CARRIED, class);
                } else {
                    self.carried.unnamed_classes.entry(word).or_default().push(class);
                }
            }
        }
        let Carried { unread, words, unnamed_classes, has_grown, .. } = &mut self.carried;
        let mut on_new =
            |word| unnamed_classes.remove(&word).into_iter().flatten().for_each(|it| self.sets.add(SetId::CARRIED, it));
        unread.drain(..).for_each(|text| words.read(text.as_bytes(), &mut on_new));
        *has_grown = true;
        true
    }

    /// Finds the names that can be put together from words. It looks at all remaining classes, so it runs only when
    /// nothing else is left to do.
    pub(crate) fn combine_carried_strings(&mut self) -> bool {
        if !self.carried.is_in_use || !std::mem::take(&mut self.carried.has_grown) {
            return false;
        }
        let program = self.program;
        for &class in program.classes().iter().filter(|&&class| program[class].attributes.module.is_none()) {
            if self.sets.is_used(SetId::CARRIED)
                && !self.sets.contains(SetId::CARRIED, class)
                && self.can_spell_class(class)
            {
                self.sets.add(SetId::CARRIED, class);
            }
        }
        self.lookups.mixing.is_stale = true;
        let mut known: FxHashMap<Symbol, bool> = FxHashMap::default();
        for (member, to) in std::mem::take(&mut self.carried.unnamed_members) {
            let name = match member {
                Item::Field(field) => program[field].name(),
                Item::Method(method) => program[method].name(),
                Item::Class(_) => continue,
            };
            if *known.entry(name).or_insert_with(|| self.can_spell(name.as_bytes())) {
                self.sets.add(to, member);
            } else {
                self.carried.unnamed_members.push((member, to));
            }
        }
        true
    }

    /// A class can be named by its package and its simple name, by another class's name and something after it, or by two
    /// words of which the first has the package.
    fn can_spell_class(&self, class: ClassId) -> bool {
        let (ty, package) = (self.program[class].ty(), self.program[class].ty().package());
        let name = ty.internal_name();
        let simple = if package.is_empty() { 0 } else { package.len() + 1 };
        let is_extension = |split: usize| {
            let (stem, rest) = name.split_at(split);
            let is_ending = self.carried.affixes.contains(rest)
                || rest.strip_prefix(b"$").is_some_and(|it| self.carried.affixes.contains(it) || self.is_joined(it));
            let is_word = || self.is_carried(Word::alone(rest));
            (is_ending && self.is_carried_name(stem)) || (simple > 0 && self.is_carried(Word::alone(stem)) && is_word())
        };
        let is_in_package = match package {
            [] => self.is_affixed(name),
            _ => {
                self.is_carried(Word::alone(package))
                    && (self.can_spell(&name[simple..]) || self.is_joined(&name[simple..]))
            }
        };
        is_in_package || (simple + 1..name.len()).any(is_extension)
    }

    fn is_carried_name(&self, name: &[u8]) -> bool {
        self.is_carried(Word::class(name))
            || self.class_named(name).is_some_and(|it| self.sets.contains(SetId::CARRIED, it))
    }

    fn can_spell(&self, name: &[u8]) -> bool {
        self.is_carried(Word::simple(name)) || self.is_affixed(name)
    }

    /// Whether a simple name is one or two words that each occur by themselves. Untracked code, such as a formatter,
    /// may join them.
    pub(super) fn is_joined(&self, name: &[u8]) -> bool {
        let stands_alone = |word: &[u8]| word.is_empty() || self.is_carried(Word::alone(word));
        let is_start = |&split: &usize| !name[split].is_ascii_lowercase();
        let splits = (1..name.len()).filter(is_start).chain([name.len()]);
        splits.map(|split| name.split_at(split)).any(|(start, end)| stands_alone(start) && stands_alone(end))
    }

    /// Whether a simple name is a word with a constant before or after it.
    fn is_affixed(&self, name: &[u8]) -> bool {
        let fits =
            |affix: &[u8], word: &[u8]| self.carried.affixes.contains(affix) && self.is_carried(Word::simple(word));
        (1..name.len()).map(|split| name.split_at(split)).any(|(start, end)| fits(start, end) || fits(end, start))
    }
}
