//! Classes with only static members, each of which moves to where most of its constant pool already is.

use indexmap::IndexMap;
use jarpress_analysis::{Census, Marks, Pool, PoolSizes, SelfContained, is_sought_by_name, triggered_initializers};
use jarpress_classfile::Flags;
use jarpress_ir::entity::SecondaryMap;
use jarpress_names::{Signature, Symbol};
use jarpress_pass::ProgramContext;
use jarpress_program::{Balance, Bodies, ClassId, Item, Program, Refusal, Subtypes};
use jarpress_rewriting::{MAX_INITIALIZER_SIZE, Merge, Relocation, concatenate_initializers, family, initializer_size};
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::refusal;
use crate::{HorizontalMerger, MAX_POOL_BYTES};

/// How many users of a class, and how many of the latest classes that stayed, are tried as its host.
const MAX_TRIED: usize = 12;

/// What a class can take in.
#[derive(Clone, Copy, PartialEq, Default)]
enum Hospitality {
    #[default]
    None,
    /// Its initialization is observable, so it takes in only classes that no other class uses.
    OwnHelpers,
    /// Likewise, and only classes without initializers, since its supertypes' initializers may run its code before its
    /// own.
    OwnHelpersWithoutInitializers,
    Any,
}

#[derive(Clone, Default)]
struct Host {
    hospitality: Hospitality,
    /// Whether no instance of it can outlive a failure of its initialization.
    is_contained: bool,
    pool: Pool,
    initializer_size: u32,
}

/// Returns the classes that the census must read again.
pub(crate) fn merge(
    pass: HorizontalMerger<'_>,
    program: &mut Program,
    bodies: &mut Bodies,
    census: &Census,
    context: &ProgramContext<'_>,
) -> FxHashSet<ClassId> {
    let reachability = pass.reachability;
    let subtypes = &Subtypes::compute(program);
    let self_contained = SelfContained::new(program, bodies);
    let is_static = |&class: &ClassId| {
        let data = &program[class];
        reachability.instantiation(class).is_empty()
            && subtypes.direct(class).is_empty()
            && !data.flags.intersects(Flags::MODULE | Flags::ANNOTATION)
            && data.fields().all(|it| program[it].is_static())
            && data.methods().all(|it| program[it].is_static())
            && data.fields().len() + data.methods().len() > 0
    };
    let mut guests: Vec<ClassId> = program.classes().iter().copied().filter(is_static).collect();
    let mut hosts = find_hosts(pass, program, bodies, census, &self_contained, &guests);
    let statics = guests.clone();
    guests.retain(|&class| {
        let checked = check(program, census, &self_contained, class);
        checked.inspect_err(|&refusal| refusal::report(refusal, program, class, context.remarks())).is_ok()
    });

    let mut merge = Merge::new(program);
    let mut groups: IndexMap<ClassId, Vec<ClassId>, FxBuildHasher> = IndexMap::default();
    let movable: FxHashSet<ClassId> = guests.iter().copied().collect();
    let mut stayed: Vec<ClassId> = statics.into_iter().filter(|it| !movable.contains(it)).collect();
    stayed.retain(|&it| hosts[it].hospitality == Hospitality::Any);
    for guest in guests {
        if groups.contains_key(&guest) {
            continue;
        }
        let mut candidates: Vec<ClassId> = neighbours(program, census, guest).map(|it| merge.home(it)).collect();
        candidates.extend(stayed.iter().rev().take(MAX_TRIED));
        let (own, version) = (&hosts[guest], program[guest].version);
        let fits = |&class: &ClassId| {
            let host = &hosts[class];
            // An instance can outlive a failed initialization, after which the guest's members would fail too.
            let is_sole_user = || {
                census.incoming(guest).iter().all(|it| [guest, class].contains(&it.user) && !it.is_handle)
                    && (!census.has(guest, Marks::STARTED_FREELY) || host.is_contained)
            };
            class != guest
                && host.pool.bytes() + own.pool.bytes() <= MAX_POOL_BYTES
                && host.initializer_size + own.initializer_size <= MAX_INITIALIZER_SIZE
                && (program[class].version == version || program[class].version.max(version) <= census.baseline())
                && match host.hospitality {
                    Hospitality::None => false,
                    Hospitality::OwnHelpers => is_sole_user(),
                    Hospitality::OwnHelpersWithoutInitializers => own.initializer_size == 0 && is_sole_user(),
                    Hospitality::Any => true,
                }
        };
        candidates.retain(fits);
        candidates.sort_by_cached_key(|&it| std::cmp::Reverse(own.pool.shared_with(&hosts[it].pool)));
        let setting = Relocation { program, reachability, census, subtypes, merge: &merge };
        let chosen = candidates.into_iter().find_map(|host| Some((host, setting.check(guest, host).ok()?)));
        let Some((host, widened)) = chosen.filter(|_| context.consume_fuel(program[guest].original())) else {
            stayed.push(guest);
            continue;
        };
        refusal::report_merge(program, guest, host, "MERGED_STATIC", context.remarks());
        merge.widen(program, &widened);
        merge.add(guest, host);
        let own = std::mem::take(&mut hosts[guest]);
        hosts[host].pool.absorb(&own.pool);
        hosts[host].initializer_size += own.initializer_size;
        if movable.contains(&host)
            && !groups.contains_key(&host)
            && !stayed.iter().rev().take(MAX_TRIED).any(|&it| it == host)
        {
            stayed.push(host);
        }
        groups.entry(host).or_default().push(guest);
    }

    for (&host, guests) in &groups {
        rename_taken(program, subtypes, host, guests, &mut merge);
        concatenate_initializers(program, bodies, &[&guests[..], &[host]].concat());
    }
    merge.apply(program, bodies, subtypes, census)
}

