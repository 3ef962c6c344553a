//! What has become of the classes and type aliases that metadata names.

use jarpress_kotlin_metadata::{ClassName, FileClass, ModuleFile};
use jarpress_names::{Symbol, Type};
use jarpress_program::{ClassId, Program};
use rustc_hash::{FxHashMap, FxHashSet};

/// The classes of the input, by the names that they had there.
#[derive(Default, Debug)]
pub(crate) struct InputNames(FxHashMap<Type, ClassId>);

impl InputNames {
    pub(crate) fn of(program: &Program) -> Self {
        Self(program.classes().iter().rev().map(|&class| (program[class].original(), class)).collect())
    }

    pub(crate) fn get(&self, original: Type) -> Option<ClassId> {
        self.0.get(&original).copied()
    }

    /// The class itself, if it is still there.
    pub(crate) fn surviving(&self, program: &Program, original: Type) -> Option<ClassId> {
        self.get(original).filter(|&class| !program[class].is_removed())
    }

    /// What a type is called now. That is `None` if its class is gone, and not merged into another.
    pub(crate) fn ty(&self, program: &Program, original: Type) -> Option<Type> {
        let Some(class) = self.get(original.element()) else { return Some(original) };
        let successor = std::iter::successors(Some(class), |&it| program[it].merged_into()).last()?;
        (!program[successor].is_removed()).then(|| program[successor].ty().with_dimensions(original.dimensions()))
    }

    /// Like [`Self::ty`], for the name that Kotlin has for a class.
    pub(crate) fn class_name(&self, program: &Program, name: ClassName) -> Option<ClassName> {
        // `Unit` mostly stands for `void`, and not for the class of that name.
        let Some(old) = name.to_jvm().filter(|_| name.text != "kotlin/Unit") else { return Some(name) };
        let new = self.ty(program, old)?;
        if new == old {
            return Some(name);
        }
        let (old_text, new_text) = (name.text.text(), Symbol::from_bytes(new.internal_name()).text());
        let (package, simple_name) = new_text.split_at(new_text.rfind('/').map_or(0, |slash| slash + 1));
        let old_simple_name = old_text.rsplit('/').next().unwrap_or_default();
        let is_nested = program.input_class(new).is_some_and(|it| program.outer_class(it).is_some());
        let simple_name = match simple_name {
            same if same == old_simple_name.replace('.', "$") => old_simple_name.to_owned(),
            nested if is_nested && !name.is_local => nested.replace('$', "."),
            other => other.to_owned(),
        };
        Some(ClassName { text: Symbol::new(&format!("{package}{simple_name}")), ..name })
    }

    /// The packages that have classes of the input, with slashes.
    pub(crate) fn packages(&self) -> FxHashSet<&'static [u8]> {
        self.0.keys().map(|ty| ty.package()).collect()
    }
}

/// Makes `.kotlin_module` files list the classes that still hold top-level declarations, under their new names.
#[derive(Default, Debug)]
pub struct ModuleFiles {
    /// By the name in the input. `None` for a class that is gone, or has lost its metadata.
    pub(crate) files: FxHashMap<Type, Option<NewFile>>,
}

#[derive(Debug)]
pub(crate) struct NewFile {
    pub(crate) class: Type,
    /// `None` if its metadata cannot be read, and so is as it was.
    pub(crate) place: Option<Place>,
}

#[derive(Debug)]
pub(crate) struct Place {
    /// The package that Kotlin sees it in, with dots.
    pub(crate) package: String,
    pub(crate) facade: Option<Type>,
}

impl ModuleFiles {
    /// The new content of the resource at `path`, if that is a module file which has to change. One that cannot be read
    /// stays as it is.
    pub fn rewrite(&self, path: &str, bytes: &[u8]) -> Option<Vec<u8>> {
        let mut module = ModuleFile::is_at(path).then(|| ModuleFile::read(bytes).ok())??;
        let old = module.files.clone();
        module.files.retain_mut(|file| self.follow(file));
        (module.files != old).then(|| module.write())
    }

    /// Whether there is a module file at `path`.
    pub fn is_at(path: &str) -> bool {
        ModuleFile::is_at(path)
    }

    /// Whether a module file can be rewritten, so that the names in it keep nothing.
    pub fn is_rewritable(path: &str, bytes: &[u8]) -> bool {
        ModuleFile::is_at(path) && ModuleFile::read(bytes).is_ok()
    }

    fn follow(&self, file: &mut FileClass) -> bool {
        let Some(known) = self.files.get(&file.class) else { return true };
        let Some(NewFile { class, place }) = known else { return false };
        file.class = *class;
        if let Some(Place { package, facade }) = place {
            (file.package, file.facade) = (package.clone(), *facade);
        }
        true
    }
}
