//! Removes declarations that never run, where calls can resolve to an inherited declaration instead.
//!
//! If a call names `Circle.area`, which is never selected, and `Shape.area` stays anyway, the call may as well resolve
//! to that. A public method is overridden by every virtual method of its signature, so selection does not change.

use jarpress_classfile::{Flags, Visibility};
use jarpress_names::Type;
use jarpress_program::{MethodId, Program};
use jarpress_reachability::Reachability;

/// The declaration that stands in may be redundant in turn, but the topmost one never is.
pub(crate) fn is_redundant(program: &Program, reachability: &Reachability, method: MethodId) -> bool {
    let holder = program[method].holder();
    if !reachability.is_only_named(method)
        || program[method].flags.visibility() != Visibility::Public
        || !program.pins.get(method).is_empty()
        || program.pins.assumed_value(method).is_some()
        || reachability.has_unseen_subtypes(program, holder)
        || !program.is_complete(holder)
    {
        return false;
    }
    let stays = |&other: &MethodId| program.is_library(other) || reachability.is_live(other);
    let above =
        program.ancestors(holder).skip(1).filter_map(|ancestor| program[ancestor].method(program[method].signature()));
    let inherited: Vec<MethodId> = above.filter(stays).collect();
    // Another release of a library may lack its method.
    let is_certain = |&other: &MethodId| {
        let class = &program[program[other].holder()];
        class.ty() == Type::OBJECT || !(class.is_library() || class.has_other_versions())
    };
    let is_open =
        |&other: &MethodId| program[other].flags & (Flags::PUBLIC | Flags::STATIC | Flags::FINAL) == Flags::PUBLIC;
    inherited.iter().any(is_certain) && inherited.iter().all(is_open)
}
