//! The stack map.
//!
//! A live slot has the type of its variable. A dead slot may have any type that all paths agree on, or none, and we
//! pick what the frame before had: an unchanged frame takes one byte, and a change in the middle repeats all locals.
//! Back edges are seen only afterwards. If one disagrees, that slot gets no type there and the pass starts again.

use jarpress_classfile::{Frame, VerificationType};
use jarpress_ir::entity::SecondaryMap;
use jarpress_names::Type;
use rustc_hash::FxHashSet;

use super::blocks::BlockId;
use super::context::Context;
use super::emit::{Assembly, Cover, Note};
use super::locks::Locks;

/// After this many restarts, loop headers keep no dead slots, so that deep nests of loops stay linear.
const MAX_RESTARTS: usize = 4;

/// A type for each slot. The second slot of a `long` or a `double` is `Top`.
pub(super) type Locals = Vec<VerificationType>;

#[derive(Default)]
pub(super) struct Frames {
    pub(super) at_entry: Locals,
    /// For the blocks that have a frame.
    pub(super) at_block: SecondaryMap<BlockId, Option<Locals>>,
}

pub(super) fn compute(context: &Context<'_>, assembly: &Assembly, locks: &Locks) -> Frames {
    if context.layout.order.len() == 1 {
        return Frames::default();
    }
    let mut at_entry = vec![VerificationType::Top; context.slots.count.into()];
    for var in context.body.vars.keys().take(context.function.params().len()) {
        store(&mut at_entry, context.slots.of(var).unwrap_or(0), assembly.type_of(context.body, var));
    }
    let mut pass = Pass {
        context,
        assembly,
        frames: Frames { at_entry, at_block: SecondaryMap::new() },
        agreed: SecondaryMap::new(),
        // These also cover what cannot throw, where a dead slot may hold anything.
        barred: locks.release_handlers().map(|cont| (context.body.block_of[cont], None)).collect(),
        restarts: 0,
        is_stale: true,
    };
    while std::mem::take(&mut pass.is_stale) {
        pass.run();
        pass.restarts += 1;
    }
    pass.frames
}

/// Applies an instruction's assignment, if it has one.
pub(super) fn apply(context: &Context<'_>, note: &Note, locals: &mut Locals) -> bool {
    note.assigns.inspect(|&(var, ty)| store(locals, context.slots.of(var).unwrap_or(0), ty)).is_some()
}

fn store(locals: &mut Locals, slot: u16, ty: VerificationType) {
    let slot = usize::from(slot);
    if slot > 0 && locals[slot - 1].slots() == 2 {
        locals[slot - 1] = VerificationType::Top;
    }
    locals[slot..][..ty.slots().into()].fill(VerificationType::Top);
    locals[slot] = ty;
}

/// Whether the verifier accepts `actual` as a `declared` without loading a class.
pub(super) fn plainly_fits(actual: VerificationType, declared: VerificationType) -> bool {
    use VerificationType::{Null, Object, Top};
    actual == declared || matches!((actual, declared), (_, Top) | (Null, Object(_)) | (Object(_), Object(Type::OBJECT)))
}

struct Pass<'a> {
    context: &'a Context<'a>,
    assembly: &'a Assembly,
    frames: Frames,
    /// What the edges so far agree on, for the blocks whose frame is not chosen yet.
    agreed: SecondaryMap<BlockId, Option<Locals>>,
    barred: FxHashSet<(BlockId, Option<usize>)>,
    restarts: usize,
    is_stale: bool,
}

