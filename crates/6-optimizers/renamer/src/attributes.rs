//! Drops the attributes that only reflection and compilers read, other than annotations.
//!
//! An attribute stays where reflection reads it; and on an item that is singled out, if `-keepattributes` names it or the
//! program reads its kind. An item that other code is compiled against keeps all its attributes.
//!
//! What stays is then made consistent: reflection throws if a signature's classes lack their type parameters, or if a nested
//! class and the class around it disagree.

use jarpress_classfile::{CommonAttributes, Flags, generic};
use jarpress_names::{Proto, Signature, Symbol};
use jarpress_program::{Asks, Cause, ClassId, Item, Pin, Program};
use jarpress_reflection::Observable;
use rustc_hash::FxHashSet;

use crate::{Renamer, has_copied_code, is_singled_out};

pub(crate) fn strip(renamer: Renamer<'_>, program: &mut Program) {
    let mut whole = Whole::default();
    whole.find_signatures(renamer, program);
    whole.find_nesting(renamer, program);
    let is_wanted = |name: &str, asks: Asks| renamer.keeps_attribute(name) || Observable::of(program).asks(asks);
    let stripper = Stripper {
        renamer,
        exceptions: is_wanted("Exceptions", Asks::EXCEPTIONS),
        parameters: is_wanted("MethodParameters", Asks::PARAMETERS),
        whole,
    };
    for class in program.classes().to_vec() {
        stripper.strip_members(program, class);
        stripper.strip_class(program, class);
    }
}

/// The items that keep their generic signatures, and the nested classes that stay nested.
#[derive(Default)]
struct Whole {
    signatures: FxHashSet<Item>,
    nested: FxHashSet<ClassId>,
}

impl Whole {
    fn find_signatures(&mut self, renamer: Renamer<'_>, program: &Program) {
        let observable = Observable::of(program);
        let (by_rule, is_read) = (renamer.keeps_attribute("Signature"), observable.asks(Asks::GENERICS));
        let is_wide = by_rule && renamer.rules.keeps_attributes_widely() && (is_read || !observable.is_closed());
        let is_wanted = |&item: &Item| {
            program.pins.keeps_attributes(item)
                || observable.signature(item)
                || is_wide
                || ((by_rule || is_read) && is_singled_out(program, item))
        };
        let mut pending: Vec<Item> = Vec::new();
        for &class in program.classes() {
            let generic_members =
                program[class].members().filter(|&member| program.attributes_of(member).signature.is_some());
            pending.extend(generic_members.chain([class.into()]).filter(is_wanted));
            let is_held = observable.class_object(class) && !program[class].flags.contains(Flags::ENUM);
            if by_rule && ((is_read && is_held) || !observable.is_closed()) {
                pending.push(class.into());
            }
        }
        while let Some(item) = pending.pop() {
            if !self.signatures.insert(item) {
                continue;
            }
            let (holder, signature) = (program.holder_of(item), program.attributes_of(item).signature);
            let named = signature.into_iter().flat_map(generic::classes).chain(program[holder].supertypes());
            pending.extend(named.filter_map(|ty| program.input_class(ty)).chain([holder]).map(Item::from));
            if signature.is_some_and(has_type_variable) && sees_outer_type_variables(program, holder) {
                let around = std::iter::successors(Some(holder), |&class| program.outer_class(class));
                for class in around.take_while(|&class| self.nested.insert(class)) {
                    let enclosing = program[class].attributes.enclosing_method.and_then(|it| it.method_ref());
                    pending.extend(enclosing.and_then(|it| program.resolve_method(it).ok()).map(Item::from));
                    pending.push(class.into());
                }
            }
        }
    }

    fn find_nesting(&mut self, renamer: Renamer<'_>, program: &mut Program) {
        let by_rule = renamer.keeps_attribute("InnerClasses") || renamer.keeps_attribute("EnclosingMethod");
        let is_read = Observable::of(program).may_ask(Asks::NESTING);
        let cause = Cause::Platform("reflection can tell how it is nested");
        for class in program.classes().to_vec() {
            let (observable, keeps_name) = (Observable::of(program), renamer.keeps_name(program, class));
            let is_seen = is_read && renamer.rules.keeps_attributes_widely() && observable.class_object(class);
            let is_asked_for = program.pins.keeps_attributes(class)
                || observable.nesting(class)
                || (by_rule && (is_seen || is_singled_out(program, class)));
            if !(self.nested.contains(&class) || is_asked_for || (is_read && keeps_name)) {
                continue;
            }
            // Java 8 derives a simple name from the form `Outer$Inner`.
            let name = if keeps_name { Pin::NO_RENAME } else { Pin::empty() };
            let (mut inner, mut seen) = (class, FxHashSet::default());
            self.nested.insert(class);
            while let Some(outer) = program.outer_class(inner).filter(|&outer| seen.insert(outer)) {
                program.pins.add(inner, Pin::NO_REPACKAGE | Pin::NO_OPTIMIZE, &cause);
                program.pins.add(outer, Pin::NO_REPACKAGE | Pin::NO_OPTIMIZE | name, &cause);
                self.nested.insert(outer);
                inner = outer;
            }
        }
    }
}

