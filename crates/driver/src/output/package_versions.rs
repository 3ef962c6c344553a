//! Preserves the titles, versions, vendors and seals of the packages of merged inputs, and of relocated packages.
//!
//! The JVM takes these from the package's section in the manifest of its jar, and else from the main section. In a
//! merged jar, a package gets a section for whatever its own input said differently.

use std::sync::LazyLock;

use jarpress_archive::{Manifest, Resources};
use jarpress_bytecode::operations;
use jarpress_ir::Op;
use jarpress_names::{Constant, MethodRef, Type};
use jarpress_program::{Bodies, ClassId, Program};
use jarpress_renamer::Relocated;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::Error;
use crate::input::packaging::Packaging;

const SEALED: &str = "Sealed";
const DESCRIPTIONS: [&str; 6] = [
    "Specification-Title",
    "Specification-Version",
    "Specification-Vendor",
    "Implementation-Title",
    "Implementation-Version",
    "Implementation-Vendor",
];

pub(crate) fn carry_over(
    program: &Program,
    bodies: &Bodies,
    packaging: &Packaging<'_>,
    relocated: &Relocated,
    resources: &mut [Resources<'_>],
) -> Result<(), Error> {
    let questions = LazyLock::new(|| questions_about_jars(program, bodies));
    for (bundle, resources) in resources.iter_mut().enumerate() {
        let inputs = &packaging.bundles[bundle].inputs;
        let Some(merged) = resources.manifest_mut().filter(|_| inputs.len() > 1 || !relocated.packages.is_empty())
        else {
            continue;
        };
        let manifests = inputs.iter().map(|&input| Ok(packaging.inputs[input].manifest()?.unwrap_or_default()));
        let manifests: Vec<Manifest> = manifests.collect::<Result<_, Error>>()?;
        let mut seen = FxHashSet::default();
        let with_manifest = |&class: &ClassId| {
            let class = &program[class];
            let position = inputs.binary_search(&(class.origin()?.input as usize)).ok()?;
            let [old, new] = [class.original(), class.ty()].map(|ty| String::from_utf8_lossy(ty.package()));
            let is_relocated = || relocated.packages.get(&old.replace('/', ".")) == Some(&new.replace('/', "."));
            let is_described = !new.is_empty() && (new == old || is_relocated()) && seen.insert(class.ty().package());
            is_described.then(|| (old, new, &manifests[position]))
        };
        let packages: Vec<_> = program.classes().iter().filter_map(with_manifest).collect();

        for name in DESCRIPTIONS {
            // No section can say that a package has no version, so the main section must not give it one. A program
            // that reads manifests itself may be looking for that very line, though.
            let is_lacking = || packages.iter().any(|(old, _, own)| own.of_package(old, name).is_none());
            if merged.get(name).is_some() && is_lacking() && asks_only_packages(&questions, name) {
                merged.remove(name);
            }
            for (old, new, own) in &packages {
                merged.set_for_package(new, name, own.of_package(old, name));
            }
        }
        for (old, new, own) in &packages {
            let unsealed = merged.is_sealed().then_some("false");
            merged.set_for_package(new, SEALED, own.of_package(old, SEALED).or(unsealed));
        }
    }
    Ok(())
}

fn asks_only_packages(questions: &[MethodRef], attribute: &str) -> bool {
    let getter = format!("get{}", attribute.replace('-', ""));
    questions.iter().any(|it| it.name == getter.as_str()) && questions.iter().all(|it| it.name != "getMainAttributes")
}

/// The methods of `Package` and `Manifest` that the program calls.
fn questions_about_jars(program: &Program, bodies: &Bodies) -> Vec<MethodRef> {
    let holders = ["java/lang/Package", "java/util/jar/Manifest"].map(Type::class);
    let methods: Vec<_> = program.methods().collect();
    let calls = methods.into_par_iter().flat_map_iter(|method| {
        let calls = operations(bodies.of(program, method)).filter_map(|op| match op {
            Op::Invoke(_, called) => Some(called),
            Op::InvokeDynamic(site) => site.args.iter().find_map(referenced),
            _ => None,
        });
        calls.filter(|called| holders.contains(&called.holder))
    });
    calls.collect()
}

/// The method of a method reference.
fn referenced(argument: &Constant) -> Option<MethodRef> {
    if let Constant::MethodHandle(handle) = argument { handle.method() } else { None }
}
