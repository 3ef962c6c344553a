//! Functions, properties and the other declarations, each with the JVM members that it is compiled to.

use jarpress_names::Symbol;

use crate::class_name::ClassName;
use crate::message::{Message, Value};
use crate::schema::{Shape, field};

/// The flags of a public final declaration, which is what a message without flags has.
pub(crate) const DEFAULT_FLAGS: u64 = 6;
const IS_INLINE_FUNCTION: u64 = 1 << 10;
const IS_INLINE_ACCESSOR: u64 = 1 << 8;

/// The fields of a property's signature, each with the field of the property that has its own flags.
const PROPERTY_MEMBERS: [(Role, u32, Option<u32>); 5] = [
    (Role::Field, 1, None),
    (Role::Annotations, 2, None),
    (Role::Getter, 3, Some(7)),
    (Role::Setter, 4, Some(8)),
    (Role::Delegate, 5, None),
];

/// Who may use a declaration in Kotlin source. On the JVM, an `internal` one is public.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[allow(missing_docs)]
pub enum Visibility {
    /// Private, or local to a function.
    Private,
    Internal,
    Protected,
    Public,
}

impl Visibility {
    pub(crate) fn in_flags(flags: u64) -> Self {
        match flags >> 1 & 7 {
            0 => Self::Internal,
            2 => Self::Protected,
            3 => Self::Public,
            _ => Self::Private,
        }
    }
}

/// What a declaration declares.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum DeclarationKind {
    Constructor,
    Function,
    Property,
    TypeAlias,
    EnumEntry,
}

/// What a JVM member is to its declaration.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Role {
    /// The method of a function or a constructor.
    Method,
    /// The backing field of a property, or the field of an enum entry.
    Field,
    /// The getter of a property.
    Getter,
    /// The setter of a property.
    Setter,
    /// The empty method that carries the annotations of a property.
    Annotations,
    /// The method that returns the delegate of a property.
    Delegate,
}

/// A method or a field that a declaration is compiled to.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct JvmMember {
    /// What it is to the declaration.
    pub role: Role,
    /// Its name on the JVM.
    pub name: Symbol,
    /// Its descriptor.
    pub descriptor: Symbol,
    /// That of the declaration, unless this is an accessor with a visibility of its own. Changes are not written.
    pub visibility: Visibility,
    /// Whether the compiler copies its code into each caller. Changes are not written.
    pub is_inline: bool,
}

/// A member of a class or of a file, as Kotlin sees it.
#[derive(Clone, PartialEq, Debug)]
#[non_exhaustive]
pub struct Declaration {
    /// What it declares.
    pub kind: DeclarationKind,
    /// Its name in Kotlin, or `<init>`. Changes are not written.
    pub name: Symbol,
    /// Who may use it. Changes are not written.
    pub visibility: Visibility,
    /// What it is compiled to. These may be renamed, and a property may lose some. A type alias has none.
    pub members: Vec<JvmMember>,
    /// All but the JVM signature.
    pub(crate) message: Message,
}

/// What the signatures of declarations may depend on in the class or file around them.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    pub(crate) class: Option<ClassName>,
    /// The types that messages refer to by their position.
    pub(crate) types: &'a [&'a Message],
}

impl Declaration {
    /// The classes in its types and annotations.
    pub fn classes(&self) -> Vec<ClassName> {
        let mut classes = Vec::new();
        self.message.collect_classes(&mut classes);
        classes
    }

    pub(crate) fn read(mut message: Message, scope: Scope<'_>) -> Self {
        let (kind, name_field, flags_field) = match message.shape {
            Shape::Constructor => (DeclarationKind::Constructor, None, Some(1)),
            Shape::Function => (DeclarationKind::Function, Some(2), Some(9)),
            Shape::Property => (DeclarationKind::Property, Some(2), Some(11)),
            Shape::TypeAlias => (DeclarationKind::TypeAlias, Some(2), Some(1)),
            _ => (DeclarationKind::EnumEntry, Some(1), None),
        };
        let name = name_field.and_then(|number| message.texts(number).next()).unwrap_or(Symbol::INIT);
        let flags = flags_field.and_then(|number| message.number(number)).unwrap_or(DEFAULT_FLAGS);
        let signature = message.messages(field::JVM_SIGNATURE).next().cloned();
        message.remove(&[field::JVM_SIGNATURE]);
        let mut declaration =
            Self { kind, name, visibility: Visibility::in_flags(flags), members: Vec::new(), message };
        declaration.members = declaration.read_members(signature.as_ref(), flags, scope);
        declaration
    }

