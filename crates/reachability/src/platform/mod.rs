//! What the JVM and the JDK use without any instruction of the program naming it.

mod habits;
mod serialization;
mod services;

use jarpress_classfile::{Flags, Visibility};
use jarpress_names::{CallSite, Proto, Signature, Symbol, Type};
use jarpress_program::{Cause, ClassId, Item, MethodId, Pin, Program};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::habits::Habits;
use crate::{Fact, Instantiation, Tracer};

pub(crate) struct Platform {
    /// The providers of each service, from service files and module descriptors.
    providers: FxHashMap<Type, Vec<Type>>,
    /// The `package-info` classes that have annotations, by package.
    package_infos: FxHashMap<&'static [u8], ClassId>,
    library_classes: FxHashSet<ClassId>,
    /// Each with the reason that it is live, and the class that it is in. They wait for the program to serialize.
    serializable_lambdas: Vec<(Option<Fact>, ClassId, CallSite)>,
    /// These habits have been applied to so many facts.
    applied: (Habits, usize),
}

impl Platform {
    pub(crate) fn new(program: &Program) -> Self {
        let mut providers: FxHashMap<Type, Vec<Type>> = FxHashMap::default();
        services::declared(program).for_each(|(service, with)| providers.entry(service).or_default().extend(with));
        let package_infos = program.classes().iter().filter(|&&class| {
            program[class].ty().internal_name().ends_with(b"/package-info")
                && !program[class].attributes.common.annotations.visible.is_empty()
        });
        Self {
            providers,
            package_infos: package_infos.map(|&class| (program[class].ty().package(), class)).collect(),
            library_classes: FxHashSet::default(),
            serializable_lambdas: Vec::new(),
            applied: (Habits::empty(), 0),
        }
    }
}

impl Tracer<'_> {
    pub(crate) fn keep_platform_roots(&mut self) {
        let program = self.program;
        self.keep_modules_and_foreign_services();
        // Without a `main`, this is a library, and its users may do anything.
        let is_main = |fact| matches!(fact, Fact::Kept(Item::Method(method)) if program[method].name() == "main");
        if !self.steps().iter().any(|step| is_main(step.fact)) {
            self.result.habits = Habits::all();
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
            for &version in [class].iter().chain(data.variants()) {
                let why = "it has versions for several Java releases";
                self.pin_whole(version, Pin::KEEP, why);
            }
        }
        if self.pins.has(class, Pin::EXPOSED) {
            self.establish(Fact::Exposed(class), "is live");
        }
    }

    fn pin_whole(&mut self, class: ClassId, pin: Pin, why: &'static str) {
        let data = &self.program[class];
        let members = data.members();
        [class.into()].into_iter().chain(members).for_each(|item| self.pin(item, pin, &Cause::Platform(why)));
    }

    /// We do not read a library's code. One that is not the JDK may be any framework, and may build on the program.
    pub(crate) fn meet_library_class(&mut self, class: ClassId) {
        let program = self.program;
        if !self.platform.library_classes.insert(class) || program[class].is_in_jdk() {
            return;
        }
        self.result.habits = Habits::all();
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

    /// Whoever has a `Class` can initialize it, for example by way of its name.
    pub(crate) fn on_exposed(&mut self, class: ClassId) {
        self.pin(class, Pin::EXPOSED, &Cause::Platform("its class object may reach reflection"));
        self.establish(Fact::Initialized(class), "is exposed");
    }

    pub(crate) fn are_habits_applied(&self) -> bool {
        self.platform.applied == (self.result.habits, self.steps().len())
    }

    /// Brings the facts so far in line with the habits so far. A new habit means a look at all facts again.
    pub(crate) fn apply_habits(&mut self) {
        let (habits, end) = (self.result.habits, self.steps().len());
        let (known, done) = std::mem::replace(&mut self.platform.applied, (habits, end));
        for index in if known == habits { done } else { 0 }..end {
            let fact = self.steps()[index].fact;
            self.because_of(fact, |tracer| match fact {
                Fact::Live(Item::Class(class)) => tracer.apply_habits_to_live(habits, class),
                Fact::Exposed(class) => tracer.apply_habits_to_exposed(habits, class),
                Fact::Instantiated(class) if habits.contains(Habits::SERIALIZES) => tracer.keep_serial_form(class),
                _ => {}
            });
        }
        if habits.contains(Habits::SERIALIZES) {
            self.keep_serializable_lambdas();
        }
    }

    fn apply_habits_to_live(&mut self, habits: Habits, class: ClassId) {
        let program = self.program;
        let data = &program[class];
        if habits.contains(Habits::DESERIALIZES) && self.is_serializable(class) && !data.flags.contains(Flags::ENUM) {
            self.instantiate_unseen(class, "can be deserialized");
        }
        if habits.contains(Habits::READS_RECORDS) {
            self.keep_record_components(class, Pin::KEEP, "the program reflects on records");
        }
        if habits.contains(Habits::READS_PERMITTED_SUBCLASSES) {
            data.attributes
                .permitted_subclasses
                .iter()
                .flatten()
                .for_each(|&ty| self.expose_type(ty, "is permitted by"));
        }
        if let Some(method) = self.enclosing_method(class).filter(|_| habits.contains(Habits::READS_ENCLOSING_METHODS))
        {
            self.declare(method, "encloses");
        }
        if let Some(&info) =
            self.platform.package_infos.get(data.ty().package()).filter(|_| habits.contains(Habits::READS_PACKAGES))
        {
            self.rely_on(info, Pin::KEEP, "annotates the package of", "it holds the annotations of a package");
        }
    }

    fn apply_habits_to_exposed(&mut self, habits: Habits, class: ClassId) {
        let program = self.program;
        let data = &program[class];
        if data.is_interface() && habits.contains(Habits::MAKES_PROXIES) {
            self.instantiate(class, Instantiation::UNSEEN_SUBTYPE, "may have a proxy");
            // A proxy's handler tells the methods apart by name.
            let methods = program.ancestors(class).flat_map(|ancestor| program[ancestor].methods());
            let items = methods.filter(|&method| program[method].is_virtual()).map(Item::from).chain([class.into()]);
            for item in items {
                let pin = if item == class.into() { Pin::NO_OPTIMIZE } else { Pin::KEEP - Pin::NO_SHRINK };
                self.pin(item, pin, &Cause::Platform("a proxy may implement it"));
            }
        } else if habits.contains(Habits::INSTANTIATES) && !data.flags.intersects(Flags::ABSTRACT | Flags::ENUM) {
            self.instantiate_unseen(class, "may be instantiated by reflection");
            if let Some(constructor) = data.method(Signature::DEFAULT_INIT) {
                self.rely_on(constructor, Pin::NO_OPTIMIZE, "may be called by reflection on", "reflection may call it");
            }
        }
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

/// The cause of the pin on an enum's `values()`. It lapses if the enum's class object never reaches the JDK.
const ENUM_VALUES: &str = "the JDK finds an enum's constants through it";