impl Pass<'_> {
    fn run(&mut self) {
        let (context, assembly) = (self.context, self.assembly);
        self.frames.at_block.clear();
        self.agreed.clear();
        let mut locals = self.frames.at_entry.clone();
        let mut previous = locals.clone();
        for &var in &context.slots.preset {
            store(&mut previous, context.slots.of(var).unwrap_or(0), assembly.type_of(context.body, var));
        }
        for &id in &context.layout.order {
            if assembly.needs_frame[id] {
                self.choose(id, &mut previous);
                locals.clone_from(&previous);
                self.frames.at_block[id] = Some(previous.clone());
            }
            let range = &assembly.ranges[id];
            let mut last_cover = Cover::Any;
            for note in &assembly.notes[range.start as usize..range.end as usize] {
                if let Cover::Exactly(chain) = note.cover {
                    if std::mem::replace(&mut last_cover, note.cover) != note.cover {
                        context
                            .body
                            .handlers(context.function, chain)
                            .for_each(|(_, handler)| self.edge(handler, &locals));
                    }
                    // HotSpot checks a constructor call against its handlers with the object initialized, too.
                    if apply(context, note, &mut locals) {
                        context
                            .body
                            .handlers(context.function, chain)
                            .for_each(|(_, handler)| self.edge(handler, &locals));
                    }
                } else if apply(context, note, &mut locals) {
                    last_cover = Cover::Any;
                }
            }
            context.body.blocks[id].exit.targets().iter().for_each(|&target| self.edge(target, &locals));
        }
    }

    /// Turns the previous frame into that of `id`.
    fn choose(&mut self, id: BlockId, frame: &mut Locals) {
        let agreed = self.agreed[id].take().filter(|_| !self.barred.contains(&(id, None)));
        for (slot, ty) in frame.iter_mut().enumerate() {
            let is_uninit = matches!(ty, VerificationType::Uninitialized(_) | VerificationType::UninitializedThis);
            let may_stay = agreed.as_ref().is_some_and(|agreed| plainly_fits(agreed[slot], *ty))
                && (self.barred.is_empty() || !self.barred.contains(&(id, Some(slot))));
            if is_uninit || !may_stay {
                *ty = VerificationType::Top;
            }
        }
        for (slot, var) in self.context.live_at(id) {
            store(frame, slot, self.assembly.type_of(self.context.body, var));
        }
    }

    fn edge(&mut self, target: BlockId, locals: &Locals) {
        if !self.assembly.needs_frame[target] {
            return;
        }
        if let Some(frame) = &self.frames.at_block[target] {
            for slot in (0..frame.len()).filter(|&slot| !plainly_fits(locals[slot], frame[slot])) {
                if self.context.live_at(target).all(|(live, _)| usize::from(live) != slot) {
                    self.is_stale |= self.barred.insert((target, Some(slot).filter(|_| self.restarts < MAX_RESTARTS)));
                }
            }
        } else if let Some(agreed) = &mut self.agreed[target] {
            for (agreed, &ty) in agreed.iter_mut().zip(locals).filter(|(agreed, ty)| !plainly_fits(**ty, **agreed)) {
                *agreed = if plainly_fits(*agreed, ty) { ty } else { VerificationType::Top };
            }
        } else {
            self.agreed[target] = Some(locals.clone());
        }
    }
}

impl Frames {
    pub(super) fn into_stack_map(mut self, context: &Context<'_>, assembly: &Assembly) -> Vec<Frame> {
        let mut frames: Vec<Frame> = Vec::new();
        for &id in &context.layout.order {
            let Some(locals) = self.at_block[id].take().map(compact) else { continue };
            let stack = context.body.blocks[id].arriving.map(|ty| assembly.verification_type(None, ty));
            // A handler with no instructions falls into the next block, whose frame suits it too.
            frames.pop_if(|previous| previous.at == assembly.ranges[id].start);
            frames.push(Frame { at: assembly.ranges[id].start, locals, stack: stack.into_iter().collect() });
        }
        frames
    }
}

/// About the bytes of a stack map, and those of its full frames among them.
pub(super) fn encoded_size(at_entry: &Locals, frames: &[Frame]) -> (usize, usize) {
    let size = |types: &[VerificationType]| -> usize {
        let has_index =
            |ty: &VerificationType| matches!(ty, VerificationType::Object(_) | VerificationType::Uninitialized(_));
        types.iter().map(|ty| if has_index(ty) { 3 } else { 1 }).sum()
    };
    let entry = compact(at_entry.clone());
    let (mut previous, mut all, mut full) = (&entry, 0, 0);
    for Frame { locals, stack, .. } in frames {
        let is_near = stack.is_empty() && locals.len().abs_diff(previous.len()) <= 3;
        all += match locals.strip_prefix(&previous[..]) {
            Some([]) => 1 + size(stack),
            Some(added) if is_near => 3 + size(added),
            None if is_near && previous.starts_with(locals) => 3,
            _ => {
                full += 7 + size(locals) + size(stack);
                7 + size(locals) + size(stack)
            }
        };
        previous = locals;
    }
    (all, full)
}

/// One entry for each value, and none for the unused slots at the end.
fn compact(mut locals: Locals) -> Vec<VerificationType> {
    let mut is_second_half = false;
    locals.retain(|ty| !std::mem::replace(&mut is_second_half, ty.slots() == 2));
    while locals.pop_if(|ty| *ty == VerificationType::Top).is_some() {}
    locals
}
