//! Bytecode to CPS.
//!
//! The blocks are interpreted once, in reverse postorder, with IR values in place of the JVM's locals and stack. A
//! block gets a parameter for each live slot on which its predecessors disagree. A loop header gets one for every
//! live slot, since its back edges are not known yet, and those that turn out redundant go at the end.

mod blocks;
mod interpret;
mod joins;
mod source;
mod state;
mod subroutines;

use std::borrow::Cow;

use jarpress_classfile::{Code, Instruction};
use jarpress_ir::{Function, ValueType};
use jarpress_names::Type;
use jarpress_program::Method;

use self::blocks::Blocks;
use self::interpret::Interpreter;
use self::joins::Joins;
use self::source::SourceInfo;
use self::state::State;
use crate::Bailout;

/// A method's body as a function in normal form.
pub fn lift(method: &Method) -> Result<Function, Bailout> {
    let encoded = method.code.as_ref().ok_or(Bailout::Unsupported("it has no bytecode"))?;
    lift_code(method, &*encoded.decode().map_err(Bailout::malformed)?)
}

/// Like [`lift`], for a caller that has decoded the method's body.
pub fn lift_code(method: &Method, code: &Code) -> Result<Function, Bailout> {
    let mut code = Cow::Borrowed(code);
    if code.instructions.iter().any(|instruction| matches!(instruction, Instruction::Jsr(_))) {
        code = Cow::Owned(subroutines::inline(&code)?);
    }
    let mut function = Function::new(&param_types(method), ValueType::of(method.proto().result()));
    let param_slots = method.proto().param_slots() + usize::from(!method.is_static());
    let blocks = Blocks::find(&code, param_slots)?;
    let source = SourceInfo::new(&code, method.original(), &mut function);
    let mut state = State::at_entry(&function, blocks.slots);
    let mut joins = Joins::new(&blocks);

    joins.enter_method(&mut function, &source, &state)?;
    for &block in &blocks.order {
        let cont = joins.begin(&mut function, &source, block, &mut state)?;
        let (function, source, joins, state) = (&mut function, &source, &mut joins, &mut state);
        Interpreter { function, source, joins, state, blocks: &blocks, block, cont, chain: None }.run(&code)?;
    }
    joins.finish(&mut function);
    function.normalize();
    if blocks.has_loops {
        function.remove_redundant_phis();
    }
    function.shrink_to_fit();
    Ok(function)
}

fn param_types(method: &Method) -> Vec<ValueType> {
    let holder = method.reference().holder;
    let is_uninit = method.is_constructor() && holder != Type::OBJECT;
    let receiver = if is_uninit { ValueType::Uninit(holder) } else { ValueType::Ref(holder) };
    let params = method.proto().params().iter().map(|&param| ValueType::of(param));
    (!method.is_static()).then_some(receiver).into_iter().chain(params).collect()
}
