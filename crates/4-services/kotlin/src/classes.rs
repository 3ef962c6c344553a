//! Decides whose metadata stays, and takes it through a run.

use std::cell::LazyCell;

use jarpress_classfile::Flags;
use jarpress_kotlin_metadata::{Error, Kind, annotation_type};
use jarpress_names::Type;
use jarpress_program::{Balance, Cause, ClassId, ConditionalPins, Item, MethodId, Pin, Program, Seen, Trigger};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::decoders::{kotlin_reflect, may_decode};
use crate::described::{Described, annotation_of};
use crate::mentions::mentioned;
use crate::needs::CompilerNeeds;
use crate::new_names::{InputNames, ModuleFiles, NewFile, Place};
use crate::rewriting::{Reader, Rewriter};

/// The names and lines of a suspending function, for debuggers.
const DEBUG_METADATA: &str = "kotlin/coroutines/jvm/internal/DebugMetadata";

/// What the options and the rules of a run say about metadata.
#[derive(Clone, Copy, Default, Debug)]
#[non_exhaustive]
pub struct Requests {
    /// The rules say `-keepkotlinmetadata`.
    pub keeps_metadata: bool,
    /// `-keepattributes` names the annotations that are visible at run time.
    pub keeps_annotations: bool,
    /// The run drops the attributes that nothing reads.
    pub strips_attributes: bool,
    /// The rules are taken to cover all reflection.
    pub trusts_rules: bool,
    /// All that other code is compiled against is pinned with [`Pin::KEEP_ATTRIBUTES`].
    pub has_api: bool,
}

/// The classes of a program that have Kotlin metadata.
#[derive(Default, Debug)]
pub struct KotlinClasses {
    requests: Requests,
    /// The classes whose metadata the rules keep for `kotlin-reflect`.
    reflected: FxHashSet<ClassId>,
    /// Those whose metadata the rules keep for the compiler.
    compiled_against: FxHashSet<ClassId>,
    /// Every class of the input that has metadata.
    all: Vec<ClassId>,
    names: InputNames,
    selected: Vec<(Described, Reader)>,
    unreadable: Vec<(ClassId, Error)>,
    unmovable: Vec<(ClassId, &'static str)>,
}

/// Whether a rule names an item. Even one that allows nearly everything leaves one of these pins.
fn is_singled_out(program: &Program, item: Item) -> bool {
    program.pins.is_kept(item) || program.pins.keeps_name(item) || program.pins.keeps_access(item)
}

/// Whether a rule keeps a public method of a public class, other than one that starts a program.
fn is_for_callers(program: &Program, class: ClassId) -> bool {
    let is_offered = |method: MethodId| {
        let data = &program[method];
        program.pins.is_kept(method)
            && data.flags.contains(Flags::PUBLIC)
            && !data.is_constructor()
            && data.name() != "main"
    };
    program[class].flags & (Flags::PUBLIC | Flags::ANNOTATION) == Flags::PUBLIC
        && program[class].methods().any(is_offered)
}

impl KotlinClasses {
    /// Pins what the readers of metadata need of the classes that the rules keep.
    pub fn pin(program: &mut Program, requests: Requests) -> Self {
        let all = program.classes().iter().copied().filter(|&class| annotation_of(program, class).is_some());
        let mut classes = Self { requests, all: all.collect(), ..Self::default() };
        if classes.all.is_empty() {
            return classes;
        }
        classes.names = InputNames::of(program);
        let is_asked_for = |class: ClassId| match program[class].is_library() {
            true => requests.keeps_annotations,
            false => is_singled_out(program, class.into()),
        };
        let is_wanted = requests.keeps_metadata || program.class(annotation_type()).is_some_and(is_asked_for);
        let roots: Vec<ClassId> =
            classes.all.iter().copied().filter(|&it| is_singled_out(program, it.into())).collect();
        if is_wanted && kotlin_reflect(program).is_some() {
            classes.reflected =
                pin_closure(program, roots.clone(), "Kotlin's reflection may find it", reflection_needs);
        }
        // Trusted rules say which attributes stay. Otherwise a library's metadata stays, since its users need it.
        let is_left_to_rules = requests.strips_attributes && requests.trusts_rules;
        let is_library = roots.iter().any(|&class| is_for_callers(program, class));
        if (is_wanted && classes.reflected.is_empty()) || (is_library && (is_wanted || !is_left_to_rules)) {
            classes.compiled_against = pin_closure(program, roots, "the Kotlin compiler needs it", compiler_needs);
        }
        classes
    }

