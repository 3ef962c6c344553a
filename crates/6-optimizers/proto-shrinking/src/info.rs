//! The string of a message-info table: a header, then the number, the type and the presence of each field.

use jarpress_names::Symbol;

const PROTO2: u32 = 1;

const REQUIRED: u32 = 0x100;
const CHECKS_INITIALIZATION: u32 = 0x400;
const CLOSED_ENUM: u32 = 0x800;
const HAS_PRESENCE: u32 = 0x1000;

const MESSAGE: u32 = 9;
const ENUM: u32 = 12;
const GROUP: u32 = 17;
const MESSAGE_LIST: u32 = 27;
const ENUM_LIST: u32 = 30;
const PACKED_ENUM_LIST: u32 = 44;
const GROUP_LIST: u32 = 49;
const MAP: u32 = 50;
/// Added to the type of a member of a oneof.
const ONEOF: u32 = 51;

/// A character from this value on holds 13 bits of a number that continues in the next.
const CONTINUED: u32 = 0xd800;

#[derive(Clone, PartialEq, Eq, Debug)]
pub(crate) struct Info {
    flags: u32,
    pub(crate) oneofs: usize,
    /// How many `int` fields hold has-bits.
    pub(crate) words: usize,
    pub(crate) fields: Vec<FieldInfo>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct FieldInfo {
    number: u32,
    /// The type in the low byte, and flags. Those that we do not know are carried along.
    type_word: u32,
    pub(crate) presence: Presence,
}

/// How a message knows that a field is set.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Presence {
    Implicit,
    Bit { word: usize, bit: u32 },
    Oneof(usize),
}

/// Where the runtime finds the class of the messages that a field holds.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Payload {
    None,
    DeclaredType,
    ClassLiteral,
}

impl FieldInfo {
    fn type_id(self) -> u32 {
        self.type_word & 0xff
    }

    /// Whether parsing does more with the field than to store it, even if the program never looks.
    pub(crate) fn is_required_or_map(self) -> bool {
        self.type_word & REQUIRED != 0 || self.type_id() == MAP
    }

    pub(crate) fn payload(self) -> Payload {
        match self.type_id() {
            MESSAGE | GROUP => Payload::DeclaredType,
            MESSAGE_LIST | GROUP_LIST => Payload::ClassLiteral,
            id if id == ONEOF + MESSAGE || id == ONEOF + GROUP => Payload::ClassLiteral,
            _ => Payload::None,
        }
    }
}

impl Info {
    /// `None` unless encoding the result gives `text` again.
    pub(crate) fn decode(text: Symbol) -> Option<Self> {
        let mut units = text.utf16();
        let mut next = || read_number(&mut units);
        let (flags, count) = (next()?, next()?);
        let mut info = Self { flags, oneofs: 0, words: 0, fields: Vec::new() };
        if count > 0 {
            (info.oneofs, info.words) = (next()? as usize, next()? as usize);
            // The rest of the header follows from the fields.
            (0..6).try_for_each(|_| next().map(drop))?;
        }
        for _ in 0..count {
            let (number, type_word) = (next()?, next()?);
            let presence = match type_word & 0xff {
                id if id > ONEOF + GROUP => return None,
                ONEOF.. => Presence::Oneof(next().map(|index| index as usize).filter(|&index| index < info.oneofs)?),
                ..=GROUP if type_word & HAS_PRESENCE != 0 || flags & PROTO2 != 0 => {
                    let index = next().filter(|index| (index / 32) < info.words as u32)?;
                    Presence::Bit { word: index as usize / 32, bit: index % 32 }
                }
                _ => Presence::Implicit,
            };
            info.fields.push(FieldInfo { number, type_word, presence });
        }
        (info.fields.is_sorted_by(|a, b| a.number < b.number) && info.encode() == text).then_some(info)
    }

    pub(crate) fn encode(&self) -> Symbol {
        let count = |test: fn(&FieldInfo) -> bool| self.fields.iter().filter(|field| test(field)).count() as u32;
        let mut numbers = vec![self.flags, self.fields.len() as u32];
        if let (Some(first), Some(last)) = (self.fields.first(), self.fields.last()) {
            numbers.extend([self.oneofs as u32, self.words as u32, first.number, last.number]);
            numbers.extend([
                self.fields.len() as u32,
                count(|field| field.type_id() == MAP),
                count(|field| (GROUP + 1..MAP).contains(&field.type_id())),
                count(|field| field.type_word & CHECKS_INITIALIZATION != 0),
            ]);
        }
        for field in &self.fields {
            numbers.extend([field.number, field.type_word]);
            numbers.extend(match field.presence {
                Presence::Implicit => None,
                Presence::Bit { word, bit } => Some(word as u32 * 32 + bit),
                Presence::Oneof(index) => Some(index as u32),
            });
        }
        let mut units = Vec::new();
        numbers.into_iter().for_each(|number| write_number(number, &mut units));
        Symbol::from_utf16(units)
    }

