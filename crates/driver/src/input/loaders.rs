//! What the classes at the top of a Spring Boot jar or a war use of its nested jars.
//!
//! They are copied as they are. Most only load the rest, but some are loaded again beside it, and link against it.

use jarpress_archive::Layout;
use jarpress_classfile::ClassFile;
use jarpress_program::{Cause, ClassId, Pin, Program};

use crate::Error;
use crate::input::packaging::Packaging;

const WHY: &str = "a class at the top of its jar, which is copied as it is, refers to it";

/// Returns the classes that it has pinned, each with the reason.
pub(crate) fn pin(packaging: &Packaging<'_>, program: &mut Program) -> Result<Vec<(ClassId, &'static str)>, Error> {
    let (cause, mut classes) = (Cause::Platform(WHY), Vec::new());
    for input in packaging.inputs_with(|layout| matches!(layout, Layout::SpringBoot | Layout::War)) {
        for entry in input.entries().iter().filter(|entry| entry.name().ends_with(".class")) {
            // A file that is no class links against nothing.
            let items = ClassFile::parse(input.read(entry)?).and_then(|file| program.links_of(&file));
            for item in items.into_iter().flatten() {
                program.pins.add(item, Pin::KEEP, &cause);
                classes.push((program.holder_of(item), WHY));
            }
        }
    }
    Ok(classes)
}