    /// Drops the metadata that no rule asks for, if the rules have the last word on that. Otherwise only the trace can
    /// tell which metadata is read.
    pub fn drop_unwanted(&self, program: &mut Program) {
        if !self.requests.strips_attributes || !self.requests.trusts_rules {
            return;
        }
        let debug_metadata = Type::class(DEBUG_METADATA);
        let keeps_debug_metadata =
            program.input_class(debug_metadata).is_some_and(|it| is_singled_out(program, it.into()));
        for &class in &self.all {
            let is_wanted = self.reflected.contains(&class)
                || self.compiled_against.contains(&class)
                || program.pins.keeps_attributes(class);
            if !is_wanted {
                drop_annotation(program, class, annotation_type());
            }
            if !keeps_debug_metadata && !program.pins.keeps_attributes(class) {
                drop_annotation(program, class, debug_metadata);
            }
        }
    }

    /// Drops the metadata that nothing can read, and reads the rest. Returns whether any was dropped.
    pub fn select(&mut self, program: &mut Program, is_live: impl Fn(Item) -> bool) -> bool {
        let decodes = LazyCell::new(|| may_decode(program, |method| is_live(method.into())));
        let annotated =
            self.all.iter().copied().filter(|&it| is_live(it.into()) && annotation_of(program, it).is_some());
        let readers: Vec<(ClassId, Option<Reader>)> =
            annotated.map(|it| (it, self.reader_of(program, it, || *decodes))).collect();
        let read =
            |&(class, reader): &(ClassId, Option<Reader>)| Some((class, reader?, Described::read(program, class)?));
        for (class, reader, described) in readers.par_iter().balanced().filter_map(read).collect::<Vec<_>>() {
            match described {
                Ok(described) => self.selected.push((described, reader)),
                Err(error) => self.unreadable.push((class, error)),
            }
        }
        self.find_unmovable(program, &is_live);
        let unread: Vec<ClassId> = readers.iter().filter(|(_, reader)| reader.is_none()).map(|it| it.0).collect();
        unread.iter().for_each(|&class| drop_annotation(program, class, annotation_type()));
        !unread.is_empty()
    }

    fn reader_of(&self, program: &Program, class: ClassId, decodes: impl Fn() -> bool) -> Option<Reader> {
        let (requests, observations) = (self.requests, &program.pins.observations);
        // Reading the annotations of a class is not enough: the program may ask only for those of other types.
        let reads_metadata =
            program.input_class(annotation_type()).is_none_or(|it| observations.of(it).contains(Seen::FOUND));
        let seen = observations.of(class);
        let is_read = seen.contains(Seen::FILE) || (seen.contains(Seen::ANNOTATIONS) && reads_metadata);
        // Trusted rules do not say which classes are reflected on, unless attributes are stripped.
        let may_be_read = requests.trusts_rules && !requests.strips_attributes && kotlin_reflect(program).is_some();
        let has_unknown_readers = requests.trusts_rules || (observations.is_open && !requests.has_api);
        if (is_read && decodes()) || may_be_read || self.reflected.contains(&class) {
            Some(Reader::Reflection)
        } else if is_read {
            Some(Reader::Unknown)
        } else if program.pins.keeps_attributes(class) {
            Some(Reader::Compiler)
        } else {
            (has_unknown_readers && !requests.strips_attributes).then_some(Reader::Unknown)
        }
    }

    fn find_unmovable(&mut self, program: &Program, is_live: impl Fn(Item) -> bool) {
        let named = self.unreadable.iter().flat_map(|&(class, _)| mentioned(program, class));
        let named = named.filter_map(|item| if let Item::Class(class) = item { Some(class) } else { None });
        self.unmovable.extend(named.map(|class| (class, "Kotlin metadata that cannot be rewritten names it")));
        let is_compiled_against = self.selected.iter().any(|(it, _)| program.pins.keeps_attributes(it.class));
        let annotation = program.input_class(annotation_type()).filter(|_| is_compiled_against);
        self.unmovable.extend(annotation.map(|class| (class, "the Kotlin compiler knows it by its name")));
        if kotlin_reflect(program).is_some_and(|it| !program[it].is_library() && is_live(it.into())) {
            let standard =
                program.classes().iter().filter(|&&it| program[it].ty().internal_name().starts_with(b"kotlin/"));
            self.unmovable.extend(standard.map(|&class| (class, "Kotlin's reflection knows it by its name")));
        }
    }

