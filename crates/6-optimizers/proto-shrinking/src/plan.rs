//! What pruning can take out of one method, and what the method needs of the messages.

use jarpress_ir::{Function, Literal, Op, Value};
use jarpress_names::{BinaryOp, Constant, FieldAccess, Signature};
use jarpress_program::{FieldId, Item, MethodId, Program, Refusal};
use jarpress_reachability::Reference;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::flow::Flow;
use crate::reason;
use crate::runtime::Runtime;
use crate::schema::Schema;
use crate::schema::definitions::Operands;

/// Primitives that stay only if an item turns out to be live without them.
pub(crate) struct Part {
    pub(crate) needs: Item,
    pub(crate) prims: Vec<Value>,
    /// What the trace must follow in that case.
    pub(crate) references: Vec<Reference>,
}

#[derive(Default)]
pub(crate) struct Plan {
    pub(crate) parts: Vec<Part>,
    /// The extensions that it offers to the parser, by registering or returning them.
    pub(crate) offers: Vec<FieldId>,
    /// Extensions that meet in one call of `add`, which can only go with all of them.
    pub(crate) ties: Vec<Vec<FieldId>>,
    /// The has-bits that it tests or changes, by word.
    pub(crate) bits: Vec<(FieldId, u32)>,
    /// Whether it can tell which extensions a registry has.
    pub(crate) uses_lookup: bool,
    pub(crate) refusals: Vec<(Item, Refusal)>,
}

impl Plan {
    /// Takes the parts' references out of `references`. `None` if the method has no bearing on pruning.
    pub(crate) fn make(
        program: &Program,
        schema: &Schema<'_>,
        method: MethodId,
        references: &mut Vec<Reference>,
    ) -> Option<Self> {
        let (data, runtime) = (&program[method], &schema.runtime);
        let mut planner = Planner { program, schema, method, plan: Self::default() };
        let defines = data.signature() == Signature::CLINIT && schema.declares_extensions(data.holder());
        let constructs = data.is_constructor() && schema.message(program, program[data.holder()].ty()).is_some();
        let builds_table = schema.builds_table(program, method);
        let words: Vec<FieldId> = references.iter().filter_map(|&it| planner.word_in(it)).collect();
        let is_parser = runtime.is_parser(program[data.holder()].ty());
        let has_flow = !is_parser && references.iter().any(|&it| yields_extension(runtime, it));
        planner.plan.uses_lookup = references.iter().any(|&it| hands_out_lookup(runtime, it));
        if !(defines || constructs || builds_table || has_flow || planner.plan.uses_lookup) && words.is_empty() {
            return None;
        }
        let Some(function) = schema.lift_to_edit(program, method) else {
            let mut plan = planner.plan;
            plan.bits.extend(words.into_iter().map(|word| (word, u32::MAX)));
            plan.uses_lookup |= !is_parser && references.iter().any(|&it| calls_lookup(runtime, it));
            plan.refusals.push((method.into(), reason::UNEDITABLE_CODE));
            return Some(plan);
        };
        if defines {
            planner.add_definitions();
        }
        if constructs {
            planner.add_defaults(&function);
        }
        if builds_table {
            planner.add_objects(&function);
        }
        if has_flow {
            planner.add_offers(&function);
        }
        if !words.is_empty() {
            planner.add_bits(&function);
        }
        planner.plan.hold_back(&function, references);
        Some(planner.plan)
    }

    fn hold_back(&mut self, function: &Function, references: &mut Vec<Reference>) {
        let in_parts: FxHashSet<Value> = self.parts.iter().flat_map(|part| part.prims.iter().copied()).collect();
        let mut held = FxHashSet::default();
        for part in &mut self.parts {
            let prims = part.prims.iter().filter_map(|&value| function.as_prim(value));
            part.references.extend(prims.filter_map(|prim| reference_of(prim.op)));
            held.extend(part.references.iter().copied());
        }
        let others = function.prims().filter(|(value, _)| !in_parts.contains(value));
        others.filter_map(|(_, prim)| reference_of(prim.op)).for_each(|reference| _ = held.remove(&reference));
        references.retain(|reference| !held.contains(reference));
    }
}

