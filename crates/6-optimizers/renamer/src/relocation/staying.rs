//! Finds the classes that cannot be moved, because something that we cannot change knows them by name.

use indexmap::{IndexMap, IndexSet};
use jarpress_classfile::Flags;
use jarpress_names::{Symbol, Type};
use jarpress_program::{Bodies, ClassId, Item, MethodId, Program};
use jarpress_reflection::Observable;
use rustc_hash::{FxHashMap, FxHashSet};

use super::mentions::Mentions;
use super::old_names::Site;
use crate::access::Needs;
use crate::families::Families;
use crate::spellings::{self, Sense, Spelling};
use crate::survey::{MemberUse, Survey};
use crate::union_find::UnionFind;

/// What is known of a program before it is relocated.
pub(super) struct Evidence<'a> {
    pub(super) survey: &'a Survey,
    pub(super) families: &'a Families,
    pub(super) needs: &'a Needs,
    pub(super) mentions: &'a Mentions<'a>,
    /// The comparisons that will be given old names.
    pub(super) restored: &'a FxHashSet<Site>,
    pub(super) unmovable: &'a [(ClassId, &'a str)],
}

/// Classes, each with words that complete "since".
type Reasons = Vec<(ClassId, String)>;

impl Evidence<'_> {
    /// Takes the classes that must stay out of `moving`, and returns them.
    pub(super) fn hold_back(
        &self,
        program: &Program,
        bodies: &Bodies,
        moving: &mut IndexMap<ClassId, Type>,
    ) -> Reasons {
        let mut reasons = bound_natively(program);
        reasons.extend(self.unmovable.iter().map(|&(class, why)| (class, why.to_owned())));
        let in_library = program.classes().iter().filter(|&&class| program[class].is_also_in_library());
        reasons.extend(in_library.map(|&class| (class, "a library has a class of the same name".into())));
        let why = "it needs access to a class of its package that is not in the input";
        reasons.extend(self.needs.stuck.iter().map(|&class| (class, why.into())));
        reasons.extend(self.known_to_libraries(program));
        reasons.extend(self.mentions.of_classes(moving));
        reasons.extend(self.mentions.of_prefixes(moving));

        let mut prefixes = Vec::new();
        for (Spelling { text, is_hashed, .. }, method) in self.compared_constants(program, bodies) {
            match class_spelled(program, text.as_bytes()) {
                Some(class) if is_hashed => {
                    reasons.push((class, format!("{} switches on its name", program.subject(method))))
                }
                None if text != Symbol::EMPTY => prefixes.push((text, method)),
                _ => {}
            }
        }
        let mut stayed = Vec::new();
        // A class that stays may split what a prefix matches, so that more have to stay.
        loop {
            stayed.extend(self.hold_with_ties(program, reasons, moving));
            reasons = split_by(program, &prefixes, moving);
            if reasons.is_empty() {
                return stayed;
            }
        }
    }

    /// One class that stays holds back all that are tied to it.
    fn hold_with_ties(&self, program: &Program, reasons: Reasons, moving: &mut IndexMap<ClassId, Type>) -> Reasons {
        let mut groups = UnionFind::new();
        self.ties(program).for_each(|(a, b)| groups.join(a, b));
        let mut own_reasons: FxHashMap<ClassId, String> = FxHashMap::default();
        reasons.into_iter().for_each(|(class, why)| _ = own_reasons.entry(class).or_insert(why));
        let mut anchors: FxHashMap<ClassId, ClassId> = FxHashMap::default();
        for &class in program.classes().iter().filter(|it| own_reasons.contains_key(it) || !moving.contains_key(*it)) {
            anchors.entry(groups.find(class)).or_insert(class);
        }
        let mut stayed = Vec::new();
        moving.retain(|&class, _| {
            let Some(&anchor) = anchors.get(&groups.find(class)) else { return true };
            let tied = || format!("it has to be in the same package as {}", program.subject(anchor));
            stayed.push((class, own_reasons.remove(&class).unwrap_or_else(tied)));
            false
        });
        stayed
    }

    /// The constants that go straight into a comparison with a name from reflection.
    fn compared_constants(&self, program: &Program, bodies: &Bodies) -> Vec<(Spelling, MethodId)> {
        let gives_name = |used: &MemberUse| matches!(used.member, Item::Method(it) if spellings::gives_name(program[it].reference()));
        let askers = self.survey.classes.iter().filter(|(_, uses)| uses.members.iter().any(gives_name));
        let mut compared = Vec::new();
        for method in askers.flat_map(|(class, _)| program[*class].methods()) {
            let found =
                spellings::with_function(program, bodies, method, |function| spellings::find(program, function));
            compared
                .extend(found.into_iter().flatten().filter(|it| it.sense == Sense::Compared).map(|it| (it, method)));
        }
        compared.retain(|&(Spelling { call, .. }, method)| !self.restored.contains(&Site { method, call }));
        compared
    }

    /// A library links against the classes in its descriptors and against its supertypes, and it is not rewritten.
    fn known_to_libraries(&self, program: &Program) -> Reasons {
        let used = self.survey.classes.iter().flat_map(|(_, uses)| {
            let classes = uses.classes.iter().filter_map(|&ty| program.class(ty)).map(Item::from);
            uses.members.iter().map(|used| used.member).chain(classes)
        });
        let overridden = self.families.all.iter().flat_map(|family| &family.overridden).map(|&it| Item::from(it));
        let is_of_library = |&item: &Item| program.is_library(item) && !program[program.holder_of(item)].is_in_jdk();
        let mut reasons = Vec::new();
        for item in used.chain(overridden).filter(is_of_library).collect::<IndexSet<Item>>() {
            let types: Vec<Type> = match item {
                Item::Class(class) => program.ancestors(class).map(|it| program[it].ty()).collect(),
                Item::Field(field) => vec![program[field].ty()],
                Item::Method(method) => program[method].proto().types().collect(),
            };
            let known = types.into_iter().filter_map(|ty| program.input_class(ty.element()));
            reasons.extend(known.map(|class| (class, format!("a library names it, in {}", program.subject(item)))));
        }
        reasons
    }

    /// The pairs of classes that have to share a package.
    fn ties<'a>(&'a self, program: &'a Program) -> impl Iterator<Item = (ClassId, ClassId)> {
        let of_class = |&class: &ClassId| {
            let outer = program.outer_class(class).filter(|&it| program.share_package(class, it));
            outer.into_iter().chain(program[class].variants().iter().copied()).map(move |other| (class, other))
        };
        // Making such a method public would change which methods override it.
        let overrides =
            self.families.package_overrides.iter().map(|&(a, b)| (program[a].holder(), program[b].holder()));
        self.needs.ties.iter().copied().chain(program.classes().iter().flat_map(of_class)).chain(overrides)
    }
}

