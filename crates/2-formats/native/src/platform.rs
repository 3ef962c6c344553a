//! The names of systems and processors.

use std::fmt;
use std::str::FromStr;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum System {
    Linux,
    MacOs,
    Windows,
    Android,
    FreeBsd,
    NetBsd,
    OpenBsd,
    DragonFly,
    Solaris,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Processor {
    X86_64,
    Aarch64,
    X86,
    Arm,
    Ppc,
    Ppc64,
    Ppc64Le,
    S390x,
    RiscV64,
    LoongArch64,
    Mips,
    Sparc,
}

/// The first name of each is the one that is shown. The others are those of Java, Docker and Maven's classifiers.
const SYSTEMS: [(System, &[&str]); 9] = [
    (System::Linux, &["linux"]),
    (System::MacOs, &["macos", "osx", "darwin", "mac"]),
    (System::Windows, &["windows", "win"]),
    (System::Android, &["android"]),
    (System::FreeBsd, &["freebsd"]),
    (System::NetBsd, &["netbsd"]),
    (System::OpenBsd, &["openbsd"]),
    (System::DragonFly, &["dragonfly"]),
    (System::Solaris, &["solaris", "sunos", "illumos"]),
];

const PROCESSORS: [(Processor, &[&str]); 12] = [
    (Processor::X86_64, &["x86_64", "x86-64", "amd64", "x64"]),
    (Processor::Aarch64, &["aarch64", "aarch_64", "arm64"]),
    (Processor::X86, &["x86", "x86_32", "i386", "i686", "386"]),
    (Processor::Arm, &["arm", "arm_32", "armv6", "armv7"]),
    (Processor::Ppc, &["ppc", "ppc_32"]),
    (Processor::Ppc64, &["ppc64", "ppc_64"]),
    (Processor::Ppc64Le, &["ppc64le", "ppcle_64"]),
    (Processor::S390x, &["s390x", "s390_64"]),
    (Processor::RiscV64, &["riscv64"]),
    (Processor::LoongArch64, &["loongarch64", "loongarch_64", "loong64"]),
    (Processor::Mips, &["mips", "mips64", "mips64el", "mips64le", "mips_32", "mips_64", "mipsel_32", "mipsel_64"]),
    (Processor::Sparc, &["sparc", "sparcv9", "sparc_32", "sparc_64"]),
];

/// Where a program will run: `SYSTEM-PROCESSOR`, as in `linux-x86_64`. The processor is that of the JVM.
///
/// Linux stands for any C library, unless `-glibc` follows. `-musl` narrows nothing: musl loads many libraries that
/// were linked for glibc, and programs that have no other rely on that.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Platform {
    pub(crate) system: System,
    pub(crate) processor: Processor,
    pub(crate) is_glibc_only: bool,
}

/// A text that names no [`Platform`].
#[derive(Debug, thiserror::Error)]
#[error(
    "expected SYSTEM-PROCESSOR, as in `linux-x86_64`; the systems are {}, and the processors {}",
    first_names(&SYSTEMS),
    first_names(&PROCESSORS)
)]
#[non_exhaustive]
pub struct UnknownPlatform;

fn first_names<T>(table: &[(T, &[&str])]) -> String {
    table.iter().map(|(_, names)| names[0]).collect::<Vec<_>>().join(", ")
}

fn named<T: Copy>(table: &[(T, &[&str])], name: &str) -> Result<T, UnknownPlatform> {
    table.iter().find(|(_, names)| names.contains(&name)).map(|&(it, _)| it).ok_or(UnknownPlatform)
}

fn name_of<T: PartialEq>(table: &[(T, &[&'static str])], wanted: &T) -> &'static str {
    table.iter().find(|(it, _)| it == wanted).map_or("", |(_, names)| names[0])
}

impl FromStr for Platform {
    type Err = UnknownPlatform;

    fn from_str(text: &str) -> Result<Self, UnknownPlatform> {
        let text = text.trim().to_ascii_lowercase();
        let (system, rest) = text.split_once(['-', '/']).ok_or(UnknownPlatform)?;
        let system = named(&SYSTEMS, system)?;
        // Docker adds a variant of the processor, as in `linux/arm/v7`. Headers do not tell those apart.
        let is_variant = |number: &str| number.starts_with(|it: char| it.is_ascii_digit()) && !number.contains('-');
        let rest = rest.rsplit_once("/v").filter(|(_, number)| is_variant(number)).map_or(rest, |(rest, _)| rest);
        let (processor, is_glibc_only) = match rest.rsplit_once('-').filter(|_| system == System::Linux) {
            Some((processor, "glibc" | "gnu")) => (processor, true),
            Some((processor, "musl")) => (processor, false),
            _ => (rest, false),
        };
        Ok(Self { system, processor: named(&PROCESSORS, processor)?, is_glibc_only })
    }
}

impl fmt::Display for System {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(name_of(&SYSTEMS, self))
    }
}

impl fmt::Display for Processor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(name_of(&PROCESSORS, self))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_variant_of_docker_is_its_processor() {
        let parse = |text: &str| text.parse::<Platform>().ok();
        assert_eq!(parse("linux/arm/v7").unwrap(), parse("linux-arm").unwrap());
        assert_eq!(parse("linux/arm64/v8").unwrap(), parse("linux-aarch64").unwrap());
        assert_eq!(parse("linux/arm/vfp"), None);
    }
}