struct Planner<'a> {
    program: &'a Program,
    schema: &'a Schema<'a>,
    method: MethodId,
    plan: Plan,
}

impl Planner<'_> {
    fn add_part(&mut self, needs: impl Into<Item>, prims: Vec<Value>) {
        self.plan.parts.push(Part { needs: needs.into(), prims, references: Vec::new() });
    }

    fn word_in(&self, reference: Reference) -> Option<FieldId> {
        let Reference::Field(_, field) = reference else { return None };
        let (field, table) = self.schema.listed_field(self.program, field)?;
        table.is_word(field).then_some(field)
    }

    fn add_definitions(&mut self) {
        for field in self.program[self.program[self.method].holder()].fields() {
            if let Some(definition) = self.schema.definition(self.program, field) {
                self.add_part(field, definition.prims.clone());
            }
        }
    }

    /// Storing a field's default value in a constructor does not count as a use of the field.
    fn add_defaults(&mut self, function: &Function) {
        let operands = Operands::new(self.program, &self.schema.runtime, function);
        let this = function
            .prims()
            .find(|(_, prim)| matches!(prim.op, Op::Construct(_)) && prim.args[0] == function.params()[0]);
        for (store, prim) in function.prims() {
            if let Op::Field(FieldAccess::PutField, field) = prim.op
                && this.is_some_and(|(this, _)| this == prim.args[0])
                && self.program[self.method].proto().params().is_empty()
                && let Some((field, _)) = self.schema.listed_field(self.program, field)
            {
                self.add_part(field, [vec![store], operands.only_for(store)].concat());
            }
        }
    }

    /// The classes and the verifiers in the table. The stores go when the table is re-encoded.
    fn add_objects(&mut self, function: &Function) {
        let Ok(table) = self.schema.table(self.program, self.program[self.method].holder()) else { return };
        let operands = Operands::new(self.program, &self.schema.runtime, function);
        for entry in &table.entries {
            let objects = table.objects[entry.objects.clone()].iter();
            self.add_part(entry.field, objects.flat_map(|object| operands.only_for(object.store)).collect());
        }
    }

    fn add_offers(&mut self, function: &Function) {
        let (program, method, runtime) = (self.program, self.method, &self.schema.runtime);
        // What a kept method returns goes to code that we do not see.
        let is_lookup = runtime.is_lookup(program[method].reference()) && !self.schema.pins.is_kept(method);
        let flow = Flow::of(function, runtime, is_lookup);
        self.plan.uses_lookup |= flow.used.has_lookup || flow.registrations.iter().any(|(_, it)| it.has_lookup);
        if flow.returned.has_unknown {
            self.plan.refusals.push((method.into(), reason::UNKNOWN_ORIGIN));
        }

        // A read that is in no part makes its field live, and so keeps the parts of all other reads.
        let used: FxHashSet<Value> = flow.used.reads.iter().copied().collect();
        let offered = flow.returned.reads.iter().chain(flow.registrations.iter().flat_map(|(_, it)| &it.reads));
        let mut fields: FxHashMap<Value, FieldId> = FxHashMap::default();
        for &read in offered {
            let Some(Op::Field(_, field)) = function.as_prim(read).map(|prim| prim.op) else { continue };
            let Ok(field) = program.resolve_field(field) else { continue };
            if self.schema.definition(program, field).is_none() {
                self.plan.refusals.push((field.into(), reason::UNKNOWN_DEFINITION));
            } else if fields.insert(read, field).is_none() {
                self.plan.offers.push(field);
            }
        }
        let mut staying = used;
        for (call, origins) in &flow.registrations {
            let tied: Option<Vec<FieldId>> = origins.reads.iter().map(|read| fields.get(read).copied()).collect();
            match tied
                .filter(|tied| !(tied.is_empty() || origins.has_null || origins.has_unknown || origins.has_lookup))
            {
                Some(tied) => {
                    self.add_part(tied[0], vec![*call]);
                    self.plan.ties.extend((tied.len() > 1).then_some(tied));
                }
                None => {
                    staying.extend(&origins.reads);
                    self.plan.refusals.extend(origins.has_unknown.then_some((method.into(), reason::UNKNOWN_ORIGIN)));
                }
            }
        }
        for (value, prim) in function.prims() {
            match (prim.op, fields.get(&value)) {
                (_, Some(&field)) if !staying.contains(&value) => self.add_part(field, vec![value]),
                // A lookup tests for each message that has extensions, which must not keep that message.
                (Op::InstanceOf(ty), _) if is_lookup => {
                    self.schema.message(program, ty).into_iter().for_each(|host| self.add_part(host, vec![value]));
                }
                _ => {}
            }
        }
    }

    /// Generated code tests with `word & mask`, and changes bits with `word |= mask` and `word &= ~mask`.
    fn add_bits(&mut self, function: &Function) {
        let uses = function.use_counts();
        let word_of = |value: Value, access: FieldAccess| match function.as_prim(value)?.op {
            Op::Field(actual, field) if actual == access => self.word_in(Reference::Field(access, field)),
            _ => None,
        };
        // Each `&` or `|` of a read with a mask.
        let mut masked: FxHashMap<Value, (Value, BinaryOp, u32)> = FxHashMap::default();
        for (value, prim) in function.prims() {
            if let Op::Binary(op @ (BinaryOp::And | BinaryOp::Or), _) = prim.op
                && let Some(Literal::Int(mask)) = function.as_literal(prim.args[1])
                && uses[prim.args[0]] == 1
            {
                masked.insert(value, (prim.args[0], op, mask as u32));
            }
        }
        let receiver = |value: Value| function.as_prim(value).map(|prim| prim.args[0]);
        let (mut bits, mut explained) = (Vec::new(), FxHashSet::default());
        // Backwards, so that a store comes before its mask, and that before its read.
        for (value, prim) in function.prims().rev() {
            if let Some(word) = word_of(value, FieldAccess::PutField) {
                let update = masked.get(&prim.args[1]).filter(|&&(read, ..)| {
                    uses[prim.args[1]] == 1
                        && word_of(read, FieldAccess::GetField) == Some(word)
                        && receiver(read) == receiver(value)
                });
                explained.extend(update.map(|&(read, ..)| read));
                bits.push((
                    word,
                    update.map_or(u32::MAX, |&(_, op, mask)| if op == BinaryOp::Or { mask } else { !mask }),
                ));
            } else if let Some(&(read, BinaryOp::And, mask)) = masked.get(&value)
                && let Some(word) = word_of(read, FieldAccess::GetField)
            {
                bits.extend(explained.insert(read).then_some((word, mask)));
            } else if let Some(word) = word_of(value, FieldAccess::GetField).filter(|_| !explained.contains(&value)) {
                bits.push((word, u32::MAX));
            }
        }
        self.plan.bits = bits;
    }
}

