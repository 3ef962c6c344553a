//! The inputs that hold a library's own code: their API, and their module descriptors.

use jarpress_api::{OwnCode, ShownType, absorb_modules, export_shown_types, pin_api};
use jarpress_archive::Archive;
use jarpress_classfile::{ClassFile, Module};
use jarpress_program::{InputClass, Program};
use rustc_hash::FxHashSet;

use crate::input::layout;
use crate::input::packaging::Packaging;
use crate::input::paths::real_path;
use crate::{Error, Options};

/// The numbers of the inputs that `--api` names, with those of the jars inside them.
pub(crate) fn own_inputs(options: &Options, packaging: &Packaging<'_>) -> Vec<u32> {
    let named: Vec<_> = options.api_inputs.iter().map(|path| real_path(path)).collect();
    let is_own = |top: usize| !named.is_empty() && named.contains(&real_path(packaging.inputs[top].path()));
    (0..).zip(&packaging.roles).filter(|(_, role)| is_own(role.unpacked_position.0)).map(|(input, _)| input).collect()
}

/// Pins the API. Returns the classes of dependencies that show in it.
pub(crate) fn pin(
    options: &Options,
    packaging: &Packaging<'_>,
    program: &mut Program,
) -> Result<Vec<ShownType>, Error> {
    let own_code = |input: u32| Ok(OwnCode::new(input, descriptor(&packaging.inputs[input as usize])?.as_deref()));
    let own_code: Vec<OwnCode> =
        own_inputs(options, packaging).into_iter().map(own_code).collect::<Result<_, Error>>()?;
    if own_code.is_empty() {
        return Ok(Vec::new());
    }
    let shown = pin_api(program, &own_code);
    export_shown_types(program, &shown, |input| packaging.roles[input as usize].bundle);
    Ok(shown)
}

/// The module descriptor of an input. The program may have lost it, if the input is merged with others.
pub(crate) fn descriptor(input: &Archive) -> Result<Option<Box<Module>>, Error> {
    let is_descriptor = |name: &str| {
        name == "module-info.class" || layout::release_of(name).is_some() && name.ends_with("/module-info.class")
    };
    let Some(entry) = input.entries().iter().find(|entry| is_descriptor(entry.name())) else { return Ok(None) };
    let bad = |cause| Error::BadClass { place: layout::place_of_entry(input, entry.name()), cause };
    Ok(ClassFile::parse(input.read(entry)?).map_err(bad)?.attributes.module)
}

/// Has the module of a library stand for the modules that are merged with it. That takes a descriptor in each of them,
/// since only that tells what their classes need. Returns the inputs whose descriptors now describe their outputs.
pub(crate) fn absorb_dependencies(
    options: &Options,
    packaging: &Packaging<'_>,
    classes: &mut [InputClass],
) -> FxHashSet<u32> {
    let own_inputs = own_inputs(options, packaging);
    let mut absorbing = FxHashSet::default();
    for bundle in packaging.bundles.iter().filter(|bundle| bundle.inputs.len() > 1) {
        let has_classes = |input: &u32| classes.iter().any(|class| class.origin.input == *input);
        let suppliers = bundle.inputs.iter().map(|&input| input as u32).filter(has_classes);
        let (own, others): (Vec<u32>, Vec<u32>) = suppliers.partition(|input| own_inputs.contains(input));
        let module_of = |input: &u32| {
            classes.iter().filter(|class| class.origin.input == *input).find_map(|it| it.file.attributes.module.clone())
        };
        let (&[own], Some(others)) = (&own[..], others.iter().map(module_of).collect::<Option<Vec<_>>>()) else {
            continue;
        };
        let others: Vec<&Module> = others.iter().map(|module| &**module).collect();
        let descriptors = classes.iter_mut().filter(|it| it.origin.input == own && !others.is_empty());
        descriptors.filter_map(|it| it.file.attributes.module.as_mut()).for_each(|it| absorb_modules(it, &others));
        absorbing.insert(own);
    }
    absorbing
}
