//! A model of each class's constant pool. Code that moves takes its constants along, and in a class file those often
//! outweigh the instructions.

use jarpress_ir::{Function, Literal, Op, Value};
use jarpress_names::{CallSite, FieldAccess, FieldRef, MethodRef, Proto, Symbol, Type};
use jarpress_program::{Bodies, ClassId, Program};
use rustc_hash::{FxHashMap, FxHashSet};

/// One constant, with the entries that only it needs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "these are the format's own terms")]
#[non_exhaustive]
pub enum PoolEntry {
    Class(Type),
    Field(FieldRef),
    Method(MethodRef),
    FieldDescriptor(Type),
    MethodDescriptor(Proto),
    Name(Symbol),
    Literal(Literal),
    CallSite(CallSite),
}

/// A set of constants.
pub type PoolEntries = FxHashSet<PoolEntry>;

/// Tells which constants code needs, and how many bytes each takes.
#[derive(Clone, Copy)]
pub struct PoolSizes<'a> {
    /// The program.
    pub program: &'a Program,
    /// Whether to count the program's own names as short, since they will be.
    pub expects_renaming: bool,
}

const UTF8_HEADER: usize = 3;
const SHORT_NAME: usize = 2;

impl PoolSizes<'_> {
    /// The bytes of one constant.
    pub fn of(self, entry: PoolEntry) -> i32 {
        let bytes = match entry {
            PoolEntry::Class(ty) => 3 + UTF8_HEADER + self.name_length(ty),
            PoolEntry::Field(_) | PoolEntry::Method(_) => 10,
            PoolEntry::FieldDescriptor(ty) => UTF8_HEADER + self.descriptor_length(ty),
            PoolEntry::MethodDescriptor(proto) => {
                UTF8_HEADER + 2 + proto.types().map(|ty| self.descriptor_length(ty)).sum::<usize>()
            }
            PoolEntry::Name(name) => UTF8_HEADER + name.as_bytes().len(),
            PoolEntry::Literal(Literal::String(text)) => 3 + UTF8_HEADER + text.as_bytes().len(),
            PoolEntry::Literal(Literal::Long(_) | Literal::Double(_)) => 9,
            PoolEntry::Literal(_) => 5,
            PoolEntry::CallSite(site) => 10 + 12 * site.args.len(),
        };
        bytes as i32
    }

    fn is_shortened(self, ty: Type) -> bool {
        self.expects_renaming && self.program.input_class(ty.element()).is_some()
    }

    fn name_length(self, ty: Type) -> usize {
        if self.is_shortened(ty) { SHORT_NAME } else { ty.internal_name().len() }
    }

    fn descriptor_length(self, ty: Type) -> usize {
        if self.is_shortened(ty) { SHORT_NAME + 2 } else { ty.descriptor().len() }
    }

    /// Adds the constants of a call. The short names of the program's own members are shared by all classes, and cost next to nothing.
    pub fn add_method(self, method: MethodRef, entries: &mut PoolEntries) {
        if entries.insert(PoolEntry::Method(method)) {
            entries.extend([PoolEntry::Class(method.holder), PoolEntry::MethodDescriptor(method.proto)]);
            entries.extend((!self.is_shortened(method.holder)).then_some(PoolEntry::Name(method.name)));
        }
    }

    fn add_op(self, op: Op, entries: &mut PoolEntries) {
        match op {
            Op::Field(_, field) if entries.insert(PoolEntry::Field(field)) => {
                entries.extend([PoolEntry::Class(field.holder), PoolEntry::FieldDescriptor(field.ty)]);
                entries.extend((!self.is_shortened(field.holder)).then_some(PoolEntry::Name(field.name)));
            }
            Op::Invoke(_, method) | Op::Construct(method) => self.add_method(method, entries),
            Op::InvokeDynamic(site) if entries.insert(PoolEntry::CallSite(site)) => {
                entries.insert(PoolEntry::MethodDescriptor(site.proto));
                site.bootstrap.method().inspect(|&bootstrap| self.add_method(bootstrap, entries));
            }
            Op::ConstClass(ty) | Op::New(ty) | Op::NewArray { ty, .. } | Op::CheckCast(ty) | Op::InstanceOf(ty) => {
                entries.insert(PoolEntry::Class(ty));
            }
            _ => {}
        }
    }

    /// Adds the constants of a body.
    pub fn add_body(self, function: &Function, entries: &mut PoolEntries) {
        let add_literals = |values: &[Value], entries: &mut PoolEntries| {
            let needs_entry = |literal: &Literal| {
                !matches!(literal, Literal::Null | Literal::Int(-0x8000..=0x7fff) | Literal::Long(0 | 1))
            };
            entries.extend(
                values
                    .iter()
                    .filter_map(|&value| function.as_literal(value))
                    .filter(needs_entry)
                    .map(PoolEntry::Literal),
            );
        };
        for &cont in function.conts() {
            for (_, prim) in function.prims_of(cont) {
                self.add_op(prim.op, entries);
                add_literals(&prim.args, entries);
            }
            add_literals(function[cont].tail.operands(), entries);
        }
        entries.extend(function.chains().iter().filter_map(|&chain| function[chain].catch).map(PoolEntry::Class));
    }
}

