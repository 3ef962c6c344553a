//! The instructions of one block, run on IR values.

use jarpress_classfile::{Code, Instruction, Label, StackOp, SwitchTable};
use jarpress_ir::{Branch, Chain, Cont, Edge, Function, Literal, Op, Prim, Switch, Tail, Value, ValueType, Values};
use jarpress_names::{BinaryOp, Condition, Kind, Symbol};

use super::blocks::{BlockId, Blocks, body};
use super::joins::Joins;
use super::source::SourceInfo;
use super::state::{State, width};
use crate::Bailout;
use crate::opcodes::op_of;

pub(super) struct Interpreter<'a, 'b> {
    pub(super) function: &'a mut Function,
    pub(super) source: &'a SourceInfo<'b>,
    pub(super) joins: &'a mut Joins<'b>,
    pub(super) state: &'a mut State,
    pub(super) blocks: &'b Blocks,
    pub(super) block: BlockId,
    pub(super) cont: Cont,
    /// The chain for the current locals, once it is made.
    pub(super) chain: Option<Chain>,
}

type Lifted<T = ()> = Result<T, Bailout>;

impl Interpreter<'_, '_> {
    pub(super) fn run(&mut self, code: &Code) -> Lifted {
        let block = &self.blocks.blocks[self.block as usize];
        let instructions = body(code, block);
        for (at, instruction) in block.range.clone().zip(instructions) {
            self.step(at, instruction)?;
        }
        match instructions.last() {
            Some(last) if !last.falls_through() || last.targets().next().is_some() => {
                self.function[self.cont].tail_position = Some(self.source.position(block.range.end - 1)).into();
                Ok(())
            }
            _ => self.jump(block.range.end),
        }
    }

    fn step(&mut self, at: Label, instruction: &Instruction) -> Lifted {
        if let Some(op) = op_of(instruction) {
            return self.apply(at, op);
        }
        match *instruction {
            Instruction::Nop => {}
            Instruction::PushNull => self.push_literal(Literal::Null),
            Instruction::Push(constant) => {
                self.push_literal(Literal::from_constant(constant).expect("other constants are primitives"));
            }
            Instruction::Load(kind, slot) => self.load(kind, slot)?,
            Instruction::Store(kind, slot) => self.store(at, kind, slot)?,
            Instruction::Increment { slot, by } => {
                self.load(Kind::Int, slot)?;
                self.push_literal(Literal::Int(by.into()));
                self.apply(at, Op::Binary(BinaryOp::Add, Kind::Int))?;
                self.store(at, Kind::Int, slot)?;
            }
            Instruction::Stack(op) => self.shuffle(op)?,
            Instruction::If(condition, target) => {
                self.push_literal(Literal::Int(0));
                self.branch(at, condition, Kind::Int, target)?;
            }
            Instruction::IfNull(condition, target) => {
                self.push_literal(Literal::Null);
                self.branch(at, condition, Kind::Reference, target)?;
            }
            Instruction::IfCompare(condition, target) => self.branch(at, condition, Kind::Int, target)?,
            Instruction::IfSame(condition, target) => self.branch(at, condition, Kind::Reference, target)?,
            Instruction::Goto(target) => self.jump(target)?,
            Instruction::Switch(ref table) => self.switch(table)?,
            Instruction::Return(kind) => {
                if kind != self.function.result_type().kind() {
                    return Err(Bailout::malformed("a return does not match the descriptor"));
                }
                let result = kind.map(|kind| self.pop_initialized(kind)).transpose()?;
                self.function[self.cont].tail = Tail::jump(self.function.return_cont(), result.as_slice());
            }
            Instruction::Throw => {
                let exception = self.pop_initialized(Kind::Reference)?;
                self.function[self.cont].tail = Tail::Throw { exception, handlers: self.handlers()?.into() };
            }
            _ => return Err(Bailout::malformed("a `ret` is outside any subroutine")),
        }
        Ok(())
    }

    fn apply(&mut self, at: Label, op: Op) -> Lifted {
        let count = op.operand_count();
        let mut args = Values::new();
        for kind in op.operand_types().rev().filter_map(|ty| ty.kind()) {
            let may_be_uninit = op.accepts_uninit() && args.len() + 1 == count;
            args.push(if may_be_uninit { self.pop(kind)? } else { self.pop_initialized(kind)? });
        }
        args.reverse();
        let raw = match op {
            Op::Construct(_) if self.function[args[0]].ty.is_uninit() => Some(args[0]),
            Op::Construct(_) => return Err(Bailout::malformed("an object is initialized twice")),
            Op::Invoke(_, method) if method.name == Symbol::INIT => {
                return Err(Bailout::malformed("a constructor is called like a method"));
            }
            _ => None,
        };
        let handlers = if op.can_throw() { self.handlers()? } else { None }.into();
        let position = Some(self.source.position(at)).into();
        let result = self.function.push_prim(self.cont, Prim { op, args, handlers, position });
        match raw {
            Some(raw) => self.initialize(raw, result),
            None if self.function[result].ty == ValueType::Void => {}
            None => self.state.stack.push(result),
        }
        Ok(())
    }

