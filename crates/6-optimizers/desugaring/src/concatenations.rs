//! Turns the `invokedynamic` of a string concatenation into calls on a `StringBuilder`, as javac wrote before Java 9.
//!
//! ```java
//! "x = " + x      ⇒      new StringBuilder("x = ").append(x).toString()
//! ```
//!
//! This is sound because both are specified by `String.valueOf` of each operand (JLS 15.18.1), and the operands have all
//! been evaluated before. The order in which the JDK calls `toString` on several objects is not specified, so a site with
//! more than one object of unknown class is left alone. The result must be a new object, and a builder of JDK 25 returns
//! the literal `""` when it is empty, so a result that may be empty is copied. A site whose result the JDK itself may share is
//! left alone.

use jarpress_analysis::{is_plain_value, may_yield_shared_string};
use jarpress_diagnostics::Remark;
use jarpress_ir::{Binding, Function, Literal, Op, Prim, Value};
use jarpress_names::{CallSite, Constant, InvokeKind, MethodRef, Proto, Symbol, Type};
use jarpress_pass::{Context, FunctionPass};

/// In a recipe, these stand for the next operand and for the next constant.
const OPERAND: u8 = 1;
const CONSTANT: u8 = 2;
/// A builder takes more code than a call site. A method with more primitives than this might outgrow what HotSpot compiles.
const MAX_PRIMS: usize = 600;

/// The pass `concatenations`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Concatenations;

/// A piece of the result.
enum Part {
    Text(Symbol),
    /// The operand with this index, and the parameter type of the `append` that takes it.
    Operand(usize, Type),
}

impl FunctionPass for Concatenations {
    fn name(&self) -> &'static str {
        "concatenations"
    }

    fn run(&self, function: &mut Function, context: &Context<'_>) -> bool {
        let is_site = |prim: &Prim| matches!(prim.op, Op::InvokeDynamic(site) if site.is_string_concat());
        if !function.prims().any(|(_, prim)| is_site(prim)) || function.prims().nth(MAX_PRIMS).is_some() {
            return false;
        }
        let mut changed = false;
        for cont in function.conts().to_vec() {
            for binding in std::mem::take(&mut function[cont].bindings) {
                if let Binding::LetPrim(value) = binding
                    && let Some(Op::InvokeDynamic(site)) = function.as_prim(value).map(|prim| prim.op)
                    && let Some(parts) = parts_of(site).filter(|_| context.consume_fuel())
                {
                    let before = build(function, value, &parts);
                    function[cont].bindings.extend(before.into_iter().map(Binding::LetPrim));
                    changed = true;
                }
                function[cont].bindings.push(binding);
            }
        }
        if changed {
            function.normalize();
            context
                .remark(|it| Remark::applied(self.name(), &it, "DESUGARED", format!("Used string builders in {it}.")));
        }
        changed
    }
}

fn parts_of(site: CallSite) -> Option<Vec<Part>> {
    let (&Constant::String(recipe), constants) = site.args.split_first().filter(|_| site.is_string_concat())? else {
        return None;
    };
    let types = site.proto.params();
    let objects = types.iter().filter(|&&ty| !is_plain_value(ty)).count();
    if site.proto.result() != Type::STRING || objects > 1 || may_yield_shared_string(recipe.as_bytes(), types) {
        return None;
    }
    let (mut operands, mut constants, mut parts) = (types.iter().enumerate(), constants.iter(), Vec::new());
    // No byte of a longer character in modified UTF-8 is this low.
    for piece in recipe.as_bytes().split_inclusive(|byte| matches!(*byte, OPERAND | CONSTANT)) {
        let (text, tag) = match piece {
            [text @ .., tag @ (OPERAND | CONSTANT)] => (text, Some(*tag)),
            text => (text, None),
        };
        parts.extend((!text.is_empty()).then(|| Part::Text(Symbol::from_bytes(text))));
        match tag {
            Some(OPERAND) => parts.push(operands.next().map(|(index, &ty)| Part::Operand(index, appended_as(ty)))?),
            Some(_) => {
                let &Constant::String(text) = constants.next()? else { return None };
                parts.push(Part::Text(text));
            }
            None => {}
        }
    }
    // With any left over, the site fails to link.
    (operands.next().is_none() && constants.next().is_none()).then_some(parts)
}

fn appended_as(ty: Type) -> Type {
    match ty {
        Type::BYTE | Type::SHORT => Type::INT,
        _ if ty == Type::STRING || !ty.is_reference() => ty,
        _ => Type::OBJECT,
    }
}

fn may_be_empty(parts: &[Part]) -> bool {
    parts.iter().all(|part| match *part {
        Part::Text(text) => text == Symbol::EMPTY,
        Part::Operand(_, ty) => ty.is_reference(),
    })
}

/// Makes the call site `result` the primitive that yields the text, and returns those that go before it.
fn build(function: &mut Function, result: Value, parts: &[Part]) -> Vec<Value> {
    let site = function.as_prim(result).expect("a call site is a primitive").clone();
    let method = |name: &str, params: &[Type], result: Type| MethodRef {
        holder: Type::STRING_BUILDER,
        name: Symbol::new(name),
        proto: Proto::new(params, result),
    };
    let mut prims = vec![function.add_prim(site.sibling(Op::New(Type::STRING_BUILDER), &[]))];
    let (construct, rest) = match parts {
        [Part::Text(text), rest @ ..] => {
            let text = function.literal(Literal::String(*text));
            (site.sibling(Op::Construct(method("<init>", &[Type::STRING], Type::VOID)), &[prims[0], text]), rest)
        }
        _ => (site.sibling(Op::Construct(method("<init>", &[], Type::VOID)), &prims), parts),
    };
    prims.push(function.add_prim(construct));
    for part in rest {
        let (value, ty) = match *part {
            Part::Text(text) => (function.literal(Literal::String(text)), Type::STRING),
            Part::Operand(index, ty) => (site.args[index], ty),
        };
        let append = Op::Invoke(InvokeKind::Virtual, method("append", &[ty], Type::STRING_BUILDER));
        prims.push(function.add_prim(site.sibling(append, &[prims[prims.len() - 1], value])));
    }
    let to_string = Op::Invoke(InvokeKind::Virtual, method("toString", &[], Type::STRING));
    let mut last = site.sibling(to_string, &prims[prims.len() - 1..]);
    if may_be_empty(parts) {
        let (text, copy) = (function.add_prim(last), function.add_prim(site.sibling(Op::New(Type::STRING), &[])));
        prims.insert(0, copy);
        prims.push(text);
        let constructor = MethodRef { holder: Type::STRING, ..method("<init>", &[Type::STRING], Type::VOID) };
        last = site.sibling(Op::Construct(constructor), &[copy, text]);
    }
    *function.as_prim_mut(result).expect("a call site is a primitive") = last;
    prims
}
