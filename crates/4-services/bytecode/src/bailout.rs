//! Why a method does not go through the IR.

/// Why a method cannot be lifted or lowered. Such a method keeps the bytecode that it came with.
#[derive(Clone, PartialEq, Eq, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Bailout {
    /// The input cannot be decoded, or breaks a rule that the JVM's verifier enforces.
    #[error("its bytecode is malformed: {0}")]
    Malformed(String),
    /// The input is valid, but does something that the IR has no form for.
    #[error("{0}")]
    Unsupported(&'static str),
    /// A limit of the class file format, or of ours, is exceeded.
    #[error("{0}")]
    TooLarge(&'static str),
    /// Our verifier rejects the lowered code.
    #[error("its lowered code does not verify: {0}")]
    Unverifiable(String),
    /// The lowered code does not fit its class file.
    #[error("its lowered code cannot be written: {0}")]
    Unwritable(String),
    /// The pass of this name has panicked on the method.
    #[error("pass `{0}` failed on it")]
    PassFailed(&'static str),
}

impl Bailout {
    /// The reason code for a remark.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Malformed(_) => "MALFORMED",
            Self::Unsupported(_) => "UNSUPPORTED",
            Self::TooLarge(_) | Self::Unwritable(_) => "TOO_LARGE",
            Self::PassFailed(_) => "PASS_FAILED",
            Self::Unverifiable(_) => "UNVERIFIABLE",
        }
    }

    pub(crate) fn malformed(fault: impl ToString) -> Self {
        Self::Malformed(fault.to_string())
    }
}
