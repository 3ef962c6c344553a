//! Reads the mappings of jarpress, R8 and ProGuard.

use std::ops::RangeInclusive;
use std::str::FromStr;

use serde_json::Value;

use crate::{ClassMapping, Mapping, MemberMapping, RESIDUAL_SIGNATURE_ID, SOURCE_FILE_ID, SYNTHESIZED_ID};

/// A line that is no part of a mapping.
#[derive(Clone, PartialEq, Eq, Debug, thiserror::Error)]
#[error("line {line}: expected {expected}")]
#[non_exhaustive]
pub struct ParseError {
    /// The line, counted from 1.
    pub line: usize,
    expected: &'static str,
}

impl FromStr for Mapping {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let mut classes: Vec<ClassMapping> = Vec::new();
        for (line, text) in (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim)) {
            match (text.strip_prefix('#'), classes.last_mut()) {
                _ if text.is_empty() => {}
                (Some(comment), Some(class)) => read_comment(class, comment),
                (Some(_), None) => {}
                (None, Some(class)) if !text.ends_with(':') => {
                    let expected = "a member, such as `void run(int) -> a`";
                    class.members.push(member(text).ok_or(ParseError { line, expected })?);
                }
                (None, _) => {
                    let expected = "a class, such as `shop.Cart -> a:`";
                    let names = text.strip_suffix(':').and_then(arrow).ok_or(ParseError { line, expected })?;
                    classes.push(ClassMapping::new(names.0, names.1));
                }
            }
        }
        Ok(Self { classes })
    }
}

fn arrow(text: &str) -> Option<(&str, &str)> {
    let (old, new) = text.rsplit_once("->")?;
    Some((old.trim(), new.trim())).filter(|(old, new)| !old.is_empty() && !new.is_empty())
}

/// `[from:to:]type [holder.]name[(params)[:from[:to]]] -> name`
fn member(text: &str) -> Option<MemberMapping> {
    let (old, name) = arrow(text)?;
    let (head, rest) = old.split_once(char::is_whitespace)?;
    let (lines, ty) = match head.rsplit_once(':') {
        Some((lines, ty)) => (Some(range(lines)?), ty),
        None => (None, head),
    };
    let (qualified, params, original_lines) = match rest.rsplit_once('(') {
        Some((qualified, rest)) => {
            let (params, tail) = rest.split_once(')')?;
            let lines = if tail.is_empty() { None } else { Some(range(tail.strip_prefix(':')?)?) };
            (qualified, Some(params.split(',').map(str::trim).collect::<Vec<&str>>().join(",")), lines)
        }
        None => (rest, None, None),
    };
    let qualified = qualified.trim();
    let (holder, original) = qualified.rsplit_once('.').map_or((None, qualified), |(class, it)| (Some(class), it));
    Some(MemberMapping {
        holder: holder.map(str::to_owned),
        original: original.to_owned(),
        ty: ty.to_owned(),
        params,
        name: name.to_owned(),
        lines,
        original_lines,
        ..MemberMapping::default()
    })
}

fn range(text: &str) -> Option<RangeInclusive<u32>> {
    let (from, to) = text.split_once(':').unwrap_or((text, text));
    Some(from.parse().ok()?..=to.parse().ok()?)
}

/// A JSON comment describes the line above it. Older versions of R8 wrote single quotes.
fn read_comment(class: &mut ClassMapping, comment: &str) {
    let parsed = serde_json::from_str::<Value>(comment).or_else(|_| serde_json::from_str(&comment.replace('\'', "\"")));
    let Ok(object) = parsed else { return };
    let text = |key: &str| object[key].as_str().map(str::to_owned);
    match (object["id"].as_str(), class.members.last_mut()) {
        (Some(SOURCE_FILE_ID), _) => class.source_file = text("fileName"),
        (Some(SYNTHESIZED_ID), Some(member)) => member.is_synthesized = true,
        (Some(RESIDUAL_SIGNATURE_ID), Some(member)) => member.residual_signature = text("signature"),
        _ => {}
    }
}
