//! What the content of a native file says of where it runs.

use std::fmt;

use crate::Platform;
use crate::platform::{Processor, System};

/// A native library or executable. It displays as its platform, as far as that is known.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Binary {
    /// `None` for an ELF file that does not say.
    pub(crate) system: Option<System>,
    /// A universal Mach-O file has several.
    pub(crate) processors: Vec<Processor>,
    pub(crate) needs_musl: bool,
    pub(crate) is_library: bool,
}

impl Binary {
    /// Whether it can only be loaded into a process, and not be started as one.
    pub fn is_library(&self) -> bool {
        self.is_library
    }

    /// Whether a process on `platform` may be able to load it.
    pub fn may_run_on(&self, platform: Platform) -> bool {
        self.fits_system_of(platform) && self.processors.contains(&platform.processor)
    }

    /// For an executable, the platforms of the processes that it may start on `platform`. A system may run the programs
    /// of another processor, as 64-bit Windows does those for x86, and those need their own libraries.
    pub fn processes_on(&self, platform: Platform) -> impl Iterator<Item = Platform> {
        let starts = !self.is_library && self.fits_system_of(platform);
        self.processors.iter().filter(move |_| starts).map(move |&processor| Platform { processor, ..platform })
    }

    fn fits_system_of(&self, platform: Platform) -> bool {
        let uses_elf = !matches!(platform.system, System::MacOs | System::Windows);
        self.system.map_or(uses_elf, |system| system == platform.system) && !(self.needs_musl && platform.is_glibc_only)
    }
}

impl fmt::Display for Binary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let processors = self.processors.iter().map(Processor::to_string).collect::<Vec<_>>().join("+");
        match self.system {
            Some(system) => write!(f, "{system}-{processors}{}", if self.needs_musl { "-musl" } else { "" }),
            None => write!(f, "an ELF system on {processors}"),
        }
    }
}
