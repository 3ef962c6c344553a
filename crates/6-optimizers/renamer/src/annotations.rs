//! Drops the annotations that nothing reads.
//!
//! One stays if `-keepattributes` asks for its kind and its item is singled out. One that is visible at run time also
//! stays if reflection reads its item's annotations, or if the program names its type and reads any. All stay on an item
//! that other code is compiled against, or whose class file the program reads.

use jarpress_classfile::{Annotation, ByRetention, CommonAttributes, ElementValue, Flags};
use jarpress_names::Type;
use jarpress_program::{Asks, ClassId, Item, Program};
use jarpress_reflection::Observable;
use rustc_hash::FxHashSet;

use crate::survey::Survey;
use crate::{Renamer, is_singled_out};

/// The annotations that decide how the JDK reads others.
const META: [&[u8]; 3] =
    [b"java/lang/annotation/Retention", b"java/lang/annotation/Inherited", b"java/lang/annotation/Repeatable"];

/// Which Kotlin metadata stays has been decided already.
const KOTLIN_METADATA: &[u8] = b"kotlin/Metadata";
/// Kotlin's copy of the attribute `SourceDebugExtension`, which says where the lines of inlined code come from.
const KOTLIN_SOURCE_MAP: &[u8] = b"kotlin/jvm/internal/SourceDebugExtension";

pub(crate) fn strip(renamer: Renamer<'_>, program: &mut Program, survey: &Survey) {
    let policy = Policy::new(renamer, program, survey);
    let keeps_source_maps = policy.plain.invisible || renamer.keeps_attribute("SourceDebugExtension");
    for class in program.classes().to_vec() {
        // Like the other debug tables, it goes even from a class file that the program reads.
        if !keeps_source_maps && !program.pins.keeps_attributes(class) {
            program[class]
                .attributes
                .common
                .annotations
                .invisible
                .retain(|it| it.ty.internal_name() != KOTLIN_SOURCE_MAP);
        }
        let observable = Observable::of(program);
        let has_read_components =
            program.pins.keeps_attributes(class) || program[class].fields().any(|field| observable.annotations(field));
        let keeps_all = |item: Item| {
            program.pins.keeps_attributes(item)
                || (observable.annotations(item) && (observable.class_file(item) || observable.class_file(class)))
        };
        let items = program[class].members().chain([class.into()]).filter(|&item| !keeps_all(item));
        for (item, is_read) in items.map(|item| (item, observable.annotations(item))).collect::<Vec<(Item, bool)>>() {
            policy.strip(program, item, is_read);
        }
        let is_singled_out = policy.is_wide || is_singled_out(program, class);
        for component in program[class].attributes.record.iter_mut().flatten().filter(|_| !has_read_components) {
            policy.strip_common(&mut component.attributes, is_singled_out, false);
        }
    }
}

/// The types of the visible annotations on classes, members and parameters.
fn carried_types(program: &Program) -> impl Iterator<Item = Type> {
    let classes = program.classes().iter().map(|&it| &program[it].attributes.common);
    let fields = program.fields().map(|it| &program[it].attributes.common);
    let methods = program.methods().map(|it| &program[it].attributes.common);
    let parameters = program.methods().flat_map(|it| program[it].attributes.parameter_annotations.visible.iter());
    classes.chain(fields).chain(methods).map(|it| &it.annotations.visible).chain(parameters).flatten().map(|it| it.ty)
}

struct Policy {
    /// Which attributes `-keepattributes` names.
    plain: ByRetention<bool>,
    on_parameters: ByRetention<bool>,
    on_types: ByRetention<bool>,
    /// The annotation types that code names, or that a rule keeps.
    asked_for: FxHashSet<Type>,
    /// The JDK's annotation types that the program carries.
    of_jdk: FxHashSet<Type>,
    /// Whether code that we do not see may ask for any.
    is_open: bool,
    /// Whether every item counts as singled out.
    is_wide: bool,
}

