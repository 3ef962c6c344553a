//! What the reducer knows besides the function: who uses each value, and which edges enter each continuation.
//!
//! While the reducer works, bodies stay where they are. Beta reduction (inlining a continuation with one use) only
//! records that one body continues with another. So a continuation is a run of *pieces*, each of which was a
//! continuation at the start.

use std::cell::Cell;
use std::ops::Range;

use jarpress_ir::entity::EntityRef;
use jarpress_ir::{Chain, Cont, Def, Function, Op, ScopeEvent, ScopeWalk, Tail, Value};

use crate::lists::{List, Pool};
use crate::worklist::{EdgeId, Worklist};

#[derive(Clone, Copy)]
pub(crate) enum Source {
    /// The jump that ends this piece.
    Jump(Cont),
    /// The branch or the switch that ends this piece.
    Arm(Cont),
    Catch(Chain),
}

#[derive(Clone, Copy)]
pub(crate) struct Edge {
    pub(crate) source: Source,
    /// Eta reduction may have replaced it since: see [`Graph::target`].
    pub(crate) target: Cont,
    /// Whether the target is known to dominate the source, so that this edge cannot keep it alive.
    pub(crate) is_back: bool,
    pub(crate) is_live: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum User {
    Prim(Value),
    /// The tail of this piece.
    Tail(Cont),
}

#[derive(Clone, Copy, Default)]
pub(crate) struct ValueInfo {
    pub(crate) uses: u32,
    /// The users to tell when the value is replaced. Some of them may be gone.
    pub(crate) users: List,
    /// The piece that binds it, if it is a primitive that is part of the function.
    pub(crate) piece: Option<Cont>,
}

/// How many edges of each sort enter a continuation.
#[derive(Clone, Copy, Default)]
pub(crate) struct EdgeCounts {
    pub(crate) all: u32,
    /// Those that are not back edges.
    pub(crate) entries: u32,
    pub(crate) arms: u32,
}

#[derive(Clone)]
pub(crate) struct ContInfo {
    pub(crate) is_live: bool,
    /// Itself, or what beta or eta has merged it into.
    pub(crate) parent: Cell<Cont>,
    pub(crate) counts: EdgeCounts,
    /// The edges into it. Some of them may be gone.
    pub(crate) incoming: List,
    /// How many primitives all its pieces bind.
    pub(crate) prims: u32,
    pub(crate) last_piece: Cont,
    /// As a piece: the one that follows.
    pub(crate) next_piece: Option<Cont>,
    /// As a piece: the edges of its tail, in the order of [`Tail::targets`]. Cases may be gone, but not the last edge.
    pub(crate) outgoing: Range<EdgeId>,
    pub(crate) live_outgoing: u32,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct ChainInfo {
    pub(crate) uses: u32,
    pub(crate) edge: EdgeId,
}

pub(crate) struct Graph<'f> {
    pub(crate) function: &'f mut Function,
    values: Vec<ValueInfo>,
    conts: Vec<ContInfo>,
    chains: Vec<ChainInfo>,
    pub(crate) edges: Vec<Edge>,
    pub(crate) users: Pool<User>,
    pub(crate) incoming: Pool<EdgeId>,
    pub(crate) worklist: Worklist,
    /// Continuations that have lost their last entry.
    pub(crate) doomed: Vec<Cont>,
    pub(crate) has_monitors: bool,
    /// False if control flow certainly has no cycle.
    pub(crate) may_loop: bool,
}

impl<'f> Graph<'f> {
    pub(crate) fn new(function: &'f mut Function) -> Self {
        let unvisited = |cont: Cont| ContInfo {
            is_live: false,
            parent: Cell::new(cont),
            counts: EdgeCounts::default(),
            incoming: List::default(),
            prims: 0,
            last_piece: cont,
            next_piece: None,
            outgoing: 0..0,
            live_outgoing: 0,
        };
        let mut graph = Self {
            values: vec![ValueInfo::default(); function.value_count()],
            conts: (0..function.cont_count()).map(Cont::new).map(unvisited).collect(),
            chains: vec![ChainInfo::default(); function.chain_count()],
            edges: Vec::with_capacity(2 * function.conts().len()),
            users: Pool::with_capacity(2 * function.value_count()),
            incoming: Pool::with_capacity(2 * function.conts().len()),
            worklist: Worklist::default(),
            doomed: Vec::new(),
            has_monitors: false,
            may_loop: !function.chains().is_empty(),
            function,
        };
        graph.add_bodies();
        graph.add_chains();
        graph
    }

    fn add_bodies(&mut self) {
        let mut is_open = vec![false; self.conts.len()];
        let mut open: Vec<Cont> = Vec::new();
        let mut walk = ScopeWalk::new();
        while let Some(event) = walk.next(self.function) {
            match event {
                ScopeEvent::Enter(cont) => {
                    is_open[cont.index()] = true;
                    open.push(cont);
                }
                ScopeEvent::Prim(value) => self.add_prim(value, open[open.len() - 1]),
                ScopeEvent::Leave(cont) => {
                    self.add_tail(cont, &is_open);
                    is_open[cont.index()] = false;
                    open.pop();
                }
            }
        }
        // The list is in reverse postorder, so every cycle has an edge to a continuation that came earlier.
        for &cont in self.function.conts() {
            self.conts[cont.index()].is_live = true;
            self.may_loop |= self.function[cont].tail.targets().any(|target| self.conts[target.index()].is_live);
        }
    }

