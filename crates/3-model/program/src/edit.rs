//! Adds, removes and moves declarations. The caller must update the references to them.

use jarpress_classfile::{ClassFile, FieldInfo, Flags, MethodInfo};
use jarpress_names::{FieldRef, Signature, Symbol, Type};

use crate::memo::Epoch;
use crate::{Class, ClassId, Field, FieldId, InputClass, Method, MethodId, Program};

impl Program {
    /// Removes the input classes for which `keep` is false. A class's variants go with it.
    pub fn retain_classes(&mut self, mut keep: impl FnMut(ClassId) -> bool) {
        let is_first = |&id: &ClassId| self.input_class(self[id].ty) == Some(id);
        let doomed: Vec<ClassId> = self.defined.iter().copied().filter(|id| is_first(id) && !keep(*id)).collect();
        for id in doomed {
            self.by_type.set(self[id].ty, None);
            for version in self[id].variants.clone().into_iter().chain([id]) {
                self[version].is_removed = true;
            }
        }
        self.defined.retain(|&id| !self.classes[id].is_removed);
    }

    /// Removes the fields of a class for which `keep` is false.
    pub fn retain_fields(&mut self, class: ClassId, keep: impl FnMut(FieldId) -> bool) {
        self[class].fields.retain(keep);
    }

    /// Removes the methods of a class for which `keep` is false.
    pub fn retain_methods(&mut self, class: ClassId, mut keep: impl FnMut(MethodId) -> bool) {
        self.epoch = Epoch::new();
        self.classes[class].methods.retain(|method| {
            let is_kept = keep(method);
            if !is_kept {
                self.methods[method].code = None;
            }
            is_kept
        });
    }

    /// Puts the fields and the methods of a class in the order of their keys.
    pub fn sort_members<K: Ord>(
        &mut self,
        class: ClassId,
        field_key: impl Fn(&Field) -> K,
        method_key: impl Fn(&Method) -> K,
    ) {
        self.classes[class].fields.sort_by_cached_key(|field| field_key(&self.fields[field]));
        self.classes[class].methods.sort_by_cached_key(|method| method_key(&self.methods[method]));
    }

    /// Whether a field is still declared by a class of the program or of a library.
    pub fn has_field(&self, field: FieldId) -> bool {
        let holder = &self[self[field].holder];
        !holder.is_removed && holder.field(self[field].name(), self[field].ty()) == Some(field)
    }

    /// Whether a method is still declared by a class of the program or of a library.
    pub fn has_method(&self, method: MethodId) -> bool {
        let holder = &self[self[method].holder];
        !holder.is_removed && holder.method(self[method].signature()) == Some(method)
    }

    /// Adds a class, which is written last. No other class may have its name.
    pub fn add_class(&mut self, InputClass { file, origin }: InputClass) -> ClassId {
        let (store_field, store_method) = (|field| self.fields.push(field), |method| self.methods.push(method));
        let class = self.classes.push_with(|id| Class::new(id, file, Some(origin), store_field, store_method));
        self.by_type.set(self[class].ty, Some(Some(class)));
        self.defined.push(class);
        self.epoch = Epoch::new();
        class
    }

    /// Declares a public class or interface without members. It gets the version, the input and the package of `beside`,
    /// and a name that no class has, which ends in `suffix` and a number.
    pub fn synthesize_class(&mut self, beside: ClassId, suffix: &str, flags: Flags) -> ClassId {
        let stem = self[beside].ty.internal_name();
        let named = |number: u32| Type::from_internal_name(&[stem, format!("$${suffix}{number}").as_bytes()].concat());
        let ty = (0..).flat_map(named).find(|&ty| self.class(ty).is_none()).expect("some number is free");
        let file = ClassFile {
            version: self[beside].version,
            flags: flags | Flags::PUBLIC | Flags::SYNTHETIC,
            ty,
            superclass: Some(Type::OBJECT),
            interfaces: Vec::new(),
            fields: Vec::new(),
            methods: Vec::new(),
            attributes: Default::default(),
        };
        let origin = self[beside].origin;
        let class = self.classes.push_with(|id| Class::new(id, file, origin, |_| unreachable!(), |_| unreachable!()));
        self.by_type.set(ty, Some(Some(class)));
        self[class].is_added = true;
        self.defined.push(class);
        self.epoch = Epoch::new();
        class
    }

    /// Declares a field.
    ///
    /// # Panics
    /// If the class has one with that name and type.
    pub fn add_field(&mut self, class: ClassId, info: FieldInfo) -> FieldId {
        let field = self.fields.push(Field::new(class, self[class].ty, info));
        self.attach_field(field);
        field
    }

    /// Declares a method.
    ///
    /// # Panics
    /// If the class has one with that signature.
    pub fn add_method(&mut self, class: ClassId, info: MethodInfo) -> MethodId {
        let method = self.methods.push(Method::new(class, self[class].ty, info));
        self.attach_method(method);
        method
    }

    /// Gives a field another holder, name or type. It becomes its holder's last.
    ///
    /// # Panics
    /// If the class has another with that name and type.
    pub fn move_field(&mut self, field: FieldId, class: ClassId, name: Symbol, ty: Type) {
        let (holder, old) = (self[field].holder, self[field].reference);
        self[holder].fields.remove((old.name, old.ty));
        self[field].reference = FieldRef { holder: self[class].ty, name, ty };
        self[field].holder = class;
        self.attach_field(field);
    }

    /// Gives a method another holder or signature. It becomes its holder's last.
    ///
    /// # Panics
    /// If the class has another with that signature.
    pub fn move_method(&mut self, method: MethodId, class: ClassId, signature: Signature) {
        let (holder, old) = (self[method].holder, self[method].signature());
        self[holder].methods.remove(old);
        self[method].reference = signature.on(self[class].ty);
        self[method].holder = class;
        self.attach_method(method);
    }

    pub(crate) fn attach_field(&mut self, field: FieldId) {
        let (holder, reference) = (self[field].holder, self[field].reference);
        let is_new = self[holder].fields.push((reference.name, reference.ty), field);
        assert!(is_new, "{reference} is declared twice");
    }

    pub(crate) fn attach_method(&mut self, method: MethodId) {
        let (holder, reference) = (self[method].holder, self[method].reference);
        let is_new = self[holder].methods.push(reference.signature(), method);
        assert!(is_new, "{reference} is declared twice");
    }
}
