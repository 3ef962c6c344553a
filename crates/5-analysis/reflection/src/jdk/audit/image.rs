//! The classes of a real JDK.

use std::borrow::Cow;

use jarpress_archive::ClassPath;
use jarpress_classfile::{ClassFile, Flags, Visibility};
use jarpress_names::{MethodRef, Type};
use jarpress_program::{ClassId, MethodId, Program};
use jarpress_testkit::{Files, Jdk, TempDir, stdout_of};
use rustc_hash::FxHashSet;

pub(super) struct Image {
    /// It has no classes but the JDK's.
    pub(super) program: Program,
    pub(super) names: Vec<String>,
    /// The public classes of the packages that are exported to all.
    pub(super) api: Vec<ClassId>,
    files: ClassPath,
}

impl Image {
    pub(super) fn open(version: u32) -> Self {
        let (jdk, folder) = (Jdk::get(version), TempDir::new().unwrap());
        let modules = jdk.home().join("lib/modules");
        let listing = stdout_of(jdk.tool("jimage").arg("list").arg(&modules));
        let names = listing.lines().filter_map(|line| line.trim().strip_suffix(".class"));
        let names: Vec<String> = names.filter(|&name| name != "module-info").map(str::to_owned).collect();

        let extract = ["extract", "--include", "glob:/*/module-info.class", "--dir"];
        stdout_of(jdk.tool("jimage").args(extract).arg(folder.path()).arg(&modules));
        let descriptors = Files::read_folder(folder.path());
        let modules =
            descriptors.classes().filter_map(|(_, it)| ClassFile::parse(it.to_vec()).unwrap().attributes.module);
        let exports = modules.flat_map(|module| module.exports).filter(|export| export.to.is_empty());
        let exported: FxHashSet<&[u8]> = exports.map(|export| export.package.as_bytes()).collect();

        let open = || ClassPath::open(&[jdk.home().to_owned()]).unwrap();
        let program = Program::new(Vec::new(), open()).unwrap();
        let is_exported = |name: &&String| name.rsplit_once('/').is_some_and(|it| exported.contains(it.0.as_bytes()));
        let api = names.iter().filter(is_exported).map(|name| program.class(Type::class(name)).unwrap());
        let api: Vec<ClassId> = api.filter(|&class| program[class].flags.contains(Flags::PUBLIC)).collect();
        assert!(api.len() > 4000, "JDK {version} exports only {} classes", api.len());
        Self { program, names, api, files: open() }
    }

    pub(super) fn bytes(&self, name: &str) -> Cow<'_, [u8]> {
        self.files.find(name.as_bytes()).unwrap().unwrap_or_else(|| panic!("{name} is not found"))
    }

    /// The methods of a class that a program can name.
    pub(super) fn visible_methods(&self, class: ClassId) -> impl Iterator<Item = MethodId> {
        self.program[class].methods().filter(|&method| {
            let flags = self.program[method].flags;
            matches!(flags.visibility(), Visibility::Public | Visibility::Protected)
                && !flags.contains(Flags::SYNTHETIC)
        })
    }

    /// The methods in the constant pool of a class (JVMS 4.4), by the names of their class and their own. This is many
    /// times faster than decoding its code.
    pub(super) fn callees(&self, name: &str, accepts: impl Fn(&[u8], &[u8]) -> bool) -> Vec<MethodRef> {
        let bytes = &*self.bytes(name);
        let number = |at: usize| usize::from(bytes[at]) << 8 | usize::from(bytes[at + 1]);
        let (mut starts, mut methods) = (vec![0; number(8)], Vec::new());
        let (mut index, mut at) = (1, 10);
        while index < starts.len() {
            starts[index] = at + 1;
            let (slots, length) = match bytes[at] {
                1 => (1, 3 + number(at + 1)),
                5 | 6 => (2, 9),
                7 | 8 | 16 | 19 | 20 => (1, 3),
                15 => (1, 4),
                10 | 11 => {
                    methods.push(at + 1);
                    (1, 5)
                }
                _ => (1, 5),
            };
            (index, at) = (index + slots, at + length);
        }
        let follow = |at: usize| starts[number(at)];
        let text = |at: usize| &bytes[follow(at) + 2..][..number(follow(at))];
        let string = |bytes| std::str::from_utf8(bytes).unwrap();
        let method = |at: usize| {
            let (holder, name) = (text(follow(at)), text(follow(at + 2)));
            (accepts(holder, name) && !holder.starts_with(b"["))
                .then(|| MethodRef::known(string(holder), string(name), string(text(follow(at + 2) + 2))))
        };
        methods.into_iter().filter_map(method).collect()
    }
}
