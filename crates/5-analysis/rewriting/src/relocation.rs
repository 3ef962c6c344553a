//! Whether code can move to another class, and what must become public for that.

mod body;
mod class;

use jarpress_classfile::Flags;
use jarpress_program::{Item, Program, Subtypes};
use jarpress_reachability::Reachability;

pub use self::body::{BodyRelocation, dispatch_private_calls, initializes_first};
pub use self::class::Relocation;

/// Why code cannot move to another class.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Obstacle {
    /// This item would have to become public, and cannot.
    Inaccessible(Item),
    /// The code depends on the class that it is in.
    CallerSensitive,
    /// The code is not valid under the other class's version.
    Version,
    /// A package of a module might become empty.
    Module,
    /// The two classes are written to different jars.
    Jar,
    /// A nest mate cannot be told of a new host.
    Nest,
    /// The code calls a superclass's method, which only its own class can do.
    SuperCall,
    /// The code names something that is missing, which would make the other class fail too.
    MissingClass,
    /// The code has a dynamic call site or constant that belongs to its class.
    Dynamic,
}

/// A method that becomes public can be overridden by a subclass that we do not see, unless it was protected already.
fn can_become_public(program: &Program, reachability: &Reachability, subtypes: &Subtypes, item: Item) -> bool {
    let may_gain_overrides = matches!(item, Item::Method(it) if !program[it].is_static() && !program[it].is_constructor())
        && !program.flags_of(item).contains(Flags::PROTECTED)
        && reachability.has_unseen_subtypes(program, program.holder_of(item));
    !may_gain_overrides && program.can_widen(item, subtypes)
}
