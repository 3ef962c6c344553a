//! What the running program can observe of each item. The crate `jarpress-reflection` finds it out and answers questions
//! about it; it is stored here, with the pins, so that it lasts as long as the program.

use jarpress_names::{MethodRef, Symbol};
use rustc_hash::FxHashMap;

use crate::Item;

bitflags::bitflags! {
    /// What reflection may see of one item, or do with it.
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
    pub struct Seen: u32 {
        /// Reflection finds the item although no instruction names it. A member is found only if its class is live.
        const FOUND = 1 << 0;
        /// The program has the `Class` object of a class, other than from `getClass()` on an instance.
        const HELD = 1 << 1;
        /// The program can tell the instances of a class from those of others, by `getClass`.
        const IDENTITY = 1 << 2;
        /// The item's name is read. For a member, being found implies that.
        const NAME = 1 << 3;
        /// The package of a class.
        const PACKAGE = 1 << 4;
        /// Its access flags.
        const MODIFIERS = 1 << 5;
        /// How a class is nested, and so its simple name.
        const NESTING = 1 << 6;
        /// Its generic signature.
        const SIGNATURE = 1 << 7;
        /// Its annotations.
        const ANNOTATIONS = 1 << 8;
        /// The list of a class's members.
        const MEMBERS = 1 << 9;
        /// A member is called, read or written; a class is initialized.
        const USED = 1 << 10;
        /// Instances of a class are made.
        const INSTANTIATED = 1 << 11;
        /// A proxy, or a class that is defined at run time, is a subtype of it.
        const EXTENDED = 1 << 12;
        /// The bytecode of a method is read as data.
        const CODE = 1 << 13;
        /// A method that is used may run even where it is overridden, as by a handle.
        const UNDISPATCHED = 1 << 14;
        /// A method looks at the stack for the class that has called it.
        const CALLERS = 1 << 15;
        /// The file of a class is read, with the annotations that the JVM hides.
        const FILE = 1 << 16;
        /// Code that we do not read, such as the JDK's or a framework's, may look a class up by its name.
        const SOUGHT_ELSEWHERE = 1 << 17;
        /// Native code may look a class up by its name.
        const SOUGHT_NATIVELY = 1 << 18;
        /// The program gets the name of a class as a string, which is more than to find the class by it.
        const NAME_AS_TEXT = 1 << 19;
    }
}

bitflags::bitflags! {
    /// What a program does at all, to whichever class.
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
    pub struct Asks: u16 {
        /// Writes or reads serialized objects.
        const SERIALIZES = 1 << 0;
        /// Reads serialized objects.
        const DESERIALIZES = 1 << 1;
        /// Defines classes from bytes.
        const DEFINES_CLASSES = 1 << 2;
        /// Lists the files of a folder or an archive.
        const LISTS_FILES = 1 << 3;
        /// Finds out where its own files are.
        const LOCATES_ITSELF = 1 << 4;
        /// Looks a class up by its name.
        const CLASS_BY_NAME = 1 << 5;
        /// Uses a member by reflection, with the rights of the calling class.
        const MEMBERS = 1 << 6;
        /// Reads annotations.
        const ANNOTATIONS = 1 << 7;
        /// Reads generic signatures.
        const GENERICS = 1 << 8;
        /// Asks how classes are nested.
        const NESTING = 1 << 9;
        /// Asks for nest hosts or nestmates.
        const NESTS = 1 << 10;
        /// Asks about records.
        const RECORDS = 1 << 11;
        /// Asks about sealed classes.
        const SEALING = 1 << 12;
        /// Asks which exceptions a method declares.
        const EXCEPTIONS = 1 << 13;
        /// Asks for the names of parameters.
        const PARAMETERS = 1 << 14;
        /// Reads the debug tables of local variables in class files.
        const VARIABLES = 1 << 15;
    }
}

/// One way in which a method asks a class loader for resources.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct ResourceLookup {
    /// The constant parts of the name. Any text may stand between two of them.
    pub parts: Vec<Symbol>,
    /// Whether the program gets a URL, which may lead it to the other files of the jar, and not only the content.
    pub gives_url: bool,
    /// The method, by its name in the input.
    pub site: MethodRef,
}

/// The outcome of the analysis of reflection, which is a part of the first trace.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Observations {
    items: FxHashMap<Item, (Seen, Option<MethodRef>)>,
    /// What the program does at all.
    pub asks: Asks,
    /// Each name by which live code may ask for a resource.
    pub resource_lookups: Vec<ResourceLookup>,
    /// Whether code other than the program's and the JDK's may use the program.
    pub is_open: bool,
    /// Whether the analysis has run. Optimization gives reflection nothing new to find, so it runs only once.
    pub is_complete: bool,
}

impl Observations {
    /// What reflection may see of an item.
    pub fn of(&self, item: impl Into<Item>) -> Seen {
        self.items.get(&item.into()).map_or(Seen::empty(), |&(seen, _)| seen)
    }

    /// The method whose reflection keeps the most of an item, by its name in the input. `None` if that is not a method
    /// of the program.
    pub fn site(&self, item: impl Into<Item>) -> Option<MethodRef> {
        self.items.get(&item.into())?.1
    }

    /// Records that the reflection in `site` sees more of an item.
    pub fn add(&mut self, item: impl Into<Item>, seen: Seen, site: Option<MethodRef>) {
        let (known, known_site) = self.items.entry(item.into()).or_insert((Seen::empty(), site));
        // Keeping code costs more than keeping a declaration, which costs more than keeping a name.
        let weight = |seen: Seen| (seen.intersects(Seen::USED | Seen::INSTANTIATED), seen.contains(Seen::FOUND));
        if weight(seen) > weight(*known) {
            *known_site = site;
        }
        *known |= seen;
    }
}
