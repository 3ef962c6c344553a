//! Modified UTF-8 (JVMS 4.4.7): each UTF-16 unit is encoded by itself, and NUL takes two bytes.

use std::borrow::Cow;

pub(crate) fn encode(text: &str) -> Cow<'_, [u8]> {
    if text.bytes().all(|byte| byte != 0 && byte < 0xf0) {
        return Cow::Borrowed(text.as_bytes());
    }
    Cow::Owned(encode_units(text.encode_utf16()))
}

pub(crate) fn encode_units(units: impl IntoIterator<Item = u16>) -> Vec<u8> {
    let continuation = |bits: u16| 0x80 | (bits & 0x3f) as u8;
    let mut bytes = Vec::new();
    for unit in units {
        match unit {
            0x01..=0x7f => bytes.push(unit as u8),
            0 | 0x80..=0x7ff => bytes.extend([0xc0 | (unit >> 6) as u8, continuation(unit)]),
            _ => bytes.extend([0xe0 | (unit >> 12) as u8, continuation(unit >> 6), continuation(unit)]),
        }
    }
    bytes
}

/// A malformed sequence reads as U+FFFD.
pub(crate) fn units(mut bytes: &[u8]) -> impl Iterator<Item = u16> {
    let bits = |byte: u8| u16::from(byte & 0x3f);
    std::iter::from_fn(move || {
        let (unit, length) = match *bytes {
            [] => return None,
            [a @ 0..=0x7f, ..] => (u16::from(a), 1),
            [a @ 0xc0..=0xdf, b @ 0x80..=0xbf, ..] => (bits(a) << 6 | bits(b), 2),
            [a @ 0xe0..=0xef, b @ 0x80..=0xbf, c @ 0x80..=0xbf, ..] => (bits(a) << 12 | bits(b) << 6 | bits(c), 3),
            _ => (0xfffd, 1),
        };
        bytes = &bytes[length..];
        Some(unit)
    })
}

/// A lone surrogate reads as U+FFFD.
pub(crate) fn decode_lossy(bytes: &[u8]) -> Cow<'_, str> {
    match std::str::from_utf8(bytes) {
        Ok(text) => Cow::Borrowed(text),
        Err(_) => Cow::Owned(String::from_utf16_lossy(&units(bytes).collect::<Vec<u16>>())),
    }
}
