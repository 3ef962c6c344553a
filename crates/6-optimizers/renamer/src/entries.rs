//! Classes, members and numbered lines as the entries of a mapping.

use jarpress_mapping::{ClassMapping, MemberMapping};
use jarpress_names::{MethodRef, Symbol, Type};
use jarpress_program::{ClassId, Item, MethodId, Program};

use crate::lines::Stack;

/// How R8 names a class that is gone but whose code was inlined. It is listed for its source file.
pub(crate) const REMOVED_CLASS: &str = "R8$$REMOVED$$CLASS$$";

/// The number of the one place in a method that has no line table. It is written as R8 does, as the range of all lines.
pub(crate) const ANY_LINE: u32 = 0;

pub(crate) fn class_entry(program: &Program, class: ClassId, name: String) -> ClassMapping {
    let mut entry = ClassMapping::new(program[class].original().to_string(), name);
    entry.source_file = program[class].attributes.source_file.map(|file| file.to_string());
    entry
}

/// One entry for each frame of each run of numbers that stand for consecutive lines.
pub(crate) fn method_entries(program: &Program, method: MethodId, numbered: Vec<(u32, Stack)>) -> Vec<MemberMapping> {
    let class = program[method].holder();
    let own = entry_for(program, method.into(), Some(class));
    let continues = |(number, stack): &(u32, Stack), (next_number, next): &(u32, Stack)| {
        number + 1 == *next_number
            && stack[0].1 != 0
            && (stack[0].0, stack[0].1 + 1) == next[0]
            && stack[1..] == next[1..]
    };
    let mut entries: Vec<MemberMapping> = Vec::new();
    for run in numbered.chunk_by(continues) {
        let ((first, stack), span) = (&run[0], run.len() as u32 - 1);
        for (depth, &(frame, line)) in stack.iter().enumerate() {
            let mut entry = frame_entry(frame, Some(program[class].original()));
            entry.name.clone_from(&own.name);
            entry.lines = Some(*first..=if *first == ANY_LINE { u16::MAX.into() } else { first + span });
            entry.original_lines = Some(line..=line + if depth == 0 { span } else { 0 });
            if entries.len() == depth && depth + 1 == stack.len() {
                entry.residual_signature.clone_from(&own.residual_signature);
            }
            entries.push(entry);
        }
    }
    if entries.is_empty() { vec![own] } else { entries }
}

fn frame_entry(method: MethodRef, listed_in: Option<Type>) -> MemberMapping {
    let mut entry = MemberMapping::default();
    entry.holder = (Some(method.holder) != listed_in).then(|| method.holder.to_string());
    (entry.original, entry.ty) = (method.name.to_string(), method.proto.result().to_string());
    entry.params = Some(method.proto.params().iter().map(Type::to_string).collect::<Vec<String>>().join(","));
    entry
}

/// A member's entry, without lines. It names the original holder unless that is the class which lists it.
pub(crate) fn entry_for(program: &Program, member: Item, listed_in: Option<ClassId>) -> MemberMapping {
    let listed_in = listed_in.map(|class| program[class].original());
    let original = |ty: Type| match program.input_class(ty.element()) {
        Some(class) => program[class].original().with_dimensions(ty.dimensions()),
        None => ty,
    };
    let mut entry = MemberMapping::default();
    match member {
        Item::Method(method) => {
            let (old, proto) = (program[method].original(), program[method].proto());
            entry = frame_entry(old, listed_in);
            entry.residual_signature = (proto.map_types(original) != old.proto).then(|| proto.to_string());
        }
        Item::Field(field) => {
            let (old, ty) = (program[field].original(), program[field].ty());
            entry.holder = (Some(old.holder) != listed_in).then(|| old.holder.to_string());
            (entry.original, entry.ty) = (old.name.to_string(), old.ty.to_string());
            entry.residual_signature =
                (original(ty) != old.ty).then(|| Symbol::from_bytes(ty.descriptor()).to_string());
        }
        Item::Class(_) => {}
    }
    entry.name = program.name_of(member).to_string();
    entry
}
