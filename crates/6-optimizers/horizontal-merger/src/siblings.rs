//! Which classes without subtypes go together.

use indexmap::IndexMap;
use jarpress_analysis::{
    Census, Initialization, Marks, Pool, PoolSizes, SelfContained, code_size, triggered_initializers,
};
use jarpress_classfile::{Flags, Version, Visibility};
use jarpress_names::{Signature, Symbol, Type};
use jarpress_pass::ProgramContext;
use jarpress_program::{Bodies, ClassId, MethodId, Program, Refusal, Subtypes};
use jarpress_reachability::Instantiation;
use jarpress_reflection::Observable;
use jarpress_rewriting::{MAX_INITIALIZER_SIZE, Merge, Relocation, direct_call, initializer_size};
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::folding::{self, Layout};
use crate::{HorizontalMerger, dispatchers};
use crate::{MAX_POOL_BYTES, refusal};

/// How many of the most recent groups with the same supertypes a class tries to join.
const MAX_TRIED: usize = 16;
/// Larger groups save next to nothing more.
const MAX_MEMBERS: usize = 32;
/// How many fields an instance may carry that its own class did not have, apart from the tag.
const MAX_SPARE_FIELDS: usize = 6;
/// A class with more bytes of overriding code is more likely to be hot, and merging would save little of it.
const MAX_OVERRIDING_SIZE: u32 = 2000;

/// What the members of a group have in common.
#[derive(PartialEq, Eq, Hash)]
struct Kind {
    jar: Option<usize>,
    superclass: Option<Type>,
    interfaces: Vec<&'static [u8]>,
    /// If overriding depends on it.
    package: Option<&'static [u8]>,
    version: Version,
    is_enum: bool,
    /// Whether the class has a simple name, if its attributes say that it is nested.
    nesting: Option<bool>,
    /// The overriding methods for which there is no inherited implementation to fall back on.
    required: Vec<(&'static [u8], &'static [u8])>,
    /// Whether only its superclasses use it.
    is_internal: bool,
}

struct Group {
    members: Vec<ClassId>,
    pool: Pool,
    layout: Layout,
    /// The fewest instance fields that a member has.
    fewest_fields: usize,
    initializer_size: u32,
}

pub(crate) fn merge(
    pass: HorizontalMerger<'_>,
    program: &mut Program,
    bodies: &mut Bodies,
    census: &Census,
    context: &ProgramContext<'_>,
) -> bool {
    let reachability = pass.reachability;
    let subtypes = &Subtypes::compute(program);
    let mut judge = Judge {
        program,
        bodies,
        census,
        self_contained: SelfContained::new(program, bodies),
        started: FxHashMap::default(),
    };
    let mut kinds: IndexMap<Kind, Vec<ClassId>, FxBuildHasher> = IndexMap::default();
    for &class in program.classes().iter().filter(|&&class| pass.expects_renaming || program[class].is_added()) {
        if reachability.instantiation(class) == Instantiation::NEW && subtypes.direct(class).is_empty() {
            match judge.kind(class) {
                Ok(kind) => kinds.entry(kind).or_default().push(class),
                Err(refusal) => refusal::report(refusal, program, class, context.remarks()),
            }
        }
    }
    let alone = |&class: &ClassId| {
        let layout = Layout::of(program, class);
        let initializer_size = initializer_size(program, bodies, class).unwrap_or(0);
        let pool = Pool::with_members(PoolSizes { program, expects_renaming: pass.expects_renaming }, bodies, class);
        Group { members: vec![class], pool, fewest_fields: layout.len(), layout, initializer_size }
    };
    let kinds: Vec<Vec<ClassId>> = kinds.into_values().filter(|classes| classes.len() > 1).collect();
    let kinds: Vec<Vec<Group>> = kinds.par_iter().map(|classes| classes.par_iter().map(alone).collect()).collect();

    let (mut merge, mut merged) = (Merge::new(program), Vec::new());
    for singles in kinds {
        let mut groups: Vec<Group> = Vec::new();
        for single in singles {
            let class = single.members[0];
            let mut open: Vec<usize> = (0..groups.len()).rev().take(MAX_TRIED).collect();
            open.retain(|&index| groups[index].has_room_for(&single));
            open.sort_by_cached_key(|&index| std::cmp::Reverse(groups[index].gain(&single)));
            let setting = Relocation { program, reachability, census, subtypes, merge: &merge };
            let chosen = open.into_iter().find_map(|it| Some((it, setting.check(class, groups[it].members[0]).ok()?)));
            match chosen.filter(|_| context.consume_fuel(program[class].original())) {
                Some((index, widened)) => {
                    let target = groups[index].members[0];
                    refusal::report_merge(program, class, target, "MERGED_SIBLING", context.remarks());
                    merge.widen(program, &widened);
                    merge.add(class, target);
                    groups[index].absorb(single);
                }
                None => groups.push(single),
            }
        }
        merged.extend(groups.into_iter().map(|group| group.members).filter(|members| members.len() > 1));
    }
    folding::fold(program, bodies, census, &merged, pass.keeps_lines, &mut merge, context.remarks());
    merge.apply(program, bodies, subtypes, census);
    !merged.is_empty()
}

impl Group {
    fn has_room_for(&self, single: &Self) -> bool {
        let fields = self.layout.len() + self.layout.lacks(&single.layout);
        self.members.len() < MAX_MEMBERS
            && self.pool.bytes() + single.pool.bytes() <= MAX_POOL_BYTES
            && self.initializer_size + single.initializer_size <= MAX_INITIALIZER_SIZE
            && fields <= self.fewest_fields.min(single.fewest_fields) + MAX_SPARE_FIELDS
    }

