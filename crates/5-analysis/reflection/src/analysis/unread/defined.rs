//! Classes that the program defines at run time. Whether it carries their bytes or generates them, each name that they
//! link against is in a string, is in a resource, or was read from a class or a member.

use jarpress_classfile::{Flags, Visibility};
use jarpress_program::{ClassId, Item, MethodId, Seen};

use crate::Analysis;
use crate::terms::{Effect, Origin, SetId};

impl Analysis<'_> {
    /// Returns whether there was anything to do.
    pub(crate) fn link_defined_classes(&mut self) -> bool {
        let Some(site) = self.definer.filter(|&site| self.linked.is_none() && !self.is_trusted(Some(site))) else {
            return false;
        };
        let linked = self.sets.root(Origin::Bounded);
        self.linked = Some(linked);
        self.affect(linked, Effect::See(Seen::FOUND | Seen::USED), Some(site));
        self.affect(SetId::CARRIED, Effect::Link, Some(site));
        for &class in self.program.classes() {
            if self.seen(class).contains(Seen::NAME) {
                self.sets.add(SetId::CARRIED, class);
            }
        }
        true
    }

    pub(crate) fn link_against(&mut self, class: ClassId, site: Option<MethodId>) {
        let (program, Some(linked)) = (self.program, self.linked) else { return };
        let extended = if program[class].flags.contains(Flags::FINAL) { Seen::empty() } else { Seen::EXTENDED };
        self.see(class, Seen::FOUND | Seen::HELD | Seen::NAME | Seen::MODIFIERS | Seen::USED | extended, site);
        for ancestor in program.ancestors(class).filter(|&it| !program[it].is_library()) {
            // The verifier relies on which types a class can stand for.
            self.see(ancestor, Seen::FOUND, site);
            if !self.visited.insert((ancestor.into(), Effect::Link)) {
                continue;
            }
            let members = program[ancestor].members();
            for member in members.filter(|&it| program.flags_of(it).visibility() != Visibility::Private) {
                match member {
                    Item::Method(method) if program[method].is_constructor() => {}
                    _ => self.add_if_carried(member, linked),
                }
            }
        }
        let constructors = program[class].methods().filter(|&method| program[method].is_constructor());
        constructors
            .filter(|&it| program[it].flags.visibility() != Visibility::Private)
            .for_each(|it| self.sets.add(linked, it));
    }
}
