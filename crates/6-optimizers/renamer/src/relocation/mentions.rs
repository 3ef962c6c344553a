//! Finds the old names that are spelled in constants, annotations and resources, and that relocation cannot rewrite.
//!
//! Such a mention is harmless if it is only printed, or goes to a look-up of the program's own. Otherwise the class that
//! it names stays, and the resource that it names is left in both places.

use indexmap::{IndexMap, IndexSet};
use jarpress_classfile::ElementValue;
use jarpress_ir::Value;
use jarpress_names::{Constant, Symbol, Type};
use jarpress_program::{ClassId, Item, Program};
use jarpress_reflection::Observable;
use rustc_hash::FxHashMap;

use super::flow::{Flow, Node, Nodes, is_stored};
use super::handling::Test;
use super::old_names::Site;
use crate::spellings;

/// A file or a directory of the inputs that is no class.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ResourceFile<'a> {
    /// Its path in the jar. That of a directory ends with a slash.
    pub path: String,
    /// The [number](jarpress_program::Origin::input) of its input.
    pub input: u32,
    /// Its content. Leave this empty if the names in it follow their classes anyway, as those in a service file do.
    pub content: &'a [u8],
}

impl<'a> ResourceFile<'a> {
    /// A resource with these fields.
    pub fn new(path: impl Into<String>, input: u32, content: &'a [u8]) -> Self {
        Self { path: path.into(), input, content }
    }
}

/// No class and no entry of a jar has a longer name. A text may be a whole resource, too large to copy.
const MAX_NAME_LENGTH: usize = u16::MAX as usize;

/// A text that may spell names.
struct Text<'a> {
    bytes: &'a [u8],
    /// Where it enters the program.
    node: Node,
    speller: Speller<'a>,
}

#[derive(Clone, Copy)]
enum Speller<'a> {
    Item(Item),
    Resource(&'a str),
}

pub(super) struct Mentions<'a> {
    program: &'a Program,
    flow: &'a Flow,
    texts: Vec<Text<'a>>,
    /// The places that a string can reach once it is stored in the heap.
    from_heap: Nodes,
}

/// The places whose strings are compared with those of some other places.
struct Compared {
    partners: Nodes,
    has_heap: bool,
}

