//! Writes jars whose bytes depend on their entries alone.
//!
//! The headers are the smallest that the format allows: a fixed time, no data descriptors, and zip64 records only
//! where a count or an offset needs them. The layouts are those of PKWARE's APPNOTE, section 4.3.

use std::cell::RefCell;
use std::io::{self, Write};
use std::path::Path;
use std::thread::LocalKey;

use libdeflater::{CompressionLvl, Compressor};
use rawzip::time::{DosDateTime, UtcDateTime};

use crate::archive::inflate;
use crate::{Archive, ArchiveError, Batch, Content, Entry, MAX_ENTRY_SIZE, Manifest, Problem};

const LOCAL_HEADER: &[u8] = b"PK\x03\x04";
const DIRECTORY_HEADER: &[u8] = b"PK\x01\x02";
const ZIP64_END: &[u8] = b"PK\x06\x06";
const ZIP64_LOCATOR: &[u8] = b"PK\x06\x07";
const END: &[u8] = b"PK\x05\x06";

const VERSION: u16 = 20;
const ZIP64_VERSION: u16 = 45;
const ZIP64_EXTRA_FIELD: u16 = 1;
const UTF8_NAME_FLAG: u16 = 1 << 11;
/// 1 February 1980 at midnight: within the format's range in every time zone.
const DOS_TIME: u32 = (2 << 5 | 1) << 16;
/// A minute after that.
const LATER_DOS_TIME: u32 = DOS_TIME | 1 << 5;

thread_local! {
    static COMPRESSOR: RefCell<Compressor> = RefCell::new(Compressor::new(CompressionLvl::default()));
    static BEST_COMPRESSOR: RefCell<Compressor> = RefCell::new(Compressor::new(CompressionLvl::best()));
}

#[derive(Clone, Copy, Debug)]
enum Method {
    Stored = 0,
    Deflated = 8,
}

/// The date and time of a jar's entries, in UTC. A jar stores it to two seconds.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Timestamp(i64);

impl Timestamp {
    /// The time that is `seconds` after the start of 1970. A jar can hold only the years 1980 to 2107.
    pub fn from_unix(seconds: i64) -> Option<Self> {
        // From 1980-01-01T00:00:00Z to 2107-12-31T00:00:00Z, which leaves room for entries that are dated later.
        (315_532_800..=4_354_732_800).contains(&seconds).then_some(Self(seconds))
    }
}

/// A named, compressed file. Making these is the costly part of writing a jar, so do it on many threads.
#[derive(Debug)]
pub struct JarEntry<'a> {
    name: String,
    method: Method,
    crc: u32,
    time: u32,
    size: usize,
    packed: Content<'a>,
    comment: Vec<u8>,
}

impl<'a> JarEntry<'a> {
    /// Deflates `bytes`, or stores them if that is no larger.
    pub fn compress(name: impl Into<String>, bytes: &[u8]) -> Self {
        match deflate(&COMPRESSOR, bytes, bytes.len()) {
            Some(packed) => Self::new(name, bytes, Method::Deflated, packed),
            None => Self::store(name, bytes),
        }
    }

    /// Leaves `bytes` uncompressed.
    pub fn store(name: impl Into<String>, bytes: &[u8]) -> Self {
        Self::new(name, bytes, Method::Stored, Content::copied(bytes))
    }

    /// An input's entry, checked, and not deflated again if it is deflated already.
    ///
    /// A stored jar stays stored, since loaders of nested jars read it in place.
    pub fn copy(archive: &'a Archive, entry: &Entry) -> Result<Self, ArchiveError> {
        let (name, bytes) = (entry.name(), archive.content(entry)?);
        let copy = match archive.deflated(entry) {
            Some(packed) if packed.len() < bytes.len() => Self::new(name, &bytes, Method::Deflated, packed.into()),
            None if name.ends_with(".jar") => Self::store(name, &bytes),
            _ => Self::compress(name, &bytes),
        };
        Ok(copy.with_comment(entry.comment()))
    }

    /// The same file, deflated again with the most effort, if that is smaller. What is stored stays stored.
    pub fn compressed_most(self) -> Self {
        let Method::Deflated = self.method else { return self };
        let packed = deflate(&BEST_COMPRESSOR, &self.unpack(), self.packed.len());
        Self { packed: packed.unwrap_or(self.packed), ..self }
    }

