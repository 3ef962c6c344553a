use jarpress_archive::Archive;
use jarpress_testkit::TempDir;

use crate::{content, files, open_bytes};

#[test]
fn a_jar_reads_the_same_behind_a_launcher() {
    let (folder, files) = (TempDir::new().unwrap(), files(&[("a/é.txt", "one"), ("empty", "")]));
    for launcher in [&b""[..], b"#!/bin/sh\nexec java -jar \"$0\"\n"] {
        let jar =
            open_bytes(&folder, &format!("{}.jar", launcher.len()), &[launcher, &files.to_jar()].concat()).unwrap();
        assert_eq!((jar.launcher(), content(&jar)), (launcher, files.clone()));
    }
}

#[test]
fn a_folder_is_listed_in_sorted_order() {
    let folder = TempDir::new().unwrap();
    files(&[("z", "1"), ("a/b/C.class", "2"), ("m", "3")]).write_folder(folder.path());
    let archive = Archive::open(folder.path()).unwrap();
    let names: Vec<_> = archive.entries().iter().map(|entry| entry.name()).collect();
    assert_eq!(names, ["a/", "a/b/", "a/b/C.class", "m", "z"]);
    assert_eq!(content(&Archive::open(&folder.path().join("a/b/C.class")).unwrap()), files(&[("C.class", "2")]));
}

#[test]
fn errors_name_the_file_and_the_entry() {
    let folder = TempDir::new().unwrap();
    assert!(open_bytes(&folder, "empty.jar", b"").unwrap_err().to_string().contains("empty.jar: not a jar"));

    let mut bytes = files(&[("a.txt", "some text")]).to_jar();
    let header = bytes.windows(4).position(|window| window == b"PK\x01\x02").unwrap();
    bytes[header + 16] ^= 1;
    let jar = open_bytes(&folder, "crc.jar", &bytes).unwrap();
    assert!(jar.read(&jar.entries()[0]).unwrap_err().to_string().ends_with("crc.jar!/a.txt: damaged (wrong checksum)"));

    bytes[header + 27] = 0x7f;
    let error = open_bytes(&folder, "huge.jar", &bytes).unwrap_err().to_string();
    assert!(error.ends_with("huge.jar!/a.txt: larger than the limit of 1 GiB for one entry"), "{error}");
}

#[test]
fn no_damaged_byte_changes_a_content_unnoticed() {
    let (folder, text) = (TempDir::new().unwrap(), "text ".repeat(20));
    let bytes = files(&[("a", &text), ("b", &text)]).to_jar();
    for position in 0..bytes.len() {
        assert!(open_bytes(&folder, "cut.jar", &bytes[..position]).is_err());
        let mut damaged = bytes.clone();
        damaged[position] ^= 0x11;
        let Ok(jar) = open_bytes(&folder, "damaged.jar", &damaged) else { continue };
        assert!(jar.entries().iter().flat_map(|entry| jar.read(entry)).all(|read| read == text.as_bytes()));
    }
}
