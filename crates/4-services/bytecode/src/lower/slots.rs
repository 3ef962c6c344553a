//! Local slot allocation: variables joined by a move are coalesced where they do not interfere, and then coloured.
//!
//! Slots are assigned in order of first appearance, lowest first. Like javac's nested scopes, that mostly changes only
//! the end of the locals from one frame to the next, which is what the stack map encodes in few bytes. Where a slot in
//! the middle changes its type, though, the frame must repeat all locals. The other [`Policy`]s avoid that.

use jarpress_ir::entity::{EntityRef, SecondaryMap};
use jarpress_ir::{Function, Groups, Literal, ValueType};
use jarpress_names::Kind;
use smallvec::{SmallVec, smallvec};

use super::blocks::{BlockId, Body, Moves, Role, Source, Step, Var, VarData};
use super::liveness::Liveness;
use super::statements::incremented;
use crate::Bailout;

/// How variables share slots. Which is shortest depends on the method.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Policy {
    /// Any variable takes the lowest free slot. That gives the shortest instructions.
    Packed,
    /// A slot that frames show holds only variables of one type.
    Typed,
    /// Likewise, and each such slot is set to zero or null on entry. Then all frames have the same locals.
    Preset,
}

pub(super) struct Slots {
    slots: SecondaryMap<Var, Option<u16>>,
    pub(super) count: u16,
    /// Under [`Policy::Preset`], a variable for each slot that frames show beyond the parameters.
    pub(super) preset: Vec<Var>,
}

impl Slots {
    pub(super) fn allocate(
        function: &Function,
        body: &Body,
        liveness: &Liveness,
        policy: Policy,
    ) -> Result<Self, Bailout> {
        let mut slots = Self { slots: SecondaryMap::with_capacity(body.vars.len()), count: 0, preset: Vec::new() };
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

        let mut is_in_frame: SecondaryMap<Var, bool> = SecondaryMap::new();
        if policy != Policy::Packed {
            let live = body.blocks.keys().skip(1).flat_map(|block| liveness.live_in(block));
            live.for_each(|var| {
                is_in_frame[var] =
                    matches!(body.vars[var].ty, ValueType::Ref(_)) || body.vars[var].kind() != Kind::Reference
            });
        }
        // The type of each slot that is reserved for one. The second half of a `long` or a `double` has `Void`.
        let mut reserved: Vec<ValueType> = Vec::new();
        let reserve = |reserved: &mut Vec<ValueType>, var: Var| {
            reserved
                .extend([body.vars[var].ty, ValueType::Void].into_iter().take(body.vars[var].kind().slots().into()));
        };
        for var in body.vars.keys().take(params) {
            slots.assign(body, webs.of(var), slots.slots[var].map_or(0, usize::from))?;
            if policy != Policy::Packed {
                reserve(&mut reserved, var);
            }
        }
        let mut is_taken: Vec<bool> = Vec::new();
        let (in_frames, others) = (body.vars.keys().filter(|&it| is_in_frame[it]), body.vars.keys());
        for var in in_frames.chain(others) {
            if slots.slots[var].is_some() || webs.is_lone_literal(body, var) {
                continue;
            }
            let members = webs.of(var);
            is_taken.clear();
            is_taken.resize(usize::from(slots.count) + 2, false);
            for &other in members.iter().flat_map(|member| neighbours.get(member.as_u32())) {
                if let Some(slot) = slots.slots[other] {
                    is_taken[slot.into()..][..body.vars[other].kind().slots().into()].fill(true);
                }
            }
            let shown = members.iter().copied().filter(|&it| is_in_frame[it]).max().unwrap_or(var);
            let suits = |slot: usize| reserved.get(slot).is_none_or(|&ty| ty == body.vars[shown].ty);
            let mut windows = is_taken.windows(body.vars[var].kind().slots().into()).enumerate();
            let free = windows.position(|(slot, window)| !window.contains(&true) && suits(slot));
            let free = free.expect("the slots past the end are free");
            slots.assign(body, members, free)?;
            if is_in_frame[var] && free == reserved.len() {
                reserve(&mut reserved, shown);
                slots.preset.extend((policy == Policy::Preset).then_some(shown));
            }
        }
        Ok(slots)
    }

    /// Stores zero or null into each preset slot that the entry block does not assign anyway.
    pub(super) fn store_presets(&mut self, body: &mut Body) {
        let stored = body.blocks[BlockId::default()].steps.iter().filter_map(|step| match step {
            Step::Store(var) => self.slots[*var],
            Step::Moves(moves) => self.slots[moves[0].0],
            _ => None,
        });
        let stored: Vec<u16> = stored.collect();
        let mut unset = self.preset.clone();
        unset.retain(|&it| self.slots[it].is_some_and(|slot| !stored.contains(&slot)));
        let stores: Vec<Step> = unset.into_iter().map(|shown| self.zeroing(body, shown)).collect();
        body.blocks[BlockId::default()].steps.splice(0..0, stores);
    }

    /// A step that stores zero or null into the slot of `like`, by way of a new variable of its type.
    pub(super) fn zeroing(&mut self, body: &mut Body, like: Var) -> Step {
        let var = body.vars.push(VarData { role: Role::Value, name: None.into(), ..body.vars[like] });
        self.slots[var] = self.slots[like];
        Step::Moves(Box::new(smallvec![(var, Source::Literal(Literal::zero(body.vars[var].kind())))]))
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

    /// The variables that share a slot with `var`.
    fn of(&self, var: Var) -> &[Var] {
        &self.members[self.leader[var.index()].index()]
    }

    fn is_lone_literal(&self, body: &Body, var: Var) -> bool {
        matches!(body.vars[var].role, Role::Hoisted(_)) && self.of(var).len() == 1
    }
}
