//! How operations, and the members and constants that they name, are written and read.

use std::cell::Cell;
use std::fmt::{Debug, Display, from_fn};

use jarpress_ir::{Literal, Op, ValueType};
use jarpress_names::{
    ArrayKind, BinaryOp, CallSite, CallSiteData, Comparison, Condition, Constant, Conversion, DynamicConstant,
    DynamicConstantData, FieldAccess, FieldRef, Handle, HandleData, InvokeKind, Kind, MethodRef, Proto, Type,
};

use super::reader::{Item, Items, Parsed};
use super::words;

/// The variant that is called `word`. The format spells these enums as their variants are named.
fn variant<T: Copy + Debug>(word: &str, variants: &[T]) -> Option<T> {
    variants.iter().copied().find(|variant| format!("{variant:?}") == word)
}

fn binary_op(word: &str) -> Option<BinaryOp> {
    use BinaryOp::{Add, And, Div, Mul, Or, Rem, Shl, Shr, Sub, Ushr, Xor};
    variant(word, &[Add, Sub, Mul, Div, Rem, Shl, Shr, Ushr, And, Or, Xor])
}

fn conversion(word: &str) -> Option<Conversion> {
    use Conversion::{D2F, D2I, D2L, F2D, F2I, F2L, I2B, I2C, I2D, I2F, I2L, I2S, L2D, L2F, L2I};
    variant(word, &[I2L, I2F, I2D, L2I, L2F, L2D, F2I, F2L, F2D, D2I, D2L, D2F, I2B, I2C, I2S])
}

fn comparison(word: &str) -> Option<Comparison> {
    use Comparison::{DoubleG, DoubleL, FloatG, FloatL, Long};
    variant(word, &[Long, FloatL, FloatG, DoubleL, DoubleG])
}

fn array_kind(word: &str) -> Option<ArrayKind> {
    use ArrayKind::{Byte, Char, Double, Float, Int, Long, Reference, Short};
    variant(word, &[Int, Long, Float, Double, Reference, Byte, Char, Short])
}

fn field_access(word: &str) -> Option<FieldAccess> {
    use FieldAccess::{GetField, GetStatic, PutField, PutStatic};
    variant(word, &[GetField, PutField, GetStatic, PutStatic])
}

fn invoke_kind(word: &str) -> Option<InvokeKind> {
    use InvokeKind::{Interface, InterfaceSpecial, InterfaceStatic, Special, Static, Virtual};
    variant(word.strip_prefix("Invoke")?, &[Static, InterfaceStatic, Special, InterfaceSpecial, Virtual, Interface])
}

pub(super) fn condition(word: &str) -> Option<Condition> {
    use Condition::{Eq, Ge, Gt, Le, Lt, Ne};
    variant(word, &[Eq, Ne, Lt, Ge, Gt, Le])
}

/// The number of each dynamic constant. They are declared apart, since they can nest and share without bound.
pub(super) type Labels<'a> = &'a dyn Fn(DynamicConstant) -> usize;

