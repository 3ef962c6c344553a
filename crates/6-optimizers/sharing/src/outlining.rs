//! Replaces sequences that many classes repeat by calls of shared methods.
//!
//! ```java
//! new StringBuilder("x = ").append(x).toString()      ⇒      Outlines.concatenate("x = ", x)
//! throw new IllegalStateException(message);           ⇒      Outlines.raise(message); throw null;
//! ```
//!
//! The call is shorter, but most of the gain is in the pool, which no longer needs the names of the JDK's classes.
//!
//! This is sound because a shared method runs the very calls that it replaces, and names only public members of the JDK.
//! Its class has no initializer. An `append` is put off until the end of its chain only if nothing in between could tell.
//! A stack trace from a throw or from an object's `toString` gains a frame. So those stay where the output has line
//! numbers, and everything stays in a method whose frame the program looks at.

mod sites;

use indexmap::IndexMap;
use jarpress_classfile::{Flags, MethodInfo};
use jarpress_diagnostics::Remark;
use jarpress_ir::{Builder, Function, Literal, Op, Tail, Value, ValueType};
use jarpress_names::{InvokeKind, MethodRef, Proto, Symbol, Type};
use jarpress_pass::{Preserved, ProgramContext, ProgramPass};
use jarpress_program::{Balance, Bodies, ClassId, MethodId, Program};
use jarpress_rewriting::{can_stand_beside, place_for_shared_class};
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use self::sites::{Outline, Site};

/// A class file without members, with what the shared methods have in common, and its zip entry.
const CLASS_BYTES: usize = 400;
/// A shared method.
const METHOD_BYTES: usize = 80;
/// The pool entries by which a class calls one.
const REFERENCE_BYTES: usize = 40;
/// Those for `StringBuilder`, its constructor, an `append` or two and `toString`.
const BUILDER_BYTES: usize = 150;
/// More shared methods than this would slow the start of the program, which verifies them all at once.
const MAX_METHODS: usize = 250;

/// The pass `outlining`. Its class and methods have long names unless the program is renamed afterwards.
#[derive(Clone, Copy, Debug, Default)]
pub struct Outlining {
    keeps_lines: bool,
}

impl Outlining {
    /// Its name in options and remarks.
    pub const NAME: &'static str = "outlining";

    /// Says whether the output has line numbers. If it has, what can show in a stack trace stays where it is.
    pub fn keeping_lines(self, keeps_lines: bool) -> Self {
        Self { keeps_lines }
    }

    /// The sites of a class that it gains from giving up.
    fn sites_in(self, program: &Program, bodies: &Bodies, class: ClassId) -> Vec<Site> {
        let (mut sites, mut builders) = (Vec::new(), 0);
        for (method, function) in program[class].methods().filter_map(|it| Some((it, bodies.get(it)?))) {
            builders += function.prims().filter(|(_, prim)| prim.op == Op::New(Type::STRING_BUILDER)).count();
            if can_stand_beside(program, class) && !program.pins.forbids_inlining(method) {
                let found = sites::concatenations(method, function).chain(sites::throws(program, method, function));
                sites.extend(found.filter(|site| !(self.keeps_lines && site.shows_in_traces)));
            }
        }
        let mut saved: FxHashMap<Outline, usize> = FxHashMap::default();
        let mut concatenations = 0;
        for site in sites.iter().filter(|it| matches!(it.outline, Outline::Concatenation(_))) {
            *saved.entry(site.outline).or_default() += site.saved_code();
            concatenations += 1;
        }
        // A class that needs no builder any more can afford references that do not pay on their own.
        let loss: usize = saved.values().map(|&bytes| REFERENCE_BYTES.saturating_sub(bytes)).sum();
        if concatenations < builders || loss > BUILDER_BYTES {
            sites.retain(|site| saved.get(&site.outline).is_none_or(|&bytes| bytes > REFERENCE_BYTES));
        }
        sites
    }
}

impl ProgramPass for Outlining {
    fn name(&self) -> &'static str {
        Self::NAME
    }

    fn preserves(&self) -> Preserved {
        Preserved::Liveness
    }

    fn run(&mut self, program: &mut Program, bodies: &mut Bodies, context: &ProgramContext<'_>) -> bool {
        let Some(beside) = place_for_shared_class(program) else { return false };
        let by_class: Vec<Vec<Site>> =
            program.classes().par_iter().balanced().map(|&class| self.sites_in(program, bodies, class)).collect();
        let mut worthwhile = worthwhile_outlines(&by_class);
        worthwhile.retain(|_| context.consume_fuel(program[beside].original()));
        if worthwhile.is_empty() {
            return false;
        }

        let host = program.synthesize_class(beside, "Outlines", Flags::FINAL | Flags::SUPER);
        let shared: FxHashMap<Outline, MethodRef> =
            worthwhile.into_iter().map(|outline| (outline, declare(program, bodies, host, outline))).collect();
        let mut by_method: FxHashMap<MethodId, Vec<Site>> = FxHashMap::default();
        for site in by_class.into_iter().flatten().filter(|site| shared.contains_key(&site.outline)) {
            by_method.entry(site.method).or_default().push(site);
        }
        bodies.par_iter_mut_lazily().for_each(|(method, function)| {
            let Some(sites) = by_method.get(&method) else { return };
            sites.iter().for_each(|site| replace(function, site, shared[&site.outline]));
            function.normalize();
            context.remarks().emit(|| {
                let subject = program.subject(method);
                Remark::applied(Self::NAME, &subject, "OUTLINED", format!("{subject} now calls shared code."))
            });
        });
        true
    }
}

