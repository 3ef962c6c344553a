//! The words of the table's rows.

use jarpress_names::{Proto, Symbol, Type};
use jarpress_program::{Asks, Method, Seen};

use crate::sort::Kinds;
use crate::terms::{Relation, Scope, Selection, SetId, Use};
use crate::text::Style;

/// One thing that a method of the JDK does. Its *subject* is its first operand that is a class or a member, or an array
/// of them, and its *name* is its first `String`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Action {
    /// `inert`: it does not keep or look into what it is given as an `Object`, a class or a member.
    Inert,
    /// `shows`: like `inert`, but it may turn its operands into text.
    Shows,
    /// `holds`: it stores its operands, and any method of the JDK may give them back.
    Holds,
    /// `same`: its result stands for the same strings, objects, classes or members as its operands.
    Same,
    /// `copies`: it copies the elements of its first operand to the array that it is given or returns.
    Copies,
    /// `class-of`: it returns the class of its receiver.
    ClassOf,
    /// `class-of-supertypes`: it returns a supertype of that.
    ClassOfSupertypes,
    /// `own-class`: its result stands for the class that calls it.
    OwnClass,
    /// `reads-stack`: it looks at the frames above the method that calls it.
    ReadsStack,
    /// `running-classes`: it returns a class that has code on the stack.
    RunningClasses,
    /// `running-names`: it returns the name of such a class.
    RunningNames,
    /// `running-methods`: it returns the name of a method on the stack.
    RunningMethods,
    /// `annotation-types`: it returns the type of an annotation that was read.
    AnnotationTypes,
    /// `find-class [initialized]`: it loads the class of its name.
    FindClass { initializes: bool },
    /// `find-bundle`: it instantiates the resource bundles of its name.
    FindBundle,
    /// `find-resource`: it opens the resource of its name, which may be a class file.
    FindResource,
    /// `find KIND SCOPE [used]`: it finds the subject's members of its name or, if it has none, lists them.
    Find { kind: Kinds, scope: Scope, uses: bool },
    /// `derive RELATION`: it returns the classes or members that are so related to the subject.
    Derive(Relation),
    /// `see FLAGS`: it sees this of the subject.
    See(Seen),
    /// `name STYLE`: it returns a name of the subject.
    Name(Style),
    /// `annotations`: it reads the subject's annotations.
    Annotations,
    /// `invoke`: it calls, reads or writes the subject.
    Invoke,
    /// `call-handle`: it calls a method handle.
    CallHandle,
    /// `instantiate`: it calls the subject's constructor without parameters.
    Instantiate,
    /// `allocate`: it makes an instance of the subject without a constructor.
    Allocate,
    /// `make-array`: it returns a new array of the subject.
    MakeArray,
    /// `narrow`: it returns the subject, if that is a subtype of its other operand.
    Narrow,
    /// `cast`: it returns its other operand, if that is an instance of the subject.
    Cast,
    /// `test`: it asks whether its other operand fits the subject.
    Test,
    /// `define`: it defines a class from bytes.
    Define,
    /// `read-object`: it returns an object from a stream.
    ReadObject,
    /// `asks FLAGS`: a program that calls it uses these kinds of reflection.
    Asks(Asks),
    /// `classes USE`: the JDK applies `USE` to the classes that it is given.
    Classes(Use),
    /// `objects USE`: the JDK applies `USE` to the classes of the objects that it is given.
    Objects(Use),
    /// `names USE`: the JDK applies `USE` to the classes whose names it is given.
    Names(Use),
    /// `carried USE`: the JDK applies `USE` to the classes that any string or resource of the program names. With
    /// `loaded`, it is those that are live; with `escaped`, those that it may have been given; with `read`, the
    /// annotations that are read.
    Every(SetId, Use),
    /// `loads TYPE… USE`: the JDK applies `USE` to any subtype of these, since a setting may name it.
    Loads(Type, Use),
    /// `instances TYPE… USE`: the JDK applies `USE` to the class of any instance of these, which it gets by another
    /// way.
    Instances(Type, Use),
}

impl Selection {
    pub(super) fn parse(text: &str) -> Self {
        let Some((name, params)) = text.strip_suffix(')').and_then(|it| it.split_once('(')) else {
            return Self { name: Symbol::new(text), params: None };
        };
        let params: Vec<Type> = params.split_terminator(',').map(Type::class).collect();
        Self { name: Symbol::new(name), params: Some(Proto::new(&params, Type::VOID)) }
    }

    pub(super) fn params(self) -> &'static [Type] {
        self.params.map_or(&[], Proto::params)
    }

    /// Whether a method has the name and, if parameters are given, just those.
    pub(crate) fn is_exactly(self, method: &Method) -> bool {
        method.name() == self.name && self.params.is_none_or(|it| it.params() == method.proto().params())
    }
}

impl Action {
    /// The text between two semicolons. It gives an action for each type that it lists.
    pub(super) fn parse(text: &str) -> Option<Vec<Self>> {
        let words: Vec<&str> = text.split_whitespace().collect();
        let for_each = |types: &[&str], how: &str, action: fn(Type, Use) -> Self| {
            types.iter().map(|ty| Some(action(Type::class(ty), Use::parse(how)?))).collect()
        };
        match &words[..] {
            ["loads", types @ .., how] => for_each(types, how, Self::Loads),
            ["instances", types @ .., how] => for_each(types, how, Self::Instances),
            _ => Some(vec![Self::parse_one(&words)?]),
        }
    }

