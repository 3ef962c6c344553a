//! Reads, edits and writes the `kotlin.Metadata` annotation and `.kotlin_module` files.
//!
//! A class file cannot say that a function is `internal`, `inline` or `suspend`, or that a getter belongs to a property.
//! So the Kotlin compiler describes each class a second time, in an annotation. Its element `d1` holds a protobuf
//! message, and `d2` holds the strings that the message refers to. The compiler and `kotlin-reflect` go by this
//! description, so a tool that changes a class has to change the description too.
//!
//! ```
//! use jarpress_classfile::ClassFile;
//! use jarpress_kotlin_metadata::{Metadata, annotation_type};
//!
//! # let stdlib = jarpress_testkit::Files::read_jar(&jarpress_testkit::Kotlin::get().jar("kotlin-stdlib"));
//! let mut class = ClassFile::parse(stdlib["kotlin/Pair.class"].clone())?;
//! let annotations = &mut class.attributes.common.annotations.visible;
//! let annotation = annotations.iter_mut().find(|it| it.ty == annotation_type()).unwrap();
//!
//! let mut metadata = Metadata::read(annotation)?;
//! let first = metadata.declarations.iter().find(|it| it.name == "first").unwrap();
//! assert!(first.members.iter().any(|member| member.name == "getFirst"));
//!
//! metadata.declarations.retain(|it| it.name != "copy");
//! metadata.write(annotation);
//! assert!(Metadata::read(annotation)?.declarations.iter().all(|it| it.name != "copy"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Writing builds a new string table, which is safe only if every reference to the old one is known. So reading fails
//! for a version after [`NEWEST_VERSION`], and for a field that this crate does not know. The caller should then leave
//! the annotation as it is; [`strings_of`] still tells which names it may hold.

mod class_name;
mod declaration;
mod elements;
mod error;
mod message;
mod metadata;
mod module;
mod schema;
mod strings;
mod wire;

pub use class_name::ClassName;
pub use declaration::{Declaration, DeclarationKind, JvmMember, Role, Visibility};
pub use elements::{annotation_type, strings_of};
pub use error::{Error, NEWEST_VERSION};
pub use message::Mention;
pub use metadata::{Kind, Metadata};
pub use module::{FileClass, ModuleFile};
