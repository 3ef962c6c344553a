//! Stores a long string once for all the classes that have it, as a constant field of a new class.
//!
//! ```java
//! class A { … print("a long text") … }        class A { … print(Strings.s0) … }
//! class B { … print("a long text") … }   ⇒    class B { … print(Strings.s0) … }
//!                                             class Strings { static final String s0 = "a long text"; }
//! ```
//!
//! This is sound because the JVM interns a field's `ConstantValue` as it does a literal (JVMS 5.1), so both are the same
//! object; and because the new class has no initializer, so reading the field runs no code.

use indexmap::IndexMap;
use jarpress_classfile::{FieldAttributes, FieldInfo, Flags};
use jarpress_diagnostics::Remark;
use jarpress_ir::{Binding, Function, Literal, Op, Prim, Value};
use jarpress_names::{Constant, FieldAccess, FieldRef, Proto, Symbol, Type};
use jarpress_pass::{Preserved, ProgramContext, ProgramPass};
use jarpress_program::{Balance, Bodies, ClassId, Program};
use jarpress_rewriting::place_for_shared_class;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

/// The pool entries of a literal, beside its text.
const LITERAL: usize = 6;
/// What reading a field costs a class instead: the reference, a share of the names in it, and a longer instruction.
const READ: usize = 20;
/// A field with a `ConstantValue`, and its name.
const FIELD: usize = 22;
/// A class file without members, and its zip entry.
const CLASS: usize = 250;
/// The JVM interns all strings of a class when it is first used, so one class must not have too many.
const MAX_CLASS_BYTES: usize = 100_000;
/// A read is a byte longer than a literal. A method with more primitives than this might outgrow the format.
const MAX_PRIMS: usize = 6000;

/// The pass `string-sharing`.
#[derive(Clone, Copy, Debug, Default)]
pub struct StringSharing;

impl StringSharing {
    /// Its name in options and remarks.
    pub const NAME: &'static str = "string-sharing";
}

impl ProgramPass for StringSharing {
    fn name(&self) -> &'static str {
        Self::NAME
    }

    fn preserves(&self) -> Preserved {
        Preserved::Liveness
    }

    fn run(&mut self, program: &mut Program, bodies: &mut Bodies, context: &ProgramContext<'_>) -> bool {
        let Some(beside) = place_for_shared_class(program) else { return false };
        let mut worthwhile = worthwhile_strings(program, bodies);
        if worthwhile.iter().map(|&(_, saving)| saving).sum::<usize>() <= CLASS {
            return false;
        }
        worthwhile.retain(|_| context.consume_fuel(program[beside].original()));

        let (mut fields, mut host, mut bytes): (FxHashMap<Symbol, FieldRef>, Option<ClassId>, usize) =
            Default::default();
        for (number, &(text, _)) in worthwhile.iter().enumerate() {
            host.take_if(|_| bytes > MAX_CLASS_BYTES).inspect(|_| bytes = 0);
            let host =
                *host.get_or_insert_with(|| program.synthesize_class(beside, "Strings", Flags::FINAL | Flags::SUPER));
            bytes += text.as_bytes().len() + FIELD;
            let mut attributes = FieldAttributes::default();
            attributes.constant_value = Some(Constant::String(text));
            let (flags, name) = (Flags::PUBLIC | Flags::STATIC | Flags::FINAL, Symbol::new(&format!("s{number}")));
            let field = program.add_field(host, FieldInfo { flags, name, ty: Type::STRING, attributes });
            fields.insert(text, program[field].reference());
        }
        bodies.par_iter_mut().filter(|(_, it)| is_short(it)).for_each(|(method, function)| {
            if read_from_fields(function, &fields) {
                context.remarks().emit(|| {
                    let subject = program.subject(method);
                    let message = format!("{subject} now reads long strings from a class that it shares with others.");
                    Remark::applied(Self::NAME, &subject, "SHARED", message)
                });
            }
        });
        !fields.is_empty()
    }
}

fn is_short(function: &Function) -> bool {
    function.prims().nth(MAX_PRIMS).is_none()
}

fn text_of(function: &Function, value: Value) -> Option<Symbol> {
    if let Literal::String(text) = function.as_literal(value)? { Some(text) } else { None }
}

/// Each string that is worth sharing, in the order of the classes, with the bytes that this saves.
fn worthwhile_strings(program: &Program, bodies: &Bodies) -> Vec<(Symbol, usize)> {
    let in_class = |&class: &ClassId| {
        let functions = program[class].methods().filter_map(|method| bodies.get(method)).filter(|it| is_short(it));
        let texts = functions.flat_map(|it| {
            let operands = it.prims().flat_map(|(_, prim)| &prim.args);
            operands
                .chain(it.conts().iter().flat_map(|&cont| it[cont].tail.operands()))
                .filter_map(|&arg| text_of(it, arg))
        });
        texts.filter(|text| text.as_bytes().len() + LITERAL > READ).map(|text| (text, ())).collect()
    };
    let per_class: Vec<IndexMap<Symbol, (), FxBuildHasher>> =
        program.classes().par_iter().balanced().map(in_class).collect();
    let mut users: IndexMap<Symbol, usize, FxBuildHasher> = IndexMap::default();
    per_class.iter().flat_map(IndexMap::keys).for_each(|&text| *users.entry(text).or_default() += 1);
    let saving = |(text, users): (Symbol, usize)| {
        Some((text, ((users - 1) * (text.as_bytes().len() + LITERAL)).checked_sub(users * READ + FIELD)?))
    };
    let mut worthwhile: Vec<(Symbol, usize)> = users.into_iter().filter_map(saving).collect();
    let packages: FxHashSet<&[u8]> =
        program.classes().iter().flat_map(|&it| packages_above(program[it].ty())).collect();
    worthwhile.retain(|&(text, _)| !spells_name(program, &packages, text));
    worthwhile
}

