//! Gathers what the analysis of reflection needs beside the classes: the files in which it may find names.

use jarpress_archive::{Archive, Layout, Manifest, is_jdk_home};
use jarpress_reachability::World;
use rayon::prelude::*;

use crate::Error;
use crate::input::contents::Contents;
use crate::session::Session;

/// The rules that a Spring Boot jar or a war is taken to ship. Frameworks read these attributes in code that we may not
/// see, or straight from the class files.
pub(crate) const RULES: &str = "-keepattributes RuntimeVisible*Annotations,AnnotationDefault,Signature,MethodParameters,InnerClasses,EnclosingMethod";

pub(crate) fn gather(session: &Session<'_>, contents: &Contents<'_>) -> Result<World, Error> {
    let mut world = World::default();
    world.trusts_rules = session.options.trust_rules;
    world.is_hosted = contents.packaging.roles.iter().any(|role| role.layout == Layout::War);
    if world.trusts_rules && !world.is_hosted {
        contents.iter().for_each(|resource| world.add_path(resource.name()));
        return Ok(world);
    }
    for (_, value) in contents.manifests().flat_map(Manifest::other_attributes) {
        world.add_resource("", value.as_bytes());
    }
    let resources: Vec<_> = contents.iter().collect();
    world = world.merge(read(&resources, |world, resource| {
        world.add_resource(resource.name(), &resource.read()?);
        Ok(())
    })?);
    for path in session.options.libraries.iter().filter(|path| path.is_dir() && !is_jdk_home(path)) {
        let folder = Archive::open(path)?;
        let files = folder.entries().iter().filter(|entry| !entry.is_directory() && !entry.name().ends_with(".class"));
        let files: Vec<_> = files.collect();
        world = world.merge(read(&files, |world, entry| {
            world.add_resource("", &folder.read(entry)?);
            Ok(())
        })?);
    }
    Ok(world)
}

fn read<T: Sync>(files: &[T], add: impl Fn(&mut World, &T) -> Result<(), Error> + Sync) -> Result<World, Error> {
    let add = |mut world: World, file: &T| add(&mut world, file).map(|()| world);
    let parts: Vec<Result<World, Error>> = files.par_iter().try_fold(World::default, add).collect();
    parts.into_iter().try_fold(World::default(), |world, part| Ok(world.merge(part?)))
}
