//! What there is beside a program's classes.

use rustc_hash::FxHashSet;

use crate::text::{Word, Words, unescaped};

const PIECE: usize = 1 << 22;
/// The first bytes of ELF, PE and Mach-O files. A universal Mach-O file starts like a class file, and holds one of these.
const NATIVE_MAGIC: [&[u8]; 6] =
    [b"\x7fELF", b"MZ", b"\xfe\xed\xfa\xce", b"\xfe\xed\xfa\xcf", b"\xce\xfa\xed\xfe", b"\xcf\xfa\xed\xfe"];

/// The program's resources, and what may be assumed about how it runs. By default there are no resources.
#[derive(Clone, Default, Debug)]
#[non_exhaustive]
pub struct Environment {
    /// Whether the pins cover all reflection but that on constants, as ProGuard and R8 assume of their rules.
    pub trusts_rules: bool,
    /// Whether the program runs in a container that is not among its libraries, as a war does.
    pub is_hosted: bool,
    /// Whether the program is a library whatever its pins suggest, so that code which we do not see uses it.
    pub has_api: bool,
    /// Whether a manifest names a class for the JVM to start, so that the program need not be a plugin.
    pub has_main_class: bool,
    pub(crate) words: Words,
    pub(crate) native_words: Words,
    folders: FxHashSet<Word>,
}

impl Environment {
    /// Adds a file that the program or its host may read. Any name in it may reach reflection.
    pub fn add_resource(&mut self, path: &str, bytes: &[u8]) {
        self.add_path(path);
        self.words.read(bytes, drop);
        // A huge text is unescaped in pieces, which overlap by more than the length of any name.
        let pieces =
            (0..bytes.len()).step_by(PIECE).map(|start| &bytes[start..bytes.len().min(start + PIECE + PIECE / 64)]);
        if !bytes.contains(&0) {
            pieces.filter_map(unescaped).for_each(|text| self.words.read(&text, drop));
        }
        let is_universal =
            bytes.starts_with(b"\xca\xfe\xba\xbe\0\0\0") && bytes.get(7).is_some_and(|&count| count < 45);
        if is_universal || NATIVE_MAGIC.iter().any(|magic| bytes.starts_with(magic)) && bytes.contains(&0) {
            // JNI spells `a.B#run` as `Java_a_B_run`.
            let symbols =
                bytes.split(|&byte| byte == 0).filter(|it| it.starts_with(b"Java_") || it.starts_with(b"_Java_"));
            symbols
                .flat_map(|symbol| symbol.split(|&byte| byte == b'_'))
                .for_each(|it| self.native_words.read(it, drop));
            self.native_words.read(bytes, drop);
        }
    }

    /// Adds a file whose contents are of no interest.
    pub fn add_path(&mut self, path: &str) {
        let folders = path.match_indices('/').map(|(slash, _)| &path[..slash]).chain([""]);
        if !path.starts_with("META-INF/") && !path.ends_with('/') {
            self.folders.extend(folders.map(|folder| Word::alone(folder.as_bytes())));
        }
        // A file may be named after a class, as that of a service is.
        let name = path.strip_prefix("META-INF/").or_else(|| path.rsplit('/').next());
        name.into_iter().for_each(|name| self.words.read(name.as_bytes(), drop));
    }

    /// The files of both, so that several threads can each add some. The settings are those of `self`.
    pub fn merge(mut self, other: Self) -> Self {
        self.words.absorb(other.words);
        self.native_words.absorb(other.native_words);
        self.folders.extend(other.folders);
        self
    }

    pub(crate) fn has_resources_in(&self, package: &[u8]) -> bool {
        self.folders.contains(&Word::alone(package))
    }
}
