//! What reflection does to a set of classes or members.

use jarpress_names::{Proto, Symbol, Type};
use jarpress_program::{MethodId, Seen};

use super::{NodeId, OperationId, SetId};
use crate::sort::Kinds;
use crate::text::{Pattern, Style};

/// Where the items of a root come from.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Origin {
    /// One class, which a constant names.
    Constant(Type),
    /// The classes that fit a type or a pattern.
    Bounded,
    /// An empty set, which collects the types that the class of an external name is cast to.
    Outside,
    /// The sets that one node had no room for.
    Union,
    /// One of the sets that stand for untracked values.
    Lost,
}

/// What one call does with each set that reaches it.
#[derive(Clone, Copy)]
pub(crate) struct Operation {
    pub(crate) site: MethodId,
    /// It takes no notice of other items.
    pub(crate) kinds: Kinds,
    /// It goes on with the related items.
    pub(crate) relation: Option<Relation>,
    pub(crate) effect: Option<Effect>,
    pub(crate) yields: Option<(Yield, NodeId)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Yield {
    Mirrors,
    Names(Style),
    /// Instances of the classes, or of those that declare the constructors.
    Instances,
    /// What the members return or hold. A cast of that bounds an external name, as a cast of an instance does.
    Products,
    /// Nothing flows. The classes are cast to, or tested for, those in this set.
    BoundBy {
        types: SetId,
        is_cast: bool,
    },
}

impl Operation {
    pub(crate) fn at(site: MethodId) -> Self {
        Self { site, kinds: Kinds::all(), relation: None, effect: None, yields: None }
    }

    pub(crate) fn on(self, kinds: Kinds) -> Self {
        Self { kinds, ..self }
    }

    pub(crate) fn through(self, relation: Relation) -> Self {
        Self { relation: Some(relation), ..self }
    }

    pub(crate) fn with(self, effect: Effect) -> Self {
        Self { effect: Some(effect), ..self }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Effect {
    AddTo(SetId),
    /// Like `AddTo`, for the types that a class is tested for.
    CollectBounds(SetId),
    /// What is related to it joins the set.
    Derive(Relation, SetId),
    /// The operation is applied to the program's classes at or below it.
    OnSubtypes(OperationId),
    See(Seen),
    /// The class comes from `getClass`. With `stays_local`, it is only inspected there, or gives its name.
    TellApart {
        stays_local: bool,
    },
    /// Its name is read. With `is_whole`, that may come back as the operand of any look-up.
    Name {
        style: Style,
        is_whole: bool,
    },
    /// It is turned into text.
    Show,
    /// The names of its methods are read off the stack.
    NameMethods,
    /// Its instances are turned into text.
    ShowInstances,
    /// Its annotations of this type, or else all, are read.
    ReadAnnotations(Option<Type>),
    /// Code that we do not read so uses it.
    Use(Use),
    /// Its class file is read, and perhaps defined again.
    ReadClassFile,
    /// Classes that are defined at run time may link against it.
    Link,
    /// An object stream may name it.
    Deserialize,
    /// The classes that may have resources beside them stay in their packages.
    Anchor,
    /// Its constructor without parameters is called, or it is allocated without one.
    ConstructByDefault,
    /// If it is a record, its components are used.
    KeepComponents,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Relation {
    Supertypes,
    /// A class and its supertypes, where the program does not get to see those.
    Ancestry,
    /// The classes that an item's generic signature mentions, or would if it had one, and what declares its variables.
    Generics,
    /// The type of a field, or what a method returns.
    ValueType,
    ParameterTypes,
    Exceptions,
    /// The class that a member is declared in, or that a class is nested in.
    Holder,
    /// The class itself, or the one that a constructor makes.
    Constructed,
    EnclosingMethod,
    /// What declares a type variable. That is among the items that stand for it.
    Declaration,
    Nested,
    Nest,
    Permitted,
    /// The fields of a record, which stand for its components.
    Components,
    Accessor,
    PackageInfo,
    /// The members that the selector with this index picks.
    Select(u32),
    /// The item itself, if it passes.
    Filter(Filter),
    /// The class whose name results from putting this one's name into the pattern.
    Respelled(Pattern, Style),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Filter {
    /// It has this annotation or, for `None`, any.
    Annotated(Option<Type>),
    /// It is a subtype of this.
    Fitting(Type),
    /// A call can use the member with so many arguments, perhaps with no receiver, and perhaps cast what it makes.
    Usable { arity: Option<u8>, is_static: bool, fitting: Option<Type> },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Scope {
    Declared,
    /// Inherited ones too.
    Public,
    /// Inherited ones too.
    Any,
    /// The members that are at hand already.
    Given,
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Selector {
    pub(crate) kind: Kinds,
    pub(crate) scope: Scope,
    pub(crate) name: Pattern,
    /// The parameters, as far as they are known.
    pub(crate) params: Option<Box<[Option<Type>]>>,
    /// Whether the program gets all of them at once, and so could tell if there were more.
    pub(crate) is_list: bool,
    /// Whether the name is untracked. If the class is untracked too, the name is taken to occur in the program.
    pub(crate) has_lost_name: bool,
}

/// What code that we do not analyze does with a class.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Use {
    /// Anything, and anything with the classes and objects that its members lead to.
    Whole,
    /// Anything, but not with the classes that its members lead to.
    Members,
    /// Lists its public methods and hands them to the program, as `java.beans` does.
    Beans,
    /// Calls the methods of its management interface, as JMX does.
    Managed,
    /// Maps it to and from the open data of JMX.
    Composite,
    /// Finds it by its name, and calls a constructor.
    Constructors,
    /// `.NAME(TYPE,…)`: finds it by its name, and calls such a public method, if it has one. `new` is `.<init>()`.
    Call(Selection),
    /// Reads its annotations and those of its members.
    Declarations,
    /// Reads its instances from an object stream.
    Deserialized,
    /// Turns its instances into text.
    Shown,
    /// Hands its `Class` object to the program.
    Held,
    /// Implements it.
    Proxy,
    /// Tells it from other classes.
    Identity,
    Name,
    Package,
}

/// `NAME` or `NAME(TYPE,…)`: some methods of a class.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Selection {
    pub(crate) name: Symbol,
    pub(crate) params: Option<Proto>,
}
