//! Finds the items that the user means by a name, or suggests others.

use jarpress_diagnostics::Diagnostic;
use jarpress_program::{Item, Program};

use crate::Error;

const MAX_SUGGESTIONS: usize = 3;

/// The items of the input that a name or a pattern means. A method's parameters may be left out.
pub(crate) fn find_items(program: &Program, name: &str) -> Result<Vec<Item>, Error> {
    let spelled: String = name.split_whitespace().collect::<String>().replace('/', ".");
    let classes = || program.classes().iter().map(|&class| Item::from(class));
    let members = || program.fields().map(Item::from).chain(program.methods().map(Item::from));
    let spell = |item: Item, pattern: &str| {
        let mut subject = program.subject(item);
        subject.truncate(subject.find('(').filter(|_| !pattern.contains('(')).unwrap_or(subject.len()));
        subject
    };
    let matching = |pattern: &str| -> Vec<Item> {
        let is_match = |&item: &Item| matches(pattern, &spell(item, pattern));
        if pattern.contains('#') { members().filter(is_match).collect() } else { classes().filter(is_match).collect() }
    };
    // A stack trace has a dot before the member, and a jar has `.class` after the class.
    let dot = spelled.split('(').next().and_then(|head| head.rfind('.')).filter(|_| !spelled.contains(['#', '*']));
    let as_member = dot.map(|dot| format!("{}#{}", &spelled[..dot], &spelled[dot + 1..]));
    let readings = [Some(&*spelled), as_member.as_deref(), spelled.strip_suffix(".class")];
    if let Some(items) = readings.into_iter().flatten().map(matching).find(|items| !items.is_empty()) {
        return Ok(items);
    }
    let suggest = |wanted: &str| {
        let known: Vec<Item> = if wanted.contains('#') { members().collect() } else { classes().collect() };
        suggestions(wanted, known.into_iter().map(|item| spell(item, wanted)))
    };
    let error = Diagnostic::error(format!("the input has nothing named `{name}`"));
    let close = readings.into_iter().flatten().map(suggest).find(|close| !close.is_empty()).unwrap_or_default();
    Err(if close.is_empty() { error } else { error.with_help(format!("did you mean {}?", close.join(" or "))) }.into())
}

/// The names that are spelt most alike, with or without their packages.
fn suggestions(wanted: &str, known: impl Iterator<Item = String>) -> Vec<String> {
    let wanted = wanted.to_lowercase();
    let limit = wanted.rsplit(['.', '#']).next().unwrap_or_default().len() / 3 + 1;
    let distance = |name: &str| {
        let name = name.to_lowercase();
        let class_end = name.find('#').unwrap_or(name.len());
        let unqualified = &name[name[..class_end].rfind('.').map_or(0, |dot| dot + 1)..];
        let is_near = |form: &&str| form.len().abs_diff(wanted.len()) <= limit;
        [&*name, unqualified].into_iter().filter(is_near).map(|form| strsim::osa_distance(&wanted, form)).min()
    };
    let mut close: Vec<(usize, String)> =
        known.filter_map(|name| Some((distance(&name).filter(|&it| it <= limit)?, name))).collect();
    close.sort_unstable();
    close.dedup();
    close.into_iter().take(MAX_SUGGESTIONS).map(|(_, name)| format!("`{name}`")).collect()
}

/// Whether `text` is `pattern` with any text for each `*`.
fn matches(pattern: &str, text: &str) -> bool {
    let Some((first, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inner = text.strip_prefix(first).and_then(|text| text.strip_suffix(last));
    inner.and_then(|inner| middle.split('*').try_fold(inner, |left, part| Some(left.split_once(part)?.1))).is_some()
}
