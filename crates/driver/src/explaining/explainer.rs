//! Answers `jarpress why` and the questions that rules ask, from the last trace and the remarks.

use jarpress_diagnostics::{Diagnostic, Outcome, Remark};
use jarpress_enums::EnumUnboxing;
use jarpress_inliner::Inliner;
use jarpress_names::Type;
use jarpress_program::{Item, Program};
use jarpress_reachability::{Reachability, Step};
use jarpress_rules::{Query, QueryMatch};
use rustc_hash::FxHashMap;

use crate::explaining::first_uses::FirstUses;
use crate::explaining::inlining::{self, Inlining};
use crate::session::Session;
use crate::traced::Traced;
use crate::{Error, ReflectiveSite};

/// How many remarks about other items are shown to explain why one became dead.
const MAX_CAUSES: usize = 5;

/// What is known of the items at the end of a run.
pub(crate) struct Explainer<'a> {
    pub(crate) program: &'a Program,
    pub(crate) reachability: &'a Reachability,
    pub(crate) inlining: Inlining<'a>,
    pub(crate) sites: &'a [ReflectiveSite],
    first_uses: &'a FirstUses,
    remarks: FxHashMap<&'a str, Vec<&'a Remark>>,
}

impl<'a> Explainer<'a> {
    pub(crate) fn new(
        Traced { program, bodies, reachability, .. }: &'a Traced<'_>,
        first_uses: &'a FirstUses,
        all: &'a [Remark],
        sites: &'a [ReflectiveSite],
    ) -> Self {
        let mut remarks: FxHashMap<&str, Vec<&Remark>> = FxHashMap::default();
        all.iter().for_each(|remark| remarks.entry(&remark.subject).or_default().push(remark));
        Self { program, reachability, inlining: Inlining::new(program, bodies), first_uses, remarks, sites }
    }

    pub(crate) fn is_kept(&self, item: Item) -> bool {
        match item {
            Item::Class(class) => !self.program[class].is_removed(),
            Item::Field(field) => self.program.has_field(field),
            Item::Method(method) => self.program.has_method(method),
        }
    }

    fn remarks_on(&self, item: Item) -> &[&'a Remark] {
        self.remarks_named(&self.program.subject(item))
    }

    pub(super) fn remarks_named(&self, subject: &str) -> &[&'a Remark] {
        self.remarks.get(subject).map_or(&[], Vec::as_slice)
    }

    /// Whether an item stays, the chain from a root down to it, and what was done or refused for it.
    pub(crate) fn explain(&self, item: Item) -> String {
        let (subject, is_kept) = (self.program.subject(item), self.is_kept(item));
        let mut lines = vec![format!("{subject} is {}:", if is_kept { "kept" } else { "removed" })];
        if is_kept {
            let chain: Vec<String> = self.reachability.chain(item).flat_map(|step| self.sentences(step)).collect();
            lines.extend(chain.into_iter().rev());
            lines.extend(self.price_of_reflection(item));
        }
        lines.extend(self.decisions(item).iter().map(describe));
        lines.join("\n  ")
    }

    /// If only reflection keeps an item: how many bytes that reflective site keeps in all, and how to save them.
    fn price_of_reflection(&self, item: Item) -> Option<String> {
        let method =
            self.program.pins.observations.site(self.reachability.reflective_root(item)?).map(|it| it.to_string());
        let site = self.sites.iter().find(|site| site.method == method)?;
        let by_rule = site.rule.iter().map(|rule| format!("keep what it really finds and add `{rule}`, or "));
        Some(format!(
            "Reflection in {} keeps about {} bytes. To get them back, {}use `jarpress record` and `--trust-rules`.",
            site.name(),
            site.bytes,
            by_rule.collect::<String>()
        ))
    }

    /// One step of a chain of reasons, with the steps that inlining has hidden in it.
    fn sentences(&self, step: &Step) -> Vec<String> {
        let inlined = self.inlining.between(step);
        let Some(user) = step.because.filter(|_| !inlined.is_empty()) else {
            return step.sentence(self.program).into_iter().collect();
        };
        let [item, user] = [step.fact, user].map(|fact| self.program.subject(fact.item()));
        let names = [&[item], &inlined[..], &[user]].concat();
        let links = [step.link].into_iter().chain(std::iter::repeat(inlining::LINK));
        names.windows(2).zip(links).map(|(pair, link)| format!("{} {link} {}", pair[0], pair[1])).collect()
    }

    /// The remarks on an item that stays, or those that explain how it was removed.
    pub(crate) fn decisions(&self, item: Item) -> Vec<Remark> {
        if self.is_kept(item) {
            return self.remarks_on(item).iter().copied().cloned().collect();
        }
        let holder = self.program.holder_of(item);
        if !self.first_uses.was_needed(item) {
            let removal = |item| self.remarks_on(item).iter().filter(|it| it.outcome == Outcome::Applied);
            let subject = if removal(item).next().is_some() { item } else { holder.into() };
            return removal(subject).copied().cloned().collect();
        }
        let mut decisions: Vec<Remark> = self.optimizations(item).cloned().collect();
        if !decisions.iter().any(|remark| replaces(remark, item)) {
            let causes: Vec<&Remark> = match item {
                Item::Class(_) => {
                    self.first_uses.members_of(holder).iter().flat_map(|&it| self.replacements(it)).collect()
                }
                _ => self.replacements(holder.into()).filter(|remark| remark.pass == EnumUnboxing::NAME).collect(),
            };
            let user = self.first_uses.user_of(item).filter(|_| causes.is_empty());
            let causes = causes.into_iter().chain(user.into_iter().flat_map(|(_, user)| self.rewrites(user)));
            decisions.push(self.needlessness(item));
            decisions.extend(causes.take(MAX_CAUSES).cloned());
        }
        decisions
    }

