//! A function as blocks of lines, for the formats that show its control-flow graph.
//!
//! Nodes are called by their handles, which passes keep. The blocks are found anew from the entry, so the function
//! need not be in normal form.

use std::fmt::{self, Display, Formatter};
use std::mem::{Discriminant, discriminant};

use jarpress_ir::entity::{EntityRef, EntitySet};
use jarpress_ir::{Chain, Cont, Def, Function, Groups, Jump, Op, Tail, Value, ValueType};

use crate::sexpr::operations::describe;
use crate::sexpr::words;

/// A continuation that control can reach.
pub(crate) struct Block {
    pub(crate) cont: Cont,
    /// Its name and parameters, its primitives with the chains that they are the first to name, and its tail.
    pub(crate) lines: Vec<Line>,
    pub(crate) exits: Vec<Exit>,
}

/// An edge of the control-flow graph.
pub(crate) struct Exit {
    /// The index of the block that it enters.
    pub(crate) target: usize,
    pub(crate) label: String,
    pub(crate) is_exceptional: bool,
}

#[derive(Default)]
pub(crate) struct Line {
    pub(crate) words: Vec<Word>,
    /// The primitive that it shows, with its kind of operation.
    pub(crate) prim: Option<(Value, Discriminant<Op>)>,
}

pub(crate) enum Word {
    Text(String),
    Definition(Value),
    Use(Value),
    Cont(Cont),
}

impl Display for Word {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => text.fmt(f),
            Self::Definition(value) | Self::Use(value) => value.fmt(f),
            Self::Cont(cont) => cont.fmt(f),
        }
    }
}

impl Display for Line {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.words.iter().try_for_each(|word| word.fmt(f))
    }
}

impl Line {
    fn text(&mut self, text: impl Display) {
        self.words.push(Word::Text(text.to_string()));
    }

    fn definition(&mut self, function: &Function, value: Value) {
        self.words.push(Word::Definition(value));
        self.text(format_args!(": {}", words::value_type(function[value].ty)));
    }

    fn operands(&mut self, function: &Function, values: &[Value]) {
        for &value in values {
            self.text(' ');
            match definition(function, value) {
                Some(Def::Literal(literal)) => self.text(words::literal(*literal)),
                Some(Def::Param(_) | Def::Prim(_)) => self.words.push(Word::Use(value)),
                Some(Def::Alias(_)) => self.text(format_args!("(Replaced {value})")),
                Some(Def::Removed) | None => self.text(format_args!("(Removed {value})")),
            }
        }
    }

    fn target(&mut self, function: &Function, cont: Cont) {
        self.text(' ');
        if cont == function.return_cont() { self.text("return") } else { self.words.push(Word::Cont(cont)) }
    }

    fn jump(&mut self, function: &Function, jump: &Jump) {
        self.target(function, jump.target);
        self.operands(function, &jump.args);
    }

    fn handlers(&mut self, chain: Option<Chain>) {
        chain.iter().for_each(|chain| self.text(format_args!(" catch {chain}")));
    }
}

/// `None` if the function has no such value.
pub(crate) fn definition(function: &Function, value: Value) -> Option<&Def> {
    (value.index() < function.value_count()).then(|| &function[value].def)
}

/// The chain and its tails. It ends even if they form a cycle.
pub(crate) fn links(function: &Function, chain: Option<Chain>) -> impl Iterator<Item = Chain> {
    let exists = |chain: &Chain| chain.index() < function.chain_count();
    let next = move |&chain: &Chain| function[chain].next.expand().filter(exists);
    std::iter::successors(chain.filter(exists), next).take(function.chain_count())
}

pub(crate) fn catch_type(function: &Function, chain: Chain) -> String {
    function[chain].catch.map_or(words::ANY.to_owned(), |class| words::ty(class).to_string())
}

