//! The seeds, the usage and the configuration, as ProGuard and R8 print them; and the files that the rules depend on.

use jarpress_classfile::Flags;
use jarpress_names::Symbol;
use jarpress_program::{ClassId, Item, MethodId, Pin, Program};
use jarpress_reachability::Reachability;
use jarpress_rules::{Configuration, Destination, Peer, Renaming};
use rustc_hash::FxHashSet;

use crate::Error;
use crate::input::libraries;
use crate::session::Session;

const COMMON_FLAGS: [(Flags, &str); 5] = [
    (Flags::PUBLIC, "public"),
    (Flags::PRIVATE, "private"),
    (Flags::PROTECTED, "protected"),
    (Flags::STATIC, "static"),
    (Flags::FINAL, "final"),
];
const FIELD_FLAGS: &[(Flags, &str)] =
    &[(Flags::VOLATILE, "volatile"), (Flags::TRANSIENT, "transient"), (Flags::SYNTHETIC, "synthetic")];
const METHOD_FLAGS: &[(Flags, &str)] = &[
    (Flags::SYNCHRONIZED, "synchronized"),
    (Flags::BRIDGE, "bridge"),
    (Flags::VARARGS, "varargs"),
    (Flags::NATIVE, "native"),
    (Flags::ABSTRACT, "abstract"),
    (Flags::STRICT, "strictfp"),
    (Flags::SYNTHETIC, "synthetic"),
];

/// The texts that a run was asked for, and where each goes.
pub(crate) struct Listings(Vec<(Destination, String)>);

impl Listings {
    /// The program is traced, but still as it was read.
    pub(crate) fn new(
        session: &Session<'_>,
        rules: &Configuration,
        seeds: &[(Item, Pin)],
        program: &Program,
        reachability: &Reachability,
    ) -> Self {
        let (reports, in_r8_form) = (&rules.reports, matches!(rules.peer, Some(Peer::R8 | Peer::CompatibleR8)));
        let by_option = session.options.configuration_file.clone().map(Destination::File);
        let mut all = Vec::new();
        all.extend(by_option.iter().chain(&reports.configuration).map(|to| (to.clone(), rules.to_string())));
        all.extend(reports.seeds.clone().map(|to| (to, list_seeds(program, seeds))));
        all.extend(reports.usage.clone().map(|to| (to, list_dead_code(program, reachability, in_r8_form))));
        all.extend(session.options.rule_inputs_file.clone().map(|to| (Destination::File(to), list_rule_inputs(rules))));
        Self(all)
    }

    pub(crate) fn write(self, session: &Session<'_>) -> Result<(), Error> {
        self.0.iter().try_for_each(|(destination, text)| session.deliver(destination, text))
    }
}

fn list_rule_inputs(rules: &Configuration) -> String {
    let Renaming { apply_mapping, member_dictionary, class_dictionary, package_dictionary, .. } = &rules.renaming;
    let texts = [apply_mapping, member_dictionary, class_dictionary, package_dictionary].into_iter().flatten();
    let libraries = rules.libraries.iter().filter(|it| libraries::jdk_meant_by(rules, &it.path).is_none());
    let jars = rules.jar_groups.iter().flat_map(|group| &group.inputs).chain(libraries).map(|it| &it.path);
    let paths = rules.files().iter().chain(texts).chain(jars);
    paths.map(|path| format!("{}\n", std::path::absolute(path).as_ref().unwrap_or(path).display())).collect()
}

/// By name, and once for all the Java releases that a class has a version for.
fn sorted_classes(program: &Program) -> Vec<ClassId> {
    let mut classes = program.classes().to_vec();
    classes.retain(|&class| !program[class].flags.contains(Flags::MODULE));
    classes.sort_by_key(|&class| program[class].ty().internal_name());
    classes.dedup_by_key(|&mut class| program[class].ty());
    classes
}

fn list_seeds(program: &Program, seeds: &[(Item, Pin)]) -> String {
    let in_force = seeds.iter().filter(|&&(item, pin)| program.pins.get(item).contains(pin));
    let seeds: FxHashSet<Item> = in_force.map(|&(item, _)| item).collect();
    let mut text = String::new();
    for class in sorted_classes(program) {
        let name = program[class].ty();
        if seeds.contains(&class.into()) {
            text += &format!("{name}\n");
        }
        let kept = program[class].members().filter(|member| seeds.contains(member));
        text.extend(kept.map(|member| format!("{name}: {}\n", declaration(program, member, true))));
    }
    text
}

/// ProGuard names a constructor after its class, and gives the lines of a method. R8 does neither.
fn list_dead_code(program: &Program, reachability: &Reachability, in_r8_form: bool) -> String {
    let mut text = String::new();
    for class in sorted_classes(program) {
        if !reachability.is_live(class) {
            text += &format!("{}\n", program[class].ty());
            continue;
        }
        let is_dead = |&member: &Item| !reachability.is_live(member) && !program.pins.is_kept(member);
        for (position, member) in program[class].members().filter(is_dead).enumerate() {
            if position == 0 {
                text += &format!("{}:\n", program[class].ty());
            }
            let (lines, own_flags) = match member {
                Item::Method(method) => (line_range(program, method).filter(|_| !in_r8_form), METHOD_FLAGS),
                _ => (None, FIELD_FLAGS),
            };
            let flags =
                COMMON_FLAGS.iter().chain(own_flags).filter(|(flag, _)| program.flags_of(member).contains(*flag));
            let flags: String = flags.flat_map(|(_, word)| [word, " "]).collect();
            text += &format!("    {}{flags}{}\n", lines.unwrap_or_default(), declaration(program, member, !in_r8_form));
        }
    }
    text
}

/// As in `4:9:`.
fn line_range(program: &Program, method: MethodId) -> Option<String> {
    let code = program[method].code.as_ref()?.decode().ok()?;
    let lines = || code.lines.iter().map(|entry| entry.line);
    Some(format!("{}:{}:", lines().min()?, lines().max()?))
}

/// As in `int count`, `void run(int,long)`, and `B(int)` or else `void <init>(int)`.
fn declaration(program: &Program, item: Item, names_constructors: bool) -> String {
    match item {
        Item::Class(class) => program[class].ty().to_string(),
        Item::Field(field) => format!("{} {}", program[field].ty(), program[field].name()),
        Item::Method(method) => {
            let (name, proto) = (program[method].name(), program[method].proto());
            let params = proto.params().iter().map(ToString::to_string).collect::<Vec<_>>().join(",");
            if name == Symbol::INIT && names_constructors {
                let class = program[method].reference().holder.to_string();
                format!("{}({params})", class.rsplit('.').next().unwrap_or_default())
            } else {
                format!("{} {name}({params})", proto.result())
            }
        }
    }
}
