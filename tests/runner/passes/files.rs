//! One test for each `.cps` file. Its folder names the passes, and the text after [`MARKER`] is what they must leave.

use std::fs;
use std::path::Path;

use jarpress_diagnostics::Source;
use jarpress_printers::sexpr::{self, Printer};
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
    let passes = pass_names.split(',').map(find).collect::<Result<Vec<_>, String>>()?;
    let text = fs::read_to_string(path)?.replace("\r\n", "\n");
    let (input, expected) = text.split_once(MARKER).unwrap_or((&text, ""));

    let mut actual = String::new();
    for (name, mut function) in sexpr::parse(&Source::new(path.display().to_string(), input))? {
        if run_checked(&passes, &mut function, None)? {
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
