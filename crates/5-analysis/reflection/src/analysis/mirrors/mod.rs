//! Sets of classes and members, which grow as the analysis goes on, and the operations that reflection applies to them.
//!
//! A variable holds a few sets, not their items, so `Object.getClass()` costs the graph no more than a class literal.
//! Each set is a *root*, or is derived from one by a relation such as "the supertypes of". A root has one derived set
//! for each relation, however many steps lead there. That is why a recursive walk over types terminates.

mod annotations;
mod effects;
mod items;
mod relations;
mod selection;

use std::collections::VecDeque;
use std::mem::{Discriminant, discriminant};
use std::ops::Range;

use indexmap::IndexSet;
use jarpress_ir::entity::PrimaryMap;
use jarpress_names::Type;
use jarpress_program::{Item, MethodId, Seen};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

pub(crate) use self::annotations::{Annotations, annotations_in_file, annotations_of};
use self::items::{ItemBits, Items, LARGE};
pub(crate) use self::relations::has_variable;
use self::selection::MemberIndex;
use crate::Analysis;
use crate::sort::Kinds;
use crate::terms::{
    Effect, NodeId, Operation, OperationId, Origin, Relation, Rule, Selector, SetId, Source, Value, Yield,
};

/// How many items a union may have.
const MAX_UNION: usize = 512;

struct Set {
    root: SetId,
    origin: Origin,
    kinds: Kinds,
    items: Items,
    effects: Vec<(Effect, Option<MethodId>)>,
    /// So many items have met so many effects.
    done: (usize, usize),
    is_queued: bool,
}

pub(crate) struct Sets {
    all: PrimaryMap<SetId, Set>,
    queue: VecDeque<SetId>,
    operations: PrimaryMap<OperationId, Operation>,
    selectors: IndexSet<Selector, FxBuildHasher>,
    affected: FxHashSet<(SetId, Effect)>,
    /// The items of large sets that have met an effect, which most would otherwise do in several sets. What an effect
    /// does also depends on the set's origin, and on whether it is [`SetId::CARRIED`].
    met: FxHashMap<(Effect, Discriminant<Origin>, bool), ItemBits>,
    derived: FxHashMap<(SetId, Relation, Kinds), SetId>,
    literals: FxHashMap<Type, SetId>,
    instances: FxHashMap<Type, SetId>,
    subtypes: FxHashMap<Type, SetId>,
    unions: FxHashMap<SetId, NodeId>,
    members: MemberIndex,
    outside_sites: FxHashMap<SetId, MethodId>,
    has_escaped_outside: bool,
    /// For a root, the types that its classes are cast to or tested for.
    bounds: FxHashMap<SetId, SetId>,
}

impl Default for Sets {
    fn default() -> Self {
        let mut sets = Self {
            all: PrimaryMap::new(),
            queue: VecDeque::new(),
            operations: PrimaryMap::new(),
            selectors: IndexSet::default(),
            affected: FxHashSet::default(),
            met: FxHashMap::default(),
            derived: FxHashMap::default(),
            literals: FxHashMap::default(),
            instances: FxHashMap::default(),
            subtypes: FxHashMap::default(),
            unions: FxHashMap::default(),
            members: MemberIndex::default(),
            outside_sites: FxHashMap::default(),
            has_escaped_outside: false,
            bounds: FxHashMap::default(),
        };
        (0..SetId::COUNT).for_each(|_| _ = sets.root(Origin::Lost));
        SetId::escaped(Kinds::all()).zip(Kinds::all()).for_each(|(set, kind)| sets.all[set].kinds = kind);
        sets.all[SetId::PROXIED].kinds = Kinds::METHOD;
        sets
    }
}

impl Sets {
    pub(crate) fn root(&mut self, origin: Origin) -> SetId {
        let (root, items) = (self.all.next_key(), Items::default());
        self.all.push(Set {
            root,
            origin,
            kinds: Kinds::CLASS,
            items,
            effects: Vec::new(),
            done: (0, 0),
            is_queued: false,
        })
    }

    pub(crate) fn union(&mut self, kinds: Kinds, node: NodeId) -> SetId {
        let set = self.root(Origin::Union);
        self.unions.insert(set, node);
        self.all[set].kinds = kinds;
        set
    }

    pub(crate) fn kinds(&self, set: SetId) -> Kinds {
        self.all[set].kinds
    }

    pub(crate) fn origin(&self, set: SetId) -> Origin {
        self.all[set].origin
    }

    pub(crate) fn contains(&self, set: SetId, item: impl Into<Item>) -> bool {
        self.all[set].items.contains(item.into())
    }

