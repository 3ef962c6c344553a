//! Reads numbers and strings at offsets that the file itself gives, and so may be anything.

#[derive(Clone, Copy)]
pub(crate) struct Bytes<'a> {
    pub(crate) all: &'a [u8],
    pub(crate) is_big_endian: bool,
}

impl<'a> Bytes<'a> {
    pub(crate) fn tail(self, offset: u64) -> Option<Self> {
        Some(Self { all: self.all.get(usize::try_from(offset).ok()?..)?, ..self })
    }

    pub(crate) fn part(self, offset: u64, length: u64) -> Option<Self> {
        Some(Self { all: self.tail(offset)?.all.get(..usize::try_from(length).ok()?)?, ..self })
    }

    /// An unsigned number of at most 8 bytes.
    pub(crate) fn number(self, offset: u64, width: u64) -> Option<u64> {
        let (bytes, push) = (self.part(offset, width)?.all.iter(), |sum: u64, &byte: &u8| sum << 8 | u64::from(byte));
        Some(if self.is_big_endian { bytes.fold(0, push) } else { bytes.rev().fold(0, push) })
    }

    /// The text up to the first zero byte, cut off where it is longer than any name of interest.
    pub(crate) fn text(self) -> &'a [u8] {
        const MAX_LENGTH: usize = 256;
        self.all[..self.all.len().min(MAX_LENGTH)].split(|&byte| byte == 0).next().unwrap_or_default()
    }
}
