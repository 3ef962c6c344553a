//! Writes a class file.
//!
//! The pool comes first in the file, but what it holds is known only at the end. So the rest is written first, with a
//! note of each place that needs a pool index. Then the pool is put in order, and the indices are filled in.

mod annotations;
mod attributes;
mod code;
mod encoding;
mod frames;
mod instructions;
mod order;
mod output;
mod pool;

use std::borrow::Cow;

use self::output::Output;
use self::pool::Pool;
use crate::{ClassFile, Code, MethodCode, WriteError, tag};

impl ClassFile {
    /// The bytes of the class file, which depend on nothing but these structures.
    ///
    /// A `goto` becomes a `goto_w` where it must, but a conditional branch that cannot reach its target is an error,
    /// since its long form needs a new frame. [`Instruction::max_len`](crate::Instruction::max_len) helps to foresee
    /// that. Frames are left out before version 50.
    pub fn write(&self) -> Result<Vec<u8>, WriteError> {
        let bodies = self.decode_bodies()?;
        let mut out = Output::new(Pool::new(bodies.iter().flatten().flat_map(|code| &code.instructions)));
        out.flags(self.flags);
        out.class(self.ty);
        out.optional(self.superclass, Output::class);
        out.classes(&self.interfaces);
        out.list(&self.fields, |out, field| {
            out.flags(field.flags);
            out.symbol(field.name);
            out.utf8(field.ty.descriptor());
            out.attributes(|set| set.of_field(&field.attributes));
        });
        out.count(self.methods.len());
        out.take_error(None)?;
        for (index, (method, body)) in self.methods.iter().zip(&bodies).enumerate() {
            out.flags(method.flags);
            out.symbol(method.name);
            out.utf8(method.proto.descriptor());
            out.attributes(|set| {
                set.optional("Code", body.as_deref(), |out, code| code::write(out, self, method, code));
                set.of_method(&method.attributes);
            });
            out.take_error(Some(index))?;
        }
        out.attributes(|set| set.of_class(&self.attributes));
        out.take_error(None)?;

        let header = [tag::MAGIC, u32::from(self.version.minor) << 16 | u32::from(self.version.major)];
        out.finish(header.map(u32::to_be_bytes).as_flattened()).map_err(|kind| WriteError { method: None, kind })
    }

    fn decode_bodies(&self) -> Result<Vec<Option<Cow<'_, Code>>>, WriteError> {
        let bodies = self.methods.iter().enumerate().map(|(index, method)| {
            let body = method.code.as_ref().map(MethodCode::decode).transpose();
            body.map_err(|error| WriteError { method: Some(index), kind: error.into() })
        });
        bodies.collect()
    }
}
