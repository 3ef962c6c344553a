//! Annotations that the program reads, and the values that it gets from them.

use jarpress_classfile::{Annotation, CommonAttributes, ElementValue, Flags};
use jarpress_names::{Constant, Type};
use jarpress_program::{Item, MethodId, Program, Seen};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Analysis;
use crate::terms::{NodeId, SetId, Value};

#[derive(Default)]
pub(crate) struct Annotations<'a> {
    read: FxHashSet<(Item, Type)>,
    /// The annotation values whose elements have not been called yet.
    unasked: FxHashMap<MethodId, Vec<&'a ElementValue>>,
    asked: FxHashSet<MethodId>,
    bearers: Option<FxHashMap<Type, Vec<Item>>>,
}

impl Annotations<'_> {
    /// The items of the input that have or inherit an annotation.
    pub(super) fn bearers_of(&mut self, program: &Program, ty: Type) -> &[Item] {
        let index = self.bearers.get_or_insert_with(|| {
            let mut index: FxHashMap<Type, Vec<Item>> = FxHashMap::default();
            for item in program.classes().iter().flat_map(|&class| program[class].members().chain([class.into()])) {
                let annotations = bearers(program, item).flat_map(|bearer| annotations_of(program, bearer));
                annotations.flat_map(types_of).for_each(|ty| index.entry(ty).or_default().push(item));
            }
            index
        });
        index.get(&ty).map_or(&[], Vec::as_slice)
    }
}

/// The runtime-visible annotations of an item: on itself, its types, its parameters and, for a field, its component.
pub(crate) fn annotations_of(program: &Program, item: Item) -> impl Iterator<Item = &Annotation> {
    let (common, component, parameters): (&CommonAttributes, _, &[Vec<Annotation>]) = match item {
        Item::Class(class) => (&program[class].attributes.common, None, &[]),
        Item::Field(field) => {
            let mut components = program[program[field].holder()].attributes.record.iter().flatten();
            let component = components.find(|component| component.name == program[field].name());
            (&program[field].attributes.common, component.map(|it| &it.attributes), &[])
        }
        Item::Method(method) => {
            (&program[method].attributes.common, None, &program[method].attributes.parameter_annotations.visible)
        }
    };
    let on_types = common.type_annotations.visible.iter().map(|it| &it.annotation);
    let on_component = component.into_iter().flat_map(|it| &it.annotations.visible);
    common.annotations.visible.iter().chain(on_types).chain(on_component).chain(parameters.iter().flatten())
}

/// Those, and the ones on the item and its parameters that only a reader of the class file sees.
pub(crate) fn annotations_in_file(program: &Program, item: Item) -> impl Iterator<Item = &Annotation> {
    let (common, parameters): (&CommonAttributes, &[Vec<Annotation>]) = match item {
        Item::Class(class) => (&program[class].attributes.common, &[]),
        Item::Field(field) => (&program[field].attributes.common, &[]),
        Item::Method(method) => {
            (&program[method].attributes.common, &program[method].attributes.parameter_annotations.invisible)
        }
    };
    annotations_of(program, item).chain(&common.annotations.invisible).chain(parameters.iter().flatten())
}

/// An item and, since an annotation may be inherited, its superclasses.
fn bearers(program: &Program, item: Item) -> impl Iterator<Item = Item> {
    let class = if let Item::Class(class) = item { Some(class) } else { None };
    let superclasses = class.into_iter().flat_map(|class| program.superclasses(class).skip(1));
    [item].into_iter().chain(superclasses.filter(|&it| !program[it].is_library()).map(Item::from))
}

/// The container of a repeated annotation counts as that annotation too.
fn types_of(annotation: &Annotation) -> impl Iterator<Item = Type> {
    let arrays = annotation
        .elements
        .iter()
        .filter_map(|(_, it)| if let ElementValue::Array(all) = it { Some(all) } else { None });
    let repeated =
        arrays.flatten().filter_map(|it| if let ElementValue::Annotation(it) = it { Some(it.ty) } else { None });
    [annotation.ty].into_iter().chain(repeated)
}

fn is_of_type(annotation: &Annotation, ty: Option<Type>) -> bool {
    ty.is_none_or(|ty| types_of(annotation).any(|it| it == ty))
}

pub(super) fn is_annotated(program: &Program, item: Item, ty: Option<Type>) -> bool {
    bearers(program, item).any(|bearer| annotations_of(program, bearer).any(|annotation| is_of_type(annotation, ty)))
}

