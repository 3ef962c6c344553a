//! The type-checking verifier (JVMS 4.10.1). It predicts whether HotSpot accepts a body, before that is written.
//!
//! One pass over the instructions tracks the type of each local and stack slot, and checks that:
//!
//! - each instruction finds the operands it needs, within `max_stack` and `max_locals`;
//! - each jump, each fall into a frame, and each instruction under a handler fits the frame that it leads to;
//! - an object is used only after its constructor, and a constructor returns only after `super` or `this`;
//! - a protected member of another package is used only on instances of the current class;
//! - the class's version allows each instruction, and the table of local variables is well formed.
//!
//! It differs from HotSpot in two ways. It wants frames in every version, so it rejects `jsr` and `ret`. And where the
//! answer depends on a class that is missing, or of which the JVM may load another version, it accepts. Where
//! releases of HotSpot disagree, it follows the stricter one.

mod instructions;
mod members;
mod state;

use jarpress_classfile::{Code, Frame, Instruction, Label, VerificationType};
use jarpress_names::Type;
use jarpress_program::{Class, Method, MethodId, Program};
use rustc_hash::FxHashSet;

use self::state::{State, describe, slots_of};

/// Why the JVM would reject a body.
#[derive(Clone, PartialEq, Eq, Debug, thiserror::Error)]
#[error("instruction {at}: {message}")]
#[non_exhaustive]
pub struct VerifyError {
    /// The index of the instruction at fault.
    pub at: Label,
    /// What is wrong there.
    pub message: String,
}

/// Checks `code` as the body of `method`, with the names and the hierarchy that `program` has now.
pub fn verify(program: &Program, method: MethodId, code: &Code) -> Result<(), VerifyError> {
    let method = &program[method];
    let class = &program[method.holder()];
    let mut verifier = Verifier { program, class, method, code, at: 0, state: State::new(code), next_handler: 0 };
    verifier.run().map_err(|message| VerifyError { at: verifier.at, message })
}

/// An error is the message about the current instruction.
type Checked<T = ()> = Result<T, String>;

/// Fails with a formatted message unless a condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err(format!($($message)+));
        }
    };
}
use require;

struct Verifier<'a> {
    program: &'a Program,
    class: &'a Class,
    method: &'a Method,
    code: &'a Code,
    at: Label,
    state: State,
    /// The next place where a handler's range begins.
    next_handler: Label,
}

impl<'a> Verifier<'a> {
    fn run(&mut self) -> Checked {
        self.check_frame_table()?;
        self.check_handler_table()?;
        self.check_variable_table()?;
        self.enter_method()?;

        let mut frames = self.code.frames.iter().peekable();
        let mut falls_through = true;
        for (at, instruction) in (0..).zip(&self.code.instructions) {
            self.at = at;
            if let Some(frame) = frames.next_if(|frame| frame.at == at) {
                if falls_through {
                    self.check_flow(self.state.stack(), frame)?;
                }
                self.state.reset(&frame.locals, &frame.stack);
            } else {
                require!(falls_through, "no frame follows an instruction that does not fall through");
            }
            // Once the locals match a handler's frame, they need no new check until they change.
            if std::mem::take(&mut self.state.locals_changed) || at == self.next_handler {
                self.check_handlers()?;
            }
            self.execute(instruction).map_err(|message| format!("{message}, in {instruction:?}"))?;
            falls_through = instruction.falls_through();
        }
        require!(!falls_through, "control falls off the end of the code");
        Ok(())
    }

    fn enter_method(&mut self) -> Checked {
        self.at = 0;
        let receiver = VerificationType::of_receiver(self.class.ty(), self.method.name());
        let params = self.method.proto().params().iter().map(|&param| VerificationType::of(param));
        let mut slot = 0;
        for argument in (!self.method.is_static()).then_some(receiver).into_iter().chain(params) {
            self.state.store(slot, argument)?;
            slot += argument.slots();
        }
        self.state.is_this_uninitialized = receiver == VerificationType::UninitializedThis;
        Ok(())
    }

    fn check_frame_table(&mut self) -> Checked {
        let code = self.code;
        require!(code.frames.is_sorted_by(|a, b| a.at < b.at), "the frames are not in order of place");
        for Frame { at, locals, stack } in &code.frames {
            self.at = *at;
            require!((*at as usize) < code.instructions.len(), "a frame stands past the end of the code");
            require!(slots_of(locals).count() <= code.max_locals.into(), "the frame exceeds max_locals");
            require!(slots_of(stack).count() <= code.max_stack.into(), "the frame exceeds max_stack");
            for &ty in locals.iter().chain(stack) {
                if let VerificationType::Uninitialized(place) = ty {
                    self.allocated_at(place)?;
                }
            }
        }
        Ok(())
    }

