//! Restores the classes in the first line of an exception.
//!
//! A new name in the root package is as short as a word, so it counts only where the JVM or the JDK prints a class. A
//! qualified name counts wherever it stands.

use super::Retracer;
use crate::ClassMapping;

/// What stands before the class of an exception, unless that starts the line.
const EXCEPTION_LEADS: [&str; 3] = ["Caused by: ", "Suppressed: ", "[CIRCULAR REFERENCE: "];
/// The ends of the exceptions whose message starts with a class.
const NAMING_EXCEPTIONS: [&str; 8] = [
    "ArrayStoreException: ",
    "ClassNotFoundException: ",
    "InstantiationError: ",
    "InstantiationException: ",
    "InvalidClassException: ",
    "NoClassDefFoundError: ",
    "NoSuchMethodException: ",
    "NotSerializableException: ",
];
const WORDS_BEFORE_A_CLASS: [&str; 5] = ["class ", "Class ", "interface ", "enum constant ", "Exception "];
/// A failed cast goes on to say where its classes are.
const WORDS_AFTER_A_CLASS: [&str; 3] = [" is in ", " are in ", " and "];

impl Retracer<'_> {
    /// `None` if the line starts no exception.
    pub(super) fn exception_line(&self, line: &str, precedes_frame: bool) -> Option<String> {
        let after = |lead: &str| line.find(lead).map(|at| at + lead.len());
        let after_thread = after("Exception in thread \"").and_then(|at| Some(at + line[at..].find("\" ")? + 2));
        let after_lead = after_thread.or_else(|| EXCEPTION_LEADS.into_iter().find_map(after));
        let start = after_lead.or(precedes_frame.then(|| line.len() - line.trim_start().len()))?;

        let is_part = |char: char| char.is_alphanumeric() || "_$./".contains(char);
        let (mut restored, mut at) = (line[..start].to_owned(), start);
        let mut place = Place { is_exception: true, is_quoted: false, is_about_a_cast: false };
        while let Some(gap) = line[at..].find(is_part) {
            let between = &line[at..at + gap];
            place.is_exception &= at + gap == start || between == ": ";
            place.is_quoted ^= between.matches(['"', '\'']).count() % 2 == 1;
            let rest = &line[at + gap..];
            let run = &rest[..rest.find(|char| !is_part(char)).unwrap_or(rest.len())];
            let word = run.trim_end_matches('.');
            let (before, after) = (&line[start..at + gap], &rest[word.len()..]);
            let original = self.word(before, word, after, place);
            // The message of a wrapping exception is its cause's class and message.
            place.is_exception &= original.is_some() || word.contains('.');
            place.is_about_a_cast |= word == "cast";
            restored.extend([between, original.as_deref().unwrap_or(word), &run[word.len()..]]);
            at += gap + run.len();
        }
        Some(restored + &line[at..])
    }

    fn word(&self, before: &str, word: &str, after: &str, place: Place) -> Option<String> {
        let follows = |ends: &[&str]| ends.iter().any(|end| before.ends_with(end));
        let is_announced = follows(&WORDS_BEFORE_A_CLASS) || follows(&NAMING_EXCEPTIONS);
        // A quotation is a signature, as in `"a.b(c, d)"` and `'c a.b(d)'`, or else the program's own text.
        let is_in_signature = place.is_quoted && after.split(['"', '\'']).next().is_some_and(|it| it.contains(')'));
        let is_class = is_announced
            || word.contains(['.', '/'])
            || (place.is_exception && (before.is_empty() && !after.starts_with(' ') || after.starts_with(':')))
            || is_in_signature
            || after.strip_prefix('@').is_some_and(|hash| hash.starts_with(|it: char| it.is_ascii_hexdigit()))
            || (place.is_about_a_cast && WORDS_AFTER_A_CLASS.iter().any(|start| after.starts_with(start)));
        if let Some(class) = self.class(word).filter(|_| is_class && !(after.starts_with('(') && word.contains('.'))) {
            return Some(class);
        }
        if let Some(element) = word.strip_prefix('L').filter(|_| before.ends_with('[') && after.starts_with(';')) {
            return Some(format!("L{}", self.class(element)?));
        }
        let (holder, member) = word.rsplit_once('.')?;
        let is_member = is_announced || place.is_quoted || after.starts_with('(') || holder.contains('.');
        let class = self.by_name.get(holder).filter(|_| is_member)?;
        Some(format!("{}.{}", class.original, only_member(class, member, after.starts_with('(')).unwrap_or(member)))
    }

    /// In the same form, with dots or with slashes.
    fn class(&self, name: &str) -> Option<String> {
        let original = &self.by_name.get(&*name.replace('/', "."))?.original;
        Some(if name.contains('/') { original.replace('.', "/") } else { original.clone() })
    }
}

/// What the line has said before a word.
#[derive(Clone, Copy)]
struct Place {
    /// Nothing but the classes of exceptions.
    is_exception: bool,
    is_quoted: bool,
    is_about_a_cast: bool,
}

/// The original name of a member, unless several have its new one.
fn only_member<'a>(class: &'a ClassMapping, name: &str, is_method: bool) -> Option<&'a str> {
    let declared = class.stacks().filter_map(<[_]>::last);
    let mut originals =
        declared.filter(|it| it.name == name && it.params.is_some() == is_method).map(|it| &*it.original);
    originals.next().filter(|&first| originals.all(|other| other == first))
}
