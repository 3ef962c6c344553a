//! The lens: a mapping from old declarations to new ones, and its application to the whole program.
//!
//! Each reference is resolved in the old program. It takes the new name of the member that it resolves to, and the new
//! name of its own holder. The caller must ensure that it still resolves to the same member: names must not clash, and
//! overriding methods must get the same name.

use jarpress_classfile::{
    ClassAttributes, FieldAttributes, InnerClass, MethodAttributes, MethodCode, ReadError, Remap,
};
use jarpress_names::{CallSite, Constant, FieldAccess, FieldRef, InvokeKind, MethodRef, Signature, Symbol, Type};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::rewrite::remap_variables;
use crate::{Balance, Bodies, ClassId, FieldId, Item, MethodId, Program, remap_function};

/// New names for classes and members, and classes that are folded into others.
#[derive(Clone, Debug, Default)]
pub struct Lens {
    names: FxHashMap<ClassId, Type>,
    merges: FxHashMap<ClassId, ClassId>,
    fields: FxHashMap<FieldId, Symbol>,
    methods: FxHashMap<MethodId, Symbol>,
    libraries: FxHashSet<ClassId>,
}

impl Lens {
    /// Renames a class and its variants.
    pub fn rename_class(&mut self, class: ClassId, name: Type) {
        self.names.insert(class, name);
    }

    /// Moves all members of `source` into `target`, which takes its place in every reference. `target` may itself be
    /// merged, but not in a cycle. The caller sets the supertypes and the attributes that the result is to have.
    pub fn merge_class(&mut self, source: ClassId, target: ClassId) {
        self.merges.insert(source, target);
    }

    /// Has the lens rewrite the declarations of a library's class too, so that the class and its members may be renamed.
    pub fn include_library(&mut self, class: ClassId) {
        self.libraries.insert(class);
    }

    /// Renames a field.
    pub fn rename_field(&mut self, field: FieldId, name: Symbol) {
        self.fields.insert(field, name);
    }

    /// Renames a method.
    pub fn rename_method(&mut self, method: MethodId, name: Symbol) {
        self.methods.insert(method, name);
    }

    /// The new name of a field or a method, if it gets one.
    pub fn member_name(&self, member: Item) -> Option<Symbol> {
        match member {
            Item::Field(field) => self.fields.get(&field).copied(),
            Item::Method(method) => self.methods.get(&method).copied(),
            Item::Class(_) => None,
        }
    }

    /// The class that holds a class's members afterwards.
    pub fn home(&self, mut class: ClassId) -> ClassId {
        while let Some(&target) = self.merges.get(&class) {
            class = target;
        }
        class
    }

    /// The mapping of references, for `program` as it is before the lens is applied.
    pub fn view<'a>(&'a self, program: &'a Program) -> impl Remap + Copy + Sync + 'a {
        View { lens: self, program }
    }

    /// Rewrites all declarations, bodies, attributes and services. Strings that name something stay as they are.
    ///
    /// # Panics
    /// If two members of one class end up with the same name and descriptor.
    pub fn apply(&self, program: &mut Program, bodies: &mut Bodies) -> Result<(), ReadError> {
        self.apply_with(program, bodies, |_| true)
    }

    /// Like [`Self::apply`], for a caller who knows the classes whose bodies refer to anything that changes.
    pub fn apply_with(
        &self,
        program: &mut Program,
        bodies: &mut Bodies,
        is_affected: impl Fn(ClassId) -> bool + Sync,
    ) -> Result<(), ReadError> {
        let view = View { lens: self, program };
        let classes: Vec<ClassId> = program.classes().iter().chain(&self.libraries).copied().collect();
        let rewritten = classes.par_iter().balanced().map(|&class| view.rewrite(class));
        let changed = rewritten.filter(|class| !class.as_ref().is_ok_and(|class| class.is_as_before(program)));
        let rewritten: Vec<Rewritten> = changed.collect::<Result<_, _>>()?;
        bodies.par_iter_mut_lazily().for_each(|(method, function)| {
            if is_affected(program[method].holder()) {
                remap_function(function, &mut { view });
            } else {
                remap_variables(function, &mut { view });
            }
        });
        let mut services = program.services.clone();
        for ty in services.iter_mut().flat_map(|service| service.providers.iter_mut().chain([&mut service.ty])) {
            *ty = { view }.ty(*ty);
        }
        program.services = services;
        program.retain_classes(|class| !self.merges.contains_key(&class));
        self.merges.iter().for_each(|(&source, &target)| program[source].merged_into = Some(target));
        self.install(program, rewritten);
        Ok(())
    }

