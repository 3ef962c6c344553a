//! Bounds-checked reading of big-endian numbers and counted lists.

use super::{Result, Span};
use crate::{Flags, ReadError};

#[derive(Clone)]
pub(crate) struct Cursor<'a> {
    rest: &'a [u8],
    /// Where `rest` ends in the file.
    end: usize,
}

impl<'a> Cursor<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes, end: bytes.len() }
    }

    /// `span` must come from a cursor over the same `file`.
    pub(crate) fn over(file: &'a [u8], span: &Span) -> Self {
        Self { rest: &file[span.start as usize..span.end as usize], end: span.end as usize }
    }

    /// `position` must come from a cursor over the same `file`.
    pub(crate) fn at(file: &'a [u8], position: u32) -> Self {
        Self { rest: &file[position as usize..], end: file.len() }
    }

    pub(crate) fn position(&self) -> u32 {
        (self.end - self.rest.len()) as u32
    }

    pub(crate) fn span(&self) -> Span {
        self.position()..self.end as u32
    }

    pub(crate) fn remaining(&self) -> usize {
        self.rest.len()
    }

    pub(crate) fn rest(&self) -> &'a [u8] {
        self.rest
    }

    #[inline]
    pub(crate) fn bytes(&mut self, len: usize) -> Result<&'a [u8]> {
        let Some((bytes, rest)) = self.rest.split_at_checked(len) else { return Err(ReadError::Truncated) };
        self.rest = rest;
        Ok(bytes)
    }

    #[inline]
    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let Some((bytes, rest)) = self.rest.split_first_chunk() else { return Err(ReadError::Truncated) };
        self.rest = rest;
        Ok(*bytes)
    }

    #[inline]
    pub(crate) fn u8(&mut self) -> Result<u8> {
        self.array().map(u8::from_be_bytes)
    }

    #[inline]
    pub(crate) fn u16(&mut self) -> Result<u16> {
        self.array().map(u16::from_be_bytes)
    }

    #[inline]
    pub(crate) fn u32(&mut self) -> Result<u32> {
        self.array().map(u32::from_be_bytes)
    }

    pub(crate) fn i32(&mut self) -> Result<i32> {
        self.array().map(i32::from_be_bytes)
    }

    pub(crate) fn u64(&mut self) -> Result<u64> {
        self.array().map(u64::from_be_bytes)
    }

    pub(crate) fn flags(&mut self) -> Result<Flags> {
        self.u16().map(Flags::from_bits_retain)
    }

    /// Bytes that follow their 16-bit length.
    #[inline]
    pub(crate) fn short_bytes(&mut self) -> Result<&'a [u8]> {
        let len = self.u16()?;
        self.bytes(len.into())
    }

    /// Splits off the bytes that follow their 32-bit length.
    #[inline]
    pub(crate) fn section(&mut self) -> Result<Self> {
        let len = self.u32()?;
        let rest = self.bytes(len as usize)?;
        Ok(Self { rest, end: self.position() as usize })
    }

    /// A pool index, where zero stands for nothing.
    pub(crate) fn optional<T>(&mut self, look_up: impl FnOnce(u16) -> Result<T>) -> Result<Option<T>> {
        match self.u16()? {
            0 => Ok(None),
            index => look_up(index).map(Some),
        }
    }

    /// Items that follow their 16-bit count.
    pub(crate) fn list<T>(&mut self, item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let count = self.u16()?;
        self.repeat(count.into(), item)
    }

    /// Items that follow their 8-bit count.
    pub(crate) fn short_list<T>(&mut self, item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let count = self.u8()?;
        self.repeat(count.into(), item)
    }

    /// Each item must take at least one byte, which keeps a false count from reserving much memory.
    pub(crate) fn repeat<T>(&mut self, count: usize, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        if count > self.remaining() {
            return Err(ReadError::Truncated);
        }
        let mut items = Vec::with_capacity(count);
        for _ in 0..count {
            items.push(item(self)?);
        }
        Ok(items)
    }
}