    /// The same file, with the comment of an entry that was read.
    pub fn with_comment(self, comment: &[u8]) -> Self {
        Self { comment: comment.to_vec(), ..self }
    }

    /// The same file, dated later than the others.
    pub fn dated_later(self) -> Self {
        Self { time: LATER_DOS_TIME, ..self }
    }

    /// A jar of `entries`, to go into another.
    pub fn nest(name: &str, is_stored: bool, entries: &[JarEntry<'_>]) -> Result<Self, ArchiveError> {
        let path = Path::new(name);
        let entries = ordered(path, entries)?;
        let write = |out: &mut dyn Write| write_zip(out, 0, &entries).map(|size| size as usize);
        let bytes = write(&mut io::sink()).and_then(|size| Content::filled(size, |mut room| write(&mut room)));
        let bytes = bytes.map_err(|error| Problem::Write(error).in_file(path))?;
        Ok(if is_stored { Self::store(name, &bytes) } else { Self::compress(name, &bytes) })
    }

    /// The same file in a directory, whose name ends with `/`.
    pub fn moved_into(mut self, directory: &str) -> Self {
        self.name.insert_str(0, directory);
        self
    }

    /// Dates the file `timestamp`, or a minute after that if it is [dated later](Self::dated_later). Call it only once.
    pub fn set_timestamp(&mut self, timestamp: Timestamp) {
        let delay = if self.time == LATER_DOS_TIME { 60 } else { 0 };
        let time = DosDateTime::from(&UtcDateTime::from_unix(timestamp.0 + delay));
        self.time = u32::from(time.packed_date()) << 16 | u32::from(time.packed_time());
    }

    /// The unpacked content.
    pub fn unpack(&self) -> Content<'_> {
        match self.method {
            Method::Stored => self.packed[..].into(),
            Method::Deflated => {
                inflate(&self.packed, self.size).expect("the stream was made here, or has been inflated before")
            }
        }
    }

    fn new(name: impl Into<String>, bytes: &[u8], method: Method, packed: Content<'a>) -> Self {
        Self {
            name: name.into(),
            method,
            crc: libdeflater::crc32(bytes),
            time: DOS_TIME,
            size: bytes.len(),
            packed,
            comment: Vec::new(),
        }
    }

    /// The name in the jar.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The unpacked size in bytes.
    pub fn size(&self) -> u64 {
        self.size as u64
    }

    fn check_limits(&self) -> Result<(), Problem> {
        if self.size() > MAX_ENTRY_SIZE {
            Err(Problem::EntryTooLarge)
        } else if self.name.len() > usize::from(u16::MAX) {
            Err(Problem::Unsupported("a name of 64 KiB or more".into()))
        } else {
            Ok(())
        }
    }
}

