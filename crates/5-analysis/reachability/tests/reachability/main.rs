//! What a trace tells optimizers. That traced programs still run is tested by the cases under `tests/cases/tracing`.

mod facts;
mod lineage;
mod packaging;
mod retracing;

use jarpress_archive::ClassPath;
use jarpress_classfile::ClassFile;
use jarpress_names::Type;
use jarpress_program::{Bodies, ClassId, FieldId, InputClass, MethodId, Origin, Program};
use jarpress_reachability::{Reachability, pin_entry_point, trace};
use jarpress_testkit::{Files, Jdk};

fn compile(source: &str) -> Files {
    Jdk::get(17).compile(&[("Main.java", source)])
}

fn parse(files: &Files, release: Option<u16>) -> Vec<InputClass> {
    let origin = Origin { input: 0, release };
    files.classes().map(|(_, bytes)| InputClass { file: ClassFile::parse(bytes.to_vec()).unwrap(), origin }).collect()
}

fn program_of(classes: Vec<InputClass>) -> Program {
    let mut program = Program::new(classes, ClassPath::open(&[Jdk::get(17).home().into()]).unwrap()).unwrap();
    assert!(pin_entry_point(&mut program, Type::class("Main")));
    program
}

fn traced(classes: Vec<InputClass>) -> (Program, Reachability) {
    let mut program = program_of(classes);
    let reachability = trace(&mut program, &Bodies::default(), &mut []).unwrap();
    (program, reachability)
}

fn class(program: &Program, name: &str) -> ClassId {
    program.class(Type::class(name)).expect(name)
}

fn method(program: &Program, subject: &str) -> MethodId {
    program.methods().find(|&method| program.subject(method) == subject).expect(subject)
}

fn field(program: &Program, subject: &str) -> FieldId {
    program.fields().find(|&field| program.subject(field) == subject).expect(subject)
}
