//! The classes that an episode finds. Little or nothing else uses them.

use jarpress_testkit::Random;

use super::capitalized;

const PACKAGES: [&str; 2] = ["ra", "rb"];
const CLASS_WORDS: [&str; 8] = ["Wolf", "Lynx", "Heron", "Otter", "Crane", "Bison", "Moth", "Newt"];
const SUFFIXES: [&str; 3] = ["", "Impl", "Handler"];
const FIELD_WORDS: [&str; 6] = ["size", "weight", "depth", "rank", "span", "age"];
const METHOD_WORDS: [&str; 6] = ["onStart", "onStop", "fold", "mix", "testUp", "scale"];
const VISIBILITIES: [&str; 4] = ["public ", "public ", "", "private "];

/// Siblings that implement one interface, perhaps through a common superclass, and an annotation for them.
pub(super) struct Family {
    pub(super) package: &'static str,
    /// An interface with `int act()` and `int react(int)`.
    pub(super) role: String,
    /// An annotation with a number, a text, a class and a constant of an enum.
    pub(super) mark: String,
    /// An enum with the constants `LOW` and `HIGH`.
    pub(super) level: String,
    /// It has the public members `int shared` and `int inherited(int)`.
    pub(super) base: Option<String>,
    pub(super) targets: Vec<Target>,
}

/// A concrete class with a public constructor without parameters, and one that takes an `int`.
pub(super) struct Target {
    pub(super) simple_name: String,
    /// As source code in its package spells it.
    pub(super) spelling: String,
    /// As `Class.forName` takes it.
    pub(super) name: String,
    pub(super) host: Option<String>,
    pub(super) is_marked: bool,
    /// Of type `int`, each with a public getter and setter.
    pub(super) fields: Vec<Member>,
    /// From `int` to `int`.
    pub(super) methods: Vec<Member>,
}

pub(super) struct Member {
    pub(super) name: &'static str,
    visibility: &'static str,
    pub(super) is_static: bool,
    is_marked: bool,
}

impl Member {
    pub(super) fn is_public(&self) -> bool {
        self.visibility == "public "
    }

    fn declare(random: &mut Random, words: &[&'static str]) -> Vec<Self> {
        let (first, count) = (random.below(words.len()), 1 + random.below(3));
        let member = |index: usize| Self {
            name: words[(first + index) % words.len()],
            visibility: *random.pick(&VISIBILITIES),
            is_static: random.one_in(4),
            is_marked: random.one_in(2),
        };
        (0..count).map(member).collect()
    }
}

impl Family {
    pub(super) fn declare(random: &mut Random, number: usize) -> Self {
        let (package, suffix) = (*random.pick(&PACKAGES), *random.pick(&SUFFIXES));
        let (first, count) = (random.below(CLASS_WORDS.len()), 2 + random.below(2));
        let base = random.one_in(2).then(|| format!("Base{number}"));
        let target = |index: usize| {
            let simple_name = format!("{}{number}{suffix}", CLASS_WORDS[(first + index) % CLASS_WORDS.len()]);
            let host = random.one_in(5).then(|| format!("Host{number}x{index}"));
            let within = |separator: &str| host.as_ref().map_or(String::new(), |host| format!("{host}{separator}"));
            Target {
                spelling: within(".") + &simple_name,
                name: format!("{package}.{}{simple_name}", within("$")),
                simple_name,
                host,
                is_marked: random.one_in(2),
                fields: Member::declare(random, &FIELD_WORDS),
                methods: Member::declare(random, &METHOD_WORDS),
            }
        };
        let targets = (0..count).map(target).collect();
        let [role, mark, level] = ["Role", "Mark", "Level"].map(|word| format!("{word}{number}"));
        Self { package, role, mark, level, base, targets }
    }

