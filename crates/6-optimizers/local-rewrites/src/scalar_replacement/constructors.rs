//! Constructors that do nothing but store their arguments and literals.

use jarpress_analysis::Linker;
use jarpress_classfile::Flags;
use jarpress_ir::{Literal, Op, Value};
use jarpress_names::{FieldAccess, Type};
use jarpress_program::{Bodies, FieldId, MethodId, Program};
use jarpress_rewriting::fits;

/// How long a chain of constructors is followed.
const MAX_DEPTH: usize = 8;

#[derive(Clone, Copy)]
pub(crate) enum Stored {
    /// An operand of the call, in which the object has index 0.
    Operand(usize),
    Literal(Literal),
}

pub(crate) struct Constructors<'a> {
    pub(crate) program: &'a Program,
    pub(crate) bodies: &'a Bodies,
}

impl Constructors<'_> {
    pub(crate) fn is_plain(&self, field: FieldId) -> bool {
        !self.program[field].flags.contains(Flags::VOLATILE) && self.program.pins.assumed_value(field).is_none()
    }

    /// All that a constructor does, in order; `None` if it does anything else.
    pub(crate) fn stores(&self, constructor: MethodId) -> Option<Vec<(FieldId, Stored)>> {
        self.stores_within(constructor, MAX_DEPTH)
    }

    fn stores_within(&self, constructor: MethodId, depth: usize) -> Option<Vec<(FieldId, Stored)>> {
        let program = self.program;
        if matches!(program[constructor].reference().holder, Type::OBJECT | Type::RECORD) {
            return Some(Vec::new());
        }
        let function = self.bodies.get(constructor).filter(|_| depth > 0 && !program.pins.keeps_shape(constructor))?;
        if function.conts().len() > 1 || function[function.entry()].tail.targets().ne([function.return_cont()]) {
            return None;
        }
        let stored = |value: Value, field: FieldId| match function.as_literal(value) {
            Some(literal) => fits(function, value, program[field].ty()).then_some(Stored::Literal(literal)),
            None => function
                .params()
                .iter()
                .position(|&param| param == value)
                .filter(|&index| index > 0)
                .map(Stored::Operand),
        };
        let (linker, mut this, mut stores) = (Linker::of(program, constructor), function.params()[0], Vec::new());
        for (value, prim) in function.prims() {
            match prim.op {
                _ if prim.args.first() != Some(&this) => return None,
                Op::Field(access @ FieldAccess::PutField, field) => {
                    let field = linker.field(access, field).filter(|&field| self.is_plain(field))?;
                    stores.push((field, stored(prim.args[1], field)?));
                }
                Op::Construct(_) => {
                    for (field, inner) in self.stores_within(linker.call(prim.op)?.0, depth - 1)? {
                        stores.push((
                            field,
                            if let Stored::Operand(index) = inner { stored(prim.args[index], field)? } else { inner },
                        ));
                    }
                    this = value;
                }
                _ => return None,
            }
        }
        Some(stores)
    }
}
