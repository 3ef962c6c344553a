//! A report as the blocks of data that `page/data.js` reads.
//!
//! The page unpacks a block when it first needs it, so a large program shows as soon as a small one. Items are numbered:
//! first the classes, then the members of each, then what only a chain names.

use std::cmp::Reverse;

use base64::Engine;
use indexmap::IndexSet;
use jarpress_diagnostics::Remark;
use libdeflater::{CompressionLvl, Compressor};
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde_json::{Value, json};

use crate::{Class, Effect, Item, Report, Resource, Rule};

const CLASSES_PER_BLOCK: usize = 128;

pub(crate) fn data_blocks(report: &Report) -> String {
    let remarks = report.classes.par_chunks(CLASSES_PER_BLOCK).enumerate();
    let remarks = remarks.map(|(number, classes)| block(&format!("remarks-{number}"), &remarks_of(classes)));
    let (items, remarks) = rayon::join(|| block("items", &items(report)), || remarks.collect::<String>());
    block("overview", &overview(report))
        + &block("losses", &report.rules.iter().map(losses).collect())
        + &items
        + &remarks
}

fn block(name: &str, data: &Value) -> String {
    let (text, mut compressor) = (data.to_string(), Compressor::new(CompressionLvl::default()));
    let mut packed = vec![0; compressor.zlib_compress_bound(text.len())];
    let length = compressor.zlib_compress(text.as_bytes(), &mut packed).expect("the buffer has the bound's size");
    let packed = base64::engine::general_purpose::STANDARD.encode(&packed[..length]);
    format!("<script type=\"text/plain\" id=\"data-{name}\">{packed}</script>\n")
}

fn overview(report: &Report) -> Value {
    let mut jars: IndexSet<&str, FxBuildHasher> = IndexSet::default();
    let mut classes = Vec::new();
    for Class { jar, item, bytes, release, members } in &report.classes {
        classes.push(json!([jars.insert_full(jar).0, item.name, bytes.before, bytes.after, release, members.len()]));
    }
    json!({
        "title": report.title,
        "archiveBytes": [report.archive_bytes.before, report.archive_bytes.after],
        "jars": Vec::from_iter(jars),
        "classes": classes,
        "resources": report.resources.iter().map(resource).collect::<Value>(),
        "classesPerBlock": CLASSES_PER_BLOCK,
        "rules": report.rules.iter().map(rule).collect::<Value>(),
        "sites": report.sites.iter().map(|it| json!({"name": it.name, "bytes": it.bytes, "rule": it.rule})).collect::<Value>(),
    })
}

fn resource(Resource { jar, name, bytes, remarks }: &Resource) -> Value {
    let why: Vec<&str> = remarks.iter().map(|remark| &*remark.message).collect();
    json!([jar, name, bytes.before, bytes.after, why.join(" ")])
}

fn rule(Rule { place, text, effect, is_embedded }: &Rule) -> Value {
    let (kind, bytes, count) = match effect {
        Effect::MatchesNothing => ("idle", 0, 0),
        Effect::AllowsRemoval => ("other", 0, 0),
        Effect::Keeps(loss) => ("exact", loss.iter().map(|&(_, bytes)| bytes).sum(), loss.len()),
        Effect::KeepsAtMost(bytes) => ("bound", *bytes, 0),
    };
    json!({"place": place, "text": text, "isEmbedded": is_embedded, "kind": kind, "bytes": bytes, "classCount": count})
}

/// The classes that would shrink without a rule, the most first.
fn losses(rule: &Rule) -> Value {
    let mut losses = if let Effect::Keeps(loss) = &rule.effect { loss.clone() } else { Vec::new() };
    losses.sort_by_key(|&(_, bytes)| Reverse(bytes));
    json!(losses)
}

fn items(report: &Report) -> Value {
    let members = || report.classes.iter().flat_map(|class| class.members.iter().map(move |member| (class, member)));
    let all: Vec<&Item> = report.classes.iter().map(|class| &class.item).chain(members().map(|it| it.1)).collect();
    // Of several classes with one name, chains mean the first.
    let numbers: FxHashMap<&str, usize> = all.iter().enumerate().rev().map(|(at, item)| (&*item.name, at)).collect();
    let mut others: IndexSet<&str, FxBuildHasher> = IndexSet::default();
    let mut phrases: IndexSet<(&str, Option<&str>), FxBuildHasher> = IndexSet::default();
    let mut reasons = Vec::with_capacity(3 * report.reasons.len());
    for (position, reason) in report.reasons.iter().enumerate() {
        let subject = numbers.get(&*reason.subject).copied();
        reasons.push(Some(subject.unwrap_or_else(|| all.len() + others.insert_full(&reason.subject).0)));
        reasons.push(Some(phrases.insert_full((&reason.phrase, reason.rule.as_deref())).0));
        reasons.push(reason.because.filter(|&because| because < position));
    }
    let own_name = |(class, member): (&Class, &Item)| -> Value {
        let rest = member.name.strip_prefix(&class.item.name).and_then(|rest| rest.strip_prefix('#'));
        rest.unwrap_or(&member.name).into()
    };
    let merge = |(number, class): (usize, &Class)| {
        let mut own = class.item.remarks.iter().filter(|remark| remark.subject == class.item.name);
        Some((number, *numbers.get(own.find_map(|remark| remark.merged_into.as_deref())?)?))
    };
    json!({
        "merges": Vec::from_iter(report.classes.iter().enumerate().filter_map(merge)),
        "members": members().map(own_name).collect::<Value>(),
        "others": Vec::from_iter(others),
        "kept": all.iter().map(|item| if item.is_kept { '1' } else { '0' }).collect::<String>(),
        "chains": all.iter().map(|item| item.reason).collect::<Value>(),
        "reasons": reasons,
        "phrases": Vec::from_iter(phrases),
    })
}

/// For each class, a list for itself and one for each member.
fn remarks_of(classes: &[Class]) -> Value {
    let remark = |it: &Remark| json!([it.outcome.as_str(), it.pass, it.reason, it.message, it.rule]);
    let of_item = |item: &Item| item.remarks.iter().map(remark).collect::<Value>();
    let of_class = |class: &Class| [&class.item].into_iter().chain(&class.members).map(of_item).collect::<Value>();
    classes.iter().map(of_class).collect()
}
