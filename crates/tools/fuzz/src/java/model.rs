//! The declarations of a generated program, and Java's rules of inheritance and access.

use jarpress_testkit::Random;

use super::{Feature, Features};

#[derive(Clone, PartialEq)]
pub(super) enum Ty {
    Void,
    Boolean,
    Number(&'static str),
    String,
    Builder,
    Integer,
    Object,
    Class(usize),
    Array(Box<Ty>),
}

pub(super) const INT: Ty = Ty::Number("int");

impl Ty {
    pub(super) fn is_reference(&self) -> bool {
        !matches!(self, Self::Void | Self::Boolean | Self::Number(_))
    }
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Visibility {
    Private,
    Package,
    Protected,
    Public,
}

/// A field or a method. No name is overloaded.
#[derive(Clone)]
pub(super) struct Member {
    pub(super) owner: usize,
    pub(super) name: String,
    pub(super) visibility: Visibility,
    pub(super) is_static: bool,
    /// Whether a field is final.
    pub(super) is_final: bool,
    pub(super) is_abstract: bool,
    pub(super) ty: Ty,
    /// `None` for a field.
    pub(super) params: Option<Vec<Ty>>,
    pub(super) level: usize,
}

#[derive(Clone, Copy, PartialEq, Default)]
pub(super) enum Kind {
    #[default]
    Concrete,
    Abstract,
    Interface,
    Enum,
    Record,
    /// Has only `run`, which uses the classes that its package can see.
    Driver,
}

#[derive(Default)]
pub(super) struct Class {
    pub(super) package: &'static str,
    pub(super) name: String,
    pub(super) kind: Kind,
    pub(super) is_public: bool,
    pub(super) host: Option<usize>,
    pub(super) superclass: Option<usize>,
    pub(super) interfaces: Vec<usize>,
    /// What the type parameter of a generic interface always stands for.
    pub(super) type_argument: Option<Ty>,
    pub(super) is_throwable: bool,
    pub(super) has_to_string: bool,
    pub(super) constants: usize,
    /// The parameter types of each constructor. No two have the same number.
    pub(super) constructors: Vec<Vec<Ty>>,
    /// The call level of the constructors.
    pub(super) level: usize,
    pub(super) members: Vec<Member>,
}

/// A supertype comes before its subtypes.
pub(super) struct World {
    pub(super) classes: Vec<Class>,
    pub(super) features: Features,
    pub(super) release: u32,
}

impl World {
    pub(super) fn name(&self, class: usize) -> String {
        let Class { package, name, host, .. } = &self.classes[class];
        format!("{}.{name}", host.map_or_else(|| (*package).to_owned(), |host| self.name(host)))
    }

    pub(super) fn spell(&self, ty: &Ty) -> String {
        match ty {
            &Ty::Class(class) => match &self.classes[class].type_argument {
                Some(argument) => format!("{}<{}>", self.name(class), self.spell(argument)),
                None => self.name(class),
            },
            Ty::Array(element) => self.spell(element) + "[]",
            _ => self.erased(ty),
        }
    }

    pub(super) fn erased(&self, ty: &Ty) -> String {
        match ty {
            Ty::Void => "void".into(),
            Ty::Boolean => "boolean".into(),
            Ty::Number(name) => (*name).into(),
            Ty::String => "String".into(),
            Ty::Builder => "StringBuilder".into(),
            Ty::Integer => "Integer".into(),
            Ty::Object => "Object".into(),
            Ty::Class(class) => self.name(*class),
            Ty::Array(element) => self.erased(element) + "[]",
        }
    }

    /// Mostly `int` and the program's own classes, of those that `is_allowed` lets through.
    pub(super) fn random_type(&self, random: &mut Random, is_allowed: &dyn Fn(usize) -> bool) -> Ty {
        let has = |feature| self.features.has(feature);
        let is_usable = |&class: &usize| self.classes[class].kind != Kind::Driver && is_allowed(class);
        let classes: Vec<usize> = (0..self.classes.len()).filter(is_usable).collect();
        match random.below(16) {
            0..=4 if !classes.is_empty() => Ty::Class(*random.pick(&classes)),
            5 => Ty::Boolean,
            6 | 7 if has(Feature::AllNumbers) => {
                random.pick(&["byte", "char", "short", "long", "float", "double"].map(Ty::Number)).clone()
            }
            8 | 9 if has(Feature::Strings) => random.pick(&[Ty::String, Ty::String, Ty::Builder]).clone(),
            10 if has(Feature::Escapes) => random.pick(&[Ty::Object, Ty::Object, Ty::Integer]).clone(),
            11 if has(Feature::Arrays) => Ty::Array(Box::new(self.random_type(random, is_allowed))),
            _ => INT,
        }
    }

    pub(super) fn is_subclass(&self, class: usize, of: usize) -> bool {
        let Class { superclass, interfaces, .. } = &self.classes[class];
        class == of || superclass.iter().chain(interfaces).any(|&parent| self.is_subclass(parent, of))
    }

    pub(super) fn is_assignable(&self, from: &Ty, to: &Ty) -> bool {
        match (from, to) {
            (Ty::Class(from), Ty::Class(to)) => self.is_subclass(*from, *to),
            (Ty::Array(from), Ty::Array(to)) => self.is_assignable(from, to),
            (_, Ty::Object) => from.is_reference(),
            _ => from == to,
        }
    }

    pub(super) fn can_name(&self, from: usize, ty: &Ty) -> bool {
        match ty {
            &Ty::Class(class) => {
                self.classes[class].is_public || self.classes[class].package == self.classes[from].package
            }
            Ty::Array(element) => self.can_name(from, element),
            _ => true,
        }
    }

    fn superclasses(&self, class: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(class), |&class| self.classes[class].superclass)
    }

    /// For each name the nearest declaration in a class, or else all of the most specific ones in interfaces.
    pub(super) fn members(&self, class: usize) -> Vec<&Member> {
        let mut found: Vec<&Member> = Vec::new();
        for member in self.superclasses(class).flat_map(|class| &self.classes[class].members) {
            if found.iter().all(|known| known.name != member.name) {
                found.push(member);
            }
        }
        let interfaces =
            (0..class).rev().filter(|&it| self.classes[it].kind == Kind::Interface && self.is_subclass(class, it));
        for member in interfaces.flat_map(|interface| &self.classes[interface].members) {
            let hides = |known: &&Member| {
                known.name == member.name
                    && (self.classes[known.owner].kind != Kind::Interface
                        || self.is_subclass(known.owner, member.owner))
            };
            let is_inherited =
                member.visibility == Visibility::Public && !(member.is_static && member.params.is_some());
            if is_inherited && !found.iter().any(hides) {
                found.push(member);
            }
        }
        found
    }

    /// Whether code in `from` can use `member` on the type `through`.
    pub(super) fn can_access(&self, from: usize, through: usize, member: &Member) -> bool {
        let is_near = |class: usize| self.classes[class].package == self.classes[from].package;
        let top = |class: usize| self.classes[class].host.unwrap_or(class);
        let is_visible = match member.visibility {
            Visibility::Public => true,
            Visibility::Protected => {
                is_near(member.owner)
                    || (self.is_subclass(from, member.owner) && (member.is_static || self.is_subclass(through, from)))
            }
            Visibility::Package => self.superclasses(through).take_while(|&class| class >= member.owner).all(is_near),
            Visibility::Private => through == member.owner && top(from) == top(through),
        };
        is_visible
            && member.params.iter().flatten().chain([&member.ty, &Ty::Class(through)]).all(|ty| self.can_name(from, ty))
    }
}
