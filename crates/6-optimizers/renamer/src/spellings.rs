//! Finds the strings that spell the name of a class or the path of a resource, and makes them follow it.
//!
//! ```java
//! Class.forName("gson.Json");                          // follows
//! if (type.getName().startsWith("gson.")) …            // follows
//! System.out.println("gson.Json");                     // stays as it is
//! ```
//!
//! What a string means shows only in its use. So in the IR each operand is rewritten by itself, and other uses of the
//! same constant keep the old text.

use indexmap::IndexSet;
use jarpress_classfile::{Code, Flags, Instruction, ReadError};
use jarpress_ir::{Def, Function, Literal, Op, Prim, Value};
use jarpress_names::{Constant, InvokeKind, MethodRef, Proto, Symbol, Type};
use jarpress_program::{Bodies, Body, MethodId, Program};

/// What a string is taken for.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Sense {
    /// The binary name of a class that is looked up.
    Class,
    /// The path of a resource.
    Path,
    /// The base name of a resource bundle.
    Bundle,
    /// The name of a class or a package, or the start of one, that is compared with a name from reflection.
    Compared,
}

/// The JDK's methods that find something by a name, which is their last `String`.
const LOOKUPS: [(&str, &[&str], Sense); 8] = [
    ("java/lang/Class", &["forName"], Sense::Class),
    ("java/lang/Class", &["getResource", "getResourceAsStream"], Sense::Path),
    ("java/lang/ClassLoader", &["loadClass"], Sense::Class),
    ("java/lang/ClassLoader", &["getResource", "getResourceAsStream", "getResources", "resources"], Sense::Path),
    ("java/lang/ClassLoader", &["getSystemResource", "getSystemResourceAsStream", "getSystemResources"], Sense::Path),
    ("java/lang/Module", &["getResourceAsStream"], Sense::Path),
    ("java/lang/invoke/MethodHandles$Lookup", &["findClass"], Sense::Class),
    ("java/util/ResourceBundle", &["getBundle"], Sense::Bundle),
];

/// A method of the JDK that finds something by a name.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Lookup {
    /// The method, in the class of the JDK that first declares it.
    pub(crate) method: MethodRef,
    pub(crate) has_receiver: bool,
    /// The position of the name among the operands, of which a receiver is the first.
    pub(crate) operand: usize,
    pub(crate) sense: Sense,
}

impl Lookup {
    /// A class loader that calls its superclass only passes on the name that it was given, so that is no look-up.
    pub(crate) fn of(program: &Program, kind: InvokeKind, called: MethodRef) -> Option<Self> {
        let name = called.proto.params().iter().rposition(|&ty| ty == Type::STRING)?;
        if kind.has_receiver() && !kind.dispatches() {
            return None;
        }
        let mut rows = LOOKUPS.iter().filter(|(_, names, _)| names.iter().any(|&it| called.name == it));
        rows.find_map(|&(holder, _, sense)| {
            let class = program
                .class(Type::class(holder))
                .filter(|&it| program.is_subtype(called.holder, program[it].ty()) == Some(true))?;
            let method =
                program[class].method(called.signature()).filter(|&it| program[it].flags.contains(Flags::PUBLIC))?;
            // A static method of a subclass may hide the JDK's.
            let is_hidden = !kind.has_receiver() && program.resolve_method(called) != Ok(method);
            let (method, has_receiver) = (program[method].reference(), kind.has_receiver());
            (!is_hidden).then_some(Self { method, has_receiver, operand: name + usize::from(has_receiver), sense })
        })
    }
}

/// One use of a constant as a name.
#[derive(Clone, Copy)]
pub(crate) struct Spelling {
    /// The call, and the position of the constant among its operands.
    pub(crate) call: Value,
    pub(crate) operand: usize,
    pub(crate) text: Symbol,
    pub(crate) sense: Sense,
    /// Whether the name that it is compared with is hashed first, as by a `switch`. Then it cannot be changed.
    pub(crate) is_hashed: bool,
}

