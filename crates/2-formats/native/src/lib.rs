//! Tells the platform of a native library from its ELF, Mach-O or PE headers.
//!
//! A path proves nothing, and a header often proves little: most ELF files do not say which system they are for. So a
//! [`Binary`] holds what its content settles, and may run on every [`Platform`] that this does not rule out.
//!
//! ```
//! use jarpress_native::{Binary, Platform};
//!
//! // The header of a Mach-O library for 64-bit Arm.
//! let binary = Binary::parse(b"\xcf\xfa\xed\xfe\x0c\0\0\x01\0\0\0\0\x06\0\0\0").unwrap();
//! assert!(binary.is_library() && binary.to_string() == "macos-aarch64");
//! assert!(!binary.may_run_on("linux-aarch64".parse::<Platform>()?));
//! # Ok::<(), jarpress_native::UnknownPlatform>(())
//! ```

mod binary;
mod bytes;
mod elf;
mod mach_o;
mod pe;
mod platform;

pub use binary::Binary;
pub use platform::{Platform, UnknownPlatform};

impl Binary {
    /// `None` for any other file, for one that is damaged, and for code that no JVM's own processor runs, such as a
    /// GPU kernel or a .NET assembly.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        elf::parse(bytes).or_else(|| mach_o::parse(bytes)).or_else(|| pe::parse(bytes))
    }
}