impl Policy {
    fn new(renamer: Renamer<'_>, program: &Program, survey: &Survey) -> Self {
        let kept = |kind: &str| ByRetention {
            visible: renamer.keeps_attribute(&format!("RuntimeVisible{kind}Annotations")),
            invisible: renamer.keeps_attribute(&format!("RuntimeInvisible{kind}Annotations")),
        };
        let is_annotation = |class: ClassId| program[class].flags.contains(Flags::ANNOTATION);
        let (observable, mut asked_for) = (Observable::of(program), FxHashSet::default());
        for (class, uses) in survey.classes.iter().filter(|_| observable.may_ask(Asks::ANNOTATIONS)) {
            if !is_annotation(*class) {
                asked_for.extend(uses.classes.iter().filter(|&&ty| program.class(ty).is_some_and(is_annotation)));
            } else if is_singled_out(program, *class) {
                asked_for.insert(program[*class].ty());
            }
        }
        let of_jdk = carried_types(program).filter(|&ty| program.is_in_jdk(ty)).collect();
        let is_open = !observable.is_closed();
        let is_wide = renamer.rules.keeps_attributes_widely();
        Self {
            plain: kept(""),
            on_parameters: kept("Parameter"),
            on_types: kept("Type"),
            asked_for,
            of_jdk,
            is_open,
            is_wide,
        }
    }

    /// With `is_read`, reflection reads the item's annotations. It cannot see those that are invisible at run time.
    fn strip(&self, program: &mut Program, item: Item, is_read: bool) {
        let is_singled_out = self.is_wide || is_singled_out(program, item);
        match item {
            Item::Class(class) => self.strip_common(&mut program[class].attributes.common, is_singled_out, is_read),
            Item::Field(field) => self.strip_common(&mut program[field].attributes.common, is_singled_out, is_read),
            Item::Method(method) => {
                let attributes = &mut program[method].attributes;
                self.strip_common(&mut attributes.common, is_singled_out, is_read);
                let ByRetention { visible, invisible } = &mut attributes.parameter_annotations;
                for annotations in visible.iter_mut().filter(|_| !is_read) {
                    annotations.retain(|it| self.is_read(it, self.on_parameters.visible, is_singled_out));
                }
                if visible.iter().all(Vec::is_empty) {
                    visible.clear();
                }
                invisible.retain(|_| self.on_parameters.invisible && is_singled_out);
            }
        }
    }

    fn strip_common(&self, attributes: &mut CommonAttributes, is_singled_out: bool, keeps_visible: bool) {
        let CommonAttributes { annotations, type_annotations, .. } = attributes;
        annotations.visible.retain(|it| keeps_visible || self.is_read(it, self.plain.visible, is_singled_out));
        annotations.invisible.retain(|_| self.plain.invisible && is_singled_out);
        let is_read = |it: &Annotation| is_singled_out && self.is_read(it, self.on_types.visible, is_singled_out);
        type_annotations.visible.retain(|it| keeps_visible || is_read(&it.annotation));
        type_annotations.invisible.retain(|_| self.on_types.invisible && is_singled_out);
    }

    fn is_read(&self, annotation: &Annotation, is_kept_by_rule: bool, is_singled_out: bool) -> bool {
        let name = annotation.ty.internal_name();
        // The JDK reads some of its own, as for JMX and beans.
        let has_unseen_readers = self.is_open
            || (self.of_jdk.contains(&annotation.ty)
                && !name.starts_with(b"java/lang/")
                && !name.starts_with(b"javax/annotation/"));
        (is_kept_by_rule && (is_singled_out || has_unseen_readers))
            || META.contains(&name)
            || name == KOTLIN_METADATA
            || self.is_asked_for(annotation)
    }

    /// The container of a repeated annotation is read for what it holds.
    fn is_asked_for(&self, annotation: &Annotation) -> bool {
        let is_wanted = |value: &_| matches!(value, ElementValue::Annotation(it) if self.asked_for.contains(&it.ty));
        self.asked_for.contains(&annotation.ty)
            || matches!(&annotation.elements[..], [(_, ElementValue::Array(values))] if values.iter().any(is_wanted))
    }
}
