//! The JDK's `lib/modules`: a perfect hash table from `/module/path` to bytes.
//!
//! The file is a header, a table of redirects, a table of offsets into the locations, the locations, the strings and
//! the resources. Numbers have the byte order of the machine that the JDK is for. Opening reads only the header.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use crate::archive::{DECOMPRESSOR, map_file};
use crate::{ArchiveError, Content, MAX_ENTRY_SIZE, Problem};

const MAGIC: u32 = 0xCAFE_DADA;
const MAJOR_VERSION: u32 = 1;
const HEADER_SIZE: usize = 28;
/// The multiplier of the FNV hash, and its first seed.
const HASH_PRIME: u32 = 0x0100_0193;
/// A compressed resource starts with a magic number, two sizes, two string offsets and a flag.
const COMPRESSED_HEADER_SIZE: usize = 29;
const COMPRESSOR_NAME_OFFSET: usize = 20;

/// The attributes of a resource. The first four are offsets of strings, and spell `/module/parent/base.extension`.
struct Location {
    module: usize,
    parent: usize,
    base: usize,
    extension: usize,
    offset: usize,
    /// Zero unless the resource is compressed.
    compressed_size: usize,
    size: usize,
}

/// A class file, and the module that has it.
pub(crate) struct Found<'a> {
    pub(crate) module: &'a [u8],
    pub(crate) bytes: Cow<'a, [u8]>,
}

pub(crate) struct JImage {
    path: PathBuf,
    bytes: Content<'static>,
    is_big_endian: bool,
    table_length: usize,
    locations_start: usize,
    strings_start: usize,
    resources_start: usize,
}

impl JImage {
    pub(crate) fn open(path: &Path) -> Result<Self, ArchiveError> {
        Self::read_header(path, map_file(path)?).map_err(|problem| problem.in_file(path))
    }

    fn read_header(path: &Path, bytes: Content<'static>) -> Result<Self, Problem> {
        let is_big_endian = bytes.starts_with(&MAGIC.to_be_bytes());
        let field = |index: usize| word(&bytes, 4 * index, is_big_endian);
        let table_length = field(4)? as usize;
        if field(0)? != MAGIC || table_length == 0 {
            return Err(damaged());
        }
        if field(1)? >> 16 != MAJOR_VERSION {
            return Err(Problem::Unsupported(format!("version {} of the JDK image format", field(1)? >> 16)));
        }
        let locations_start = HEADER_SIZE + 8 * table_length;
        let strings_start = locations_start + field(5)? as usize;
        let resources_start = strings_start + field(6)? as usize;
        let path = path.to_owned();
        Ok(Self { path, bytes, is_big_endian, table_length, locations_start, strings_start, resources_start })
    }

