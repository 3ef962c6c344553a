//! Adds the pins that keep the answer of `StackWalker.getCallerClass()` where the asking method is called indirectly.
//!
//! ```java
//! Supplier<Class<?>> who = () -> walker.getCallerClass();
//! class Till { Class<?> ask(Supplier<Class<?>> who) { return who.get(); } }   // yields Till, so `ask` must stay in Till
//! ```
//!
//! A call that names the asking method is [caller-sensitive](jarpress_analysis::is_caller_sensitive), and no pass moves
//! it. This module covers the calls that get there by dispatch, through a lambda, or by reflection. Few programs ask for
//! their callers, so it simply goes by signatures.

use jarpress_bytecode::operations;
use jarpress_ir::Op;
use jarpress_names::{CallSite, Constant, HandleData, MethodRef, Signature};
use jarpress_program::{Bodies, Cause, MethodId, Pin, Program};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

/// Keeps each method in its class that may call one which asks for its caller. Call this before any code is moved.
pub fn preserve_caller_classes(program: &mut Program, bodies: &Bodies) {
    let ops = |method: MethodId| operations(bodies.of(program, method));
    let is_question = |op: Op| matches!(op, Op::Invoke(_, it) if it.name == "getCallerClass");
    let askers = program.methods().filter(|&it| program.pins.asks_for_caller(it) && ops(it).any(is_question));
    let askers: Vec<MethodId> = askers.collect();
    if askers.is_empty() {
        return;
    }

    let methods: Vec<MethodId> = program.methods().collect();
    let lambda_site = |op: Op| if let Op::InvokeDynamic(site) = op { site.is_lambda().then_some(site) } else { None };
    let lambdas: Vec<CallSite> = methods.par_iter().flat_map_iter(|&it| ops(it).filter_map(lambda_site)).collect();
    let mut ways = Ways {
        signatures: askers.iter().map(|&it| program[it].signature()).collect(),
        by_reflection: askers.iter().any(|&it| program.pins.keeps_shape(it)),
    };
    while ways.add_lambdas(&lambdas) {}

    let may_ask = |op: Op| match op {
        Op::Invoke(kind, called) => kind.dispatches() && ways.include(called),
        _ => lambda_site(op).is_some_and(|site| ways.include_lambda(site)),
    };
    let callers: Vec<MethodId> = methods.into_par_iter().filter(|&it| ops(it).any(may_ask)).collect();
    let cause = Cause::Platform("it may call a method that asks for its caller's class");
    for caller in callers {
        program.pins.add(caller, Pin::NEVER_INLINE, &cause);
        program.pins.add(program[caller].holder(), Pin::NO_OPTIMIZE, &cause);
    }
}

/// The calls that may run an asking method, with only hidden frames in between.
struct Ways {
    signatures: FxHashSet<Signature>,
    by_reflection: bool,
}

impl Ways {
    fn include(&self, called: MethodRef) -> bool {
        let is_reflective = matches!(called.holder.package(), b"java/lang/reflect" | b"java/lang/invoke")
            && (called.name.as_bytes().starts_with(b"invoke") || called.name == "newInstance");
        self.signatures.contains(&called.signature()) || (self.by_reflection && is_reflective)
    }

    fn include_lambda(&self, site: CallSite) -> bool {
        let Some(Constant::MethodHandle(handle)) = site.args.get(1) else { return false };
        matches!(**handle, HandleData::Invoke(_, called) | HandleData::New(called) if self.include(called))
    }

    /// Adds the interface methods of the lambdas that forward to a known way. Returns whether any is new.
    fn add_lambdas(&mut self, lambdas: &[CallSite]) -> bool {
        let known = self.signatures.len();
        for &site in lambdas {
            if self.include_lambda(site) {
                self.signatures.extend(site.args.iter().filter_map(|&argument| match argument {
                    Constant::MethodType(proto) => Some(Signature { name: site.name, proto }),
                    _ => None,
                }));
            }
        }
        self.signatures.len() > known
    }
}