/// Those that save more than they cost, the best first; or none, if together they do not pay for a class.
fn worthwhile_outlines(by_class: &[Vec<Site>]) -> Vec<Outline> {
    let mut saved: IndexMap<Outline, (usize, Option<usize>), FxBuildHasher> = IndexMap::default();
    for (class, site) in by_class.iter().enumerate().flat_map(|(class, sites)| sites.iter().map(move |it| (class, it)))
    {
        let (bytes, last_class) = saved.entry(site.outline).or_default();
        let is_first_in_class = last_class.replace(class) != Some(class);
        *bytes += site.saved_code() + if is_first_in_class { site.outline.saved_pool() } else { 0 };
    }
    let gain = |(outline, (bytes, _)): (Outline, (usize, _))| Some((outline, bytes.checked_sub(METHOD_BYTES)?));
    let mut gains: Vec<(Outline, usize)> = saved.into_iter().filter_map(gain).collect();
    gains.sort_by_key(|&(_, gain)| std::cmp::Reverse(gain));
    gains.truncate(if gains.iter().map(|&(_, gain)| gain).sum::<usize>() > CLASS_BYTES { MAX_METHODS } else { 0 });
    gains.into_iter().map(|(outline, _)| outline).collect()
}

fn declare(program: &mut Program, bodies: &mut Bodies, host: ClassId, outline: Outline) -> MethodRef {
    let (stem, proto) = match outline {
        Outline::Concatenation(proto) => ("concatenate", proto),
        Outline::Throw(constructor) => ("raise", constructor.proto),
    };
    let types: Vec<ValueType> = proto.params().iter().map(|&ty| ValueType::of(ty)).collect();
    let mut builder = Builder::new(&types, ValueType::of(proto.result()));
    let params: Vec<Value> = (0..types.len()).map(|index| builder.param(index)).collect();
    match outline {
        Outline::Concatenation(_) => {
            let on_builder = |name: &str, params: &[Type], result: Type| MethodRef {
                holder: Type::STRING_BUILDER,
                name: Symbol::new(name),
                proto: Proto::new(params, result),
            };
            let raw = builder.prim(Op::New(Type::STRING_BUILDER), &[]);
            let mut chain = builder.prim(Op::Construct(on_builder("<init>", &[], Type::VOID)), &[raw]);
            for (&param, &ty) in params.iter().zip(proto.params()) {
                let append = on_builder("append", &[ty], Type::STRING_BUILDER);
                chain = builder.prim(Op::Invoke(InvokeKind::Virtual, append), &[chain, param]);
            }
            let text =
                builder.prim(Op::Invoke(InvokeKind::Virtual, on_builder("toString", &[], Type::STRING)), &[chain]);
            builder.return_(&[text]);
        }
        Outline::Throw(constructor) => {
            let raw = builder.prim(Op::New(constructor.holder), &[]);
            let exception = builder.prim(Op::Construct(constructor), &[&[raw], &params[..]].concat());
            // With this cast, the verifier does not load the exception's class, which an older JVM may lack.
            let exception = builder.prim(Op::CheckCast(Type::THROWABLE), &[exception]);
            builder.throw(exception);
        }
    }
    let name = Symbol::new(&format!("{stem}{}", program[host].methods().count()));
    let flags = Flags::PUBLIC | Flags::STATIC;
    let method =
        program.add_method(host, MethodInfo { flags, name, proto, code: None, attributes: Default::default() });
    bodies.insert(method, builder.finish());
    program[method].reference()
}

fn replace(function: &mut Function, site: &Site, shared: MethodRef) {
    let last = function.as_prim_mut(site.last).expect("a site is made of primitives");
    *last = last.sibling(Op::Invoke(InvokeKind::Static, shared), &site.args);
    site.earlier.iter().for_each(|&prim| function.remove(prim));
    if let Outline::Throw(_) = site.outline {
        function[site.last].ty = ValueType::Void;
        // The verifier needs an end. This one keeps the handlers, by which HotSpot sees that locks are released.
        let null = function.literal(Literal::Null);
        if let Tail::Throw { exception, .. } = &mut function[site.cont].tail {
            *exception = null;
        }
    }
}
