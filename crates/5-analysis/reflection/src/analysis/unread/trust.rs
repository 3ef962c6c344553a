//! What is still kept under `--trust-rules`. The rules are taken to cover all reflection by computed names. But rules
//! that were written for other shrinkers often work only by luck, and keeping what they usually miss is cheap.

use jarpress_classfile::Flags;
use jarpress_names::Signature;
use jarpress_program::{Asks, ClassId, MethodId, Seen};

use crate::Analysis;
use crate::terms::{Effect, Operation, Relation, SetId, Use};

impl Analysis<'_> {
    /// Whether the pins cover the reflection in a method.
    pub(crate) fn is_trusted(&self, site: Option<MethodId>) -> bool {
        self.trusts_rules || site.is_some_and(|site| self.trusted.contains(&site))
    }

    /// A class literal may end up anywhere, since it is not tracked in this mode.
    pub(crate) fn expose_under_trust(&mut self, classes: SetId) {
        if self.trusts_rules {
            self.include(classes, SetId::CONSTANTS);
        }
    }

    /// What is kept for an operation on unknown classes.
    pub(crate) fn fall_back(&mut self, operation: &Operation) {
        let site = Some(operation.site);
        match (operation.relation, operation.effect) {
            _ if !self.trusts_rules => {}
            (None, Some(effect @ (Effect::Use(Use::Proxy) | Effect::Anchor))) => {
                self.affect(SetId::CONSTANTS, effect, site)
            }
            // A type token asks for the generic superclass of its own subclass.
            (Some(Relation::Generics), _) => {
                let own = self.classes_of_instances(self.program[operation.site].reference().holder);
                own.into_iter().for_each(|own| _ = self.derive(own, Relation::Generics, site));
            }
            (Some(relation), _) => self.relate_all(relation, site),
            _ => {}
        }
    }

    /// Few classes have these attributes, and they break silently if only some of the classes in them stay.
    fn relate_all(&mut self, relation: Relation, site: Option<MethodId>) {
        match relation {
            Relation::Components => self.affect(SetId::LIVE, Effect::KeepComponents, site),
            Relation::Permitted | Relation::EnclosingMethod | Relation::PackageInfo => {
                self.derive(SetId::LIVE, relation, site);
            }
            _ => {}
        }
    }

    /// Outside code gets the program's objects and class literals, and may use the common kinds of reflection on them.
    pub(crate) fn assume_clients(&mut self) {
        self.asks |= Asks::SERIALIZES | Asks::DESERIALIZES;
        self.affect(SetId::CONSTANTS, Effect::Use(Use::Proxy), None);
        self.affect(SetId::CONSTANTS, Effect::ConstructByDefault, None);
        for relation in [Relation::Components, Relation::Permitted, Relation::EnclosingMethod, Relation::PackageInfo] {
            self.relate_all(relation, None);
        }
    }

    pub(crate) fn construct_by_default(&mut self, class: ClassId, site: Option<MethodId>) {
        let data = &self.program[class];
        if !data.flags.intersects(Flags::ABSTRACT | Flags::ENUM) {
            self.see(class, Seen::INSTANTIATED, site);
            data.method(Signature::DEFAULT_INIT).into_iter().for_each(|it| self.see(it, Seen::USED, site));
        }
    }

    /// A record's fields, accessors and canonical constructor must agree with its components.
    pub(crate) fn keep_components(&mut self, class: ClassId, site: Option<MethodId>) {
        let program = self.program;
        let Some(components) = &program[class].attributes.record else { return };
        let is_part = |&method: &MethodId| {
            let (name, params) = (program[method].name(), program[method].proto().params());
            (program[method].is_constructor() && params.iter().eq(components.iter().map(|it| &it.ty)))
                || (params.is_empty() && components.iter().any(|component| component.name == name))
        };
        program[class].methods().filter(is_part).for_each(|method| self.see(method, Seen::FOUND | Seen::USED, site));
        let fields = components.iter().filter_map(|component| program[class].field(component.name, component.ty));
        fields.for_each(|field| self.see(field, Seen::FOUND | Seen::USED, site));
    }
}
