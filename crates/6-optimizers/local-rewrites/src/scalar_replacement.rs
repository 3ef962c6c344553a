//! Replaces an object that never leaves its method by the values of its fields.
//!
//! ```java
//! Point p = new Point(a, 2); return p.x * p.y;      ⇒      return a * 2;
//! ```
//!
//! The object's only uses must be field accesses, so nobody can tell that it has an identity. Its constructor must do
//! nothing but store its arguments, and allocating it must have no effect. All stores must follow the constructor
//! before control can go anywhere else, so that each read has just one store to see. The inliner makes all this common.

mod constructors;

use jarpress_analysis::{Analyses, Linker, Scope};
use jarpress_diagnostics::Remark;
use jarpress_ir::{Binding, Cont, Function, Literal, Op, Prim, Value};
use jarpress_names::FieldAccess;
use jarpress_pass::{Preserved, ProgramContext, ProgramPass};
use jarpress_program::{Bodies, FieldId, Program};
use jarpress_rewriting::fits;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use self::constructors::{Constructors, Stored};

/// The pass `scalar-replacement`.
pub struct ScalarReplacement<'a> {
    analyses: &'a Analyses<'a>,
}

impl<'a> ScalarReplacement<'a> {
    /// Its name in options and remarks.
    pub const NAME: &'static str = "scalar-replacement";

    /// For the program that `analyses` describes.
    pub fn new(analyses: &'a Analyses<'a>) -> Self {
        Self { analyses }
    }
}

impl ProgramPass for ScalarReplacement<'_> {
    fn name(&self) -> &'static str {
        Self::NAME
    }

    fn preserves(&self) -> Preserved {
        Preserved::Everything
    }

    fn run(&mut self, program: &mut Program, bodies: &mut Bodies, context: &ProgramContext<'_>) -> bool {
        let program = &*program;
        let find = |(method, function)| (method, local_objects(Linker::of(program, method), bodies, function));
        let found: FxHashMap<_, Vec<Object>> =
            bodies.par_iter().map(find).filter(|(_, objects)| !objects.is_empty()).collect();
        if found.is_empty() {
            return false;
        }
        let (dispatch, purity) = (self.analyses.dispatch(program), self.analyses.purity(program, bodies));
        let changes = bodies.par_iter_mut_lazily().filter_map(|(method, function)| {
            let mut changed = false;
            for object in found.get(&method)? {
                let allocation = function.as_prim(object.raw).expect("it is a `New`");
                let Op::New(class) = allocation.op else { continue };
                let is_silent =
                    purity.is_harmless(Scope { program, method, dispatch, function }, allocation, |_| false);
                if is_silent && object.stores_fit(program, function) && context.consume_fuel(program[method].original())
                {
                    object.dissolve(program, function);
                    changed = true;
                    context.remarks().emit(|| {
                        let class = program.class(class).map(|class| program.subject(class)).unwrap_or_default();
                        let message = format!("Replaced a {class} in {} by its fields.", program.subject(method));
                        Remark::applied(Self::NAME, program.subject(method), "REPLACED", message)
                    });
                }
            }
            changed.then(|| function.normalize())
        });
        changes.count() > 0
    }
}

/// An object that is used only for its fields.
struct Object {
    raw: Value,
    construct: Value,
    /// What the constructor stores, in order.
    initial: Vec<(FieldId, Stored)>,
    /// The reads and the stores, in an order in which they can run.
    accesses: Vec<(Value, FieldId)>,
}

fn local_objects(linker: Linker<'_>, bodies: &Bodies, function: &Function) -> Vec<Object> {
    let is_own_class = |prim: &Prim| matches!(prim.op, Op::New(ty) if linker.program.input_class(ty).is_some());
    if !function.prims().any(|(_, prim)| is_own_class(prim)) {
        return Vec::new();
    }
    let uses = function.use_counts();
    let mut objects: Vec<Object> = Vec::new();
    // Each object's index, with the straight-line code in which it was constructed.
    let mut candidates: FxHashMap<Value, (usize, (Cont, usize))> = FxHashMap::default();
    for &cont in function.conts() {
        let mut stretch = (cont, 0);
        for binding in &function[cont].bindings {
            let Binding::LetPrim(value) = *binding else {
                stretch.1 += 1;
                continue;
            };
            let prim = function.as_prim(value).expect("the function is in normal form");
            match prim.op {
                Op::Construct(_)
                    if uses[prim.args[0]] == 1 && function.as_prim(prim.args[0]).is_some_and(is_own_class) =>
                {
                    candidates.insert(value, (objects.len(), stretch));
                    objects.push(Object {
                        raw: prim.args[0],
                        construct: value,
                        initial: Vec::new(),
                        accesses: Vec::new(),
                    });
                }
                Op::Field(access, field) if !access.is_static() => {
                    let Some(&(index, home)) = candidates.get(&prim.args[0]) else { continue };
                    let is_in_reach = access == FieldAccess::GetField || home == stretch;
                    objects[index]
                        .accesses
                        .extend(linker.field(access, field).filter(|_| is_in_reach).map(|field| (value, field)));
                }
                _ => {}
            }
        }
    }
    let constructors = Constructors { program: linker.program, bodies };
    objects.retain_mut(|object| {
        let is_plain = |&(_, field): &(Value, FieldId)| constructors.is_plain(field);
        let is_local = object.accesses.len() == uses[object.construct] as usize && object.accesses.iter().all(is_plain);
        let call = function.as_prim(object.construct).filter(|_| is_local);
        call.and_then(|call| constructors.stores(linker.call(call.op)?.0))
            .map(|initial| object.initial = initial)
            .is_some()
    });
    objects
}

impl Object {
    fn operand(function: &Function, prim: Value, index: usize) -> Option<Value> {
        function.as_prim(prim)?.args.get(index).map(|&operand| function.resolve(operand))
    }

    /// A store into a narrow field truncates.
    fn stores_fit(&self, program: &Program, function: &Function) -> bool {
        let initial = self.initial.iter().filter_map(|&(field, stored)| match stored {
            Stored::Operand(index) => Some((Self::operand(function, self.construct, index)?, field)),
            Stored::Literal(_) => None,
        });
        let later =
            self.accesses.iter().filter_map(|&(access, field)| Some((Self::operand(function, access, 1)?, field)));
        initial.chain(later).all(|(value, field)| fits(function, value, program[field].ty()))
    }

    fn dissolve(&self, program: &Program, function: &mut Function) {
        let mut fields: FxHashMap<FieldId, Value> = FxHashMap::default();
        for &(field, stored) in &self.initial {
            let value = match stored {
                Stored::Operand(index) => {
                    Self::operand(function, self.construct, index).expect("the call has the constructor's operands")
                }
                Stored::Literal(literal) => function.literal(literal),
            };
            fields.insert(field, value);
        }
        for &(access, field) in &self.accesses {
            if let Some(stored) = Self::operand(function, access, 1) {
                fields.insert(field, stored);
                function.remove(access);
            } else {
                let zero = || program[field].ty().kind().map_or(Literal::Null, Literal::zero);
                let held = fields.get(&field).copied().unwrap_or_else(|| function.literal(zero()));
                function.replace(access, held);
            }
        }
        function.remove(self.construct);
        function.remove(self.raw);
    }
}
