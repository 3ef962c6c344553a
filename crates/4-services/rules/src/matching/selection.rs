//! Finds the classes and members that a specification describes.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use jarpress_classfile::{Annotation, CommonAttributes, Flags};
use jarpress_names::{Symbol, Type};
use jarpress_program::{ClassId, Item, Program, Subtypes};
use rayon::prelude::*;

use super::trigrams::Trigrams;
use crate::filter::NameList;
use crate::pattern::{Captures, Pattern};
use crate::spec::{ClassSpec, MemberSpec, ParamSpec};

/// Fewer candidates than this are not worth a task of their own.
const CLASSES_PER_TASK: usize = 128;
/// Trying every class this often costs about as much as indexing their names.
const SEARCHES_WORTH_AN_INDEX: usize = 8;

/// The input's classes, indexed so that a rule looks only at those that its names can match.
pub(super) struct Selector<'a> {
    pub(super) program: &'a Program,
    by_name: Vec<(&'static [u8], ClassId)>,
    in_name_order: Vec<ClassId>,
    subtypes: OnceLock<Subtypes>,
    trigrams: OnceLock<Trigrams>,
    /// Of the names of each class's members, and of the annotations on it and on them.
    inner_trigrams: OnceLock<Trigrams>,
    wide_searches: AtomicUsize,
}

/// What a class must have of a specification's members, for a rule to do anything with it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Members {
    Nothing,
    /// A match for each, in itself or in a supertype.
    Each,
    /// A match for one of them, likewise.
    Any,
}

impl<'a> Selector<'a> {
    pub(super) fn new(program: &'a Program) -> Self {
        let classes = program.classes().iter().filter(|&&class| !program[class].flags.contains(Flags::MODULE));
        let mut by_name: Vec<_> = classes.map(|&class| (program[class].ty().internal_name(), class)).collect();
        by_name.sort_unstable();
        let in_name_order = by_name.iter().map(|&(_, class)| class).collect();
        let (subtypes, trigrams) = (OnceLock::new(), OnceLock::new());
        Self {
            program,
            by_name,
            in_name_order,
            subtypes,
            trigrams,
            inner_trigrams: OnceLock::new(),
            wide_searches: AtomicUsize::new(0),
        }
    }

    pub(super) fn subtypes(&self) -> &Subtypes {
        self.subtypes.get_or_init(|| Subtypes::compute(self.program))
    }

    /// The input classes that match, members aside, in input order and each with what its wildcards captured.
    pub(super) fn classes(&self, spec: &ClassSpec, captures: &Captures) -> Vec<(ClassId, Captures)> {
        self.classes_with(Members::Nothing, spec, captures)
    }

    /// The same, less some or all of those that lack the `members`.
    pub(super) fn classes_with(
        &self,
        members: Members,
        spec: &ClassSpec,
        captures: &Captures,
    ) -> Vec<(ClassId, Captures)> {
        let candidates = self.candidates(members, spec, captures).into_par_iter().with_min_len(CLASSES_PER_TASK);
        candidates.filter_map(|class| Some((class, self.match_class(spec, class, captures)?))).collect()
    }

    /// Libraries are not listed, so only those of their classes can match that are named in full.
    pub(super) fn library_classes(&self, spec: &ClassSpec, captures: &Captures) -> Vec<(ClassId, Captures)> {
        let named = spec.names.0.iter().filter_map(|item| self.named_class(item.pattern.literal_prefix(captures)));
        let in_library = named.filter(|&class| self.program[class].is_library());
        in_library.filter_map(|class| Some((class, self.match_class(spec, class, captures)?))).collect()
    }

    pub(super) fn named_class(&self, (name, is_whole): (Vec<u8>, bool)) -> Option<ClassId> {
        self.program.class(Type::from_internal_name(Some(&name).filter(|_| is_whole)?).ok()?)
    }

