//! Moves methods into a few new classes, in which they share one constant pool.
//!
//! ```java
//! class Cart { String label() { return "cart " + size; } }        class Methods {
//! class Till { String label() { return "till " + cash; } }   ⇒      static String label(Cart it) { return "cart " + it.size; }
//!                                                                   static String label(Till it) { return "till " + it.cash; }
//!                                                                 }
//! ```
//!
//! Here two pools named `StringBuilder` and its methods, and now one does.
//!
//! This is sound for the reasons for which inlining is. Every call of a method that moves has it as its only target, and
//! does nothing but check the receiver for null, initialize the method's class, and run the body with the access rights
//! of that class. The null check is made explicit, and a method moves only if the rest makes no difference. The new
//! classes have no initializer. A method that is also reached in other ways, such as an override, keeps its declaration,
//! and forwards to its old body.

mod candidates;
mod choice;

use jarpress_analysis::{Analyses, Linker};
use jarpress_classfile::{Flags, MethodInfo, Visibility};
use jarpress_diagnostics::Remark;
use jarpress_ir::{Binding, Builder, Function, Op, Prim, Value, ValueType};
use jarpress_names::{InvokeKind, MethodRef, Signature, Symbol};
use jarpress_pass::{Preserved, ProgramContext, ProgramPass};
use jarpress_program::{Bodies, ClassId, MethodId, Program, Subtypes};
use jarpress_rewriting::{BodyRelocation, can_stand_beside, dispatch_private_calls, place_for_shared_class};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use self::candidates::Candidate;

/// The pass `method-placement`. It counts on the program being renamed afterwards.
pub struct MethodPlacement<'a> {
    analyses: &'a Analyses<'a>,
    keeps_lines: bool,
}

impl<'a> MethodPlacement<'a> {
    /// Its name in options and remarks.
    pub const NAME: &'static str = "method-placement";

    /// For the program that `analyses` describes.
    pub fn new(analyses: &'a Analyses<'a>) -> Self {
        Self { analyses, keeps_lines: false }
    }

    /// Says whether the output has line numbers. If it has, no method leaves a forwarder behind, so that a stack trace
    /// can be restored exactly.
    pub fn keeping_lines(self, keeps_lines: bool) -> Self {
        Self { keeps_lines, ..self }
    }
}

impl ProgramPass for MethodPlacement<'_> {
    fn name(&self) -> &'static str {
        Self::NAME
    }

    fn preserves(&self) -> Preserved {
        Preserved::Liveness
    }

    fn run(&mut self, program: &mut Program, bodies: &mut Bodies, context: &ProgramContext<'_>) -> bool {
        let newest = program.classes().iter().copied().filter(|&it| can_stand_beside(program, it));
        let newest = newest.max_by_key(|&it| program[it].version);
        let Some(newest) = place_for_shared_class(program).and(newest) else { return false };
        let subtypes = Subtypes::compute(program);
        let mut candidates = candidates::find(program, bodies, self.analyses, !self.keeps_lines);
        // The choice should not count on methods that cannot move anywhere.
        let probe = program.synthesize_class(newest, "Probe", Flags::SUPER);
        let can_move = |it: &Candidate| {
            let relocation = BodyRelocation::new(program, self.analyses, &subtypes, it.method, probe);
            bodies.get(it.method).is_some_and(|function| relocation.check(function).is_ok())
        };
        candidates = candidates.into_par_iter().filter(can_move).collect();
        program.retain_classes(|class| class != probe);
        let groups = choice::groups(program, bodies, candidates);
        let mut moves: Vec<(Candidate, ClassId, MethodRef)> = Vec::new();
        let (mut widened, has_groups) = (Vec::new(), !groups.is_empty());
        for group in groups {
            let host =
                program.synthesize_class(program[group[0].method].holder(), "Methods", Flags::FINAL | Flags::SUPER);
            for candidate in group {
                let function = bodies.get(candidate.method).expect("a candidate is lifted");
                let relocation = BodyRelocation::new(program, self.analyses, &subtypes, candidate.method, host);
                let Ok(items) = relocation.check(function) else { continue };
                if context.consume_fuel(program[candidate.method].original()) {
                    let signature =
                        Signature { name: Symbol::new(&format!("moved${}", moves.len())), proto: candidate.proto };
                    moves.push((candidate, host, signature.on(program[host].ty())));
                    widened.extend(items);
                }
            }
        }

        redirect_calls(
            program,
            bodies,
            &moves.iter().filter(|(it, ..)| !it.forwards).map(|(it, _, new)| (it.method, *new)).collect(),
        );
        widened.into_iter().for_each(|item| program.widen(item));
        for (Candidate { method, checks_receiver, forwards, .. }, host, new) in &moves {
            let function = bodies.get_mut(*method).expect("a candidate is lifted");
            dispatch_private_calls(function, 0);
            if *checks_receiver {
                let (entry, check) = (function.entry(), Prim::new(Op::NullCheck, &function.params()[..1]));
                let check = function.add_prim(check);
                function[entry].bindings.insert(0, Binding::LetPrim(check));
            }
            let flags = (program[*method].flags & Flags::STRICT | Flags::STATIC).with_visibility(Visibility::Public);
            if *forwards {
                let stub = forwarder(function, *new);
                let body = std::mem::replace(function, stub);
                let (name, proto, attributes) = (new.name, new.proto, Default::default());
                bodies
                    .insert(program.add_method(*host, MethodInfo { flags, name, proto, code: None, attributes }), body);
            } else {
                program[*method].flags = flags;
                program.move_method(*method, *host, new.signature());
            }
            context.remarks().emit(|| {
                let subject = program.subject(*method);
                Remark::applied(
                    Self::NAME,
                    &subject,
                    "MOVED",
                    format!("Moved {subject} into {}.", program.subject(*host)),
                )
            });
        }
        // A new class that got no method is dead, and the next trace removes it.
        has_groups
    }
}

fn redirect_calls(program: &Program, bodies: &mut Bodies, new_references: &FxHashMap<MethodId, MethodRef>) {
    let signatures: FxHashSet<Signature> = new_references.keys().map(|&method| program[method].signature()).collect();
    bodies.par_iter_mut().for_each(|(caller, function)| {
        let redirected = |(value, prim): (Value, &Prim)| match prim.op {
            Op::Invoke(_, old) if signatures.contains(&old.signature()) => {
                Some((value, *new_references.get(&Linker::of(program, caller).call(prim.op)?.0)?))
            }
            _ => None,
        };
        for (call, new) in function.prims().filter_map(redirected).collect::<Vec<_>>() {
            function.as_prim_mut(call).expect("a call is a primitive").op = Op::Invoke(InvokeKind::Static, new);
        }
    });
}

/// A body with the parameters of `old`, which passes them on to `target`.
fn forwarder(old: &Function, target: MethodRef) -> Function {
    let types: Vec<ValueType> = old.params().iter().map(|&param| old[param].ty).collect();
    let mut builder = Builder::new(&types, old.result_type());
    let args: Vec<Value> = (0..types.len()).map(|index| builder.param(index)).collect();
    let result = builder.prim(Op::Invoke(InvokeKind::Static, target), &args);
    builder.return_(Some(result).filter(|_| old.result_type() != ValueType::Void).as_slice());
    builder.finish()
}