    /// How many objects belong to a field besides its name: a class, a map's default entry, an enum's verifier.
    pub(crate) fn extras(&self, field: FieldInfo) -> usize {
        let is_closed = field.type_word & CLOSED_ENUM != 0;
        match field.type_id() {
            MAP => 1 + usize::from(is_closed),
            id if [ENUM, ENUM_LIST, PACKED_ENUM_LIST, ONEOF + ENUM].contains(&id) => {
                usize::from(is_closed || self.flags & PROTO2 != 0)
            }
            _ => usize::from(field.payload() == Payload::ClassLiteral),
        }
    }

    /// Drops fields, and then the oneofs and the words that none uses. Returns which of those two stay.
    pub(crate) fn retain(&mut self, keep: &[bool]) -> [Vec<bool>; 2] {
        let mut keep = keep.iter();
        self.fields.retain(|_| keep.next() == Some(&true));
        let (mut oneofs, mut words) = (vec![false; self.oneofs], vec![false; self.words]);
        for field in &self.fields {
            match field.presence {
                Presence::Implicit => {}
                Presence::Bit { word, .. } => words[word] = true,
                Presence::Oneof(index) => oneofs[index] = true,
            }
        }
        let kept = |flags: &[bool]| flags.iter().filter(|&&stays| stays).count();
        for field in &mut self.fields {
            match &mut field.presence {
                Presence::Implicit => {}
                Presence::Bit { word, .. } => *word = kept(&words[..*word]),
                Presence::Oneof(index) => *index = kept(&oneofs[..*index]),
            }
        }
        (self.oneofs, self.words) = (kept(&oneofs), kept(&words));
        [oneofs, words]
    }
}

fn read_number(units: &mut impl Iterator<Item = u16>) -> Option<u32> {
    let mut number = 0;
    for shift in [0, 13, 26] {
        match u32::from(units.next()?) {
            unit @ ..CONTINUED => return Some(number | unit << shift),
            unit => number |= (unit & 0x1fff) << shift,
        }
    }
    None
}

fn write_number(mut number: u32, units: &mut Vec<u16>) {
    while number >= CONTINUED {
        units.push(0xe000 | (number & 0x1fff) as u16);
        number >>= 13;
    }
    units.push(number as u16);
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A required `int32`, a string in the second oneof, and the highest field number with a bit in the second word.
    const TABLE: [u16; 23] = [
        1, 3, 2, 2, 1, 0xffff, 0xffff, 7, 3, 0, 0, 1, /* fields: */ 1, 0x1504, 0, 6, 0x103b, 1, 0xffff, 0xffff, 7,
        0x1002, 33,
    ];

    #[test]
    fn dropping_a_field_renumbers_oneofs_and_words() {
        let mut info = Info::decode(Symbol::from_utf16(TABLE)).unwrap();
        assert_eq!(info.fields[2].number, (1 << 29) - 1);
        assert_eq!(info.retain(&[false, true, true]), [[false, true], [false, true]]);
        let expected = [1, 2, 1, 1, 6, 0xffff, 0xffff, 7, 2, 0, 0, 0, 6, 0x103b, 0, 0xffff, 0xffff, 7, 0x1002, 1];
        assert_eq!(info.encode(), Symbol::from_utf16(expected));
        info.retain(&[false, false]);
        assert_eq!(info.encode(), Symbol::from_utf16([1, 0]));
    }

    #[test]
    fn a_table_that_is_not_exact_does_not_decode() {
        for length in 0..TABLE.len() {
            assert_eq!(Info::decode(Symbol::from_utf16(TABLE[..length].iter().copied())), None);
        }
        assert_eq!(Info::decode(Symbol::from_utf16(TABLE.into_iter().chain([0]))), None);
        // A wrong count of maps, an unknown type, and a oneof and a word that do not exist.
        for (index, unit) in [(9, 1), (16, 0x1050), (17, 2), (22, 64)] {
            let mut table = TABLE;
            table[index] = unit;
            assert_eq!(Info::decode(Symbol::from_utf16(table)), None);
        }
    }
}
