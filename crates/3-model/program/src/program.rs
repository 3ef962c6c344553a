//! The program's tables: how library classes come into them, and how they turn back into class files.

mod boundaries;
mod declaring;

use std::ops::{Index, IndexMut};
use std::sync::{Mutex, PoisonError};

use jarpress_archive::ClassPath;
use jarpress_classfile::{ClassFile, CommonAttributes, FieldInfo, Flags, MethodCode, MethodInfo};
use jarpress_ir::entity::EntityRef;
use jarpress_names::{Symbol, Type};
use rustc_hash::FxHashSet;

use self::boundaries::Boundaries;
use self::declaring::{Declared, declare_all};
use crate::arena::{Arena, TypeTable};
use crate::memo::Epoch;
use crate::{Class, ClassId, Field, FieldId, InputClass, Item, Method, MethodId, Origin, Pins};

/// Input that no JVM would load.
#[derive(Clone, PartialEq, Eq, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ProgramError {
    /// A class is its own supertype.
    #[error("{class} is its own supertype")]
    CyclicHierarchy {
        /// One class on the cycle.
        class: Type,
        /// Where it came from; `None` for a library.
        origin: Option<Origin>,
    },
    /// A class declares a member twice.
    #[error("{class} declares a member twice")]
    DuplicateMember {
        /// The class.
        class: Type,
        /// Where it came from.
        origin: Origin,
    },
}

/// What a file under `META-INF/services` says.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Service {
    /// The service's current name.
    pub ty: Type,
    /// The service's name in the input, which is the file's name there.
    pub original: Type,
    /// The providers, in order.
    pub providers: Vec<Type>,
}

/// The classes of the input, and the libraries behind them. Index it with an id to get the item.
pub struct Program {
    pub(crate) classes: Arena<ClassId, Class>,
    pub(crate) fields: Arena<FieldId, Field>,
    pub(crate) methods: Arena<MethodId, Method>,
    pub(crate) by_type: TypeTable<Option<ClassId>>,
    pub(crate) defined: Vec<ClassId>,
    pub(crate) epoch: Epoch,
    pub(crate) boundaries: Boundaries,
    class_path: ClassPath,
    library_faults: Mutex<Vec<String>>,
    /// What must not be done to which item, and what may be assumed of it.
    pub pins: Pins,
    /// The services that the input declares.
    pub services: Vec<Service>,
}

impl Program {
    /// A program of these classes. Of several with one name and one release, the first is taken. Each input may
    /// have a module descriptor, though.
    pub fn new(mut inputs: Vec<InputClass>, class_path: ClassPath) -> Result<Self, ProgramError> {
        let mut seen = FxHashSet::default();
        inputs.retain(|it| it.file.flags.contains(Flags::MODULE) || seen.insert((it.file.ty, it.origin.release)));
        Self::with_rivals(inputs, class_path)
    }

    /// Like [`new`](Self::new), for inputs of which the JVM may load any one's copy of a class. The copies become
    /// variants.
    pub fn with_rivals(inputs: Vec<InputClass>, class_path: ClassPath) -> Result<Self, ProgramError> {
        let Declared { classes, fields, methods } = declare_all(inputs, &class_path)?;
        let types = classes.iter().map(|class| class.ty.table_index()).max().unwrap_or(0);
        let mut program = Self {
            defined: (0..classes.len()).map(ClassId::new).collect(),
            classes: Arena::new(classes),
            fields: Arena::new(fields),
            methods: Arena::new(methods),
            // Leaves room for the types that code and libraries name, and for as many again from renaming.
            by_type: TypeTable::new(2 * types + 4096),
            epoch: Epoch::new(),
            boundaries: Boundaries::default(),
            class_path,
            library_faults: Mutex::default(),
            pins: Pins::default(),
            services: Vec::new(),
        };
        for id in program.defined.clone() {
            match program.input_class(program[id].ty) {
                Some(first) => {
                    program[first].variants.push(id);
                    program[id].is_variant = !program[id].flags.contains(Flags::MODULE);
                }
                None => program.by_type.set(program[id].ty, Some(Some(id))),
            }
        }
        match program.find_cycle() {
            Some(id) => Err(ProgramError::CyclicHierarchy { class: program[id].ty, origin: program[id].origin }),
            None => Ok(program),
        }
    }

    /// The class of this name, from the input or else a library. `None` if it is missing, an array or a primitive.
    pub fn class(&self, ty: Type) -> Option<ClassId> {
        *self.by_type.cell(ty).get_or_init(|| self.load(ty))
    }

    /// The input class of this name. It never loads a library class.
    pub fn input_class(&self, ty: Type) -> Option<ClassId> {
        self.by_type.cell(ty).get().copied().flatten().filter(|&id| !self[id].is_library())
    }

    /// Whether a type, or the element type of an array, is [a class of the JDK](Class::is_in_jdk).
    pub fn is_in_jdk(&self, ty: Type) -> bool {
        self.class(ty.element()).is_some_and(|class| self[class].is_in_jdk)
    }

