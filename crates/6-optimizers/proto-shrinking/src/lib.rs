//! Traces protobuf-lite messages, and prunes the extensions and fields that nothing uses.
//!
//! The lite runtime finds a message's fields by the names in a table. Reading that table makes keep rules unnecessary,
//! and lets the fields be renamed. Pruning goes further:
//!
//! ```java
//! static final GeneratedExtension<Order, Note> note = newSingularGeneratedExtension(…, Note.class);
//! static void registerAllExtensions(ExtensionRegistryLite registry) { registry.add(note); }
//! ```
//!
//! If nothing else reads `note`, both statements go, and `Note` with them. A field that only the table names goes from
//! the table.
//!
//! Tracing is exact. Pruning is not, and so must be asked for: the runtime keeps pruned data as unknown fields and writes
//! it out again, but in another order, and without looking into it. Whatever leads to a required field or a map stays.
//!
//! ```
//! use jarpress_diagnostics::Remarks;
//! use jarpress_names::Type;
//! use jarpress_program::{Bodies, InputClass, Origin, Program};
//! use jarpress_proto_shrinking::Protos;
//!
//! let schema = "syntax = 'proto2'; message Order { optional Note note = 1; } message Note {}";
//! let source = "class Main { public static void main(String[] args) { Shop.Order.getDefaultInstance().hashCode(); } }";
//! # let jdk = jarpress_testkit::Jdk::get(17);
//! # let files = jarpress_testkit::Protobuf::get().compile(&jdk, &[("shop.proto", schema), ("Main.java", source)]);
//! # let parse = |bytes: &[u8]| jarpress_classfile::ClassFile::parse(bytes.to_vec()).unwrap();
//! # let classes = files.classes().map(|(_, bytes)| InputClass { file: parse(bytes), origin: Origin::default() }).collect();
//! # let libraries = jarpress_archive::ClassPath::open(&[jdk.home().into()])?;
//! let mut program = Program::new(classes, libraries)?;
//! jarpress_reachability::pin_entry_point(&mut program, Type::class("Main"));
//!
//! let mut protos = Protos::default().pruning(true);
//! let reachability = protos.trace(&mut program, &Remarks::default())?;
//! let is_instantiated = |name| !reachability.instantiation(program.class(Type::class(name)).unwrap()).is_empty();
//! assert!(is_instantiated("Shop$Order") && !is_instantiated("Shop$Note"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod edit;
mod first_trace;
mod flow;
mod info;
mod names;
mod plan;
mod printing;
mod reason;
mod runtime;
mod schema;
mod table;
mod validation;

use std::sync::Arc;

use jarpress_classfile::ReadError;
use jarpress_diagnostics::Remarks;
use jarpress_program::{Bodies, Cause, ClassId, FieldId, Item, MethodId, Pin, Program};
use jarpress_reachability::{Environment, Extension, Fact, Reachability, TraceError, Tracer, trace_in};
use rustc_hash::FxHashSet;

use crate::first_trace::{FirstTrace, keep_for_runtime};
use crate::runtime::Runtime;
use crate::schema::Schema;

/// The name under which this pass gives its remarks.
pub const NAME: &str = "proto-shrinking";

/// The protobuf messages of one program. It makes the first [trace](Self::trace), and must be an [`Extension`] of each
/// later one.
#[derive(Default, Debug)]
pub struct Protos {
    prunes: bool,
    expects_renaming: bool,
    environment: Arc<Environment>,
    messages: Vec<Message>,
}

/// What is remembered of a table after the first trace, so that optimizers need not leave its code recognizable.
#[derive(Debug)]
struct Message {
    class: ClassId,
    method: MethodId,
    fields: Vec<FieldId>,
}

impl Protos {
    /// Sets the resources and the assumptions of the first trace.
    pub fn within(self, environment: Arc<Environment>) -> Self {
        Self { environment, ..self }
    }

    /// Sets whether unused extensions and fields are pruned.
    pub fn pruning(self, prunes: bool) -> Self {
        Self { prunes, ..self }
    }

    /// Sets whether fields may be renamed. If so, the program runs only after [`follow_renaming`](Self::follow_renaming).
    pub fn expecting_renaming(self, expects_renaming: bool) -> Self {
        Self { expects_renaming, ..self }
    }

