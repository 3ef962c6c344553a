//! One input: a jar, a jmod, a folder or a class file, as a list of named entries.

use std::cell::RefCell;
use std::fs;
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io, mem};

use hashbrown::HashTable;
use libdeflater::{DecompressionError, Decompressor};
use rawzip::{CompressionMethod, ZipArchive, ZipArchiveEntryWayfinder, ZipSliceArchive};
use rustc_hash::FxBuildHasher;
use walkdir::WalkDir;

use crate::{ArchiveError, Content, MAX_ENTRIES, MAX_ENTRY_SIZE, MAX_TOTAL_SIZE, Manifest, Problem};

const JMOD_MAGIC: &[u8] = b"JM\x01\x00";
/// The part of a jmod that is on the class path. The rest is native code, manuals and the like.
const JMOD_CLASSES: &str = "classes/";

thread_local! {
    pub(crate) static DECOMPRESSOR: RefCell<Decompressor> = RefCell::new(Decompressor::new());
}

/// A file or a directory in an [`Archive`].
#[derive(Clone, Debug)]
pub struct Entry {
    name: Box<str>,
    size: u64,
    /// `None` for a file of its own.
    zipped: Option<Zipped>,
}

#[derive(Clone, Debug)]
struct Zipped {
    wayfinder: ZipArchiveEntryWayfinder,
    method: CompressionMethod,
    crc: u32,
    date: u32,
    comment: Box<[u8]>,
}

impl Entry {
    /// The path inside the archive, with `/` between its parts, and at the end of a directory's.
    ///
    /// It is what the archive says, so it may be absolute or contain `..`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The unpacked size in bytes.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// The comment in a zip's directory, by which Spring Boot marks the jars that it must unpack.
    pub(crate) fn comment(&self) -> &[u8] {
        self.zipped.as_ref().map_or(&[], |zipped| &zipped.comment)
    }

    /// When an entry of a zip was last modified, as a number that is greater for a later time.
    pub fn date(&self) -> Option<u32> {
        self.zipped.as_ref().map(|zipped| zipped.date)
    }

    /// Whether this is a directory.
    pub fn is_directory(&self) -> bool {
        self.name.ends_with('/')
    }
}

/// A zip's bytes: those of a file, or of an entry in another.
type Bytes = Content<'static>;

#[derive(Clone)]
enum Container {
    Zip { zip: Arc<ZipSliceArchive<Bytes>>, launcher_size: usize },
    Folder,
    ClassFile,
}

/// An open jar, jmod, folder or class file. Any number of threads may read from it.
#[derive(Clone)]
pub struct Archive {
    path: PathBuf,
    container: Container,
    listing: Listing,
}

impl Archive {
    /// Lists the entries at `path`. No entry is unpacked until it is read.
    ///
    /// A jar of up to 128 MiB is read into memory, so whatever happens to its file afterwards does not matter.
    pub fn open(path: &Path) -> Result<Self, ArchiveError> {
        Self::open_with(path, || Content::read(path).map_err(|error| Problem::Read(error).in_file(path)))
    }

    /// For a library, of which little is read.
    pub(crate) fn map(path: &Path) -> Result<Self, ArchiveError> {
        Self::open_with(path, || map_file(path))
    }

    fn open_with(path: &Path, bytes: impl FnOnce() -> Result<Bytes, ArchiveError>) -> Result<Self, ArchiveError> {
        let mut listing = Listing::default();
        let metadata = fs::metadata(path).map_err(|error| Problem::Read(error).in_file(path))?;
        let container = if metadata.is_dir() {
            list_folder(path, &mut listing)?;
            Container::Folder
        } else if path.extension().is_some_and(|extension| extension == "class") {
            let name = path.file_name().unwrap_or_default().to_string_lossy().into();
            listing.add(path, Entry { name, size: metadata.len(), zipped: None })?;
            Container::ClassFile
        } else {
            list_zip(path, bytes()?, &mut listing)?
        };
        Ok(Self { path: path.to_owned(), container, listing })
    }

    /// The jar that is the entry of this name.
    pub fn open_entry(&self, name: &str) -> Result<Self, ArchiveError> {
        let absent = || Problem::Read(io::ErrorKind::NotFound.into()).in_entry(&self.path, name);
        let bytes = self.content(self.entry(name).ok_or_else(absent)?)?.detached();
        let (path, mut listing) = (self.path_of(name), Listing::default());
        let container = list_zip(&path, bytes, &mut listing)?;
        Ok(Self { path, container, listing })
    }

    /// Takes out what is in a directory, as an archive that starts there. The directory's own entry stays.
    pub(crate) fn take_folder(&mut self, folder: &str) -> Self {
        let mut listing = Listing::default();
        for entry in mem::take(&mut self.listing).entries {
            match entry.name.strip_prefix(folder).filter(|name| !name.is_empty()).map(Box::from) {
                Some(name) => listing.insert(Entry { name, ..entry }),
                None => self.listing.insert(entry),
            }
        }
        let container = match &self.container {
            Container::Zip { zip, .. } => Container::Zip { zip: Arc::clone(zip), launcher_size: 0 },
            Container::Folder | Container::ClassFile => Container::Folder,
        };
        Self { path: self.path_of(folder.trim_end_matches('/')), container, listing }
    }

