use jarpress_classfile::Instruction::{self, *};
use jarpress_classfile::{Frame, MethodCode, StackOp, SwitchTable, VerificationType, Version, WriteErrorKind};
use jarpress_names::{Condition, Constant, FieldAccess, FieldRef, InvokeKind, Kind, MethodRef, Symbol, Type};
use jarpress_testkit::{Files, Jdk};

use crate::{body, class_with, rewritten, run};

fn encoded_len(instructions: Vec<Instruction>) -> usize {
    let class = rewritten(&class_with(instructions.clone()));
    assert_eq!(body(&class.methods[0]).instructions, instructions);
    let len = class.methods[0].code.as_ref().unwrap().byte_len();
    assert!(len <= instructions.iter().map(Instruction::max_len).sum());
    len
}

fn failure(instructions: Vec<Instruction>) -> (Option<usize>, WriteErrorKind) {
    let error = class_with(instructions).write().unwrap_err();
    (error.method, error.kind)
}

#[test]
fn each_instruction_takes_its_shortest_form() {
    let int = |value| Push(Constant::Int(value));
    for (instruction, len) in [
        (int(-1), 1),
        (int(-128), 2),
        (int(128), 3),
        (int(-32768), 3),
        (int(32768), 2),
        (Push(Constant::Float(2f32.to_bits())), 1),
        (Push(Constant::Float((-0f32).to_bits())), 2),
        (Push(Constant::Long(2)), 3),
        (Load(Kind::Double, 3), 1),
        (Store(Kind::Reference, 255), 2),
        (Load(Kind::Long, 256), 4),
        (Increment { slot: 255, by: -128 }, 3),
        (Increment { slot: 0, by: 128 }, 6),
        (Ret(256), 4),
        (NewArray { ty: Type::INT.array(), dimensions: 1 }, 2),
        (NewArray { ty: Type::INT.with_dimensions(2), dimensions: 1 }, 3),
        (NewArray { ty: Type::INT.with_dimensions(2), dimensions: 2 }, 4),
    ] {
        assert_eq!(instruction.usual_len(), len, "{instruction:?}");
        assert_eq!(encoded_len(vec![instruction]), len);
    }
}

#[test]
fn a_switch_takes_the_smaller_form() {
    let len = |keys: &[i32]| {
        let cases = keys.iter().map(|&key| (key, 0)).collect();
        encoded_len(vec![Switch(Box::new(SwitchTable { cases, default: 1 })), Nop]) - 5
    };
    assert_eq!(len(&[]), 8);
    assert_eq!(len(&[1, 2, 4]), 12 + 4 * 4);
    assert_eq!(len(&[1, 2, 6]), 8 + 3 * 8);
    assert_eq!(len(&[i32::MAX - 1, i32::MAX]), 12 + 2 * 4);
    assert_eq!(len(&[i32::MIN, i32::MAX]), 8 + 2 * 8);
}

#[test]
fn the_most_loaded_constants_get_the_short_ldc() {
    let strings = (0..300).chain(290..300).map(|n| Push(Constant::String(Symbol::new(&n.to_string()))));
    assert_eq!(encoded_len(strings.collect()), 310 * 2 + (300 - 255));
}

#[test]
fn far_jumps_and_subroutines_run() {
    let out = FieldRef {
        holder: Type::class("java/lang/System"),
        name: Symbol::new("out"),
        ty: Type::class("java/io/PrintStream"),
    };
    let print = MethodRef::known("java/io/PrintStream", "print", "(I)V");
    let mut code = vec![Goto(0), Store(Kind::Reference, 300), Field(FieldAccess::GetStatic, out)];
    code.extend([Push(Constant::Int(70_000)), Invoke(InvokeKind::Virtual, print), Ret(300)]);
    code.resize(40_000, Nop);
    code.extend([Jsr(1), Return(None)]);
    code[0] = Goto(40_000);
    let files = Files::default().with("Main.class", class_with(code).write().unwrap());
    assert_eq!(run(&Jdk::get(17), files, "Main"), "70000");
}

#[test]
fn widening_one_goto_can_widen_another() {
    // The first jump spans exactly 32767 bytes while the second is short.
    let mut code = vec![Goto(32_763), Goto(39_999)];
    code.resize(40_000, Nop);
    assert_eq!(encoded_len(code.clone()), 39_998 + 5 + 5);
    code[1] = Goto(2);
    assert_eq!(encoded_len(code), 39_998 + 3 + 3);
}

#[test]
fn frames_take_their_shortest_form() {
    use VerificationType::{Int, Long, Object, Top};
    let args = Object(Type::STRING.array());
    let written = |frames: &[(&[VerificationType], &[VerificationType])]| {
        let mut class = class_with(vec![Nop; 8]);
        class.version = Version::java(8);
        let Some(MethodCode::Decoded(code)) = &mut class.methods[0].code else { unreachable!() };
        code.frames = (0..).zip(frames).map(|(at, it)| Frame { at, locals: it.0.into(), stack: it.1.into() }).collect();
        assert_eq!(code.frames.clone(), body(&rewritten(&class).methods[0]).frames);
        class.write().unwrap().len()
    };
    let first: (&[_], &[_]) = (&[Int, Top, Long], &[]);
    let cost = |locals, stack| written(&[first, (locals, stack)]) - written(&[first]);
    assert_eq!(cost(&[Int, Top, Long], &[]), 1);
    assert_eq!(cost(&[Int, Top, Long], &[Int]), 2);
    assert_eq!(cost(&[Int], &[]), 3);
    assert_eq!(cost(&[Int, Top, Long, Int, Int], &[]), 5);
    assert_eq!(cost(&[Int], &[Int]), 9);
    assert_eq!(written(&[(&[args], &[])]) + 2, written(&[(&[], &[])]));
}

#[test]
fn what_does_not_fit_is_blamed_on_its_method() {
    assert_eq!(failure(vec![Nop; 65_536]), (Some(0), WriteErrorKind::CodeTooLarge(65_536)));
    let far_branch = [vec![If(Condition::Eq, 39_999)], vec![Nop; 39_999]].concat();
    assert_eq!(failure(far_branch), (Some(0), WriteErrorKind::BranchTooFar(0)));
    let long_string = Push(Constant::String(Symbol::new(&"\0".repeat(32_768))));
    assert_eq!(failure(vec![long_string]), (Some(0), WriteErrorKind::StringTooLong(65_536)));
    assert_eq!(failure(vec![Stack(StackOp::Pop), Goto(2)]), (Some(0), WriteErrorKind::BadInstruction(1)));
    assert_eq!(failure(vec![Push(Constant::Class(Type::INT))]), (Some(0), WriteErrorKind::BadInstruction(0)));
    assert_eq!(failure(vec![IfNull(Condition::Lt, 0)]), (Some(0), WriteErrorKind::BadInstruction(0)));
}

#[test]
fn a_full_pool_is_blamed_on_the_class() {
    let longs = |first| (first..first + 20_000).map(|value| Push(Constant::Long(value))).collect();
    let mut class = class_with(longs(2));
    class.methods.extend(class_with(longs(100_000)).methods);
    let error = class.write().unwrap_err();
    assert!(matches!((error.method, error.kind), (None, WriteErrorKind::PoolOverflow(80_000..))));
}
