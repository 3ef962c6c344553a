//! What can happen to each item of a set.

use jarpress_classfile::{Flags, Visibility};
use jarpress_names::{Proto, Signature, Symbol, Type};
use jarpress_program::{Asks, ClassId, Item, Method, MethodId, Program, Seen};

use super::annotations_of;
use super::relations::related;
use crate::Analysis;
use crate::terms::{Effect, Origin, Relation, Rule, SetId, Use};
use crate::text::Style;

/// All that reflection can read about an item without invoking it.
const DECLARATION: Seen =
    Seen::FOUND.union(Seen::HELD).union(Seen::NAME).union(Seen::MODIFIERS).union(Seen::NESTING).union(Seen::SIGNATURE);

impl Analysis<'_> {
    pub(super) fn have_effect(&mut self, effect: Effect, set: SetId, item: Item, site: Option<MethodId>) {
        let program = self.program;
        match (effect, item) {
            (Effect::AddTo(to) | Effect::CollectBounds(to), _) => self.add_to(to, item),
            (Effect::Derive(relation, to), _) => self.relate(relation, item, to, site),
            (Effect::OnSubtypes(operation), Item::Class(class)) if program[class].ty() != Type::OBJECT => {
                self.subtypes_set(program[class].ty())
                    .into_iter()
                    .for_each(|subtypes| self.operate(operation, subtypes));
            }
            (Effect::See(seen), _) => self.see(item, seen, site),
            _ if program.is_library(item) => {}
            (Effect::ReadAnnotations(only), _) => self.read_annotations(item, only, site),
            (Effect::Name { style, is_whole }, Item::Class(class)) => {
                self.see(class, if style == Style::Package { Seen::PACKAGE } else { Seen::NAME }, site);
                if style != Style::Simple {
                    self.see(class, Seen::NAME_AS_TEXT, site);
                }
                if style == Style::Package && matches!(self.sets.origin(set), Origin::Constant(_)) {
                    self.asked_packages.insert(class);
                }
                if is_whole {
                    self.sets.add(SetId::CARRIED, class);
                }
            }
            (Effect::Show, _) => self.show_item(item, site),
            (Effect::Name { .. }, _) => self.read_name_of_member(item),
            (Effect::Use(Use::Whole), Item::Field(_) | Item::Method(_)) => self.use_whole_member(item, site),
            (_, Item::Class(class)) => self.affect_class(effect, set, class, site),
            _ => {}
        }
    }

    fn affect_class(&mut self, effect: Effect, set: SetId, class: ClassId, site: Option<MethodId>) {
        let program = self.program;
        let is_lost = self.sets.origin(set) == Origin::Lost;
        if set == SetId::CARRIED && matches!(effect, Effect::Use(_) | Effect::Link) {
            self.see(class, Seen::SOUGHT_ELSEWHERE, site);
        }
        match effect {
            // Trusted rules are taken to keep the classes that reflection distinguishes. But no rule can name an
            // anonymous class or a lambda.
            Effect::TellApart { stays_local } => {
                let is_nameless = is_anonymous(program, class) || program[class].is_interface();
                let is_left_to_rules = self.trusts_rules && is_lost && (stays_local || is_nameless);
                if !is_left_to_rules {
                    self.see(class, Seen::IDENTITY, site);
                }
            }
            Effect::NameMethods => program[class].methods().for_each(|method| self.see(method, Seen::NAME, site)),
            Effect::ShowInstances | Effect::Use(Use::Shown) => self.show_instances(class, is_lost, site),
            Effect::Use(Use::Whole) => self.use_whole(class, site),
            Effect::Use(Use::Members) => self.use_all_members(class, site),
            Effect::Use(Use::Beans) => self.introspect(class, site),
            Effect::Use(Use::Managed) => self.manage(class, site),
            Effect::Use(Use::Composite) => self.call_public_methods(class, site, |it| {
                it.proto().params().is_empty() || it.is_constructor() || it.name() == "from"
            }),
            Effect::Use(Use::Constructors) => self.construct_by_name(class, site),
            Effect::Use(Use::Proxy) if program[class].is_interface() => self.see(class, Seen::EXTENDED, site),
            Effect::Use(Use::Call(methods)) => self.call_by_name(class, methods, site),
            Effect::Use(Use::Declarations) => self.read_declarations(class, site),
            Effect::Use(Use::Held) => self.hand_back(class, site),
            Effect::Use(Use::Identity) => self.see(class, Seen::IDENTITY, site),
            Effect::Use(Use::Name) => self.see(class, Seen::NAME, site),
            Effect::Use(Use::Package) => self.see(class, Seen::PACKAGE, site),
            Effect::ReadClassFile if is_lost => self.read_class_file(class, site),
            Effect::ReadClassFile => {
                self.read_class_file(class, site);
                self.use_all_members(class, site);
                program[class].methods().for_each(|method| self.see(method, Seen::CODE, site));
            }
            Effect::ConstructByDefault => self.construct_by_default(class, site),
            Effect::KeepComponents => self.keep_components(class, site),
            Effect::Link => self.link_against(class, site),
            Effect::Deserialize | Effect::Use(Use::Deserialized) => self.deserialize(class, site),
            Effect::Anchor if self.environment.has_resources_in(program[class].ty().package()) => {
                self.see(class, Seen::PACKAGE, site);
            }
            _ => {}
        }
    }

    /// A member's `toString` has the names of its class, of its types and of the exceptions that it declares.
    fn show_item(&mut self, item: Item, site: Option<MethodId>) {
        if let Item::Class(class) = item {
            return self.see(class, Seen::NAME, site);
        }
        let exceptions = related(self.program, Relation::Exceptions, item);
        if !exceptions.is_empty() {
            self.asks |= Asks::EXCEPTIONS;
        }
        exceptions.into_iter().for_each(|it| self.see(it, Seen::FOUND | Seen::NAME, site));
        related(self.program, Relation::Generics, item).into_iter().for_each(|it| self.see(it, Seen::NAME, site));
    }

    /// `toString` gives the name of an exception's class, and those of a record and of its components. That of `Object`
    /// gives a name and a hash. For an untracked object, that counts only if the hash is the same in each run.
    fn show_instances(&mut self, class: ClassId, is_lost: bool, site: Option<MethodId>) {
        let program = self.program;
        let overrides = |name: &str, result: Type| {
            let signature = Signature { name: Symbol::new(name), proto: Proto::new(&[], result) };
            program
                .superclasses(class)
                .any(|it| program[it].ty() != Type::OBJECT && program[it].method(signature).is_some())
        };
        if program[class].attributes.record.is_some() {
            self.see(class, Seen::NAME | Seen::NESTING, site);
            related(program, Relation::Components, class.into())
                .into_iter()
                .for_each(|it| self.see(it, Seen::FOUND, site));
        } else if self.is_subtype(program[class].ty(), Type::THROWABLE)
            || (!overrides("toString", Type::STRING) && (!is_lost || overrides("hashCode", Type::INT)))
        {
            self.see(class, Seen::NAME, site);
        }
    }

    pub(crate) fn construct_by_name(&mut self, class: ClassId, site: Option<MethodId>) {
        let program = self.program;
        if !program[class].flags.contains(Flags::ABSTRACT) {
            self.see(class, Seen::FOUND | Seen::HELD | Seen::NAME | Seen::MODIFIERS, site);
            let constructors = program[class].methods().filter(|&method| program[method].is_constructor());
            constructors.for_each(|constructor| self.see(constructor, Seen::FOUND | Seen::USED, site));
        }
    }

    /// The class, its supertypes, and the annotations on them and on their members.
    pub(crate) fn read_declarations(&mut self, class: ClassId, site: Option<MethodId>) {
        let program = self.program;
        for ancestor in program.ancestors(class).filter(|&ancestor| !program[ancestor].is_library()) {
            if !self.visited.insert((ancestor.into(), Effect::ReadClassFile)) {
                continue;
            }
            self.see(ancestor, DECLARATION, site);
            self.read_annotations(ancestor.into(), None, site);
            program[ancestor].members().for_each(|member| self.read_annotations(member, None, site));
        }
    }

    /// The class and its members may be used in any way, but not the classes that these lead to.
    pub(crate) fn use_all_members(&mut self, class: ClassId, site: Option<MethodId>) {
        let program = self.program;
        if !self.visited.insert((class.into(), Effect::Use(Use::Members))) {
            return;
        }
        self.read_declarations(class, site);
        let is_final = program[class].flags.contains(Flags::FINAL);
        let extended = if is_final { Seen::empty() } else { Seen::EXTENDED };
        self.see(class, Seen::MEMBERS | Seen::USED | Seen::INSTANTIATED | extended, site);
        program[class].members().for_each(|member| self.see(member, DECLARATION | Seen::USED, site));
    }

    fn use_whole(&mut self, class: ClassId, site: Option<MethodId>) {
        let program = self.program;
        if self.visited.insert((class.into(), Effect::Use(Use::Whole))) {
            self.use_all_members(class, site);
            let whole = self.whole(site);
            related(program, Relation::Generics, class.into()).into_iter().for_each(|it| self.sets.add(whole, it));
            program[class].members().for_each(|member| self.sets.add(whole, member));
        }
    }

    fn use_whole_member(&mut self, member: Item, site: Option<MethodId>) {
        if !self.visited.insert((member, Effect::Use(Use::Whole))) {
            return;
        }
        let (program, whole) = (self.program, self.whole(site));
        self.see(member, DECLARATION | Seen::USED, site);
        self.read_annotations(member, None, site);
        related(program, Relation::Generics, member).into_iter().for_each(|it| self.sets.add(whole, it));
        let (node, ty) = match member {
            Item::Field(field) => (self.field(field), program[field].ty()),
            Item::Method(method) => (self.result(method), program[method].proto().result()),
            Item::Class(_) => return,
        };
        let blamed = site.or_else(|| program[program.holder_of(member)].methods().next());
        let value = node.map_or(self.unknown(ty.element()), Into::into);
        blamed.into_iter().for_each(|site| self.send(value, Rule::Surrender(site)));
    }

    /// The set of the classes that a reflective site may use in any way.
    fn whole(&mut self, site: Option<MethodId>) -> SetId {
        let set = *self.whole.entry(site).or_insert_with(|| self.sets.root(Origin::Bounded));
        self.affect(set, Effect::Use(Use::Whole), site);
        set
    }

    /// JMX knows a management interface by its name or its annotation, unless it is given one.
    fn manage(&mut self, class: ClassId, site: Option<MethodId>) {
        let program = self.program;
        let is_managing = |&it: &ClassId| {
            let name = program[it].ty().internal_name();
            let is_marked =
                annotations_of(program, it.into()).any(|it| it.ty.internal_name() == b"javax/management/MXBean");
            program[it].is_interface()
                && (it == class || is_marked || name.ends_with(b"MBean") || name.ends_with(b"MXBean"))
        };
        let interfaces: Vec<ClassId> = program.ancestors(class).filter(is_managing).collect();
        if !interfaces.is_empty() {
            self.read_declarations(class, site);
            let constructors = program[class].methods().filter(|&method| program[method].is_constructor());
            constructors.for_each(|constructor| self.see(constructor, Seen::FOUND, site));
        }
        interfaces.into_iter().for_each(|interface| self.call_public_methods(interface, site, |_| true));
    }

    fn call_public_methods(&mut self, class: ClassId, site: Option<MethodId>, accepts: fn(&Method) -> bool) {
        let program = self.program;
        self.read_declarations(class, site);
        let methods =
            program.ancestors(class).filter(|&it| !program[it].is_library()).flat_map(|it| program[it].methods());
        for method in
            methods.filter(|&it| program[it].flags.visibility() == Visibility::Public && accepts(&program[it]))
        {
            self.see(method, DECLARATION | Seen::USED, site);
            for ty in related(program, Relation::Generics, method.into()) {
                let classes = self.literal(program[program.holder_of(ty)].ty());
                classes.into_iter().for_each(|it| self.affect(it, Effect::Use(Use::Composite), site));
            }
        }
    }

    /// `java.beans` also looks for classes that are named after a bean.
    fn introspect(&mut self, class: ClassId, site: Option<MethodId>) {
        let program = self.program;
        for ancestor in program.ancestors(class).filter(|&ancestor| !program[ancestor].is_library()) {
            if !self.visited.insert((ancestor.into(), Effect::Use(Use::Beans))) {
                continue;
            }
            self.see(ancestor, DECLARATION | Seen::MEMBERS, site);
            self.sets.add(SetId::ESCAPED, ancestor);
            for suffix in ["BeanInfo", "Customizer", "Editor"] {
                let companion = self.class_named(&[program[ancestor].ty().internal_name(), suffix.as_bytes()].concat());
                companion.into_iter().for_each(|companion| self.construct_by_name(companion, site));
            }
            for method in program[ancestor].methods().filter(|&it| program[it].flags.visibility() == Visibility::Public)
            {
                self.see(method, Seen::FOUND | Seen::SIGNATURE, site);
                self.read_annotations(method.into(), None, site);
                self.add_escaped(method.into());
                for ty in related(program, Relation::Generics, method.into()) {
                    self.see(ty, Seen::FOUND | Seen::HELD, site);
                    self.sets.add(SetId::ESCAPED, ty);
                }
            }
        }
    }
}

fn is_anonymous(program: &Program, class: ClassId) -> bool {
    let data = &program[class];
    data.flags.contains(Flags::SYNTHETIC)
        || data.attributes.inner_classes.iter().any(|row| row.inner == data.ty() && row.simple_name.is_none())
}
