//! A message as a tree, with the strings themselves in the place of their indices.

use jarpress_names::Symbol;

use crate::class_name::ClassName;
use crate::error::Error;
use crate::schema::{Content, Shape, field};
use crate::strings::TableBuilder;
use crate::wire::{Wire, read_fields, write_field};

/// Kotlin's own reader stops at this depth too. It bounds the recursion of all that walks a message.
const MAX_DEPTH: usize = 64;

/// What a name in a type is the name of.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Mention {
    /// A class or an interface.
    Class,
    /// A type alias, which has no class file.
    Alias,
}

#[derive(Clone, PartialEq, Debug)]
pub(crate) enum Value {
    Plain(Wire),
    Text(Symbol),
    Name(Mention, ClassName),
    Message(Message),
}

#[derive(Clone, PartialEq, Debug)]
pub(crate) struct Message {
    pub(crate) shape: Shape,
    pub(crate) fields: Vec<(u32, Value)>,
}

impl Message {
    pub(crate) fn new(shape: Shape) -> Self {
        Self { shape, fields: Vec::new() }
    }

    pub(crate) fn read(shape: Shape, bytes: &[u8], strings: &[ClassName]) -> Result<Self, Error> {
        Self::read_at(shape, bytes, strings, 0)
    }

    fn read_at(shape: Shape, bytes: &[u8], strings: &[ClassName], depth: usize) -> Result<Self, Error> {
        if depth > MAX_DEPTH {
            return Err(Error::Malformed);
        }
        let mut fields = Vec::new();
        for (number, wire) in read_fields(bytes)? {
            match shape.content(number).ok_or(Error::UnknownField(number))? {
                Content::Plain => fields.push((number, Value::Plain(wire))),
                Content::Message(inner) => {
                    fields.push((number, Value::Message(Self::read_at(inner, wire.bytes()?, strings, depth + 1)?)));
                }
                content => {
                    for index in wire.numbers()? {
                        let name = *strings.get(index as usize).ok_or(Error::Malformed)?;
                        let value = match content {
                            Content::Class => Value::Name(Mention::Class, name),
                            Content::Alias => Value::Name(Mention::Alias, name),
                            _ => Value::Text(name.text),
                        };
                        fields.push((number, value));
                    }
                }
            }
        }
        Ok(Self { shape, fields })
    }

    pub(crate) fn write(&self, strings: &mut TableBuilder) -> Vec<u8> {
        let mut out = Vec::new();
        for (number, value) in &self.fields {
            let wire = match value {
                Value::Plain(wire) => wire.clone(),
                Value::Text(text) => Wire::Number(strings.text(*text)),
                Value::Name(_, name) => Wire::Number(strings.class(*name)),
                Value::Message(inner) => Wire::Bytes(inner.write(strings)),
            };
            write_field(&mut out, *number, &wire);
        }
        out
    }

    fn values(&self, number: u32) -> impl Iterator<Item = &Value> {
        self.fields.iter().filter(move |field| field.0 == number).map(|field| &field.1)
    }

    pub(crate) fn number(&self, number: u32) -> Option<u64> {
        self.values(number).find_map(|it| if let Value::Plain(Wire::Number(it)) = it { Some(*it) } else { None })
    }

    pub(crate) fn texts(&self, number: u32) -> impl Iterator<Item = Symbol> {
        self.values(number).filter_map(|it| if let Value::Text(text) = it { Some(*text) } else { None })
    }

    pub(crate) fn names(&self, number: u32) -> impl Iterator<Item = ClassName> {
        self.values(number).filter_map(|it| if let Value::Name(_, name) = it { Some(*name) } else { None })
    }

    pub(crate) fn messages(&self, number: u32) -> impl Iterator<Item = &Self> {
        self.values(number).filter_map(|it| if let Value::Message(inner) = it { Some(inner) } else { None })
    }

    pub(crate) fn remove(&mut self, numbers: &[u32]) {
        self.fields.retain(|(number, _)| !numbers.contains(number));
    }

    /// Adds the classes that this message names, at any depth.
    pub(crate) fn collect_classes(&self, classes: &mut Vec<ClassName>) {
        for (_, value) in &self.fields {
            match value {
                Value::Name(Mention::Class, name) => classes.push(*name),
                Value::Message(inner) => inner.collect_classes(classes),
                _ => {}
            }
        }
    }

    /// Replaces each name. Where `map` says that something is gone, the smallest part around it that can be mended is.
    /// Returns whether this message is sound, or else is left for the one around it to mend.
    pub(crate) fn map_names(&mut self, map: &mut dyn FnMut(Mention, ClassName) -> Option<ClassName>) -> bool {
        let (shape, mut broken) = (self.shape, Vec::new());
        self.fields.retain_mut(|(number, value)| {
            let (is_sound, is_optional) = match value {
                Value::Name(mention, name) => (map(*mention, *name).map(|new| *name = new).is_some(), false),
                Value::Message(inner) => {
                    let is_abbreviation = shape == Shape::Type && *number == field::ABBREVIATED_TYPE;
                    let is_annotation = inner.shape == Shape::Annotation && shape != Shape::AnnotationValue;
                    (inner.map_names(map), is_abbreviation || is_annotation)
                }
                _ => (true, false),
            };
            broken.extend((!is_sound && !is_optional).then_some(*number));
            is_sound || !is_optional
        });
        match shape {
            Shape::Type if broken.contains(&field::TYPE_CLASS) => {
                self.remove(&[field::TYPE_CLASS, field::TYPE_ARGUMENT, field::OUTER_TYPE, field::ABBREVIATED_TYPE]);
                self.fields.push((field::TYPE_CLASS, Value::Name(Mention::Class, ClassName::new("kotlin/Any"))));
                true
            }
            // An alias of an alias that is gone comes to stand for what both expand to.
            Shape::TypeAlias if broken.contains(&field::UNDERLYING_TYPE) => {
                let expanded = self.messages(field::EXPANDED_TYPE).next().cloned();
                self.remove(&[field::UNDERLYING_TYPE]);
                self.fields.extend(expanded.map(|it| (field::UNDERLYING_TYPE, Value::Message(it))));
                true
            }
            _ => broken.is_empty(),
        }
    }
}
