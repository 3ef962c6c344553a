//! Rewrites the references in bodies, constants and attributes.

use jarpress_names::{
    CallSite, CallSiteData, Constant, DynamicConstant, DynamicConstantData, FieldAccess, FieldRef, Handle, HandleData,
    InvokeKind, MethodRef, Proto, Symbol, Type,
};
use rustc_hash::FxHashMap;

use crate::{
    Annotation, ByRetention, ClassAttributes, Code, CommonAttributes, ElementValue, EnclosingMethod, FieldAttributes,
    InnerClass, Instruction, MethodAttributes, VerificationType, generic,
};

/// A mapping from old references to new ones. Each method receives old names only, and by default changes nothing but
/// the classes in them. To look at references without changing them, use [`Visit`](crate::Visit).
///
/// Declarations themselves are not rewritten, nor are strings that name something.
///
/// ```
/// use jarpress_classfile::{Code, Instruction, Remap};
/// use jarpress_names::Type;
///
/// struct Shorten;
/// impl Remap for Shorten {
///     fn class(&mut self, class: Type) -> Type {
///         if class == Type::class("shop/Cart") { Type::class("a") } else { class }
///     }
/// }
///
/// let mut code = Code::default();
/// code.instructions.push(Instruction::CheckCast(Type::class("shop/Cart").array()));
/// code.remap(&mut Shorten);
/// assert_eq!(code.instructions, [Instruction::CheckCast(Type::class("a").array())]);
/// ```
pub trait Remap {
    /// A class or an interface; never an array or a primitive.
    fn class(&mut self, class: Type) -> Type;

    /// A field that an instruction or a handle uses.
    fn field(&mut self, _access: FieldAccess, field: FieldRef) -> FieldRef {
        FieldRef { holder: self.ty(field.holder), name: field.name, ty: self.ty(field.ty) }
    }

    /// A method that an instruction or a handle calls. Constructors come as [`InvokeKind::Special`].
    fn method(&mut self, kind: InvokeKind, method: MethodRef) -> (InvokeKind, MethodRef) {
        (kind, self.method_types(method))
    }

    /// What an `invokedynamic` links. An implementation can start from [`call_site_parts`](Self::call_site_parts),
    /// and then change, say, the name of a lambda's interface method.
    fn call_site(&mut self, site: CallSite) -> CallSite {
        CallSite::new(self.call_site_parts(site))
    }

    /// The method around a local or anonymous class.
    fn enclosing_method(&mut self, method: MethodRef) -> MethodRef {
        self.method_types(method)
    }

    /// The name of a record component, which is given as its field.
    fn record_component(&mut self, field: FieldRef) -> Symbol {
        field.name
    }

    /// The simple name in a row of `InnerClasses`.
    fn simple_name(&mut self, row: &InnerClass) -> Option<Symbol> {
        row.simple_name
    }

    /// The name of an element of the annotation type `annotation`.
    fn element_name(&mut self, _annotation: Type, name: Symbol) -> Symbol {
        name
    }

    /// The name of a constant of the enum `ty`, in an annotation.
    fn enum_constant(&mut self, _ty: Type, name: Symbol) -> Symbol {
        name
    }

    /// Any type, by way of [`class`](Self::class).
    fn ty(&mut self, ty: Type) -> Type {
        let element = ty.element();
        let mapped = if element.is_reference() { self.class(element) } else { element };
        if mapped == element { ty } else { mapped.with_dimensions(ty.dimensions()) }
    }

    /// A descriptor, type by type.
    fn proto(&mut self, proto: Proto) -> Proto {
        proto.map_types(|ty| self.ty(ty))
    }

    /// A generic signature, class by class.
    fn generic_signature(&mut self, signature: Symbol) -> Symbol {
        generic::map_classes(signature, |class| self.class(class))
    }

    /// A reference with its holder and its descriptor mapped.
    fn method_types(&mut self, method: MethodRef) -> MethodRef {
        MethodRef { holder: self.ty(method.holder), name: method.name, proto: self.proto(method.proto) }
    }

    /// A handle, by way of [`field`](Self::field) or [`method`](Self::method).
    fn handle(&mut self, handle: Handle) -> Handle {
        let data = match *handle {
            HandleData::Field(access, field) => HandleData::Field(access, self.field(access, field)),
            HandleData::Invoke(kind, method) => {
                let (kind, method) = self.method(kind, method);
                HandleData::Invoke(kind, method)
            }
            HandleData::New(constructor) => HandleData::New(self.method(InvokeKind::Special, constructor).1),
        };
        if data == *handle { handle } else { Handle::new(data) }
    }

    /// A constant, with all that is nested in it.
    fn constant(&mut self, constant: Constant) -> Constant {
        nested_constant(self, constant, &mut FxHashMap::default())
    }

    /// A call site with its bootstrap method, its arguments and its descriptor mapped.
    fn call_site_parts(&mut self, site: CallSite) -> CallSiteData {
        let mut done = FxHashMap::default();
        CallSiteData {
            bootstrap: self.handle(site.bootstrap),
            args: site.args.iter().map(|&arg| nested_constant(self, arg, &mut done)).collect(),
            name: site.name,
            proto: self.proto(site.proto),
        }
    }
}

