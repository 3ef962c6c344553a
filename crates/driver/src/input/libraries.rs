//! Opens what the program refers to but does not contain.

use std::path::{Path, PathBuf};

use jarpress_archive::{Archive, ClassPath, Layout, find_jdk, is_jdk_home};
use jarpress_rules::{ClassPathEntry, Configuration};

use crate::input::packaging::{self, Packaging};
use crate::session::Session;
use crate::{Error, Options};

/// The property by which rule files name the JDK.
pub(crate) const JAVA_HOME: &str = "java.home";

/// The JDK among the options' libraries, or else the default one.
pub(crate) fn jdk(options: &Options) -> Option<PathBuf> {
    options.libraries.iter().find(|path| is_jdk_home(path)).cloned().or_else(|| find_jdk().ok())
}

/// The options' libraries, those of `-libraryjars`, the default JDK if none of them is one, and the loaders that the
/// inputs bring for their nested jars.
pub(crate) fn open(
    session: &Session<'_>,
    rules: &Configuration,
    packaging: &Packaging<'_>,
) -> Result<ClassPath, Error> {
    let mut class_path = ClassPath::open(&session.options.libraries)?;
    // Builds name each of a JDK's modules, and its image is opened once for all of them.
    let mut libraries: Vec<(PathBuf, Vec<ClassPathEntry>)> = Vec::new();
    for library in &rules.libraries {
        for path in paths_of(rules, library)? {
            match libraries.iter_mut().find(|(known, _)| *known == path) {
                Some((_, entries)) => entries.push(library.clone()),
                None => libraries.push((path, vec![library.clone()])),
            }
        }
    }
    for (path, entries) in libraries {
        class_path.add(&path, move |name| entries.iter().any(|entry| entry.accepts_file(name)))?;
    }
    if !class_path.has_jdk() {
        class_path.add(&find_jdk()?, |_| true)?;
    }
    for input in packaging.inputs_with(|layout| matches!(layout, Layout::SpringBoot | Layout::War)) {
        class_path.add_loader(input.clone());
    }
    Ok(class_path)
}

fn paths_of(rules: &Configuration, library: &ClassPathEntry) -> Result<Vec<PathBuf>, Error> {
    if let Some(jdk) = jdk_meant_by(rules, &library.path) {
        return Ok(vec![jdk.to_owned()]);
    }
    let mut paths = vec![library.path.clone()];
    if library.path.is_dir() {
        let folder = Archive::open(&library.path)?;
        paths.extend(packaging::jars_in(&folder).filter(|(name, _)| library.accepts_archive(name)).map(|(_, it)| it));
    }
    Ok(paths)
}

/// `<java.home>/lib/rt.jar` and `<java.home>/jmods/java.base.jmod` mean the platform's classes, wherever this JDK keeps
/// them. So do those paths in a JDK that is spelt out.
pub(crate) fn jdk_meant_by<'a>(rules: &'a Configuration, path: &'a Path) -> Option<&'a Path> {
    let by_property = rules.properties.get(JAVA_HOME).map(Path::new).filter(|home| path.starts_with(home));
    let is_of_platform = |home: &&Path| {
        let inside = path.strip_prefix(home).unwrap_or(path);
        is_jdk_home(home)
            && (inside.as_os_str().is_empty()
                || inside.starts_with("jmods")
                || inside.ends_with("lib/rt.jar")
                || (by_property == Some(home) && !path.exists()))
    };
    // The outermost, since a folder of jmods passes for a home as well.
    path.ancestors().take(4).filter(is_of_platform).last().or(by_property.filter(|_| !path.exists()))
}
