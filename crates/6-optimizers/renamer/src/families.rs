//! The groups of members that must share a name.
//!
//! Two virtual methods are of one family if they have one signature and some class, or some lambda, inherits from the
//! holders of both. Every other member is a family of its own.

use indexmap::{IndexMap, IndexSet};
use jarpress_classfile::Visibility;
use jarpress_names::{CallSite, Constant, Signature, Symbol};
use jarpress_program::{Balance, Cause, ClassId, Item, MethodId, Pin, Program};
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::{SmallVec, smallvec};

use crate::survey::Survey;
use crate::union_find::UnionFind;

/// Why a family keeps its name.
#[derive(Clone, Copy)]
pub(crate) enum Fixed {
    Pinned(Item),
    /// It overrides this method of a library.
    Library(MethodId),
    /// A class that has it lacks a supertype, which may declare it too.
    Incomplete,
}

pub(crate) struct Family {
    /// Those of the input, in its order.
    pub(crate) members: SmallVec<[Item; 1]>,
    pub(crate) fixed: Option<Fixed>,
    /// The methods of libraries that they override.
    pub(crate) overridden: Vec<MethodId>,
}

impl Family {
    fn of(members: SmallVec<[Item; 1]>) -> Self {
        Self { members, fixed: None, overridden: Vec::new() }
    }
}

pub(crate) struct Families {
    /// In the order of the input. Initializers are not among them.
    pub(crate) all: Vec<Family>,
    /// Each method that overrides a package-private one, with that one.
    pub(crate) package_overrides: Vec<(MethodId, MethodId)>,
    /// Pairs of methods of which one would override the other if they shared a package.
    near_overrides: Vec<(MethodId, MethodId)>,
    /// The interfaces of each kind of lambda that has several.
    pub(crate) intersections: Vec<Vec<ClassId>>,
}

/// What the hierarchy above one class implies.
#[derive(Default)]
struct Links {
    joined: Vec<(MethodId, MethodId)>,
    incomplete: Vec<MethodId>,
}

impl Families {
    pub(crate) fn find(program: &Program, survey: &Survey) -> Self {
        let mut links: Vec<Links> =
            program.classes().par_iter().balanced().map(|&class| Links::of_class(program, class)).collect();
        let mut families = Self {
            all: Vec::new(),
            package_overrides: Vec::new(),
            near_overrides: Vec::new(),
            intersections: Vec::new(),
        };
        for &(method, other) in links.iter().flat_map(|links| &links.joined) {
            if program[other].flags.visibility() == Visibility::Package && !program.is_library(other) {
                let is_real = program.overrides(method, other);
                let pairs = if is_real { &mut families.package_overrides } else { &mut families.near_overrides };
                pairs.push((method, other));
            }
        }
        let sites = survey.classes.iter().flat_map(|(_, uses)| &uses.sites).filter(|site| site.is_lambda());
        links.extend(sites.map(|&site| Links::of_lambda(program, site, &mut families.intersections)));
        families.group(program, &links);
        families
    }

    fn group(&mut self, program: &Program, links: &[Links]) {
        let mut sets = UnionFind::new();
        let mut fixed: Vec<(MethodId, Fixed)> = Vec::new();
        for links in links {
            fixed.extend(links.incomplete.iter().map(|&method| (method, Fixed::Incomplete)));
            for &(a, b) in &links.joined {
                match (program.is_library(a), program.is_library(b)) {
                    (false, false) => sets.join(a, b),
                    (false, true) => fixed.push((a, Fixed::Library(b))),
                    (true, false) => fixed.push((b, Fixed::Library(a))),
                    (true, true) => {}
                }
            }
        }
        let mut by_root: IndexMap<MethodId, Family, FxBuildHasher> = IndexMap::default();
        for method in program.methods().filter(|&it| !matches!(program[it].name(), Symbol::INIT | Symbol::CLINIT)) {
            let family = by_root.entry(sets.find(method)).or_insert(Family::of(SmallVec::new()));
            family.members.push(method.into());
        }
        for (method, why) in fixed {
            let Some(family) = by_root.get_mut(&sets.find(method)) else { continue };
            family.fixed.get_or_insert(why);
            if let Fixed::Library(other) = why
                && !family.overridden.contains(&other)
            {
                family.overridden.push(other);
            }
        }
        let fields = program.fields().map(|field| Family::of(smallvec![field.into()]));
        self.all = fields.chain(by_root.into_values()).collect();
        let is_pinned = |&it: &Item| program.pins.keeps_name(it) || program[program.holder_of(it)].has_other_versions();
        for family in &mut self.all {
            family.fixed = family.members.iter().copied().find(is_pinned).map(Fixed::Pinned).or(family.fixed);
        }
    }

