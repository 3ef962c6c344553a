//! Names the fields and methods, so that constant pools need as few new entries as possible.
//!
//! Two families clash if they have one descriptor and some class inherits from holders of both; it is enough to look
//! at the leaves of the hierarchy. Families are named greedily, the most used first. Each takes the name, among those
//! that do not clash, which the pools that mention it already have most often: alone, or paired with its descriptor.
//!
//! Members may thus differ in their type or result alone, which the JVM allows. Reflection and serialization go by the
//! name, so the members that they can reach are told apart by name and parameters, as in Java.

use std::cmp::Reverse;

use jarpress_ir::entity::SecondaryMap;
use jarpress_names::{Proto, Symbol, Type};
use jarpress_program::{ClassId, Item, Lens, Program, Subtypes};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::Renamer;
use crate::applied::Applied;
use crate::classes::ClassNames;
use crate::families::{Families, Family};
use crate::names::Sequence;
use crate::survey::Survey;

/// How many of the shortest names are compared by cost. Beyond those, the first free name is taken.
const WEIGHED: usize = u64::BITS as usize;
/// The bytes of a `NameAndType` entry, and of a `Utf8` entry without its text.
const PAIR_SIZE: usize = 5;
const TEXT_HEADER_SIZE: usize = 3;

/// A class without subtypes, or a kind of lambda.
type Leaf = u32;

/// What two members must have in common for their names to matter to each other.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Field(Type),
    Method(Proto),
    AnyField,
    /// The parameters, with `void` as the result.
    Parameters(Proto),
}

impl Key {
    fn exact(program: &Program, member: Item) -> Self {
        match member {
            Item::Method(method) => Self::Method(program[method].proto()),
            Item::Field(field) => Self::Field(program[field].ty()),
            Item::Class(_) => unreachable!("a class is no member"),
        }
    }

    fn loose(self) -> Self {
        match self {
            Self::Field(_) | Self::AnyField => Self::AnyField,
            Self::Method(proto) | Self::Parameters(proto) => Self::Parameters(Proto::new(proto.params(), Type::VOID)),
        }
    }
}

/// A set of indices into the sequence of names.
#[derive(Default)]
struct NameSet(SmallVec<[u64; 1]>);

impl NameSet {
    fn insert(&mut self, index: usize) {
        self.0.resize(self.0.len().max(index / 64 + 1), 0);
        self.0[index / 64] |= 1 << (index % 64);
    }

    fn extend(&mut self, other: &Self) {
        self.0.resize(self.0.len().max(other.0.len()), 0);
        self.0.iter_mut().zip(&other.0).for_each(|(word, other)| *word |= other);
    }

    fn first_absent(&self) -> usize {
        let word = self.0.iter().take_while(|&&word| word == u64::MAX).count();
        64 * word + self.0.get(word).map_or(0, |bits| bits.trailing_ones() as usize)
    }
}

/// A family with all that its name depends on.
struct Candidate<'a> {
    family: &'a Family,
    keys: SmallVec<[Key; 1]>,
    leaves: Vec<Leaf>,
    /// The classes that declare it or refer to it, and whether they refer to it.
    users: Vec<(ClassId, bool)>,
    is_reflected: bool,
}

pub(crate) fn name(
    renamer: Renamer<'_>,
    program: &Program,
    survey: &Survey,
    families: &Families,
    class_names: &ClassNames,
    applied: &mut Applied,
    lens: &mut Lens,
) {
    let hierarchy = Hierarchy::new(program, families);
    let mut namer = Namer::new(Sequence::for_members(&renamer.surroundings.member_names));
    // The lens already has the new names of a library's members, and of the methods that override them.
    let fixed_name = |member: Item| lens.member_name(member).unwrap_or_else(|| program.name_of(member));
    namer.reserve_fixed_names(program, survey, families, &hierarchy, fixed_name);
    if renamer.surroundings.member_names.is_empty() {
        namer.note_pools(program, survey, class_names);
    } else {
        // The words of a dictionary are wanted, however long they are.
        namer.text_sizes.fill(TEXT_HEADER_SIZE);
    }
    for family in families.all.iter().filter(|family| family.fixed.is_some()) {
        applied.check_fixed(program, family, fixed_name(family.members[0]));
    }

    let mut candidates = candidates(program, survey, families, &hierarchy);
    let mut give = |family: &Family, name: Symbol| {
        for &member in &family.members {
            match member {
                Item::Field(field) => lens.rename_field(field, name),
                Item::Method(method) => lens.rename_method(method, name),
                Item::Class(_) => {}
            }
        }
    };
    candidates.retain(|candidate| {
        let Some(name) = applied.family(program, candidate.family) else { return true };
        let is_free = namer.claim(candidate, name);
        if is_free {
            give(candidate.family, name);
        } else {
            applied.refuse(program, candidate.family.members[0], name, "another member has it");
        }
        !is_free
    });
    candidates.sort_by_key(|candidate| (!candidate.is_reflected, Reverse(candidate.users.len())));
    for candidate in &candidates {
        give(candidate.family, namer.choose(candidate));
    }
}

