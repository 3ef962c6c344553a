//! Explains a run: to `jarpress why`, to the rules that ask questions, and in the report.

mod attributes;
mod explainer;
mod first_uses;
mod inlining;
pub(crate) mod reporting;
mod rule_costs;
mod search;
mod shipped;
pub(crate) mod sites;

use jarpress_archive::JarEntry;
use jarpress_diagnostics::Remark;
use jarpress_program::{Item, Program};
use jarpress_renamer::DebugInfo;
use jarpress_report::Report;
use jarpress_rules::{Configuration, QueryMatch};

use self::attributes::Attributes;
use self::explainer::Explainer;
use self::first_uses::FirstUses;
use self::shipped::Shipped;
use crate::input::contents::Contents;
use crate::input::packaging::Packaging;
use crate::session::Session;
use crate::traced::Traced;
use crate::{Error, Summary};

/// The classes of the output.
pub(crate) struct Written<'a> {
    /// An entry for each.
    pub(crate) classes: &'a [JarEntry<'a>],
    /// With the reflective sites and the modules.
    pub(crate) summary: &'a Summary,
    pub(crate) debug_info: &'a DebugInfo<'a>,
}

/// What one attempt is asked to explain. If that is nothing, it costs nothing.
pub(crate) struct Questions<'a> {
    session: &'a Session<'a>,
    /// The items that `jarpress why` asks about, as they were read.
    asked: Option<Vec<(Item, Attributes)>>,
    /// What it asks about, if that is no item.
    shipped: Option<Shipped<'a>>,
    pub(crate) queries: Vec<QueryMatch>,
    /// `None` if there is nothing to explain.
    first_uses: Option<FirstUses>,
}

impl<'a> Questions<'a> {
    /// `program` is still as it was read. Turns on the recording of remarks, if an answer needs them.
    pub(crate) fn new(
        session: &'a Session<'a>,
        program: &Program,
        contents: &Contents<'_>,
        queries: Vec<QueryMatch>,
    ) -> Result<Self, Error> {
        let asked = session.question.map(|name| search::find_items(program, name)).transpose();
        let shipped = session.question.filter(|_| asked.is_err()).and_then(|it| Shipped::named(it, program, contents));
        let asked = if shipped.is_some() { Some(Vec::new()) } else { asked? };
        let with_attributes = |item: Item| (item, Attributes::of_input(program, item));
        let asked: Option<Vec<_>> = asked.map(|items| items.into_iter().map(with_attributes).collect());
        let explains = asked.is_some() || !queries.is_empty() || session.options.report_file.is_some();
        if explains {
            session.remarks.start_recording();
        }
        Ok(Self { session, asked, shipped, queries, first_uses: explains.then(FirstUses::default) })
    }

    /// `traced` has been shaken, but not yet optimized.
    pub(crate) fn note_first_uses(&mut self, traced: &Traced<'_>) {
        if let Some(first_uses) = &mut self.first_uses {
            *first_uses = FirstUses::of(&traced.program, &traced.reachability);
        }
    }

    /// Answers `jarpress why` or else the rules, and returns the report if one is asked for.
    pub(crate) fn answer(
        self,
        packaging: &Packaging<'_>,
        rules: &Configuration,
        traced: &Traced<'_>,
        remarks: &[Remark],
        Written { classes, summary, debug_info }: Written<'_>,
    ) -> Result<Option<Report>, Error> {
        let Some(first_uses) = &self.first_uses else { return Ok(None) };
        let explainer = Explainer::new(traced, first_uses, remarks, &summary.reflective_sites);
        self.shipped.into_iter().for_each(|it| self.session.output(it.explain(&explainer, &summary.needs)));
        if let Some(items) = self.asked {
            for (item, attributes) in items {
                let dropped = explainer.is_kept(item).then(|| attributes.dropped(traced, debug_info, item)).flatten();
                let dropped = dropped.filter(|names| !names.is_empty());
                let dropped = dropped.map(|names| format!("\n  These attributes were dropped: {}.", names.join(", ")));
                self.session.output(explainer.explain(item) + &dropped.unwrap_or_default() + "\n");
            }
            return Ok(None);
        }
        explainer.answer(self.session, &self.queries)?;
        reporting::gather(self.session, packaging, rules, &explainer, classes)
    }
}