pub(crate) fn text_of(function: &Function, value: Value) -> Option<Symbol> {
    if let Literal::String(text) = function.as_literal(value)? { Some(text) } else { None }
}

fn called_by(prim: &Prim) -> Option<MethodRef> {
    if let Op::Invoke(_, method) = prim.op { Some(method) } else { None }
}

/// Whether a method of the JDK returns the name of a class or a package.
pub(crate) fn gives_name(method: MethodRef) -> bool {
    matches!(
        (method.holder.internal_name(), method.name.as_bytes()),
        (b"java/lang/Class", b"getName" | b"getCanonicalName" | b"getTypeName" | b"getPackageName")
            | (b"java/lang/Package", b"getName")
            | (b"java/lang/StackTraceElement" | b"java/lang/StackWalker$StackFrame", b"getClassName")
    )
}

/// Whether a method tests its first two operands for being equal, or the first for starting with the second.
pub(crate) fn compares(method: MethodRef) -> bool {
    matches!(
        (method.holder.internal_name(), method.name.as_bytes()),
        (b"java/lang/String", b"equals" | b"equalsIgnoreCase" | b"contentEquals" | b"startsWith")
            | (b"java/lang/Object" | b"java/util/Objects", b"equals")
    ) || matches!(method.name.as_bytes(), b"areEqual" | b"startsWith" | b"startsWith$default")
        && method.holder.package().starts_with(b"kotlin/")
}

/// The constants that a function looks something up by, or compares with the name of a class.
pub(crate) fn find(program: &Program, function: &Function) -> Vec<Spelling> {
    let is_name = |&value: &Value| function.as_prim(value).and_then(called_by).is_some_and(gives_name);
    let is_hashed = |name: Value| {
        let hashes = |prim: &Prim| called_by(prim).is_some_and(|it| it.name == "hashCode") && prim.args[..] == [name];
        function.prims().any(|(_, prim)| hashes(prim))
    };
    let mut spellings = Vec::new();
    for (call, prim) in function.prims() {
        let Op::Invoke(kind, method) = prim.op else { continue };
        let mut add = |operand: usize, sense: Sense, is_hashed: bool| {
            let text = prim.args.get(operand).and_then(|&value| text_of(function, value));
            spellings.extend(text.map(|text| Spelling { call, operand, text, sense, is_hashed }));
        };
        if let Some(lookup) = Lookup::of(program, kind, method) {
            add(lookup.operand, lookup.sense, false);
        } else if let Some(name) = prim.args.iter().copied().find(is_name).filter(|_| compares(method)) {
            (0..prim.args.len()).for_each(|operand| add(operand, Sense::Compared, is_hashed(name)));
        }
    }
    spellings
}

/// Runs `read` on a method's IR. Bytecode is lifted for the purpose, if it can be.
pub(crate) fn with_function<T>(
    program: &Program,
    bodies: &Bodies,
    method: MethodId,
    read: impl FnOnce(&Function) -> T,
) -> Option<T> {
    match bodies.of(program, method) {
        Body::Lifted(function) => Some(read(function)),
        Body::Bytecode(_) => jarpress_bytecode::lift(&program[method]).ok().map(|function| read(&function)),
        Body::Absent => None,
    }
}

