//! Constant folding, with Java's arithmetic: integers wrap, shift counts are masked, and float casts saturate.

use std::cmp::Ordering;

use jarpress_names::{BinaryOp, Comparison, Condition, Conversion};

use crate::{Literal, Op};

/// The result of `op` on literal operands, if it has one and does nothing else.
///
/// An operation that yields NaN is not folded, since the bits of that NaN depend on the processor.
pub fn fold(op: Op, args: &[Literal]) -> Option<Literal> {
    use Literal::{Double, Float, Int, Long, Null};
    match (op, args) {
        (Op::Binary(op, _), &[Int(a), Int(b)]) => int_binary(op, a, b).map(Int),
        (Op::Binary(op, _), &[Long(a), Long(b)]) => long_binary(op, a, b).map(Long),
        (Op::Binary(op, _), &[Long(a), Int(count)]) => long_binary(op, a, count.into()).map(Long),
        (Op::Binary(op, _), &[Float(a), Float(b)]) => float(float_binary(op, f32::from_bits(a), f32::from_bits(b))?),
        (Op::Binary(op, _), &[Double(a), Double(b)]) => double(float_binary(op, f64::from_bits(a), f64::from_bits(b))?),
        (Op::Negate(_), &[Int(a)]) => Some(Int(a.wrapping_neg())),
        (Op::Negate(_), &[Long(a)]) => Some(Long(a.wrapping_neg())),
        (Op::Negate(_), &[Float(a)]) => float(-f32::from_bits(a)),
        (Op::Negate(_), &[Double(a)]) => double(-f64::from_bits(a)),
        (Op::Convert(conversion), &[operand]) => convert(conversion, operand),
        (Op::Compare(comparison), &[a, b]) => compare(comparison, a, b).map(|ordering| Int(ordering as i32)),
        (Op::CheckCast(_), [Null]) => Some(Null),
        (Op::InstanceOf(_), [Null]) => Some(Int(0)),
        _ => None,
    }
}

/// Whether a branch's condition holds of two literals. String literals are interned, so equal means identical.
pub fn fold_condition(condition: Condition, left: Literal, right: Literal) -> bool {
    match (left, right) {
        (Literal::Int(a), Literal::Int(b)) => condition.holds(a.cmp(&b)),
        _ => (left == right) == (condition == Condition::Eq),
    }
}

macro_rules! integer_binary {
    ($name:ident, $signed:ty, $unsigned:ty) => {
        fn $name(op: BinaryOp, a: $signed, b: $signed) -> Option<$signed> {
            Some(match op {
                BinaryOp::Div | BinaryOp::Rem if b == 0 => return None,
                BinaryOp::Add => a.wrapping_add(b),
                BinaryOp::Sub => a.wrapping_sub(b),
                BinaryOp::Mul => a.wrapping_mul(b),
                BinaryOp::Div => a.wrapping_div(b),
                BinaryOp::Rem => a.wrapping_rem(b),
                BinaryOp::Shl => a.wrapping_shl(b as u32),
                BinaryOp::Shr => a.wrapping_shr(b as u32),
                BinaryOp::Ushr => (a as $unsigned).wrapping_shr(b as u32) as $signed,
                BinaryOp::And => a & b,
                BinaryOp::Or => a | b,
                BinaryOp::Xor => a ^ b,
            })
        }
    };
}

integer_binary!(int_binary, i32, u32);
integer_binary!(long_binary, i64, u64);

fn float_binary<T>(op: BinaryOp, a: T, b: T) -> Option<T>
where
    T: std::ops::Add<Output = T> + std::ops::Sub<Output = T> + std::ops::Mul<Output = T>,
    T: std::ops::Div<Output = T> + std::ops::Rem<Output = T>,
{
    match op {
        BinaryOp::Add => Some(a + b),
        BinaryOp::Sub => Some(a - b),
        BinaryOp::Mul => Some(a * b),
        BinaryOp::Div => Some(a / b),
        BinaryOp::Rem => Some(a % b),
        BinaryOp::Shl | BinaryOp::Shr | BinaryOp::Ushr | BinaryOp::And | BinaryOp::Or | BinaryOp::Xor => None,
    }
}

