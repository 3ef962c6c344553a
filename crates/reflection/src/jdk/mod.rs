//! The one table of what the JDK's methods observe.
//!
//! ```text
//! [java/lang/Class]                       the classes that the rows below are about; `java/rmi/` is a package tree
//! getField getFields: find fields public  these methods, their overloads and their overrides: their actions
//! *: inert                                the methods that the class declares, and that have no other row
//! extends: objects whole                  what happens to the instances of a program's subclasses
//! ```
//!
//! The rows of a package apply besides those of its classes.

mod action;

use std::sync::LazyLock;

use jarpress_names::{Symbol, Type};
use jarpress_program::{ClassId, MethodId, Program};
use rustc_hash::FxHashMap;

pub(crate) use self::action::{Action, Use};

static TABLE: LazyLock<Table> = LazyLock::new(|| Table::parse(include_str!("methods.txt")));

#[derive(Default)]
struct Table {
    by_name: FxHashMap<Symbol, Vec<(Type, Vec<Action>)>>,
    other_methods: FxHashMap<Type, Vec<Action>>,
    subclasses: FxHashMap<Type, Vec<Action>>,
    packages: FxHashMap<&'static [u8], Vec<Action>>,
}

impl Table {
    fn parse(text: &'static str) -> Self {
        let (mut table, mut section) = (Self::default(), "");
        for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            if let Some(names) = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
                section = names;
                continue;
            }
            let parse = |(methods, actions): (&'static str, &str)| {
                Some((methods, actions.split(';').map(Action::parse).collect::<Option<Vec<Action>>>()?))
            };
            let (methods, actions) = line.split_once(':').and_then(parse).unwrap_or_else(|| panic!("bad row: {line}"));
            for holder in section.split_whitespace() {
                methods.split_whitespace().for_each(|method| table.add(holder, method, &actions));
            }
        }
        table
    }

    fn add(&mut self, holder: &'static str, method: &str, actions: &[Action]) {
        match (holder.strip_suffix('/'), method) {
            (Some(package), _) => self.packages.entry(package.as_bytes()).or_default().extend(actions),
            (None, "*") => self.other_methods.entry(Type::class(holder)).or_default().extend(actions),
            (None, "extends") => self.subclasses.entry(Type::class(holder)).or_default().extend(actions),
            (None, _) => {
                self.by_name.entry(Symbol::new(method)).or_default().push((Type::class(holder), actions.to_vec()));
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
    /// The row of a method of the JDK. Other methods have none, but for the helper that stood for a class literal before
    /// Java 5.
    pub(crate) fn of(program: &Program, method: MethodId) -> Self {
        let (data, holder) = (&program[method], &program[program[method].holder()]);
        if !holder.is_in_jdk() {
            let is_literal = data.proto().result() == Type::CLASS && data.is_static() && data.name() == "class$";
            let own: &[Action] = if is_literal { &[Action::FindClass { initializes: true }] } else { &[] };
            return Self { own, of_package: &[] };
        }
        let rows = TABLE.by_name.get(&data.name()).map_or(&[][..], Vec::as_slice);
        let row_in = |class: ClassId| rows.iter().find(|(ty, _)| *ty == program[class].ty());
        let named = match rows {
            [] => None,
            _ if data.is_virtual() => program.ancestors(data.holder()).find_map(row_in),
            _ => row_in(data.holder()),
        };
        let own = named.map(|(_, actions)| actions).or_else(|| TABLE.other_methods.get(&holder.ty()));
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
    TABLE.by_name.get(&name).into_iter().flatten().map(|&(class, _)| class)
}
