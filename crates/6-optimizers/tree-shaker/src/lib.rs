//! Removes what a trace found dead.
//!
//! ```java
//! class Shape { double area() { … } String debug() { … } }      class Shape { double area() { throw null; } }
//! class Circle extends Shape { double area() { … } }        ⇒   class Circle extends Shape { double area() { … } }
//! class Unused {}
//! ```
//!
//! Here only `Circle` is instantiated, and only `area` is called. `Shape.area` stays because the call names it, but it
//! never runs, so its body goes; in an abstract class it would become abstract.
//!
//! This is sound because every reference in code that runs still resolves, and every call still selects the same
//! method on every class that has instances. Attributes that name what is gone are rewritten.
//!
//! ```
//! use jarpress_diagnostics::Remarks;
//! use jarpress_program::Bodies;
//!
//! let source = "class Main { public static void main(String[] args) {} static void unused() {} } class Unused {}";
//! let (mut program, mut bodies) = (jarpress_fixtures::compiled(source), Bodies::default());
//! let reachability = jarpress_reachability::trace(&mut program, &bodies, &mut [])?;
//!
//! jarpress_tree_shaker::shake(&mut program, &mut bodies, &reachability, &Remarks::default());
//! assert_eq!((program.classes().len(), program.methods().count()), (1, 1));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod attributes;
mod bodies;
mod cuts;
mod redeclarations;
mod serial_version;

pub use cuts::explain_cuts;
use jarpress_diagnostics::{Remark, Remarks};
use jarpress_names::Type;
use jarpress_program::{Bodies, ClassId, Item, Program};
use jarpress_reachability::Reachability;
use rustc_hash::FxHashSet;
pub use serial_version::preserve_serial_versions;

/// The name under which this pass gives its remarks.
pub const NAME: &str = "tree-shaker";

/// How much one run removed.
#[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
#[non_exhaustive]
pub struct Removed {
    /// Classes.
    pub classes: usize,
    /// Fields and methods of the classes that stay.
    pub members: usize,
}

/// Removes the dead classes and members, and the bodies that never run. The program must be as it was traced.
pub fn shake(program: &mut Program, bodies: &mut Bodies, reachability: &Reachability, remarks: &Remarks) -> Removed {
    let mut removed = Removed::default();
    let mut gone: FxHashSet<Type> = FxHashSet::default();
    for class in program.classes().to_vec() {
        if reachability.is_live(class) {
            removed.members += shake_members(program, class, reachability, remarks);
            bodies::discard_unused(program, bodies, class, reachability);
        } else {
            removed.classes += 1;
            remark_removal(program, class.into(), remarks);
            gone.extend((!program[class].is_also_in_library()).then(|| program[class].ty()));
        }
    }
    program.retain_classes(|class| reachability.is_live(class));
    bodies.retain(|method| program.has_method(method));
    attributes::clean(program, &gone);
    removed
}

fn shake_members(program: &mut Program, class: ClassId, reachability: &Reachability, remarks: &Remarks) -> usize {
    let members = program[class].members();
    let is_dead = |&member: &Item| match member {
        Item::Method(method) if reachability.is_live(method) => {
            redeclarations::is_redundant(program, reachability, method)
        }
        // What was pinned since the trace stays too.
        _ => !reachability.is_live(member) && !program.pins.is_kept(member),
    };
    let dead: FxHashSet<Item> =
        members.filter(is_dead).inspect(|&member| remark_removal(program, member, remarks)).collect();
    if !dead.is_empty() {
        program.retain_fields(class, |field| !dead.contains(&field.into()));
        program.retain_methods(class, |method| !dead.contains(&method.into()));
    }
    dead.len()
}

fn remark_removal(program: &Program, item: Item, remarks: &Remarks) {
    remarks.emit(|| {
        let subject = program.subject(item);
        Remark::applied(NAME, &subject, "REMOVED", format!("Removed {subject} since nothing that runs needs it."))
    });
}