    /// What the optimizers did to an item. Their refusals are irrelevant if it was removed later.
    fn optimizations(&self, item: Item) -> impl Iterator<Item = &'a Remark> {
        let is_optimization = |remark: &&Remark| {
            remark.outcome == Outcome::Applied
                && ![jarpress_tree_shaker::NAME, jarpress_renamer::NAME].contains(&remark.pass)
        };
        self.remarks_on(item).iter().copied().filter(is_optimization)
    }

    fn replacements(&self, item: Item) -> impl Iterator<Item = &'a Remark> {
        self.optimizations(item).filter(move |remark| replaces(remark, item))
    }

    /// The changes to an item's own code.
    fn rewrites(&self, item: Item) -> impl Iterator<Item = &'a Remark> {
        self.optimizations(item).filter(|remark| remark.pass != Inliner::NAME)
    }

    /// Replaces the tree shaker's remark, which cannot tell an item that was always dead from one that became dead.
    fn needlessness(&self, item: Item) -> Remark {
        let subject = self.program.subject(item);
        let mut message = format!("Removed {subject} since optimization left no use of it.");
        if let Some((link, user)) = self.first_uses.user_of(item) {
            let fate = if self.is_kept(user) { "" } else { ", which is gone too" };
            message += &format!(" In the input, it {link} {}{fate}.", self.program.subject(user));
        }
        Remark::applied(jarpress_tree_shaker::NAME, subject, "REMOVED", message)
    }

    fn explain_inlining(&self, item: Item) -> String {
        let subject = self.program.subject(item);
        let decisions = self.remarks_on(item).iter().filter(|remark| remark.pass == Inliner::NAME);
        let lines: Vec<String> = decisions.map(|remark| describe(remark)).collect();
        match (lines.is_empty(), self.is_kept(item)) {
            (false, _) => lines.join("\n"),
            (true, true) => format!("{subject} is not inlined, since the inliner met no call that is sure to run it"),
            (true, false) => self.explain(item),
        }
    }

    /// Why an item is still an enum class, if it is one.
    fn explain_boxed_enum(&self, item: Item) -> Option<String> {
        let Item::Class(class) = item else { return None };
        (self.is_kept(item) && self.program[class].superclass == Some(Type::ENUM)).then(|| {
            let refusals = self.remarks_on(item).iter().filter(|remark| remark.pass == EnumUnboxing::NAME);
            let heading = format!("{} is not unboxed", self.program.subject(item));
            refusals.fold(heading, |text, remark| format!("{text}\n  {}", describe(remark)))
        })
    }

    /// Answers `-whyareyoukeeping`, `-whyareyounotinlining`, `-checkdiscard` and `-checkenumunboxed`.
    pub(crate) fn answer(&self, session: &Session<'_>, queries: &[QueryMatch]) -> Result<(), Error> {
        for QueryMatch { query, span, items, .. } in queries {
            let note = |text: String| session.report(Diagnostic::note(text).at(span.clone()));
            let check = |failures: Vec<String>| match failures.is_empty() {
                true => Ok(()),
                false => Err(Error::from(Diagnostic::error(failures.join("\n")).at(span.clone()))),
            };
            let items = items.iter().copied();
            match query {
                Query::WhyKept => items.for_each(|item| note(self.explain(item))),
                Query::WhyNotInlined => {
                    let methods: Vec<Item> = items.filter(|item| matches!(item, Item::Method(_))).collect();
                    methods.iter().for_each(|&method| note(self.explain_inlining(method)));
                    if methods.is_empty() {
                        note("this rule names no method; list some, as in `{ <methods>; }`".to_owned());
                    }
                }
                Query::CheckDiscarded => {
                    check(items.filter(|&it| self.is_kept(it)).map(|it| self.explain(it)).collect())?
                }
                Query::CheckEnumUnboxed => check(items.filter_map(|it| self.explain_boxed_enum(it)).collect())?,
                // The renaming stage does.
                Query::WhyNotRenamed => {}
                _ => session.report(Diagnostic::warning("jarpress does not answer this question").at(span.clone())),
            }
        }
        Ok(())
    }
}

/// Whether an applied remark on `item` says what took its place.
fn replaces(remark: &Remark, item: Item) -> bool {
    matches!(item, Item::Class(_))
        || ["INLINED", "MERGED_METHOD", "FORWARDER_REMOVED", "REMOVED"].contains(&remark.reason)
}

pub(super) fn describe(remark: &Remark) -> String {
    let rule = remark.rule.as_ref().map(|rule| format!(", rule at {rule}")).unwrap_or_default();
    format!("{} [{}: {}{rule}]", remark.message, remark.pass, remark.reason)
}
