//! ELF files. The header gives the processor. The system, if anything tells it, is in the header's OS ABI, in a note,
//! or in the name of a library that the file needs.

use crate::Binary;
use crate::bytes::Bytes;
use crate::platform::{Processor, System};

const ET_EXEC: u64 = 2;
const ET_DYN: u64 = 3;
const PT_LOAD: u64 = 1;
const PT_DYNAMIC: u64 = 2;
const PT_INTERP: u64 = 3;
const PT_NOTE: u64 = 4;
const DT_NULL: u64 = 0;
const DT_NEEDED: u64 = 1;
const DT_STRTAB: u64 = 5;
const DT_FLAGS_1: u64 = 0x6fff_fffb;
const DF_1_PIE: u64 = 0x0800_0000;
/// Linkers write a few. The limit keeps the work linear in a file whose segments all overlap.
const MAX_NOTE_SEGMENTS: usize = 8;

struct Segment<'a> {
    kind: u64,
    address: u64,
    content: Bytes<'a>,
}

pub(crate) fn parse(bytes: &[u8]) -> Option<Binary> {
    let &[class @ (1 | 2), order @ (1 | 2), _version, os_abi, ..] = bytes.strip_prefix(b"\x7fELF")? else {
        return None;
    };
    let (file, word) = (Bytes { all: bytes, is_big_endian: order == 2 }, 4 * u64::from(class));
    let kind = file.number(16, 2).filter(|kind| [ET_EXEC, ET_DYN].contains(kind))?;
    let processor = processor(file.number(18, 2)?, word, file.is_big_endian)?;
    let segments = segments(file, word)?;
    let of_kind = |kind: u64| segments.iter().filter(move |it| it.kind == kind).map(|it| it.content);

    let dynamic = of_kind(PT_DYNAMIC).next().map(|table| dynamic_entries(table, word)).unwrap_or_default();
    let values = |wanted: u64| dynamic.iter().filter(move |&&(tag, _)| tag == wanted).map(|&(_, value)| value);
    let strings = values(DT_STRTAB).next().and_then(|address| at_address(&segments, address));
    let needed: Vec<&[u8]> = values(DT_NEEDED).filter_map(|offset| Some(strings?.tail(offset)?.text())).collect();
    let by_note = of_kind(PT_NOTE).take(MAX_NOTE_SEGMENTS).flat_map(note_owners).find_map(system_of_note);
    let can_start = of_kind(PT_INTERP).next().is_some() || values(DT_FLAGS_1).any(|flags| flags & DF_1_PIE != 0);
    Some(Binary {
        system: system_of_abi(os_abi).or(by_note).or_else(|| needed.iter().find_map(|it| system_of_library(it))),
        processors: vec![processor],
        needs_musl: needed.iter().any(|name| is_musl(name)),
        is_library: kind == ET_DYN && !can_start,
    })
}

fn processor(machine: u64, word: u64, is_big_endian: bool) -> Option<Processor> {
    Some(match machine {
        2 | 18 | 43 => Processor::Sparc,
        3 => Processor::X86,
        8 => Processor::Mips,
        20 => Processor::Ppc,
        21 if is_big_endian => Processor::Ppc64,
        21 => Processor::Ppc64Le,
        22 => Processor::S390x,
        40 => Processor::Arm,
        62 => Processor::X86_64,
        183 => Processor::Aarch64,
        243 if word == 8 => Processor::RiscV64,
        258 => Processor::LoongArch64,
        _ => return None,
    })
}

/// In both classes of ELF, the offset, the address and the size in the file are the words 1, 2 and 4 of a row.
fn segments(file: Bytes<'_>, word: u64) -> Option<Vec<Segment<'_>>> {
    let table = file.tail(file.number(24 + word, word)?)?;
    let (row_size, count) = (file.number(30 + 3 * word, 2)?, file.number(32 + 3 * word, 2)?);
    let segment = |index: u64| {
        let row = table.tail(index * row_size)?;
        let content = file.part(row.number(word, word)?, row.number(4 * word, word)?)?;
        Some(Segment { kind: row.number(0, 4)?, address: row.number(2 * word, word)?, content })
    };
    (0..count).map(segment).collect()
}

fn at_address<'a>(segments: &[Segment<'a>], address: u64) -> Option<Bytes<'a>> {
    let loaded = segments.iter().filter(|it| it.kind == PT_LOAD);
    loaded.filter_map(|it| it.content.tail(address.checked_sub(it.address)?)).find(|rest| !rest.all.is_empty())
}

fn dynamic_entries(table: Bytes<'_>, word: u64) -> Vec<(u64, u64)> {
    let entry = |index: u64| Some((table.number(2 * index * word, word)?, table.number((2 * index + 1) * word, word)?));
    (0..).map_while(entry).take_while(|&(tag, _)| tag != DT_NULL).collect()
}

/// A note is the sizes of its owner's name and of its content, a type, and then those two, each padded to 4 bytes.
fn note_owners(mut notes: Bytes<'_>) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let (name_size, content_size) = (notes.number(0, 4)?, notes.number(4, 4)?);
        let owner = notes.part(12, name_size)?.text();
        notes = notes.tail(12 + name_size.next_multiple_of(4) + content_size.next_multiple_of(4))?;
        Some(owner)
    })
}

/// 0 says nothing. Nor does 3, which GNU tools write on any system for a file that uses their extensions.
fn system_of_abi(os_abi: u8) -> Option<System> {
    match os_abi {
        2 => Some(System::NetBsd),
        6 => Some(System::Solaris),
        9 => Some(System::FreeBsd),
        12 => Some(System::OpenBsd),
        _ => None,
    }
}

fn system_of_note(owner: &[u8]) -> Option<System> {
    match owner {
        b"Android" => Some(System::Android),
        b"FreeBSD" => Some(System::FreeBsd),
        b"NetBSD" => Some(System::NetBsd),
        b"OpenBSD" => Some(System::OpenBsd),
        b"DragonFly" => Some(System::DragonFly),
        _ => None,
    }
}

/// A plain `libc.so` says nothing, since both musl and Android have that name.
fn system_of_library(name: &[u8]) -> Option<System> {
    match name {
        b"libc.so.6" => Some(System::Linux),
        b"libc.so.7" => Some(System::FreeBsd),
        b"libandroid.so" => Some(System::Android),
        _ => (is_musl(name) || name.starts_with(b"ld-linux")).then_some(System::Linux),
    }
}

fn is_musl(library: &[u8]) -> bool {
    library.starts_with(b"libc.musl-") || library.starts_with(b"ld-musl-")
}
