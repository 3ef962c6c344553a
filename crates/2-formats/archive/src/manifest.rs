//! `META-INF/MANIFEST.MF`.

use rustc_hash::FxHashSet;

use crate::Problem;

/// The longest line, in bytes, without its line break.
const LINE_WIDTH: usize = 72;

/// Attributes that name a class which the JVM or a launcher starts.
const ENTRY_POINT_ATTRIBUTES: [&str; 5] =
    ["Main-Class", "Start-Class", "Premain-Class", "Agent-Class", "Launcher-Agent-Class"];

/// Names and values, in their order.
type Section = Vec<(String, String)>;

/// A jar's manifest. Attribute names are compared without regard to case.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Manifest {
    /// The main section, then one for each entry or package that has attributes of its own.
    sections: Vec<Section>,
}

impl Default for Manifest {
    fn default() -> Self {
        Self { sections: vec![vec![("Manifest-Version".into(), "1.0".into())]] }
    }
}

impl Manifest {
    /// The manifest's name in a jar.
    pub const PATH: &str = "META-INF/MANIFEST.MF";

    /// Parses a manifest with any kind of line break.
    pub fn parse(bytes: &[u8]) -> Result<Self, Problem> {
        let mut sections = vec![Section::new()];
        for (number, line) in logical_lines(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)) {
            let line = String::from_utf8_lossy(&line);
            if line.is_empty() {
                sections.push(Section::new());
                continue;
            }
            let (name, value) = line
                .split_once(':')
                .ok_or_else(|| Problem::malformed(format!("line {number} is not of the form `Name: value`")))?;
            let last = sections.len() - 1;
            sections[last].push((name.into(), value.strip_prefix(' ').unwrap_or(value).into()));
        }
        let mut manifest = Self { sections };
        manifest.drop_empty_sections();
        Ok(manifest)
    }

    /// A main attribute. As in the JVM, the last of several with one name counts.
    pub fn get(&self, name: &str) -> Option<&str> {
        value_in(&self.sections[0], name)
    }

    /// An attribute as the JVM finds it for a package such as `shop/tax`: in its own section, or else in the main one.
    pub fn of_package(&self, package: &str, name: &str) -> Option<&str> {
        let mut own = self.sections[1..].iter().rev().filter(|section| describes(section, package));
        own.find_map(|section| value_in(section, name)).or_else(|| self.get(name))
    }

    /// Sets an attribute in a package's section, unless the main section has that value. `None` leaves it out.
    pub fn set_for_package(&mut self, package: &str, name: &str, value: Option<&str>) {
        if self.of_package(package, name) == value.or(self.get(name)) {
            return;
        }
        for section in self.sections[1..].iter_mut().filter(|section| describes(section, package)) {
            section.retain(|(known, _)| !known.eq_ignore_ascii_case(name));
        }
        let Some(value) = value else { return };
        let line = (name.to_owned(), value.to_owned());
        match self.sections[1..].iter_mut().rfind(|section| describes(section, package)) {
            Some(section) => section.push(line),
            None => self.sections.push(vec![("Name".into(), format!("{package}/")), line]),
        }
    }

    /// Takes over the sections of `other` for the entries and packages that have none here.
    pub(crate) fn adopt_sections(&mut self, other: &Self) {
        let known: FxHashSet<_> = self.sections[1..].iter().map(|section| value_in(section, "Name")).collect();
        let new = other.sections[1..].iter().filter(|section| !known.contains(&value_in(section, "Name")));
        self.sections.extend(new.cloned().collect::<Vec<_>>());
    }

    /// Changes or adds a main attribute. Line breaks, which the format cannot hold, become spaces.
    pub fn set(&mut self, name: &str, value: &str) {
        let value = value.replace(['\r', '\n'], " ");
        match self.sections[0].iter_mut().rfind(|(known, _)| known.eq_ignore_ascii_case(name)) {
            Some((_, old)) => *old = value,
            None => self.sections[0].push((name.into(), value)),
        }
    }

    /// Removes a main attribute.
    pub fn remove(&mut self, name: &str) {
        self.sections[0].retain(|(known, _)| !known.eq_ignore_ascii_case(name));
    }

    /// Whether the JVM looks under `META-INF/versions`.
    pub fn is_multi_release(&self) -> bool {
        self.get("Multi-Release").is_some_and(|value| value.eq_ignore_ascii_case("true"))
    }

    /// Whether all classes of each of the jar's packages must come from this jar.
    pub fn is_sealed(&self) -> bool {
        self.get("Sealed").is_some_and(|value| value.eq_ignore_ascii_case("true"))
    }

    /// Each attribute that names a class to start, such as `Main-Class`, with the class's binary name.
    pub fn entry_points(&self) -> impl Iterator<Item = (&'static str, String)> {
        let class = |attribute| self.get(attribute).map(str::trim).filter(|class| !class.is_empty());
        ENTRY_POINT_ATTRIBUTES.into_iter().filter_map(move |name| Some((name, class(name)?.replace('/', "."))))
    }

    /// The main attributes other than the entry points, as names and values.
    pub fn other_attributes(&self) -> impl Iterator<Item = (&str, &str)> {
        let attributes = self.sections[0].iter().map(|(name, value)| (name.as_str(), value.as_str()));
        attributes.filter(|(name, _)| !ENTRY_POINT_ATTRIBUTES.iter().any(|it| it.eq_ignore_ascii_case(name)))
    }

    /// The packages that have a section of their own, as in `shop/tax`.
    pub fn packages(&self) -> impl Iterator<Item = &str> {
        let names = self.sections[1..].iter().flatten().filter(|(name, _)| name.eq_ignore_ascii_case("Name"));
        names.filter_map(|(_, value)| value.strip_suffix('/'))
    }

    /// Removes what signing added: each entry's digests, and the sections that held nothing else.
    pub(crate) fn remove_digests(&mut self) {
        for section in &mut self.sections[1..] {
            section.retain(|(name, _)| !name.to_ascii_lowercase().ends_with("-digest"));
        }
        self.drop_empty_sections();
    }

    fn drop_empty_sections(&mut self) {
        let says_something = |section: &Section| section.iter().any(|(name, _)| !name.eq_ignore_ascii_case("Name"));
        let named = self.sections.split_off(1);
        self.sections.extend(named.into_iter().filter(says_something));
    }

    /// The file, with long lines wrapped between characters.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut text = String::new();
        for section in &self.sections {
            for (name, value) in section {
                let line = format!("{name}: {value}");
                let (mut rest, mut width) = (&*line, LINE_WIDTH);
                while rest.len() > width {
                    let (head, tail) = rest.split_at(rest.floor_char_boundary(width));
                    text.extend([head, "\r\n "]);
                    (rest, width) = (tail, LINE_WIDTH - 1);
                }
                text.extend([rest, "\r\n"]);
            }
            text.push_str("\r\n");
        }
        text.into_bytes()
    }
}