    fn add_prim(&mut self, value: Value, piece: Cont) {
        let prim = self.function.as_prim(value).expect("the normal form binds only primitives");
        self.values[value.index()].piece = Some(piece);
        self.conts[piece.index()].prims += 1;
        self.has_monitors |= prim.op == Op::MonitorEnter;
        for &arg in &prim.args {
            self.values[arg.index()].uses += 1;
            self.users.push(&mut self.values[arg.index()].users, User::Prim(value));
        }
        if let Some(chain) = prim.handlers.expand() {
            self.chains[chain.index()].uses += 1;
        }
    }

    /// A continuation that `is_open` lexically encloses `piece`, and so dominates it.
    fn add_tail(&mut self, piece: Cont, is_open: &[bool]) {
        let tail = &self.function[piece].tail;
        for &operand in tail.operands() {
            self.values[operand.index()].uses += 1;
            self.users.push(&mut self.values[operand.index()].users, User::Tail(piece));
        }
        if let Some(chain) = tail.handlers() {
            self.chains[chain.index()].uses += 1;
        }
        let source = if matches!(tail, Tail::InvokeContinuation(_)) { Source::Jump(piece) } else { Source::Arm(piece) };
        let first = self.edges.len();
        let edge_to = |target: Cont| Edge { source, target, is_back: is_open[target.index()], is_live: true };
        self.edges.extend(tail.targets().map(edge_to));
        let outgoing = first..self.edges.len();
        outgoing.clone().for_each(|edge| self.connect(edge));
        self[piece].live_outgoing = outgoing.len() as u32;
        self[piece].outgoing = outgoing;
    }

    fn add_chains(&mut self) {
        for index in 0..self.function.chains().len() {
            let chain = self.function.chains()[index];
            let handler = &self.function[chain];
            handler.jump.args.iter().for_each(|arg| self.values[arg.index()].uses += 1);
            if let Some(next) = handler.next.expand() {
                self.chains[next.index()].uses += 1;
            }
            self.chains[chain.index()].edge = self.edges.len();
            let (source, target) = (Source::Catch(chain), handler.jump.target);
            self.edges.push(Edge { source, target, is_back: false, is_live: true });
            self.connect(self.edges.len() - 1);
        }
    }

    fn connect(&mut self, edge: EdgeId) {
        let Edge { source, target, is_back, .. } = self.edges[edge];
        let target = &mut self.conts[target.index()];
        target.counts.all += 1;
        target.counts.entries += u32::from(!is_back);
        target.counts.arms += u32::from(matches!(source, Source::Arm(_)));
        self.incoming.push(&mut target.incoming, edge);
    }

    /// The continuation that a piece is now part of, or that has taken the place of a target.
    pub(crate) fn owner(&self, mut cont: Cont) -> Cont {
        while self[cont].parent.get() != cont {
            self[cont].parent.set(self[self[cont].parent.get()].parent.get());
            cont = self[cont].parent.get();
        }
        cont
    }

    pub(crate) fn target(&self, edge: EdgeId) -> Cont {
        self.owner(self.edges[edge].target)
    }

    /// What `value` was replaced by. It compresses the path, so that a chain of replacements is walked only once.
    pub(crate) fn resolve(&mut self, mut value: Value) -> Value {
        let end = self.function.resolve(value);
        while let Def::Alias(next) = &mut self.function[value].def {
            value = std::mem::replace(next, end);
        }
        end
    }

    /// The live edges into `cont`.
    pub(crate) fn live_incoming(&mut self, cont: Cont) -> List {
        let info = &mut self.conts[cont.index()];
        if info.incoming.len() > info.counts.all {
            self.incoming.retain(&mut info.incoming, |edge| self.edges[edge].is_live);
        }
        info.incoming
    }

    /// The literal that folding has yielded may be new to the function.
    pub(crate) fn track_new_values(&mut self) {
        self.values.resize(self.function.value_count(), ValueInfo::default());
    }
}

macro_rules! index_by {
    ($($handle:ty => $table:ident: $info:ty,)*) => {$(
        impl std::ops::Index<$handle> for Graph<'_> {
            type Output = $info;

            fn index(&self, handle: $handle) -> &$info {
                &self.$table[handle.index()]
            }
        }

        impl std::ops::IndexMut<$handle> for Graph<'_> {
            fn index_mut(&mut self, handle: $handle) -> &mut $info {
                &mut self.$table[handle.index()]
            }
        }
    )*};
}

index_by! {
    Value => values: ValueInfo,
    Cont => conts: ContInfo,
    Chain => chains: ChainInfo,
}