fn float(value: f32) -> Option<Literal> {
    (!value.is_nan()).then(|| Literal::Float(value.to_bits()))
}

fn double(value: f64) -> Option<Literal> {
    (!value.is_nan()).then(|| Literal::Double(value.to_bits()))
}

/// Rust's `as` rounds, truncates and saturates exactly as the JVM's conversions do.
fn convert(conversion: Conversion, operand: Literal) -> Option<Literal> {
    use Literal::{Double, Float, Int, Long};
    match (conversion, operand) {
        (Conversion::I2L, Int(a)) => Some(Long(a.into())),
        (Conversion::I2F, Int(a)) => float(a as f32),
        (Conversion::I2D, Int(a)) => double(a.into()),
        (Conversion::I2B, Int(a)) => Some(Int((a as i8).into())),
        (Conversion::I2C, Int(a)) => Some(Int((a as u16).into())),
        (Conversion::I2S, Int(a)) => Some(Int((a as i16).into())),
        (Conversion::L2I, Long(a)) => Some(Int(a as i32)),
        (Conversion::L2F, Long(a)) => float(a as f32),
        (Conversion::L2D, Long(a)) => double(a as f64),
        (Conversion::F2I, Float(a)) => Some(Int(f32::from_bits(a) as i32)),
        (Conversion::F2L, Float(a)) => Some(Long(f32::from_bits(a) as i64)),
        (Conversion::F2D, Float(a)) => double(f32::from_bits(a).into()),
        (Conversion::D2I, Double(a)) => Some(Int(f64::from_bits(a) as i32)),
        (Conversion::D2L, Double(a)) => Some(Long(f64::from_bits(a) as i64)),
        (Conversion::D2F, Double(a)) => float(f64::from_bits(a) as f32),
        _ => None,
    }
}

fn compare(comparison: Comparison, a: Literal, b: Literal) -> Option<Ordering> {
    let ordering = match (a, b) {
        (Literal::Long(a), Literal::Long(b)) => Some(a.cmp(&b)),
        (Literal::Float(a), Literal::Float(b)) => f32::from_bits(a).partial_cmp(&f32::from_bits(b)),
        (Literal::Double(a), Literal::Double(b)) => f64::from_bits(a).partial_cmp(&f64::from_bits(b)),
        _ => return None,
    };
    let nan_is_greater = matches!(comparison, Comparison::FloatG | Comparison::DoubleG);
    Some(ordering.unwrap_or(if nan_is_greater { Ordering::Greater } else { Ordering::Less }))
}

#[cfg(test)]
mod tests {
    use jarpress_names::Kind;

    use super::Literal::{Double, Int, Long};
    use super::*;

    #[test]
    fn integers_follow_java() {
        assert_eq!(fold(Op::Binary(BinaryOp::Div, Kind::Int), &[Int(i32::MIN), Int(-1)]), Some(Int(i32::MIN)));
        assert_eq!(fold(Op::Binary(BinaryOp::Rem, Kind::Int), &[Int(1), Int(0)]), None);
        assert_eq!(fold(Op::Binary(BinaryOp::Shl, Kind::Int), &[Int(1), Int(33)]), Some(Int(2)));
        assert_eq!(fold(Op::Binary(BinaryOp::Ushr, Kind::Long), &[Long(-1), Int(-1)]), Some(Long(1)));
    }

    #[test]
    fn nan_compares_and_converts_but_is_never_made() {
        let (nan, zero) = (Double(f64::NAN.to_bits()), Double(0));
        assert_eq!(fold(Op::Compare(Comparison::DoubleL), &[nan, zero]), Some(Int(-1)));
        assert_eq!(fold(Op::Compare(Comparison::DoubleG), &[nan, zero]), Some(Int(1)));
        assert_eq!(fold(Op::Convert(Conversion::D2I), &[nan]), Some(Int(0)));
        assert_eq!(fold(Op::Binary(BinaryOp::Div, Kind::Double), &[zero, zero]), None);
    }
}
