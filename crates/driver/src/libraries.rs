//! Opens what the program refers to but does not contain.

use std::path::PathBuf;

use jarpress_archive::{ClassPath, find_jdk, is_jdk_home};
use jarpress_rules::Configuration;

use crate::Error;
use crate::session::Session;

/// The property by which rule files name the JDK.
pub(crate) const JAVA_HOME: &str = "java.home";

/// The JDK among the options' libraries, or else the default one.
pub(crate) fn jdk(session: &Session<'_>) -> Option<PathBuf> {
    session.options.libraries.iter().find(|path| is_jdk_home(path)).cloned().or_else(|| find_jdk().ok())
}

/// The options' libraries, then those of `-libraryjars`, then the default JDK if none of them is one.
pub(crate) fn open(session: &Session<'_>, rules: &Configuration) -> Result<ClassPath, Error> {
    let mut paths = session.options.libraries.clone();
    let jdk = rules.properties.get(JAVA_HOME).map(PathBuf::from);
    for library in &rules.libraries {
        // `<java.home>/lib/rt.jar` means the platform's classes, wherever this JDK keeps them.
        let path = jdk.as_ref().filter(|jdk| library.path.starts_with(jdk)).unwrap_or(&library.path);
        if !paths.contains(path) {
            paths.push(path.clone());
        }
    }
    let mut class_path = ClassPath::open(&paths)?;
    if !class_path.has_jdk() {
        class_path.append(ClassPath::open(&[find_jdk()?])?);
    }
    Ok(class_path)
}
