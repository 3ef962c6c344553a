//! A function as one graph of values, effects and control, in the manner of V8's TurboFan.
//!
//! A continuation with several ways in is a `Merge` or a `Loop`, with an `EffectPhi` and a `Phi` for each parameter. A
//! primitive with handlers forks into `IfSuccess` and `IfException`. Each link of a chain is a `Catch`, which leads to
//! its handler and to the next link. `End` takes every way out, and a `Terminate` for each loop, since it may be endless.

use jarpress_ir::entity::{EntityRef, EntitySet, SecondaryMap};
use jarpress_ir::{Chain, Cont, ContKind, Def, Function, Prim, Tail, Value, ValueType};
use rustc_hash::FxHashMap;

use crate::listing::{self, catch_type, links};
use crate::sexpr::operations::describe;
use crate::sexpr::words;

/// What a node stands for. It is the same from pass to pass.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Key {
    Start,
    End,
    Value(Value),
    Merge(Cont),
    EffectPhi(Cont),
    Terminate(Cont),
    Tail(Cont),
    Arm(Cont, usize),
    IfSuccess(Value),
    IfException(Value),
    Catch(Chain),
    /// An argument that an edge of broken IR does not pass.
    Missing,
}

pub(crate) struct Node {
    pub(crate) key: Key,
    pub(crate) mnemonic: String,
    /// Empty if there is none.
    pub(crate) parameter: String,
    /// The value, effect and control inputs.
    pub(crate) inputs: [Vec<Key>; 3],
    pub(crate) ty: Option<String>,
}

impl Node {
    /// `Mnemonic[parameter]`.
    pub(crate) fn operator(&self) -> String {
        if self.parameter.is_empty() { self.mnemonic.clone() } else { format!("{}[{}]", self.mnemonic, self.parameter) }
    }
}

#[derive(Default)]
pub(crate) struct Graph {
    /// `End` is the last.
    pub(crate) nodes: Vec<Node>,
    indices: FxHashMap<Key, usize>,
}

impl Graph {
    pub(crate) fn new(function: &Function) -> Self {
        let (graph, ways_in, throwers) = Default::default();
        GraphBuilder { function, graph, ways_in, throwers, ways_out: Vec::new() }.build()
    }

    /// `None` for an input that is missing.
    pub(crate) fn index(&self, key: Key) -> Option<usize> {
        self.indices.get(&key).copied()
    }

    /// The nodes that `End` reaches, each after its inputs unless they form a cycle.
    pub(crate) fn postorder(&self) -> Vec<usize> {
        let inputs = |node: usize| self.nodes[node].inputs.iter().flatten().filter_map(|&key| self.index(key));
        let end = self.nodes.len() - 1;
        let (mut seen, mut order, mut stack) = (vec![false; self.nodes.len()], Vec::new(), vec![(end, inputs(end))]);
        while let Some((node, unvisited)) = stack.last_mut() {
            match unvisited.find(|&input| !std::mem::replace(&mut seen[input], true)) {
                Some(input) => stack.push((input, inputs(input))),
                None => {
                    order.push(*node);
                    stack.pop();
                }
            }
        }
        order
    }
}

/// An edge into a continuation, or the state inside one.
#[derive(Clone)]
struct Flow {
    args: Vec<Key>,
    effect: Key,
    control: Key,
}

impl Flow {
    fn from(node: Key) -> Self {
        Self { args: Vec::new(), effect: node, control: node }
    }

    fn inputs(&self, values: &[Value]) -> [Vec<Key>; 3] {
        [keys(values), vec![self.effect], vec![self.control]]
    }
}

fn keys(values: &[Value]) -> Vec<Key> {
    values.iter().copied().map(Key::Value).collect()
}

struct GraphBuilder<'a> {
    function: &'a Function,
    graph: Graph,
    ways_in: SecondaryMap<Cont, Vec<Flow>>,
    throwers: SecondaryMap<Chain, Vec<Key>>,
    ways_out: Vec<Key>,
}

