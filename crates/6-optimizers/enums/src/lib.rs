//! Two passes that make enums smaller: [`SwitchMaps`] and [`EnumUnboxing`].
//!
//! ```
//! use jarpress_diagnostics::Remarks;
//! use jarpress_enums::SwitchMaps;
//! use jarpress_pass::Runner;
//!
//! let (mut program, mut bodies, reachability) = jarpress_fixtures::lifted(
//!     "enum Day { MON, TUE }
//!      class Main { public static void main(String[] args) { switch (Day.valueOf(args[0])) { case TUE: System.exit(1); } } }",
//! );
//! let analyses = jarpress_analysis::Analyses::new(&reachability);
//! let remarks = Remarks::recording();
//! Runner::new(&remarks).run_program_pass(&mut SwitchMaps::new(&analyses), &mut program, &mut bodies).unwrap();
//! assert_eq!(remarks.take()[0].subject, "Main$1#$SwitchMap$Day");
//! ```

mod constants;
mod switch_maps;
mod unboxing;

pub use switch_maps::SwitchMaps;
pub use unboxing::EnumUnboxing;
