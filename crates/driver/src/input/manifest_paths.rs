//! Gives each output the `Class-Path` of all its inputs, naming outputs where those named inputs.
//!
//! The JVM searches those jars right after the one that names them. An input that stayed there would come before its
//! own output, with classes that no longer fit the rest.

use std::fs;
use std::path::{Component, Path, PathBuf};

use jarpress_archive::{Archive, Resources};
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Error;
use crate::input::packaging::Packaging;
use crate::input::paths::real_path;

const ATTRIBUTE: &str = "Class-Path";
/// What would end a URL's path, or be taken for a scheme.
const RESERVED: &AsciiSet = &CONTROLS.add(b' ').add(b'%').add(b'#').add(b'?').add(b':');

pub(crate) fn redirect(
    packaging: &Packaging<'_>,
    own_inputs: &[u32],
    resources: &mut [Resources<'_>],
) -> Result<(), Error> {
    let places: Vec<PathBuf> = packaging.inputs.iter().map(|input| real_path(input.path())).collect();
    let by_place = places.iter().enumerate().rev().map(|(input, place)| (&**place, input)).collect();
    let inputs = Inputs { packaging, places: &places, by_place };
    for (bundle, resources) in resources.iter_mut().enumerate() {
        let (Some(own), Some(manifest)) = (packaging.targets(bundle).first(), resources.manifest_mut()) else {
            continue;
        };
        match &inputs.class_path(bundle, &packaging.bundles[bundle].leaders(own_inputs), &own.place.path)?[..] {
            [] => manifest.remove(ATTRIBUTE),
            urls => manifest.set(ATTRIBUTE, &urls.join(" ")),
        }
    }
    Ok(())
}

struct Inputs<'a> {
    packaging: &'a Packaging<'a>,
    /// For each input.
    places: &'a [PathBuf],
    by_place: FxHashMap<&'a Path, usize>,
}

/// What the JVM has yet to open.
enum Pending {
    Input(usize),
    /// A URL in the manifest of this input.
    Url(usize, String),
}

impl Inputs<'_> {
    /// In the JVM's order, depth first. The output takes the place of the leader that can be run, or else of the first.
    fn class_path(&self, bundle: usize, leaders: &[usize], output: &Path) -> Result<Vec<String>, Error> {
        let (packaging, merged) = (self.packaging, &self.packaging.bundles[bundle].inputs);
        let attribute = |input: usize, name| -> Result<Option<String>, Error> {
            Ok(packaging.inputs[input].manifest()?.and_then(|it| it.get(name).map(str::to_owned)))
        };
        let is_runnable = |&input: &usize| matches!(attribute(input, "Main-Class"), Ok(Some(_)));
        let Some(main) = leaders.iter().copied().find(is_runnable).or(leaders.first().copied()) else {
            return Ok(Vec::new());
        };
        let mut pending: Vec<Pending> = merged.iter().rev().chain([&main]).map(|&it| Pending::Input(it)).collect();
        let (mut opened, mut urls) = (FxHashSet::default(), Vec::new());
        while let Some(next) = pending.pop() {
            match next {
                Pending::Input(input) if !opened.insert(input) => {}
                Pending::Input(input) => {
                    let own = attribute(input, ATTRIBUTE)?.unwrap_or_default();
                    pending.extend(own.split_whitespace().rev().map(|url| Pending::Url(input, url.to_owned())));
                }
                Pending::Url(from, url) => match self.named_by(from, &url).map(|it| (it, packaging.roles[it].bundle)) {
                    Some((input, named)) if named == bundle => pending.push(Pending::Input(input)),
                    Some((_, named)) if !packaging.targets(named).is_empty() => {
                        urls.extend(packaging.targets(named).iter().map(|target| {
                            relative_url(output, &target.place.path) + if target.is_folder { "/" } else { "" }
                        }));
                    }
                    _ => urls.push(self.seen_from(main, from, url)),
                },
            }
        }
        let mut listed = FxHashSet::default();
        urls.retain(|url| listed.insert(url.clone()));
        Ok(urls)
    }

    fn resolve(&self, from: usize, url: &str) -> PathBuf {
        let path = percent_decode_str(url.strip_prefix("file:").unwrap_or(url)).decode_utf8_lossy();
        real_path(&self.places[from].parent().unwrap_or(&self.places[from]).join(&*path))
    }

    /// The input that a URL refers to. At build time, jars that will be deployed together may be in different folders,
    /// or be copies.
    fn named_by(&self, from: usize, url: &str) -> Option<usize> {
        let merged = &self.packaging.bundles[self.packaging.roles[from].bundle].inputs;
        let by_place = [&from].into_iter().chain(merged).find_map(|&it| self.by_place.get(&*self.resolve(it, url)));
        by_place.copied().or_else(|| {
            let named = self.resolve(from, url);
            let size = fs::metadata(&named).ok().filter(fs::Metadata::is_file)?.len();
            let is_copy =
                |input: &Archive| matches!((fs::read(input.path()), fs::read(&named)), (Ok(a), Ok(b)) if a == b);
            self.packaging.inputs.iter().position(|input| input.size() == size && is_copy(input))
        })
    }

    /// Rewrites a URL of `from` for a jar that lies where `main` does. One that matches no input is left for deployment
    /// to resolve.
    fn seen_from(&self, main: usize, from: usize, url: String) -> String {
        let target = self.resolve(from, &url);
        if target == self.resolve(main, &url) || !target.exists() {
            return url;
        }
        relative_url(&self.places[main], &target) + if url.ends_with('/') { "/" } else { "" }
    }
}

fn relative_url(jar: &Path, target: &Path) -> String {
    let (jar, target) = (real_path(jar), real_path(target));
    let folder = jar.parent().unwrap_or(&jar);
    let shared = folder.components().zip(target.components()).take_while(|(a, b)| a == b).count();
    let steps = folder.components().skip(shared).map(|_| Component::ParentDir).chain(target.components().skip(shared));
    let steps = steps.map(|step| utf8_percent_encode(&step.as_os_str().to_string_lossy(), RESERVED).to_string());
    let url = steps.collect::<Vec<_>>().join("/");
    if url.is_empty() { ".".into() } else { url }
}
