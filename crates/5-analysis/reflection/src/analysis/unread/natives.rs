//! Native code, which finds classes and members by the names in its library.

use jarpress_names::Type;
use jarpress_program::{ClassId, Item, MethodId, Seen};

use crate::Analysis;
use crate::text::{Pattern, Word};

impl Analysis<'_> {
    pub(crate) fn run_native(&mut self, method: MethodId) {
        let (program, site) = (self.program, Some(method));
        self.implement_unseen(method);
        if self.is_native_word(b"getResource") || self.is_native_word(b"getResourceAsStream") {
            self.note_resource_lookup(Pattern::any(), true, method);
        }
        if self.is_trusted(site) {
            return;
        }
        let holder = program[method].holder();
        let at_hand =
            program[method].proto().types().filter_map(|ty| program.input_class(ty.element())).chain([holder]);
        // Both ways to bind a method put its name in the library, and that of its class.
        let has =
            |name: &[u8]| name.split(|byte| b"_$".contains(byte)).next_back().is_some_and(|it| self.is_native_word(it));
        let simple_name = program[holder].ty().internal_name().rsplit(|&byte| byte == b'/').next().unwrap_or_default();
        let name = program[method].name().as_bytes();
        let is_carried = (self.is_native_word(name) || has(name)) && has(simple_name);
        for class in at_hand {
            if is_carried {
                self.subtypes_of(class).iter().for_each(|&it| self.use_natively(it, it == class, site));
            } else {
                self.use_package(program[class].ty().package(), site);
            }
        }
        if self.natives.insert(None) {
            let named = program.classes().iter().filter(|&&class| self.is_named_natively(program[class].ty()));
            named.copied().collect::<Vec<ClassId>>().into_iter().for_each(|class| self.use_natively(class, true, site));
        }
    }

    fn is_native_word(&self, name: &[u8]) -> bool {
        self.environment.native_words.contains(Word::simple(name))
    }

    /// A library that is meant to be relocated puts a prefix before its names at run time.
    fn is_named_natively(&self, class: Type) -> bool {
        let (name, package) = (class.internal_name(), class.package());
        let starts = (0..package.len()).filter(|&index| package[index] == b'/').map(|slash| slash + 1);
        starts.chain([0]).any(|start| self.environment.native_words.contains(Word::class(&name[start..])))
    }

    fn use_natively(&mut self, class: ClassId, is_named: bool, site: Option<MethodId>) {
        let program = self.program;
        if is_named {
            self.see(class, Seen::FOUND | Seen::HELD | Seen::NAME | Seen::USED | Seen::INSTANTIATED, site);
            self.see(class, Seen::SOUGHT_NATIVELY, site);
            self.construct_by_name(class, site);
        }
        for member in
            program.ancestors(class).filter(|&it| !program[it].is_library()).flat_map(|it| program[it].members())
        {
            let (name, types): (_, Vec<Type>) = match member {
                Item::Field(field) => (program[field].name(), vec![program[field].ty()]),
                Item::Method(method) => (program[method].name(), program[method].proto().types().collect()),
                Item::Class(_) => continue,
            };
            if self.is_native_word(name.as_bytes()) {
                self.see(member, Seen::FOUND | Seen::USED, site);
                let named = types.into_iter().filter_map(|ty| program.input_class(ty.element()));
                named.for_each(|class| self.see(class, Seen::NAME | Seen::SOUGHT_NATIVELY, site));
            }
        }
    }

    /// If a native library is not among the inputs, we know only the packages of the methods that it implements.
    fn use_package(&mut self, package: &'static [u8], site: Option<MethodId>) {
        let program = self.program;
        if self.natives.insert(Some(package)) {
            let classes = program.classes().iter().filter(|&&class| program[class].ty().package() == package);
            for &class in classes.filter(|&&it| program[it].attributes.module.is_none()) {
                self.see(class, Seen::SOUGHT_NATIVELY, site);
                self.use_all_members(class, site);
            }
        }
    }
}
