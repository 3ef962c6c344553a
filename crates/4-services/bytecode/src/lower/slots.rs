//! Local slot allocation: variables joined by a move are coalesced where they do not interfere, and then coloured.
//!
//! Slots are assigned in order of first appearance, lowest first. Like javac's nested scopes, that mostly changes only
//! the end of the locals from one frame to the next, which is what the stack map encodes in few bytes.

use jarpress_ir::entity::{EntityRef, SecondaryMap};
use jarpress_ir::{Function, Groups};
use smallvec::{SmallVec, smallvec};

use super::blocks::{Body, Moves, Role, Source, Step, Var};
use super::liveness::Liveness;
use super::statements::incremented;
use crate::Bailout;

pub(super) struct Slots {
    slots: SecondaryMap<Var, Option<u16>>,
    pub(super) count: u16,
}

impl Slots {
    pub(super) fn allocate(function: &Function, body: &Body, liveness: &Liveness) -> Result<Self, Bailout> {
        let mut slots = Self { slots: SecondaryMap::with_capacity(body.vars.len()), count: 0 };
        let params = function.params().len();
        for var in body.vars.keys().take(params) {
            slots.assign(body, &[var], slots.count.into())?;
        }
        if body.vars.len() == params {
            return Ok(slots);
        }
        let neighbours = Groups::new(body.vars.len(), liveness.interference(function, body).into_iter());
        let mut webs = Webs::new(body.vars.len(), params, &neighbours);
        webs.coalesce(function, body);

        let mut is_taken: Vec<bool> = Vec::new();
        for var in body.vars.keys() {
            let members = &webs.members[webs.leader[var.index()].index()];
            if var.index() < params {
                slots.assign(body, members, slots.slots[var].map_or(0, usize::from))?;
            } else if slots.slots[var].is_none() && !webs.is_lone_literal(body, var) {
                is_taken.clear();
                is_taken.resize(usize::from(slots.count) + 2, false);
                for &other in members.iter().flat_map(|member| neighbours.get(member.as_u32())) {
                    if let Some(slot) = slots.slots[other] {
                        is_taken[slot.into()..][..body.vars[other].kind().slots().into()].fill(true);
                    }
                }
                let mut windows = is_taken.windows(body.vars[var].kind().slots().into());
                let free = windows.position(|window| !window.contains(&true)).expect("the slots past the end are free");
                slots.assign(body, members, free)?;
            }
        }
        Ok(slots)
    }

    fn assign(&mut self, body: &Body, web: &[Var], slot: usize) -> Result<(), Bailout> {
        let end = u16::try_from(slot + usize::from(body.vars[web[0]].kind().slots()));
        self.count = self.count.max(end.map_err(|_| Bailout::TooLarge("it needs more than 65535 local slots"))?);
        web.iter().for_each(|&member| self.slots[member] = Some(slot as u16));
        Ok(())
    }

    /// `None` for a hoisted literal that is not stored after all.
    pub(super) fn of(&self, var: Var) -> Option<u16> {
        self.slots[var]
    }

    /// Removes the moves within one slot, and undoes the hoisting of literals that got no slot.
    pub(super) fn drop_idle_moves(&self, body: &mut Body) {
        let Body { blocks, vars, .. } = body;
        let keep_needed = |moves: &mut Moves| {
            moves.retain(|(target, source)| {
                if let Source::Var(var) = *source {
                    match (self.slots[var], vars[var].role) {
                        (None, Role::Hoisted(literal)) => *source = Source::Literal(literal),
                        (slot, _) => return slot != self.slots[*target],
                    }
                }
                self.slots[*target].is_some()
            });
            !moves.is_empty()
        };
        for block in blocks.values_mut() {
            block.steps.retain_mut(|step| if let Step::Moves(moves) = step { keep_needed(moves) } else { true });
            keep_needed(&mut block.exit_moves);
        }
    }
}

/// Sets of variables that will share a slot.
struct Webs<'a> {
    leader: Vec<Var>,
    members: Vec<SmallVec<[Var; 4]>>,
    has_param: Vec<bool>,
    neighbours: &'a Groups<Var>,
}

impl<'a> Webs<'a> {
    fn new(vars: usize, params: usize, neighbours: &'a Groups<Var>) -> Self {
        Self {
            leader: (0..vars).map(Var::new).collect(),
            members: (0..vars).map(|index| smallvec![Var::new(index)]).collect(),
            has_param: (0..vars).map(|index| index < params).collect(),
            neighbours,
        }
    }

    fn coalesce(&mut self, function: &Function, body: &Body) {
        let steps = || body.blocks.values().flat_map(|block| &block.steps);
        // These never interfere, and must be coalesced, since the JVM initializes an object in place.
        for step in steps() {
            if let Step::Initialized(raw, object) = *step {
                self.merge(raw, object);
            }
        }
        let inner_moves = steps().filter_map(|step| if let Step::Moves(moves) = step { Some(&**moves) } else { None });
        let moves = inner_moves.chain(body.blocks.values().map(|block| &block.exit_moves)).flatten();
        let mut copies: Vec<(Var, Var)> = moves.filter_map(|&(target, source)| Some((target, source.var()?))).collect();
        // A hoisted literal takes only a slot that nothing else wants, since it can go back to its edges.
        copies.sort_by_key(|&(_, source)| matches!(body.vars[source].role, Role::Hoisted(_)));
        for (target, source) in copies {
            self.merge(target, source);
        }
        for (var, data) in body.vars.iter().filter(|(_, data)| data.value.index() < function.value_count()) {
            if let Some(old) = incremented(function, data.value).and_then(|old| body.var_of[old].expand()) {
                self.merge(var, old);
            }
        }
    }

    fn merge(&mut self, a: Var, b: Var) {
        let (mut small, mut large) = (self.leader[a.index()], self.leader[b.index()]);
        if self.members[small.index()].len() > self.members[large.index()].len() {
            std::mem::swap(&mut small, &mut large);
        }
        let mut neighbours = self.members[small.index()].iter().flat_map(|member| self.neighbours.get(member.as_u32()));
        if small == large
            || (self.has_param[small.index()] && self.has_param[large.index()])
            || neighbours.any(|other| self.leader[other.index()] == large)
        {
            return;
        }
        self.has_param[large.index()] |= self.has_param[small.index()];
        for member in std::mem::take(&mut self.members[small.index()]) {
            self.leader[member.index()] = large;
            self.members[large.index()].push(member);
        }
    }

    fn is_lone_literal(&self, body: &Body, var: Var) -> bool {
        matches!(body.vars[var].role, Role::Hoisted(_)) && self.members[self.leader[var.index()].index()].len() == 1
    }
}
