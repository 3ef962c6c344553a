//! The liveness fixed point: which classes and members can matter to a run of the program, and why.
//!
//! The roots are the program's pins. A virtual call reaches only what it selects on the classes that are instantiated
//! (rapid type analysis, Bacon and Sweeney 1996). What the JVM and the JDK use on their own, and what reflection
//! finds, is live too, and gets pinned so that optimizers need not know the details.
//!
//! The first trace runs the analysis of reflection, and must come before any optimization. Later ones read the CPS of
//! lifted methods, and are cheap enough to run after each round of optimization.
//!
//! ```
//! use jarpress_archive::ClassPath;
//! use jarpress_classfile::ClassFile;
//! use jarpress_names::Type;
//! use jarpress_program::{Bodies, InputClass, Origin, Program};
//! use jarpress_reachability::{pin_entry_point, trace};
//!
//! # let jdk = jarpress_testkit::Jdk::get(17);
//! let source = "class Main { public static void main(String[] args) { new Used(); } } class Used {} class Unused {}";
//! # let files = jdk.compile(&[("Main.java", source)]);
//! let parse = |(_, bytes): (_, &[u8])| InputClass { file: ClassFile::parse(bytes.to_vec()).unwrap(), origin: Origin::default() };
//! let mut program = Program::new(files.classes().map(parse).collect(), ClassPath::open(&[jdk.home().into()])?)?;
//! pin_entry_point(&mut program, Type::class("Main"));
//!
//! let reachability = trace(&mut program, &Bodies::default(), &mut [])?;
//! let class = |name| program.class(Type::class(name)).unwrap();
//! assert!(!reachability.is_live(class("Unused")));
//! assert_eq!(reachability.explain(&program, class("Used"))[0], "Used is named by Main#main(java.lang.String[])");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod entry_points;
mod facts;
mod result;
mod summary;
mod tracer;

pub use entry_points::{ENTRY_POINT, pin_entry_point};
pub use facts::{Fact, Step};
use jarpress_classfile::ReadError;
use jarpress_names::MethodRef;
use jarpress_program::{Bodies, MethodId, Program};
pub use jarpress_reflection::Environment;
pub use result::{Instantiation, MissingClass, Reachability};
pub use summary::Reference;
pub use tracer::Tracer;

/// A live method whose bytecode is malformed.
#[derive(Debug, thiserror::Error)]
#[error("cannot read the code of {method}: {source}")]
#[non_exhaustive]
pub struct TraceError {
    /// The method, as the input names it.
    pub method: MethodRef,
    /// What is wrong with it.
    pub source: ReadError,
}

/// Knowledge of a framework, which takes part in the fixed point.
pub trait Extension: Sync {
    /// Changes what a method that runs counts as referring to. It is called once for each, from any thread. An
    /// extension that holds a reference back must remove the instruction, unless it
    /// [follows](Tracer::follow) the reference later.
    fn revise(&self, _program: &Program, _bodies: &Bodies, _method: MethodId, _references: &mut Vec<Reference>) {}

    /// Called whenever the tracer runs out of work. The trace ends once no extension establishes anything new.
    fn when_idle(&mut self, tracer: &mut Tracer);
}

/// Finds what is live. It changes nothing of the program but its pins: it releases the conditional ones whose
/// conditions hold, and adds those that the platform and reflection call for.
///
/// The first trace of a program that has resources must be [`trace_in`].
pub fn trace(
    program: &mut Program,
    bodies: &Bodies,
    extensions: &mut [&mut dyn Extension],
) -> Result<Reachability, TraceError> {
    trace_in(&Environment::default(), program, bodies, extensions)
}

/// Like [`trace`], for a program whose reflection may find the names in its resources.
pub fn trace_in(
    environment: &Environment,
    program: &mut Program,
    bodies: &Bodies,
    extensions: &mut [&mut dyn Extension],
) -> Result<Reachability, TraceError> {
    let pins = std::mem::take(&mut program.pins);
    let mut tracer = Tracer::new(program, environment, bodies, pins);
    let outcome = tracer.run(extensions);
    let (pins, result) = tracer.finish();
    program.pins = pins;
    outcome.map(|()| result)
}