    /// The classes whose metadata stays exactly as it is, each with the reason why it cannot be read.
    pub fn unreadable(&self) -> &[(ClassId, Error)] {
        &self.unreadable
    }

    /// The classes that must not be moved to another package, each with words that complete "since".
    pub fn unmovable(&self) -> &[(ClassId, &'static str)] {
        &self.unmovable
    }

    /// Makes the metadata follow what was removed, renamed, merged or changed. `relocate` gives the new name of a
    /// package that was moved as a whole, with dots.
    pub fn rewrite(&self, program: &mut Program, relocate: &(dyn Fn(&str) -> Option<String> + Sync)) -> ModuleFiles {
        let stays = |class: ClassId| !program[class].is_removed() && annotation_of(program, class).is_some();
        let staying: Vec<&(Described, Reader)> = self.selected.iter().filter(|(it, _)| stays(it.class)).collect();
        let rewriter = Rewriter::new(program, &self.names, relocate, &staying);
        let rewritten: Vec<_> =
            staying.par_iter().balanced().map(|(it, reader)| rewriter.rewrite(it, *reader)).collect();

        let mut modules = ModuleFiles { files: self.all.iter().map(|&it| (program[it].original(), None)).collect() };
        let mut list = |class: ClassId, place: Option<Place>| {
            modules.files.insert(program[class].original(), Some(NewFile { class: program[class].ty(), place }));
        };
        self.unreadable.iter().filter(|it| stays(it.0)).for_each(|&(class, _)| list(class, None));
        for ((described, _), metadata) in staying.iter().zip(&rewritten) {
            if matches!(metadata.kind, Kind::File | Kind::MultiFilePart) {
                list(described.class, Some(Place { package: rewriter.package(described), facade: metadata.facade }));
            }
        }
        for ((old, _), new) in staying.into_iter().zip(rewritten).filter(|((old, _), new)| old.metadata != *new) {
            let annotations = &mut program[old.class].attributes.common.annotations.visible;
            annotations.iter_mut().filter(|it| it.ty == annotation_type()).for_each(|annotation| new.write(annotation));
        }
        modules
    }
}

fn drop_annotation(program: &mut Program, class: ClassId, ty: Type) {
    program[class].attributes.common.annotations.visible.retain(|annotation| annotation.ty != ty);
}

/// The pins for a class, and the classes that a reader goes on to.
type Needs = (Vec<(Item, Pin)>, Vec<ClassId>);

/// Pins what `roots` need, and in turn what the classes need that they lead to. The pins for each class wait for that
/// class to be live. Returns all of these classes.
fn pin_closure(
    program: &mut Program,
    mut pending: Vec<ClassId>,
    why: &'static str,
    needs: fn(&Program, ClassId) -> Needs,
) -> FxHashSet<ClassId> {
    let mut seen = FxHashSet::default();
    while !pending.is_empty() {
        pending.retain(|&class| annotation_of(program, class).is_some() && seen.insert(class));
        let wave: Vec<(ClassId, Needs)> = pending.par_drain(..).map(|class| (class, needs(program, class))).collect();
        for (class, (pins, further)) in wave {
            pending.extend(further);
            let triggers = vec![Trigger::of(class)];
            program.pins.add_conditional(ConditionalPins { triggers, pins, cause: Cause::Platform(why) });
        }
    }
    seen
}

/// Reflection may list and call all members, and goes on to the supertypes and the nested classes.
fn reflection_needs(program: &Program, class: ClassId) -> Needs {
    let items = mentioned(program, class);
    let is_part = |&other: &ClassId| program.inherits(class, other) || program.outer_class(other) == Some(class);
    let classes = items.iter().filter_map(|&item| if let Item::Class(it) = item { Some(it) } else { None });
    (items.iter().map(|&item| (item, Pin::KEEP)).collect(), classes.filter(is_part).collect())
}

/// The classes that the compiler reads may be renamed, unless a rule keeps their names.
fn compiler_needs(program: &Program, class: ClassId) -> Needs {
    let CompilerNeeds { mut pins, classes } = CompilerNeeds::of(program, class, |item| is_singled_out(program, item));
    let read = classes.iter().filter(|&&other| other != class);
    pins.extend(read.map(|&other| (other.into(), Pin::NO_SHRINK | Pin::NO_OPTIMIZE)));
    pins.push((class.into(), Pin::KEEP_ATTRIBUTES | Pin::NO_OPTIMIZE));
    (pins, classes)
}