    pub(crate) fn items(&self, set: SetId) -> impl Iterator<Item = Item> {
        self.all[set].items.in_order.iter().copied()
    }

    pub(crate) fn has_literal(&self, ty: Type) -> bool {
        self.literals.contains_key(&ty)
    }

    pub(crate) fn add(&mut self, set: SetId, item: impl Into<Item>) {
        if self.all[set].items.insert(item.into()) {
            self.enqueue(set);
        }
    }

    pub(crate) fn select(&mut self, selector: Selector) -> Relation {
        Relation::Select(self.selectors.insert_full(selector).0 as u32)
    }

    /// Whether anything is done with the items of a set.
    pub(crate) fn is_used(&self, set: SetId) -> bool {
        !self.all[set].effects.is_empty()
    }

    /// Adds an instantiated class to the set of the instances of one of its supertypes, if there is one.
    pub(crate) fn add_instance(&mut self, supertype: Type, class: Item) {
        self.instances.get(&supertype).copied().into_iter().for_each(|set| self.add(set, class));
    }

    fn enqueue(&mut self, set: SetId) {
        if self.is_used(set) && !std::mem::replace(&mut self.all[set].is_queued, true) {
            self.queue.push_back(set);
        }
    }
}

impl Analysis<'_> {
    /// The set of one class, which stands for its arrays too. `None` for a primitive or a missing class.
    pub(crate) fn literal(&mut self, ty: Type) -> Option<SetId> {
        let (class, sets) = (self.program.class(ty.element())?, &mut self.sets);
        Some(sets.literals.get(&ty.element()).copied().unwrap_or_else(|| {
            let set = sets.root(Origin::Constant(ty.element()));
            sets.add(set, class);
            sets.literals.insert(ty.element(), set);
            set
        }))
    }

    /// The class, if a source is a class literal.
    pub(crate) fn literal_in(&self, source: Source) -> Option<Type> {
        let Source::Value(Value::Mirror(set)) = source else { return None };
        if let Origin::Constant(ty) = self.sets.origin(set) { Some(ty) } else { None }
    }

    /// The program's classes that have instances of this type.
    pub(crate) fn classes_of_instances(&mut self, ty: Type) -> Option<SetId> {
        if ty == Type::OBJECT {
            return Some(SetId::INSTANTIATED);
        }
        self.sets.instances.get(&ty).copied().or_else(|| {
            let subtypes = self.subtypes_of(self.program.class(ty)?);
            let set = (!subtypes.is_empty()).then(|| self.sets.root(Origin::Bounded))?;
            for &class in subtypes.iter() {
                if self.sets.contains(SetId::INSTANTIATED, class) {
                    self.sets.add(set, class);
                }
            }
            self.sets.instances.insert(ty, set);
            Some(set)
        })
    }

    /// All of the program's classes at or below a type.
    pub(crate) fn subtypes_set(&mut self, ty: Type) -> Option<SetId> {
        self.sets.subtypes.get(&ty).copied().or_else(|| {
            let (subtypes, set) = (self.subtypes_of(self.program.class(ty)?), self.sets.root(Origin::Bounded));
            subtypes.iter().for_each(|&class| self.sets.add(set, class));
            self.sets.subtypes.insert(ty, set);
            Some(set)
        })
    }

    /// Applies an effect to each item that is in a set, now or later.
    pub(crate) fn affect(&mut self, set: SetId, effect: Effect, site: Option<MethodId>) {
        if self.sets.affected.insert((set, effect)) {
            self.sets.all[set].effects.push((effect, site));
            self.sets.enqueue(set);
        }
    }

    pub(crate) fn derive(&mut self, set: SetId, relation: Relation, site: Option<MethodId>) -> SetId {
        let set = match relation {
            Relation::Select(index) if self.sets.selectors[index as usize].inherits() => {
                self.derive(set, Relation::Ancestry, site)
            }
            _ => set,
        };
        let Set { root, origin, kinds, .. } = self.sets.all[set];
        let kinds = relation.kinds(kinds, |index| self.sets.selectors[index as usize].kind);
        // All escaped items share one root, whatever their kind.
        let root = if root.as_u32() < SetId::INSTANTIATED.as_u32() { SetId::ESCAPED } else { root };
        let derived = *self.sets.derived.entry((root, relation, kinds)).or_insert_with(|| {
            let items = Items::default();
            self.sets.all.push(Set { root, origin, kinds, items, effects: Vec::new(), done: (0, 0), is_queued: false })
        });
        self.affect(set, Effect::Derive(relation, derived), site);
        derived
    }

    pub(crate) fn add_escaped(&mut self, item: Item) {
        SetId::escaped(Kinds::of_item(self.program, item)).for_each(|escaped| self.sets.add(escaped, item));
    }

    pub(crate) fn let_escape(&mut self, set: SetId) {
        SetId::escaped(self.sets.kinds(set)).for_each(|escaped| self.include(set, escaped));
    }

    /// Makes a set a part of a root.
    pub(crate) fn include(&mut self, part: SetId, whole: SetId) {
        if part == whole || self.sets.affected.contains(&(part, Effect::AddTo(whole))) {
            return;
        }
        self.affect(part, Effect::AddTo(whole), None);
        if matches!(self.sets.origin(part), Origin::Outside | Origin::Union) {
            // If the class of an external name escapes, it has the same bounds as all others that do. So they share one
            // set.
            let from = self.bounds_of(whole);
            let to = if whole == SetId::ESCAPED { self.escaped_outside(part) } else { Some(self.bounds_of(part)) };
            to.into_iter().for_each(|to| self.affect(from, Effect::AddTo(to), None));
        }
    }

    /// The set that collects the bounds of escaped classes, if one of them may have been loaded by an external name.
    fn escaped_outside(&mut self, part: SetId) -> Option<SetId> {
        let Some(&site) = self.sets.outside_sites.get(&self.sets.all[part].root) else {
            return Some(self.bounds_of(part));
        };
        if std::mem::replace(&mut self.sets.has_escaped_outside, true) {
            return None;
        }
        let escaping = self.node(Type::CLASS);
        self.send(escaping.into(), Rule::Escape);
        let found = Operation::at(site).with(Effect::See(Seen::FOUND | Seen::HELD | Seen::NAME | Seen::USED));
        let shared = self.outside(Operation { yields: Some((Yield::Mirrors, escaping)), ..found });
        Some(self.bounds_of(shared))
    }

    /// A union that grows too large is replaced by the set of all escaped items.
    fn add_to(&mut self, set: SetId, item: Item) {
        match self.sets.all[set].origin {
            Origin::Union if self.sets.all[set].items.len() >= MAX_UNION && !self.sets.contains(set, item) => {
                self.add_escaped(item);
                self.sets.unions.remove(&set).into_iter().for_each(|node| self.flow(Value::ANYTHING, node));
            }
            _ => self.sets.add(set, item),
        }
    }

    /// An empty set that stands for the class of an external name, such as a command-line argument. The operation is
    /// applied to the subtypes of each type that this class's instances are cast to.
    pub(crate) fn outside(&mut self, operation: Operation) -> SetId {
        let set = self.sets.root(Origin::Outside);
        let (bounds, id) = (self.bounds_of(set), self.sets.operations.push(operation));
        self.sets.outside_sites.insert(set, operation.site);
        self.affect(bounds, Effect::OnSubtypes(id), Some(operation.site));
        set
    }

    fn bounds_of(&mut self, set: SetId) -> SetId {
        let root = self.sets.all[set].root;
        self.sets.bounds.get(&root).copied().unwrap_or_else(|| {
            let bounds = self.sets.root(Origin::Bounded);
            self.sets.bounds.insert(root, bounds);
            bounds
        })
    }

    fn may_be_from_outside(&self, set: SetId) -> bool {
        matches!(self.sets.origin(set), Origin::Outside | Origin::Union) || self.sets.all[set].root == SetId::ESCAPED
    }

    /// Records that an instance of a class in a set is cast to this type (Livshits et al., "Reflection Analysis for
    /// Java", 2005).
    pub(crate) fn use_as(&mut self, set: SetId, ty: Type) {
        if let Some(class) = self.program.class(ty).filter(|_| self.may_be_from_outside(set)) {
            let bounds = self.bounds_of(set);
            self.sets.add(bounds, class);
        }
    }

    /// Records that the classes in `value`, or those of the objects in it, are used as the classes in `types`.
    pub(crate) fn bound(&mut self, site: MethodId, value: Source, types: Source, is_cast: bool) {
        if !self.is_trusted(Some(site)) {
            let (collected, unused) = (self.sets.root(Origin::Bounded), self.node(Type::CLASS));
            self.on(types, Operation::at(site).with(Effect::CollectBounds(collected)));
            let bound = Operation {
                yields: Some((Yield::BoundBy { types: collected, is_cast }, unused)),
                ..Operation::at(site)
            };
            let id = self.sets.operations.push(bound);
            self.watch(value, Rule::FitAny(id));
        }
    }

    /// Applies an operation to the classes and members that a source is, or holds.
    pub(crate) fn on(&mut self, source: Source, operation: Operation) {
        let id = self.sets.operations.push(operation);
        self.watch(source, Rule::Reflect(id));
    }

    /// Applies an operation to the classes of the objects in a source.
    pub(crate) fn on_class_of(&mut self, source: Source, operation: Operation) {
        let id = self.sets.operations.push(operation);
        self.watch(source, Rule::ReflectOnClass(id));
    }

    pub(crate) fn operate(&mut self, id: OperationId, set: SetId) {
        let operation = self.sets.operations[id];
        if operation.kinds.intersects(self.sets.kinds(set)) {
            self.perform(operation, set);
        }
    }

    pub(crate) fn perform(&mut self, operation: Operation, set: SetId) {
        let site = Some(operation.site);
        if self.is_trusted(site) && !self.holds_under_trust(&operation, set) {
            return self.fall_back(&operation);
        }
        let set = operation.relation.map_or(set, |relation| self.derive(set, relation, site));
        match operation.effect {
            Some(Effect::CollectBounds(_)) if self.sets.origin(set) == Origin::Lost => {}
            Some(Effect::Name { .. }) if self.trusts_rules => {}
            Some(effect) => self.affect(set, effect, site),
            None => {}
        }
        let Some((yields, to)) = operation.yields else { return };
        match yields {
            Yield::Mirrors => self.flow(Value::Mirror(set), to),
            Yield::Names(style) => self.flow(Value::Name(set, style), to),
            Yield::Instances => {
                let classes = self.derive(set, Relation::Constructed, site);
                self.flow(Value::Made(classes), to);
            }
            Yield::Products if self.sets.origin(set) == Origin::Outside => {
                self.flow(Value::Made(self.sets.all[set].root), to)
            }
            Yield::Products => {}
            // A type test on an escaped class says little about the few that were loaded by an external name.
            Yield::BoundBy { types, is_cast } => {
                if self.may_be_from_outside(set) && (is_cast || self.sets.origin(set) != Origin::Lost) {
                    let bounds = self.bounds_of(set);
                    self.affect(types, Effect::AddTo(bounds), None);
                }
            }
        }
    }

    /// With trusted rules, reflection counts only on a constant class, or by a constant name on an object's class.
    fn holds_under_trust(&self, operation: &Operation, set: SetId) -> bool {
        let lists =
            matches!(operation.relation, Some(Relation::Select(it)) if !self.sets.selectors[it as usize].is_by_name());
        match self.sets.origin(set) {
            Origin::Constant(_) | Origin::Union => true,
            Origin::Bounded => {
                let walks = matches!(operation.relation, Some(Relation::Supertypes | Relation::Generics));
                let reads = matches!(operation.effect, Some(Effect::See(Seen::NESTING) | Effect::ReadAnnotations(_)));
                !lists && !walks && !reads
            }
            Origin::Outside | Origin::Lost => matches!(operation.effect, Some(Effect::TellApart { .. })),
        }
    }

    /// Brings the sets up to date. Returns whether there was anything to do.
    pub(crate) fn propagate_items(&mut self) -> bool {
        let had_work = !self.sets.queue.is_empty();
        while let Some(id) = self.sets.queue.pop_front() {
            let set = &mut self.sets.all[id];
            set.is_queued = false;
            let (items, effects) = (set.items.len(), set.effects.len());
            let (old_items, old_effects) = std::mem::replace(&mut set.done, (items, effects));
            for index in if items == old_items { old_effects } else { 0 }..effects {
                let (effect, site) = self.sets.all[id].effects[index];
                let new = if index < old_effects { old_items } else { 0 }..items;
                self.meet(effect, id, new, site);
            }
        }
        had_work
    }

    /// Has an effect on a slice of a set's items.
    fn meet(&mut self, effect: Effect, id: SetId, part: Range<usize>, site: Option<MethodId>) {
        let set = &self.sets.all[id];
        if set.items.len() < LARGE {
            return part.for_each(|item| self.have_effect(effect, id, self.sets.all[id].items.in_order[item], site));
        }
        let key = (effect, discriminant(&set.origin), id == SetId::CARRIED);
        let candidates = self.candidates(effect, id, part.len());
        let (items, met) = (&self.sets.all[id].items.in_order[part], self.sets.met.entry(key).or_default());
        let new: Vec<Item> =
            candidates.as_deref().unwrap_or(items).iter().copied().filter(|&it| met.insert(it)).collect();
        new.into_iter().for_each(|item| self.have_effect(effect, id, item, site));
    }

    /// What is known of an item so far.
    pub(crate) fn seen(&self, item: impl Into<Item>) -> Seen {
        self.sightings.of(item.into())
    }
}
