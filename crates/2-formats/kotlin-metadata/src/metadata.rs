//! The description of one class file.

use jarpress_classfile::Annotation;
use jarpress_names::{Symbol, Type};

use crate::class_name::ClassName;
use crate::declaration::{DEFAULT_FLAGS, Declaration, Scope, Visibility};
use crate::elements::{self, DATA, FACADE, KIND, PACKAGE, STRINGS, VERSION};
use crate::error::{Error, check_version};
use crate::message::{Mention, Message, Value};
use crate::schema::{Shape, field};
use crate::strings::{TableBuilder, read_table};
use crate::wire::{read_delimited, write_delimited};

/// The parts of the flags of a class that are read here.
const CLASS_KIND: u64 = 7 << 6;
const COMPANION_OBJECT: u64 = 6 << 6;
const IS_VALUE_CLASS: u64 = 1 << 13;

/// What a class file was compiled from.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Kind {
    /// A class, an interface or an object.
    Class,
    /// The top-level declarations of one file, such as `CartKt`. Kotlin calls this a file facade.
    File,
    /// A lambda, or a helper such as `$DefaultImpls` and `$WhenMappings`.
    Synthetic,
    /// The class through which the declarations of several files are called, under `@JvmMultifileClass`.
    MultiFileFacade,
    /// One of those files.
    MultiFilePart,
}

/// The content of a `kotlin.Metadata` annotation.
#[derive(Clone, PartialEq, Debug)]
#[non_exhaustive]
pub struct Metadata {
    /// What the class file was compiled from. Changes are not written.
    pub kind: Kind,
    /// The members of a class, or the top-level declarations of a file.
    pub declarations: Vec<Declaration>,
    /// The simple name of the companion object.
    pub companion: Option<Symbol>,
    /// The simple names of the nested classes, with that of the companion object.
    pub nested_classes: Vec<Symbol>,
    /// The direct subclasses of a sealed class.
    pub sealed_subclasses: Vec<ClassName>,
    /// The parts of a multi-file facade.
    pub parts: Vec<Type>,
    /// The facade of a part.
    pub facade: Option<Type>,
    /// The package that Kotlin sees a file in, with dots, if that is not the package of its class.
    pub package: Option<Symbol>,
    /// The rest of the message, if there is one.
    rest: Option<Message>,
}

/// The fields of a class or a file that hold its declarations.
fn declaration_fields(container: Shape) -> &'static [(u32, Shape)] {
    use Shape::{Constructor, EnumEntry, Function, Property, TypeAlias};
    match container {
        Shape::Class => &[(8, Constructor), (9, Function), (10, Property), (11, TypeAlias), (13, EnumEntry)],
        Shape::Package => &[(3, Function), (4, Property), (5, TypeAlias)],
        _ => &[],
    }
}

