//! What a running program can observe of its own classes and members, through reflection of any kind.
//!
//! ```java
//! Object job = Class.forName(prefix + "Job").getConstructor().newInstance();    // the classes named …Job, and those
//! for (Method method : job.getClass().getMethods())                             // constructors; their methods that
//!     if (method.isAnnotationPresent(Start.class)) method.invoke(job);          // have the annotation, and no others
//! ```
//!
//! The [`Analysis`] is a part of the first trace. It tracks strings, classes, members and objects through methods,
//! fields and collections, and one table says what the JDK's methods do with them. The tracer makes live what
//! reflection may reach, and records that with the pins. From then on, optimizers ask [`Observable`].
//!
//! This is sound because every value is accounted for. A value that is no longer tracked is *lost*, and stands for all
//! that it could be. A lost object is any that has been instantiated. A lost `Class`, `Field` or `Method` (a *mirror*)
//! is any that has *escaped* to untracked code. A lost string is any name that occurs in the program, or an external
//! name of any class that fits the type that the result is cast to.
//!
//! ```
//! use jarpress_names::Type;
//! use jarpress_program::Bodies;
//! use jarpress_reflection::Observable;
//!
//! let source = "class Main { public static void main(String[] args) { count(Cart.class); new Till(); }
//!                            static int count(Class<?> type) { return type.getDeclaredFields().length; } }
//!               class Cart { int items; } class Till { int cash; }";
//! let mut program = jarpress_fixtures::compiled(source);
//! jarpress_reachability::trace(&mut program, &Bodies::default(), &mut [])?;
//!
//! let is_listed = |name| Observable::of(&program).members(program.class(Type::class(name)).unwrap());
//! assert!(is_listed("Cart") && !is_listed("Till"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod analysis;
mod environment;
mod jdk;
mod questions;
mod resources;
mod sort;
mod summary;
mod terms;
mod text;

pub use analysis::{Analysis, Sighting};
pub use environment::Environment;
pub use jdk::{RecordedMethod, recorded_methods};
pub use questions::{Observable, asked_by, pin_for};
pub use resources::ResourceReaders;
pub use summary::{Summarizer, Summary};