    fn candidates(&self, members: Members, spec: &ClassSpec, captures: &Captures) -> Vec<ClassId> {
        let lists: Vec<&[ClassId]> = if spec.names.accepts_by_default() {
            self.wide_searches.fetch_add(1, Ordering::Relaxed);
            vec![&self.in_name_order]
        } else {
            let accepting = spec.names.0.iter().filter(|item| !item.is_negated);
            accepting.map(|item| self.candidates_for(&item.pattern, captures)).collect()
        };
        let count: usize = lists.iter().map(|list| list.len()).sum();
        let narrowed = || match self.named_input_supertype(spec, captures) {
            Some(supertype) => Some(self.subtypes().descendants(supertype).collect()),
            None => self.candidates_by_content(members, spec, captures, count),
        };
        let mut candidates: Vec<ClassId> =
            (count >= CLASSES_PER_TASK).then(narrowed).flatten().unwrap_or_else(|| lists.concat());
        candidates.sort_unstable();
        candidates.dedup();
        candidates
    }

    /// A superset of the classes that match. Which others it has depends on thread timing.
    fn candidates_for(&self, pattern: &Pattern, captures: &Captures) -> &[ClassId] {
        let by_prefix = &self.in_name_order[self.name_range(pattern.literal_prefix(captures))];
        if by_prefix.len() < CLASSES_PER_TASK
            || self.wide_searches.fetch_add(1, Ordering::Relaxed) < SEARCHES_WORTH_AN_INDEX
        {
            return by_prefix;
        }
        let trigrams = self.trigrams.get_or_init(|| Trigrams::new(&self.by_name));
        trigrams.containing(pattern.literals(captures)).filter(|it| it.len() < by_prefix.len()).unwrap_or(by_prefix)
    }

    /// A superset of the classes that have the annotations and the members, unless it would have `limit` or more.
    fn candidates_by_content(
        &self,
        members: Members,
        spec: &ClassSpec,
        captures: &Captures,
        limit: usize,
    ) -> Option<Vec<ClassId>> {
        if self.wide_searches.load(Ordering::Relaxed) < SEARCHES_WORTH_AN_INDEX {
            return None;
        }
        let containing = |names: &NameList| {
            let [only] = &names.0[..] else { return None };
            let index = self.inner_trigrams.get_or_init(|| Trigrams::new(&self.inner_names()));
            index.containing(only.pattern.literals(captures).filter(|_| !only.is_negated))
        };
        let fewest =
            |lists: &mut dyn Iterator<Item = &NameList>| lists.filter_map(containing).min_by_key(|it| it.len());
        let mut declaring =
            spec.members.iter().map(|member| fewest(&mut member.name.iter().chain(&member.annotations)));
        let lists: Vec<&[ClassId]> = match members {
            Members::Each if !spec.members.is_empty() => vec![declaring.flatten().min_by_key(|it| it.len())?],
            Members::Any => declaring.by_ref().collect::<Option<_>>()?,
            _ => vec![fewest(&mut spec.annotations.iter())?],
        };
        let is_fewer = lists.iter().map(|list| list.len()).sum::<usize>() < limit;
        is_fewer.then(|| self.subtypes().descendants_of_all(lists.concat()).collect())
    }

    fn inner_names(&self) -> Vec<(&'static [u8], ClassId)> {
        let (program, mut names) = (self.program, Vec::new());
        for &class in &self.in_name_order {
            let fields = program[class].fields().map(|it| (program[it].name(), &program[it].attributes.common));
            let methods = program[class].methods().map(|it| (program[it].name(), &program[it].attributes.common));
            for (name, attributes) in fields.chain(methods).chain([(Symbol::EMPTY, &program[class].attributes.common)])
            {
                let annotations = attributes.annotations.iter().map(|it| it.ty.internal_name());
                names.extend(annotations.chain([name.as_bytes()]).map(|name| (name, class)));
            }
        }
        names
    }

    fn name_range(&self, (prefix, is_whole): (Vec<u8>, bool)) -> Range<usize> {
        let start = self.by_name.partition_point(|&(name, _)| name < &prefix[..]);
        let fits = |&(name, _): &(&[u8], ClassId)| if is_whole { name == prefix } else { name.starts_with(&prefix) };
        start..start + self.by_name[start..].partition_point(fits)
    }

    fn named_input_supertype(&self, spec: &ClassSpec, captures: &Captures) -> Option<ClassId> {
        let [only] = &spec.supertype.as_ref()?.names.0[..] else { return None };
        let class = self.named_class(only.pattern.literal_prefix(captures))?;
        (!only.is_negated && !self.program[class].is_library()).then_some(class)
    }

