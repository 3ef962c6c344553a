use jarpress_classfile::{ClassFile, ElementValue, Instruction, LineNumber, MethodCode, ReadError, Version};
use jarpress_names::{
    Constant, DynamicConstant, DynamicConstantData, Handle, HandleData, InvokeKind, MethodRef, Symbol, Type,
};
use jarpress_testkit::Jdk;

use crate::{body, class_with, features};

/// Replaces the only occurrence of `from`.
fn patched(mut bytes: Vec<u8>, from: &[u8], to: &[u8]) -> Vec<u8> {
    let places: Vec<_> = (0..bytes.len()).filter(|&at| bytes[at..].starts_with(from)).collect();
    assert_eq!(places.len(), 1);
    bytes[places[0]..][..to.len()].copy_from_slice(to);
    bytes
}

#[test]
fn mutated_classes_never_panic() {
    let files = features(&Jdk::get(25));
    let mut seed = 0x9e37_79b9_7f4a_7c15_u64;
    let mut random = |bound: usize| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (seed >> 33) as usize % bound
    };
    let (mut accepted, mut rejected) = (0, 0);
    for (_, original) in files.classes() {
        for _ in 0..original.len() / 4 {
            let mut bytes = original.to_vec();
            for _ in 0..=random(3) {
                let at = random(bytes.len());
                bytes[at] = [0, 0xff, bytes[at].wrapping_add(1), random(256) as u8][random(4)];
            }
            let _ = ClassFile::parse_declarations(&bytes);
            match ClassFile::parse(bytes).ok().and_then(|class| class.write().ok()) {
                Some(written) => {
                    ClassFile::parse(written).unwrap().write().unwrap();
                    accepted += 1;
                }
                None => rejected += 1,
            }
        }
    }
    assert!(accepted > 500 && rejected > 500, "{accepted} accepted, {rejected} rejected");
}

#[test]
fn every_truncation_is_an_error() {
    let bytes = &features(&Jdk::get(17))["demo/Features$Circle.class"];
    for len in 0..bytes.len() {
        let expected = if len < 4 { ReadError::NotAClassFile } else { ReadError::Truncated };
        assert_eq!(ClassFile::parse(bytes[..len].to_vec()).unwrap_err(), expected);
    }
}

#[test]
fn a_newer_class_serves_only_as_a_library() {
    let mut class = class_with(vec![Instruction::Return(None)]);
    class.version = Version::java(26);
    let bytes = class.write().unwrap();
    assert_eq!(ClassFile::parse_declarations(&bytes).unwrap().version, class.version);
    assert_eq!(ClassFile::parse(bytes).unwrap_err(), ReadError::TooNew(class.version));
}

#[test]
fn a_jump_into_an_instruction_fails_only_its_body() {
    let bytes = class_with(vec![Instruction::Goto(1), Instruction::Return(None)]).write().unwrap();
    let class = ClassFile::parse(patched(bytes, &[167, 0, 3, 177], &[167, 0, 2])).unwrap();
    assert_eq!(class.methods[0].code.as_ref().unwrap().decode_instructions(), Err(ReadError::BadOffset(2)));
    assert_eq!(class.write().unwrap_err().method, Some(0));
}

#[test]
fn a_line_that_starts_inside_an_instruction_moves_to_the_next() {
    let mut class = class_with(vec![Instruction::Goto(1), Instruction::Return(None)]);
    let Some(MethodCode::Decoded(code)) = &mut class.methods[0].code else { unreachable!() };
    code.lines = vec![LineNumber { start: 0, line: 0x7777 }, LineNumber { start: 1, line: 0x6666 }];
    let bytes = patched(class.write().unwrap(), &[0, 0x77, 0x77, 0, 3], &[1, 0x77, 0x77, 0, 9]);
    assert_eq!(body(&ClassFile::parse(bytes).unwrap().methods[0]).lines, [LineNumber { start: 1, line: 0x7777 }]);
}

#[test]
fn annotation_values_nest_up_to_the_limit() {
    let parse = |depth| {
        let value = (1..depth).fold(ElementValue::Class(Type::INT), |inner, _| ElementValue::Array(vec![inner]));
        let mut class = class_with(vec![Instruction::Return(None)]);
        class.methods[0].attributes.annotation_default = Some(Box::new(value));
        ClassFile::parse(class.write().unwrap())
    };
    assert!(parse(64).is_ok());
    assert!(matches!(parse(65), Err(ReadError::OverLimit { limit: 64, .. })));
}

#[test]
fn shared_dynamic_constants_nest_up_to_the_limit_in_linear_time() {
    let bootstrap = Handle::new(HandleData::Invoke(InvokeKind::Static, MethodRef::known("Main", "link", "()V")));
    let parse = |depth| {
        let constant = (0..depth).fold(Constant::Int(0), |inner, _| {
            let data = DynamicConstantData { bootstrap, args: vec![inner; 2], name: Symbol::new("_"), ty: Type::INT };
            Constant::Dynamic(DynamicConstant::new(data))
        });
        let mut class = class_with(vec![Instruction::Push(constant)]);
        class.version = Version::java(11);
        let read = ClassFile::parse(class.write().unwrap())?;
        Ok(body(&read.methods[0]).instructions == [Instruction::Push(constant)])
    };
    assert_eq!(parse(64), Ok(true));
    assert!(matches!(parse(65), Err(ReadError::OverLimit { limit: 64, .. })));
}
