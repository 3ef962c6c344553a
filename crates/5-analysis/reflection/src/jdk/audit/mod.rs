//! Checks the table against real JDKs. Each use of reflection that a scan finds must have a row in the table, or an
//! entry in `tests/jdk` that says why it needs none.

mod image;
mod verdicts;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use jarpress_classfile::{ClassFile, Flags, Instruction};
use jarpress_names::{Kind, MethodRef, Symbol, Type};
use jarpress_program::{Asks, ClassId, MethodId, Program};
use jarpress_testkit::Jdk;
use rustc_hash::FxHashSet;

use self::image::Image;
use self::verdicts::Verdicts;
use super::{Action, Row, TABLE, actions_on_subclasses};
use crate::sort::Sort;
use crate::terms::{Relation, Selection, Use};

static IMAGES: LazyLock<[Image; 2]> = LazyLock::new(|| Jdk::VERSIONS.map(Image::open));

/// What the table lists for JDK versions other than those that the tests use.
const OF_OTHER_JDKS: [&str; 4] = [
    "jdk/internal/misc/Unsafe#defineAnonymousClass",
    "sun/misc/Unsafe#defineAnonymousClass",
    "sun/misc/Unsafe#defineClass",
    "sun/reflect/Reflection#getCallerClass",
];

fn name_of(ty: Type) -> String {
    String::from_utf8_lossy(ty.internal_name()).into_owned()
}

/// The classes of which something is found in some JDK, each with the first evidence.
fn find(scan: impl Fn(&Image) -> Vec<(String, Symbol)>) -> BTreeMap<String, String> {
    IMAGES.iter().flat_map(scan).map(|(class, method)| (class, method.text().into_owned())).rev().collect()
}

/// The same for the methods that a program can name.
fn find_in_api(accepts: impl Fn(&Program, MethodId) -> bool) -> BTreeMap<String, String> {
    find(|image| {
        let program = &image.program;
        let methods = image.api.iter().flat_map(|&class| image.visible_methods(class));
        let methods = methods.filter(|&method| accepts(program, method)).map(|method| program[method].reference());
        methods.map(|method| (name_of(method.holder), method.name)).collect()
    })
}

fn is_primitive(action: Action) -> bool {
    use Action::*;
    matches!(action, FindClass { .. } | FindBundle | Find { .. } | Instantiate | Allocate | Define | Annotations)
        || matches!(action, Derive(Relation::Generics | Relation::Components) | Classes(Use::Proxy | Use::Beans))
        || matches!(action, Asks(asks) if asks.contains(self::Asks::DESERIALIZES))
}

/// `a/package/`, `a/Class`, `a/Class#method` or `"a.key"`.
fn has_row(head: &str) -> bool {
    match head.split_once('#') {
        Some((class, name)) => super::classes_with_row(Symbol::new(name)).any(|it| it == Type::class(class)),
        None if head.starts_with('"') => TABLE.keys.contains_key(&Symbol::new(head.trim_matches('"'))),
        None if head.ends_with('/') => TABLE.packages.contains_key(head.trim_end_matches('/').as_bytes()),
        None => {
            let class = Type::class(head);
            TABLE.other_methods.contains_key(&class)
                || TABLE.subclasses.contains_key(&class)
                || TABLE.always.iter().any(|&(it, _)| it == class)
        }
    }
}

#[test]
fn every_class_that_reflects_is_classified() {
    let known = ["rows", "own", "primitive", "helper", "tracer", "tool", "uncovered"];
    let verdicts = Verdicts::parse(include_str!("../../../tests/jdk/reflecting.txt"), &known);
    for heads in verdicts.0.values().filter_map(|verdict| verdict.strip_prefix("rows ")) {
        heads.split(' ').for_each(|head| assert!(has_row(head), "the table has no row for {head}"));
    }
    let helpers = verdicts.0.iter().filter(|(_, verdict)| **verdict == "helper");
    let helpers: FxHashSet<&[u8]> = helpers.map(|(class, _)| class.as_bytes()).collect();
    let rows = TABLE.by_name.values().flatten().filter(|row| row.actions.iter().copied().any(is_primitive));
    let names: FxHashSet<&[u8]> = rows.clone().map(|row| row.methods.name.as_bytes()).collect();
    let constructed: FxHashSet<&[u8]> =
        rows.filter(|row| row.methods.name == "<init>").map(|row| row.holder.internal_name()).collect();
    let may_reflect = |holder: &[u8], name: &[u8]| {
        (if name == b"<init>" { constructed.contains(holder) } else { names.contains(name) })
            || helpers.contains(holder)
    };
    verdicts.must_cover(&find(|image| {
        let program = &image.program;
        let reflects = |callee: &MethodRef| match helpers.contains(callee.holder.internal_name()) {
            true => callee.proto.params().contains(&Type::STRING) && callee.proto.result().is_reference(),
            false => program
                .resolve_method(*callee)
                .is_ok_and(|it| Row::of(program, it).own.iter().copied().any(is_primitive)),
        };
        let evidence =
            |name: &String| Some((name.clone(), image.callees(name, may_reflect).into_iter().find(reflects)?.name));
        image.names.iter().filter_map(evidence).collect()
    }));
}

