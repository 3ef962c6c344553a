//! What relies on two classes being in one package. Each such need is met by widening, or else by keeping the two
//! together.

use jarpress_classfile::{Flags, Visibility};
use jarpress_ir::entity::SecondaryMap;
use jarpress_names::{Symbol, Type};
use jarpress_program::{Asks, Balance, ClassId, Item, Program};
use jarpress_reflection::Observable;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::families::Families;
use crate::survey::{MemberUse, Survey, Uses, Way};

#[derive(Default)]
pub(crate) struct Needs {
    /// An item that must become public if this class ends up in another package.
    widenings: Vec<(ClassId, Item)>,
    /// Classes that must share a package.
    pub(crate) ties: Vec<(ClassId, ClassId)>,
    /// Classes that share their package with a class that is not ours to move.
    pub(crate) stuck: Vec<ClassId>,
}

impl Needs {
    pub(crate) fn find(program: &Program, survey: &Survey, families: &Families) -> Self {
        let mut needs = Self::default();
        let of_class = |(class, uses): &(ClassId, Uses)| Self::of_class(program, *class, uses);
        for part in survey.classes.par_iter().balanced().map(of_class).collect::<Vec<Self>>() {
            needs.widenings.extend(part.widenings);
            needs.ties.extend(part.ties);
            needs.stuck.extend(part.stuck);
        }
        for &(method, overridden) in &families.package_overrides {
            needs.add(program, program[method].holder(), overridden.into());
        }
        needs.add_reflection(program, survey);
        needs
    }

    fn of_class(program: &Program, class: ClassId, uses: &Uses) -> Self {
        let mut needs = Self::default();
        let data = &program[class];
        let is_neighbour = |ty: &Type| ty.package() == data.ty().package();
        for &ty in uses
            .classes
            .iter()
            .chain(data.attributes.permitted_subclasses.iter().flatten())
            .filter(|it| is_neighbour(it))
        {
            match program.input_class(ty) {
                Some(named) => needs.add(program, class, named.into()),
                None if program.class(ty).is_some_and(|it| program[it].flags.contains(Flags::PUBLIC)) => {}
                None => needs.stuck.push(class),
            }
        }
        for used in &uses.members {
            if program.flags_of(used.member).visibility() != Visibility::Private
                && !is_inherited_right(program, class, uses, used)
            {
                needs.add(program, class, used.member);
            }
        }
        needs.ties.extend(data.attributes.nest_host.and_then(|host| Some((class, program.input_class(host)?))));
        // The JDK heeds packages when it looks for inherited hooks and constructors, as for serialization.
        for ancestor in program.superclasses(class).skip(1).filter(|&it| is_neighbour(&program[it].ty())) {
            let is_hook = |&method: &_| {
                program.flags_of(method) & (Flags::PUBLIC | Flags::PROTECTED | Flags::PRIVATE | Flags::STATIC)
                    == Flags::empty()
                    && program.pins.keeps_access(method)
            };
            program[ancestor].methods().filter(is_hook).for_each(|hook| needs.add(program, class, hook.into()));
        }
        needs
    }

    /// `user` needs `item`, which it can reach today.
    fn add(&mut self, program: &Program, user: ClassId, item: Item) {
        let holder = program.holder_of(item);
        let is_neighbour = || program[holder].ty().package() == program[user].ty().package();
        if holder == user || program.flags_of(item).contains(Flags::PUBLIC) || !is_neighbour() {
            return;
        }
        if program[holder].is_library() {
            self.stuck.push(user);
        } else if program.pins.keeps_access(item) || program[holder].has_other_versions() {
            self.ties.push((user, holder));
        } else {
            self.widenings.push((user, item));
        }
    }

    /// Reflection checks access as the JVM does, so whoever uses it may need any neighbour that it can find.
    fn add_reflection(&mut self, program: &Program, survey: &Survey) {
        let mut users: FxHashMap<&[u8], Vec<ClassId>> = FxHashMap::default();
        for (class, _) in survey.classes.iter().filter(|(_, uses)| uses.asks.contains(Asks::MEMBERS)) {
            users.entry(program[*class].ty().package()).or_default().push(*class);
        }
        for &class in program.classes() {
            let Some(users) = users.get(program[class].ty().package()) else { continue };
            let is_found = |&member: &Item| {
                program.pins.keeps_shape(member) && program.flags_of(member).visibility() != Visibility::Private
            };
            let mut found: Vec<Item> = program[class].members().filter(is_found).collect();
            found.extend(
                (!found.is_empty() || Observable::of(program).class_object(class)).then_some(Item::from(class)),
            );
            for &user in users {
                found.iter().for_each(|&item| self.add(program, user, item));
            }
        }
    }

    pub(crate) fn widen(&self, program: &mut Program, packages: &Packages) {
        for &(user, item) in &self.widenings {
            if packages[user] != packages[program.holder_of(item)] {
                set_visibility(program, item, Visibility::Public);
            }
        }
    }
}

/// Whether `class` may use a protected member from any package.
fn is_inherited_right(program: &Program, class: ClassId, uses: &Uses, used: &MemberUse) -> bool {
    let flags = program.flags_of(used.member);
    if !flags.contains(Flags::PROTECTED) || !program.inherits(class, program.holder_of(used.member)) {
        return false;
    }
    let is_constructor = matches!(used.member, Item::Method(method) if program[method].name() == Symbol::INIT);
    match used.way {
        // The class that the JDK makes for a lambda inherits nothing.
        Way::Handle => false,
        Way::Special => !is_constructor || !uses.allocated.contains(&used.holder),
        Way::Plain => {
            flags.contains(Flags::STATIC) || program.class(used.holder).is_some_and(|it| program.inherits(it, class))
        }
    }
}

pub(crate) fn set_visibility(program: &mut Program, item: Item, visibility: Visibility) {
    let flags = match item {
        Item::Class(class) => &mut program[class].flags,
        Item::Field(field) => &mut program[field].flags,
        Item::Method(method) => &mut program[method].flags,
    };
    *flags = flags.with_visibility(visibility);
}

/// The new package of each class, in internal form.
pub(crate) type Packages = SecondaryMap<ClassId, &'static [u8]>;
