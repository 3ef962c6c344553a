//! Class specifications: `@A public class a.* extends B { int count; void run(...); }`.

use jarpress_classfile::Flags;
use jarpress_names::{Symbol, Type};

use super::scanner::Word;
use super::{Parser, Result};
use crate::filter::{NameList, NameListItem};
use crate::pattern::{Dialect, Pattern, split_reference};
use crate::spec::{ClassSpec, FlagTest, MemberKinds, MemberSpec, ParamSpec, SupertypeSpec, Value};

/// A method cannot have more parameters, and this bounds the matcher's work.
const MAX_PARAMS: usize = 255;

const CLASS_FLAGS: &[(&str, Flags)] = &[
    ("public", Flags::PUBLIC),
    ("final", Flags::FINAL),
    ("abstract", Flags::ABSTRACT),
    ("synthetic", Flags::SYNTHETIC),
];

const CLASS_KINDS: &[(&str, Flags)] = &[
    ("class", Flags::empty()),
    ("interface", Flags::INTERFACE),
    ("enum", Flags::ENUM),
    ("@interface", Flags::ANNOTATION),
];

/// With the members that can have each flag, since fields and methods give some bits different meanings.
const MEMBER_FLAGS: &[(&str, (Flags, MemberKinds))] = &[
    ("public", (Flags::PUBLIC, MemberKinds::Both)),
    ("private", (Flags::PRIVATE, MemberKinds::Both)),
    ("protected", (Flags::PROTECTED, MemberKinds::Both)),
    ("static", (Flags::STATIC, MemberKinds::Both)),
    ("final", (Flags::FINAL, MemberKinds::Both)),
    ("synthetic", (Flags::SYNTHETIC, MemberKinds::Both)),
    ("volatile", (Flags::VOLATILE, MemberKinds::Fields)),
    ("transient", (Flags::TRANSIENT, MemberKinds::Fields)),
    ("synchronized", (Flags::SYNCHRONIZED, MemberKinds::Methods)),
    ("native", (Flags::NATIVE, MemberKinds::Methods)),
    ("abstract", (Flags::ABSTRACT, MemberKinds::Methods)),
    ("strictfp", (Flags::STRICT, MemberKinds::Methods)),
    ("bridge", (Flags::BRIDGE, MemberKinds::Methods)),
    ("varargs", (Flags::VARARGS, MemberKinds::Methods)),
];

const MEMBER_WILDCARDS: &[(&str, MemberKinds)] =
    &[("<fields>", MemberKinds::Fields), ("<methods>", MemberKinds::Methods)];

