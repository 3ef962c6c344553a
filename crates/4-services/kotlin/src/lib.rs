//! Keeps what Kotlin's compiler and `kotlin-reflect` need of a program, and keeps its metadata true.
//!
//! Kotlin describes each class in a `kotlin.Metadata` annotation. The compiler reads it when it compiles against a
//! library, and it also copies the bytecode of inline functions out of the library. `kotlin-reflect` reads the
//! annotation at run time. Both break if the description and the class disagree.
//!
//! | Step | When |
//! |---|---|
//! | [`KotlinClasses::pin`] | After the rules are matched |
//! | [`is_visible`], [`Members`], [`CompilerNeeds`] | While the API of a library is pinned |
//! | [`KotlinClasses::drop_unwanted`] | Before the first trace |
//! | [`KotlinClasses::select`] | After the first trace, before anything is removed |
//! | [`KotlinClasses::rewrite`] | After renaming |
//!
//! ```
//! use jarpress_kotlin::Members;
//! use jarpress_names::Type;
//! use jarpress_program::{InputClass, Origin, Program};
//!
//! # let stdlib = jarpress_testkit::Files::read_jar(&jarpress_testkit::Kotlin::get().jar("kotlin-stdlib"));
//! let file = jarpress_classfile::ClassFile::parse(stdlib["kotlin/collections/ArrayDeque.class"].clone())?;
//! # let libraries = jarpress_archive::ClassPath::open(&[jarpress_testkit::Jdk::get(17).home().into()])?;
//! let program = Program::new(vec![InputClass { file, origin: Origin::default() }], libraries)?;
//! let class = program.class(Type::class("kotlin/collections/ArrayDeque")).unwrap();
//!
//! // Both methods are public on the JVM, but the second is `internal` in Kotlin.
//! let members = Members::of(&program, class);
//! let method = |name| program[class].methods().find(|&it| program[it].name() == name).unwrap();
//! assert!(members.is_visible(&program, method("addFirst").into()));
//! assert!(!members.is_visible(&program, method("testToArray$kotlin_stdlib").into()));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod classes;
mod decoders;
mod described;
mod inlining;
mod mentions;
mod needs;
mod new_names;
mod rewriting;
mod visibility;

pub use classes::{KotlinClasses, Requests};
pub use needs::CompilerNeeds;
pub use new_names::ModuleFiles;
pub use visibility::{Members, is_visible};
