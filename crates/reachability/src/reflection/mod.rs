//! Reflection on constant names, which needs no rule.
//!
//! ```java
//! Class.forName("shop.Cart").getDeclaredField("total")    // keeps Cart and its field, with their names
//! ```
//!
//! It is read from the input's bytecode, and what it finds is pinned for good. So no optimizer has to leave the
//! constants recognizable, and a later trace need not find them again.

mod api;
mod values;

use jarpress_classfile::{Code, Visibility};
use jarpress_names::{MethodRef, Signature, Symbol, Type};
use jarpress_program::{Cause, ClassId, Item, MethodId, Pin, Program, Subtypes};

use self::api::{Api, Members};
use self::values::{Known, Values};
use crate::{Reference, Tracer};

/// What one method looks for.
#[derive(Default)]
pub(crate) struct Scan {
    lookups: Vec<Lookup>,
    /// The reflective methods that it calls with something other than constants.
    computed: Vec<MethodRef>,
}

#[derive(Clone, Copy)]
enum Lookup {
    Class(ClassId),
    /// The classes for all locales of a resource bundle.
    Bundle(Type),
    Members {
        class: ClassId,
        /// Whether the class comes from `getClass`, and so may be any subclass.
        is_inexact: bool,
        members: Members,
        /// `None` for all.
        name: Option<Symbol>,
        /// Whether only a method or a constructor without parameters is asked for.
        is_parameterless: bool,
    },
}

pub(crate) fn scan(program: &Program, method: MethodId, code: &Code, references: &[Reference]) -> Scan {
    let mut scan = Scan::default();
    if references.iter().any(|it| matches!(*it, Reference::Invoke(_, callee) if Api::of(callee).is_some())) {
        for (callee, operands) in values::operands_of_calls(program, method, code, |callee| Api::of(callee).is_some()) {
            if Api::of(callee).is_some_and(|api| !scan.add(program, api, &operands)) && !scan.computed.contains(&callee)
            {
                scan.computed.push(callee);
            }
        }
    }
    scan
}

impl Scan {
    /// Returns whether the call's operands are constants.
    fn add(&mut self, program: &Program, api: Api, operands: &[Values]) -> bool {
        let strings = |operand: &Values| -> Vec<Symbol> {
            operand
                .iter()
                .filter_map(|known| if let Known::String(text) = *known { Some(text) } else { None })
                .collect()
        };
        let names = operands.iter().map(strings).find(|names| !names.is_empty()).unwrap_or_default();
        let types = names.iter().filter_map(|&name| Type::from_binary_name(name).ok());
        let (operand, members) = match api {
            Api::Class => {
                self.lookups.extend(types.filter_map(|ty| program.input_class(ty.element())).map(Lookup::Class));
                return !names.is_empty();
            }
            Api::Bundle => {
                let dotted = names.iter().map(|name| Symbol::new(&name.text().replace('/', ".")));
                self.lookups.extend(dotted.filter_map(|name| Type::from_binary_name(name).ok()).map(Lookup::Bundle));
                return !names.is_empty();
            }
            Api::Members { class_operand, members } => (operands.get(class_operand), members),
        };
        let names: Vec<Option<Symbol>> =
            if members.is_by_name { names.into_iter().map(Some).collect() } else { vec![None] };
        let is_parameterless =
            members.is_parameterless || operands.last().is_some_and(|last| last[..] == [Known::NoTypes]);
        let mut is_constant = false;
        for known in operand.into_iter().flatten() {
            let (ty, is_inexact) = match *known {
                Known::Class(ty) => (ty, false),
                Known::ClassOfInstance(ty) | Known::Instance(ty) if members.is_by_name => (ty, true),
                _ => continue,
            };
            is_constant = !names.is_empty();
            let Some(class) = program.input_class(ty) else { continue };
            self.lookups.extend(names.iter().map(|&name| Lookup::Members {
                class,
                is_inexact,
                members,
                name,
                is_parameterless,
            }));
        }
        is_constant
    }
}

impl Tracer<'_> {
    pub(crate) fn apply_reflection(&mut self, method: MethodId, scan: Scan) {
        let program = self.program;
        let cause = Cause::Reflection(program[method].original());
        self.result.computed_lookups.extend(scan.computed.into_iter().map(|callee| (method, callee)));
        for lookup in scan.lookups {
            for item in self.found_by(lookup) {
                let is_by_name = matches!((lookup, item), (Lookup::Class(_), Item::Class(_)));
                let name = Pin::NO_RENAME | Pin::NO_REPACKAGE;
                self.pin(item, if is_by_name { (Pin::KEEP - name) | Pin::LOOKED_UP } else { Pin::KEEP }, &cause);
            }
        }
    }

    fn found_by(&self, lookup: Lookup) -> Vec<Item> {
        let program = self.program;
        // A class is looked up by name in order to be instantiated, often in another method.
        let with_constructor = |class: ClassId| {
            [class.into()].into_iter().chain(program[class].method(Signature::DEFAULT_INIT).map(Item::from))
        };
        match lookup {
            Lookup::Class(class) => with_constructor(class).collect(),
            Lookup::Bundle(base) => {
                let is_of_bundle = |&class: &ClassId| {
                    matches!(
                        program[class].ty().internal_name().strip_prefix(base.internal_name()),
                        Some([] | [b'_', ..])
                    )
                };
                program.classes().iter().copied().filter(is_of_bundle).flat_map(with_constructor).collect()
            }
            Lookup::Members { class, is_inexact, members, name, is_parameterless } => {
                let mut holders: Vec<ClassId> =
                    if members.is_inherited || is_inexact { program.ancestors(class).collect() } else { vec![class] };
                if is_inexact {
                    holders.extend(self.subtypes.get_or_init(|| Subtypes::compute(program)).descendants(class).skip(1));
                }
                let is_named = |actual: Symbol| name.is_none_or(|name| name == actual);
                let is_wanted = |&item: &Item| match item {
                    Item::Field(field) => is_named(program[field].name()),
                    Item::Method(method) => {
                        is_named(program[method].name())
                            && (!is_parameterless || program[method].proto().params().is_empty())
                    }
                    Item::Class(_) => true,
                };
                let is_visible =
                    |&item: &Item| !members.is_public || program.flags_of(item).visibility() == Visibility::Public;
                let own = holders.into_iter().filter(|&holder| !program[holder].is_library());
                own.flat_map(|holder| members.kind.declared_by(program, holder))
                    .filter(is_wanted)
                    .filter(is_visible)
                    .collect()
            }
        }
    }
}