/// `done` keeps the walk linear where dynamic constants are shared. The reader limits their depth.
fn nested_constant<R: Remap + ?Sized>(
    map: &mut R,
    constant: Constant,
    done: &mut FxHashMap<DynamicConstant, DynamicConstant>,
) -> Constant {
    match constant {
        Constant::Int(_) | Constant::Long(_) | Constant::Float(_) | Constant::Double(_) | Constant::String(_) => {
            constant
        }
        Constant::Class(ty) => Constant::Class(map.ty(ty)),
        Constant::MethodType(proto) => Constant::MethodType(map.proto(proto)),
        Constant::MethodHandle(handle) => Constant::MethodHandle(map.handle(handle)),
        Constant::Dynamic(old) => Constant::Dynamic(done.get(&old).copied().unwrap_or_else(|| {
            let new = DynamicConstant::new(DynamicConstantData {
                bootstrap: map.handle(old.bootstrap),
                args: old.args.iter().map(|&arg| nested_constant(map, arg, done)).collect(),
                name: old.name,
                ty: map.ty(old.ty),
            });
            done.insert(old, new);
            new
        })),
    }
}

fn remap_types<'a>(types: impl IntoIterator<Item = &'a mut Type>, map: &mut impl Remap) {
    for ty in types {
        *ty = map.ty(*ty);
    }
}

impl<T> ByRetention<Vec<T>> {
    /// The visible items, then the invisible ones.
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.visible.iter().chain(&self.invisible)
    }

    /// The visible items, then the invisible ones.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.visible.iter_mut().chain(&mut self.invisible)
    }
}

impl Instruction {
    /// Rewrites what the instruction refers to.
    pub fn remap(&mut self, map: &mut impl Remap) {
        match self {
            Self::Push(constant) => *constant = map.constant(*constant),
            Self::Field(access, field) => *field = map.field(*access, *field),
            Self::Invoke(kind, method) => (*kind, *method) = map.method(*kind, *method),
            Self::InvokeDynamic(site) => *site = map.call_site(*site),
            Self::New(ty) | Self::NewArray { ty, .. } | Self::CheckCast(ty) | Self::InstanceOf(ty) => *ty = map.ty(*ty),
            _ => {}
        }
    }
}

impl Code {
    /// Rewrites the references in the instructions and in all tables.
    pub fn remap(&mut self, map: &mut impl Remap) {
        self.instructions.iter_mut().for_each(|instruction| instruction.remap(map));
        remap_types(self.handlers.iter_mut().filter_map(|handler| handler.catch.as_mut()), map);
        for item in self.frames.iter_mut().flat_map(|frame| frame.locals.iter_mut().chain(&mut frame.stack)) {
            if let VerificationType::Object(ty) = item {
                *ty = map.ty(*ty);
            }
        }
        for variable in &mut self.variables {
            variable.ty = map.ty(variable.ty);
            variable.signature = variable.signature.map(|signature| map.generic_signature(signature));
        }
        self.type_annotations.iter_mut().for_each(|on_type| on_type.annotation.remap(map));
    }
}

impl Annotation {
    /// Rewrites the annotation's type, its element names and its values.
    pub fn remap(&mut self, map: &mut impl Remap) {
        for (name, value) in &mut self.elements {
            *name = map.element_name(self.ty, *name);
            value.remap(map);
        }
        self.ty = map.ty(self.ty);
    }
}

impl ElementValue {
    /// Rewrites the classes, enum constants and annotations in the value.
    pub fn remap(&mut self, map: &mut impl Remap) {
        match self {
            Self::Constant(..) => {}
            Self::Enum { ty, name } => (*name, *ty) = (map.enum_constant(*ty, *name), map.ty(*ty)),
            Self::Class(ty) => *ty = map.ty(*ty),
            Self::Annotation(annotation) => annotation.remap(map),
            Self::Array(values) => values.iter_mut().for_each(|value| value.remap(map)),
        }
    }
}

impl CommonAttributes {
    /// Rewrites the generic signature and the annotations.
    pub fn remap(&mut self, map: &mut impl Remap) {
        self.signature = self.signature.map(|signature| map.generic_signature(signature));
        self.annotations.iter_mut().for_each(|annotation| annotation.remap(map));
        self.type_annotations.iter_mut().for_each(|on_type| on_type.annotation.remap(map));
    }
}

impl FieldAttributes {
    /// Rewrites the references in all attributes.
    pub fn remap(&mut self, map: &mut impl Remap) {
        self.common.remap(map);
    }
}

impl MethodAttributes {
    /// Rewrites the references in all attributes.
    pub fn remap(&mut self, map: &mut impl Remap) {
        self.common.remap(map);
        remap_types(&mut self.exceptions, map);
        self.parameter_annotations.iter_mut().flatten().for_each(|annotation| annotation.remap(map));
        if let Some(value) = &mut self.annotation_default {
            value.remap(map);
        }
    }
}

impl ClassAttributes {
    /// Rewrites the references in the attributes of the class whose old name is `class`. Rows that come to name the
    /// same class are not joined, and the packages of a module stay as they are.
    pub fn remap(&mut self, class: Type, map: &mut impl Remap) {
        self.common.remap(map);
        for row in &mut self.inner_classes {
            row.simple_name = map.simple_name(row);
            remap_types([&mut row.inner].into_iter().chain(&mut row.outer), map);
        }
        self.enclosing_method = self.enclosing_method.map(|old| match old.method_ref() {
            Some(method) => {
                let method = map.enclosing_method(method);
                EnclosingMethod { class: method.holder, method: Some(method.signature()) }
            }
            None => EnclosingMethod { class: map.ty(old.class), method: None },
        });
        remap_types(self.nest_host.iter_mut().chain(&mut self.nest_members), map);
        remap_types(self.permitted_subclasses.iter_mut().flatten(), map);
        for component in self.record.iter_mut().flatten() {
            component.name = map.record_component(FieldRef { holder: class, name: component.name, ty: component.ty });
            component.ty = map.ty(component.ty);
            component.attributes.remap(map);
        }
        if let Some(module) = &mut self.module {
            remap_types(module.uses.iter_mut().chain(&mut module.main_class), map);
            for provides in &mut module.provides {
                remap_types([&mut provides.service].into_iter().chain(&mut provides.with), map);
            }
        }
    }
}