impl Parser<'_> {
    pub(super) fn class_spec(&mut self, allows_values: bool) -> Result<ClassSpec> {
        let (mut annotations, mut flags) = (Vec::new(), FlagTest::default());
        loop {
            annotations.extend(self.annotations()?);
            let is_negated = self.scanner.eat('!');
            if let Some(flag) = self.scanner.eat_one_of(CLASS_FLAGS) {
                flags.add(flag, is_negated);
            } else if let Some(kind) = self.scanner.eat_one_of(&CLASS_KINDS[usize::from(is_negated)..]) {
                flags.add(kind, is_negated);
                break;
            } else {
                return Err(self.scanner.expected("`class`, `interface` or `enum`"));
            }
        }
        let written_name = self.scanner.peek_word();
        let names = self.class_names()?;
        let mut supertype = None;
        if self.scanner.eat_keyword("extends") || self.scanner.eat_keyword("implements") {
            supertype = Some(SupertypeSpec { annotations: self.annotations()?, names: self.class_names()? });
        }
        let mut members = Vec::new();
        if self.scanner.eat('{') {
            while !self.scanner.eat('}') {
                if self.scanner.is_at_end() || self.scanner.is_at('-') {
                    return Err(self.scanner.expected("a member or `}`"));
                }
                members.push(self.member_spec(written_name, allows_values)?);
                self.scanner.expect(';')?;
            }
        }
        Ok(ClassSpec { annotations, flags, names, supertype, members })
    }

    fn class_names(&mut self) -> Result<NameList> {
        self.name_list(Dialect::Class, |word| check_name(word, Dialect::Class).map(|()| word.text.to_owned()))
    }

    fn annotations(&mut self) -> Result<Vec<NameList>> {
        let mut annotations = Vec::new();
        while self.scanner.peek_word() != "@interface" && self.scanner.eat('@') {
            annotations.push(self.class_names()?);
        }
        Ok(annotations)
    }

    fn member_spec(&mut self, class_name: &str, allows_values: bool) -> Result<MemberSpec> {
        let mut spec = MemberSpec::default();
        self.member_modifiers(&mut spec)?;
        if let Some(kinds) = self.scanner.eat_one_of(MEMBER_WILDCARDS) {
            spec.restrict_to(kinds);
        } else {
            let first = self.scanner.word("a member")?;
            if self.scanner.is_at('(') {
                spec.name = Some(self.name_without_type(first, class_name)?);
            } else if first.text != "*" || !self.scanner.is_at(';') && !self.is_at_value() {
                spec.ty = Some(self.pattern(&first, Dialect::Type)?);
                let is_negated = self.scanner.eat('!');
                let name = self.scanner.word("a member's name after its type")?;
                spec.name =
                    Some(NameList(vec![NameListItem { is_negated, pattern: self.pattern(&name, Dialect::Member)? }]));
            }
            if self.scanner.eat('(') {
                spec.restrict_to(MemberKinds::Methods);
                self.params(&mut spec, allows_values)?;
            } else if spec.name.is_some() {
                spec.restrict_to(MemberKinds::Fields);
            }
        }
        spec.value = self.optional_value(allows_values)?;
        Ok(spec)
    }

    fn member_modifiers(&mut self, spec: &mut MemberSpec) -> Result<()> {
        loop {
            spec.annotations.extend(self.annotations()?);
            let is_negated = self.scanner.eat('!');
            if let Some((flag, kinds)) = self.scanner.eat_one_of(MEMBER_FLAGS) {
                spec.add_flag(flag, is_negated, kinds);
            } else if self.scanner.eat_keyword("constructor") {
                spec.is_constructor = Some(!is_negated);
            } else if is_negated {
                return Err(self.scanner.expected("a flag such as `static`"));
            } else {
                return Ok(());
            }
        }
    }

    /// Only an initializer, or a name with wildcards, needs no result type.
    fn name_without_type(&mut self, mut name: Word, class_name: &str) -> Result<NameList> {
        let has_wildcards = name.text.contains(['*', '?']);
        if !has_wildcards
            && class_name.strip_suffix(name.text).is_some_and(|rest| rest.is_empty() || rest.ends_with(['.', '$']))
        {
            name.text = "<init>";
        } else if !has_wildcards && !matches!(name.text, "<init>" | "<clinit>") {
            let help = format!("write `*** {}(...)` for any result, or `<init>(...)` for a constructor", name.text);
            return Err(name.error("this method has no result type").with_help(help));
        }
        Ok(NameList(vec![NameListItem { is_negated: false, pattern: self.pattern(&name, Dialect::Member)? }]))
    }

    fn params(&mut self, spec: &mut MemberSpec, allows_values: bool) -> Result<()> {
        let mut params = Vec::new();
        while !self.scanner.eat(')') {
            if !params.is_empty() && !self.scanner.eat(',') {
                return Err(self.scanner.expected("`,` or `)`").with_help("parameters are types without names"));
            }
            let ty = self.scanner.word("a parameter's type")?;
            if params.len() == MAX_PARAMS {
                return Err(ty.error(format!("a method has at most {MAX_PARAMS} parameters")));
            }
            params.push(if ty.text == "..." {
                ParamSpec::AnyRun
            } else {
                ParamSpec::One(self.pattern(&ty, Dialect::Type)?)
            });
            spec.has_preconditions |= self.optional_value(allows_values)?.is_some();
        }
        spec.params = Some(params);
        Ok(())
    }

    fn pattern(&mut self, word: &Word, dialect: Dialect) -> Result<Pattern> {
        check_name(word, dialect)?;
        Pattern::parse(word.text, dialect, &mut self.numbering).map_err(|why| word.error(why))
    }

    fn is_at_value(&self) -> bool {
        self.scanner.is_at('=') || self.scanner.peek_word() == "return"
    }

    fn optional_value(&mut self, is_allowed: bool) -> Result<Option<Value>> {
        if self.is_at_value() && !is_allowed {
            return Err(self
                .scanner
                .expected("`;`")
                .with_help("only `-assumevalues` and `-assumenosideeffects` take a value"));
        }
        if !self.scanner.eat('=') && !self.scanner.eat_keyword("return") {
            return Ok(None);
        }
        let is_non_null = self.scanner.eat_keyword("@NonNull") || self.scanner.eat_keyword("_NONNULL_");
        if is_non_null && [';', ',', ')'].into_iter().any(|end| self.scanner.is_at(end)) {
            return Ok(Some(Value::NonNull));
        }
        let is_string = self.scanner.is_at('"');
        let word = self.scanner.word("a value")?;
        if is_string {
            return Ok(Some(Value::String(Symbol::new(word.text))));
        }
        // A range may have blanks on either side of its dots.
        let mut text = word.text.to_owned();
        while text.ends_with("..") || self.scanner.peek_word().starts_with("..") {
            text += self.scanner.word("the end of the range")?.text;
        }
        let help = "a value is `true`, `false`, `null`, an integer, a range such as `1..5`, a string or a static field";
        parse_value(&text).map(Some).ok_or_else(|| word.error(format!("`{text}` is not a value")).with_help(help))
    }
}