    fn read_members(&self, signature: Option<&Message>, flags: u64, scope: Scope<'_>) -> Vec<JvmMember> {
        let member = |role: Role, signature: Option<&Message>, visibility: Visibility, is_inline: bool| {
            let given = |number: u32| signature.and_then(|signature| signature.texts(number).next());
            let descriptor = given(field::SIGNATURE_DESCRIPTOR).or_else(|| self.default_descriptor(role, scope))?;
            let name = given(field::SIGNATURE_NAME).unwrap_or(self.name);
            Some(JvmMember { role, name, descriptor, visibility, is_inline })
        };
        let of_property = |&(role, number, flags_field): &(Role, u32, Option<u32>)| {
            let own_flags = flags_field.and_then(|number| self.message.number(number));
            let is_inline = own_flags.is_some_and(|flags| flags & IS_INLINE_ACCESSOR != 0);
            let visibility = own_flags.map_or(self.visibility, Visibility::in_flags);
            member(role, Some(signature?.messages(number).next()?), visibility, is_inline)
        };
        match self.kind {
            DeclarationKind::Constructor | DeclarationKind::Function => {
                let is_inline = self.kind == DeclarationKind::Function && flags & IS_INLINE_FUNCTION != 0;
                Vec::from_iter(member(Role::Method, signature, self.visibility, is_inline))
            }
            DeclarationKind::Property => PROPERTY_MEMBERS.iter().filter_map(of_property).collect(),
            DeclarationKind::EnumEntry => Vec::from_iter(member(Role::Field, None, self.visibility, false)),
            DeclarationKind::TypeAlias => Vec::new(),
        }
    }

    /// The message, with as much of the JVM signature as a reader cannot work out.
    pub(crate) fn to_message(&self, scope: Scope<'_>) -> Message {
        let signature_of = |member: &JvmMember| {
            // Readers expect accessors to be spelt out in full.
            let has_defaults = matches!(member.role, Role::Method | Role::Field);
            let mut signature = Message::new(Shape::Signature);
            if !has_defaults || member.name != self.name {
                signature.fields.push((field::SIGNATURE_NAME, Value::Text(member.name)));
            }
            if Some(member.descriptor) != self.default_descriptor(member.role, scope) {
                signature.fields.push((field::SIGNATURE_DESCRIPTOR, Value::Text(member.descriptor)));
            }
            signature
        };
        let signature = match self.kind {
            DeclarationKind::Constructor | DeclarationKind::Function => {
                self.members.first().map(signature_of).filter(|signature| !signature.fields.is_empty())
            }
            DeclarationKind::Property => {
                let numbered = PROPERTY_MEMBERS.iter().filter_map(|&(role, number, _)| {
                    Some((number, Value::Message(signature_of(self.members.iter().find(|it| it.role == role)?))))
                });
                Some(Message { shape: Shape::PropertySignature, fields: numbered.collect() })
            }
            DeclarationKind::TypeAlias | DeclarationKind::EnumEntry => None,
        };
        let mut message = self.message.clone();
        message.fields.extend(signature.map(|signature| (field::JVM_SIGNATURE, Value::Message(signature))));
        message
    }

    /// The descriptor that follows from the Kotlin types, if they are all plain classes.
    fn default_descriptor(&self, role: Role, scope: Scope<'_>) -> Option<Symbol> {
        // A type is either in one field, or in the table at the position that another field gives.
        let type_in = |message: &'_ Message, [inline, position]: [u32; 2]| -> Option<Option<String>> {
            let listed = || scope.types.get(message.number(position)? as usize).copied();
            let ty = message.messages(inline).next().or_else(listed)?;
            Some(ty.names(field::TYPE_CLASS).next().map(ClassName::default_descriptor))
        };
        let parameters = |number: u32| self.message.messages(number).map(|it| type_in(it, [3, 5]).flatten());
        let descriptor = match (self.kind, role) {
            (DeclarationKind::Constructor, _) => format!("({})V", parameters(2).collect::<Option<String>>()?),
            (DeclarationKind::Function, _) => {
                let receiver = type_in(&self.message, [5, 8]);
                let all: String = receiver.into_iter().chain(parameters(6)).collect::<Option<_>>()?;
                format!("({all}){}", type_in(&self.message, [3, 7])??)
            }
            (DeclarationKind::Property, Role::Field) => type_in(&self.message, [3, 9])??,
            (DeclarationKind::EnumEntry, _) => scope.class?.default_descriptor(),
            _ => return None,
        };
        Some(Symbol::new(&descriptor))
    }
}