    fn check_handler_table(&mut self) -> Checked {
        for handler in &self.code.handlers {
            self.at = handler.start;
            let is_within_code = handler.end as usize <= self.code.instructions.len();
            require!(handler.start < handler.end && is_within_code, "a handler's range is empty or leaves the code");
            if let Some(caught) = handler.catch {
                require!(self.is_reference_assignable(caught, Type::THROWABLE), "{caught} is caught but not throwable");
            }
        }
        Ok(())
    }

    /// The JVM checks this table while it parses the class, and a fault in it is just as fatal.
    fn check_variable_table(&mut self) -> Checked {
        let mut seen = FxHashSet::default();
        seen.reserve(self.code.variables.len());
        for variable in &self.code.variables {
            self.at = variable.start;
            let (name, room) = (variable.name, self.code.max_locals.saturating_sub(variable.slot));
            require!(variable.ty.slots() <= room, "the variable {name} lies beyond max_locals");
            let is_new = seen.insert((variable.start, variable.end, variable.slot, name));
            require!(is_new, "the variable {name} is listed twice");
        }
        Ok(())
    }

    /// The class of the `new` at this place.
    fn allocated_at(&self, place: Label) -> Checked<Type> {
        match self.code.instructions.get(place as usize) {
            Some(&Instruction::New(class)) => Ok(class),
            _ => Err(format!("an uninitialized object is said to come from instruction {place}, which is no `new`")),
        }
    }

    fn frame_at(&self, target: Label) -> Checked<&'a Frame> {
        let found = self.code.frames.binary_search_by_key(&target, |frame| frame.at);
        found.map(|index| &self.code.frames[index]).map_err(|_| format!("the target {target} has no frame"))
    }

    /// Checks the current locals against each handler that covers the current instruction.
    fn check_handlers(&mut self) -> Checked {
        self.next_handler = Label::MAX;
        for handler in &self.code.handlers {
            if self.at < handler.start {
                self.next_handler = self.next_handler.min(handler.start);
            } else if self.at < handler.end {
                let exception = VerificationType::Object(handler.catch.unwrap_or(Type::THROWABLE));
                let flow = self.frame_at(handler.target).and_then(|frame| self.check_flow(&[exception], frame));
                flow.map_err(|message| format!("{message}, on the way to a handler"))?;
            }
        }
        Ok(())
    }

    /// Checks that control may reach `frame` with the current locals and this stack.
    fn check_flow(&self, stack: &[VerificationType], frame: &Frame) -> Checked {
        let fit = |area: &str, slot: usize, found: VerificationType, wanted: VerificationType| {
            require!(
                self.is_assignable(found, wanted),
                "{area} slot {slot} holds {}, but the frame at {} wants {}",
                describe(found),
                frame.at,
                describe(wanted)
            );
            Ok(())
        };
        for (slot, wanted) in slots_of(&frame.locals).enumerate() {
            fit("local", slot, self.state.local(slot), wanted)?;
        }
        let (height, wanted_height) = (stack.len(), slots_of(&frame.stack).count());
        require!(
            height == wanted_height,
            "the stack has {height} slots, but the frame at {} has {wanted_height}",
            frame.at
        );
        for (slot, (&found, wanted)) in stack.iter().zip(slots_of(&frame.stack)).enumerate() {
            fit("stack", slot, found, wanted)?;
        }
        require!(
            !self.state.is_this_uninitialized || frame.locals.contains(&VerificationType::UninitializedThis),
            "`this` is uninitialized, but no local of the frame at {} says so",
            frame.at
        );
        Ok(())
    }

    #[inline]
    fn is_assignable(&self, found: VerificationType, wanted: VerificationType) -> bool {
        use VerificationType::{Null, Object, Top};
        match (found, wanted) {
            (_, Top) | (Null, Object(_)) => true,
            (Object(found), Object(wanted)) => self.is_reference_assignable(found, wanted),
            _ => found == wanted,
        }
    }

    fn is_reference_assignable(&self, found: Type, wanted: Type) -> bool {
        let may_differ = |ty: Type| self.program.class(ty).is_some_and(|id| self.program[id].has_other_versions());
        found == wanted
            || wanted == Type::OBJECT
            || self.program.is_assignable(found, wanted) != Some(false)
            || (found.dimensions() == wanted.dimensions() && may_differ(found.element()))
    }

    /// Pops a value that is assignable to `wanted`, and returns its own type.
    #[inline]
    fn pop(&mut self, wanted: VerificationType) -> Checked<VerificationType> {
        let found = self.state.pop()?;
        require!(self.is_assignable(found, wanted), "expected {} but found {}", describe(wanted), describe(found));
        Ok(found)
    }
}
