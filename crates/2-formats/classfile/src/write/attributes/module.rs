//! Writes the attributes of a module descriptor.

use jarpress_names::Symbol;

use super::{AttributeSet, Output};
use crate::tag::pool as tag;
use crate::{Module, PackageGrant};

pub(super) fn write(set: &mut AttributeSet<'_>, module: &Module) {
    set.add("Module", |out| declaration(out, module));
    set.optional("ModulePackages", module.packages.as_ref(), |out, all| out.list(all.iter().copied(), package));
    set.optional("ModuleMainClass", module.main_class, Output::class);
    set.optional("ModuleTarget", module.target, Output::symbol);
    set.optional("ModuleResolution", module.resolution, Output::u16);
    set.optional("ModuleHashes", module.hashes.as_ref(), |out, hashes| {
        out.symbol(hashes.algorithm);
        out.list(&hashes.hashes, |out, (name, hash)| {
            module_name(out, *name);
            out.count(hash.len());
            out.bytes(hash);
        });
    });
}

fn declaration(out: &mut Output, module: &Module) {
    module_name(out, module.name);
    out.flags(module.flags);
    out.optional(module.version, Output::symbol);
    out.list(&module.requires, |out, requires| {
        module_name(out, requires.module);
        out.flags(requires.flags);
        out.optional(requires.version, Output::symbol);
    });
    out.list(&module.exports, grant);
    out.list(&module.opens, grant);
    out.classes(&module.uses);
    out.list(&module.provides, |out, provides| {
        out.class(provides.service);
        out.classes(&provides.with);
    });
}

fn grant(out: &mut Output, grant: &PackageGrant) {
    package(out, grant.package);
    out.flags(grant.flags);
    out.list(grant.to.iter().copied(), module_name);
}

fn module_name(out: &mut Output, name: Symbol) {
    out.pooled(|pool| pool.named(tag::MODULE, name));
}

fn package(out: &mut Output, name: Symbol) {
    out.pooled(|pool| pool.named(tag::PACKAGE, name));
}
