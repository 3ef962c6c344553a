//! Switches on an enum's ordinal directly, where javac and kotlinc go through a table in a class of its own.
//!
//! ```java
//! switch (Main$1.$SwitchMap$Day[day.ordinal()]) { case 1: … }      ⇒      switch (day.ordinal()) { case 4: … }
//! ```
//!
//! The table exists in case the enum is recompiled without its user, which cannot happen within one program. The table
//! is a constant if its initializer has the known shape and every read of it feeds only such a test. Reading it also
//! initializes its enums, so that effect is preserved where it is observable.

use jarpress_analysis::{Analyses, Initialization, Initializers, Linker, Purity};
use jarpress_classfile::Flags;
use jarpress_diagnostics::Remark;
use jarpress_ir::{Branch, Cont, Function, Literal, Op, Prim, Tail, Value, ValueType};
use jarpress_names::{ArrayKind, Condition, FieldAccess, FieldRef, MethodRef, Signature, Type};
use jarpress_pass::{Preserved, ProgramContext, ProgramPass};
use jarpress_program::{Bodies, ClassId, FieldId, MethodId, Program};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::constants::constants_of;

/// The pass `switch-maps`.
pub struct SwitchMaps<'a> {
    analyses: &'a Analyses<'a>,
}

impl<'a> SwitchMaps<'a> {
    /// Its name in options and remarks.
    pub const NAME: &'static str = "switch-maps";

    /// For the program that `analyses` describes.
    pub fn new(analyses: &'a Analyses<'a>) -> Self {
        Self { analyses }
    }
}

#[derive(Clone)]
struct Table {
    enum_type: Type,
    /// By ordinal; `None` if the enum's constants are not known.
    keys: Option<Vec<i32>>,
    /// The enums that the table's class initializes, each with a constant whose read does the same.
    initializes: Vec<(ClassId, Option<FieldRef>)>,
}

/// One read of a table.
struct Lookup {
    table: FieldId,
    read: Value,
    load: Value,
    test: Cont,
    /// What to read in the table's place.
    trigger: Option<FieldRef>,
}

impl ProgramPass for SwitchMaps<'_> {
    fn name(&self) -> &'static str {
        Self::NAME
    }

    fn preserves(&self) -> Preserved {
        Preserved::Everything
    }

    fn run(&mut self, program: &mut Program, bodies: &mut Bodies, context: &ProgramContext<'_>) -> bool {
        let program = &*program;
        let is_hidden = |&(field, _): &(FieldId, Table)| {
            !program.pins.keeps_shape(field) && !self.analyses.reachability.has_unseen_access(field)
        };
        let found = program.classes().par_iter().filter_map(|&class| tables_of(program, bodies, class)).flatten_iter();
        let mut tables: FxHashMap<FieldId, Table> =
            found.filter(|entry| entry.1.keys.is_some() && is_hidden(entry)).collect();
        if tables.is_empty() {
            return false;
        }
        // If initializing an enum triggers the tables' class again, either that class calls `values()` too early or the
        // enum reads a table that does not exist yet. Both throw.
        let initializations = Initializers::new(program, bodies);
        let mut reaches: FxHashMap<ClassId, Option<Initialization>> = FxHashMap::default();
        tables.retain(|&field, table| {
            table.initializes.iter().all(|&(class, _)| {
                let reach = reaches.entry(class).or_insert_with(|| initializations.of(class));
                reach.as_ref().is_some_and(|reach| !reach.may_start(program[field].holder()))
            })
        });
        let purity = self.analyses.purity(program, bodies);
        let scan =
            |(method, function)| (method, lookups(Linker::of(program, method), method, function, &tables, purity));
        let found: Vec<(MethodId, Vec<Result<Lookup, FieldId>>)> =
            bodies.par_iter().map(scan).filter(|(_, it)| !it.is_empty()).collect();
        let misused: FxHashSet<FieldId> =
            found.iter().flat_map(|(_, it)| it).filter_map(|it| it.as_ref().err().copied()).collect();

        let mut changed = false;
        for (method, lookups) in found {
            let function = bodies.get_mut(method).expect("it was just scanned");
            for lookup in lookups.into_iter().flatten().filter(|lookup| !misused.contains(&lookup.table)) {
                if context.consume_fuel(program[method].original()) {
                    lookup.bypass(function, tables[&lookup.table].keys.as_deref().unwrap_or_default());
                    changed = true;
                    context.remarks().emit(|| {
                        let subject = program.subject(lookup.table);
                        let message =
                            format!("Switched on ordinals in {}, without {subject}.", program.subject(method));
                        Remark::applied(Self::NAME, subject, "BYPASSED", message)
                    });
                }
            }
            function.normalize();
        }
        changed
    }
}

