//! Builds a constant pool and its bootstrap methods, without duplicates.

use std::cmp::Reverse;
use std::collections::hash_map;

use jarpress_names::{
    CallSite, Constant, FieldAccess, FieldRef, Handle, HandleData, InvokeKind, MethodRef, Signature, Symbol, Type,
};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::encoding::Push;
use crate::tag::{handle, pool as tag};
use crate::{Instruction, WriteErrorKind};

/// An entry, numbered in order of creation. Its index in the file is decided last.
pub(super) type EntryId = u32;

/// The entries that `ldc` can reach with its one-byte operand.
pub(super) const SHORT_INDICES: usize = 255;

/// An entry by the shape of its encoding. The first field is the tag.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Entry {
    Utf8(&'static [u8]),
    Word(u8, u32),
    DoubleWord(u8, u64),
    Name(u8, EntryId),
    Pair(u8, EntryId, EntryId),
    /// A kind of handle and a member.
    Handle(u8, EntryId),
    /// A row of `BootstrapMethods`, and a name and type.
    Bootstrapped(u8, u16, EntryId),
}

impl Entry {
    pub(super) fn tag(self) -> u8 {
        match self {
            Self::Utf8(_) => tag::UTF8,
            Self::Handle(..) => tag::METHOD_HANDLE,
            Self::Word(tag, _)
            | Self::DoubleWord(tag, _)
            | Self::Name(tag, _)
            | Self::Pair(tag, ..)
            | Self::Bootstrapped(tag, ..) => tag,
        }
    }

    pub(super) fn slots(self) -> usize {
        if matches!(self, Self::DoubleWord(..)) { 2 } else { 1 }
    }
}

/// What is looked up often, or is costly to take apart again.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Reference {
    Constant(Constant),
    Field(FieldRef),
    Method(MethodRef, u8),
    CallSite(CallSite),
}

#[derive(Default)]
pub(super) struct Pool {
    entries: Vec<Entry>,
    ids: FxHashMap<Entry, EntryId>,
    references: FxHashMap<Reference, EntryId>,
    /// For the first entries, whether they are promised a one-byte index.
    is_short: Vec<bool>,
    /// Each row is a handle, then its arguments.
    bootstrap_methods: Vec<Vec<EntryId>>,
    bootstrap_rows: FxHashMap<Vec<EntryId>, u16>,
    text_len: usize,
    overlong_string: Option<usize>,
}

