//! What a method does with the operands and the result of a reflective call.

use jarpress_ir::{Cont, Def, Function, Literal, Op, Prim, Tail, Value, ValueType};
use jarpress_names::{BinaryOp, Type};
use jarpress_program::{ClassId, Program};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Hints;
use super::guards::Guards;
use super::texts::Texts;
use crate::jdk::{Action, Row};
use crate::sort::is_builder;

/// What happens to a class or to its name, from the most harmless use to the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Default)]
pub(crate) enum Fate {
    /// It is unused, compared with a class literal, or put in the message of an exception.
    Unseen,
    /// The name becomes a part of another string.
    Embedded,
    /// The name goes elsewhere.
    Named,
    /// The class is asked about its members, its supertypes or the like, but does not leave the method.
    Inspected,
    /// The class goes elsewhere.
    #[default]
    Escapes,
}

#[derive(Clone, Copy)]
enum User {
    Prim(Cont, Value),
    /// A branch compares it with this value.
    Branch(Value),
    /// It is passed on, returned or thrown; at the end of this continuation unless a handler gets it.
    Tail(Option<Cont>),
}

pub(super) struct Uses<'a> {
    program: &'a Program,
    function: &'a Function,
    texts: &'a Texts<'a>,
    users: FxHashMap<Value, SmallVec<[User; 2]>>,
}

impl<'a> Uses<'a> {
    pub(super) fn find(program: &'a Program, function: &'a Function, texts: &'a Texts<'a>) -> Self {
        let mut users: FxHashMap<Value, SmallVec<[User; 2]>> = FxHashMap::default();
        let mut add = |values: &[Value], user: User| {
            let references = values.iter().filter(|&&value| function.as_literal(value).is_none());
            references.for_each(|&value| users.entry(value).or_default().push(user));
        };
        for &cont in function.conts() {
            function.prims_of(cont).for_each(|(value, prim)| add(&prim.args, User::Prim(cont, value)));
            match &function[cont].tail {
                Tail::Branch(branch) => {
                    let [left, right] = branch.operands;
                    add(&[left], User::Branch(right));
                    add(&[right], User::Branch(left));
                }
                tail => add(tail.operands(), User::Tail(Some(cont))),
            }
        }
        function.chains().iter().for_each(|&chain| add(&function[chain].jump.args, User::Tail(None)));
        Self { program, function, texts, users }
    }

    pub(super) fn hints(&self, value: Value, call: &Prim, row: Row, guards: &Guards) -> Hints {
        let lists = row.actions().any(|action| matches!(action, Action::Find { .. }));
        let fate = match row.actions().next() {
            Some(Action::ClassOf) => self.fate_of_class(value),
            Some(Action::Name(_) | Action::RunningNames | Action::RunningMethods) => self.fate_of_name(value),
            _ => Fate::default(),
        };
        Hints {
            elements: call.args.last().and_then(|&array| self.elements_of(array)),
            cast: self.only_cast_of(value),
            fate,
            is_filtered: lists && self.is_filtered(value, guards),
        }
    }

    fn users_of(&self, value: Value) -> impl Iterator<Item = User> {
        self.users.get(&value).into_iter().flatten().copied()
    }

    fn prim_of(&self, user: User) -> Option<(Value, &'a Prim)> {
        if let User::Prim(_, value) = user { Some((value, self.function.as_prim(value)?)) } else { None }
    }

    fn row_of(&self, prim: &Prim) -> Row {
        let Op::Invoke(_, method) = prim.op else { return Row::default() };
        self.program.resolve_method(method).map_or(Row::default(), |callee| Row::of(self.program, callee))
    }

    fn elements_of(&self, array: Value) -> Option<Box<[Option<Type>]>> {
        let function = self.function;
        let small = |value: Value| match function.as_literal(value)? {
            Literal::Int(number) => u8::try_from(number).ok().map(usize::from),
            _ => None,
        };
        let uncast =
            function.as_prim(array).filter(|it| matches!(it.op, Op::CheckCast(_))).map_or(array, |it| it.args[0]);
        if function.as_literal(uncast) == Some(Literal::Null) {
            return Some(Box::default());
        }
        let creation = function.as_prim(array).filter(|prim| matches!(prim.op, Op::NewArray { .. }))?;
        let mut elements = vec![None; small(creation.args[0])?];
        let stores = self.users_of(array).filter_map(|user| self.prim_of(user));
        let stores: Vec<&Prim> = stores.map(|(_, prim)| prim).filter(|it| matches!(it.op, Op::ArrayStore(_))).collect();
        // The elements are known if each is stored once, and only this call gets the array.
        let indices: Option<FxHashSet<usize>> = stores.iter().map(|store| small(store.args[1])).collect();
        if indices.is_some_and(|it| it.len() == stores.len()) && self.users_of(array).count() == stores.len() + 1 {
            for store in stores {
                if let Some(Op::ConstClass(ty)) = function.as_prim(store.args[2]).map(|prim| prim.op) {
                    *elements.get_mut(small(store.args[1])?)? = Some(ty);
                }
            }
        }
        Some(elements.into())
    }

