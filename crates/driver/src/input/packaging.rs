//! Opens the inputs, down to the jars and folders inside them, and plans where each one goes.
//!
//! One program is written as *bundles*: the inputs that are merged into one jar, or into one folder of a jar. `-injars
//! a.jar:b.jar -outjars ab.jar -injars c.war -outjars d.war` makes one for `a.jar` and `b.jar`, one for the top of the
//! war, one for its `WEB-INF/classes`, and one for each of its jars.

use std::path::{Path, PathBuf};

use jarpress_archive::{Archive, Layout, Part};
use jarpress_rules::Configuration;
use rayon::prelude::*;

use crate::Error;
use crate::input::wiring::{self, Group, Place, Target};
use crate::session::Session;

/// The inputs in the order of the class path. `Origin::input` is a position among them.
#[derive(Default)]
pub(crate) struct Packaging<'a> {
    pub(crate) inputs: Vec<Archive>,
    /// For each input.
    pub(crate) roles: Vec<Role>,
    /// One that is nested comes after the one that it is in.
    pub(crate) bundles: Vec<Bundle<'a>>,
    /// The bytes that the inputs take on disk.
    pub(crate) size: u64,
}

#[derive(Clone, Copy)]
pub(crate) struct Role {
    pub(crate) bundle: usize,
    /// For a Spring Boot jar, a war or an aar, this input is only the outer shell, and has no classes of the program.
    pub(crate) layout: Layout,
    /// As its manifest says, even if a filter has removed that.
    pub(crate) is_multi_release: bool,
    /// Its place on the class path if the enclosing jar is unpacked: the input that it follows, and its line in the
    /// index.
    pub(crate) unpacked_position: (usize, Option<usize>),
}

pub(crate) struct Bundle<'a> {
    pub(crate) inputs: Vec<usize>,
    pub(crate) home: Home<'a>,
}

impl Bundle<'_> {
    /// The inputs whose manifests may describe the output. That of a library is never described by a dependency's.
    pub(crate) fn leaders(&self, own_inputs: &[u32]) -> Vec<usize> {
        let own: Vec<usize> =
            self.inputs.iter().copied().filter(|&input| own_inputs.contains(&(input as u32))).collect();
        if own.is_empty() { self.inputs.clone() } else { own }
    }
}

pub(crate) enum Home<'a> {
    /// Each file goes to the first that accepts it.
    Outputs(Vec<Target<'a>>),
    /// An entry of another bundle: a jar or, if the name ends with `/`, a folder.
    Nested { parent: usize, name: String, is_stored: bool, comment: Vec<u8> },
}

/// A file or folder that the user has named, or a jar in such a folder.
struct Opened<'a> {
    place: &'a Place<'a>,
    /// What a folder of outputs calls it. `None` for loose files.
    name: Option<String>,
    archive: Archive,
    layout: Layout,
    parts: Vec<Part>,
    size: u64,
}

impl<'a> Packaging<'a> {
    pub(crate) fn open(session: &Session<'_>, rules: &'a Configuration) -> Result<Self, Error> {
        let groups = wiring::groups(session, rules)?;
        let opened: Vec<Vec<_>> = groups.par_iter().map(|group| group.inputs.par_iter().map(open).collect()).collect();
        let mut packaging = Self::default();
        for (group, opened) in groups.iter().zip(opened) {
            let is_per_input = !session.options.unpack && group.outputs.iter().all(|output| output.is_folder);
            let mut named: Vec<(Option<String>, usize)> = Vec::new();
            // Collecting in two steps reports the first error in order, not the first in time.
            for input in opened.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten() {
                let name = input.name.clone().filter(|_| is_per_input && !group.outputs.is_empty());
                let bundle = named.iter().find(|(known, _)| *known == name).map(|&(_, bundle)| bundle);
                let bundle = bundle.unwrap_or_else(|| packaging.add_bundle(Home::Outputs(targets(group, &name))));
                named.push((name, bundle));
                packaging.add_with_parts(input, bundle)?;
            }
        }
        Ok(packaging)
    }

