//! Stack code to instructions, with a note on each for the tables that are made afterwards.

use std::ops::Range;

use jarpress_classfile::{Instruction, Label, StackOp, SwitchTable, VerificationType};
use jarpress_ir::entity::SecondaryMap;
use jarpress_ir::entity::packed_option::PackedOption;
use jarpress_ir::{Chain, Function, Literal, Op, Position, Value, ValueType};
use jarpress_names::{BinaryOp, Condition, Constant, Kind};
use rustc_hash::FxHashMap;

use super::blocks::{BlockId, Body, Exit, Source, Step, Test, Var};
use super::layout::Layout;
use super::locks::{Held, Locks};
use super::slots::Slots;
use crate::Bailout;
use crate::opcodes::instruction_of;

/// Which handlers must cover an instruction.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cover {
    /// It cannot throw, so any may.
    Any,
    /// It cannot throw, but HotSpot thinks that it can.
    AnyWithSameLock,
    Exactly(Option<Chain>),
}

#[derive(Clone, Copy)]
pub(super) struct Note {
    /// The variable that it assigns, and the type that the slot then has.
    pub(super) assigns: Option<(Var, VerificationType)>,
    pub(super) cover: Cover,
    pub(super) held: Held,
    pub(super) position: PackedOption<Position>,
}

#[derive(Default)]
pub(super) struct Assembly {
    pub(super) instructions: Vec<Instruction>,
    pub(super) notes: Vec<Note>,
    pub(super) ranges: SecondaryMap<BlockId, Range<Label>>,
    /// The blocks that a jump names, or that are handlers.
    pub(super) needs_frame: SecondaryMap<BlockId, bool>,
    pub(super) max_stack: u16,
    /// Where each `New` stands.
    allocations: FxHashMap<Value, Label>,
}

impl Assembly {
    pub(super) fn verification_type(&self, value: Option<Value>, ty: ValueType) -> VerificationType {
        match ty {
            ValueType::Void => VerificationType::Top,
            ValueType::Int => VerificationType::Int,
            ValueType::Long => VerificationType::Long,
            ValueType::Float => VerificationType::Float,
            ValueType::Double => VerificationType::Double,
            ValueType::Null => VerificationType::Null,
            ValueType::Ref(ty) => VerificationType::Object(ty),
            ValueType::Uninit(_) => match value.and_then(|value| self.allocations.get(&value)) {
                Some(&at) => VerificationType::Uninitialized(at),
                None => VerificationType::UninitializedThis,
            },
        }
    }

    pub(super) fn type_of(&self, body: &Body, var: Var) -> VerificationType {
        self.verification_type(Some(body.vars[var].value), body.vars[var].ty)
    }
}

pub(super) fn emit(
    function: &Function,
    body: &Body,
    slots: &Slots,
    layout: &Layout,
    locks: &Locks,
) -> Result<Assembly, Bailout> {
    let length = layout.order.iter().map(|&id| body.blocks[id].steps.len() + 2).sum();
    let out =
        Assembly { instructions: Vec::with_capacity(length), notes: Vec::with_capacity(length), ..Assembly::default() };
    let mut emitter = Emitter { function, body, slots, locks, out, start: 0, depth: 0, max_depth: 0, held: None };
    for (index, &id) in layout.order.iter().enumerate() {
        emitter.block(id, layout.order.get(index + 1).copied());
    }
    let mut out = emitter.out;
    for instruction in &mut out.instructions {
        instruction.map_targets(|block| {
            out.needs_frame[BlockId::from_u32(block)] = true;
            out.ranges[BlockId::from_u32(block)].start
        });
    }
    for &chain in function.chains() {
        out.needs_frame[body.block_of[function[chain].jump.target]] = true;
    }
    out.max_stack = u16::try_from(emitter.max_depth).map_err(|_| Bailout::TooLarge("its operand stack is too deep"))?;
    Ok(out)
}

struct Emitter<'a> {
    function: &'a Function,
    body: &'a Body,
    slots: &'a Slots,
    locks: &'a Locks,
    out: Assembly,
    /// The first instruction of the current block.
    start: usize,
    depth: i32,
    max_depth: i32,
    held: Held,
}

