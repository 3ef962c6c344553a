//! Stack code over variables: the form between the expression trees and the instructions.

use jarpress_classfile::StackOp;
use jarpress_ir::entity::packed_option::PackedOption;
use jarpress_ir::entity::{PrimaryMap, SecondaryMap, entity_impl};
use jarpress_ir::{Chain, Cont, Function, Literal, Position, Value, ValueType, Variable};
use jarpress_names::{Condition, Kind, Type};
use smallvec::SmallVec;

/// Something that needs a local slot.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Var(u32);
entity_impl!(Var, "var");

/// The first block is the entry, and all are numbered in reverse postorder.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default)]
pub(super) struct BlockId(u32);
entity_impl!(BlockId, "block");

#[derive(Clone)]
pub(super) struct VarData {
    pub(super) value: Value,
    pub(super) ty: ValueType,
    pub(super) role: Role,
    pub(super) name: PackedOption<Variable>,
}

impl VarData {
    pub(super) fn kind(&self) -> Kind {
        self.ty.kind().expect("no variable is void")
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// Holds one IR value.
    Value,
    /// Carries the argument for a handler's parameter. It is assigned before each primitive that may throw there.
    Cell,
    /// A literal argument for a parameter, stored ahead of time. It exists only if the two can share a slot.
    Hoisted(Literal),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Source {
    Var(Var),
    Literal(Literal),
}

impl Source {
    pub(super) fn var(self) -> Option<Var> {
        if let Self::Var(var) = self { Some(var) } else { None }
    }
}

pub(super) type Moves = SmallVec<[(Var, Source); 1]>;

#[derive(Clone)]
pub(super) enum Step {
    Load(Source),
    Store(Var),
    Stack(StackOp),
    Cast(Type),
    /// A primitive, on operands that are on the stack.
    Apply(Value),
    /// The constructor just called has initialized the first variable, which becomes the second in the same slot.
    Initialized(Var, Var),
    /// Simultaneous assignments, which leave the stack as it is.
    Moves(Box<Moves>),
}

/// What a branch pops.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Test {
    IntWithZero,
    Ints,
    ReferenceWithNull,
    References,
}

#[derive(Clone)]
pub(super) enum Exit {
    Goto(BlockId),
    Branch(Test, Condition, [BlockId; 2]),
    /// The keys, and a target for each of them followed by the default.
    Switch(Vec<i32>, Vec<BlockId>),
    Return(Option<Kind>),
    Throw(Option<Chain>),
    Unreachable,
}

impl Exit {
    pub(super) fn targets(&self) -> &[BlockId] {
        match self {
            Self::Goto(target) => std::slice::from_ref(target),
            Self::Branch(.., arms) => arms,
            Self::Switch(_, targets) => targets,
            Self::Return(_) | Self::Throw(_) | Self::Unreachable => &[],
        }
    }

    pub(super) fn targets_mut(&mut self) -> &mut [BlockId] {
        match self {
            Self::Goto(target) => std::slice::from_mut(target),
            Self::Branch(.., arms) => arms,
            Self::Switch(_, targets) => targets,
            Self::Return(_) | Self::Throw(_) | Self::Unreachable => &mut [],
        }
    }
}

#[derive(Clone)]
pub(super) struct Block {
    /// The continuation whose live variables and locks the block begins with.
    pub(super) cont: Cont,
    /// The type of the one value that is on the stack at the start, if there is one.
    pub(super) arriving: Option<ValueType>,
    pub(super) steps: Vec<Step>,
    /// Simultaneous assignments to the parameters of a `Goto`'s target.
    pub(super) exit_moves: Moves,
    pub(super) exit: Exit,
    pub(super) exit_position: PackedOption<Position>,
}

#[derive(Clone)]
pub(super) struct Body {
    pub(super) blocks: PrimaryMap<BlockId, Block>,
    /// The function's parameters come first.
    pub(super) vars: PrimaryMap<Var, VarData>,
    pub(super) block_of: SecondaryMap<Cont, BlockId>,
    pub(super) var_of: SecondaryMap<Value, PackedOption<Var>>,
}

impl Body {
    /// The catch types and handler blocks of a chain, in order.
    pub(super) fn handlers(
        &self,
        function: &Function,
        chain: Option<Chain>,
    ) -> impl Iterator<Item = (Option<Type>, BlockId)> {
        function.handlers(chain).map(|(_, handler)| (handler.catch, self.block_of[handler.jump.target]))
    }
}
