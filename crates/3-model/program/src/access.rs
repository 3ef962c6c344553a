//! Access control (JVMS 5.4.4).

use jarpress_classfile::{Flags, Visibility};
use jarpress_names::Type;

use crate::{ClassId, Item, Program};

impl Program {
    /// Whether two classes are in the same run-time package. A library may have its own class loader, so its classes
    /// never share one with the input's.
    pub fn share_package(&self, a: ClassId, b: ClassId) -> bool {
        a == b || (self[a].is_library() == self[b].is_library() && self[a].ty().package() == self[b].ty().package())
    }

    /// Whether two classes may use each other's private members.
    pub fn share_nest(&self, a: ClassId, b: ClassId) -> bool {
        self[a].nest_host() == self[b].nest_host()
    }

    /// Whether code in `from` may name a type. A missing class is not accessible, nor is one that [another jar may
    /// hide](Self::is_in_sight).
    pub fn can_access_type(&self, from: ClassId, ty: Type) -> bool {
        if ty == self[from].ty() {
            return true;
        }
        let element = ty.element();
        let is_visible = |class: ClassId| {
            (self[class].flags.contains(Flags::PUBLIC) || self.share_package(from, class))
                && self.is_in_sight(from, class)
        };
        !element.is_reference() || self.class(element).is_some_and(is_visible)
    }

    /// Whether code in `from` may use a member through a reference that names `holder`.
    ///
    /// For a protected instance member of another package, the verifier also wants a receiver of class `from`: see
    /// [`Self::needs_own_receiver`].
    pub fn can_access_member(&self, from: ClassId, holder: Type, member: impl Into<Item>) -> bool {
        let member = member.into();
        let (declaring, flags) = (self.holder_of(member), self.flags_of(member));
        let is_related = |named: ClassId| self.inherits(named, from) || self.inherits(from, named);
        self.can_access_type(from, holder)
            && match flags.visibility() {
                Visibility::Public => true,
                Visibility::Private => self.share_nest(from, declaring),
                Visibility::Package => self.share_package(from, declaring),
                // An array's `clone` is public.
                Visibility::Protected if holder.is_array() => true,
                Visibility::Protected => {
                    self.share_package(from, declaring)
                        || (!self[from].is_interface()
                            && self.inherits(from, declaring)
                            && (flags.contains(Flags::STATIC) || self.class(holder).is_some_and(is_related)))
                }
            }
    }

    /// Whether code in `from` may use a member only on instances of `from` (JVMS 4.10.1.8).
    pub fn needs_own_receiver(&self, from: ClassId, member: impl Into<Item>) -> bool {
        let member = member.into();
        self.flags_of(member) & (Flags::PROTECTED | Flags::STATIC) == Flags::PROTECTED
            && !self.share_package(from, self.holder_of(member))
    }
}
