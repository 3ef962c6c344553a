//! The verifier, judged by HotSpot: both must give the same verdict on javac's methods and on changed copies of them.

use jarpress_archive::ClassPath;
use jarpress_bytecode::verify;
use jarpress_classfile::Instruction::{self, *};
use jarpress_classfile::{ClassFile, Code, ExceptionHandler, StackOp, VerificationType, Version};
use jarpress_names::{ArrayKind, FieldRef, InvokeKind, Kind, MethodRef, Type};
use jarpress_program::{InputClass, MethodId, Program};
use jarpress_testkit::{Files, Jdk, TempDir, stdout_of};

const MUTANTS_PER_METHOD: usize = 250;

fn sample() -> Files {
    Jdk::get(17).compile(&[
        ("lib/Base.java", include_str!("verify/Base.java")),
        ("app/Sample.java", include_str!("verify/Sample.java")),
        ("Judge.java", include_str!("verify/Judge.java")),
    ])
}

fn program_of(files: &Files) -> Program {
    let input = |bytes: &[u8]| InputClass { file: ClassFile::parse(bytes.into()).unwrap(), origin: Default::default() };
    let library = ClassPath::open(&[Jdk::get(17).home().to_owned()]).unwrap();
    Program::new(files.classes().map(|(_, bytes)| input(bytes)).collect(), library).unwrap()
}

fn body(program: &Program, method: MethodId) -> Code {
    program[method].code.as_ref().unwrap().decode().unwrap().into_owned()
}

fn named(program: &Program, name: &str) -> MethodId {
    program.methods().find(|&method| program[method].name() == name).unwrap()
}

/// Has each JDK judge each body in the place of its method's own, and returns how many all of them accept.
fn assert_agreement(mut files: Files, program: &Program, cases: &[(MethodId, Code)]) -> usize {
    let mut list = String::new();
    for (number, (method, code)) in cases.iter().enumerate() {
        let code_of = |id: MethodId| if id == *method { Some(code.clone().into()) } else { program[id].code.clone() };
        let class = program.class_file(program[*method].holder(), code_of);
        files.insert(format!("{number}/{}.class", class.ty.to_string().replace('.', "/")), class.write().unwrap());
        list += &format!("{number}/ {}\n", class.ty);
    }
    let folder = TempDir::new().unwrap();
    let jar = folder.path().join("cases.jar");
    files.with("cases", list).write_jar(&jar);

    let verdicts = Jdk::VERSIONS.map(|version| {
        let printed = stdout_of(Jdk::get(version).java().arg("-cp").arg(&jar).arg("Judge").arg(&jar));
        printed.lines().map(str::to_owned).collect::<Vec<_>>()
    });
    let mut valid = 0;
    for (number, (method, code)) in cases.iter().enumerate() {
        let (ours, theirs) = (verify(program, *method, code), verdicts.each_ref().map(|all| &all[number]));
        let subject = program.subject(*method);
        assert_eq!(ours.is_ok(), theirs.iter().all(|it| *it == "ok"), "{subject}\n{ours:?}\n{theirs:?}\n{code:?}");
        valid += usize::from(ours.is_ok());
    }
    valid
}

struct Mutator {
    seed: u64,
    instructions: Vec<Instruction>,
    types: Vec<Type>,
}

impl Mutator {
    fn below(&mut self, bound: usize) -> usize {
        self.seed = self.seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.seed >> 33) as usize % bound
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    fn ty(&mut self) -> Type {
        self.pick(&self.types.clone())
    }

