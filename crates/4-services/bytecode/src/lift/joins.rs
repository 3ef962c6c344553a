//! The edges between blocks: which slots become phis, and what each edge passes for them.

use std::ops::Range;

use jarpress_ir::{Chain, Cont, ContKind, Edge, Function, Handler, Jump, Tail, Value, ValueType, Values};
use jarpress_names::{Kind, Type};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::blocks::{BlockId, Blocks};
use super::source::{Place, SourceInfo};
use super::state::State;
use crate::Bailout;

/// A block's live locals and then its stack, as one edge brings them. `None` is a slot that holds nothing usable.
type Snapshot = SmallVec<[Option<Value>; 8]>;

#[derive(Default)]
struct Join {
    cont: Option<Cont>,
    /// The edges so far, while the block has not begun.
    arrivals: SmallVec<[(Edge, Range<usize>); 2]>,
    has_begun: bool,
    /// What a loop header begins with, for its back edges.
    entry: Snapshot,
}

pub(super) struct Joins<'a> {
    blocks: &'a Blocks,
    joins: Vec<Join>,
    snapshots: Vec<Option<Value>>,
    chains: FxHashMap<(Option<Type>, BlockId, Snapshot, Option<Chain>), Chain>,
    /// An arm of a branch cannot pass arguments, so an arm to a block with parameters goes through a continuation of
    /// its own (edge splitting).
    detours: FxHashMap<(Cont, Cont), Cont>,
}

impl<'a> Joins<'a> {
    pub(super) fn new(blocks: &'a Blocks) -> Self {
        let joins = blocks.blocks.iter().map(|_| Join::default()).collect();
        Self { blocks, joins, snapshots: Vec::new(), chains: FxHashMap::default(), detours: FxHashMap::default() }
    }

    pub(super) fn enter_method(
        &mut self,
        function: &mut Function,
        source: &SourceInfo,
        state: &State,
    ) -> Result<(), Bailout> {
        for (slot, param) in state.locals.iter().enumerate() {
            param.inspect(|&param| source.name(function, param, slot, 0));
        }
        self.arrive(function, Edge::Jump(function.entry()), 0, state)
    }

    /// The continuation that a block begins.
    pub(super) fn cont(&mut self, function: &mut Function, block: BlockId) -> Cont {
        *self.joins[block as usize].cont.get_or_insert_with(|| match self.blocks.blocks[block as usize].is_landing() {
            true => function.add_cont(ContKind::Handler, &[ValueType::Ref(Type::THROWABLE)]),
            false => function.add_cont(ContKind::Join, &[]),
        })
    }

    /// Records a jump or an arm that leaves `state` for a block. A jump's tail is written once it is known.
    pub(super) fn arrive(
        &mut self,
        function: &mut Function,
        edge: Edge,
        block: BlockId,
        state: &State,
    ) -> Result<(), Bailout> {
        let mut snapshot = self.live_locals(block, state);
        snapshot.extend(state.stack.iter().copied().map(Some));
        self.record(function, edge, block, &snapshot)
    }

    /// The chain for whatever throws in `block` in this state.
    pub(super) fn chain(
        &mut self,
        function: &mut Function,
        block: BlockId,
        state: &State,
    ) -> Result<Option<Chain>, Bailout> {
        let mut next = None;
        for &(catch, landing) in self.blocks.blocks[block as usize].handlers.iter().rev() {
            let key = (catch, landing, self.live_locals(landing, state), next);
            next = self.chains.get(&key).copied();
            if next.is_none() {
                let jump = Jump { target: self.cont(function, landing), args: Values::new() };
                let chain = function.add_chain(Handler { catch, jump, next: key.3.into() });
                self.record(function, Edge::Catch(chain), landing, &key.2)?;
                self.chains.insert(key, chain);
                next = Some(chain);
            }
        }
        Ok(next)
    }

    fn live_locals(&self, block: BlockId, state: &State) -> Snapshot {
        self.blocks.live_slots(block).map(|slot| state.locals[slot]).collect()
    }

    fn record(
        &mut self,
        function: &mut Function,
        edge: Edge,
        block: BlockId,
        snapshot: &[Option<Value>],
    ) -> Result<(), Bailout> {
        let join = &mut self.joins[block as usize];
        if let (true, Some(cont)) = (join.has_begun, join.cont) {
            return connect(function, &mut self.detours, edge, cont, &join.entry, snapshot);
        }
        join.arrivals.push((edge, self.snapshots.len()..self.snapshots.len() + snapshot.len()));
        self.snapshots.extend_from_slice(snapshot);
        Ok(())
    }

