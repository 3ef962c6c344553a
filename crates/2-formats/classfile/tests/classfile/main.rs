//! Tests of the reader and the writer, judged by javac's output and a real JVM.

mod bad_input;
mod encodings;
mod remap;
mod round_trip;

use jarpress_classfile::{ClassFile, Code, Flags, Instruction, MethodInfo, Version};
use jarpress_names::{Proto, Symbol, Type};
use jarpress_testkit::{Files, Jdk, TempDir};

fn features(jdk: &Jdk) -> Files {
    jdk.compile_with(&["-g", "-parameters"], &[("demo/Features.java", include_str!("java/Features.java"))])
}

fn run(jdk: &Jdk, files: Files, main_class: &str) -> String {
    let folder = TempDir::new().unwrap();
    let jar = folder.path().join("app.jar");
    files.with_main_class(main_class).write_jar(&jar);
    jdk.run_jar(&jar)
}

/// A class `Main` of Java 5, which needs no frames, with a `main` method.
fn class_with(instructions: Vec<Instruction>) -> ClassFile {
    let mut code = Code::default();
    (code.max_stack, code.max_locals, code.instructions) = (4, 400, instructions);
    let main = MethodInfo {
        flags: Flags::PUBLIC | Flags::STATIC,
        name: Symbol::new("main"),
        proto: Proto::new(&[Type::STRING.array()], Type::VOID),
        code: Some(code.into()),
        attributes: Default::default(),
    };
    ClassFile {
        version: Version::java(5),
        flags: Flags::PUBLIC | Flags::SUPER,
        ty: Type::class("Main"),
        superclass: Some(Type::OBJECT),
        interfaces: Vec::new(),
        fields: Vec::new(),
        methods: vec![main],
        attributes: Default::default(),
    }
}

fn body(method: &MethodInfo) -> Code {
    method.code.as_ref().unwrap().decode().unwrap().into_owned()
}

fn rewritten(class: &ClassFile) -> ClassFile {
    ClassFile::parse(class.write().unwrap()).unwrap()
}
