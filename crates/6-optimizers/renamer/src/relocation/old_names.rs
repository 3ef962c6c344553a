//! Makes `startsWith` and `equals` on a class name test the name from before relocation.
//!
//! ```java
//! name.startsWith("gson.")      ⇒      Json$$OldNames.of(name).startsWith("gson.")
//! ```
//!
//! No new constant would do if only some of the classes move, if the constant comes from a list, or in a `switch`. This is sound
//! because `of` gives the input's name for that of every class, and changes only strings that start with a new package.

use indexmap::IndexMap;
use jarpress_classfile::{Instruction, Version};
use jarpress_ir::{Binding, Cont, Function, Op, Prim, Tail, Value, ValueType};
use jarpress_names::{Condition, Constant, InvokeKind, Kind, MethodRef, Proto, Symbol, Type};
use jarpress_program::{Bodies, ClassId, MethodId, Program};

use super::helpers;
use super::moves::Relocation;

/// A call that tests whether one string starts with another, or equals it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Site {
    pub(super) method: MethodId,
    pub(super) call: Value,
}

/// Each start of new names with what it was before, the longest first. Both are empty or end with a dot.
pub(super) struct OldNames(Vec<(String, String)>);

impl OldNames {
    /// `None` if the old name cannot be told from the new one, as when classes move into a package that has others.
    pub(super) fn new(relocation: &Relocation, program: &Program, moving: &IndexMap<ClassId, Type>) -> Option<Self> {
        let mut starts: Vec<(String, String)> = relocation.starts().collect();
        starts.sort_by_key(|(new, _)| std::cmp::Reverse(new.len()));
        let old_name = |name: String| {
            starts.iter().find_map(|(new, old)| Some([old, name.strip_prefix(new)?].concat())).unwrap_or(name)
        };
        // A class that is asked to move may yet stay, so both of its names must lead back.
        let leads_back = |class: &ClassId| {
            let old = program[*class].ty();
            [old].iter().chain(moving.get(class)).all(|ty| old_name(ty.to_string()) == old.to_string())
        };
        program.classes().iter().all(leads_back).then_some(Self(starts))
    }

    /// Rewrites the sites, each of which comes with the operands that may be names.
    pub(super) fn install(
        &self,
        program: &mut Program,
        bodies: &mut Bodies,
        moving: &IndexMap<ClassId, Type>,
        sites: &[(Site, Vec<Value>)],
    ) {
        let mut of_jar: IndexMap<Option<usize>, MethodRef> = IndexMap::new();
        for &(Site { method, call }, ref names) in sites {
            let caller = program[method].holder();
            let translate = *of_jar.entry(program.jar_of(caller)).or_insert_with(|| {
                let moved = moving.iter().find(|(class, _)| program.jar_of(**class) == program.jar_of(caller));
                let (neighbour, name) = moved.map_or((caller, program[caller].ty()), |(&class, &new)| (class, new));
                let holder = helpers::free_name(program, name, "$$OldNames");
                let proto = Proto::new(&[Type::STRING], Type::STRING);
                let translate = MethodRef { holder, name: Symbol::new("of"), proto };
                // Its code branches, and this version needs no stack map frames.
                let file =
                    helpers::class(holder, Version::java(5), Vec::new(), vec![helpers::method(translate, self.code())]);
                helpers::add(program, file, neighbour);
                translate
            });
            let function = bodies.get_mut(method).expect("a site is in a lifted method");
            for name in names.iter().filter_map(|&name| as_string(function, name)).collect::<Vec<Value>>() {
                for call in companions(function, name).into_iter().chain([call]) {
                    translate_operand(function, call, name, translate);
                }
            }
        }
    }

