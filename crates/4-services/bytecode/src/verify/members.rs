//! Field accesses and calls, with the rules for constructors and for protected members (JVMS 4.10.1.8).

use jarpress_classfile::VerificationType::{self, Object, Uninitialized, UninitializedThis};
use jarpress_classfile::Visibility;
use jarpress_names::{CallSite, FieldAccess, FieldRef, InvokeKind, MethodRef, Proto, Symbol, Type};
use jarpress_program::Item;

use super::{Checked, Verifier, describe, require};

impl Verifier<'_> {
    pub(super) fn access_field(&mut self, access: FieldAccess, field: FieldRef) -> Checked {
        require!(field.holder.is_class(), "an array has no fields");
        if access.is_write() {
            self.pop(VerificationType::of(field.ty))?;
        }
        // Before `super`, a constructor may assign the fields that its own class declares.
        let is_early_write = access == FieldAccess::PutField
            && self.state.stack().last() == Some(&UninitializedThis)
            && field.holder == self.class.ty()
            && self.class.field(field.name, field.ty).is_some();
        if is_early_write {
            self.state.pop()?;
        } else if !access.is_static() {
            let receiver = self.pop(Object(field.holder))?;
            self.check_protected(receiver, field.holder, || self.program.resolve_field(field).ok().map(Item::from))?;
        }
        if access.is_write() { Ok(()) } else { self.state.push(VerificationType::of(field.ty)) }
    }

    pub(super) fn invoke(&mut self, kind: InvokeKind, method: MethodRef) -> Checked {
        if matches!(kind, InvokeKind::InterfaceStatic | InvokeKind::InterfaceSpecial) {
            self.require_release(8)?;
        }
        self.pop_arguments(method.proto)?;
        if kind.for_holder(false) == InvokeKind::Special && method.name == Symbol::INIT {
            return self.call_constructor(method);
        }
        require_ordinary(method.name)?;
        match kind {
            InvokeKind::Static | InvokeKind::InterfaceStatic => {}
            InvokeKind::Special | InvokeKind::InterfaceSpecial => {
                self.check_special_holder(kind, method.holder)?;
                self.pop(Object(self.class.ty()))?;
            }
            InvokeKind::Virtual => {
                let receiver = self.pop(Object(method.holder))?;
                let is_array_clone = method.holder == Type::OBJECT
                    && matches!(receiver, Object(ty) if ty.is_array())
                    && method.name == "clone";
                if !is_array_clone {
                    self.check_protected(receiver, method.holder, || self.declared_in_classes(method))?;
                }
            }
            InvokeKind::Interface => _ = self.pop(Object(method.holder))?,
        }
        self.push_result(method.proto)
    }

    pub(super) fn invoke_dynamic(&mut self, site: CallSite) -> Checked {
        self.require_release(7)?;
        require_ordinary(site.name)?;
        self.pop_arguments(site.proto)?;
        self.push_result(site.proto)
    }

    fn pop_arguments(&mut self, proto: Proto) -> Checked {
        proto.params().iter().rev().try_for_each(|&param| self.pop(VerificationType::of(param)).map(drop))
    }

    fn push_result(&mut self, proto: Proto) -> Checked {
        match proto.result() {
            Type::VOID => Ok(()),
            result => self.state.push(VerificationType::of(result)),
        }
    }

    fn check_special_holder(&self, kind: InvokeKind, holder: Type) -> Checked {
        let this = self.class.ty();
        if holder != this && !self.class.supertypes().any(|direct| direct == holder) {
            let is_interface = self.program.class(holder).is_some_and(|class| self.program[class].is_interface());
            require!(!is_interface && !kind.names_interface(), "{holder} is not a direct superinterface of {this}");
            require!(self.is_reference_assignable(this, holder), "{holder} is not a superclass of {this}");
        }
        Ok(())
    }

    fn call_constructor(&mut self, constructor: MethodRef) -> Checked {
        require!(constructor.proto.result() == Type::VOID, "a constructor returns nothing");
        let (object, holder) = (self.state.pop()?, constructor.holder);
        let class = match object {
            UninitializedThis => {
                let is_allowed = holder == self.class.ty() || Some(holder) == self.class.superclass;
                require!(is_allowed, "{holder} is neither this class nor its direct superclass");
                self.class.ty()
            }
            Uninitialized(place) => {
                let class = self.allocated_at(place)?;
                require!(class == holder, "a new {class} is passed to a constructor of {holder}");
                self.check_protected(Object(class), holder, || self.declared_in_classes(constructor))?;
                class
            }
            _ => return Err(format!("expected an uninitialized object but found {}", describe(object))),
        };
        self.state.initialize(object, Object(class));
        // A constructor can throw at any stage, so HotSpot has the handlers accept the locals after the call as well,
        // while it still counts `this` as uninitialized.
        if object == UninitializedThis || self.state.locals_changed {
            self.state.is_this_uninitialized |= object == UninitializedThis;
            self.check_handlers()?;
        }
        self.state.is_this_uninitialized &= object != UninitializedThis;
        Ok(())
    }

    /// Interfaces declare nothing protected, so the search leaves them out.
    fn declared_in_classes(&self, method: MethodRef) -> Option<Item> {
        let mut classes = self.program.superclasses(self.program.class(method.holder)?);
        classes.find_map(|class| self.program[class].method(method.signature())).map(Item::from)
    }

    /// A protected member that is named through a superclass, and is declared in another package, may be used only on
    /// instances of the current class.
    fn check_protected(
        &self,
        receiver: VerificationType,
        holder: Type,
        find: impl FnOnce() -> Option<Item>,
    ) -> Checked {
        let (program, current, this) = (self.program, self.method.holder(), self.class.ty());
        let Object(receiver) = receiver else { return Ok(()) };
        if receiver == this || !program.superclasses(current).any(|class| program[class].superclass == Some(holder)) {
            return Ok(());
        }
        let is_guarded = find().is_some_and(|member| {
            program.flags_of(member).visibility() == Visibility::Protected
                && !program.share_package(current, program.holder_of(member))
        });
        // Any class passes for an interface, but HotSpot makes an exception here for `Object`.
        let is_own_instance = || receiver != Type::OBJECT && self.is_reference_assignable(receiver, this);
        require!(!is_guarded || is_own_instance(), "the member is protected, and {receiver} is not a {this}");
        Ok(())
    }
}

fn require_ordinary(name: Symbol) -> Checked {
    require!(name != Symbol::INIT && name != Symbol::CLINIT, "{name} cannot be called in this way");
    Ok(())
}