    fn add_with_parts(&mut self, input: Opened<'_>, bundle: usize) -> Result<(), Error> {
        let Opened { place, mut archive, layout, parts, size, .. } = input;
        self.size += size;
        // Outside an aar, there is no use for anything but its classes and its rules.
        let is_flattened = layout == Layout::Aar && !self.targets(bundle).iter().any(|it| is_aar(&it.place.path));
        if is_flattened {
            archive.retain(|name| name == AAR_RULES);
        }
        let top = self.inputs.len();
        self.add(place, archive, layout, bundle, (top, None))?;
        for part in parts.into_iter().filter(|it| place.accepts_archive(&it.name)) {
            let Part { name, is_stored, comment, listed_at, archive, .. } = part;
            let is_same = |other: &Bundle<'_>| matches!(&other.home, Home::Nested { parent, name: known, .. } if *parent == bundle && *known == name);
            let known = if is_flattened { Some(bundle) } else { self.bundles.iter().position(is_same) };
            let nested =
                known.unwrap_or_else(|| self.add_bundle(Home::Nested { parent: bundle, name, is_stored, comment }));
            self.add(place, archive, Layout::Plain, nested, (top, listed_at))?;
        }
        if is_flattened {
            self.bundles[bundle].inputs.retain(|&input| input != top);
        }
        Ok(())
    }

    fn add(
        &mut self,
        place: &Place<'_>,
        mut archive: Archive,
        layout: Layout,
        bundle: usize,
        unpacked_position: (usize, Option<usize>),
    ) -> Result<(), Error> {
        let is_multi_release = archive.manifest()?.is_some_and(|manifest| manifest.is_multi_release());
        archive.retain(|name| place.accepts_file(name));
        self.bundles[bundle].inputs.push(self.inputs.len());
        self.inputs.push(archive);
        self.roles.push(Role { bundle, layout, is_multi_release, unpacked_position });
        Ok(())
    }

    fn add_bundle(&mut self, home: Home<'a>) -> usize {
        self.bundles.push(Bundle { inputs: Vec::new(), home });
        self.bundles.len() - 1
    }

    /// The outputs of a bundle; none if it is nested.
    pub(crate) fn targets(&self, bundle: usize) -> &[Target<'a>] {
        match &self.bundles[bundle].home {
            Home::Outputs(targets) => targets,
            Home::Nested { .. } => &[],
        }
    }

    /// Every file and folder that is written.
    pub(crate) fn all_targets(&self) -> impl Iterator<Item = &Target<'a>> {
        (0..self.bundles.len()).flat_map(|bundle| self.targets(bundle))
    }

    /// The inputs with this kind of layout.
    pub(crate) fn inputs_with(&self, is_wanted: impl Fn(Layout) -> bool) -> impl Iterator<Item = &Archive> {
        self.inputs.iter().zip(&self.roles).filter(move |(_, role)| is_wanted(role.layout)).map(|(input, _)| input)
    }
}

/// The rules that an aar has for its users.
pub(crate) const AAR_RULES: &str = "proguard.txt";

fn is_aar(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("aar"))
}

/// The group's own outputs, or those that its folders have for the input of this name.
fn targets<'a>(group: &Group<'a>, name: &Option<String>) -> Vec<Target<'a>> {
    let Some(name) = name else { return group.outputs.clone() };
    let folders = group.outputs.iter().map(|output| &output.place).filter(|folder| folder.accepts_archive(name));
    folders.map(|it| Target { place: Place { path: it.path.join(name), rule: it.rule }, is_folder: false }).collect()
}

fn open<'a>(place: &'a Place<'a>) -> Result<Vec<Opened<'a>>, Error> {
    let with_parts = |mut archive: Archive, name: Option<String>| -> Result<Opened<'a>, Error> {
        let (layout, size) = (Layout::of(&archive), archive.size());
        Ok(Opened { place, name, parts: archive.take_parts(layout)?, archive, layout, size })
    };
    let mut archive = Archive::open(&place.path)?;
    if !archive.is_folder() {
        let name = place.path.file_name().filter(|_| !archive.is_class_file());
        return Ok(vec![with_parts(archive, name.map(|name| name.to_string_lossy().into()))?]);
    }
    let mut jars = Vec::new();
    if let Some(rule) = place.rule.filter(|_| Layout::of(&archive) == Layout::Plain) {
        for (name, path) in jars_in(&archive).filter(|(name, _)| rule.accepts_archive(name)) {
            jars.push(with_parts(Archive::open(&path)?, Some(name.to_owned()))?);
        }
        archive.retain(|name| !wiring::is_archive(Path::new(name)));
    }
    let has_files = jars.is_empty() || archive.entries().iter().any(|entry| !entry.is_directory());
    Ok(has_files.then(|| with_parts(archive, None)).transpose()?.into_iter().chain(jars).collect())
}

/// A folder that a rule names stands for the jars in it, too. These are their names and paths.
pub(crate) fn jars_in(folder: &Archive) -> impl Iterator<Item = (&str, PathBuf)> {
    let files = folder.entries().iter().filter(|entry| !entry.is_directory()).map(|entry| entry.name());
    files.filter(|name| wiring::is_archive(Path::new(name))).map(|name| (name, folder.path().join(name)))
}
