//! Builds functions from S-expressions.

use std::sync::Arc;

use jarpress_diagnostics::{Diagnostic, Source};
use jarpress_ir::entity::packed_option::PackedOption;
use jarpress_ir::{
    Branch, Chain, Cont, ContKind, Function, Handler, Jump, Node, Position, PositionData, Prim, Switch, Tail, Value,
    ValueType, Values, Variable, VariableData, check,
};
use jarpress_names::DynamicConstant;
use rustc_hash::FxHashMap;

use super::operations::{
    condition, read_dynamic, read_literal, read_method, read_op, read_reference_type, read_type, read_value_type,
};
use super::reader::{Item, Items, Parsed, Tree};
use super::{VERSION, words};

/// The functions of a text, with their names. Each has passed the integrity checker, and is in normal form.
///
/// A text without a version marker is of version 1.
pub fn parse(source: &Arc<Source>) -> Result<Vec<(String, Function)>, Diagnostic> {
    const WHAT: &str = "`(Function …)` or `(Version …)`";
    let tree = Tree::read(source)?;
    let mut functions = Vec::new();
    for item in tree.items() {
        match item.form(WHAT)? {
            ("Version", mut items) => {
                let version: u32 = items.word_as("a version number", |word| word.parse().ok())?;
                if !(1..=VERSION).contains(&version) {
                    return Err(item.error(format!("this jarpress reads text IR up to version {VERSION}")));
                }
                items.end()?;
            }
            ("Function", mut items) => {
                let name = items.name("the function's name")?.to_string();
                functions.push((name, Parser::function(item, items)?));
            }
            _ => return Err(item.expected(WHAT)),
        }
    }
    Ok(functions)
}

/// The nodes of one kind, by the names that the text gives them. A name is unique in its function.
struct Names<'t, T> {
    kind: &'static str,
    nodes: FxHashMap<&'t str, T>,
}

impl<'t, T: Copy> Names<'t, T> {
    fn new(kind: &'static str) -> Self {
        Self { kind, nodes: FxHashMap::default() }
    }

    fn define(&mut self, name: Item<'t>, node: T) -> Parsed<()> {
        let word = name.as_word().filter(|&word| !words::is_number(word) && word != words::NULL);
        let word = word.ok_or_else(|| name.expected(&format!("a name for the {}", self.kind)))?;
        match self.nodes.insert(word, node) {
            Some(_) => Err(name.error(format!("there already is a {} `{word}`", self.kind))),
            None => Ok(()),
        }
    }

    fn get(&self, name: Item<'t>) -> Parsed<T> {
        let word = name.as_word().ok_or_else(|| name.expected(&format!("a {}", self.kind)))?;
        self.nodes.get(word).copied().ok_or_else(|| name.error(format!("no {} `{word}` is declared above", self.kind)))
    }

    fn read(&self, items: &mut Items<'t>) -> Parsed<T> {
        self.get(items.item(&format!("a {}", self.kind))?)
    }

    /// Reads `(keyword name)`, if that comes next.
    fn read_optional(&self, keyword: &str, items: &mut Items<'t>) -> Parsed<Option<T>> {
        let Some(mut items) = items.optional(keyword) else { return Ok(None) };
        let node = self.read(&mut items)?;
        items.end().map(|()| Some(node))
    }
}

/// A value's name, with what the text says about the value.
struct Binder<'t> {
    name: Item<'t>,
    ty: Option<ValueType>,
    variable: Option<VariableData>,
}

impl<'t> Binder<'t> {
    fn read(item: Item<'t>) -> Parsed<Self> {
        let Some(mut items) = item.as_list() else { return Ok(Self { name: item, ty: None, variable: None }) };
        let mut binder = Self { name: items.item("a name")?, ty: Some(read_value_type(&mut items)?), variable: None };
        if let Some(mut items) = items.optional("Variable") {
            let (name, ty) = (items.name("the variable's name")?, read_type(items.item("a type")?)?);
            let signature = items.next().map(|item| item.name("a generic signature")).transpose()?;
            binder.variable = Some(VariableData { name, ty, signature });
            items.end()?;
        }
        items.end().map(|()| binder)
    }
}