    /// An instruction of the same family, which has a good chance to fit.
    fn relative(&mut self, instruction: &Instruction, code: &Code) -> Instruction {
        use {ArrayKind as A, InvokeKind as I, StackOp::*};
        let slot = self.below(usize::from(code.max_locals) + 1) as u16;
        let array = self.pick(&[A::Int, A::Long, A::Reference, A::Byte, A::Char, A::Short]);
        match *instruction {
            Load(kind, _) => Load(kind, slot),
            Store(kind, _) => Store(kind, slot),
            Increment { by, .. } => Increment { slot, by },
            ArrayLoad(_) => ArrayLoad(array),
            ArrayStore(_) => ArrayStore(array),
            New(_) => New(self.ty()),
            CheckCast(_) => CheckCast(self.ty()),
            Field(access, field) => Field(access, FieldRef { holder: self.ty(), ..field }),
            Invoke(kind, method) if self.below(2) == 0 => Invoke(kind, MethodRef { holder: self.ty(), ..method }),
            Invoke(_, method) => {
                Invoke(self.pick(&[I::Virtual, I::Special, I::Interface, I::InterfaceSpecial]), method)
            }
            Push(_) | Binary(..) => self.pick(&[PushNull, Nop, CheckCast(Type::OBJECT)]),
            _ => Stack(self.pick(&[Pop, Pop2, Dup, DupX1, DupX2, Dup2, Dup2X1, Dup2X2, Swap])),
        }
    }

    fn mutate(&mut self, code: &mut Code) {
        use VerificationType::*;
        let len = code.instructions.len();
        let (at, other) = (self.below(len), self.below(len));
        let label = if code.frames.is_empty() { other as u32 } else { self.pick(&code.frames).at };
        match self.below(12) {
            0 => code.instructions[at] = self.pick(&self.instructions.clone()),
            1 => code.instructions.swap(at, (at + 1) % len),
            2 => code.instructions[at].map_targets(|_| label),
            3 => code.frames.retain(|frame| frame.at != label),
            4 if at % 2 == 0 => code.max_stack = code.max_stack.saturating_sub(1),
            4 => code.max_locals = code.max_locals.saturating_sub(1),
            5 => {
                let target = code.handlers.get(self.below(3)).map_or(label, |handler| handler.target);
                let (start, end) = (at.min(other) as u32, at.max(other) as u32 + 1);
                let catch = Some(self.ty()).filter(|_| self.below(4) > 0);
                code.handlers.push(ExceptionHandler { start, end, target, catch });
            }
            6 | 7 => {
                let object = Object(self.ty());
                let ty = self.pick(&[Top, Top, Int, Long, Null, UninitializedThis, Uninitialized(0), object, object]);
                let frames = code.frames.iter_mut().filter(|frame| frame.at == label);
                let mut items: Vec<_> =
                    frames.flat_map(|frame| frame.locals.iter_mut().chain(&mut frame.stack)).collect();
                if !items.is_empty() {
                    let chosen = self.below(items.len());
                    *items[chosen] = ty;
                }
            }
            _ => code.instructions[at] = self.relative(&code.instructions[at], code),
        }
    }
}

#[test]
fn hotspot_agrees_on_mutated_methods() {
    let files = sample();
    let program = program_of(&files);
    let methods = program.methods().filter(|&method| program[method].reference().holder.package() == b"app");
    let originals: Vec<_> = methods.map(|method| (method, body(&program, method))).collect();
    let classes = ["app/Sample", "app/Sample$Sub", "app/Near", "app/Far", "lib/Base", "java/lang/RuntimeException"];
    let library = [Type::OBJECT, Type::STRING, Type::SERIALIZABLE, Type::OBJECT.array(), Type::INT.array()];
    let instructions = originals.iter().flat_map(|(_, code)| code.instructions.clone());
    let mut mutator = Mutator {
        seed: 1,
        instructions: instructions.filter(|instruction| instruction.targets().next().is_none()).collect(),
        types: classes.map(Type::class).into_iter().chain(library).chain([Type::class("app/Far").array()]).collect(),
    };

    let mut cases = originals.clone();
    for (method, original) in &originals {
        assert_eq!(verify(&program, *method, original), Ok(()));
        let first = cases.len();
        for _ in 0..MUTANTS_PER_METHOD {
            let mut code = original.clone();
            (0..=mutator.below(4) / 3).for_each(|_| mutator.mutate(&mut code));
            if code != *original && !cases[first..].iter().any(|(_, earlier)| *earlier == code) {
                cases.push((*method, code));
            }
        }
    }
    let valid = assert_agreement(files, &program, &cases);
    assert!(valid > 100 && cases.len() - valid > 1000, "{valid} of {} are valid", cases.len());
}

