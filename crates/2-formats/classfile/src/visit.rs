//! Visits the references in bodies, constants and attributes, without changing them.

use jarpress_names::{
    CallSite, Constant, DynamicConstant, FieldAccess, FieldRef, Handle, HandleData, InvokeKind, MethodRef, Proto, Type,
};
use rustc_hash::FxHashSet;

use crate::{
    Annotation, Code, CommonAttributes, ElementValue, Instruction, MethodAttributes, VerificationType, generic,
};

/// A visitor of references. By default each method visits the parts of its argument, down to the classes.
/// [`Remap`](crate::Remap) is the counterpart that rewrites them.
pub trait Visit {
    /// A class or an interface; never an array or a primitive.
    fn class(&mut self, class: Type);

    /// Any type.
    fn ty(&mut self, ty: Type) {
        Some(ty.element()).into_iter().filter(|it| it.is_reference()).for_each(|class| self.class(class));
    }

    /// A descriptor.
    fn proto(&mut self, proto: Proto) {
        proto.types().for_each(|ty| self.ty(ty));
    }

    /// A field that an instruction or a handle uses.
    fn field(&mut self, _access: FieldAccess, field: FieldRef) {
        [field.holder, field.ty].into_iter().for_each(|ty| self.ty(ty));
    }

    /// A method that an instruction or a handle calls. Constructors come as [`InvokeKind::Special`].
    fn method(&mut self, _kind: InvokeKind, method: MethodRef) {
        self.method_types(method);
    }

    /// The class and the descriptor of a method.
    fn method_types(&mut self, method: MethodRef) {
        self.ty(method.holder);
        self.proto(method.proto);
    }

    /// A method handle.
    fn handle(&mut self, handle: Handle) {
        match *handle {
            HandleData::Field(access, field) => self.field(access, field),
            HandleData::Invoke(kind, method) => self.method(kind, method),
            HandleData::New(constructor) => self.method(InvokeKind::Special, constructor),
        }
    }

    /// What an `invokedynamic` links.
    fn call_site(&mut self, site: CallSite) {
        self.handle(site.bootstrap);
        constants(self, &site.args, &mut FxHashSet::default());
        self.proto(site.proto);
    }

    /// A constant, with all that is nested in it.
    fn constant(&mut self, constant: Constant) {
        constants(self, &[constant], &mut FxHashSet::default());
    }
}

/// `seen` keeps the walk linear where dynamic constants are shared. The reader limits their depth.
fn constants<V: Visit + ?Sized>(visitor: &mut V, all: &[Constant], seen: &mut FxHashSet<DynamicConstant>) {
    for &constant in all {
        match constant {
            Constant::Class(ty) => visitor.ty(ty),
            Constant::MethodType(proto) => visitor.proto(proto),
            Constant::MethodHandle(handle) => visitor.handle(handle),
            Constant::Dynamic(dynamic) if seen.insert(dynamic) => {
                visitor.handle(dynamic.bootstrap);
                constants(visitor, &dynamic.args, seen);
                visitor.ty(dynamic.ty);
            }
            _ => {}
        }
    }
}

impl Code {
    /// Visits what linking the code can involve: the instructions, the handlers and the frames.
    pub fn visit(&self, visitor: &mut impl Visit) {
        for instruction in &self.instructions {
            match *instruction {
                Instruction::Push(constant) => visitor.constant(constant),
                Instruction::Field(access, field) => visitor.field(access, field),
                Instruction::Invoke(kind, method) => visitor.method(kind, method),
                Instruction::InvokeDynamic(site) => visitor.call_site(site),
                Instruction::New(ty) | Instruction::NewArray { ty, .. } => visitor.ty(ty),
                Instruction::CheckCast(ty) | Instruction::InstanceOf(ty) => visitor.ty(ty),
                _ => {}
            }
        }
        self.handlers.iter().filter_map(|handler| handler.catch).for_each(|ty| visitor.ty(ty));
        for item in self.frames.iter().flat_map(|frame| frame.locals.iter().chain(&frame.stack)) {
            if let VerificationType::Object(ty) = *item {
                visitor.ty(ty);
            }
        }
    }
}

impl CommonAttributes {
    /// Visits the classes in the generic signature and in the annotations.
    pub fn visit(&self, visitor: &mut impl Visit) {
        self.signature.into_iter().flat_map(generic::classes).for_each(|class| visitor.class(class));
        let on_types = self.type_annotations.iter().map(|on_type| &on_type.annotation);
        self.annotations.iter().chain(on_types).for_each(|it| annotation(it, visitor));
    }
}

impl MethodAttributes {
    /// Visits the classes in all attributes.
    pub fn visit(&self, visitor: &mut impl Visit) {
        self.common.visit(visitor);
        self.exceptions.iter().for_each(|&ty| visitor.ty(ty));
        self.parameter_annotations.iter().flatten().for_each(|it| annotation(it, visitor));
        self.annotation_default.iter().for_each(|value| element_value(value, visitor));
    }
}

fn annotation(annotation: &Annotation, visitor: &mut impl Visit) {
    annotation.elements.iter().for_each(|(_, value)| element_value(value, visitor));
    visitor.ty(annotation.ty);
}

fn element_value(value: &ElementValue, visitor: &mut impl Visit) {
    match value {
        ElementValue::Constant(..) => {}
        ElementValue::Enum { ty, .. } | ElementValue::Class(ty) => visitor.ty(*ty),
        ElementValue::Annotation(nested) => annotation(nested, visitor),
        ElementValue::Array(values) => values.iter().for_each(|value| element_value(value, visitor)),
    }
}
