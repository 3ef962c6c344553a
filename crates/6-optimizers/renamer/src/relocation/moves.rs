//! Which packages are asked to move, and where to.

use jarpress_classfile::{Flags, ReadError};
use jarpress_names::{Symbol, Type};
use jarpress_program::{ClassId, Program};
use rustc_hash::FxHashSet;

/// Why packages cannot be moved.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RelocationError {
    /// The text is not the name of a package that a jar may have.
    #[error("`{0}` is not the name of a package that classes can be moved from or to")]
    BadPackage(String),
    /// One package is given two destinations.
    #[error("`{0}` is moved to two places")]
    TwoDestinations(String),
    /// The new name of a class or a resource is taken.
    #[error("cannot move {old} to {new}, since that name is taken")]
    Clash {
        /// The name in the input.
        old: String,
        /// The name that it was to get.
        new: String,
    },
    /// A method's bytecode is malformed.
    #[error(transparent)]
    BadCode(#[from] ReadError),
}

/// A request to move packages. All names of packages have dots.
#[derive(Clone, Default, Debug)]
pub struct Relocation {
    /// Each package with its new name. The packages below it move along.
    moves: Vec<(String, String)>,
    dependencies: Option<Dependencies>,
    pub(super) held: Vec<(ClassId, &'static str)>,
}

#[derive(Clone, Debug)]
struct Dependencies {
    prefix: String,
    own_inputs: Vec<u32>,
    exempt: FxHashSet<ClassId>,
}

/// Accepts a trailing dot and slashes, as other tools do.
fn checked(package: &str) -> Result<String, RelocationError> {
    let dotted = package.trim().replace('/', ".");
    let name = dotted.strip_suffix('.').unwrap_or(&dotted);
    let is_word = |part: &str| !part.is_empty() && part.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '$'));
    if name.split('.').all(is_word) && name.split('.').next() != Some("java") {
        Ok(name.to_owned())
    } else {
        Err(RelocationError::BadPackage(package.to_owned()))
    }
}

impl Relocation {
    /// Moves the package `from`, and those below it, to `to`. Where several moves apply, the longest `from` wins.
    pub fn add(&mut self, from: &str, to: &str) -> Result<(), RelocationError> {
        let (from, to) = (checked(from)?, checked(to)?);
        if self.moves.iter().any(|(known, other)| *known == from && *other != to) {
            return Err(RelocationError::TwoDestinations(from));
        }
        self.moves.push((from, to));
        Ok(())
    }

    /// Puts `prefix` in front of the package of every class that no other move applies to, unless it comes from one of
    /// `own_inputs` or is `exempt`.
    pub fn add_dependencies(
        &mut self,
        prefix: &str,
        own_inputs: Vec<u32>,
        exempt: impl IntoIterator<Item = ClassId>,
    ) -> Result<(), RelocationError> {
        self.dependencies =
            Some(Dependencies { prefix: checked(prefix)?, own_inputs, exempt: exempt.into_iter().collect() });
        Ok(())
    }

    /// Keeps some classes where they are. Each comes with words that complete "since".
    pub fn hold(&mut self, classes: impl IntoIterator<Item = (ClassId, &'static str)>) {
        self.held.extend(classes);
    }

    /// Whether nothing is asked to move.
    pub fn is_empty(&self) -> bool {
        self.moves.is_empty() && self.dependencies.is_none()
    }

    /// Each `from` that none of these entries of a jar is in or below.
    pub fn idle_moves<'a>(&self, entry_names: impl Iterator<Item = &'a str> + Clone) -> Vec<&str> {
        let is_used = |from: &&str| {
            let folder = format!("{}/", from.replace('.', "/"));
            entry_names.clone().any(|name| split_release(name).1.starts_with(&folder))
        };
        self.moves.iter().map(|(from, _)| from.as_str()).filter(|from| !is_used(from)).collect()
    }

    /// The new name of a package, if it is one of those that were named, or below one.
    pub fn package(&self, package: &str) -> Option<String> {
        let below = |from: &str| package.strip_prefix(from).filter(|rest| rest.is_empty() || rest.starts_with('.'));
        let matching = self.moves.iter().filter_map(|(from, to)| Some((to, below(from)?)));
        matching.min_by_key(|(_, rest)| rest.len()).map(|(to, rest)| format!("{to}{rest}"))
    }

    /// What new names start with, each with what stands there in the old ones.
    pub(super) fn starts(&self) -> impl Iterator<Item = (String, String)> {
        let prefix = self.dependencies.iter().map(|it| (format!("{}.", it.prefix), String::new()));
        self.moves.iter().map(|(from, to)| (format!("{to}."), format!("{from}."))).chain(prefix)
    }

    /// What goes in front of the packages of an input, if that is a dependency.
    pub(super) fn prefix_for(&self, input: u32) -> Option<&str> {
        self.dependencies.as_ref().filter(|it| !it.own_inputs.contains(&input)).map(|it| it.prefix.as_str())
    }

    /// `None` if the class is not asked to move.
    pub(super) fn new_name(&self, program: &Program, class: ClassId) -> Option<Type> {
        let data = Some(&program[class]).filter(|it| !it.flags.contains(Flags::MODULE))?;
        let name = data.ty().to_string();
        let new = match name.rsplit_once('.').and_then(|(package, simple)| Some((self.package(package)?, simple))) {
            Some((package, simple_name)) => format!("{package}.{simple_name}"),
            None if self.dependencies.as_ref()?.exempt.contains(&class) => return None,
            None => format!("{}.{name}", self.prefix_for(data.origin()?.input)?),
        };
        Type::from_binary_name(Symbol::new(&new)).ok().filter(|&new| new != data.ty())
    }
}

/// A path in a jar, as the folder for one Java release, which may be empty, and the path that class loaders are asked for.
pub(super) fn split_release(path: &str) -> (&str, &str) {
    let rest = path.strip_prefix("META-INF/versions/").and_then(|rest| rest.split_once('/')).map_or(path, |it| it.1);
    path.split_at(path.len() - rest.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_match_of_whole_parts_wins() {
        let mut relocation = Relocation::default();
        relocation.add("com.acme", "x").unwrap();
        relocation.add("com/acme/io/", "y.").unwrap();
        let moved = ["com.acme", "com.acme.io.zip", "com.acme.iota", "com.acmex"].map(|it| relocation.package(it));
        assert_eq!(moved.each_ref().map(Option::as_deref), [Some("x"), Some("y.zip"), Some("x.iota"), None]);
    }

    #[test]
    fn what_is_no_package_is_refused() {
        for name in ["", "a..b", "a.*", "java.util"] {
            assert!(Relocation::default().add("a", name).is_err(), "{name}");
        }
    }
}
