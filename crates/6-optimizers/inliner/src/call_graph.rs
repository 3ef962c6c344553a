//! The calls that have one target, and the bottom-up order in which methods are processed.

use jarpress_analysis::{Dispatch, Linker};
use jarpress_ir::entity::{EntityRef, SecondaryMap};
use jarpress_ir::{Function, Groups, Value};
use jarpress_program::{Bodies, MethodId, Program};
use rayon::prelude::*;

#[derive(Clone, Copy)]
pub(crate) struct Site {
    pub(crate) caller: MethodId,
    pub(crate) call: Value,
    pub(crate) callee: MethodId,
}

pub(crate) struct CallGraph {
    by_caller: Groups<Site>,
    by_callee: Groups<Site>,
    /// Methods that a call with several targets can run. They stay whatever is inlined.
    is_dispatched_to: SecondaryMap<MethodId, bool>,
    /// A method comes in a later wave than its callees, except along one edge of each cycle.
    waves: SecondaryMap<MethodId, u32>,
}

impl CallGraph {
    pub(crate) fn build(program: &Program, bodies: &Bodies, dispatch: &Dispatch) -> Self {
        let scan = |(caller, function): (MethodId, &Function)| {
            let (mut sites, mut dispatched) = (Vec::new(), Vec::new());
            let linker = Linker::of(program, caller);
            for (call, linked) in function.prims().filter_map(|(call, prim)| Some((call, linker.call(prim.op)?))) {
                match dispatch.single_target(program, linked) {
                    Some(callee) if bodies.contains(callee) => sites.push(Site { caller, call, callee }),
                    Some(_) => {}
                    None => dispatched.push(linked.0),
                }
            }
            (sites, dispatched)
        };
        let scans: Vec<(Vec<Site>, Vec<MethodId>)> = bodies.par_iter().map(scan).collect();

        let methods = program.id_bounds()[2];
        let (mut is_dispatched_from, mut is_dispatched_to) = (vec![false; methods], SecondaryMap::new());
        for &resolved in scans.iter().flat_map(|(_, dispatched)| dispatched) {
            if !std::mem::replace(&mut is_dispatched_from[resolved.index()], true) {
                dispatch.targets(resolved).known.iter().for_each(|&target| is_dispatched_to[target] = true);
            }
        }
        let sites = scans.iter().flat_map(|(sites, _)| sites);
        Self {
            by_caller: Groups::new(methods, sites.clone().map(|&site| (site.caller.as_u32(), site))),
            by_callee: Groups::new(methods, sites.map(|&site| (site.callee.as_u32(), site))),
            is_dispatched_to,
            waves: SecondaryMap::new(),
        }
    }

    /// In the order of the caller's primitives.
    pub(crate) fn sites_in(&self, caller: MethodId) -> &[Site] {
        self.by_caller.get(caller.as_u32())
    }

    pub(crate) fn sites_of(&self, callee: MethodId) -> &[Site] {
        self.by_callee.get(callee.as_u32())
    }

    pub(crate) fn is_dispatched_to(&self, method: MethodId) -> bool {
        self.is_dispatched_to[method]
    }

    /// Whether the callee is finished by the time that the caller's turn comes.
    pub(crate) fn is_in_order(&self, site: &Site) -> bool {
        self.waves[site.callee] < self.waves[site.caller]
    }

    /// Sorts the methods into waves, by the calls of those for which `is_candidate` holds.
    pub(crate) fn schedule(
        &mut self,
        bodies: &Bodies,
        is_candidate: &SecondaryMap<MethodId, bool>,
    ) -> Vec<Vec<MethodId>> {
        let mut waves: Vec<Vec<MethodId>> = Vec::new();
        let mut is_seen: SecondaryMap<MethodId, bool> = SecondaryMap::new();
        let mut stack: Vec<(MethodId, usize)> = Vec::new();
        // Starting from the methods that stay anyway breaks each cycle at an edge whose inlining would save nothing.
        let roots = |candidates: bool| {
            bodies.iter().map(|(method, _)| method).filter(move |&it| is_candidate[it] == candidates)
        };
        let shared = roots(true).filter(|&it| self.by_callee.get(it.as_u32()).len() > 1);
        for root in roots(false).chain(shared).chain(roots(true)) {
            stack.extend((!std::mem::replace(&mut is_seen[root], true)).then_some((root, 0)));
            while let Some((method, next)) = stack.pop() {
                let sites = self.by_caller.get(method.as_u32());
                if let Some(site) = sites.get(next) {
                    stack.push((method, next + 1));
                    if is_candidate[site.callee] && !std::mem::replace(&mut is_seen[site.callee], true) {
                        stack.push((site.callee, 0));
                    }
                    continue;
                }
                // A callee that is still on the stack has wave 0, and gets a later one than this method.
                let callees = sites.iter().filter(|site| is_candidate[site.callee]);
                let wave = 1 + callees.map(|site| self.waves[site.callee]).max().unwrap_or(0);
                self.waves[method] = wave;
                waves.resize(waves.len().max(wave as usize), Vec::new());
                waves[wave as usize - 1].push(method);
            }
        }
        waves
    }
}
