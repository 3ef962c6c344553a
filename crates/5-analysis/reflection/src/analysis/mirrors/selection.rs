//! The members that a look-up or a listing finds in a class.

use indexmap::IndexMap;
use jarpress_classfile::Visibility;
use jarpress_names::{Symbol, Type};
use jarpress_program::{ClassId, Item, MethodId, Program, Seen};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::Analysis;
use crate::jdk::{Row, classes_with_row};
use crate::sort::Kinds;
use crate::terms::{Effect, Origin, Relation, Scope, Selector, SetId};
use crate::text::Pattern;

impl Selector {
    pub(crate) fn all(kind: Kinds, scope: Scope) -> Self {
        Self { kind, scope, name: Pattern::any(), params: None, is_list: false, has_lost_name: false }
    }

    pub(super) fn is_by_name(&self) -> bool {
        self.name.is_exact()
    }

    pub(super) fn inherits(&self) -> bool {
        matches!(self.scope, Scope::Public | Scope::Any) && self.kind != Kinds::CONSTRUCTOR
    }

    fn accepts(&self, program: &Program, member: Item) -> bool {
        let fits = |params: &[Option<Type>], actual: &[Type]| {
            params.len() == actual.len()
                && params.iter().zip(actual).all(|(param, ty)| param.is_none_or(|it| it == *ty))
        };
        match member {
            Item::Field(field) => self.kind.contains(Kinds::FIELD) && self.name.matches_name(program[field].name()),
            Item::Method(method) => {
                self.name.matches_name(program[method].name())
                    && self.kind.intersects(Kinds::of_item(program, member))
                    && self.params.as_ref().is_none_or(|params| fits(params, program[method].proto().params()))
            }
            Item::Class(_) => true,
        }
    }
}

/// The members of the input by their names. It is made when a large set first needs it.
#[derive(Default)]
pub(super) struct MemberIndex {
    by_name: IndexMap<Symbol, Vec<Item>, FxBuildHasher>,
    by_pattern: FxHashMap<Pattern, Vec<Item>>,
}

impl MemberIndex {
    fn matching(&mut self, program: &Program, pattern: Pattern) -> &[Item] {
        if self.by_name.is_empty() {
            let fields = program.fields().map(|field| (program[field].name(), Item::from(field)));
            let methods = program.methods().map(|method| (program[method].name(), method.into()));
            fields.chain(methods).for_each(|(name, member)| self.by_name.entry(name).or_default().push(member));
        }
        match pattern.exact() {
            Some(name) => self.by_name.get(&name).map_or(&[], Vec::as_slice),
            None => self.by_pattern.entry(pattern).or_insert_with(|| {
                let matching = self.by_name.iter().filter(|&(&name, _)| pattern.matches_name(name));
                matching.flat_map(|(_, members)| members).copied().collect()
            }),
        }
    }
}

impl Analysis<'_> {
    /// For an effect that selects by a name or an annotation: the items of a set that it can do anything with, if finding
    /// those is cheaper than trying `count` items.
    pub(super) fn candidates(&mut self, effect: Effect, set: SetId, count: usize) -> Option<Vec<Item>> {
        let (program, items) = (self.program, &self.sets.all[set].items);
        if let Effect::ReadAnnotations(Some(ty)) = effect {
            let bearers = Some(self.annotations.bearers_of(program, ty)).filter(|bearers| bearers.len() < 4 * count)?;
            return Some(bearers.iter().copied().filter(|&it| items.contains(it)).collect());
        }
        let Effect::Derive(Relation::Select(index), _) = effect else { return None };
        let &Selector { name, scope, .. } = &self.sets.selectors[index as usize];
        if name.is_any() || (scope == Scope::Given && self.sets.kinds(set) == Kinds::CLASS) {
            return None;
        }
        let members = Some(self.sets.members.matching(program, name)).filter(|members| members.len() < 4 * count)?;
        let candidates =
            members.iter().map(|&it| if scope == Scope::Given { it } else { program.holder_of(it).into() });
        let of_jdk =
            name.exact().into_iter().flat_map(classes_with_row).filter_map(|ty| program.class(ty)).map(Item::from);
        Some(candidates.chain(of_jdk).filter(|&it| items.contains(it)).collect())
    }

    /// Adds to the set `to` the members that an item declares, or the item itself if it is a member already.
    pub(super) fn select(&mut self, index: usize, item: Item, to: SetId, site: Option<MethodId>) {
        let (program, selector) = (self.program, &self.sets.selectors[index]);
        let Selector { kind, scope, has_lost_name, is_list, .. } = *selector;
        let is_lost = self.sets.origin(to) == Origin::Lost;
        let members = match (item, scope) {
            (_, Scope::Given) => SmallVec::from_iter(selector.accepts(program, item).then_some(item)),
            (Item::Class(class), _) => declared(program, selector, class),
            _ => return,
        };
        if let (Item::Class(class), false) = (item, program.is_library(item) || scope == Scope::Given) {
            // If merging moved a member down from a supertype, the look-up would find what it did not find before.
            let moves = |ancestor: ClassId| is_list || !declared(program, selector, ancestor).is_empty();
            let ancestors = program.ancestors(class).skip(1).filter(|&it| !program[it].is_library());
            let is_exact = scope == Scope::Declared && !is_lost && kind != Kinds::CONSTRUCTOR;
            let is_new_list = is_list && !self.seen(class).contains(Seen::MEMBERS);
            let apart: Vec<ClassId> =
                if is_exact || is_new_list { ancestors.filter(|&it| moves(it)).collect() } else { Vec::new() };
            apart.into_iter().for_each(|ancestor| self.see(ancestor, Seen::FOUND, site));
            self.see(class, if is_list { Seen::MEMBERS } else { Seen::empty() }, site);
        }
        for member in members {
            if scope == Scope::Public && program.flags_of(member).visibility() != Visibility::Public {
                self.see(member, Seen::MODIFIERS, site);
            } else if is_lost && has_lost_name && !matches!(member, Item::Class(_)) {
                self.add_if_carried(member, to);
            } else {
                self.sets.add(to, member);
            }
        }
    }
}

/// Of a library's members, only a reflective method that is asked for by its name leads back to the program.
fn declared(program: &Program, selector: &Selector, class: ClassId) -> SmallVec<[Item; 8]> {
    let data = &program[class];
    let fields = data.fields().take(if selector.kind == Kinds::FIELD && !data.is_library() { usize::MAX } else { 0 });
    let has_methods = selector.kind != Kinds::FIELD && (!data.is_library() || selector.is_by_name());
    let methods = data.methods().take(if has_methods { usize::MAX } else { 0 });
    let members = fields.map(Item::from).chain(methods.map(Item::from)).filter(|&it| selector.accepts(program, it));
    members
        .filter(|&it| !data.is_library() || matches!(it, Item::Method(it) if Row::of(program, it).is_reflective()))
        .collect()
}