    /// For each start: `if (name.startsWith("new.")) return "old.".concat(name.substring(4));`, and the same for the
    /// name of that package. `null` stays as it is.
    fn code(&self) -> Vec<Instruction> {
        use Instruction::{If, IfNull, Invoke, Load, Push, Return};
        let call = |name: &str, descriptor: &str| {
            Invoke(InvokeKind::Virtual, MethodRef::known("java/lang/String", name, descriptor))
        };
        let text = |text: &str| Push(Constant::String(Symbol::new(text)));
        let (name, done) = (|| Load(Kind::Reference, 0), || Return(Some(Kind::Reference)));
        let mut code = vec![name(), IfNull(Condition::Ne, 4), name(), done()];
        let mut add_case = |test: Instruction, operand: &str, result: Vec<Instruction>| {
            let next = (code.len() + 5 + result.len()) as u32;
            code.extend(
                [name(), text(operand), test, If(Condition::Eq, next)].into_iter().chain(result).chain([done()]),
            );
        };
        for (new, old) in &self.0 {
            let length = Push(Constant::Int(new.encode_utf16().count() as i32));
            let rest = [name(), length, call("substring", "(I)Ljava/lang/String;")];
            let joined =
                [text(old)].into_iter().chain(rest).chain([call("concat", "(Ljava/lang/String;)Ljava/lang/String;")]);
            add_case(call("startsWith", "(Ljava/lang/String;)Z"), new, joined.collect());
            let [new, old] = [new, old].map(|start| start.trim_end_matches('.'));
            add_case(call("equals", "(Ljava/lang/Object;)Z"), new, vec![text(old)]);
        }
        code.extend([name(), done()]);
        code
    }
}

/// The value as a `String`, if it is one. Kotlin casts a string to `CharSequence` before it passes it on.
pub(super) fn as_string(function: &Function, value: Value) -> Option<Value> {
    let uncast =
        |&value: &Value| function.as_prim(value).filter(|it| matches!(it.op, Op::CheckCast(_))).map(|it| it.args[0]);
    std::iter::successors(Some(value), uncast).find(|&it| function[it].ty == ValueType::Ref(Type::STRING))
}

/// The calls that go with a test of `name`, and so need the old name too: `name.substring(prefix.length())`, and the
/// `name.hashCode()` of a `switch`.
fn companions(function: &Function, name: Value) -> Vec<Value> {
    let calls = |prim: &Prim, method: &str| matches!(prim.op, Op::Invoke(_, it) if it.name == method);
    let is_length = |index: Value| {
        function.as_literal(index).is_some() || function.as_prim(index).is_some_and(|it| calls(it, "length"))
    };
    // A `switch` with few cases has become branches.
    let is_decisive = |hash: Value| {
        let mut tails = function.conts().iter().map(|&cont| &function[cont].tail);
        tails.any(|tail| matches!(tail, Tail::Switch(_) | Tail::Branch(_)) && tail.operands().contains(&hash))
    };
    let is_companion = |&(call, prim): &(Value, &Prim)| match prim.args[..] {
        [text] => text == name && calls(prim, "hashCode") && is_decisive(call),
        [text, index] => text == name && calls(prim, "substring") && is_length(index),
        _ => false,
    };
    function.prims().filter(is_companion).map(|(call, _)| call).collect()
}

/// Has `call` take the old form of `name`.
fn translate_operand(function: &mut Function, call: Value, name: Value, translate: MethodRef) {
    let old = function.as_prim(call).expect("a call is a primitive");
    let Some(operand) = old.args.iter().position(|&it| as_string(function, it) == Some(name)) else { return };
    let translated = function.add_prim(old.sibling(Op::Invoke(InvokeKind::Static, translate), &[name]));
    function.as_prim_mut(call).expect("a call is a primitive").args[operand] = translated;
    let place =
        |&cont: &Cont| Some((cont, function[cont].bindings.iter().position(|&it| it == Binding::LetPrim(call))?));
    let (cont, index) = function.conts().iter().find_map(place).expect("the call is bound");
    function[cont].bindings.insert(index, Binding::LetPrim(translated));
}
