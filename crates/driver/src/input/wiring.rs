//! Which inputs go to which outputs, as the options and the rules say.

use std::path::{self, Path, PathBuf};

use jarpress_diagnostics::Diagnostic;
use jarpress_rules::{ClassPathEntry, Configuration};

use crate::Error;
use crate::input::paths::real_path;
use crate::session::Session;

/// By these, `-outjars` tells an archive from a folder.
const ARCHIVE_EXTENSIONS: [&str; 8] = ["jar", "war", "ear", "aar", "zip", "jmod", "apk", "aab"];

/// Inputs, and the outputs that receive them.
pub(crate) struct Group<'a> {
    pub(crate) inputs: Vec<Place<'a>>,
    pub(crate) outputs: Vec<Target<'a>>,
}

/// A path, with the rule that names it if one does.
#[derive(Clone)]
pub(crate) struct Place<'a> {
    pub(crate) path: PathBuf,
    pub(crate) rule: Option<&'a ClassPathEntry>,
}

impl<'a> Place<'a> {
    fn of_option(path: &Path) -> Self {
        Self { path: path.to_owned(), rule: None }
    }

    fn of_rule(rule: &'a ClassPathEntry) -> Self {
        Self { path: rule.path.clone(), rule: Some(rule) }
    }

    pub(crate) fn accepts_file(&self, name: &str) -> bool {
        self.rule.is_none_or(|rule| rule.accepts_file(name))
    }

    pub(crate) fn accepts_archive(&self, name: &str) -> bool {
        self.rule.is_none_or(|rule| rule.accepts_archive(name))
    }
}

/// An output.
#[derive(Clone)]
pub(crate) struct Target<'a> {
    pub(crate) place: Place<'a>,
    pub(crate) is_folder: bool,
}

impl<'a> Target<'a> {
    fn new(place: Place<'a>) -> Self {
        let path = &place.path;
        let is_named_as_folder = match place.rule {
            Some(_) => !is_archive(path) && !path.exists(),
            None => path.to_string_lossy().ends_with(path::is_separator),
        };
        Self { is_folder: path.is_dir() || is_named_as_folder, place }
    }
}

pub(crate) fn is_archive(path: &Path) -> bool {
    path.extension().is_some_and(|found| ARCHIVE_EXTENSIONS.iter().any(|known| found.eq_ignore_ascii_case(known)))
}

/// An output in the options takes all inputs. Else the options' inputs join the first run of `-injars`.
pub(crate) fn groups<'a>(session: &Session<'_>, rules: &'a Configuration) -> Result<Vec<Group<'a>>, Error> {
    let options = session.options;
    let of_rules = rules.jar_groups.iter().map(|group| Group {
        inputs: group.inputs.iter().map(Place::of_rule).collect(),
        outputs: group.outputs.iter().map(Place::of_rule).map(Target::new).collect(),
    });
    let mut groups: Vec<Group<'a>> = of_rules.collect();
    // A rule that repeats an input of the options takes precedence, since it may have filters.
    let repeated: Vec<PathBuf> = groups.iter().flat_map(|it| &it.inputs).map(|it| real_path(&it.path)).collect();
    let api: Vec<PathBuf> = options.api_inputs.iter().map(|path| real_path(path)).collect();
    let others = options.inputs.iter().filter(|path| !api.contains(&real_path(path)));
    let own = options.api_inputs.iter().chain(others).filter(|path| !repeated.contains(&real_path(path)));
    let own: Vec<Place<'a>> = own.map(|path| Place::of_option(path)).collect();
    match groups.first_mut() {
        Some(first) => drop(first.inputs.splice(..0, own)),
        None if own.is_empty() => return Err(Error::NoInput),
        None => groups.push(Group { inputs: own, outputs: Vec::new() }),
    }

    if !options.output.as_os_str().is_empty() {
        if let Some(unused) = rules.jar_groups.iter().flat_map(|group| &group.outputs).next() {
            let warning = Diagnostic::warning("`-outjars` has no effect: the command line names the output");
            session.report(warning.at(unused.span.clone()));
        }
        let inputs = groups.into_iter().flat_map(|group| group.inputs).collect();
        return Ok(vec![Group { inputs, outputs: vec![Target::new(Place::of_option(&options.output))] }]);
    }
    if let Some(last) = rules.jar_groups.last().filter(|last| last.outputs.is_empty() && session.question.is_none()) {
        let warning = Diagnostic::warning("no `-outjars` follows, so these inputs are not written");
        last.inputs.iter().take(1).for_each(|input| session.report(warning.clone().at(input.span.clone())));
    }
    Ok(groups)
}
