//! Primitive, class and array types.

use std::fmt;
use std::sync::LazyLock;

use crate::interner::{Interner, predefine, raw_handle};
use crate::{Symbol, mutf8};

/// A primitive type, `void`, a class or an array. It displays as in Java source, with binary class names.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type(
    /// Twice its index in the table, plus one for an array: that is asked too often to be looked up.
    u32,
);
raw_handle!(Type);

/// How the JVM computes with a value (JVMS 2.11.1). `boolean`, `byte`, `char` and `short` are all `Int`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[allow(missing_docs)]
pub enum Kind {
    Int,
    Long,
    Float,
    Double,
    Reference,
}

impl Kind {
    /// The local variable or operand stack slots that a value takes.
    pub fn slots(self) -> u16 {
        if matches!(self, Kind::Long | Kind::Double) { 2 } else { 1 }
    }
}

/// Bytes that do not spell a type, a class name or a method descriptor.
#[derive(Clone, PartialEq, Eq, Debug, thiserror::Error)]
#[error("`{0}` is not a valid name or descriptor")]
pub struct BadDescriptor(String);

impl BadDescriptor {
    pub(crate) fn new(bytes: &[u8]) -> Self {
        Self(mutf8::decode_lossy(bytes).into_owned())
    }
}

const MAX_DIMENSIONS: usize = 255;
const PRIMITIVE_LETTERS: &[u8; 9] = b"VZBCSIJFD";
const PRIMITIVE_NAMES: [&str; 9] = ["void", "boolean", "byte", "char", "short", "int", "long", "float", "double"];

#[allow(missing_docs)]
impl Type {
    pub const VOID: Self = Self::at(0);
    pub const BOOLEAN: Self = Self::at(1);
    pub const BYTE: Self = Self::at(2);
    pub const CHAR: Self = Self::at(3);
    pub const SHORT: Self = Self::at(4);
    pub const INT: Self = Self::at(5);
    pub const LONG: Self = Self::at(6);
    pub const FLOAT: Self = Self::at(7);
    pub const DOUBLE: Self = Self::at(8);
}

predefine! { Type by predefined;
    OBJECT = "java/lang/Object",
    STRING = "java/lang/String",
    CLASS = "java/lang/Class",
    THROWABLE = "java/lang/Throwable",
    ENUM = "java/lang/Enum",
    RECORD = "java/lang/Record",
    CLONEABLE = "java/lang/Cloneable",
    SERIALIZABLE = "java/io/Serializable",
    STRING_BUILDER = "java/lang/StringBuilder",
    METHOD_TYPE = "java/lang/invoke/MethodType",
    METHOD_HANDLE = "java/lang/invoke/MethodHandle",
    VAR_HANDLE = "java/lang/invoke/VarHandle",
    LAMBDA_METAFACTORY = "java/lang/invoke/LambdaMetafactory",
    STRING_CONCAT_FACTORY = "java/lang/invoke/StringConcatFactory",
    BOOLEAN_ARRAY = "[Z",
    BYTE_ARRAY = "[B",
    CHAR_ARRAY = "[C",
    SHORT_ARRAY = "[S",
    INT_ARRAY = "[I",
    LONG_ARRAY = "[J",
    FLOAT_ARRAY = "[F",
    DOUBLE_ARRAY = "[D",
    OBJECT_ARRAY = "[Ljava/lang/Object;",
}

const fn predefined(place: u32) -> Type {
    let index = PRIMITIVE_LETTERS.len() as u32 + place;
    if PREDEFINED[place as usize].as_bytes()[0] == b'[' { Type::array_at(index) } else { Type::at(index) }
}

struct TypeData {
    descriptor: Box<[u8]>,
    component: Option<Type>,
    /// For a class, the bytes of its internal name before the last slash.
    package_length: usize,
}

impl TypeData {
    fn internal_name(&self) -> &[u8] {
        match &*self.descriptor {
            [b'L', name @ .., b';'] => name,
            descriptor => descriptor,
        }
    }
}

