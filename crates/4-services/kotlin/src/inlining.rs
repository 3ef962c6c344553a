//! The code that the Kotlin compiler copies out of a library into the callers of its inline functions.
//!
//! The compiler finds its way through that bytecode by its exact shape: by calls of marker methods, by the way that
//! default arguments are tested, and by the names of the fields in which an object holds a lambda. So the code is not
//! touched. The copy then links against the library from outside, so whatever it refers to stays as it is, too.

use jarpress_classfile::{Flags, Visit};
use jarpress_names::{FieldAccess, FieldRef, InvokeKind, MethodRef, Type};
use jarpress_program::{ClassId, Item, MethodId, Pin, Program};
use rustc_hash::FxHashSet;

const COPIED: Pin = Pin::KEEP.union(Pin::KEEP_ATTRIBUTES);

/// The pins for some inline methods, and for all that is copied along with them.
pub(crate) fn pins(program: &Program, methods: Vec<MethodId>) -> Vec<(Item, Pin)> {
    let mut walk = Walk { program, pending: methods, seen: FxHashSet::default(), pins: Vec::new() };
    while let Some(method) = walk.pending.pop() {
        walk.pins.push((method.into(), COPIED | Pin::KEEP_CODE));
        walk.method_types(program[method].reference());
        // The trace reports code that is malformed.
        if let Some(Ok(code)) = program[method].code.as_ref().map(|code| code.decode()) {
            code.visit(&mut walk);
        }
    }
    walk.pins
}

struct Walk<'a> {
    program: &'a Program,
    pending: Vec<MethodId>,
    seen: FxHashSet<Item>,
    pins: Vec<(Item, Pin)>,
}

impl Walk<'_> {
    fn link(&mut self, member: Item) {
        if !self.program.is_library(member) && self.seen.insert(member) {
            self.pins.push((member, Pin::KEEP));
        }
    }

    /// The compiler makes its own copy of each lambda, anonymous object and `$WhenMappings` class.
    fn is_copied(&self, class: ClassId) -> bool {
        let data = &self.program[class];
        data.attributes.enclosing_method.is_some()
            || (data.flags.contains(Flags::SYNTHETIC) && data.ty().internal_name().contains(&b'$'))
    }
}

impl Visit for Walk<'_> {
    fn class(&mut self, ty: Type) {
        let program = self.program;
        let Some(class) = program.input_class(ty).filter(|&class| self.seen.insert(class.into())) else { return };
        if !self.is_copied(class) {
            return self.pins.push((class.into(), Pin::KEEP));
        }
        self.pins.extend(program[class].fields().map(Item::from).chain([class.into()]).map(|item| (item, COPIED)));
        self.pending.extend(program[class].methods());
        // The copy overrides and inherits what the original does.
        for ancestor in program.ancestors(class).skip(1).filter(|&it| !program[it].is_library()) {
            self.link(ancestor.into());
            program[ancestor].methods().filter(|&it| program[it].is_virtual()).for_each(|it| self.link(it.into()));
        }
    }

    fn field(&mut self, _access: FieldAccess, field: FieldRef) {
        self.program.resolve_field(field).into_iter().for_each(|field| self.link(field.into()));
        [field.holder, field.ty].into_iter().for_each(|ty| self.ty(ty));
    }

    fn method(&mut self, _kind: InvokeKind, method: MethodRef) {
        self.program.resolve_method(method).into_iter().for_each(|method| self.link(method.into()));
        self.method_types(method);
    }
}
