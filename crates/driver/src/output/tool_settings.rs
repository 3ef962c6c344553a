//! Makes the settings that a jar ships for build tools follow what was relocated: keep rules, and those of native-image.

use jarpress_program::Program;
use jarpress_renamer::Relocated;
use rustc_hash::FxHashMap;

const FOLDERS: [&str; 3] = ["META-INF/proguard/", "META-INF/com.android.tools/", "META-INF/native-image/"];

pub(crate) fn is_at(path: &str) -> bool {
    FOLDERS.iter().any(|folder| path.starts_with(folder))
}

/// The new name for each old one of a class, a package or a resource.
pub(crate) struct NewNames(FxHashMap<Vec<u8>, String>);

impl NewNames {
    pub(crate) fn of(program: &Program, relocated: &Relocated) -> Self {
        let mut names = FxHashMap::default();
        for (old, new) in &relocated.packages {
            // `a.**` also stands for the packages below `a`, which need have no classes itself.
            let mut pair = Some((old.as_str(), new.as_str()));
            while let Some((old, new)) = pair {
                names.entry(old.into()).or_insert_with(|| new.to_owned());
                let above = old.rsplit_once('.').zip(new.rsplit_once('.')).filter(|(old, new)| old.1 == new.1);
                pair = above.map(|(old, new)| (old.0, new.0));
            }
        }
        let classes = || program.classes().iter().map(|&class| &program[class]);
        let has_left = |old: &str| old.rsplit_once('.').is_some_and(|it| relocated.packages.contains_key(it.0));
        for class in classes().filter(|class| !has_left(&class.original().to_string())) {
            let old = class.original().to_string();
            old.match_indices('.').for_each(|(dot, _)| _ = names.remove(&old.as_bytes()[..dot]));
        }
        for class in classes().filter(|class| has_left(&class.original().to_string())) {
            names.insert(class.original().to_string().into(), class.ty().to_string());
        }
        let files = relocated.resources.iter().filter(|(_, moved)| !moved.is_copied);
        names.extend(files.map(|(old, moved)| (old.as_str().into(), moved.path.clone())));
        Self(names)
    }

    /// `text` with the new names. A class that is gone, or a pattern, follows its package.
    pub(crate) fn respell(&self, text: &[u8]) -> Vec<u8> {
        let is_in_name = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.' | b'/' | 0x80..);
        let mut respelled = Vec::new();
        for word in text.chunk_by(|&a, &b| is_in_name(a) == is_in_name(b)) {
            // `\Q` quotes a path in a regular expression.
            let start = usize::from(respelled.ends_with(b"\\") && word.starts_with(b"Q"));
            // A word without a dot or a slash may be a keyword, or the name of a member.
            let whole = word.iter().any(|byte| b"./".contains(byte)).then_some(word.len());
            let mut ends = whole.into_iter().chain((start..word.len()).rev().filter(|&end| word[end] == b'.'));
            match ends.find_map(|end| Some((self.0.get(&word[start..end])?, end))) {
                Some((new, end)) => respelled.extend([&word[..start], new.as_bytes(), &word[end..]].concat()),
                None => respelled.extend(word),
            }
        }
        respelled
    }
}
