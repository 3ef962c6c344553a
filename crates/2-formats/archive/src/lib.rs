//! Jars, folders, jmods and the JDK image; resources; deterministic output.
//!
//! [`Archive`] reads an input and [`ClassPath`] finds library classes by name. [`Resources`] merges what is not a
//! class, and [`write_jar`] writes [`JarEntry`]s, which any thread may compress. A [`Batch`] makes several files
//! appear together. Nothing here parses a class file.
//!
//! ```
//! use jarpress_archive::{Archive, JarEntry, write_jar};
//!
//! # let folder = tempfile::tempdir()?;
//! let path = folder.path().join("greeting.jar");
//! write_jar(&path, b"", &[JarEntry::compress("greeting.txt", b"hello")])?;
//!
//! let jar = Archive::open(&path)?;
//! assert_eq!(jar.entries()[0].name(), "greeting.txt");
//! assert_eq!(jar.read(&jar.entries()[0])?, b"hello");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod archive;
mod atomic;
mod class_path;
mod content;
mod error;
mod jimage;
mod manifest;
mod nesting;
mod resources;
mod services;
mod writer;

pub use archive::{Archive, Entry};
pub use atomic::{Batch, abandon_batches, write_atomically};
pub use class_path::{ClassPath, find_jdk, is_jdk_home};
pub use content::Content;
pub use error::{ArchiveError, MAX_ENTRIES, MAX_ENTRY_SIZE, MAX_TOTAL_SIZE, Problem};
pub use manifest::Manifest;
pub use nesting::{Layout, Part};
pub use resources::{Resource, Resources};
pub use services::ServiceFile;
pub use writer::{JarEntry, Timestamp, write_jar};