fn candidates<'a>(
    program: &Program,
    survey: &Survey,
    families: &'a Families,
    hierarchy: &Hierarchy,
) -> Vec<Candidate<'a>> {
    let mut referrers: FxHashMap<Item, Vec<ClassId>> = FxHashMap::default();
    for (class, uses) in &survey.classes {
        for used in uses.members.iter().filter(|used| !program.is_library(used.member)) {
            referrers.entry(used.member).or_default().push(*class);
        }
    }
    let describe = |family: &'a Family| {
        let (mut keys, mut leaves, mut users) = (SmallVec::new(), Vec::new(), Vec::new());
        for &member in &family.members {
            let (key, holder) = (Key::exact(program, member), program.holder_of(member));
            if !keys.contains(&key) {
                keys.push(key);
            }
            leaves.extend(&hierarchy.leaves_below[holder]);
            users.extend(referrers.get(&member).into_iter().flatten().map(|&class| (class, true)));
            users.push((holder, false));
        }
        leaves.sort_unstable();
        leaves.dedup();
        users.sort_unstable_by_key(|&(class, refers)| (class, !refers));
        users.dedup_by_key(|&mut (class, _)| class);
        let is_reflected = family.members.iter().any(|&it| program.pins.keeps_shape(it) || program.pins.is_kept(it));
        Candidate { family, keys, leaves, users, is_reflected }
    };
    families.all.iter().filter(|family| family.fixed.is_none()).map(describe).collect()
}

struct Hierarchy {
    /// For library classes too.
    leaves_below: SecondaryMap<ClassId, Vec<Leaf>>,
    /// The library classes that have leaves.
    libraries: Vec<ClassId>,
}

impl Hierarchy {
    fn new(program: &Program, families: &Families) -> Self {
        let subtypes = Subtypes::compute(program);
        let classes = program.classes().iter().filter(|&&class| subtypes.direct(class).is_empty());
        let leaves = classes.map(std::slice::from_ref).chain(families.intersections.iter().map(Vec::as_slice));
        let mut hierarchy = Self { leaves_below: SecondaryMap::new(), libraries: Vec::new() };
        for (leaf, types) in (0..).zip(leaves) {
            for ancestor in types.iter().flat_map(|&class| program.ancestors(class)) {
                if program[ancestor].is_library() && hierarchy.leaves_below[ancestor].is_empty() {
                    hierarchy.libraries.push(ancestor);
                }
                hierarchy.leaves_below[ancestor].push(leaf);
            }
        }
        hierarchy
    }
}

/// The leaves that have a member, in order, and its loose key if that is known.
type Reservation<'a> = (&'a [Leaf], Option<Key>);

struct Namer<'a> {
    sequence: Sequence<'a>,
    /// The names from the sequence that have been given.
    given: FxHashMap<(Leaf, Key), NameSet>,
    /// The names that were not ours to choose.
    reserved: FxHashMap<Symbol, Vec<Reservation<'a>>>,
    /// The names that a mapping asked for.
    claimed: FxHashSet<(Symbol, Leaf, Key)>,
    /// Which of the weighed names each pool has, and which it has paired with each descriptor.
    texts: SecondaryMap<ClassId, u64>,
    pairs: FxHashMap<(ClassId, Key), u64>,
    text_sizes: [usize; WEIGHED],
}

impl<'a> Namer<'a> {
    fn new(mut sequence: Sequence<'a>) -> Self {
        Self {
            text_sizes: std::array::from_fn(|index| TEXT_HEADER_SIZE + sequence.get(index).as_bytes().len()),
            sequence,
            given: FxHashMap::default(),
            reserved: FxHashMap::default(),
            claimed: FxHashSet::default(),
            texts: SecondaryMap::new(),
            pairs: FxHashMap::default(),
        }
    }

    fn reserve_fixed_names(
        &mut self,
        program: &Program,
        survey: &Survey,
        families: &Families,
        hierarchy: &'a Hierarchy,
        fixed_name: impl Fn(Item) -> Symbol,
    ) {
        let own = families.all.iter().filter(|family| family.fixed.is_some()).flat_map(|it| it.members.iter().copied());
        for member in own.chain(hierarchy.libraries.iter().flat_map(|&class| program[class].members())) {
            let place =
                (&hierarchy.leaves_below[program.holder_of(member)][..], Some(Key::exact(program, member).loose()));
            self.reserved.entry(fixed_name(member)).or_default().push(place);
        }
        // A reference that does not resolve must not start to.
        for &(holder, name) in survey.classes.iter().flat_map(|(_, uses)| &uses.unresolved) {
            let place = program.input_class(holder).map(|class| (&hierarchy.leaves_below[class][..], None));
            self.reserved.entry(name).or_default().extend(place);
        }
    }

