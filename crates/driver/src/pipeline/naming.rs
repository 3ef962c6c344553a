//! Hands the renamer what it needs from the run, and writes the mapping.

use std::path::PathBuf;

use jarpress_archive::Manifest;
use jarpress_classfile::ReadError;
use jarpress_diagnostics::{Diagnostic, Remarks};
use jarpress_mapping::ClassMapping;
use jarpress_names::Type;
use jarpress_program::Program;
use jarpress_renamer::{DebugInfo, Dictionary, Renamer, Surroundings, keep_names_in_streams};
use jarpress_rules::{Configuration, Destination, Query, QueryMatch, Repackaging};
use rustc_hash::FxHashMap;

use crate::input::api;
use crate::input::contents::Contents;
use crate::input::text_files::{read_mapping, read_text};
use crate::session::Session;
use crate::traced::Traced;
use crate::{Error, Options};

/// The renaming stages of one attempt. Without `--rename`, only the mapping is left of them.
pub(crate) struct Naming<'a> {
    session: &'a Session<'a>,
    rules: &'a Configuration,
    /// `None` without `--rename`.
    surroundings: Option<Surroundings>,
    pub(crate) debug_info: DebugInfo<'a>,
}

impl<'a> Naming<'a> {
    pub(crate) fn new(
        session: &'a Session<'a>,
        rules: &'a Configuration,
        contents: &Contents<'_>,
    ) -> Result<Self, Error> {
        let options = session.options;
        let wants_mapping = options.mapping_file.is_some() || rules.reports.mapping.is_some();
        let surroundings = options.rename.then(|| surroundings(options, rules, contents)).transpose()?;
        let debug_info = DebugInfo::new(rules, options.rename, wants_mapping);
        // `-printmapping` leaves the lines to `-keepattributes`, as it does with ProGuard.
        let debug_info = if options.mapping_file.is_some() { debug_info.with_exact_frames() } else { debug_info };
        Ok(Self { session, rules, surroundings, debug_info })
    }

    fn renamer(&self) -> Option<Renamer<'_>> {
        self.surroundings.as_ref().map(|surroundings| Renamer::new(self.rules, surroundings))
    }

    /// Whether classes get new names.
    pub(crate) fn renames(&self) -> bool {
        self.surroundings.is_some() && !self.rules.dont_obfuscate
    }

    /// Drops the attributes that nothing reads.
    pub(crate) fn strip(&self, traced: &mut Traced<'_>) -> Result<(), Error> {
        let Some(renamer) = self.renamer() else { return Ok(()) };
        let Traced { program, bodies, is_stale, .. } = traced;
        self.session.stage("strip attributes", || renamer.strip(program, bodies)).map_err(unreadable)?;
        *is_stale = true;
        Ok(())
    }

    /// Also answers each `-whyareyounotobfuscating` among `queries`.
    pub(crate) fn rename(&self, traced: &mut Traced<'_>, queries: &[QueryMatch]) -> Result<(), Error> {
        let Traced { program, bodies, protos, reachability, .. } = traced;
        let session = self.session;
        let questions: Vec<&QueryMatch> =
            queries.iter().filter(|it| matches!(it.query, Query::WhyNotRenamed)).collect();
        let Some(renamer) = self.renamer().filter(|_| self.renames()) else {
            questions.iter().for_each(|it| session.report(Diagnostic::note("nothing is renamed").at(it.span.clone())));
            return Ok(());
        };
        if reachability.uses_serialization() && !session.options.trust_rules {
            keep_names_in_streams(program, bodies);
        }
        let answers = Remarks::recording();
        let remarks = if questions.is_empty() { &session.remarks } else { &answers };
        let renamed = session.stage("rename", || renamer.rename(program, bodies, remarks)).map_err(unreadable)?;
        protos.follow_renaming(program, bodies).map_err(unreadable)?;
        let warning = Diagnostic::warning("these entries of `-applymapping` are not followed:");
        session.report_group(warning, &renamed.conflicts);

        let answers = answers.take();
        let by_subject: FxHashMap<&str, &str> = answers.iter().map(|it| (&*it.subject, &*it.message)).collect();
        for QueryMatch { span, items, .. } in questions {
            let messages = items.iter().filter_map(|&item| by_subject.get(&*program.subject(item)));
            messages.for_each(|&message| session.report(Diagnostic::note(message).at(span.clone())));
        }
        answers.iter().for_each(|remark| session.remarks.emit(|| remark.clone()));
        Ok(())
    }

    /// Writes the mapping wherever the options and the rules ask for it.
    pub(crate) fn write_mapping(&self, program: &Program, classes: Vec<ClassMapping>) -> Result<(), Error> {
        let by_option = self.session.options.mapping_file.clone().map(Destination::File);
        let destinations: Vec<&Destination> = by_option.iter().chain(&self.rules.reports.mapping).collect();
        if destinations.is_empty() {
            return Ok(());
        }
        let text = self.session.stage("write mapping", || self.debug_info.mapping(program, classes).to_string());
        destinations.into_iter().try_for_each(|destination| self.session.deliver(destination, &text))
    }
}

/// The trace has decoded the instructions of every live method, so only one of a method's tables can be malformed.
fn unreadable(cause: ReadError) -> Error {
    Error::BadClass { place: "the input".to_owned(), cause }
}

fn surroundings(options: &Options, rules: &Configuration, contents: &Contents<'_>) -> Result<Surroundings, Error> {
    let renaming = &rules.renaming;
    if let Some(Repackaging::Into(package) | Repackaging::Flatten(package)) = &renaming.repackaging
        && !package.is_empty()
    {
        let class = Type::from_internal_name(format!("{}/a", package.replace('.', "/")).as_bytes());
        if !class.is_ok_and(|class| class.is_class() && !class.internal_name().starts_with(b"java/")) {
            return Err(Diagnostic::error(format!("classes cannot be moved into a package named `{package}`")).into());
        }
    }
    let dictionary = |path: &Option<PathBuf>| -> Result<Dictionary, Error> {
        Ok(path.as_deref().map(read_text).transpose()?.map(|text| Dictionary::parse(&text)).unwrap_or_default())
    };
    let mut surroundings = Surroundings::default();
    surroundings.resources.extend(contents.iter().map(|it| it.name().to_owned()).filter(|name| !name.ends_with('/')));
    surroundings.described_packages.extend(contents.described_packages().map(str::to_owned));
    // A package that spanned two jars would take the version of one, and could not be on the module path.
    surroundings.is_sealed = contents.resources.len() > 1 || contents.manifests().any(Manifest::is_sealed);
    surroundings.is_automatic_module = contents.manifests().any(|it| it.get("Automatic-Module-Name").is_some());
    surroundings.api_inputs = api::own_inputs(options, contents.packaging);
    surroundings.mapping = renaming.apply_mapping.as_deref().map(read_mapping).transpose()?.unwrap_or_default();
    surroundings.member_names = dictionary(&renaming.member_dictionary)?;
    surroundings.class_names = dictionary(&renaming.class_dictionary)?;
    surroundings.package_names = dictionary(&renaming.package_dictionary)?;
    Ok(surroundings)
}