    fn install(&self, program: &mut Program, mut rewritten: Vec<Rewritten>) {
        let is_found = |class: &Rewritten| {
            program.input_class(program[class.id].ty) == Some(class.id) || self.libraries.contains(&class.id)
        };
        let renamed = rewritten.iter().filter(|class| is_found(class) && class.ty != program[class.id].ty);
        let renamed: Vec<(ClassId, Type, Type)> =
            renamed.map(|class| (class.id, program[class.id].ty, class.ty)).collect();
        renamed.iter().for_each(|&(_, old, _)| program.by_type.set(old, None));
        renamed.iter().for_each(|&(id, _, new)| program.by_type.set(new, Some(Some(id))));

        for Rewritten { id, ty, superclass, interfaces, attributes, .. } in &mut rewritten {
            let class = &mut program[*id];
            (class.ty, class.superclass) = (*ty, *superclass);
            class.interfaces = std::mem::take(interfaces);
            std::mem::swap(&mut class.attributes, attributes);
            class.fields.clear();
            class.methods.clear();
        }
        for class in rewritten {
            let holder = self.home(class.id);
            for (id, reference, attributes) in class.fields {
                let field = &mut program[id];
                (field.holder, field.reference, field.attributes) = (holder, reference, attributes);
                program.attach_field(id);
            }
            for (id, reference, attributes, code) in class.methods {
                let method = &mut program[id];
                (method.holder, method.reference, method.attributes, method.code) =
                    (holder, reference, attributes, code);
                program.attach_method(id);
            }
        }
    }
}

/// A class with its new names, built while the old program can still be read.
struct Rewritten {
    id: ClassId,
    ty: Type,
    superclass: Option<Type>,
    interfaces: Vec<Type>,
    attributes: Box<ClassAttributes>,
    fields: Vec<(FieldId, FieldRef, Box<FieldAttributes>)>,
    methods: Vec<(MethodId, MethodRef, Box<MethodAttributes>, Option<MethodCode>)>,
}

impl Rewritten {
    fn is_as_before(&self, program: &Program) -> bool {
        let old = &program[self.id];
        (self.ty, self.superclass, &self.interfaces, &self.attributes)
            == (old.ty, old.superclass, &old.interfaces, &old.attributes)
            && self.fields.iter().all(|(id, reference, attributes)| {
                (*reference, attributes) == (program[*id].reference, &program[*id].attributes)
            })
            && self.methods.iter().all(|(id, reference, attributes, code)| {
                code.is_none() && (*reference, attributes) == (program[*id].reference, &program[*id].attributes)
            })
    }
}

#[derive(Clone, Copy)]
struct View<'a> {
    lens: &'a Lens,
    program: &'a Program,
}

