//! Whole Java programs that put a checksum on everything they do.
//!
//! The declarations come first, and the bodies are then written against them, so every program compiles. Every program
//! ends, too: loops count, and a method or constructor has a level and calls only those of lower levels, unless it
//! spends fuel. Nothing that is printed depends on a class's name or an identity hash.
//!
//! Each program leaves out some [`Feature`]s at random, since most optimizers need something to be absent (Groce and
//! others, "Swarm Testing").

mod classes;
mod declarations;
mod expressions;
mod model;
mod objects;
mod reflection;
mod repetition;
mod statements;

use jarpress_testkit::Random;

use self::model::{Ty, World};

/// Whether a program has a [`World`] of classes, and whether it has [`reflection`], each as often as it is listed. Where
/// a name cannot be followed much is kept, so some programs must do without for the optimizers to be tested.
const MIXES: [(bool, bool); 5] = [(true, false), (true, true), (false, true), (false, true), (false, true)];

/// What a program may or may not do.
#[derive(Clone, Copy)]
enum Feature {
    Nulls,
    TypeTests,
    /// Objects are passed as `Object`, compared and handed to the JDK.
    Escapes,
    StaticEffects,
    InstanceEffects,
    Locks,
    Handlers,
    Lambdas,
    AnonymousClasses,
    Arrays,
    Strings,
    AllNumbers,
    Switches,
    Loops,
    Recursion,
    Enums,
    Interfaces,
    Nesting,
}

#[derive(Clone, Copy)]
struct Features(u64);

impl Features {
    fn has(self, feature: Feature) -> bool {
        self.0 >> feature as u32 & 1 == 1
    }
}

/// A variable, or an expression that is worth repeating.
#[derive(Clone)]
struct Local {
    text: String,
    ty: Ty,
    role: Role,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Final,
    Assignable,
    /// Neither assigned nor captured.
    ReadOnly,
}

/// What the code at some place can use.
#[derive(Clone, Default)]
struct Scope {
    class: usize,
    has_this: bool,
    can_call_super: bool,
    /// Whether this is a constructor or a field's initializer.
    is_initializing: bool,
    level: usize,
    /// `None` where `return` is not allowed.
    result: Option<Ty>,
    locals: Vec<Local>,
    loop_labels: Vec<String>,
    /// How many statements and lambdas are around this place.
    nesting: usize,
}

/// Writes the text of a program whose declarations are settled.
struct Writer<'a> {
    world: &'a World,
    random: Random,
    scope: Scope,
    names: usize,
}

impl Writer<'_> {
    fn has(&self, feature: Feature) -> bool {
        self.world.features.has(feature)
    }

    fn fresh(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    /// Undoes afterwards what `write` does to the scope.
    fn scoped<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.clone();
        let written = write(self);
        self.scope = outer;
        written
    }

    fn choose<T>(&mut self, mut candidates: Vec<T>) -> Option<T> {
        (!candidates.is_empty()).then(|| candidates.swap_remove(self.random.below(candidates.len())))
    }
}

/// The source files and the resources. Each source comes before most of those that it uses.
pub(crate) fn generate(mut random: Random, release: u32) -> Vec<(String, String)> {
    let (has_world, reflects) = *random.pick(&MIXES);
    let world = has_world.then(|| declarations::declare(&mut random, release));
    let (mut files, mut calls) = (Vec::new(), String::new());
    if reflects {
        calls += &reflection::generate(&mut random, world.as_ref(), &mut files);
    } else {
        calls += &repetition::generate(&mut random, &mut files);
    }
    if let Some(world) = &world {
        calls += &write_world(random, world, &mut files);
    }
    let main =
        format!("public class Main {{\npublic static void main(String[] args) throws Throwable {{\n{calls}}}\n}}\n");
    files.insert(0, ("Main.java".to_owned(), indent(&main)));
    files
}

/// Adds the classes to `files`, and returns the statements that run them.
fn write_world(random: Random, world: &World, files: &mut Vec<(String, String)>) -> String {
    let mut writer = Writer { world, random, scope: Scope::default(), names: 0 };
    let mut calls = String::new();
    for (index, class) in world.classes.iter().enumerate().rev().filter(|(_, class)| class.host.is_none()) {
        let text = format!("package {};\nimport t.T;\n{}", class.package, writer.class(index));
        files.push((format!("{}/{}.java", class.package, class.name), indent(&text)));
        if class.kind == model::Kind::Driver {
            calls += &format!("{}.run();\n", world.name(index));
        }
    }
    calls
}

fn indent(text: &str) -> String {
    let mut depth = 0;
    let indented = |line: &str| {
        depth -= usize::from(line.starts_with('}'));
        let indented = format!("{}{line}\n", "    ".repeat(depth));
        depth += usize::from(line.ends_with('{'));
        indented
    };
    text.lines().map(indented).collect()
}
