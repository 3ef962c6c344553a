//! The primitive operations, with their operand and result types.

use jarpress_names::{
    ArrayKind, BinaryOp, CallSite, Comparison, Conversion, DynamicConstant, FieldAccess, FieldRef, Handle, InvokeKind,
    Kind, MethodRef, Proto, Type,
};

use crate::ValueType;

/// What a primitive does. Unless a variant says otherwise, it is the JVM instruction of that name.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[allow(missing_docs)]
pub enum Op {
    Binary(BinaryOp, Kind),
    Negate(Kind),
    Convert(Conversion),
    Compare(Comparison),

    ConstClass(Type),
    ConstMethodType(Proto),
    ConstMethodHandle(Handle),
    ConstDynamic(DynamicConstant),

    Field(FieldAccess, FieldRef),
    /// Calls a method that is not a constructor.
    Invoke(InvokeKind, MethodRef),
    InvokeDynamic(CallSite),
    /// Initializes the class and yields an `Uninit` object.
    New(Type),
    /// Calls a constructor on an `Uninit` object, and yields that object as a `Ref`.
    Construct(MethodRef),

    /// Creates an array of this array type, given one length for each of `dimensions`.
    NewArray {
        ty: Type,
        dimensions: u8,
    },
    ArrayLength,
    ArrayLoad(ArrayKind),
    ArrayStore(ArrayKind),

    CheckCast(Type),
    InstanceOf(Type),
    /// Throws a `NullPointerException` if its operand is null.
    NullCheck,
    MonitorEnter,
    MonitorExit,
}

impl Op {
    /// How many operands it takes.
    pub fn operand_count(self) -> usize {
        let (fixed, params) = self.operands();
        fixed.iter().flatten().count() + params.len()
    }

    /// The type that each operand must have. `Object` stands in where no one type describes the operand: for any
    /// array, and for `byte[]` or `boolean[]`.
    pub fn operand_types(self) -> impl DoubleEndedIterator<Item = Type> {
        let (fixed, params) = self.operands();
        fixed.into_iter().flatten().chain(params.iter().copied())
    }

    /// The operands that the instruction fixes, and those that a descriptor lists.
    fn operands(self) -> ([Option<Type>; 3], &'static [Type]) {
        let one = |a: Type| [Some(a), None, None];
        let two = |a: Type, b: Type| [Some(a), Some(b), None];
        let fixed = match self {
            Self::Invoke(kind, method) if !kind.has_receiver() => return ([None; 3], method.proto.params()),
            Self::Invoke(_, method) | Self::Construct(method) => return (one(method.holder), method.proto.params()),
            Self::InvokeDynamic(site) => return ([None; 3], site.proto.params()),
            Self::NewArray { dimensions, .. } => return ([None; 3], &[Type::INT; 255][..usize::from(dimensions)]),
            Self::Binary(op, kind) => two(widest(kind), widest(op.right_kind(kind))),
            Self::Negate(kind) => one(widest(kind)),
            Self::Convert(conversion) => one(widest(conversion.operand())),
            Self::Compare(comparison) => two(widest(comparison.operand()), widest(comparison.operand())),
            Self::Field(FieldAccess::GetField, field) => one(field.holder),
            Self::Field(FieldAccess::PutField, field) => two(field.holder, field.ty),
            Self::Field(FieldAccess::PutStatic, field) => one(field.ty),
            Self::ArrayLoad(kind) => two(array_type(kind), Type::INT),
            Self::ArrayStore(kind) => [Some(array_type(kind)), Some(Type::INT), Some(widest(kind.value()))],
            Self::ArrayLength
            | Self::CheckCast(_)
            | Self::InstanceOf(_)
            | Self::NullCheck
            | Self::MonitorEnter
            | Self::MonitorExit => one(Type::OBJECT),
            Self::ConstClass(_)
            | Self::ConstMethodType(_)
            | Self::ConstMethodHandle(_)
            | Self::ConstDynamic(_)
            | Self::Field(FieldAccess::GetStatic, _)
            | Self::New(_) => [None; 3],
        };
        (fixed, &[])
    }

