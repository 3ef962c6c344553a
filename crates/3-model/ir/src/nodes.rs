//! The IR's handles and nodes.

use cranelift_entity::entity_impl;
use cranelift_entity::packed_option::PackedOption;
use jarpress_names::{Condition, Constant, Kind, MethodRef, Symbol, Type};
use smallvec::SmallVec;

use crate::{Op, ValueType};

/// A parameter, a literal, or a primitive and its result.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(u32);
entity_impl!(Value, "v");

/// A continuation: a block of code with parameters. It is not a value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cont(u32);
entity_impl!(Cont, "k");

/// An ordered list of [`Handler`]s. Chains are shared, and so are their tails.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Chain(u32);
entity_impl!(Chain, "h");

/// A source line, with the calls through which it was inlined.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position(u32);
entity_impl!(Position, "pos");

/// A local variable of the source program.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Variable(u32);
entity_impl!(Variable, "var");

/// Operands, arguments or parameters.
pub type Values = SmallVec<[Value; 4]>;

/// The steps of a body.
pub type Bindings = SmallVec<[Binding; 4]>;

/// A constant that needs no linking. Literals are in scope everywhere, and each has one [`Value`] in a function.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[allow(missing_docs)]
pub enum Literal {
    Null,
    Int(i32),
    Long(i64),
    /// The bits, so that equality is identity.
    Float(u32),
    /// The bits, so that equality is identity.
    Double(u64),
    String(Symbol),
}

impl Literal {
    /// The default value of a field or an array element of this kind.
    pub fn zero(kind: Kind) -> Self {
        match kind {
            Kind::Int => Self::Int(0),
            Kind::Long => Self::Long(0),
            Kind::Float => Self::Float(0),
            Kind::Double => Self::Double(0),
            Kind::Reference => Self::Null,
        }
    }

    /// The literal for a number or a string.
    pub fn from_constant(constant: Constant) -> Option<Self> {
        match constant {
            Constant::Int(value) => Some(Self::Int(value)),
            Constant::Long(value) => Some(Self::Long(value)),
            Constant::Float(bits) => Some(Self::Float(bits)),
            Constant::Double(bits) => Some(Self::Double(bits)),
            Constant::String(text) => Some(Self::String(text)),
            Constant::Class(_) | Constant::MethodType(_) | Constant::MethodHandle(_) | Constant::Dynamic(_) => None,
        }
    }

    /// The loadable constant; `None` for null.
    pub fn to_constant(self) -> Option<Constant> {
        match self {
            Self::Null => None,
            Self::Int(value) => Some(Constant::Int(value)),
            Self::Long(value) => Some(Constant::Long(value)),
            Self::Float(bits) => Some(Constant::Float(bits)),
            Self::Double(bits) => Some(Constant::Double(bits)),
            Self::String(text) => Some(Constant::String(text)),
        }
    }

    /// The literal's type.
    pub fn ty(self) -> ValueType {
        self.to_constant().map_or(ValueType::Null, |constant| ValueType::of(constant.ty()))
    }
}

/// What is known of a [`Value`].
#[derive(Clone, PartialEq, Debug)]
pub struct ValueData {
    /// Its type.
    pub ty: ValueType,
    /// Where it comes from.
    pub def: Def,
    /// The source variable that held it.
    pub variable: PackedOption<Variable>,
}

/// Where a value comes from.
#[derive(Clone, PartialEq, Debug)]
pub enum Def {
    /// A parameter of this continuation.
    Param(Cont),
    /// A primitive that a `LetPrim` binds.
    Prim(Prim),
    /// A constant.
    Literal(Literal),
    /// Replaced by another value. The normal form does not mention it.
    Alias(Value),
    /// Deleted. The normal form does not mention it.
    Removed,
}

/// An operation applied to operands.
#[derive(PartialEq, Debug)]
pub struct Prim {
    /// The operation.
    pub op: Op,
    /// The operands, a receiver first.
    pub args: Values,
    /// Who catches what it throws. An exception that no handler takes leaves the function.
    pub handlers: PackedOption<Chain>,
    /// Where it stands in the source.
    pub position: PackedOption<Position>,
}

