//! Identities and bounds of integer operations. Floats have none: think of NaN and of negative zero.

use jarpress_ir::{Literal, Op, Prim, Value};
use jarpress_names::{BinaryOp, Conversion, Kind};

use super::Rewriter;
use crate::fact::Fact;

impl Rewriter<'_> {
    /// The operand that a primitive yields unchanged.
    pub(super) fn identity(&self, prim: &Prim) -> Option<Value> {
        match prim.op {
            Op::Binary(op, Kind::Int | Kind::Long) => {
                let keeps = |kept: Value, other: Value| self.is_neutral(op, kept, other).then_some(kept);
                keeps(prim.args[0], prim.args[1])
                    .or_else(|| keeps(prim.args[1], prim.args[0]).filter(|_| op.is_commutative()))
            }
            Op::Convert(Conversion::I2B | Conversion::I2C | Conversion::I2S) => {
                let ((low, high), (min, max)) = (self.fact(prim.args[0]).bounds(), Fact::of_result(prim.op).bounds());
                (min <= low && high <= max).then_some(prim.args[0])
            }
            Op::Convert(Conversion::L2I) => self.operand_of(prim.args[0], Op::Convert(Conversion::I2L)),
            Op::Negate(Kind::Int | Kind::Long) => self.operand_of(prim.args[0], prim.op),
            _ => None,
        }
    }

    /// The operand from which `op` made `value`, if it did.
    fn operand_of(&self, value: Value, op: Op) -> Option<Value> {
        let inner = self.function.as_prim(value).filter(|inner| inner.op == op)?;
        Some(self.function.resolve(inner.args[0]))
    }

    fn is_neutral(&self, op: BinaryOp, kept: Value, other: Value) -> bool {
        let constant = match self.fact(other).literal() {
            Some(Literal::Int(constant)) => constant.into(),
            Some(Literal::Long(constant)) => constant,
            _ => return false,
        };
        let (low, high) = self.fact(kept).bounds();
        match op {
            BinaryOp::Mul | BinaryOp::Div => constant == 1,
            BinaryOp::And => {
                constant == -1 || (low >= 0 && i64::from(high) <= constant && constant & constant.wrapping_add(1) == 0)
            }
            BinaryOp::Rem => low >= 0 && i64::from(high) < constant,
            _ => constant == 0,
        }
    }

    pub(super) fn bounds_of(&self, prim: &Prim) -> Fact {
        let Op::Binary(op, Kind::Int) = prim.op else { return Fact::of_result(prim.op) };
        let [left, right] = [0, 1].map(|index| self.fact(prim.args[index]).bounds());
        let highest = |(low, high): (i32, i32)| (low >= 0).then_some(i64::from(high));
        match (op, highest(left), highest(right)) {
            (BinaryOp::And, Some(a), Some(b)) => Fact::range(0, a.min(b)),
            (BinaryOp::And, Some(mask), None) | (BinaryOp::And, None, Some(mask)) => Fact::range(0, mask),
            (BinaryOp::Or | BinaryOp::Xor, Some(0 | 1), Some(0 | 1)) => Fact::BOOLEAN,
            _ => Fact::Unknown,
        }
    }
}
