//! CPS to bytecode.
//!
//! | Stage | Decides |
//! |---|---|
//! | `types` | The verifier's type of each value, and where it needs a cast |
//! | `phis` | Which parameters travel on the operand stack, and which literal arguments are stored ahead of time |
//! | `statements`, `trees` | Which values stay on the operand stack: the expression trees |
//! | `steps` | The stack code for the trees, over variables |
//! | `liveness`, `slots` | Which variables share a local slot |
//! | `clearing` | Which dead slots are cleared for the garbage collector |
//! | `layout` | The order of the blocks |
//! | `emit` | The instructions |
//! | `frames`, `ranges`, `debug` | The stack map, the exception table and the debug tables |
//!
//! No stage reorders primitives, so effects happen exactly as the IR has them.

mod blocks;
mod clearing;
mod context;
mod debug;
mod emit;
mod frames;
mod layout;
mod liveness;
mod locks;
mod phis;
mod ranges;
mod slots;
mod statements;
mod steps;
mod trees;
mod types;

use jarpress_classfile::{Code, Instruction, Label};
use jarpress_ir::{Function, Position};
use jarpress_program::{MethodId, Program};

use self::blocks::Body;
use self::layout::Layout;
use self::liveness::Liveness;
use self::locks::Locks;
use self::slots::{Policy, Slots};
use self::types::Types;
use crate::Bailout;

/// A method's new bytecode.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Lowered {
    /// The code, with frames whatever the class's version. Inlined code has the line of the outermost call.
    pub code: Code,
    /// The instructions at which the source position changes, for a line table that tells inlined code apart.
    pub positions: Vec<(Label, Position)>,
}

/// The bytecode for `function`, which is in normal form and is the body of `method`.
pub fn lower(program: &Program, method: MethodId, function: &Function) -> Result<Lowered, Bailout> {
    let body = steps::build(function, Types::infer(program, method, function)?);
    let liveness = Liveness::compute(function, &body);
    let attempt = |body: Body, policy: Policy| lower_with(program, function, body, &liveness, policy);
    if body.blocks.len() < MIN_BLOCKS {
        return Ok(attempt(body, Policy::Packed)?.lowered);
    }
    let mut best = attempt(body.clone(), Policy::Packed)?;
    for policy in [Policy::Typed, Policy::Preset] {
        if best.full_frame_bytes >= MIN_FULL_FRAME_BYTES {
            best = attempt(body.clone(), policy).into_iter().find(|it| it.bytes < best.bytes).unwrap_or(best);
        }
    }
    Ok(best.lowered)
}

/// A method with fewer blocks has too few frames to gain from another policy for slots.
const MIN_BLOCKS: usize = 6;
/// With fewer bytes in full frames than this, another policy for slots seldom pays.
const MIN_FULL_FRAME_BYTES: usize = 30;

struct Attempt {
    lowered: Lowered,
    /// About those of the instructions and the tables.
    bytes: usize,
    full_frame_bytes: usize,
}

fn lower_with(
    program: &Program,
    function: &Function,
    mut body: Body,
    liveness: &Liveness,
    policy: Policy,
) -> Result<Attempt, Bailout> {
    let mut slots = Slots::allocate(function, &body, liveness, policy)?;
    clearing::clear_dead_slots(program, function, &mut body, liveness, &mut slots);
    slots.drop_idle_moves(&mut body);
    slots.store_presets(&mut body);
    let mut layout = Layout::compute(function, &mut body);
    let locks = Locks::find(function);
    let assembly = loop {
        let assembly = emit::emit(function, &body, &slots, &layout, &locks)?;
        if !layout.shorten_far_branches(&mut body, &assembly.instructions, &assembly.ranges) {
            break assembly;
        }
    };
    let context = context::Context { program, function, body: &body, liveness, slots: &slots, layout: &layout };
    let frames = frames::compute(&context, &assembly, &locks);

    let mut code = Code::default();
    code.max_stack = assembly.max_stack;
    code.max_locals = slots.count;
    code.handlers = ranges::exception_table(&context, &assembly, &frames, &locks);
    code.variables = debug::variables(&context, &assembly, &frames);
    let at_entry = frames.at_entry.clone();
    code.frames = frames.into_stack_map(&context, &assembly);
    let positions = debug::positions(&assembly);
    code.lines = debug::lines(function, &positions);
    code.instructions = assembly.instructions;
    let (frame_bytes, full_frame_bytes) = frames::encoded_size(&at_entry, &code.frames);
    let code_bytes: usize = code.instructions.iter().map(Instruction::usual_len).sum();
    let bytes = code_bytes + frame_bytes + 8 * code.handlers.len() + 10 * code.variables.len();
    Ok(Attempt { lowered: Lowered { code, positions }, bytes, full_frame_bytes })
}
