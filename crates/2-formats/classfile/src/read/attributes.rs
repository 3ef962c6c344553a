//! Reads the attributes of classes, members and record components.

use jarpress_names::Symbol;

use super::annotations::{self, unless_malformed};
use super::{Cursor, Pool, Result, Span, module};
use crate::{
    ClassAttributes, CommonAttributes, EnclosingMethod, FieldAttributes, Flags, InnerClass, MethodAttributes,
    MethodParameter, Module, RecordComponent, UnknownAttribute, Version,
};

/// Which attributes are read.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Detail {
    Everything,
    Linkage,
}

impl Detail {
    fn includes(self, name: &[u8]) -> bool {
        self == Self::Everything
            || name.starts_with(b"Module")
            || matches!(
                name,
                b"Signature"
                    | b"NestHost"
                    | b"NestMembers"
                    | b"PermittedSubclasses"
                    | b"Record"
                    | b"ConstantValue"
                    | b"RuntimeVisibleAnnotations"
                    | b"AnnotationDefault"
            )
    }
}

#[derive(Clone, Copy)]
pub(crate) struct AttributeReader<'a> {
    pub(crate) pool: Pool<'a>,
    pub(crate) version: Version,
    pub(crate) detail: Detail,
}

impl AttributeReader<'_> {
    fn each<'i>(self, input: &mut Cursor<'i>, mut read: impl FnMut(&[u8], Cursor<'i>) -> Result<()>) -> Result<()> {
        for _ in 0..input.u16()? {
            let (name, contents) = (self.pool.utf8(input.u16()?)?, input.section()?);
            if self.detail.includes(name) {
                read(name, contents)?;
            }
        }
        Ok(())
    }

    /// Whether the JVM heeds an attribute that became final in `release`, after two releases as a preview.
    fn knows(self, release: u16) -> bool {
        let is_preview = self.version.minor == u16::MAX;
        self.version >= Version::java(if is_preview { release - 2 } else { release })
    }

    /// Also returns where `BootstrapMethods` is.
    pub(crate) fn class(self, input: &mut Cursor<'_>, flags: Flags) -> Result<(ClassAttributes, Option<Span>)> {
        let pool = self.pool;
        let classes = |mut input: Cursor<'_>| input.list(|input| pool.class(input.u16()?));
        let is_module = flags.contains(Flags::MODULE) && self.version >= Version::java(9);
        let mut class = ClassAttributes::default();
        let mut bootstrap_methods = None;
        self.each(input, |name, mut input| {
            match name {
                b"SourceFile" => class.source_file = Some(pool.symbol(input.u16()?)?),
                b"SourceDebugExtension" => class.source_debug_extension = Some(input.rest().into()),
                b"InnerClasses" => class.inner_classes = input.list(|input| self.inner_class(input))?,
                b"EnclosingMethod" => {
                    let (outer, method) = (pool.class(input.u16()?)?, input.optional(|index| pool.signature(index))?);
                    class.enclosing_method = Some(EnclosingMethod { class: outer, method });
                }
                b"BootstrapMethods" if self.knows(7) => bootstrap_methods = Some(input.span()),
                b"NestHost" if self.knows(11) => class.nest_host = Some(pool.class(input.u16()?)?),
                b"NestMembers" if self.knows(11) => class.nest_members = classes(input)?,
                b"Record" if self.knows(16) => class.record = Some(input.list(|input| self.record_component(input))?),
                b"PermittedSubclasses" if self.knows(17) => class.permitted_subclasses = Some(classes(input)?),
                _ if is_module && module::ATTRIBUTES.contains(&name) => {
                    let module = class.module.get_or_insert_with(|| Box::new(Module::new(Symbol::EMPTY)));
                    module::read(module, name, input, pool)?;
                }
                _ => self.common(&mut class.common, name, input)?,
            }
            Ok(())
        })?;
        Ok((class, bootstrap_methods))
    }

    fn inner_class(self, input: &mut Cursor<'_>) -> Result<InnerClass> {
        Ok(InnerClass {
            inner: self.pool.class(input.u16()?)?,
            outer: input.optional(|index| self.pool.class(index))?,
            simple_name: input.optional(|index| self.pool.symbol(index))?,
            flags: input.flags()?,
        })
    }

    fn record_component(self, input: &mut Cursor<'_>) -> Result<RecordComponent> {
        let (name, ty) = (self.pool.symbol(input.u16()?)?, self.pool.field_type(input.u16()?)?);
        let mut attributes = CommonAttributes::default();
        self.each(input, |name, input| self.common(&mut attributes, name, input))?;
        Ok(RecordComponent { name, ty, attributes })
    }

    pub(crate) fn field(self, input: &mut Cursor<'_>, flags: Flags) -> Result<FieldAttributes> {
        let mut field = FieldAttributes::default();
        self.each(input, |name, mut input| {
            if name != b"ConstantValue" {
                return self.common(&mut field.common, name, input);
            }
            // Only compilers read the value of an instance field.
            let value = input.u16().and_then(|index| self.pool.literal(index));
            field.constant_value = if flags.contains(Flags::STATIC) { Some(value?) } else { value.ok() };
            Ok(())
        })?;
        Ok(field)
    }

    /// Also returns where `Code` is.
    pub(crate) fn method(self, input: &mut Cursor<'_>) -> Result<(MethodAttributes, Option<Span>)> {
        let pool = self.pool;
        let per_parameter = |mut input: Cursor<'_>| input.short_list(|input| annotations::list(input, pool));
        let mut method = MethodAttributes::default();
        let mut body = None;
        self.each(input, |name, mut input| {
            match name {
                b"Code" => body = Some(input.span()),
                b"Exceptions" => method.exceptions = input.list(|input| pool.class(input.u16()?))?,
                b"RuntimeVisibleParameterAnnotations" => method.parameter_annotations.visible = per_parameter(input)?,
                b"RuntimeInvisibleParameterAnnotations" => {
                    method.parameter_annotations.invisible = unless_malformed(per_parameter(input))?;
                }
                b"AnnotationDefault" => {
                    method.annotation_default = Some(Box::new(annotations::value(&mut input, pool, 0)?));
                }
                b"MethodParameters" => {
                    method.parameters = Some(input.short_list(|input| {
                        Ok(MethodParameter { name: input.optional(|index| pool.symbol(index))?, flags: input.flags()? })
                    })?);
                }
                _ => self.common(&mut method.common, name, input)?,
            }
            Ok(())
        })?;
        Ok((method, body))
    }

    fn common(self, common: &mut CommonAttributes, name: &[u8], mut input: Cursor<'_>) -> Result<()> {
        let pool = self.pool;
        let on_types = |mut input: Cursor<'_>| unless_malformed(input.list(|input| annotations::on_type(input, pool)));
        match name {
            b"Signature" => common.signature = Some(pool.symbol(input.u16()?)?),
            b"Deprecated" => common.deprecated = true,
            b"Synthetic" => common.synthetic = true,
            b"RuntimeVisibleAnnotations" => common.annotations.visible = annotations::list(&mut input, pool)?,
            b"RuntimeInvisibleAnnotations" => {
                common.annotations.invisible = unless_malformed(annotations::list(&mut input, pool))?;
            }
            b"RuntimeVisibleTypeAnnotations" => common.type_annotations.visible = on_types(input)?,
            b"RuntimeInvisibleTypeAnnotations" => common.type_annotations.invisible = on_types(input)?,
            _ => common.unknown.push(UnknownAttribute { name: Symbol::from_bytes(name), bytes: input.rest().into() }),
        }
        Ok(())
    }
}