    /// Finds the weighed names that pools have for other reasons: as attributes, classes, descriptors and strings.
    fn note_pools(&mut self, program: &Program, survey: &Survey, class_names: &ClassNames) {
        let bits: FxHashMap<&[u8], u64> = (0..WEIGHED).map(|it| (self.sequence.get(it).as_bytes(), 1 << it)).collect();
        for (class, uses) in &survey.classes {
            let data = &program[*class];
            let has_code = data.methods().any(|method| !program[method].is_abstract());
            let holders = uses.members.iter().map(|used| used.holder).chain(data.supertypes()).chain([data.ty()]);
            let fields = uses
                .members
                .iter()
                .filter_map(|it| if let Item::Field(field) = it.member { Some(field) } else { None });
            let texts = (holders.filter_map(|ty| Some(class_names[program.input_class(ty)?]?.internal_name())))
                .chain(fields.chain(data.fields()).map(|field| program[field].ty().descriptor()))
                .chain(uses.strings.iter().map(|text| text.as_bytes()))
                .chain(has_code.then_some(&b"Code"[..]));
            self.texts[*class] =
                texts.filter(|text| text.len() <= 4).filter_map(|text| bits.get(text)).fold(0, |all, bit| all | bit);
        }
    }

    fn is_reserved(&self, candidate: &Candidate<'_>, name: Symbol) -> bool {
        let clashes = |&(leaves, key): &Reservation<'_>| {
            key.is_none_or(|key| candidate.keys.iter().any(|own| own.loose() == key))
                && candidate.leaves.iter().any(|leaf| leaves.binary_search(leaf).is_ok())
        };
        self.reserved.get(&name).is_some_and(|places| places.iter().any(clashes))
            || (!self.claimed.is_empty()
                && candidate.rivals().any(|(leaf, key)| self.claimed.contains(&(name, leaf, key))))
    }

    /// Takes a name that a mapping asks for, unless it clashes.
    fn claim(&mut self, candidate: &Candidate<'_>, name: Symbol) -> bool {
        let is_free = !self.is_reserved(candidate, name);
        self.claimed.extend(candidate.places().filter(|_| is_free).map(|(leaf, key)| (name, leaf, key)));
        is_free
    }

    fn choose(&mut self, candidate: &Candidate<'_>) -> Symbol {
        let mut excluded = NameSet::default();
        candidate.rivals().filter_map(|place| self.given.get(&place)).for_each(|names| excluded.extend(names));
        let costs = self.costs(candidate);
        let (index, name) = loop {
            let excluded_bits = excluded.0.first().copied().unwrap_or(0);
            let cheapest =
                (0..WEIGHED).filter(|index| excluded_bits >> index & 1 == 0).min_by_key(|&index| costs[index]);
            let index = cheapest.unwrap_or_else(|| excluded.first_absent());
            let name = self.sequence.get(index);
            if !self.is_reserved(candidate, name) {
                break (index, name);
            }
            excluded.insert(index);
        };
        candidate.places().for_each(|place| self.given.entry(place).or_default().insert(index));
        for &(class, refers) in candidate.users.iter().filter(|_| index < WEIGHED) {
            self.texts[class] |= 1 << index;
            if refers {
                *self.pairs.entry((class, candidate.keys[0])).or_default() |= 1 << index;
            }
        }
        name
    }

    /// The bytes that each of the weighed names would add to all pools.
    fn costs(&self, candidate: &Candidate<'_>) -> [usize; WEIGHED] {
        let mut costs = self.text_sizes.map(|size| (size + PAIR_SIZE) * candidate.users.len());
        for &(class, refers) in &candidate.users {
            let pairs = self.pairs.get(&(class, candidate.keys[0])).filter(|_| refers).copied().unwrap_or(0);
            let mut texts = self.texts[class];
            while texts != 0 {
                let index = texts.trailing_zeros() as usize;
                costs[index] -= self.text_sizes[index] + if pairs >> index & 1 == 1 { PAIR_SIZE } else { 0 };
                texts &= texts - 1;
            }
        }
        costs
    }
}

impl Candidate<'_> {
    /// Everywhere that its name must be free. `getDeclaredField` cannot tell two fields apart by their types, so no field
    /// may take the name of a reflected one.
    fn rivals(&self) -> impl Iterator<Item = (Leaf, Key)> {
        let is_field = matches!(self.keys[0], Key::Field(_));
        self.places().chain(self.leaves.iter().filter(move |_| is_field).map(|&leaf| (leaf, Key::AnyField)))
    }

    /// Everywhere that its name must be unique.
    fn places(&self) -> impl Iterator<Item = (Leaf, Key)> {
        let loose = self.keys.iter().filter(|_| self.is_reflected).map(|key| key.loose());
        self.keys.iter().copied().chain(loose).flat_map(|key| self.leaves.iter().map(move |&leaf| (leaf, key)))
    }
}
