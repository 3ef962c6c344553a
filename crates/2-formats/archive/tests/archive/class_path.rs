use std::path::Path;

use jarpress_archive::ClassPath;
use jarpress_testkit::{Files, Jdk, TempDir, stdout_of};

use crate::files;

fn open(path: &Path) -> ClassPath {
    ClassPath::open(&[path.to_owned()]).unwrap()
}

/// Compares with what the JDK's own `jimage` tool extracts.
fn assert_image_is_read(jdk: &Jdk, home: &Path, pattern: &str) {
    let (folder, class_path) = (TempDir::new().unwrap(), open(home));
    let mut extract = jdk.tool("jimage");
    extract.args(["extract", "--include", pattern, "--dir"]).arg(folder.path());
    stdout_of(extract.arg(home.join("lib/modules")));
    let extracted = Files::read_folder(folder.path());
    assert!(extracted.len() > 50);
    for (path, bytes) in extracted.iter() {
        let name = path.split_once('/').unwrap().1.strip_suffix(".class").unwrap();
        assert!(class_path.find(name.as_bytes()).unwrap().as_deref() == Some(bytes), "{name}");
        assert_eq!(class_path.find(format!("{name}Absent").as_bytes()).unwrap(), None);
    }
    assert_eq!(class_path.find(b"Main").unwrap(), None);
}

#[test]
fn jdk_images_give_the_same_bytes_as_jimage() {
    for jdk in Jdk::VERSIONS.map(Jdk::get) {
        // `java/awt` is a folder in two modules.
        assert_image_is_read(&jdk, jdk.home(), r"regex:.*/java/(util|awt|sql)/.*[A-C]\w*\.class");
    }
}

#[test]
fn a_compressed_image_is_inflated() {
    let (folder, jdk) = (TempDir::new().unwrap(), Jdk::get(17));
    let home = folder.path().join("runtime");
    let options = ["--add-modules", "java.base", "--compress=2:filter=glob:/java.base/java/io/**", "--output"];
    stdout_of(jdk.tool("jlink").args(options).arg(&home));
    assert_image_is_read(&jdk, &home, r"regex:.*/java/io/.*\.class");
}

#[test]
fn jmods_and_rt_jar_are_jdks_too() {
    let jmods = open(&Jdk::get(17).home().join("jmods"));
    assert!(jmods.has_jdk());
    assert!(jmods.find(b"java/sql/Date").unwrap().unwrap().starts_with(b"\xca\xfe\xba\xbe"));

    let java8 = TempDir::new().unwrap();
    let jar = |class| files(&[(class, "bytes")]).to_jar();
    let home = Files::default().with("jre/lib/rt.jar", jar("java/lang/Object.class"));
    home.with("jre/lib/jce.jar", jar("javax/crypto/Mac.class")).write_folder(java8.path());
    assert!(open(java8.path()).has_jdk());
    assert_eq!(open(java8.path()).find(b"javax/crypto/Mac").unwrap().as_deref(), Some(&b"bytes"[..]));
}

#[test]
fn the_first_library_wins() {
    let folder = TempDir::new().unwrap();
    let jar = files(&[("a/B.class", "jar"), ("a/C.class", "jar")]).to_jar();
    files(&[("classes/a/B.class", "folder")]).with("lib.jar", jar).write_folder(folder.path());
    let class_path = ClassPath::open(&["classes", "lib.jar"].map(|name| folder.path().join(name))).unwrap();
    assert_eq!([b"a/B", b"a/C"].map(|name| class_path.find(name).unwrap().unwrap().to_vec()), [&b"folder"[..], b"jar"]);
    assert!(!class_path.has_jdk());
}

#[test]
fn a_class_is_of_the_jdk_by_where_it_comes_from() {
    let (folder, jdk) = (TempDir::new().unwrap(), Jdk::get(17));
    let jar = files(&[("javax/inject/Named.class", ""), ("com/sun/jna/Native.class", "")]).to_jar();
    Files::default().with("lib.jar", jar).write_folder(folder.path());
    for platform in [jdk.home().to_owned(), jdk.home().join("jmods"), jdk.home().join("jmods/java.xml.jmod")] {
        let class_path = ClassPath::open(&[folder.path().join("lib.jar"), platform]).unwrap();
        let names = ["org/w3c/dom/Node", "javax/inject/Named", "com/sun/jna/Native", "java/lang/Absent"];
        assert_eq!(names.map(|name| class_path.is_in_jdk(name.as_bytes())), [true, false, false, false]);
    }
}
