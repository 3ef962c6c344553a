//! Pins the names and packages that the program relies on in ways that a trace does not look at: resources that are
//! found relative to a class, `getPackage`, and serialized forms.

use jarpress_classfile::Flags;
use jarpress_names::Type;
use jarpress_program::{Cause, ClassId, Item, Pin, Program, Subtypes};
use rustc_hash::FxHashSet;

use crate::Renamer;
use crate::survey::{Reads, Survey, Uses};

const NAME: Pin = Pin::NO_RENAME.union(Pin::NO_REPACKAGE);

pub(crate) fn pin(renamer: Renamer<'_>, program: &mut Program, survey: &Survey) {
    let mut anchors = Anchors { program, subtypes: Subtypes::compute(program), found: Vec::new() };
    if survey.may_read(Reads::RESOURCES) {
        anchors.beside_resources(renamer, survey);
    }
    anchors.named_by_resources(renamer, survey);
    for (class, uses) in survey.classes.iter().filter(|(_, uses)| uses.reads.contains(Reads::PACKAGES)) {
        let asked = anchors.classes_at_hand(*class, uses);
        anchors.add(asked, Pin::NO_REPACKAGE, "the program may ask for its package");
    }
    if survey.may_read(Reads::SERIAL_FORMS) {
        anchors.serial_fields();
    }
    for (item, pin, why) in anchors.found {
        program.pins.add(item, pin, &Cause::Platform(why));
    }
}

struct Anchors<'a> {
    program: &'a Program,
    subtypes: Subtypes,
    found: Vec<(Item, Pin, &'static str)>,
}

impl Anchors<'_> {
    fn add(&mut self, items: impl IntoIterator<Item: Into<Item>>, pin: Pin, why: &'static str) {
        self.found.extend(items.into_iter().map(|item| (item.into(), pin, why)));
    }

    /// The classes whose `Class` the code of `class` gets by a literal, or by `getClass` on itself.
    fn classes_at_hand(&self, class: ClassId, uses: &Uses) -> Vec<ClassId> {
        let own = self.subtypes.descendants(class).filter(|_| uses.reads.contains(Reads::CLASS_OF_OBJECT));
        uses.literals.iter().filter_map(|&ty| self.program.input_class(ty)).chain(own).collect()
    }

    /// A class stays where there are resources if its `Class` gets around, or if its code spells the path to one.
    fn beside_resources(&mut self, renamer: Renamer<'_>, survey: &Survey) {
        let program = self.program;
        let paths = renamer.surroundings.resources.iter().filter(|path| !path.starts_with("META-INF/"));
        let (mut folders, mut relative) = (FxHashSet::default(), FxHashSet::default());
        for path in paths {
            let splits = path.match_indices('/').map(|(slash, _)| (&path[..slash], &path[slash + 1..]));
            for (folder, rest) in splits.chain([("", &path[..])]) {
                folders.insert(folder.as_bytes());
                relative.insert((folder.as_bytes(), rest.as_bytes()));
            }
        }
        for (class, uses) in &survey.classes {
            let package = program[*class].ty().package();
            let mut staying = Vec::from_iter(program.pins.has(*class, Pin::EXPOSED).then_some(*class));
            let mut climbs = false;
            if uses.reads.contains(Reads::RESOURCES) {
                staying.extend(self.classes_at_hand(*class, uses));
                climbs = uses.strings.iter().any(|text| text.as_bytes().starts_with(b"../"));
            }
            if folders.contains(package) && uses.strings.iter().any(|it| relative.contains(&(package, it.as_bytes()))) {
                staying.extend(self.subtypes.descendants(*class));
            }
            staying.retain(|&it| climbs || folders.contains(program[it].ty().package()));
            self.add(staying, Pin::NO_REPACKAGE, "resources may be looked up relative to it");
        }
    }

    /// `shop/Cart.fxml` and `shop/Cart_de.properties` are found by way of `Cart`'s name, as is `Cart.class` itself.
    fn named_by_resources(&mut self, renamer: Renamer<'_>, survey: &Survey) {
        let program = self.program;
        let class_named = |name: &[u8]| program.input_class(Type::from_internal_name(name).ok()?);
        let adapted = &renamer.rules.renaming.adapt_resource_names;
        for path in renamer.surroundings.resources.iter().filter(|path| !adapted.matches(path)) {
            let owner = crate::resources::stems(path).find_map(|stem| class_named(stem.as_bytes()));
            self.add(owner, NAME, "a resource is named after it");
        }
        for (class, uses) in &survey.classes {
            for stem in uses.strings.iter().filter_map(|text| text.as_bytes().strip_suffix(b".class")) {
                let beside = [program[*class].ty().package(), b"/", stem].concat();
                let named = class_named(stem.strip_prefix(b"/").unwrap_or(stem)).or_else(|| class_named(&beside));
                self.add(named, NAME, "the program reads its class file");
            }
        }
    }

    /// Whoever keeps the name of a serializable class wants to read the objects that were stored earlier.
    fn serial_fields(&mut self) {
        let program = self.program;
        let is_serializable = |&class: &ClassId| {
            !program[class].is_library() && program.is_subtype(program[class].ty(), Type::SERIALIZABLE) == Some(true)
        };
        let named = program.classes().iter().copied().filter(|&class| program.pins.has(class, Pin::NO_RENAME));
        for class in named.filter(|&class| !program[class].flags.contains(Flags::ENUM)) {
            for part in program.superclasses(class).take_while(is_serializable) {
                let is_stored = |&field: &_| !program.flags_of(field).intersects(Flags::STATIC | Flags::TRANSIENT);
                self.add(program[part].fields().filter(is_stored), Pin::NO_RENAME, "serialized objects name it");
                self.add([part], NAME, "serialized objects name it");
            }
        }
    }
}
