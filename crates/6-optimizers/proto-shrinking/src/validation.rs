//! Which messages lead to a required field or a map, through fields and extensions.
//!
//! The answer flows backwards along the edges, so a cycle hides nothing.

use jarpress_names::Type;
use jarpress_program::Program;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::schema::Schema;

#[derive(Default)]
pub(crate) struct Validation {
    explored: FxHashSet<Type>,
    validated: FxHashSet<Type>,
    /// For each message that is not validated so far, those that can hold it.
    holders: FxHashMap<Type, Vec<Type>>,
}

impl Validation {
    /// Whether a message that was added leads to one of the two. It may come to later, when an extension is added.
    pub(crate) fn is_validated(&self, message: Type) -> bool {
        self.validated.contains(&message)
    }

    /// Records that `holder` can hold `payload`, and all that the fields of that can hold in turn.
    pub(crate) fn add(&mut self, program: &Program, schema: &Schema<'_>, holder: Type, payload: Type) {
        let mut edges = vec![(holder, payload)];
        while let Some((holder, payload)) = edges.pop() {
            if self.explored.insert(payload) {
                // A message that we cannot read may have anything.
                let table = schema.message(program, payload).and_then(|class| schema.table(program, class).ok());
                let entries = table.iter().flat_map(|table| &table.entries);
                edges.extend(entries.clone().filter_map(|entry| Some((payload, entry.payload?))));
                if table.is_none() || entries.clone().any(|entry| entry.info.is_required_or_map()) {
                    self.mark(payload);
                }
            }
            if self.is_validated(payload) {
                self.mark(holder);
            } else {
                self.holders.entry(payload).or_default().push(holder);
            }
        }
    }

    fn mark(&mut self, message: Type) {
        let mut pending = vec![message];
        while let Some(message) = pending.pop() {
            self.validated.insert(message);
            pending.extend(self.holders.remove(&message).unwrap_or_default());
        }
    }
}