/// Replaces the constants that [`find`] finds in a method, where `translate` has a new text for them.
///
/// In bytecode the instruction that loads a constant is changed, and so are all uses of a local variable that holds it.
/// So that is done only for the senses that `in_bytecode` accepts.
pub(crate) fn follow(
    program: &mut Program,
    bodies: &mut Bodies,
    method: MethodId,
    translate: impl Fn(Sense, Symbol) -> Option<Symbol>,
    in_bytecode: impl Fn(Sense) -> bool,
) -> Result<(), ReadError> {
    if let Some(function) = bodies.get_mut(method) {
        for Spelling { call, operand, text, sense, .. } in find(program, function) {
            let Some(text) = translate(sense, text) else { continue };
            let literal = function.literal(Literal::String(text));
            function.as_prim_mut(call).expect("a call is a primitive").args[operand] = literal;
        }
    } else if let Body::Bytecode(encoded) = bodies.of(program, method) {
        let mut code = encoded.decode()?.into_owned();
        for (index, sense) in loads_of_names(program, method, code.clone()) {
            if let Instruction::Push(Constant::String(text)) = &mut code.instructions[index] {
                *text = translate(sense, *text).filter(|_| in_bytecode(sense)).unwrap_or(*text);
            }
        }
        bodies.set_bytecode(program, method, code);
    }
    Ok(())
}

/// The instructions that load a name. The IR has one literal for all constants with the same text, so each is first
/// replaced by the index of its instruction.
fn loads_of_names(program: &Program, method: MethodId, mut code: Code) -> IndexSet<(usize, Sense)> {
    for (index, instruction) in code.instructions.iter_mut().enumerate() {
        if let Instruction::Push(Constant::String(text)) = instruction {
            *text = Symbol::new(&index.to_string());
        }
    }
    let found = jarpress_bytecode::lift_code(&program[method], &code).map(|function| find(program, &function));
    found.into_iter().flatten().filter_map(|it| Some((it.text.text().parse().ok()?, it.sense))).collect()
}

/// Replaces string constants throughout a method.
pub(crate) fn replace_strings(
    program: &mut Program,
    bodies: &mut Bodies,
    method: MethodId,
    translate: impl Fn(Symbol) -> Option<Symbol>,
) -> Result<(), ReadError> {
    let replace = |text: &mut Symbol| *text = translate(*text).unwrap_or(*text);
    for value in bodies.get_mut(method).into_iter().flat_map(|function| function.values_mut()) {
        if let Def::Literal(Literal::String(text)) = &mut value.def {
            replace(text);
        }
    }
    if let Body::Bytecode(encoded) = bodies.of(program, method) {
        let mut code = encoded.decode()?.into_owned();
        for instruction in &mut code.instructions {
            if let Instruction::Push(Constant::String(text)) = instruction {
                replace(text);
            }
        }
        bodies.set_bytecode(program, method, code);
    }
    Ok(())
}

/// Whether this is the method that restores the serializable lambdas of its class. It tells them apart by strings that
/// spell internal names and descriptors.
pub(crate) fn restores_lambdas(program: &Program, method: MethodId) -> bool {
    program[method].name() == "$deserializeLambda$"
}

/// A text that is a descriptor, or a name with a descriptor behind it, with `new_name` applied to its classes.
pub(crate) fn respell_signature(text: Symbol, new_name: impl Fn(Type) -> Option<Type>) -> Option<Symbol> {
    let (name, descriptor) = text.as_bytes().split_at(text.as_bytes().iter().position(|&byte| byte == b'(')?);
    let map = |ty: Type| new_name(ty.element()).map_or(ty, |new| new.with_dimensions(ty.dimensions()));
    Some(Symbol::from_bytes(&[name, Proto::from_descriptor(descriptor).ok()?.map_types(map).descriptor()].concat()))
}

/// A string of [`restores_lambdas`], with `new_name` applied to its classes.
pub(crate) fn respell_internal(text: Symbol, new_name: impl Fn(Type) -> Option<Type>) -> Option<Symbol> {
    let class = Type::from_internal_name(text.as_bytes()).ok().and_then(&new_name);
    class.map(|class| Symbol::from_bytes(class.internal_name())).or_else(|| respell_signature(text, new_name))
}

/// The name that `Class.forName` takes, with `new_name` applied to its class.
pub(crate) fn respell_binary(text: Symbol, new_name: impl Fn(Type) -> Option<Type>) -> Option<Symbol> {
    let ty = Type::from_binary_name(text).ok()?;
    Some(new_name(ty.element())?.with_dimensions(ty.dimensions()).binary_name())
}