    /// The class file of the class with this internal name, from whichever module has it.
    pub(crate) fn find_class(&self, name: &[u8]) -> Result<Option<Found<'_>>, ArchiveError> {
        let entry = || format!("{}.class", String::from_utf8_lossy(name));
        self.search_modules(name).map_err(|problem| problem.in_entry(&self.path, &entry()))
    }

    /// The descriptor of each module.
    pub(crate) fn module_descriptors(&self) -> Result<Vec<Cow<'_, [u8]>>, ArchiveError> {
        let is_descriptor = |it: &Location| it.parent == 0 && self.string(it.base).is_ok_and(|it| it == b"module-info");
        let descriptors = self.locations().filter(is_descriptor).map(|location| self.content(&location));
        descriptors.collect::<Result<_, _>>().map_err(|problem| problem.in_file(&self.path))
    }

    /// The path and the size of each file in a module.
    pub(crate) fn files_of(&self, module: &str) -> Vec<(String, usize)> {
        let own = self.locations().filter(|it| self.string(it.module).is_ok_and(|it| it == module.as_bytes()));
        let file = |location: Location| {
            let path = self.path_of(&location).ok()?;
            Some((String::from_utf8_lossy(path.get(module.len() + 2..)?).into_owned(), location.size))
        };
        own.filter_map(file).collect()
    }

    fn locations(&self) -> impl Iterator<Item = Location> {
        let offset = |slot| word(&self.bytes, HEADER_SIZE + 4 * (self.table_length + slot), self.is_big_endian).ok();
        (0..self.table_length).map_while(offset).filter_map(|offset| self.location(offset as usize).ok())
    }

    fn search_modules(&self, name: &[u8]) -> Result<Option<Found<'_>>, Problem> {
        let Some(last_slash) = name.iter().rposition(|&byte| byte == b'/') else { return Ok(None) };
        let mut package_path = b"/packages/".to_vec();
        package_path.extend(name[..last_slash].iter().map(|&byte| if byte == b'/' { b'.' } else { byte }));
        let Some(modules) = self.resource(&package_path)? else { return Ok(None) };
        // Each module with a folder of that name has a word of flags, and then the offset of its own name.
        for module in modules.chunks_exact(8) {
            let module = self.string(word(module, 4, self.is_big_endian)? as usize)?;
            if let Some(bytes) = self.resource(&[b"/", module, b"/", name, b".class"].concat())? {
                return Ok(Some(Found { module, bytes }));
            }
        }
        Ok(None)
    }

    fn resource(&self, path: &[u8]) -> Result<Option<Cow<'_, [u8]>>, Problem> {
        let table = |index: usize| word(&self.bytes, HEADER_SIZE + 4 * index, self.is_big_endian);
        let slot = match table(hash(path, HASH_PRIME) % self.table_length)? as i32 {
            0 => return Ok(None),
            complement @ ..0 => !complement as usize,
            seed => hash(path, seed as u32) % self.table_length,
        };
        let location = self.location(table(self.table_length + slot)? as usize)?;
        // The hash is perfect only for the paths that are present.
        if self.path_of(&location)? == path { self.content(&location).map(Some) } else { Ok(None) }
    }

    /// Each attribute is a byte with its kind and length, then a big-endian value. Kind 0 ends the list.
    fn location(&self, offset: usize) -> Result<Location, Problem> {
        let mut values = [0; 8];
        let mut rest = tail(&self.bytes, self.locations_start + offset)?;
        while let [head @ 8..=u8::MAX, after @ ..] = rest {
            let value;
            (value, rest) = after.split_at_checked(usize::from(head & 7) + 1).ok_or_else(damaged)?;
            if let Some(slot) = values.get_mut(usize::from(head >> 3)) {
                *slot = value.iter().fold(0, |sum, &byte| sum << 8 | usize::from(byte));
            }
        }
        let [_, module, parent, base, extension, offset, compressed_size, size] = values;
        Ok(Location { module, parent, base, extension, offset, compressed_size, size })
    }

    fn path_of(&self, location: &Location) -> Result<Vec<u8>, Problem> {
        let &Location { module, parent, base, extension, .. } = location;
        let mut path = Vec::with_capacity(128);
        for (separator, part) in [(b'/', module), (b'/', parent), (b'/', base), (b'.', extension)] {
            if let part @ [_, ..] = self.string(part)? {
                path.push(separator);
                path.extend(part);
            }
        }
        Ok(path)
    }

    fn string(&self, offset: usize) -> Result<&[u8], Problem> {
        let rest = tail(&self.bytes, self.strings_start.saturating_add(offset))?;
        Ok(&rest[..rest.iter().position(|&byte| byte == 0).ok_or_else(damaged)?])
    }

    fn content(&self, location: &Location) -> Result<Cow<'_, [u8]>, Problem> {
        let rest = tail(&self.bytes, self.resources_start.saturating_add(location.offset))?;
        if location.compressed_size == 0 {
            return rest.get(..location.size).map(Cow::Borrowed).ok_or_else(damaged);
        }
        let compressor = self.string(word(rest, COMPRESSOR_NAME_OFFSET, self.is_big_endian)? as usize)?;
        if compressor != b"zip" {
            return Err(Problem::Unsupported(format!("jlink's `{}` compression", String::from_utf8_lossy(compressor))));
        }
        if location.size as u64 > MAX_ENTRY_SIZE {
            return Err(Problem::EntryTooLarge);
        }
        let packed = rest.get(COMPRESSED_HEADER_SIZE..location.compressed_size).ok_or_else(damaged)?;
        let mut bytes = vec![0; location.size];
        let filled = DECOMPRESSOR.with_borrow_mut(|inflater| inflater.zlib_decompress(packed, &mut bytes));
        if filled == Ok(location.size) { Ok(Cow::Owned(bytes)) } else { Err(damaged()) }
    }
}

fn hash(path: &[u8], seed: u32) -> usize {
    (path.iter().fold(seed, |hash, &byte| hash.wrapping_mul(HASH_PRIME) ^ u32::from(byte)) & 0x7FFF_FFFF) as usize
}

fn tail(bytes: &[u8], start: usize) -> Result<&[u8], Problem> {
    bytes.get(start..).ok_or_else(damaged)
}

fn word(bytes: &[u8], offset: usize, is_big_endian: bool) -> Result<u32, Problem> {
    let word = *tail(bytes, offset)?.first_chunk().ok_or_else(damaged)?;
    Ok(if is_big_endian { u32::from_be_bytes(word) } else { u32::from_le_bytes(word) })
}

fn damaged() -> Problem {
    Problem::malformed("not a JDK image, or a damaged one")
}