/// `None` unless the stream is shorter than `limit`.
fn deflate(compressor: &'static LocalKey<RefCell<Compressor>>, bytes: &[u8], limit: usize) -> Option<Content<'static>> {
    Content::filled(limit.saturating_sub(1), |room| compressor.with_borrow_mut(|it| it.deflate_compress(bytes, room)))
        .ok()
}

/// Writes one jar, as by [`Batch::add_jar`]. Returns its size.
pub fn write_jar(path: &Path, launcher: &[u8], entries: &[JarEntry<'_>]) -> Result<u64, ArchiveError> {
    let mut batch = Batch::default();
    let size = batch.add_jar(path, launcher, entries)?;
    batch.commit().map(|()| size)
}

impl Batch {
    /// Adds a file of `launcher`, which is usually empty, and then a jar of `entries`, whose names must differ.
    /// Returns its size. With a launcher it is executable.
    ///
    /// The manifest goes first, where `JarInputStream` looks for it; the other entries keep their order.
    pub fn add_jar(&mut self, path: &Path, launcher: &[u8], entries: &[JarEntry<'_>]) -> Result<u64, ArchiveError> {
        let (ordered, mut size) = (ordered(path, entries)?, 0);
        self.add_file(path, !launcher.is_empty(), |out| {
            out.write_all(launcher)?;
            size = write_zip(out, launcher.len() as u64, &ordered)?;
            Ok(())
        })?;
        Ok(size)
    }
}

fn ordered<'a>(path: &Path, entries: &'a [JarEntry<'a>]) -> Result<Vec<&'a JarEntry<'a>>, ArchiveError> {
    for entry in entries {
        entry.check_limits().map_err(|problem| problem.in_entry(path, &entry.name))?;
    }
    let mut ordered: Vec<_> = entries.iter().collect();
    ordered.sort_by_key(|entry| entry.name != Manifest::PATH);
    Ok(ordered)
}

/// Writes a zip that starts at `offset` in its file, and returns the offset of its end.
fn write_zip(out: &mut dyn Write, mut offset: u64, entries: &[&JarEntry<'_>]) -> io::Result<u64> {
    let (mut header, mut directory) = (Records::default(), Records::default());
    for entry in entries {
        header.0.clear();
        header.local_header(entry);
        directory.directory_header(entry, offset);
        out.write_all(&header.0)?;
        out.write_all(&entry.packed)?;
        offset += (header.0.len() + entry.packed.len()) as u64;
    }
    directory.end_of_directory(entries.len() as u64, offset);
    out.write_all(&directory.0)?;
    Ok(offset + directory.0.len() as u64)
}

/// Zip records, as bytes. A field too small for its value holds all ones, which sends the reader to a zip64 record.
#[derive(Default)]
struct Records(Vec<u8>);

impl Records {
    fn local_header(&mut self, entry: &JarEntry<'_>) {
        let extra_size = 0;
        self.bytes(LOCAL_HEADER).u16(VERSION).entry_fields(entry).u16(extra_size).bytes(entry.name.as_bytes());
    }

    fn directory_header(&mut self, entry: &JarEntry<'_>, offset: u64) {
        let is_far = offset >= u64::from(u32::MAX);
        let (version, extra_size) = if is_far { (ZIP64_VERSION, 12) } else { (VERSION, 0) };
        self.bytes(DIRECTORY_HEADER).u16(version).u16(version).entry_fields(entry).u16(extra_size);
        // After the comment's size: the first disk, and no file attributes.
        self.u16(entry.comment.len() as u16).bytes(&[0; 8]).u32_or_ones(offset).bytes(entry.name.as_bytes());
        if is_far {
            self.u16(ZIP64_EXTRA_FIELD).u16(8).u64(offset);
        }
        self.bytes(&entry.comment);
    }

    fn entry_fields(&mut self, entry: &JarEntry<'_>) -> &mut Self {
        self.u16(UTF8_NAME_FLAG).u16(entry.method as u16).u32(entry.time).u32(entry.crc);
        self.u32(entry.packed.len() as u32).u32(entry.size as u32).u16(entry.name.len() as u16)
    }

    /// Closes the directory that these records form, which starts at `offset`.
    fn end_of_directory(&mut self, count: u64, offset: u64) {
        let size = self.0.len() as u64;
        let short_count = u16::try_from(count).unwrap_or(u16::MAX);
        let (disk, disks, comment_size, zip64_end_size) = (0, 1, 0, 44);
        if short_count == u16::MAX || offset + size >= u64::from(u32::MAX) {
            self.bytes(ZIP64_END).u64(zip64_end_size).u16(ZIP64_VERSION).u16(ZIP64_VERSION).u32(disk).u32(disk);
            self.u64(count).u64(count).u64(size).u64(offset);
            self.bytes(ZIP64_LOCATOR).u32(disk).u64(offset + size).u32(disks);
        }
        self.bytes(END).u16(disk as u16).u16(disk as u16).u16(short_count).u16(short_count);
        self.u32_or_ones(size).u32_or_ones(offset).u16(comment_size);
    }

    fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.extend_from_slice(bytes);
        self
    }

    fn u16(&mut self, value: u16) -> &mut Self {
        self.bytes(&value.to_le_bytes())
    }

    fn u32(&mut self, value: u32) -> &mut Self {
        self.bytes(&value.to_le_bytes())
    }

    fn u32_or_ones(&mut self, value: u64) -> &mut Self {
        self.u32(u32::try_from(value).unwrap_or(u32::MAX))
    }

    fn u64(&mut self, value: u64) -> &mut Self {
        self.bytes(&value.to_le_bytes())
    }
}
