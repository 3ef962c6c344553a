//! Whether the initializers of the source and of the target can be joined into one, and in which order.

use std::cell::LazyCell;

use jarpress_analysis::{SelfContained, Use, triggered_initializers};
use jarpress_classfile::Flags;
use jarpress_names::Signature;
use jarpress_program::{Bodies, ClassId, Refusal};
use jarpress_rewriting::{MAX_INITIALIZER_SIZE, Relocation, initializer_size};

use crate::AbortReason::{StaticInitializers, TooLarge};

/// Whose initializer comes first in the merged class.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Order {
    SourceFirst,
    TargetFirst,
}

pub(crate) fn order(
    setting: Relocation<'_>,
    bodies: &Bodies,
    self_contained: &SelfContained<'_>,
    source: ClassId,
    target: ClassId,
) -> Result<Order, Refusal> {
    let Relocation { program, census, .. } = setting;
    let has_initializer = |class: ClassId| program[class].method(Signature::CLINIT).is_some();
    let is_loud = |class: ClassId| !self_contained.contains(class);
    let refuse = |loud: Option<ClassId>| match loud {
        Some(class) => Err(StaticInitializers.since("the initializer of {} would run at another time").about(class)),
        None => Ok(()),
    };
    if has_initializer(source) && has_initializer(target) {
        let size = |class: ClassId| initializer_size(program, bodies, class);
        let fits = size(source).zip(size(target)).is_some_and(|(a, b)| a + b <= MAX_INITIALIZER_SIZE);
        TooLarge.since("its initializer cannot be joined with that of {}").about(target).when(!fits)?;
    }
    // What the target's initialization runs beyond the source's.
    let before: Vec<ClassId> = triggered_initializers(program, source).collect();
    let added: Vec<ClassId> = triggered_initializers(program, target).filter(|it| !before.contains(it)).collect();

    if program[source].is_interface() {
        refuse(Some(source).filter(|&it| is_loud(it)))?;
        // The initializers of the target's supertypes could use the source's fields before they are set.
        refuse(added.iter().copied().find(|&it| has_initializer(source) && it != target && is_loud(it)))?;
        // An interface with a default method is initialized along with its implementers.
        let has_default =
            program[source].methods().any(|it| !program[it].flags.intersects(Flags::STATIC | Flags::ABSTRACT));
        refuse(Some(target).filter(|&it| program[it].is_interface() && has_default && is_loud(it)))?;
    } else if has_initializer(source) {
        // The target's interfaces are initialized between the two classes.
        refuse(added.iter().copied().find(|&it| it != target && is_loud(it) && is_loud(source)))?;
    }

    // Where code of the target or of a subclass runs, the target's initialization has begun. But if that fails, the
    // source's static members still work, which shows if an instance or a subclass has escaped.
    let is_safe_inside =
        LazyCell::new(|| !added.iter().any(|&it| is_loud(it)) || self_contained.initializers.is_contained(target));
    let is_outside = |found: &Use| {
        let is_inside = found.user == source || program.superclasses(found.user).any(|class| class == target);
        found.access.is_static()
            && program.holder_of(found.member) == source
            && (!is_inside || program[target].is_interface() || !*is_safe_inside)
    };
    if !census.incoming(source).iter().any(is_outside) {
        return Ok(Order::SourceFirst);
    }
    refuse(added.iter().copied().find(|&it| is_loud(it)))?;
    // Likewise, those of the source and of its supertypes could tell whether the target's has run.
    // If they start it, it ends before the source's: the target is usable if they then throw, or wait for a thread.
    let starts_target = |class| self_contained.initializers.of(class).is_none_or(|reach| reach.may_start(target));
    refuse(before.into_iter().find(|&it| is_loud(it) && (has_initializer(target) || starts_target(it))))?;
    Ok(Order::TargetFirst)
}
