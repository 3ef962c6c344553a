//! A program to test with, as text.

use jarpress_testkit::Random;

use crate::{bytecode, java};

/// One seed in so many gives bytecode that javac never writes.
const BYTECODE_PERIOD: u64 = 4;
/// Java 8 has neither nests nor concatenation by `invokedynamic`, 11 has both, and 17 adds records.
const RELEASES: [u32; 3] = [8, 11, 17];

/// A program that starts at `Main.main`.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Sample {
    /// The Java release that it is compiled for.
    pub release: u32,
    /// Pairs of a path and a text: Java source, assembly that replaces the class of its name, or a resource.
    pub files: Vec<(String, String)>,
}

impl Sample {
    /// The same seed gives the same program on every machine.
    pub fn generate(seed: u64) -> Self {
        let mut random = Random::new(seed);
        let release = *random.pick(&RELEASES);
        let mut files = if seed.is_multiple_of(BYTECODE_PERIOD) {
            bytecode::generate(random)
        } else {
            java::generate(random, release)
        };
        files.push(("t/T.java".to_owned(), include_str!("T.java").to_owned()));
        Self { release, files }
    }

    /// The text of a `.case` file, with these lines in its header.
    pub fn to_case(&self, header: &str) -> String {
        let files: String = self.files.iter().map(|(path, text)| format!("--- {path}\n{text}")).collect();
        format!("{header}javac: --release {} -g\n{files}", self.release)
    }
}
