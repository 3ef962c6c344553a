//! Writes statements. Each can complete normally, so none is unreachable.

use super::declarations::TOP_LEVEL;
use super::model::{INT, Kind, Ty};
use super::{Feature, Local, Role, Writer};

const MAX_NESTING: usize = 3;
/// No exception here is a subclass of another, so `catch` clauses can come in any order.
const EXCEPTIONS: [&str; 5] = [
    "NullPointerException",
    "ArithmeticException",
    "ClassCastException",
    "IndexOutOfBoundsException",
    "IllegalArgumentException",
];

impl Writer<'_> {
    /// From one to `most` statements, whose variables end with them.
    pub(super) fn block(&mut self, most: usize) -> String {
        self.scoped(|writer| {
            writer.scope.nesting += 1;
            (0..=writer.random.below(most)).map(|_| writer.statement()).collect()
        })
    }

    pub(super) fn statement(&mut self) -> String {
        loop {
            let kinds = if self.scope.nesting < MAX_NESTING && !self.random.one_in(2 + MAX_NESTING - self.scope.nesting)
            {
                22
            } else {
                13
            };
            let statement = match self.random.below(kinds) {
                0..=2 => {
                    let ty = self.ty();
                    Some(self.declaration(ty))
                }
                3..=5 => self.assignment(),
                6 | 7 => self.member(&|member| member.params.is_some(), 2).map(|(call, _)| call + ";\n"),
                8..=10 => Some(self.observation_of_any()),
                11 => Some(format!("if ({}) {}", self.value(&Ty::Boolean, 1), self.exit())),
                12 => self.library_statement(),
                13 | 14 => Some(self.conditional()),
                15 if self.has(Feature::Loops) => Some(self.scoped(Self::counted_loop)),
                16 | 17 if self.has(Feature::Switches) => Some(self.switch()),
                18 | 19 if self.has(Feature::Handlers) => Some(self.try_statement()),
                20 if self.has(Feature::Locks) => Some(self.synchronized()),
                21 if self.has(Feature::Recursion) => self.scoped(|writer| {
                    writer.scope.level = TOP_LEVEL;
                    let (call, _) = writer.member(&|member| member.params.is_some(), 1)?;
                    Some(format!("if (T.fuel-- > 0) {call};\n"))
                }),
                _ => None,
            };
            if let Some(statement) = statement {
                return statement;
            }
        }
    }

    pub(super) fn declaration(&mut self, ty: Ty) -> String {
        let created =
            if let Ty::Class(class) = ty { self.creation(class, 1).filter(|_| !self.random.one_in(3)) } else { None };
        let (value, name, is_final) =
            (created.unwrap_or_else(|| self.value(&ty, 2)), self.fresh("v"), self.random.one_in(2));
        let text = format!("{}{} {name} = {value};\n", if is_final { "final " } else { "" }, self.world.spell(&ty));
        self.scope.locals.push(Local { text: name, ty, role: if is_final { Role::Final } else { Role::Assignable } });
        text
    }

    fn assignment(&mut self) -> Option<String> {
        let (place, ty) = self.place(&|_| true)?;
        let operator = if let Ty::Number(_) = ty { *self.random.pick(&["=", "=", "+=", "-=", "*="]) } else { "=" };
        Some(format!("{place} {operator} {};\n", self.value(&ty, 2)))
    }

    /// A variable, a field or an array element that can be assigned.
    pub(super) fn place(&mut self, fits: &dyn Fn(&Ty) -> bool) -> Option<(String, Ty)> {
        match self.random.below(5) {
            0 | 1 => self.local(&|local| local.role == Role::Assignable && fits(&local.ty)),
            2 | 3 => self.member(&|member| member.params.is_none() && !member.is_final && fits(&member.ty), 1),
            _ => self.element(fits),
        }
    }

    fn observation_of_any(&mut self) -> String {
        let known = if self.random.one_in(2) { self.local(&|_| true) } else { None };
        let (value, ty) = known.unwrap_or_else(|| {
            let ty = self.ty();
            (self.exact(&ty, 2), ty)
        });
        // Repeating the condition later gives `propagation` a test to decide.
        if !value.contains('\n') && !value.contains("->") {
            self.scope.locals.push(Local { text: value.clone(), ty: ty.clone(), role: Role::ReadOnly });
        }
        self.observation(&value, &ty)
    }

    /// Puts a value into the checksum.
    pub(super) fn observation(&mut self, value: &str, ty: &Ty) -> String {
        match ty {
            Ty::Void => format!("{value};\n"),
            Ty::Boolean | Ty::Number(_) | Ty::String => format!("T.see({value});\n"),
            Ty::Builder | Ty::Integer => format!("T.see({value}.toString());\n"),
            Ty::Array(_) => format!("T.see({value}.length);\n"),
            &Ty::Class(class) if self.world.classes[class].kind == Kind::Enum => format!("T.see({value}.ordinal());\n"),
            Ty::Object | Ty::Class(_) => format!("T.see({value} == null);\n"),
        }
    }

    fn library_statement(&mut self) -> Option<String> {
        let (name, ty) = self.local(&|local| local.ty.is_reference())?;
        Some(match ty {
            Ty::Builder => format!("{name}.append({});\n", self.printable(1)),
            Ty::Array(_) => format!("System.arraycopy({name}, 0, {name}, 1, 1);\n"),
            _ if self.random.one_in(2) => format!("java.util.Objects.requireNonNull({name});\n"),
            _ => format!("if ({name} == null) {}", self.exit()),
        })
    }

    fn exit(&mut self) -> String {
        let label = self.choose(self.scope.loop_labels.clone());
        match (self.random.below(6), label, self.scope.result.clone()) {
            (0 | 1, Some(label), _) => format!("{} {label};\n", self.random.pick(&["break", "continue"])),
            (0..=4, _, Some(Ty::Void)) => "return;\n".to_owned(),
            (0..=4, _, Some(ty)) => format!("return {};\n", self.value(&ty, 1)),
            (0..=4, _, None) => "T.see(3);\n".to_owned(),
            _ => {
                let own = self.throwable_class().and_then(|class| self.creation(class, 0));
                format!("throw {};\n", own.unwrap_or_else(|| format!("new {}()", self.random.pick(&EXCEPTIONS))))
            }
        }
    }

    fn throwable_class(&mut self) -> Option<usize> {
        let classes = self.classes(&|class| class.is_throwable);
        self.choose(classes)
    }

    fn conditional(&mut self) -> String {
        let (test, then) = (self.value(&Ty::Boolean, 2), self.block(2));
        match self.random.below(3) {
            0 => format!("if ({test}) {{\n{then}}}\n"),
            1 => format!("if ({test}) {{\n{then}}} else {{\n{}}}\n", self.block(2)),
            _ => {
                let (other, tail) = (self.block(1), self.block(1));
                format!("if ({test}) {{\n{then}{tail}}} else {{\n{other}{tail}}}\n")
            }
        }
    }

    fn counted_loop(&mut self) -> String {
        let (label, counter) = (self.fresh("loop"), self.fresh("i"));
        let bound = *self.random.pick(&["1", "2", "3", "T.small()"]);
        let enums = self.classes(&|class| class.kind == Kind::Enum);
        let (head, ty) = match self.choose(enums).filter(|_| self.random.one_in(3)) {
            Some(class) => (format!("{0} {counter} : {0}.values()", self.world.name(class)), Ty::Class(class)),
            None => (format!("int {counter} = 0; {counter} < {bound}; {counter}++"), INT),
        };
        self.scope.locals.push(Local { text: counter, ty, role: Role::ReadOnly });
        self.scope.loop_labels.push(label.clone());
        format!("{label}: for ({head}) {{\n{}}}\n", self.block(3))
    }

    /// The key of a switch, and the labels that it may have.
    pub(super) fn switch_key(&mut self) -> (String, Vec<String>) {
        let enums = self.classes(&|class| class.kind == Kind::Enum);
        let (key, labels): (String, Vec<String>) = match self.choose(enums).filter(|_| !self.random.one_in(3)) {
            Some(class) => (
                self.exact(&Ty::Class(class), 1),
                (0..self.world.classes[class].constants).map(|it| format!("K{it}")).collect(),
            ),
            // The first two have the same hash.
            None if self.has(Feature::Strings) && self.random.one_in(3) => {
                (self.exact(&Ty::String, 1), ["\"Aa\"", "\"BB\"", "\"\""].map(String::from).into())
            }
            None => (self.value(&INT, 1), ["0", "1", "2", "1000"].map(String::from).into()),
        };
        let first = self.random.below(labels.len());
        (key, labels.iter().cycle().skip(first).take(1 + self.random.below(labels.len())).cloned().collect())
    }

    fn switch(&mut self) -> String {
        let (key, labels) = self.switch_key();
        let mut labels: Vec<String> = labels.iter().map(|label| format!("case {label}")).collect();
        if !self.random.one_in(3) {
            labels.insert(self.random.below(labels.len() + 1), "default".to_owned());
        }
        let case = |label: &String| {
            format!("{label}: {{\n{}{}}}\n", self.block(1), if self.random.one_in(4) { "" } else { "break;\n" })
        };
        format!("switch ({key}) {{\n{}}}\n", labels.iter().map(case).collect::<String>())
    }

    fn try_statement(&mut self) -> String {
        let mut text = format!("try {{\n{}}}", self.block(3));
        let first = self.random.below(EXCEPTIONS.len() - 1);
        let own = self.throwable_class().map(|class| self.world.name(class));
        let jdk = EXCEPTIONS[first..=first + self.random.below(2)].join(" | ");
        let general = (*self.random.pick(&["RuntimeException", "Throwable", "Error"])).to_owned();
        let mut caught: Vec<String> = own.into_iter().chain([jdk, general]).collect();
        caught.retain(|_| self.random.one_in(2));
        for class in &caught {
            let name = self.fresh("e");
            let ending = if self.random.one_in(6) { format!("if (T.coin()) throw {name};\n") } else { self.block(1) };
            let report = if self.random.one_in(4) { String::new() } else { format!("T.caught({name});\n") };
            text += &format!(" catch ({class} {name}) {{\n{report}{ending}}}");
        }
        if caught.is_empty() || self.random.one_in(4) {
            text += &format!(" finally {{\n{}}}", self.block(1));
        }
        text + "\n"
    }

    fn synchronized(&mut self) -> String {
        let known = self.local(&|local| matches!(local.ty, Ty::Class(_) | Ty::Object) && local.role != Role::ReadOnly);
        let lock = known.map_or_else(|| self.world.name(self.scope.class) + ".class", |(name, _)| name);
        format!("synchronized ({lock}) {{\n{}T.see(Thread.holdsLock({lock}));\n}}\n", self.block(2))
    }
}
