//! Finds the calls by which a program asks for garbage to be collected.

use jarpress_ir::{Function, Op};
use jarpress_names::{MethodRef, Symbol};
use jarpress_program::{Bodies, MethodId, Program};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

/// A test or a benchmark asks through a helper or two. Going further up would take in much of a large program.
const MAX_HELPERS: usize = 2;

/// The JDK's methods that run the collector, if the program calls them, and the methods that are near above those.
pub(crate) fn collecting_methods(program: &Program, bodies: &Bodies) -> FxHashSet<MethodId> {
    let name = Symbol::new("gc");
    let calls = bodies.par_iter().flat_map_iter(|(_, function)| called(function).filter(move |it| it.name == name));
    let targets = calls.filter_map(|it| program.resolve_method(it).ok());
    let mut found: FxHashSet<MethodId> = targets.filter(|&it| program[program[it].holder()].is_in_jdk()).collect();
    for _ in 0..if found.is_empty() { 0 } else { MAX_HELPERS } {
        let names: FxHashSet<Symbol> = found.iter().map(|&it| program[it].name()).collect();
        let collects =
            |it: MethodRef| names.contains(&it.name) && program.resolve_method(it).is_ok_and(|it| found.contains(&it));
        let callers = bodies.par_iter().filter(|(_, function)| called(function).any(collects));
        found.extend(callers.map(|(method, _)| method).collect::<Vec<MethodId>>());
    }
    found
}

fn called(function: &Function) -> impl Iterator<Item = MethodRef> {
    function.prims().filter_map(|(_, prim)| if let Op::Invoke(_, method) = prim.op { Some(method) } else { None })
}
