//! The rule language of ProGuard and R8.
//!
//! A [`Configuration`] gathers rule files and holds their options as data. [`Configuration::apply`] matches its rules
//! against a program, and records what they keep and assume in the program's pins.
//!
//! ```
//! use jarpress_names::Type;
//! use jarpress_rules::Configuration;
//!
//! let mut configuration = Configuration::default();
//! configuration.add_text("app.pro", "-dontwarn org.slf4j.**\n-keep class * implements shop.Plugin { <init>(); }")?;
//! assert!(configuration.dont_warn.matches_class(Type::class("org/slf4j/Logger")));
//!
//! let error = configuration.add_text("typo.pro", "-keep klass shop.Cart").unwrap_err();
//! assert!(error.to_string().contains("typo.pro:1:7"));
//! # Ok::<(), jarpress_diagnostics::Diagnostic>(())
//! ```

mod configuration;
mod embedded;
mod filter;
mod literal;
mod matching;
mod native_image;
mod parser;
mod pattern;
mod printing;
mod spec;

pub use configuration::options::{OptionInfo, Support};
pub use configuration::{
    ClassPathEntry, Configuration, Destination, JarGroup, KotlinNullChecks, OptionUse, Peer, Renaming, Repackaging,
    Reports,
};
pub use embedded::embedded_rule_files;
pub use filter::Filter;
pub use literal::literal_name;
pub use matching::RuleMatch;
pub use matching::{Matches, QueryMatch};
pub use native_image::is_native_image_metadata;
pub use parser::decode_text;
pub use spec::Query;
