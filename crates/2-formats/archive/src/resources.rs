//! Everything in the inputs that is not a class, merged for one output.
//!
//! Of several resources with one name the first wins, as on a class path, except that service files and licences are
//! joined. Signatures and the jar index are dropped: both describe classes that are about to change.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::{Archive, ArchiveError, Content, Entry, JarEntry, Manifest, ServiceFile};

/// A file or directory on its way from the inputs to the output.
#[derive(Debug)]
pub struct Resource<'a> {
    archive: &'a Archive,
    entry: &'a Entry,
    edited: Option<Vec<u8>>,
}

impl<'a> Resource<'a> {
    /// The name in the jar.
    pub fn name(&self) -> &'a str {
        self.entry.name()
    }

    /// The first input that has it.
    pub fn archive(&self) -> &'a Archive {
        self.archive
    }

    /// The content.
    pub fn read(&self) -> Result<Content<'_>, ArchiveError> {
        match &self.edited {
            Some(bytes) => Ok(bytes[..].into()),
            None => self.archive.content(self.entry),
        }
    }

    /// The resource as it goes into a jar.
    pub fn to_jar_entry(&self) -> Result<JarEntry<'a>, ArchiveError> {
        match &self.edited {
            Some(bytes) => Ok(JarEntry::compress(self.name(), bytes)),
            None => JarEntry::copy(self.archive, self.entry),
        }
    }
}

/// The resources of one output, in the order of the inputs. The manifest is kept apart from the rest.
#[derive(Default, Debug)]
pub struct Resources<'a> {
    inputs: Vec<&'a Archive>,
    manifest: Option<Manifest>,
    by_name: IndexMap<&'a str, Resource<'a>, FxBuildHasher>,
    shadowed: Vec<Resource<'a>>,
    /// The texts that have been joined to the first of their name, without the space around them.
    joined: FxHashSet<(&'a str, Vec<u8>)>,
}

impl<'a> Resources<'a> {
    /// Merges the entries of `inputs` that `is_resource` accepts, given the input's position.
    pub fn merge(inputs: &[&'a Archive], is_resource: impl Fn(usize, &Entry) -> bool) -> Result<Self, ArchiveError> {
        let mut resources =
            Self { inputs: inputs.to_vec(), manifest: merge_manifests(inputs, inputs)?, ..Self::default() };
        let hidden = hidden_versions(inputs)?;
        for (position, &archive) in inputs.iter().enumerate() {
            for entry in archive.entries().iter().filter(|entry| is_resource(position, entry)) {
                let (name, resource) = (entry.name(), Resource { archive, entry, edited: None });
                if hidden.contains(&(position, name)) {
                    resources.shadowed.push(resource);
                } else if !name.eq_ignore_ascii_case(Manifest::PATH) && !goes_stale(name) {
                    resources.add(resource)?;
                }
            }
        }
        Ok(resources)
    }

    fn add(&mut self, resource: Resource<'a>) -> Result<(), ArchiveError> {
        let name = resource.name();
        let Some(first) = self.by_name.get_mut(name) else {
            self.by_name.insert(name, resource);
            return Ok(());
        };
        let new = resource.read()?;
        if *first.read()? == *new {
            return Ok(());
        }
        if ServiceFile::service_of(name).is_none() && !is_licence(name) {
            drop(new);
            self.shadowed.push(resource);
            return Ok(());
        }
        if first.edited.is_none() {
            let text = first.read()?.into_owned();
            self.joined.insert((name, text.trim_ascii().to_vec()));
            first.edited = Some(text);
        }
        if let (Some(all), true) = (&mut first.edited, self.joined.insert((name, new.trim_ascii().to_vec()))) {
            all.extend([b"\n", &new[..], b"\n"].concat());
        }
        Ok(())
    }

    /// The first manifest that names a main class, or else the first of all. It has the sections of the others
    /// and no digests, and says `Multi-Release` if any input's does.
    pub fn manifest(&self) -> Option<&Manifest> {
        self.manifest.as_ref()
    }

    /// Takes the main section of the manifest from `leaders` alone, which are some of the inputs.
    pub fn lead_with(&mut self, leaders: &[&Archive]) -> Result<(), ArchiveError> {
        self.manifest = merge_manifests(&self.inputs, leaders)?;
        Ok(())
    }

    /// The manifest, to edit.
    pub fn manifest_mut(&mut self) -> Option<&mut Manifest> {
        self.manifest.as_mut()
    }

    /// The manifest, to edit. If there is none, an empty one is added.
    pub fn manifest_or_default(&mut self) -> &mut Manifest {
        self.manifest.get_or_insert_default()
    }

    /// Every resource but the manifest.
    pub fn iter(&self) -> impl Iterator<Item = &Resource<'a>> {
        self.by_name.values()
    }

    /// The resources that lost to an earlier one with the same name and another content, and the versions that would
    /// have won over what the JVM finds in the inputs.
    pub fn shadowed(&self) -> &[Resource<'a>] {
        &self.shadowed
    }

    /// The parsed service files.
    pub fn services(&self) -> Result<Vec<ServiceFile>, ArchiveError> {
        let files = self.iter().filter_map(|resource| Some((ServiceFile::service_of(resource.name())?, resource)));
        files.map(|(service, resource)| Ok(ServiceFile::parse(service, &resource.read()?))).collect()
    }

