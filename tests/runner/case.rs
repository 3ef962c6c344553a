//! The `.case` format, which `docs/contributing/testing.md` describes.

const RULE_FILE: &str = "rules.pro";
const HEADER_KEYS: &[&str] = &[
    "jdk",
    "javac",
    "bailouts",
    "delete",
    "expect-output",
    "options",
    "rename",
    "passes",
    "gone",
    "kept",
    "gone-text",
    "kept-text",
    "applied",
    "refused",
];

pub(crate) struct Case<'a> {
    header: Vec<(&'a str, &'a str)>,
    /// The sources and resources, as pairs of a path and a text.
    pub(crate) files: Vec<(&'a str, &'a str)>,
    pub(crate) rules: &'a str,
}

impl<'a> Case<'a> {
    pub(crate) fn parse(text: &'a str) -> Result<Self, String> {
        let starts = text.match_indices("--- ").map(|(start, _)| start);
        let starts = starts.filter(|&start| start == 0 || text[..start].ends_with('\n'));
        let bounds: Vec<_> = starts.chain([text.len()]).collect();

        let mut case = Self { header: Vec::new(), files: Vec::new(), rules: "" };
        for line in text[..bounds[0]].lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            // A misspelt expectation must not pass for one that is met.
            let known = line.split_once(':').filter(|(key, _)| HEADER_KEYS.contains(key));
            let (key, value) = known.ok_or_else(|| format!("unknown header line `{line}`"))?;
            case.header.push((key, value.trim()));
        }
        for part in bounds.windows(2).map(|bounds| &text[bounds[0] + "--- ".len()..bounds[1]]) {
            let (path, content) = part.split_once('\n').unwrap_or((part, ""));
            match path.trim() {
                RULE_FILE => case.rules = content,
                path => case.files.push((path, content)),
            }
        }
        if ["gone", "gone-text", "applied"].iter().all(|key| case.words(key).next().is_none()) {
            return Err("the case would pass if jarpress did nothing; add `gone`, `gone-text` or `applied`".into());
        }
        Ok(case)
    }

    pub(crate) fn value(&self, key: &str) -> Option<&'a str> {
        self.header.iter().find(|(known, _)| *known == key).map(|&(_, value)| value)
    }

    /// The words of every header line with this key.
    pub(crate) fn words(&self, key: &str) -> impl Iterator<Item = &'a str> {
        self.header.iter().filter(move |(known, _)| *known == key).flat_map(|(_, value)| value.split_whitespace())
    }
}
