//! Changes to references that a lens cannot express.

use jarpress_analysis::{Access, Use};
use jarpress_classfile::{Remap, Version};
use jarpress_ir::{Literal, Op, Value, ValueType};
use jarpress_names::{FieldAccess, FieldRef, InvokeKind, MethodRef, Proto, Signature, Symbol, Type};
use jarpress_program::{Bodies, ClassId, MethodId, Program, remap_function};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// Replaces references, each in the code of one class.
#[derive(Default)]
pub struct Rebinding(FxHashMap<ClassId, FxHashMap<Access, Access>>);

impl Rebinding {
    /// Has a use go by another reference.
    pub fn add(&mut self, found: &Use, access: Access) {
        self.0.entry(found.user).or_default().insert(found.access, access);
    }

    /// Rewrites the bodies.
    pub fn apply(self, program: &Program, bodies: &mut Bodies) {
        if self.0.is_empty() {
            return;
        }
        bodies.par_iter_mut_lazily().for_each(|(method, function)| {
            if let Some(replacements) = self.0.get(&program[method].holder()) {
                remap_function(function, &mut Replace(replacements));
            }
        });
    }
}

struct Replace<'a>(&'a FxHashMap<Access, Access>);

impl Remap for Replace<'_> {
    fn class(&mut self, class: Type) -> Type {
        class
    }

    fn field(&mut self, access: FieldAccess, field: FieldRef) -> FieldRef {
        if let Some(&Access::Field(_, new)) = self.0.get(&Access::Field(access, field)) { new } else { field }
    }

    fn method(&mut self, kind: InvokeKind, method: MethodRef) -> (InvokeKind, MethodRef) {
        match self.0.get(&Access::Call(kind, method)) {
            Some(&Access::Call(kind, method)) => (kind, method),
            _ => (kind, method),
        }
    }
}

/// The `invokespecial` by which a class with the supertypes and the version of `class` runs an inherited method.
pub fn direct_call(program: &Program, class: ClassId, method: MethodId) -> Option<(InvokeKind, MethodRef)> {
    let signature = program[method].signature();
    let is_usable = |&parent: &ClassId| {
        let is_allowed = if program[parent].is_interface() {
            program[class].version >= Version::java(8)
        } else {
            !program[class].is_interface()
        };
        is_allowed && program.resolve_method_in(parent, signature) == Ok(method)
    };
    let parent = &program[program[class].supertypes().filter_map(|ty| program.class(ty)).find(is_usable)?];
    Some((InvokeKind::Special.for_holder(parent.is_interface()), signature.on(parent.ty())))
}

/// Constructors that are called with constants after their old arguments, or whose calls go to another one.
#[derive(Default)]
pub struct ExtraArguments(FxHashMap<MethodRef, (MethodRef, Vec<i32>)>);

impl ExtraArguments {
    /// Appends parameters of integer types to a lifted constructor, and returns the first.
    pub fn add_params(program: &mut Program, bodies: &mut Bodies, constructor: MethodId, types: &[Type]) -> Value {
        let proto = Proto::new(&[program[constructor].proto().params(), types].concat(), Type::VOID);
        program.move_method(constructor, program[constructor].holder(), Signature { name: Symbol::INIT, proto });
        let attributes = &mut program[constructor].attributes;
        (attributes.parameters, attributes.common.signature) = (None, None);
        attributes.parameter_annotations = Default::default();
        let function = bodies.get_mut(constructor).expect("the constructor is lifted");
        let entry = function.entry();
        let params: Vec<Value> = types.iter().map(|_| function.add_param(entry, ValueType::Int)).collect();
        params[0]
    }

    /// Has the calls of `old` call `new`, with `extra` appended.
    pub fn redirect(&mut self, old: MethodRef, new: MethodRef, extra: Vec<i32>) {
        self.0.insert(old, (new, extra));
    }

    /// Rewrites the bodies.
    pub fn apply(self, bodies: &mut Bodies) {
        if self.0.is_empty() {
            return;
        }
        bodies.par_iter_mut().for_each(|(_, function)| {
            let redirected = |op: Op| if let Op::Construct(old) = op { self.0.get(&old) } else { None };
            let calls: Vec<_> =
                function.prims().filter_map(|(call, prim)| Some((call, redirected(prim.op)?))).collect();
            for (call, (new, extra)) in calls {
                let extra: Vec<Value> = extra.iter().map(|&it| function.literal(Literal::Int(it))).collect();
                let prim = function.as_prim_mut(call).expect("it was a primitive just now");
                prim.op = Op::Construct(*new);
                prim.args.extend(extra);
            }
        });
    }
}