    /// Sets `state` to a block's entry state, and returns the continuation that its code goes into.
    pub(super) fn begin(
        &mut self,
        function: &mut Function,
        source: &SourceInfo,
        id: BlockId,
        state: &mut State,
    ) -> Result<Cont, Bailout> {
        let block = &self.blocks.blocks[id as usize];
        let arrivals = std::mem::take(&mut self.joins[id as usize].arrivals);
        let mut entry: Snapshot = self.snapshots[arrivals[0].1.clone()].into();
        if arrivals.iter().any(|(_, range)| range.len() != entry.len()) {
            return Err(uneven_stacks());
        }
        let cont = match arrivals[..] {
            [(Edge::Jump(from), _)] if !block.is_loop_header => from,
            _ => {
                let cont = self.cont(function, id);
                let places = self.blocks.live_slots(id).map(Place::Local).chain((0..).map(Place::Stack));
                for ((index, slot), place) in entry.iter_mut().enumerate().zip(places) {
                    let incoming = arrivals.iter().map(|(_, range)| self.snapshots[range.start + index]);
                    *slot = match meet(function, incoming, block.is_loop_header) {
                        Meet::Same(value) => value,
                        Meet::Phi(kind) => Some(add_phi(function, source, cont, kind, block.range.start, place)),
                    };
                }
                for (edge, range) in arrivals {
                    connect(function, &mut self.detours, edge, cont, &entry, &self.snapshots[range])?;
                }
                cont
            }
        };

        let mut values = entry.iter().copied();
        self.blocks.live_slots(id).zip(&mut values).for_each(|(slot, value)| state.locals[slot] = value);
        state.stack.clear();
        for value in values {
            state.stack.push(value.ok_or_else(uneven_stacks)?);
        }
        if block.is_landing() {
            let exception = function[cont].params[0];
            let declared = source.declared_type(block.range.start, Place::Stack(0));
            function[exception].ty = ValueType::Ref(declared.unwrap_or(Type::THROWABLE));
            state.stack.push(exception);
        }
        if block.is_loop_header {
            self.joins[id as usize].entry = entry;
            self.joins[id as usize].has_begun = true;
        }
        Ok(cont)
    }

    /// Splits the edges of the arms that need it.
    pub(super) fn finish(self, function: &mut Function) {
        if self.detours.is_empty() {
            return;
        }
        for from in (0..function.cont_count() as u32).map(Cont::from_u32) {
            for target in function[from].tail.targets_mut() {
                *target = self.detours.get(&(from, *target)).copied().unwrap_or(*target);
            }
        }
    }
}

enum Meet {
    Same(Option<Value>),
    Phi(Kind),
}

fn meet(function: &Function, mut incoming: impl Iterator<Item = Option<Value>> + Clone, is_loop_header: bool) -> Meet {
    let Some(first) = incoming.next().flatten() else { return Meet::Same(None) };
    // An uninitialized object never merges with another value.
    let mergeable_kind = |value: Value| function[value].ty.kind().filter(|_| !function[value].ty.is_uninit());
    let all_agree = incoming.clone().all(|value| value == Some(first));
    match mergeable_kind(first) {
        None if all_agree => Meet::Same(Some(first)),
        Some(_) if all_agree && !is_loop_header => Meet::Same(Some(first)),
        Some(kind) if incoming.all(|value| value.and_then(mergeable_kind) == Some(kind)) => Meet::Phi(kind),
        _ => Meet::Same(None),
    }
}

fn add_phi(function: &mut Function, source: &SourceInfo, cont: Cont, kind: Kind, at: u32, place: Place) -> Value {
    let declared = (kind == Kind::Reference).then(|| source.declared_type(at, place)).flatten();
    let phi = function.add_param(cont, declared.map_or(ValueType::of_kind(kind), ValueType::Ref));
    if let Place::Local(slot) = place {
        source.name(function, phi, slot, at);
    }
    phi
}

/// Makes an edge pass, for each phi among `entry`, what `snapshot` has in its place.
fn connect(
    function: &mut Function,
    detours: &mut FxHashMap<(Cont, Cont), Cont>,
    edge: Edge,
    target: Cont,
    entry: &[Option<Value>],
    snapshot: &[Option<Value>],
) -> Result<(), Bailout> {
    if entry.len() != snapshot.len() {
        return Err(uneven_stacks());
    }
    let mut args = Values::new();
    for (&expected, &passed) in entry.iter().zip(snapshot).filter(|(expected, _)| expected.is_some()) {
        let phi = function[target].phis().get(args.len()).copied().filter(|&phi| Some(phi) == expected);
        let fits = |phi: Value, arg: Value| {
            function[arg].ty.kind() == function[phi].ty.kind() && !function[arg].ty.is_uninit()
        };
        match (phi, passed) {
            (Some(phi), Some(arg)) if fits(phi, arg) => args.push(arg),
            (None, _) if passed == expected => {}
            _ => return Err(Bailout::malformed("a live slot changes its type around a loop")),
        }
    }
    match edge {
        Edge::Jump(from) => function[from].tail = Tail::InvokeContinuation(Jump { target, args }),
        Edge::Catch(chain) => function[chain].jump.args = args,
        Edge::Arm(_) if args.is_empty() => {}
        Edge::Arm(from) => {
            let detour = function.add_cont(ContKind::Join, &[]);
            function[detour].tail = Tail::InvokeContinuation(Jump { target, args });
            detours.insert((from, target), detour);
        }
    }
    Ok(())
}

fn uneven_stacks() -> Bailout {
    Bailout::malformed("two paths meet with different operand stacks")
}
