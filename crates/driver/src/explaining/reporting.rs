//! Gathers what `--report` shows.

use std::sync::Arc;

use jarpress_archive::{JarEntry, Manifest};
use jarpress_names::{Symbol, Type};
use jarpress_program::{ClassId, Item, Program};
use jarpress_reachability::{ENTRY_POINT, Fact, Step};
use jarpress_report::{self as report, Bytes, Reason, Report};
use jarpress_rules::Configuration;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::explaining::explainer::Explainer;
use crate::explaining::{inlining, rule_costs, shipped};
use crate::input::contents::Contents;
use crate::input::packaging::Packaging;
use crate::input::{api, classes, environment, layout, libraries, roots};
use crate::session::Session;
use crate::{Error, Summary, traced};

/// Stands in the place of an input, for the classes that none has.
const ADDED: &str = "added by jarpress";

/// The report, if one is asked for, without what [`write()`] adds. `written` has an entry for each final class.
pub(super) fn gather(
    session: &Session<'_>,
    packaging: &Packaging<'_>,
    rules: &Configuration,
    explainer: &Explainer<'_>,
    written: &[JarEntry<'_>],
) -> Result<Option<Report>, Error> {
    let gather = || session.stage("gather report", || describe_run(session, packaging, rules, explainer, written));
    session.options.report_file.is_some().then(gather).transpose()
}

pub(crate) fn write(session: &Session<'_>, report: Option<Report>, summary: &Summary) -> Result<(), Error> {
    let Some((path, mut report)) = session.options.report_file.as_ref().zip(report) else { return Ok(()) };
    report.title = match &summary.outputs[..] {
        [only] => only.file_name().unwrap_or_default().display().to_string(),
        all => format!("{} outputs", all.len()),
    };
    report.archive_bytes = Bytes { before: summary.before.bytes, after: summary.after.bytes };
    let page = session.stage("write report", || report.to_html());
    Ok(session.files().add(path, |out| out.write_all(page.as_bytes()))?)
}

fn describe_run(
    session: &Session<'_>,
    packaging: &Packaging<'_>,
    rules: &Configuration,
    explainer: &Explainer<'_>,
    written: &[JarEntry<'_>],
) -> Result<Report, Error> {
    // A second copy of the input has the same ids, and nothing that is done to it can reach the output.
    let (mut original, contents) = classes::read(session, packaging, libraries::open(session, rules, packaging)?)?;
    roots::pin(session, &rules.without_rules(), &contents, &mut original);
    api::pin(session.options, packaging, &mut original)?;
    let environment = Arc::new(environment::gather(session, &contents)?);

    let sizes_after: FxHashMap<ClassId, u64> =
        explainer.program.classes().iter().copied().zip(written.iter().map(JarEntry::size)).collect();
    let mut chains = Chains {
        explainer,
        entry_points: entry_points(&original, &contents),
        reasons: Vec::new(),
        starts: FxHashMap::default(),
    };
    let mut report = Report::new("", Bytes::default());
    for &id in original.classes() {
        let (data, origin) = (&original[id], original[id].origin().unwrap_or_default());
        let input = &packaging.inputs[origin.input as usize];
        let entry = input.entry(&layout::entry_name(data.ty(), origin.release));
        let before = entry.map_or_else(|| input.size(), |entry| entry.size());
        let bytes = Bytes { before, after: sizes_after.get(&id).copied().unwrap_or(0) };
        let mut class = report::Class::new(input.path().display().to_string(), chains.describe(id.into()), bytes);
        let members = data.members();
        class.members.extend(members.map(|member| chains.describe(member)));
        class.release = origin.release;
        report.classes.push(class);
    }
    let sizes: Vec<u64> = report.classes.iter().map(|class| class.bytes.before).collect();
    let from_input: FxHashSet<ClassId> = original.classes().iter().copied().collect();
    for &id in explainer.program.classes().iter().filter(|id| !from_input.contains(id)) {
        let bytes = Bytes { before: 0, after: sizes_after[&id] };
        report.classes.push(report::Class::new(ADDED, chains.describe(id.into()), bytes));
    }
    for resource in contents.iter().filter(|it| shipped::is_explained(it.name())) {
        let (before, (is_kept, remarks)) =
            (resource.read()?.len() as u64, shipped::fate_of_resource(explainer, resource.name()));
        let bytes = Bytes { before, after: if is_kept { before } else { 0 } };
        let mut described =
            report::Resource::new(resource.archive().path().display().to_string(), resource.name(), bytes);
        described.remarks.extend(remarks.into_iter().cloned());
        report.resources.push(described);
    }
    report.reasons = chains.reasons;
    report.sites.extend(explainer.sites.iter().map(|it| report::Site::new(it.name(), it.bytes, it.rule.clone())));

    let measured = rule_costs::measure(rules, &environment, &mut original, &sizes);
    report.rules = measured.map_err(|error| traced::locate(&packaging.inputs, &original, error))?;
    Ok(report)
}

/// The classes that a manifest starts, and their supertypes, each with the line that says so.
fn entry_points(program: &Program, contents: &Contents<'_>) -> FxHashMap<ClassId, String> {
    let mut lines = FxHashMap::default();
    for (attribute, name) in contents.outer_manifests().flat_map(Manifest::entry_points) {
        let class = Type::from_binary_name(Symbol::new(&name)).ok().and_then(|ty| program.input_class(ty));
        for ancestor in class.into_iter().flat_map(|it| program.ancestors(it)).filter(|&it| !program[it].is_library()) {
            lines.entry(ancestor).or_insert_with(|| format!("{attribute}: {name}"));
        }
    }
    lines
}

/// The chains of the last trace, which share their links.
struct Chains<'a> {
    explainer: &'a Explainer<'a>,
    entry_points: FxHashMap<ClassId, String>,
    reasons: Vec<Reason>,
    /// The link at which the chain of each fact starts.
    starts: FxHashMap<Fact, Option<usize>>,
}

impl Chains<'_> {
    fn describe(&mut self, item: Item) -> report::Item {
        let mut described = report::Item::new(self.explainer.program.subject(item), self.explainer.is_kept(item));
        described.reason = described.is_kept.then(|| self.add_chain(item)).flatten();
        described.remarks = self.explainer.decisions(item);
        // What was done to its users is on their own pages.
        let class = self.explainer.program.subject(self.explainer.program.holder_of(item));
        let is_own = |subject: &str| {
            subject == described.name
                || subject == class
                || subject.split_once('#').is_some_and(|it| it.0 == described.name)
        };
        described.remarks.retain(|remark| is_own(&remark.subject));
        described
    }

    fn add_chain(&mut self, item: Item) -> Option<usize> {
        let mut start = None;
        let is_new = |step: &&Step| self.starts.get(&step.fact).inspect(|&&known| start = known).is_none();
        let new: Vec<&Step> = self.explainer.reachability.chain(item).take_while(is_new).collect();
        for step in new.into_iter().rev() {
            for mut reason in self.reasons_for(step) {
                reason.because = start.replace(self.reasons.len());
                self.reasons.push(reason);
            }
            self.starts.insert(step.fact, start);
        }
        start
    }

    /// The links that a step adds, starting at the root's side. A step between two facts about the same item adds none.
    fn reasons_for(&self, step: &Step) -> Vec<Reason> {
        let (program, item) = (self.explainer.program, step.fact.item());
        let link = |phrase: &str| Reason::new(program.subject(item), phrase, None);
        let cause = step.cause(program);
        match (cause, self.entry_points.get(&program.holder_of(item))) {
            (Some(cause), Some(line)) if cause == ENTRY_POINT && step.because.is_none() => vec![
                Reason::new(Manifest::PATH, format!("which says {line}"), None),
                link(&format!("is kept since {cause}, by")),
            ],
            (Some(cause), _) => {
                let tail = if step.because.is_some() { ", and because of" } else { "" };
                let mut reason = link(&format!("is kept since {cause}{tail}"));
                reason.rule = cause.rule().map(ToString::to_string);
                vec![reason]
            }
            (None, _) if step.because.map(Fact::item) == Some(item) => Vec::new(),
            (None, _) => {
                let inlined = self.explainer.inlining.between(step).into_iter().rev();
                inlined.map(|method| Reason::new(method, inlining::LINK, None)).chain([link(step.link)]).collect()
            }
        }
    }
}
