//! Writes a `StackMapTable`, each frame in the shortest form relative to the one before.

use super::Output;
use super::instructions::Offsets;
use crate::code::significant;
use crate::tag::{frame, item};
use crate::{Frame, VerificationType, WriteErrorKind};

/// The most locals that one short frame can add or remove.
const MAX_CHANGE: usize = 3;

/// `previous` holds the locals on entry, and then what a reader has at each frame, with any `Top`s at the end.
pub(super) fn write(out: &mut Output, mut previous: Vec<VerificationType>, frames: &[Frame], offsets: &Offsets) {
    let item = |out: &mut Output, &ty: &VerificationType| verification_type(out, ty, offsets);
    let mut next_offset = 0;
    out.list(frames, |out, Frame { at, locals, stack }| {
        let offset = offsets.of(out, *at);
        let Some(distance) = offset.checked_sub(next_offset) else {
            return out.fail(WriteErrorKind::Malformed("the frames are not in order of place"));
        };
        next_offset = offset.saturating_add(1);
        let short_distance = u8::try_from(distance).ok().filter(|&distance| distance < frame::ONE_ITEM);
        let extended = |out: &mut Output, tag: u8| {
            out.u8(tag);
            out.u16(distance);
        };

        let locals = significant(locals);
        let chopped = (0..=MAX_CHANGE.min(previous.len()))
            .find(|&count| significant(&previous[..previous.len() - count]) == locals);
        let appended = locals.strip_prefix(&previous[..]).filter(|added| added.len() <= MAX_CHANGE);
        match (&stack[..], chopped, appended) {
            ([], Some(0), _) => match short_distance {
                Some(distance) => out.u8(distance),
                None => extended(out, frame::SAME_EXTENDED),
            },
            ([only], Some(0), _) => {
                match short_distance {
                    Some(distance) => out.u8(frame::ONE_ITEM + distance),
                    None => extended(out, frame::ONE_ITEM_EXTENDED),
                }
                item(out, only);
            }
            ([], Some(count), _) => {
                extended(out, frame::SAME_EXTENDED - count as u8);
                previous.truncate(previous.len() - count);
            }
            ([], None, Some(added)) => {
                extended(out, frame::SAME_EXTENDED + added.len() as u8);
                added.iter().for_each(|ty| item(out, ty));
                previous.extend_from_slice(added);
            }
            _ => {
                extended(out, frame::FULL);
                out.list(locals, item);
                out.list(stack, item);
                locals.clone_into(&mut previous);
            }
        }
    });
}

fn verification_type(out: &mut Output, ty: VerificationType, offsets: &Offsets) {
    match ty {
        VerificationType::Top => out.u8(item::TOP),
        VerificationType::Int => out.u8(item::INTEGER),
        VerificationType::Float => out.u8(item::FLOAT),
        VerificationType::Double => out.u8(item::DOUBLE),
        VerificationType::Long => out.u8(item::LONG),
        VerificationType::Null => out.u8(item::NULL),
        VerificationType::UninitializedThis => out.u8(item::UNINITIALIZED_THIS),
        VerificationType::Object(ty) => {
            out.u8(item::OBJECT);
            out.class(ty);
        }
        VerificationType::Uninitialized(at) => {
            out.u8(item::UNINITIALIZED);
            offsets.write(out, at);
        }
    }
}
