//! The steps of a chain that inlining has hidden.
//!
//! The last trace finds that `main` makes a `Cart`, where in the source it calls `Shop.open`, which does. The position
//! of each primitive still says so.

use std::cell::RefCell;

use jarpress_classfile::Visit;
use jarpress_ir::{Function, Op, Position};
use jarpress_names::{FieldAccess, FieldRef, InvokeKind, MethodRef, Signature, Type};
use jarpress_program::{Bodies, Item, MethodId, Program, visit_op};
use jarpress_reachability::{Fact, Step};
use rustc_hash::FxHashMap;

/// What completes the sentence between a method of [`Inlining::between`] and the next.
pub(crate) const LINK: &str = "is inlined into";

/// What a primitive can be the reason for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Mention {
    Item(Item),
    Allocation(Type),
    /// Any method that a virtual call may select.
    Call(Signature),
}

/// The position at which a body mentions an item: in its own code if it does so there, and otherwise the first.
type Places = FxHashMap<Mention, Position>;

pub(crate) struct Inlining<'a> {
    program: &'a Program,
    bodies: &'a Bodies,
    places: RefCell<FxHashMap<MethodId, Places>>,
}

impl<'a> Inlining<'a> {
    pub(crate) fn new(program: &'a Program, bodies: &'a Bodies) -> Self {
        Self { program, bodies, places: RefCell::default() }
    }

    /// The inlined methods through which a step's user reaches its item, the innermost first.
    pub(crate) fn between(&self, step: &Step) -> Vec<String> {
        let Some(Fact::Runs(user)) = step.because else { return Vec::new() };
        let Some(function) = self.bodies.get(user) else { return Vec::new() };
        let mut all = self.places.borrow_mut();
        let places = all.entry(user).or_insert_with(|| places_in(self.program, function));
        let candidates = match step.fact {
            Fact::Instantiated(class) => [Mention::Allocation(self.program[class].ty()), Mention::Item(class.into())],
            Fact::Runs(method) => [Mention::Item(method.into()), Mention::Call(self.program[method].signature())],
            fact => [Mention::Item(fact.item()); 2],
        };
        let place =
            candidates.iter().find_map(|it| places.get(it).copied()).filter(|_| step.fact.item() != user.into());
        let stack = std::iter::successors(place, |&inner| function[inner].caller.expand());
        stack.filter(|&it| function[it].caller.is_some()).map(|it| function[it].method.to_string()).collect()
    }
}

fn places_in(program: &Program, function: &Function) -> Places {
    let mut places = Places::default();
    for (_, prim) in function.prims() {
        let Some(position) = prim.position.expand() else { continue };
        let mut mentions = Mentions { program, found: Vec::new() };
        visit_op(prim.op, &mut mentions);
        if let Op::New(ty) = prim.op {
            mentions.found.push(Mention::Allocation(ty));
        }
        for mention in mentions.found {
            let known = places.entry(mention).or_insert(position);
            if function[position].caller.is_none() {
                *known = position;
            }
        }
    }
    places
}

struct Mentions<'a> {
    program: &'a Program,
    found: Vec<Mention>,
}

impl Visit for Mentions<'_> {
    fn class(&mut self, class: Type) {
        self.found.extend(self.program.input_class(class).map(|it| Mention::Item(it.into())));
    }

    fn field(&mut self, _: FieldAccess, field: FieldRef) {
        self.found.extend(self.program.resolve_field(field).map(|it| Mention::Item(it.into())));
        [field.holder, field.ty].into_iter().for_each(|ty| self.ty(ty));
    }

    fn method(&mut self, kind: InvokeKind, method: MethodRef) {
        self.found.extend(self.program.resolve_method(method).map(|it| Mention::Item(it.into())));
        self.found.extend(kind.dispatches().then_some(Mention::Call(method.signature())));
        self.method_types(method);
    }
}
