//! Whether a pass may add a class for the other classes to share.

use jarpress_names::Type;
use jarpress_program::{Asks, ClassId, Program, Seen};
use jarpress_reflection::Observable;

/// A class beside which a shared class can be [added](Program::synthesize_class): one of the oldest version in the first
/// input, which is the program's own code.
///
/// There is none unless all classes will find the same copy of it. That is in doubt if the program is written to several
/// jars, or if it has a class loader that decides for itself which of the program's classes to load again.
pub fn place_for_shared_class(program: &Program) -> Option<ClassId> {
    let classes = program.classes();
    let has_choosy_loader = |kind: &str| {
        let is_choosy = |&class: &ClassId| {
            program[class].methods().any(|it| program[it].name() == "loadClass")
                && program.is_subtype(program[class].ty(), Type::class(kind)) != Some(false)
        };
        classes.iter().any(is_choosy)
    };
    let may_load_again = (has_choosy_loader("java/net/URLClassLoader")
        && program.pins.observations.asks.intersects(Asks::LOCATES_ITSELF))
        || (has_choosy_loader("java/lang/ClassLoader")
            && classes.iter().any(|&it| program.pins.observations.of(it).contains(Seen::FILE)));
    if may_load_again || classes.iter().any(|&it| program.jar_of(it).is_some()) {
        return None;
    }
    classes
        .iter()
        .copied()
        .filter(|&it| can_stand_beside(program, it))
        .min_by_key(|&it| (program[it].origin().map(|it| it.input), program[it].version))
}

/// Whether a class's package, version and input suit a new class, and no scan would find one there.
pub fn can_stand_beside(program: &Program, class: ClassId) -> bool {
    let data = &program[class];
    !Observable::of(program).neighbours(class)
        && !data.has_other_versions()
        && data.attributes.module.is_none()
        && !data.ty().internal_name().starts_with(b"java/")
}
