//! Writes a `Code` attribute and the tables in it.

use super::instructions::{self, Offsets};
use super::{Output, annotations, frames};
use crate::code::entry_locals;
use crate::{ClassFile, Code, CodeAnnotation, CodeTarget, Label, LocalVariable, MethodInfo, WriteErrorKind};

pub(super) fn write(out: &mut Output, class: &ClassFile, method: &MethodInfo, code: &Code) {
    out.u16(code.max_stack);
    out.u16(code.max_locals);
    let offsets = match out.section(|out| instructions::write(out, &code.instructions)) {
        Ok(offsets) => offsets,
        Err(error) => return out.fail(error),
    };
    out.list(&code.handlers, |out, handler| {
        if handler.start >= handler.end {
            out.fail(WriteErrorKind::Malformed("an exception handler covers no instruction"));
        }
        for label in [handler.start, handler.end, handler.target] {
            offsets.write(out, label);
        }
        out.optional(handler.catch, Output::class);
    });
    out.attributes(|set| {
        if class.version.has_frames() && !code.frames.is_empty() {
            let on_entry = entry_locals(method.receiver_on_entry(class.ty), method.proto);
            set.add("StackMapTable", |out| frames::write(out, on_entry, &code.frames, &offsets));
        }
        // The JVM rejects a debug entry that starts at the end of the code, though it describes nothing.
        let end = code.instructions.len() as Label;
        set.table("LineNumberTable", code.lines.iter().filter(|line| line.start != end), |out, line| {
            offsets.write(out, line.start);
            out.u16(line.line);
        });
        let variables = code.variables.iter().filter(|variable| variable.start != end);
        let row = |out: &mut Output, (variable, ty): (&LocalVariable, &'static [u8])| {
            offsets.write_range(out, variable.start..variable.end);
            out.symbol(variable.name);
            out.utf8(ty);
            out.u16(variable.slot);
        };
        set.table("LocalVariableTable", variables.clone().map(|it| (it, it.ty.descriptor())), row);
        set.table("LocalVariableTypeTable", variables.filter_map(|it| Some((it, it.signature?.as_bytes()))), row);
        set.type_annotations(&code.type_annotations, |out, annotation| type_annotation(out, annotation, &offsets));
    });
}

fn type_annotation(out: &mut Output, annotation: &CodeAnnotation, offsets: &Offsets) {
    out.u8(annotation.target_type);
    match annotation.target {
        CodeTarget::Variable(ref homes) => out.list(homes, |out, (range, slot)| {
            offsets.write_range(out, range.clone());
            out.u16(*slot);
        }),
        CodeTarget::Catch(row) => out.u16(row),
        CodeTarget::Instruction(at) => offsets.write(out, at),
        CodeTarget::TypeArgument(at, argument) => {
            offsets.write(out, at);
            out.u8(argument);
        }
    }
    out.bytes(&annotation.path);
    annotations::annotation(out, &annotation.annotation);
}
