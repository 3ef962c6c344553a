//! The content of a jar or a folder, in memory.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufReader, Cursor, Read, Write};
use std::ops::{Deref, DerefMut};
use std::path::Path;

use walkdir::WalkDir;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

/// Bytes by entry name, such as `a/B.class`. It dereferences to the map.
#[derive(Clone, Default, PartialEq, Eq, Debug)]
pub struct Files(BTreeMap<String, Vec<u8>>);

impl Files {
    /// Every entry of a jar, directories too.
    pub fn read_jar(jar: &Path) -> Self {
        let mut zip = ZipArchive::new(BufReader::new(File::open(jar).unwrap())).unwrap();
        let count = zip.len();
        let read = |position| {
            let (mut entry, mut bytes) = (zip.by_index(position).unwrap(), Vec::new());
            entry.read_to_end(&mut bytes).unwrap();
            (String::from_utf8(entry.name_raw().to_vec()).unwrap(), bytes)
        };
        Self((0..count).map(read).collect())
    }

    /// Every file under a folder.
    pub fn read_folder(folder: &Path) -> Self {
        let files = WalkDir::new(folder).into_iter().map(Result::unwrap).filter(|file| file.file_type().is_file());
        let name = |path: &Path| path.strip_prefix(folder).unwrap().to_str().unwrap().replace('\\', "/");
        Self(files.map(|file| (name(file.path()), fs::read(file.path()).unwrap())).collect())
    }

    /// Adds or replaces a file.
    pub fn with(mut self, name: &str, content: impl AsRef<[u8]>) -> Self {
        self.insert(name.to_owned(), content.as_ref().to_vec());
        self
    }

    /// Adds a manifest that names the main class.
    pub fn with_main_class(self, class: &str) -> Self {
        self.with("META-INF/MANIFEST.MF", format!("Manifest-Version: 1.0\r\nMain-Class: {class}\r\n\r\n"))
    }

    /// Each class file, with its binary name, such as `a.B$C`.
    pub fn classes(&self) -> impl Iterator<Item = (String, &[u8])> {
        self.iter().filter_map(|(name, bytes)| Some((name.strip_suffix(".class")?.replace('/', "."), &bytes[..])))
    }

    /// Writes a jar with deflated entries.
    pub fn write_jar(&self, jar: &Path) {
        fs::write(jar, self.to_jar()).unwrap();
    }

    /// The bytes of a jar with deflated entries.
    pub fn to_jar(&self) -> Vec<u8> {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for (name, bytes) in self.iter() {
            zip.start_file(name, SimpleFileOptions::default()).unwrap();
            zip.write_all(bytes).unwrap();
        }
        zip.finish().unwrap().into_inner()
    }

    /// Writes each file under `folder`.
    pub fn write_folder(&self, folder: &Path) {
        for (name, bytes) in self.iter() {
            let path = folder.join(name);
            fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(&path, bytes)).unwrap();
        }
    }
}

impl Deref for Files {
    type Target = BTreeMap<String, Vec<u8>>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Files {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}