/// The constants of a class.
#[derive(Clone, Default)]
pub struct Pool {
    /// For each constant, how many bodies and declarations use it, and its bytes.
    entries: FxHashMap<PoolEntry, (u32, u32)>,
    bytes: u32,
}

#[expect(clippy::iter_over_hash_type, reason = "sums do not depend on the order")]
impl Pool {
    /// What the declarations and the lifted bodies of a class need.
    pub fn of(sizes: PoolSizes<'_>, bodies: &Bodies, class: ClassId) -> Self {
        let (program, mut pool, mut entries) = (sizes.program, Self::default(), PoolEntries::default());
        let types = program[class].supertypes().chain([program[class].ty()]).map(PoolEntry::Class);
        let fields = program[class].fields().map(|field| PoolEntry::FieldDescriptor(program[field].ty()));
        let methods = program[class].methods().map(|method| PoolEntry::MethodDescriptor(program[method].proto()));
        types.chain(fields).chain(methods).for_each(|entry| pool.add(entry, || sizes.of(entry) as u32));
        for function in program[class].methods().filter_map(|method| bodies.get(method)) {
            sizes.add_body(function, &mut entries);
            entries.drain().for_each(|entry| pool.add(entry, || sizes.of(entry) as u32));
        }
        pool
    }

    /// Like [`Pool::of`], with a reference to each member too. A class that uses the members then shares those.
    pub fn with_members(sizes: PoolSizes<'_>, bodies: &Bodies, class: ClassId) -> Self {
        let (program, mut pool, mut entries) = (sizes.program, Self::of(sizes, bodies, class), PoolEntries::default());
        let reads = program[class].fields().map(|it| Op::Field(FieldAccess::GetField, program[it].reference()));
        reads.for_each(|read| sizes.add_op(read, &mut entries));
        program[class].methods().for_each(|method| sizes.add_method(program[method].reference(), &mut entries));
        entries.drain().for_each(|entry| pool.add(entry, || sizes.of(entry) as u32));
        pool
    }

    fn add(&mut self, entry: PoolEntry, bytes: impl FnOnce() -> u32) {
        let (users, bytes) = self.entries.entry(entry).or_insert_with(|| (0, bytes()));
        self.bytes += if *users == 0 { *bytes } else { 0 };
        *users += 1;
    }

    /// How many bodies and declarations use a constant.
    pub fn users(&self, entry: PoolEntry) -> u32 {
        self.entries.get(&entry).map_or(0, |&(users, _)| users)
    }

    /// The bytes of all constants.
    pub fn bytes(&self) -> u32 {
        self.bytes
    }

    /// The bytes of the constants that `other` has too.
    pub fn shared_with(&self, other: &Self) -> u32 {
        self.entries.iter().filter(|(entry, _)| other.entries.contains_key(entry)).map(|(_, &(_, bytes))| bytes).sum()
    }

    /// Adds the constants of a class that is merged into this one.
    pub fn absorb(&mut self, other: &Self) {
        for (&entry, &(_, bytes)) in &other.entries {
            self.add(entry, || bytes);
        }
    }
}
