//! How reflection gets from a class or a member to others, as by `getSuperclass`. What it reaches must stay.

use jarpress_classfile::{Flags, generic};
use jarpress_names::{Proto, Signature, Symbol, Type};
use jarpress_program::{ClassId, Item, MethodId, Program, Seen};

use crate::Analysis;
use crate::sort::Kinds;
use crate::terms::{Filter, Origin, Relation, SetId};

impl Analysis<'_> {
    /// Adds what is related to an item to the set `to`.
    pub(super) fn relate(&mut self, relation: Relation, item: Item, to: SetId, site: Option<MethodId>) {
        let program = self.program;
        match (relation, item) {
            (Relation::Select(index), _) => self.select(index as usize, item, to, site),
            (Relation::Filter(filter), _) => {
                if self.passes(filter, item) {
                    self.sets.add(to, item);
                }
            }
            (Relation::Ancestry, Item::Class(class)) if !self.sets.contains(to, class) => {
                program.ancestors(class).for_each(|ancestor| self.sets.add(to, ancestor));
            }
            (Relation::Ancestry, _) => {}
            (Relation::Declaration, _) => self.sets.add(to, item),
            (Relation::Constructed, _) => self.sets.add(to, program.holder_of(item)),
            (Relation::Respelled(pattern, style), Item::Class(class)) => {
                let named = self.class_named(&pattern.with_name(style.spell(program[class].ty())));
                named.into_iter().for_each(|class| self.sets.add(to, class));
            }
            // From a library's class, only its methods can lead back to the program.
            _ if program.is_library(item) => {}
            _ => {
                let (of_item, of_related) = relation.shows(item);
                // Trusted rules decide which classes keep their attributes. We only keep what those attributes refer
                // to.
                if !self.trusts_rules || self.sets.origin(to) != Origin::Lost {
                    self.see(item, of_item, site);
                }
                // In a signature, `Outer<T>.Inner` stands for the class `Outer$Inner`, so the two names must stay related.
                let has_owner = |signature: Symbol| signature.as_bytes().contains(&b'.');
                let names_owner = relation == Relation::Generics && signature_of(program, item).is_some_and(has_owner);
                let of_related =
                    if names_owner && !self.trusts_rules { Seen::NAME | Seen::NESTING } else { of_related };
                for related in related(program, relation, item) {
                    self.see(related, Seen::FOUND | Seen::HELD | of_related, site);
                    self.sets.add(to, related);
                }
            }
        }
    }

    fn passes(&self, filter: Filter, item: Item) -> bool {
        let program = self.program;
        let fits = |ty: Type| program.is_subtype(program[program.holder_of(item)].ty(), ty) != Some(false);
        match filter {
            Filter::Annotated(annotation) => super::annotations::is_annotated(program, item, annotation),
            Filter::Fitting(ty) => fits(ty),
            Filter::Usable { arity, is_static, fitting } => {
                let has_arity = |arity: u8| matches!(item, Item::Method(method) if program[method].proto().params().len() == usize::from(arity));
                arity.is_none_or(has_arity)
                    && (!is_static || program.flags_of(item).contains(Flags::STATIC))
                    && fitting.is_none_or(fits)
                    && !(Kinds::of_item(program, item) == Kinds::CONSTRUCTOR
                        && program.flags_of(program.holder_of(item)).intersects(Flags::ABSTRACT | Flags::ENUM))
            }
        }
    }
}

impl Relation {
    /// What it leads to from items of these kinds.
    pub(super) fn kinds(self, from: Kinds, selector: impl FnOnce(u32) -> Kinds) -> Kinds {
        match self {
            Self::Filter(_) => from,
            Self::Select(index) => Some(selector(index)).filter(|kinds| !kinds.is_all()).unwrap_or(from),
            Self::EnclosingMethod => Kinds::METHOD | Kinds::CONSTRUCTOR,
            Self::Declaration => Kinds::CLASS | Kinds::METHOD | Kinds::CONSTRUCTOR,
            Self::Components => Kinds::FIELD,
            Self::Accessor => Kinds::METHOD,
            _ => Kinds::CLASS,
        }
    }

    /// What following the relation reveals about an item, and about those that it leads to.
    fn shows(self, item: Item) -> (Seen, Seen) {
        match (self, item) {
            (Self::Generics, _) => (Seen::SIGNATURE, Seen::empty()),
            (Self::Holder | Self::EnclosingMethod, Item::Class(_)) => (Seen::NESTING, Seen::empty()),
            (Self::Nested, _) => (Seen::empty(), Seen::NESTING | Seen::MODIFIERS),
            (Self::PackageInfo, _) => (Seen::empty(), Seen::NAME),
            _ => Default::default(),
        }
    }
}

