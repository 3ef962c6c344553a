//! Every class repeats, in its constant pool, each name and string that it uses. These passes move what is repeated into
//! a few new classes: [`MethodPlacement`] moves methods, [`Outlining`] moves sequences of code, and [`StringSharing`]
//! moves strings.
//!
//! ```
//! use jarpress_diagnostics::Remarks;
//! use jarpress_pass::Runner;
//!
//! let class = |name| format!("class {name} {{ static String text() {{ return \"{}\"; }} }}", "long ".repeat(200));
//! let main = "class Main { public static void main(String[] args) { A.text(); B.text(); } }";
//! let (mut program, mut bodies, _) = jarpress_fixtures::lifted(&[main, &class("A"), &class("B")].concat());
//!
//! let mut pass = jarpress_sharing::StringSharing;
//! Runner::new(&Remarks::default()).run_program_pass(&mut pass, &mut program, &mut bodies).unwrap();
//! assert_eq!(program.fields().count(), 1);
//! ```

pub mod outlining;
pub mod placement;
pub mod strings;

pub use outlining::Outlining;
pub use placement::MethodPlacement;
pub use strings::StringSharing;