    fn only_cast_of(&self, value: Value) -> Option<Type> {
        let &[user] = &self.users.get(&value)?[..] else { return None };
        if let Op::CheckCast(ty) = self.prim_of(user)?.1.op { Some(ty) } else { None }
    }

    pub(super) fn fate_of_class(&self, class: Value) -> Fate {
        let (mut copies, mut worst, mut next) = (vec![class], Fate::Unseen, 0);
        while let Some(&copy) = copies.get(next) {
            next += 1;
            for user in self.users_of(copy) {
                let phis = self.phis_given(copy, user);
                worst = worst.max(if phis.is_empty() { self.fate_by(copy, user) } else { Fate::Inspected });
                copies.extend(phis.into_iter().filter(|phi| !copies.contains(phi)).collect::<Vec<Value>>());
            }
        }
        worst
    }

    /// The parameters that get a value, if a user passes it on within the method.
    fn phis_given(&self, value: Value, user: User) -> Vec<Value> {
        let (function, User::Tail(Some(cont))) = (self.function, user) else { return Vec::new() };
        match &function[cont].tail {
            Tail::InvokeContinuation(jump) if jump.target != function.return_cont() => {
                let passed = jump.args.iter().zip(function[jump.target].phis());
                passed.filter(|&(&arg, _)| arg == value).map(|(_, &phi)| phi).collect()
            }
            _ => Vec::new(),
        }
    }

    fn fate_by(&self, class: Value, user: User) -> Fate {
        match (user, self.prim_of(user)) {
            (User::Branch(other), _) if self.is_decided_by(class, other) => Fate::Unseen,
            (_, Some((value, prim))) => {
                let is_asked = matches!(prim.op, Op::Invoke(_, it) if it.holder == Type::CLASS);
                match self.row_of(prim).actions().next() {
                    Some(Action::Inert) if is_asked => Fate::Unseen,
                    Some(Action::Name(_)) => self.fate_of_name(value),
                    Some(Action::Find { .. } | Action::Derive(_) | Action::Annotations | Action::Same)
                        if is_asked && !prim.args[1..].contains(&class) =>
                    {
                        Fate::Inspected
                    }
                    _ => {
                        self.texts_made_by(value, prim, class).map_or(Fate::Escapes, |texts| self.fate_of_texts(texts))
                    }
                }
            }
            _ => Fate::Escapes,
        }
    }

    /// Whether keeping the classes behind `other` apart is enough for a comparison to come out as it did.
    fn is_decided_by(&self, class: Value, other: Value) -> bool {
        let object_type = |class: Value| {
            let call = self.function.as_prim(class).filter(|prim| self.row_of(prim).has(Action::ClassOf))?;
            Some(self.function[call.args[0]].ty)
        };
        let any = Some(ValueType::Ref(Type::OBJECT));
        self.function.as_literal(other).is_some()
            || self.function.as_prim(other).is_some_and(|prim| matches!(prim.op, Op::ConstClass(_)))
            || (object_type(class) == any && object_type(other).is_some() && object_type(other) != any)
    }

    fn fate_of_name(&self, name: Value) -> Fate {
        let fate_by = |user: User| match self.prim_of(user) {
            Some((_, prim)) if self.is_exception(prim) => Fate::Unseen,
            Some((value, prim)) => match self.texts_made_by(value, prim, name) {
                Some(texts) => self.fate_of_texts(texts),
                None if matches!(prim.op, Op::Invoke(_, it) if is_builder(it.holder)) => Fate::Embedded,
                None => Fate::Named,
            },
            None => Fate::Named,
        };
        self.users_of(name).map(fate_by).max().unwrap_or(Fate::Unseen)
    }

    /// The fate of a name that is a part of these strings.
    fn fate_of_texts(&self, mut pending: Vec<Value>) -> Fate {
        let mut seen: FxHashSet<Value> = pending.iter().copied().collect();
        while let Some(text) = pending.pop() {
            for user in self.users_of(text) {
                let Some((value, prim)) = self.prim_of(user) else { return Fate::Embedded };
                match self.texts_made_by(value, prim, text) {
                    Some(texts) => pending.extend(texts.into_iter().filter(|&text| seen.insert(text))),
                    None if self.is_exception(prim) => {}
                    None => return Fate::Embedded,
                }
            }
        }
        Fate::Unseen
    }