    /// Traces a program of which nothing is lifted yet, and edits its bytecode so that no code that runs refers to what
    /// is pruned. Shaking then removes that.
    pub fn trace(&mut self, program: &mut Program, remarks: &Remarks) -> Result<Reachability, TraceError> {
        self.trace_with(program, remarks, &mut [])
    }

    /// Like [`trace`](Self::trace), with further extensions.
    pub fn trace_with(
        &mut self,
        program: &mut Program,
        remarks: &Remarks,
        others: &mut [Box<dyn Extension + '_>],
    ) -> Result<Reachability, TraceError> {
        let bodies = Bodies::default();
        let classes = program.classes().iter().copied();
        let runtime =
            Runtime::of(program, classes.clone().filter(|&it| runtime::dynamic_method(program, it).is_some()));
        if runtime.0.is_empty() {
            return trace_in(&self.environment, program, &bodies, &mut borrowed(others));
        }
        for class in classes.filter(|&class| runtime.is_understood(program[class].ty())).collect::<Vec<ClassId>>() {
            program.pins.add(class, Pin::TRUSTED, &Cause::Platform("the tables of the messages say what it finds"));
        }
        let (pins, mut uneditable) = (program.pins.clone(), FxHashSet::default());
        loop {
            let schema = Schema::new(program, &pins, &uneditable);
            let mut trace = FirstTrace::new(&schema, self.prunes, !self.prunes && !self.environment.trusts_rules);
            let mut extensions = borrowed(others);
            extensions.insert(0, &mut trace);
            let reachability = trace_in(&self.environment, program, &bodies, &mut extensions)?;
            let name_of = |field: FieldId| {
                let may_change = self.expects_renaming && !program.pins.keeps_name(field);
                if may_change { names::placeholder(program, field) } else { program[field].name() }
            };
            let edited = edit::new_code(program, &reachability, &trace, name_of);
            let failed: Vec<MethodId> = edited.iter().filter(|(_, code)| code.is_none()).map(|it| it.0).collect();
            if failed.is_empty() {
                edited.into_iter().for_each(|(method, code)| program[method].code = code.map(Into::into));
                self.conclude(program, &reachability, &trace, remarks);
                return Ok(reachability);
            }
            // The edits depend on each other, so the trace starts over, and leaves these methods whole.
            uneditable.extend(failed);
            program.pins = pins.clone();
        }
    }

    fn conclude(&mut self, program: &Program, reachability: &Reachability, trace: &FirstTrace<'_>, remarks: &Remarks) {
        self.messages.extend(trace.tables.iter().map(|table| Message {
            class: program[table.method].holder(),
            method: table.method,
            fields: table.fields().filter(|&field| reachability.is_live(field)).collect(),
        }));
        trace.refusals.iter().for_each(|&(item, reason)| remarks.emit(|| reason::refused(program, item, reason)));
        let mut seen = FxHashSet::default();
        for (_, part) in &trace.dormant_parts {
            if let Item::Field(field) = part.needs
                && seen.insert(field)
            {
                remarks.emit(|| reason::pruned(program, field));
            }
        }
    }

    /// Writes the fields' final names into the tables. It fails on malformed bytecode, as a trace would have.
    pub fn follow_renaming(&self, program: &mut Program, bodies: &mut Bodies) -> Result<(), ReadError> {
        if !self.expects_renaming || self.messages.is_empty() {
            return Ok(());
        }
        let fields = self.messages.iter().flat_map(|message| message.fields.iter().copied());
        names::fill_in(program, bodies, self.messages.iter().map(|message| message.method), fields)
    }
}

impl Extension for Protos {
    fn when_idle(&mut self, tracer: &mut Tracer<'_>) {
        for message in &self.messages {
            let fact = Fact::Instantiated(message.class);
            if tracer.holds(fact) {
                tracer.because_of(fact, |tracer| message.fields.iter().for_each(|&it| keep_for_runtime(tracer, it)));
            }
        }
    }
}

fn borrowed<'a>(extensions: &'a mut [Box<dyn Extension + '_>]) -> Vec<&'a mut dyn Extension> {
    extensions.iter_mut().map(|extension| &mut **extension as &mut dyn Extension).collect()
}
