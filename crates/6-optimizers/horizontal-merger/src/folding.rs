//! Makes one class of a group of siblings: its fields, its tag and its constructors.

use indexmap::IndexMap;
use jarpress_analysis::{Access, Census};
use jarpress_classfile::{FieldInfo, Flags};
use jarpress_diagnostics::Remarks;
use jarpress_ir::{Binding, Function, Literal, Op, Prim, Value};
use jarpress_names::{FieldAccess, FieldRef, Proto, Signature, Symbol, Type};
use jarpress_program::{Bodies, ClassId, FieldId, Item, MethodId, Program};
use jarpress_rewriting::{ExtraArguments, Merge, Rebinding, concatenate_initializers};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::dispatchers::{self, Dispatcher};
use crate::shape::Shape;

/// The instance fields of different members share a slot if they agree in this.
type SlotKind = (Type, Flags);

fn slot_kind(program: &Program, field: FieldId) -> SlotKind {
    (program[field].ty(), program[field].flags & (Flags::FINAL | Flags::VOLATILE | Flags::TRANSIENT))
}

/// How many slots of each kind a class has.
pub(crate) struct Layout(IndexMap<SlotKind, usize, FxBuildHasher>);

impl Layout {
    pub(crate) fn of(program: &Program, class: ClassId) -> Self {
        let mut counts = IndexMap::default();
        for field in program[class].fields().filter(|&it| !program[it].is_static()) {
            *counts.entry(slot_kind(program, field)).or_default() += 1;
        }
        Self(counts)
    }

    pub(crate) fn len(&self) -> usize {
        self.0.values().sum()
    }

    /// How many slots must be added to hold the fields of `other`.
    pub(crate) fn lacks(&self, other: &Self) -> usize {
        other.0.iter().map(|(kind, count)| count.saturating_sub(self.0.get(kind).copied().unwrap_or(0))).sum()
    }

    pub(crate) fn absorb(&mut self, other: &Self) {
        for (&kind, &count) in &other.0 {
            self.0.entry(kind).and_modify(|known| *known = count.max(*known)).or_insert(count);
        }
    }
}

/// Prepares each group for `merge`, which folds the others into its first member. A member's tag is its position.
pub(crate) fn fold(
    program: &mut Program,
    bodies: &mut Bodies,
    census: &Census,
    groups: &[Vec<ClassId>],
    keeps_lines: bool,
    merge: &mut Merge,
    remarks: &Remarks,
) {
    let mut rebinding = Rebinding::default();
    groups.iter().for_each(|members| share_fields(program, census, members, &mut rebinding));
    rebinding.apply(program, bodies);

    let mut calls = ExtraArguments::default();
    for members in groups {
        for member in members.iter().map(|&member| &program[member]) {
            let is_own = |&it: &MethodId| {
                !program[it].name().as_bytes().starts_with(b"<") && !dispatchers::overrides_any(program, it)
            };
            let own = member.fields().map(Item::from).chain(member.methods().filter(is_own).map(Item::from));
            own.for_each(|item| merge.rename(program, item));
        }
        let versions = members.iter().map(|&member| program[member].version);
        program[members[0]].version = versions.max().expect("a group has members");
        let dispatchers = Dispatcher::plan(program, bodies, members, keeps_lines);
        dispatchers.iter().for_each(|dispatcher| dispatcher.report(program, members[0], remarks));
        let tag = dispatchers.iter().any(Dispatcher::needs_tag).then(|| add_tag(program, members[0], merge));
        dispatchers.into_iter().for_each(|dispatcher| dispatcher.build(program, bodies, members[0], tag, merge));
        share_constructors(program, bodies, members, tag, keeps_lines, &mut calls);
        concatenate_initializers(program, bodies, members);
        if members.iter().any(|&member| !program[member].flags.contains(Flags::FINAL)) {
            program[members[0]].flags -= Flags::FINAL;
        }
    }
    calls.apply(bodies);
}

