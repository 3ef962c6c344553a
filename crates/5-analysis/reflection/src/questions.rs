//! What optimizers ask before they change something that reflection could see.

use jarpress_names::MethodRef;
use jarpress_program::{Asks, ClassId, Item, MethodId, Observations, Pin, Program, Seen};

use crate::jdk::Row;

/// What a running program can observe of itself. The answers hold from the first trace on.
#[derive(Clone, Copy, Debug)]
pub struct Observable<'a>(&'a Observations);

impl<'a> Observable<'a> {
    /// The answers for a program.
    pub fn of(program: &'a Program) -> Self {
        Self(&program.pins.observations)
    }

    /// Whether the program may hold the `Class` object of a class, and so tell it from any other.
    pub fn class_object(self, class: ClassId) -> bool {
        self.0.of(class).intersects(Seen::HELD | Seen::FOUND)
    }

    /// Whether it may matter that the instances of a class come to share their class with others.
    pub fn identity(self, class: ClassId) -> bool {
        self.0.of(class).intersects(Seen::IDENTITY | Seen::HELD | Seen::FOUND | Seen::NAME)
    }

    /// Whether `getClass` may be called on a lambda that is an instance of this type, and its result be used.
    pub fn lambda_class(self, supertype: ClassId) -> bool {
        self.0.of(supertype).contains(Seen::IDENTITY)
    }

    /// Whether a scan of the program's own files may find a class, and so would find a new one beside it.
    pub fn neighbours(self, class: ClassId) -> bool {
        let seen = self.0.of(class);
        seen.contains(Seen::FILE) || (self.0.asks.contains(Asks::LISTS_FILES) && seen.contains(Seen::FOUND))
    }

    /// Whether the members of a class may be listed.
    pub fn members(self, class: ClassId) -> bool {
        self.0.of(class).contains(Seen::MEMBERS)
    }

    /// Whether an item's annotations may be read.
    pub fn annotations(self, item: impl Into<Item>) -> bool {
        self.0.of(item).intersects(Seen::ANNOTATIONS | Seen::FILE)
    }

    /// Whether the class file of an item may be read as data, which shows the annotations that the JVM hides.
    pub fn class_file(self, item: impl Into<Item>) -> bool {
        self.0.of(item).contains(Seen::FILE)
    }

    /// Whether the program may hold a method, and look up the names of its parameters in the debug tables of its class file.
    pub fn parameters_in_file(self, program: &Program, method: MethodId) -> bool {
        self.asks(Asks::VARIABLES)
            && self.0.of(method).contains(Seen::FOUND)
            && self.class_file(program[method].holder())
    }

    /// Whether the name of a class may be read, or be looked up.
    pub fn name(self, class: ClassId) -> bool {
        self.0.of(class).contains(Seen::NAME)
    }

    /// Whether the program may get the name of a class as a string.
    pub fn name_as_text(self, class: ClassId) -> bool {
        self.0.of(class).contains(Seen::NAME_AS_TEXT)
    }

    /// Whether a class may be asked for its package, or for a resource by a path relative to it.
    pub fn package(self, class: ClassId) -> bool {
        self.0.of(class).contains(Seen::PACKAGE)
    }

    /// Whether the JDK, a library or a class that is defined at run time may look a class up by its name.
    pub fn lookup_elsewhere(self, class: ClassId) -> bool {
        self.0.of(class).contains(Seen::SOUGHT_ELSEWHERE)
    }

    /// Whether native code may look a class up by its name.
    pub fn native_lookup(self, class: ClassId) -> bool {
        self.0.of(class).contains(Seen::SOUGHT_NATIVELY)
    }

    /// Whether an item's generic signature may be read.
    pub fn signature(self, item: impl Into<Item>) -> bool {
        self.0.of(item).contains(Seen::SIGNATURE)
    }

    /// Whether it may be asked how a class is nested, or what its simple name is.
    pub fn nesting(self, class: ClassId) -> bool {
        self.0.of(class).contains(Seen::NESTING)
    }

    /// Whether a proxy or a class that is defined at run time may be a subtype of a class.
    pub fn extension(self, class: ClassId) -> bool {
        self.0.of(class).contains(Seen::EXTENDED)
    }

    /// Whether the program does any of this at all.
    pub fn asks(self, asks: Asks) -> bool {
        self.0.asks.intersects(asks)
    }

    /// Whether the program uses any of these kinds of reflection, or outside code may.
    pub fn may_ask(self, asks: Asks) -> bool {
        self.asks(asks) || self.0.is_open
    }

    /// Whether all code that runs is the program's or the JDK's.
    pub fn is_closed(self) -> bool {
        !self.0.is_open
    }
}

/// The kinds of reflection that a program uses if it calls this method.
pub fn asked_by(program: &Program, method: MethodRef) -> Asks {
    let actions = program.resolve_method(method).into_iter().flat_map(|method| Row::of(program, method).actions());
    actions.map(|action| action.asks()).collect()
}

/// The pins that an item needs if reflection sees this much of it.
pub fn pin_for(item: Item, seen: Seen) -> Pin {
    let implies = |flags: Seen, pin: Pin| if seen.intersects(flags) { pin } else { Pin::empty() };
    let of_callers = implies(Seen::CALLERS, Pin::NEVER_INLINE | Pin::ASKS_FOR_CALLER);
    let of_any = of_callers | implies(Seen::MODIFIERS, Pin::NO_WIDEN) | implies(Seen::CODE, Pin::KEEP_CODE);
    match item {
        Item::Class(_) => {
            of_any
                | implies(Seen::FOUND | Seen::MEMBERS | Seen::EXTENDED, Pin::NO_OPTIMIZE)
                | implies(Seen::NAME, Pin::NO_RENAME | Pin::NO_REPACKAGE)
                | implies(Seen::PACKAGE, Pin::NO_REPACKAGE)
        }
        _ => {
            of_any
                | implies(Seen::NAME, Pin::NO_RENAME)
                | implies(Seen::FOUND, Pin::KEEP - Pin::NO_SHRINK)
                | implies(Seen::USED, Pin::NO_OPTIMIZE)
        }
    }
}
