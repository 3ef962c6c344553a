//! A census of references: which classes refer to each class and to its members, and how.

mod scan;

use jarpress_classfile::Version;
use jarpress_ir::entity::SecondaryMap;
use jarpress_names::{FieldAccess, FieldRef, InvokeKind, MethodRef, Type};
use jarpress_program::{Balance, Bodies, ClassId, Item, MethodId, Pin, Program};
use rayon::prelude::*;

use self::scan::scan;

bitflags::bitflags! {
    /// What the program does with a class, and what the class's own code does.
    #[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
    pub struct Marks: u32 {
        /// It is a type in a descriptor or of a value, and not just the holder in references.
        const MENTIONED = 1 << 0;
        /// An `instanceof` or a handler tests for it.
        const TESTED = 1 << 1;
        /// Something is cast to it.
        const CAST = 1 << 2;
        /// Arrays of it are made.
        const ARRAY_MADE = 1 << 3;
        /// Something may be tested for being an array of it, as by a cast, a store or the literal of the array's class.
        const ARRAY_TESTED = 1 << 4;
        /// Its `Class` object is used, if only to ask whether assertions are on: `-ea` can name a class or a package.
        const LITERAL = 1 << 5;
        /// A field reference that involves it fails to link.
        const FAILING_FIELD = 1 << 6;
        /// A method reference that involves it fails to link.
        const FAILING_METHOD = 1 << 7;
        /// It is in the descriptor of a method that can be neither renamed nor given another parameter if it collides.
        const RIGID_DESCRIPTOR = 1 << 8;
        /// A handle names one of its constructors.
        const CONSTRUCTED_BY_HANDLE = 1 << 9;
        /// The attributes of another class say that it is nested in this one.
        const ENCLOSES = 1 << 10;
        /// Its initialization is triggered by a constructor or an instance method of another class, or by a `new` in a
        /// class other than its superclass.
        const STARTED_FREELY = 1 << 11;

        /// Its code names a class that is missing.
        const USES_MISSING = 1 << 16;
        /// Its code asks which class it is in.
        const KNOWS_ITS_CLASS = 1 << 17;
        /// Its code reflects with the access rights of its class.
        const REFLECTS = 1 << 18;
        /// Its code may be invalid in a class file of a later version.
        const NEEDS_ITS_VERSION = 1 << 19;
        /// It has a static method that is synchronized.
        const LOCKS_ITS_CLASS = 1 << 21;
        /// Its code names a class of a library other than the JDK, which may be optional.
        const USES_LIBRARY = 1 << 22;
    }
}

/// A reference to a member, as an instruction or a handle has it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[allow(missing_docs)]
pub enum Access {
    Field(FieldAccess, FieldRef),
    Call(InvokeKind, MethodRef),
}

impl Access {
    /// The class that the reference names.
    pub fn holder(self) -> Type {
        match self {
            Self::Field(_, field) => field.holder,
            Self::Call(_, method) => method.holder,
        }
    }

    /// Whether it has no receiver.
    pub fn is_static(self) -> bool {
        match self {
            Self::Field(access, _) => access.is_static(),
            Self::Call(kind, _) => !kind.has_receiver(),
        }
    }
}

/// A reference that links.
#[derive(Clone, Copy, Debug)]
pub struct Use {
    /// The class whose code has it.
    pub user: ClassId,
    /// The reference.
    pub access: Access,
    /// What it resolves to or, for a call without dispatch, runs.
    pub member: Item,
    /// The type of the receiver, or else the holder.
    pub receiver: Type,
    /// Whether it is in a method handle.
    pub is_handle: bool,
}

/// What was found in the code and the declarations of one class.
#[derive(Clone, Default)]
struct Findings {
    marks: Vec<(ClassId, Marks)>,
    pins: Vec<(ClassId, (Item, Pin))>,
    types: Vec<ClassId>,
    uses: Vec<Use>,
}

