//! The conditions on the two classes as wholes.

use jarpress_analysis::Marks;
use jarpress_classfile::{Annotation, Flags, Version};
use jarpress_names::Type;
use jarpress_program::{ClassId, FieldId, Item, MethodId, Pin, Program, Refusal};
use jarpress_reflection::Observable;
use jarpress_rewriting::Relocation;

use crate::AbortReason::*;

/// A class with more members and references may not fit one constant pool, where each takes up to six entries.
const MAX_ITEMS: usize = 6000;

pub(crate) fn check(setting: Relocation<'_>, source: ClassId, target: ClassId) -> Result<(), Refusal> {
    check_source(setting, source)?;
    let Relocation { program, census, .. } = setting;
    let (from, into) = (&program[source], &program[target]);
    let refuse = |refusal: Refusal, holds: bool| refusal.about(target).when(holds);
    refuse(PinnedTarget.since("{} has other versions"), into.has_other_versions())?;

    // The static members of the source can be used where the target cannot even be loaded.
    let has_statics = has_static_members(program, source);
    let is_complete = setting.subtypes.descendants(target).all(|class| program.is_complete(class));
    refuse(MissingClass.since("a supertype of {}, or of a subtype, is missing"), !is_complete)?;
    let uses_missing = (has_statics && census.has(target, Marks::USES_MISSING))
        || (from.is_interface() && census.has(source, Marks::USES_MISSING));
    refuse(MissingClass.since("it or {} uses a class that is missing"), uses_missing)?;
    let is_newer = has_statics && into.version > from.version.max(census.baseline());
    refuse(ClassVersion.since("{} needs a newer JVM"), is_newer)?;

    let is_new = |it: MethodId| program[it].is_constructor() && into.method(program[it].signature()).is_none();
    let is_found = Observable::of(program).identity(target) && from.methods().any(is_new);
    refuse(ClassLiteral.since("reflection could find one of its constructors in {}"), is_found)?;

    let is_lock =
        census.has(target, Marks::LOCKS_ITS_CLASS | Marks::LITERAL) || Observable::of(program).identity(target);
    refuse(ClassLocks.since("it and {} are separate locks"), is_lock && census.has(source, Marks::LOCKS_ITS_CLASS))?;
    // The class of another array, or one made from a literal, can serve as a test too.
    let tests = Marks::ARRAY_TESTED | Marks::ARRAY_MADE | Marks::LITERAL;
    let is_newly_passed = |class: ClassId| census.has(class, tests) && !program.inherits(source, class);
    let has_arrays = census.has(source, Marks::ARRAY_MADE)
        && (Observable::of(program).identity(source) || program.ancestors(target).any(is_newly_passed));
    refuse(ArrayTypes.since("the program can tell its arrays from those of {}"), has_arrays)?;
    let may_be_stored = census.has(source, Marks::ARRAY_MADE) && setting.reachability.uses_serialization();
    Serialization.since("a stream would name its arrays").when(may_be_stored)?;
    refuse(Serialization.since("the serial form of {} would change"), changes_serial_form(setting, source, target))?;

    let size = |it: ClassId| program[it].fields().len() + program[it].methods().len() + census.outgoing(it).len();
    refuse(TooLarge.since("it and {} are too large for one class"), size(source) + size(target) > MAX_ITEMS)?;
    check_attributes(setting, source, target)
}

/// The conditions under which a class may disappear at all.
pub(crate) fn check_source(setting: Relocation<'_>, source: ClassId) -> Result<(), Refusal> {
    let Relocation { program, census, reachability, .. } = setting;
    if let Some((item, pin)) = census.pin(source) {
        return Err(pinned(source, item, pin));
    }
    PinnedSource.since("it has other versions").when(program[source].has_other_versions())?;
    let is_instantiated = !reachability.instantiation(source).is_empty();
    Instantiated.since("a lambda, a proxy or reflection can make instances of it").when(is_instantiated)?;
    let is_exposed = census.has(source, Marks::LITERAL) || Observable::of(program).class_object(source);
    ClassLiteral.since("the program uses its class object").when(is_exposed)?;
    let is_loader = program.superclasses(source).any(|it| program[it].ty().internal_name() == b"java/lang/ClassLoader");
    UnsafeInlining.since("it decides whether the class loaders below it can be parallel capable").when(is_loader)?;
    let refuse = |refusal: Refusal, marks: Marks| refusal.when(census.has(source, marks));
    refuse(
        ResolutionForFieldsMayChange.since("a field reference that fails to link involves it"),
        Marks::FAILING_FIELD,
    )?;
    refuse(ResolutionForMethodsMayChange.since("a call that fails to link involves it"), Marks::FAILING_METHOD)?;
    refuse(Conflict.since("it is in a descriptor that could not be told from another"), Marks::RIGID_DESCRIPTOR)
}

