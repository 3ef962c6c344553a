//! The methods that a call can run.

use jarpress_classfile::Flags;
use jarpress_ir::entity::SecondaryMap;
use jarpress_program::{Balance, ClassId, MethodId, Program};
use jarpress_reachability::Reachability;
use rayon::prelude::*;
use smallvec::{SmallVec, smallvec};

/// The methods that one call can run.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Targets {
    /// Those that we know of, each once.
    pub known: SmallVec<[MethodId; 2]>,
    /// Whether there are no others. If there are, they are in a lambda, a proxy or a library, or the call fails.
    pub is_complete: bool,
}

impl Targets {
    /// The method that the call runs whenever it runs any.
    pub fn single(&self) -> Option<MethodId> {
        if let ([only], true) = (&self.known[..], self.is_complete) { Some(*only) } else { None }
    }
}

/// The targets of a virtual call of each of the program's methods. The default has no information.
#[derive(Clone, Debug, Default)]
pub struct Dispatch {
    targets: SecondaryMap<MethodId, Targets>,
}

impl Dispatch {
    /// Selects each virtual method on each class that has instances.
    pub fn compute(program: &Program, reachability: &Reachability) -> Self {
        let methods: Vec<MethodId> = program.methods().filter(|&method| program[method].is_virtual()).collect();
        let select = |&method: &MethodId| select_below(program, reachability, program[method].holder(), method);
        let selected: Vec<Targets> = methods.par_iter().balanced().map(select).collect();
        let mut targets = SecondaryMap::with_capacity(program.id_bounds()[2]);
        methods.into_iter().zip(selected).for_each(|(method, found)| targets[method] = found);
        Self { targets }
    }

    /// What a virtual call that resolves to `method` can run. Of a library's method nothing is known.
    pub fn targets(&self, method: MethodId) -> &Targets {
        &self.targets[method]
    }

    /// The only method that a call can run, given what [`Linker::call`](crate::Linker::call) says of it.
    pub fn single_target(&self, program: &Program, (method, dispatches): (MethodId, bool)) -> Option<MethodId> {
        let is_final = (program[method].flags | program[program[method].holder()].flags).contains(Flags::FINAL);
        if !dispatches || is_final { Some(method) } else { self.targets[method].single() }
    }

    /// The only method that a virtual call of `method` can run on instances of `receiver` and its subtypes. It gives up
    /// on a type with many of those.
    pub fn single_target_on(
        program: &Program,
        reachability: &Reachability,
        receiver: ClassId,
        method: MethodId,
    ) -> Option<MethodId> {
        const MAX_RECEIVERS: usize = 32;
        let is_few =
            !program[receiver].is_library() && reachability.instantiated_subtypes(receiver).len() <= MAX_RECEIVERS;
        is_few.then(|| select_below(program, reachability, receiver, method).single()).flatten()
    }
}

fn select_below(program: &Program, reachability: &Reachability, ty: ClassId, method: MethodId) -> Targets {
    if program[method].flags.contains(Flags::FINAL) {
        return Targets { known: smallvec![method], is_complete: true };
    }
    let mut targets = Targets { known: SmallVec::new(), is_complete: !reachability.has_unseen_subtypes(program, ty) };
    for &receiver in reachability.instantiated_subtypes(ty) {
        match program.select(receiver, method) {
            Ok(selected) if targets.known.last() == Some(&selected) => {}
            Ok(selected) if !program[selected].is_abstract() => targets.known.push(selected),
            _ => targets.is_complete = false,
        }
        targets.is_complete &= !program[receiver].has_other_versions();
    }
    targets.known.sort_unstable();
    targets.known.dedup();
    targets
}