fn share_fields(program: &mut Program, census: &Census, members: &[ClassId], rebinding: &mut Rebinding) {
    let mut slots: FxHashMap<(SlotKind, usize), FieldId> = FxHashMap::default();
    for &member in members {
        let mut counts: FxHashMap<SlotKind, usize> = FxHashMap::default();
        let mut moved: FxHashMap<Item, FieldRef> = FxHashMap::default();
        for field in program[member].fields().filter(|&it| !program[it].is_static()).collect::<Vec<_>>() {
            let kind = slot_kind(program, field);
            let count = counts.entry(kind).and_modify(|count| *count += 1).or_default();
            let slot = *slots.entry((kind, *count)).or_insert(field);
            if slot != field {
                let visibility = program[slot].flags.visibility().max(program[field].flags.visibility());
                program[slot].flags = program[slot].flags.with_visibility(visibility);
                program[slot].attributes.common.signature = None;
                moved.insert(field.into(), program[slot].reference());
            }
        }
        for found in census.incoming(member) {
            if let (Access::Field(access, _), Some(&slot)) = (found.access, moved.get(&found.member)) {
                rebinding.add(found, Access::Field(access, slot));
            }
        }
        program.retain_fields(member, |field| !moved.contains_key(&field.into()));
    }
}

fn add_tag(program: &mut Program, class: ClassId, merge: &mut Merge) -> FieldRef {
    let (flags, name) = (Flags::PRIVATE | Flags::FINAL | Flags::SYNTHETIC, merge.fresh_name(Symbol::new("tag")));
    let field = program.add_field(class, FieldInfo { flags, name, ty: Type::INT, attributes: Default::default() });
    program[field].reference()
}

/// Constructors with the same code become one, which takes the tag as a parameter. Any other knows its tag.
fn share_constructors(
    program: &mut Program,
    bodies: &mut Bodies,
    members: &[ClassId],
    tag: Option<FieldRef>,
    keeps_lines: bool,
    calls: &mut ExtraArguments,
) {
    let mut alike: IndexMap<(Proto, Shape), Vec<(i32, MethodId)>, FxBuildHasher> = IndexMap::default();
    for (number, &member) in (0..).zip(members) {
        for constructor in program[member].methods().filter(|&it| program[it].is_constructor()) {
            let shape = Shape::of(bodies, constructor, keeps_lines);
            alike.entry((program[constructor].proto(), shape)).or_default().push((number, constructor));
        }
    }
    for constructors in alike.into_values() {
        let (first_number, shared) = constructors[0];
        let old: Vec<_> = constructors.iter().map(|&(_, it)| program[it].reference()).collect();
        let is_shared = constructors.len() > 1;
        let mut extra = Vec::new();
        if let Some(tag) = tag {
            extra = if is_shared { tag_parameters(program, shared) } else { extra };
            let param = is_shared.then(|| ExtraArguments::add_params(program, bodies, shared, &extra));
            let function = bodies.get_mut(shared).expect("it had a shape");
            let value = param.unwrap_or_else(|| function.literal(Literal::Int(first_number)));
            store_tag(function, program[shared].reference().holder, tag, value);
        }
        for (&(number, constructor), old) in constructors.iter().zip(old).filter(|_| is_shared) {
            calls.redirect(old, program[shared].reference(), vec![number; extra.len()]);
            if constructor != shared {
                let visibility = program[shared].flags.visibility().max(program[constructor].flags.visibility());
                program[shared].flags = program[shared].flags.with_visibility(visibility);
                program.retain_methods(program[constructor].holder(), |method| method != constructor);
                bodies.take(constructor);
            }
        }
    }
}

/// The types to append to a constructor's parameters, so that its class has no other with those.
fn tag_parameters(program: &Program, constructor: MethodId) -> Vec<Type> {
    let (class, params) = (&program[program[constructor].holder()], program[constructor].proto().params());
    let is_free = |extra: &Vec<Type>| {
        class
            .method(Signature { name: Symbol::INIT, proto: Proto::new(&[params, extra].concat(), Type::VOID) })
            .is_none()
    };
    let lists = (1..).flat_map(|length| [Type::INT, Type::SHORT, Type::CHAR].map(|ty| vec![ty; length]));
    lists.into_iter().find(is_free).expect("there are more lists than constructors")
}

/// The tag is set before the superclass's constructor runs, since that may call overriding methods.
fn store_tag(function: &mut Function, class: Type, tag: FieldRef, value: Value) {
    let this = function.params()[0];
    let delegates = |prim: &Prim| matches!(prim.op, Op::Construct(it) if it.holder == class) && prim.args[0] == this;
    if !function.prims().any(|(_, prim)| delegates(prim)) {
        let (entry, store) = (function.entry(), Prim::new(Op::Field(FieldAccess::PutField, tag), &[this, value]));
        let store = function.add_prim(store);
        function[entry].bindings.insert(0, Binding::LetPrim(store));
    }
}
