//! Opcodes (JVMS 6.5). A family is given by its first and last opcode, and by a table of its members in between.
//! Each table lists an enum in the order of its declaration, so the writer finds a member's position by a cast.

use jarpress_names::{ArrayKind, BinaryOp, Comparison, Condition, Conversion, Kind, Type};

use crate::StackOp;

pub(crate) const NOP: u8 = 0;
pub(crate) const ACONST_NULL: u8 = 1;
pub(crate) const ICONST_M1: u8 = 2;
pub(crate) const ICONST_0: u8 = 3;
pub(crate) const ICONST_5: u8 = 8;
pub(crate) const LCONST_0: u8 = 9;
pub(crate) const LCONST_1: u8 = 10;
pub(crate) const FCONST_0: u8 = 11;
pub(crate) const FCONST_2: u8 = 13;
pub(crate) const DCONST_0: u8 = 14;
pub(crate) const DCONST_1: u8 = 15;
pub(crate) const BIPUSH: u8 = 16;
pub(crate) const SIPUSH: u8 = 17;
pub(crate) const LDC: u8 = 18;
pub(crate) const LDC_W: u8 = 19;
pub(crate) const LDC2_W: u8 = 20;
pub(crate) const ILOAD: u8 = 21;
pub(crate) const ALOAD: u8 = 25;
pub(crate) const ILOAD_0: u8 = 26;
pub(crate) const ALOAD_3: u8 = 45;
pub(crate) const IALOAD: u8 = 46;
pub(crate) const SALOAD: u8 = 53;
pub(crate) const ISTORE: u8 = 54;
pub(crate) const ASTORE: u8 = 58;
pub(crate) const ISTORE_0: u8 = 59;
pub(crate) const ASTORE_3: u8 = 78;
pub(crate) const IASTORE: u8 = 79;
pub(crate) const SASTORE: u8 = 86;
pub(crate) const POP: u8 = 87;
pub(crate) const SWAP: u8 = 95;
pub(crate) const IADD: u8 = 96;
pub(crate) const DREM: u8 = 115;
pub(crate) const INEG: u8 = 116;
pub(crate) const DNEG: u8 = 119;
pub(crate) const ISHL: u8 = 120;
pub(crate) const LXOR: u8 = 131;
pub(crate) const IINC: u8 = 132;
pub(crate) const I2L: u8 = 133;
pub(crate) const I2S: u8 = 147;
pub(crate) const LCMP: u8 = 148;
pub(crate) const DCMPG: u8 = 152;
pub(crate) const IFEQ: u8 = 153;
pub(crate) const IFLE: u8 = 158;
pub(crate) const IF_ICMPEQ: u8 = 159;
pub(crate) const IF_ICMPLE: u8 = 164;
pub(crate) const IF_ACMPEQ: u8 = 165;
pub(crate) const IF_ACMPNE: u8 = 166;
pub(crate) const GOTO: u8 = 167;
pub(crate) const JSR: u8 = 168;
pub(crate) const RET: u8 = 169;
pub(crate) const TABLESWITCH: u8 = 170;
pub(crate) const LOOKUPSWITCH: u8 = 171;
pub(crate) const IRETURN: u8 = 172;
pub(crate) const ARETURN: u8 = 176;
pub(crate) const RETURN: u8 = 177;
pub(crate) const GETSTATIC: u8 = 178;
pub(crate) const PUTSTATIC: u8 = 179;
pub(crate) const GETFIELD: u8 = 180;
pub(crate) const PUTFIELD: u8 = 181;
pub(crate) const INVOKEVIRTUAL: u8 = 182;
pub(crate) const INVOKESPECIAL: u8 = 183;
pub(crate) const INVOKESTATIC: u8 = 184;
pub(crate) const INVOKEINTERFACE: u8 = 185;
pub(crate) const INVOKEDYNAMIC: u8 = 186;
pub(crate) const NEW: u8 = 187;
pub(crate) const NEWARRAY: u8 = 188;
pub(crate) const ANEWARRAY: u8 = 189;
pub(crate) const ARRAYLENGTH: u8 = 190;
pub(crate) const ATHROW: u8 = 191;
pub(crate) const CHECKCAST: u8 = 192;
pub(crate) const INSTANCEOF: u8 = 193;
pub(crate) const MONITORENTER: u8 = 194;
pub(crate) const MONITOREXIT: u8 = 195;
pub(crate) const WIDE: u8 = 196;
pub(crate) const MULTIANEWARRAY: u8 = 197;
pub(crate) const IFNULL: u8 = 198;
pub(crate) const IFNONNULL: u8 = 199;
pub(crate) const GOTO_W: u8 = 200;
pub(crate) const JSR_W: u8 = 201;

pub(crate) const KINDS: [Kind; 5] = {
    use Kind::*;
    [Int, Long, Float, Double, Reference]
};
pub(crate) const ARRAY_KINDS: [ArrayKind; 8] = {
    use ArrayKind::*;
    [Int, Long, Float, Double, Reference, Byte, Char, Short]
};
pub(crate) const STACK_OPS: [StackOp; 9] = {
    use StackOp::*;
    [Pop, Pop2, Dup, DupX1, DupX2, Dup2, Dup2X1, Dup2X2, Swap]
};
/// Each has an opcode for each of the four numeric kinds.
pub(crate) const ARITHMETIC_OPS: [BinaryOp; 5] = {
    use BinaryOp::*;
    [Add, Sub, Mul, Div, Rem]
};
/// Each has an opcode for `int` and one for `long`.
pub(crate) const BIT_OPS: [BinaryOp; 6] = {
    use BinaryOp::*;
    [Shl, Shr, Ushr, And, Or, Xor]
};
pub(crate) const CONVERSIONS: [Conversion; 15] = {
    use Conversion::*;
    [I2L, I2F, I2D, L2I, L2F, L2D, F2I, F2L, F2D, D2I, D2L, D2F, I2B, I2C, I2S]
};
pub(crate) const COMPARISONS: [Comparison; 5] = {
    use Comparison::*;
    [Long, FloatL, FloatG, DoubleL, DoubleG]
};
pub(crate) const CONDITIONS: [Condition; 6] = {
    use Condition::*;
    [Eq, Ne, Lt, Ge, Gt, Le]
};

/// The operand of `newarray` that stands for the first of `NEWARRAY_TYPES`.
pub(crate) const FIRST_NEWARRAY_TYPE: u8 = 4;
pub(crate) const NEWARRAY_TYPES: [Type; 8] =
    [Type::BOOLEAN, Type::CHAR, Type::FLOAT, Type::DOUBLE, Type::BYTE, Type::SHORT, Type::INT, Type::LONG];
