//! Makes the `Class-Path` of a manifest name outputs where it named inputs.
//!
//! The JVM searches those jars right after the one that names them. An input that stayed there would come before its
//! own output, with classes that no longer fit the rest.

use std::path::{Component, Path, PathBuf};

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use rustc_hash::FxHashMap;

use crate::input::contents::Contents;
use crate::output::destinations::real_path;

const ATTRIBUTE: &str = "Class-Path";
/// What would end a URL's path, or be taken for a scheme.
const RESERVED: &AsciiSet = &CONTROLS.add(b' ').add(b'%').add(b'#').add(b'?').add(b':');

pub(crate) fn redirect(Contents { packaging, resources }: &mut Contents<'_>) {
    let inputs = packaging.inputs.iter().zip(&packaging.roles).rev();
    let bundles: FxHashMap<PathBuf, usize> = inputs.map(|(it, role)| (real_path(it.path()), role.bundle)).collect();
    for (bundle, resources) in resources.iter_mut().enumerate() {
        let (Some(own), Some(manifest)) = (packaging.targets(bundle).first(), resources.manifest_mut()) else {
            continue;
        };
        let Some(old) = manifest.get(ATTRIBUTE).map(str::to_owned) else { continue };
        let mut new = Vec::new();
        for url in old.split_whitespace() {
            let path = percent_decode_str(url.strip_prefix("file:").unwrap_or(url)).decode_utf8_lossy();
            let mut beside = packaging.bundles[bundle].inputs.iter().map(|&input| packaging.inputs[input].path());
            match beside.find_map(|input| bundles.get(&real_path(&real_path(input).parent()?.join(&*path)))) {
                Some(&named) if named == bundle => {}
                Some(&named) if !packaging.targets(named).is_empty() => {
                    new.extend(packaging.targets(named).iter().map(|target| {
                        relative_url(&own.place.path, &target.place.path) + if target.is_folder { "/" } else { "" }
                    }));
                }
                _ => new.push(url.to_owned()),
            }
        }
        if new.is_empty() {
            manifest.remove(ATTRIBUTE);
        } else {
            manifest.set(ATTRIBUTE, &new.join(" "));
        }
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
