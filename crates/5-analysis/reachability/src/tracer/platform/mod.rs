//! What the JVM and the JDK use without any instruction of the program naming it.

mod serialization;
mod services;

use jarpress_classfile::{Flags, Visibility};
use jarpress_names::{CallSite, Proto, Signature, Symbol, Type};
use jarpress_program::{Asks, Cause, ClassId, Item, MethodId, Pin, Program, Seen};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::entry_points::entry_point_items;
use crate::{Fact, Tracer};

pub(crate) struct Platform {
    /// The providers of each service, from service files and module descriptors.
    providers: FxHashMap<Type, Vec<Type>>,
    library_classes: FxHashSet<ClassId>,
    /// Each with the reason that it is live, and its class. They are kept only once the program is seen to serialize.
    serializable_lambdas: Vec<(Option<Fact>, ClassId, CallSite)>,
    /// The number of facts to which the rules for serialization have been applied.
    applied: (Asks, usize),
}

impl Platform {
    pub(crate) fn new(program: &Program) -> Self {
        let mut providers: FxHashMap<Type, Vec<Type>> = FxHashMap::default();
        services::declared(program).for_each(|(service, with)| providers.entry(service).or_default().extend(with));
        Self {
            providers,
            library_classes: FxHashSet::default(),
            serializable_lambdas: Vec::new(),
            applied: (Asks::empty(), 0),
        }
    }
}

