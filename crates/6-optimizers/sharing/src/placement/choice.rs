//! Chooses the methods that are worth moving, and which of them share a class.
//!
//! A constant leaves a pool only if all its users do, and costs the new pool its bytes only once. So one method's gain
//! depends on the others. We start with all candidates, share each constant's bytes out among its users, drop the methods
//! that lose, and repeat.

use jarpress_analysis::{Pool, PoolEntries, PoolEntry, PoolSizes};
use jarpress_ir::entity::SecondaryMap;
use jarpress_program::{Balance, Bodies, ClassId, Program};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::candidates::Candidate;

const ROUNDS: usize = 5;
/// The JVM parses and verifies a class as a whole, so a larger one slows down a program that needs little of it.
const MAX_POOL_BYTES: i32 = 40_000;
/// A class file without members, and its zip entry.
const CLASS: i32 = 250;
/// A calling class's share of the entry for the new class.
const HOST_ENTRY: i32 = 4;
/// What a receiver adds to a descriptor.
const RECEIVER: i32 = 4;
const NULL_CHECK: i32 = 5;
/// A further method, its code but for the loads, and the reference in that.
const FORWARDER: i32 = 26 + 4 + 10;
/// Shares are counted in fractions of a byte.
const SCALE: i32 = 64;

/// A candidate, with the constants that it needs where it is and where it would go.
struct Mover {
    candidate: Candidate,
    home: ClassId,
    at_home: Vec<(PoolEntry, i32)>,
    in_host: Vec<(PoolEntry, i32)>,
    /// What its callers and its null check add.
    fixed_cost: i32,
    gain: i32,
}

/// The methods for each new class. Those of one group come from classes of one version.
pub(super) fn groups(program: &Program, bodies: &Bodies, candidates: Vec<Candidate>) -> Vec<Vec<Candidate>> {
    let sizes = PoolSizes { program, expects_renaming: true };
    let mut pools: SecondaryMap<ClassId, Pool> = SecondaryMap::new();
    let all: Vec<Pool> = program.classes().par_iter().balanced().map(|&it| Pool::of(sizes, bodies, it)).collect();
    program.classes().iter().zip(all).for_each(|(&class, pool)| pools[class] = pool);

    let mut movers: Vec<Mover> =
        candidates.into_par_iter().balanced().map(|it| Mover::new(sizes, bodies, &pools, it)).collect();
    // Neighbours in the input tend to be needed together, and to name the same things.
    movers.sort_by_key(|mover| program[mover.home].version);
    for _ in 0..ROUNDS {
        movers.par_chunk_by_mut(|a, b| a.home == b.home).for_each(|same_home| count_savings(same_home, &pools));
        split(program, &mut movers).into_par_iter().for_each(count_costs);
        movers.retain(|mover| mover.gain > 0);
    }
    let groups = split(program, &mut movers).into_iter();
    let groups: Vec<(usize, i32)> = groups.map(|it| (it.len(), it.iter().map(|mover| mover.gain).sum())).collect();
    let mut candidates = movers.into_iter().map(|mover| mover.candidate);
    let groups = groups.into_iter().map(|(length, gain)| (candidates.by_ref().take(length).collect(), gain));
    groups.filter(|&(_, gain)| gain > CLASS * SCALE).map(|(group, _)| group).collect()
}

impl Mover {
    fn new(sizes: PoolSizes<'_>, bodies: &Bodies, pools: &SecondaryMap<ClassId, Pool>, candidate: Candidate) -> Self {
        let method = &sizes.program[candidate.method];
        let mut entries = PoolEntries::default();
        sizes.add_body(bodies.get(candidate.method).expect("a candidate is lifted"), &mut entries);
        let with = |descriptor: PoolEntry| {
            let others = entries.iter().copied().filter(move |&entry| entry != descriptor);
            others.chain([descriptor]).map(|entry| (entry, sizes.of(entry) * SCALE)).collect()
        };
        let (old, new) = (PoolEntry::MethodDescriptor(method.proto()), PoolEntry::MethodDescriptor(candidate.proto));
        let cost_in = |&class: &ClassId| {
            let pool = &pools[class];
            let own_uses = pool.users(PoolEntry::Method(method.reference())) + u32::from(class == method.holder());
            let descriptor = match () {
                () if pool.users(new) > 0 => 0,
                () if candidate.forwards || pool.users(old) > own_uses => sizes.of(new),
                () => RECEIVER,
            };
            HOST_ENTRY + descriptor
        };
        let fixed_cost = candidate.calling_classes.iter().map(cost_in).sum::<i32>()
            + NULL_CHECK * i32::from(candidate.checks_receiver)
            + (FORWARDER + candidate.proto.params().len() as i32) * i32::from(candidate.forwards);
        let (mut at_home, in_host): (Vec<_>, _) = (with(old), with(new));
        at_home.retain(|&(entry, _)| entry != old || !candidate.forwards);
        Self { home: method.holder(), at_home, in_host, fixed_cost: fixed_cost * SCALE, gain: 0, candidate }
    }
}

fn count_users<'a>(entries: impl Iterator<Item = &'a (PoolEntry, i32)>) -> FxHashMap<PoolEntry, i32> {
    let mut users = FxHashMap::default();
    entries.for_each(|&(entry, _)| *users.entry(entry).or_default() += 1);
    users
}

/// Sets each gain to the method's share of what leaves its class's pool.
fn count_savings(same_home: &mut [Mover], pools: &SecondaryMap<ClassId, Pool>) {
    let leaving = count_users(same_home.iter().flat_map(|mover| &mover.at_home));
    for mover in same_home {
        let freed = mover.at_home.iter().filter(|(entry, _)| leaving[entry] as u32 >= pools[mover.home].users(*entry));
        mover.gain = freed.map(|(entry, bytes)| bytes / leaving[entry]).sum::<i32>() - mover.fixed_cost;
    }
}

/// Takes from each gain the method's share of the new pool.
fn count_costs(group: &mut [Mover]) {
    let users = count_users(group.iter().flat_map(|mover| &mover.in_host));
    for mover in group {
        mover.gain -= mover.in_host.iter().map(|(entry, bytes)| bytes / users[entry]).sum::<i32>();
    }
}

/// Cuts the list into the longest runs that fit one class.
fn split<'m>(program: &Program, mut movers: &'m mut [Mover]) -> Vec<&'m mut [Mover]> {
    let mut groups = Vec::new();
    while let Some(first) = movers.first() {
        let (version, mut entries, mut bytes) = (program[first.home].version, PoolEntries::default(), 0);
        let fits = |mover: &&Mover| {
            let has_room = bytes < MAX_POOL_BYTES * SCALE && program[mover.home].version == version;
            // A method that adds no constant still needs a name.
            bytes +=
                SCALE * HOST_ENTRY + mover.in_host.iter().filter(|it| entries.insert(it.0)).map(|it| it.1).sum::<i32>();
            has_room
        };
        let length = movers.iter().take_while(fits).count();
        let (group, rest) = movers.split_at_mut(length);
        groups.push(group);
        movers = rest;
    }
    groups
}