    /// Moving or widening either of two such methods would make one override the other.
    pub(crate) fn pin_accidental_overriders(&self, program: &mut Program) {
        let cause = Cause::Platform("only its package keeps one method from overriding another");
        for &(method, hidden) in &self.near_overrides {
            program.pins.add(hidden, Pin::NO_WIDEN, &cause);
            let top = program[hidden].holder();
            let below = program.superclasses(program[method].holder()).take_while(|&class| class != top);
            for class in below.chain([top]).collect::<Vec<ClassId>>() {
                if let Some(between) = program[class].method(program[hidden].signature()) {
                    program.pins.add(between, Pin::NO_WIDEN, &cause);
                    program.pins.add(class, Pin::NO_REPACKAGE, &cause);
                }
            }
        }
    }
}

fn virtual_methods(program: &Program, class: ClassId) -> impl Iterator<Item = MethodId> {
    program[class].methods().filter(|&method| program[method].is_virtual())
}

fn virtual_method(program: &Program, class: ClassId, signature: Signature) -> Option<MethodId> {
    program[class].method(signature).filter(|&method| program[method].is_virtual())
}

impl Links {
    fn of_class(program: &Program, class: ClassId) -> Self {
        let mut links = Self::default();
        let ancestors: Vec<ClassId> = program.ancestors(class).collect();
        for method in virtual_methods(program, class) {
            let inherited =
                ancestors[1..].iter().filter_map(|&it| virtual_method(program, it, program[method].signature()));
            links.joined.extend(inherited.map(|other| (method, other)));
        }
        // Only here can supertypes meet that have not met further up.
        if !program[class].interfaces.is_empty() {
            links.join_inherited(program, &ancestors[1..]);
        }
        if !program.is_complete(class) {
            links.incomplete.extend(ancestors.iter().flat_map(|&it| virtual_methods(program, it)));
        }
        links
    }

    /// Joins each method of the interfaces among `ancestors` with all others of its signature.
    fn join_inherited(&mut self, program: &Program, ancestors: &[ClassId]) {
        let (interfaces, classes): (Vec<ClassId>, Vec<ClassId>) =
            ancestors.iter().partition(|&&class| program[class].is_interface());
        let mut first: FxHashMap<Signature, MethodId> = FxHashMap::default();
        for method in interfaces.iter().flat_map(|&interface| virtual_methods(program, interface)) {
            let signature = program[method].signature();
            let known = *first.entry(signature).or_insert(method);
            // Library methods are not in the union-find, so the others are joined to a method of the input.
            if program.is_library(known) && !program.is_library(method) {
                first.insert(signature, method);
            }
            self.joined.extend((known != method).then_some((known, method)));
            self.joined
                .extend(classes.iter().filter_map(|&it| Some((virtual_method(program, it, signature)?, method))));
        }
    }

    /// A lambda's class implements marker interfaces too, and has its method under several descriptors.
    fn of_lambda(program: &Program, site: CallSite, intersections: &mut Vec<Vec<ClassId>>) -> Self {
        let mut links = Self::default();
        let extras = site.args.get(4..).unwrap_or_default();
        if extras.is_empty() {
            return links;
        }
        let markers = extras.iter().filter_map(|arg| if let Constant::Class(ty) = *arg { Some(ty) } else { None });
        let interfaces: Vec<ClassId> =
            markers.chain([site.proto.result()]).filter_map(|ty| program.class(ty)).collect();
        let ancestors: IndexSet<ClassId> = interfaces.iter().flat_map(|&it| program.ancestors(it)).collect();
        let ancestors = Vec::from_iter(ancestors);
        links.join_inherited(program, &ancestors);
        let mut implemented: Vec<MethodId> = Vec::new();
        for arg in site.args.iter().take(1).chain(extras) {
            if let Constant::MethodType(proto) = *arg {
                let signature = Signature { name: site.name, proto };
                implemented.extend(ancestors.iter().filter_map(|&it| virtual_method(program, it, signature)));
            }
        }
        links.joined.extend(implemented.iter().flat_map(|&a| implemented.iter().map(move |&b| (a, b))));
        intersections.extend((interfaces.len() > 1).then_some(interfaces));
        links
    }
}
