//! Checks reading and writing against the JDK's own tools and an independent zip library.

mod class_path;
mod reading;
mod resources;
mod writing;

use jarpress_archive::Archive;
use jarpress_testkit::{Files, TempDir};

const HELLO: &str = r#"class Main { public static void main(String[] args) { System.out.print("hi"); } }"#;

fn open_bytes(folder: &TempDir, name: &str, bytes: &[u8]) -> Result<Archive, jarpress_archive::ArchiveError> {
    let path = folder.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    Archive::open(&path)
}

fn files(pairs: &[(&str, &str)]) -> Files {
    pairs.iter().fold(Files::default(), |files, (name, text)| files.with(name, text))
}

fn content(archive: &Archive) -> Files {
    archive
        .entries()
        .iter()
        .fold(Files::default(), |files, entry| files.with(entry.name(), archive.read(entry).unwrap()))
}
