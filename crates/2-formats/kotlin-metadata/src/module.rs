//! `META-INF/NAME.kotlin_module`, which tells the compiler which classes hold the top-level declarations of each package.

use indexmap::{IndexMap, IndexSet};
use jarpress_names::{Symbol, Type};

use crate::error::{Error, check_version};
use crate::wire::{Wire, read_array, read_fields, write_field};

/// The fields of the module's message.
const PACKAGE: u32 = 1;
const JVM_PACKAGE_NAME: u32 = 3;
/// The fields of a package's message.
const PACKAGE_NAME: u32 = 1;
const FACADE_NAME: u32 = 4;
const JVM_PACKAGE_INDEX: u32 = 6;
/// The simple names of classes, and for each one more than the position of its facade's name, or else 0. There is a pair
/// of lists for the classes in the package itself, and one for those in another package on the JVM.
const AT_HOME: [u32; 2] = [2, 3];
const ELSEWHERE: [u32; 2] = [5, 7];

/// A class that holds the top-level declarations of one source file.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct FileClass {
    /// The package that Kotlin sees the declarations in, with dots.
    pub package: String,
    /// The class.
    pub class: Type,
    /// Its facade, if it is a part of a multi-file class. That is in the same package on the JVM.
    pub facade: Option<Type>,
}

/// The content of a `.kotlin_module` file.
#[derive(Clone, PartialEq, Debug)]
#[non_exhaustive]
pub struct ModuleFile {
    /// The classes that it lists.
    pub files: Vec<FileClass>,
    /// The version and the flags, as they were read.
    header: Vec<u8>,
    other_fields: Vec<(u32, Wire)>,
}

impl ModuleFile {
    /// Whether an entry of a jar with this name is such a file.
    pub fn is_at(entry_name: &str) -> bool {
        entry_name.starts_with("META-INF/") && entry_name.ends_with(".kotlin_module")
    }

    /// Decodes a file.
    pub fn read(bytes: &[u8]) -> Result<Self, Error> {
        let mut rest = bytes;
        let mut number = || read_array(&mut rest).map(i32::from_be_bytes);
        let version: Vec<i32> = (0..number()?).map(|_| number()).collect::<Result<_, _>>()?;
        check_version(&version)?;
        if version[..2] >= [1, 4][..] {
            let _flags = number()?;
        }
        let (own, other_fields): (Vec<_>, Vec<_>) =
            read_fields(rest)?.into_iter().partition(|&(number, _)| matches!(number, PACKAGE | JVM_PACKAGE_NAME));
        let jvm_packages = texts(&own, JVM_PACKAGE_NAME)?;
        let mut files = Vec::new();
        for (_, package) in own.iter().filter(|(number, _)| *number == PACKAGE) {
            read_package(&read_fields(package.bytes()?)?, &jvm_packages, &mut files)?;
        }
        Ok(Self { files, header: bytes[..bytes.len() - rest.len()].to_vec(), other_fields })
    }

    /// Encodes the file.
    pub fn write(&self) -> Vec<u8> {
        let mut packages: IndexMap<&str, Vec<&FileClass>> = IndexMap::new();
        self.files.iter().for_each(|file| packages.entry(&file.package).or_default().push(file));
        let (mut out, mut jvm_packages) = (self.header.clone(), IndexSet::new());
        for (name, files) in packages {
            write_field(&mut out, PACKAGE, &Wire::Bytes(write_package(name, &files, &mut jvm_packages)));
        }
        jvm_packages.iter().for_each(|name| write_text(&mut out, JVM_PACKAGE_NAME, name));
        self.other_fields.iter().for_each(|(number, content)| write_field(&mut out, *number, content));
        out
    }
}

fn texts(fields: &[(u32, Wire)], number: u32) -> Result<Vec<&str>, Error> {
    fields.iter().filter(|field| field.0 == number).map(|field| field.1.text()).collect()
}

fn numbers(fields: &[(u32, Wire)], number: u32) -> Result<Vec<u64>, Error> {
    let lists = fields.iter().filter(|field| field.0 == number).map(|field| field.1.numbers());
    Ok(lists.collect::<Result<Vec<_>, _>>()?.concat())
}

fn read_package(fields: &[(u32, Wire)], jvm_packages: &[&str], files: &mut Vec<FileClass>) -> Result<(), Error> {
    let package = texts(fields, PACKAGE_NAME)?.pop().ok_or(Error::Malformed)?;
    let (facades, homes) = (texts(fields, FACADE_NAME)?, numbers(fields, JVM_PACKAGE_INDEX)?);
    for list @ [names, facade_numbers] in [AT_HOME, ELSEWHERE] {
        let facade_numbers = numbers(fields, facade_numbers)?;
        for (position, name) in texts(fields, names)?.into_iter().enumerate() {
            // The last position of a JVM package stands for all that follow.
            let elsewhere = || jvm_packages.get(*homes.get(position).or(homes.last())? as usize).copied();
            let home = if list == AT_HOME { package } else { elsewhere().ok_or(Error::Malformed)? };
            let class = |name: &str| {
                let qualified = if home.is_empty() { name.to_owned() } else { format!("{home}.{name}") };
                Type::from_binary_name(Symbol::new(&qualified)).map_err(|_| Error::Malformed)
            };
            let facade = facade_numbers.get(position).and_then(|&it| facades.get((it as usize).checked_sub(1)?));
            let facade = facade.map(|name| class(name)).transpose()?;
            files.push(FileClass { package: package.to_owned(), class: class(name)?, facade });
        }
    }
    Ok(())
}

fn write_package(package: &str, files: &[&FileClass], jvm_packages: &mut IndexSet<String>) -> Vec<u8> {
    let split = |class: Type| {
        let name = class.to_string();
        name.rsplit_once('.').map_or((String::new(), name.clone()), |(home, name)| (home.into(), name.into()))
    };
    let (mut out, mut facades) = (Vec::new(), IndexSet::new());
    write_text(&mut out, PACKAGE_NAME, package);
    let (at_home, elsewhere): (Vec<&FileClass>, Vec<_>) = files.iter().partition(|it| split(it.class).0 == package);
    for ([names, facade_numbers], files) in [(AT_HOME, &at_home), (ELSEWHERE, &elsewhere)] {
        files.iter().for_each(|file| write_text(&mut out, names, &split(file.class).1));
        if files.iter().any(|file| file.facade.is_some()) {
            let mut number_of = |facade: Type| facades.insert_full(split(facade).1).0 as u64 + 1;
            let numbers = files.iter().map(|file| file.facade.map_or(0, &mut number_of));
            write_field(&mut out, facade_numbers, &Wire::packed(numbers));
        }
    }
    facades.iter().for_each(|name| write_text(&mut out, FACADE_NAME, name));
    if !elsewhere.is_empty() {
        let homes = elsewhere.iter().map(|file| jvm_packages.insert_full(split(file.class).0).0 as u64);
        write_field(&mut out, JVM_PACKAGE_INDEX, &Wire::packed(homes));
    }
    out
}

fn write_text(out: &mut Vec<u8>, number: u32, text: &str) {
    write_field(out, number, &Wire::Bytes(text.into()));
}
