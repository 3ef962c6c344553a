//! A message-info table as `dynamicMethod` builds it: the string, and the array of objects that it indexes.
//!
//! ```java
//! Object[] objects = { "bitField0_", "id_", "lines_", Line.class };
//! return newMessageInfo(DEFAULT_INSTANCE, "\1\2\0\1\1\2\2\0\1\1…", objects);
//! ```

use std::ops::Range;

use jarpress_bytecode::lift;
use jarpress_ir::{Function, Literal, Op, Value, ValueType};
use jarpress_names::{Symbol, Type};
use jarpress_program::{ClassId, FieldId, MethodId, Program};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::info::{FieldInfo, Info, Payload, Presence};
use crate::runtime::Runtime;

/// Why a class has no table that we can use.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Unreadable {
    /// It builds none, like the messages of runtimes before 3.8.
    Absent,
    UnknownShape,
}

pub(crate) struct Table {
    pub(crate) method: MethodId,
    info: Info,
    /// The call that takes the string and the array.
    call: Value,
    pub(crate) objects: Vec<Object>,
    listed: FxHashSet<FieldId>,
    /// One for each field of `info`.
    pub(crate) entries: Vec<Entry>,
}

/// One element of the array.
pub(crate) struct Object {
    pub(crate) store: Value,
    /// The Java field whose name it is.
    pub(crate) names: Option<FieldId>,
}

/// One field of the message.
pub(crate) struct Entry {
    pub(crate) info: FieldInfo,
    /// The members of a oneof share it.
    pub(crate) field: FieldId,
    /// The word with its has-bit, or its oneof's case.
    pub(crate) presence: Option<FieldId>,
    /// The class of the messages that it holds.
    pub(crate) payload: Option<Type>,
    /// The objects that only it uses.
    pub(crate) objects: Range<usize>,
}

impl Table {
    pub(crate) fn read(program: &Program, runtime: &Runtime, method: MethodId) -> Result<Self, Unreadable> {
        let function = lift(&program[method]).map_err(|_| Unreadable::UnknownShape)?;
        let builds_table = |op: Op| match op {
            Op::Invoke(_, callee) => callee.name == "newMessageInfo",
            Op::NewArray { ty, .. } => ty == Type::OBJECT_ARRAY,
            _ => false,
        };
        if !function.prims().any(|(_, prim)| builds_table(prim.op)) {
            return Err(Unreadable::Absent);
        }
        Self::decode(program, runtime, method, &function).ok_or(Unreadable::UnknownShape)
    }

    fn decode(program: &Program, runtime: &Runtime, method: MethodId, function: &Function) -> Option<Self> {
        let is_factory = |op| matches!(op, Op::Invoke(_, callee) if runtime.is_table_factory(callee));
        let calls: Vec<_> = function.prims().filter(|(_, prim)| is_factory(prim.op)).collect();
        let [(call, prim)] = calls[..] else { return None };
        let [instance, text, array] = prim.args[..] else { return None };
        let class = program[method].holder();
        let Some(Literal::String(text)) = function.as_literal(text) else { return None };
        if function[instance].ty != ValueType::Ref(program[class].ty()) {
            return None;
        }
        let (info, elements) = (Info::decode(text)?, elements(function, array, call)?);
        let mut objects: Vec<Object> = elements.iter().map(|&(store, _)| Object { store, names: None }).collect();

        let (by_name, mut listed) = (instance_fields(program, class)?, FxHashSet::default());
        let mut name_at = |index: usize| {
            let Literal::String(name) = function.as_literal(elements.get(index)?.1)? else { return None };
            objects[index].names = Some(*by_name.get(&name)?);
            objects[index].names.filter(|&field| listed.insert(field))
        };
        let shared: Vec<FieldId> = (0..2 * info.oneofs + info.words).map(&mut name_at).collect::<Option<_>>()?;
        let (mut entries, mut next) = (Vec::new(), shared.len());
        for &field_info in &info.fields {
            let (field, presence, names) = match field_info.presence {
                Presence::Implicit => (name_at(next)?, None, 1),
                Presence::Bit { word, .. } => (name_at(next)?, Some(shared[2 * info.oneofs + word]), 1),
                Presence::Oneof(index) => (shared[2 * index], Some(shared[2 * index + 1]), 0),
            };
            let payload = match field_info.payload() {
                Payload::None => None,
                Payload::DeclaredType => Some(program[field].ty()),
                Payload::ClassLiteral => match function.as_prim(elements.get(next + names)?.1)?.op {
                    Op::ConstClass(ty) => Some(ty),
                    _ => return None,
                },
            };
            let own = next..next + names + info.extras(field_info);
            next = own.end;
            entries.push(Entry { info: field_info, field, presence, payload, objects: own });
        }
        (next == objects.len()).then_some(Self { method, info, call, objects, listed, entries })
    }

