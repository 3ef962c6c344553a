//! What each class refers to, which is what its constant pool will hold, and what it asks of reflection.

use indexmap::IndexSet;
use jarpress_classfile::{Code, Instruction, ReadError, Remap};
use jarpress_ir::entity::EntityRef;
use jarpress_ir::{Function, Literal, Op, Value, ValueType};
use jarpress_names::{
    CallSite, Constant, FieldAccess, FieldRef, Handle, HandleData, InvokeKind, MethodRef, Symbol, Type,
};
use jarpress_program::{Balance, Bodies, ClassId, Item, Pin, Program, remap_op};
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

type Set<T> = IndexSet<T, FxBuildHasher>;

bitflags::bitflags! {
    /// The kinds of reflection that code uses.
    #[derive(Clone, Copy, PartialEq, Eq, Default)]
    pub(crate) struct Reads: u16 {
        const ANNOTATIONS = 1 << 0;
        const GENERIC_SUPERTYPES = 1 << 1;
        const GENERICS = 1 << 2;
        const NESTING = 1 << 3;
        const NESTS = 1 << 4;
        const RECORDS = 1 << 5;
        const SEALING = 1 << 6;
        const EXCEPTIONS = 1 << 7;
        const PARAMETERS = 1 << 8;
        /// Uses a member, with the rights of the calling class.
        const MEMBERS = 1 << 9;
        const RESOURCES = 1 << 10;
        const PACKAGES = 1 << 11;
        const CLASS_OF_OBJECT = 1 << 12;
        const CLASS_BY_NAME = 1 << 13;
        const SERIAL_FORMS = 1 << 14;
    }
}

impl Reads {
    pub(crate) fn of(method: MethodRef) -> Self {
        let name = method.name.as_bytes();
        match name {
            b"getClass" => return Self::CLASS_OF_OBJECT,
            b"forName" | b"loadClass" | b"findClass" | b"class$" if method.proto.result() == Type::CLASS => {
                return Self::CLASS_BY_NAME;
            }
            _ => {}
        }
        let Some(holder) = method.holder.internal_name().strip_prefix(b"java/") else { return Self::empty() };
        match holder {
            b"lang/Class" | b"lang/Package" => Self::of_reflective_call(name),
            _ if holder.starts_with(b"lang/reflect/") => Self::of_reflective_call(name),
            b"lang/invoke/MethodHandles" | b"lang/invoke/MethodHandles$Lookup" => Self::MEMBERS,
            b"lang/runtime/ObjectMethods" => Self::NESTING,
            b"io/ObjectOutputStream" | b"io/ObjectInputStream" if name == b"<init>" => Self::SERIAL_FORMS,
            _ if name == b"newUpdater" => Self::MEMBERS,
            _ => Self::empty(),
        }
    }

    fn of_reflective_call(name: &[u8]) -> Self {
        let has = |part: &[u8]| name.windows(part.len()).any(|window| window == part);
        match name {
            b"getGenericSuperclass" | b"getGenericInterfaces" => Self::GENERIC_SUPERTYPES | Self::GENERICS,
            b"getTypeParameters" | b"getParameterizedType" => Self::GENERICS,
            b"getSimpleName"
            | b"getCanonicalName"
            | b"getDeclaringClass"
            | b"getClasses"
            | b"getDeclaredClasses"
            | b"isAnonymousClass"
            | b"isLocalClass"
            | b"isMemberClass"
            | b"getModifiers" => Self::NESTING,
            b"getNestHost" | b"getNestMembers" | b"isNestmateOf" => Self::NESTS,
            b"isRecord" | b"getRecordComponents" => Self::RECORDS,
            b"isSealed" | b"getPermittedSubclasses" => Self::SEALING,
            b"getExceptionTypes" => Self::EXCEPTIONS,
            b"getParameters" => Self::PARAMETERS,
            b"getResource" | b"getResourceAsStream" => Self::RESOURCES,
            b"getPackage" | b"getPackageName" => Self::PACKAGES,
            b"newInstance" | b"invoke" | b"get" | b"set" => Self::MEMBERS,
            _ if has(b"Enclosing") => Self::NESTING,
            _ if has(b"Annotat") => Self::ANNOTATIONS,
            _ if has(b"Generic") => Self::GENERICS,
            _ if has(b"Field") || has(b"Method") || has(b"Constructor") => Self::MEMBERS,
            _ => Self::empty(),
        }
    }
}

/// How code gets at a member.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Way {
    Plain,
    /// By `invokespecial`.
    Special,
    Handle,
}

/// A reference that resolves.
#[derive(Clone, Copy)]
pub(crate) struct MemberUse {
    pub(crate) member: Item,
    /// The class that the reference names.
    pub(crate) holder: Type,
    pub(crate) way: Way,
}

/// What one class refers to, in order of appearance.
#[derive(Default)]
pub(crate) struct Uses {
    /// The classes in its declarations and in its code.
    pub(crate) classes: Set<Type>,
    pub(crate) literals: Set<Type>,
    pub(crate) allocated: Set<Type>,
    pub(crate) strings: Set<Symbol>,
    pub(crate) sites: Set<CallSite>,
    pub(crate) members: Vec<MemberUse>,
    /// The class and the name of each reference that does not resolve.
    pub(crate) unresolved: Vec<(Type, Symbol)>,
    pub(crate) reads: Reads,
}

pub(crate) struct Survey {
    /// In the order of [`Program::classes`].
    pub(crate) classes: Vec<(ClassId, Uses)>,
    /// What the program's own code reads.
    pub(crate) reads: Reads,
    has_main: bool,
    uses_framework: bool,
}

