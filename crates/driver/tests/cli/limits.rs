//! Inputs that are too large, or that reach for what is not theirs.

use jarpress_archive::{JarEntry, write_jar};
use jarpress_testkit::Files;

use crate::failures::assert_fails;
use crate::{Project, assert_contains, hello};

/// A jar whose directory says that each of so many entries unpacks to `size` bytes.
fn boasting(count: usize, size: u32) -> Vec<u8> {
    let mut jar = (0..count).fold(Files::default(), |files, name| files.with(&name.to_string(), "")).to_jar();
    for header in 0..jar.len() {
        if jar[header..].starts_with(b"PK\x01\x02") {
            jar[header + 24..][..4].copy_from_slice(&size.to_le_bytes());
        }
    }
    jar
}

#[test]
fn sizes_are_refused_before_anything_is_unpacked() {
    let project = |jar| Project::new(&hello()).with("big.jar", jar);
    assert_fails(project(boasting(1, 3 << 30)), "big.jar -o out.jar", "big.jar!/0: larger than the limit of 1 GiB");
    assert_fails(project(boasting(17, 1 << 30)), "big.jar -o out.jar", "big.jar: larger than the limit");
    let half = boasting(9, 1 << 30);
    let halves = Files::default().with("BOOT-INF/lib/a.jar", &half).with("BOOT-INF/lib/b.jar", &half);
    assert_fails(project(halves.to_jar()), "big.jar -o out.jar", "big.jar: larger than the limit");
}

#[test]
fn a_jar_in_a_nested_jar_is_a_resource() {
    let inner = hello().with("BOOT-INF/lib/deep.jar", "never opened");
    let outer = Files::default().with("BOOT-INF/lib/a.jar", inner.to_jar());
    let project = Project::new(&outer.with("META-INF/MANIFEST.MF", "Start-Class: Main\n"));
    project.press("app.jar -o out.jar");
    let nested = project.output()["BOOT-INF/lib/a.jar"].clone();
    assert_eq!(project.with("a.jar", nested).jar("a.jar")["BOOT-INF/lib/deep.jar"], b"never opened");
}

#[test]
fn includes_have_a_depth() {
    let project = Project::new(&hello()).with("app.pro", "-include app.pro");
    assert_fails(project, "app.jar -o out.jar --rules app.pro", "nest over 32 deep");
}

#[test]
fn no_entry_leads_outside_an_output_folder() {
    let project = Project::new(&hello());
    for name in ["../outside", "a/../../outside", project.path("outside").to_str().unwrap()] {
        write_jar(&project.path("other.jar"), b"", &[JarEntry::store(name, b"")]).unwrap();
        let mut options = jarpress_driver::Options::new(["app.jar", "other.jar"].map(|it| project.path(it)), "");
        (options.output, options.unpack) = (project.path("out/"), true);
        options.libraries.push(jarpress_testkit::Jdk::get(17).home().into());
        assert_contains(
            &jarpress_driver::run(&options, drop).unwrap_err().to_string(),
            "would lead outside the folder",
        );
        assert!(!project.path("outside").exists() && !project.path("out").exists());
    }
}

#[test]
fn no_class_name_leads_outside_a_dump_folder() {
    // A name may start with what is a root or a drive elsewhere. Dots and an empty first part are no class names.
    let mut class = hello()["Unused.class"].clone();
    let name = class.windows(8).position(|window| window == b"\0\x06Unused").unwrap();
    class[name + 2..][..6].copy_from_slice(b"C:\\a/b");
    let project = Project::new(&hello().with("C:\\a/b.class", class)).with("app.pro", "-dontshrink");
    project.press("app.jar -o out.jar --rules app.pro --trace <init> --dump-dir dumps");
    assert!(Files::read_folder(&project.path("dumps")).keys().any(|name| name.starts_with("C__a.b_")));
}

#[test]
fn rules_in_a_jar_touch_no_files() {
    let reading = ["include", "injars", "libraryjars", "applymapping", "obfuscationdictionary", "basedirectory"];
    let writing = ["outjars", "printmapping", "printseeds", "printusage", "printconfiguration", "dump"];
    let rules: String = reading.iter().chain(&writing).map(|option| format!("-{option} victim\n")).collect();
    let project = Project::new(&hello().with("META-INF/proguard/a.pro", rules + "@victim\n")).with("victim", "\0 no");
    let messages = project.press("app.jar -o out.jar --rename -v");
    assert_eq!(messages.matches("rules inside a jar may not use it").count(), 12, "{messages}");
    assert_eq!(project.read("victim"), b"\0 no");
}

/// The cap is below the size of the resource, so one copy on the heap would abort the run.
#[test]
#[cfg(target_os = "linux")]
fn a_large_resource_stays_off_the_heap() {
    const SIZE: u64 = 160 << 20;
    let project = Project::new(&hello()).with("data/big.bin", "");
    std::fs::File::create(project.path("data/big.bin")).unwrap().set_len(SIZE).unwrap();
    let script = r#"ulimit -d 150000; exec "$0" app.jar data -o out.jar --threads 2 --relocate a=b --lib "$1""#;
    let mut limited = std::process::Command::new("sh");
    limited.args(["-c", script, env!("CARGO_BIN_EXE_jarpress")]).arg(jarpress_testkit::Jdk::get(17).home());
    crate::messages_of(limited.current_dir(project.path("")), 0);
    let output = jarpress_archive::Archive::open(&project.path("out.jar")).unwrap();
    assert_eq!(output.entry("big.bin").unwrap().size(), SIZE);
}
