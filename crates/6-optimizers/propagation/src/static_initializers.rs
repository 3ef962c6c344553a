//! Turns what a static initializer assigns first into `ConstantValue` attributes, and removes empty initializers.
//!
//! ```java
//! static int limit; static { limit = 10; }      ⇒      static int limit /* ConstantValue 10 */;
//! ```
//!
//! The JVM sets such constants before any initializer runs. That cannot be told from the stores as long as nothing
//! runs before them that could read the fields: neither in the initializer, nor in those of the supertypes.

use jarpress_analysis::{Analyses, is_pure_library_method};
use jarpress_classfile::Flags;
use jarpress_diagnostics::Remark;
use jarpress_ir::{Effects, Function, Literal, Op, Tail, Value};
use jarpress_names::{FieldAccess, Signature, Type};
use jarpress_pass::{Preserved, ProgramContext, ProgramPass};
use jarpress_program::{Bodies, ClassId, FieldId, Program};
use jarpress_rewriting::fits;
use rustc_hash::FxHashSet;

/// The pass `static-initializers`.
pub struct StaticInitializers<'a> {
    analyses: &'a Analyses<'a>,
}

impl<'a> StaticInitializers<'a> {
    /// Its name in options and remarks.
    pub const NAME: &'static str = "static-initializers";

    /// For the program that `analyses` describes.
    pub fn new(analyses: &'a Analyses<'a>) -> Self {
        Self { analyses }
    }
}

impl ProgramPass for StaticInitializers<'_> {
    fn name(&self) -> &'static str {
        Self::NAME
    }

    fn preserves(&self) -> Preserved {
        Preserved::Everything
    }

    fn run(&mut self, program: &mut Program, bodies: &mut Bodies, context: &ProgramContext<'_>) -> bool {
        let purity = self.analyses.purity(program, bodies);
        let mut changed = false;
        for class in program.classes().to_vec() {
            let Some(initializer) = program[class].method(Signature::CLINIT) else { continue };
            let Some(function) = bodies.get_mut(initializer) else { continue };
            let mut stores = leading_stores(program, class, function);
            stores.retain(|_| purity.supertypes_initialize_silently(program, class));
            // Whether there is an initializer goes into the default `serialVersionUID`.
            let is_emptied = is_straight_return(function)
                && function.prims().count() == stores.len()
                && !program.pins.keeps_shape(initializer);
            if (stores.is_empty() && !is_emptied) || !context.consume_fuel(program[class].original()) {
                continue;
            }
            for (store, field, literal) in stores {
                let is_default = program[field].ty().kind().is_some_and(|kind| literal == Literal::zero(kind));
                program[field].attributes.constant_value = literal.to_constant().filter(|_| !is_default);
                function.remove(store);
            }
            function.normalize();
            if is_emptied {
                bodies.take(initializer);
                program.retain_methods(class, |method| method != initializer);
            }
            context.remarks().emit(|| {
                let subject = program.subject(class);
                let message = format!("Folded the static initializer of {subject} into constants.");
                Remark::applied(Self::NAME, subject, if is_emptied { "REMOVED" } else { "FOLDED" }, message)
            });
            changed = true;
        }
        changed
    }
}

fn is_straight_return(function: &Function) -> bool {
    matches!(&function[function.entry()].tail, Tail::InvokeContinuation(jump) if jump.target == function.return_cont())
}

/// The stores of literals that come before any other access to their fields.
fn leading_stores(program: &Program, class: ClassId, function: &Function) -> Vec<(Value, FieldId, Literal)> {
    let (mut stores, mut touched) = (Vec::new(), FxHashSet::default());
    for (value, prim) in function.prims_of(function.entry()).take_while(|(_, prim)| prim.handlers.is_none()) {
        let own_field = match prim.op {
            Op::Field(_, field) => {
                program.resolve_field(field).ok().filter(|&it| program[it].holder() == class && program[it].is_static())
            }
            _ => None,
        };
        match (prim.op, own_field) {
            (Op::Field(access, _), Some(field)) => {
                let is_first = touched.insert(field) && access == FieldAccess::PutStatic;
                let stored =
                    prim.args.first().filter(|&&stored| is_first && fits(function, stored, program[field].ty()));
                let literal =
                    stored.and_then(|&stored| function.as_literal(stored)).filter(|&it| can_hold(program, field, it));
                stores.extend(literal.map(|literal| (value, field, literal)));
            }
            (Op::New(ty), _) if ty.package().starts_with(b"java/") => {}
            (Op::Invoke(_, method) | Op::Construct(method), _) if is_pure_library_method(method) => {}
            (op, _) if op.effects().intersects(Effects::CALLS | Effects::INITIALIZES) => break,
            _ => {}
        }
    }
    stores
}

/// javac would copy a kept final field's constant into whatever is compiled against it.
fn can_hold(program: &Program, field: FieldId, literal: Literal) -> bool {
    let is_api = program.pins.keeps_shape(field) && program[field].flags.contains(Flags::FINAL);
    !is_api && (!matches!(literal, Literal::String(_)) || program[field].ty() == Type::STRING)
}