    fn parse_one(words: &[&str]) -> Option<Self> {
        Some(match *words {
            ["inert"] => Self::Inert,
            ["shows"] => Self::Shows,
            ["holds"] => Self::Holds,
            ["same"] => Self::Same,
            ["copies"] => Self::Copies,
            ["class-of"] => Self::ClassOf,
            ["class-of-supertypes"] => Self::ClassOfSupertypes,
            ["own-class"] => Self::OwnClass,
            ["reads-stack"] => Self::ReadsStack,
            ["running-classes"] => Self::RunningClasses,
            ["running-names"] => Self::RunningNames,
            ["running-methods"] => Self::RunningMethods,
            ["annotation-types"] => Self::AnnotationTypes,
            ["find-class"] => Self::FindClass { initializes: false },
            ["find-class", "initialized"] => Self::FindClass { initializes: true },
            ["find-bundle"] => Self::FindBundle,
            ["find-resource"] => Self::FindResource,
            ["find", kind, scope] | ["find", kind, scope, "used"] => {
                Self::Find { kind: member_kind(kind)?, scope: self::scope(scope)?, uses: words.len() == 4 }
            }
            ["derive", name] => Self::Derive(relation(name)?),
            ["see", flags] => Self::See(bitflags::parser::from_str(flags).ok()?),
            ["name", "binary"] => Self::Name(Style::Binary),
            ["name", "simple"] => Self::Name(Style::Simple),
            ["name", "package"] => Self::Name(Style::Package),
            ["annotations"] => Self::Annotations,
            ["invoke"] => Self::Invoke,
            ["call-handle"] => Self::CallHandle,
            ["instantiate"] => Self::Instantiate,
            ["allocate"] => Self::Allocate,
            ["make-array"] => Self::MakeArray,
            ["narrow"] => Self::Narrow,
            ["cast"] => Self::Cast,
            ["test"] => Self::Test,
            ["define"] => Self::Define,
            ["read-object"] => Self::ReadObject,
            ["asks", flags] => Self::Asks(bitflags::parser::from_str(flags).ok()?),
            ["classes", how] => Self::Classes(Use::parse(how)?),
            ["objects", how] => Self::Objects(Use::parse(how)?),
            ["names", how] => Self::Names(Use::parse(how)?),
            ["carried", how] => Self::Every(SetId::CARRIED, Use::parse(how)?),
            ["loaded", how] => Self::Every(SetId::LIVE, Use::parse(how)?),
            ["escaped", how] => Self::Every(SetId::ESCAPED, Use::parse(how)?),
            ["read", how] => Self::Every(SetId::ANNOTATIONS, Use::parse(how)?),
            _ => return None,
        })
    }

    /// Whether it only moves values about, and by itself observes nothing.
    pub(crate) fn is_plumbing(self) -> bool {
        matches!(self, Self::Inert | Self::Shows | Self::Holds | Self::Same | Self::Copies)
    }

    /// What a program does at all if it does this.
    pub(crate) fn asks(self) -> Asks {
        match self {
            Self::Asks(asks) => asks,
            Self::FindClass { .. } => Asks::CLASS_BY_NAME,
            Self::Find { .. } | Self::Invoke | Self::Instantiate | Self::OwnClass => Asks::MEMBERS,
            Self::Annotations => Asks::ANNOTATIONS,
            Self::Define => Asks::DEFINES_CLASSES,
            Self::See(seen) if seen.contains(Seen::NESTING) => Asks::NESTING,
            Self::Derive(Relation::Holder | Relation::EnclosingMethod | Relation::Nested) => Asks::NESTING,
            Self::Derive(Relation::Generics) => Asks::GENERICS,
            Self::Derive(Relation::Nest) => Asks::NESTS,
            Self::Derive(Relation::Components) => Asks::RECORDS,
            Self::Derive(Relation::Permitted) => Asks::SEALING,
            Self::Derive(Relation::Exceptions) => Asks::EXCEPTIONS,
            _ => Asks::empty(),
        }
    }
}

impl Use {
    fn parse(word: &str) -> Option<Self> {
        Some(match word {
            "whole" => Self::Whole,
            "managed" => Self::Managed,
            "members" => Self::Members,
            "beans" => Self::Beans,
            "constructors" => Self::Constructors,
            "proxy" => Self::Proxy,
            "name" => Self::Name,
            "package" => Self::Package,
            "declarations" => Self::Declarations,
            "deserialized" => Self::Deserialized,
            "shown" => Self::Shown,
            "held" => Self::Held,
            "identity" => Self::Identity,
            "new" => Self::Call(Selection::parse("<init>()")),
            _ if word.starts_with('.') => Self::Call(Selection::parse(&word[1..])),
            _ => return None,
        })
    }
}

fn member_kind(word: &str) -> Option<Kinds> {
    Some(match word {
        "fields" => Kinds::FIELD,
        "methods" => Kinds::METHOD,
        "constructors" => Kinds::CONSTRUCTOR,
        _ => return None,
    })
}

fn scope(word: &str) -> Option<Scope> {
    Some(match word {
        "declared" => Scope::Declared,
        "public" => Scope::Public,
        "any" => Scope::Any,
        _ => return None,
    })
}

fn relation(word: &str) -> Option<Relation> {
    Some(match word {
        "supertypes" => Relation::Supertypes,
        "generics" => Relation::Generics,
        "declaration" => Relation::Declaration,
        "value-type" => Relation::ValueType,
        "parameter-types" => Relation::ParameterTypes,
        "exceptions" => Relation::Exceptions,
        "holder" => Relation::Holder,
        "enclosing-method" => Relation::EnclosingMethod,
        "nested" => Relation::Nested,
        "nest" => Relation::Nest,
        "permitted" => Relation::Permitted,
        "components" => Relation::Components,
        "accessor" => Relation::Accessor,
        "package-info" => Relation::PackageInfo,
        _ => return None,
    })
}
