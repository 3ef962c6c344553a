//! JVM class files to and from structures, for Java 1.1 to 25.
//!
//! The structures have no constant pool and no byte offsets: they hold interned names, and places in a body are
//! instruction indices. Declarations are read at once, and a body when it is asked for. The writer builds a new pool
//! and picks the shortest encoding of everything. This crate knows no class but the one at hand, so it neither computes
//! frames nor verifies. [`Remap`] and [`generic`] rewrite the references in a class.
//!
//! ```
//! use jarpress_classfile::{ClassFile, Code, Flags, Instruction, MethodInfo, Version};
//! use jarpress_names::{Constant, Kind, Proto, Symbol, Type};
//!
//! let mut code = Code::default();
//! code.max_stack = 1;
//! code.instructions = vec![Instruction::Push(Constant::Int(42)), Instruction::Return(Some(Kind::Int))];
//! let class = ClassFile {
//!     version: Version::java(17),
//!     flags: Flags::PUBLIC | Flags::SUPER,
//!     ty: Type::class("demo/Answer"),
//!     superclass: Some(Type::OBJECT),
//!     interfaces: Vec::new(),
//!     fields: Vec::new(),
//!     methods: vec![MethodInfo {
//!         flags: Flags::PUBLIC | Flags::STATIC,
//!         name: Symbol::new("get"),
//!         proto: Proto::new(&[], Type::INT),
//!         code: Some(code.clone().into()),
//!         attributes: Default::default(),
//!     }],
//!     attributes: Default::default(),
//! };
//!
//! let read = ClassFile::parse(class.write()?)?;
//! let body = read.methods[0].code.as_ref().unwrap();
//! assert_eq!(body.byte_len(), 3); // bipush 42, ireturn
//! assert_eq!(*body.decode()?, code);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Limits
//!
//! Sharing lets a small file stand for a huge structure, so the reader refuses with [`ReadError::OverLimit`]:
//!
//! | What | At most |
//! |---|---|
//! | Nesting of annotation values, and of dynamic constants (a cycle counts as too deep) | 64 levels |
//! | Bootstrap arguments of a class, summed over its call sites and dynamic constants | 2<sup>22</sup> |
//! | Locals in the frames of a method, summed | 2<sup>24</sup> |
//!
//! # What is not written back
//!
//! What the JVM ignores, and only that: unknown attributes that may hold pool indices (see
//! [`UnknownAttribute::is_writable`]), unknown attributes of a `Code` attribute, frames before version 50, nest, record
//! and sealing attributes in versions that predate them, and malformed debug entries, invisible annotations and type
//! annotations.

mod attributes;
mod class;
mod code;
mod error;
mod flags;
pub mod generic;
mod instruction;
mod module;
mod opcode;
mod parse;
mod positions;
mod read;
mod remap;
mod tag;
mod version;
mod visit;
mod write;

pub use attributes::{
    Annotation, ByRetention, ClassAttributes, CommonAttributes, ElementValue, EnclosingMethod, FieldAttributes,
    InnerClass, MethodAttributes, MethodParameter, RecordComponent, TypeAnnotation, UnknownAttribute,
};
pub use class::{ClassFile, FieldInfo, MethodInfo};
pub use code::{
    Code, CodeAnnotation, CodeTarget, ExceptionHandler, Frame, LineNumber, LocalVariable, VerificationType,
};
pub use error::{ReadError, WriteError, WriteErrorKind};
pub use flags::{Flags, Visibility};
pub use instruction::{Instruction, Label, StackOp, SwitchTable};
pub use module::{Module, ModuleHashes, PackageGrant, Provides, Requires};
pub use positions::TypeList;
pub use read::{EncodedCode, MethodCode, RawConstant};
pub use remap::Remap;
pub use version::Version;
pub use visit::Visit;