fn sees_outer_type_variables(program: &Program, class: ClassId) -> bool {
    let (ty, attributes) = (program[class].ty(), &program[class].attributes);
    attributes.enclosing_method.is_some()
        || attributes.inner_classes.iter().any(|row| row.inner == ty && !row.flags.contains(Flags::STATIC))
}

/// It may give a false positive, where a `T` follows a primitive's letter in a class name.
fn has_type_variable(signature: Symbol) -> bool {
    let text = signature.as_bytes();
    text.starts_with(b"T") || text.windows(2).any(|pair| pair[1] == b'T' && b"<>();:[+-*^BCDFIJSZ".contains(&pair[0]))
}

struct Stripper<'a> {
    renamer: Renamer<'a>,
    exceptions: bool,
    parameters: bool,
    whole: Whole,
}

impl Stripper<'_> {
    fn strip_common(&self, item: Item, is_singled_out: bool, attributes: &mut CommonAttributes) {
        let keeps = |name: &str| is_singled_out && self.renamer.keeps_attribute(name);
        attributes.signature.take_if(|_| !self.whole.signatures.contains(&item));
        attributes.deprecated = attributes.deprecated && keeps("Deprecated");
        attributes.synthetic = attributes.synthetic && keeps("Synthetic");
        attributes.unknown.retain(|attribute| keeps(&attribute.name.text()));
    }

    fn strip_members(&self, program: &mut Program, class: ClassId) {
        for field in program[class].fields().filter(|&it| !program.pins.keeps_attributes(it)).collect::<Vec<_>>() {
            self.strip_common(field.into(), is_singled_out(program, field), &mut program[field].attributes.common);
        }
        // A proxy wraps each checked exception that the interface's method does not declare.
        let may_have_proxy = program[class].is_interface()
            && (is_singled_out(program, class) || Observable::of(program).extension(class));
        for method in program[class].methods().filter(|&it| !program.pins.keeps_attributes(it)).collect::<Vec<_>>() {
            let is_singled_out = is_singled_out(program, method);
            let is_proxied = may_have_proxy || (is_singled_out && program[class].is_interface());
            let attributes = &mut program[method].attributes;
            self.strip_common(method.into(), is_singled_out, &mut attributes.common);
            let is_wide = |name| self.renamer.rules.keeps_attributes_widely() && self.renamer.keeps_attribute(name);
            attributes
                .exceptions
                .retain(|_| is_proxied || (is_singled_out && self.exceptions) || is_wide("Exceptions"));
            attributes.parameters.take_if(|_| !((is_singled_out && self.parameters) || is_wide("MethodParameters")));
        }
    }

    fn strip_class(&self, program: &mut Program, class: ClassId) {
        let is_kept = is_singled_out(program, class);
        let mut attributes = std::mem::take(&mut program[class].attributes);
        let is_compiled_against = program.pins.keeps_attributes(class);
        if !is_compiled_against {
            self.strip_common(class.into(), is_kept, &mut attributes.common);
        }
        if !has_copied_code(program, class) && !self.renamer.keeps_attribute("SourceDebugExtension") {
            attributes.source_debug_extension = None;
        }

        // Only a compiler needs the rows for other classes than this one and those that it declares.
        let ty = program[class].ty();
        let serves_compilers = is_compiled_against || (is_kept && self.renamer.keeps_attribute("InnerClasses"));
        attributes.inner_classes.retain(|row| match program.input_class(row.inner) {
            Some(inner) => {
                self.whole.nested.contains(&inner)
                    && (serves_compilers || row.inner == ty || row.outer.is_none_or(|outer| outer == ty))
            }
            None => serves_compilers,
        });
        attributes.enclosing_method.take_if(|_| !self.whole.nested.contains(&class));
        attributes.permitted_subclasses.take_if(|_| !is_kept && !Observable::of(program).asks(Asks::SEALING));

        let is_reflected = is_kept || program[class].members().any(|member| is_singled_out(program, member));
        attributes
            .record
            .take_if(|_| !is_reflected && !Observable::of(program).may_ask(Asks::RECORDS | Asks::SERIALIZES));
        for component in attributes.record.iter_mut().flatten() {
            let field = program[class].field(component.name, component.ty);
            if !is_compiled_against {
                self.strip_common(field.map_or(class.into(), Item::from), is_kept, &mut component.attributes);
            }
            let accessor = Signature { name: component.name, proto: Proto::new(&[], component.ty) };
            for member in field.map(Item::from).into_iter().chain(program[class].method(accessor).map(Item::from)) {
                program.pins.add(member, Pin::NO_RENAME, &Cause::Platform("it is a component of a record"));
            }
        }
        program[class].attributes = attributes;
    }
}
