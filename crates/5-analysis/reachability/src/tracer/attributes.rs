//! What the attributes of live items need.
//!
//! An attribute keeps what it names if the running program can tell the difference, or if its item is kept, since then a
//! compiler or a framework may read it. The tree shaker cleans the rest. To have an attribute keep nothing, drop it
//! before the trace.

use jarpress_classfile::{Annotation, ByRetention, CommonAttributes, ElementValue, Flags, generic};
use jarpress_names::Type;
use jarpress_program::{Cause, ClassId, Item, MethodId, Pin, Seen};

use crate::{Fact, Instantiation, Tracer};

impl Tracer<'_> {
    pub(crate) fn follow_attributes(&mut self, item: Item) {
        match item {
            Item::Class(class) => self.follow_class_attributes(class),
            Item::Field(field) => self.follow_common_attributes(item, &self.program[field].attributes.common),
            Item::Method(method) => self.follow_method_attributes(method),
        }
    }

    pub(crate) fn follow_class_attributes(&mut self, class: ClassId) {
        let program = self.program;
        let (ty, attributes) = (program[class].ty(), &program[class].attributes);
        self.follow_common_attributes(class.into(), &attributes.common);
        for parent in program[class].supertypes().filter_map(|ty| program.input_class(ty)) {
            if program[parent].attributes.permitted_subclasses.as_ref().is_some_and(|it| !it.contains(&ty)) {
                self.keep_sealed(parent);
            }
        }
        // `getSimpleName` loads the class around a nested one.
        let outer = attributes.inner_classes.iter().find(|row| row.inner == ty).and_then(|row| row.outer);
        for outer in outer.into_iter().chain(attributes.enclosing_method.map(|enclosing| enclosing.class)) {
            self.mention_type(outer, "encloses");
        }
        if let Some(method) = self.enclosing_method(class).filter(|_| attributes.common.signature.is_some())
            && program[method].attributes.common.signature.is_some_and(|it| it.as_bytes().starts_with(b"<"))
        {
            self.declare(method, "declares type variables for");
        }
    }

    /// For a class that refuses a subclass or a lambda. Without the subclasses that it permits, it would refuse none.
    pub(crate) fn keep_sealed(&mut self, class: ClassId) {
        for &permitted in self.program[class].attributes.permitted_subclasses.iter().flatten() {
            self.require_type(class, permitted, "is permitted by a sealed type that refuses");
        }
    }

    pub(crate) fn enclosing_method(&self, class: ClassId) -> Option<MethodId> {
        let enclosing = self.program[class].attributes.enclosing_method?;
        self.program[self.program.input_class(enclosing.class)?].method(enclosing.method?)
    }

    pub(crate) fn follow_method_attributes(&mut self, method: MethodId) {
        let attributes = &self.program[method].attributes;
        self.follow_common_attributes(method.into(), &attributes.common);
        let is_kept = self.is_kept_whole(method.into());
        for annotation in attributes.parameter_annotations.visible.iter().flatten() {
            self.follow_annotation(annotation, true);
        }
        if is_kept {
            attributes
                .parameter_annotations
                .invisible
                .iter()
                .flatten()
                .for_each(|it| self.follow_annotation(it, false));
            attributes.exceptions.iter().for_each(|&ty| self.mention_type(ty, "is thrown by"));
        }
        if let Some(value) = &attributes.annotation_default {
            self.follow_element(value, true);
        }
    }

    pub(crate) fn follow_common_attributes(&mut self, item: Item, attributes: &CommonAttributes) {
        let (seen, is_kept) = (self.pins.observations.of(item), self.is_kept_whole(item));
        // A class's signature is how a type token carries its type.
        if is_kept || seen.contains(Seen::SIGNATURE) || matches!(item, Item::Class(_)) {
            for ty in attributes
                .signature
                .filter(|&it| self.followed_signatures.insert(it))
                .into_iter()
                .flat_map(generic::classes)
            {
                self.mention_type(ty, "is in the generic signature of");
            }
        }
        let ByRetention { visible, invisible } = &attributes.annotations;
        visible.iter().for_each(|annotation| self.follow_annotation(annotation, true));
        if is_kept || seen.contains(Seen::ANNOTATIONS) {
            attributes.type_annotations.visible.iter().for_each(|it| self.follow_annotation(&it.annotation, true));
        }
        if is_kept {
            invisible.iter().for_each(|annotation| self.follow_annotation(annotation, false));
            attributes.type_annotations.invisible.iter().for_each(|it| self.follow_annotation(&it.annotation, false));
        }
    }

    /// Whether a compiler, or a reader of class files, may look at all attributes of an item.
    fn is_kept_whole(&self, item: Item) -> bool {
        self.pins.is_kept(item) || self.pins.observations.of(item).contains(Seen::FILE)
    }

    /// The reader limits how deep annotations nest.
    fn follow_annotation(&mut self, annotation: &Annotation, is_visible: bool) {
        match self.program.input_class(annotation.ty) {
            Some(class) if is_visible => self.instantiate(class, Instantiation::UNSEEN_SUBTYPE, "annotates"),
            Some(class) => self.establish(Fact::Live(class.into()), "annotates"),
            None => {}
        }
        annotation.elements.iter().for_each(|(_, value)| self.follow_element(value, is_visible));
    }

    fn follow_element(&mut self, value: &ElementValue, is_visible: bool) {
        let (program, link) = (self.program, "is in an annotation of");
        match value {
            ElementValue::Constant(..) => {}
            ElementValue::Class(ty) if is_visible => self.expose_type(*ty, link),
            ElementValue::Class(ty) => self.mention_type(*ty, link),
            ElementValue::Enum { ty, name } => {
                self.mention_type(*ty, link);
                if let Some(class) = program.input_class(*ty) {
                    let why = "an annotation names it";
                    self.rely_on(class, Pin::NO_OPTIMIZE, link, why);
                    program[class].field(*name, *ty).into_iter().for_each(|it| self.rely_on(it, Pin::KEEP, link, why));
                }
            }
            ElementValue::Annotation(annotation) => self.follow_annotation(annotation, is_visible),
            ElementValue::Array(values) => values.iter().for_each(|value| self.follow_element(value, is_visible)),
        }
    }

    /// The JDK reads all elements of an annotation, at least for `equals` and `toString`.
    pub(crate) fn keep_annotation_elements(&mut self, class: ClassId) {
        let (program, why) = (self.program, "the JDK implements it as a part of an annotation");
        self.pin(class, Pin::NO_OPTIMIZE, &Cause::Platform(why));
        let is_annotation =
            |ty: Type| program.input_class(ty).is_some_and(|it| program[it].flags.contains(Flags::ANNOTATION));
        for element in program[class].methods().filter(|&method| program[method].is_abstract()) {
            // The container of a repeatable annotation is unpacked by this name.
            let is_container = program[element].name() == "value"
                && program[element].proto().result().component().is_some_and(is_annotation);
            self.rely_on(element, if is_container { Pin::KEEP } else { Pin::NO_OPTIMIZE }, "is an element of", why);
        }
    }
}
