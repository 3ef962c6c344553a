//! What a run writes: the class files, the jars, the listings and the remarks.

mod dates;
pub(crate) mod destinations;
pub(crate) mod jars;
pub(crate) mod listings;
pub(crate) mod lowering;
mod package_versions;
pub(crate) mod relocated;
pub(crate) mod shipping;
pub(crate) mod tool_settings;
pub(crate) mod unread;

use jarpress_diagnostics::Remark;

use crate::Error;
use crate::session::Session;

/// Writes the remarks, if a file is named for them.
pub(crate) fn write_remarks(session: &Session<'_>, remarks: &[Remark]) -> Result<(), Error> {
    let Some(path) = &session.options.remarks_file else { return Ok(()) };
    Ok(session.files().add(path, |out| remarks.iter().try_for_each(|remark| writeln!(out, "{}", remark.to_json())))?)
}
