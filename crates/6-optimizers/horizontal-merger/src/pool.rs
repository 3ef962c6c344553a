//! An estimate of a class's constant pool, which tells how much two classes would save together.

use indexmap::IndexMap;
use jarpress_classfile::Remap;
use jarpress_ir::{Literal, Op};
use jarpress_names::{FieldAccess, FieldRef, InvokeKind, MethodRef, Proto, Symbol, Type};
use jarpress_program::{Bodies, ClassId, Program, remap_op};
use rustc_hash::FxBuildHasher;

/// No class grows a larger pool by merging. Beyond this, deflate's window no longer spans the class, and nothing is
/// gained. It also keeps the pool far below the format's limit.
pub(crate) const MAX_BYTES: u32 = 24_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Entry {
    Class(Type),
    Text(Symbol),
    Descriptor(Proto),
    Field(FieldRef),
    Method(MethodRef),
}

/// Entries, each with its bytes.
#[derive(Clone, Default)]
pub(crate) struct Pool {
    entries: IndexMap<Entry, u32, FxBuildHasher>,
    bytes: u32,
}

impl Pool {
    pub(crate) fn of(program: &Program, bodies: &Bodies, class: ClassId, is_renamed: bool) -> Self {
        let mut filler = Filler { program, is_renamed, pool: Self::default() };
        program[class].supertypes().chain([program[class].ty()]).for_each(|ty| _ = filler.class(ty));
        for field in program[class].fields() {
            filler.field(FieldAccess::GetField, program[field].reference());
        }
        for method in program[class].methods() {
            filler.method(InvokeKind::Virtual, program[method].reference());
            let Some(function) = bodies.get(method) else { continue };
            for (_, prim) in function.prims() {
                match prim.op {
                    // Visiting a site would intern it anew. Each has a bootstrap entry and a handle of its own.
                    Op::InvokeDynamic(site) => {
                        site.bootstrap.method().into_iter().for_each(|it| _ = filler.method(InvokeKind::Static, it));
                        filler.pool.bytes += 40;
                    }
                    op => _ = remap_op(op, &mut filler),
                }
                for &arg in &prim.args {
                    if let Some(Literal::String(text)) = function.as_literal(arg) {
                        filler.pool.add(Entry::Text(text), || 6 + text.as_bytes().len());
                    }
                }
            }
        }
        filler.pool
    }

    /// Returns whether the entry is new.
    fn add(&mut self, entry: Entry, bytes: impl FnOnce() -> usize) -> bool {
        let known = self.entries.len();
        self.entries.entry(entry).or_insert_with(|| {
            let bytes = bytes() as u32;
            self.bytes += bytes;
            bytes
        });
        self.entries.len() > known
    }

    pub(crate) fn bytes(&self) -> u32 {
        self.bytes
    }

    /// The bytes of this pool's entries that `other` has too.
    pub(crate) fn shared_with(&self, other: &Self) -> u32 {
        self.entries.iter().filter(|(entry, _)| other.entries.contains_key(*entry)).map(|(_, bytes)| bytes).sum()
    }

    pub(crate) fn absorb(&mut self, other: &Self) {
        self.bytes += other.bytes - other.shared_with(self);
        self.entries.extend(&other.entries);
    }
}

struct Filler<'a> {
    program: &'a Program,
    is_renamed: bool,
    pool: Pool,
}

impl Filler<'_> {
    fn is_short(&self, ty: Type) -> bool {
        self.is_renamed && self.program.input_class(ty.element()).is_some()
    }

    fn length(&self, ty: Type) -> usize {
        if self.is_short(ty) { 4 } else { ty.descriptor().len() }
    }

    fn member(&mut self, holder: Type, name: Symbol, descriptor: Proto) {
        self.class(holder);
        if !self.is_short(holder) {
            self.pool.add(Entry::Text(name), || 3 + name.as_bytes().len());
        }
        let length: usize = descriptor.types().map(|ty| self.length(ty)).sum();
        self.pool.add(Entry::Descriptor(descriptor), || 5 + length);
    }
}

impl Remap for Filler<'_> {
    fn class(&mut self, class: Type) -> Type {
        let length = self.length(class);
        self.pool.add(Entry::Class(class), || 4 + length);
        class
    }

    fn field(&mut self, _access: FieldAccess, field: FieldRef) -> FieldRef {
        if self.pool.add(Entry::Field(field), || 10) {
            self.member(field.holder, field.name, Proto::new(&[], field.ty));
        }
        field
    }

    fn method(&mut self, kind: InvokeKind, method: MethodRef) -> (InvokeKind, MethodRef) {
        if self.pool.add(Entry::Method(method), || 10) {
            self.member(method.holder, method.name, method.proto);
        }
        (kind, method)
    }
}
