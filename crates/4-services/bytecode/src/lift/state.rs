//! The local variables and the operand stack at one point of a method, as IR values.

use jarpress_ir::{Function, Value};
use jarpress_names::Kind;

/// The JVM's frame. A `long` or a `double` is one entry of the stack, and sits in the first of its two local slots.
pub(super) struct State {
    pub(super) locals: Vec<Option<Value>>,
    pub(super) stack: Vec<Value>,
    /// Whether a constructor call must look for its object among the locals too.
    pub(super) has_stored_uninit: bool,
}

impl State {
    pub(super) fn at_entry(function: &Function, slots: usize) -> Self {
        let mut locals = vec![None; slots];
        let mut slot = 0;
        for &param in function.params() {
            locals[slot] = Some(param);
            slot += width(function, param);
        }
        let has_stored_uninit = function.params().first().is_some_and(|&this| function[this].ty.is_uninit());
        Self { locals, stack: Vec::new(), has_stored_uninit }
    }
}

pub(super) fn width(function: &Function, value: Value) -> usize {
    function[value].ty.kind().map_or(0, Kind::slots).into()
}
