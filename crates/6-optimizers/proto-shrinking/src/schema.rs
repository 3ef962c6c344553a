//! The messages and the extensions of a program. Their generated code is read when it is first asked for.

pub(crate) mod definitions;

use std::sync::OnceLock;

use jarpress_bytecode::lift;
use jarpress_ir::Function;
use jarpress_names::{FieldRef, Type};
use jarpress_program::{ClassId, FieldId, MethodId, Pins, Program};
use rustc_hash::{FxHashMap, FxHashSet};

use self::definitions::Definition;
use crate::runtime::{Runtime, dynamic_method};
use crate::table::{Table, Unreadable};

pub(crate) struct Schema<'a> {
    /// The pins as they were before the trace.
    pub(crate) pins: &'a Pins,
    pub(crate) runtime: Runtime,
    /// The methods that could not be lowered after an edit.
    uneditable: &'a FxHashSet<MethodId>,
    tables: FxHashMap<ClassId, (MethodId, OnceLock<Result<Table, Unreadable>>)>,
    /// For each class that declares extensions.
    definitions: FxHashMap<ClassId, OnceLock<FxHashMap<FieldId, Definition>>>,
}

impl<'a> Schema<'a> {
    pub(crate) fn new(program: &Program, pins: &'a Pins, uneditable: &'a FxHashSet<MethodId>) -> Self {
        // The trace pins a class with several versions whole.
        let classes = program.classes().iter().copied().filter(|&class| !program[class].has_other_versions());
        let runtime = Runtime::of(program, classes.clone().filter(|&it| dynamic_method(program, it).is_some()));
        let has_extensions =
            |&it: &ClassId| program[it].fields().any(|field| runtime.is_extension(program[field].ty()));
        let tables = classes.clone().filter_map(|it| Some((it, (dynamic_method(program, it)?, OnceLock::new()))));
        let definitions = classes.filter(has_extensions).map(|class| (class, OnceLock::new()));
        let (tables, definitions) = (tables.collect(), definitions.collect());
        Self { pins, runtime, uneditable, tables, definitions }
    }

    pub(crate) fn can_edit(&self, program: &Program, method: MethodId) -> bool {
        !self.uneditable.contains(&method)
            && !self.pins.keeps_bytecode(method)
            && !program[program[method].holder()].has_other_versions()
    }

    /// Lifting gives the same values each time, so they can be recorded without the function.
    pub(crate) fn lift_to_edit(&self, program: &Program, method: MethodId) -> Option<Function> {
        self.can_edit(program, method).then(|| lift(&program[method]).ok())?
    }

    pub(crate) fn message(&self, program: &Program, ty: Type) -> Option<ClassId> {
        program.input_class(ty).filter(|class| self.tables.contains_key(class))
    }

    pub(crate) fn builds_table(&self, program: &Program, method: MethodId) -> bool {
        self.tables.get(&program[method].holder()).is_some_and(|&(builder, _)| builder == method)
    }

    pub(crate) fn table(&self, program: &Program, class: ClassId) -> Result<&Table, Unreadable> {
        let (method, table) = self.tables.get(&class).ok_or(Unreadable::Absent)?;
        table.get_or_init(|| Table::read(program, &self.runtime, *method)).as_ref().map_err(|&why| why)
    }

    /// The field that a reference means, with the table that names it.
    pub(crate) fn listed_field(&self, program: &Program, field: FieldRef) -> Option<(FieldId, &Table)> {
        let class = self.message(program, field.holder)?;
        let (field, table) = (program[class].field(field.name, field.ty)?, self.table(program, class).ok()?);
        table.lists(field).then_some((field, table))
    }

    pub(crate) fn declares_extensions(&self, class: ClassId) -> bool {
        self.definitions.contains_key(&class)
    }

    /// `None` if the field is not set the way that protoc sets an extension.
    pub(crate) fn definition(&self, program: &Program, field: FieldId) -> Option<&Definition> {
        let holder = program[field].holder();
        self.definitions.get(&holder)?.get_or_init(|| definitions::read(program, self, holder)).get(&field)
    }
}