/// A table while its initializer runs.
struct Filling {
    field: Option<FieldId>,
    class: ClassId,
    /// Constants with their keys.
    entries: Vec<(FieldId, i32)>,
}

/// What a value stands for in the initializer of a class of tables.
#[derive(Clone, Copy)]
enum Meaning {
    /// An enum's `values()`, its length, or an array of that length: all by the index of the table.
    Table(usize),
    /// A constant or its ordinal.
    Constant(FieldId),
}

/// Interprets a class's initializer, which must do nothing but fill tables. Its handlers are for removed constants.
fn tables_of(program: &Program, bodies: &Bodies, class: ClassId) -> Option<Vec<(FieldId, Table)>> {
    let data = &program[class];
    let is_table = |field: FieldId| {
        program[field].ty() == Type::INT_ARRAY && program[field].flags.contains(Flags::STATIC | Flags::FINAL)
    };
    let is_plain =
        data.flags.contains(Flags::SYNTHETIC) && data.supertypes().eq([Type::OBJECT]) && data.fields().all(is_table);
    let function = bodies.get(data.method(Signature::CLINIT).filter(|_| is_plain)?)?;
    let linker = Linker { program, from: class };
    let mut meanings: FxHashMap<Value, Meaning> = FxHashMap::default();
    let mut tables: Vec<Filling> = Vec::new();
    let next =
        |&cont: &Cont| if let Tail::InvokeContinuation(jump) = &function[cont].tail { Some(jump.target) } else { None };
    let path: Vec<_> = std::iter::successors(Some(function.entry()), next).take(function.conts().len() + 1).collect();
    for (value, prim) in path.iter().flat_map(|&cont| function.prims_of(cont)) {
        let meaning = |index: usize| meanings.get(prim.args.get(index)?).copied();
        let found = match (prim.op, meaning(0), meaning(1)) {
            (Op::Invoke(_, method), None, _) if method.name == "values" && prim.args.is_empty() => {
                tables.push(Filling {
                    field: None,
                    class: program[linker.call(prim.op)?.0].holder(),
                    entries: Vec::new(),
                });
                Meaning::Table(tables.len() - 1)
            }
            (Op::ArrayLength | Op::NewArray { .. }, Some(table @ Meaning::Table(_)), _) => table,
            (Op::Invoke(_, method), Some(constant @ Meaning::Constant(_)), _) if is_ordinal(method) => constant,
            (Op::Field(access @ FieldAccess::PutStatic, field), Some(table @ Meaning::Table(index)), _) => {
                tables[index].field = Some(linker.field(access, field).filter(|_| tables[index].field.is_none())?);
                table
            }
            (Op::Field(access @ FieldAccess::GetStatic, field), ..) => {
                let field = linker.field(access, field)?;
                tables
                    .iter()
                    .position(|table| table.field == Some(field))
                    .map_or(Meaning::Constant(field), Meaning::Table)
            }
            (
                Op::ArrayStore(ArrayKind::Int),
                Some(table @ Meaning::Table(index)),
                Some(Meaning::Constant(constant)),
            ) => {
                let Literal::Int(key) = function.as_literal(prim.args[2])? else { return None };
                tables[index].entries.push((constant, key));
                table
            }
            _ => return None,
        };
        meanings.insert(value, found);
    }
    let trigger = |entries: &[(FieldId, i32)]| entries.first().map(|&(constant, _)| program[constant].reference());
    let initializes: Vec<_> = tables.iter().map(|table| (table.class, trigger(&table.entries))).collect();
    let finish = |Filling { field, class, entries }| {
        let keys = constants_of(program, bodies, class).and_then(|constants| {
            let mut keys = vec![0; constants.len()];
            for (constant, key) in entries {
                keys[constants.iter().position(|it| it.field == Some(constant))?] = key;
            }
            Some(keys)
        });
        Some((field?, Table { enum_type: program[class].ty(), keys, initializes: initializes.clone() }))
    };
    (path.last() == Some(&function.return_cont())).then(|| tables.into_iter().filter_map(finish).collect())
}

fn is_ordinal(method: MethodRef) -> bool {
    method.name == "ordinal" && method.proto.descriptor() == b"()I"
}

