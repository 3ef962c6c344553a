//! `-adaptresourcefilenames` and `-adaptresourcefilecontents`.

use jarpress_names::Type;
use jarpress_program::Program;
use jarpress_rules::Configuration;
use rustc_hash::FxHashMap;

/// Makes resources follow the classes of a program that has been renamed.
#[derive(Debug)]
pub struct ResourceAdapter<'a> {
    rules: &'a Configuration,
    /// By the internal name in the input.
    classes: FxHashMap<&'static [u8], Type>,
}

/// The beginnings of a path that may be a class's name, the longest first: `a/B_de` and `a/B` for `a/B_de.txt`.
pub(crate) fn stems(path: &str) -> impl Iterator<Item = &str> {
    let file = path.rfind('/').map_or(0, |slash| slash + 1);
    path[file..].rmatch_indices(['.', '_', '-']).map(move |(end, _)| &path[..file + end])
}

impl<'a> ResourceAdapter<'a> {
    /// An adapter for the resources that the options of `rules` name.
    pub fn new(program: &Program, rules: &'a Configuration) -> Self {
        let classes = program.classes().iter().map(|&class| &program[class]).filter(|it| it.ty() != it.original());
        Self { rules, classes: classes.map(|class| (class.original().internal_name(), class.ty())).collect() }
    }

    /// The new path of a resource that is named after a class. Other resources stay, as do the classes that may look
    /// for them.
    pub fn path(&self, path: &str) -> Option<String> {
        let mut stems = stems(path).filter(|_| self.rules.renaming.adapt_resource_names.matches(path));
        let (stem, class) = stems.find_map(|stem| Some((stem, self.classes.get(stem.as_bytes())?)))?;
        Some(class.to_string().replace('.', "/") + &path[stem.len()..])
    }

    /// Whether the class names in a resource are to follow.
    pub fn adapts_content(&self, path: &str) -> bool {
        self.rules.renaming.adapt_resource_contents.matches(path)
    }

    /// `bytes` with each class name replaced, whether it is written with dots or with slashes. All else is copied, so
    /// any encoding that extends ASCII will do.
    pub fn content(&self, bytes: &[u8]) -> Vec<u8> {
        let is_in_name = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.' | b'/' | 0x80..);
        let (mark, text) = bytes.split_at(if bytes.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 });
        let mut adapted = mark.to_vec();
        for word in text.chunk_by(|&a, &b| is_in_name(a) == is_in_name(b)) {
            // A name may follow the slash of a closing tag, and be followed by a member or a full stop.
            let (lead, word) = word.split_at(word.iter().take_while(|&&byte| byte == b'/').count());
            let ends = (0..=word.len()).rev().filter(|&end| matches!(word.get(end), None | Some(b'.' | b'/')));
            let found = ends.take(Self::MAX_SUFFIXES).find_map(|end| Some((self.spell(&word[..end])?, end)));
            let (name, end) = found.unwrap_or_default();
            adapted.extend([lead, name, &word[end..]].into_iter().flatten());
        }
        adapted
    }

    /// How many parts may follow a class's name in a word. It keeps the work linear.
    const MAX_SUFFIXES: usize = 8;

    fn spell(&self, name: &[u8]) -> Option<&'static [u8]> {
        if name.contains(&b'/') {
            return Some(self.classes.get(name)?.internal_name());
        }
        let internal: Vec<u8> = name.iter().map(|&byte| if byte == b'.' { b'/' } else { byte }).collect();
        Some(self.classes.get(&internal[..])?.binary_name().as_bytes())
    }
}