/// An operation without its operands.
pub(super) fn show_op(op: Op, labels: Labels<'_>) -> impl Display {
    from_fn(move |f| match op {
        Op::Binary(op, kind) => write!(f, "{op:?} {}", words::value_type(ValueType::of_kind(kind))),
        Op::Negate(kind) => write!(f, "Negate {}", words::value_type(ValueType::of_kind(kind))),
        Op::Convert(conversion) => write!(f, "{conversion:?}"),
        Op::Compare(comparison) => write!(f, "Compare {comparison:?}"),
        Op::ConstClass(ty) => write!(f, "ConstClass {}", words::ty(ty)),
        Op::ConstMethodType(proto) => write!(f, "ConstMethodType {}", words::name(proto.descriptor())),
        Op::ConstMethodHandle(handle) => write!(f, "ConstMethodHandle {}", show_handle(handle)),
        Op::ConstDynamic(constant) => write!(f, "ConstDynamic d{}", labels(constant)),
        Op::Field(access, field) => write!(f, "{access:?} {}", show_field(field)),
        Op::Invoke(kind, method) => write!(f, "Invoke{kind:?} {}", show_method(method)),
        Op::InvokeDynamic(site) => {
            let (name, proto) = (words::name(site.name.as_bytes()), words::name(site.proto.descriptor()));
            write!(f, "InvokeDynamic {name} {proto} {}", show_bootstrap(site.bootstrap, &site.args, labels))
        }
        Op::New(ty) => write!(f, "New {}", words::ty(ty)),
        Op::Construct(method) => write!(f, "Construct {}", show_method(method)),
        Op::NewArray { ty, dimensions } => write!(f, "NewArray {} {dimensions}", words::ty(ty)),
        Op::ArrayLength => f.write_str("ArrayLength"),
        Op::ArrayLoad(kind) => write!(f, "ArrayLoad {kind:?}"),
        Op::ArrayStore(kind) => write!(f, "ArrayStore {kind:?}"),
        Op::CheckCast(ty) => write!(f, "CheckCast {}", words::ty(ty)),
        Op::InstanceOf(ty) => write!(f, "InstanceOf {}", words::ty(ty)),
        Op::NullCheck => f.write_str("NullCheck"),
        Op::MonitorEnter => f.write_str("MonitorEnter"),
        Op::MonitorExit => f.write_str("MonitorExit"),
    })
}

/// An operation for a format that is not read back, and so declares no dynamic constants. Nested ones are numbered.
pub(crate) fn describe(op: Op) -> String {
    let count = Cell::new(0);
    let labels = |_| count.replace(count.get() + 1);
    match op {
        Op::ConstDynamic(constant) => format!("ConstDynamic {}", show_dynamic(constant, &labels)),
        _ => show_op(op, &labels).to_string(),
    }
}

pub(super) fn show_dynamic(constant: DynamicConstant, labels: Labels<'_>) -> impl Display {
    from_fn(move |f| {
        let (name, ty) = (words::name(constant.name.as_bytes()), words::ty(constant.ty));
        write!(f, "{name} {ty} {}", show_bootstrap(constant.bootstrap, &constant.args, labels))
    })
}

pub(super) fn show_method(method: MethodRef) -> impl Display {
    let (name, proto) = (words::name(method.name.as_bytes()), words::name(method.proto.descriptor()));
    from_fn(move |f| write!(f, "{} {name} {proto}", words::ty(method.holder)))
}

fn show_field(field: FieldRef) -> impl Display {
    let name = words::name(field.name.as_bytes());
    from_fn(move |f| write!(f, "{} {name} {}", words::ty(field.holder), words::ty(field.ty)))
}

fn show_handle(handle: Handle) -> impl Display {
    from_fn(move |f| match *handle {
        HandleData::Field(access, field) => write!(f, "({access:?} {})", show_field(field)),
        HandleData::Invoke(kind, method) => write!(f, "(Invoke{kind:?} {})", show_method(method)),
        HandleData::New(method) => write!(f, "(New {})", show_method(method)),
    })
}

fn show_bootstrap(method: Handle, args: &[Constant], labels: Labels<'_>) -> impl Display {
    from_fn(move |f| {
        write!(f, "(Bootstrap {}", show_handle(method))?;
        for &arg in args {
            let op = match arg {
                Constant::Class(ty) => Op::ConstClass(ty),
                Constant::MethodType(proto) => Op::ConstMethodType(proto),
                Constant::MethodHandle(handle) => Op::ConstMethodHandle(handle),
                Constant::Dynamic(constant) => Op::ConstDynamic(constant),
                _ => {
                    write!(f, " {}", words::literal(Literal::from_constant(arg).expect("the others are literals")))?;
                    continue;
                }
            };
            write!(f, " ({})", show_op(op, labels))?;
        }
        f.write_str(")")
    })
}

/// The dynamic constant that was declared under a name.
pub(super) type Declared<'a> = &'a dyn Fn(&str) -> Option<DynamicConstant>;