fn value_in<'a>(section: &'a Section, name: &str) -> Option<&'a str> {
    section.iter().rfind(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, value)| &**value)
}

fn describes(section: &Section, package: &str) -> bool {
    value_in(section, "Name").and_then(|name| name.strip_suffix('/')) == Some(package)
}

/// Lines with their continuations joined, and their numbers. Joining comes before decoding, because older tools
/// wrap a line in the middle of a character.
fn logical_lines(mut rest: &[u8]) -> Vec<(usize, Vec<u8>)> {
    let mut lines: Vec<(usize, Vec<u8>)> = Vec::new();
    let mut number = 0;
    while !rest.is_empty() {
        let (line, after) = rest.split_at(rest.iter().position(|byte| b"\r\n".contains(byte)).unwrap_or(rest.len()));
        rest = after.strip_prefix(b"\r\n").or(after.get(1..)).unwrap_or_default();
        number += 1;
        match (line, lines.last_mut()) {
            ([b' ', continuation @ ..], Some((_, previous))) => previous.extend(continuation),
            _ => lines.push((number, line.to_vec())),
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn line_breaks_and_continuations_do_not_matter() {
        for text in
            [&b"main-class: a.\xc3\r\n \xa9\r\n\r\n"[..], b"Main-Class: a/\xc3\xa9 ", b"Main-Class: a\r .\xc3\xa9\r"]
        {
            let manifest = Manifest::parse(text).unwrap();
            assert_eq!(manifest.entry_points().collect::<Vec<_>>(), [("Main-Class", "a.é".to_owned())]);
        }
    }

    #[test]
    fn long_values_wrap_and_come_back() {
        let mut manifest = Manifest::default();
        manifest.set("Class-Path", &"é ".repeat(100));
        let text = String::from_utf8(manifest.to_bytes()).unwrap();
        assert!(text.lines().all(|line| line.len() <= LINE_WIDTH));
        assert_eq!(Manifest::parse(text.as_bytes()).unwrap(), manifest);
    }

    #[test]
    fn digests_go_and_other_attributes_stay() {
        let text = b"A: 1\n\nName: a/B.class\nSHA-256-Digest: x\n\nName: a/\nSealed: true\nSHA1-Digest: y\n";
        let mut manifest = Manifest::parse(text).unwrap();
        manifest.remove_digests();
        assert_eq!(manifest.to_bytes(), b"A: 1\r\n\r\nName: a/\r\nSealed: true\r\n\r\n");
    }

    #[test]
    fn a_bad_line_is_named() {
        assert_eq!(Manifest::parse(b"A: 1\nB\n").unwrap_err().to_string(), "line 2 is not of the form `Name: value`");
    }
}
