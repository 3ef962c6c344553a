//! Finds the JDK modules that a program needs, and links it with them into a folder that runs with no Java installed.
//!
//! [`Uses`] gathers what class files and resources say of the [`Jdk`]. [`Needs`] adds the modules that the JDK itself
//! loads for that, such as charsets and security providers. [`Linker`] has the JDK's own tools build the folder.
//!
//! ```
//! use jarpress_archive::ClassPath;
//! use jarpress_image::{Jdk, Needs, Uses};
//!
//! # let home = jarpress_testkit::Jdk::get(17);
//! let source = "class Main { Object day = new java.sql.Date(0); }";
//! # let files = home.compile(&[("Main.java", source)]);
//! let class_path = ClassPath::open(&[home.home().into()])?;
//! let jdk = Jdk::read(&class_path)?;
//! let mut uses = Uses::new(&jdk);
//! uses.add_class("Main", &files["Main.class"]);
//!
//! let needs = Needs::of(&uses);
//! assert_eq!(needs.why("java.sql").unwrap(), ["Main refers to java.sql.Date"]);
//! assert!(needs.why("java.desktop").is_none());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod error;
mod folder;
mod jdk;
mod launcher;
mod linker;
mod needs;
mod sharing;
mod spring_boot;
mod table;
mod tools;
mod trimming;
mod uses;

pub use error::ImageError;
pub use jdk::Jdk;
pub use linker::{Image, Linker, Settings};
pub use needs::Needs;
pub use uses::Uses;
