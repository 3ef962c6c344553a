//! One self-contained page on a run: a treemap of the bytes, why each item is kept, and what each rule costs.
//!
//! A [`Report`] is plain data, and knows no program. The page in `page/` gets it as compressed JSON in Base64, and shows
//! every string as a text node, so no name or rule can become markup.
//!
//! ```
//! use jarpress_report::{Bytes, Class, Item, Report};
//!
//! let mut report = Report::new("small.jar", Bytes { before: 900, after: 400 });
//! report.classes.push(Class::new("app.jar", Item::new("shop.Cart", true), Bytes { before: 1200, after: 500 }));
//! assert!(report.to_html().starts_with("<!doctype html>"));
//! ```

mod encoding;

use jarpress_diagnostics::Remark;

/// All that the page shows.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The page's heading.
    pub title: String,
    /// The size of the archives, resources included.
    pub archive_bytes: Bytes,
    /// The classes of the input, kept or not.
    pub classes: Vec<Class>,
    /// The resources of the input, kept or not.
    pub resources: Vec<Resource>,
    /// The links of all chains from an item to a root.
    pub reasons: Vec<Reason>,
    /// The rules that select classes or members.
    pub rules: Vec<Rule>,
    /// The places whose reflection keeps anything, the costliest first.
    pub sites: Vec<Site>,
}

/// A place that uses reflection.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Site {
    /// As in `a.B#load(java.lang.String)`.
    pub name: String,
    /// The bytes of the output's class files that stay for it.
    pub bytes: u64,
    /// The rule that says that other rules cover what it finds.
    pub rule: Option<String>,
}

/// A size in the input and in the output.
#[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
#[allow(missing_docs)]
pub struct Bytes {
    pub before: u64,
    pub after: u64,
}

/// A class of the input.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Class {
    /// The input that it came from.
    pub jar: String,
    /// The class itself.
    pub item: Item,
    /// The size of its class file, uncompressed.
    pub bytes: Bytes,
    /// The Java release, for a class under `META-INF/versions`.
    pub release: Option<u16>,
    /// Its fields and methods in the input.
    pub members: Vec<Item>,
}

/// A resource of the input.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Resource {
    /// The input that it came from.
    pub jar: String,
    /// Its path there.
    pub name: String,
    /// Its size, uncompressed.
    pub bytes: Bytes,
    /// Why it was removed, or could not be.
    pub remarks: Vec<Remark>,
}

/// A class or a member, and what became of it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Item {
    /// As in `a.B$C`, `a.B#count` or `a.B#run(int)`.
    pub name: String,
    /// Whether the output has it.
    pub is_kept: bool,
    /// The index in [`Report::reasons`] at which its chain starts.
    pub reason: Option<usize>,
    /// What was done or refused for it.
    pub remarks: Vec<Remark>,
}

/// One link of a chain. It reads "`subject` `phrase`", and goes on with the next link's subject.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reason {
    /// An item's name.
    pub subject: String,
    /// As in "is called by" or "is kept since it is an entry point".
    pub phrase: String,
    /// The [`Rule::place`] of the rule that is the cause, if one is.
    pub rule: Option<String>,
    /// The index of the next link, which must be lower than this one's.
    pub because: Option<usize>,
}

/// A rule, and what it comes to.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rule {
    /// As in `app.pro:3`.
    pub place: String,
    /// As written.
    pub text: String,
    /// What it comes to.
    pub effect: Effect,
    /// Whether an input ships it.
    pub is_embedded: bool,
}

/// What a rule comes to.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Effect {
    /// It matches no class and no member.
    MatchesNothing,
    /// It keeps names, assumes something or asks a question, and prevents no removal.
    AllowsRemoval,
    /// Just this would go without the rule.
    Keeps(Loss),
    /// The rule was measured only along with others, which together keep so many bytes.
    KeepsAtMost(u64),
}

/// Pairs of an index in [`Report::classes`] and the bytes that the class would lose.
pub type Loss = Vec<(usize, u64)>;

impl Report {
    /// A report with no classes and no rules.
    pub fn new(title: impl Into<String>, archive_bytes: Bytes) -> Self {
        Self {
            title: title.into(),
            archive_bytes,
            classes: Vec::new(),
            resources: Vec::new(),
            reasons: Vec::new(),
            rules: Vec::new(),
            sites: Vec::new(),
        }
    }

    /// The page. It loads nothing from anywhere.
    pub fn to_html(&self) -> String {
        let script = concat!(
            include_str!("../page/common.js"),
            include_str!("../page/data.js"),
            include_str!("../page/treemap.js"),
            include_str!("../page/details.js"),
            include_str!("../page/rules.js"),
            include_str!("../page/largest.js"),
            include_str!("../page/search.js"),
            include_str!("../page/main.js"),
        );
        format!(
            include_str!("../page/page.html"),
            style = include_str!("../page/page.css"),
            data = encoding::data_blocks(self),
            script = script
        )
    }
}

impl Class {
    /// A class with no members.
    pub fn new(jar: impl Into<String>, item: Item, bytes: Bytes) -> Self {
        Self { jar: jar.into(), item, bytes, release: None, members: Vec::new() }
    }
}

impl Resource {
    /// A resource with no remarks.
    pub fn new(jar: impl Into<String>, name: impl Into<String>, bytes: Bytes) -> Self {
        Self { jar: jar.into(), name: name.into(), bytes, remarks: Vec::new() }
    }
}

impl Item {
    /// An item with no chain and no remarks.
    pub fn new(name: impl Into<String>, is_kept: bool) -> Self {
        Self { name: name.into(), is_kept, reason: None, remarks: Vec::new() }
    }
}

impl Reason {
    /// A link that no rule causes.
    pub fn new(subject: impl Into<String>, phrase: impl Into<String>, because: Option<usize>) -> Self {
        Self { subject: subject.into(), phrase: phrase.into(), rule: None, because }
    }
}

impl Site {
    /// A site with all its parts.
    pub fn new(name: impl Into<String>, bytes: u64, rule: Option<String>) -> Self {
        Self { name: name.into(), bytes, rule }
    }
}

impl Rule {
    /// One of the user's own rules.
    pub fn new(place: impl Into<String>, text: impl Into<String>, effect: Effect) -> Self {
        Self { place: place.into(), text: text.into(), effect, is_embedded: false }
    }
}