    fn load(&self, ty: Type) -> Option<ClassId> {
        if !ty.is_class() {
            return None;
        }
        let parsed = match self.class_path.find(ty.internal_name()) {
            Ok(bytes) => ClassFile::parse_declarations(&bytes?).map_err(|error| format!("{ty}: {error}")),
            Err(error) => Err(error.to_string()),
        };
        match parsed {
            Ok(file) => (file.ty == ty).then(|| {
                let (store_field, store_method) = (|field| self.fields.push(field), |method| self.methods.push(method));
                let is_in_jdk = self.class_path.is_in_jdk(ty.internal_name());
                self.classes
                    .push_with(|id| Class { is_in_jdk, ..Class::new(id, file, None, store_field, store_method) })
            }),
            Err(fault) => {
                self.library_faults.lock().unwrap_or_else(PoisonError::into_inner).push(fault);
                None
            }
        }
    }

    /// The libraries.
    pub fn class_path(&self) -> &ClassPath {
        &self.class_path
    }

    /// Why library classes could not be read, in sorted order. Each of them counts as missing.
    pub fn library_faults(&self) -> Vec<String> {
        let mut faults = self.library_faults.lock().unwrap_or_else(PoisonError::into_inner).clone();
        faults.sort_unstable();
        faults
    }

    /// The classes to be written, in input order. Variants and module descriptors are among them.
    pub fn classes(&self) -> &[ClassId] {
        &self.defined
    }

    /// The fields of [`Self::classes`].
    pub fn fields(&self) -> impl Iterator<Item = FieldId> {
        self.defined.iter().flat_map(|&class| self[class].fields())
    }

    /// The methods of [`Self::classes`].
    pub fn methods(&self) -> impl Iterator<Item = MethodId> {
        self.defined.iter().flat_map(|&class| self[class].methods())
    }

    /// One more than the highest index of a class, a field and a method so far, for sizing tables. Loading a library
    /// class raises them.
    pub fn id_bounds(&self) -> [usize; 3] {
        [self.classes.len(), self.fields.len(), self.methods.len()]
    }

    /// The class that an item is, or is declared in.
    pub fn holder_of(&self, item: impl Into<Item>) -> ClassId {
        match item.into() {
            Item::Class(class) => class,
            Item::Field(field) => self[field].holder,
            Item::Method(method) => self[method].holder,
        }
    }

    /// An item's flags.
    pub fn flags_of(&self, item: impl Into<Item>) -> Flags {
        match item.into() {
            Item::Class(class) => self[class].flags,
            Item::Field(field) => self[field].flags,
            Item::Method(method) => self[method].flags,
        }
    }

    /// The current name of a member, or the binary name of a class.
    pub fn name_of(&self, item: impl Into<Item>) -> Symbol {
        match item.into() {
            Item::Class(class) => self[class].ty.binary_name(),
            Item::Field(field) => self[field].name(),
            Item::Method(method) => self[method].name(),
        }
    }

    /// The generic signature and the annotations of an item.
    pub fn attributes_of(&self, item: impl Into<Item>) -> &CommonAttributes {
        match item.into() {
            Item::Class(class) => &self[class].attributes.common,
            Item::Field(field) => &self[field].attributes.common,
            Item::Method(method) => &self[method].attributes.common,
        }
    }

    /// The input class that a nested, local or anonymous class is declared in.
    pub fn outer_class(&self, class: ClassId) -> Option<ClassId> {
        let (ty, attributes) = (self[class].ty, &self[class].attributes);
        let declaring = attributes.inner_classes.iter().find(|row| row.inner == ty).and_then(|row| row.outer);
        self.input_class(declaring.or(attributes.enclosing_method.map(|enclosing| enclosing.class))?)
    }

    /// Whether an item belongs to a library.
    pub fn is_library(&self, item: impl Into<Item>) -> bool {
        self[self.holder_of(item)].is_library()
    }

    /// An item's name in the input, as remarks give it: `a.B$C`, `a.B#count` or `a.B#run(int)`.
    pub fn subject(&self, item: impl Into<Item>) -> String {
        match item.into() {
            Item::Class(class) => self[class].original.to_string(),
            Item::Field(field) => self[field].original.to_string(),
            Item::Method(method) => self[method].original.to_string(),
        }
    }

    /// A class as a class file, whose bodies are what `code_of` gives for each method.
    pub fn class_file(&self, class: ClassId, mut code_of: impl FnMut(MethodId) -> Option<MethodCode>) -> ClassFile {
        let class = &self[class];
        let field_info = |field: &Field| FieldInfo {
            flags: field.flags,
            name: field.name(),
            ty: field.ty(),
            attributes: (*field.attributes).clone(),
        };
        let method_info = |id: MethodId| MethodInfo {
            flags: self[id].flags,
            name: self[id].name(),
            proto: self[id].proto(),
            code: code_of(id),
            attributes: (*self[id].attributes).clone(),
        };
        ClassFile {
            version: class.version,
            flags: class.flags,
            ty: class.ty,
            superclass: class.superclass,
            interfaces: class.interfaces.clone(),
            fields: class.fields().map(|field| field_info(&self[field])).collect(),
            methods: class.methods().map(method_info).collect(),
            attributes: (*class.attributes).clone(),
        }
    }
}

macro_rules! index_by {
    ($($id:ty => $arena:ident: $item:ty,)*) => {$(
        impl Index<$id> for Program {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$arena[id]
            }
        }

        impl IndexMut<$id> for Program {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                self.epoch = Epoch::new();
                &mut self.$arena[id]
            }
        }
    )*};
}

index_by! {
    ClassId => classes: Class,
    FieldId => fields: Field,
    MethodId => methods: Method,
}