    pub(super) fn match_class(&self, spec: &ClassSpec, class: ClassId, captures: &Captures) -> Option<Captures> {
        let (program, data) = (self.program, &self.program[class]);
        let mut captures = Some(captures).filter(|_| spec.flags.matches(data.flags))?.clone();
        if !has_annotations(&spec.annotations, Some(&data.attributes.common), &mut captures)
            || !spec.names.matches(data.ty().internal_name(), &mut captures)
        {
            return None;
        }
        let Some(supertype) = &spec.supertype else { return Some(captures) };
        // Matching by name lets a rule refer to a supertype that is missing.
        let mut supertypes = program.ancestors(class).flat_map(|ancestor| program[ancestor].supertypes());
        let is_match = supertypes.any(|ty| {
            let attributes = program.class(ty).map(|class| &program[class].attributes.common);
            has_annotations(&supertype.annotations, attributes, &mut captures)
                && supertype.names.matches(ty.internal_name(), &mut captures)
        });
        is_match.then_some(captures)
    }

    /// The members that `class` itself declares and that match.
    pub(super) fn members(
        &self,
        spec: &MemberSpec,
        class: ClassId,
        captures: &Captures,
    ) -> impl Iterator<Item = (Item, Captures)> {
        let fields = spec.field_flags.into_iter().flat_map(move |_| self.program[class].fields().map(Item::from));
        let methods = spec.method_flags.into_iter().flat_map(move |_| self.program[class].methods().map(Item::from));
        fields.chain(methods).filter_map(move |member| Some((member, self.match_member(spec, member, captures)?)))
    }

    pub(super) fn match_member(&self, spec: &MemberSpec, member: Item, captures: &Captures) -> Option<Captures> {
        let (flags, attributes, name, ty, params) = match member {
            Item::Class(_) => return None,
            Item::Field(field) => {
                let field = &self.program[field];
                (spec.field_flags?, &field.attributes.common, field.name(), field.ty(), &[][..])
            }
            Item::Method(method) => {
                let method = &self.program[method];
                let proto = method.proto();
                (spec.method_flags?, &method.attributes.common, method.name(), proto.result(), proto.params())
            }
        };
        let mut captures = Some(captures).filter(|_| flags.matches(self.program.flags_of(member)))?.clone();
        let is_match = spec.is_constructor.is_none_or(|wanted| wanted == matches!(name, Symbol::INIT | Symbol::CLINIT))
            && has_annotations(&spec.annotations, Some(attributes), &mut captures)
            && spec.ty.as_ref().is_none_or(|pattern| pattern.matches_type(ty, &mut captures))
            && spec.name.as_ref().is_none_or(|names| names.matches(name.as_bytes(), &mut captures))
            && spec.params.as_ref().is_none_or(|specs| match_params(specs, params, &mut captures));
        is_match.then_some(captures)
    }
}

fn has_annotations(wanted: &[NameList], attributes: Option<&CommonAttributes>, captures: &mut Captures) -> bool {
    wanted.iter().all(|names| {
        let lists = attributes.into_iter().flat_map(|it| [&it.annotations.visible, &it.annotations.invisible]);
        lists.flatten().any(|annotation: &Annotation| names.matches(annotation.ty.internal_name(), captures))
    })
}

/// On a mismatch, the latest `...` takes one more parameter. Earlier ones never need to.
fn match_params(specs: &[ParamSpec], params: &[Type], captures: &mut Captures) -> bool {
    let (mut spec, mut param) = (0, 0);
    let mut retry = None;
    loop {
        match (specs.get(spec), params.get(param)) {
            (None, None) => return true,
            (Some(ParamSpec::AnyRun), _) => {
                spec += 1;
                retry = Some((spec, param + 1));
            }
            (Some(ParamSpec::One(pattern)), Some(&ty)) if pattern.matches_type(ty, captures) => {
                (spec, param) = (spec + 1, param + 1);
            }
            _ => {
                let Some(resumed) = retry.filter(|&(_, param)| param <= params.len()) else { return false };
                (spec, param) = resumed;
                retry = Some((spec, param + 1));
            }
        }
    }
}
