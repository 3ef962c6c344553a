//! One test for each `.cps` file. Its folder names the passes, and the text after [`MARKER`] is what they must leave.

use std::fs;
use std::path::Path;

use jarpress_analysis::Analyses;
use jarpress_diagnostics::Source;
use jarpress_fixtures::{lifted, method_named};
use jarpress_ir::Function;
use jarpress_pass::Subject;
use jarpress_printers::sexpr::{self, Printer};
use jarpress_propagation::{Facts, Propagation};
use jarpress_testkit::{Files, workspace_root};
use libtest_mimic::{Failed, Trial};
use similar::TextDiff;

use super::{all_passes, run_checked};

const MARKER: &str = ";; Expected\n";
/// With this variable set, the tests rewrite their expectations.
const REFRESH: &str = "JARPRESS_REFRESH";

pub(super) fn trials() -> Vec<Trial> {
    let root = workspace_root().join("tests/passes");
    let trial = |name: &String| {
        let (path, passes) = (root.join(name), name.split_once('/')?.0.to_owned());
        Some(Trial::test(format!("passes/{}", name.strip_suffix(".cps")?), move || check(&path, &passes)))
    };
    Files::read_folder(&root).keys().filter_map(trial).collect()
}

fn check(path: &Path, pass_names: &str) -> Result<(), Failed> {
    let find = |name: &str| all_passes().find(|pass| pass.name() == name).ok_or(format!("there is no pass `{name}`"));
    let text = fs::read_to_string(path)?.replace("\r\n", "\n");
    let (input, expected) = text.split_once(MARKER).unwrap_or((&text, ""));

    let mut functions = sexpr::parse(&Source::new(path.display().to_string(), input))?;
    let changes: Vec<bool> = if pass_names == Propagation::NAME {
        propagate(input, &mut functions)?
    } else {
        let passes = pass_names.split(',').map(find).collect::<Result<Vec<_>, String>>()?;
        let run = |(_, function): &mut (String, Function)| run_checked(&passes, Subject::Text("f"), function, None);
        functions.iter_mut().map(run).collect::<Result<_, _>>()?
    };
    let mut actual = String::new();
    for ((name, function), has_changed) in functions.into_iter().zip(changes) {
        if has_changed {
            let printed = Printer::new().print(&name, &function);
            actual += printed.split_once('\n').expect("the first line is the version").1;
        } else {
            actual += &format!("; {name} is unchanged\n");
        }
    }
    if actual == expected {
        Ok(())
    } else if std::env::var_os(REFRESH).is_some() {
        Ok(fs::write(path, format!("{}\n\n{MARKER}{actual}", input.trim_end()))?)
    } else {
        let diff = TextDiff::from_lines(expected, &actual).unified_diff().header("expected", "actual").to_string();
        Err(format!("{diff}\nIf that is right, run the test again with {REFRESH}=1.").into())
    }
}

/// Propagation needs a program. The file's first comment is its Java source, and each function replaces the body of the
/// method of its name.
fn propagate(input: &str, functions: &mut [(String, Function)]) -> Result<Vec<bool>, Failed> {
    let source: String = input.lines().map_while(|line| line.strip_prefix(';')).collect();
    let (program, mut bodies, reachability) = lifted(&source);
    functions.iter().for_each(|(name, function)| bodies.insert(method_named(&program, name), function.clone()));
    let analyses = Analyses::new(&reachability);
    let facts = Facts::compute(&program, &bodies, &analyses);
    let run = |(name, function): &mut (String, Function)| {
        let subject = Subject::Method(&program, method_named(&program, name));
        run_checked(&[&Propagation::new(&facts)], subject, function, None)
    };
    functions.iter_mut().map(run).collect()
}
