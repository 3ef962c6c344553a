//! A method's code, which is decoded only when it is needed.

use std::borrow::Cow;

use crate::{Code, EncodedCode, Instruction, ReadError};

/// A method's body, which is decoded only when somebody needs it.
#[derive(Clone, Debug)]
pub enum MethodCode {
    /// As it was read. It shares its class's bytes, so it is cheap to clone, and it stays valid in any other class.
    Encoded(EncodedCode),
    /// As structures.
    Decoded(Box<Code>),
}

impl MethodCode {
    /// The body as structures. Every place in it is checked to be an instruction. Entries of the debug tables and type
    /// annotations that make no sense are left out, and so are frames that the JVM would not rely on.
    pub fn decode(&self) -> Result<Cow<'_, Code>, ReadError> {
        match self {
            Self::Encoded(encoded) => encoded.decode().map(Cow::Owned),
            Self::Decoded(code) => Ok(Cow::Borrowed(code)),
        }
    }

    /// Like [`decode`](Self::decode), but faster, since it may leave out all tables other than the handlers.
    pub fn decode_instructions(&self) -> Result<Cow<'_, Code>, ReadError> {
        match self {
            Self::Encoded(encoded) => encoded.decode_instructions().map(Cow::Owned),
            Self::Decoded(code) => Ok(Cow::Borrowed(code)),
        }
    }

    /// The bytes that the instructions take: exact for an encoded body, a close estimate for a decoded one.
    pub fn byte_len(&self) -> usize {
        match self {
            Self::Encoded(encoded) => encoded.byte_len(),
            Self::Decoded(code) => code.instructions.iter().map(Instruction::usual_len).sum(),
        }
    }
}

impl From<Code> for MethodCode {
    fn from(code: Code) -> Self {
        Self::Decoded(Box::new(code))
    }
}
