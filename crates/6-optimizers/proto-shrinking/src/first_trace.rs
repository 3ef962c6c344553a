//! The extension of the first trace, which reads the tables and decides what is pruned.
//!
//! The instructions that only serve one field are held back from the trace, so that the field is live only if something
//! else uses it. Whenever the tracer is idle, the fields that must stay for other reasons are added, and the held-back
//! instructions of all live fields are traced. What is never traced is what gets pruned.

use std::sync::{Mutex, PoisonError};

use jarpress_names::Type;
use jarpress_program::{Bodies, Cause, ClassId, FieldId, Item, MethodId, Pin, Program, Refusal};
use jarpress_reachability::{Extension, Fact, Reference, Tracer};
use rustc_hash::FxHashMap;

use crate::info::Presence;
use crate::plan::{Part, Plan};
use crate::printing;
use crate::reason;
use crate::runtime;
use crate::schema::Schema;
use crate::table::{Entry, Table, Unreadable};
use crate::validation::Validation;

const READ_BY_NAME: &str = "the protobuf runtime finds it by name";

/// Treats a field as one that the runtime reads and writes by reflection.
pub(crate) fn keep_for_runtime(tracer: &mut Tracer<'_>, field: FieldId) {
    tracer.rely_on(field, Pin::NO_OPTIMIZE, "is in the message-info table of", READ_BY_NAME);
}

pub(crate) struct FirstTrace<'a> {
    pub(crate) schema: &'a Schema<'a>,
    prunes: bool,
    keeps_printing: bool,
    /// The plans that the worker threads have made since the tracer was last idle.
    plans: Mutex<FxHashMap<MethodId, Plan>>,
    steps_seen: usize,
    validation: Validation,
    used_bits: FxHashMap<FieldId, u32>,
    is_lookup_used: bool,
    /// The offered extensions, by their message and number.
    numbers: FxHashMap<(Type, i32), Vec<FieldId>>,
    ties: Vec<Vec<FieldId>>,
    /// The entries of `tables` that are not live so far.
    dormant_entries: Vec<(&'a Table, &'a Entry)>,
    /// The offered extensions that are not live so far, each with a method that offers it.
    dormant_extensions: Vec<(MethodId, FieldId)>,
    /// The parts that are held back so far.
    pub(crate) dormant_parts: Vec<(MethodId, Part)>,
    /// The tables that can be built.
    pub(crate) tables: Vec<&'a Table>,
    pub(crate) refusals: Vec<(Item, Refusal)>,
}

impl Extension for FirstTrace<'_> {
    fn revise(&self, program: &Program, _: &Bodies, method: MethodId, references: &mut Vec<Reference>) {
        if self.schema.builds_table(program, method) {
            // Reading it now does so in parallel.
            _ = self.schema.table(program, program[method].holder());
        }
        if self.prunes
            && let Some(plan) = Plan::make(program, self.schema, method, references)
        {
            self.plans.lock().unwrap_or_else(PoisonError::into_inner).insert(method, plan);
        }
    }

    fn when_idle(&mut self, tracer: &mut Tracer<'_>) {
        for index in std::mem::replace(&mut self.steps_seen, tracer.steps().len())..self.steps_seen {
            let fact = tracer.steps()[index].fact;
            if let Fact::Live(Item::Class(class)) = fact
                && runtime::dynamic_method(tracer.program(), class).is_some()
            {
                // The runtime gets from the class of a message to its default instance, by way of its name.
                tracer.initialize_by_reflection(class);
            }
            let Fact::Runs(method) = fact else { continue };
            if let Some(plan) = self.plans.get_mut().unwrap_or_else(PoisonError::into_inner).remove(&method) {
                self.adopt(tracer.program(), method, plan);
            }
            if self.schema.builds_table(tracer.program(), method) {
                tracer.because_of(fact, |tracer| self.open_table(tracer, tracer.program()[method].holder()));
            }
        }
        self.wake_entries(tracer);
        self.wake_extensions(tracer);
        self.wake_parts(tracer);
    }
}

impl<'a> FirstTrace<'a> {
    pub(crate) fn new(schema: &'a Schema<'a>, prunes: bool, keeps_printing: bool) -> Self {
        Self {
            schema,
            prunes,
            keeps_printing,
            plans: Mutex::default(),
            steps_seen: 0,
            validation: Validation::default(),
            used_bits: FxHashMap::default(),
            is_lookup_used: false,
            numbers: FxHashMap::default(),
            ties: Vec::new(),
            dormant_entries: Vec::new(),
            dormant_extensions: Vec::new(),
            dormant_parts: Vec::new(),
            tables: Vec::new(),
            refusals: Vec::new(),
        }
    }

    fn adopt(&mut self, program: &Program, method: MethodId, plan: Plan) {
        for field in plan.offers {
            let Some(definition) = self.schema.definition(program, field) else { continue };
            self.numbers.entry((definition.host, definition.number)).or_default().push(field);
            if let Some(payload) = definition.payload {
                self.validation.add(program, self.schema, definition.host, payload);
            }
            self.dormant_extensions.push((method, field));
        }
        plan.bits.into_iter().for_each(|(word, mask)| *self.used_bits.entry(word).or_default() |= mask);
        self.is_lookup_used |= plan.uses_lookup;
        self.ties.extend(plan.ties);
        self.dormant_parts.extend(plan.parts.into_iter().map(|part| (method, part)));
        self.refusals.extend(plan.refusals);
    }

