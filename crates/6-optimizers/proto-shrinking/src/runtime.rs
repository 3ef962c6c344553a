//! What we know of the lite runtime.
//!
//! Libraries often move it to another package, so it is found by its shape: it is where the superclass of the messages
//! is. Only the classes in that package go by their simple names.

use jarpress_classfile::Flags;
use jarpress_names::{MethodRef, Proto, Signature, Symbol, Type};
use jarpress_program::{ClassId, MethodId, Program};

/// The classes of the runtime that ask a registry for an extension, only in order to parse its data.
const PARSERS: [&[u8]; 5] =
    [b"ArrayDecoders", b"ExtensionSchemaLite", b"GeneratedMessageLite", b"MessageSchema", b"MessageSetSchema"];

/// The classes of the runtime whose reflection finds only what the tables name, and the accessors that `toString()` prints.
const REFLECTING: [&[u8]; 4] = [b"GeneratedMessageLite", b"MessageLiteToString", b"MessageSchema", b"UnsafeUtil"];

/// The packages that hold a copy of the runtime.
#[derive(Default)]
pub(crate) struct Runtime(pub(crate) Vec<&'static [u8]>);

/// The `dynamicMethod` of a class that protoc generated for a message, which builds its table. It implements the one of
/// `GeneratedMessageLite`, whose first parameter is an enum that is nested there.
pub(crate) fn dynamic_method(program: &Program, class: ClassId) -> Option<MethodId> {
    let data = &program[class];
    let parent = data.superclass.filter(|_| !data.flags.contains(Flags::ABSTRACT))?;
    let name = parent.internal_name();
    let base = name.strip_suffix(b"$ExtendableMessage").unwrap_or(name);
    if !base.ends_with(b"GeneratedMessageLite") {
        return None;
    }
    let selector = Type::from_internal_name(&[base, b"$MethodToInvoke"].concat()).ok()?;
    let proto = Proto::new(&[selector, Type::OBJECT, Type::OBJECT], Type::OBJECT);
    let signature = Signature { name: Symbol::new("dynamicMethod"), proto };
    let is_message =
        |it: ClassId| simple_name(program[it].ty()) == b"MessageLite" && program[it].ty().package() == parent.package();
    // Without the runtime, all that we have is the generated code.
    let inherits_it = program.class(parent).is_none_or(|parent| {
        program.resolve_method_in(parent, signature).is_ok_and(|it| program[it].is_abstract())
            && program.ancestors(parent).any(is_message)
    });
    data.method(signature).filter(|_| inherits_it)
}

fn simple_name(ty: Type) -> &'static [u8] {
    ty.internal_name().rsplit(|&byte| byte == b'/').next().unwrap_or_default()
}

impl Runtime {
    /// The runtimes of these messages.
    pub(crate) fn of(program: &Program, messages: impl Iterator<Item = ClassId>) -> Self {
        let mut packages: Vec<&[u8]> = messages.filter_map(|it| program[it].superclass).map(Type::package).collect();
        packages.sort_unstable();
        packages.dedup();
        Self(packages)
    }

    /// The simple name of a class of the runtime; empty for any other type.
    fn name(&self, ty: Type) -> &'static [u8] {
        if ty.is_class() && self.0.contains(&ty.package()) { simple_name(ty) } else { b"" }
    }

    /// Whether the tables say what a class finds by reflection, so that the general analysis is not needed.
    pub(crate) fn is_understood(&self, ty: Type) -> bool {
        REFLECTING.contains(&self.name(ty))
    }

    pub(crate) fn is_message_base(&self, ty: Type) -> bool {
        matches!(self.name(ty), b"GeneratedMessageLite" | b"GeneratedMessageLite$ExtendableMessage")
    }

    pub(crate) fn is_extension(&self, ty: Type) -> bool {
        self.name(ty) == b"GeneratedMessageLite$GeneratedExtension"
    }

    /// Whether a cast to `ty` lets every extension pass.
    pub(crate) fn admits_extensions(&self, ty: Type) -> bool {
        self.is_extension(ty) || ty == Type::OBJECT || self.name(ty) == b"ExtensionLite"
    }

    pub(crate) fn is_enum_interface(&self, ty: Type) -> bool {
        self.name(ty) == b"Internal$EnumLite"
    }

    pub(crate) fn is_parser(&self, ty: Type) -> bool {
        PARSERS.contains(&self.name(ty).split(|&byte| byte == b'$').next().unwrap_or_default())
    }

    /// Whether the static members of `ty` only supply constants, such as types and default values.
    pub(crate) fn supplies_constants(&self, ty: Type) -> bool {
        matches!(self.name(ty), b"WireFormat$FieldType" | b"Internal" | b"ByteString" | b"MapFieldLite")
    }

    pub(crate) fn is_lookup(&self, method: MethodRef) -> bool {
        method.name.as_bytes().starts_with(b"findLiteExtensionByNumber")
            && self.is_extension(method.proto.result())
            && matches!(*method.proto.params(), [host, Type::INT] if self.name(host) == b"MessageLite")
    }

    /// Both overloads are final.
    pub(crate) fn is_registration(&self, method: MethodRef) -> bool {
        method.name == "add"
            && matches!(self.name(method.holder), b"ExtensionRegistryLite" | b"ExtensionRegistry")
            && method.proto.result() == Type::VOID
            && matches!(*method.proto.params(), [it] if it != Type::OBJECT && self.admits_extensions(it))
    }

    /// The operands are the default instance, the string and the objects.
    pub(crate) fn is_table_factory(&self, method: MethodRef) -> bool {
        method.name == "newMessageInfo"
            && matches!(*method.proto.params(), [it, Type::STRING, Type::OBJECT_ARRAY] if self.name(it) == b"MessageLite")
    }

    /// For a factory of extensions, which of its operands are the payload's default instance and the field number. The
    /// first is the default instance of the extended message.
    pub(crate) fn factory_operands(&self, method: MethodRef) -> Option<(usize, usize)> {
        let operands = match method.name.as_bytes() {
            b"newSingularGeneratedExtension" => (2, 4),
            b"newRepeatedGeneratedExtension" => (1, 3),
            _ => return None,
        };
        (self.is_message_base(method.holder) && method.proto.params().len() == 7).then_some(operands)
    }
}
