//! The wire format of protocol buffers: a message is a list of numbered fields.

use crate::error::Error;

const VARINT: u64 = 0;
const FIXED_64: u64 = 1;
const DELIMITED: u64 = 2;
const FIXED_32: u64 = 5;

/// The content of a field. Only a schema can tell whether bytes are text, a message or a list of numbers.
#[derive(Clone, PartialEq, Eq, Debug)]
pub(crate) enum Wire {
    Number(u64),
    Bytes(Vec<u8>),
    Fixed32([u8; 4]),
    Fixed64([u8; 8]),
}

impl Wire {
    /// The elements of a repeated field, which may be written one by one or packed into bytes.
    pub(crate) fn numbers(&self) -> Result<Vec<u64>, Error> {
        match self {
            Self::Number(number) => Ok(vec![*number]),
            Self::Bytes(bytes) => {
                let mut rest = &bytes[..];
                std::iter::from_fn(|| (!rest.is_empty()).then(|| read_varint(&mut rest))).collect()
            }
            _ => Err(Error::Malformed),
        }
    }

    pub(crate) fn packed(numbers: impl IntoIterator<Item = u64>) -> Self {
        let mut bytes = Vec::new();
        numbers.into_iter().for_each(|number| write_varint(&mut bytes, number));
        Self::Bytes(bytes)
    }

    pub(crate) fn bytes(&self) -> Result<&[u8], Error> {
        if let Self::Bytes(bytes) = self { Ok(bytes) } else { Err(Error::Malformed) }
    }

    pub(crate) fn text(&self) -> Result<&str, Error> {
        std::str::from_utf8(self.bytes()?).map_err(|_| Error::Malformed)
    }
}

pub(crate) fn read_fields(mut bytes: &[u8]) -> Result<Vec<(u32, Wire)>, Error> {
    let mut fields = Vec::new();
    while !bytes.is_empty() {
        let tag = read_varint(&mut bytes)?;
        let content = match tag & 7 {
            VARINT => Wire::Number(read_varint(&mut bytes)?),
            DELIMITED => Wire::Bytes(read_delimited(&mut bytes)?.to_vec()),
            FIXED_32 => Wire::Fixed32(read_array(&mut bytes)?),
            FIXED_64 => Wire::Fixed64(read_array(&mut bytes)?),
            _ => return Err(Error::Malformed),
        };
        fields.push((u32::try_from(tag >> 3).map_err(|_| Error::Malformed)?, content));
    }
    Ok(fields)
}

/// Takes a length and that many bytes off the front.
pub(crate) fn read_delimited<'a>(bytes: &mut &'a [u8]) -> Result<&'a [u8], Error> {
    let length = usize::try_from(read_varint(bytes)?).map_err(|_| Error::Malformed)?;
    bytes.split_off(..length).ok_or(Error::Malformed)
}

pub(crate) fn read_array<const N: usize>(bytes: &mut &[u8]) -> Result<[u8; N], Error> {
    bytes.split_off(..N).and_then(|front| front.try_into().ok()).ok_or(Error::Malformed)
}

fn read_varint(bytes: &mut &[u8]) -> Result<u64, Error> {
    let mut number = 0;
    for shift in (0..u64::BITS).step_by(7) {
        let [byte] = read_array(bytes)?;
        number |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Ok(number);
        }
    }
    Err(Error::Malformed)
}

pub(crate) fn write_field(out: &mut Vec<u8>, number: u32, content: &Wire) {
    let wire_type = match content {
        Wire::Number(_) => VARINT,
        Wire::Bytes(_) => DELIMITED,
        Wire::Fixed32(_) => FIXED_32,
        Wire::Fixed64(_) => FIXED_64,
    };
    write_varint(out, u64::from(number) << 3 | wire_type);
    match content {
        Wire::Number(number) => write_varint(out, *number),
        Wire::Bytes(bytes) => write_delimited(out, bytes),
        Wire::Fixed32(bytes) => out.extend(bytes),
        Wire::Fixed64(bytes) => out.extend(bytes),
    }
}

pub(crate) fn write_delimited(out: &mut Vec<u8>, bytes: &[u8]) {
    write_varint(out, bytes.len() as u64);
    out.extend(bytes);
}

fn write_varint(out: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}