/// Covers what a part can hold.
fn reference_of(op: Op) -> Option<Reference> {
    match op {
        Op::ConstClass(ty) => Some(Reference::Exposed(ty)),
        Op::InstanceOf(ty) | Op::CheckCast(ty) | Op::NewArray { ty, .. } => Some(Reference::Type(ty)),
        Op::Field(access, field) => Some(Reference::Field(access, field)),
        Op::Invoke(kind, method) => Some(Reference::Invoke(kind, method)),
        _ => None,
    }
}

fn yields_extension(runtime: &Runtime, reference: Reference) -> bool {
    calls_lookup(runtime, reference)
        || matches!(reference, Reference::Field(FieldAccess::GetStatic, field) if runtime.is_extension(field.ty))
}

fn calls_lookup(runtime: &Runtime, reference: Reference) -> bool {
    matches!(reference, Reference::Invoke(_, method) if runtime.is_lookup(method))
}

/// Whether a reference makes a handle of a lookup method, as `registry::findLiteExtensionByNumber` does.
fn hands_out_lookup(runtime: &Runtime, reference: Reference) -> bool {
    let is_lookup =
        |it: &Constant| matches!(it, Constant::MethodHandle(it) if it.method().is_some_and(|it| runtime.is_lookup(it)));
    match reference {
        Reference::CallSite(site) => site.args.iter().any(is_lookup),
        Reference::Constant(constant) => is_lookup(&constant),
        _ => false,
    }
}