fn width(ty: ValueType) -> i32 {
    ty.kind().map_or(0, Kind::slots).into()
}

impl Emitter<'_> {
    /// Jumps name blocks until all of those are placed.
    fn block(&mut self, id: BlockId, next: Option<BlockId>) {
        let block = &self.body.blocks[id];
        self.start = self.out.instructions.len();
        self.depth = block.arriving.map_or(0, width);
        self.max_depth = self.max_depth.max(self.depth);
        self.held = self.locks.at_entry(block.cont);
        block.steps.iter().for_each(|step| self.step(step));
        self.moves(&block.exit_moves);

        let before_exit = self.out.notes.len();
        match block.exit {
            Exit::Goto(target) => self.goto(target, next),
            Exit::Branch(test, condition, [then, otherwise]) => {
                if next == Some(otherwise) {
                    self.branch(test, condition, then);
                } else {
                    self.branch(test, condition.negated(), otherwise);
                    self.goto(then, next);
                }
            }
            Exit::Switch(ref keys, ref targets) => {
                let cases = keys.iter().copied().zip(targets.iter().map(|target| target.as_u32())).collect();
                self.add(
                    Instruction::Switch(Box::new(SwitchTable { cases, default: targets[keys.len()].as_u32() })),
                    0,
                );
            }
            Exit::Return(kind) => drop(self.add(Instruction::Return(kind), 0)),
            Exit::Throw(chain) => self.add(Instruction::Throw, 0).cover = Cover::Exactly(chain),
            Exit::Unreachable => {
                self.add(Instruction::PushNull, 1);
                self.add(Instruction::Throw, 0).cover = Cover::AnyWithSameLock;
            }
        }
        if !matches!(block.exit, Exit::Goto(_)) {
            self.out.notes[before_exit].position = block.exit_position;
        }
        self.out.ranges[id] = self.start as Label..self.out.instructions.len() as Label;
    }

    fn add(&mut self, instruction: Instruction, growth: i32) -> &mut Note {
        self.depth += growth;
        self.max_depth = self.max_depth.max(self.depth);
        self.out.instructions.push(instruction);
        self.out.notes.push_mut(Note { assigns: None, cover: Cover::Any, held: self.held, position: None.into() })
    }

    fn goto(&mut self, target: BlockId, next: Option<BlockId>) {
        if next != Some(target) {
            self.add(Instruction::Goto(target.as_u32()), 0);
        }
    }

    fn branch(&mut self, test: Test, condition: Condition, target: BlockId) {
        let instruction = match test {
            Test::IntWithZero => Instruction::If,
            Test::Ints => Instruction::IfCompare,
            Test::ReferenceWithNull => Instruction::IfNull,
            Test::References => Instruction::IfSame,
        };
        self.add(instruction(condition, target.as_u32()), 0);
    }

    fn step(&mut self, step: &Step) {
        match *step {
            Step::Load(source) => self.load(source),
            Step::Store(var) => self.store(var),
            Step::Stack(op) => {
                let growth = match op {
                    StackOp::Pop2 => -2,
                    StackOp::Pop => -1,
                    StackOp::Swap => 0,
                    StackOp::Dup | StackOp::DupX1 | StackOp::DupX2 => 1,
                    StackOp::Dup2 | StackOp::Dup2X1 | StackOp::Dup2X2 => 2,
                };
                self.add(Instruction::Stack(op), growth);
            }
            Step::Cast(ty) => self.add(Instruction::CheckCast(ty), 0).cover = Cover::AnyWithSameLock,
            Step::Apply(value) => self.apply(value),
            Step::Initialized(_, object) => {
                let assigns = Some((object, self.out.type_of(self.body, object)));
                self.out.notes.last_mut().expect("a constructor call comes before").assigns = assigns;
            }
            Step::Moves(ref moves) => self.moves(moves),
        }
    }

    /// Going through the stack makes the assignments simultaneous without a temporary.
    fn moves(&mut self, moves: &[(Var, Source)]) {
        moves.iter().for_each(|&(_, source)| self.load(source));
        for &(target, source) in moves.iter().rev() {
            self.store(target);
            // Frames may show a cell's slot with the type of the value that it holds.
            if let (Source::Var(source), Some(note)) = (source, self.out.notes.len().checked_sub(1)) {
                self.out.notes[note].assigns = Some((target, self.out.type_of(self.body, source)));
            }
        }
    }

    fn slot(&self, var: Var) -> u16 {
        self.slots.of(var).expect("a variable that is accessed has a slot")
    }

    fn load(&mut self, source: Source) {
        match source {
            Source::Var(var) => {
                let kind = self.body.vars[var].kind();
                self.add(Instruction::Load(kind, self.slot(var)), kind.slots().into());
            }
            Source::Literal(literal) => {
                let instruction = literal.to_constant().map_or(Instruction::PushNull, Instruction::Push);
                let note = self.add(instruction, width(literal.ty()));
                if !matches!(literal, Literal::Null | Literal::Int(-0x8000..=0x7fff)) {
                    note.cover = Cover::AnyWithSameLock;
                }
            }
        }
    }

    fn store(&mut self, var: Var) {
        let (kind, slot) = (self.body.vars[var].kind(), self.slot(var));
        let assigns = Some((var, self.out.type_of(self.body, var)));
        let emitted = &self.out.instructions[self.start..];
        let (is_kept, sum) = match emitted {
            [sum @ .., Instruction::Stack(StackOp::Dup)] => (true, sum),
            sum => (false, sum),
        };
        let Some(by) = increment(sum, slot) else {
            self.add(Instruction::Store(kind, slot), -i32::from(kind.slots())).assigns = assigns;
            return;
        };
        let at = self.start + sum.len() - 3;
        let position = self.out.notes[at + 2].position;
        self.out.instructions.truncate(at);
        self.out.notes.truncate(at);
        let note = self.add(Instruction::Increment { slot, by }, -1);
        (note.assigns, note.position) = (assigns, position);
        if is_kept {
            self.add(Instruction::Load(kind, slot), 0);
        }
    }

    fn apply(&mut self, value: Value) {
        let function = self.function;
        let prim = function.as_prim(value).expect("only primitives are applied");
        let popped: i32 = prim.args.iter().map(|&arg| width(function[arg].ty)).sum();
        let pushed = match prim.op {
            Op::Construct(_) => 0,
            Op::NullCheck => 1,
            _ => width(function[value].ty),
        };
        if let Op::New(_) = prim.op {
            self.out.allocations.insert(value, self.out.instructions.len() as Label);
        }
        let op = self.with_shortest_literal(prim.op);
        let note = self.add(instruction_of(op), pushed - popped);
        note.position = prim.position;
        if prim.op.can_throw() {
            let is_harmless = prim.handlers.is_none() && !function.effects(prim).may_throw();
            note.cover = if is_harmless { Cover::AnyWithSameLock } else { Cover::Exactly(prim.handlers.expand()) };
        }
        if prim.op == Op::NullCheck {
            self.add(Instruction::Stack(StackOp::Pop), -1);
        }
        self.held = self.locks.after(self.held, value, prim.op);
    }

    /// `x + -3` is shorter as `x - 3`.
    fn with_shortest_literal(&mut self, op: Op) -> Op {
        match (op, &mut self.out.instructions[self.start..]) {
            (Op::Binary(BinaryOp::Add, Kind::Int), [.., Instruction::Push(Constant::Int(amount @ -5..=-2))]) => {
                *amount = -*amount;
                Op::Binary(BinaryOp::Sub, Kind::Int)
            }
            _ => op,
        }
    }
}

/// What the last three instructions add to `slot`'s value, if an `iinc` can do that in no more bytes.
fn increment(instructions: &[Instruction], slot: u16) -> Option<i16> {
    let [.., Instruction::Load(Kind::Int, loaded), Instruction::Push(Constant::Int(amount)), last] = instructions
    else {
        return None;
    };
    let by = match last {
        Instruction::Binary(BinaryOp::Add, _) => *amount,
        Instruction::Binary(BinaryOp::Sub, _) => amount.checked_neg()?,
        _ => return None,
    };
    i16::try_from(by).ok().filter(|_| *loaded == slot)
}