    /// The type of the result, given that of the first operand if there is one.
    pub fn result_type(self, first_operand: Option<ValueType>) -> ValueType {
        match self {
            Self::Binary(_, kind) | Self::Negate(kind) => ValueType::of_kind(kind),
            Self::Convert(conversion) => ValueType::of_kind(conversion.result()),
            Self::Compare(_) | Self::ArrayLength | Self::InstanceOf(_) => ValueType::Int,
            Self::ConstClass(_) => ValueType::Ref(Type::CLASS),
            Self::ConstMethodType(_) => ValueType::Ref(Type::METHOD_TYPE),
            Self::ConstMethodHandle(_) => ValueType::Ref(Type::METHOD_HANDLE),
            Self::ConstDynamic(constant) => ValueType::of(constant.ty),
            Self::Field(access, _) if access.is_write() => ValueType::Void,
            Self::Field(_, field) => ValueType::of(field.ty),
            Self::Invoke(_, method) => ValueType::of(method.proto.result()),
            Self::InvokeDynamic(site) => ValueType::of(site.proto.result()),
            Self::New(ty) => ValueType::Uninit(ty),
            // A superclass's constructor yields an object of the subclass.
            Self::Construct(method) => match first_operand {
                Some(ValueType::Uninit(ty)) => ValueType::Ref(ty),
                _ => ValueType::Ref(method.holder),
            },
            Self::NewArray { ty, .. } | Self::CheckCast(ty) => ValueType::Ref(ty),
            Self::ArrayLoad(ArrayKind::Reference) => match first_operand {
                Some(ValueType::Null) => ValueType::Null,
                Some(ValueType::Ref(array)) => {
                    ValueType::Ref(array.component().filter(|ty| ty.is_reference()).unwrap_or(Type::OBJECT))
                }
                _ => ValueType::Ref(Type::OBJECT),
            },
            Self::ArrayLoad(kind) => ValueType::of_kind(kind.value()),
            Self::ArrayStore(_) | Self::NullCheck | Self::MonitorEnter | Self::MonitorExit => ValueType::Void,
        }
    }

    /// Whether the first operand may be an object whose constructor has not run.
    pub fn accepts_uninit(self) -> bool {
        matches!(self, Self::Construct(_) | Self::Field(FieldAccess::PutField, _))
    }

    /// Whether it throws a `NullPointerException`, before any other effect, when its first operand is null.
    pub fn dereferences(self) -> bool {
        match self {
            Self::Field(access, _) => !access.is_static(),
            Self::Invoke(kind, _) => kind.has_receiver(),
            Self::ArrayLength | Self::ArrayLoad(_) | Self::ArrayStore(_) => true,
            Self::NullCheck | Self::MonitorEnter | Self::MonitorExit => true,
            _ => false,
        }
    }
}

fn widest(kind: Kind) -> Type {
    match kind {
        Kind::Int => Type::INT,
        Kind::Long => Type::LONG,
        Kind::Float => Type::FLOAT,
        Kind::Double => Type::DOUBLE,
        Kind::Reference => Type::OBJECT,
    }
}

fn array_type(kind: ArrayKind) -> Type {
    match kind {
        ArrayKind::Int => Type::INT_ARRAY,
        ArrayKind::Long => Type::LONG_ARRAY,
        ArrayKind::Float => Type::FLOAT_ARRAY,
        ArrayKind::Double => Type::DOUBLE_ARRAY,
        ArrayKind::Reference => Type::OBJECT_ARRAY,
        ArrayKind::Char => Type::CHAR_ARRAY,
        ArrayKind::Short => Type::SHORT_ARRAY,
        ArrayKind::Byte => Type::OBJECT,
    }
}
