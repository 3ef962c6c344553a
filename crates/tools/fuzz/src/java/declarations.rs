//! Makes up the classes of a program and their members, without bodies.

use jarpress_testkit::Random;

use super::model::{Class, Kind, Member, Ty, Visibility, World};
use super::{Feature, Features};

const PACKAGES: [&str; 3] = ["pa", "pb", "pc"];
/// Starts the name of a method that is public in every class that has it, so that an interface may declare it too.
const SHAREABLE: &str = "p";
/// Every method's call level is below this. A method calls only those of lower levels.
pub(super) const TOP_LEVEL: usize = 5;

pub(super) fn declare(random: &mut Random, release: u32) -> World {
    let features = Features(random.next_u64() | (random.next_u64() & random.next_u64()));
    let world = World { classes: Vec::new(), features, release };
    let packages = &PACKAGES[..1 + random.below(PACKAGES.len())];
    let count = 2 + random.below(8);
    let mut declarer = Declarer { world, random, names: 0 };
    (0..count).for_each(|_| declarer.class(packages));
    (0..count).for_each(|class| declarer.members(class));
    let driver = |&package: &&'static str| Class {
        package,
        name: "Run".into(),
        kind: Kind::Driver,
        is_public: true,
        ..Class::default()
    };
    declarer.world.classes.extend(packages.iter().map(driver));
    declarer.world
}

struct Declarer<'a> {
    world: World,
    random: &'a mut Random,
    names: usize,
}

