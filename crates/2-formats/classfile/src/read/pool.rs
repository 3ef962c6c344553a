//! The constant pool. Reading it only notes where each entry starts; an entry is interned when it is first used.

use std::sync::atomic::{AtomicU32, Ordering};

use jarpress_names::{
    CallSite, CallSiteData, Constant, DynamicConstant, DynamicConstantData, FieldAccess, FieldRef, Handle, HandleData,
    InvokeKind, MethodRef, Proto, RawHandle, Signature, Symbol, Type,
};

use super::{Cursor, MAX_NESTING, Result, Span};
use crate::ReadError;
use crate::tag::{handle, pool as tag};

const MAX_BOOTSTRAP_ARGUMENTS: usize = 1 << 22;

/// Where the entries of a pool are, and what they have been interned as.
pub(crate) struct PoolIndex {
    slots: Box<[Slot]>,
    /// Where each row of `BootstrapMethods` starts.
    bootstrap_methods: Vec<u32>,
    /// The call sites and dynamic constants, until they are checked against their bootstrap methods.
    unlinked: Vec<u16>,
}

#[derive(Default)]
struct Slot {
    /// Where the entry's tag is. An unusable slot has 0, where the magic number is no valid tag.
    position: u32,
    /// A handle shifted over its [`Role`], or 0. Threads that race to fill it compute the same value.
    cache: AtomicU32,
}

/// What a slot's cached handle is. One `Utf8` can play several roles, and then the last use is cached.
#[derive(Clone, Copy)]
enum Role {
    /// The one meaning of any other entry, or a `Utf8` as plain text.
    Plain = 1,
    Descriptor = 2,
    MethodDescriptor = 3,
}

const ROLE_BITS: u32 = 2;

