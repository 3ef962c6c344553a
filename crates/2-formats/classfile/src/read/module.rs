//! Reads the attributes of a module descriptor.

use super::{Cursor, Pool, Result};
use crate::{Module, ModuleHashes, PackageGrant, Provides, Requires};

/// The attributes that [`read`] understands.
pub(super) const ATTRIBUTES: [&[u8]; 6] =
    [b"Module", b"ModulePackages", b"ModuleMainClass", b"ModuleTarget", b"ModuleResolution", b"ModuleHashes"];

pub(super) fn read(module: &mut Module, name: &[u8], mut input: Cursor<'_>, pool: Pool<'_>) -> Result<()> {
    match name {
        b"ModulePackages" => module.packages = Some(input.list(|input| pool.package(input.u16()?))?),
        b"ModuleMainClass" => module.main_class = Some(pool.class(input.u16()?)?),
        b"ModuleTarget" => module.target = input.optional(|index| pool.symbol(index))?,
        b"ModuleResolution" => module.resolution = Some(input.u16()?),
        b"ModuleHashes" => {
            let algorithm = pool.symbol(input.u16()?)?;
            let hashes = input.list(|input| Ok((pool.module(input.u16()?)?, input.short_bytes()?.into())))?;
            module.hashes = Some(ModuleHashes { algorithm, hashes });
        }
        _ => read_declaration(module, input, pool)?,
    }
    Ok(())
}

fn read_declaration(module: &mut Module, mut input: Cursor<'_>, pool: Pool<'_>) -> Result<()> {
    let version = |input: &mut Cursor<'_>| input.optional(|index| pool.symbol(index));
    let class = |input: &mut Cursor<'_>| pool.class(input.u16()?);
    let module_name = |input: &mut Cursor<'_>| pool.module(input.u16()?);
    let grant = |input: &mut Cursor<'_>| {
        Ok(PackageGrant { package: pool.package(input.u16()?)?, flags: input.flags()?, to: input.list(module_name)? })
    };
    module.name = module_name(&mut input)?;
    module.flags = input.flags()?;
    module.version = version(&mut input)?;
    module.requires = input
        .list(|input| Ok(Requires { module: module_name(input)?, flags: input.flags()?, version: version(input)? }))?;
    module.exports = input.list(grant)?;
    module.opens = input.list(grant)?;
    module.uses = input.list(class)?;
    module.provides = input.list(|input| Ok(Provides { service: class(input)?, with: input.list(class)? }))?;
    Ok(())
}
