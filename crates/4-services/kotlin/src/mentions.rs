//! All that metadata may name, for metadata that is to stay whole.
//!
//! Every name is among the annotation's strings. So this needs no understanding of the rest, and works for any version.

use jarpress_kotlin_metadata::strings_of;
use jarpress_names::{Proto, Symbol, Type};
use jarpress_program::{ClassId, Item, Program};
use rustc_hash::FxHashSet;

use crate::described::{annotation_of, base_name, nested_class};

/// The classes of the input that the metadata of `class` may name, and the members of `class` that it may.
pub(crate) fn mentioned(program: &Program, class: ClassId) -> Vec<Item> {
    let strings: Vec<Symbol> = annotation_of(program, class).into_iter().flat_map(strings_of).collect();
    let mut classes = vec![class];
    for &text in &strings {
        let bytes = text.as_bytes();
        let in_descriptor = Proto::from_descriptor(bytes).into_iter().flat_map(Proto::types);
        let types = in_descriptor.chain(Type::from_descriptor(bytes).or_else(|_| Type::from_internal_name(bytes)));
        classes.extend(types.filter_map(|ty| program.input_class(ty.element())));
        classes.extend(nested_class(program, class, text));
    }
    let names: FxHashSet<Symbol> = strings.into_iter().collect();
    let is_mentioned = |&member: &Item| {
        let name = program.name_of(member);
        name == Symbol::INIT || name == "INSTANCE" || names.contains(&base_name(name))
    };
    classes.into_iter().map(Item::from).chain(program[class].members().filter(is_mentioned)).collect()
}
