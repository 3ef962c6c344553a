//! What the inputs hold besides the program, for each bundle.

use jarpress_archive::{Archive, Entry, Manifest, Resource, Resources, ServiceFile};
use jarpress_diagnostics::Diagnostic;
use jarpress_names::{Symbol, Type};
use jarpress_program::Service;
use rustc_hash::FxHashMap;

use crate::Error;
use crate::input::packaging::{Home, Packaging};
use crate::input::{api, layout, manifest_paths};
use crate::session::Session;

pub(crate) struct Contents<'a> {
    pub(crate) packaging: &'a Packaging<'a>,
    /// For each bundle.
    pub(crate) resources: Vec<Resources<'a>>,
}

impl<'a> Contents<'a> {
    /// `is_resource` is given the position of the entry's input.
    pub(crate) fn merge(
        session: &Session<'_>,
        packaging: &'a Packaging<'a>,
        is_resource: impl Fn(usize, &Entry) -> bool,
    ) -> Result<Self, Error> {
        let own_inputs = api::own_inputs(session.options, packaging);
        let archives = |inputs: &[usize]| inputs.iter().map(|&input| &packaging.inputs[input]).collect::<Vec<_>>();
        let resources = packaging.bundles.iter().map(|bundle| {
            let is_resource = |position: usize, entry: &Entry| is_resource(bundle.inputs[position], entry);
            let mut resources = Resources::merge(&archives(&bundle.inputs), is_resource)?;
            resources.lead_with(&archives(&bundle.leaders(&own_inputs)))?;
            Ok(resources)
        });
        let mut resources: Vec<Resources<'a>> = resources.collect::<Result<_, Error>>()?;
        let shadowed = resources.iter().flat_map(Resources::shadowed);
        let shadowed: Vec<_> = shadowed.map(|lost| layout::place_of_entry(lost.archive(), lost.name())).collect();
        let warning =
            Diagnostic::warning("these resources are left out, since an earlier input has others of their names:");
        session.report_group(warning, &shadowed);
        let signed = packaging.inputs.iter().filter(|input| is_signed(input));
        let signed: Vec<_> = signed.map(|input| input.path().display().to_string()).collect();
        let warning = Diagnostic::warning("these jars lose their signatures:")
            .with_help("sign the output again; a jar that checks its own signature must be a library");
        session.report_group(warning, &signed);
        manifest_paths::redirect(packaging, &own_inputs, &mut resources)?;
        Ok(Self { packaging, resources })
    }

    /// Every resource but the manifests.
    pub(crate) fn iter(&self) -> impl Iterator<Item = &Resource<'a>> {
        self.resources.iter().flat_map(Resources::iter)
    }

    pub(crate) fn manifests(&self) -> impl Iterator<Item = &Manifest> {
        self.resources.iter().filter_map(Resources::manifest)
    }

    /// The manifests that the JVM can be started with, which excludes those of nested jars.
    pub(crate) fn outer_manifests(&self) -> impl Iterator<Item = &Manifest> {
        let bundles = self.packaging.bundles.iter().zip(&self.resources);
        bundles.filter(|(bundle, _)| matches!(bundle.home, Home::Outputs(_))).filter_map(|(_, it)| it.manifest())
    }

    /// The packages that a manifest describes. They must not gain or lose classes. With several jars, that holds for
    /// all packages of a sealed one.
    pub(crate) fn described_packages(&self) -> impl Iterator<Item = &str> {
        let bundles = self.packaging.bundles.iter().zip(&self.resources).filter(|_| self.resources.len() > 1);
        let sealed = bundles.filter(|(_, resources)| resources.manifest().is_some_and(Manifest::is_sealed));
        let entries = sealed.flat_map(|(it, _)| &it.inputs).flat_map(|&input| self.packaging.inputs[input].entries());
        let packages = entries.filter_map(|entry| Some(entry.name().rsplit_once('/')?.0));
        self.manifests().flat_map(Manifest::packages).chain(packages)
    }

    /// Each service once, with the providers of all bundles.
    pub(crate) fn services(&self) -> Result<Vec<Service>, Error> {
        let (mut services, mut positions) = (Vec::<Service>::new(), FxHashMap::default());
        for resources in &self.resources {
            for service in resources.services()?.iter().filter_map(service) {
                let position = *positions.entry(service.ty).or_insert(services.len());
                match services.get_mut(position) {
                    Some(known) => known.providers.extend(service.providers),
                    None => services.push(service),
                }
            }
        }
        Ok(services)
    }
}

fn is_signed(input: &Archive) -> bool {
    let mut files = input.entries().iter().filter_map(|entry| entry.name().strip_prefix("META-INF/"));
    files.any(|file| file.ends_with(".SF") && !file.contains('/'))
}

/// Some tools keep files of other formats among the services. A line that is not a class name is skipped.
pub(crate) fn service(file: &ServiceFile) -> Option<Service> {
    let class = |name: &String| Type::from_binary_name(Symbol::new(name)).ok();
    let ty = class(&file.service)?;
    Some(Service { ty, original: ty, providers: file.providers.iter().filter_map(class).collect() })
}