impl<'a> Analysis<'a> {
    pub(crate) fn read_annotations(&mut self, item: Item, only: Option<Type>, site: Option<MethodId>) {
        let program = self.program;
        for bearer in bearers(program, item) {
            let is_read = |annotation: &&Annotation| is_of_type(annotation, only);
            let mut types: Vec<Type> = annotations_of(program, bearer).filter(is_read).map(|it| it.ty).collect();
            types.retain(|&ty| self.annotations.read.insert((bearer, ty)));
            for annotation in annotations_of(program, bearer).filter(|annotation| types.contains(&annotation.ty)) {
                self.see(bearer, Seen::FOUND | Seen::ANNOTATIONS, site);
                self.read_annotation(annotation, site);
                // The JDK tells by the nesting which parameters of a constructor the compiler has added.
                if matches!(bearer, Item::Method(method) if program[method].is_constructor()) {
                    self.see(program.holder_of(bearer), Seen::NESTING, site);
                }
            }
        }
    }

    /// The class file's reader limits how deep annotations nest.
    fn read_annotation(&mut self, annotation: &'a Annotation, site: Option<MethodId>) {
        let program = self.program;
        let Some(class) = program.class(annotation.ty) else { return };
        let is_new = !self.sets.contains(SetId::ANNOTATIONS, class);
        self.sets.add(SetId::ANNOTATIONS, class);
        self.see(class, Seen::FOUND | Seen::HELD | Seen::NAME | Seen::ANNOTATIONS, site);
        for element in program[class].methods().filter(|&element| program[element].is_abstract()) {
            self.see(element, Seen::FOUND, site);
            let given = annotation.elements.iter().filter(|(name, _)| *name == program[element].name()).map(|it| &it.1);
            for value in given.chain(program[element].attributes.annotation_default.as_deref().filter(|_| is_new)) {
                self.read_nested(value, site);
                if program[class].is_library() || self.annotations.asked.contains(&element) {
                    self.give_value(element, value);
                } else {
                    self.annotations.unasked.entry(element).or_default().push(value);
                }
            }
        }
    }

    fn read_nested(&mut self, value: &'a ElementValue, site: Option<MethodId>) {
        match value {
            ElementValue::Annotation(annotation) => self.read_annotation(annotation, site),
            ElementValue::Array(values) => values.iter().for_each(|value| self.read_nested(value, site)),
            // The text of an annotation has it.
            &ElementValue::Class(ty) if !self.trusts_rules => {
                self.program.class(ty.element()).into_iter().for_each(|class| self.see(class, Seen::NAME, site));
            }
            _ => {}
        }
    }

    /// The program calls a method, which may be an element of an annotation.
    pub(crate) fn ask_for_element(&mut self, element: MethodId) {
        let is_element = self.program[self.program[element].holder()].flags.contains(Flags::ANNOTATION);
        if is_element && self.annotations.asked.insert(element) {
            let values = self.annotations.unasked.remove(&element).unwrap_or_default();
            // `getDefaultValue` needs no annotation that has been read.
            let default = self.program[element].attributes.annotation_default.as_deref();
            values.into_iter().chain(default).for_each(|value| self.give_value(element, value));
        }
    }

    fn give_value(&mut self, element: MethodId, value: &ElementValue) {
        let result = if self.program.is_library(element) { None } else { self.result(element) };
        match value {
            ElementValue::Array(values) => {
                let array = result.map(|to| (self.collection(self.program[element].proto().result()), to));
                array.into_iter().for_each(|((array, _), to)| self.flow(array, to));
                values.iter().for_each(|value| self.give_constant(value, array.map(|((_, elements), _)| elements)));
            }
            _ => self.give_constant(value, result),
        }
    }

    /// Without a node, the value goes to a library.
    fn give_constant(&mut self, value: &ElementValue, to: Option<NodeId>) {
        match (value, to) {
            (&ElementValue::Constant(_, Constant::String(text)), _) => {
                self.carry(text);
                to.into_iter().for_each(|to| self.flow(Value::Text(text), to));
            }
            (&ElementValue::Class(ty), _) => match (self.literal(ty), to) {
                (Some(set), Some(to)) => self.flow(Value::Mirror(set), to),
                (Some(set), None) => self.include(set, SetId::ESCAPED),
                (None, _) => {}
            },
            _ => {}
        }
    }
}
