use std::{fs, io};

use jarpress_archive::{Archive, JarEntry, Manifest, write_atomically, write_jar};
use jarpress_testkit::{Files, Jdk, TempDir, stdout_of};

use crate::{HELLO, content, files, open_bytes};

fn hello_entries(jdk: &Jdk) -> Vec<JarEntry<'static>> {
    let mut manifest = Manifest::default();
    manifest.set("Main-Class", "Main");
    let class = &jdk.compile(&[("Main.java", HELLO)])["Main.class"];
    vec![JarEntry::compress("Main.class", class), JarEntry::compress(Manifest::PATH, &manifest.to_bytes())]
}

#[test]
fn the_jvm_runs_and_streams_our_jar() {
    let (folder, jdk) = (TempDir::new().unwrap(), Jdk::get(17));
    let jar = folder.path().join("new/app.jar");
    let mut entries = hello_entries(&jdk);
    entries.extend([JarEntry::compress("a/", b""), JarEntry::compress("a/tiny", b"x")]);
    assert_eq!(write_jar(&jar, b"", &entries).unwrap(), fs::metadata(&jar).unwrap().len());
    assert_eq!(jdk.run_jar(&jar), "hi");
    // From standard input, `jar` reads the local headers and not the directory.
    let listing = jdk.tool("jar").arg("t").stdin(fs::File::open(&jar).unwrap()).output().unwrap().stdout;
    assert!(str::from_utf8(&listing).unwrap().lines().eq([Manifest::PATH, "Main.class", "a/", "a/tiny"]));
}

#[test]
fn many_entries_behind_a_launcher_use_zip64() {
    let (folder, jdk) = (TempDir::new().unwrap(), Jdk::get(17));
    let (jar, launcher) = (folder.path().join("app"), b"#!/bin/sh\necho launched; exit\n");
    let mut entries = hello_entries(&jdk);
    entries.extend((0..70_000).map(|number| JarEntry::store(number.to_string(), b"")));
    write_jar(&jar, launcher, &entries).unwrap();
    assert_eq!(jdk.run_jar(&jar), "hi");
    let archive = Archive::open(&jar).unwrap();
    assert_eq!((archive.entries().len(), archive.launcher()), (70_002, &launcher[..]));
    if cfg!(unix) {
        assert_eq!(
            stdout_of(std::process::Command::new("sh").args(["-c", "test -x $0 && sh $0"]).arg(jar)),
            "launched\n"
        );
    }
}

#[test]
fn copies_keep_their_content_and_only_a_nested_jar_stays_stored() {
    let (folder, text) = (TempDir::new().unwrap(), "text ".repeat(2000));
    let [stored, output] = ["stored.jar", "output.jar"].map(|name| folder.path().join(name));
    write_jar(&stored, b"", &["lib.jar", "big.txt"].map(|name| JarEntry::store(name, text.as_bytes()))).unwrap();
    let deflated = open_bytes(&folder, "deflated.jar", &files(&[("other.txt", &text)]).to_jar()).unwrap();
    let inputs = [Archive::open(&stored).unwrap(), deflated];
    let copies =
        inputs.iter().flat_map(|input| input.entries().iter().map(|entry| JarEntry::copy(input, entry).unwrap()));
    let size = write_jar(&output, b"", &copies.collect::<Vec<_>>()).unwrap();
    assert!((10_000..11_000).contains(&size), "{size}");
    assert_eq!(Files::read_jar(&output), files(&[("lib.jar", &text), ("big.txt", &text), ("other.txt", &text)]));
    assert_eq!(Files::read_jar(&output), content(&Archive::open(&output).unwrap()));
}

#[test]
fn a_failed_write_leaves_the_old_file_and_nothing_else() {
    let (folder, old) = (TempDir::new().unwrap(), files(&[("out.jar", "old")]));
    old.write_folder(folder.path());
    let fail = |out: &mut dyn io::Write| out.write_all(&[0; 1 << 20]).and(Err(io::Error::other("disk full")));
    let error = write_atomically(&folder.path().join("out.jar"), fail).unwrap_err();
    assert!(error.to_string().ends_with("out.jar: cannot write: disk full"));
    assert_eq!(Files::read_folder(folder.path()), old);
}
