//! Moves the packages that the options name, and tells the user what could not be moved.

use jarpress_api::ShownType;
use jarpress_archive::{Content, Entry, ServiceFile};
use jarpress_diagnostics::Diagnostic;
use jarpress_kotlin::ModuleFiles;
use jarpress_program::Program;
use jarpress_renamer::{Relocated, Relocation, RelocationError, ResourceFile};
use jarpress_rules::Configuration;

use crate::Error;
use crate::input::api;
use crate::input::contents::Contents;
use crate::input::packaging::Packaging;
use crate::output::tool_settings;
use crate::session::Session;
use crate::traced::Traced;

/// The moves that the options ask for. Also reports the classes of dependencies that show in the API.
pub(super) fn plan(
    session: &Session<'_>,
    packaging: &Packaging<'_>,
    program: &Program,
    shown: &[ShownType],
) -> Result<Relocation, Error> {
    let (options, mut relocation) = (session.options, Relocation::default());
    options.relocations.iter().try_for_each(|(from, to)| relocation.add(from, to)).map_err(refused)?;
    if let Some(prefix) = &options.dependency_prefix {
        let own_inputs = api::own_inputs(options, packaging);
        if own_inputs.is_empty() {
            let error = Diagnostic::error("`--relocate-dependencies` cannot tell which inputs are dependencies");
            return Err(error.with_help("name the library's own jar with `--api`").into());
        }
        relocation.add_dependencies(prefix, own_inputs, shown.iter().map(|it| it.class)).map_err(refused)?;
    }
    for from in relocation.idle_moves(packaging.inputs.iter().flat_map(|input| input.entries()).map(Entry::name)) {
        session
            .report(Diagnostic::warning(format!("`--relocate` has no effect on `{from}`: no input has that package")));
    }

    let describe = |it: &ShownType| format!("{}, in {}", program.subject(it.class), program.subject(it.shown_by));
    let is_moved = |it: &&ShownType| {
        let name = program[it.class].ty().to_string();
        name.rsplit_once('.').is_some_and(|(package, _)| relocation.package(package).is_some())
    };
    let (moved, staying): (Vec<&ShownType>, Vec<&ShownType>) = shown.iter().partition(is_moved);
    let note = Diagnostic::note("the API shows these classes of dependencies, so they keep their names and members:")
        .with_help("if the library's users have such a dependency themselves, pass it with `--lib` to leave it out");
    session.report_group(note, &staying.into_iter().map(describe).collect::<Vec<String>>());
    let warning = Diagnostic::warning("the API shows these classes of dependencies, so `--relocate` changes it:");
    session.report_group(warning, &moved.into_iter().map(describe).collect::<Vec<String>>());
    Ok(relocation)
}

pub(super) fn relocate(
    session: &Session<'_>,
    rules: &Configuration,
    relocation: &Relocation,
    contents: &Contents<'_>,
    Traced { program, bodies, .. }: &mut Traced<'_>,
) -> Result<Relocated, Error> {
    if relocation.is_empty() {
        return Ok(Relocated::default());
    }
    let mut files = Vec::new();
    for resource in contents.iter() {
        let (path, inputs) = (resource.name(), &contents.packaging.inputs);
        let is_harmless = ServiceFile::service_of(path).is_some()
            || ModuleFiles::is_at(path)
            || (session.options.rename && rules.renaming.adapt_resource_contents.matches(path))
            || tool_settings::is_at(path)
            || path.starts_with("META-INF/maven/");
        let input = inputs.iter().position(|input| std::ptr::eq(input, resource.archive())).unwrap_or_default();
        let content = if is_harmless { Content::default() } else { resource.read()? };
        files.push((path, input as u32, content));
    }
    let mut resources: Vec<ResourceFile<'_>> =
        files.iter().map(|(path, input, content)| ResourceFile::new(*path, *input, content)).collect();
    for (name, value) in contents.manifests().flat_map(|manifest| manifest.other_attributes()) {
        resources.push(ResourceFile::new(format!("the manifest's {name}"), 0, value.as_bytes()));
    }
    let apply = || relocation.apply(program, bodies, &resources, &session.remarks);
    let relocated = session.stage("relocate", apply).map_err(refused)?;
    let stayed = relocated.stayed.iter().map(|(class, why)| format!("{}, since {why}", program.subject(*class)));
    session.report_group(Diagnostic::note("these classes are not relocated:"), &stayed.collect::<Vec<String>>());
    Ok(relocated)
}

fn refused(error: RelocationError) -> Error {
    Diagnostic::error(error.to_string()).into()
}