impl Clone for Prim {
    /// `SmallVec` clones item by item, which shows in profiles.
    fn clone(&self) -> Self {
        Self { args: Values::from_slice(&self.args), ..*self }
    }
}

impl Prim {
    /// A primitive with neither handlers nor a position.
    pub fn new(op: Op, args: &[Value]) -> Self {
        Self { op, args: args.into(), handlers: None.into(), position: None.into() }
    }

    /// Another operation in the place of this one: it has the same position and, if it can throw, the same handlers.
    pub fn sibling(&self, op: Op, args: &[Value]) -> Self {
        let handlers = self.handlers.expand().filter(|_| op.can_throw()).into();
        Self { op, args: args.into(), handlers, position: self.position }
    }
}

/// How control reaches a continuation.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ContKind {
    /// By a call of the function. Its parameters are the function's, a receiver first.
    Entry,
    /// By a jump that returns. It has no body, and one parameter unless the result is `void`.
    Return,
    /// By jumps or, if it has no parameters, by branches and switches.
    Join,
    /// By chains. Its first parameter is the exception.
    Handler,
}

/// A continuation's parameters and body.
#[derive(Clone, PartialEq, Debug)]
pub struct ContData {
    /// How control reaches it.
    pub kind: ContKind,
    /// Its parameters.
    pub params: Values,
    /// What the body binds, in order. Each binding is in scope for the rest of the body.
    pub bindings: Bindings,
    /// Where control goes next.
    pub tail: Tail,
    /// Where the tail stands in the source.
    pub tail_position: PackedOption<Position>,
}

impl ContData {
    /// The primitives that the body binds, in order.
    pub fn prims(&self) -> impl DoubleEndedIterator<Item = Value> + Clone {
        self.bindings.iter().filter_map(|binding| match binding {
            Binding::LetPrim(value) => Some(*value),
            Binding::LetCont(_) => None,
        })
    }

    /// The parameters that edges pass arguments for: all but a handler's exception.
    pub fn phis(&self) -> &[Value] {
        match self.kind {
            ContKind::Handler => self.params.get(1..).unwrap_or_default(),
            ContKind::Entry | ContKind::Return | ContKind::Join => &self.params,
        }
    }
}

/// One step of a body.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Binding {
    /// Runs a primitive.
    LetPrim(Value),
    /// Declares continuations, which also see each other. The function holds the group: see
    /// [`Function::group`](crate::Function::group).
    LetCont(cranelift_entity::EntityList<Cont>),
}

/// The end of a body.
#[derive(Clone, PartialEq, Debug)]
pub enum Tail {
    /// Jumps, or returns.
    InvokeContinuation(Jump),
    /// Goes one of two ways.
    Branch(Branch),
    /// Goes one of many ways.
    Switch(Box<Switch>),
    /// Throws a value, or a `NullPointerException` if it is null.
    Throw {
        /// What is thrown.
        exception: Value,
        /// Who catches it.
        handlers: PackedOption<Chain>,
    },
    /// Control never gets here.
    Unreachable,
}

/// A continuation with arguments for it.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Jump {
    /// Where control goes.
    pub target: Cont,
    /// One for each of the target's [`phis`](ContData::phis).
    pub args: Values,
}

/// A test of two `int`s or of two references. Neither arm has parameters.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Branch {
    /// The test.
    pub condition: Condition,
    /// Its left and right operands.
    pub operands: [Value; 2],
    /// The arm for when it holds, which comes first in the source, and the arm for when it does not.
    pub arms: [Cont; 2],
}

/// A choice by an `int`. No target has parameters.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Switch {
    /// What chooses.
    pub key: Value,
    /// In ascending order of key.
    pub cases: Vec<(i32, Cont)>,
    /// Where all other keys go.
    pub default: Cont,
}

