//! Shortens descriptors, by writing one empty interface in the place of every other interface and of the JDK's common
//! classes.
//!
//! ```text
//! (Ljava/util/List;Ljava/lang/String;)Ljava/lang/Object;      ⇒      (La;La;)La;
//! ```
//!
//! A fifth of a renamed class file is descriptors, and these names cannot be shortened. Erased descriptors are also more
//! often equal, and so share an entry of the constant pool.
//!
//! This is sound because an interface in a descriptor promises nothing, just as `Object` does: the verifier accepts an
//! instance of any class for it (JVMS 4.10.1.2), and the JVM checks the class when an interface method is called. Where a
//! value is needed as the class that it had, lowering adds a cast, which cannot fail. Only members that neither reflection
//! nor outside code can reach are changed.
//!
//! Declared types no longer say what a value can be, so no analysis of types may follow this pass.

use jarpress_analysis::{Analyses, Linker, is_named_anywhere};
use jarpress_classfile::Flags;
use jarpress_diagnostics::Remark;
use jarpress_ir::{Op, ValueType};
use jarpress_names::{FieldRef, Signature, Symbol, Type};
use jarpress_pass::{ProgramContext, ProgramPass};
use jarpress_program::{Bodies, Cause, ClassId, FieldId, Item, MethodId, Pin, Program};
use jarpress_rewriting::{FreeSignatures, place_for_shared_class};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::apply::apply;
use crate::families::{can_change, for_each_family};
use crate::plan::Change;
use crate::usage::Needs;

/// The new interface costs a class file and a zip entry, which fewer erased members than this do not pay for.
const MIN_MEMBERS: usize = 16;

/// The pass `erasure`. Its interface has a long name unless the program is renamed afterwards.
pub struct Erasure<'a> {
    analyses: &'a Analyses<'a>,
}

impl<'a> Erasure<'a> {
    /// Its name in options and remarks.
    pub const NAME: &'static str = "erasure";

    /// For the program that `analyses` describes.
    pub fn new(analyses: &'a Analyses<'a>) -> Self {
        Self { analyses }
    }

    fn is_free(&self, program: &Program, field: FieldId) -> bool {
        let attributes = &program[field].attributes.common;
        program.pins.get(field).is_empty()
            && program.pins.assumed_value(field).is_none()
            && !self.analyses.reachability.has_unseen_access(field)
            && program[field].attributes.constant_value.is_none()
            && attributes.signature.is_none()
            && attributes.type_annotations.iter().next().is_none()
    }
}

/// Passing an erased value on makes the verifier load the interface that it had, so that must not be an optional one.
fn is_erasable(program: &Program, ty: Type) -> bool {
    let is_always_there = |it: ClassId| !program[it].is_library() || program[it].is_in_jdk();
    let is_interface = |it: ClassId| {
        program[it].is_interface() && program.is_complete(it) && program.ancestors(it).all(is_always_there)
    };
    ty.is_class() && program.class(ty).is_some_and(|it| is_named_anywhere(program, it) || is_interface(it))
}

impl ProgramPass for Erasure<'_> {
    fn name(&self) -> &'static str {
        Self::NAME
    }

    fn run(&mut self, program: &mut Program, bodies: &mut Bodies, context: &ProgramContext<'_>) -> bool {
        let Some(beside) = place_for_shared_class(program) else { return false };
        let mut families: Vec<Vec<MethodId>> = Vec::new();
        for_each_family(program, self.analyses.dispatch(program), |family| {
            let gains = program[family[0]].proto().types().any(|ty| is_erasable(program, ty));
            families.extend((gains && can_change(program, bodies, self.analyses, family)).then(|| family.to_vec()));
        });
        let gains = |&field: &FieldId| is_erasable(program, program[field].ty()) && self.is_free(program, field);
        let mut fields: Vec<FieldId> = program.fields().filter(gains).collect();
        if families.len() + fields.len() < MIN_MEMBERS {
            return false;
        }
        families.retain(|family| context.consume_fuel(program[family[0]].original()));
        fields.retain(|&field| context.consume_fuel(program[field].original()));
        if families.is_empty() && fields.is_empty() {
            return false;
        }

        let any = program.synthesize_class(beside, "Any", Flags::INTERFACE | Flags::ABSTRACT);
        // It has no implementers, but a value of its type is not therefore null.
        program.pins.add(any, Pin::NO_SHRINK | Pin::NO_OPTIMIZE, &Cause::Platform("erased descriptors name it"));
        let any = program[any].ty();
        let methods = erase_methods(program, bodies, &families, any);
        erase_fields(program, bodies, &fields, any);
        for member in methods.into_iter().map(Item::from).chain(fields.into_iter().map(Item::from)) {
            context.remarks().emit(|| {
                let subject = program.subject(member);
                Remark::applied(
                    Self::NAME,
                    &subject,
                    "ERASED",
                    format!("Erased the types in the descriptor of {subject}."),
                )
            });
        }
        true
    }
}

/// Returns the methods that have changed.
fn erase_methods(program: &mut Program, bodies: &mut Bodies, families: &[Vec<MethodId>], any: Type) -> Vec<MethodId> {
    let (mut namer, mut changes) = (FreeSignatures::new(program), FxHashMap::default());
    for family in families {
        let proto = program[family[0]].proto().map_types(|ty| if is_erasable(program, ty) { any } else { ty });
        if let Some(signature) = namer.claim(family, Signature { name: program[family[0]].name(), proto }) {
            changes.extend(family.iter().map(|&method| (method, Change { keeps: Needs::ALL, signature })));
        }
    }
    apply(program, bodies, &changes);
    let changed: Vec<MethodId> = families.iter().flatten().copied().filter(|it| changes.contains_key(it)).collect();
    for &method in &changed {
        let Some(function) = bodies.get_mut(method) else { continue };
        let declared = program[method].proto().params().iter().rev();
        for (&ty, param) in declared.zip(function.params().to_vec().into_iter().rev()).filter(|(ty, _)| **ty == any) {
            function[param].ty = ValueType::Ref(ty);
        }
    }
    changed
}

/// Each field gets a name that no other erased one has, so that none comes to hide another.
fn erase_fields(program: &mut Program, bodies: &mut Bodies, fields: &[FieldId], any: Type) {
    let name_of = |(number, &field): (usize, &FieldId)| (field, Symbol::new(&format!("erased${number}")));
    let names: FxHashMap<FieldId, Symbol> = fields.iter().enumerate().map(name_of).collect();
    let old_names: FxHashSet<Symbol> = fields.iter().map(|&field| program[field].name()).collect();
    bodies.par_iter_mut().for_each(|(method, function)| {
        let erased = |op: Op| {
            let Op::Field(access, old) = op else { return None };
            let field = old_names.contains(&old.name).then(|| Linker::of(program, method).field(access, old))??;
            Some(Op::Field(access, FieldRef { holder: old.holder, name: *names.get(&field)?, ty: any }))
        };
        let accesses: Vec<_> = function.prims().filter_map(|(value, prim)| Some((value, erased(prim.op)?))).collect();
        accesses.into_iter().for_each(|(value, op)| function.as_prim_mut(value).expect("it is an access").op = op);
    });
    fields.iter().for_each(|&field| program.move_field(field, program[field].holder(), names[&field], any));
}
