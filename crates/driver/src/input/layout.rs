//! Where in a jar a class belongs.

use jarpress_archive::Archive;
use jarpress_names::Type;
use jarpress_program::Origin;

const VERSIONS: &str = "META-INF/versions/";

/// The entry that the JVM looks for.
pub(crate) fn entry_name(class: Type, release: Option<u16>) -> String {
    let name = class.to_string().replace('.', "/");
    match release {
        Some(release) => format!("{VERSIONS}{release}/{name}.class"),
        None => format!("{name}.class"),
    }
}

/// The release that an entry of a multi-release jar is for.
pub(crate) fn release_of(entry_name: &str) -> Option<u16> {
    entry_name.strip_prefix(VERSIONS)?.split_once('/')?.0.parse().ok()
}

/// An entry, as messages name it.
pub(crate) fn place_of_entry(input: &Archive, entry_name: &str) -> String {
    let path = input.path().display();
    if input.is_class_file() { path.to_string() } else { format!("{path}!/{entry_name}") }
}

/// A class's file, as messages name it. `class` is its name in the input.
pub(crate) fn place_of_class(inputs: &[Archive], class: Type, origin: Origin) -> String {
    place_of_entry(&inputs[origin.input as usize], &entry_name(class, origin.release))
}