#[test]
fn every_row_names_something_that_exists() {
    let exists = |class: Type, methods: Option<Selection>| {
        IMAGES.iter().map(|image| &image.program).any(|program| {
            let is_named = |methods: Selection, it: MethodId| {
                program[it].name() == methods.name && program[it].proto().params().starts_with(methods.params())
            };
            let declares = |class: ClassId, methods| program[class].methods().any(|it| is_named(methods, it));
            program.class(class).is_some_and(|class| methods.is_none_or(|methods| declares(class, methods)))
        })
    };
    let named = TABLE.by_name.values().flatten();
    let recorded = TABLE.recorded.iter().map(|it| (Type::class(it.holder), Selection::parse(it.name)));
    let methods = named.clone().map(|row| (row.holder, row.methods)).chain(recorded);
    let methods = methods.filter(|&(class, methods)| !exists(class, Some(methods)));
    let mut missing: Vec<String> =
        methods.map(|(class, it)| format!("{}#{}", name_of(class), it.name.text())).collect();

    let lists = TABLE.other_methods.values().chain(TABLE.subclasses.values()).chain(TABLE.packages.values());
    let actions = lists.chain(TABLE.keys.values()).chain(named.map(|row| &row.actions)).flatten();
    let operands = actions.chain(TABLE.always.iter().map(|(_, action)| action)).flat_map(|action| match *action {
        Action::Loads(ty, Use::Call(it)) | Action::Instances(ty, Use::Call(it)) => [&[ty], it.params()].concat(),
        Action::Loads(ty, _) | Action::Instances(ty, _) => vec![ty],
        _ => Vec::new(),
    });
    let holders = TABLE.other_methods.keys().chain(TABLE.subclasses.keys()).chain(TABLE.always.iter().map(|it| &it.0));
    missing.extend(holders.copied().chain(operands).filter(|&class| !exists(class, None)).map(name_of));

    let packages = TABLE.packages.keys().map(|package| format!("{}/", String::from_utf8_lossy(package)));
    missing
        .extend(packages.filter(|it| !IMAGES.iter().flat_map(|image| &image.names).any(|name| name.starts_with(it))));
    missing.sort();
    assert_eq!(missing, OF_OTHER_JDKS);
}

#[test]
fn every_method_of_reflection_has_a_row() {
    let found = find_in_api(|program, method| {
        let holder = program[method].reference().holder;
        let is_api = matches!(holder.internal_name(), b"java/lang/Class" | b"java/lang/invoke/MethodHandles$Lookup")
            || holder.package() == b"java/lang/reflect";
        is_api && program.is_subtype(holder, Type::THROWABLE) != Some(true) && !Row::of(program, method).is_listed()
    });
    assert_eq!(found, BTreeMap::new());
}

fn is_mirror(program: &Program, ty: Type) -> bool {
    // These are in the package of reflection, but stand for no class or member.
    let is_constant = |class: ClassId| program[class].flags.contains(Flags::ENUM);
    Sort::of(program, ty.element()) == Sort::Mirror && !program.class(ty.element()).is_some_and(is_constant)
}

/// Without a row, such a method keeps all that its operand leads to.
#[test]
fn every_method_that_takes_a_class_is_classified() {
    Verdicts::parse(include_str!("../../../tests/jdk/taking.txt"), &["whole"]).must_cover(&find_in_api(
        |program, method| {
            program[method].proto().params().iter().any(|&ty| is_mirror(program, ty))
                && !Row::of(program, method).is_listed()
        },
    ));
}

/// Unless its row says otherwise, such a method is taken to return a class of the JDK, or one that has escaped.
#[test]
fn every_method_that_returns_a_class_is_classified() {
    let verdicts = Verdicts::parse(include_str!("../../../tests/jdk/returning.txt"), &["own", "given", "uncovered"]);
    verdicts.must_cover(&find_in_api(|program, method| {
        is_mirror(program, program[method].proto().result())
            && Row::of(program, method).own.iter().all(|action| matches!(action, Action::Inert | Action::Shows))
    }));
}

#[test]
fn every_superclass_that_asks_for_its_class_is_classified() {
    let verdicts = Verdicts::parse(include_str!("../../../tests/jdk/own-class.txt"), &["harmless"]);
    verdicts.must_cover(&find(|image| {
        let program = &image.program;
        let is_extensible = |&class: &ClassId| {
            let can_construct = image.visible_methods(class).any(|it| program[it].is_constructor());
            program[class].is_interface() || (can_construct && !program[class].flags.contains(Flags::FINAL))
        };
        let supertypes = image.api.iter().copied().filter(is_extensible).flat_map(|class| program.ancestors(class));
        let supertypes: FxHashSet<Type> = supertypes.map(|class| program[class].ty()).collect();
        let has_row = |ty: Type| {
            actions_on_subclasses(ty).iter().any(|it| matches!(it, Action::Objects(Use::Name | Use::Identity)))
        };
        let names = supertypes.into_iter().filter(|&ty| !has_row(ty)).map(name_of);
        names.filter_map(|name| method_that_asks_for_its_class(image, &name).map(|it| (name, it))).collect()
    }));
}

fn method_that_asks_for_its_class(image: &Image, class: &str) -> Option<Symbol> {
    image.callees(class, |_, name| name == b"getClass").first()?;
    let file = ClassFile::parse(image.bytes(class).into_owned()).unwrap();
    let asks = |pair: &[Instruction]| matches!(pair, [Instruction::Load(Kind::Reference, 0), Instruction::Invoke(_, it)] if it.name == "getClass");
    let mut methods = file.methods.iter().filter(|method| !method.flags.contains(Flags::STATIC));
    let method = methods.find(|method| {
        method.code.as_ref().is_some_and(|code| code.decode_instructions().unwrap().instructions.windows(2).any(asks))
    });
    method.map(|method| method.name)
}
