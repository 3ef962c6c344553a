//! Pins the names and packages that other files rely on: the paths of resources, and serialized forms.

use jarpress_classfile::Flags;
use jarpress_names::Type;
use jarpress_program::{Asks, Cause, ClassId, Item, Pin, Program, Subtypes};
use jarpress_reflection::Observable;
use rustc_hash::FxHashSet;

use crate::Renamer;
use crate::survey::Survey;

const NAME: Pin = Pin::NO_RENAME.union(Pin::NO_REPACKAGE);

pub(crate) fn pin(renamer: Renamer<'_>, program: &mut Program, survey: &Survey) {
    let mut anchors = Anchors { program, subtypes: Subtypes::compute(program), found: Vec::new() };
    anchors.beside_resources(renamer, survey);
    anchors.named_by_resources(renamer, survey);
    if Observable::of(program).may_ask(Asks::SERIALIZES) {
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

    /// A class stays beside a resource whose relative path its code spells.
    fn beside_resources(&mut self, renamer: Renamer<'_>, survey: &Survey) {
        let program = self.program;
        let paths = renamer.surroundings.resources.iter().filter(|path| !path.starts_with("META-INF/"));
        let mut relative: FxHashSet<(&[u8], &[u8])> = FxHashSet::default();
        for path in paths {
            let splits = path.match_indices('/').map(|(slash, _)| (&path[..slash], &path[slash + 1..]));
            relative.extend(splits.chain([("", &path[..])]).map(|(folder, rest)| (folder.as_bytes(), rest.as_bytes())));
        }
        for (class, uses) in survey.classes.iter().filter(|_| !relative.is_empty()) {
            let package = program[*class].ty().package();
            if uses.strings.iter().any(|it| relative.contains(&(package, it.as_bytes()))) {
                let staying: Vec<ClassId> = self.subtypes.descendants(*class).collect();
                self.add(staying, Pin::NO_REPACKAGE, "resources may be looked up relative to it");
            }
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
        let named = program.classes().iter().copied().filter(|&class| program.pins.keeps_name(class));
        for class in named.filter(|&class| !program[class].flags.contains(Flags::ENUM)) {
            for part in program.superclasses(class).take_while(is_serializable) {
                let is_stored = |&field: &_| !program.flags_of(field).intersects(Flags::STATIC | Flags::TRANSIENT);
                self.add(program[part].fields().filter(is_stored), Pin::NO_RENAME, "serialized objects name it");
                self.add([part], NAME, "serialized objects name it");
            }
        }
    }
}