impl Tracer<'_> {
    pub(crate) fn keep_platform_roots(&mut self) {
        let program = self.program;
        self.keep_modules_and_foreign_services();
        let kept = self.steps().iter().filter_map(|it| if let Fact::Kept(item) = it.fact { Some(item) } else { None });
        let kept: Vec<Item> = kept.collect();
        let classes = kept.iter().filter_map(|&item| if let Item::Class(class) = item { Some(class) } else { None });
        let launched: FxHashSet<Item> = classes.flat_map(|class| entry_point_items(program, class)).collect();
        let is_method = |item: &&Item| matches!(**item, Item::Method(method) if !program[method].is_constructor());
        let is_api = |&item: &Item| {
            let is_public = |item: Item| program.flags_of(item).visibility() == Visibility::Public;
            let holder = program.holder_of(item);
            !launched.contains(&item)
                && is_public(item)
                && is_public(holder.into())
                && !program[holder].flags.contains(Flags::ANNOTATION)
        };
        // Having a `main` does not show that the input is no library. Trusted rules keep methods for reflection as
        // well, and for all that a library's clients use.
        if self.environment.has_api
            || !kept.iter().filter(is_method).any(|item| launched.contains(item))
            || (!self.environment.trusts_rules && kept.iter().filter(is_method).any(is_api))
        {
            self.open_up();
        }
    }

    /// Code that we do not see may use the program in any way that the pins allow.
    fn open_up(&mut self) {
        if self.analysis.is_some() && !std::mem::replace(&mut self.pins.observations.is_open, true) {
            self.tell(|analysis| analysis.has_clients());
        }
    }

    pub(crate) fn apply_class_conventions(&mut self, class: ClassId) {
        let program = self.program;
        let data = &program[class];
        self.keep_providers(data.ty());
        if data.superclass == Some(Type::ENUM) {
            let values = Signature { name: Symbol::new("values"), proto: Proto::new(&[], data.ty().array()) };
            if let Some(method) = data.method(values) {
                self.rely_on(method, Pin::KEEP, "lists the constants of", ENUM_VALUES);
            }
        }
        if data.flags.contains(Flags::ANNOTATION) {
            self.keep_annotation_elements(class);
        }
        if data.is_also_in_library() {
            self.pin_whole(class, Pin::KEEP - Pin::NO_SHRINK, "a library has a class of the same name");
        } else if !data.variants().is_empty() {
            let versions = || [class].into_iter().chain(data.variants().iter().copied());
            for version in versions() {
                let why = "it has versions for several Java releases";
                self.pin_whole(version, Pin::KEEP, why);
                // References through the class resolve by way of its first version, which may lack this supertype.
                let is_shared = |it: ClassId| versions().all(|other| program.inherits(other, it));
                for supertype in program.ancestors(version).skip(1).filter(|&it| !program[it].is_library()) {
                    if !is_shared(supertype) {
                        self.pin_whole(supertype, Pin::KEEP, "only some versions of a subtype have it");
                    }
                }
            }
        }
    }

    fn pin_whole(&mut self, class: ClassId, pin: Pin, why: &'static str) {
        let data = &self.program[class];
        let members = data.members();
        [class.into()].into_iter().chain(members).for_each(|item| self.pin(item, pin, &Cause::Platform(why)));
    }

    /// We do not analyze a library's code. One other than the JDK may be any framework, and may extend the program's
    /// classes.
    pub(crate) fn meet_library_class(&mut self, class: ClassId) {
        let program = self.program;
        if !self.platform.library_classes.insert(class) || program[class].is_in_jdk() {
            return;
        }
        self.open_up();
        let cause = Cause::Platform("a library class extends its class");
        for ancestor in program.ancestors(class).filter(|&ancestor| !program[ancestor].is_library()) {
            let members = program[ancestor].members();
            let visible = members.filter(|&member| program.flags_of(member).visibility() != Visibility::Private);
            [ancestor.into()].into_iter().chain(visible).for_each(|item| self.pin(item, Pin::KEEP, &cause));
        }
    }

    /// JNI binds by the names of the class, the method and the parameters' classes.
    pub(crate) fn bind_native(&mut self, method: MethodId) {
        let (program, pin) = (self.program, Pin::KEEP - Pin::NO_SHRINK);
        let cause = Cause::Platform("native code binds to it by name");
        self.pin(method, pin, &cause);
        self.pin(program[method].holder(), pin, &cause);
        for class in program[method].proto().types().filter_map(|ty| program.input_class(ty.element())) {
            self.pin(class, pin, &cause);
        }
        if let Some(result) = program.input_class(program[method].proto().result().element()) {
            self.instantiate_unseen(result, "is returned by the native");
        }
    }

    pub(crate) fn expose_type(&mut self, ty: Type, link: &'static str) {
        if let Some(class) = self.program.input_class(ty.element()) {
            self.establish(if ty.is_array() { Fact::Live(class.into()) } else { Fact::Exposed(class) }, link);
        }
    }

    pub(crate) fn on_exposed(&mut self, class: ClassId) {
        self.establish(Fact::Live(class.into()), "is exposed");
        self.pins.observations.add(class, Seen::HELD, None);
        self.tell(|analysis| analysis.has_literal(class));
    }

    /// Applies the keep rules for serialization to the facts found so far. Hooks such as `readObject` matter only to a
    /// program that opens an object stream, and keeping them for every program would cost several percent.
    pub(crate) fn follow_serialization(&mut self) {
        let (asks, end) = (self.pins.observations.asks & (Asks::SERIALIZES | Asks::DESERIALIZES), self.steps().len());
        let (known, done) = std::mem::replace(&mut self.platform.applied, (asks, end));
        if asks.is_empty() {
            return;
        }
        for index in if known == asks { done } else { 0 }..end {
            let fact = self.steps()[index].fact;
            self.because_of(fact, |tracer| match fact {
                Fact::Live(Item::Class(class)) if asks.contains(Asks::DESERIALIZES) => {
                    let is_enum = tracer.program[class].flags.contains(Flags::ENUM);
                    if tracer.is_serializable(class) && !is_enum {
                        tracer.instantiate_unseen(class, "can be deserialized");
                    }
                }
                Fact::Instantiated(class) => tracer.keep_serial_form(class),
                _ => {}
            });
        }
        self.keep_serializable_lambdas();
    }

    /// A record's fields, accessors and canonical constructor must agree with its components.
    fn keep_record_components(&mut self, class: ClassId, pin: Pin, why: &'static str) {
        let data = &self.program[class];
        let Some(components) = &data.attributes.record else { return };
        let types: Vec<Type> = components.iter().map(|component| component.ty).collect();
        let canonical = data.method(Signature { name: Symbol::INIT, proto: Proto::new(&types, Type::VOID) });
        canonical.into_iter().for_each(|constructor| self.rely_on(constructor, pin, "constructs the record", why));
        for component in components {
            let accessor = data.method(Signature { name: component.name, proto: Proto::new(&[], component.ty) });
            let members =
                data.field(component.name, component.ty).map(Item::from).into_iter().chain(accessor.map(Item::from));
            members.for_each(|member| self.rely_on(member, pin, "is a component of", why));
            self.follow_common_attributes(class.into(), &component.attributes);
        }
    }
}

/// The cause of the pin on an enum's `values()`. The pin does not apply if the enum's `Class` object never reaches the
/// JDK.
const ENUM_VALUES: &str = "the JDK finds an enum's constants through it";
