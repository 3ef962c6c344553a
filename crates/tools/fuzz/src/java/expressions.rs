//! Writes expressions. Each can stand as an operand or a receiver without further parentheses.

use super::model::{INT, Kind, Ty};
use super::{Feature, Local, Writer};

impl Writer<'_> {
    /// A type that the current class can name.
    pub(super) fn ty(&mut self) -> Ty {
        let (world, from) = (self.world, self.scope.class);
        world.random_type(&mut self.random, &|class| world.can_name(from, &Ty::Class(class)))
    }

    /// An expression of the type or, for references, of a subtype.
    pub(super) fn value(&mut self, ty: &Ty, depth: usize) -> String {
        let world = self.world;
        let fits = |other: &Ty| world.is_assignable(other, ty);
        for _ in 0..6 {
            let value = match self.random.below(if depth == 0 { 4 } else { 14 }) {
                0..=2 => self.local(&|local| fits(&local.ty)).map(|(name, _)| name),
                3 if ty.is_reference() && self.has(Feature::Nulls) && self.random.one_in(4) => Some(self.null(ty)),
                3 if self.random.one_in(2) => break,
                3 => None,
                4..=7 => self.member(&|member| fits(&member.ty), depth).map(|(text, _)| text),
                8 if self.random.one_in(2) => Some(self.choice(ty, depth - 1)),
                8 => self.element(&fits).map(|(text, _)| text),
                _ => self.operation(ty, depth - 1),
            };
            if let Some(value) = value {
                return value;
            }
        }
        self.leaf(ty)
    }

    /// An expression of just this type.
    pub(super) fn exact(&mut self, ty: &Ty, depth: usize) -> String {
        let value = self.value(ty, depth);
        if matches!(ty, Ty::Object | Ty::Class(_) | Ty::Array(_)) { self.cast(ty, &value) } else { value }
    }

    pub(super) fn cast(&self, ty: &Ty, value: &str) -> String {
        format!("(({}) {value})", self.world.spell(ty))
    }

    pub(super) fn null(&self, ty: &Ty) -> String {
        self.cast(ty, "null")
    }

    pub(super) fn local(&mut self, fits: &dyn Fn(&Local) -> bool) -> Option<(String, Ty)> {
        let candidates = self.scope.locals.iter().filter(|local| fits(local));
        self.choose(candidates.map(|local| (local.text.clone(), local.ty.clone())).collect())
    }

    pub(super) fn element(&mut self, fits: &dyn Fn(&Ty) -> bool) -> Option<(String, Ty)> {
        let is_array = |ty: &Ty| matches!(ty, Ty::Array(element) if fits(element));
        let array = self.local(&|local| is_array(&local.ty)).or_else(|| self.member(&|member| is_array(&member.ty), 1));
        let (array, Ty::Array(element)) = array? else { return None };
        Some((format!("{array}[{}]", self.random.pick(&["0", "0", "1", "1", "T.small()"])), *element))
    }

    /// A constant, or a new object made of such.
    pub(super) fn leaf(&mut self, ty: &Ty) -> String {
        let constants: &[&str] = match ty {
            Ty::Void => unreachable!("nothing has the type void"),
            Ty::Boolean => &["true", "false", "T.coin()"],
            Ty::Number("long") => &["0L", "1L", "(-1L)", "63L", "4294967296L", "Long.MIN_VALUE", "Long.MAX_VALUE"],
            Ty::Number("float") => &["0F", "(-0F)", "1F", "1.5F", "3e38F", "Float.NaN"],
            Ty::Number("double") => &["0D", "(-0D)", "1D", "(-2.5)", "1e300", "Double.NaN"],
            Ty::Number("int") => &[
                "0",
                "0",
                "1",
                "1",
                "2",
                "7",
                "(-1)",
                "32",
                "200",
                "65536",
                "0x80000000",
                "0x7fffffff",
                "T.small()",
                "T.sum",
            ],
            Ty::Number(_) => {
                let value = self.leaf(&INT);
                return self.cast(ty, &value);
            }
            Ty::String => &["\"\"", "\"Aa\"", "\"BB\"", "\"x\\1\\2\"", "\"\\ud800\\0\""],
            Ty::Builder => &["new StringBuilder()", "new StringBuilder(\"b\")", "new StringBuilder(4)"],
            Ty::Integer => &["Integer.valueOf(1)", "Integer.valueOf(1000)"],
            Ty::Object => &["new Object()", "\"Aa\""],
            Ty::Class(class) => return self.creation(*class, 0).unwrap_or_else(|| self.null(ty)),
            Ty::Array(element) => {
                let array = format!("new {} {{{}, {}}}", self.world.erased(ty), self.leaf(element), self.leaf(element));
                return self.cast(ty, &array);
            }
        };
        (*self.random.pick(constants)).to_owned()
    }

    fn choice(&mut self, ty: &Ty, depth: usize) -> String {
        if self.world.release < 14 || !self.has(Feature::Switches) || !self.random.one_in(3) {
            let choice = format!(
                "({} ? {} : {})",
                self.value(&Ty::Boolean, depth),
                self.value(ty, depth),
                self.exact(ty, depth)
            );
            return if matches!(ty, Ty::Number(_) | Ty::Boolean) { choice } else { self.cast(ty, &choice) };
        }
        let (key, labels) = self.switch_key();
        let cases: String = labels.iter().map(|label| format!("case {label} -> {};\n", self.value(ty, 0))).collect();
        // javac moves what is on the operand stack into variables around a `try`.
        let last = format!("try {{\nyield {};\n}} finally {{ T.see(4); }}\n", self.exact(ty, depth));
        self.cast(ty, &format!("(switch ({key}) {{\n{cases}default -> {{\n{last}}}\n}})"))
    }

    fn operation(&mut self, ty: &Ty, depth: usize) -> Option<String> {
        match ty {
            Ty::Void => None,
            Ty::Boolean => self.test(depth),
            Ty::Number("int") if self.random.one_in(2) => self.measure(depth),
            Ty::Number(name) => Some(self.arithmetic(name, depth)),
            Ty::String => self.string(depth),
            Ty::Builder => Some(format!("{}.append({})", self.value(ty, depth), self.printable(depth))),
            Ty::Integer => Some(format!("Integer.valueOf({})", self.value(&INT, depth))),
            Ty::Object => {
                let other = self.ty();
                other.is_reference().then(|| self.value(&other, depth))
            }
            Ty::Class(class) => self.object(*class, depth),
            Ty::Array(_) if self.random.one_in(3) => Some(format!("{}.clone()", self.exact(ty, depth))),
            Ty::Array(element) => {
                // An array of a subclass refuses some stores.
                let element = if **element == Ty::Object && self.random.one_in(3) { &Ty::String } else { element };
                let length = *self.random.pick(&["[2]", "[3]", "[T.small() * 3 - 1]"]);
                let array = format!("new {}", (self.world.erased(element) + "[]").replacen("[]", length, 1));
                Some(self.cast(ty, &array))
            }
        }
    }

    fn number_type(&mut self) -> Ty {
        let all = ["int", "int", "long", "float", "double", "byte", "char", "short"].map(Ty::Number);
        if self.has(Feature::AllNumbers) { self.random.pick(&all).clone() } else { INT }
    }

    fn arithmetic(&mut self, name: &'static str, depth: usize) -> String {
        let ty = &Ty::Number(name);
        let operators = ["+", "-", "*", "+", "/", "%", "&", "|", "^", "<<", ">>", ">>>"];
        let operator =
            *self.random.pick(&operators[..if matches!(name, "float" | "double") { 6 } else { operators.len() }]);
        let text = match self.random.below(8) {
            0 => {
                let other = self.number_type();
                let value = self.value(&other, depth);
                return self.cast(ty, &value);
            }
            1 => format!("(-{})", self.value(ty, depth)),
            2 => match self.place(&|other| other == ty) {
                Some((place, _)) => format!("({place}++)"),
                None => format!("Math.max({}, {})", self.value(ty, depth), self.value(ty, depth)),
            },
            _ => format!("({} {operator} {})", self.value(ty, depth), self.value(ty, depth)),
        };
        if matches!(name, "byte" | "char" | "short") { self.cast(ty, &text) } else { text }
    }

    /// An `int` that says something of another value.
    fn measure(&mut self, depth: usize) -> Option<String> {
        let ty = self.ty();
        let value = self.exact(&ty, depth);
        Some(match &ty {
            Ty::Number("int") => format!("T.pass({value})"),
            Ty::String => format!("{value}.{}()", self.random.pick(&["length", "hashCode"])),
            Ty::Builder => format!("{value}.length()"),
            Ty::Integer => format!("{value}.intValue()"),
            Ty::Array(_) => format!("{value}.length"),
            &Ty::Class(class) if self.world.classes[class].kind == Kind::Enum => match self.random.below(3) {
                0 => format!("{value}.compareTo({})", self.value(&ty, 0)),
                _ => format!("{value}.ordinal()"),
            },
            _ => return None,
        })
    }

    fn test(&mut self, depth: usize) -> Option<String> {
        let (ty, boolean) = (self.ty(), &Ty::Boolean);
        let equality = *self.random.pick(&["==", "!="]);
        Some(match (self.random.below(8), &ty) {
            (0, _) => format!("(!{})", self.value(boolean, depth)),
            (1 | 2, _) | (_, Ty::Boolean) => {
                format!(
                    "({} {} {})",
                    self.value(boolean, depth),
                    self.random.pick(&["&&", "||", "^"]),
                    self.value(boolean, depth)
                )
            }
            (_, Ty::Number(_)) => {
                format!(
                    "({} {} {})",
                    self.value(&ty, depth),
                    self.random.pick(&["<", "<=", ">", ">=", "==", "!="]),
                    self.value(&ty, depth)
                )
            }
            (3 | 4, Ty::Class(_) | Ty::Object) if self.has(Feature::TypeTests) => {
                let classes = self.classes(&|_| true);
                let class = self.world.name(self.choose(classes)?);
                let value = self.value(&ty, depth);
                if self.random.one_in(5) {
                    format!("(((Object) {value}).getClass() == (Object) {class}.class)")
                } else {
                    format!("((Object) {value} instanceof {class})")
                }
            }
            (5, _) => format!("({} {equality} {})", self.exact(&ty, depth), self.exact(&ty, depth)),
            (6, _) if self.has(Feature::Escapes) => {
                format!("{}.equals({})", self.exact(&ty, depth), self.value(&ty, depth))
            }
            _ => format!("({} {equality} null)", self.value(&ty, depth)),
        })
    }

    /// At most one part is a string of any length, so that none doubles.
    fn string(&mut self, depth: usize) -> Option<String> {
        let (start, part) = (self.value(&Ty::String, depth), self.printable(depth));
        Some(match self.random.below(8) {
            0 => format!("String.valueOf({part})"),
            1 => format!("{}.toString()", self.value(&Ty::Builder, depth)),
            2 => format!("new StringBuilder({start}).append({part}).append({}).toString()", self.printable(0)),
            3 => {
                let enums = self.classes(&|class| class.kind == Kind::Enum);
                let ty = Ty::Class(self.choose(enums)?);
                format!("{}.name()", self.value(&ty, depth))
            }
            4 => format!("({part} + {start})"),
            _ => format!("({start} + {part} + {})", self.printable(0)),
        })
    }

    /// A value whose text is short and the same on every run.
    pub(super) fn printable(&mut self, depth: usize) -> String {
        let ty = self.ty();
        match ty {
            Ty::Boolean | Ty::Number(_) | Ty::Integer => self.value(&ty, depth),
            Ty::Class(class)
                if self.world.classes[class].has_to_string || self.world.classes[class].kind == Kind::Enum =>
            {
                self.exact(&ty, depth)
            }
            _ => self.leaf(&Ty::String),
        }
    }
}
