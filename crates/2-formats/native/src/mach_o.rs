//! Mach-O files, thin or universal.

use crate::Binary;
use crate::bytes::Bytes;
use crate::platform::{Processor, System};

const MH_EXECUTE: u64 = 2;
const MH_DYLIB: u64 = 6;
const MH_BUNDLE: u64 = 8;
/// A class file has the magic number of a universal file, and then its version, which is at least this.
const FIRST_CLASS_VERSION: u64 = 45;

pub(crate) fn parse(bytes: &[u8]) -> Option<Binary> {
    let file = Bytes { all: bytes, is_big_endian: true };
    let (row_size, offset_width) = match file.number(0, 4)? {
        0xcafe_babe => (20, 4),
        0xcafe_babf => (32, 8),
        _ => return parse_thin(bytes),
    };
    let count = file.number(4, 4).filter(|&count| count < FIRST_CLASS_VERSION)?;
    let slice = |index: u64| parse_thin(file.tail(file.number(16 + index * row_size, offset_width)?)?.all);
    (0..count).map(slice).collect::<Option<Vec<Binary>>>()?.into_iter().reduce(|mut all, slice| {
        all.processors.extend(slice.processors);
        all.is_library &= slice.is_library;
        all
    })
}

fn parse_thin(bytes: &[u8]) -> Option<Binary> {
    let is_big_endian = match bytes.first_chunk()? {
        [0xfe, 0xed, 0xfa, 0xce | 0xcf] => true,
        [0xce | 0xcf, 0xfa, 0xed, 0xfe] => false,
        _ => return None,
    };
    let file = Bytes { all: bytes, is_big_endian };
    let processor = match file.number(4, 4)? {
        7 => Processor::X86,
        0x0100_0007 => Processor::X86_64,
        12 => Processor::Arm,
        0x0100_000c => Processor::Aarch64,
        18 => Processor::Ppc,
        0x0100_0012 => Processor::Ppc64,
        _ => return None,
    };
    let kind = file.number(12, 4).filter(|kind| [MH_EXECUTE, MH_DYLIB, MH_BUNDLE].contains(kind))?;
    let is_library = kind != MH_EXECUTE;
    Some(Binary { system: Some(System::MacOs), processors: vec![processor], needs_musl: false, is_library })
}
