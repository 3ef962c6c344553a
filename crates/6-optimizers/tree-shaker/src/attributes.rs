//! Removes references to dead items from the attributes, the services and the module descriptors that stay.

use jarpress_classfile::{
    Annotation, ClassAttributes, CommonAttributes, ElementValue, MethodAttributes, Module, TypeList, generic,
};
use jarpress_names::{Symbol, Type};
use jarpress_program::{ClassId, Program};
use rustc_hash::FxHashSet;

pub(crate) fn clean(program: &mut Program, gone: &FxHashSet<Type>) {
    let gone = Gone(gone);
    for class in program.classes().to_vec() {
        forget_members(program, class);
        if gone.0.is_empty() {
            continue;
        }
        gone.clean_class(&mut program[class].attributes);
        for field in program[class].fields().collect::<Vec<_>>() {
            gone.clean_common(&mut program[field].attributes.common);
        }
        for method in program[class].methods().collect::<Vec<_>>() {
            gone.clean_method(&mut program[method].attributes);
        }
        if let Some(mut module) = program[class].attributes.module.take() {
            gone.clean_module(program, &mut module);
            program[class].attributes.module = Some(module);
        }
    }
    program.services.retain(|service| !gone.has(service.ty));
}

fn forget_members(program: &mut Program, class: ClassId) {
    if let Some(mut enclosing) = program[class].attributes.enclosing_method
        && let Some(holder) = program.input_class(enclosing.class)
    {
        enclosing.method = enclosing.method.filter(|&method| program[holder].method(method).is_some());
        program[class].attributes.enclosing_method = Some(enclosing);
    }
    if let Some(mut components) = program[class].attributes.record.take() {
        components.retain(|component| program[class].field(component.name, component.ty).is_some());
        program[class].attributes.record = Some(components);
    }
}

struct Gone<'a>(&'a FxHashSet<Type>);

impl Gone<'_> {
    fn has(&self, ty: Type) -> bool {
        self.0.contains(&ty.element())
    }

    fn clean_class(&self, attributes: &mut ClassAttributes) {
        self.clean_common(&mut attributes.common);
        attributes.inner_classes.retain(|row| !self.has(row.inner) && !row.outer.is_some_and(|outer| self.has(outer)));
        attributes.nest_host.take_if(|host| self.has(*host));
        attributes.nest_members.retain(|&member| !self.has(member));
        if let Some(permitted) = &mut attributes.permitted_subclasses {
            permitted.retain(|&subclass| !self.has(subclass));
        }
        // The JVM rejects an empty list.
        attributes.permitted_subclasses.take_if(|permitted| permitted.is_empty());
        attributes.record.iter_mut().flatten().for_each(|component| self.clean_common(&mut component.attributes));
    }

    fn clean_method(&self, attributes: &mut MethodAttributes) {
        self.clean_common(&mut attributes.common);
        let old = &attributes.exceptions;
        let survivors_before = |index: usize| old[..index].iter().filter(|&&it| !self.has(it)).count();
        let new_position = |index| old.get(index).filter(|&&it| !self.has(it)).map(|_| survivors_before(index));
        attributes.common.renumber(TypeList::Exceptions, new_position);
        attributes.exceptions.retain(|&exception| !self.has(exception));
        for annotations in attributes.parameter_annotations.iter_mut() {
            annotations.retain(|annotation| !self.is_in(annotation));
        }
        if attributes.parameter_annotations.invisible.iter().all(Vec::is_empty) {
            attributes.parameter_annotations.invisible.clear();
        }
    }

    fn clean_common(&self, attributes: &mut CommonAttributes) {
        attributes.annotations.visible.retain(|annotation| !self.is_in(annotation));
        attributes.annotations.invisible.retain(|annotation| !self.is_in(annotation));
        attributes.type_annotations.visible.retain(|it| !self.is_in(&it.annotation));
        attributes.type_annotations.invisible.retain(|it| !self.is_in(&it.annotation));
        attributes.signature = attributes.signature.map(|signature| self.clean_signature(signature));
    }

    /// Replaces each removed class by `Object`. That is not an exception type, so the `throws` clause is dropped from
    /// the signature; `Exceptions` still has it.
    fn clean_signature(&self, signature: Symbol) -> Symbol {
        let cleaned = generic::map_classes(signature, |class| if self.has(class) { Type::OBJECT } else { class });
        let text = cleaned.as_bytes();
        match text.windows(2).position(|pair| matches!(pair, [b';' | b'B'..=b'Z', b'^'])) {
            Some(result_end) if cleaned != signature => Symbol::from_bytes(&text[..=result_end]),
            _ => cleaned,
        }
    }

    fn is_in(&self, annotation: &Annotation) -> bool {
        self.has(annotation.ty) || annotation.elements.iter().any(|(_, value)| self.is_in_value(value))
    }

    fn is_in_value(&self, value: &ElementValue) -> bool {
        match value {
            ElementValue::Constant(..) => false,
            ElementValue::Enum { ty, .. } | ElementValue::Class(ty) => self.has(*ty),
            ElementValue::Annotation(annotation) => self.is_in(annotation),
            ElementValue::Array(values) => values.iter().any(|value| self.is_in_value(value)),
        }
    }

    /// The JVM refuses a module that exports, opens or lists a package that it does not have.
    fn clean_module(&self, program: &Program, module: &mut Module) {
        let remaining: FxHashSet<&[u8]> =
            program.classes().iter().map(|&class| program[class].ty().package()).collect();
        let emptied: FxHashSet<&[u8]> =
            self.0.iter().map(|ty| ty.package()).filter(|it| !remaining.contains(it)).collect();
        module.exports.retain(|grant| !emptied.contains(grant.package.as_bytes()));
        module.opens.retain(|grant| !emptied.contains(grant.package.as_bytes()));
        if let Some(packages) = &mut module.packages {
            packages.retain(|package| !emptied.contains(package.as_bytes()));
        }
        module.uses.retain(|&service| !self.has(service));
        module.provides.retain(|provides| !self.has(provides.service));
    }
}
