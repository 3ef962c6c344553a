//! Reads a class file's declarations, and notes where its bodies are.

use std::sync::Arc;

use jarpress_names::Type;

use crate::read::{AttributeReader, Cursor, Detail, Pool, PoolIndex, RawConstant, Result, Source, Span};
use crate::{ClassFile, EncodedCode, FieldInfo, MethodCode, MethodInfo, ReadError, Version, tag};

impl ClassFile {
    /// Reads a class. Its bodies stay encoded and share `bytes`, so errors in them show when they are decoded.
    pub fn parse(bytes: Vec<u8>) -> Result<Self> {
        let mut input = Cursor::new(&bytes);
        let version = read_version(&mut input)?;
        if version.major > Version::LATEST.major {
            return Err(ReadError::TooNew(version));
        }
        let mut index = PoolIndex::read(&mut input)?;
        let reader = AttributeReader { pool: Pool::new(&bytes, &index), version, detail: Detail::Everything };
        let Declarations { mut class, bodies, bootstrap_methods } = read_declarations(input, reader)?;
        index.link_bootstrap_methods(&bytes, bootstrap_methods)?;

        let source = Arc::new(Source { bytes, index, version });
        for (method, body) in class.methods.iter_mut().zip(bodies) {
            let Some(body) = body else { continue };
            let receiver = method.receiver_on_entry(class.ty);
            method.code = Some(MethodCode::Encoded(EncodedCode::new(&source, body, receiver, method.proto)?));
        }
        Ok(class)
    }

    /// The classes and array types that a class file's constants name: all that the JVM may check its access to.
    pub fn named_types(bytes: &[u8]) -> Result<Vec<Type>> {
        let mut input = Cursor::new(bytes);
        read_version(&mut input)?;
        Ok(Pool::new(bytes, &PoolIndex::read(&mut input)?).classes().collect())
    }

    /// Shows the texts and the method references among a class file's constants, of any version, without interning them.
    pub fn scan_constants<'a>(bytes: &'a [u8], mut visit: impl FnMut(RawConstant<'a>)) -> Result<()> {
        let mut input = Cursor::new(bytes);
        read_version(&mut input)?;
        PoolIndex::read(&mut input)?.scan(bytes, &mut visit)
    }

    /// Reads what linking against a library class needs, from a class of any version.
    ///
    /// No method has code. The only attributes read are those for nests, sealing, records and modules, constant
    /// values, generic signatures, visible annotations on declarations, and annotation defaults.
    pub fn parse_declarations(bytes: &[u8]) -> Result<Self> {
        let mut input = Cursor::new(bytes);
        let version = read_version(&mut input)?;
        let index = PoolIndex::read(&mut input)?;
        let reader = AttributeReader { pool: Pool::new(bytes, &index), version, detail: Detail::Linkage };
        Ok(read_declarations(input, reader)?.class)
    }
}

struct Declarations {
    class: ClassFile,
    /// For each method, its `Code` attribute.
    bodies: Vec<Option<Span>>,
    bootstrap_methods: Option<Span>,
}

fn read_version(input: &mut Cursor<'_>) -> Result<Version> {
    if input.u32() != Ok(tag::MAGIC) || u32::try_from(input.remaining()).is_err() {
        return Err(ReadError::NotAClassFile);
    }
    let version = Version { minor: input.u16()?, major: input.u16()? };
    if version.major < 45 { Err(ReadError::NotAClassFile) } else { Ok(version) }
}

fn read_declarations(mut input: Cursor<'_>, reader: AttributeReader<'_>) -> Result<Declarations> {
    let pool = reader.pool;
    let declared_class = |index: u16| -> Result<Type> {
        let ty = pool.class(index)?;
        if ty.is_array() { Err(ReadError::BadConstant { index, expected: "a class or an interface" }) } else { Ok(ty) }
    };
    let flags = input.flags()?;
    let ty = declared_class(input.u16()?)?;
    let superclass = input.optional(declared_class)?;
    let interfaces = input.list(|input| declared_class(input.u16()?))?;
    let fields = input.list(|input| {
        let (flags, name, ty) = (input.flags()?, pool.symbol(input.u16()?)?, pool.field_type(input.u16()?)?);
        Ok(FieldInfo { flags, name, ty, attributes: reader.field(input, flags)? })
    })?;
    let mut bodies = Vec::new();
    let methods = input.list(|input| {
        let (flags, name, proto) = (input.flags()?, pool.symbol(input.u16()?)?, pool.proto(input.u16()?)?);
        let (attributes, body) = reader.method(input)?;
        bodies.push(body);
        Ok(MethodInfo { flags, name, proto, code: None, attributes })
    })?;
    let (attributes, bootstrap_methods) = reader.class(&mut input, flags)?;
    if input.remaining() > 0 {
        return Err(ReadError::Malformed("there are bytes after the end of the class"));
    }
    let class = ClassFile { version: reader.version, flags, ty, superclass, interfaces, fields, methods, attributes };
    Ok(Declarations { class, bodies, bootstrap_methods })
}
