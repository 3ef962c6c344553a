//! Makes the resources and the manifests follow what was relocated.

use std::cell::LazyCell;

use jarpress_archive::{Content, Manifest, Resources};
use jarpress_kotlin::ModuleFiles;
use jarpress_program::Program;
use jarpress_renamer::Relocated;
use rustc_hash::FxHashSet;

use crate::Error;
use crate::output::tool_settings::{self, NewNames};

/// What the files beside the classes have to follow, other than new names of classes.
#[derive(Default)]
pub(crate) struct Changes {
    pub(crate) relocated: Relocated,
    pub(crate) kotlin_modules: ModuleFiles,
}

impl Changes {
    /// Edits the resources that stay in their places. Returns those that move, each as its new path and its content.
    /// `written` has the names of the entries that the jar has besides.
    pub(crate) fn apply<'a>(
        &self,
        program: &Program,
        resources: &mut Resources<'_>,
        written: impl Iterator<Item = &'a str>,
    ) -> Result<Vec<(String, Content<'static>)>, Error> {
        let (mut moved, mut edited, mut left) = (Vec::new(), Vec::new(), Vec::new());
        let new_names = LazyCell::new(|| NewNames::of(program, &self.relocated));
        for resource in resources.iter() {
            let name = resource.name();
            let rewritten = if ModuleFiles::is_at(name) {
                self.kotlin_modules.rewrite(name, &resource.read()?)
            } else if tool_settings::is_at(name) && !self.relocated.packages.is_empty() {
                Some(new_names.respell(&resource.read()?))
            } else {
                None
            };
            if let Some(destination) = self.relocated.resources.get(name) {
                let content = rewritten.map_or_else(|| resource.read().map(Content::detached), |it| Ok(it.into()))?;
                moved.push((destination.path.clone(), content));
                // An old directory goes later, if nothing is left in it.
                left.extend((!destination.is_copied && !name.ends_with('/')).then_some(name));
            } else {
                edited.extend(rewritten.map(|bytes| (name, bytes)));
            }
        }
        edited.into_iter().for_each(|(name, bytes)| resources.replace(name, bytes));
        left.into_iter().for_each(|name| resources.remove(name));
        if let Some(manifest) = resources.manifest_mut().filter(|_| !self.relocated.packages.is_empty()) {
            follow_entry_points(program, manifest);
        }

        let files: Vec<String> = written.map(str::to_owned).chain(moved.iter().map(|(path, _)| path.clone())).collect();
        let above_files = files.iter().filter(|path| !path.ends_with('/'));
        let mut needed: FxHashSet<&str> =
            above_files.flat_map(|path| path.match_indices('/').map(|(slash, _)| &path[..=slash])).collect();
        resources.iter().for_each(|resource| _ = needed.remove(resource.name()));
        moved.retain(|(path, _)| !path.ends_with('/') || needed.remove(path.as_str()));
        Ok(moved)
    }
}

fn follow_entry_points(program: &Program, manifest: &mut Manifest) {
    for (attribute, name) in manifest.entry_points().collect::<Vec<_>>() {
        let mut classes = program.classes().iter().map(|&class| &program[class]);
        if let Some(class) =
            classes.find(|class| class.ty() != class.original() && class.original().to_string() == name)
        {
            manifest.set(attribute, &class.ty().to_string());
        }
    }
}
