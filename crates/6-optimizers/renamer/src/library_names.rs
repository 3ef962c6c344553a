//! Follows the names that `-applymapping` gives to the classes and members of a library.
//!
//! The program is compiled against the library as it was, and is to run with the library as it was renamed. So the
//! library's declarations are renamed in the program's model of it. References then follow as they do within the
//! program, and so do the methods and lambdas that override the library's.

use indexmap::IndexSet;
use jarpress_classfile::{Flags, ReadError, Remap};
use jarpress_mapping::{ClassMapping, Mapping, MemberMapping};
use jarpress_names::{CallSite, Constant, Symbol, Type};
use jarpress_program::{Bodies, ClassId, Item, Lens, MethodId, Program};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::access::Packages;
use crate::entries::{REMOVED_CLASS, entry_for};
use crate::families::Families;
use crate::spellings::{self, Sense};
use crate::survey::Survey;

/// The library names that were added to the lens.
#[derive(Default)]
pub(crate) struct LibraryNames {
    /// The classes that the mapping lists.
    listed: IndexSet<ClassId>,
    classes: FxHashMap<Type, Type>,
    /// What cannot be followed, each with the reason.
    conflicts: Vec<String>,
}

/// Tells the lens the new names in libraries, and those of the program's methods that override a library's.
pub(crate) fn follow(
    program: &Program,
    mapping: &Mapping,
    survey: &Survey,
    families: &Families,
    lens: &mut Lens,
) -> LibraryNames {
    let mut names = LibraryNames::default();
    let parse = |name: &str| Type::from_binary_name(Symbol::new(name)).ok().filter(|ty| ty.is_class());
    let mut changed: FxHashSet<Item> = FxHashSet::default();
    for entry in mapping.classes.iter().filter(|entry| !entry.name.starts_with(REMOVED_CLASS)) {
        let class = parse(&entry.original).and_then(|ty| program.class(ty)).filter(|&it| program[it].is_library());
        let (Some(class), Some(name)) = (class, parse(&entry.name)) else { continue };
        if program[class].is_in_jdk() {
            names.refuse(program, class.into(), "it is a class of the JDK");
        } else if names.listed.insert(class) {
            lens.include_library(class);
            if name != program[class].ty() {
                lens.rename_class(class, name);
                names.classes.insert(program[class].ty(), name);
            }
            rename_members(program, class, entry, lens, &mut changed);
        }
    }
    if names.listed.is_empty() {
        return names;
    }
    // A class of another library may stand between the program's and one that is renamed.
    let used = survey.classes.iter().flat_map(|(_, uses)| &uses.classes).filter_map(|&ty| program.class(ty));
    let above = used.flat_map(|class| program.ancestors(class));
    above.filter(|&it| program[it].is_library() && !program[it].is_in_jdk()).for_each(|it| lens.include_library(it));

    let used = survey.classes.iter().flat_map(|(_, uses)| &uses.members).map(|used| used.member);
    for member in used.chain(families.all.iter().flat_map(|it| &it.overridden).map(|&it| it.into())) {
        if changed.remove(&member) {
            names.refuse(program, member, "the library has changed more of it than its name");
        }
    }
    names.rename_overriders(program, families, lens);
    names
}

/// Adds to `changed` the members that have another descriptor now.
fn rename_members(
    program: &Program,
    class: ClassId,
    entry: &ClassMapping,
    lens: &mut Lens,
    changed: &mut FxHashSet<Item>,
) {
    let key = |it: &MemberMapping| (it.original.clone(), it.ty.clone(), it.params.clone());
    let mut listed: FxHashMap<_, &MemberMapping> = FxHashMap::default();
    let is_own = |it: &&MemberMapping| it.holder.as_ref().is_none_or(|holder| *holder == entry.original);
    entry.stacks().filter_map(<[_]>::last).filter(is_own).for_each(|it| _ = listed.entry(key(it)).or_insert(it));
    for member in program[class].members() {
        match (listed.get(&key(&entry_for(program, member, Some(class)))), member) {
            (Some(found), _) if found.residual_signature.is_some() => _ = changed.insert(member),
            (Some(found), Item::Field(field)) => lens.rename_field(field, Symbol::new(&found.name)),
            (Some(found), Item::Method(method)) => lens.rename_method(method, Symbol::new(&found.name)),
            _ => {}
        }
    }
}

impl LibraryNames {
    fn refuse(&mut self, program: &Program, item: Item, why: &str) {
        self.conflicts.push(format!("{}: {why}", program.subject(item)));
    }

