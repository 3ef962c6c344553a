//! The exception table.
//!
//! Each instruction that can throw needs exactly the handlers of its chain. A row takes eight bytes, so it stretches
//! over the instructions in between for as long as their locals still suit its handler's frame: the verifier checks
//! that at every instruction covered.

use jarpress_classfile::{ExceptionHandler, Label, VerificationType};
use jarpress_names::Type;

use super::blocks::BlockId;
use super::context::Context;
use super::emit::{Assembly, Cover};
use super::frames::{self, Frames, Locals};
use super::locks::Locks;

type Clause = (Option<Type>, BlockId);

/// A row that may still grow.
struct OpenRow {
    clause: Clause,
    start: Label,
    end: Label,
}

struct Table<'a> {
    context: &'a Context<'a>,
    assembly: &'a Assembly,
    frames: &'a Frames,
    /// The outermost first. Closing them from the other end puts the table in order of priority.
    open: Vec<OpenRow>,
    closed: Vec<ExceptionHandler>,
}

pub(super) fn exception_table(
    context: &Context<'_>,
    assembly: &Assembly,
    frames: &Frames,
    locks: &Locks,
) -> Vec<ExceptionHandler> {
    if context.function.chains().is_empty() {
        return Vec::new();
    }
    let mut table = Table { context, assembly, frames, open: Vec::new(), closed: Vec::new() };
    let mut locals = frames.at_entry.clone();
    let mut clauses: Vec<Clause> = Vec::new();
    let (mut held, mut has_changed) = (None, false);
    for &id in &context.layout.order {
        if let Some(frame) = &frames.at_block[id] {
            locals.clone_from(frame);
            has_changed = true;
        }
        for at in assembly.ranges[id].clone() {
            let note = &assembly.notes[at as usize];
            if std::mem::take(&mut has_changed) {
                let unsuited = table.open.iter().position(|row| !table.suits(&locals, row.clause.1));
                table.close_from(unsuited.unwrap_or(usize::MAX));
            }
            if note.cover != Cover::Any
                && std::mem::replace(&mut held, note.held) != note.held
                && note.cover == Cover::AnyWithSameLock
            {
                table.close_from(0);
            }
            match note.cover {
                Cover::Any => {}
                Cover::Exactly(chain) => {
                    clauses.clear();
                    clauses.extend(context.body.handlers(context.function, chain));
                    table.cover_exactly(at, &mut clauses);
                }
                Cover::AnyWithSameLock => {
                    let release = locks.release_handler(held).map(|cont| context.body.block_of[cont]);
                    if let Some(handler) = release.filter(|&handler| table.suits(&locals, handler)) {
                        table.cover_also(at, (None, handler));
                    }
                }
            }
            has_changed = frames::apply(context, note, &mut locals);
        }
    }
    table.close_from(0);
    table.closed
}

impl Table<'_> {
    fn suits(&self, locals: &Locals, handler: BlockId) -> bool {
        let frame = self.frames.at_block[handler].as_ref().expect("a handler has a frame");
        let keeps_flag =
            locals.first() != Some(&VerificationType::UninitializedThis) || locals.first() == frame.first();
        keeps_flag && locals.iter().zip(frame).all(|(&actual, &declared)| self.fits(actual, declared))
    }

    fn fits(&self, actual: VerificationType, declared: VerificationType) -> bool {
        let program = self.context.program;
        frames::plainly_fits(actual, declared)
            || matches!((actual, declared), (VerificationType::Object(ty), VerificationType::Object(target))
                if program.is_subtype(ty, target) == Some(true) && program.is_loadable(ty))
    }

    /// `clauses` is in order of priority.
    fn cover_exactly(&mut self, at: Label, clauses: &mut Vec<Clause>) {
        // No exception passes a catch-all, so the rows that enclose one do no harm.
        let catch_all = clauses.iter().position(|(catch, _)| catch.is_none());
        let base = catch_all.map_or(0, |index| {
            clauses.truncate(index + 1);
            self.open.iter().rposition(|row| row.clause == clauses[index]).unwrap_or(self.open.len())
        });
        let shared = self.open[base..]
            .iter()
            .zip(clauses.iter().rev())
            .take_while(|(row, clause)| row.clause == **clause)
            .count();
        self.close_from(base + shared);
        self.open[base..].iter_mut().for_each(|row| row.end = at + 1);
        self.open.extend(clauses.iter().rev().skip(shared).map(|&clause| OpenRow { clause, start: at, end: at + 1 }));
    }

    fn cover_also(&mut self, at: Label, clause: Clause) {
        match self.open.iter_mut().rfind(|row| row.clause == clause) {
            Some(row) => row.end = at + 1,
            None => self.open.push(OpenRow { clause, start: at, end: at + 1 }),
        }
    }

    fn close_from(&mut self, index: usize) {
        for OpenRow { clause: (catch, handler), start, end } in self.open.drain(index.min(self.open.len())..).rev() {
            self.closed.push(ExceptionHandler { start, end, target: self.assembly.ranges[handler].start, catch });
        }
    }
}
