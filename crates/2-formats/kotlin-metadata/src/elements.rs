//! The elements of the annotation itself.

use jarpress_classfile::{Annotation, ElementValue};
use jarpress_names::{Constant, Symbol, Type};

use crate::error::Error;

pub(crate) const KIND: &str = "k";
pub(crate) const VERSION: &str = "mv";
pub(crate) const DATA: &str = "d1";
pub(crate) const STRINGS: &str = "d2";
/// In a part of a multi-file class, the name of its facade.
pub(crate) const FACADE: &str = "xs";
pub(crate) const PACKAGE: &str = "pn";

/// A constant may take 65,535 bytes, and each byte of data takes at most two.
const BYTES_PER_STRING: usize = u16::MAX as usize / 2;

/// The class `kotlin.Metadata`.
pub fn annotation_type() -> Type {
    Type::class("kotlin/Metadata")
}

/// Every string in the annotation. Whatever the version of the metadata, each name that it holds is in one of these.
pub fn strings_of(annotation: &Annotation) -> impl Iterator<Item = Symbol> {
    [DATA, STRINGS, FACADE].into_iter().flat_map(|name| texts(annotation, name))
}

/// The value of an element, or the values if it is an array.
fn constants(annotation: &Annotation, name: &'static str) -> impl Iterator<Item = Constant> {
    let values = annotation.elements.iter().filter(move |(it, _)| *it == name).flat_map(|(_, value)| match value {
        ElementValue::Array(values) => &values[..],
        value => std::slice::from_ref(value),
    });
    values.filter_map(|value| if let ElementValue::Constant(_, constant) = *value { Some(constant) } else { None })
}

pub(crate) fn numbers(annotation: &Annotation, name: &'static str) -> impl Iterator<Item = i32> {
    constants(annotation, name).filter_map(|it| if let Constant::Int(number) = it { Some(number) } else { None })
}

pub(crate) fn texts(annotation: &Annotation, name: &'static str) -> impl Iterator<Item = Symbol> {
    constants(annotation, name).filter_map(|it| if let Constant::String(text) = it { Some(text) } else { None })
}

pub(crate) fn text_value(text: Symbol) -> ElementValue {
    ElementValue::Constant(Type::STRING, Constant::String(text))
}

pub(crate) fn array_value(texts: impl IntoIterator<Item = Symbol>) -> ElementValue {
    ElementValue::Array(texts.into_iter().map(text_value).collect())
}

/// Replaces an element or, given `None`, removes it.
pub(crate) fn set(annotation: &mut Annotation, name: &str, value: Option<ElementValue>) {
    let position = annotation.elements.iter().position(|(it, _)| *it == name);
    let end = annotation.elements.len();
    annotation.elements.splice(position.map_or(end..end, |at| at..at + 1), value.map(|it| (Symbol::new(name), it)));
}

/// The bytes in `d1`, which has one character for each, after a zero that marks this encoding.
pub(crate) fn data(annotation: &Annotation) -> Result<Vec<u8>, Error> {
    let mut units = texts(annotation, DATA).flat_map(Symbol::utf16);
    if units.next().is_some_and(|mark| mark != 0) {
        return Err(Error::Malformed);
    }
    units.map(|unit| u8::try_from(unit).map_err(|_| Error::Malformed)).collect()
}

pub(crate) fn data_value(bytes: &[u8]) -> ElementValue {
    let marked = [&[0], bytes].concat();
    array_value(marked.chunks(BYTES_PER_STRING).map(|chunk| Symbol::from_utf16(chunk.iter().map(|&it| it.into()))))
}