/// The blocks in reverse postorder.
pub(crate) fn blocks(function: &Function) -> Vec<Block> {
    let conts = (0..function.cont_count()).map(Cont::new);
    let mut exits: Vec<Vec<Exit>> = conts.map(|cont| exits(function, cont)).collect();
    let edges = exits
        .iter()
        .enumerate()
        .flat_map(|(from, exits)| exits.iter().map(move |exit| (from as u32, exit.target as u32)));
    let order = Groups::new(exits.len(), edges).reverse_postorder(function.entry().as_u32());
    let mut ranks = vec![0; exits.len()];
    order.iter().enumerate().for_each(|(rank, &cont)| ranks[cont as usize] = rank);

    let mut declared = EntitySet::new();
    let block = |cont: Cont| {
        let mut exits = std::mem::take(&mut exits[cont.index()]);
        exits.iter_mut().for_each(|exit| exit.target = ranks[exit.target]);
        Block { cont, lines: lines(function, cont, &mut declared), exits }
    };
    order.into_iter().map(Cont::from_u32).map(block).collect()
}

/// The targets are still indices of continuations.
fn exits(function: &Function, cont: Cont) -> Vec<Exit> {
    let tail = &function[cont].tail;
    let labels: Vec<String> = match tail {
        Tail::Branch(_) => vec!["true".into(), "false".into()],
        Tail::Switch(switch) => switch.cases.iter().map(|(key, _)| key.to_string()).chain(["default".into()]).collect(),
        Tail::InvokeContinuation(_) | Tail::Throw { .. } | Tail::Unreachable => vec![String::new()],
    };
    let exit = |target: Cont, label, is_exceptional| Exit { target: target.index(), label, is_exceptional };
    let mut exits: Vec<Exit> = tail.targets().zip(labels).map(|(target, label)| exit(target, label, false)).collect();
    let mut seen = EntitySet::new();
    for head in function.chains_named_by(cont) {
        let unseen = links(function, Some(head)).take_while(|&chain| seen.insert(chain));
        exits.extend(unseen.map(|chain| exit(function[chain].jump.target, catch_type(function, chain), true)));
    }
    exits.retain(|exit| exit.target < function.cont_count() && exit.target != function.return_cont().index());
    exits
}

fn lines(function: &Function, cont: Cont, declared: &mut EntitySet<Chain>) -> Vec<Line> {
    let mut header = Line { words: vec![Word::Cont(cont)], prim: None };
    header.text('(');
    for (index, &param) in function[cont].params.iter().enumerate() {
        header.text(if index == 0 { "" } else { ", " });
        header.definition(function, param);
    }
    header.text(')');

    let mut lines = vec![header];
    let mut push = |mut line: Line, handlers: Option<Chain>| {
        let undeclared = links(function, handlers).take_while(|&chain| declared.insert(chain));
        lines.extend(undeclared.map(|chain| chain_line(function, chain)));
        line.handlers(handlers);
        lines.push(line);
    };
    for (value, prim) in function.prims_of(cont) {
        let mut line = Line { prim: Some((value, discriminant(&prim.op))), ..Line::default() };
        if function[value].ty != ValueType::Void {
            line.definition(function, value);
            line.text(" = ");
        }
        line.text(describe(prim.op));
        line.operands(function, &prim.args);
        push(line, prim.handlers.expand());
    }
    push(tail_line(function, &function[cont].tail), function[cont].tail.handlers());
    lines
}

fn chain_line(function: &Function, chain: Chain) -> Line {
    let mut line = Line::default();
    line.text(format_args!("{chain} = Chain {}", catch_type(function, chain)));
    line.jump(function, &function[chain].jump);
    line.handlers(function[chain].next.expand());
    line
}

fn tail_line(function: &Function, tail: &Tail) -> Line {
    let mut line = Line::default();
    match tail {
        Tail::InvokeContinuation(jump) => {
            line.text("InvokeContinuation");
            line.jump(function, jump);
        }
        Tail::Branch(branch) => {
            line.text(format_args!("Branch {:?}", branch.condition));
            line.operands(function, &branch.operands);
            branch.arms.iter().for_each(|&arm| line.target(function, arm));
        }
        Tail::Switch(switch) => {
            line.text("Switch");
            line.operands(function, &[switch.key]);
            for &(key, target) in &switch.cases {
                line.text(format_args!(" {key}:"));
                line.target(function, target);
            }
            line.text(" default:");
            line.target(function, switch.default);
        }
        Tail::Throw { exception, .. } => {
            line.text("Throw");
            line.operands(function, &[*exception]);
        }
        Tail::Unreachable => line.text("Unreachable"),
    }
    line
}