struct Parser<'t> {
    function: Function,
    values: Names<'t, Value>,
    conts: Names<'t, Cont>,
    chains: Names<'t, Chain>,
    positions: Names<'t, Position>,
    constants: Names<'t, DynamicConstant>,
    variables: FxHashMap<VariableData, Variable>,
    /// Where each node stands, for the integrity checker's errors.
    places: Vec<(Node, Item<'t>)>,
    /// The bodies that are not yet read to their end, the innermost last.
    bodies: Vec<(Cont, Items<'t>)>,
}

impl<'t> Parser<'t> {
    fn function(whole: Item<'t>, mut items: Items<'t>) -> Parsed<Function> {
        let params = items.list("a list of parameters")?;
        let mut parser = Self {
            function: Function::new(&[], read_value_type(&mut items)?),
            values: Names::new("value"),
            conts: Names::new("continuation"),
            chains: Names::new("chain"),
            positions: Names::new("position"),
            constants: Names::new("dynamic constant"),
            variables: FxHashMap::default(),
            places: Vec::new(),
            bodies: Vec::new(),
        };
        parser.conts.nodes.insert("return", parser.function.return_cont());
        parser.params(parser.function.entry(), params)?;
        parser.bodies.push((parser.function.entry(), items));
        while let Some((cont, items)) = parser.bodies.pop() {
            parser.statement(cont, items)?;
        }
        if let Err(error) = check(&parser.function) {
            let place = parser.places.iter().find(|&&(node, _)| node == error.node);
            return Err(place.map_or(whole, |&(_, item)| item).error(error.message));
        }
        parser.function.normalize();
        Ok(parser.function)
    }

    fn params(&mut self, cont: Cont, params: Items<'t>) -> Parsed<()> {
        for item in params {
            let binder = Binder::read(item)?;
            let ty = binder.ty.ok_or_else(|| item.expected("a parameter with its type, such as `(x int)`"))?;
            let param = self.function.add_param(cont, ty);
            self.bind(param, binder, item)?;
        }
        Ok(())
    }

    fn bind(&mut self, value: Value, binder: Binder<'t>, place: Item<'t>) -> Parsed<()> {
        let variable =
            binder.variable.map(|data| *self.variables.entry(data).or_insert_with(|| self.function.add_variable(data)));
        let data = &mut self.function[value];
        (data.ty, data.variable) = (binder.ty.unwrap_or(data.ty), variable.into());
        self.places.push((Node::Value(value), place));
        self.values.define(binder.name, value)
    }

    /// Reads the next statement of a body, and schedules the rest.
    fn statement(&mut self, cont: Cont, mut body: Items<'t>) -> Parsed<()> {
        let item = body.item("a tail, such as `(InvokeContinuation return)`,")?;
        let (keyword, mut items) = item.form("a binding or a tail")?;
        match keyword {
            "LetPrim" => self.prim(cont, item, &mut items)?,
            "Chain" => self.chain(&mut items)?,
            "Position" => self.position(&mut items)?,
            "Dynamic" => {
                let name = items.item("a name")?;
                let constant = read_dynamic(&mut items, &|name| self.constants.nodes.get(name).copied())?;
                self.constants.define(name, constant)?;
            }
            "LetCont" => {
                self.bodies.push((cont, body));
                return self.group(cont, items);
            }
            _ => {
                self.function[cont].tail = self.tail(keyword, item, &mut items)?;
                self.function[cont].tail_position = self.at(&mut items)?;
                self.places.push((Node::Tail(cont), item));
                items.end()?;
                return body.next().map_or(Ok(()), |extra| Err(extra.error("nothing can follow the tail of a body")));
            }
        }
        self.bodies.push((cont, body));
        items.end()
    }

    fn group(&mut self, owner: Cont, items: Items<'t>) -> Parsed<()> {
        const WHAT: &str = "`(Join …)` or `(Handler …)`";
        let (mut members, first_body) = (Vec::new(), self.bodies.len());
        for item in items {
            let (kind, mut items) = match item.form(WHAT)? {
                ("Join", items) => (ContKind::Join, items),
                ("Handler", items) => (ContKind::Handler, items),
                _ => return Err(item.expected(WHAT)),
            };
            let cont = self.function.add_cont(kind, &[]);
            self.conts.define(items.item("a name")?, cont)?;
            self.params(cont, items.list("a list of parameters")?)?;
            self.places.push((Node::Cont(cont), item));
            self.bodies.push((cont, items));
            members.push(cont);
        }
        self.bodies[first_body..].reverse();
        self.function.push_group(owner, &members);
        Ok(())
    }

    fn prim(&mut self, cont: Cont, place: Item<'t>, items: &mut Items<'t>) -> Parsed<()> {
        let binder = Binder::read(items.item("a name")?)?;
        let mut application = items.list("an operation with its operands")?;
        let op = read_op(&mut application, &|name| self.constants.nodes.get(name).copied())?;
        let args = self.operands(&mut application)?;
        application.end()?;
        let prim = Prim { op, args, handlers: self.catch(items)?, position: self.at(items)? };
        let value = self.function.push_prim(cont, prim);
        self.bind(value, binder, place)
    }

    fn tail(&mut self, keyword: &str, whole: Item<'t>, items: &mut Items<'t>) -> Parsed<Tail> {
        Ok(match keyword {
            "InvokeContinuation" => Tail::InvokeContinuation(self.jump(items)?),
            "Branch" => Tail::Branch(Branch {
                condition: items.word_as("`Eq`, `Ne`, `Lt`, `Ge`, `Gt` or `Le`", condition)?,
                operands: [self.operand(items)?, self.operand(items)?],
                arms: [self.conts.read(items)?, self.conts.read(items)?],
            }),
            "Switch" => {
                let (key, mut cases) = (self.operand(items)?, Vec::new());
                loop {
                    let item = items.item("the default continuation")?;
                    let Some(mut case) = item.as_list() else {
                        break Tail::Switch(Box::new(Switch { key, cases, default: self.conts.get(item)? }));
                    };
                    cases.push((case.word_as("an `int`", |word| word.parse().ok())?, self.conts.read(&mut case)?));
                    case.end()?;
                }
            }
            "Throw" => Tail::Throw { exception: self.operand(items)?, handlers: self.catch(items)? },
            "Unreachable" => Tail::Unreachable,
            _ => return Err(whole.error(format!("there is no binding or tail `{keyword}`"))),
        })
    }

    fn chain(&mut self, items: &mut Items<'t>) -> Parsed<()> {
        let name = items.item("a name")?;
        let catch = if items.clone().next().and_then(Item::as_word) == Some(words::ANY) {
            items.next();
            None
        } else {
            Some(read_reference_type(items)?)
        };
        let handler = Handler { catch, jump: self.jump(items)?, next: self.catch(items)? };
        self.chains.define(name, self.function.add_chain(handler))
    }

    fn position(&mut self, items: &mut Items<'t>) -> Parsed<()> {
        let (name, method) = (items.item("a name")?, read_method(items)?);
        let line = items.word_as("a line number", |word| word.parse().ok())?;
        let position = PositionData { method, line, caller: self.at(items)? };
        self.positions.define(name, self.function.add_position(position))
    }

    fn catch(&self, items: &mut Items<'t>) -> Parsed<PackedOption<Chain>> {
        self.chains.read_optional("Catch", items).map(PackedOption::from)
    }

    fn at(&self, items: &mut Items<'t>) -> Parsed<PackedOption<Position>> {
        self.positions.read_optional("At", items).map(PackedOption::from)
    }

    fn jump(&mut self, items: &mut Items<'t>) -> Parsed<Jump> {
        Ok(Jump { target: self.conts.read(items)?, args: self.operands(items)? })
    }

    /// Reads operands up to the next list.
    fn operands(&mut self, items: &mut Items<'t>) -> Parsed<Values> {
        let mut operands = Values::new();
        while items.clone().next().is_some_and(|item| item.as_list().is_none()) {
            operands.push(self.operand(items)?);
        }
        Ok(operands)
    }

    fn operand(&mut self, items: &mut Items<'t>) -> Parsed<Value> {
        let item = items.item("an operand")?;
        read_literal(item)?.map_or_else(|| self.values.get(item), |literal| Ok(self.function.literal(literal)))
    }
}
