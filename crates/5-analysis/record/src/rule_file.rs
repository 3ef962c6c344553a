//! A rule file that recordings add to: sorted blocks of recorded rules, after whatever else the file holds.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::{fmt, fs, io};

use crate::{RecordError, failed_to};

/// Starts the comment over a block. The block ends at the first line that is not a whole keep rule.
const HEADING: &str = "# Recorded: ";

#[derive(Default)]
pub(crate) struct RuleFile {
    other_text: String,
    blocks: BTreeMap<String, BTreeSet<String>>,
}

impl RuleFile {
    pub(crate) fn read(path: &Path) -> Result<Self, RecordError> {
        match fs::read_to_string(path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(Self::default()),
            text => text.map(|text| Self::parse(&text)).map_err(failed_to("read", path)),
        }
    }

    fn parse(text: &str) -> Self {
        let mut file = Self::default();
        let mut block = None;
        let mut lines = text.trim_start_matches('\u{feff}').lines().map(str::trim_end).peekable();
        while let Some(line) = lines.next() {
            let goes_on = lines.peek().is_some_and(|next| !next.is_empty() && !next.starts_with(['-', '#']));
            let is_whole_rule = line.starts_with("-keep") && line.contains('{') == line.contains('}') && !goes_on;
            if let Some(heading) = line.strip_prefix(HEADING) {
                block = Some(heading);
            } else if let Some(heading) = block.filter(|_| is_whole_rule) {
                file.add(heading, line);
            } else if block.take().is_none() || !line.is_empty() {
                file.other_text.extend([line, "\n"]);
            }
        }
        file
    }

    /// Returns whether the rule is new.
    pub(crate) fn add(&mut self, heading: &str, rule: &str) -> bool {
        self.blocks.entry(heading.to_owned()).or_default().insert(rule.to_owned())
    }
}

impl fmt::Display for RuleFile {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let other_text = self.other_text.trim_end();
        let mut separator = "";
        if !other_text.is_empty() {
            writeln!(out, "{other_text}")?;
            separator = "\n";
        }
        for (heading, rules) in &self.blocks {
            writeln!(out, "{separator}{HEADING}{heading}")?;
            rules.iter().try_for_each(|rule| writeln!(out, "{rule}"))?;
            separator = "\n";
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn recorded_rules_merge_and_all_other_text_stays() {
        let text = "\u{feff}# Mine\r\n\r\n# Recorded: B\r\n-keep class b\r\n-keep class z\r\n{\r\n  *;\r\n}\r\n";
        let mut file = RuleFile::parse(text);
        assert!(!file.add("B", "-keep class b"));
        assert!(file.add("B", "-keep class a") && file.add("A", "-keep class c"));
        let expected = "# Mine\n\n-keep class z\n{\n  *;\n}\n\n\
                        # Recorded: A\n-keep class c\n\n# Recorded: B\n-keep class a\n-keep class b\n";
        assert_eq!(file.to_string(), expected);
        assert_eq!(RuleFile::parse(expected).to_string(), expected);
    }
}
