//! The model of class initialization (JVMS 5.5): which initializers a class triggers, and what code those can run.
//!
//! An initializer has no arguments. So it, and the JDK on its behalf, can call methods only on objects that it creates,
//! or on older ones that it reads from static fields. The walk follows calls on the new objects, and gives up if an
//! older one may be called. It also gives up at a method that is not lifted, and at a library method that may find code
//! by reflection.

use std::sync::OnceLock;

use jarpress_classfile::Flags;
use jarpress_ir::{Op, Value, ValueType};
use jarpress_names::{ArrayKind, CallSite, Constant, HandleData, InvokeKind, Signature, Type};
use jarpress_program::{Bodies, ClassId, FieldId, MethodId, Program};
use rustc_hash::FxHashSet;

use crate::{Linker, library};

/// An initializer that can run more methods than this is assumed to do anything.
const MAX_METHODS: usize = 500;

/// The classes whose initializers run, unless they have already, when `class` is initialized. `class` is listed first.
pub fn triggered_initializers(program: &Program, class: ClassId) -> impl Iterator<Item = ClassId> {
    let has_default = |interface: ClassId| {
        program[interface].methods().any(|it| !program[it].is_static() && !program[it].is_abstract())
    };
    // An interface initializes no other type.
    let limit = if program[class].is_interface() { 1 } else { usize::MAX };
    program.ancestors(class).take(limit).filter(move |&ancestor| {
        program[ancestor].method(Signature::CLINIT).is_some()
            && (ancestor == class || !program[ancestor].is_interface() || has_default(ancestor))
    })
}

/// What the initialization of one class can lead to.
#[derive(Default, Debug)]
pub struct Initialization {
    /// The classes of the program whose initialization it can trigger, with their supertypes.
    started: FxHashSet<ClassId>,
    /// Whether it can initialize a subclass of its own class, or create an instance of it.
    leaks: bool,
}

impl Initialization {
    /// Whether it can trigger the initialization of `class`.
    pub fn may_start(&self, class: ClassId) -> bool {
        self.started.contains(&class)
    }
}

/// Follows initializations, in a program as it is now.
pub struct Initializers<'a> {
    pub(crate) program: &'a Program,
    pub(crate) bodies: &'a Bodies,
    /// Whether printing can run code of the program.
    has_own_streams: OnceLock<bool>,
}

impl<'a> Initializers<'a> {
    /// It does no work until it is asked.
    pub fn new(program: &'a Program, bodies: &'a Bodies) -> Self {
        Self { program, bodies, has_own_streams: OnceLock::new() }
    }

    /// `None` if initializing the class may run code that we cannot follow.
    pub fn of(&self, class: ClassId) -> Option<Initialization> {
        let mut walk = Walk::new(self.program, class, false);
        walk.start(class)?;
        self.finish(walk).map(|walk| walk.found)
    }

    /// The methods that a class's own initializer can run; `None` if it may start another class of the program.
    pub(crate) fn methods_if_alone(&self, class: ClassId) -> Option<FxHashSet<MethodId>> {
        let mut walk = Walk::new(self.program, class, true);
        walk.initialized.insert(class);
        walk.run(self.program[class].method(Signature::CLINIT)?);
        self.finish(walk).map(|walk| walk.seen)
    }