impl GraphBuilder<'_> {
    fn build(mut self) -> Graph {
        let function = self.function;
        let blocks = listing::blocks(function);
        let mut loops = EntitySet::new();
        for (rank, block) in blocks.iter().enumerate() {
            block
                .exits
                .iter()
                .filter(|exit| exit.target <= rank)
                .for_each(|exit| _ = loops.insert(blocks[exit.target].cont));
        }

        self.add(Key::Start, "Start", "", Default::default());
        for (index, &param) in function.params().iter().enumerate() {
            self.add(Key::Value(param), "Parameter", index, [vec![], vec![], vec![Key::Start]]);
        }
        let mut merges = Vec::new();
        for cont in blocks.iter().map(|block| block.cont) {
            let is_plain = function[cont].kind == ContKind::Join && function[cont].params.is_empty();
            let mut flow = match &self.ways_in[cont][..] {
                _ if cont == function.entry() => Flow::from(Key::Start),
                [only] if is_plain && !loops.contains(cont) => only.clone(),
                _ => {
                    merges.push(cont);
                    Flow { args: Vec::new(), effect: Key::EffectPhi(cont), control: Key::Merge(cont) }
                }
            };
            function.prims_of(cont).for_each(|(value, prim)| self.prim(value, prim, &mut flow));
            self.tail(cont, flow);
        }
        self.catches();
        merges.into_iter().for_each(|cont| self.merge(cont, loops.contains(cont)));
        self.constants();
        let ways_out = std::mem::take(&mut self.ways_out);
        self.add(Key::End, "End", "", [vec![], vec![], ways_out]);
        self.graph
    }

    fn add(&mut self, key: Key, mnemonic: &str, parameter: impl ToString, inputs: [Vec<Key>; 3]) {
        let ty = if let Key::Value(value) = key { self.function[value].ty } else { ValueType::Void };
        let ty = (ty != ValueType::Void).then(|| words::value_type(ty).to_string());
        self.graph.indices.insert(key, self.graph.nodes.len());
        self.graph.nodes.push(Node {
            key,
            mnemonic: mnemonic.to_owned(),
            parameter: parameter.to_string(),
            inputs,
            ty,
        });
    }

    fn prim(&mut self, value: Value, prim: &Prim, flow: &mut Flow) {
        let (key, text) = (Key::Value(value), describe(prim.op));
        let (mnemonic, parameter) = text.split_once(' ').unwrap_or((&text, ""));
        if self.function.effects(prim).is_empty() && prim.handlers.is_none() {
            return self.add(key, mnemonic, parameter, [keys(&prim.args), vec![], vec![]]);
        }
        self.add(key, mnemonic, parameter, flow.inputs(&prim.args));
        flow.effect = key;
        if prim.handlers.is_some() {
            self.add(Key::IfException(value), "IfException", "", Flow::from(key).inputs(&[]));
            self.throw(Key::IfException(value), prim.handlers.expand());
            self.add(Key::IfSuccess(value), "IfSuccess", "", [vec![], vec![], vec![key]]);
            flow.control = Key::IfSuccess(value);
        }
    }

    fn tail(&mut self, cont: Cont, flow: Flow) {
        let (key, tail) = (Key::Tail(cont), &self.function[cont].tail);
        let test = || [keys(tail.operands()), vec![], vec![flow.control]];
        let arms: Vec<(&str, String)> = match tail {
            Tail::InvokeContinuation(jump) if jump.target != self.function.return_cont() => {
                return self.enter(jump.target, Flow { args: keys(&jump.args), ..flow });
            }
            Tail::InvokeContinuation(_) => return self.leave(cont, "Return", &flow),
            Tail::Throw { .. } => return self.leave(cont, "Throw", &flow),
            Tail::Unreachable => return self.leave(cont, "Unreachable", &flow),
            Tail::Branch(branch) => {
                self.add(key, "Branch", format_args!("{:?}", branch.condition), test());
                vec![("IfTrue", String::new()), ("IfFalse", String::new())]
            }
            Tail::Switch(switch) => {
                self.add(key, "Switch", "", test());
                let cases = switch.cases.iter().map(|(key, _)| ("IfValue", key.to_string()));
                cases.chain([("IfDefault", String::new())]).collect()
            }
        };
        for (index, ((mnemonic, parameter), target)) in arms.into_iter().zip(tail.targets()).enumerate() {
            self.add(Key::Arm(cont, index), mnemonic, parameter, [vec![], vec![], vec![key]]);
            self.enter(target, Flow { args: Vec::new(), effect: flow.effect, control: Key::Arm(cont, index) });
        }
    }

    fn enter(&mut self, target: Cont, flow: Flow) {
        if target.index() < self.function.cont_count() && self.function[target].kind != ContKind::Return {
            self.ways_in[target].push(flow);
        } else {
            self.ways_out.push(flow.control);
        }
    }

    fn leave(&mut self, cont: Cont, mnemonic: &str, flow: &Flow) {
        let tail = &self.function[cont].tail;
        self.add(Key::Tail(cont), mnemonic, "", flow.inputs(tail.operands()));
        self.throw(Key::Tail(cont), tail.handlers());
    }

    /// Leads `thrower` to the chain, or out of the function.
    fn throw(&mut self, mut thrower: Key, handlers: Option<Chain>) {
        let mut chains = links(self.function, handlers).peekable();
        if chains.peek().is_none() {
            self.ways_out.push(thrower);
        }
        for chain in chains {
            self.throwers[chain].push(thrower);
            if self.throwers[chain].len() > 1 {
                break;
            }
            thrower = Key::Catch(chain);
        }
    }

    fn catches(&mut self) {
        let throwers = std::mem::take(&mut self.throwers);
        for (chain, throwers) in throwers.iter().filter(|(_, throwers)| !throwers.is_empty()) {
            let (key, jump) = (Key::Catch(chain), &self.function[chain].jump);
            self.add(key, "Catch", catch_type(self.function, chain), [vec![], vec![], throwers.clone()]);
            self.enter(jump.target, Flow { args: [vec![key], keys(&jump.args)].concat(), ..Flow::from(key) });
        }
    }

    fn merge(&mut self, cont: Cont, is_loop: bool) {
        let (flows, merge) = (std::mem::take(&mut self.ways_in[cont]), Key::Merge(cont));
        let each = |part: &dyn Fn(&Flow) -> Key| flows.iter().map(part).collect();
        self.add(merge, if is_loop { "Loop" } else { "Merge" }, "", [vec![], vec![], each(&|flow| flow.control)]);
        self.add(Key::EffectPhi(cont), "EffectPhi", "", [vec![], each(&|flow| flow.effect), vec![merge]]);
        for (index, &param) in self.function[cont].params.iter().enumerate() {
            let args = each(&|flow| flow.args.get(index).copied().unwrap_or(Key::Missing));
            self.add(Key::Value(param), "Phi", "", [args, vec![], vec![merge]]);
        }
        if is_loop {
            self.add(Key::Terminate(cont), "Terminate", "", [vec![], vec![Key::EffectPhi(cont)], vec![merge]]);
            self.ways_out.push(Key::Terminate(cont));
        }
    }

    fn constants(&mut self) {
        let used: Vec<Key> = self.graph.nodes.iter().flat_map(|node| node.inputs[0].iter().copied()).collect();
        for key in used {
            if let Key::Value(value) = key
                && let Some(Def::Literal(literal)) = listing::definition(self.function, value)
                && self.graph.index(key).is_none()
            {
                self.add(key, "Constant", words::literal(*literal), Default::default());
            }
        }
    }
}
