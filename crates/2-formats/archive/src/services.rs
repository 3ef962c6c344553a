//! The files under `META-INF/services` that `ServiceLoader` reads.

use indexmap::IndexSet;

const FOLDER: &str = "META-INF/services/";

/// A service and its providers, by their binary names.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct ServiceFile {
    /// The interface or class that is asked for.
    pub service: String,
    /// Each provider once, in the order in which they are loaded.
    pub providers: Vec<String>,
}

impl ServiceFile {
    /// The service that an entry of this name is for, if it is in the place of a service file.
    pub fn service_of(entry_name: &str) -> Option<&str> {
        entry_name.strip_prefix(FOLDER).filter(|service| !service.is_empty() && !service.contains('/'))
    }

    /// Reads one provider a line, leaving out comments and blank lines.
    pub fn parse(service: &str, bytes: &[u8]) -> Self {
        let text = String::from_utf8_lossy(bytes);
        let lines = text.split(['\r', '\n']).map(|line| line.split('#').next().unwrap_or(line));
        let names = lines.map(|line| line.trim_start_matches('\u{feff}').trim()).filter(|name| !name.is_empty());
        let providers = names.collect::<IndexSet<_>>().into_iter().map(str::to_owned).collect();
        Self { service: service.to_owned(), providers }
    }

    /// The file's name in a jar.
    pub fn entry_name(&self) -> String {
        format!("{FOLDER}{}", self.service)
    }

    /// The file.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.providers.iter().flat_map(|provider| [provider, "\n"]).collect::<String>().into_bytes()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_blanks_and_repeats_are_no_providers() {
        let file = ServiceFile::parse("a.S", "\u{feff}b.One # first\r\n\r\n# b.No\n\tb.Two\nb.One".as_bytes());
        assert_eq!(file.to_bytes(), b"b.One\nb.Two\n");
        assert_eq!(ServiceFile::service_of(&file.entry_name()), Some("a.S"));
        assert_eq!(ServiceFile::service_of("META-INF/services/org/camel/x"), None);
    }
}