/// Keyed by internal name. Primitives cannot be looked up, since `I` is also a valid class name.
static TYPES: LazyLock<Interner<TypeData>> = LazyLock::new(|| {
    let interner = Interner::new();
    for &letter in PRIMITIVE_LETTERS {
        interner.push(TypeData { descriptor: Box::new([letter]), component: None, package_length: 0 });
    }
    for name in PREDEFINED.iter().filter(|name| !name.starts_with('[')) {
        intern_class(&interner, name.as_bytes());
    }
    for component in (Type::BOOLEAN.index()..=Type::OBJECT.index()).map(Type::at) {
        intern_array(&interner, component);
    }
    interner
});

fn intern_class(interner: &Interner<TypeData>, name: &[u8]) -> Type {
    let create = || TypeData {
        descriptor: [b"L", name, b";"].concat().into(),
        component: None,
        package_length: name.iter().rposition(|&byte| byte == b'/').unwrap_or(0),
    };
    Type::at(interner.intern(name, |data| data.internal_name() == name, create))
}

fn intern_array(interner: &Interner<TypeData>, component: Type) -> Type {
    let mut descriptor = smallvec::SmallVec::<[u8; 128]>::from_slice(b"[");
    descriptor.extend_from_slice(&interner.get(component.index()).descriptor);
    let create = || TypeData { descriptor: descriptor[..].into(), component: Some(component), package_length: 0 };
    Type::array_at(interner.intern(&descriptor[..], |data| data.component == Some(component), create))
}

impl Type {
    const fn at(index: u32) -> Self {
        Self(index << 1)
    }

    const fn array_at(index: u32) -> Self {
        Self(index << 1 | 1)
    }

    fn index(self) -> u32 {
        self.0 >> 1
    }

    fn data(self) -> &'static TypeData {
        TYPES.get(self.index())
    }

    /// The class with this internal name, such as `java/util/Map$Entry`.
    ///
    /// # Panics
    /// If the name is malformed. Use [`Type::from_internal_name`] for names that come from outside.
    pub fn class(name: &str) -> Self {
        Self::from_class_name(&mutf8::encode(name)).expect("the caller passes a valid class name")
    }

    /// Parses what a `CONSTANT_Class` holds: a class's internal name, or an array's descriptor.
    pub fn from_internal_name(name: &[u8]) -> Result<Self, BadDescriptor> {
        if name.starts_with(b"[") { Self::from_descriptor(name) } else { Self::from_class_name(name) }
    }

    /// Parses what `Class.forName` takes: `java.util.Map$Entry` or `[Ljava.lang.String;`.
    pub fn from_binary_name(name: Symbol) -> Result<Self, BadDescriptor> {
        let bytes = name.as_bytes();
        if bytes.contains(&b'/') {
            return Err(BadDescriptor::new(bytes));
        }
        Self::from_internal_name(&replace(bytes, b'.', b'/'))
    }

    /// Parses a field descriptor, or `V`.
    pub fn from_descriptor(descriptor: &[u8]) -> Result<Self, BadDescriptor> {
        match Self::split_descriptor(descriptor) {
            Some((ty, [])) => Ok(ty),
            _ => Err(BadDescriptor::new(descriptor)),
        }
    }

    fn from_class_name(name: &[u8]) -> Result<Self, BadDescriptor> {
        if name.is_empty() || name.iter().fold(false, |bad, byte| bad | matches!(byte, b'.' | b';' | b'[')) {
            return Err(BadDescriptor::new(name));
        }
        Ok(intern_class(&TYPES, name))
    }

    /// Parses the descriptor at the start of `bytes`, and returns what follows it.
    pub(crate) fn split_descriptor(bytes: &[u8]) -> Option<(Self, &[u8])> {
        let dimensions = bytes.iter().take_while(|&&byte| byte == b'[').count();
        let (&letter, rest) = bytes[dimensions..].split_first()?;
        let (element, rest) = if letter == b'L' {
            let end = rest.iter().position(|&byte| byte == b';')?;
            (Self::from_class_name(&rest[..end]).ok()?, &rest[end + 1..])
        } else {
            (Self::at(PRIMITIVE_LETTERS.iter().position(|&known| known == letter)? as u32), rest)
        };
        let is_valid = dimensions <= MAX_DIMENSIONS && (dimensions == 0 || element != Self::VOID);
        is_valid.then(|| (element.with_dimensions(dimensions), rest))
    }

    /// The array whose components have this type.
    pub fn array(self) -> Self {
        intern_array(&TYPES, self)
    }

    /// This type with `dimensions` more pairs of brackets.
    pub fn with_dimensions(self, dimensions: usize) -> Self {
        (0..dimensions).fold(self, |ty, _| ty.array())
    }

    /// `int[]` for `int[][]`; `None` unless this is an array.
    pub fn component(self) -> Option<Self> {
        if self.is_array() { self.data().component } else { None }
    }

    /// `int` for `int[][]`; the type itself unless it is an array.
    pub fn element(self) -> Self {
        let mut ty = self;
        while let Some(component) = ty.component() {
            ty = component;
        }
        ty
    }

    /// The pairs of brackets after the element type.
    pub fn dimensions(self) -> usize {
        std::iter::successors(self.component(), |ty| ty.component()).count()
    }

    /// Whether this is a class or an array.
    pub fn is_reference(self) -> bool {
        self.table_index() >= PRIMITIVE_LETTERS.len()
    }

    /// Whether this is an array.
    pub fn is_array(self) -> bool {
        self.0 & 1 != 0
    }

    /// Whether this is a class or an interface.
    pub fn is_class(self) -> bool {
        self.is_reference() && !self.is_array()
    }

    /// How values of this type are computed with; `None` for `void`.
    pub fn kind(self) -> Option<Kind> {
        match self {
            Self::VOID => None,
            Self::BOOLEAN | Self::BYTE | Self::CHAR | Self::SHORT | Self::INT => Some(Kind::Int),
            Self::LONG => Some(Kind::Long),
            Self::FLOAT => Some(Kind::Float),
            Self::DOUBLE => Some(Kind::Double),
            _ => Some(Kind::Reference),
        }
    }

    /// The local variable or operand stack slots that a value takes.
    pub fn slots(self) -> u16 {
        self.kind().map_or(0, Kind::slots)
    }

    /// `I`, `Ljava/lang/String;` or `[I`.
    pub fn descriptor(self) -> &'static [u8] {
        &self.data().descriptor
    }

    /// `java/lang/String` for a class; the descriptor for any other type.
    pub fn internal_name(self) -> &'static [u8] {
        self.data().internal_name()
    }

    /// What `Class.getName` returns for a class or an array.
    pub fn binary_name(self) -> Symbol {
        Symbol::from_bytes(&replace(self.internal_name(), b'/', b'.'))
    }

    /// The element type's package, such as `java/lang`; empty for the root package and for primitives.
    pub fn package(self) -> &'static [u8] {
        let element = self.element().data();
        &element.internal_name()[..element.package_length]
    }

    /// A small number that is unique to this type, for dense tables. It differs from run to run.
    pub fn table_index(self) -> usize {
        self.index() as usize
    }
}