fn parse_value(text: &str) -> Option<Value> {
    match text {
        "true" => Some(Value::Range(1, 1)),
        "false" => Some(Value::Range(0, 0)),
        "null" => Some(Value::Null),
        _ if text.starts_with(|first: char| first.is_ascii_digit() || first == '-') => {
            let (least, most) = text.split_once("..").unwrap_or((text, text));
            let (least, most) = (parse_integer(least)?, parse_integer(most)?);
            (least <= most).then_some(Value::Range(least, most))
        }
        _ => {
            let (class, field) = text.rsplit_once('.')?;
            Some(Value::StaticField(Type::from_binary_name(Symbol::new(class)).ok()?, Symbol::new(field)))
        }
    }
}

fn parse_integer(text: &str) -> Option<i64> {
    match text.split_once("0x") {
        Some((sign @ ("" | "-"), digits)) => i64::from_str_radix(&format!("{sign}{digits}"), 16).ok(),
        _ => text.parse().ok(),
    }
}

/// Refuses what can never match, and would otherwise silently keep nothing.
fn check_name(word: &Word, dialect: Dialect) -> Result<()> {
    let text = word.text;
    if dialect == Dialect::Member && matches!(text, "<init>" | "<clinit>") {
        return Ok(());
    }
    let has_generics = text.match_indices('<').any(|(at, _)| split_reference(&text.as_bytes()[at..]).is_none());
    let help = if text.starts_with('<') && has_generics {
        "the special members are `<init>(...)`, `<clinit>()`, `<fields>` and `<methods>`"
    } else if has_generics {
        "leave out type arguments: write `java.util.List`, not `java.util.List<T>`"
    } else if text.contains(['/', '\\']) {
        "separate packages with dots"
    } else if text.ends_with("...") {
        "write a variable number of arguments as an array"
    } else if text.is_empty()
        || text.contains([':', '@', '!', '“', '”', '‘', '’'])
        || text.contains(char::is_whitespace) && dialect != Dialect::Member
    {
        "a name consists of identifiers, dots and wildcards"
    } else {
        return Ok(());
    };
    Err(word.error(format!("`{text}` is not a valid name")).with_help(help))
}