    /// Every copy of an object becomes usable when its constructor returns.
    fn initialize(&mut self, raw: Value, object: Value) {
        self.function[object].variable = self.function[raw].variable;
        let locals = if self.state.has_stored_uninit { &mut self.state.locals[..] } else { &mut [] };
        for copy in locals.iter_mut().flatten().filter(|copy| **copy == raw) {
            *copy = object;
            self.chain = None;
        }
        self.state.stack.iter_mut().filter(|copy| **copy == raw).for_each(|copy| *copy = object);
    }

    fn handlers(&mut self) -> Lifted<Option<Chain>> {
        if self.chain.is_none() {
            self.chain = self.joins.chain(self.function, self.block, self.state)?;
        }
        Ok(self.chain)
    }

    fn push_literal(&mut self, literal: Literal) {
        self.state.stack.push(self.function.literal(literal));
    }

    fn pop(&mut self, kind: Kind) -> Lifted<Value> {
        let popped = self.state.stack.pop().filter(|&value| self.function[value].ty.kind() == Some(kind));
        popped.ok_or_else(|| Bailout::malformed("an operand is missing or has the wrong type"))
    }

    fn pop_initialized(&mut self, kind: Kind) -> Lifted<Value> {
        let value = self.pop(kind)?;
        match self.function[value].ty.is_uninit() {
            true => Err(Bailout::Unsupported("it uses an object before its constructor has run")),
            false => Ok(value),
        }
    }

    fn load(&mut self, kind: Kind, slot: u16) -> Lifted {
        let value = self.state.locals[usize::from(slot)].filter(|&value| self.function[value].ty.kind() == Some(kind));
        self.state.stack.push(value.ok_or_else(|| Bailout::malformed("a local is unset or has the wrong type"))?);
        Ok(())
    }

    fn store(&mut self, at: Label, kind: Kind, slot: u16) -> Lifted {
        let value = self.pop(kind)?;
        self.source.name(self.function, value, slot.into(), at + 1);
        self.state.locals[usize::from(slot)] = Some(value);
        self.state.has_stored_uninit |= self.function[value].ty.is_uninit();
        self.chain = None;
        Ok(())
    }

    fn shuffle(&mut self, op: StackOp) -> Lifted {
        let (top_slots, skipped_slots) = op.reach();
        let top = self.pop_slots(top_slots)?;
        let skipped = self.pop_slots(skipped_slots)?;
        match op {
            StackOp::Pop | StackOp::Pop2 => {}
            StackOp::Swap => self.state.stack.extend(top.iter().chain(&skipped)),
            _ => self.state.stack.extend(top.iter().chain(&skipped).chain(&top)),
        }
        Ok(())
    }

    /// The values in the top `slots` of the stack, the lowest first.
    fn pop_slots(&mut self, mut slots: usize) -> Lifted<Values> {
        let mut values = Values::new();
        while slots > 0 {
            let value = self.state.stack.pop().filter(|&value| width(self.function, value) <= slots);
            values.insert(0, value.ok_or_else(|| Bailout::malformed("a stack instruction splits or lacks a value"))?);
            slots -= width(self.function, values[0]);
        }
        Ok(values)
    }

    fn jump(&mut self, target: Label) -> Lifted {
        self.joins.arrive(self.function, Edge::Jump(self.cont), self.blocks.at(target)?, self.state)
    }

    /// The source's first arm is the one that the instruction falls into.
    fn branch(&mut self, at: Label, condition: Condition, kind: Kind, target: Label) -> Lifted {
        let right = self.pop_initialized(kind)?;
        let operands = [self.pop_initialized(kind)?, right];
        let arms = [self.arm(at + 1)?, self.arm(target)?];
        self.function[self.cont].tail = Tail::Branch(Branch { condition: condition.negated(), operands, arms });
        self.leave_by_arms(&mut [at + 1, target])
    }

    fn switch(&mut self, table: &SwitchTable) -> Lifted {
        let key = self.pop(Kind::Int)?;
        let distinct = table.cases.iter().filter(|&&(_, target)| target != table.default);
        let cases = distinct.map(|&(case, target)| Ok((case, self.arm(target)?))).collect::<Lifted<Vec<_>>>()?;
        let default = self.arm(table.default)?;
        self.function[self.cont].tail = Tail::Switch(Box::new(Switch { key, cases, default }));
        let mut targets: Vec<Label> = table.cases.iter().map(|&(_, target)| target).chain([table.default]).collect();
        self.leave_by_arms(&mut targets)
    }

    fn arm(&mut self, target: Label) -> Lifted<Cont> {
        Ok(self.joins.cont(self.function, self.blocks.at(target)?))
    }

    fn leave_by_arms(&mut self, targets: &mut [Label]) -> Lifted {
        targets.sort_unstable();
        targets.chunk_by(Label::eq).try_for_each(|same| {
            self.joins.arrive(self.function, Edge::Arm(self.cont), self.blocks.at(same[0])?, self.state)
        })
    }
}
