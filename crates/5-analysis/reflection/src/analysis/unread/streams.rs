//! Object streams, which name the classes of their objects. One that is cast to a type can hold its serializable subtypes,
//! and whatever the fields of those can hold.

use jarpress_classfile::{Flags, generic};
use jarpress_names::Type;
use jarpress_program::{Asks, ClassId, MethodId, Seen};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Analysis;
use crate::analysis::mirrors::has_variable;
use crate::sort::Sort;
use crate::terms::Effect;

#[derive(Default)]
pub(crate) struct Streams {
    /// Each call of `readObject`, with the type that its result is used as. It counts once the program opens a stream.
    reads: Vec<(MethodId, Type)>,
    /// A call in a class's own `readObject` counts once a stream can contain that class.
    in_hooks: FxHashMap<ClassId, Vec<(MethodId, Type)>>,
    held: FxHashSet<ClassId>,
}

impl Analysis<'_> {
    pub(crate) fn read_object(&mut self, site: MethodId, cast: Option<Type>) {
        let (method, read) = (&self.program[site], (site, cast.unwrap_or(Type::OBJECT)));
        let is_hook = matches!(
            (method.name().as_bytes(), method.proto().descriptor()),
            (b"readObject", b"(Ljava/io/ObjectInputStream;)V") | (b"readExternal", b"(Ljava/io/ObjectInput;)V")
        );
        match is_hook && !method.is_static() && !self.streams.held.contains(&method.holder()) {
            _ if self.is_trusted(Some(site)) => {}
            true => self.streams.in_hooks.entry(method.holder()).or_default().push(read),
            false => self.streams.reads.push(read),
        }
    }

    /// Returns whether there was anything to do.
    pub(crate) fn read_streams(&mut self) -> bool {
        let has_work = self.asks.contains(Asks::DESERIALIZES) && !self.streams.reads.is_empty();
        for (site, ty) in if has_work { std::mem::take(&mut self.streams.reads) } else { Vec::new() } {
            self.admit(ty, Some(site));
        }
        has_work
    }

    /// Records that a stream can contain an object of this type, with unknown type arguments.
    fn admit(&mut self, ty: Type, site: Option<MethodId>) {
        let is_open = matches!(Sort::of(self.program, ty.element()), Sort::Any | Sort::Container);
        self.admit_subtypes(if is_open { Type::SERIALIZABLE } else { ty }, site);
    }

    fn admit_subtypes(&mut self, ty: Type, site: Option<MethodId>) {
        let ty = if ty.element() == Type::OBJECT { Type::SERIALIZABLE } else { ty.element() };
        self.subtypes_set(ty).into_iter().for_each(|set| self.affect(set, Effect::Deserialize, site));
    }

    pub(crate) fn deserialize(&mut self, class: ClassId, site: Option<MethodId>) {
        let program = self.program;
        if program[class].is_interface() || !self.is_subtype(program[class].ty(), Type::SERIALIZABLE) {
            return;
        }
        let made = if program[class].flags.contains(Flags::ENUM) { Seen::USED } else { Seen::INSTANTIATED };
        self.see(class, Seen::FOUND | Seen::NAME | made, site);
        for superclass in program.superclasses(class).filter(|&it| !program[it].flags.contains(Flags::ENUM)) {
            if program[superclass].is_library() {
                // Such as the elements of a collection, or the cause of an exception.
                let ty = program[superclass].ty();
                if !matches!(ty, Type::OBJECT | Type::RECORD | Type::ENUM) {
                    self.admit(ty, site);
                }
                return;
            }
            if !self.streams.held.insert(superclass) {
                return;
            }
            self.streams.reads.extend(self.streams.in_hooks.remove(&superclass).unwrap_or_default());
            let fields = program[superclass].fields().map(|field| &program[field]);
            for field in fields.filter(|field| !field.flags.intersects(Flags::STATIC | Flags::TRANSIENT)) {
                // Type arguments bound the elements, unless one is a variable or a wildcard.
                let is_closed = |it: &[u8]| !it.contains(&b'*') && !it.contains(&b'-') && !has_variable(it);
                match field.attributes.common.signature.filter(|it| is_closed(it.as_bytes())) {
                    Some(signature) => generic::classes(signature).for_each(|ty| self.admit_subtypes(ty, site)),
                    None => self.admit(field.ty(), site),
                }
            }
        }
    }
}