    fn path_of(&self, name: &str) -> PathBuf {
        match self.container {
            Container::Folder => self.path.join(name),
            _ => format!("{}!/{name}", self.path.display()).into(),
        }
    }

    /// Forgets the entries whose names `accepts` refuses.
    pub fn retain(&mut self, accepts: impl Fn(&str) -> bool) {
        if !self.entries().iter().all(|entry| accepts(&entry.name)) {
            let entries = mem::take(&mut self.listing).entries.into_iter();
            entries.filter(|entry| accepts(&entry.name)).for_each(|entry| self.listing.insert(entry));
        }
    }

    pub(crate) fn usage(&self) -> Usage {
        self.listing.usage
    }

    /// The path that was opened. That of a part of another archive is written like `app.war!/WEB-INF/lib/a.jar`.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether this is a lone class file, whose entry's name then says nothing about the class's package.
    pub fn is_class_file(&self) -> bool {
        matches!(self.container, Container::ClassFile)
    }

    /// Whether this is a folder.
    pub fn is_folder(&self) -> bool {
        matches!(self.container, Container::Folder)
    }

    /// The size on disk, in bytes.
    pub fn size(&self) -> u64 {
        match &self.container {
            Container::Zip { zip, .. } => zip.get_ref().as_ref().len() as u64,
            Container::Folder | Container::ClassFile => self.listing.usage.bytes,
        }
    }

    /// The script in front of a jar that makes it a command. Most jars have none.
    pub fn launcher(&self) -> &[u8] {
        match &self.container {
            Container::Zip { zip, launcher_size } => &zip.get_ref().as_ref()[..*launcher_size],
            Container::Folder | Container::ClassFile => &[],
        }
    }

    /// Each entry once: a jar's in its own order, a folder's sorted by name.
    pub fn entries(&self) -> &[Entry] {
        &self.listing.entries
    }

    /// The entry with this name.
    pub fn entry(&self, name: &str) -> Option<&Entry> {
        self.listing.position(name).map(|position| &self.listing.entries[position])
    }

    /// The parsed `META-INF/MANIFEST.MF`, if there is one.
    pub fn manifest(&self) -> Result<Option<Manifest>, ArchiveError> {
        let mut entries = self.entries().iter();
        let Some(entry) = entries.find(|entry| entry.name.eq_ignore_ascii_case(Manifest::PATH)) else {
            return Ok(None);
        };
        Manifest::parse(&self.read(entry)?).map(Some).map_err(|problem| problem.in_entry(&self.path, &entry.name))
    }

    /// Unpacks an entry of this archive and checks its checksum.
    pub fn read(&self, entry: &Entry) -> Result<Vec<u8>, ArchiveError> {
        self.content(entry).map(Content::into_owned)
    }

    /// The same for an entry of any size: a stored one is not copied, and a large one is not put on the heap.
    pub fn content(&self, entry: &Entry) -> Result<Content<'_>, ArchiveError> {
        let bytes = match (&self.container, &entry.zipped) {
            _ if entry.is_directory() => Ok(Content::default()),
            (Container::Zip { zip, .. }, Some(zipped)) => unpack(zip, zipped),
            (Container::ClassFile, _) => Content::read(&self.path).map_err(Problem::Read),
            _ => Content::read(&self.path.join(&*entry.name)).map_err(Problem::Read),
        };
        bytes.map_err(|problem| problem.in_entry(&self.path, &entry.name))
    }

    /// The entry's deflate stream, if that is how it is kept.
    pub(crate) fn deflated(&self, entry: &Entry) -> Option<&[u8]> {
        let (Container::Zip { zip, .. }, Some(zipped)) = (&self.container, &entry.zipped) else { return None };
        (zipped.method == CompressionMethod::DEFLATE).then_some(zip.get_entry(zipped.wayfinder).ok()?.data())
    }
}

impl fmt::Debug for Archive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Archive").field(&self.path).finish()
    }
}

/// How much of the limits an archive takes.
#[derive(Clone, Copy, Default)]
pub(crate) struct Usage {
    entries: usize,
    bytes: u64,
}

impl Usage {
    pub(crate) fn add(&mut self, more: Self, path: &Path) -> Result<(), ArchiveError> {
        *self = Self { entries: self.entries + more.entries, bytes: self.bytes + more.bytes };
        let is_too_large = self.entries > MAX_ENTRIES || self.bytes > MAX_TOTAL_SIZE;
        if is_too_large { Err(Problem::ArchiveTooLarge.in_file(path)) } else { Ok(()) }
    }
}

/// Entries in order and by name, within the limits.
#[derive(Clone, Default)]
struct Listing {
    entries: Vec<Entry>,
    positions: HashTable<usize>,
    usage: Usage,
}

impl Listing {
    fn position(&self, name: &str) -> Option<usize> {
        self.positions.find(FxBuildHasher.hash_one(name), |&position| *self.entries[position].name == *name).copied()
    }