/// Reads an operation, and leaves its operands in `items`.
pub(super) fn read_op(items: &mut Items<'_>, declared: Declared<'_>) -> Parsed<Op> {
    let head = items.item("an operation")?;
    let word = head.as_word().ok_or_else(|| head.expected("an operation"))?;
    if let Some(op) = read_constant_op(word, items, declared)? {
        return Ok(op);
    }
    Ok(match word {
        "Negate" => Op::Negate(read_number_kind(items)?),
        "Compare" => Op::Compare(items.word_as("`Long`, `FloatL`, `FloatG`, `DoubleL` or `DoubleG`", comparison)?),
        "InvokeDynamic" => {
            let (name, proto) = (items.name("a name")?, read_proto(items)?);
            let (bootstrap, args) = read_bootstrap(items, declared)?;
            Op::InvokeDynamic(CallSite::new(CallSiteData { bootstrap, args, name, proto }))
        }
        "New" => Op::New(read_reference_type(items)?),
        "Construct" => Op::Construct(read_method(items)?),
        "NewArray" => Op::NewArray {
            ty: read_reference_type(items)?,
            dimensions: items.word_as("the number of dimensions", |word| word.parse().ok())?,
        },
        "ArrayLength" => Op::ArrayLength,
        "ArrayLoad" => Op::ArrayLoad(items.word_as("a kind of array, such as `Int`", array_kind)?),
        "ArrayStore" => Op::ArrayStore(items.word_as("a kind of array, such as `Int`", array_kind)?),
        "CheckCast" => Op::CheckCast(read_reference_type(items)?),
        "InstanceOf" => Op::InstanceOf(read_reference_type(items)?),
        "NullCheck" => Op::NullCheck,
        "MonitorEnter" => Op::MonitorEnter,
        "MonitorExit" => Op::MonitorExit,
        _ if let Some(kind) = invoke_kind(word) => Op::Invoke(kind, read_method(items)?),
        _ if let Some(access) = field_access(word) => Op::Field(access, read_field(items)?),
        _ if let Some(op) = binary_op(word) => Op::Binary(op, read_number_kind(items)?),
        _ if let Some(conversion) = conversion(word) => Op::Convert(conversion),
        _ => return Err(head.error(format!("there is no operation `{word}`"))),
    })
}

fn read_constant_op(word: &str, items: &mut Items<'_>, declared: Declared<'_>) -> Parsed<Option<Op>> {
    Ok(Some(match word {
        "ConstClass" => Op::ConstClass(read_reference_type(items)?),
        "ConstMethodType" => Op::ConstMethodType(read_proto(items)?),
        "ConstMethodHandle" => Op::ConstMethodHandle(read_handle(items)?),
        "ConstDynamic" => Op::ConstDynamic(items.word_as("a dynamic constant that is declared above", declared)?),
        _ => return Ok(None),
    }))
}

pub(super) fn read_dynamic(items: &mut Items<'_>, declared: Declared<'_>) -> Parsed<DynamicConstant> {
    let (name, ty) = (items.name("a name")?, read_type(items.item("a type")?)?);
    let (bootstrap, args) = read_bootstrap(items, declared)?;
    Ok(DynamicConstant::new(DynamicConstantData { bootstrap, args, name, ty }))
}

fn read_bootstrap(items: &mut Items<'_>, declared: Declared<'_>) -> Parsed<(Handle, Vec<Constant>)> {
    let Some(mut items) = items.optional("Bootstrap") else {
        return Err(items.item("`(Bootstrap …)`")?.expected("`(Bootstrap …)`"));
    };
    Ok((read_handle(&mut items)?, items.map(|item| read_constant(item, declared)).collect::<Parsed<_>>()?))
}

