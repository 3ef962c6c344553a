//! A function's arenas, and the operations that add to them and edit them.

use std::ops::{Index, IndexMut};

use cranelift_entity::{EntityList, ListPool, PrimaryMap};
use rustc_hash::FxHashMap;

use crate::{
    Binding, Bindings, Chain, Cont, ContData, ContKind, Def, Handler, Literal, Position, PositionData, Prim, Tail,
    Value, ValueData, ValueType, Values, Variable, VariableData,
};

/// The body of one method. Index it with a handle to get the node.
///
/// The arenas never shrink, so a handle stays valid when its node drops out of the function.
#[derive(Clone, Debug)]
pub struct Function {
    pub(crate) values: PrimaryMap<Value, ValueData>,
    pub(crate) conts: PrimaryMap<Cont, ContData>,
    pub(crate) chains: PrimaryMap<Chain, Handler>,
    pub(crate) groups: ListPool<Cont>,
    pub(crate) cont_order: Vec<Cont>,
    pub(crate) chain_order: Vec<Chain>,
    positions: PrimaryMap<Position, PositionData>,
    variables: PrimaryMap<Variable, VariableData>,
    literals: FxHashMap<Literal, Value>,
}

impl Function {
    /// A function with these parameters, a receiver first, whose body is `Unreachable`.
    pub fn new(params: &[ValueType], result: ValueType) -> Self {
        let mut function = Self {
            values: PrimaryMap::new(),
            conts: PrimaryMap::new(),
            chains: PrimaryMap::new(),
            groups: ListPool::new(),
            cont_order: Vec::new(),
            chain_order: Vec::new(),
            positions: PrimaryMap::new(),
            variables: PrimaryMap::new(),
            literals: FxHashMap::default(),
        };
        let entry = function.add_cont(ContKind::Entry, params);
        function
            .add_cont(ContKind::Return, if result == ValueType::Void { &[] } else { std::slice::from_ref(&result) });
        function.cont_order.push(entry);
        function
    }

    /// The continuation at the root of the tree.
    pub fn entry(&self) -> Cont {
        Cont::from_u32(0)
    }

    /// The continuation that a return jumps to. It is in scope everywhere.
    pub fn return_cont(&self) -> Cont {
        Cont::from_u32(1)
    }

    /// The function's parameters, a receiver first.
    pub fn params(&self) -> &[Value] {
        &self[self.entry()].params
    }

    /// The type of the function's result.
    pub fn result_type(&self) -> ValueType {
        self[self.return_cont()].params.first().map_or(ValueType::Void, |&result| self[result].ty)
    }

    /// The continuations that had a body at the last [`normalize`](Self::normalize), in reverse postorder.
    pub fn conts(&self) -> &[Cont] {
        &self.cont_order
    }

    /// The chains that were in use at the last [`normalize`](Self::normalize), tails of other chains included.
    pub fn chains(&self) -> &[Chain] {
        &self.chain_order
    }

    /// The continuations that a `LetCont` declares.
    pub fn group(&self, group: EntityList<Cont>) -> &[Cont] {
        group.as_slice(&self.groups)
    }

    /// One more than the highest index of a [`Value`], for sizing a table.
    pub fn value_count(&self) -> usize {
        self.values.len()
    }

    /// One more than the highest index of a [`Cont`], for sizing a table.
    pub fn cont_count(&self) -> usize {
        self.conts.len()
    }

    /// One more than the highest index of a [`Chain`], for sizing a table.
    pub fn chain_count(&self) -> usize {
        self.chains.len()
    }

    /// The primitive that computes `value`, if one does.
    pub fn as_prim(&self, value: Value) -> Option<&Prim> {
        if let Def::Prim(prim) = &self[value].def { Some(prim) } else { None }
    }

    /// The primitive that computes `value`, if one does.
    pub fn as_prim_mut(&mut self, value: Value) -> Option<&mut Prim> {
        if let Def::Prim(prim) = &mut self[value].def { Some(prim) } else { None }
    }

    /// The literal that `value` is, or was replaced by.
    pub fn as_literal(&self, value: Value) -> Option<Literal> {
        if let Def::Literal(literal) = self[self.resolve(value)].def { Some(literal) } else { None }
    }

    /// The value of a literal.
    pub fn literal(&mut self, literal: Literal) -> Value {
        let data = || ValueData { ty: literal.ty(), def: Def::Literal(literal), variable: None.into() };
        *self.literals.entry(literal).or_insert_with(|| self.values.push(data()))
    }

    /// A continuation whose body is `Unreachable`. It joins the tree once something names it.
    pub fn add_cont(&mut self, kind: ContKind, params: &[ValueType]) -> Cont {
        let (tail, tail_position) = (Tail::Unreachable, None.into());
        let cont =
            self.conts.push(ContData { kind, params: Values::new(), bindings: Bindings::new(), tail, tail_position });
        for &ty in params {
            self.add_param(cont, ty);
        }
        cont
    }