/// A constant as the bytes that the file has for it.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are named as in the JVMS")]
pub enum RawConstant<'a> {
    /// Any text: a name, a descriptor, a signature, or the content of a string or of an annotation.
    Text(&'a [u8]),
    /// A string literal. It also comes as a [`Text`](Self::Text).
    String(&'a [u8]),
    /// A reference to a method.
    Method { class: &'a [u8], name: &'a [u8], descriptor: &'a [u8] },
}

impl PoolIndex {
    pub(crate) fn scan<'a>(&self, file: &'a [u8], visit: &mut impl FnMut(RawConstant<'a>)) -> Result<()> {
        let pool = Pool::new(file, self);
        let text = |index: u16| Cursor::at(file, pool.expect(index, tag::UTF8, "a string")?.position()).short_bytes();
        for index in 1..self.slots.len() as u16 {
            match pool.entry(index) {
                (tag::UTF8, _) => visit(RawConstant::Text(text(index)?)),
                (tag::STRING, mut entry) => visit(RawConstant::String(text(entry.u16()?)?)),
                (tag::METHOD | tag::INTERFACE_METHOD, mut entry) => {
                    let class = text(pool.expect(entry.u16()?, tag::CLASS, "a class")?.u16()?)?;
                    let mut member = pool.expect(entry.u16()?, tag::NAME_AND_TYPE, "a name and type")?;
                    visit(RawConstant::Method { class, name: text(member.u16()?)?, descriptor: text(member.u16()?)? });
                }
                _ => {}
            }
        }
        Ok(())
    }

    pub(crate) fn read(input: &mut Cursor<'_>) -> Result<Self> {
        let count = usize::from(input.u16()?);
        let mut slots = Vec::with_capacity(count.min(input.remaining()));
        let mut unlinked = Vec::new();
        slots.push(Slot::default());
        while slots.len() < count {
            let index = slots.len() as u16;
            slots.push(Slot { position: input.position(), cache: AtomicU32::new(0) });
            let len = match input.u8()? {
                tag::UTF8 => input.u16()?.into(),
                tag::CLASS | tag::STRING | tag::METHOD_TYPE | tag::MODULE | tag::PACKAGE => 2,
                tag::METHOD_HANDLE => 3,
                tag::INTEGER | tag::FLOAT | tag::FIELD | tag::METHOD | tag::INTERFACE_METHOD | tag::NAME_AND_TYPE => 4,
                tag::DYNAMIC | tag::INVOKE_DYNAMIC => {
                    unlinked.push(index);
                    4
                }
                tag::LONG | tag::DOUBLE => {
                    slots.push(Slot::default());
                    8
                }
                _ => return Err(ReadError::BadConstant { index, expected: "of a known kind" }),
            };
            input.bytes(len)?;
        }
        Ok(Self { slots: slots.into(), bootstrap_methods: Vec::new(), unlinked })
    }

    /// Indexes the `BootstrapMethods` attribute and enforces the limits on its users. Checking them on use instead
    /// would make the outcome depend on what is cached by then.
    pub(crate) fn link_bootstrap_methods(&mut self, file: &[u8], attribute: Option<Span>) -> Result<()> {
        if let Some(span) = attribute {
            self.bootstrap_methods = Cursor::over(file, &span).list(|input| {
                let position = input.position();
                let (_handle, count) = (input.u16()?, input.u16()?);
                input.bytes(2 * usize::from(count))?;
                Ok(position)
            })?;
        }
        let users = std::mem::take(&mut self.unlinked);
        let pool = Pool::new(file, self);
        let mut arguments = 0;
        let mut heights = Vec::new();
        for index in users {
            let (tag, mut entry) = pool.entry(index);
            arguments += pool.bootstrap_arguments(entry.u16()?)?.len();
            if arguments > MAX_BOOTSTRAP_ARGUMENTS {
                let what = "the number of bootstrap arguments";
                return Err(ReadError::OverLimit { what, limit: MAX_BOOTSTRAP_ARGUMENTS });
            }
            if tag == tag::DYNAMIC {
                heights.resize(self.slots.len(), 0);
                pool.dynamic_height(index, MAX_NESTING, &mut heights)?;
            }
        }
        Ok(())
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Pool<'a> {
    file: &'a [u8],
    index: &'a PoolIndex,
}

impl<'a> Pool<'a> {
    pub(crate) fn new(file: &'a [u8], index: &'a PoolIndex) -> Self {
        Self { file, index }
    }

    /// An entry's tag and what follows it. A bad index gives a tag that no caller expects.
    #[inline]
    fn entry(self, index: u16) -> (u8, Cursor<'a>) {
        let position = self.index.slots.get(usize::from(index)).map_or(0, |slot| slot.position);
        (self.file[position as usize], Cursor::at(self.file, position + 1))
    }

    #[inline]
    fn expect(self, index: u16, tag: u8, expected: &'static str) -> Result<Cursor<'a>> {
        match self.entry(index) {
            (found, entry) if found == tag => Ok(entry),
            _ => Err(ReadError::BadConstant { index, expected }),
        }
    }

    /// The entry's tag must have been checked.
    #[inline]
    fn cached<T: RawHandle>(self, index: u16, role: Role, intern: impl FnOnce() -> Result<T>) -> Result<T> {
        let cache = &self.index.slots[usize::from(index)].cache;
        let cached = cache.load(Ordering::Acquire);
        if cached % (1 << ROLE_BITS) == role as u32 {
            return Ok(T::from_raw(cached >> ROLE_BITS));
        }
        let value = intern()?;
        if let Some(shifted) = value.to_raw().checked_mul(1 << ROLE_BITS) {
            cache.store(shifted | role as u32, Ordering::Release);
        }
        Ok(value)
    }

    #[inline]
    pub(crate) fn utf8(self, index: u16) -> Result<&'a [u8]> {
        self.expect(index, tag::UTF8, "a string")?.short_bytes()
    }

    pub(crate) fn symbol(self, index: u16) -> Result<Symbol> {
        let bytes = self.utf8(index)?;
        self.cached(index, Role::Plain, || Ok(Symbol::from_bytes(bytes)))
    }

    /// A field descriptor, or `V`.
    pub(crate) fn descriptor(self, index: u16) -> Result<Type> {
        let bytes = self.utf8(index)?;
        self.cached(index, Role::Descriptor, || Ok(Type::from_descriptor(bytes)?))
    }

    pub(crate) fn field_type(self, index: u16) -> Result<Type> {
        match self.descriptor(index)? {
            Type::VOID => Err(ReadError::BadConstant { index, expected: "the type of a value" }),
            ty => Ok(ty),
        }
    }

    pub(crate) fn proto(self, index: u16) -> Result<Proto> {
        let bytes = self.utf8(index)?;
        self.cached(index, Role::MethodDescriptor, || Ok(Proto::from_descriptor(bytes)?))
    }

    pub(crate) fn class(self, index: u16) -> Result<Type> {
        let mut entry = self.expect(index, tag::CLASS, "a class")?;
        self.cached(index, Role::Plain, || Ok(Type::from_internal_name(self.utf8(entry.u16()?)?)?))
    }

    /// Each well-formed class entry.
    pub(crate) fn classes(self) -> impl Iterator<Item = Type> {
        (0..=u16::MAX).take(self.index.slots.len()).filter_map(move |index| self.class(index).ok())
    }

    pub(crate) fn module(self, index: u16) -> Result<Symbol> {
        self.symbol(self.expect(index, tag::MODULE, "a module")?.u16()?)
    }

    pub(crate) fn package(self, index: u16) -> Result<Symbol> {
        self.symbol(self.expect(index, tag::PACKAGE, "a package")?.u16()?)
    }

    /// The name, and the index of the descriptor.
    fn name_and_type(self, index: u16) -> Result<(Symbol, u16)> {
        let mut entry = self.expect(index, tag::NAME_AND_TYPE, "a name and type")?;
        Ok((self.symbol(entry.u16()?)?, entry.u16()?))
    }

    pub(crate) fn signature(self, index: u16) -> Result<Signature> {
        let (name, descriptor) = self.name_and_type(index)?;
        Ok(Signature { name, proto: self.proto(descriptor)? })
    }

    pub(crate) fn field(self, index: u16) -> Result<FieldRef> {
        let mut entry = self.expect(index, tag::FIELD, "a field")?;
        let holder = self.class(entry.u16()?)?;
        let (name, descriptor) = self.name_and_type(entry.u16()?)?;
        Ok(FieldRef { holder, name, ty: self.field_type(descriptor)? })
    }

    /// The method that a call of kind `wanted` names, and that kind adjusted to the sort of holder that the entry says.
    pub(crate) fn method(self, index: u16, wanted: InvokeKind) -> Result<(InvokeKind, MethodRef)> {
        let (tag, mut entry) = self.entry(index);
        let kind = wanted.for_holder(tag == tag::INTERFACE_METHOD);
        if !matches!(tag, tag::METHOD | tag::INTERFACE_METHOD) || (wanted.dispatches() && kind != wanted) {
            return Err(ReadError::BadConstant { index, expected: "a method that suits the call" });
        }
        let holder = self.class(entry.u16()?)?;
        Ok((kind, self.signature(entry.u16()?)?.on(holder)))
    }

    /// A number or a string. Unlike other constants, these can be read before the bootstrap methods are linked.
    pub(crate) fn literal(self, index: u16) -> Result<Constant> {
        let (tag, mut entry) = self.entry(index);
        Ok(match tag {
            tag::INTEGER => Constant::Int(entry.i32()?),
            tag::FLOAT => Constant::Float(entry.u32()?),
            tag::LONG => Constant::Long(entry.u64()?.cast_signed()),
            tag::DOUBLE => Constant::Double(entry.u64()?),
            tag::STRING => Constant::String(self.symbol(entry.u16()?)?),
            _ => return Err(ReadError::BadConstant { index, expected: "a constant" }),
        })
    }

    pub(crate) fn constant(self, index: u16) -> Result<Constant> {
        let (tag, mut entry) = self.entry(index);
        Ok(match tag {
            tag::CLASS => Constant::Class(self.class(index)?),
            tag::METHOD_TYPE => Constant::MethodType(self.proto(entry.u16()?)?),
            tag::METHOD_HANDLE => Constant::MethodHandle(self.handle(index)?),
            tag::DYNAMIC => Constant::Dynamic(self.cached(index, Role::Plain, || {
                let (bootstrap, args) = self.bootstrap(entry.u16()?)?;
                let (name, descriptor) = self.name_and_type(entry.u16()?)?;
                let ty = self.field_type(descriptor)?;
                Ok(DynamicConstant::new(DynamicConstantData { bootstrap, args, name, ty }))
            })?),
            _ => self.literal(index)?,
        })
    }

    fn handle(self, index: u16) -> Result<Handle> {
        let mut entry = self.expect(index, tag::METHOD_HANDLE, "a method handle")?;
        self.cached(index, Role::Plain, || {
            let (kind, member) = (entry.u8()?, entry.u16()?);
            let field = |access: FieldAccess| self.field(member).map(|field| HandleData::Field(access, field));
            let invoke = |kind: InvokeKind| self.method(member, kind).map(|(kind, to)| HandleData::Invoke(kind, to));
            let data = match kind {
                handle::GET_FIELD => field(FieldAccess::GetField),
                handle::GET_STATIC => field(FieldAccess::GetStatic),
                handle::PUT_FIELD => field(FieldAccess::PutField),
                handle::PUT_STATIC => field(FieldAccess::PutStatic),
                handle::INVOKE_VIRTUAL => invoke(InvokeKind::Virtual),
                handle::INVOKE_STATIC => invoke(InvokeKind::Static),
                handle::INVOKE_SPECIAL => invoke(InvokeKind::Special),
                handle::INVOKE_INTERFACE => invoke(InvokeKind::Interface),
                handle::NEW => self.method(member, InvokeKind::Special).map(|(_, init)| HandleData::New(init)),
                _ => Err(ReadError::BadConstant { index, expected: "a method handle of a known kind" }),
            };
            data.map(Handle::new)
        })
    }

    pub(crate) fn call_site(self, index: u16) -> Result<CallSite> {
        let mut entry = self.expect(index, tag::INVOKE_DYNAMIC, "a call site")?;
        self.cached(index, Role::Plain, || {
            let (bootstrap, args) = self.bootstrap(entry.u16()?)?;
            let Signature { name, proto } = self.signature(entry.u16()?)?;
            Ok(CallSite::new(CallSiteData { bootstrap, args, name, proto }))
        })
    }

    fn bootstrap_row(self, row: u16) -> Result<Cursor<'a>> {
        match self.index.bootstrap_methods.get(usize::from(row)) {
            Some(&position) => Ok(Cursor::at(self.file, position)),
            None => Err(ReadError::Malformed("a call site or dynamic constant has no bootstrap method")),
        }
    }

    fn bootstrap(self, row: u16) -> Result<(Handle, Vec<Constant>)> {
        let mut row = self.bootstrap_row(row)?;
        Ok((self.handle(row.u16()?)?, row.list(|row| self.constant(row.u16()?))?))
    }

    fn bootstrap_arguments(self, row: u16) -> Result<impl ExactSizeIterator<Item = u16>> {
        let mut row = self.bootstrap_row(row)?;
        let (_handle, count) = (row.u16()?, row.u16()?);
        Ok(row.bytes(2 * usize::from(count))?.as_chunks().0.iter().copied().map(u16::from_be_bytes))
    }

    /// How deep dynamic constants nest in this entry, if that is at most `allowed`. `known` has 0 for "not yet".
    fn dynamic_height(self, index: u16, allowed: usize, known: &mut [usize]) -> Result<usize> {
        let (tag::DYNAMIC, mut entry) = self.entry(index) else { return Ok(0) };
        let mut height = known[usize::from(index)];
        if height == 0 && allowed > 0 {
            height = 1;
            for argument in self.bootstrap_arguments(entry.u16()?)? {
                height = height.max(1 + self.dynamic_height(argument, allowed - 1, known)?);
            }
            known[usize::from(index)] = height;
        }
        if !(1..=allowed).contains(&height) {
            return Err(ReadError::OverLimit { what: "the nesting of dynamic constants", limit: MAX_NESTING });
        }
        Ok(height)
    }
}