    /// The bytes saved by joining this group, beyond what joining any group would save.
    fn gain(&self, single: &Self) -> u32 {
        const BYTES_OF_FIELD: u32 = 20;
        let shared_fields = single.layout.len() - self.layout.lacks(&single.layout);
        single.pool.shared_with(&self.pool) + BYTES_OF_FIELD * shared_fields as u32
    }

    fn absorb(&mut self, single: Self) {
        self.members.extend(single.members);
        self.pool.absorb(&single.pool);
        self.layout.absorb(&single.layout);
        self.fewest_fields = self.fewest_fields.min(single.fewest_fields);
        self.initializer_size += single.initializer_size;
    }
}

struct Judge<'a> {
    program: &'a Program,
    bodies: &'a Bodies,
    census: &'a Census,
    self_contained: SelfContained<'a>,
    /// For a class, all that its initializer may go on to initialize; `None` if that is unknown.
    started: FxHashMap<ClassId, Option<Initialization>>,
}

impl Judge<'_> {
    fn kind(&mut self, class: ClassId) -> Result<Kind, Refusal> {
        let (program, census) = (self.program, self.census);
        let data = &program[class];
        refusal::CLASS_IDENTITY.when(Observable::of(program).identity(class))?;
        refusal::check_guest(program, census, class)?;
        let has_assumption = data.methods().any(|method| program.pins.assumed_value(method).is_some());
        refusal::PINNED.when(has_assumption || data.fields().any(|it| program.pins.assumed_value(it).is_some()))?;
        let common = &data.attributes.common;
        refusal::ATTRIBUTES.when(!common.annotations.visible.is_empty() || Observable::of(program).signature(class))?;
        let is_internal = self.check_initialization(class)?;

        let overriding: Vec<MethodId> = data.methods().filter(|&it| dispatchers::overrides_any(program, it)).collect();
        let is_special = |&it: &MethodId| {
            program[it].name() == Symbol::FINALIZE
                || dispatchers::inherits_several(program, class, program[it].signature())
        };
        refusal::SUPERTYPE.when(overriding.iter().any(is_special))?;
        let sizes = overriding.iter().map(|&it| self.bodies.get(it).map(|function| code_size(function).code));
        refusal::TOO_LARGE.when(sizes.sum::<Option<u32>>().is_none_or(|size| size > MAX_OVERRIDING_SIZE))?;
        let is_required = |&signature: &Signature| {
            dispatchers::inherited(program, class, signature).and_then(|it| direct_call(program, class, it)).is_none()
        };
        let required = overriding.iter().map(|&it| program[it].signature()).filter(is_required);
        let mut required: Vec<_> = required.map(|it| (it.name.as_bytes(), it.proto.descriptor())).collect();
        required.sort_unstable();
        let mut interfaces: Vec<&[u8]> = data.interfaces.iter().map(|ty| ty.internal_name()).collect();
        interfaces.sort_unstable();

        let is_bound = |it: MethodId| program[it].is_virtual() && program[it].flags.visibility() == Visibility::Package;
        let mut own_superclasses = program.superclasses(class).skip(1).filter(|&it| !program[it].is_library());
        Ok(Kind {
            jar: program.jar_of(class),
            superclass: data.superclass,
            interfaces,
            package: own_superclasses.any(|it| program[it].methods().any(is_bound)).then(|| data.ty().package()),
            version: if data.version <= census.baseline() { census.baseline() } else { data.version },
            is_enum: data.flags.contains(Flags::ENUM),
            nesting: (data.attributes.inner_classes.iter().find(|row| row.inner == data.ty()))
                .map(|row| row.simple_name.is_some()),
            required,
            is_internal,
        })
    }

    /// A class is marked as being initialized before its superclass is initialized. If the superclass's initializer
    /// needed a sibling, it would find the merged class unfinished, or deadlock. Returns whether that is impossible
    /// only because the class is used by its superclasses alone, after all their initializers have begun.
    fn check_initialization(&mut self, class: ClassId) -> Result<bool, Refusal> {
        let program = self.program;
        refusal::STATIC_INITIALIZER.when(!self.self_contained.contains(class))?;
        let mut is_started = false;
        for ancestor in triggered_initializers(program, class).filter(|&it| it != class) {
            let started = self.started.entry(ancestor).or_insert_with(|| self.self_contained.initializers.of(ancestor));
            is_started |= started.as_ref().is_none_or(|started| started.may_start(class));
        }
        let is_above = |user: ClassId| program.superclasses(class).any(|it| it == user);
        // Code of a higher superclass can run before the initializers of the lower ones have begun.
        let has_begun_all = |user: ClassId| {
            triggered_initializers(program, class)
                .all(|ancestor| ancestor == class || triggered_initializers(program, user).any(|it| it == ancestor))
        };
        let is_internal = |user: ClassId| is_above(user) && has_begun_all(user);
        // An instance can survive a failed initializer. After that, only the classes that it had initialized still
        // work.
        let is_used_safely = || {
            self.census.incoming(class).iter().all(|it| is_internal(it.user))
                && !self.census.has(class, Marks::STARTED_FREELY)
        };
        refusal::STATIC_INITIALIZER.when(is_started && !is_used_safely())?;
        Ok(is_started)
    }
}
