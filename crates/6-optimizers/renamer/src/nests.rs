//! Dissolves nests: a private member that a nestmate uses is widened, and the attributes that list the nest go.

use indexmap::IndexMap;
use jarpress_classfile::Visibility;
use jarpress_names::Type;
use jarpress_program::{Asks, ClassId, Item, MethodId, Program, Subtypes};
use jarpress_reflection::Observable;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::survey::{Survey, Way};
use crate::{Renamer, is_singled_out};

#[derive(Default)]
struct Nest {
    classes: Vec<ClassId>,
    /// The private members that another class uses.
    shared: Vec<Item>,
    uses_reflection: bool,
}

pub(crate) fn dissolve(renamer: Renamer<'_>, program: &mut Program, survey: &Survey) {
    if Observable::of(program).asks(Asks::NESTS) {
        return;
    }
    let keeps_nests = renamer.keeps_attribute("NestHost") || renamer.keeps_attribute("NestMembers");
    let is_private = |program: &Program, member: Item| program.flags_of(member).visibility() == Visibility::Private;
    let mut nests: IndexMap<Type, Nest, FxBuildHasher> = IndexMap::default();
    let mut behind_handles: FxHashSet<Item> = FxHashSet::default();
    for (class, uses) in &survey.classes {
        let nest = nests.entry(program[*class].nest_host()).or_default();
        nest.classes.push(*class);
        nest.uses_reflection |= uses.asks.contains(Asks::MEMBERS);
        for used in uses.members.iter().filter(|used| is_private(program, used.member)) {
            let holder = program.holder_of(used.member);
            nest.shared.extend((holder != *class && program.share_nest(holder, *class)).then_some(used.member));
            behind_handles.extend((used.way == Way::Handle).then_some(used.member));
        }
    }
    let subtypes = Subtypes::compute(program);
    for nest in nests.values() {
        let can_widen = |&member: &Item| match member {
            _ if program.pins.keeps_access(member) => false,
            // A lambda's handle of kind `invokeSpecial` works only on a private method.
            Item::Method(method) if !program[method].is_static() && !program[method].is_constructor() => {
                !behind_handles.contains(&member) && can_become_virtual(program, &subtypes, method)
            }
            _ => true,
        };
        let is_reflected = |member: Item| {
            is_private(program, member) && (program.pins.keeps_shape(member) || program.pins.keeps_access(member))
        };
        let must_stay = |&class: &ClassId| {
            program[class].has_other_versions()
                || (keeps_nests && is_singled_out(program, class))
                || (nest.uses_reflection && nest.classes.len() > 1 && program[class].members().any(is_reflected))
        };
        if nest.classes.iter().any(must_stay) || !nest.shared.iter().all(can_widen) {
            continue;
        }
        for &member in &nest.shared {
            let is_in_interface = program[program.holder_of(member)].is_interface();
            let visibility = if is_in_interface { Visibility::Public } else { Visibility::Package };
            crate::access::set_visibility(program, member, visibility);
        }
        for &class in &nest.classes {
            let attributes = &mut program[class].attributes;
            (attributes.nest_host, attributes.nest_members) = (None, Vec::new());
        }
    }
}

/// Whether a private method would neither override nor be overridden.
fn can_become_virtual(program: &Program, subtypes: &Subtypes, method: MethodId) -> bool {
    let (holder, signature) = (program[method].holder(), program[method].signature());
    let is_alone_in = |class: ClassId| {
        program.is_complete(class)
            && program.ancestors(class).all(|it| it == holder || program[it].method(signature).is_none())
    };
    !program[holder].is_interface() && subtypes.descendants(holder).all(is_alone_in)
}