fn check(
    program: &Program,
    census: &Census,
    self_contained: &SelfContained<'_>,
    class: ClassId,
) -> Result<(), Refusal> {
    refusal::check_guest(program, census, class)?;
    // A reference by way of this class to an inherited member would no longer resolve.
    let inherits = census.incoming(class).iter().any(|it| program.holder_of(it.member) != class);
    refusal::TYPE_TEST.when(inherits || census.has(class, Marks::MENTIONED))?;
    refusal::STATIC_INITIALIZER.when(!triggered_initializers(program, class).all(|it| self_contained.contains(it)))
}

/// Some of the classes that use a class, and some that it uses.
fn neighbours<'a>(program: &'a Program, census: &'a Census, class: ClassId) -> impl Iterator<Item = ClassId> {
    let mut users: Vec<ClassId> = census.incoming(class).iter().map(|it| it.user).collect();
    users.dedup();
    let used = census.types(class).iter().copied().filter(|&it| !program[it].is_library());
    users.into_iter().take(MAX_TRIED).chain(used.take(MAX_TRIED))
}

fn find_hosts(
    pass: HorizontalMerger<'_>,
    program: &Program,
    bodies: &Bodies,
    census: &Census,
    self_contained: &SelfContained<'_>,
    statics: &[ClassId],
) -> SecondaryMap<ClassId, Host> {
    let mut classes: Vec<ClassId> =
        statics.iter().flat_map(|&it| neighbours(program, census, it).chain([it])).collect();
    classes.sort_unstable();
    classes.dedup();
    let pool_of = |&class: &ClassId| {
        Pool::with_members(PoolSizes { program, expects_renaming: pass.expects_renaming }, bodies, class)
    };
    let pools: Vec<Pool> = classes.par_iter().balanced().map(pool_of).collect();
    let mut is_loud: FxHashMap<ClassId, bool> = FxHashMap::default();
    let mut hosts = SecondaryMap::new();
    for (class, pool) in classes.into_iter().zip(pools) {
        let size = initializer_size(program, bodies, class);
        let mut loud = triggered_initializers(program, class)
            .filter(|&it| *is_loud.entry(it).or_insert_with(|| !self_contained.contains(it)));
        let is_closed = program[class].is_interface() || refusal::check_host(program, census, class).is_err();
        let hospitality = match (loud.next(), loud.next()) {
            _ if is_closed || size.is_none() => Hospitality::None,
            (None, _) => Hospitality::Any,
            (Some(only), None) if only == class => Hospitality::OwnHelpers,
            _ => Hospitality::OwnHelpersWithoutInitializers,
        };
        let is_contained = !matches!(hospitality, Hospitality::None | Hospitality::Any)
            && self_contained.initializers.is_contained(class);
        hosts[class] = Host { hospitality, is_contained, pool, initializer_size: size.unwrap_or(0) };
    }
    hosts
}

/// Renames the guests' members that would collide with, or hide, others.
fn rename_taken(program: &Program, subtypes: &Subtypes, host: ClassId, guests: &[ClassId], merge: &mut Merge) {
    let relatives = family(program, subtypes, host);
    let mut fields: FxHashSet<Symbol> =
        relatives.iter().flat_map(|&class| program[class].fields()).map(|it| program[it].name()).collect();
    let mut methods: FxHashSet<Signature> =
        relatives.iter().flat_map(|&class| program[class].methods()).map(|it| program[it].signature()).collect();
    for guest in guests.iter().map(|&guest| &program[guest]) {
        let taken_fields = guest.fields().filter(|&it| !fields.insert(program[it].name())).map(Item::from);
        let mut is_taken =
            |it: Signature| it != Signature::CLINIT && (is_sought_by_name(it.name) || !methods.insert(it));
        let taken_methods = guest.methods().filter(|&it| is_taken(program[it].signature())).map(Item::from);
        taken_fields.chain(taken_methods).for_each(|member| merge.rename(program, member));
    }
}