    /// Gives the resource with this name, if there is one, a new content.
    pub fn replace(&mut self, name: &str, bytes: Vec<u8>) {
        if let Some(resource) = self.by_name.get_mut(name) {
            resource.edited = Some(bytes);
        }
    }

    /// Leaves out the resource with this name.
    pub fn remove(&mut self, name: &str) {
        self.by_name.shift_remove(name);
    }

    /// Leaves out the resources whose names `accepts` refuses.
    pub fn retain(&mut self, accepts: impl Fn(&str) -> bool) {
        self.by_name.retain(|name, _| accepts(name));
    }

    /// Leaves out each directory that has lost all its files, given the names of the output's other entries.
    ///
    /// The others stay, since scanning a package starts with `getResource` on its directory.
    pub fn remove_emptied_directories<'n>(&mut self, classes: impl Iterator<Item = &'n str>) {
        let files = self.inputs.iter().flat_map(|input| input.entries()).filter(|entry| !entry.is_directory());
        let had_files: FxHashSet<&str> = files.flat_map(|entry| directories_above(entry.name())).collect();
        let stays = |name: &&str| !name.ends_with('/') || !had_files.contains(name);
        let mut needed: FxHashSet<&str> = classes.flat_map(directories_above).collect();
        needed.extend(self.by_name.keys().copied().filter(stays).flat_map(directories_above));
        needed.extend(self.manifest.iter().flat_map(|_| directories_above(Manifest::PATH)));
        self.by_name.retain(|name, _| stays(name) || needed.contains(name));
    }
}

fn directories_above(name: &str) -> impl Iterator<Item = &str> {
    name.match_indices('/').map(|(slash, _)| &name[..=slash])
}

fn merge_manifests(inputs: &[&Archive], leaders: &[&Archive]) -> Result<Option<Manifest>, ArchiveError> {
    let read = |inputs: &[&Archive]| -> Result<Vec<Manifest>, ArchiveError> {
        inputs.iter().filter_map(|input| input.manifest().transpose()).collect()
    };
    let (manifests, leading) = (read(inputs)?, read(leaders)?);
    if manifests.is_empty() {
        return Ok(None);
    }
    let runnable = leading.iter().find(|manifest| manifest.get("Main-Class").is_some());
    let mut merged = runnable.or(leading.first()).cloned().unwrap_or_default();
    manifests.iter().for_each(|other| merged.adopt_sections(other));
    merged.remove_digests();
    if manifests.iter().any(Manifest::is_multi_release) {
        merged.set("Multi-Release", "true");
    }
    Ok(Some(merged))
}

/// The files under `META-INF/versions`, with the positions of their inputs, that the JVM passes over for another file of
/// their name. In one multi-release jar, it would prefer them.
fn hidden_versions<'a>(inputs: &[&'a Archive]) -> Result<FxHashSet<(usize, &'a str)>, ArchiveError> {
    let is_multi_release = |input: &&Archive| Ok(input.manifest()?.is_some_and(|it| it.is_multi_release()));
    let are_multi_release: Vec<bool> = inputs.iter().map(is_multi_release).collect::<Result<_, ArchiveError>>()?;
    let mut hidden = FxHashSet::default();
    if !are_multi_release.contains(&true) {
        return Ok(hidden);
    }
    // For a name, the lowest release for which one of the inputs so far has a version.
    let mut lowest: FxHashMap<&str, u16> = FxHashMap::default();
    for (position, (input, is_in_force)) in inputs.iter().zip(are_multi_release).enumerate() {
        let versions = || input.entries().iter().filter_map(|entry| Some((entry.name(), version_of(entry)?)));
        let rivals = if is_in_force { &inputs[..position] } else { inputs };
        for (path, (release, name)) in versions() {
            if lowest.get(name).is_some_and(|&it| it < release) || rivals.iter().any(|it| it.entry(name).is_some()) {
                hidden.insert((position, path));
            }
        }
        for (_, (release, name)) in versions().filter(|_| is_in_force) {
            lowest.entry(name).and_modify(|it| *it = release.min(*it)).or_insert(release);
        }
    }
    Ok(hidden)
}

/// The release that a file is for, and the name by which it is found. What is in `META-INF` has no versions.
fn version_of(entry: &Entry) -> Option<(u16, &str)> {
    let (release, name) = entry.name().strip_prefix("META-INF/versions/")?.split_once('/')?;
    Some((release.parse().ok()?, name)).filter(|_| !entry.is_directory() && !name.starts_with("META-INF/"))
}

/// Whether this is a part of a signature, or the jar index.
fn goes_stale(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    name.strip_prefix("META-INF/").filter(|file| !file.contains('/')).is_some_and(|file| {
        let is_signature = [".SF", ".RSA", ".DSA", ".EC"].iter().any(|extension| file.ends_with(extension));
        is_signature || file.starts_with("SIG-") || file == "INDEX.LIST"
    })
}

/// Whether this is a legal text at the top of the jar or under `META-INF`, where no program's data is expected.
fn is_licence(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    let file = name.rsplit('/').next().unwrap_or(&name);
    (file == name || name.starts_with("META-INF/"))
        && !file.ends_with(".CLASS")
        && ["LICENSE", "LICENCE", "NOTICE", "COPYING", "COPYRIGHT"].iter().any(|word| file.contains(word))
}
