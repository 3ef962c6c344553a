//! Classes, fields and methods.
//!
//! Ids of input items ascend in input order. Ids of library items depend on thread timing, so their order must not
//! reach an output. An id stays valid when its item is renamed, moved or removed.
//!
//! Attributes are large and seldom read, so they are boxed: the rest of an item then takes few cache lines.

use jarpress_classfile::{
    ClassAttributes, ClassFile, FieldAttributes, FieldInfo, Flags, MethodAttributes, MethodCode, MethodInfo, Version,
    Visibility,
};
use jarpress_ir::entity::entity_impl;
use jarpress_names::{FieldRef, MethodRef, Proto, Signature, Symbol, Type};

use crate::members::Members;

/// A class or an interface of the input or of a library.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClassId(u32);
entity_impl!(ClassId, "class");

/// A field of the input or of a library.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FieldId(u32);
entity_impl!(FieldId, "field");

/// A method of the input or of a library.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MethodId(u32);
entity_impl!(MethodId, "method");

/// A class or a member.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
#[allow(missing_docs)]
pub enum Item {
    Class(ClassId),
    Field(FieldId),
    Method(MethodId),
}

impl From<ClassId> for Item {
    fn from(id: ClassId) -> Self {
        Self::Class(id)
    }
}

impl From<FieldId> for Item {
    fn from(id: FieldId) -> Self {
        Self::Field(id)
    }
}

impl From<MethodId> for Item {
    fn from(id: MethodId) -> Self {
        Self::Method(id)
    }
}

/// Where an input class came from.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct Origin {
    /// The input's index on the command line.
    pub input: u32,
    /// The Java release, for a class under `META-INF/versions`.
    pub release: Option<u16>,
}

/// A parsed class of the input.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct InputClass {
    pub file: ClassFile,
    pub origin: Origin,
}

/// A class or an interface. Its name and its lists of members change only through the [`Program`](crate::Program).
#[derive(Debug)]
pub struct Class {
    pub(crate) ty: Type,
    pub(crate) original: Type,
    pub(crate) origin: Option<Origin>,
    pub(crate) variants: Vec<ClassId>,
    pub(crate) is_variant: bool,
    pub(crate) is_also_in_library: bool,
    pub(crate) is_in_jdk: bool,
    pub(crate) is_removed: bool,
    pub(crate) merged_into: Option<ClassId>,
    pub(crate) is_added: bool,
    pub(crate) fields: Members<(Symbol, Type), FieldId>,
    pub(crate) methods: Members<Signature, MethodId>,
    /// The class file's version.
    pub version: Version,
    /// The flags that the JVM uses. A nested class's source modifiers are in `InnerClasses`.
    pub flags: Flags,
    /// `None` for `java.lang.Object` and for a module descriptor.
    pub superclass: Option<Type>,
    /// The direct superinterfaces.
    pub interfaces: Vec<Type>,
    /// Everything else.
    pub attributes: Box<ClassAttributes>,
}

impl Class {
    /// `store_field` and `store_method` give each member its id. Of several with one key, the first is found.
    pub(crate) fn new(
        id: ClassId,
        file: ClassFile,
        origin: Option<Origin>,
        mut store_field: impl FnMut(Field) -> FieldId,
        mut store_method: impl FnMut(Method) -> MethodId,
    ) -> Self {
        let ClassFile { version, flags, ty, superclass, interfaces, attributes, .. } = file;
        let (mut fields, mut methods) =
            (Members::with_capacity(file.fields.len()), Members::with_capacity(file.methods.len()));
        for field in file.fields.into_iter().map(|info| Field::new(id, ty, info)) {
            fields.push((field.name(), field.ty()), store_field(field));
        }
        for method in file.methods.into_iter().map(|info| Method::new(id, ty, info)) {
            methods.push(method.signature(), store_method(method));
        }
        Self {
            ty,
            original: ty,
            origin,
            variants: Vec::new(),
            is_variant: false,
            is_also_in_library: false,
            is_in_jdk: false,
            is_removed: false,
            merged_into: None,
            is_added: false,
            fields,
            methods,
            version,
            flags,
            superclass,
            interfaces,
            attributes: Box::new(attributes),
        }
    }

    /// The current name.
    pub fn ty(&self) -> Type {
        self.ty
    }

    /// The name in the input.
    pub fn original(&self) -> Type {
        self.original
    }

    /// `None` for a library class.
    pub fn origin(&self) -> Option<Origin> {
        self.origin
    }

    /// Whether the class is only referred to, and never written.
    pub fn is_library(&self) -> bool {
        self.origin.is_none()
    }

    /// Whether this is a library class that is one of the JDK's own, by where it was loaded from.
    pub fn is_in_jdk(&self) -> bool {
        self.is_in_jdk
    }

    /// Whether a pass has [added](crate::Program::synthesize_class) the class, so that no input has it.
    pub fn is_added(&self) -> bool {
        self.is_added
    }

    /// Whether the class has been taken out of the program.
    pub fn is_removed(&self) -> bool {
        self.is_removed
    }

    /// The class that has taken this one's place, if this one was merged away. It may have been merged in turn.
    pub fn merged_into(&self) -> Option<ClassId> {
        self.merged_into
    }

    /// The other input classes of this name, as for other Java releases. Only the first class of a name, which is
    /// the one that look-ups find, lists them.
    pub fn variants(&self) -> &[ClassId] {
        &self.variants
    }

