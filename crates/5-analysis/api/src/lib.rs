//! Finds and pins the API of a library: all that other code can compile against.
//!
//! The API starts with the public classes of the library's own code. It takes in their public and protected members,
//! and every class that these lead a compiler to: supertypes, the types in signatures, annotations. Such a class may
//! belong to a dependency, which then *shows* in the API.
//!
//! ```
//! use jarpress_api::{OwnCode, pin_api};
//! use jarpress_names::Type;
//! use jarpress_program::{InputClass, Origin, Program};
//!
//! # let jdk = jarpress_testkit::Jdk::get(17);
//! let files = jdk.compile(&[
//!     ("shop/Cart.java", "package shop; public class Cart { public money.Euro total() { return null; } money.Bank bank; }"),
//!     ("money/Euro.java", "package money; public class Euro {}"),
//!     ("money/Bank.java", "package money; public class Bank {}"),
//! ]);
//! // The package `shop` is input 0, and `money` is input 1.
//! # let parse = |(name, bytes): (String, &[u8])| InputClass {
//! #     file: jarpress_classfile::ClassFile::parse(bytes.to_vec()).unwrap(),
//! #     origin: Origin { input: name.starts_with("money").into(), release: None },
//! # };
//! # let libraries = jarpress_archive::ClassPath::open(&[jdk.home().into()])?;
//! let mut program = Program::new(files.classes().map(parse).collect(), libraries)?;
//! let shown = pin_api(&mut program, &[OwnCode::new(0, None)]);
//!
//! let class = |name| program.class(Type::class(name)).unwrap();
//! assert_eq!(shown.iter().map(|it| it.class).collect::<Vec<_>>(), [class("money/Euro")]);
//! assert!(program.pins.is_kept(class("shop/Cart")) && !program.pins.is_kept(class("money/Bank")));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod closure;
mod modules;
mod own_code;
mod signatures;

pub use closure::{ShownType, pin_api};
pub use modules::{absorb_modules, export_shown_types};
pub use own_code::OwnCode;