impl Switch {
    /// Where `key` goes.
    pub fn target(&self, key: i32) -> Cont {
        self.cases.binary_search_by_key(&key, |&(case, _)| case).map_or(self.default, |index| self.cases[index].1)
    }
}

impl Tail {
    /// A jump to `target`.
    pub fn jump(target: Cont, args: &[Value]) -> Self {
        Self::InvokeContinuation(Jump { target, args: args.into() })
    }

    /// The values that it uses, apart from those in its chain.
    pub fn operands(&self) -> &[Value] {
        match self {
            Self::InvokeContinuation(jump) => &jump.args,
            Self::Branch(branch) => &branch.operands,
            Self::Switch(switch) => std::slice::from_ref(&switch.key),
            Self::Throw { exception, .. } => std::slice::from_ref(exception),
            Self::Unreachable => &[],
        }
    }

    /// The values that it uses, apart from those in its chain.
    pub fn operands_mut(&mut self) -> &mut [Value] {
        match self {
            Self::InvokeContinuation(jump) => &mut jump.args,
            Self::Branch(branch) => &mut branch.operands,
            Self::Switch(switch) => std::slice::from_mut(&mut switch.key),
            Self::Throw { exception, .. } => std::slice::from_mut(exception),
            Self::Unreachable => &mut [],
        }
    }

    /// The continuations that it names, apart from those in its chain. A switch may repeat one.
    pub fn targets(&self) -> impl DoubleEndedIterator<Item = Cont> {
        let (cases, rest): (&[(i32, Cont)], &[Cont]) = match self {
            Self::InvokeContinuation(jump) => (&[], std::slice::from_ref(&jump.target)),
            Self::Branch(branch) => (&[], &branch.arms),
            Self::Switch(switch) => (&switch.cases, std::slice::from_ref(&switch.default)),
            Self::Throw { .. } | Self::Unreachable => (&[], &[]),
        };
        cases.iter().map(|&(_, target)| target).chain(rest.iter().copied())
    }

    /// The continuations that it names, apart from those in its chain.
    pub fn targets_mut(&mut self) -> impl Iterator<Item = &mut Cont> {
        let (cases, rest): (&mut [(i32, Cont)], &mut [Cont]) = match self {
            Self::InvokeContinuation(jump) => (&mut [], std::slice::from_mut(&mut jump.target)),
            Self::Branch(branch) => (&mut [], &mut branch.arms),
            Self::Switch(switch) => (&mut switch.cases, std::slice::from_mut(&mut switch.default)),
            Self::Throw { .. } | Self::Unreachable => (&mut [], &mut []),
        };
        cases.iter_mut().map(|(_, target)| target).chain(rest)
    }

    /// Who catches what it throws.
    pub fn handlers(&self) -> Option<Chain> {
        match self {
            Self::Throw { handlers, .. } => handlers.expand(),
            Self::InvokeContinuation(_) | Self::Branch(_) | Self::Switch(_) | Self::Unreachable => None,
        }
    }
}

/// The head of a [`Chain`].
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Handler {
    /// The class of exceptions that it takes; `None` for all.
    pub catch: Option<Type>,
    /// The handler continuation, and what it gets besides the exception.
    pub jump: Jump,
    /// Who is asked next.
    pub next: PackedOption<Chain>,
}

/// What a [`Position`] stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct PositionData {
    /// The method, as the input names it.
    pub method: MethodRef,
    /// The line; 0 if the input has none.
    pub line: u32,
    /// The call through which `method` was inlined.
    pub caller: PackedOption<Position>,
}

/// What a [`Variable`] stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct VariableData {
    /// Its name.
    pub name: Symbol,
    /// Its declared type.
    pub ty: Type,
    /// Its generic signature.
    pub signature: Option<Symbol>,
}

#[cfg(all(test, target_pointer_width = "64"))]
mod tests {
    use super::*;

    #[test]
    fn hot_nodes_stay_small() {
        assert_eq!([size_of::<Op>(), size_of::<ValueData>(), size_of::<Binding>()], [16, 64, 8]);
    }
}
