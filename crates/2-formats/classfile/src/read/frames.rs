//! Expands a `StackMapTable`, in which each frame is relative to the one before, into full frames.

use super::instructions::Labels;
use super::{Cursor, Pool, Result};
use crate::code::significant;
use crate::tag::{frame, item};
use crate::{Frame, ReadError, VerificationType};

const MAX_TOTAL_LOCALS: usize = 1 << 24;

/// `locals` are those on entry to the method.
pub(super) fn decode(
    mut input: Cursor<'_>,
    mut locals: Vec<VerificationType>,
    pool: Pool<'_>,
    labels: &Labels,
) -> Result<Vec<Frame>> {
    let item = |input: &mut Cursor<'_>| verification_type(input, pool, labels);
    let mut next_offset = 0;
    let mut total_locals = 0;
    input.list(|input| {
        let tag = input.u8()?;
        let distance = match tag {
            ..frame::RESERVED => u16::from(tag % frame::ONE_ITEM),
            frame::RESERVED..frame::ONE_ITEM_EXTENDED => {
                return Err(ReadError::Malformed("a frame has a reserved tag"));
            }
            frame::ONE_ITEM_EXTENDED.. => input.u16()?,
        };
        let mut stack = Vec::new();
        match tag {
            ..frame::ONE_ITEM => {}
            frame::ONE_ITEM..=frame::ONE_ITEM_EXTENDED => stack = vec![item(input)?],
            frame::FULL => (locals, stack) = (input.list(item)?, input.list(item)?),
            frame::SAME_EXTENDED.. => {
                for _ in frame::SAME_EXTENDED..tag {
                    locals.push(item(input)?);
                }
            }
            _ => match locals.len().checked_sub(usize::from(frame::SAME_EXTENDED - tag)) {
                Some(kept) => locals.truncate(kept),
                None => return Err(ReadError::Malformed("a frame removes more locals than there are")),
            },
        }
        total_locals += locals.len();
        if total_locals > MAX_TOTAL_LOCALS {
            return Err(ReadError::OverLimit { what: "the size of a method's frames", limit: MAX_TOTAL_LOCALS });
        }
        let offset = next_offset + u32::from(distance);
        next_offset = offset + 1;
        Ok(Frame { at: labels.instruction(offset)?, locals: significant(&locals).to_vec(), stack })
    })
}

fn verification_type(input: &mut Cursor<'_>, pool: Pool<'_>, labels: &Labels) -> Result<VerificationType> {
    Ok(match input.u8()? {
        item::TOP => VerificationType::Top,
        item::INTEGER => VerificationType::Int,
        item::FLOAT => VerificationType::Float,
        item::DOUBLE => VerificationType::Double,
        item::LONG => VerificationType::Long,
        item::NULL => VerificationType::Null,
        item::UNINITIALIZED_THIS => VerificationType::UninitializedThis,
        item::OBJECT => VerificationType::Object(pool.class(input.u16()?)?),
        item::UNINITIALIZED => VerificationType::Uninitialized(labels.instruction(input.u16()?.into())?),
        _ => return Err(ReadError::Malformed("a frame has a type of an unknown kind")),
    })
}