impl Survey {
    pub(crate) fn take(program: &Program, bodies: &Bodies) -> Result<Self, ReadError> {
        let visit = |&class: &ClassId| Visitor::default().visit(program, bodies, class).map(|uses| (class, uses));
        let classes: Vec<(ClassId, Uses)> =
            program.classes().par_iter().balanced().map(visit).collect::<Result<_, _>>()?;
        let is_framework = |&ty: &Type| {
            program.class(ty).is_some_and(|class| program[class].is_library() && !program[class].is_in_jdk())
        };
        Ok(Self {
            reads: classes.iter().map(|(_, uses)| uses.reads).collect(),
            has_main: program.methods().any(|it| program.pins.has(it, Pin::NO_SHRINK) && program[it].name() == "main"),
            uses_framework: classes.par_iter().any(|(_, uses)| uses.classes.iter().any(is_framework)),
            classes,
        })
    }

    /// Whether we see all code that runs, but for the JDK's: the program is an application, and has no other library.
    pub(crate) fn is_closed(&self) -> bool {
        self.has_main && !self.uses_framework
    }

    /// Whether the program does any of this, or code that we do not see may.
    pub(crate) fn may_read(&self, reads: Reads) -> bool {
        self.reads.intersects(reads) || !self.is_closed()
    }
}

#[derive(Default)]
struct Visitor {
    uses: Uses,
    fields: Set<(FieldRef, Way)>,
    methods: Set<(MethodRef, Way)>,
}

impl Visitor {
    fn visit(mut self, program: &Program, bodies: &Bodies, class: ClassId) -> Result<Uses, ReadError> {
        let data = &program[class];
        self.uses.classes.extend([data.ty()].into_iter().chain(data.supertypes()));
        data.fields().for_each(|field| _ = self.ty(program[field].ty()));
        data.fields().filter_map(|it| program[it].attributes.constant_value).for_each(|it| self.note_constant(it));
        for method in data.methods() {
            self.proto(program[method].proto());
            match (bodies.get(method), &program[method].code) {
                (Some(function), _) => self.visit_function(function),
                (None, Some(code)) => self.visit_code(code.decode()?.into_owned()),
                (None, None) => {}
            }
        }
        Ok(self.resolve(program))
    }

    fn visit_function(&mut self, function: &Function) {
        for (_, prim) in function.prims() {
            match prim.op {
                Op::ConstClass(ty) => _ = self.uses.literals.insert(ty),
                Op::New(ty) => _ = self.uses.allocated.insert(ty),
                _ => {}
            }
            remap_op(prim.op, self);
        }
        self.uses.classes.extend(function.chains().iter().filter_map(|&chain| function[chain].catch));
        for &param in function.conts().iter().flat_map(|&cont| &function[cont].params) {
            if let ValueType::Ref(ty) = function[param].ty {
                self.ty(ty);
            }
        }
        for value in (0..function.value_count()).map(Value::new) {
            if let Some(Literal::String(text)) = function.as_literal(value) {
                self.uses.strings.insert(text);
            }
        }
    }

    fn visit_code(&mut self, mut code: Code) {
        for instruction in &code.instructions {
            match *instruction {
                Instruction::Push(constant) => self.note_constant(constant),
                Instruction::New(ty) => _ = self.uses.allocated.insert(ty),
                _ => {}
            }
        }
        code.variables.clear();
        code.type_annotations = Default::default();
        code.remap(self);
    }

    fn note_constant(&mut self, constant: Constant) {
        match constant {
            Constant::String(text) => _ = self.uses.strings.insert(text),
            Constant::Class(ty) => _ = self.uses.literals.insert(ty),
            _ => {}
        }
    }

    fn note_field(&mut self, field: FieldRef, way: Way) {
        if self.fields.insert((field, way)) {
            self.ty(field.holder);
            self.ty(field.ty);
        }
    }

    fn note_method(&mut self, method: MethodRef, way: Way) {
        if self.methods.insert((method, way)) {
            self.method_types(method);
            self.uses.reads |= Reads::of(method);
        }
    }

    fn resolve(self, program: &Program) -> Uses {
        let Self { mut uses, fields, methods } = self;
        let fields =
            fields.iter().map(|&(it, way)| (program.resolve_field(it).map(Item::from), it.holder, it.name, way));
        let methods =
            methods.iter().map(|&(it, way)| (program.resolve_method(it).map(Item::from), it.holder, it.name, way));
        for (resolved, holder, name, way) in fields.chain(methods) {
            match resolved {
                Ok(member) => uses.members.push(MemberUse { member, holder, way }),
                Err(_) => uses.unresolved.push((holder, name)),
            }
        }
        uses
    }
}

impl Remap for Visitor {
    fn class(&mut self, class: Type) -> Type {
        self.uses.classes.insert(class);
        class
    }

    fn field(&mut self, _access: FieldAccess, field: FieldRef) -> FieldRef {
        self.note_field(field, Way::Plain);
        field
    }

    fn method(&mut self, kind: InvokeKind, method: MethodRef) -> (InvokeKind, MethodRef) {
        self.note_method(method, if kind.has_receiver() && !kind.dispatches() { Way::Special } else { Way::Plain });
        (kind, method)
    }

    fn handle(&mut self, handle: Handle) -> Handle {
        match *handle {
            HandleData::Field(_, field) => self.note_field(field, Way::Handle),
            HandleData::Invoke(_, method) | HandleData::New(method) => self.note_method(method, Way::Handle),
        }
        handle
    }

    fn call_site(&mut self, site: CallSite) -> CallSite {
        if self.uses.sites.insert(site) {
            self.call_site_parts(site);
        }
        site
    }
}