impl Declarer<'_> {
    fn class(&mut self, packages: &[&'static str]) {
        let (world, random) = (&self.world, &mut *self.random);
        let has = |feature| world.features.has(feature);
        let (kind, prefix) = match random.below(12) {
            0..=2 if has(Feature::Interfaces) => (Kind::Interface, 'I'),
            3 | 4 if has(Feature::Enums) => (Kind::Enum, 'E'),
            5 if world.release >= 16 => (Kind::Record, 'R'),
            6 | 7 => (Kind::Abstract, 'A'),
            _ => (Kind::Concrete, 'C'),
        };
        let (index, package) = (world.classes.len(), *random.pick(packages));
        let mut class =
            Class { package, name: format!("{prefix}{index}"), kind, is_public: !random.one_in(4), ..Class::default() };
        for (other, earlier) in
            world.classes.iter().enumerate().rev().filter(|(_, it)| it.is_public || it.package == package)
        {
            match (kind, earlier.kind) {
                (_, Kind::Interface) if random.one_in(if kind == Kind::Enum { 6 } else { 2 }) => {
                    class.interfaces.push(other)
                }
                (Kind::Concrete | Kind::Abstract, Kind::Concrete | Kind::Abstract)
                    if class.superclass.is_none() && random.one_in(2) =>
                {
                    class.superclass = Some(other);
                }
                _ => {}
            }
            if has(Feature::Nesting)
                && earlier.package == package
                && earlier.is_public
                && earlier.host.is_none()
                && random.one_in(5)
            {
                class.host = Some(other);
                class.is_public |= earlier.kind == Kind::Interface;
            }
        }
        let parent = class.superclass.map(|parent| &world.classes[parent]);
        class.level = parent.map_or(0, |parent| parent.level).max(random.below(3));
        class.is_throwable =
            parent.map_or_else(|| kind == Kind::Concrete && random.one_in(8), |parent| parent.is_throwable);
        class.has_to_string = kind != Kind::Interface && has(Feature::Strings) && random.one_in(4);
        class.constants = if kind == Kind::Enum { 1 + random.below(4) } else { 0 };
        if kind == Kind::Interface && random.one_in(3) {
            class.type_argument = Some(random.pick(&[Ty::String, Ty::Integer]).clone());
        }
        self.world.classes.push(class);
    }

    /// Only public classes, since a member may be overridden or called from anywhere.
    fn ty(&mut self) -> Ty {
        self.world.random_type(self.random, &|class| self.world.classes[class].is_public)
    }

    fn types(&mut self, count: usize) -> Vec<Ty> {
        (0..count).map(|_| self.ty()).collect()
    }

    fn visibility(&mut self, at_least: Visibility) -> Visibility {
        use Visibility::{Package, Private, Protected, Public};
        let chosen = *self.random.pick(&[Private, Package, Protected, Public, Public]);
        if chosen > at_least { chosen } else { at_least }
    }

    fn members(&mut self, class: usize) {
        let kind = self.world.classes[class].kind;
        let mut members = self.overrides(class);
        for _ in 0..self.random.below(if kind == Kind::Interface { 2 } else { 4 }) {
            members.push(self.field(class));
        }
        for _ in 0..self.random.below(4) {
            let method = self.method(class);
            let inherited = self.world.members(class);
            if members.iter().chain(inherited).all(|known| known.name != method.name) {
                members.push(method);
            }
        }
        let mut constructors = Vec::new();
        if kind == Kind::Record {
            let components = members.iter().filter(|member| member.params.is_none() && !member.is_static);
            constructors.push(components.map(|component| component.ty.clone()).collect());
        } else if kind != Kind::Interface {
            let fewest = self.random.below(3);
            constructors.extend((fewest..=fewest + usize::from(self.random.one_in(3))).map(|count| self.types(count)));
        }
        (self.world.classes[class].members, self.world.classes[class].constructors) = (members, constructors);
    }

    fn member(&mut self, owner: usize, prefix: char) -> Member {
        self.names += 1;
        Member {
            owner,
            name: format!("{prefix}{}", self.names),
            visibility: self.visibility(Visibility::Private),
            is_static: self.random.one_in(3),
            is_final: false,
            is_abstract: false,
            ty: self.ty(),
            params: None,
            level: 0,
        }
    }

    fn field(&mut self, class: usize) -> Member {
        let field = Member { is_final: self.random.one_in(3), ..self.member(class, 'f') };
        match self.world.classes[class].kind {
            Kind::Interface => Member { visibility: Visibility::Public, is_static: true, is_final: true, ..field },
            Kind::Enum => Member { is_static: false, is_final: !self.random.one_in(4), ..field },
            Kind::Record => Member { visibility: Visibility::Private, is_static: false, is_final: true, ..field },
            _ => field,
        }
    }

    fn method(&mut self, class: usize) -> Member {
        let count = self.random.below(4);
        let mut method =
            Member { params: Some(self.types(count)), level: self.random.below(TOP_LEVEL), ..self.member(class, 'm') };
        if self.random.one_in(5) {
            method.ty = Ty::Void;
        }
        let Class { kind, type_argument, .. } = &self.world.classes[class];
        let may_be_abstract = !method.is_static && method.visibility >= Visibility::Protected;
        if *kind != Kind::Interface {
            if may_be_abstract && method.visibility == Visibility::Public {
                method.name.insert_str(0, SHAREABLE);
            }
            return Member {
                is_abstract: *kind == Kind::Abstract && may_be_abstract && self.random.one_in(2),
                ..method
            };
        }
        if method.visibility == Visibility::Private && self.world.release >= 9 {
            return method;
        }
        method.visibility = Visibility::Public;
        method.is_abstract = !method.is_static && !self.random.one_in(3);
        if let Some(argument) = type_argument.clone().filter(|_| method.is_abstract) {
            method.params.iter_mut().flatten().take(1).for_each(|param| *param = argument.clone());
            return Member { ty: argument, ..method };
        }
        // A class may then implement it with a method that it inherits from one that knows nothing of the interface.
        let others = self.world.classes[..class].iter().flat_map(|other| &other.members);
        let mut twins = others.filter(|other| other.name.starts_with(SHAREABLE));
        match twins.next().filter(|_| !method.is_static && self.random.one_in(2)) {
            Some(twin) => Member { owner: class, is_abstract: method.is_abstract, ..twin.clone() },
            None => method,
        }
    }

    /// The overrides that the class needs, and some more. Redeclaring an inaccessible method does not override it.
    fn overrides(&mut self, class: usize) -> Vec<Member> {
        let inherited: Vec<Member> =
            self.world.members(class).into_iter().filter(|it| it.params.is_some()).cloned().collect();
        let may_be_abstract = matches!(self.world.classes[class].kind, Kind::Abstract | Kind::Interface);
        let is_leaf = !may_be_abstract && self.world.classes.iter().all(|other| other.superclass != Some(class));
        let mut overrides: Vec<Member> = Vec::new();
        for method in &inherited {
            let is_ambiguous = inherited.iter().filter(|other| other.name == method.name).count() > 1;
            let is_needed = is_ambiguous || (method.is_abstract && !may_be_abstract);
            if overrides.iter().any(|done| done.name == method.name) || !(is_needed || self.random.one_in(3)) {
                continue;
            }
            let visibility = self.visibility(method.visibility);
            let is_abstract =
                may_be_abstract && !method.is_static && visibility >= Visibility::Protected && self.random.one_in(4);
            let is_narrowed = is_leaf
                && self.world.classes[class].is_public
                && self.world.is_assignable(&Ty::Class(class), &method.ty);
            let ty = if is_narrowed { Ty::Class(class) } else { method.ty.clone() };
            overrides.push(Member { owner: class, visibility, is_abstract, ty, ..method.clone() });
        }
        overrides
    }
}
