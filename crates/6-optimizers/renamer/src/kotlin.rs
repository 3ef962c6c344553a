//! Kotlin's `@Metadata`, which repeats the names and descriptors of a class for `kotlin-reflect` and for the compiler.
//!
//! It is wanted if the rules say `-keepkotlinmetadata` or keep `kotlin.Metadata`, as those of `kotlin-reflect` do. It
//! then stays on the classes that rules single out, and stays true because all that it mentions is pinned. Every name
//! is in the string table `d2`, so the protobuf in `d1` need not be read, whatever its version.

use jarpress_classfile::{Annotation, ElementValue};
use jarpress_names::{Constant, Proto, Symbol, Type};
use jarpress_program::{Cause, ClassId, ConditionalPins, Item, Pin, Program, Trigger};
use jarpress_rules::Configuration;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::is_singled_out;

pub(crate) const METADATA: &str = "kotlin/Metadata";
/// The names and lines of a suspending function, for debuggers.
const DEBUG_METADATA: &str = "kotlin/coroutines/jvm/internal/DebugMetadata";

/// Pins what wanted Kotlin metadata mentions and, with `drops_unwanted`, drops the rest of it. Call this between
/// matching the rules and the first trace.
pub fn settle_kotlin_metadata(program: &mut Program, rules: &Configuration, drops_unwanted: bool) {
    let (metadata, debug_metadata) = (Type::class(METADATA), Type::class(DEBUG_METADATA));
    let is_kept = |ty: Type| program.input_class(ty).is_some_and(|class| is_singled_out(program, class));
    let is_wanted = is_wanted(program, rules);
    let keeps_debug_metadata = is_kept(debug_metadata);

    let is_root = |&class: &ClassId| is_wanted && is_singled_out(program, class);
    let mut pending: Vec<ClassId> = program.classes().iter().copied().filter(is_root).collect();
    let mut described: FxHashSet<ClassId> = FxHashSet::default();
    while !pending.is_empty() {
        let annotated = |class: ClassId| {
            let annotations = &program[class].attributes.common.annotations.visible;
            Some((class, annotations.iter().find(|it| it.ty == metadata).filter(|_| described.insert(class))?))
        };
        let wave: Vec<(ClassId, &Annotation)> = pending.drain(..).filter_map(annotated).collect();
        let read = |(class, annotation): (ClassId, &Annotation)| (class, mentioned(program, class, annotation));
        for (class, items) in wave.into_par_iter().map(read).collect::<Vec<(ClassId, Vec<Item>)>>() {
            // Reflection on a class goes on to its supertypes, its companion and its nested classes.
            let is_part = |&other: &ClassId| {
                program.inherits(class, other) || crate::attributes::outer_of(program, other) == Some(class)
            };
            let classes = items.iter().filter_map(|&item| if let Item::Class(it) = item { Some(it) } else { None });
            pending.extend(classes.filter(is_part));
            program.pins.add_conditional(ConditionalPins {
                triggers: vec![Trigger::of(class)],
                pins: items.into_iter().map(|item| (item, Pin::KEEP)).collect(),
                cause: Cause::Platform("Kotlin metadata that is kept mentions it"),
            });
        }
    }
    for class in program.classes().to_vec().into_iter().filter(|_| drops_unwanted) {
        program[class].attributes.common.annotations.visible.retain(|annotation| {
            (annotation.ty != metadata || described.contains(&class))
                && (annotation.ty != debug_metadata || keeps_debug_metadata)
        });
    }
}

/// Whether the rules ask for the metadata of the classes that they single out.
pub(crate) fn is_wanted(program: &Program, rules: &Configuration) -> bool {
    let is_asked_for = |class: ClassId| match program[class].is_library() {
        true => rules.renaming.keep_attributes.matches("RuntimeVisibleAnnotations"),
        false => is_singled_out(program, class),
    };
    rules.renaming.keep_kotlin_metadata || program.class(Type::class(METADATA)).is_some_and(is_asked_for)
}

fn mentioned(program: &Program, class: ClassId, metadata: &Annotation) -> Vec<Item> {
    let strings = |element: &'static str| -> Vec<Symbol> {
        let values = metadata.elements.iter().filter(|(name, _)| *name == element).flat_map(|(_, value)| match value {
            ElementValue::Array(values) => &values[..],
            _ => &[],
        });
        values
            .filter_map(
                |it| if let ElementValue::Constant(_, Constant::String(text)) = *it { Some(text) } else { None },
            )
            .collect()
    };
    let (table, ty) = (strings("d2"), program[class].ty());
    let mut types = vec![ty];
    // The facade of a multi-file class lists its parts in `d1`.
    for text in table.iter().chain(&strings("d1")).map(|text| text.as_bytes()) {
        types.extend(Proto::from_descriptor(text).into_iter().flat_map(Proto::types));
        types.extend(Type::from_descriptor(text).or_else(|_| Type::from_internal_name(text)));
        types.extend(Type::from_internal_name(&[ty.internal_name(), b"$", text].concat()));
    }
    let names: FxHashSet<Symbol> = table.into_iter().collect();
    let is_mentioned = |&member: &Item| match member {
        Item::Field(field) => names.contains(&program[field].name()) || program[field].name() == "INSTANCE",
        Item::Method(method) => {
            // A call with default arguments goes through `name$default`.
            let name = program[method].name().as_bytes();
            let base = Symbol::from_bytes(name.strip_suffix(b"$default").unwrap_or(name));
            program[method].is_constructor() || names.contains(&base)
        }
        Item::Class(_) => false,
    };
    let members: Vec<Item> = program[class].members().filter(is_mentioned).collect();
    let classes = types.into_iter().filter_map(|ty| program.input_class(ty.element()));
    classes.map(Item::from).chain(members).collect()
}
