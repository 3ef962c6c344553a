//! The bytes of a file, which are on the heap only if they are few.

use std::fs::{self, File};
use std::io::{self, Read};
use std::ops::Deref;
use std::path::Path;

use memmap2::{Mmap, MmapMut};

/// More bytes than this are kept in a file, which the system pages in as they are read.
const MAX_ON_HEAP: u64 = 1 << 26;
/// The same for an input, which is better off in memory, where whatever happens to its file does not matter.
const MAX_INPUT_ON_HEAP: u64 = 1 << 27;

/// Bytes, wherever they are. It derefs to a slice.
#[derive(Debug)]
pub struct Content<'a>(Place<'a>);

#[derive(Debug)]
enum Place<'a> {
    Borrowed(&'a [u8]),
    Heap(Vec<u8>),
    Mapped(Mmap),
    /// A temporary file, and how much of it is filled.
    Spilled(MmapMut, usize),
}

impl Content<'_> {
    /// The bytes as a vector.
    pub fn into_owned(self) -> Vec<u8> {
        if let Place::Heap(bytes) = self.0 { bytes } else { self.to_vec() }
    }

    /// The same bytes, free of what they were borrowed from.
    pub fn detached(self) -> Content<'static> {
        match self.0 {
            Place::Borrowed(bytes) => Content::copied(bytes),
            Place::Heap(bytes) => Content(Place::Heap(bytes)),
            Place::Mapped(map) => Content(Place::Mapped(map)),
            Place::Spilled(map, length) => Content(Place::Spilled(map, length)),
        }
    }

    pub(crate) fn read(path: &Path) -> io::Result<Self> {
        if fs::metadata(path)?.len() > MAX_INPUT_ON_HEAP { Self::map(path) } else { fs::read(path).map(Self::from) }
    }

    pub(crate) fn map(path: &Path) -> io::Result<Self> {
        #[allow(unsafe_code)]
        // SAFETY: the bytes stay as they are unless another process rewrites the file in place during the run. A read
        // then fails its checksum, or raises SIGBUS, which the binary reports. Our own output replaces files by renaming.
        let map = unsafe { Mmap::map(&File::open(path)?) }?;
        Ok(Self(Place::Mapped(map)))
    }

    /// Has `fill` write up to `capacity` bytes and return their number.
    pub(crate) fn filled<E>(capacity: usize, fill: impl FnOnce(&mut [u8]) -> Result<usize, E>) -> Result<Self, E> {
        if let Some(Ok(mut map)) = (capacity as u64 > MAX_ON_HEAP).then(|| temporary(capacity as u64)) {
            let length = fill(&mut map)?;
            return Ok(Self(Place::Spilled(map, length)));
        }
        let mut bytes = vec![0; capacity];
        let length = fill(&mut bytes)?;
        // A copy gives back the rest, which shrinking need not.
        Ok(if length == capacity { bytes.into() } else { bytes[..length].to_vec().into() })
    }

    pub(crate) fn copied(bytes: &[u8]) -> Self {
        let Ok(copy) = Self::filled(bytes.len(), |room| {
            room.copy_from_slice(bytes);
            Ok::<usize, std::convert::Infallible>(bytes.len())
        });
        copy
    }
}

/// The zeros are written out, so that a full disk is an error here and not a signal later.
fn temporary(size: u64) -> io::Result<MmapMut> {
    let mut file = tempfile::tempfile()?;
    io::copy(&mut io::repeat(0).take(size), &mut io::BufWriter::with_capacity(1 << 20, &mut file))?;
    if file.metadata()?.len() < size {
        return Err(io::ErrorKind::StorageFull.into());
    }
    #[allow(unsafe_code)]
    // SAFETY: the file has no name, so nothing else can change it.
    unsafe {
        MmapMut::map_mut(&file)
    }
}

impl Deref for Content<'_> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match &self.0 {
            Place::Borrowed(bytes) => bytes,
            Place::Heap(bytes) => bytes,
            Place::Mapped(bytes) => bytes,
            Place::Spilled(bytes, length) => &bytes[..*length],
        }
    }
}

impl AsRef<[u8]> for Content<'_> {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl Default for Content<'_> {
    fn default() -> Self {
        Self(Place::Borrowed(&[]))
    }
}

impl From<Vec<u8>> for Content<'_> {
    fn from(bytes: Vec<u8>) -> Self {
        Self(Place::Heap(bytes))
    }
}

impl<'a> From<&'a [u8]> for Content<'a> {
    fn from(bytes: &'a [u8]) -> Self {
        Self(Place::Borrowed(bytes))
    }
}
