//! Reuses a value that is already computed or loaded, where a local is shorter than doing the work again.
//!
//! ```java
//! ((Node) o).left = ((Node) o).right;      ⇒      Node n = (Node) o; n.left = n.right;
//! ```
//!
//! An earlier primitive with the same operation and operands has run on every path, and has not thrown, so the later
//! one would yield the same. A load counts only as long as nothing may have written memory or ordered it.
//!
//! ```
//! use jarpress_ir::{Builder, Op, ValueType};
//! use jarpress_names::Type;
//! use jarpress_pass::{Context, FunctionPass, Subject};
//! use jarpress_value_numbering::ValueNumbering;
//!
//! let mut builder = Builder::new(&[ValueType::Ref(Type::OBJECT)], ValueType::Ref(Type::STRING));
//! let casts = [(); 3].map(|()| builder.prim(Op::CheckCast(Type::STRING), &[builder.param(0)]));
//! builder.return_(&casts[2..]);
//! let mut function = builder.finish();
//!
//! assert!(ValueNumbering.run(&mut function, &Context::detached(Subject::Text("casts"))));
//! assert_eq!(function.prims().count(), 1);
//! ```

use jarpress_analysis::{Linker, op_size};
use jarpress_classfile::Flags;
use jarpress_diagnostics::Remark;
use jarpress_ir::{Cont, Effects, Function, Op, Prim, ScopeEvent, ScopeWalk, Value, Values};
use jarpress_pass::{Context, FunctionPass};
use rustc_hash::{FxHashMap, FxHashSet};

/// The bytes that it takes to keep a value in a local, and to list that in the frames of other blocks.
const STORE: u32 = 3;
const FRAMES: u32 = 4;

/// The pass `value-numbering`.
#[derive(Clone, Copy, Debug, Default)]
pub struct ValueNumbering;

/// An operation with its operands and, for a load, the state of memory that it saw.
type Key = (Op, Values, u32);

/// The primitives that repeat an earlier one.
struct Repeats {
    first: Value,
    home: Cont,
    later: Vec<Value>,
    leaves_home: bool,
    is_in_scope: bool,
}

impl FunctionPass for ValueNumbering {
    fn name(&self) -> &'static str {
        "value-numbering"
    }

    fn run(&self, function: &mut Function, context: &Context<'_>) -> bool {
        let linker = context.subject().method().map(|(program, method)| Linker::of(program, method));
        let mut groups = find_repeats(function, linker);
        // HotSpot does not compile a method that it sees take one lock inside itself.
        let locks = function.prims().filter(|(_, prim)| prim.op == Op::MonitorEnter);
        let locked: FxHashSet<Value> = locks.map(|(_, prim)| prim.args[0]).collect();
        groups.iter_mut().for_each(|group| group.later.retain(|repeat| !locked.contains(repeat)));
        groups.retain(|group| !group.later.is_empty());
        if groups.is_empty() {
            return false;
        }
        let uses = function.use_counts();
        groups.retain(|group| {
            let prim = function.as_prim(group.first).expect("only primitives repeat");
            let saving = group.later.len() as u32 * (op_size(prim.op) + prim.args.len() as u32 - 1);
            let storing = if uses[group.first] > 1 { 0 } else { STORE };
            saving > storing + if group.leaves_home { FRAMES } else { 0 } && context.consume_fuel()
        });
        for group in &groups {
            group.later.iter().for_each(|&repeat| function.replace(repeat, group.first));
        }
        if !groups.is_empty() {
            function.normalize();
            context.remark(|subject| {
                let message = format!("Reused values in {subject}.");
                Remark::applied(self.name(), subject, "REUSED", message)
            });
        }
        !groups.is_empty()
    }

    fn repeats_with_reducer(&self) -> bool {
        true
    }
}

fn find_repeats(function: &Function, linker: Option<Linker<'_>>) -> Vec<Repeats> {
    let mut groups: Vec<Repeats> = Vec::new();
    let mut known: FxHashMap<Key, usize> = FxHashMap::default();
    // Each open continuation, with the groups that it started and the state of memory in it.
    let mut scopes: Vec<(Cont, Vec<usize>, u32)> = Vec::new();
    let mut states = 1..;
    let mut walk = ScopeWalk::new();
    while let Some(event) = walk.next(function) {
        match event {
            ScopeEvent::Enter(cont) => scopes.push((cont, Vec::new(), states.next().unwrap_or_default())),
            ScopeEvent::Leave(_) => {
                scopes.pop().into_iter().flat_map(|(_, own, _)| own).for_each(|it| groups[it].is_in_scope = false)
            }
            ScopeEvent::Prim(value) => {
                let (Some(prim), Some((cont, own, memory))) = (function.as_prim(value), scopes.last_mut()) else {
                    continue;
                };
                let effects = effects_of(prim, linker);
                let key = |memory: u32| (prim.op, prim.args.clone(), if reads(effects) { memory } else { 0 });
                let is_repeatable =
                    !effects.intersects(CHANGES_MEMORY | Effects::ALLOCATES) && prim.op != Op::NullCheck;
                let earlier = is_repeatable.then(|| known.get(&key(*memory))).flatten();
                if let Some(group) = earlier.map(|&index| &mut groups[index]).filter(|group| group.is_in_scope) {
                    group.later.push(value);
                    group.leaves_home |= group.home != *cont;
                    continue;
                }
                // Only the first access to a class can initialize it.
                if effects.intersects(CHANGES_MEMORY | Effects::INITIALIZES) {
                    *memory = states.next().unwrap_or_default();
                }
                if is_repeatable {
                    known.insert(key(*memory), groups.len());
                    own.push(groups.len());
                    groups.push(Repeats {
                        first: value,
                        home: *cont,
                        later: Vec::new(),
                        leaves_home: false,
                        is_in_scope: true,
                    });
                }
            }
        }
    }
    groups
}

const CHANGES_MEMORY: Effects = Effects::WRITES_FIELDS.union(Effects::WRITES_ARRAYS).union(Effects::SYNCHRONIZES);

fn reads(effects: Effects) -> bool {
    effects.intersects(Effects::READS_FIELDS | Effects::READS_ARRAYS)
}

fn effects_of(prim: &Prim, linker: Option<Linker<'_>>) -> Effects {
    let is_plain_field = |linker: Linker<'_>| match prim.op {
        Op::Field(access, field) => {
            linker.field(access, field).is_some_and(|it| !linker.program[it].flags.contains(Flags::VOLATILE))
        }
        _ => false,
    };
    prim.op.effects() - if linker.is_some_and(is_plain_field) { Effects::SYNCHRONIZES } else { Effects::empty() }
}