#[test]
fn hotspot_agrees_on_protected_members_and_constructors() {
    let files = sample();
    let program = program_of(&files);
    let load = |slot| Load(Kind::Reference, slot);
    let call = |kind, holder, name, descriptor| Invoke(kind, MethodRef::known(holder, name, descriptor));
    let clone = || call(InvokeKind::Virtual, "java/lang/Object", "clone", "()Ljava/lang/Object;");
    let secret = || call(InvokeKind::Virtual, "lib/Base", "secret", "()I");
    let new_base = || New(Type::class("lib/Base"));
    let init = |holder| call(InvokeKind::Special, holder, "<init>", "()V");
    let far = call(InvokeKind::InterfaceSpecial, "app/Far", "far", "(Ljava/lang/Object;Llib/Base;)I");
    let cases = [
        ("members", vec![load(1), secret()], false),
        ("members", vec![load(3), secret()], true),
        ("members", vec![PushNull, secret()], true),
        ("members", vec![new_base(), init("lib/Base")], false),
        ("members", vec![new_base(), MonitorEnter], true),
        ("members", vec![load(0), PushNull, PushNull, far], false),
        ("copies", vec![load(1), clone()], true),
        ("copies", vec![load(2), clone()], false),
        ("far", vec![load(1), clone()], false),
        ("far", vec![load(2), clone()], true),
        ("<init>", vec![load(0), init("lib/Base"), Return(None)], true),
        ("<init>", vec![load(0), init("java/lang/Object"), Return(None)], false),
        ("<init>", vec![PushNull, Store(Kind::Reference, 0), Return(None)], false),
    ];
    let cases = cases.map(|(name, mut instructions, is_valid)| {
        let in_app =
            |&id: &MethodId| program[id].name() == name && program[id].reference().holder == Type::class("app/Sample");
        let method = program.methods().find(in_app).unwrap_or_else(|| named(&program, name));
        if instructions.last().unwrap().falls_through() {
            instructions.extend([PushNull, Throw]);
        }
        let mut code = Code::default();
        (code.max_stack, code.max_locals, code.instructions) = (4, 4, instructions);
        assert_eq!(verify(&program, method, &code).is_ok(), is_valid, "{code:?}");
        (method, code)
    });
    assert_agreement(files, &program, &cases);
}

#[test]
fn an_error_names_the_instruction_and_the_types() {
    let program = program_of(&sample());
    let method = named(&program, "numbers");
    let mut code = body(&program, method);
    code.instructions[0] = Load(Kind::Double, 4);
    let message = verify(&program, method, &code).unwrap_err().to_string();
    assert_eq!(message, "instruction 1: expected long but found double, in Store(Long, 6)");
}

#[test]
fn a_missing_class_gets_the_benefit_of_the_doubt() {
    let program = program_of(&sample());
    let method = named(&program, "allocates");
    let throws = |ty| {
        let mut code = Code::default();
        (code.max_stack, code.max_locals, code.instructions) = (1, 1, vec![PushNull, CheckCast(ty), Throw]);
        verify(&program, method, &code).is_ok()
    };
    assert!(throws(Type::class("absent/Failure")) && !throws(Type::STRING));
}

#[test]
fn an_old_class_cannot_use_newer_instructions() {
    let mut program = program_of(&sample());
    let method = named(&program, "near");
    let class = program[method].holder();
    program[class].version = Version::java(7);
    let error = verify(&program, method, &body(&program, method)).unwrap_err();
    assert!(error.message.contains("older than Java 8"), "{error}");
}
