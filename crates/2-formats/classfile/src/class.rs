//! A class file as plain data, with every constant pool index replaced by what it stands for.

use jarpress_names::{Proto, Symbol, Type};

use crate::{ClassAttributes, FieldAttributes, Flags, MethodAttributes, MethodCode, VerificationType, Version};

/// A class, an interface or a module descriptor.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct ClassFile {
    pub version: Version,
    pub flags: Flags,
    pub ty: Type,
    /// `None` for `java.lang.Object` and for a module descriptor.
    pub superclass: Option<Type>,
    pub interfaces: Vec<Type>,
    pub fields: Vec<FieldInfo>,
    pub methods: Vec<MethodInfo>,
    pub attributes: ClassAttributes,
}

/// A field's declaration.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct FieldInfo {
    pub flags: Flags,
    pub name: Symbol,
    pub ty: Type,
    pub attributes: FieldAttributes,
}

/// A method's declaration and body.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct MethodInfo {
    pub flags: Flags,
    pub name: Symbol,
    pub proto: Proto,
    /// `None` for an abstract or native method.
    pub code: Option<MethodCode>,
    pub attributes: MethodAttributes,
}

impl MethodInfo {
    pub(crate) fn receiver_on_entry(&self, holder: Type) -> Option<VerificationType> {
        // Before Java 7, a static initializer did not need its flag.
        let is_static = self.flags.contains(Flags::STATIC) || self.name == Symbol::CLINIT;
        (!is_static).then(|| VerificationType::of_receiver(holder, self.name))
    }
}