impl<'a> Mentions<'a> {
    pub(super) fn new(program: &'a Program, flow: &'a Flow, resources: &'a [ResourceFile<'a>]) -> Self {
        let is_rewritten = |item: Item| matches!(item, Item::Method(it) if spellings::restores_lambdas(program, it));
        let constants = flow.constants.iter().filter(|it| !is_rewritten(it.speller));
        let mut texts: Vec<Text<'a>> = constants
            .map(|it| Text { bytes: it.text.as_bytes(), node: it.node, speller: Speller::Item(it.speller) })
            .collect();
        for item in program.classes().iter().flat_map(|&class| program[class].members().chain([class.into()])) {
            let in_heap =
                |text: Symbol| Text { bytes: text.as_bytes(), node: Node::Heap, speller: Speller::Item(item) };
            texts.extend(strings_in_annotations(program, item).into_iter().map(in_heap));
        }
        let files = resources.iter().map(|it| (it.content, Speller::Resource(&it.path)));
        texts.extend(files.map(|(bytes, speller)| Text { bytes, node: Node::Heap, speller }));
        Self { program, flow, texts, from_heap: flow.reach([Node::Heap], true) }
    }

    fn describe(&self, speller: Speller<'_>) -> String {
        match speller {
            Speller::Item(item) => self.program.subject(item).to_string(),
            Speller::Resource(path) => path.to_owned(),
        }
    }

    /// What the names that come from `starts` may be compared with.
    fn compared_with(&self, starts: impl Iterator<Item = Node>, accepts: fn(Test) -> bool) -> Compared {
        let reached = self.flow.reach(starts, true);
        let mut partners = self.flow.partners_of(reached.iter().copied(), accepts);
        if is_stored(&reached) {
            // Programs copy settings in bulk, and that does not make each of their keys the name of a class.
            let stored = self.from_heap.iter().copied().filter(|node| !matches!(node, Node::Settings(_)));
            partners.extend(self.flow.partners_of(stored, accepts));
        }
        Compared { has_heap: !partners.is_disjoint(&self.from_heap), partners }
    }

    /// The classes that must stay because a text spells their whole names, each with words that complete "since".
    pub(super) fn of_classes(&self, moving: &IndexMap<ClassId, Type>) -> Vec<(ClassId, String)> {
        let (program, observable) = (self.program, Observable::of(self.program));
        let noticed =
            moving.keys().copied().filter(|&it| observable.lookup_elsewhere(it) || observable.name_as_text(it));
        let spellings = |class: ClassId| {
            let ty = program[class].ty();
            [(ty.internal_name(), class), (ty.binary_name().as_bytes(), class)]
        };
        let noticed: FxHashMap<&[u8], ClassId> = noticed.flat_map(spellings).collect();
        let with_any = self.compared_with(self.flow.names_of(None), |_| true);
        let mut with_literal: FxHashMap<ClassId, Compared> = FxHashMap::default();
        let mut reasons = IndexMap::new();
        for text in self.texts.iter().filter(|_| !noticed.is_empty()) {
            let mut reached = None;
            for class in words(text.bytes).flat_map(stems).filter_map(|stem| noticed.get(stem).copied()) {
                let reached = reached.get_or_insert_with(|| self.reach(text, true));
                let mut is_compared = || {
                    let names = || self.flow.names_of(Some(program[class].ty()));
                    let with_own = with_literal.entry(class).or_insert_with(|| self.compared_with(names(), |_| true));
                    with_any.meets(reached) || with_own.meets(reached)
                };
                let why = if observable.lookup_elsewhere(class) && is_stored(reached) {
                    "the JDK or a library may look up"
                } else if observable.name_as_text(class) && is_compared() {
                    "the program may compare with that of a class"
                } else {
                    continue;
                };
                reasons
                    .entry(class)
                    .or_insert_with(|| format!("{} spells its name, which {why}", self.describe(text.speller)));
            }
        }
        reasons.into_iter().collect()
    }

    /// The classes that must stay because their names may be tested for a constant beginning, such as their package.
    pub(super) fn of_prefixes(&self, moving: &IndexMap<ClassId, Type>) -> Vec<(ClassId, String)> {
        let program = self.program;
        let named = moving.keys().copied().filter(|&class| Observable::of(program).name_as_text(class));
        let named = SortedNames::of(named.map(|class| (program[class].ty(), class)));
        let for_start = self.compared_with(self.flow.names_of(None), |test| test == Test::Start);
        let for_part = self.compared_with(self.flow.names_of(None), |test| test != Test::Whole);
        let mut reasons = Vec::new();
        for text in self.texts.iter().filter(|it| it.node != Node::Heap) {
            // A regular expression escapes its dots, and may go on with `.*`.
            let plain: Vec<u8> = text.bytes.iter().copied().filter(|byte| !b"\\^".contains(byte)).collect();
            let word = plain.split(|byte| !is_in_name(byte)).next().unwrap_or_default();
            let prefix = if word.ends_with(b"..") { &word[..word.len() - 1] } else { word };
            let is_tested = || {
                let mut reached = self.reach(text, false);
                // Of all that is stored, only a package with its dot is taken for the start of a name.
                let is_listed = reached.remove(&Node::Heap) && prefix.ends_with(b".");
                let is_pattern = word.len() > prefix.len() || text.bytes.contains(&b'\\');
                for_part.meets(&reached) || is_listed && if is_pattern { for_part.has_heap } else { for_start.has_heap }
            };
            if prefix.contains(&b'.') && !named.starting_with(prefix).is_empty() && is_tested() {
                let speller = self.describe(text.speller);
                let why = format!("{speller} spells the start of its name, which the program may test for");
                reasons.extend(named.starting_with(prefix).iter().map(|&(_, class)| (class, why.clone())));
            }
        }
        reasons
    }

    /// The sites that may test a name for a text which only its old or its new form starts with. Each comes with the
    /// operands that may be names.
    pub(super) fn tests_of_names(&self, moving: &IndexMap<ClassId, Type>) -> Vec<(Site, Vec<Value>)> {
        let both_names = moving.iter().flat_map(|(&class, &new)| [(self.program[class].ty(), class), (new, class)]);
        let moved = SortedNames::of(both_names);
        let is_start = |word: &[u8]| {
            let with_dot = || if word.contains(&b'.') { word.to_vec() } else { [word, b"."].concat() };
            word.len() <= MAX_NAME_LENGTH && !moved.starting_with(&with_dot()).is_empty()
        };
        let spells_start =
            |text: &&Text<'_>| is_start(text.bytes) || words(text.bytes).any(|it| it.contains(&b'.') && is_start(it));
        let starts = self.flow.reach(self.texts.iter().filter(spells_start).map(|text| text.node), true);
        let names = self.flow.reach(self.flow.all_names(), true);
        let has = |reached: &Nodes, node: Node| {
            reached.contains(&node) || is_stored(reached) && self.from_heap.contains(&node)
        };
        let tests = self.flow.restorable.iter().filter(|&&(_, [text, start])| has(&names, text) && has(&starts, start));
        let as_name =
            |node: Node| if let Node::Value(_, value) = node { has(&names, node).then_some(value) } else { None };
        tests.map(|&(site, operands)| (site, operands.into_iter().filter_map(as_name).collect())).collect()
    }

    /// Those of `paths` that the JDK or a library may be asked for: by the path, by a folder, or as a resource bundle.
    pub(super) fn of_resources<'p>(&self, paths: impl Iterator<Item = &'p str>) -> IndexSet<&'p str> {
        let mut by_spelling: FxHashMap<Vec<u8>, Vec<&str>> = FxHashMap::default();
        for path in paths {
            let folders = path.match_indices('/').map(|(slash, _)| path[..=slash].to_owned());
            let bundle = path.strip_suffix(".properties").unwrap_or_default();
            let bases =
                bundle.match_indices('_').map(|(end, _)| &bundle[..end]).chain([bundle]).filter(|it| it.contains('/'));
            let spellings = folders.chain(bases.flat_map(|base| [base.to_owned(), base.replace('/', ".")]));
            // A space, say, ends a word.
            let word = words(path.as_bytes()).next().unwrap_or_default().to_vec();
            spellings
                .map(String::into_bytes)
                .chain([word])
                .for_each(|it| by_spelling.entry(it).or_default().push(path));
        }
        let mut sought = IndexSet::new();
        for text in self.texts.iter().filter(|_| !by_spelling.is_empty()) {
            let mut is_handed_out = None;
            for word in words(text.bytes) {
                let start = word.iter().take_while(|byte| b"./".contains(byte)).count();
                let may_be_folder = word.len() - start <= MAX_NAME_LENGTH && word.contains(&b'/');
                let folder = may_be_folder.then(|| [&word[start..], b"/"].concat());
                let spelled = by_spelling.get(&word[start..]).or_else(|| by_spelling.get(&folder?));
                if let Some(spelled) =
                    spelled.filter(|_| *is_handed_out.get_or_insert_with(|| self.is_handed_out(text)))
                {
                    sought.extend(spelled);
                }
            }
        }
        sought
    }

    fn is_handed_out(&self, text: &Text<'_>) -> bool {
        let reached = self.reach(text, true);
        reached.contains(&Node::Foreign) || is_stored(&reached) && self.from_heap.contains(&Node::Foreign)
    }

    fn reach(&self, text: &Text<'_>, in_parts: bool) -> Nodes {
        if text.node == Node::Heap { Nodes::from_iter([Node::Heap]) } else { self.flow.reach([text.node], in_parts) }
    }
}