    /// The name and the declaration of each top-level class.
    pub(super) fn sources(&self, random: &mut Random) -> Vec<(String, String)> {
        let Self { role, mark, level, .. } = self;
        let mut sources: Vec<_> = self.targets.iter().map(|target| self.target(random, target)).collect();
        if let Some(base) = &self.base {
            let annotation = self.annotation(random, true);
            let members = "public int shared = 3;\npublic int inherited(int n) { return n + shared; }\n";
            sources.push((
                base.clone(),
                format!("{annotation}public abstract class {base} implements {role} {{\n{members}}}\n"),
            ));
        }
        let annotation = self.annotation(random, true);
        let methods = format!("int act();\n{annotation}default int react(int n) {{ return n + act(); }}\n");
        sources.push((role.clone(), format!("public interface {role} {{\n{methods}}}\n")));
        let inherited = if random.one_in(2) { "@Inherited " } else { "" };
        let elements = format!(
            "int value() default 7;\nString text() default \"\";\n\
             Class<?> type() default Object.class;\n{level} level() default {level}.LOW;\n"
        );
        let head = format!("{inherited}@Retention(RetentionPolicy.RUNTIME) public @interface {mark}");
        sources.push((mark.clone(), format!("{head} {{\n{elements}}}\n")));
        sources.push((level.clone(), format!("public enum {level} {{ LOW, HIGH }}\n")));
        sources
    }

    fn annotation(&self, random: &mut Random, is_wanted: bool) -> String {
        let (mark, number) = (&self.mark, random.below(50));
        match random.below(3) {
            _ if !is_wanted => String::new(),
            0 => format!("@{mark} "),
            1 => format!("@{mark}({number}) "),
            _ => format!("@{mark}(value = {number}, level = {}.HIGH) ", self.level),
        }
    }

    fn head(&self, random: &mut Random, member: &Member) -> String {
        let modifier = if member.is_static { "static " } else { "" };
        format!("{}{}{modifier}int {}", self.annotation(random, member.is_marked), member.visibility, member.name)
    }

    fn target(&self, random: &mut Random, target: &Target) -> (String, String) {
        let (name, first) = (&target.simple_name, target.fields[0].name);
        let mut lines = Vec::new();
        if random.one_in(3) {
            lines.push(format!("static {{ T.see({}); }}", random.below(100)));
        }
        for field in &target.fields {
            let (own, property) = (field.name, capitalized(field.name));
            lines.push(format!("{} = {};", self.head(random, field), random.below(4)));
            lines.push(format!("public int get{property}() {{ return {own}; }}"));
            lines.push(format!("public void set{property}(int n) {{ {own} = n; }}"));
        }
        lines.push(format!("public {name}() {{ }}"));
        lines.push(format!("{}{name}(int n) {{ {first} = n; }}", random.pick(&VISIBILITIES)));
        lines.push(format!("public int act() {{ return {first} * 5 + {}; }}", random.below(100)));
        lines.push(
            "static Class<?> self() { return java.lang.invoke.MethodHandles.lookup().lookupClass(); }".to_owned(),
        );
        lines.push("static String where() { return new Throwable().getStackTrace()[0].getClassName(); }".to_owned());
        for method in &target.methods {
            let operand = if random.one_in(3) { "1" } else { "n" };
            let addend = if method.is_static { "1" } else { random.pick(&target.fields).name };
            let is_marked = random.one_in(3);
            let (head, parameter) = (self.head(random, method), self.annotation(random, is_marked));
            lines.push(format!("{head}({parameter}int n) {{ return {operand} * {} + {addend}; }}", random.below(100)));
        }
        let supertype =
            self.base.as_ref().map_or(format!("implements {}", self.role), |base| format!("extends {base}"));
        let (annotation, modifier) =
            (self.annotation(random, target.is_marked), target.host.as_ref().map_or("", |_| "static "));
        let class = format!("{annotation}public {modifier}class {name} {supertype} {{\n{}\n}}\n", lines.join("\n"));
        match &target.host {
            Some(host) => (host.clone(), format!("public class {host} {{\n{class}}}\n")),
            None => (name.clone(), class),
        }
    }
}