    fn open_table(&mut self, tracer: &mut Tracer<'_>, class: ClassId) {
        let program = tracer.program();
        tracer.pin(class, Pin::NO_OPTIMIZE, &Cause::Platform("the protobuf runtime has a schema for each class"));
        if self.keeps_printing {
            printing::keep_accessors(tracer, class);
        }
        let table = match self.schema.table(program, class) {
            Ok(table) => table,
            Err(Unreadable::Absent) => return,
            Err(Unreadable::UnknownShape) => {
                let fields = program[class].fields().filter(|&field| !program[field].is_static());
                fields.for_each(|field| tracer.pin(field, Pin::KEEP, &Cause::Platform(READ_BY_NAME)));
                return self.refusals.push((class.into(), reason::UNKNOWN_TABLE));
            }
        };
        let can_edit = self.schema.can_edit(program, table.method);
        if !can_edit {
            table.fields().for_each(|field| tracer.pin(field, Pin::NO_RENAME, &Cause::Platform(READ_BY_NAME)));
        }
        if self.prunes && can_edit {
            let payloads = table.entries.iter().filter_map(|entry| entry.payload);
            payloads.for_each(|payload| self.validation.add(program, self.schema, program[class].ty(), payload));
        } else {
            table.fields().for_each(|field| keep_for_runtime(tracer, field));
        }
        self.dormant_entries.extend(table.entries.iter().map(|entry| (table, entry)));
        self.tables.push(table);
    }

    fn wake_entries(&mut self, tracer: &mut Tracer<'_>) {
        let mut entries = std::mem::take(&mut self.dormant_entries);
        entries.retain(|&(table, entry)| {
            let is_used = is_live(tracer, entry.field) || self.is_presence_used(tracer, entry);
            let is_validated = entry.info.is_required_or_map() || self.is_validated(entry.payload);
            if !is_used && !is_validated {
                return true;
            }
            if self.prunes && tracer.holds(Fact::Kept(entry.field.into())) {
                self.refusals.push((entry.field.into(), reason::PINNED));
            } else if !is_used {
                self.refusals.push((entry.field.into(), reason::VALIDATED));
            }
            tracer.because_of(Fact::Runs(table.method), |tracer| {
                [entry.field].into_iter().chain(entry.presence).for_each(|field| keep_for_runtime(tracer, field));
                // The runtime initializes the class in order to get at its default instance.
                entry.payload.into_iter().for_each(|ty| tracer.follow(table.method, Reference::Exposed(ty)));
            });
            false
        });
        self.dormant_entries = entries;
    }

    fn is_presence_used(&self, tracer: &Tracer<'_>, entry: &Entry) -> bool {
        entry.presence.is_some_and(|field| match entry.info.presence {
            Presence::Bit { bit, .. } => {
                tracer.holds(Fact::Kept(field.into()))
                    || self.used_bits.get(&field).is_some_and(|it| it >> bit & 1 == 1)
            }
            Presence::Oneof(_) | Presence::Implicit => is_live(tracer, field),
        })
    }

    fn is_validated(&self, payload: Option<Type>) -> bool {
        payload.is_some_and(|payload| self.validation.is_validated(payload))
    }

    fn wake_extensions(&mut self, tracer: &mut Tracer<'_>) {
        let mut extensions = std::mem::take(&mut self.dormant_extensions);
        extensions.retain(|&(method, field)| {
            if tracer.holds(Fact::Kept(field.into())) {
                self.refusals.push((field.into(), reason::PINNED));
            } else if !is_live(tracer, field) {
                let Some(reason) = self.reason_to_keep(tracer, field) else { return true };
                self.refusals.push((field.into(), reason));
                let link = "cannot be pruned from";
                tracer.because_of(Fact::Runs(method), |tracer| tracer.establish(Fact::Live(field.into()), link));
            }
            false
        });
        self.dormant_extensions = extensions;
    }

    fn reason_to_keep(&self, tracer: &Tracer<'_>, field: FieldId) -> Option<Refusal> {
        let program = tracer.program();
        let definition = self.schema.definition(program, field)?;
        let can_be_parsed = program.input_class(definition.host).is_none_or(|it| tracer.holds(Fact::Instantiated(it)));
        let any_live = |fields: &[FieldId]| fields.iter().any(|&field| is_live(tracer, field));
        if self.is_lookup_used {
            Some(reason::LOOKUP_USED)
        } else if can_be_parsed && self.is_validated(definition.payload) {
            Some(reason::VALIDATED)
        } else if any_live(&self.numbers[&(definition.host, definition.number)]) {
            Some(reason::SHARED_NUMBER)
        } else {
            self.ties.iter().any(|tied| tied.contains(&field) && any_live(tied)).then_some(reason::SHARED_CALL)
        }
    }

    fn wake_parts(&mut self, tracer: &mut Tracer<'_>) {
        self.dormant_parts.retain(|(method, part)| {
            let fact = Fact::Live(part.needs);
            let is_needed = tracer.holds(fact);
            if is_needed {
                tracer.because_of(fact, |tracer| part.references.iter().for_each(|&it| tracer.follow(*method, it)));
            }
            !is_needed
        });
    }
}

fn is_live(tracer: &Tracer<'_>, field: FieldId) -> bool {
    tracer.holds(Fact::Live(field.into()))
}
