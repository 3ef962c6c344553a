//! Removes `jsr` and `ret` by giving each call its own copy of the subroutine.
//!
//! A call becomes `aconst_null; goto copy`, so that the subroutine still has something to store, and a `ret` becomes
//! a `goto`. Code that both a subroutine and its caller reach belongs to the caller: that is how a subroutine is
//! left by a jump or an exception.

use fixedbitset::FixedBitSet;
use jarpress_classfile::{Code, ExceptionHandler, Instruction, Label, LineNumber, LocalVariable};
use jarpress_names::Kind;
use rustc_hash::FxHashMap;

use crate::Bailout;

/// Bounds the work. A method with more instructions could not be written anyway.
const MAX_INSTRUCTIONS: usize = 1 << 16;
const MAX_COPIES: usize = 1 << 10;

/// The method's main code, or one call of a subroutine.
struct Instance {
    entry: Label,
    /// The calling copy, and where the call returns to.
    caller: Option<(usize, Label)>,
    /// For each input instruction and for the end, the index of its first output instruction in this copy.
    places: Vec<Label>,
}

struct Inliner<'a> {
    input: &'a Code,
    output: Code,
    copies: Vec<Instance>,
    /// What each entry reaches without entering a subroutine.
    members: FxHashMap<Label, FixedBitSet>,
    /// For each output instruction, the copy in which its targets are to be looked up.
    scopes: Vec<usize>,
}

pub(super) fn inline(input: &Code) -> Result<Code, Bailout> {
    let main = Instance { entry: 0, caller: None, places: Vec::new() };
    let mut inliner = Inliner {
        input,
        output: Code::default(),
        copies: vec![main],
        members: FxHashMap::default(),
        scopes: Vec::new(),
    };
    let mut next = 0;
    while next < inliner.copies.len() {
        inliner.copy_instructions(next)?;
        if inliner.scopes.len() > MAX_INSTRUCTIONS || inliner.copies.len() > MAX_COPIES {
            return Err(Bailout::TooLarge("its subroutines are too large to copy"));
        }
        next += 1;
    }
    let mut instructions = std::mem::take(&mut inliner.output.instructions);
    for (instruction, &scope) in instructions.iter_mut().zip(&inliner.scopes) {
        instruction.map_targets(|target| inliner.place(scope, target));
    }
    inliner.output.instructions = instructions;
    (0..inliner.copies.len()).for_each(|copy| inliner.copy_tables(copy));
    Ok(inliner.output)
}

impl Inliner<'_> {
    fn copy_instructions(&mut self, copy: usize) -> Result<(), Bailout> {
        let entry = self.copies[copy].entry;
        if !self.members.contains_key(&entry) {
            self.members.insert(entry, reachable(self.input, entry)?);
        }
        for (at, instruction) in (0..).zip(&self.input.instructions) {
            self.copies[copy].places.push(self.scopes.len() as Label);
            if self.owner(copy, at) != Some(copy) {
                continue;
            }
            match *instruction {
                Instruction::Jsr(entry) => {
                    self.emit(Instruction::PushNull, copy);
                    self.emit(Instruction::Goto(entry), self.copies.len());
                    self.copies.push(Instance { entry, caller: Some((copy, at + 1)), places: Vec::new() });
                }
                Instruction::Ret(slot) => {
                    let (caller, resume) = self.return_point(copy, slot)?;
                    self.emit(Instruction::Goto(resume), caller);
                }
                _ => self.emit(instruction.clone(), copy),
            }
            if instruction.falls_through() && self.owner(copy, at + 1) != Some(copy) {
                self.emit(Instruction::Goto(at + 1), copy);
            }
        }
        self.copies[copy].places.push(self.scopes.len() as Label);
        Ok(())
    }

    fn emit(&mut self, instruction: Instruction, scope: usize) {
        self.output.instructions.push(instruction);
        self.scopes.push(scope);
    }

    /// A copy and its callers, outwards.
    fn callers(&self, copy: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(copy), |&copy| Some(self.copies[copy].caller?.0))
    }

    /// The outermost of a copy and its callers that reaches an instruction.
    fn owner(&self, copy: usize, at: Label) -> Option<usize> {
        self.callers(copy).filter(|&copy| self.members[&self.copies[copy].entry].contains(at as usize)).last()
    }

    fn place(&self, scope: usize, at: Label) -> Label {
        self.copies[self.owner(scope, at).expect("what a member leads to is a member")].places[at as usize]
    }

    /// A `ret` may leave several subroutines at once. The slot that holds the return address tells how many.
    fn return_point(&self, copy: usize, slot: u16) -> Result<(usize, Label), Bailout> {
        let store = Instruction::Store(Kind::Reference, slot);
        let leaves = |&copy: &usize| self.input.instructions[self.copies[copy].entry as usize] == store;
        let left = self.callers(copy).find(leaves).unwrap_or(copy);
        let point = self.copies[left].caller.filter(|&(_, resume)| (resume as usize) < self.input.instructions.len());
        point.ok_or(Bailout::Unsupported("a `ret` has no single subroutine to return from"))
    }

    fn copy_tables(&mut self, copy: usize) {
        let place = |at: Label| self.copies[copy].places[at as usize];
        let handlers = self.input.handlers.iter().filter(|handler| place(handler.start) < place(handler.end));
        let handlers: Vec<ExceptionHandler> = handlers
            .map(|handler| ExceptionHandler {
                start: place(handler.start),
                end: place(handler.end),
                target: self.place(copy, handler.target),
                catch: handler.catch,
            })
            .collect();
        self.output.handlers.extend(handlers);
        self.output.lines.extend(self.input.lines.iter().map(|&line| LineNumber { start: place(line.start), ..line }));
        let variables = self.input.variables.iter().filter(|variable| place(variable.start) < place(variable.end));
        self.output.variables.extend(variables.map(|&variable| LocalVariable {
            start: place(variable.start),
            end: place(variable.end),
            ..variable
        }));
    }
}

/// The instructions that `entry` reaches, stepping over each `jsr`.
fn reachable(code: &Code, entry: Label) -> Result<FixedBitSet, Bailout> {
    let mut seen = FixedBitSet::with_capacity(code.instructions.len());
    let mut pending = vec![entry];
    while let Some(at) = pending.pop() {
        let instruction =
            code.instructions.get(at as usize).ok_or_else(|| Bailout::malformed("control falls off the end"))?;
        if seen.put(at as usize) {
            continue;
        }
        if let Instruction::Jsr(_) = instruction {
            pending.extend(Some(at + 1).filter(|&next| (next as usize) < code.instructions.len()));
        } else {
            pending.extend(instruction.targets().chain(instruction.falls_through().then_some(at + 1)));
        }
        let covering = code.handlers.iter().filter(|handler| (handler.start..handler.end).contains(&at));
        pending.extend(covering.map(|handler| handler.target));
    }
    Ok(seen)
}