fn replace(bytes: &[u8], from: u8, to: u8) -> Vec<u8> {
    bytes.iter().map(|&byte| if byte == from { to } else { byte }).collect()
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let element = self.element();
        match PRIMITIVE_NAMES.get(element.table_index()) {
            Some(name) => f.write_str(name)?,
            None => f.write_str(&mutf8::decode_lossy(element.internal_name()).replace('/', "."))?,
        }
        (0..self.dimensions()).try_for_each(|_| f.write_str("[]"))
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_gives_the_same_type() {
        let strings = Type::STRING.with_dimensions(2);
        assert_eq!(Type::from_descriptor(b"[[Ljava/lang/String;"), Ok(strings));
        assert_eq!(Type::from_internal_name(strings.internal_name()), Ok(strings));
        assert_eq!(Type::from_binary_name(strings.binary_name()), Ok(strings));
        assert_eq!(strings.to_string(), "java.lang.String[][]");
        assert_eq!(strings.package(), b"java/lang");
    }

    #[test]
    fn predefined_types_have_their_names() {
        for (place, name) in (0..).zip(PREDEFINED) {
            assert_eq!(Type::from_internal_name(name.as_bytes()), Ok(predefined(place)));
        }
    }

    #[test]
    fn a_class_may_be_named_like_a_primitive() {
        assert_ne!(Type::class("I"), Type::INT);
        assert_eq!(Type::class("I").array().descriptor(), b"[LI;");
    }

    #[test]
    fn malformed_descriptors_are_errors() {
        for bad in ["", "[", "[V", "L;", "La", "La.b;", "II", "X", &format!("{}I", "[".repeat(256))] {
            assert!(Type::from_descriptor(bad.as_bytes()).is_err(), "{bad}");
        }
    }
}
