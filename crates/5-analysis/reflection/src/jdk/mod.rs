//! The one table of what the JDK's methods observe.
//!
//! ```text
//! [java/lang/Class]                       the classes that the rows below are about; `java/rmi/` is a package tree
//! getField getFields: find fields public  these methods, their overloads and their overrides: their actions
//! forName(java/lang/Module): find-class   only the overloads whose parameters begin so
//! getField: record FIELD                  the hook that the recorder puts into the method itself
//! *: inert                                the methods that the class declares, and that have no other row
//! extends: objects whole                  what happens to the instances of a program's subclasses
//! always: loads java/lang/Thread new      what the class may do in any program
//! "some.key": carried new                 what it may do in a program whose code has this text
//! ```
//!
//! Rows with the same head add up. The rows of a package apply besides those of its classes and subpackages.

mod action;
#[cfg(test)]
mod audit;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use jarpress_names::{Symbol, Type};
use jarpress_program::{ClassId, MethodId, Program};
use rustc_hash::FxHashMap;

use crate::terms::Selection;

pub(crate) use self::action::Action;

pub(crate) static TABLE: LazyLock<Table> = LazyLock::new(|| Table::parse(include_str!("methods.txt")));

#[derive(Default)]
pub(crate) struct Table {
    by_name: FxHashMap<Symbol, Vec<NamedRow>>,
    other_methods: FxHashMap<Type, Vec<Action>>,
    subclasses: FxHashMap<Type, Vec<Action>>,
    packages: BTreeMap<&'static [u8], Vec<Action>>,
    pub(crate) always: Vec<(Type, Action)>,
    pub(crate) keys: FxHashMap<Symbol, Vec<Action>>,
    recorded: Vec<RecordedMethod>,
}

struct NamedRow {
    holder: Type,
    methods: Selection,
    actions: Vec<Action>,
}

/// A method of the JDK that a recorder must watch, with all its overloads.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct RecordedMethod {
    /// The internal name of its class.
    pub holder: &'static str,
    /// Its name.
    pub name: &'static str,
    /// What the recorder calls that kind of reflection.
    pub hook: &'static str,
}

/// The methods through which a running program's reflection passes, also where the JDK reflects on its behalf.
pub fn recorded_methods() -> &'static [RecordedMethod] {
    &TABLE.recorded
}

impl Table {
    fn parse(text: &'static str) -> Self {
        let (mut table, mut section) = (Self::default(), "");
        for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            if let Some(names) = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
                section = names;
            } else if table.add_row(section, line).is_none() {
                panic!("bad row: {line}");
            }
        }
        for (package, actions) in table.packages.clone() {
            let is_below = |other: &[u8]| other.strip_prefix(package).is_some_and(|rest| rest.starts_with(b"/"));
            table.packages.iter_mut().filter(|(other, _)| is_below(other)).for_each(|(_, it)| it.extend(&actions));
        }
        table
    }

    fn add_row(&mut self, section: &'static str, line: &'static str) -> Option<()> {
        let (heads, actions) = line.split_once(':')?;
        for text in actions.split(';').map(str::trim) {
            let hook = text.strip_prefix("record ");
            let actions = if hook.is_some() { Vec::new() } else { Action::parse(text)? };
            for holder in section.split_whitespace() {
                for head in heads.split_whitespace() {
                    self.recorded.extend(hook.map(|hook| RecordedMethod { holder, name: head, hook }));
                    actions.iter().for_each(|&action| self.add(holder, head, action));
                }
            }
        }
        Some(())
    }

    fn add(&mut self, holder: &'static str, head: &str, action: Action) {
        if let Some(package) = holder.strip_suffix('/') {
            return self.packages.entry(package.as_bytes()).or_default().push(action);
        }
        let holder = Type::class(holder);
        match head {
            "*" => self.other_methods.entry(holder).or_default().push(action),
            "extends" => self.subclasses.entry(holder).or_default().push(action),
            "always" => self.always.push((holder, action)),
            _ if head.starts_with('"') => {
                self.keys.entry(Symbol::new(head.trim_matches('"'))).or_default().push(action)
            }
            _ => {
                let methods = Selection::parse(head);
                let rows = self.by_name.entry(methods.name).or_default();
                match rows.iter_mut().find(|row| (row.holder, row.methods) == (holder, methods)) {
                    Some(row) => row.actions.push(action),
                    None => rows.push(NamedRow { holder, methods, actions: vec![action] }),
                }
            }
        }
    }
}

/// The actions of one method.
#[derive(Clone, Copy, Default)]
pub(crate) struct Row {
    own: &'static [Action],
    of_package: &'static [Action],
}

impl Row {
    /// The table's row for a method of the JDK. Other methods have none, except the helper that javac generated for a
    /// class literal before Java 5.
    pub(crate) fn of(program: &Program, method: MethodId) -> Self {
        let (data, holder) = (&program[method], &program[program[method].holder()]);
        if !holder.is_in_jdk() {
            let is_literal = data.proto().result() == Type::CLASS && data.is_static() && data.name() == "class$";
            let own: &[Action] = if is_literal { &[Action::FindClass { initializes: true }] } else { &[] };
            return Self { own, of_package: &[] };
        }
        let rows = TABLE.by_name.get(&data.name()).map_or(&[][..], Vec::as_slice);
        let row_in = |class: ClassId| {
            let rows = rows.iter().filter(|row| row.holder == program[class].ty());
            let rows = rows.filter(|row| data.proto().params().starts_with(row.methods.params()));
            rows.max_by_key(|row| row.methods.params().len())
        };
        let named = match rows {
            [] => None,
            _ if data.is_virtual() => program.ancestors(data.holder()).find_map(row_in),
            _ => row_in(data.holder()),
        };
        let own = named.map(|row| &row.actions).or_else(|| TABLE.other_methods.get(&holder.ty()));
        let parent = |package: &&'static [u8]| Some(&package[..package.iter().rposition(|&byte| byte == b'/')?]);
        let mut packages = std::iter::successors(Some(holder.ty().package()), parent);
        let of_package = packages.find_map(|package| TABLE.packages.get(package));
        Self { own: own.map_or(&[], Vec::as_slice), of_package: of_package.map_or(&[], Vec::as_slice) }
    }

    pub(crate) fn actions(self) -> impl Iterator<Item = Action> {
        self.own.iter().chain(self.of_package).copied()
    }

    pub(crate) fn has(self, action: Action) -> bool {
        self.own.contains(&action)
    }

    /// Whether the method observes anything.
    pub(crate) fn is_reflective(self) -> bool {
        self.actions().any(|action| !action.is_plumbing())
    }

    /// Whether the table says what the method does with a class or a member that it is given.
    pub(crate) fn is_listed(self) -> bool {
        !self.own.is_empty()
    }
}

/// What the JDK does with the instances of the subclasses of one of its classes.
pub(crate) fn actions_on_subclasses(class: Type) -> &'static [Action] {
    TABLE.subclasses.get(&class).map_or(&[], Vec::as_slice)
}

/// The classes of the JDK whose methods of this name have a row.
pub(crate) fn classes_with_row(name: Symbol) -> impl Iterator<Item = Type> {
    TABLE.by_name.get(&name).into_iter().flatten().map(|row| row.holder)
}
