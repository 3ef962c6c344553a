//! The types of the local variables and of the operand stack, slot by slot.
//!
//! A `Long` or a `Double` is always followed by a `Top` for its second half.

use jarpress_classfile::VerificationType::{self, Top};
use jarpress_classfile::{Code, StackOp};

use super::{Checked, require};

pub(super) struct State {
    /// The slots past the end are `Top`.
    locals: Vec<VerificationType>,
    stack: Vec<VerificationType>,
    max_locals: usize,
    max_stack: usize,
    /// Whether a local may have changed its type since the handlers were last checked.
    pub(super) locals_changed: bool,
    /// Whether a constructor has yet to call `super` or `this`.
    pub(super) is_this_uninitialized: bool,
}

impl State {
    pub(super) fn new(code: &Code) -> Self {
        let (max_locals, max_stack) = (code.max_locals.into(), code.max_stack.into());
        Self {
            locals: Vec::with_capacity(max_locals),
            stack: Vec::with_capacity(max_stack),
            max_locals,
            max_stack,
            locals_changed: true,
            is_this_uninitialized: false,
        }
    }

    /// Takes on the types of a frame, which must be within the maximums.
    pub(super) fn reset(&mut self, locals: &[VerificationType], stack: &[VerificationType]) {
        self.locals.clear();
        self.locals.extend(slots_of(locals));
        self.stack.clear();
        self.stack.extend(slots_of(stack));
        self.is_this_uninitialized = locals.iter().chain(stack).any(|&ty| ty == VerificationType::UninitializedThis);
        self.locals_changed = true;
    }

    pub(super) fn local(&self, slot: usize) -> VerificationType {
        self.locals.get(slot).copied().unwrap_or(Top)
    }

    pub(super) fn store(&mut self, slot: u16, ty: VerificationType) -> Checked {
        let slot = usize::from(slot);
        if self.local(slot) == ty {
            return Ok(());
        }
        let end = slot + usize::from(ty.slots());
        require!(end <= self.max_locals, "local slot {} is beyond max_locals", end - 1);
        if self.locals.len() < end {
            self.locals.resize(end, Top);
        }
        if slot > 0 && self.locals[slot - 1].slots() == 2 {
            self.locals[slot - 1] = Top;
        }
        self.locals[end - 1] = Top;
        self.locals[slot] = ty;
        self.locals_changed = true;
        Ok(())
    }

    pub(super) fn stack(&self) -> &[VerificationType] {
        &self.stack
    }

    #[inline]
    pub(super) fn push(&mut self, ty: VerificationType) -> Checked {
        self.stack.push(ty);
        if ty.slots() == 2 {
            self.stack.push(Top);
        }
        self.check_height()
    }

    #[inline]
    fn check_height(&self) -> Checked {
        require!(self.stack.len() <= self.max_stack, "the stack exceeds max_stack");
        Ok(())
    }

    /// Pops one value, of either width.
    #[inline]
    pub(super) fn pop(&mut self) -> Checked<VerificationType> {
        match self.stack.pop() {
            Some(Top) => Ok(self.stack.pop_if(|below| below.slots() == 2).unwrap_or(Top)),
            Some(ty) => Ok(ty),
            None => Err("the stack is empty".to_owned()),
        }
    }

    pub(super) fn rearrange(&mut self, op: StackOp) -> Checked {
        let (moved, passed) = op.reach();
        require!(self.stack.len() >= moved + passed, "the stack is too low");
        let start = self.stack.len() - moved - passed;
        let is_whole = |slots: &[VerificationType]| !slots.contains(&Top) || slots[0].slots() == 2;
        let (lower, upper) = self.stack[start..].split_at(passed);
        require!(is_whole(lower) && is_whole(upper), "the instruction would split a value or move an unusable one");
        match op {
            StackOp::Pop | StackOp::Pop2 => self.stack.truncate(start),
            StackOp::Swap => self.stack.swap(start, start + 1),
            _ => {
                self.stack.extend_from_within(start + passed..);
                self.stack[start..start + passed + moved].rotate_right(moved);
            }
        }
        self.check_height()
    }

    /// Gives each copy of an object the type that it has after its constructor.
    pub(super) fn initialize(&mut self, before: VerificationType, after: VerificationType) {
        self.locals_changed |= self.locals.contains(&before);
        for ty in self.locals.iter_mut().chain(&mut self.stack).filter(|ty| **ty == before) {
            *ty = after;
        }
    }
}

/// The types of a frame's values, slot by slot.
pub(super) fn slots_of(values: &[VerificationType]) -> impl Iterator<Item = VerificationType> {
    values.iter().flat_map(|&ty| [ty, Top].into_iter().take(ty.slots().into()))
}

/// A type as messages name it.
pub(super) fn describe(ty: VerificationType) -> String {
    match ty {
        Top => "nothing usable".to_owned(),
        VerificationType::Int => "int".to_owned(),
        VerificationType::Long => "long".to_owned(),
        VerificationType::Float => "float".to_owned(),
        VerificationType::Double => "double".to_owned(),
        VerificationType::Null => "null".to_owned(),
        VerificationType::UninitializedThis => "the uninitialized `this`".to_owned(),
        VerificationType::Uninitialized(place) => format!("the uninitialized object from instruction {place}"),
        VerificationType::Object(ty) => ty.to_string(),
    }
}
