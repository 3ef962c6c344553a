//! What each rule does with a value.

use std::sync::LazyLock;

use jarpress_names::Type;
use jarpress_program::{ClassId, MethodId, Seen};

use crate::Analysis;
use crate::sort::{Kinds, Sort, is_builder};
use crate::terms::{
    ContainerId, Effect, Filter, NodeId, OperationId, Origin, Relation, Rule, SetId, Source, Use, Value,
};

static GENERIC_TYPE: LazyLock<Type> = LazyLock::new(|| Type::class("java/lang/reflect/Type"));

static REFLECTING: LazyLock<[Type; 10]> = LazyLock::new(|| {
    [
        "java/lang/Class",
        "java/lang/ClassLoader",
        "java/lang/invoke/MethodHandles$Lookup",
        "java/lang/reflect/Constructor",
        "java/lang/reflect/Field",
        "java/lang/reflect/Method",
        "java/lang/reflect/RecordComponent",
        "jdk/internal/misc/Unsafe",
        "sun/misc/Unsafe",
        "sun/reflect/ReflectionFactory",
    ]
    .map(Type::class)
});

/// Where the elements of a value are.
enum Elements {
    None,
    In(ContainerId),
    /// In the heap. They are of this type.
    Escaped(Type),
}

impl Analysis<'_> {
    pub(super) fn apply(&mut self, rule: Rule, value: Value) {
        match (rule, value) {
            (Rule::Flow(to), _) => self.add(to, value),
            (Rule::Wake(lookup), _) => self.wake(lookup),
            (_, _) if value.is_text() => {}
            (Rule::Load(to), _) => match self.elements(value) {
                Elements::In(container) => self.flow(self.graph.containers[container].output, to),
                Elements::Escaped(ty) => self.flow(self.unknown(ty), to),
                Elements::None => {}
            },
            (Rule::Store(from), _) => match self.elements(value) {
                Elements::In(container) => self.flow(from, self.graph.containers[container].input),
                Elements::Escaped(_) => self.watch_once(from, Rule::Escape),
                Elements::None => {}
            },
            (Rule::Escape, _) => self.escape(value),
            (Rule::Show(site), _) => self.show(value, site),
            (Rule::Surrender(site), _) => self.surrender(value, site),
            (Rule::Fit(ty), Value::Made(set)) => self.use_as(set, ty),
            (Rule::FitAny(operation), Value::Made(set) | Value::Mirror(set)) => self.operate(operation, set),
            (Rule::Fit(_) | Rule::FitAny(_), _) => {}
            (Rule::Reflect(operation), _) => self.reflect_on(value, operation),
            (Rule::ReflectOnClass(operation), _) => {
                let own = if value == Value::ANYTHING { Some(SetId::OF_OBJECTS) } else { self.class_of(value) };
                let classes =
                    [own, self.element_class_of(value), self.reflecting_class_of(value)].into_iter().flatten();
                classes.for_each(|classes| self.operate(operation, classes));
                self.tell_lambdas_apart(value);
            }
        }
    }

    /// For a rule that goes on to the elements of containers, which may contain themselves.
    pub(crate) fn watch_once(&mut self, node: NodeId, rule: Rule) {
        let key = match rule {
            Rule::Escape => 0,
            Rule::Show(_) => 1,
            Rule::Surrender(_) => 2,
            Rule::Wake(lookup) => 3 + 2 * lookup.as_u32(),
            Rule::Reflect(operation) => 4 + 2 * operation.as_u32(),
            _ => return self.watch(node, rule),
        };
        if self.links.watched.insert((node, key)) {
            self.watch(node, rule);
        }
    }

    /// Like [`Self::watch_once`], for any source.
    pub(crate) fn send(&mut self, source: Source, rule: Rule) {
        match source {
            Source::Node(node) if self.graph.nodes[node].sort == Sort::Text => {}
            Source::Node(node) => self.watch_once(node, rule),
            _ => self.watch(source, rule),
        }
    }

    fn elements(&mut self, value: Value) -> Elements {
        match value {
            Value::Container(container) => Elements::In(container),
            Value::Instance(ty) => {
                self.own_container(ty).map_or(Elements::Escaped(ty.component().unwrap_or(Type::OBJECT)), Elements::In)
            }
            Value::Made(_) => Elements::Escaped(Type::OBJECT),
            _ => Elements::None,
        }
    }

    fn escape(&mut self, value: Value) {
        if let Value::Mirror(set) = value {
            self.let_escape(set);
        } else if let Elements::In(container) = self.elements(value)
            && !std::mem::replace(&mut self.graph.containers[container].has_escaped, true)
        {
            let container = self.graph.containers[container];
            self.watch_once(container.output, Rule::Escape);
            self.flow(Value::ANYTHING, container.input);
        }
    }

    /// `toString` of a class or a member contains names, and so does that of most objects.
    fn show(&mut self, value: Value, site: MethodId) {
        match value {
            Value::Mirror(set) => self.affect(set, Effect::Show, Some(site)),
            Value::Container(container) => self.watch_once(self.graph.containers[container].output, Rule::Show(site)),
            _ => {
                let kinds = self.escaped_kinds(value);
                SetId::escaped(kinds).for_each(|set| self.affect(set, Effect::Show, Some(site)));
                let classes = if kinds.is_all() { Some(SetId::INSTANTIATED) } else { self.class_of(value) };
                classes.into_iter().for_each(|classes| self.affect(classes, Effect::ShowInstances, Some(site)));
            }
        }
    }

    fn surrender(&mut self, value: Value, site: MethodId) {
        let whole = Effect::Use(Use::Whole);
        if let Value::Mirror(set) = value {
            return self.affect(set, whole, Some(site));
        }
        self.class_of(value).into_iter().for_each(|classes| self.affect(classes, whole, Some(site)));
        if let Elements::In(container) = self.elements(value) {
            let container = self.graph.containers[container];
            self.watch_once(container.output, Rule::Surrender(site));
            self.flow(Value::ANYTHING, container.input);
        } else {
            SetId::escaped(self.escaped_kinds(value)).for_each(|set| self.affect(set, whole, Some(site)));
            if self.escaped_kinds(value).is_all() {
                self.affect(SetId::INSTANTIATED, whole, Some(site));
            }
        }
    }

    /// The escaped classes and members that an untracked value may be, or contain.
    fn escaped_kinds(&mut self, value: Value) -> Kinds {
        let Value::Instance(ty) = value else { return Kinds::empty() };
        match Sort::of(self.program, ty.element()) {
            Sort::Mirror => Kinds::of_type(ty),
            Sort::Container if is_builder(ty) => Kinds::empty(),
            Sort::Any | Sort::Container => Kinds::all(),
            // The program's own implementation of a generic type.
            Sort::Plain if self.is_subtype(ty.element(), *GENERIC_TYPE) => Kinds::CLASS,
            Sort::Plain | Sort::Text => Kinds::empty(),
        }
    }

    fn reflect_on(&mut self, value: Value, operation: OperationId) {
        match (value, self.elements(value)) {
            (Value::Mirror(set), _) => self.operate(operation, set),
            (_, Elements::In(it)) => self.watch_once(self.graph.containers[it].output, Rule::Reflect(operation)),
            (_, Elements::Escaped(_)) => {
                SetId::escaped(self.escaped_kinds(value)).for_each(|set| self.operate(operation, set))
            }
            (_, Elements::None) => {}
        }
    }

    /// The classes of the JDK that a value may be of, and whose methods, if called by reflection, lead back to the program.
    fn reflecting_class_of(&mut self, value: Value) -> Option<SetId> {
        let may_reflect = match value {
            _ if self.trusts_rules => false,
            Value::Instance(ty) => REFLECTING.iter().any(|&it| self.is_subtype(it, ty) || self.is_subtype(ty, it)),
            _ => matches!(value, Value::Mirror(_)),
        };
        may_reflect.then(|| {
            *self.links.reflecting.get_or_insert_with(|| {
                let set = self.sets.root(Origin::Bounded);
                REFLECTING.iter().filter_map(|&ty| self.program.class(ty)).for_each(|class| self.sets.add(set, class));
                set
            })
        })
    }

    /// The classes that an array may be of. They need not have instances.
    fn element_class_of(&mut self, value: Value) -> Option<SetId> {
        match value {
            _ if self.trusts_rules => None,
            // The JDK copies an array as one of the same class.
            Value::Container(it) if self.graph.containers[it].ty == Type::OBJECT.array() => Some(SetId::ELEMENTS),
            Value::Instance(ty) if ty.is_array() && ty.element().is_class() => {
                Some(self.derive(SetId::ELEMENTS, Relation::Filter(Filter::Fitting(ty.element())), None))
            }
            _ => None,
        }
    }

    /// A program's interface stands for its lambdas in the sets of classes. A library's is in none, so it is marked here.
    fn tell_lambdas_apart(&mut self, value: Value) {
        let Value::Instance(ty) = value else { return };
        let program = self.program;
        let may_be_lambda = |&class: &ClassId| match ty {
            Type::OBJECT => !self.trusts_rules,
            _ => program[class].is_library() && program[class].is_interface(),
        };
        program.class(ty).filter(may_be_lambda).into_iter().for_each(|class| self.see(class, Seen::IDENTITY, None));
    }

    /// The classes that `getClass` may give for a value, unless none is the program's. An array stands for its elements.
    fn class_of(&mut self, value: Value) -> Option<SetId> {
        match value {
            Value::Made(set) => Some(set),
            Value::Instance(ty) if ty.is_array() => self.literal(ty),
            Value::Instance(ty) => self.classes_of_instances(ty),
            _ => None,
        }
    }
}
