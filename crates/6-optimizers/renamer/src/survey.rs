//! What each class refers to, which is what its constant pool will hold, and what it asks of reflection.

use indexmap::IndexSet;
use jarpress_classfile::{Code, Instruction, ReadError, Visit};
use jarpress_ir::entity::EntityRef;
use jarpress_ir::{Function, Literal, Op, Value, ValueType};
use jarpress_names::{
    CallSite, Constant, FieldAccess, FieldRef, Handle, HandleData, InvokeKind, MethodRef, Symbol, Type,
};
use jarpress_program::{Asks, Balance, Bodies, Body, ClassId, Item, Program, visit_op};
use jarpress_reflection::asked_by;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

type Set<T> = IndexSet<T, FxBuildHasher>;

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
    /// What its code does with reflection.
    pub(crate) asks: Asks,
}

pub(crate) struct Survey {
    /// In the order of [`Program::classes`].
    pub(crate) classes: Vec<(ClassId, Uses)>,
}

impl Survey {
    pub(crate) fn take(program: &Program, bodies: &Bodies) -> Result<Self, ReadError> {
        let visit = |&class: &ClassId| Visitor::default().visit(program, bodies, class).map(|uses| (class, uses));
        Ok(Self { classes: program.classes().par_iter().balanced().map(visit).collect::<Result<_, _>>()? })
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
        data.fields().for_each(|field| self.ty(program[field].ty()));
        data.fields().filter_map(|it| program[it].attributes.constant_value).for_each(|it| self.note_constant(it));
        for method in data.methods() {
            self.proto(program[method].proto());
            match bodies.of(program, method) {
                Body::Lifted(function) => self.visit_function(function),
                Body::Bytecode(code) => self.visit_code(&*code.decode()?),
                Body::Absent => {}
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
            visit_op(prim.op, self);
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

    fn visit_code(&mut self, code: &Code) {
        for instruction in &code.instructions {
            match *instruction {
                Instruction::Push(constant) => self.note_constant(constant),
                Instruction::New(ty) => _ = self.uses.allocated.insert(ty),
                _ => {}
            }
        }
        code.visit(self);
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
        }
    }

    fn resolve(self, program: &Program) -> Uses {
        let Self { mut uses, fields, methods } = self;
        let of_libraries = methods.iter().filter(|(method, _)| program.input_class(method.holder).is_none());
        uses.asks = of_libraries.map(|&(method, _)| asked_by(program, method)).collect();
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

impl Visit for Visitor {
    fn class(&mut self, class: Type) {
        self.uses.classes.insert(class);
    }

    fn field(&mut self, _access: FieldAccess, field: FieldRef) {
        self.note_field(field, Way::Plain);
    }

    fn method(&mut self, kind: InvokeKind, method: MethodRef) {
        self.note_method(method, if kind.has_receiver() && !kind.dispatches() { Way::Special } else { Way::Plain });
    }

    fn handle(&mut self, handle: Handle) {
        match *handle {
            HandleData::Field(_, field) => self.note_field(field, Way::Handle),
            HandleData::Invoke(_, method) | HandleData::New(method) => self.note_method(method, Way::Handle),
        }
    }

    fn call_site(&mut self, site: CallSite) {
        if self.uses.sites.insert(site) {
            self.handle(site.bootstrap);
            site.args.iter().for_each(|&argument| self.constant(argument));
            self.proto(site.proto);
        }
    }
}