fn packages_above(class: Type) -> impl Iterator<Item = &'static [u8]> {
    let name = class.internal_name();
    (0..name.len()).filter(move |&end| name[end] == b'/').map(move |end| &name[..end])
}

/// Whether a text names one of `packages` or a class outside the JDK, or ends in a descriptor that does. Relocation and
/// `-applymapping` rewrite such a literal according to its use, so it has to stay at that use.
fn spells_name(program: &Program, packages: &FxHashSet<&[u8]>, text: Symbol) -> bool {
    let may_move = |ty: Type| program.class(ty.element()).is_some_and(|class| !program[class].is_in_jdk());
    let path: Vec<u8> = text.as_bytes().iter().map(|&byte| if byte == b'.' { b'/' } else { byte }).collect();
    match path.iter().position(|&byte| byte == b'(') {
        Some(start) => Proto::from_descriptor(&path[start..]).is_ok_and(|proto| proto.types().any(may_move)),
        None => {
            packages.contains(path.strip_suffix(b"/").unwrap_or(&path))
                || Type::from_internal_name(&path).is_ok_and(may_move)
        }
    }
}

/// Puts a read of its field before each use of a shared string. Returns whether there was any.
///
/// HotSpot compiles a method with a lock only if all that may throw under the lock has a handler that releases it, and if
/// the taking and the release load the lock the same way. So there a read takes the handlers of its user, and a use that
/// cannot throw keeps the literal.
fn read_from_fields(function: &mut Function, fields: &FxHashMap<Symbol, FieldRef>) -> bool {
    let (values, has_locks) = (function.value_count(), function.has_monitors());
    let read = |function: &mut Function, bindings: &mut Vec<Binding>, user: Option<&Prim>, operand: Value| {
        let Some(&field) = text_of(function, operand).and_then(|text| fields.get(&text)) else { return operand };
        let op = Op::Field(FieldAccess::GetStatic, field);
        let value = match user {
            _ if !has_locks => function.add_prim(Prim::new(op, &[])),
            Some(user)
                if function.effects(user).may_throw() && !matches!(user.op, Op::MonitorEnter | Op::MonitorExit) =>
            {
                function.add_prim(user.sibling(op, &[]))
            }
            _ => return operand,
        };
        bindings.push(Binding::LetPrim(value));
        value
    };
    for cont in function.conts().to_vec() {
        let mut bindings = Vec::new();
        for binding in std::mem::take(&mut function[cont].bindings) {
            if let Binding::LetPrim(value) = binding
                && let Some(user) = function.as_prim(value).cloned()
            {
                let args = user.args.iter().map(|&arg| read(function, &mut bindings, Some(&user), arg)).collect();
                function.as_prim_mut(value).expect("it is a primitive").args = args;
            }
            bindings.push(binding);
        }
        for index in 0..function[cont].tail.operands().len() {
            let operand = function[cont].tail.operands()[index];
            function[cont].tail.operands_mut()[index] = read(function, &mut bindings, None, operand);
        }
        function[cont].bindings = bindings.into();
    }
    let has_changed = function.value_count() > values;
    if has_changed {
        function.normalize();
    }
    has_changed
}

#[cfg(test)]
mod tests {
    use jarpress_diagnostics::Remarks;
    use jarpress_fixtures::{lifted, method_named};
    use jarpress_pass::Runner;

    use super::*;

    #[test]
    fn a_read_under_a_lock_has_a_handler() {
        let text = "long ".repeat(200);
        let (mut program, mut bodies, _) = lifted(&format!(
            "class Main {{ public static void main(String[] args) {{ A.first(); B.second(); locked(args); }}
                 static int locked(Object lock) {{ synchronized (lock) {{ return \"{text}\".length(); }} }} }}
             class A {{ static String first() {{ return \"{text}\"; }} }}
             class B {{ static String second() {{ return \"{text}\"; }} }}"
        ));
        Runner::new(&Remarks::default()).run_program_pass(&mut StringSharing, &mut program, &mut bodies).unwrap();

        let locked = bodies.get(method_named(&program, "locked")).unwrap();
        let reads = locked.prims().filter(|(_, prim)| matches!(prim.op, Op::Field(..)));
        assert_eq!(reads.map(|(_, read)| read.handlers.is_some()).collect::<Vec<bool>>(), [true]);
    }
}
