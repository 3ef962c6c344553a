//! The classes that a declaration shows to a compiler.

use jarpress_classfile::{Annotation, CommonAttributes, ElementValue, generic};
use jarpress_names::Type;
use jarpress_program::{Item, Program};

/// The types in the declaration of an item: its supertypes or its descriptor, its generic signature, the exceptions that
/// it declares, and its annotations.
pub(crate) fn types_in(program: &Program, item: Item) -> Vec<Type> {
    let mut types = Types::default();
    types.add_common(program.attributes_of(item));
    match item {
        Item::Class(class) => {
            let attributes = &program[class].attributes;
            types.0.extend(program[class].supertypes());
            types.0.extend(attributes.permitted_subclasses.iter().flatten());
            attributes.record.iter().flatten().for_each(|component| types.add_common(&component.attributes));
        }
        Item::Field(field) => types.0.push(program[field].ty()),
        Item::Method(method) => {
            let attributes = &program[method].attributes;
            types.0.extend(program[method].proto().types().chain(attributes.exceptions.iter().copied()));
            attributes.parameter_annotations.iter().flatten().for_each(|annotation| types.add_annotation(annotation));
            attributes.annotation_default.iter().for_each(|value| types.add_value(value));
        }
    }
    types.0
}

#[derive(Default)]
struct Types(Vec<Type>);

impl Types {
    fn add_common(&mut self, attributes: &CommonAttributes) {
        self.0.extend(attributes.signature.into_iter().flat_map(generic::classes));
        let on_types = attributes.type_annotations.iter().map(|it| &it.annotation);
        attributes.annotations.iter().chain(on_types).for_each(|annotation| self.add_annotation(annotation));
    }

    /// The reader of class files limits how deep annotations nest.
    fn add_annotation(&mut self, annotation: &Annotation) {
        self.0.push(annotation.ty);
        annotation.elements.iter().for_each(|(_, value)| self.add_value(value));
    }

    fn add_value(&mut self, value: &ElementValue) {
        match value {
            ElementValue::Constant(..) => {}
            ElementValue::Enum { ty, .. } | ElementValue::Class(ty) => self.0.push(*ty),
            ElementValue::Annotation(annotation) => self.add_annotation(annotation),
            ElementValue::Array(values) => values.iter().for_each(|value| self.add_value(value)),
        }
    }
}
