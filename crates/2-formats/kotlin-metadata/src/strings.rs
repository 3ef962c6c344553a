//! The string table of one annotation.
//!
//! The strings are in `d2`. A message at the start of `d1` has a record for each of them, which may say that the string
//! stands for a common name, or that it is a descriptor which stands for the name of a class.

use indexmap::IndexSet;
use jarpress_names::Symbol;

use crate::class_name::ClassName;
use crate::error::Error;
use crate::wire::{Wire, read_fields, write_field};

/// The fields of the table's message.
const RECORD: u32 = 1;
const LOCAL_NAMES: u32 = 5;
/// The fields of a record. With a range, it is the record of that many strings in a row.
const RANGE: u32 = 1;
const PREDEFINED_INDEX: u32 = 2;
const OPERATION: u32 = 3;
/// The values of `OPERATION`.
const FROM_INTERNAL_NAME: u64 = 1;
const FROM_DESCRIPTOR: u64 = 2;

/// The names that a record can give by their position, each without the `kotlin/` in front of it.
#[rustfmt::skip]
const PREDEFINED: [&str; 44] = [
    "Any", "Nothing", "Unit", "Throwable", "Number", "Byte", "Double", "Float", "Int", "Long", "Short", "Boolean", "Char",
    "CharSequence", "String", "Comparable", "Enum", "Array", "ByteArray", "DoubleArray", "FloatArray", "IntArray",
    "LongArray", "ShortArray", "BooleanArray", "CharArray", "Cloneable", "Annotation",
    "collections/Iterable", "collections/MutableIterable", "collections/Collection", "collections/MutableCollection",
    "collections/List", "collections/MutableList", "collections/Set", "collections/MutableSet",
    "collections/Map", "collections/MutableMap", "collections/Map.Entry", "collections/MutableMap.MutableEntry",
    "collections/Iterator", "collections/MutableIterator", "collections/ListIterator", "collections/MutableListIterator",
];

/// How a string of `d2` is to be read.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Default)]
struct Record {
    predefined: Option<u64>,
    operation: Option<u64>,
}

impl Record {
    fn apply(self, stored: Symbol) -> Result<Symbol, Error> {
        let text = match self.predefined {
            Some(index) => format!("kotlin/{}", PREDEFINED.get(index as usize).ok_or(Error::Malformed)?).into(),
            None if self.operation.is_none() => return Ok(stored),
            None => stored.text(),
        };
        Ok(Symbol::new(&match self.operation {
            Some(FROM_INTERNAL_NAME) => text.replace('$', "."),
            Some(FROM_DESCRIPTOR) => text.get(1..text.len().max(1) - 1).ok_or(Error::Malformed)?.replace('$', "."),
            _ => text.into_owned(),
        }))
    }
}

/// Each string as it is meant, and whether it is the name of a local class.
pub(crate) fn read_table(message: &[u8], stored: &[Symbol]) -> Result<Vec<ClassName>, Error> {
    let (mut table, mut locals) = (Vec::with_capacity(stored.len()), Vec::new());
    for (number, content) in read_fields(message)? {
        match number {
            RECORD => {
                let (mut record, mut range) = (Record::default(), 1);
                for field in read_fields(content.bytes()?)? {
                    match field {
                        (RANGE, Wire::Number(count)) => range = count as usize,
                        (PREDEFINED_INDEX, Wire::Number(index)) => record.predefined = Some(index),
                        (OPERATION, Wire::Number(operation)) => record.operation = Some(operation),
                        (number, _) => return Err(Error::UnknownField(number)),
                    }
                }
                for &text in stored[table.len()..].iter().take(range) {
                    table.push(ClassName { text: record.apply(text)?, is_local: false });
                }
            }
            LOCAL_NAMES => locals.extend(content.numbers()?),
            _ => return Err(Error::UnknownField(number)),
        }
    }
    for index in locals {
        table.get_mut(index as usize).ok_or(Error::Malformed)?.is_local = true;
    }
    Ok(table)
}

/// A new table, which grows as a message is written.
#[derive(Default)]
pub(crate) struct TableBuilder {
    /// Each string as it is stored, its record, and whether it names a local class.
    entries: IndexSet<(Symbol, Record, bool)>,
}

impl TableBuilder {
    pub(crate) fn text(&mut self, text: Symbol) -> u64 {
        self.entries.insert_full((text, Record::default(), false)).0 as u64
    }

    /// A name is stored as a descriptor where it can be, since the constant pool is likely to have that already.
    pub(crate) fn class(&mut self, name: ClassName) -> u64 {
        let text = name.text.text();
        let predefined = text.strip_prefix("kotlin/").and_then(|rest| PREDEFINED.iter().position(|it| *it == rest));
        let (stored, record) = match predefined {
            Some(index) => (Symbol::EMPTY, Record { predefined: Some(index as u64), operation: None }),
            None if name.is_local || text.contains('$') => (name.text, Record::default()),
            None => {
                let descriptor = Symbol::new(&format!("L{};", text.replace('.', "$")));
                (descriptor, Record { predefined: None, operation: Some(FROM_DESCRIPTOR) })
            }
        };
        self.entries.insert_full((stored, record, name.is_local)).0 as u64
    }

    /// The table's message, and the strings for `d2`.
    pub(crate) fn finish(self) -> (Vec<u8>, Vec<Symbol>) {
        let (entries, mut message) = (Vec::from_iter(self.entries), Vec::new());
        for run in entries.chunk_by(|a, b| a.1 == b.1) {
            let (Record { predefined, operation }, mut record) = (run[0].1, Vec::new());
            let range = (run.len() > 1).then_some(run.len() as u64);
            for (number, value) in [(RANGE, range), (PREDEFINED_INDEX, predefined), (OPERATION, operation)] {
                value.into_iter().for_each(|value| write_field(&mut record, number, &Wire::Number(value)));
            }
            write_field(&mut message, RECORD, &Wire::Bytes(record));
        }
        let locals: Vec<u64> = (0..).zip(&entries).filter(|(_, entry)| entry.2).map(|(index, _)| index).collect();
        if !locals.is_empty() {
            write_field(&mut message, LOCAL_NAMES, &Wire::packed(locals));
        }
        (message, entries.into_iter().map(|(text, ..)| text).collect())
    }
}
