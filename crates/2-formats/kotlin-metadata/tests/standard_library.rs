//! The metadata of Kotlin's own libraries, which use nearly all that the format has.

use jarpress_classfile::{Annotation, ClassFile, ElementValue};
use jarpress_kotlin_metadata::{DeclarationKind, Error, Kind, Metadata, ModuleFile, Role, annotation_type};
use jarpress_names::{Constant, Symbol, Type};
use jarpress_testkit::{Files, Kotlin};

fn jar(name: &str) -> Files {
    Files::read_jar(&Kotlin::get().jar(name))
}

fn described(files: &Files) -> impl Iterator<Item = (ClassFile, Annotation)> {
    files.classes().filter_map(|(_, bytes)| {
        let class = ClassFile::parse(bytes.to_vec()).unwrap();
        let annotation =
            class.attributes.common.annotations.visible.iter().find(|it| it.ty == annotation_type())?.clone();
        Some((class, annotation))
    })
}

fn metadata_of_pair() -> Annotation {
    described(&Files::default().with("Pair.class", &jar("kotlin-stdlib")["kotlin/Pair.class"])).next().unwrap().1
}

fn element<'a>(annotation: &'a mut Annotation, name: &str) -> &'a mut ElementValue {
    &mut annotation.elements.iter_mut().find(|(it, _)| *it == name).unwrap().1
}

#[test]
fn what_is_written_reads_the_same_and_names_real_methods() {
    let mut functions = 0;
    for (class, mut annotation) in
        described(&jar("kotlin-stdlib")).chain(described(&jar("kotlinx-coroutines-core-jvm")))
    {
        let metadata = Metadata::read(&annotation).unwrap_or_else(|error| panic!("{}: {error}", class.ty));
        metadata.write(&mut annotation);
        assert_eq!(Metadata::read(&annotation).as_ref(), Ok(&metadata), "{}", class.ty);

        // The coroutines are built with a compiler plugin that replaces some functions, and leaves them in the metadata.
        if class.ty.package().starts_with(b"kotlinx/") {
            continue;
        }
        for function in metadata.declarations.iter().filter(|it| it.kind == DeclarationKind::Function) {
            let [member] = function.members[..] else { panic!("{}: {function:?}", class.ty) };
            assert_eq!(member.role, Role::Method);
            let is_declared = class
                .methods
                .iter()
                .any(|it| it.name == member.name && it.proto.descriptor() == member.descriptor.as_bytes());
            // The private functions of an interface may be in its `DefaultImpls`.
            let is_interface =
                metadata.kind == Kind::Class && class.flags.contains(jarpress_classfile::Flags::INTERFACE);
            assert!(is_declared || is_interface, "{}: {member:?}", class.ty);
            functions += 1;
        }
    }
    assert!(functions > 5000, "{functions}");
}

#[test]
fn a_module_file_lists_files_facades_and_jvm_packages() {
    let files = jar("kotlin-stdlib");
    let modules = files.iter().filter(|(name, _)| ModuleFile::is_at(name));
    let mut all = Vec::new();
    for module in modules.map(|(_, bytes)| ModuleFile::read(bytes).unwrap()) {
        assert_eq!(ModuleFile::read(&module.write()).as_ref(), Ok(&module));
        all.extend(module.files);
    }
    let find = |name| all.iter().find(|it| it.class == Type::class(name)).unwrap();
    assert_eq!(find("kotlin/text/StringsKt__IndentKt").facade, Some(Type::class("kotlin/text/StringsKt")));
    assert_eq!(find("kotlin/jdk7/AutoCloseableKt").package, "kotlin");
}

#[test]
fn a_newer_version_is_refused() {
    let mut annotation = metadata_of_pair();
    let version = [2, 40, 0].map(|number| ElementValue::Constant(Type::INT, Constant::Int(number)));
    *element(&mut annotation, "mv") = ElementValue::Array(version.into());
    assert_eq!(Metadata::read(&annotation), Err(Error::TooNew(2, 40)));
}

#[test]
fn damaged_data_is_refused_or_can_be_written_again() {
    let mut annotation = metadata_of_pair();
    let ElementValue::Array(strings) = element(&mut annotation, "d1") else { panic!("d1 is no array") };
    let ElementValue::Constant(_, Constant::String(data)) = strings[0] else { panic!("d1 has no string") };
    let (data, mut refused) = (Vec::from_iter(data.utf16()), 0);
    for (position, unit) in (0..data.len()).flat_map(|position| [0, 0x7f, 0xff, 0x100].map(|unit| (position, unit))) {
        let damaged = Symbol::from_utf16([&data[..position], &[unit], &data[position + 1..]].concat());
        *element(&mut annotation, "d1") = ElementValue::Constant(Type::STRING, Constant::String(damaged));
        match Metadata::read(&annotation) {
            Ok(metadata) => metadata.write(&mut annotation.clone()),
            Err(_) => refused += 1,
        }
    }
    assert!(refused > data.len());
}
