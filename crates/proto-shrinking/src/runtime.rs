//! What we know of the lite runtime. Classes go by their simple names, since libraries often relocate it.

use jarpress_names::{MethodRef, Type};

/// The classes of the runtime that ask a registry for an extension, only in order to parse its data.
const PARSERS: [&[u8]; 5] =
    [b"ArrayDecoders", b"ExtensionSchemaLite", b"GeneratedMessageLite", b"MessageSchema", b"MessageSetSchema"];

fn simple_name(ty: Type) -> &'static [u8] {
    ty.internal_name().rsplit(|&byte| byte == b'/').next().unwrap_or_default()
}

fn outermost_name(ty: Type) -> &'static [u8] {
    simple_name(ty).split(|&byte| byte == b'$').next().unwrap_or_default()
}

pub(crate) fn is_message_base(ty: Type) -> bool {
    matches!(simple_name(ty), b"GeneratedMessageLite" | b"GeneratedMessageLite$ExtendableMessage")
}

pub(crate) fn is_extension(ty: Type) -> bool {
    ty.is_class() && simple_name(ty) == b"GeneratedMessageLite$GeneratedExtension"
}

/// Whether a cast to `ty` lets every extension pass.
pub(crate) fn admits_extensions(ty: Type) -> bool {
    is_extension(ty) || ty == Type::OBJECT || (ty.is_class() && simple_name(ty) == b"ExtensionLite")
}

pub(crate) fn is_enum_interface(ty: Type) -> bool {
    simple_name(ty) == b"Internal$EnumLite"
}

pub(crate) fn is_parser(ty: Type) -> bool {
    PARSERS.contains(&outermost_name(ty))
}

/// Whether the static members of `ty` only supply constants, such as types and default values.
pub(crate) fn supplies_constants(ty: Type) -> bool {
    matches!(simple_name(ty), b"WireFormat$FieldType" | b"Internal" | b"ByteString" | b"MapFieldLite")
}

pub(crate) fn is_lookup(method: MethodRef) -> bool {
    method.name.as_bytes().starts_with(b"findLiteExtensionByNumber")
        && is_extension(method.proto.result())
        && matches!(*method.proto.params(), [host, Type::INT] if simple_name(host) == b"MessageLite")
}

/// Both overloads are final.
pub(crate) fn is_registration(method: MethodRef) -> bool {
    method.name == "add"
        && matches!(simple_name(method.holder), b"ExtensionRegistryLite" | b"ExtensionRegistry")
        && method.proto.result() == Type::VOID
        && matches!(*method.proto.params(), [extension] if extension != Type::OBJECT && admits_extensions(extension))
}

/// The operands are the default instance, the string and the objects.
pub(crate) fn is_table_factory(method: MethodRef) -> bool {
    method.name == "newMessageInfo" && matches!(method.proto.params(), [_, Type::STRING, Type::OBJECT_ARRAY])
}

/// For a factory of extensions, which of its operands are the payload's default instance and the field number. The
/// first is the default instance of the extended message.
pub(crate) fn factory_operands(method: MethodRef) -> Option<(usize, usize)> {
    let operands = match method.name.as_bytes() {
        b"newSingularGeneratedExtension" => (2, 4),
        b"newRepeatedGeneratedExtension" => (1, 3),
        _ => return None,
    };
    (is_message_base(method.holder) && method.proto.params().len() == 7).then_some(operands)
}