/// What the findings of all classes say of one.
#[derive(Clone, Default)]
struct Entry {
    marks: Marks,
    pin: Option<(Item, Pin)>,
    incoming: Vec<Use>,
}

/// The references between the classes of a program. Frozen methods are not read: all that they name is pinned.
pub struct Census {
    findings: SecondaryMap<ClassId, Findings>,
    entries: SecondaryMap<ClassId, Entry>,
    is_modular: bool,
    baseline: Version,
}

impl Census {
    /// Reads every declaration and every lifted body.
    pub fn take(program: &Program, bodies: &Bodies) -> Self {
        let is_main = |&it: &MethodId| program.pins.is_kept(it) && program[it].name() == "main";
        let oldest = program.methods().filter(is_main).map(|main| program[program[main].holder()].version).min();
        let mut census = Self {
            findings: SecondaryMap::new(),
            entries: SecondaryMap::new(),
            is_modular: program.classes().iter().any(|&class| program[class].attributes.module.is_some()),
            baseline: oldest.into_iter().fold(Version::java(8), Version::max),
        };
        census.update(program, bodies, |_| true);
        census
    }

    /// Reads again the classes that have changed.
    pub fn update(&mut self, program: &Program, bodies: &Bodies, has_changed: impl Fn(ClassId) -> bool) {
        let changed: Vec<ClassId> = program.classes().iter().copied().filter(|&class| has_changed(class)).collect();
        let scanned: Vec<Findings> = changed.par_iter().balanced().map(|&class| scan(program, bodies, class)).collect();
        changed.into_iter().zip(scanned).for_each(|(class, findings)| self.findings[class] = findings);

        let entries = &mut self.entries;
        for entry in entries.values_mut() {
            (entry.marks, entry.pin) = (Marks::empty(), None);
            entry.incoming.clear();
        }
        for findings in program.classes().iter().map(|&class| &self.findings[class]) {
            findings.marks.iter().for_each(|&(marked, marks)| entries[marked].marks |= marks);
            for &(pinned, pin) in &findings.pins {
                // A class's own pin is the best explanation.
                if entries[pinned].pin.is_none() || pin.0 == pinned.into() {
                    entries[pinned].pin = Some(pin);
                }
            }
            for &found in &findings.uses {
                let named = program.input_class(found.access.holder());
                let declaring = Some(program.holder_of(found.member)).filter(|&it| Some(it) != named);
                for owner in named.into_iter().chain(declaring.filter(|&it| !program[it].is_library())) {
                    entries[owner].incoming.push(found);
                }
            }
        }
    }

    /// Whether a class is, names, or is nested in one for which `test` holds.
    pub fn involves(&self, class: ClassId, test: impl Fn(ClassId) -> bool) -> bool {
        self.findings[class].marks.iter().any(|&(other, _)| test(other))
    }

    /// Whether any of `marks` applies to a class.
    pub fn has(&self, class: ClassId, marks: Marks) -> bool {
        self.entries[class].marks.intersects(marks)
    }

    /// The pinned item that needs a class to stay, and its pins: the class, a member of it, or a member that has the
    /// class in its signature.
    pub fn pin(&self, class: ClassId) -> Option<(Item, Pin)> {
        self.entries[class].pin
    }

    /// The classes that a class names, except the public ones of libraries.
    pub fn types(&self, class: ClassId) -> &[ClassId] {
        &self.findings[class].types
    }

    /// The references in a class's code, except those to public members of library classes.
    pub fn outgoing(&self, class: ClassId) -> &[Use] {
        &self.findings[class].uses
    }

    /// The references that name a class as their holder, or reach one of its members. Its own are among them.
    pub fn incoming(&self, class: ClassId) -> &[Use] {
        &self.entries[class].incoming
    }

    /// The class file version that any JVM which runs the program can load.
    pub fn baseline(&self) -> Version {
        self.baseline
    }

    /// Whether the program has a module descriptor, whose packages must not become empty.
    pub fn is_modular(&self) -> bool {
        self.is_modular
    }
}
