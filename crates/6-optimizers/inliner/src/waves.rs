//! The inliner's main loop: splice, widen, optimize and judge, one wave of methods at a time.

use std::sync::OnceLock;

use jarpress_analysis::{Pool, PoolSizes, Purity, code_size};
use jarpress_diagnostics::Remark;
use jarpress_ir::entity::{EntityRef, SecondaryMap};
use jarpress_ir::{Binding, Cont, Function, Op, Value, ValueType};
use jarpress_pass::ProgramContext;
use jarpress_program::{Balance, Bodies, ClassId, Item, MethodId, Program, Subtypes};
use jarpress_rewriting::{BodyRelocation, dispatch_private_calls, splice};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::call_graph::CallGraph;
use crate::cost::Cost;
use crate::legality::{check_call, obstacle};
use crate::{Inliner, Refusal};

/// HotSpot compiles no method of more than 8000 bytes. The margin is for the error of the estimate.
const MAX_CALLER_SIZE: u32 = 5000;
/// Each link of a chain of calls is copied once for every link above it, and lengthens the mapping's inline stacks.
const MAX_DEPTH: u8 = 12;
/// A method of more primitives than this never pays for a second copy.
const MAX_COPIED_PRIMS: usize = 24;

/// The classes into which a method is inlined, in ascending order.
#[derive(Clone, Default)]
struct Plan {
    classes: Vec<(ClassId, Vec<Item>)>,
    size: u32,
}

struct Run<'a> {
    inliner: &'a Inliner<'a>,
    context: &'a ProgramContext<'a>,
    graph: CallGraph,
    purity: &'a Purity,
    subtypes: Subtypes,
    /// Each is made when a plan first needs it, which is in the same wave on any number of threads.
    pools: Vec<OnceLock<Pool>>,
    plans: SecondaryMap<MethodId, Plan>,
    /// The longest chain of calls that has been inlined into each method.
    depths: SecondaryMap<MethodId, u8>,
}

pub(crate) fn run(
    inliner: &Inliner<'_>,
    program: &mut Program,
    bodies: &mut Bodies,
    context: &ProgramContext<'_>,
) -> bool {
    let dispatch = inliner.analyses.dispatch(program);
    let mut run = Run {
        inliner,
        context,
        graph: CallGraph::build(program, bodies, dispatch),
        purity: inliner.analyses.purity(program, bodies),
        subtypes: Subtypes::compute(program),
        pools: vec![OnceLock::new(); program.id_bounds()[0]],
        plans: SecondaryMap::new(),
        depths: SecondaryMap::new(),
    };
    let mut is_candidate = SecondaryMap::new();
    let candidates = bodies.par_iter().filter(|&(method, function)| run.is_candidate(program, method, function));
    candidates.collect::<Vec<(MethodId, &Function)>>().into_iter().for_each(|(method, _)| is_candidate[method] = true);

    let mut changed = false;
    for wave in run.graph.schedule(bodies, &is_candidate) {
        changed |= run.take_in_callees(program, bodies, &wave);
        let judge = |&method: &MethodId| {
            let plan = run.plan(program, bodies, method, bodies.get(method)?);
            Some((method, plan.inspect_err(|&refusal| run.refuse(program, method, refusal)).ok()?))
        };
        let plans: Vec<(MethodId, Plan)> =
            wave.par_iter().balanced().filter(|&&method| is_candidate[method]).filter_map(judge).collect();
        plans.into_iter().for_each(|(method, plan)| run.plans[method] = plan);
    }
    changed
}