    /// Whether a primitive makes an exception that has no field of the program's to put a text in.
    fn is_exception(&self, prim: &Prim) -> bool {
        let (program, Op::Construct(constructor)) = (self.program, prim.op) else { return false };
        let has_fields = |class: ClassId| {
            !program[class].is_in_jdk()
                && program[class]
                    .fields()
                    .any(|field| !program[field].is_static() && program[field].ty().is_reference())
        };
        program.is_subtype(constructor.holder, Type::THROWABLE) == Some(true)
            && program.class(constructor.holder).is_some_and(|class| !program.superclasses(class).any(has_fields))
    }

    /// The strings that `part` ends up in, if a primitive does nothing with it but to make it a part of some.
    fn texts_made_by(&self, value: Value, prim: &Prim, part: Value) -> Option<Vec<Value>> {
        let is_named = |prim: &Prim, names: &[&str]| matches!(prim.op, Op::Invoke(_, it) if it.holder == Type::STRING && names.iter().any(|name| it.name == *name));
        match prim.op {
            Op::InvokeDynamic(site) if site.is_string_concat() => Some(vec![value]),
            Op::Invoke(_, method) | Op::Construct(method) if is_builder(method.holder) => {
                Some(self.texts.results_of(value)?.collect())
            }
            Op::Invoke(..) if is_named(prim, &["concat", "valueOf"]) => Some(vec![value]),
            Op::ArrayStore(_) if prim.args[0] != part && self.elements_of(prim.args[0]).is_some() => {
                let others = self.users_of(prim.args[0]).map(|user| self.prim_of(user));
                let readers =
                    others.filter(|it| !it.is_some_and(|(_, it)| it.op == prim.op && it.args[0] == prim.args[0]));
                readers.map(|it| it.filter(|(_, it)| is_named(it, &["format", "formatted"])).map(|it| it.0)).collect()
            }
            _ => None,
        }
    }

    /// Whether a list of members is only looped over, by a loop that does nothing for a member that fails its tests.
    fn is_filtered(&self, list: Value, guards: &Guards) -> bool {
        let is_harmless = |user: User| match (user, self.prim_of(user)) {
            (_, Some((length, Prim { op: Op::ArrayLength, .. }))) => self
                .users_of(length)
                .all(|user| matches!(user, User::Branch(index) if matches!(self.function[index].def, Def::Param(_)))),
            (User::Prim(cont, _), Some((member, Prim { op: Op::ArrayLoad(_), args, .. }))) => {
                self.skips_unless_guarded(member, cont, args[1], guards)
            }
            _ => false,
        };
        self.users_of(list).all(is_harmless)
    }

    /// Whether all ways from `start` back to the head of the loop over `index` do nothing until `member` passes a test.
    fn skips_unless_guarded(&self, member: Value, start: Cont, index: Value, guards: &Guards) -> bool {
        let function = self.function;
        let Def::Param(head) = function[index].def else { return false };
        let (mut pending, mut seen, mut is_tested) = (vec![start], FxHashSet::from_iter([start, head]), false);
        while let Some(cont) = pending.pop() {
            if guards.passed_by(member, cont).is_some() {
                is_tested = true;
                continue;
            }
            let is_idle = match &function[cont].tail {
                Tail::InvokeContinuation(jump) => {
                    let is_unchanged = |&arg: &Value| function.as_literal(arg).is_none() && arg != member;
                    jump.target != function.return_cont() && jump.args.iter().all(is_unchanged)
                }
                Tail::Branch(_) => true,
                _ => false,
            };
            if !is_idle || !function.prims_of(cont).all(|(_, prim)| self.is_question(prim, index)) {
                return false;
            }
            pending.extend(function[cont].tail.targets().filter(|&target| seen.insert(target)));
        }
        is_tested && self.users_of(member).all(|user| !matches!(user, User::Tail(None)))
    }

    /// Whether a primitive has no effect, other than to step the loop over `index`.
    fn is_question(&self, prim: &Prim, index: Value) -> bool {
        match prim.op {
            Op::ConstClass(_)
            | Op::CheckCast(_)
            | Op::ArrayLength
            | Op::ArrayLoad(_)
            | Op::Binary(BinaryOp::And, _) => true,
            Op::Binary(..) => prim.args[0] == index,
            Op::Invoke(_, method)
                if method.holder.package() == b"java/lang/reflect" || method.holder == Type::STRING =>
            {
                let is_query =
                    |action| matches!(action, Action::Inert | Action::Shows | Action::Annotations | Action::Name(_));
                method.proto.result() != Type::VOID && self.row_of(prim).actions().all(is_query)
            }
            _ => false,
        }
    }
}
