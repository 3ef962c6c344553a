//! Writes the expressions that make and use objects of the program's own classes.

use super::model::{Class, Kind, Member, Ty, Visibility};
use super::{Feature, Role, Writer};

/// Lambdas and anonymous classes start no deeper than this.
const MAX_NESTING: usize = 2;

impl Writer<'_> {
    /// The classes that can be named here.
    pub(super) fn classes(&self, fits: &dyn Fn(&Class) -> bool) -> Vec<usize> {
        let classes =
            self.world.classes.iter().enumerate().filter(|(_, class)| class.kind != Kind::Driver && fits(class));
        classes
            .map(|(index, _)| index)
            .filter(|&class| self.world.can_name(self.scope.class, &Ty::Class(class)))
            .collect()
    }

    pub(super) fn arguments(&mut self, params: &[Ty], depth: usize) -> String {
        params.iter().map(|ty| self.value(ty, depth)).collect::<Vec<String>>().join(", ")
    }

    /// A field access or a call, and its type. Members of the objects at hand are the likeliest.
    pub(super) fn member(&mut self, fits: &dyn Fn(&Member) -> bool, depth: usize) -> Option<(String, Ty)> {
        let (world, from) = (self.world, self.scope.class);
        let mut classes = self.classes(&|_| true);
        let at_hand =
            |&class: &usize| class == from || self.scope.locals.iter().any(|local| local.ty == Ty::Class(class));
        if !self.random.one_in(3) {
            classes.retain(at_hand);
        }
        let members =
            classes.into_iter().flat_map(|class| world.members(class).into_iter().map(move |member| (class, member)));
        let is_low = |member: &Member| member.params.is_none() || member.level < self.scope.level;
        let candidates =
            members.filter(|&(class, member)| fits(member) && is_low(member) && world.can_access(from, class, member));
        let (class, member) = self.choose(candidates.collect())?;
        let is_super_call = self.scope.can_call_super
            && member.params.is_some()
            && !member.is_abstract
            && member.visibility >= Visibility::Protected;
        let target = match world.classes[from].superclass {
            _ if member.is_static => world.name(class),
            Some(parent) if parent == class && is_super_call && self.random.one_in(2) => "super".to_owned(),
            _ => self.receiver(class, depth - 1)?,
        };
        Some((self.usage(&target, member, depth - 1), member.ty.clone()))
    }

    pub(super) fn usage(&mut self, target: &str, member: &Member, depth: usize) -> String {
        match &member.params {
            Some(params) => format!("{target}.{}({})", member.name, self.arguments(params, depth)),
            None if self.world.classes[member.owner].kind == Kind::Record && self.random.one_in(2) => {
                format!("{target}.{}()", member.name)
            }
            None => format!("{target}.{}", member.name),
        }
    }

    /// The cast also lets a constructor read a final field before it is assigned.
    fn receiver(&mut self, class: usize, depth: usize) -> Option<String> {
        let ty = Ty::Class(class);
        let value = self.this(class).filter(|_| !self.random.one_in(4)).unwrap_or_else(|| self.value(&ty, depth));
        (value != self.null(&ty) || (self.has(Feature::Nulls) && self.random.one_in(4))).then(|| self.cast(&ty, &value))
    }

    fn this(&self, class: usize) -> Option<String> {
        let fits = self.scope.has_this && self.world.is_subclass(self.scope.class, class);
        fits.then(|| format!("{}.this", self.world.classes[self.scope.class].name))
    }

    pub(super) fn object(&mut self, class: usize, depth: usize) -> Option<String> {
        let (world, ty) = (self.world, Ty::Class(class));
        let name = world.name(class);
        match (self.random.below(8), world.classes[class].kind) {
            (0, _) => self.this(class),
            (1, _) if self.has(Feature::TypeTests) => {
                let wider =
                    self.classes(&|_| true).into_iter().filter(|&other| world.is_subclass(class, other)).collect();
                let wider = self.choose(wider).map_or(Ty::Object, Ty::Class);
                let value = self.exact(&wider, depth);
                Some(self.cast(&ty, &value))
            }
            (2, _) if self.has(Feature::Escapes) => {
                let value = self.exact(&ty, depth);
                Some(format!("java.util.Collections.singletonList({value}).get(0)"))
            }
            (3, Kind::Enum) => Some(format!("{name}.values()[T.small() % {}]", world.classes[class].constants)),
            (4, Kind::Enum) if self.has(Feature::Strings) => {
                Some(format!("{name}.valueOf(\"K{}\")", self.random.below(2)))
            }
            _ => self.creation(class, depth),
        }
    }

    /// A new object of the class or of a subtype, or an enum constant.
    pub(super) fn creation(&mut self, class: usize, depth: usize) -> Option<String> {
        let world = self.world;
        let is_shallow = self.scope.nesting < MAX_NESTING;
        let mut candidates = self.classes(&|other| other.level < self.scope.level || other.kind == Kind::Enum);
        candidates.retain(|&other| world.is_subclass(other, class));
        for _ in 0..3 {
            let chosen = self.choose(candidates.clone())?;
            let Class { kind, constructors, constants, level, .. } = &world.classes[chosen];
            if *kind == Kind::Enum {
                // An enum's constructors may not name its constants.
                let is_allowed = chosen != self.scope.class || !self.scope.is_initializing;
                return is_allowed.then(|| format!("{}.K{}", world.name(chosen), self.random.below(*constants)));
            }
            if *kind == Kind::Interface
                && is_shallow
                && self.has(Feature::Lambdas)
                && let Some(lambda) = self.lambda(chosen)
            {
                return Some(self.cast(&Ty::Class(chosen), &lambda));
            }
            let may_be_anonymous = is_shallow && self.has(Feature::AnonymousClasses) && *kind != Kind::Record;
            let is_anonymous = may_be_anonymous && self.random.one_in(if *kind == Kind::Concrete { 8 } else { 2 });
            if is_anonymous || matches!(kind, Kind::Concrete | Kind::Record) {
                let params = self.choose(constructors.clone()).unwrap_or_default();
                let arguments = self.scoped(|writer| {
                    // A class whose constructor takes an object of that class would otherwise be made without end.
                    writer.scope.level = if depth == 0 { *level } else { writer.scope.level };
                    writer.arguments(&params, depth.saturating_sub(1))
                });
                let body = if is_anonymous { self.anonymous_body(chosen) } else { String::new() };
                return Some(format!("new {}({arguments}){body}", world.spell(&Ty::Class(chosen))));
            }
        }
        None
    }

    /// Leaves only the final variables in scope.
    fn enter_closure(&mut self) {
        self.scope.locals.retain(|local| local.role == Role::Final);
        self.scope.loop_labels.clear();
        self.scope.nesting += 1;
    }

    fn lambda(&mut self, interface: usize) -> Option<String> {
        let (world, from) = (self.world, self.scope.class);
        let abstracts: Vec<&Member> =
            world.members(interface).into_iter().filter(|member| member.is_abstract).collect();
        let [method] = abstracts[..] else { return None };
        let members = self
            .classes(&|_| true)
            .into_iter()
            .flat_map(|class| world.members(class).into_iter().map(move |it| (class, it)));
        let fits = |&(class, other): &(usize, &Member)| {
            other.params == method.params
                && other.ty == method.ty
                && other.level <= method.level
                && world.can_access(from, class, other)
        };
        let referable = self.choose(members.filter(fits).collect());
        self.scoped(|writer| {
            writer.enter_closure();
            match referable.filter(|_| writer.random.one_in(3)) {
                Some((class, other)) if other.is_static => Some(format!("{}::{}", world.name(class), other.name)),
                Some((class, other)) => Some(format!("{}::{}", writer.receiver(class, 0)?, other.name)),
                None => {
                    Some(format!("({}) -> {{\n{}}}", writer.parameters(method.params.as_ref()?), writer.body(method)))
                }
            }
        })
    }

    pub(super) fn anonymous_body(&mut self, class: usize) -> String {
        let mut text = " {\n".to_owned();
        for method in self.world.members(class) {
            let can_override =
                method.params.is_some() && !method.is_static && method.visibility >= Visibility::Protected;
            if method.is_abstract || (can_override && self.random.one_in(3)) {
                text += &self.scoped(|writer| {
                    writer.enter_closure();
                    writer.scope.can_call_super = false;
                    writer.method(&Member { is_abstract: false, ..method.clone() }, false)
                });
            }
        }
        text + "}"
    }
}