impl Run<'_> {
    fn is_candidate(&self, program: &Program, method: MethodId, function: &Function) -> bool {
        let sites = self.graph.sites_of(method);
        let is_hopeless = (sites.len() > 1 || !self.goes_once_inlined(program, method))
            && !program.pins.forces_inlining(method)
            && function.prims().nth(MAX_COPIED_PRIMS).is_some();
        let refusal = || obstacle(program, method, function).or(is_hopeless.then_some(Refusal::TooLarge));
        !sites.is_empty() && refusal().inspect(|&refusal| self.refuse(program, method, refusal)).is_none()
    }

    fn goes_once_inlined(&self, program: &Program, method: MethodId) -> bool {
        !self.graph.is_dispatched_to(method)
            && !self.inliner.analyses.reachability.has_unseen_callers(method)
            && !program.pins.is_kept(method)
    }

    fn refuse(&self, program: &Program, method: MethodId, refusal: Refusal) {
        self.context.remarks().emit(|| refusal.to_remark(program, method));
    }

    /// A method is inlined everywhere if removing it pays for that, and else only where a copy costs nothing.
    fn plan(&self, program: &Program, bodies: &Bodies, method: MethodId, function: &Function) -> Result<Plan, Refusal> {
        let is_too_deep = self.depths[method] >= MAX_DEPTH;
        if let Some(refusal) = obstacle(program, method, function).or(is_too_deep.then_some(Refusal::TooDeep)) {
            return Err(refusal);
        }
        let (sites, home) = (self.graph.sites_of(method), program[method].holder());
        let mut calling: Vec<MethodId> = sites.iter().map(|site| site.caller).collect();
        calling.sort_unstable_by_key(|&caller| program[caller].holder());
        let callers: Vec<ClassId> = calling.iter().map(|&caller| program[caller].holder()).collect();
        let check = |to: ClassId| -> Result<(ClassId, Vec<Item>), Refusal> {
            let start = calling.partition_point(|&it| program[it].holder() < to);
            let callers = &calling[start..calling.partition_point(|&it| program[it].holder() <= to)];
            check_call(program, self.purity, method, function, callers)?;
            Ok((to, BodyRelocation::new(program, self.inliner.analyses, &self.subtypes, method, to).check(function)?))
        };
        let goes = self.goes_once_inlined(program, method);
        if goes && callers == [home] && self.graph.is_in_order(&sites[0]) {
            // One copy in its own class always pays.
            return Ok(Plan { classes: vec![check(home)?], size: code_size(function).code });
        }
        let sizes = PoolSizes { program, expects_renaming: self.inliner.expects_renaming };
        let pool = |class: ClassId| self.pools[class.index()].get_or_init(|| Pool::of(sizes, bodies, class));
        let cost = Cost::new(sizes, method, function);
        let growth = |same: &[ClassId]| (same[0], cost.growth(pool(same[0]), same[0] == home, same.len()));
        let growths: Vec<(ClassId, i32)> = callers.chunk_by(ClassId::eq).map(growth).collect();
        // Each copy of an `invokedynamic` is linked separately, so a lambda that captures nothing would be one object
        // for each copy.
        let links_once =
            function.prims().any(|(_, prim)| matches!(prim.op, Op::InvokeDynamic(site) if !site.is_string_concat()));
        if links_once && (sites.len() > 1 || !goes) {
            return Err(Refusal::Dynamic);
        }
        let saving = || cost.removal(pool(home), callers.contains(&home));
        let everywhere = if !goes || growths.iter().map(|&(_, growth)| growth).sum::<i32>() > saving() {
            Err(Refusal::TooLarge)
        } else if !sites.iter().all(|site| self.graph.is_in_order(site)) {
            Err(Refusal::Recursive)
        } else {
            growths.iter().map(|&(class, _)| check(class)).collect()
        };
        let classes = everywhere.or_else(|refusal| {
            let is_forced = program.pins.forces_inlining(method);
            let wanted = growths.iter().filter(|&&(_, growth)| is_forced || (cost.is_trivial() && growth <= 0));
            let classes: Vec<(ClassId, Vec<Item>)> = wanted.filter_map(|&(class, _)| check(class).ok()).collect();
            if classes.is_empty() { Err(refusal) } else { Ok(classes) }
        })?;
        Ok(Plan { classes, size: cost.size.code })
    }

    /// What must be widened to inline `callee` into a class, if that is the plan.
    fn planned(&self, callee: MethodId, class: ClassId) -> Option<&Vec<Item>> {
        let classes = &self.plans[callee].classes;
        Some(&classes[classes.binary_search_by_key(&class, |&(class, _)| class).ok()?].1)
    }

    fn take_in_callees(&mut self, program: &mut Program, bodies: &mut Bodies, wave: &[MethodId]) -> bool {
        let has_work = |&caller: &MethodId| {
            self.graph.sites_in(caller).iter().any(|site| self.planned(site.callee, program[caller].holder()).is_some())
        };
        let mut callers: Vec<(MethodId, Box<Function>)> =
            wave.iter().copied().filter(has_work).filter_map(|caller| Some((caller, bodies.take(caller)?))).collect();
        let inlined: Vec<Vec<MethodId>> = callers
            .par_iter_mut()
            .balanced()
            .map(|(caller, function)| self.splice_all(program, bodies, *caller, function))
            .collect();
        for ((caller, _), callees) in callers.iter().zip(&inlined) {
            self.depths[*caller] = callees.iter().map(|&callee| self.depths[callee] + 1).max().unwrap_or(0);
            let class = program[*caller].holder();
            callees
                .iter()
                .filter_map(|&callee| self.planned(callee, class))
                .flatten()
                .for_each(|&item| program.widen(item));
        }
        callers.par_iter_mut().zip(&inlined).balanced().filter(|(_, callees)| !callees.is_empty()).for_each(
            |((caller, function), _)| {
                self.context.run_pipeline(self.inliner.cleanup, program, *caller, function);
            },
        );
        callers.into_iter().for_each(|(caller, function)| bodies.insert(caller, function));
        inlined.iter().any(|callees| !callees.is_empty())
    }

    /// Returns the callees that were inlined.
    fn splice_all(
        &self,
        program: &Program,
        bodies: &Bodies,
        caller: MethodId,
        function: &mut Function,
    ) -> Vec<MethodId> {
        let class = program[caller].holder();
        let mut size = code_size(function).code;
        let mut chosen: FxHashMap<Value, MethodId> = FxHashMap::default();
        let mut callees = Vec::new();
        for site in self.graph.sites_in(caller).iter().filter(|site| self.planned(site.callee, class).is_some()) {
            // The call instruction goes, and usually also the loads of the parameters and the return.
            let growth = self.plans[site.callee].size.saturating_sub(5);
            if growth > 0 && size + growth > MAX_CALLER_SIZE {
                self.refuse(program, site.callee, Refusal::CallerTooLarge);
            } else if self.context.consume_fuel(program[caller].original()) {
                size += growth;
                chosen.insert(site.call, site.callee);
                callees.push(site.callee);
                self.context.remarks().emit(|| {
                    let message = format!("Inlined {} into {}.", program.subject(site.callee), program.subject(caller));
                    Remark::applied(Inliner::NAME, program.subject(site.callee), "INLINED", message)
                });
            }
        }
        // From the back, each splice moves only what has not been moved yet.
        for cont in function.conts().to_vec() {
            for index in (0..function[cont].bindings.len()).rev() {
                if let Binding::LetPrim(call) = function[cont].bindings[index]
                    && let Some(&callee) = chosen.get(&call)
                {
                    let body = bodies.get(callee).expect("a planned callee is in an earlier wave");
                    let index = index + guard_receiver(program, function, (cont, index), callee, body);
                    let first_copied = function.value_count();
                    splice(function, cont, index, body, program[callee].proto().result());
                    if program[callee].holder() != class {
                        dispatch_private_calls(function, first_copied);
                    }
                }
            }
        }
        function.normalize();
        callees
    }
}

/// Inserts the null check and the cast that a call implied for its receiver. Returns how many bindings it added.
fn guard_receiver(
    program: &Program,
    function: &mut Function,
    (cont, index): (Cont, usize),
    callee: MethodId,
    body: &Function,
) -> usize {
    let Binding::LetPrim(call) = function[cont].bindings[index] else { return 0 };
    let Some(prim) = function.as_prim(call).filter(|prim| prim.op.dereferences()).cloned() else { return 0 };
    let (receiver, holder) = (prim.args[0], program[callee].reference().holder);
    let is_typed =
        !matches!(function[receiver].ty, ValueType::Ref(ty) if program.is_assignable(ty, holder) != Some(true));
    let mut guards = vec![function.add_prim(prim.sibling(Op::NullCheck, &[receiver]))];
    if !is_typed && body.use_counts()[body.params()[0]] > 0 {
        guards.insert(0, function.add_prim(prim.sibling(Op::CheckCast(holder), &[receiver])));
        for user in [guards[1], call] {
            function.as_prim_mut(user).expect("both are primitives").args[0] = guards[0];
        }
    }
    function[cont].bindings.insert_many(index, guards.iter().map(|&guard| Binding::LetPrim(guard)));
    guards.len()
}
