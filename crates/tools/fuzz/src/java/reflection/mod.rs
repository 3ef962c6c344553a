//! Code that finds classes and members by reflection, and puts what they do into the checksum.
//!
//! A program has a few episodes. Each has a [`Family`] of classes of its own, so that what an analysis keeps for one
//! does not hide what it misses in another. An episode needs a name, a class or a member, and the [`Scribe`] writes the
//! statements that get it there by some detour.
//!
//! All of it is within what jarpress promises with no rules. A name never goes into the checksum, so renaming is free
//! to change one that the program does not find anything by.

mod classes;
mod detours;
mod episodes;
mod family;
mod names;

use jarpress_testkit::Random;

use self::family::Family;
use super::indent;
use super::model::World;

const MAX_EPISODES: usize = 4;
const IMPORTS: &str = "import java.lang.annotation.*;\nimport java.lang.reflect.*;\nimport java.util.*;\nimport java.util.function.*;\nimport t.T;\n";

/// Writes one episode: the body of the method `run` of a class, and what that needs. Its methods return the name of a
/// variable that is never assigned again, or another expression without effects.
struct Scribe<'a> {
    random: &'a mut Random,
    family: &'a Family,
    world: Option<&'a World>,
    /// The simple name of the class that is written.
    class: String,
    statements: String,
    members: String,
    resources: Vec<(String, String)>,
    names: usize,
}

impl Scribe<'_> {
    fn fresh(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn line(&mut self, statement: impl AsRef<str>) {
        self.statements.extend([statement.as_ref(), "\n"]);
    }

    fn member(&mut self, declaration: impl AsRef<str>) {
        self.members.extend([declaration.as_ref(), "\n"]);
    }

    fn bind(&mut self, ty: &str, expression: impl AsRef<str>) -> String {
        let name = self.fresh("v");
        self.line(format!("{ty} {name} = {};", expression.as_ref()));
        name
    }

    fn see(&mut self, expression: impl AsRef<str>) {
        self.line(format!("T.see({});", expression.as_ref()));
    }

    fn number(&mut self) -> usize {
        2 + self.random.below(90)
    }

    fn loader(&self) -> String {
        format!("{}.class.getClassLoader()", self.class)
    }
}

/// Adds the sources and resources of some episodes to `files`, and returns the statements that run them.
pub(super) fn generate(random: &mut Random, world: Option<&World>, files: &mut Vec<(String, String)>) -> String {
    let mut calls = String::new();
    for number in 0..=random.below(MAX_EPISODES) {
        let family = Family::declare(random, number);
        let (statements, members, resources) = Default::default();
        let class = format!("Episode{number}");
        let mut scribe = Scribe { random, family: &family, world, class, statements, members, resources, names: 0 };
        scribe.episode();
        let Scribe { class, statements, members, resources, .. } = scribe;
        let run = format!("public static void run() throws Throwable {{\n{statements}T.print();\n}}\n");
        calls += &format!("{}.{class}.run();\n", family.package);
        let episode = (class.clone(), format!("public class {class} {{\n{members}{run}}}\n"));
        for (name, text) in [episode].into_iter().chain(family.sources(random)) {
            let package = family.package;
            files.push((format!("{package}/{name}.java"), indent(&format!("package {package};\n{IMPORTS}{text}"))));
        }
        files.extend(resources);
    }
    calls
}

fn capitalized(word: &str) -> String {
    word[..1].to_uppercase() + &word[1..]
}