    /// Appends a parameter. The caller adds its argument to every edge.
    pub fn add_param(&mut self, cont: Cont, ty: ValueType) -> Value {
        let param = self.values.push(ValueData { ty, def: Def::Param(cont), variable: None.into() });
        self[cont].params.push(param);
        param
    }

    /// A primitive that the caller goes on to bind with a `LetPrim`.
    pub fn add_prim(&mut self, prim: Prim) -> Value {
        let ty = prim.op.result_type(prim.args.first().map(|&arg| self[arg].ty));
        self.values.push(ValueData { ty, def: Def::Prim(prim), variable: None.into() })
    }

    /// Binds a primitive at the end of a body.
    pub fn push_prim(&mut self, cont: Cont, prim: Prim) -> Value {
        let value = self.add_prim(prim);
        self[cont].bindings.push(Binding::LetPrim(value));
        value
    }

    /// Binds continuations at the end of a body. Only a parser needs this: `normalize` binds them by itself.
    pub fn push_group(&mut self, cont: Cont, group: &[Cont]) {
        let group = EntityList::from_slice(group, &mut self.groups);
        self[cont].bindings.push(Binding::LetCont(group));
    }

    /// The chain that starts with `handler`.
    pub fn add_chain(&mut self, handler: Handler) -> Chain {
        self.chains.push(handler)
    }

    /// Records a source position.
    pub fn add_position(&mut self, position: PositionData) -> Position {
        self.positions.push(position)
    }

    /// Records a source variable.
    pub fn add_variable(&mut self, variable: VariableData) -> Variable {
        self.variables.push(variable)
    }

    /// Makes every use of `old` a use of `new`, and deletes `old`'s primitive if it has one. A parameter stays in
    /// its list, unused.
    pub fn replace(&mut self, old: Value, new: Value) {
        let new = self.resolve(new);
        assert_ne!(old, new, "a value cannot replace itself");
        if self[new].variable.is_none() && !matches!(self[new].def, Def::Literal(_)) {
            self[new].variable = self[old].variable;
        }
        self[old].def = Def::Alias(new);
    }

    /// Makes every use of `old` a use of `new`, but keeps the primitive or the parameter, under the fresh value that
    /// is returned. For a primitive, the caller puts that value in its `LetPrim`.
    pub fn replace_uses(&mut self, old: Value, new: Value) -> Value {
        let fresh = self.values.push(self[old].clone());
        if let Def::Param(cont) = self[old].def {
            self[cont].params.iter_mut().filter(|param| **param == old).for_each(|param| *param = fresh);
        }
        self.replace(old, new);
        fresh
    }

    /// Deletes a primitive that nothing uses, or will use once the function is normalized.
    pub fn remove(&mut self, prim: Value) {
        self[prim].def = Def::Removed;
    }

    /// What `value` was replaced by, or else `value`.
    pub fn resolve(&self, mut value: Value) -> Value {
        while let Def::Alias(replacement) = self[value].def {
            value = replacement;
        }
        value
    }

    /// Moves the bindings from `at` on, and the tail, to a new join, and leaves `cont` ending in `Unreachable`.
    pub fn split(&mut self, cont: Cont, at: usize) -> Cont {
        let rest = self.add_cont(ContKind::Join, &[]);
        self[rest].bindings = self[cont].bindings.drain(at..).collect();
        self[rest].tail = std::mem::replace(&mut self[cont].tail, Tail::Unreachable);
        self[rest].tail_position = self[cont].tail_position;
        rest
    }

    /// Every value in the arena, whether or not it is still part of the function.
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut ValueData> {
        self.values.values_mut()
    }

    /// Every handler in the arena, whether or not it is still part of the function.
    pub fn handlers_mut(&mut self) -> impl Iterator<Item = &mut Handler> {
        self.chains.values_mut()
    }

    /// Every source variable.
    pub fn variables_mut(&mut self) -> impl Iterator<Item = &mut VariableData> {
        self.variables.values_mut()
    }

    /// Every source position. A caller comes before the positions that name it.
    pub fn positions(&self) -> impl Iterator<Item = (Position, &PositionData)> {
        self.positions.iter()
    }

    /// Gives back the arenas' spare capacity, before the function is stored for long.
    pub fn shrink_to_fit(&mut self) {
        self.values.shrink_to_fit();
        self.conts.shrink_to_fit();
        self.chains.shrink_to_fit();
        self.positions.shrink_to_fit();
    }
}

macro_rules! index_by {
    ($($handle:ty => $arena:ident: $node:ty,)*) => {$(
        impl Index<$handle> for Function {
            type Output = $node;

            fn index(&self, handle: $handle) -> &$node {
                &self.$arena[handle]
            }
        }

        impl IndexMut<$handle> for Function {
            fn index_mut(&mut self, handle: $handle) -> &mut $node {
                &mut self.$arena[handle]
            }
        }
    )*};
}

index_by! {
    Value => values: ValueData,
    Cont => conts: ContData,
    Chain => chains: Handler,
    Position => positions: PositionData,
    Variable => variables: VariableData,
}