    /// Even a method that a rule keeps has to follow, or it would no longer override.
    fn rename_overriders(&mut self, program: &Program, families: &Families, lens: &mut Lens) {
        for family in &families.all {
            let new_name = |&method: &MethodId| lens.member_name(method.into()).unwrap_or(program[method].name());
            let names: IndexSet<Symbol> = family.overridden.iter().map(new_name).collect();
            if names.len() > 1 {
                self.refuse(program, family.members[0], "it overrides methods that now have different names");
            }
            let Some(&name) = names.first().filter(|&&it| it != program.name_of(family.members[0])) else { continue };
            for &member in &family.members {
                if let Item::Method(method) = member {
                    lens.rename_method(method, name);
                }
            }
        }
    }

    /// Prepares the program for the lens, which has all names by now. Returns what cannot be followed.
    pub(crate) fn finish(
        mut self,
        program: &mut Program,
        bodies: &mut Bodies,
        survey: &Survey,
        packages: &Packages,
        lens: &Lens,
    ) -> Result<Vec<String>, ReadError> {
        if self.listed.is_empty() {
            return Ok(self.conflicts);
        }
        for (class, uses) in &survey.classes {
            let used = uses.members.iter().map(|it| it.member);
            let used = used.chain(uses.classes.iter().filter_map(|&ty| program.class(ty)).map(Item::from));
            for item in used.collect::<Vec<Item>>() {
                self.check_access(program, *class, packages[*class], item);
            }
            let sites: Vec<CallSite> = uses.sites.iter().copied().filter(|site| site.is_lambda()).collect();
            let spells_class = uses.strings.iter().any(|&text| self.respell(text).is_some());
            for method in program[*class].methods().collect::<Vec<MethodId>>() {
                if spellings::restores_lambdas(program, method) {
                    self.respell_lambdas(program, bodies, method, &sites, lens)?;
                } else if spells_class {
                    let translate =
                        |sense, text| self.respell(text).filter(|_| matches!(sense, Sense::Class | Sense::Compared));
                    spellings::follow(program, bodies, method, translate, |_| true)?;
                }
            }
        }
        self.listed.iter().for_each(|&class| drop_namesakes(program, class, lens));
        Ok(self.conflicts)
    }

    fn respell(&self, text: Symbol) -> Option<Symbol> {
        spellings::respell_binary(text, |ty| self.classes.get(&ty).copied())
    }

    /// A class of the program may share a package with the library, as its tests do.
    fn check_access(&mut self, program: &Program, user: ClassId, package: &[u8], item: Item) {
        let holder = program[program.holder_of(item)].ty();
        if !program.flags_of(item).intersects(Flags::PUBLIC | Flags::PROTECTED)
            && self.classes.get(&holder).is_some_and(|new| new.package() != package)
        {
            let why = format!("it is not public, and has left the package of {}", program.subject(user));
            self.refuse(program, item, &why);
        }
    }

    /// The method also compares the names of the interface's method and of the one that implements the lambda. It
    /// switches on the hash of the second, so only the first can be changed.
    fn respell_lambdas(
        &mut self,
        program: &mut Program,
        bodies: &mut Bodies,
        method: MethodId,
        sites: &[CallSite],
        lens: &Lens,
    ) -> Result<(), ReadError> {
        let target = |site: CallSite| match site.args.get(1) {
            Some(Constant::MethodHandle(handle)) => handle.method().map(|it| it.name),
            _ => None,
        };
        let serializable = || sites.iter().copied().filter(|site| site.args.len() > 3);
        let mut names: FxHashMap<Symbol, Symbol> = FxHashMap::default();
        for site in serializable() {
            let new = lens.view(program).call_site(site);
            let is_ambiguous = *names.entry(site.name).or_insert(new.name) != new.name
                || (new.name != site.name && serializable().any(|other| target(other) == Some(site.name)));
            if is_ambiguous || target(new) != target(site) {
                self.refuse(program, method.into(), "it restores a serializable lambda by a name that has changed");
            }
        }
        let new_class = |ty: Type| self.classes.get(&ty).copied();
        let translate =
            |text: Symbol| names.get(&text).copied().or_else(|| spellings::respell_internal(text, new_class));
        spellings::replace_strings(program, bodies, method, translate)
    }
}

/// A member that the mapping does not list may be gone from the library, and another may have its name by now.
fn drop_namesakes(program: &mut Program, class: ClassId, lens: &Lens) {
    let mut members: Vec<Item> = program[class].members().collect();
    members.sort_by_key(|&member| lens.member_name(member).is_none());
    let (mut view, mut taken) = (lens.view(program), FxHashSet::default());
    members.retain(|&member| {
        let descriptor = match member {
            Item::Field(field) => view.ty(program[field].ty()).descriptor(),
            Item::Method(method) => view.proto(program[method].proto()).descriptor(),
            Item::Class(_) => b"",
        };
        !taken.insert((lens.member_name(member).unwrap_or_else(|| program.name_of(member)), descriptor))
    });
    let namesakes = members;
    program.retain_fields(class, |field| !namesakes.contains(&field.into()));
    program.retain_methods(class, |method| !namesakes.contains(&method.into()));
}
