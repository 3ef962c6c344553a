//! One test for each file under `tests/cases`: compile it, press it, and compare both jars on a real JVM.

mod case;
mod passes;

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use clap::Parser;
use jarpress_diagnostics::{Outcome, Remark};
use jarpress_driver::{Arguments, Summary};
use jarpress_testkit::{Files, Jdk, cache_folder, workspace_root};
use libtest_mimic::{Failed, Trial};
use similar::TextDiff;

use crate::case::Case;

/// Whether an expectation holds for one word of its header line.
type Check<'a> = &'a dyn Fn(&str) -> bool;

fn main() {
    let files = Files::read_folder(&workspace_root().join("tests/cases"));
    let trials = files.iter().filter_map(|(path, bytes)| {
        let (name, bytes) = (path.strip_suffix(".case")?.to_owned(), bytes.clone());
        Some(Trial::test(name.clone(), move || check(&name, &Case::parse(str::from_utf8(&bytes)?)?)))
    });
    libtest_mimic::run(&libtest_mimic::Arguments::from_args(), trials.chain(passes::trials()).collect()).exit();
}

/// The jars stay in `target/cases`, to be looked at after a failure.
fn check(name: &str, case: &Case<'_>) -> Result<(), Failed> {
    let folder = cache_folder(&format!("cases/{name}"));
    let (input, output) = (folder.join("input.jar"), folder.join("output.jar"));
    let jdk = Jdk::get(case.value("jdk").unwrap_or("17").parse()?);
    build(case, &jdk)?.write_jar(&input);
    let expected = match case.value("expect-output") {
        Some(lines) => lines.replace('|', "\n") + "\n",
        None => jdk.run_jar(&input),
    };
    if expected.is_empty() {
        return Err("the program prints nothing, so nothing can be compared".into());
    }

    let passes = case.value("passes").map(|passes| format!("--passes={passes}"));
    let summary = press(case, &jdk, &input, &output, passes)?;
    if case.value("bailouts").is_some_and(|count| count != summary.bailouts.to_string()) {
        let bailouts: Vec<&Remark> = summary.remarks.iter().filter(|remark| remark.pass == "bytecode").collect();
        return Err(format!("the summary counts {} bailouts: {bailouts:?}", summary.bailouts).into());
    }
    compare(&jdk, &output, &expected)?;
    if case.value("rename") != Some("no") && !case.words("options").any(|option| option == "--rename") {
        let renamed = folder.join("renamed.jar");
        press(case, &jdk, &input, &renamed, Some("--rename".into()))?;
        compare(&jdk, &renamed, &expected)?;
    }
    let unmet = unmet_expectations(case, &Files::read_jar(&input), &Files::read_jar(&output), &summary.remarks);
    if unmet.is_empty() { Ok(()) } else { Err(unmet.join("\n").into()) }
}

fn compare(jdk: &Jdk, jar: &Path, expected: &str) -> Result<(), Failed> {
    jdk.verify(jar);
    let actual = jdk.run_jar(jar);
    if actual == expected {
        return Ok(());
    }
    Err(TextDiff::from_lines(expected, &actual).unified_diff().header("expected", &jar.display().to_string()).into())
}

fn build(case: &Case<'_>, jdk: &Jdk) -> Result<Files, Failed> {
    let mut files = jdk.compile_with(&case.words("javac").collect::<Vec<_>>(), &case.files);
    for name in case.words("delete") {
        let deleted = files.remove(name).or_else(|| files.remove(&entry_name(name)));
        deleted.ok_or_else(|| format!("there is no {name} to delete"))?;
    }
    Ok(if files.contains_key("META-INF/MANIFEST.MF") { files } else { files.with_main_class("Main") })
}

fn press(case: &Case<'_>, jdk: &Jdk, input: &Path, output: &Path, option: Option<String>) -> Result<Summary, Failed> {
    let rules = output.with_file_name("rules.pro");
    fs::write(&rules, case.rules)?;
    let mut line: Vec<OsString> = vec!["jarpress".into(), input.into()];
    for (option, path) in [("-o", output), ("--rules", &rules), ("--lib", jdk.home())] {
        line.extend([option.into(), path.into()]);
    }
    line.extend(option.map(OsString::from));
    line.extend(case.words("options").map(OsString::from));
    let mut options = Arguments::try_parse_from(line)?.to_options();
    options.record_remarks = true;
    options.debugging.verify_each = true;
    Ok(jarpress_driver::run(&options, |_| {})?)
}

fn unmet_expectations(case: &Case<'_>, input: &Files, output: &Files, remarks: &[Remark]) -> Vec<String> {
    let has_class = |files: &Files, class: &str| files.contains_key(&entry_name(class));
    let has_text = |files: &Files, text: &str| {
        files.classes().any(|(_, bytes)| bytes.windows(text.len()).any(|window| window == text.as_bytes()))
    };
    let has_remark = |outcome: Outcome, expected: &str| {
        let mut candidates = remarks.iter().filter(|remark| remark.outcome == outcome);
        candidates.any(|remark| format!("{}={}", remark.subject, remark.reason) == expected)
    };
    // What is to be gone must have been there, or a typing error would pass.
    let checks: [(&str, Check<'_>); 6] = [
        ("gone", &|class| has_class(input, class) && !has_class(output, class)),
        ("gone-text", &|text| has_text(input, text) && !has_text(output, text)),
        ("kept-text", &|text| has_text(output, text)),
        ("kept", &|class| has_class(output, class)),
        ("applied", &|remark| has_remark(Outcome::Applied, remark)),
        ("refused", &|remark| has_remark(Outcome::Refused, remark)),
    ];
    let mut unmet = Vec::new();
    for (key, holds) in checks {
        unmet.extend(case.words(key).filter(|word| !holds(word)).map(|word| format!("`{key}: {word}` does not hold")));
    }
    unmet
}

fn entry_name(class: &str) -> String {
    format!("{}.class", class.replace('.', "/"))
}
