//! Restores the names, the lines and the inlined frames of a stack trace.

mod elision;
mod messages;

use rustc_hash::FxHashMap;

use self::elision::Traces;
use crate::{ClassMapping, Mapping, MemberMapping};

const NATIVE: &str = "Native Method";

/// A mapping, indexed for restoring stack traces.
#[derive(Debug)]
pub struct Retracer<'a> {
    by_name: FxHashMap<&'a str, &'a ClassMapping>,
    source_files: FxHashMap<&'a str, &'a str>,
}

/// A line such as `\tat app//a.b(SourceFile:3) ~[app.jar]`.
struct FrameLine<'t> {
    /// What stands before `at`.
    indent: &'t str,
    /// The class loader and the module.
    origin: &'t str,
    class: &'t str,
    method: &'t str,
    place: &'t str,
    line: Option<u32>,
    tail: &'t str,
}

#[derive(PartialEq)]
struct Frame<'a> {
    class: &'a str,
    method: &'a str,
    line: Option<u32>,
}

impl<'a> Retracer<'a> {
    /// Indexes `mapping`.
    pub fn new(mapping: &'a Mapping) -> Self {
        let classes = mapping.classes.iter();
        Self {
            by_name: classes.clone().map(|class| (&*class.name, class)).collect(),
            source_files: classes.filter_map(|it| Some((&*it.original, it.source_file.as_deref()?))).collect(),
        }
    }

    /// `text` with every stack trace in it restored. Other lines stay as they are. Where a frame could be one of
    /// several, each after the first is marked `<OR>`.
    pub fn retrace(&self, text: &str) -> String {
        let mut traces = Traces::default();
        let mut lines = text.split_inclusive('\n').peekable();
        while let Some(line) = lines.next() {
            let body = line.trim_end_matches(['\r', '\n']);
            let ending = &line[body.len()..];
            if let Some(frame) = FrameLine::parse(body) {
                traces.add_frame(body, self.frame_lines(&frame).unwrap_or_else(|| vec![body.to_owned()]), ending);
            } else {
                let precedes_frame = lines.peek().is_some_and(|next| FrameLine::parse(next).is_some());
                traces.add_line(self.exception_line(body, precedes_frame).as_deref().unwrap_or(body), ending);
            }
        }
        traces.finish()
    }

    fn frame_lines(&self, frame: &FrameLine<'_>) -> Option<Vec<String>> {
        let class = self.by_name.get(frame.class)?;
        let mut lines = Vec::new();
        for (choice, stack) in candidates(class, frame).iter().enumerate() {
            for (depth, Frame { class, method, line }) in stack.iter().enumerate() {
                let mark = if choice > 0 && depth == 0 { "<OR> " } else { "" };
                let place = match line {
                    Some(line) => format!("{}:{line}", self.source_file(class)),
                    None if frame.place == NATIVE => NATIVE.to_owned(),
                    None => self.source_file(class),
                };
                let FrameLine { indent, origin, tail, .. } = frame;
                lines.push(format!("{indent}{mark}at {origin}{class}.{method}({place}){tail}"));
            }
        }
        Some(lines)
    }

    fn source_file(&self, class: &str) -> String {
        let simple = class.rsplit('.').next().unwrap_or(class);
        let outermost = simple.split('$').find(|part| !part.is_empty()).unwrap_or(simple);
        self.source_files.get(class).map_or_else(|| format!("{outermost}.java"), |&file| file.to_owned())
    }
}

/// The stacks of original frames that one frame may stand for. There is at least one.
fn candidates<'a>(class: &'a ClassMapping, frame: &FrameLine<'a>) -> Vec<Vec<Frame<'a>>> {
    let named = || class.stacks().filter(|stack| stack[0].params.is_some() && stack[0].name == frame.method);
    let restore = |member: &'a MemberMapping, line: Option<u32>| Frame {
        class: member.holder.as_deref().unwrap_or(&class.original),
        method: &member.original,
        line,
    };
    let mut stacks: Vec<Vec<Frame<'a>>> = Vec::new();
    // A method that needs no line table is listed with a range that starts at 0.
    let line = frame.line.unwrap_or(0);
    let is_meant = |member: &MemberMapping| {
        member.lines.as_ref().is_some_and(|lines| lines.contains(&line))
            && (frame.line.is_some() || member.original_lines.as_ref().is_some_and(|it| it.start() == it.end()))
    };
    for stack in named().filter(|stack| is_meant(&stack[0])) {
        let shown = stack.iter().filter(|member| !member.is_synthesized || stack.iter().all(|it| it.is_synthesized));
        stacks.push(shown.map(|member| restore(member, original_line(member, line))).collect());
    }
    if stacks.is_empty() {
        for method in named().filter_map(<[MemberMapping]>::last) {
            let stack = vec![restore(method, frame.line.filter(|_| method.lines.is_none()))];
            if !stacks.contains(&stack) {
                stacks.push(stack);
            }
        }
    }
    if stacks.is_empty() {
        stacks.push(vec![Frame { class: &class.original, method: frame.method, line: frame.line }]);
    }
    stacks
}

/// `None` if the input had no line there.
fn original_line(member: &MemberMapping, line: u32) -> Option<u32> {
    let (Some(lines), Some(original)) = (&member.lines, &member.original_lines) else { return Some(line) };
    Some(original.start().saturating_add(line - lines.start()).min(*original.end())).filter(|&line| line != 0)
}

impl<'t> FrameLine<'t> {
    fn parse(text: &'t str) -> Option<Self> {
        let is_word = |&at: &usize| !text[..at].ends_with(char::is_alphanumeric);
        text.match_indices("at ").map(|(at, _)| at).filter(is_word).find_map(|at| {
            let (qualified, rest) = text[at + "at ".len()..].split_once('(')?;
            let (place, tail) = rest.split_once(')')?;
            let (origin, qualified) = qualified.split_at(qualified.rfind('/').map_or(0, |slash| slash + 1));
            let (class, method) = qualified.rsplit_once('.').filter(|(class, _)| !class.contains(' '))?;
            let line = place.rsplit_once(':').and_then(|(_, line)| line.parse().ok());
            Some(Self { indent: &text[..at], origin, class, method, place, line, tail })
        })
    }
}