    fn finish(&self, mut walk: Walk<'a>) -> Option<Walk<'a>> {
        while let Some(method) = walk.pending.pop() {
            walk.follow(self.bodies, method)?;
            if walk.pending.is_empty() {
                walk.dispatch()?;
            }
        }
        (!walk.prints || !self.has_own_streams()).then_some(walk)
    }

    /// Whether no instance or subclass of a class can be created during its initialization. If one can, it survives
    /// when the initializer throws, and then runs code while each use of the class's static members fails.
    pub fn is_contained(&self, class: ClassId) -> bool {
        let lineage = self.program.lineage(class);
        (lineage.is_certain() && !lineage.has_initializer) || self.of(class).is_some_and(|found| !found.leaks)
    }

    fn has_own_streams(&self) -> bool {
        let program = self.program;
        let is_sink = |class: ClassId| {
            matches!(program[class].ty().internal_name(), b"java/io/OutputStream" | b"java/nio/channels/Channel")
        };
        *self.has_own_streams.get_or_init(|| program.classes().iter().any(|&it| program.ancestors(it).any(is_sink)))
    }
}

fn is_print_stream(ty: Type) -> bool {
    ty.internal_name() == b"java/io/PrintStream"
}

struct Walk<'a> {
    program: &'a Program,
    class: ClassId,
    /// Whether to give up at the first other class of the program that is started.
    must_be_alone: bool,
    found: Initialization,
    initialized: FxHashSet<ClassId>,
    seen: FxHashSet<MethodId>,
    pending: Vec<MethodId>,
    made: Vec<ClassId>,
    /// The methods of the program that virtual calls resolve to.
    called: Vec<MethodId>,
    /// What runs if the lambdas so far are called, or if the JDK lists the constants of the enums so far.
    deferred: Vec<(Linker<'a>, HandleData)>,
    /// The types of the objects that the JDK gets, and may call.
    handed_out: Vec<Type>,
    /// The types of the objects that it has only put into objects of the JDK, as `singletonList` does.
    wrapped: Vec<Type>,
    /// Whether an object of the program may have been passed to the JDK.
    is_called_back: bool,
    /// Whether it reads a field that may hold any object.
    sees_any_object: bool,
    /// Whether it reads a constant of another class. We know that object, but not what has been put into it since.
    sees_old_object: bool,
    looks_into_objects: bool,
    prints: bool,
}

impl<'a> Walk<'a> {
    fn new(program: &'a Program, class: ClassId, must_be_alone: bool) -> Self {
        Self {
            program,
            class,
            must_be_alone,
            found: Initialization::default(),
            initialized: FxHashSet::default(),
            seen: FxHashSet::default(),
            pending: Vec::new(),
            made: Vec::new(),
            called: Vec::new(),
            deferred: Vec::new(),
            handed_out: Vec::new(),
            wrapped: Vec::new(),
            is_called_back: false,
            sees_any_object: false,
            sees_old_object: false,
            looks_into_objects: false,
            prints: false,
        }
    }

    fn run(&mut self, method: MethodId) {
        if !self.program[method].is_abstract() && self.seen.insert(method) {
            self.pending.push(method);
        }
    }

    fn start(&mut self, class: ClassId) -> Option<()> {
        let program = self.program;
        if program[class].is_in_jdk() || !self.initialized.insert(class) {
            return Some(());
        }
        if self.must_be_alone && !program[class].is_library() {
            return None;
        }
        self.found.leaks |= class != self.class && program.inherits(class, self.class);
        self.found.started.extend(program.ancestors(class));
        for ancestor in triggered_initializers(program, class).filter(|&it| !program[it].is_in_jdk()) {
            self.run(program[ancestor].method(Signature::CLINIT)?);
        }
        program.lineage(class).is_certain().then_some(())
    }

    fn make(&mut self, class: ClassId) -> Option<()> {
        self.found.leaks |= self.program.inherits(class, self.class);
        if !self.program[class].is_library() && !self.made.contains(&class) {
            self.made.push(class);
        }
        self.start(class)
    }

    fn follow(&mut self, bodies: &Bodies, method: MethodId) -> Option<()> {
        let (program, linker) = (self.program, Linker::of(self.program, method));
        let function = bodies.get(method).filter(|_| self.seen.len() <= MAX_METHODS)?;
        for (_, prim) in function.prims() {
            let type_of = |&arg: &Value| match function[arg].ty {
                ValueType::Ref(ty) | ValueType::Uninit(ty) => ty,
                _ => Type::INT,
            };
            let operands = prim.args.iter().map(type_of);
            match prim.op {
                Op::New(ty) => self.make(program.class(ty)?)?,
                Op::Field(access, reference) => {
                    let field = linker.field(access, reference)?;
                    if access.is_static() {
                        self.start(program[field].holder())?;
                    }
                    if !access.is_write() {
                        self.read(method, field);
                    }
                }
                Op::ArrayLoad(ArrayKind::Reference) => self.looks_into_objects = true,
                Op::Invoke(..) | Op::Construct(_) => self.call(linker, prim.op, operands)?,
                Op::InvokeDynamic(site) if site.is_string_concat() => self.hand_out(operands),
                Op::InvokeDynamic(site) => self.lambda(linker, site)?,
                Op::ConstClass(ty) => self.defer_listing_of_constants(linker, ty),
                Op::ConstDynamic(_) => return None,
                _ => {}
            }
        }
        Some(())
    }

    fn read(&mut self, reader: MethodId, field: FieldId) {
        let (program, field) = (self.program, &self.program[field]);
        let (holder, is_final) = (field.holder(), field.flags.contains(Flags::FINAL));
        let is_being_initialized = holder == self.class || program[holder].method(Signature::CLINIT) == Some(reader);
        match () {
            () if library::is_plain_value(field.ty()) || is_print_stream(field.ty()) => {}
            () if !field.is_static() => self.looks_into_objects |= !is_final,
            () if is_being_initialized || library::keeps_to_its_arguments(program, holder) => {}
            () if is_final && !program[holder].is_library() => self.sees_old_object = true,
            () => self.sees_any_object = true,
        }
    }

