//! Resolution, which finds the declaration that a reference means (JVMS 5.4.3), and selection, which finds the method
//! that a call runs (JVMS 5.4.6). Neither checks access.

use jarpress_classfile::{Flags, Visibility};
use jarpress_names::{FieldRef, MethodRef, Proto, Signature, Symbol, Type};
use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

use crate::{ClassId, FieldId, MethodId, Program, memo};

/// Why a look-up found nothing.
#[derive(Clone, Copy, PartialEq, Eq, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Unresolved {
    /// A class on the way is missing, so the answer is unknown.
    #[error("a class on the way is missing")]
    MissingClass,
    /// The JVM throws `NoSuchFieldError`, `NoSuchMethodError` or `AbstractMethodError`.
    #[error("there is no such member")]
    NoSuchMember,
    /// Several default methods are equally specific, and the JVM throws `IncompatibleClassChangeError`.
    #[error("several default methods conflict")]
    Ambiguous,
}

impl Program {
    /// The field that a reference means.
    pub fn resolve_field(&self, field: FieldRef) -> Result<FieldId, Unresolved> {
        memo::FIELDS.with(|memo| memo.get_or_try(self.epoch, field, || self.look_up_field(field)))
    }

    fn look_up_field(&self, field: FieldRef) -> Result<FieldId, Unresolved> {
        let holder = self.class(field.holder).ok_or(Unresolved::MissingClass)?;
        let mut seen: FxHashSet<ClassId> = FxHashSet::default();
        for class in self.superclasses(holder) {
            // Interfaces come before the superclass, depth first.
            let mut stack: SmallVec<[ClassId; 8]> = smallvec![class];
            while let Some(next) = stack.pop() {
                if let Some(found) = self[next].field(field.name, field.ty) {
                    return Ok(found);
                }
                let interfaces = self[next].interfaces.iter().rev().filter_map(|&ty| self.class(ty));
                if self[next].interfaces.is_empty() || next == class || seen.insert(next) {
                    stack.extend(interfaces);
                }
            }
        }
        Err(self.absence(holder))
    }

    /// The method that a reference means. The holder may be a class, an interface or an array.
    pub fn resolve_method(&self, method: MethodRef) -> Result<MethodId, Unresolved> {
        memo::METHODS.with(|memo| memo.get_or_try(self.epoch, method, || self.look_up_method(method)))
    }

    fn look_up_method(&self, method: MethodRef) -> Result<MethodId, Unresolved> {
        let holder =
            self.class(method.holder).or_else(|| self.class(Type::OBJECT).filter(|_| method.holder.is_array()));
        self.resolve_method_in(holder.ok_or(Unresolved::MissingClass)?, method.signature())
    }

    /// The method that a reference with this holder and signature means.
    pub fn resolve_method_in(&self, holder: ClassId, signature: Signature) -> Result<MethodId, Unresolved> {
        for class in self.superclasses(holder) {
            if let Some(found) = self[class].method(signature).or_else(|| self.signature_polymorphic(class, signature))
            {
                // An interface sees only the public instance methods of `Object`.
                let is_hidden = class != holder
                    && self[holder].is_interface()
                    && (self[found].is_static() || self[found].flags.visibility() != Visibility::Public);
                if !is_hidden {
                    return Ok(found);
                }
            }
        }
        if !self.reaches_object(holder) {
            return Err(Unresolved::MissingClass);
        }
        let candidates = self.maximally_specific(holder, signature);
        let any = candidates.first().copied().ok_or_else(|| self.absence(holder));
        self.only_default(&candidates).or(any)
    }

    /// The method that the JVM calls on an instance of exactly `class` before it is collected.
    pub fn finalizer(&self, class: ClassId) -> Result<MethodId, Unresolved> {
        self.resolve_method_in(class, Signature { name: Symbol::FINALIZE, proto: Proto::VOID })
    }

    /// `MethodHandle.invoke` and its kin resolve by name alone.
    fn signature_polymorphic(&self, class: ClassId, signature: Signature) -> Option<MethodId> {
        if !matches!(self[class].ty(), Type::METHOD_HANDLE | Type::VAR_HANDLE) {
            return None;
        }
        self[class].methods().find(|&method| {
            self[method].name() == signature.name && self[method].flags.contains(Flags::NATIVE | Flags::VARARGS)
        })
    }

    /// The method that a virtual or interface call of `resolved` runs on an instance of exactly `receiver`. If it is
    /// abstract, the call throws `AbstractMethodError`.
    pub fn select(&self, receiver: ClassId, resolved: MethodId) -> Result<MethodId, Unresolved> {
        if !self[resolved].is_virtual() {
            return Ok(resolved);
        }
        self.select_declared(receiver, resolved)
            .map_or_else(|| self.select_default(receiver, self[resolved].signature()), Ok)
    }

    /// The first step of [`Self::select`], for a virtual method: its lowest override in `receiver` or a superclass.
    pub fn select_declared(&self, receiver: ClassId, resolved: MethodId) -> Option<MethodId> {
        let signature = self[resolved].signature();
        let mut method = self.lowest_declaration(receiver, signature)?;
        while method != resolved && !self.overrides(method, resolved) {
            method = self.lowest_declaration(self.superclass(self[method].holder())?, signature)?;
        }
        Some(method)
    }

