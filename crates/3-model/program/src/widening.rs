//! Making an item public, so that code which moves can still reach it.
//!
//! Resolution does not look at access, so widening changes no reference's meaning. It can change selection: a wider
//! method may come to override, or be overridden by, one that it had nothing to do with.

use jarpress_classfile::Visibility;

use crate::{Item, MethodId, Program, Subtypes};

impl Program {
    /// Whether an item can be made public with no effect on the classes of the program. For an instance method, the
    /// caller must also know that its class has no subclasses elsewhere.
    pub fn can_widen(&self, item: impl Into<Item>, subtypes: &Subtypes) -> bool {
        let item = item.into();
        let holder = &self[self.holder_of(item)];
        let is_ours = !holder.is_library() && !holder.has_other_versions() && !self.pins.keeps_access(item);
        is_ours
            && match item {
                Item::Method(method) if !self[method].is_static() && !self[method].is_constructor() => {
                    self.keeps_selection_if_public(method, subtypes)
                }
                Item::Class(_) | Item::Field(_) | Item::Method(_) => true,
            }
    }

    /// Makes an item public. A private instance method must then be called by `invokevirtual` from other classes.
    pub fn widen(&mut self, item: impl Into<Item>) {
        let flags = match item.into() {
            Item::Class(class) => &mut self[class].flags,
            Item::Field(field) => &mut self[field].flags,
            Item::Method(method) => &mut self[method].flags,
        };
        *flags = flags.with_visibility(Visibility::Public);
    }

    fn keeps_selection_if_public(&self, method: MethodId, subtypes: &Subtypes) -> bool {
        let (holder, signature) = (self[method].holder(), self[method].signature());
        let visibility = self[method].flags.visibility();
        if visibility >= Visibility::Protected || self[holder].is_interface() {
            return visibility >= Visibility::Protected;
        }
        // Only what overrides it already, or is overridden by it, may have its signature.
        let is_related = |other: MethodId| {
            other == method
                || (visibility == Visibility::Package
                    && self[other].is_virtual()
                    && !self[self[other].holder()].is_interface()
                    && self.share_package(holder, self[other].holder()))
        };
        subtypes.descendants(holder).all(|class| {
            self.is_complete(class)
                && self.ancestors(class).filter_map(|ancestor| self[ancestor].method(signature)).all(is_related)
        })
    }
}