    fn call(&mut self, linker: Linker<'a>, op: Op, operands: impl Iterator<Item = Type>) -> Option<()> {
        let program = self.program;
        let (method, dispatches) = linker.call(op)?;
        let (data, reference) = (&program[method], program[method].reference());
        let is_bound = !dispatches || (data.flags | program[data.holder()].flags).contains(Flags::FINAL);
        if data.is_static() {
            self.start(data.holder())?;
        }
        if !program.is_library(method) {
            match is_bound {
                true => self.run(method),
                false if !self.called.contains(&method) => self.called.push(method),
                false => {}
            }
        } else if is_bound && library::is_pure_library_method(reference) {
            let objects = operands.skip(usize::from(!data.is_static())).filter(|&ty| !library::is_plain_value(ty));
            self.wrapped.extend(objects.map(Type::element));
        } else {
            let prints = is_print_stream(reference.holder) && !data.is_constructor();
            self.prints |= prints;
            self.hand_out(operands);
            return (prints || library::calls_only_its_arguments(program, method)).then_some(());
        }
        Some(())
    }

    fn hand_out(&mut self, types: impl Iterator<Item = Type>) {
        for ty in types.filter(|&ty| !library::is_plain_value(ty) && !is_print_stream(ty)).map(Type::element) {
            self.looks_into_objects = true;
            self.handed_out.extend((!self.handed_out.contains(&ty)).then_some(ty));
        }
    }

    fn lambda(&mut self, linker: Linker<'a>, site: CallSite) -> Option<()> {
        let [_, Constant::MethodHandle(body), _] = site.args[..] else { return None };
        self.deferred.push((linker, *body));
        self.make(self.program.class(site.proto.result()).filter(|_| site.is_lambda())?)
    }

    /// `EnumMap` and its kin call `values()`.
    fn defer_listing_of_constants(&mut self, linker: Linker<'a>, ty: Type) {
        let program = self.program;
        let Some(class) = program.input_class(ty).filter(|&it| program[it].superclass == Some(Type::ENUM)) else {
            return;
        };
        let values = program[class].methods().filter(|&it| program[it].is_static() && program[it].name() == "values");
        self.deferred
            .extend(values.map(|it| (linker, HandleData::Invoke(InvokeKind::Static, program[it].reference()))));
    }

    /// Adds what the calls so far can run on the objects so far.
    fn dispatch(&mut self) -> Option<()> {
        let program = self.program;
        if self.called.is_empty() && self.handed_out.is_empty() {
            return Some(());
        }
        // Once the JDK has one object of the program, that object's methods may return any other.
        let may_be_own =
            |&ty: &Type| self.made.iter().any(|&it| program.is_subtype(program[it].ty(), ty) != Some(false));
        self.is_called_back |= !self.deferred.is_empty()
            || (!self.handed_out.is_empty() && self.handed_out.iter().chain(&self.wrapped).any(may_be_own));
        for (linker, handle) in std::mem::take(&mut self.deferred) {
            let anything = [Type::OBJECT; 2].into_iter();
            match handle {
                HandleData::Invoke(kind, method) => self.call(linker, Op::Invoke(kind, method), anything)?,
                HandleData::New(constructor) => {
                    self.make(program.class(constructor.holder)?)?;
                    self.call(linker, Op::Construct(constructor), anything)?;
                }
                HandleData::Field(..) => return None,
            }
        }
        let mut targets: Vec<MethodId> = Vec::new();
        for &class in &self.made {
            let is_known_to_library = |signature: Signature| {
                program.ancestors(class).any(|it| program[it].is_library() && program[it].method(signature).is_some())
            };
            let own = program.ancestors(class).filter(|&it| !program[it].is_library());
            targets.extend(own.flat_map(|it| program[it].methods()).filter(|&method| {
                let signature = program[method].signature();
                let is_called = |&it: &MethodId| {
                    program[it].signature() == signature && program.inherits(class, program[it].holder())
                };
                program[method].is_virtual()
                    && (self.called.iter().any(is_called) || (self.is_called_back && is_known_to_library(signature)))
            }));
            // A call through an interface of the program can select an inherited method of a library.
            let mut selected = self.called.iter().filter(|&&it| program.inherits(class, program[it].holder()));
            if selected.any(|&it| program.select(class, it).is_ok_and(|target| program.is_library(target))) {
                return None;
            }
        }
        targets.into_iter().for_each(|target| self.run(target));
        (!(self.sees_any_object || (self.sees_old_object && self.looks_into_objects))).then_some(())
    }
}
