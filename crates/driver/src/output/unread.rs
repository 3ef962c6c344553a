//! Finds the resources that only dead code could read.
//!
//! ```java
//! static Font font() { return load(Fonts.class.getResourceAsStream("sans.ttf")); }     // never called: sans.ttf goes
//! ```
//!
//! A program gets at a resource by asking a class loader for its name, or by opening its own jar. The analysis of
//! reflection has followed the names in live code. Wherever there may be another way in, nothing is removed: a name that
//! is lost, a URL into the jar, code that is not analyzed, or a part of the JDK that reads on the program's behalf.

use std::collections::BTreeSet;

use jarpress_archive::{Layout, Manifest};
use jarpress_diagnostics::{Diagnostic, Remark};
use jarpress_image::Needs;
use jarpress_program::{Asks, Program};
use jarpress_reflection::{Observable, ResourceReaders};

use crate::input::contents::Contents;
use crate::session::Session;

/// The name in remarks.
pub(crate) const PASS: &str = "resources";

/// A path with one of these, in any case, is taken for a legal text.
const LEGAL_WORDS: [&str; 16] = [
    "about.",
    "about_files",
    "attribution",
    "authors",
    "copying",
    "copyright",
    "credits",
    "eula",
    "gpl",
    "legal",
    "licence",
    "license",
    "notice",
    "ofl",
    "patents",
    "third",
];

pub(crate) struct Readers<'a> {
    by_name: ResourceReaders,
    /// Why any resource may be read.
    of_all: Option<String>,
    of_properties: Option<&'a str>,
    /// The values in the manifests, which the JVM or a host may take for paths.
    attributes: Vec<&'a str>,
}

impl<'a> Readers<'a> {
    pub(crate) fn new(session: &Session<'_>, program: &Program, contents: &'a Contents<'_>, needs: &'a Needs) -> Self {
        let by_name = ResourceReaders::of(program);
        let lost: BTreeSet<String> = by_name.readers_of_all().map(|site| site.to_string()).collect();
        let mut causes: Vec<String> =
            lost.iter().map(|site| format!("{site} asks for one by a name that is not known")).collect();
        causes.extend(unseen_code(session, program, contents).map(str::to_owned));
        causes.extend(needs.any_resource_reader().map(str::to_owned));
        causes.extend(causes.is_empty().then(|| url_into_jar(program, contents)).flatten());
        session.report_group(
            Diagnostic::note("`--prune-resources` removes nothing, since any resource may be read:"),
            &causes,
        );
        let of_all = causes.into_iter().next();
        let attributes = contents.manifests().flat_map(Manifest::other_attributes).map(|(_, value)| value).collect();
        Self { by_name, of_all, of_properties: needs.properties_reader(), attributes }
    }

    /// The remark is applied if the resource can go.
    pub(crate) fn judge(&self, name: &str) -> Remark {
        let stays =
            |reason, why: &str| Remark::refused(PASS, name, reason, format!("Cannot remove {name} since {why}."));
        let lowercase = name.to_ascii_lowercase();
        if LEGAL_WORDS.iter().any(|word| lowercase.contains(word)) {
            stays("LEGAL_TEXT", "it may be a licence or a notice")
        } else if lowercase.starts_with("meta-inf/")
            || name.ends_with(".class")
            || self.attributes.iter().any(|it| it.contains(name))
        {
            stays("METADATA", "the JVM or a tool may read it")
        } else if let Some(why) = &self.of_all {
            stays("ANY_MAY_BE_READ", &format!("any resource may be read: {why}"))
        } else if let Some(site) = self.by_name.reader_of(name) {
            stays("READ", &format!("{site} may read it"))
        } else if let Some(why) = self.of_properties.filter(|_| lowercase.ends_with(".properties")) {
            stays("READ_BY_JDK", &format!("the JDK may read it: {why}"))
        } else {
            Remark::applied(PASS, name, "UNREAD", format!("Removed {name} since no live code can read it."))
        }
    }
}

fn unseen_code(session: &Session<'_>, program: &Program, contents: &Contents<'_>) -> Option<&'static str> {
    let (observable, options) = (Observable::of(program), session.options);
    let is_nested = contents.packaging.roles.iter().any(|role| role.layout != Layout::Plain);
    let has_others = program.class_path().classes_behind_program().next().is_some()
        || !options.callers.is_empty()
        || contents.manifests().any(|it| it.get("Class-Path").is_some());
    [
        (!observable.is_closed(), "the input is a library, or builds on one"),
        (is_nested, "a loader or a container opens the input"),
        (has_others, "other jars share the class path"),
        (observable.asks(Asks::DEFINES_CLASSES), "the program defines classes at run time"),
    ]
    .into_iter()
    .find_map(|(holds, why)| holds.then_some(why))
}

/// URLs are not followed, and one that leads to any entry can be turned into that of any other.
fn url_into_jar(program: &Program, contents: &Contents<'_>) -> Option<String> {
    let readers = ResourceReaders::giving_urls(program);
    let names = contents.packaging.inputs.iter().flat_map(|input| input.entries()).map(|entry| entry.name());
    let mut paths = names.flat_map(|name| name.match_indices('/').map(|(slash, _)| &name[..slash]).chain([name]));
    paths.find_map(|path| Some(format!("{} may get the URL of {path}", readers.reader_of(path)?)))
}
