//! The ways in which properties, manifests, JSON and XML break a name up. The format of a resource is unknown, so all are
//! undone at once, and the result is searched beside the text itself.

/// `None` if there is nothing to undo, or the file is binary.
pub(crate) fn unescaped(text: &[u8]) -> Option<Vec<u8>> {
    if text.contains(&0) {
        return None;
    }
    let (mut plain, mut rest) = (Vec::with_capacity(text.len()), text);
    while let [byte, after @ ..] = rest {
        let (meant, after) = escape_at(rest).unwrap_or_else(|| {
            plain.push(*byte);
            (None, after)
        });
        meant.into_iter().for_each(|it| plain.extend(it.encode_utf8(&mut [0; 4]).bytes()));
        rest = after;
    }
    (plain.len() < text.len()).then_some(plain)
}

/// What an escape at the start of a text stands for, and the text after it.
fn escape_at(text: &[u8]) -> Option<(Option<char>, &[u8])> {
    let character =
        |digits: &[u8], radix| char::from_u32(u32::from_str_radix(str::from_utf8(digits).ok()?, radix).ok()?);
    Some(match text {
        [b'\\', b'\r' | b'\n', rest @ ..] => (None, rest.trim_ascii_start()),
        [b'\\', b'u', rest @ ..] => (Some(character(rest.get(..4)?, 16)?), &rest[4..]),
        [b'\\', b't' | b'n' | b'r', rest @ ..] => (Some(' '), rest),
        [b'\\', byte @ (b'/' | b'$' | b'.'), rest @ ..] => (Some(char::from(*byte)), rest),
        [b'\r', b'\n', b' ', rest @ ..] | [b'\n', b' ', rest @ ..] if !rest.starts_with(b" ") => (None, rest),
        [b'&', b'#', rest @ ..] => {
            let end = rest.iter().take(8).position(|&byte| byte == b';')?;
            let (digits, radix) = rest[..end].strip_prefix(b"x").map_or((&rest[..end], 10), |digits| (digits, 16));
            (Some(character(digits, radix)?), &rest[end + 1..])
        }
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_put_together_again() {
        for broken in ["a/\\\r\n   B$C", "a/B\\u0024C", "a\\/B$C", "a/B\r\n $C", "a/B&#36;C", "a/B&#x24;C"] {
            assert_eq!(unescaped(broken.as_bytes()).as_deref(), Some(&b"a/B$C"[..]), "{broken}");
        }
        assert_eq!(unescaped(b"a\n  b \\u00 &#; \\"), None);
    }
}