impl View<'_> {
    /// The class of this name, if it is one that the lens rewrites.
    fn rewritten_class(self, ty: Type) -> Option<ClassId> {
        let libraries = &self.lens.libraries;
        let of_library = || self.program.class(ty).filter(|class| libraries.contains(class));
        self.program.input_class(ty).or_else(|| if libraries.is_empty() { None } else { of_library() })
    }

    fn rewrite(mut self, id: ClassId) -> Result<Rewritten, ReadError> {
        let (program, lens) = (self.program, self.lens);
        let class = &program[id];
        let holder = self.class(class.ty);
        let mut attributes = class.attributes.clone();
        attributes.remap(class.ty, &mut self);
        let mut rewritten = Rewritten {
            id,
            ty: holder,
            superclass: class.superclass.map(|ty| self.class(ty)),
            interfaces: class.interfaces.iter().map(|&ty| self.class(ty)).collect(),
            attributes,
            fields: Vec::with_capacity(class.fields().len()),
            methods: Vec::with_capacity(class.methods().len()),
        };
        for (id, field) in class.fields().map(|id| (id, &program[id])) {
            let name = lens.fields.get(&id).copied().unwrap_or(field.name());
            let mut attributes = field.attributes.clone();
            attributes.remap(&mut self);
            rewritten.fields.push((id, FieldRef { holder, name, ty: self.ty(field.ty()) }, attributes));
        }
        for (id, method) in class.methods().map(|id| (id, &program[id])) {
            let name = lens.methods.get(&id).copied().unwrap_or(method.name());
            let mut attributes = method.attributes.clone();
            attributes.remap(&mut self);
            let mut code = method.code.as_ref().map(|code| code.decode().map(|code| code.into_owned())).transpose()?;
            code.iter_mut().for_each(|code| code.remap(&mut self));
            let reference = MethodRef { holder, name, proto: self.proto(method.proto()) };
            rewritten.methods.push((id, reference, attributes, code.map(MethodCode::from)));
        }
        Ok(rewritten)
    }

    fn field_name(self, field: FieldRef) -> Symbol {
        let resolved = || self.program.resolve_field(field).ok();
        let renamed = (!self.lens.fields.is_empty()).then(resolved).flatten().and_then(|id| self.lens.fields.get(&id));
        renamed.copied().unwrap_or(field.name)
    }

    fn method_name(self, method: MethodRef) -> Symbol {
        let may_be_renamed = !self.lens.methods.is_empty() && method.name != Symbol::INIT;
        let resolved = may_be_renamed.then(|| self.program.resolve_method(method).ok()).flatten();
        resolved.and_then(|id| self.lens.methods.get(&id)).copied().unwrap_or(method.name)
    }
}

impl Remap for View<'_> {
    fn class(&mut self, class: Type) -> Type {
        let Some(home) = self.rewritten_class(class).map(|id| self.lens.home(id)) else { return class };
        self.lens.names.get(&home).copied().unwrap_or(self.program[home].ty)
    }

    fn field(&mut self, _access: FieldAccess, field: FieldRef) -> FieldRef {
        FieldRef { holder: self.ty(field.holder), name: self.field_name(field), ty: self.ty(field.ty) }
    }

    fn method(&mut self, kind: InvokeKind, method: MethodRef) -> (InvokeKind, MethodRef) {
        let merged = self.program.input_class(method.holder).filter(|holder| self.lens.merges.contains_key(holder));
        let kind = merged.map_or(kind, |holder| kind.for_holder(self.program[self.lens.home(holder)].is_interface()));
        (kind, self.enclosing_method(method))
    }

    /// A lambda's site has the name of the interface method that it implements.
    fn call_site(&mut self, site: CallSite) -> CallSite {
        let mut data = self.call_site_parts(site);
        if let (true, Some(&Constant::MethodType(proto))) = (site.is_lambda(), site.args.first()) {
            data.name = self.method_name(Signature { name: site.name, proto }.on(site.proto.result()));
        }
        if data == *site { site } else { CallSite::new(data) }
    }

    fn enclosing_method(&mut self, method: MethodRef) -> MethodRef {
        MethodRef { name: self.method_name(method), ..self.method_types(method) }
    }

    fn record_component(&mut self, field: FieldRef) -> Symbol {
        self.field_name(field)
    }

    /// What follows the last `$` or `/` of the new name, without the digits of a local class.
    fn simple_name(&mut self, row: &InnerClass) -> Option<Symbol> {
        let is_renamed = self.rewritten_class(row.inner).is_some_and(|id| self.lens.names.contains_key(&id));
        if !is_renamed {
            return row.simple_name;
        }
        let last = self.class(row.inner).internal_name().rsplit(|&byte| matches!(byte, b'$' | b'/')).next()?;
        let digits = last.iter().take_while(|byte| byte.is_ascii_digit()).count();
        row.simple_name.map(|old| if digits < last.len() { Symbol::from_bytes(&last[digits..]) } else { old })
    }

    fn element_name(&mut self, annotation: Type, name: Symbol) -> Symbol {
        let program = self.program;
        let is_element = |&id: &MethodId| program[id].name() == name && program[id].proto().params().is_empty();
        let element = self.rewritten_class(annotation).and_then(|class| program[class].methods().find(is_element));
        element.and_then(|id| self.lens.methods.get(&id)).copied().unwrap_or(name)
    }
}