fn pinned(source: ClassId, item: Item, pin: Pin) -> Refusal {
    let kept = pin - Pin::ALWAYS_INLINE - Pin::NO_SIDE_EFFECTS;
    let (refusal, pin) = match () {
        () if item == source.into() => (PinnedSource.since("it should be kept"), kept),
        () if !kept.is_empty() => (PinnedSource.since("{} should be kept as it is"), kept),
        () if pin.contains(Pin::ALWAYS_INLINE) => (AlwaysInline.since("{} should always be inlined"), pin),
        () => (NoSideEffects.since("{} is assumed to have no side effects"), pin),
    };
    refusal.about(item).pinned(pin)
}

pub(crate) fn has_static_members(program: &Program, class: ClassId) -> bool {
    program[class].fields().any(|it| program[it].is_static())
        || program[class].methods().any(|it| program[it].is_static())
}

fn is_serializable(program: &Program, class: ClassId) -> bool {
    !program[class].is_interface() && program.is_subtype(program[class].ty(), Type::SERIALIZABLE) == Some(true)
}

/// Whether a class relies on the default `serialVersionUID`, which is a hash of its interfaces and members.
pub(crate) fn has_fragile_serial_version(setting: Relocation<'_>, class: ClassId) -> bool {
    let program = setting.program;
    let is_version = |it: FieldId| {
        program[it].name() == "serialVersionUID" && program[it].flags.contains(Flags::STATIC | Flags::FINAL)
    };
    setting.reachability.uses_serialization()
        && program.pins.keeps_name(class)
        && program.is_subtype(program[class].ty(), Type::SERIALIZABLE) == Some(true)
        && !program[class].fields().any(is_version)
}

/// A stream has a section for each serializable class of an object, and the first one above those is constructed.
pub(crate) fn is_in_serial_form(setting: Relocation<'_>, class: ClassId) -> bool {
    let Relocation { program, reachability, subtypes, .. } = setting;
    reachability.uses_serialization() && subtypes.descendants(class).any(|it| is_serializable(program, it))
}

fn changes_serial_form(setting: Relocation<'_>, source: ClassId, target: ClassId) -> bool {
    if setting.program[source].is_interface() {
        return has_fragile_serial_version(setting, target);
    }
    setting.reachability.uses_serialization() && is_serializable(setting.program, target)
}

fn check_attributes(setting: Relocation<'_>, source: ClassId, target: ClassId) -> Result<(), Refusal> {
    let Relocation { program, census, .. } = setting;
    let (from, into) = (&program[source], &program[target]);
    let refuse = |text: &'static str, holds: bool| UnsupportedAttributes.since(text).about(target).when(holds);
    refuse("it is an enum", from.flags.contains(Flags::ENUM))?;
    refuse("it has an attribute of unknown meaning", !from.attributes.common.unknown.is_empty())?;
    let is_inherited = |annotation: &Annotation| {
        let is_marker = |meta: &Annotation| meta.ty.internal_name() == b"java/lang/annotation/Inherited";
        program
            .class(annotation.ty)
            .is_some_and(|it| program[it].attributes.common.annotations.visible.iter().any(is_marker))
    };
    refuse("{} inherits an annotation from it", from.attributes.common.annotations.visible.iter().any(is_inherited))?;

    // Java 8 finds a simple name by cutting off that of the outer class. A nested target might come to enclose itself.
    let is_nested = into.attributes.inner_classes.iter().any(|row| row.inner == into.ty());
    let must_enclose = census.has(source, Marks::ENCLOSES) && (is_nested || from.version < Version::java(9));
    refuse("{} cannot take its place around its nested classes", must_enclose)?;

    let is_generic = from.attributes.common.signature.is_some_and(|it| it.as_bytes().starts_with(b"<"));
    let has_arguments = is_generic && into.attributes.common.signature.is_some();
    let is_read = Observable::of(program).signature(target);
    refuse("the type arguments that {} gives it are read", has_arguments && is_read)?;
    let kept = PinnedTarget.since("{} should be kept, with the type arguments of its supertypes").about(target);
    kept.pinned(Pin::NO_OPTIMIZE)
        .when(has_arguments && program.pins.get(target).contains(Pin::NO_SHRINK | Pin::NO_OPTIMIZE))
}
