//! Published jars.

use std::path::PathBuf;

use crate::fetch;

/// The jar with these coordinates, which is fetched from Maven Central into `target/`. They are written
/// `group:artifact:version`, or `group:artifact:version:jar:classifier`.
pub fn maven_jar(coordinates: &str) -> PathBuf {
    let artifact = coordinates.split(':').nth(1).expect("the coordinates name an artifact");
    fetch::maven_artifacts(&coordinates.replace(':', "-"), &[coordinates.to_owned()]).join(format!("{artifact}.jar"))
}