impl Pool {
    /// A pool in which the constants that `instructions` load most often get one-byte indices.
    pub(super) fn new<'a>(instructions: impl Iterator<Item = &'a Instruction>) -> Self {
        let mut pool = Self {
            entries: Vec::with_capacity(128),
            ids: FxHashMap::with_capacity_and_hasher(128, FxBuildHasher),
            references: FxHashMap::with_capacity_and_hasher(48, FxBuildHasher),
            ..Self::default()
        };
        let mut loads: Vec<u32> = Vec::new();
        for instruction in instructions {
            if let Instruction::Push(constant) = *instruction
                && Push::of(constant) == Push::Pooled
            {
                let id = pool.constant(constant);
                loads.resize(pool.entries.len(), 0);
                loads[id as usize] += 1;
            }
        }
        let mut loaded: Vec<usize> = (0..loads.len()).filter(|&id| loads[id] > 0).collect();
        loaded.sort_by_key(|&id| Reverse(loads[id]));
        pool.is_short = vec![false; loads.len()];
        for &id in loaded.iter().take(SHORT_INDICES) {
            pool.is_short[id] = true;
        }
        // The error is raised again by the method that loads the string, which is then known to be at fault.
        if pool.overlong_string.is_some() { Self::default() } else { pool }
    }

    pub(super) fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub(super) fn has_short_index(&self, id: EntryId) -> bool {
        self.is_short.get(id as usize) == Some(&true)
    }

    /// The length of a string that was added but does not fit an entry.
    pub(super) fn overlong_string(&self) -> Option<usize> {
        self.overlong_string
    }

    pub(super) fn take_bootstrap_methods(&mut self) -> Vec<Vec<EntryId>> {
        std::mem::take(&mut self.bootstrap_methods)
    }

    fn add(&mut self, entry: Entry) -> EntryId {
        match self.ids.entry(entry) {
            hash_map::Entry::Occupied(known) => *known.get(),
            hash_map::Entry::Vacant(vacant) => {
                if let Entry::Utf8(bytes) = entry {
                    self.text_len += bytes.len();
                    if bytes.len() > usize::from(u16::MAX) {
                        self.overlong_string = Some(bytes.len());
                    }
                }
                self.entries.push(entry);
                *vacant.insert(self.entries.len() as EntryId - 1)
            }
        }
    }

    fn remember(&mut self, reference: Reference, make: impl FnOnce(&mut Self) -> Entry) -> EntryId {
        if let Some(&id) = self.references.get(&reference) {
            return id;
        }
        // Distinct references make distinct entries, so there is no need to look this one up.
        let entry = make(self);
        let id = self.entries.len() as EntryId;
        self.entries.push(entry);
        self.references.insert(reference, id);
        id
    }

    pub(super) fn utf8(&mut self, bytes: &'static [u8]) -> EntryId {
        self.add(Entry::Utf8(bytes))
    }

    pub(super) fn class(&mut self, ty: Type) -> EntryId {
        self.constant(Constant::Class(ty))
    }

    /// A module or a package.
    pub(super) fn named(&mut self, tag: u8, name: Symbol) -> EntryId {
        let name = self.utf8(name.as_bytes());
        self.add(Entry::Name(tag, name))
    }

    fn name_and_type(&mut self, name: Symbol, descriptor: &'static [u8]) -> EntryId {
        let entry = Entry::Pair(tag::NAME_AND_TYPE, self.utf8(name.as_bytes()), self.utf8(descriptor));
        self.add(entry)
    }

    pub(super) fn signature(&mut self, signature: Signature) -> EntryId {
        self.name_and_type(signature.name, signature.proto.descriptor())
    }

    pub(super) fn field(&mut self, field: FieldRef) -> EntryId {
        self.remember(Reference::Field(field), |pool| {
            Entry::Pair(tag::FIELD, pool.class(field.holder), pool.name_and_type(field.name, field.ty.descriptor()))
        })
    }

    pub(super) fn method(&mut self, kind: InvokeKind, method: MethodRef) -> EntryId {
        let tag = if kind.names_interface() { tag::INTERFACE_METHOD } else { tag::METHOD };
        self.remember(Reference::Method(method, tag), |pool| {
            Entry::Pair(tag, pool.class(method.holder), pool.signature(method.signature()))
        })
    }

    pub(super) fn call_site(&mut self, site: CallSite) -> EntryId {
        self.remember(Reference::CallSite(site), |pool| {
            let row = pool.bootstrap_method(site.bootstrap, &site.args);
            Entry::Bootstrapped(tag::INVOKE_DYNAMIC, row, pool.name_and_type(site.name, site.proto.descriptor()))
        })
    }

    pub(super) fn constant(&mut self, constant: Constant) -> EntryId {
        self.remember(Reference::Constant(constant), |pool| match constant {
            Constant::Int(value) => Entry::Word(tag::INTEGER, value.cast_unsigned()),
            Constant::Float(bits) => Entry::Word(tag::FLOAT, bits),
            Constant::Long(value) => Entry::DoubleWord(tag::LONG, value.cast_unsigned()),
            Constant::Double(bits) => Entry::DoubleWord(tag::DOUBLE, bits),
            Constant::String(text) => Entry::Name(tag::STRING, pool.utf8(text.as_bytes())),
            Constant::Class(ty) => Entry::Name(tag::CLASS, pool.utf8(ty.internal_name())),
            Constant::MethodType(proto) => Entry::Name(tag::METHOD_TYPE, pool.utf8(proto.descriptor())),
            Constant::MethodHandle(handle) => pool.handle(*handle),
            Constant::Dynamic(dynamic) => {
                let row = pool.bootstrap_method(dynamic.bootstrap, &dynamic.args);
                Entry::Bootstrapped(tag::DYNAMIC, row, pool.name_and_type(dynamic.name, dynamic.ty.descriptor()))
            }
        })
    }

    fn handle(&mut self, data: HandleData) -> Entry {
        match data {
            HandleData::Field(access, field) => {
                let kind = match access {
                    FieldAccess::GetField => handle::GET_FIELD,
                    FieldAccess::GetStatic => handle::GET_STATIC,
                    FieldAccess::PutField => handle::PUT_FIELD,
                    FieldAccess::PutStatic => handle::PUT_STATIC,
                };
                Entry::Handle(kind, self.field(field))
            }
            HandleData::Invoke(invoke, method) => {
                let kind = match invoke {
                    InvokeKind::Virtual => handle::INVOKE_VIRTUAL,
                    InvokeKind::Static | InvokeKind::InterfaceStatic => handle::INVOKE_STATIC,
                    InvokeKind::Special | InvokeKind::InterfaceSpecial => handle::INVOKE_SPECIAL,
                    InvokeKind::Interface => handle::INVOKE_INTERFACE,
                };
                Entry::Handle(kind, self.method(invoke, method))
            }
            HandleData::New(constructor) => Entry::Handle(handle::NEW, self.method(InvokeKind::Special, constructor)),
        }
    }

    fn bootstrap_method(&mut self, handle: Handle, args: &[Constant]) -> u16 {
        let constants = [Constant::MethodHandle(handle)].into_iter().chain(args.iter().copied());
        let row: Vec<EntryId> = constants.map(|constant| self.constant(constant)).collect();
        *self.bootstrap_rows.entry(row).or_insert_with_key(|row| {
            self.bootstrap_methods.push(row.clone());
            // If this wraps, writing the table's length fails.
            (self.bootstrap_methods.len() - 1) as u16
        })
    }

    pub(super) fn max_byte_len(&self) -> usize {
        2 + self.text_len + 9 * self.entries.len()
    }

    /// Appends the entries in `order`, and returns the index of each by its id.
    pub(super) fn write(&self, order: &[EntryId], file: &mut Vec<u8>) -> Result<Vec<u16>, WriteErrorKind> {
        let mut indices = vec![0; self.entries.len()];
        let mut next = 1;
        for &id in order {
            indices[id as usize] = next as u16;
            next += self.entries[id as usize].slots();
        }
        let count = u16::try_from(next).map_err(|_| WriteErrorKind::PoolOverflow(next - 1))?;
        file.extend(count.to_be_bytes());
        let index = |id: EntryId| indices[id as usize].to_be_bytes();
        for &id in order {
            let entry = self.entries[id as usize];
            file.push(entry.tag());
            match entry {
                Entry::Utf8(bytes) => {
                    file.extend((bytes.len() as u16).to_be_bytes());
                    file.extend_from_slice(bytes);
                }
                Entry::Word(_, bits) => file.extend(bits.to_be_bytes()),
                Entry::DoubleWord(_, bits) => file.extend(bits.to_be_bytes()),
                Entry::Name(_, name) => file.extend(index(name)),
                Entry::Pair(_, first, second) => file.extend([index(first), index(second)].as_flattened()),
                Entry::Handle(kind, member) => file.extend([kind].into_iter().chain(index(member))),
                Entry::Bootstrapped(_, row, typed) => file.extend([row.to_be_bytes(), index(typed)].as_flattened()),
            }
        }
        Ok(indices)
    }
}