    pub(crate) fn lists(&self, field: FieldId) -> bool {
        self.listed.contains(&field)
    }

    /// The Java fields that the table names, in its order.
    pub(crate) fn fields(&self) -> impl Iterator<Item = FieldId> {
        self.objects.iter().filter_map(|object| object.names)
    }

    pub(crate) fn is_word(&self, field: FieldId) -> bool {
        self.objects[2 * self.info.oneofs..][..self.info.words].iter().any(|word| word.names == Some(field))
    }

    /// Re-encodes the table with only the entries whose fields are live. `name_of` spells those fields.
    pub(crate) fn rewrite(
        &self,
        function: &mut Function,
        is_live: impl Fn(FieldId) -> bool,
        name_of: impl Fn(FieldId) -> Symbol,
    ) {
        let keep: Vec<bool> = self.entries.iter().map(|entry| is_live(entry.field)).collect();
        let mut info = self.info.clone();
        let [oneofs, words] = info.retain(&keep);
        let of_entries =
            self.entries.iter().zip(&keep).flat_map(|(entry, &stays)| entry.objects.clone().map(move |_| stays));
        let stays = oneofs.iter().flat_map(|&stays| [stays; 2]).chain(words).chain(of_entries);

        let mut length = 0;
        for (object, stays) in self.objects.iter().zip(stays) {
            if !stays {
                function.remove(object.store);
                continue;
            }
            set_operand(function, object.store, 1, Literal::Int(length));
            if let Some(field) = object.names {
                set_operand(function, object.store, 2, Literal::String(name_of(field)));
            }
            length += 1;
        }
        set_operand(function, self.call, 1, Literal::String(info.encode()));
        if let Some(array) = function.as_prim(self.call).map(|call| call.args[2]).filter(|_| !self.objects.is_empty()) {
            if length > 0 {
                set_operand(function, array, 0, Literal::Int(length));
            } else {
                let null = function.literal(Literal::Null);
                function.replace(array, null);
            }
        }
    }
}

fn set_operand(function: &mut Function, prim: Value, index: usize, literal: Literal) {
    let literal = function.literal(literal);
    function.as_prim_mut(prim).into_iter().for_each(|prim| prim.args[index] = literal);
}

/// `None` if two fields have one name.
fn instance_fields(program: &Program, class: ClassId) -> Option<FxHashMap<Symbol, FieldId>> {
    let mut by_name = FxHashMap::default();
    let mut fields = program[class].fields().filter(|&field| !program[field].is_static());
    fields.all(|field| by_name.insert(program[field].name(), field).is_none()).then_some(by_name)
}

/// Each store with its value, if the array is filled in order right before `call`, and has no other use.
fn elements(function: &Function, array: Value, call: Value) -> Option<Vec<(Value, Value)>> {
    if function.as_literal(array) == Some(Literal::Null) {
        return Some(Vec::new());
    }
    let allocation = function.as_prim(array).filter(|prim| matches!(prim.op, Op::NewArray { dimensions: 1, .. }))?;
    let &cont = function.conts().iter().find(|&&cont| function[cont].prims().any(|value| value == call))?;
    let mut elements = Vec::new();
    for (store, prim) in function.prims_of(cont).take_while(|&(value, _)| value != call) {
        if let (Op::ArrayStore(_), &[target, index, value]) = (prim.op, &prim.args[..])
            && target == array
            && function.as_literal(index) == Some(Literal::Int(elements.len() as i32))
        {
            elements.push((store, value));
        }
    }
    let is_full = function.as_literal(allocation.args[0]) == Some(Literal::Int(elements.len() as i32));
    (is_full && function.use_counts()[array] as usize == elements.len() + 1).then_some(elements)
}
