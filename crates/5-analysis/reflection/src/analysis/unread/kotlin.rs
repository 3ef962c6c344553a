//! Kotlin's standard library, where it is a library and not an input.
//!
//! Every Kotlin class calls it and has its annotation, so treating it as a framework would keep all of them whole. But
//! it does with objects only what the JDK's collections do: it stores them, calls their methods and shows them. Of a
//! `Class` that it is given, as for `Cart::class` and `::total`, it reads the name. All other reflection is left to
//! `kotlin-reflect`, which does count as a framework, and which gets at these classes by their names.

use jarpress_names::Type;
use jarpress_program::Seen;

use crate::Analysis;
use crate::analysis::Invocation;
use crate::terms::{Effect, Operation, Rule};
use crate::text::Style;

/// The packages below `kotlin` that are the standard library's, with those below them.
const PACKAGES: [&str; 18] = [
    "annotation",
    "collections",
    "comparisons",
    "concurrent",
    "contracts",
    "coroutines",
    "enums",
    "internal",
    "io",
    "jdk7",
    "jvm",
    "math",
    "properties",
    "random",
    "ranges",
    "sequences",
    "text",
    "time",
];

/// Whether a class is of the standard library.
pub(crate) fn is_of_kotlin(class: Type) -> bool {
    let mut parts = class.package().split(|&byte| byte == b'/');
    parts.next() == Some(b"kotlin") && parts.next().is_none_or(|part| PACKAGES.iter().any(|it| it.as_bytes() == part))
}

/// The methods of `KClass`, `KProperty` and their kin that the standard library implements by itself.
const WITHOUT_REFLECTION: [&str; 7] =
    ["getName", "getSimpleName", "getQualifiedName", "isInstance", "get", "set", "invoke"];

impl Analysis<'_> {
    /// Follows a call of a library, if the standard library does all of the work. Returns whether it does.
    pub(super) fn call_kotlin(&mut self, call: &Invocation) -> bool {
        let callee = self.program[call.callee].reference();
        let is_mirror =
            callee.holder.package() == b"kotlin/reflect" && WITHOUT_REFLECTION.iter().any(|&it| callee.name == it);
        if !is_of_kotlin(callee.holder) && !is_mirror {
            return false;
        }
        let arguments = call.operands.iter().rev().zip(call.proto.params().iter().rev());
        for (&class, _) in arguments.filter(|(_, ty)| ty.element() == Type::CLASS) {
            if self.program.class(Type::class("kotlin/reflect/jvm/internal/ReflectionFactoryImpl")).is_some() {
                return false;
            }
            self.on(class, Operation::at(call.site).with(Effect::Name { style: Style::Binary, is_whole: true }));
            self.on(class, Operation::at(call.site).with(Effect::See(Seen::HELD | Seen::NESTING)));
        }
        if callee.proto.result() == Type::STRING && !self.is_trusted(Some(call.site)) {
            call.operands.iter().for_each(|&operand| self.send(operand, Rule::Show(call.site)));
        }
        true
    }
}
