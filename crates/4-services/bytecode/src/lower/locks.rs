//! Which lock is held where.
//!
//! HotSpot compiles a method only if every instruction that it believes can throw, `ldc` included, leads to a handler
//! with the same locks held, and none leaves the method with a lock. The IR gives handlers only to what really can
//! throw, so the exception table needs to know about locks to cover the rest.

use jarpress_ir::entity::SecondaryMap;
use jarpress_ir::{Chain, Cont, Function, Op, Value};

/// The innermost lock held, as the `MonitorEnter` that took it.
pub(super) type Held = Option<Value>;

#[derive(Default)]
pub(super) struct Locks {
    at_entry: SecondaryMap<Cont, Held>,
    outer: SecondaryMap<Value, Held>,
    /// The handler that releases each lock when an exception passes.
    release: SecondaryMap<Value, Option<Cont>>,
}

impl Locks {
    pub(super) fn find(function: &Function) -> Self {
        let mut locks = Self::default();
        if !function.has_monitors() {
            return locks;
        }
        for &cont in function.conts() {
            let mut held = locks.at_entry[cont];
            for (value, prim) in function.prims_of(cont) {
                locks.throw_to(function, prim.handlers.expand(), held);
                match (prim.op, held) {
                    (Op::MonitorEnter, _) => locks.outer[value] = held,
                    (Op::MonitorExit, Some(lock)) if locks.release[lock].is_none() => {
                        let catch_all =
                            function.handlers(prim.handlers.expand()).find(|(_, handler)| handler.catch.is_none());
                        locks.release[lock] = catch_all.map(|(_, handler)| handler.jump.target);
                    }
                    _ => {}
                }
                held = locks.after(held, value, prim.op);
            }
            locks.throw_to(function, function[cont].tail.handlers(), held);
            function[cont].tail.targets().for_each(|target| locks.at_entry[target] = held);
        }
        locks
    }

    fn throw_to(&mut self, function: &Function, chain: Option<Chain>, held: Held) {
        function.handlers(chain).for_each(|(_, handler)| self.at_entry[handler.jump.target] = held);
    }

    pub(super) fn at_entry(&self, cont: Cont) -> Held {
        self.at_entry[cont]
    }

    pub(super) fn after(&self, held: Held, value: Value, op: Op) -> Held {
        match op {
            Op::MonitorEnter => Some(value),
            Op::MonitorExit => self.outer[held?],
            _ => held,
        }
    }

    pub(super) fn release_handlers(&self) -> impl Iterator<Item = Cont> {
        self.release.values().copied().flatten()
    }

    pub(super) fn release_handler(&self, held: Held) -> Option<Cont> {
        self.release[held?]
    }
}
