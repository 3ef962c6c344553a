//! Gathers what the analysis of reflection needs beside the classes: the files in which it may find names.

use jarpress_archive::{Archive, Layout, Manifest, is_jdk_home};
use jarpress_kotlin::ModuleFiles;
use jarpress_reachability::Environment;
use rayon::prelude::*;

use crate::Error;
use crate::input::contents::Contents;
use crate::session::Session;

/// The rules that are implied for a Spring Boot jar or a war. Frameworks read these attributes in code that we may not
/// see, or straight from the class files.
pub(crate) const RULES: &str = "-keepattributes RuntimeVisible*Annotations,AnnotationDefault,Signature,MethodParameters,InnerClasses,EnclosingMethod";

pub(crate) fn gather(session: &Session<'_>, contents: &Contents<'_>) -> Result<Environment, Error> {
    let mut environment = Environment::default();
    environment.trusts_rules = session.options.trust_rules;
    environment.is_hosted = contents.packaging.roles.iter().any(|role| role.layout == Layout::War);
    environment.has_api = !session.options.api_inputs.is_empty();
    environment.has_main_class = contents.outer_manifests().any(|manifest| manifest.get("Main-Class").is_some());
    if environment.trusts_rules && !environment.is_hosted {
        contents.iter().for_each(|resource| environment.add_path(resource.name()));
        return Ok(environment);
    }
    for (_, value) in contents.manifests().flat_map(Manifest::other_attributes) {
        environment.add_resource("", value.as_bytes());
    }
    let resources: Vec<_> = contents.iter().collect();
    environment = environment.merge(read(&resources, |environment, resource| {
        let (path, bytes) = (resource.name(), resource.read()?);
        // Such a file comes to list the classes that stay, whichever those are.
        if !ModuleFiles::is_rewritable(path, &bytes) {
            environment.add_resource(path, &bytes);
        }
        Ok(())
    })?);
    for path in session.options.libraries.iter().filter(|path| path.is_dir() && !is_jdk_home(path)) {
        let folder = Archive::open(path)?;
        let files = folder.entries().iter().filter(|entry| !entry.is_directory() && !entry.name().ends_with(".class"));
        let files: Vec<_> = files.collect();
        environment = environment.merge(read(&files, |environment, entry| {
            environment.add_resource("", &folder.content(entry)?);
            Ok(())
        })?);
    }
    Ok(environment)
}

fn read<T: Sync>(
    files: &[T],
    add: impl Fn(&mut Environment, &T) -> Result<(), Error> + Sync,
) -> Result<Environment, Error> {
    let add = |mut environment: Environment, file: &T| add(&mut environment, file).map(|()| environment);
    let parts: Vec<Result<Environment, Error>> = files.par_iter().try_fold(Environment::default, add).collect();
    parts.into_iter().try_fold(Environment::default(), |environment, part| Ok(environment.merge(part?)))
}