pub(super) fn related(program: &Program, relation: Relation, item: Item) -> Vec<Item> {
    let mut found: Vec<Item> = Vec::new();
    let mut types: Vec<Type> = Vec::new();
    match (relation, item) {
        (Relation::Generics, Item::Class(class)) => {
            types.extend(program[class].supertypes().chain(mentioned(program[class].attributes.common.signature)));
        }
        (Relation::Generics | Relation::ValueType, Item::Field(field)) => {
            let signature = program[field].attributes.common.signature.filter(|_| relation == Relation::Generics);
            types.extend(mentioned(signature).chain([program[field].ty()]));
        }
        (Relation::Generics, Item::Method(method)) => {
            types.extend(program[method].proto().types().chain(mentioned(program[method].attributes.common.signature)));
        }
        (Relation::ValueType, Item::Method(method)) => types.push(program[method].proto().result()),
        (Relation::ParameterTypes, Item::Method(method)) => types.extend(program[method].proto().params()),
        (Relation::Exceptions, Item::Method(method)) => types.extend(&program[method].attributes.exceptions),
        (Relation::Holder, Item::Field(_) | Item::Method(_)) => found.push(program.holder_of(item).into()),
        (Relation::Accessor, Item::Field(field)) => {
            let signature = Signature { name: program[field].name(), proto: Proto::new(&[], program[field].ty()) };
            found.extend(program[program[field].holder()].method(signature).map(Item::from));
        }
        (_, Item::Class(class)) => related_to_class(program, relation, class, &mut found, &mut types),
        _ => {}
    }
    if relation == Relation::Generics {
        // A type variable knows its declaration, and its bounds.
        found.push(program.holder_of(item).into());
        for scope in generic_scopes(program, item) {
            found.extend(Some(scope).filter(|it| matches!(it, Item::Method(_))));
            types.extend(mentioned(signature_of(program, scope)));
        }
        if matches!(item, Item::Method(_)) && declares_variables(program, item) {
            found.push(item);
        }
    }
    found.extend(types.into_iter().filter_map(|ty| program.class(ty.element())).map(Item::from));
    found
}

fn related_to_class(
    program: &Program,
    relation: Relation,
    class: ClassId,
    found: &mut Vec<Item>,
    types: &mut Vec<Type>,
) {
    let (data, attributes) = (&program[class], &program[class].attributes);
    match relation {
        Relation::Supertypes => found.extend(program.ancestors(class).skip(1).map(Item::from)),
        Relation::Holder => {
            types.extend(enclosing(program, class));
        }
        Relation::EnclosingMethod => {
            let method = attributes.enclosing_method.and_then(|enclosing| enclosing.method_ref());
            found.extend(method.and_then(|method| program.resolve_method(method).ok()).map(Item::from));
        }
        Relation::Nested => {
            for holder in program.superclasses(class).map(|it| &program[it]).filter(|it| !it.is_library()) {
                let rows = holder.attributes.inner_classes.iter().filter(|row| row.outer == Some(holder.ty()));
                types.extend(rows.map(|row| row.inner));
            }
        }
        Relation::Nest => {
            let host = program.input_class(data.nest_host());
            types.extend(
                host.iter().flat_map(|&host| &program[host].attributes.nest_members).chain(&[data.nest_host()]),
            );
        }
        Relation::Permitted => types.extend(attributes.permitted_subclasses.iter().flatten()),
        Relation::Components => {
            let fields = attributes.record.iter().flatten().filter_map(|it| data.field(it.name, it.ty));
            found.extend(fields.map(Item::from));
        }
        Relation::PackageInfo => {
            let (package, separator) = (data.ty().package(), if data.ty().package().is_empty() { "" } else { "/" });
            let info = Type::from_internal_name(&[package, separator.as_bytes(), b"package-info"].concat());
            let info = info.ok().and_then(|ty| program.input_class(ty));
            found.extend(
                info.filter(|&it| !program[it].attributes.common.annotations.visible.is_empty()).map(Item::from),
            );
        }
        _ => {}
    }
}

fn enclosing(program: &Program, class: ClassId) -> Option<Type> {
    let (ty, attributes) = (program[class].ty(), &program[class].attributes);
    let outer = attributes.inner_classes.iter().find(|row| row.inner == ty).and_then(|row| row.outer);
    outer.or(attributes.enclosing_method.map(|method| method.class))
}

fn signature_of(program: &Program, item: Item) -> Option<Symbol> {
    match item {
        Item::Class(class) => program[class].attributes.common.signature,
        Item::Field(field) => program[field].attributes.common.signature,
        Item::Method(method) => program[method].attributes.common.signature,
    }
}

/// The generic classes and methods around an item, if its signature may use their type variables.
fn generic_scopes(program: &Program, item: Item) -> impl Iterator<Item = Item> {
    /// Malformed classes may enclose each other.
    const MAX_NESTING: usize = 16;
    let innermost =
        signature_of(program, item).filter(|it| has_variable(it.as_bytes())).map(|_| program.holder_of(item));
    let classes = std::iter::successors(innermost, |&class| program.input_class(enclosing(program, class)?));
    let with_method =
        |class: ClassId| related(program, Relation::EnclosingMethod, class.into()).into_iter().chain([class.into()]);
    classes.take(MAX_NESTING).flat_map(with_method).filter(|&scope| declares_variables(program, scope))
}

fn declares_variables(program: &Program, item: Item) -> bool {
    signature_of(program, item).is_some_and(|it| it.as_bytes().starts_with(b"<"))
}

/// Whether a generic signature may use a type variable.
pub(crate) fn has_variable(signature: &[u8]) -> bool {
    signature.starts_with(b"T") || signature.windows(2).any(|it| it[1] == b'T' && b"<;[+-():^BCDFIJSZ".contains(&it[0]))
}

fn mentioned(signature: Option<Symbol>) -> impl Iterator<Item = Type> {
    signature.into_iter().flat_map(generic::classes)
}
