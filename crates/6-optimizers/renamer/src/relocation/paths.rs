//! Where the resources of moved packages go.

use indexmap::IndexMap;
use jarpress_names::{Symbol, Type};
use jarpress_program::{ClassId, Program};
use jarpress_reflection::Observable;
use rustc_hash::FxHashSet;

use super::mentions::{Mentions, ResourceFile};
use super::moves::{Relocation, RelocationError, split_release};

/// Where a resource goes.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct MovedResource {
    /// Its new path.
    pub path: String,
    /// Whether it also stays in its old place, where a class that has not moved, the JDK or a library may look for it.
    pub is_copied: bool,
}

pub(super) fn plan(
    relocation: &Relocation,
    program: &Program,
    moving: &IndexMap<ClassId, Type>,
    resources: &[ResourceFile<'_>],
    mentions: &Mentions<'_>,
) -> Result<IndexMap<String, MovedResource>, RelocationError> {
    let top = |path: &'_ [u8]| path.split(|&byte| byte == b'/').next().unwrap_or_default().to_vec();
    let package_of = |class: &ClassId| program[*class].ty().package();
    // Of a dependency, the folders move that hold its packages. Files at the top, or under `META-INF`, are found by others.
    let moving_tops: FxHashSet<Vec<u8>> = moving.keys().map(package_of).map(top).collect();
    let looks_around = |class: &&ClassId| !moving.contains_key(*class) && Observable::of(program).package(**class);
    let anchored: FxHashSet<&[u8]> = program.classes().iter().filter(looks_around).map(package_of).collect();
    let old_paths: FxHashSet<&str> = resources.iter().map(|resource| resource.path.as_str()).collect();

    let mut moved = IndexMap::new();
    for ResourceFile { path, input, .. } in resources {
        let (release, inner) = split_release(path);
        let Some((folder, file)) = inner.rsplit_once('/') else { continue };
        // A folder with a dot in its name is no package, but it may lie in one.
        let package_end = folder.find('.').map_or(folder.len(), |dot| folder[..dot].rfind('/').unwrap_or(0));
        let (package, below) = (folder[..package_end].replace('/', "."), &folder[package_end..]);
        let prefixed = || {
            let prefix = relocation.prefix_for(*input).filter(|_| moving_tops.contains(&top(folder.as_bytes())))?;
            Some(format!("{prefix}.{package}"))
        };
        let Some(new_package) = relocation.package(&package).or_else(prefixed).filter(|it| *it != package) else {
            continue;
        };
        let mut enclosing = inner.match_indices('/').map(|(slash, _)| &inner.as_bytes()[..slash]);
        let is_copied = enclosing.any(|folder| anchored.contains(folder));
        let new_path = format!("{release}{}{below}/{file}", new_package.replace('.', "/"));
        moved.insert(path.clone(), MovedResource { path: new_path, is_copied });
    }

    let files: Vec<String> = moved.keys().filter(|path| !path.ends_with('/')).cloned().collect();
    let sought = mentions.of_resources(files.iter().map(|path| split_release(path).1));
    moved.iter_mut().for_each(|(path, it)| it.is_copied |= sought.contains(split_release(path).1));
    moved.extend(named_after_classes(program, moving, resources));
    moved.extend(kotlin_modules(relocation, program, moving, resources));

    let is_left = |path: &str| moved.get(path).is_some_and(|it: &MovedResource| !it.is_copied);
    let mut given = FxHashSet::default();
    for (old, MovedResource { path, .. }) in moved.iter().filter(|(old, _)| !old.ends_with('/')) {
        if !given.insert(path) || (old_paths.contains(path.as_str()) && !is_left(path)) {
            return Err(RelocationError::Clash { old: old.clone(), new: path.clone() });
        }
    }
    Ok(moved)
}

/// A file under `META-INF` that is named after a class may be asked for by a constant, or by that class's `getName()`.
/// So it gets both names. The files of services are left out, since they are written anew.
fn named_after_classes(
    program: &Program,
    moving: &IndexMap<ClassId, Type>,
    resources: &[ResourceFile<'_>],
) -> Vec<(String, MovedResource)> {
    let copy = |ResourceFile { path, .. }: &ResourceFile<'_>| {
        let is_settings = path.starts_with("META-INF/") && !path.starts_with("META-INF/services/");
        let (folder, file) = path.rsplit_once('/').filter(|_| is_settings && split_release(path).0.is_empty())?;
        let mut ends = [file.len()].into_iter().chain(file.rmatch_indices('.').map(|(dot, _)| dot));
        ends.find_map(|end| {
            let class = program.input_class(Type::from_binary_name(Symbol::new(&file[..end])).ok()?)?;
            let new = moving.get(&class).filter(|_| Observable::of(program).name_as_text(class))?;
            Some((path.clone(), MovedResource { path: format!("{folder}/{new}{}", &file[end..]), is_copied: true }))
        })
    };
    resources.iter().filter_map(copy).collect()
}

/// A tool that merges jars keeps one file of each name, and the Kotlin compiler finds top-level declarations only through
/// these. So the file of a moved input must not hide that of the original.
fn kotlin_modules(
    relocation: &Relocation,
    program: &Program,
    moving: &IndexMap<ClassId, Type>,
    resources: &[ResourceFile<'_>],
) -> Vec<(String, MovedResource)> {
    let rename = |ResourceFile { path, input, .. }: &ResourceFile<'_>| {
        let file = path.strip_prefix("META-INF/").filter(|it| it.ends_with(".kotlin_module") && !it.contains('/'))?;
        let of_input =
            moving.iter().filter(|(class, _)| program[**class].origin().is_some_and(|it| it.input == *input));
        let new_package = || of_input.map(|(_, new)| new.package()).min().map(super::dotted);
        let prefix = relocation.prefix_for(*input).map(str::to_owned).or_else(new_package)?;
        Some((path.clone(), MovedResource { path: format!("META-INF/{prefix}.{file}"), is_copied: false }))
    };
    resources.iter().filter_map(rename).collect()
}
