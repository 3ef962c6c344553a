use jarpress_archive::{Archive, Manifest, Resources};
use jarpress_testkit::TempDir;

use crate::{files, open_bytes};

fn jars(folder: &TempDir, contents: &[&[(&str, &str)]]) -> Vec<Archive> {
    let open = |(number, pairs): (usize, &&[_])| open_bytes(folder, &format!("{number}.jar"), &files(pairs).to_jar());
    contents.iter().enumerate().map(open).map(Result::unwrap).collect()
}

fn texts(resources: &Resources<'_>) -> Vec<String> {
    resources.iter().map(|file| format!("{}={}", file.name(), str::from_utf8(&file.read().unwrap()).unwrap())).collect()
}

#[test]
fn the_first_wins_but_services_and_licences_are_joined() {
    let folder = TempDir::new().unwrap();
    let first = [("META-INF/LICENSE.txt", "MIT"), ("META-INF/services/S", "A # no line break"), ("data", "1")];
    let second = [("META-INF/LICENSE.txt", "BSD"), ("META-INF/services/S", "B\nA"), ("data", "2")];
    let inputs = jars(&folder, &[&first, &second, &second[..1]]);
    let resources = Resources::merge(&Vec::from_iter(&inputs), |_, _| true).unwrap();
    assert_eq!([&texts(&resources)[0], &texts(&resources)[2]], ["META-INF/LICENSE.txt=MIT\nBSD\n", "data=1"]);
    assert_eq!(resources.services().unwrap()[0].providers, ["A", "B"]);
    assert_eq!(resources.shadowed().iter().map(|lost| lost.name()).collect::<Vec<_>>(), ["data"]);
}

#[test]
fn signatures_go_and_the_runnable_manifest_stays() {
    let folder = TempDir::new().unwrap();
    let library = [(Manifest::PATH, "Multi-Release: true\n"), ("META-INF/INDEX.LIST", ""), ("META-INF/a/key.RSA", "k")];
    let app =
        [(Manifest::PATH, "Main-Class: M\n\nName: M\nSHA-Digest: x\n"), ("META-INF/A.SF", ""), ("META-INF/a.ec", "")];
    let inputs = jars(&folder, &[&library, &app]);
    let resources = Resources::merge(&Vec::from_iter(&inputs), |_, _| true).unwrap();
    assert_eq!(texts(&resources), ["META-INF/a/key.RSA=k"]);
    assert_eq!(resources.manifest().unwrap().to_bytes(), b"Main-Class: M\r\nMulti-Release: true\r\n\r\n");
}

#[test]
fn a_version_that_the_jvm_passes_over_does_not_win_in_the_merged_jar() {
    let folder = TempDir::new().unwrap();
    let versioned = (Manifest::PATH, "Multi-Release: true\n");
    let plain = [("a", "1"), ("META-INF/versions/9/a", "ignored"), ("META-INF/versions/9/alone", "1")];
    let first = [versioned, ("b", "2"), ("META-INF/versions/11/b", "2"), ("META-INF/versions/11/c", "2")];
    let second =
        [versioned, ("META-INF/versions/17/a", "3"), ("META-INF/versions/17/c", "3"), ("META-INF/versions/9/c", "3")];
    let inputs = jars(&folder, &[&plain, &first, &second]);
    let resources = Resources::merge(&Vec::from_iter(&inputs), |_, _| true).unwrap();
    let lost: Vec<&str> = resources.shadowed().iter().map(|lost| lost.name()).collect();
    assert_eq!(lost, ["META-INF/versions/9/a", "META-INF/versions/17/a", "META-INF/versions/17/c"]);
    assert_eq!(resources.iter().count(), 6);
}

#[test]
fn a_directory_goes_with_its_last_file() {
    let folder = TempDir::new().unwrap();
    let names = ["a/", "a/b/", "a/b/Live.class", "a/c/", "a/c/Dead.class", "empty/", "r/", "r/data"];
    let inputs = jars(&folder, &[&names.map(|name| (name, ""))]);
    let mut resources =
        Resources::merge(&Vec::from_iter(&inputs), |_, entry| !entry.name().ends_with(".class")).unwrap();
    resources.remove_emptied_directories(["a/b/Live.class"].into_iter());
    assert_eq!(texts(&resources), ["a/=", "a/b/=", "empty/=", "r/=", "r/data="]);
}