    /// Whether a library has a class of this name too, which the JVM is likely to load instead.
    pub fn is_also_in_library(&self) -> bool {
        self.is_also_in_library
    }

    /// Whether the JVM may load another class of this name: a variant, or a library's. Nothing may then rely on this
    /// one's code, or change its shape.
    pub fn has_other_versions(&self) -> bool {
        self.is_also_in_library
            || self.is_variant
            || !self.variants.is_empty()
            || self.origin.is_some_and(|origin| origin.release.is_some())
    }

    /// Whether this is an interface or an annotation type.
    pub fn is_interface(&self) -> bool {
        self.flags.contains(Flags::INTERFACE)
    }

    /// The superclass, then the direct superinterfaces.
    pub fn supertypes(&self) -> impl Iterator<Item = Type> {
        self.superclass.into_iter().chain(self.interfaces.iter().copied())
    }

    /// The class itself, unless it is a member of another's nest.
    pub fn nest_host(&self) -> Type {
        self.attributes.nest_host.unwrap_or(self.ty)
    }

    /// The declared fields, in order.
    pub fn fields(&self) -> impl ExactSizeIterator<Item = FieldId> + Clone {
        self.fields.ids()
    }

    /// The declared methods, in order.
    pub fn methods(&self) -> impl ExactSizeIterator<Item = MethodId> + Clone {
        self.methods.ids()
    }

    /// The declared fields, and then the declared methods.
    pub fn members(&self) -> impl Iterator<Item = Item> + Clone {
        self.fields().map(Item::from).chain(self.methods().map(Item::from))
    }

    /// The declared field with this name and type.
    pub fn field(&self, name: Symbol, ty: Type) -> Option<FieldId> {
        self.fields.get((name, ty))
    }

    /// The declared method with this name and descriptor.
    pub fn method(&self, signature: Signature) -> Option<MethodId> {
        self.methods.get(signature)
    }
}

/// A field.
#[derive(Debug)]
pub struct Field {
    pub(crate) holder: ClassId,
    pub(crate) reference: FieldRef,
    pub(crate) original: FieldRef,
    /// Its flags.
    pub flags: Flags,
    /// Its attributes.
    pub attributes: Box<FieldAttributes>,
}

impl Field {
    pub(crate) fn new(
        holder: ClassId,
        holder_type: Type,
        FieldInfo { flags, name, ty, attributes }: FieldInfo,
    ) -> Self {
        let reference = FieldRef { holder: holder_type, name, ty };
        Self { holder, reference, original: reference, flags, attributes: Box::new(attributes) }
    }

    /// The class that declares it.
    pub fn holder(&self) -> ClassId {
        self.holder
    }

    /// Its current holder, name and type.
    pub fn reference(&self) -> FieldRef {
        self.reference
    }

    /// Its holder, name and type in the input.
    pub fn original(&self) -> FieldRef {
        self.original
    }

    /// Its current name.
    pub fn name(&self) -> Symbol {
        self.reference.name
    }

    /// Its current type.
    pub fn ty(&self) -> Type {
        self.reference.ty
    }

    /// Whether it belongs to the class and not to an instance.
    pub fn is_static(&self) -> bool {
        self.flags.contains(Flags::STATIC)
    }
}

/// A method, a constructor or a static initializer.
#[derive(Debug)]
pub struct Method {
    pub(crate) holder: ClassId,
    pub(crate) reference: MethodRef,
    pub(crate) original: MethodRef,
    /// Its flags.
    pub flags: Flags,
    /// The storage of [`Body::Bytecode`](crate::Body::Bytecode). Code that can meet lifted methods asks
    /// [`Bodies::of`](crate::Bodies::of) instead.
    pub code: Option<MethodCode>,
    /// Its other attributes.
    pub attributes: Box<MethodAttributes>,
}

impl Method {
    pub(crate) fn new(holder: ClassId, holder_type: Type, info: MethodInfo) -> Self {
        let MethodInfo { flags, name, proto, code, attributes } = info;
        let reference = MethodRef { holder: holder_type, name, proto };
        Self { holder, reference, original: reference, flags, code, attributes: Box::new(attributes) }
    }

    /// The class that declares it.
    pub fn holder(&self) -> ClassId {
        self.holder
    }

    /// Its current holder, name and descriptor.
    pub fn reference(&self) -> MethodRef {
        self.reference
    }

    /// Its holder, name and descriptor in the input.
    pub fn original(&self) -> MethodRef {
        self.original
    }

    /// Its current name.
    pub fn name(&self) -> Symbol {
        self.reference.name
    }

    /// Its current descriptor.
    pub fn proto(&self) -> Proto {
        self.reference.proto
    }

    /// Its current name and descriptor.
    pub fn signature(&self) -> Signature {
        self.reference.signature()
    }

    /// Whether it has no receiver. Before Java 7 a static initializer need not say so.
    pub fn is_static(&self) -> bool {
        self.flags.contains(Flags::STATIC) || self.name() == Symbol::CLINIT
    }

    /// Whether it is declared without a body.
    pub fn is_abstract(&self) -> bool {
        self.flags.contains(Flags::ABSTRACT)
    }

    /// Whether it is an `<init>`.
    pub fn is_constructor(&self) -> bool {
        self.name() == Symbol::INIT
    }

    /// Whether it takes part in dispatch: it can override, and be overridden unless it is final.
    pub fn is_virtual(&self) -> bool {
        !self.is_static() && !self.is_constructor() && self.flags.visibility() != Visibility::Private
    }
}
