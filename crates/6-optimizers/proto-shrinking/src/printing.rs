//! What a message's `toString()` needs.
//!
//! The runtime lists the methods of the message's class. It prints `getX()` if there is a `setX`, and if `hasX()` says
//! so or else the value is no default. It prints `getXList()` and `getXMap()` whatever else there is.

use jarpress_classfile::Flags;
use jarpress_program::{Cause, ClassId, MethodId, Pin};
use jarpress_reachability::Tracer;
use rustc_hash::FxHashSet;

pub(crate) fn keep_accessors(tracer: &mut Tracer<'_>, class: ClassId) {
    let program = tracer.program();
    let methods = || program[class].methods().filter(|&it| !program[it].is_static());
    let property = |method: MethodId, prefix: &[u8]| program[method].name().as_bytes().strip_prefix(prefix);
    let is_query = |it: MethodId| program[it].flags.contains(Flags::PUBLIC) && program[it].proto().params().is_empty();
    let readable: FxHashSet<&[u8]> =
        methods().filter(|&it| is_query(it)).filter_map(|it| property(it, b"get")).collect();
    let mut settable = FxHashSet::default();
    for method in methods() {
        let is_needed = match (property(method, b"get").or(property(method, b"has")), property(method, b"set")) {
            (Some(_), _) => is_query(method),
            (_, Some(name)) => readable.contains(name) && settable.insert(name),
            _ => continue,
        };
        // The others must not come to look like these, by losing a parameter or becoming public.
        let pin = if is_needed { Pin::KEEP } else { Pin::NO_OPTIMIZE | Pin::NO_WIDEN };
        tracer.pin(method, pin, &Cause::Platform("a message's toString() finds it by reflection"));
    }
}
