//! Numbers the lines of the output.
//!
//! A line number in the output stands for a whole stack of inlined calls. Methods of one name in one class share no
//! number, so a frame tells overloads apart too. After renaming, numbers count up from 1 and only instructions that can
//! appear in a stack trace have one. Without renaming, a class's own lines stay, and the numbers for inlined and merged
//! code start above them.

use jarpress_classfile::{Code, Instruction, Label, LineNumber};
use jarpress_ir::{Function, Position};
use jarpress_names::{BinaryOp, Constant, MethodRef, Symbol, Type};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

/// The methods and lines of one place in the input, the innermost first.
pub(crate) type Stack = SmallVec<[(MethodRef, u32); 2]>;

/// Where each run of a method's instructions comes from.
#[derive(Clone, Default, Debug)]
pub struct Positions(Vec<(Label, Stack)>);

impl Positions {
    /// From the instructions at which the position changes in the lowered form of `function`.
    pub fn new(function: &Function, changes: &[(Label, Position)]) -> Self {
        let stack = |position: Position| {
            let calls = std::iter::successors(Some(position), |&inner| function[inner].caller.expand());
            calls.map(|call| (function[call].method, function[call].line)).collect()
        };
        Self(changes.iter().map(|&(start, position)| (start, stack(position))).collect())
    }

    pub(crate) fn of_table(method: MethodRef, code: &Code) -> Self {
        Self(code.lines.iter().map(|entry| (entry.start, smallvec![(method, entry.line.into())])).collect())
    }
}

/// Hands out the line numbers of one class.
pub(crate) struct Numbering {
    class: Type,
    is_compact: bool,
    /// The highest line that keeps its number.
    floor: u32,
    /// The highest number that methods of each name have been given.
    last: FxHashMap<Symbol, u32>,
    /// The lines that keep their numbers and have an entry. Constructors share those of field initializers.
    listed: FxHashSet<(Symbol, u32)>,
}

impl Numbering {
    pub(crate) fn new<'s>(class: Type, is_compact: bool, methods: impl Iterator<Item = &'s Positions>) -> Self {
        let mut numbering =
            Self { class, is_compact, floor: 0, last: FxHashMap::default(), listed: FxHashSet::default() };
        let stacks = methods.flat_map(|positions| &positions.0).map(|(_, stack)| stack);
        numbering.floor = stacks.filter_map(|stack| numbering.kept_line(stack)).max().unwrap_or(0);
        numbering
    }

    fn kept_line(&self, stack: &Stack) -> Option<u32> {
        match stack[..] {
            [(method, line)] if !self.is_compact && method.holder == self.class => Some(line),
            _ => None,
        }
    }

    /// Replaces the line table. Returns the numbers that need an entry in the mapping, with what they stand for.
    pub(crate) fn renumber(&mut self, name: Symbol, code: &mut Code, Positions(runs): Positions) -> Vec<(u32, Stack)> {
        code.lines.clear();
        if runs.iter().flat_map(|(_, stack)| stack).all(|&(_, line)| line == 0) {
            return Vec::new();
        }
        let mut numbers: FxHashMap<&Stack, u32> = FxHashMap::default();
        let mut numbered: Vec<(u32, Stack)> = Vec::new();
        for (index, (start, stack)) in runs.iter().enumerate() {
            let end = runs.get(index + 1).map_or(code.instructions.len(), |&(next, _)| next as usize);
            let is_needed = !self.is_compact || code.instructions[*start as usize..end].iter().any(can_be_in_trace);
            if !is_needed && (index + 1 < runs.len() || !numbered.is_empty()) {
                continue;
            }
            let number = *numbers.entry(stack).or_insert_with(|| {
                let number = self.kept_line(stack).unwrap_or_else(|| {
                    let last = self.last.entry(name).or_insert(self.floor);
                    *last += 1;
                    *last
                });
                if number != 0 && (number > self.floor || self.listed.insert((name, number))) {
                    numbered.push((number, stack.clone()));
                }
                number
            });
            // Past the format's limit, a frame has no line rather than a wrong one.
            let line = u16::try_from(number).unwrap_or(0);
            if code.lines.last().is_none_or(|last| last.line != line) {
                code.lines.push(LineNumber { start: if code.lines.is_empty() { 0 } else { *start }, line });
            }
        }
        numbered.sort_by_key(|&(number, _)| number);
        numbered
    }
}

/// Whether an instruction can throw, or run other code.
fn can_be_in_trace(instruction: &Instruction) -> bool {
    use Instruction as I;
    match instruction {
        I::Push(constant) => {
            matches!(
                constant,
                Constant::Class(_) | Constant::MethodType(_) | Constant::MethodHandle(_) | Constant::Dynamic(_)
            )
        }
        I::Binary(op, _) => matches!(op, BinaryOp::Div | BinaryOp::Rem),
        I::Throw | I::Field(..) | I::Invoke(..) | I::InvokeDynamic(_) | I::New(_) | I::NewArray { .. } => true,
        I::ArrayLength | I::ArrayLoad(_) | I::ArrayStore(_) | I::CheckCast(_) | I::InstanceOf(_) => true,
        I::MonitorEnter | I::MonitorExit => true,
        _ => false,
    }
}