/// The reads of tables that can be bypassed, and as errors the tables that are used in some other way.
fn lookups(
    linker: Linker<'_>,
    method: MethodId,
    function: &Function,
    tables: &FxHashMap<FieldId, Table>,
    purity: &Purity,
) -> Vec<Result<Lookup, FieldId>> {
    let program = linker.program;
    let table_read = |prim: &Prim| match prim.op {
        Op::Field(FieldAccess::GetStatic, field) if field.ty == Type::INT_ARRAY => {
            let is_own_initializer =
                |&it: &FieldId| program[program[it].holder()].method(Signature::CLINIT) == Some(method);
            program.resolve_field(field).ok().filter(|it| tables.contains_key(it) && !is_own_initializer(it))
        }
        _ => None,
    };
    let reads: Vec<(Value, FieldId)> =
        function.prims().filter_map(|(read, prim)| Some((read, table_read(prim)?))).collect();
    if reads.is_empty() {
        return Vec::new();
    }
    let uses = function.use_counts();
    let is_load = |prim: &&Prim| prim.op == Op::ArrayLoad(ArrayKind::Int) && uses[prim.args[0]] == 1;
    let loaded_from: FxHashSet<Value> =
        function.prims().map(|(_, prim)| prim).filter(is_load).map(|prim| prim.args[0]).collect();
    let escapes = |&&(read, _): &&(Value, FieldId)| uses[read] > 0 && !loaded_from.contains(&read);
    let mut found: Vec<Result<Lookup, FieldId>> = reads.iter().filter(escapes).map(|&(_, table)| Err(table)).collect();
    let reads: FxHashMap<Value, FieldId> = reads.into_iter().collect();
    let lookup = |&test: &Cont| {
        let &load = function[test].tail.operands().first().filter(|&&load| uses[load] == 1)?;
        let [read, index] = function.as_prim(load).filter(is_load)?.args[..] else { return None };
        let &id = reads.get(&read)?;
        let table = &tables[&id];
        let Op::Invoke(_, called) = function.as_prim(index)?.op else { return None };
        let mut loud =
            table.initializes.iter().filter(|&&(class, _)| !purity.can_skip_initialization(program, method, class));
        let trigger = match (loud.next(), loud.next()) {
            (None, _) => None,
            (Some(&(_, trigger)), None) => {
                Some(trigger.filter(|&it| linker.field(FieldAccess::GetStatic, it).is_some())?)
            }
            _ => return None,
        };
        let is_known_test = match &function[test].tail {
            Tail::Branch(branch) => only_ordinal(function, branch, table.keys.as_deref()?).is_some(),
            tail => matches!(tail, Tail::Switch(_)),
        };
        (is_known_test && is_ordinal(called) && called.holder == table.enum_type).then_some(Lookup {
            table: id,
            read,
            load,
            test,
            trigger,
        })
    };
    found.extend(function.conts().iter().filter_map(lookup).map(Ok));
    found
}

/// The one ordinal whose key a branch tests for.
fn only_ordinal(function: &Function, branch: &Branch, keys: &[i32]) -> Option<i32> {
    let tested = function
        .as_literal(branch.operands[1])
        .filter(|_| matches!(branch.condition, Condition::Eq | Condition::Ne))?;
    let mut ordinals = (0..).zip(keys).filter(|&(_, &key)| Literal::Int(key) == tested);
    ordinals.next().filter(|_| ordinals.next().is_none()).map(|(ordinal, _)| ordinal)
}

impl Lookup {
    fn bypass(&self, function: &mut Function, keys: &[i32]) {
        if let Tail::Branch(mut branch) = function[self.test].tail {
            let ordinal = only_ordinal(function, &branch, keys).expect("the test was checked");
            branch.operands[1] = function.literal(Literal::Int(ordinal));
            function[self.test].tail = Tail::Branch(branch);
        } else if let Tail::Switch(switch) = &mut function[self.test].tail {
            let cases = (0..).zip(keys).map(|(ordinal, &key)| (ordinal, switch.target(key)));
            switch.cases = cases.filter(|&(_, target)| target != switch.default).collect();
        }
        let ordinal = function.as_prim(self.load).expect("the load was checked").args[1];
        function.replace(self.load, ordinal);
        match (self.trigger, function.as_prim_mut(self.read)) {
            (Some(constant), Some(read)) => {
                read.op = Op::Field(FieldAccess::GetStatic, constant);
                function[self.read].ty = ValueType::Ref(constant.ty);
            }
            _ => function.remove(self.read),
        }
    }
}
