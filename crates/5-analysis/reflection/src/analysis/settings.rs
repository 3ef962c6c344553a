//! What the JDK does with the classes that system properties and configuration files name.

use jarpress_classfile::{Flags, Visibility};
use jarpress_names::Symbol;
use jarpress_program::{ClassId, MethodId, Seen};

use crate::Analysis;
use crate::jdk::TABLE;
use crate::terms::{Selection, SetId};

impl Analysis<'_> {
    /// Some settings take effect in any program.
    pub(crate) fn start_jvm(&mut self) {
        TABLE.always.iter().for_each(|&(_, action)| self.act_on_program(action, None));
    }

    /// A method that contains the key of a setting may set it.
    pub(crate) fn mention_setting(&mut self, text: Symbol, site: MethodId) {
        TABLE.keys.get(&text).into_iter().flatten().for_each(|&action| self.act_on_program(action, Some(site)));
    }

    /// The JDK is in another module, so it can call only what is public. It has no use for a class without that.
    pub(crate) fn call_by_name(&mut self, class: ClassId, methods: Selection, site: Option<MethodId>) {
        let program = self.program;
        let can_construct = !program[class].flags.contains(Flags::ABSTRACT);
        let is_called = |&method: &MethodId| {
            let data = &program[method];
            methods.is_exactly(data)
                && data.flags.visibility() == Visibility::Public
                && (!data.is_constructor() || (can_construct && data.holder() == class))
        };
        let holders = program.ancestors(class).filter(|&it| !program[it].is_library());
        for method in holders.flat_map(|it| program[it].methods()).filter(is_called) {
            self.see(class, Seen::FOUND | Seen::HELD | Seen::NAME | Seen::MODIFIERS, site);
            self.see(method, Seen::FOUND | Seen::USED, site);
        }
    }

    /// Any method of the JDK may return the class.
    pub(crate) fn hand_back(&mut self, class: ClassId, site: Option<MethodId>) {
        self.see(class, Seen::FOUND | Seen::HELD, site);
        self.sets.add(SetId::ESCAPED, class);
    }
}
