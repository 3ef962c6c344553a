//! Runs the published tests of Commons Lang on the input and on the output.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, ensure};
use jarpress_archive::ClassPath;
use jarpress_classfile::{ClassFile, Visibility, Visit};
use jarpress_names::{FieldAccess, FieldRef, InvokeKind, MethodRef, Type};
use jarpress_program::{ClassId, InputClass, Item, Origin, Program};
use jarpress_testkit::{Files, Jdk, TempDir, maven_jar, output_of};

const TEST_LIBRARIES: [&str; 5] = [
    "org.hamcrest:hamcrest:2.2",
    "org.junit.platform:junit-platform-console-standalone:1.7.1",
    "org.junit-pioneer:junit-pioneer:1.3.0",
    "org.easymock:easymock:4.2",
    "org.objenesis:objenesis:3.1",
];

pub(super) fn compare(tests: &Path, input: &Path, output: &Path) -> anyhow::Result<()> {
    let (selected, count) = using_only_the_api(tests, input)?;
    let (before, after) = (results(tests, &selected, input)?, results(tests, &selected, output)?);
    let names: BTreeSet<&String> = before.keys().chain(after.keys()).collect();
    let differing = names.into_iter().filter(|&name| before.get(name) != after.get(name));
    let differing: Vec<String> =
        differing.map(|name| format!("{name}: {:?}, now {:?}", before.get(name), after.get(name))).collect();
    let [passed, failed] = before.values().fold([0, 0], |[a, b], [passed, failed]| [a + passed, b + failed]);
    println!("Commons Lang: {} of {count} test classes link only to its API.", selected.len());
    println!("              On the input, {passed} of their tests pass and {failed} fail.");
    ensure!(passed > 0 && differing.is_empty(), "these [passed, failed] differently:\n{}", differing.join("\n"));
    println!("              On the output, the same ones do.");
    Ok(())
}

/// The test classes whose code, with that of their nested classes and superclasses, names nothing of the library that
/// is less than protected. Also returns how many test classes there are.
fn using_only_the_api(tests: &Path, library: &Path) -> anyhow::Result<(Vec<String>, usize)> {
    let mut classes = Vec::new();
    for (input, jar) in (0..).zip([library, tests]) {
        for (_, bytes) in Files::read_jar(jar).classes() {
            classes
                .push(InputClass { file: ClassFile::parse(bytes.to_vec())?, origin: Origin { input, release: None } });
        }
    }
    let program = Program::new(classes, ClassPath::open(&[Jdk::get(17).home().into()])?)?;
    let is_test = |class: &ClassId| program[*class].origin().is_some_and(|origin| origin.input == 1);
    let of_tests: Vec<ClassId> = program.classes().iter().copied().filter(is_test).collect();
    let top_level = |ty: Type| ty.to_string().split('$').next().unwrap_or_default().to_owned();

    let mut intrusive = BTreeSet::new();
    for &class in &of_tests {
        let mut probe = Probe { program: &program, is_intrusive: false };
        program[class].supertypes().for_each(|ty| probe.class(ty));
        for code in program[class].methods().filter_map(|method| program[method].code.as_ref()) {
            code.decode()?.visit(&mut probe);
        }
        intrusive.extend(probe.is_intrusive.then(|| top_level(program[class].ty())));
    }
    // The classes that JMH has generated are benchmarks.
    let is_named_as_test = |name: &[u8]| name.ends_with(b"Test") && !name.ends_with(b"_jmhTest");
    let all: Vec<_> = of_tests.into_iter().filter(|&it| is_named_as_test(program[it].ty().internal_name())).collect();
    let is_clean =
        |class: &&ClassId| program.superclasses(**class).all(|it| !intrusive.contains(&top_level(program[it].ty())));
    Ok((all.iter().filter(is_clean).map(|&it| program[it].ty().to_string()).collect(), all.len()))
}

struct Probe<'a> {
    program: &'a Program,
    is_intrusive: bool,
}

impl Probe<'_> {
    fn note(&mut self, item: Item) {
        let is_of_library = self.program[self.program.holder_of(item)].origin().is_some_and(|it| it.input == 0);
        self.is_intrusive |= is_of_library && self.program.flags_of(item).visibility() < Visibility::Protected;
    }
}

impl Visit for Probe<'_> {
    fn class(&mut self, class: Type) {
        self.program.input_class(class).into_iter().for_each(|it| self.note(it.into()));
    }

    fn field(&mut self, _access: FieldAccess, field: FieldRef) {
        self.program.resolve_field(field).into_iter().for_each(|it| self.note(it.into()));
        self.ty(field.holder);
    }

    fn method(&mut self, _kind: InvokeKind, method: MethodRef) {
        self.program.resolve_method(method).into_iter().for_each(|it| self.note(it.into()));
        self.method_types(method);
    }
}

/// How often each test method passes, and how often it fails.
fn results(tests: &Path, classes: &[String], library: &Path) -> anyhow::Result<BTreeMap<String, [u32; 2]>> {
    let folder = TempDir::new()?;
    let class_path = [library.to_owned(), tests.to_owned()].into_iter().chain(TEST_LIBRARIES.map(maven_jar));
    let mut junit = Jdk::get(17).java();
    junit.args(["lang", "lang.reflect", "util"].map(|it| format!("--add-opens=java.base/java.{it}=ALL-UNNAMED")));
    junit.arg("-cp").arg(std::env::join_paths(class_path)?).arg("org.junit.platform.console.ConsoleLauncher");
    junit.args(["--details=none", "--reports-dir=."]).args(classes.iter().flat_map(|class| ["-c", class]));
    let messages = output_of(junit.current_dir(&folder)).stderr;

    let report = std::fs::read(folder.path().join("TEST-junit-jupiter.xml"));
    let report =
        report.with_context(|| format!("JUnit has written no report:\n{}", String::from_utf8_lossy(&messages)))?;
    let mut results: BTreeMap<String, [u32; 2]> = BTreeMap::new();
    for case in String::from_utf8_lossy(&report).split("<testcase ").skip(1).filter(|it| !it.contains("<skipped")) {
        let attribute =
            |name: &str| case.split(&format!("{name}=\"")).nth(1).and_then(|it| it.split(['"', '(']).next());
        let name = format!("{}#{}", attribute("classname").unwrap_or_default(), attribute("name").unwrap_or_default());
        results.entry(name).or_default()[usize::from(case.contains("<failure") || case.contains("<error"))] += 1;
    }
    Ok(results)
}
