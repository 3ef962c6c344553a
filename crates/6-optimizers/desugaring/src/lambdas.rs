//! Gives each lambda and method reference a class of its own, as the JVM would at run time.
//!
//! ```java
//! Runnable task = () -> log(name);      ⇒      Runnable task = new Main$$Lambda0(name);
//!                                              class Main$$Lambda0 implements Runnable {
//!                                                  final String name;
//!                                                  public void run() { Main.lambda$0(name); }
//!                                              }
//! ```
//!
//! The other passes then see plain code: they inline the lambda's body, and in the end merge the classes of each interface
//! into one with a switch.
//!
//! This is sound because the class does what `LambdaMetafactory` specifies, and because the program does not look at it.
//! A lambda that captures nothing stays one object. A lambda is left alone if `getClass` may be called on it, if it is
//! serializable, or if a method that it may run looks at its caller.

mod class;
mod forwarding;

use jarpress_analysis::{Analyses, Linker};
use jarpress_classfile::Flags;
use jarpress_diagnostics::Remark;
use jarpress_ir::{Binding, Function, Op, Value};
use jarpress_names::CallSite;
use jarpress_pass::{ProgramContext, ProgramPass};
use jarpress_program::{Bodies, MethodId, Program, Subtypes};
use jarpress_rewriting::{BodyRelocation, can_stand_beside, dispatch_private_calls};
use rayon::prelude::*;

use self::class::Making;
use self::forwarding::Lambda;

/// The pass `lambdas`.
pub struct Lambdas<'a> {
    analyses: &'a Analyses<'a>,
    is_retraced: bool,
}

impl<'a> Lambdas<'a> {
    /// Its name in options and remarks.
    pub const NAME: &'static str = "lambdas";

    /// For the program that `analyses` describes.
    pub fn new(analyses: &'a Analyses<'a>) -> Self {
        Self { analyses, is_retraced: false }
    }

    /// Says whether stack traces are to be restored exactly. Then the pass does nothing, since the JVM hides the frames
    /// only of the classes that it makes itself.
    pub fn retraced(self, is_retraced: bool) -> Self {
        Self { is_retraced, ..self }
    }
}

impl ProgramPass for Lambdas<'_> {
    fn name(&self) -> &'static str {
        Self::NAME
    }

    fn run(&mut self, program: &mut Program, bodies: &mut Bodies, context: &ProgramContext<'_>) -> bool {
        let in_body = |(method, function): (MethodId, &Function)| {
            let sites = function.prims().filter_map(|(value, prim)| match prim.op {
                Op::InvokeDynamic(site) if site.is_lambda() => Some((method, value, site)),
                _ => None,
            });
            sites.collect::<Vec<_>>()
        };
        let sites: Vec<(MethodId, Value, CallSite)> = bodies.par_iter().flat_map_iter(in_body).collect();
        if sites.is_empty() || self.is_retraced {
            return false;
        }
        let (subtypes, known_classes) = (Subtypes::compute(program), program.classes().len());
        self.analyses.dispatch(program);
        // Widening waits until the end, since it changes what the other handles link to.
        let mut widened = Vec::new();
        for (method, value, site) in sites {
            let home = program[method].holder();
            if !can_stand_beside(program, home) || program.pins.forbids_inlining(method) {
                continue;
            }
            let Some(lambda) = Lambda::of(Linker::of(program, method), site) else { continue };
            let Some(probe) = lambda.forwarder(None) else { continue };
            let class = program.synthesize_class(home, "Lambda", Flags::FINAL | Flags::SUPER);
            let Ok(items) = BodyRelocation::new(program, self.analyses, &subtypes, method, class).check_code(&probe)
            else {
                continue;
            };
            if !context.consume_fuel(program[method].original()) {
                continue;
            }
            widened.extend(items);
            // The body may be inlined here, and a stack trace shows its lines only if the class has a source file.
            program[class].attributes.source_file = program[home].attributes.source_file;
            let mut forwarder = lambda.forwarder(Some(program[class].ty())).expect("the probe was made the same way");
            dispatch_private_calls(&mut forwarder, 0);
            let making = class::fill(program, bodies, class, &lambda, forwarder);
            replace_site(bodies.get_mut(method).expect("the site is in a lifted method"), value, making);
            context.remarks().emit(|| {
                let subject = program.subject(method);
                let message = format!("Turned a lambda in {subject} into {}.", program.subject(class));
                Remark::applied(Self::NAME, &subject, "DESUGARED", message)
            });
        }
        widened.into_iter().for_each(|item| program.widen(item));
        // A class that was not filled is dead, and the next trace removes it.
        program.classes().len() > known_classes
    }
}

fn replace_site(function: &mut Function, value: Value, making: Making) {
    let site = function.as_prim(value).expect("a call site is a primitive").clone();
    let prim = match making {
        Making::Read(op) => site.sibling(op, &[]),
        Making::Construct(constructor) => {
            let object = function.add_prim(site.sibling(Op::New(constructor.holder), &[]));
            let place = function.conts().iter().find_map(|&cont| {
                Some((
                    cont,
                    function[cont].bindings.iter().position(|it| matches!(*it, Binding::LetPrim(it) if it == value))?,
                ))
            });
            let (cont, index) = place.expect("the site is bound");
            function[cont].bindings.insert(index, Binding::LetPrim(object));
            site.sibling(Op::Construct(constructor), &[&[object], &site.args[..]].concat())
        }
    };
    function[value].ty = prim.op.result_type(prim.args.first().map(|&first| function[first].ty));
    *function.as_prim_mut(value).expect("a call site is a primitive") = prim;
    function.normalize();
}
