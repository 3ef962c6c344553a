//! Writes annotations (JVMS 4.7.16).

use jarpress_names::Constant;

use super::Output;
use crate::{Annotation, ElementValue, WriteErrorKind};

pub(super) fn annotation(out: &mut Output, annotation: &Annotation) {
    out.utf8(annotation.ty.descriptor());
    out.list(&annotation.elements, |out, (name, element)| {
        out.symbol(*name);
        value(out, element);
    });
}

pub(super) fn value(out: &mut Output, element: &ElementValue) {
    match *element {
        ElementValue::Constant(_, Constant::String(text)) => {
            out.u8(b's');
            out.symbol(text);
        }
        ElementValue::Constant(ty, constant) => {
            if ty.is_reference() || ty.kind() != constant.ty().kind() {
                out.fail(WriteErrorKind::Malformed("an annotation's constant is not of its element's type"));
            }
            out.bytes(ty.descriptor());
            out.pooled(|pool| pool.constant(constant));
        }
        ElementValue::Enum { ty, name } => {
            out.u8(b'e');
            out.utf8(ty.descriptor());
            out.symbol(name);
        }
        ElementValue::Class(ty) => {
            out.u8(b'c');
            out.utf8(ty.descriptor());
        }
        ElementValue::Annotation(ref nested) => {
            out.u8(b'@');
            annotation(out, nested);
        }
        ElementValue::Array(ref elements) => {
            out.u8(b'[');
            out.list(elements, value);
        }
    }
}
