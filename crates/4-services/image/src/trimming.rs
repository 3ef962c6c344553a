//! What to leave out of the modules that are linked.
//!
//! `java.sql` requires all of `java.xml` for two interfaces, and one annotation of `java.beans` brings in all of
//! `java.desktop`. Such a module is cut down to the classes that are named, if no code of it can run.
//!
//! That is sound because a class is loaded only if the program or a class of the runtime names it, or as a provider. All
//! names are followed, in strings too. As soon as one leads to a class that calls anything, its module stays whole. A
//! module that may be loaded as a provider counts as running from the start.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use crate::jdk::BASE;
use crate::needs::is_declaration;
use crate::{Jdk, Needs, Uses};

/// The large modules that `java.base` does not use behind the table's back.
const TRIMMABLE: [&str; 4] = ["java.datatransfer", "java.desktop", "java.prefs", "java.xml"];

/// The options that tell jlink what to leave out.
pub(crate) fn exclusions(jdk: &Jdk<'_>, needs: &Needs) -> Vec<String> {
    let trimmed = trimmed_modules(jdk, needs);
    let mut resources: Vec<String> = trimmed.iter().map(|(module, named)| all_but(jdk, module, named)).collect();
    if needs.running.contains("jdk.localedata") {
        resources
            .extend(needs.unused_locale_parts.iter().map(|part| format!(r"regex:/jdk\.localedata/.*/{part}_[^/]*")));
    }
    let files = trimmed.keys().flat_map(|module| ["lib", "bin"].map(|folder| format!("glob:/{module}/{folder}/**")));
    let lists = [("resources", resources), ("files", files.collect())].into_iter().filter(|(_, it)| !it.is_empty());
    lists.map(|(kind, patterns)| format!("--exclude-{kind}={}", patterns.join(","))).collect()
}

/// Each module to cut down, with its classes that are named.
fn trimmed_modules<'a>(jdk: &'a Jdk<'_>, needs: &'a Needs) -> BTreeMap<&'a str, BTreeSet<String>> {
    let is_idle = |module: &&str| TRIMMABLE.contains(module) && !needs.running.contains(*module);
    let (idle, whole): (Vec<&str>, Vec<&str>) = jdk.with_required(needs.modules()).into_iter().partition(is_idle);
    let mut trimmed: BTreeMap<&str, BTreeSet<String>> = idle.into_iter().map(|it| (it, BTreeSet::new())).collect();
    if trimmed.is_empty() {
        return trimmed;
    }
    let mut uses = Uses::new(jdk);
    needs.classes.iter().for_each(|class| uses.add_resource("", class.as_bytes()));
    let data = ["jdk.charsets", "jdk.localedata"];
    let callers = whole.into_iter().filter(|module| *module != BASE && !data.contains(module));
    let mut unread: Vec<String> = callers.flat_map(|module| classes_of(jdk, module)).map(|(class, _)| class).collect();
    loop {
        let read = unread.par_drain(..).fold(
            || Uses::new(jdk),
            |mut uses, class| {
                jdk.class_file(&class).into_iter().for_each(|bytes| uses.add_class(&class, &bytes));
                uses
            },
        );
        uses = uses.merge(read.reduce(|| Uses::new(jdk), Uses::merge));
        for (class, mention) in uses.sorted_names() {
            let Some(named) = trimmed.get_mut(mention.module.as_str()) else { continue };
            match jdk.class_file(class) {
                Some(bytes) if is_declaration(&bytes) => {
                    unread.extend(named.insert(class.into()).then(|| class.into()))
                }
                Some(_) => {
                    trimmed.remove(mention.module.as_str());
                    unread.extend(classes_of(jdk, &mention.module).map(|(class, _)| class));
                }
                None => {}
            }
        }
        if unread.is_empty() {
            return trimmed;
        }
    }
}

/// Each class with its size.
fn classes_of(jdk: &Jdk<'_>, module: &str) -> impl Iterator<Item = (String, usize)> + use<> {
    let files = jdk.class_path.files_of_jdk_module(module).into_iter();
    files.filter_map(|(path, size)| Some((path.strip_suffix(".class")?.to_owned(), size)))
}

/// A pattern for the other classes and resources of a module. jlink refuses a module that lacks one of its packages, so
/// the smallest class of each stays too.
fn all_but(jdk: &Jdk<'_>, module: &str, named: &BTreeSet<String>) -> String {
    let mut smallest: BTreeMap<String, (usize, String)> = BTreeMap::new();
    for (path, size) in jdk.class_path.files_of_jdk_module(module) {
        let package = path.rsplit_once('/').map_or("", |(package, _)| package).to_owned();
        let file = (if path.ends_with(".class") { size } else { usize::MAX }, path);
        smallest.entry(package).and_modify(|known| *known = file.clone().min(known.clone())).or_insert(file);
    }
    let kept = named.iter().map(|class| format!("{class}.class")).chain(smallest.into_values().map(|(_, path)| path));
    let kept: Vec<String> = kept.map(|path| path.replace('$', "[$]")).collect();
    format!("regex:/{module}/(?!({})$).*", kept.join("|"))
}