/// No one text can stand for a prefix that matches both classes that move and classes that stay. Only the classes count
/// whose names reflection may read.
fn split_by(program: &Program, prefixes: &[(Symbol, MethodId)], moving: &IndexMap<ClassId, Type>) -> Reasons {
    let named = program.classes().iter().copied().filter(|&class| Observable::of(program).name(class));
    let named: Vec<(ClassId, &[u8])> =
        named.map(|class| (class, program[class].ty().binary_name().as_bytes())).collect();
    let mut reasons = Vec::new();
    for &(prefix, method) in prefixes {
        let matching = named.iter().filter(|(_, name)| name.starts_with(prefix.as_bytes())).map(|it| it.0);
        let (moved, staying): (Vec<ClassId>, Vec<ClassId>) = matching.partition(|class| moving.contains_key(class));
        let Some(&other) = staying.first() else { continue };
        let why =
            format!("{} tests for the prefix that it shares with {}", program.subject(method), program.subject(other));
        reasons.extend(moved.into_iter().map(|class| (class, why.clone())));
    }
    reasons
}

/// JNI binds a method by the names of its class and of its parameters' classes.
fn bound_natively(program: &Program) -> Reasons {
    let natives: Vec<_> = program.methods().filter(|&method| program[method].flags.contains(Flags::NATIVE)).collect();
    let mut reasons: Reasons =
        natives.iter().map(|&it| (program[it].holder(), "it has native methods".into())).collect();
    let in_descriptors = natives.iter().flat_map(|&method| program[method].proto().types());
    let sought = program.classes().iter().copied().filter(|&class| Observable::of(program).native_lookup(class));
    let known = in_descriptors.filter_map(|ty| program.input_class(ty.element())).chain(sought);
    reasons.extend(known.map(|class| (class, "native code may know it by its name".into())));
    reasons
}

/// The class whose binary name, internal name or descriptor a text is.
fn class_spelled(program: &Program, text: &[u8]) -> Option<ClassId> {
    let internal: Vec<u8> = text.iter().map(|&byte| if byte == b'.' { b'/' } else { byte }).collect();
    program.input_class(Type::from_descriptor(&internal).or_else(|_| Type::from_internal_name(&internal)).ok()?)
}