/// Classes by their binary names.
struct SortedNames(Vec<(&'static [u8], ClassId)>);

impl SortedNames {
    fn of(classes: impl Iterator<Item = (Type, ClassId)>) -> Self {
        let mut names: Vec<_> = classes.map(|(ty, class)| (ty.binary_name().as_bytes(), class)).collect();
        names.sort_by_key(|it| it.0);
        Self(names)
    }

    fn starting_with(&self, prefix: &[u8]) -> &[(&'static [u8], ClassId)] {
        let from = &self.0[self.0.partition_point(|it| it.0 < prefix)..];
        &from[..from.partition_point(|it| it.0.starts_with(prefix))]
    }
}

impl Compared {
    fn meets(&self, reached: &Nodes) -> bool {
        self.has_heap && reached.contains(&Node::Heap) || !self.partners.is_disjoint(reached)
    }
}

fn is_in_name(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.' | b'/' | 0x80..)
}

fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| !is_in_name(byte)).filter(|word| !word.is_empty())
}

/// The class names that a word may have: `a.B` in `a.B.level`, and `a/B` in the `La/B` of a descriptor.
fn stems(word: &[u8]) -> impl Iterator<Item = &[u8]> {
    let before_dots = (0..word.len()).filter(|&end| word[end] == b'.').map(|end| &word[..end]);
    before_dots.chain([word]).chain(word.strip_prefix(b"L"))
}

/// The Kotlin compiler's annotations are left out: its metadata is rewritten, and the others only label stack frames.
fn strings_in_annotations(program: &Program, item: Item) -> Vec<Symbol> {
    let annotations = program.attributes_of(item).annotations.visible.iter();
    let others = annotations.filter(|it| !it.ty.internal_name().starts_with(b"kotlin/"));
    let mut pending: Vec<&ElementValue> = others.flat_map(|it| &it.elements).map(|(_, value)| value).collect();
    let mut strings = Vec::new();
    while let Some(value) = pending.pop() {
        match value {
            ElementValue::Constant(_, Constant::String(text)) => strings.push(*text),
            ElementValue::Annotation(inner) => pending.extend(inner.elements.iter().map(|(_, value)| value)),
            ElementValue::Array(values) => pending.extend(values),
            _ => {}
        }
    }
    strings
}
