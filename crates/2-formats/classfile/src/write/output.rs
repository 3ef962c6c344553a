//! The bytes that follow the constant pool, while the pool is still growing.

use jarpress_names::{Symbol, Type};

use super::order;
use super::pool::{EntryId, Pool};
use crate::{Flags, WriteError, WriteErrorKind};

/// Writing never stops: the first error is remembered, and taken after each method.
pub(super) struct Output {
    pub(super) pool: Pool,
    bytes: Vec<u8>,
    /// The last byte of each pool index that is still to be filled in, in ascending order.
    holes: Vec<(usize, EntryId)>,
    error: Option<WriteErrorKind>,
}

impl Output {
    pub(super) fn new(pool: Pool) -> Self {
        Self { pool, bytes: Vec::with_capacity(2048), holes: Vec::with_capacity(256), error: None }
    }

    pub(super) fn fail(&mut self, error: WriteErrorKind) {
        self.error.get_or_insert(error);
    }

    pub(super) fn take_error(&mut self, method: Option<usize>) -> Result<(), WriteError> {
        let error = self.error.take().or(self.pool.overlong_string().map(WriteErrorKind::StringTooLong));
        error.map_or(Ok(()), |kind| Err(WriteError { method, kind }))
    }

    pub(super) fn len(&self) -> usize {
        self.bytes.len()
    }

    /// Takes back what was written after the first `len` bytes.
    pub(super) fn truncate(&mut self, len: usize) {
        self.bytes.truncate(len);
        self.holes.truncate(self.holes.partition_point(|&(position, _)| position < len));
    }

    pub(super) fn overwrite(&mut self, position: usize, bytes: &[u8]) {
        self.bytes[position..position + bytes.len()].copy_from_slice(bytes);
    }

    #[inline]
    pub(super) fn bytes(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
    }

    #[inline]
    pub(super) fn u8(&mut self, value: u8) {
        self.bytes.push(value);
    }

    #[inline]
    pub(super) fn u16(&mut self, value: u16) {
        self.bytes(&value.to_be_bytes());
    }

    pub(super) fn i32(&mut self, value: i32) {
        self.bytes(&value.to_be_bytes());
    }

    pub(super) fn flags(&mut self, flags: Flags) {
        self.u16(flags.bits());
    }

    /// The two-byte index of an entry.
    #[inline]
    pub(super) fn index(&mut self, entry: EntryId) {
        self.u8(0);
        self.short_index(entry);
    }

    /// The one-byte index of an entry that is sure to have one.
    #[inline]
    pub(super) fn short_index(&mut self, entry: EntryId) {
        self.holes.push((self.bytes.len(), entry));
        self.u8(0);
    }

    /// The index of the entry that `add` puts in the pool.
    pub(super) fn pooled(&mut self, add: impl FnOnce(&mut Pool) -> EntryId) {
        let entry = add(&mut self.pool);
        self.index(entry);
    }

    pub(super) fn utf8(&mut self, bytes: &'static [u8]) {
        self.pooled(|pool| pool.utf8(bytes));
    }

    pub(super) fn symbol(&mut self, symbol: Symbol) {
        self.utf8(symbol.as_bytes());
    }

    pub(super) fn class(&mut self, ty: Type) {
        self.pooled(|pool| pool.class(ty));
    }

    pub(super) fn classes(&mut self, types: &[Type]) {
        self.list(types, |out, &ty| out.class(ty));
    }

    /// A pool index, where zero stands for nothing.
    pub(super) fn optional<T>(&mut self, value: Option<T>, write: impl FnOnce(&mut Self, T)) {
        match value {
            Some(value) => write(self, value),
            None => self.u16(0),
        }
    }

    fn checked_count<T: TryFrom<usize> + Default>(&mut self, count: usize) -> T {
        T::try_from(count).unwrap_or_else(|_| {
            self.fail(WriteErrorKind::TableTooLong(count));
            T::default()
        })
    }

    pub(super) fn count(&mut self, count: usize) {
        let count = self.checked_count(count);
        self.u16(count);
    }

    /// Items after their 16-bit count.
    pub(super) fn list<T>(&mut self, items: impl IntoIterator<Item = T>, mut write: impl FnMut(&mut Self, T)) {
        self.counted(|out| items.into_iter().map(|item| write(out, item)).count());
    }

    /// Items after their 8-bit count.
    pub(super) fn short_list<T>(&mut self, items: &[T], mut write: impl FnMut(&mut Self, &T)) {
        let count = self.checked_count(items.len());
        self.u8(count);
        items.iter().for_each(|item| write(self, item));
    }

    /// What `write` writes, after the 16-bit count that it returns.
    pub(super) fn counted(&mut self, write: impl FnOnce(&mut Self) -> usize) {
        let position = self.len();
        self.u16(0);
        let count = write(self);
        let count: u16 = self.checked_count(count);
        self.overwrite(position, &count.to_be_bytes());
    }

    /// What `write` writes, after its 32-bit length.
    pub(super) fn section<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let position = self.len();
        self.i32(0);
        let result = write(self);
        let len: u32 = self.checked_count(self.len() - position - 4);
        self.overwrite(position, &len.to_be_bytes());
        result
    }

    /// The whole file: `header`, the pool, and what was written.
    pub(super) fn finish(mut self, header: &[u8]) -> Result<Vec<u8>, WriteErrorKind> {
        let mut file = Vec::with_capacity(header.len() + self.pool.max_byte_len() + self.bytes.len());
        file.extend_from_slice(header);
        let indices = self.pool.write(&order::arrange(&self.pool), &mut file)?;
        for (position, entry) in self.holes {
            let [high, low] = indices[entry as usize].to_be_bytes();
            // A one-byte index follows its opcode, and writing a high byte of zero leaves that opcode as it is.
            self.bytes[position - 1] |= high;
            self.bytes[position] = low;
        }
        file.extend_from_slice(&self.bytes);
        Ok(file)
    }
}
