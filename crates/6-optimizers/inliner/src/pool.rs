//! A model of each class's constant pool. Code that moves takes its constants along, and in a class file those often
//! outweigh the instructions.

use jarpress_ir::{Function, Literal, Op, Value};
use jarpress_names::{CallSite, FieldRef, MethodRef, Proto, Symbol, Type};
use jarpress_program::{Bodies, ClassId, Program};
use rustc_hash::{FxHashMap, FxHashSet};

/// One constant, with the entries that only it needs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Entry {
    Class(Type),
    Field(FieldRef),
    Method(MethodRef),
    FieldDescriptor(Type),
    MethodDescriptor(Proto),
    Name(Symbol),
    Literal(Literal),
    CallSite(CallSite),
}

pub(crate) type Entries = FxHashSet<Entry>;

#[derive(Clone, Copy)]
pub(crate) struct Sizes<'a> {
    pub(crate) program: &'a Program,
    pub(crate) expects_renaming: bool,
}

const UTF8_HEADER: usize = 3;
const SHORT_NAME: usize = 2;

impl Sizes<'_> {
    pub(crate) fn of(self, entry: Entry) -> i32 {
        let bytes = match entry {
            Entry::Class(ty) => 3 + UTF8_HEADER + self.name_length(ty),
            Entry::Field(_) | Entry::Method(_) => 10,
            Entry::FieldDescriptor(ty) => UTF8_HEADER + self.descriptor_length(ty),
            Entry::MethodDescriptor(proto) => {
                UTF8_HEADER + 2 + proto.types().map(|ty| self.descriptor_length(ty)).sum::<usize>()
            }
            Entry::Name(name) => UTF8_HEADER + name.as_bytes().len(),
            Entry::Literal(Literal::String(text)) => 3 + UTF8_HEADER + text.as_bytes().len(),
            Entry::Literal(Literal::Long(_) | Literal::Double(_)) => 9,
            Entry::Literal(_) => 5,
            Entry::CallSite(site) => 10 + 12 * site.args.len(),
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

    /// The short names of the program's own members are shared by all classes, and cost next to nothing.
    pub(crate) fn add_method(self, method: MethodRef, entries: &mut Entries) {
        if entries.insert(Entry::Method(method)) {
            entries.extend([Entry::Class(method.holder), Entry::MethodDescriptor(method.proto)]);
            entries.extend((!self.is_shortened(method.holder)).then_some(Entry::Name(method.name)));
        }
    }

    pub(crate) fn add_op(self, op: Op, entries: &mut Entries) {
        match op {
            Op::Field(_, field) if entries.insert(Entry::Field(field)) => {
                entries.extend([Entry::Class(field.holder), Entry::FieldDescriptor(field.ty)]);
                entries.extend((!self.is_shortened(field.holder)).then_some(Entry::Name(field.name)));
            }
            Op::Invoke(_, method) | Op::Construct(method) => self.add_method(method, entries),
            Op::InvokeDynamic(site) if entries.insert(Entry::CallSite(site)) => {
                entries.insert(Entry::MethodDescriptor(site.proto));
                site.bootstrap.method().inspect(|&bootstrap| self.add_method(bootstrap, entries));
            }
            Op::ConstClass(ty) | Op::New(ty) | Op::NewArray { ty, .. } | Op::CheckCast(ty) | Op::InstanceOf(ty) => {
                entries.insert(Entry::Class(ty));
            }
            _ => {}
        }
    }

    pub(crate) fn add_body(self, function: &Function, entries: &mut Entries) {
        let add_literals = |values: &[Value], entries: &mut Entries| {
            let needs_entry = |literal: &Literal| {
                !matches!(literal, Literal::Null | Literal::Int(-0x8000..=0x7fff) | Literal::Long(0 | 1))
            };
            entries.extend(
                values.iter().filter_map(|&value| function.as_literal(value)).filter(needs_entry).map(Entry::Literal),
            );
        };
        for &cont in function.conts() {
            for (_, prim) in function.prims_of(cont) {
                self.add_op(prim.op, entries);
                add_literals(&prim.args, entries);
            }
            add_literals(function[cont].tail.operands(), entries);
        }
        entries.extend(function.chains().iter().filter_map(|&chain| function[chain].catch).map(Entry::Class));
    }
}

/// For each constant of a class, how many of its bodies and declarations use it.
#[derive(Clone, Default)]
pub(crate) struct Pool(FxHashMap<Entry, u32>);

impl Pool {
    #[expect(clippy::iter_over_hash_type, reason = "counting does not depend on the order")]
    pub(crate) fn of(sizes: Sizes<'_>, bodies: &Bodies, class: ClassId) -> Self {
        let (program, mut pool, mut entries) = (sizes.program, Self::default(), Entries::default());
        let types = program[class].supertypes().chain([program[class].ty()]).map(Entry::Class);
        let fields = program[class].fields().map(|field| Entry::FieldDescriptor(program[field].ty()));
        let methods = program[class].methods().map(|method| Entry::MethodDescriptor(program[method].proto()));
        types.chain(fields).chain(methods).for_each(|entry| *pool.0.entry(entry).or_default() += 1);
        for function in program[class].methods().filter_map(|method| bodies.get(method)) {
            sizes.add_body(function, &mut entries);
            for &entry in &entries {
                *pool.0.entry(entry).or_default() += 1;
            }
            entries.clear();
        }
        pool
    }

    pub(crate) fn users(&self, entry: Entry) -> u32 {
        self.0.get(&entry).copied().unwrap_or(0)
    }
}
