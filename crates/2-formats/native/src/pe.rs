//! PE files, the libraries and executables of Windows.

use crate::Binary;
use crate::bytes::Bytes;
use crate::platform::{Processor, System};

const IMAGE_FILE_DLL: u64 = 0x2000;
/// The data directory that only a .NET assembly fills. Its header says x86 even if it runs anywhere.
const CLR_DIRECTORY: u64 = 14;

pub(crate) fn parse(bytes: &[u8]) -> Option<Binary> {
    let file = bytes.starts_with(b"MZ").then_some(Bytes { all: bytes, is_big_endian: false })?;
    let header = file.tail(file.number(0x3c, 4)?).filter(|it| it.all.starts_with(b"PE\0\0"))?;
    let processor = match header.number(4, 2)? {
        0x014c => Processor::X86,
        0x8664 => Processor::X86_64,
        0x01c0 | 0x01c2 | 0x01c4 => Processor::Arm,
        0xaa64 => Processor::Aarch64,
        _ => return None,
    };
    let optional = header.tail(24)?;
    let directories = optional.tail(if optional.number(0, 2)? == 0x020b { 108 } else { 92 })?;
    if directories.number(0, 4)? > CLR_DIRECTORY && directories.number(4 + 8 * CLR_DIRECTORY, 4)? != 0 {
        return None;
    }
    let is_library = header.number(22, 2)? & IMAGE_FILE_DLL != 0;
    Some(Binary { system: Some(System::Windows), processors: vec![processor], needs_musl: false, is_library })
}