    fn add(&mut self, path: &Path, entry: Entry) -> Result<(), ArchiveError> {
        if entry.size > MAX_ENTRY_SIZE {
            return Err(Problem::EntryTooLarge.in_entry(path, &entry.name));
        }
        Usage { entries: 1, bytes: entry.size }.add(self.usage, path)?;
        self.insert(entry);
        Ok(())
    }

    fn insert(&mut self, entry: Entry) {
        self.usage = Usage { entries: self.usage.entries + 1, bytes: self.usage.bytes + entry.size };
        if let Some(position) = self.position(&entry.name) {
            // Of two entries with one name, the JVM sees the last.
            self.entries[position] = entry;
        } else {
            self.entries.push(entry);
            let hash = |&position: &usize| FxBuildHasher.hash_one(self.entries[position].name());
            let position = self.entries.len() - 1;
            self.positions.insert_unique(hash(&position), position, hash);
        }
    }
}

pub(crate) fn map_file(path: &Path) -> Result<Bytes, ArchiveError> {
    Content::map(path).map_err(|error| Problem::Read(error).in_file(path))
}

fn list_zip(path: &Path, bytes: Bytes, listing: &mut Listing) -> Result<Container, ArchiveError> {
    let damaged = |error| Problem::malformed(format!("not a jar, or a damaged one ({error})")).in_file(path);
    let zip = ZipArchive::from_slice(bytes).map_err(damaged)?;
    let is_jmod = zip.get_ref().as_ref().starts_with(JMOD_MAGIC);
    let mut first_offset = zip.directory_offset();
    for record in zip.entries() {
        let record = record.map_err(damaged)?;
        let name = record.file_path().as_bytes();
        let name = str::from_utf8(name).map_err(|_| not_utf8(path, &String::from_utf8_lossy(name)))?;
        if record.flags().is_encrypted() {
            return Err(Problem::Unsupported("encryption".into()).in_entry(path, name));
        }
        first_offset = first_offset.min(record.local_header_offset());
        let Some(name) = (if is_jmod { name.strip_prefix(JMOD_CLASSES) } else { Some(name) }) else { continue };
        let modified = record.last_modified_dos();
        let zipped = Zipped {
            wayfinder: record.wayfinder(),
            method: record.compression_method(),
            crc: record.crc32(),
            date: u32::from(modified.packed_date()) << 16 | u32::from(modified.packed_time()),
            comment: record.comment().as_bytes().into(),
        };
        listing.add(path, Entry { name: name.into(), size: record.uncompressed_size_hint(), zipped: Some(zipped) })?;
    }
    let launcher_size = if is_jmod { 0 } else { zip.get_ref().as_ref().len().min(first_offset as usize) };
    Ok(Container::Zip { zip: Arc::new(zip), launcher_size })
}

fn list_folder(path: &Path, listing: &mut Listing) -> Result<(), ArchiveError> {
    let unreadable = |error: walkdir::Error| {
        let place = error.path().unwrap_or(path).to_owned();
        let cause = error.into_io_error().unwrap_or_else(|| io::Error::other("symbolic links form a loop"));
        Problem::Read(cause).in_file(&place)
    };
    for file in WalkDir::new(path).min_depth(1).follow_links(true).sort_by_file_name() {
        let file = file.map_err(unreadable)?;
        let relative = file.path().strip_prefix(path).unwrap_or(file.path());
        let name = relative.to_str().ok_or_else(|| not_utf8(path, &relative.to_string_lossy()))?;
        let name = name.replace(std::path::MAIN_SEPARATOR, "/");
        if file.file_type().is_dir() {
            listing.add(path, Entry { name: (name + "/").into(), size: 0, zipped: None })?;
        } else if file.file_type().is_file() {
            let size = file.metadata().map_err(unreadable)?.len();
            listing.add(path, Entry { name: name.into(), size, zipped: None })?;
        }
    }
    Ok(())
}

fn not_utf8(path: &Path, name: &str) -> ArchiveError {
    Problem::malformed("the name is not UTF-8").in_entry(path, name)
}

fn unpack<'a>(zip: &'a ZipSliceArchive<Bytes>, zipped: &Zipped) -> Result<Content<'a>, Problem> {
    let damaged = |how: &dyn fmt::Display| Problem::malformed(format!("damaged ({how})"));
    let packed = zip.get_entry(zipped.wayfinder).map_err(|error| damaged(&error))?.data();
    let size = zipped.wayfinder.uncompressed_size_hint() as usize;
    let bytes = match zipped.method {
        CompressionMethod::STORE => packed.into(),
        CompressionMethod::DEFLATE => inflate(packed, size).map_err(|_| damaged(&"it does not inflate"))?,
        method => return Err(Problem::Unsupported(format!("compression method {method}"))),
    };
    if bytes.len() != size || libdeflater::crc32(&bytes) != zipped.crc {
        return Err(damaged(&"wrong checksum"));
    }
    Ok(bytes)
}

pub(crate) fn inflate(packed: &[u8], size: usize) -> Result<Content<'static>, DecompressionError> {
    Content::filled(size, |room| DECOMPRESSOR.with_borrow_mut(|inflater| inflater.deflate_decompress(packed, room)))
}