fn read_constant(item: Item<'_>, declared: Declared<'_>) -> Parsed<Constant> {
    if let Some(constant) = read_literal(item)?.and_then(Literal::to_constant) {
        return Ok(constant);
    }
    let (word, mut items) = item.form("a constant")?;
    let constant = match read_constant_op(word, &mut items, declared)? {
        Some(Op::ConstClass(ty)) => Constant::Class(ty),
        Some(Op::ConstMethodType(proto)) => Constant::MethodType(proto),
        Some(Op::ConstMethodHandle(handle)) => Constant::MethodHandle(handle),
        Some(Op::ConstDynamic(constant)) => Constant::Dynamic(constant),
        _ => return Err(item.expected("a constant")),
    };
    items.end().map(|()| constant)
}

/// `None` if the item does not look like a literal.
pub(super) fn read_literal(item: Item<'_>) -> Parsed<Option<Literal>> {
    match item.as_word() {
        Some(words::NULL) => Ok(Some(Literal::Null)),
        Some(word) if words::is_number(word) => words::parse_number(word).map(Some).ok_or_else(|| {
            item.error("the number is malformed or out of range").with_help("numbers look like 1, 1L, 1.5F and 1.5D")
        }),
        _ if item.is_quoted() => item.name("a string").map(|text| Some(Literal::String(text))),
        _ => Ok(None),
    }
}

fn read_handle(items: &mut Items<'_>) -> Parsed<Handle> {
    let item = items.item("a method handle")?;
    let (word, mut items) = item.form("a method handle")?;
    let data = match (word, invoke_kind(word), field_access(word)) {
        ("New", ..) => HandleData::New(read_method(&mut items)?),
        (_, Some(kind), _) => HandleData::Invoke(kind, read_method(&mut items)?),
        (.., Some(access)) => HandleData::Field(access, read_field(&mut items)?),
        _ => return Err(item.expected("a method handle")),
    };
    items.end().map(|()| Handle::new(data))
}

pub(super) fn read_method(items: &mut Items<'_>) -> Parsed<MethodRef> {
    Ok(MethodRef { holder: read_reference_type(items)?, name: items.name("a method name")?, proto: read_proto(items)? })
}

fn read_field(items: &mut Items<'_>) -> Parsed<FieldRef> {
    let (holder, name) = (read_reference_type(items)?, items.name("a field name")?);
    Ok(FieldRef { holder, name, ty: read_type(items.item("a type")?)? })
}

fn read_proto(items: &mut Items<'_>) -> Parsed<Proto> {
    const WHAT: &str = "a descriptor in quotes, such as \"(I)V\"";
    let item = items.item(WHAT)?;
    Proto::from_descriptor(item.name(WHAT)?.as_bytes()).map_err(|_| item.expected(WHAT))
}

fn read_number_kind(items: &mut Items<'_>) -> Parsed<Kind> {
    let is_widest = |ty: &Type| [Type::INT, Type::LONG, Type::FLOAT, Type::DOUBLE].contains(ty);
    items.word_as("`int`, `long`, `float` or `double`", |word| words::primitive(word).filter(is_widest)?.kind())
}

pub(super) fn read_type(item: Item<'_>) -> Parsed<Type> {
    const WHAT: &str = "a type, such as `int`, `java/lang/String` or `[I`";
    match item.as_word().and_then(words::primitive) {
        Some(primitive) => Ok(primitive),
        None => Type::from_internal_name(item.name(WHAT)?.as_bytes()).map_err(|_| item.expected(WHAT)),
    }
}

pub(super) fn read_reference_type(items: &mut Items<'_>) -> Parsed<Type> {
    let item = items.item("a class")?;
    Some(read_type(item)?).filter(|ty| ty.is_reference()).ok_or_else(|| item.expected("a class or an array type"))
}

pub(super) fn read_value_type(items: &mut Items<'_>) -> Parsed<ValueType> {
    if let Some(mut uninit) = items.optional("Uninit") {
        let class = read_reference_type(&mut uninit)?;
        return uninit.end().map(|()| ValueType::Uninit(class));
    }
    let item = items.item("a type")?;
    if item.as_word() == Some(words::NULL) { Ok(ValueType::Null) } else { read_type(item).map(ValueType::of) }
}
