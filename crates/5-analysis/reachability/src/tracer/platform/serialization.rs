//! Java serialization, which finds methods such as `readObject` by name, and reads and writes fields by reflection.

use jarpress_classfile::{Flags, Instruction, Visibility};
use jarpress_names::{CallSite, Constant, Signature, Type};
use jarpress_program::{Cause, ClassId, Item, Method, MethodId, Pin};

use crate::{Fact, Tracer};

const WHY: &str = "serialization uses it";

fn is_private_hook(method: &Method) -> bool {
    matches!(
        (method.name().as_bytes(), method.proto().descriptor()),
        (b"writeObject", b"(Ljava/io/ObjectOutputStream;)V")
            | (b"readObject", b"(Ljava/io/ObjectInputStream;)V")
            | (b"readObjectNoData", b"()V")
    )
}

/// These methods count even in a superclass that is not serializable. One with another return type is ignored, but
/// hides those of its superclasses.
fn is_inheritable_hook(method: &Method) -> bool {
    matches!(method.name().as_bytes(), b"writeReplace" | b"readResolve") && method.proto().params().is_empty()
}

/// Whether a hook gets at fields by their names. Once it is lifted, an earlier trace has pinned those.
fn names_fields(method: &Method) -> bool {
    let is_by_name = |it: &Instruction| matches!(it, Instruction::Invoke(_, it) if matches!(it.name.as_bytes(), b"readFields" | b"putFields"));
    let code = method.code.as_ref().and_then(|code| code.decode_instructions().ok());
    code.is_some_and(|code| code.instructions.iter().any(is_by_name))
}

