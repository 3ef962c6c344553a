//! Which reflective methods keep the most bytes, and the rule that would save those.

use std::cmp::Reverse;

use jarpress_analysis::code_size;
use jarpress_archive::JarEntry;
use jarpress_names::{MethodRef, Symbol};
use jarpress_program::{Body, ClassId, Item};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::ReflectiveSite;
use crate::traced::Traced;

/// About what a class file spends on its class, and on a member, besides code.
const CLASS_WEIGHT: u64 = 150;
const MEMBER_WEIGHT: u64 = 50;

/// The sites, the costliest first. `written` has an entry for each final class.
pub(crate) fn measure(traced: &Traced<'_>, written: &[JarEntry<'_>]) -> Vec<ReflectiveSite> {
    let program = &traced.program;
    let site_of =
        |item: Item| traced.reachability.reflective_root(item).map(|found| program.pins.observations.site(found));
    let shares = |(&class, entry): (&ClassId, &JarEntry<'_>)| {
        let of_class = site_of(class.into());
        let members = program[class].members().map(|it| (of_class.or_else(|| site_of(it)), it));
        let members: Vec<_> = members.chain([(of_class, class.into())]).collect();
        if members.iter().all(|(site, _)| site.is_none()) {
            return Vec::new();
        }
        let weighed: Vec<_> = members.into_iter().map(|(site, item)| (site, weight(traced, item))).collect();
        let whole: u64 = weighed.iter().map(|&(_, weight)| weight).sum();
        weighed.into_iter().filter_map(|(site, weight)| Some((site?, entry.size() * weight / whole))).collect()
    };
    let mut bytes: FxHashMap<Option<MethodRef>, u64> = FxHashMap::default();
    for (site, share) in program.classes().par_iter().zip(written).flat_map_iter(shares).collect::<Vec<_>>() {
        *bytes.entry(site).or_default() += share;
    }
    let describe = |(site, bytes): (Option<MethodRef>, u64)| ReflectiveSite {
        method: site.map(|method| method.to_string()),
        bytes,
        rule: site.map(rule_for),
    };
    let mut sites: Vec<ReflectiveSite> = bytes.into_iter().map(describe).collect();
    sites.sort_by(|a, b| (Reverse(a.bytes), &a.method, &a.rule).cmp(&(Reverse(b.bytes), &b.method, &b.rule)));
    sites
}

fn weight(traced: &Traced<'_>, item: Item) -> u64 {
    match item {
        Item::Class(_) => CLASS_WEIGHT,
        Item::Field(_) => MEMBER_WEIGHT,
        Item::Method(method) => {
            let code = match traced.bodies.of(&traced.program, method) {
                Body::Absent => 0,
                Body::Bytecode(code) => code.byte_len() as u64,
                Body::Lifted(function) => code_size(function).code.into(),
            };
            // Most of a class file is the constants that its code names.
            MEMBER_WEIGHT + 3 * code
        }
    }
}

/// What a rule cannot spell becomes a wildcard.
fn rule_for(method: MethodRef) -> String {
    let spell = |name: String| name.replace(|char: char| !char.is_alphanumeric() && !"_$.[]".contains(char), "?");
    let params: Vec<String> = method.proto.params().iter().map(|ty| spell(ty.to_string())).collect();
    let member = match method.name {
        Symbol::INIT | Symbol::CLINIT => method.name.to_string(),
        name => format!("{} {}", spell(method.proto.result().to_string()), spell(name.to_string())),
    };
    format!("-trustrules class {} {{ {member}({}); }}", spell(method.holder.to_string()), params.join(", "))
}
