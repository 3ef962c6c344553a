//! `-assumenosideeffects` and `-assumevalues`.

use jarpress_diagnostics::Diagnostic;
use jarpress_ir::Literal;
use jarpress_names::{FieldRef, Kind, Symbol, Type};
use jarpress_program::{AssumedValue, ClassId, Item, Pin, Program};

use super::Effect;
use super::selection::Selector;
use crate::pattern::Captures;
use crate::spec::{MemberSpec, Rule, Value};

pub(super) fn effect(selector: &Selector, rule: &Rule, pin: Pin) -> Effect {
    let program = selector.program;
    let mut effect = Effect::default();
    let mut classes = selector.classes(&rule.spec, &rule.captures);
    classes.extend(selector.library_classes(&rule.spec, &rule.captures));
    for (class, captures) in &classes {
        for spec in rule.spec.members.iter().filter(|spec| !spec.has_preconditions) {
            for member in covered_members(selector, spec, *class, captures) {
                effect.pins.push((member, pin));
                let Some(value) = spec.value else { continue };
                match assumed_value(program, member, value) {
                    Some(value) => effect.values.push((member, value)),
                    None if effect.warning.is_some() => {}
                    None => {
                        let message =
                            format!("this value does not fit {}, so it is not assumed", program.subject(member));
                        effect.warning = Some(Diagnostic::warning(message).at(rule.span.clone()));
                    }
                }
            }
        }
    }
    effect
}

/// The matching members, with the overrides of the methods among them. Wildcards reach neither inherited members nor
/// `Object`, or `{ *; }` would do away with `wait` and `notify` all over the program.
fn covered_members(selector: &Selector, spec: &MemberSpec, class: ClassId, captures: &Captures) -> Vec<Item> {
    let program = selector.program;
    let is_named = spec
        .name
        .as_ref()
        .is_some_and(|names| names.0.iter().all(|item| !item.is_negated && item.pattern.literal_prefix(captures).1));
    let holders = program.ancestors(class).take(if is_named { usize::MAX } else { 1 });
    let holders = holders.filter(|&holder| program[holder].ty() != Type::OBJECT || is_named && holder == class);
    let mut members = Vec::new();
    for (member, _) in holders.flat_map(|holder| selector.members(spec, holder, captures)) {
        let Item::Method(method) = member else {
            members.push(member);
            continue;
        };
        let (signature, is_declared) = (program[method].signature(), program[method].holder() == class);
        let is_inherited =
            || signature.name != Symbol::INIT && program.resolve_method_in(class, signature) == Ok(method);
        if signature.name != Symbol::CLINIT && (is_declared || is_inherited()) {
            members.push(member);
            let below = selector.subtypes().descendants(class).skip(1).filter_map(|it| program[it].method(signature));
            members.extend(below.filter(|&other| program.overrides(other, method)).map(Item::from));
        }
    }
    members
}

fn assumed_value(program: &Program, member: Item, value: Value) -> Option<AssumedValue> {
    let ty = match member {
        Item::Class(_) => return None,
        Item::Field(field) => program[field].ty(),
        Item::Method(method) => program[method].proto().result(),
    };
    let is_assignable = |from: Type| program.is_subtype(from, ty) == Some(true);
    match value {
        Value::Range(least, most) => {
            let (min, max) = integer_bounds(ty)?;
            let literal = || if ty == Type::LONG { Literal::Long(least) } else { Literal::Int(least as i32) };
            (min <= least && most <= max).then(|| {
                if least == most { AssumedValue::Literal(literal()) } else { AssumedValue::Range(least, most) }
            })
        }
        Value::Null => (ty.kind() == Some(Kind::Reference)).then_some(AssumedValue::Literal(Literal::Null)),
        Value::NonNull => (ty.kind() == Some(Kind::Reference)).then_some(AssumedValue::NonNull),
        Value::String(text) => is_assignable(Type::STRING).then_some(AssumedValue::Literal(Literal::String(text))),
        Value::StaticField(holder, name) => {
            let mut fields = program[program.class(holder)?].fields().map(|field| &program[field]);
            let found = fields.find(|field| field.name() == name && field.is_static() && is_assignable(field.ty()))?;
            Some(AssumedValue::StaticField(FieldRef { holder, name, ty: found.ty() }))
        }
    }
}

fn integer_bounds(ty: Type) -> Option<(i64, i64)> {
    Some(match ty {
        Type::BOOLEAN => (0, 1),
        Type::BYTE => (i8::MIN.into(), i8::MAX.into()),
        Type::CHAR => (0, u16::MAX.into()),
        Type::SHORT => (i16::MIN.into(), i16::MAX.into()),
        Type::INT => (i32::MIN.into(), i32::MAX.into()),
        Type::LONG => (i64::MIN, i64::MAX),
        _ => return None,
    })
}
