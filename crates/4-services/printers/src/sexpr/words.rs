//! How names, types and literals are spelled. Each can be written as well as read.

use std::fmt::{self, Display, Formatter, Write, from_fn};

use jarpress_ir::{Literal, ValueType};
use jarpress_names::{Symbol, Type};

const PRIMITIVES: [(&str, Type); 9] = [
    ("int", Type::INT),
    ("long", Type::LONG),
    ("float", Type::FLOAT),
    ("double", Type::DOUBLE),
    ("boolean", Type::BOOLEAN),
    ("byte", Type::BYTE),
    ("char", Type::CHAR),
    ("short", Type::SHORT),
    ("void", Type::VOID),
];

/// The type of the null literal, and that literal.
pub(super) const NULL: &str = "null";
/// The catch type of a handler that takes everything.
pub(crate) const ANY: &str = "any";

/// A name in modified UTF-8: bare where that is unambiguous, and otherwise quoted.
pub(crate) fn name(bytes: &[u8]) -> impl Display {
    from_fn(move |f| {
        let is_plain = |byte: &u8| byte.is_ascii_graphic() && !b"()\"\\".contains(byte);
        let is_keyword = |text: &str| text == NULL || text == ANY || primitive(text).is_some();
        match str::from_utf8(bytes) {
            Ok(text) if bytes.iter().all(is_plain) && !matches!(bytes, [] | [b';', ..]) && !is_keyword(text) => {
                f.write_str(text)
            }
            _ => write_quoted(f, Symbol::from_bytes(bytes)),
        }
    })
}

fn write_quoted(f: &mut Formatter<'_>, text: Symbol) -> fmt::Result {
    f.write_char('"')?;
    for decoded in char::decode_utf16(text.utf16()) {
        match decoded {
            Ok(char @ ('"' | '\\')) => write!(f, "\\{char}"),
            Ok('\n') => f.write_str("\\n"),
            Ok('\t') => f.write_str("\\t"),
            Ok(char) if char == ' ' || char.is_ascii_graphic() || char.is_alphanumeric() => f.write_char(char),
            Ok(char) => write!(f, "\\u{{{:x}}}", u32::from(char)),
            Err(lone) => write!(f, "\\u{{{:x}}}", lone.unpaired_surrogate()),
        }?;
    }
    f.write_char('"')
}

/// The string that the text between two quotes stands for; `None` if it has a bad escape.
pub(super) fn unescape(mut text: &str) -> Option<Symbol> {
    let mut units: Vec<u16> = Vec::new();
    while let Some((plain, rest)) = text.split_once('\\') {
        units.extend(plain.encode_utf16());
        let (escape, rest) = rest.split_at_checked(1)?;
        text = rest;
        match escape {
            "\"" | "\\" => units.extend(escape.encode_utf16()),
            "n" => units.push(u16::from(b'\n')),
            "t" => units.push(u16::from(b'\t')),
            "u" => {
                let (digits, rest) = rest.strip_prefix('{')?.split_once('}')?;
                let code = u32::from_str_radix(digits, 16).ok()?;
                match u16::try_from(code) {
                    Ok(unit) => units.push(unit),
                    Err(_) => units.extend_from_slice(char::from_u32(code)?.encode_utf16(&mut [0; 2])),
                }
                text = rest;
            }
            _ => return None,
        }
    }
    Some(Symbol::from_utf16(units.into_iter().chain(text.encode_utf16())))
}

/// `int`, `java/lang/String` or `[I`.
pub(crate) fn ty(ty: Type) -> impl Display {
    from_fn(move |f| match PRIMITIVES.iter().find(|&&(_, primitive)| primitive == ty) {
        Some((keyword, _)) => f.write_str(keyword),
        None => name(ty.internal_name()).fmt(f),
    })
}

pub(super) fn primitive(word: &str) -> Option<Type> {
    PRIMITIVES.iter().find(|&&(keyword, _)| keyword == word).map(|&(_, ty)| ty)
}

pub(crate) fn value_type(value_type: ValueType) -> impl Display {
    from_fn(move |f| match value_type {
        ValueType::Void => ty(Type::VOID).fmt(f),
        ValueType::Int => ty(Type::INT).fmt(f),
        ValueType::Long => ty(Type::LONG).fmt(f),
        ValueType::Float => ty(Type::FLOAT).fmt(f),
        ValueType::Double => ty(Type::DOUBLE).fmt(f),
        ValueType::Null => f.write_str(NULL),
        ValueType::Ref(class) => ty(class).fmt(f),
        ValueType::Uninit(class) => write!(f, "(Uninit {})", ty(class)),
    })
}

/// `1`, `1L`, `1.5F`, `-infD`, `+NaN:7fc00000F`, `"text"` or `null`. A number starts with a digit or a sign.
pub(crate) fn literal(literal: Literal) -> impl Display {
    from_fn(move |f| match literal {
        Literal::Null => f.write_str(NULL),
        Literal::Int(value) => write!(f, "{value}"),
        Literal::Long(value) => write!(f, "{value}L"),
        Literal::Float(bits) => match f32::from_bits(bits) {
            value if value.is_nan() => write!(f, "+NaN:{bits:x}F"),
            f32::INFINITY => f.write_str("+infF"),
            value => write!(f, "{value:?}F"),
        },
        Literal::Double(bits) => match f64::from_bits(bits) {
            value if value.is_nan() => write!(f, "+NaN:{bits:x}D"),
            f64::INFINITY => f.write_str("+infD"),
            value => write!(f, "{value:?}D"),
        },
        Literal::String(text) => write_quoted(f, text),
    })
}

pub(super) fn is_number(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_digit() || first == '+' || first == '-')
}

pub(super) fn parse_number(word: &str) -> Option<Literal> {
    let (digits, suffix) = word.split_at_checked(word.len().checked_sub(1)?)?;
    Some(match (digits.strip_prefix("+NaN:"), suffix) {
        (Some(bits), "F") => Literal::Float(u32::from_str_radix(bits, 16).ok()?),
        (Some(bits), "D") => Literal::Double(u64::from_str_radix(bits, 16).ok()?),
        (None, "F") => Literal::Float(digits.parse::<f32>().ok()?.to_bits()),
        (None, "D") => Literal::Double(digits.parse::<f64>().ok()?.to_bits()),
        (None, "L") => Literal::Long(digits.parse().ok()?),
        _ => Literal::Int(word.parse().ok()?),
    })
}