fn with_scope<T>(container: &Message, work: impl FnOnce(Scope<'_>) -> T) -> T {
    let types: Vec<&Message> = container.messages(field::TYPE_TABLE).flat_map(|table| table.messages(1)).collect();
    work(Scope { class: container.names(field::CLASS_NAME).next(), types: &types })
}

impl Metadata {
    /// Decodes an annotation of the type [`annotation_type`](crate::annotation_type).
    pub fn read(annotation: &Annotation) -> Result<Self, Error> {
        check_version(&elements::numbers(annotation, VERSION).collect::<Vec<i32>>())?;
        let (kind, shape) = match elements::numbers(annotation, KIND).next().unwrap_or(1) {
            1 => (Kind::Class, Some(Shape::Class)),
            2 => (Kind::File, Some(Shape::Package)),
            3 => (Kind::Synthetic, elements::texts(annotation, DATA).next().map(|_| Shape::Function)),
            4 => (Kind::MultiFileFacade, None),
            5 => (Kind::MultiFilePart, Some(Shape::Package)),
            _ => return Err(Error::Malformed),
        };
        let classes_in = |name: &'static str, holder: Kind| -> Result<Vec<Type>, Error> {
            let names = elements::texts(annotation, name).filter(|_| kind == holder);
            names.map(|name| Type::from_internal_name(name.as_bytes()).map_err(|_| Error::Malformed)).collect()
        };
        let mut metadata = Self {
            kind,
            declarations: Vec::new(),
            companion: None,
            nested_classes: Vec::new(),
            sealed_subclasses: Vec::new(),
            parts: classes_in(DATA, Kind::MultiFileFacade)?,
            facade: classes_in(FACADE, Kind::MultiFilePart)?.pop(),
            package: elements::texts(annotation, PACKAGE).find(|&name| name != Symbol::EMPTY),
            rest: None,
        };
        if let Some(shape) = shape {
            let mut data = &elements::data(annotation)?[..];
            let stored: Vec<Symbol> = elements::texts(annotation, STRINGS).collect();
            let strings = read_table(read_delimited(&mut data)?, &stored)?;
            metadata.take_apart(Message::read(shape, data, &strings)?);
        }
        Ok(metadata)
    }

    fn take_apart(&mut self, mut message: Message) {
        let listed = declaration_fields(message.shape);
        let is_declaration = |(number, _): &mut (u32, Value)| listed.iter().any(|(known, _)| known == number);
        let taken: Vec<(u32, Value)> = message.fields.extract_if(.., is_declaration).collect();
        let inner = taken.into_iter().filter_map(|(_, it)| if let Value::Message(it) = it { Some(it) } else { None });
        self.declarations = with_scope(&message, |scope| inner.map(|it| Declaration::read(it, scope)).collect());
        if self.kind == Kind::Class {
            self.companion = message.texts(field::COMPANION).next();
            self.nested_classes = message.texts(field::NESTED_CLASS).collect();
            self.sealed_subclasses = message.names(field::SEALED_SUBCLASS).collect();
            message.remove(&[field::COMPANION, field::NESTED_CLASS, field::SEALED_SUBCLASS]);
        }
        self.rest = Some(message);
    }

    /// Replaces the content of the annotation that this was read from. Its version and its flags stay.
    pub fn write(&self, annotation: &mut Annotation) {
        let internal_name = |class: &Type| Symbol::from_bytes(class.internal_name());
        elements::set(annotation, PACKAGE, self.package.map(elements::text_value));
        if let Some(facade) = &self.facade {
            elements::set(annotation, FACADE, Some(elements::text_value(internal_name(facade))));
        }
        let (data, strings) = match &self.rest {
            Some(rest) => {
                let (mut table, mut data) = (TableBuilder::default(), Vec::new());
                let message = self.put_together(rest).write(&mut table);
                let (records, strings) = table.finish();
                write_delimited(&mut data, &records);
                data.extend(message);
                (Some(elements::data_value(&data)), Some(elements::array_value(strings)))
            }
            None if self.parts.is_empty() => (None, None),
            None => (Some(elements::array_value(self.parts.iter().map(internal_name))), None),
        };
        elements::set(annotation, DATA, data);
        elements::set(annotation, STRINGS, strings);
    }

    fn put_together(&self, rest: &Message) -> Message {
        let mut message = rest.clone();
        for &(number, shape) in declaration_fields(rest.shape) {
            let alike = self.declarations.iter().filter(|it| it.message.shape == shape);
            with_scope(rest, |scope| {
                message.fields.extend(alike.map(|it| (number, Value::Message(it.to_message(scope)))));
            });
        }
        message.fields.extend(self.companion.map(|name| (field::COMPANION, Value::Text(name))));
        message.fields.extend(self.nested_classes.iter().map(|&name| (field::NESTED_CLASS, Value::Text(name))));
        let subclasses = self.sealed_subclasses.iter().map(|&name| Value::Name(Mention::Class, name));
        message.fields.extend(subclasses.map(|value| (field::SEALED_SUBCLASS, value)));
        message
    }

    fn class_flags(&self) -> u64 {
        let class = self.rest.as_ref().filter(|_| self.kind == Kind::Class);
        class.and_then(|class| class.number(field::CLASS_FLAGS)).unwrap_or(DEFAULT_FLAGS)
    }

    /// The name of a class. The other kinds have none.
    pub fn name(&self) -> Option<ClassName> {
        self.rest.as_ref().filter(|_| self.kind == Kind::Class)?.names(field::CLASS_NAME).next()
    }

    /// Whether this is the companion object of the class around it.
    pub fn is_companion(&self) -> bool {
        self.class_flags() & CLASS_KIND == COMPANION_OBJECT
    }

    /// Who may use a class. The other kinds count as public.
    pub fn visibility(&self) -> Visibility {
        Visibility::in_flags(self.class_flags())
    }

    /// Whether this is a value class, whose instances the compiler replaces by their one property.
    pub fn is_value_class(&self) -> bool {
        self.class_flags() & IS_VALUE_CLASS != 0
    }

    /// The classes that are named outside the declarations: the class itself, its supertypes, the bounds of its type
    /// parameters and its sealed subclasses.
    pub fn header_classes(&self) -> Vec<ClassName> {
        let mut classes = self.sealed_subclasses.clone();
        self.rest.iter().for_each(|rest| rest.collect_classes(&mut classes));
        classes
    }

    /// Removes the supertypes of a class for which `keep` is false. A class that has none left extends `Any`.
    pub fn retain_supertypes(&mut self, mut keep: impl FnMut(ClassName) -> bool) {
        let Some(class) = self.rest.as_mut().filter(|_| self.kind == Kind::Class) else { return };
        let count = class.fields.len();
        class.fields.retain(|field| match field {
            (field::SUPERTYPE, Value::Message(ty)) => ty.names(field::TYPE_CLASS).all(&mut keep),
            _ => true,
        });
        if class.fields.len() < count && class.messages(field::SUPERTYPE).next().is_none() {
            let any = (field::TYPE_CLASS, Value::Name(Mention::Class, ClassName::new("kotlin/Any")));
            class.fields.push((field::SUPERTYPE, Value::Message(Message { shape: Shape::Type, fields: vec![any] })));
        }
    }

    /// Replaces the name of every class and type alias, but not the descriptors of [members](Declaration::members).
    ///
    /// `map` returns `None` for what is gone. A type of such a class becomes `Any`, an annotation or a sealed subclass
    /// is left out, and an alias is replaced by what it stands for.
    pub fn map_names(&mut self, mut map: impl FnMut(Mention, ClassName) -> Option<ClassName>) {
        self.sealed_subclasses = self.sealed_subclasses.iter().filter_map(|&it| map(Mention::Class, it)).collect();
        for message in self.rest.iter_mut().chain(self.declarations.iter_mut().map(|it| &mut it.message)) {
            message.map_names(&mut map);
        }
    }
}
