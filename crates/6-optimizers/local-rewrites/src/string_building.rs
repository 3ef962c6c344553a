//! Folds the literals in string builders and concatenations, and drops builders that nothing reads.
//!
//! ```java
//! new StringBuilder().append("a").append(1).append(x)      ⇒      new StringBuilder("a1").append(x)
//! ```
//!
//! Only a chain is touched: a new builder, each result of which is used once, by the next call, under the same
//! handlers. Nobody else can see that builder, so it does not matter when a literal goes in. The result stays a
//! computed string, since a literal would be `==` to others. Floats are left alone: how they print depends on the JDK.

mod builders;
mod concatenations;

use jarpress_diagnostics::Remark;
use jarpress_ir::{Function, Literal, Value};
use jarpress_names::{Symbol, Type};
use jarpress_pass::{Context, FunctionPass};

/// Well below the 65535 bytes that a constant may have.
const MAX_LENGTH: usize = 1 << 14;

/// The pass `string-building`.
#[derive(Clone, Copy, Debug, Default)]
pub struct StringBuilding;

impl FunctionPass for StringBuilding {
    fn name(&self) -> &'static str {
        "string-building"
    }

    fn run(&self, function: &mut Function, context: &Context<'_>) -> bool {
        let changed = builders::fold(function, context) | concatenations::fold(function, context);
        if changed {
            function.normalize();
            context.remark(|subject| {
                let message = format!("Folded strings in {subject}.");
                Remark::applied(self.name(), subject, "FOLDED", message)
            });
        }
        changed
    }

    fn repeats_with_reducer(&self) -> bool {
        true
    }
}

/// What a literal adds to a string when it is passed as a `ty`.
fn text_of(function: &Function, value: Value, ty: Type) -> Option<Symbol> {
    match (function.as_literal(value)?, ty) {
        (Literal::String(text), Type::STRING | Type::OBJECT) => Some(text),
        (Literal::Null, Type::STRING | Type::OBJECT) => Some(Symbol::new("null")),
        (Literal::Int(number), Type::INT) => Some(Symbol::new(&number.to_string())),
        (Literal::Long(number), Type::LONG) => Some(Symbol::new(&number.to_string())),
        (Literal::Int(flag @ (0 | 1)), Type::BOOLEAN) => Some(Symbol::new(if flag == 1 { "true" } else { "false" })),
        (Literal::Int(unit), Type::CHAR) => Some(Symbol::from_utf16([u16::try_from(unit).ok()?])),
        _ => None,
    }
}