    /// A long walk leaves its result at some of the classes on the way, so that the next one can end there.
    fn lowest_declaration(&self, class: ClassId, signature: Signature) -> Option<MethodId> {
        const STRIDE: usize = 16;
        let mut passed: Vec<ClassId> = Vec::new();
        let found = self.superclasses(class).enumerate().find_map(|(depth, class)| {
            passed.extend((depth > 0 && depth % STRIDE == 0).then_some(class));
            let known = || memo::DECLARATIONS.with(|memo| memo.get(self.epoch, (class, signature)));
            self[class].method(signature).map(Some).or_else(|| (depth >= STRIDE).then(known)?)
        });
        for class in passed {
            memo::DECLARATIONS.with(|memo| memo.set(self.epoch, (class, signature), found.flatten()));
        }
        found.flatten()
    }

    /// The method that an `invokespecial` in `caller` runs. For a call of a superclass's method the search starts at
    /// the direct superclass, whichever class the reference names.
    pub fn select_special(&self, caller: ClassId, method: MethodRef) -> Result<MethodId, Unresolved> {
        let resolved = self.resolve_method(method)?;
        let named = self.class(method.holder).ok_or(Unresolved::MissingClass)?;
        if !self[resolved].is_virtual() {
            return Ok(resolved);
        }
        let is_super_call = !self[named].is_interface() && method.holder != self[caller].ty();
        let start = if is_super_call { self.superclass(caller).ok_or(Unresolved::MissingClass)? } else { named };
        let mut declared = self.superclasses(start).filter_map(|class| self[class].method(method.signature()));
        let is_eligible = |&found: &MethodId| !self[found].is_static() && (is_super_call || found == resolved);
        declared.find(is_eligible).map_or_else(|| self.select_default(start, method.signature()), Ok)
    }

    fn select_default(&self, class: ClassId, signature: Signature) -> Result<MethodId, Unresolved> {
        memo::DEFAULTS
            .with(|memo| memo.get_or_try(self.epoch, (class, signature), || self.look_up_default(class, signature)))
    }

    fn look_up_default(&self, class: ClassId, signature: Signature) -> Result<MethodId, Unresolved> {
        if !self.reaches_object(class) {
            return Err(Unresolved::MissingClass);
        }
        let found = self.only_default(&self.maximally_specific(class, signature));
        found.map_err(|error| if error == Unresolved::NoSuchMember { self.absence(class) } else { error })
    }

    /// Whether `method` overrides `other`, given that they have one signature and that `method`'s class is below
    /// `other`'s or is inherited by such a class (JVMS 5.4.5).
    pub fn overrides(&self, method: MethodId, other: MethodId) -> bool {
        if !self[method].is_virtual() || !self[other].is_virtual() {
            return false;
        }
        let package = |method: MethodId| self[method].reference().holder.package();
        let is_open = |method: MethodId| self[method].flags.visibility() != Visibility::Package;
        let is_in_package = |method: MethodId| package(method) == package(other);
        // A package-private method is also overridden through a wider override in its own package.
        is_open(other)
            || is_in_package(method)
            || (self.superclasses(self[method].holder()))
                .take_while(|&class| class != self[other].holder())
                .filter_map(|class| self[class].method(self[other].signature()))
                .any(|between| self[between].is_virtual() && is_open(between) && is_in_package(between))
    }

    /// The methods with this signature in a class's interfaces that no other one of them overrides.
    pub fn maximally_specific(&self, class: ClassId, signature: Signature) -> SmallVec<[MethodId; 2]> {
        let interfaces = self.ancestors(class).filter(|&ancestor| self[ancestor].is_interface());
        let declared = interfaces.filter_map(|interface| self[interface].method(signature));
        let mut found: SmallVec<[MethodId; 2]> = declared.filter(|&method| self[method].is_virtual()).collect();
        if found.len() > 1 {
            let parents = found.iter().flat_map(|&method| &self[self[method].holder()].interfaces);
            let parents: Vec<ClassId> = parents.filter_map(|&ty| self.class(ty)).collect();
            let overridden: FxHashSet<ClassId> = self.ancestors_of_all(&parents).collect();
            found.retain(|method| !overridden.contains(&self[*method].holder()));
        }
        found
    }

    fn only_default(&self, candidates: &[MethodId]) -> Result<MethodId, Unresolved> {
        let mut defaults = candidates.iter().filter(|&&method| !self[method].is_abstract());
        match (defaults.next(), defaults.next()) {
            (Some(&only), None) => Ok(only),
            (Some(_), Some(_)) => Err(Unresolved::Ambiguous),
            (None, _) => Err(Unresolved::NoSuchMember),
        }
    }

    fn absence(&self, class: ClassId) -> Unresolved {
        if self.is_complete(class) { Unresolved::NoSuchMember } else { Unresolved::MissingClass }
    }
}