impl Tracer<'_> {
    pub(super) fn is_serializable(&self, class: ClassId) -> bool {
        self.program.ancestors(class).any(|ancestor| self.program[ancestor].ty() == Type::SERIALIZABLE)
    }

    /// Keeps what is needed to write and read an instance of exactly this class. An enum constant is written as its
    /// name.
    pub(super) fn keep_serial_form(&mut self, class: ClassId) {
        let program = self.program;
        if program[class].flags.intersects(Flags::INTERFACE | Flags::ENUM) || !self.is_serializable(class) {
            return;
        }
        let link = "is used in serializing";
        let is_externalizable =
            program.ancestors(class).any(|it| program[it].ty().internal_name() == b"java/io/Externalizable");
        let constructed = if is_externalizable {
            Some(class)
        } else {
            program.superclasses(class).find(|&it| !self.is_serializable(it))
        };
        match constructed.map(|it| (it, program[it].method(Signature::DEFAULT_INIT))) {
            Some((_, Some(constructor))) => {
                self.rely_on(constructor, Pin::KEEP, link, WHY);
                self.keep_packages_for(class, constructor);
            }
            // Reading such an object fails, but would succeed if a constructor lost its parameters.
            Some((holder, None)) => {
                let constructors = program[holder].methods().filter(|&it| program[it].is_constructor());
                let items = constructors.map(Item::from).chain([holder.into()]);
                items.for_each(|item| self.pin(item, Pin::NO_OPTIMIZE, &Cause::Platform(WHY)));
            }
            None => {}
        }
        self.keep_record_components(class, Pin::NO_OPTIMIZE, WHY);
        for ancestor in program.superclasses(class).filter(|&ancestor| !program[ancestor].is_library()) {
            let is_serializable = self.is_serializable(ancestor);
            let mut keeps_field_names = false;
            for hook in program[ancestor].methods() {
                if is_inheritable_hook(&program[hook]) || (is_serializable && is_private_hook(&program[hook])) {
                    self.rely_on(hook, Pin::KEEP, link, WHY);
                    self.keep_packages_for(class, hook);
                    keeps_field_names |= names_fields(&program[hook]);
                }
            }
            if is_serializable {
                self.keep_serial_fields(ancestor, keeps_field_names, is_externalizable);
                self.keep_constructor_above(ancestor);
            }
        }
    }

    /// A package-private method or constructor applies only to subclasses in its package, so no class may enter or
    /// leave that package.
    fn keep_packages_for(&mut self, class: ClassId, method: MethodId) {
        let (holder, visibility) = (self.program[method].holder(), self.program[method].flags.visibility());
        if visibility == Visibility::Package && holder != class {
            [class, holder].into_iter().for_each(|it| self.pin(it, Pin::NO_REPACKAGE, &Cause::Platform(WHY)));
        }
    }

    /// The JDK reads an object only if each of its serializable classes could call some constructor of its superclass.
    fn keep_constructor_above(&mut self, class: ClassId) {
        let program = self.program;
        let Some(parent) = program.superclass(class).filter(|&it| self.is_serializable(it)) else { return };
        let constructors = |holder: ClassId| program[holder].methods().filter(|&it| program[it].is_constructor());
        if constructors(class).any(|it| self.holds(Fact::Runs(it))) {
            return;
        }
        let best_of = |holder: ClassId| constructors(holder).max_by_key(|&it| program[it].flags.visibility());
        let (Some(above), own) = (best_of(parent), best_of(class)) else { return };
        if program[above].flags.visibility() == Visibility::Private {
            // A nestmate may call it. Any change that keeps that call working is fine.
            own.into_iter().for_each(|own| self.rely_on(own, Pin::NO_OPTIMIZE, "is used in serializing", WHY));
        } else if !program.is_library(above) {
            self.declare(above, "is used in serializing");
            self.keep_packages_for(class, above);
        }
    }

    fn keep_serial_fields(&mut self, class: ClassId, keeps_names: bool, is_externalizable: bool) {
        let (program, link) = (self.program, "is used in serializing");
        // The stream has a section for each serializable class of an object.
        self.pin(class, Pin::NO_OPTIMIZE, &Cause::Platform(WHY));
        let lists_fields = program[class].fields().any(|field| program[field].name() == "serialPersistentFields");
        for field in program[class].fields() {
            let data = &program[field];
            if data.is_static() && matches!(data.name().as_bytes(), b"serialVersionUID" | b"serialPersistentFields") {
                self.rely_on(field, Pin::KEEP, link, WHY);
            } else if !data.is_static()
                && (lists_fields || !data.flags.contains(Flags::TRANSIENT))
                && !is_externalizable
            {
                self.rely_on(field, if keeps_names || lists_fields { Pin::KEEP } else { Pin::NO_OPTIMIZE }, link, WHY);
            }
        }
    }

    pub(crate) fn meet_serializable_lambda(&mut self, from: ClassId, site: CallSite) {
        self.platform.serializable_lambdas.push((self.current, from, site));
    }

    /// `$deserializeLambda$` compares strings that spell the classes and methods of each lambda in its class.
    pub(super) fn keep_serializable_lambdas(&mut self) {
        let (program, pin) = (self.program, Pin::KEEP - Pin::NO_SHRINK);
        let cause = Cause::Platform("a serializable lambda is restored by its name");
        for (because, from, site) in std::mem::take(&mut self.platform.serializable_lambdas) {
            let [Constant::MethodType(erased), Constant::MethodHandle(handle), Constant::MethodType(exact), ..] =
                site.args[..]
            else {
                continue;
            };
            let Some(target) = handle.method() else { continue };
            let implemented = Signature { name: site.name, proto: erased }.on(site.proto.result());
            let methods = [target, implemented].into_iter().filter_map(|method| program.resolve_method(method).ok());
            let types = [erased, exact, target.proto, site.proto]
                .into_iter()
                .flat_map(|proto| proto.types())
                .chain([target.holder]);
            let classes = types.filter_map(|ty| program.input_class(ty.element())).chain([from]);
            let holders = methods.clone().map(|method| program[method].holder());
            methods
                .map(Item::from)
                .chain(classes.chain(holders).map(Item::from))
                .for_each(|item| self.pin(item, pin, &cause));
            // The lambda belongs to the class that its call site is in.
            if let Some(Fact::Runs(maker)) = because {
                self.pin(maker, Pin::NEVER_INLINE | Pin::NO_OPTIMIZE, &cause);
            }
            self.because_of(because.unwrap_or(Fact::Live(from.into())), |tracer| {
                for hook in program[from].methods().filter(|&method| program[method].name() == "$deserializeLambda$") {
                    tracer.rely_on(hook, Pin::KEEP, "restores a lambda of", WHY);
                }
            });
        }
    }
}
