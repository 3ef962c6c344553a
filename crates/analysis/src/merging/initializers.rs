//! Static initializers that can run at another time, and joining them.
//!
//! Being silent is not enough for that. If `A` reads a field of `C`, and `C` calls a method of `B`, then merging `A`
//! with `B` makes a cycle, in which `C` is seen half initialized. An initializer is *self-contained* if it is silent
//! and starts no other class of the program. It can then be on no cycle, wherever it goes.

use std::sync::OnceLock;

use jarpress_classfile::Flags;
use jarpress_ir::{Builder, Op, ValueType};
use jarpress_names::{InvokeKind, Signature, Type};
use jarpress_program::{Bodies, ClassId, MethodId, Program};
use jarpress_reachability::Reachability;
use rustc_hash::FxHashSet;

use crate::{Dispatch, Linker, Purity, code_size, splice};

/// How many methods are followed from one initializer.
const MAX_METHODS: usize = 64;
/// How many classes are followed from one initializer.
const MAX_CLASSES: usize = 256;

/// Answers questions on initializers. The analyses behind it run when the first answer needs them.
pub struct Initializers<'a> {
    program: &'a Program,
    bodies: &'a Bodies,
    reachability: &'a Reachability,
    dispatch: OnceLock<Dispatch>,
    purity: OnceLock<Purity>,
}

impl<'a> Initializers<'a> {
    /// The estimated bytes that a joined initializer may have, which is well below the JVM's limit.
    pub const MAX_SIZE: u32 = 30_000;

    /// For a program as it is now.
    pub fn new(program: &'a Program, bodies: &'a Bodies, reachability: &'a Reachability) -> Self {
        Self { program, bodies, reachability, dispatch: OnceLock::new(), purity: OnceLock::new() }
    }

    fn dispatch(&self) -> &Dispatch {
        self.dispatch.get_or_init(|| Dispatch::compute(self.program, self.reachability))
    }

    /// The estimated size of a class's initializer; `None` if that is frozen.
    pub fn size(program: &Program, bodies: &Bodies, class: ClassId) -> Option<u32> {
        program[class].method(Signature::CLINIT).map_or(Some(0), |it| Some(code_size(bodies.get(it)?).code))
    }

    /// Whether a class's own initializer, if it has one, is self-contained. The JDK's count as such.
    pub fn is_self_contained(&self, class: ClassId) -> bool {
        let program = self.program;
        let Some(initializer) = program[class].method(Signature::CLINIT) else { return true };
        if program[class].is_library() {
            return crate::library::is_platform(program[class].ty());
        }
        let purity = || self.purity.get_or_init(|| Purity::compute(program, self.bodies, self.dispatch()));
        self.started_by(class).is_some_and(|started| started.is_empty()) && purity().is_silent(initializer)
    }

    /// All classes of the program whose initialization a class's initializer may lead to; `None` if that is unknown.
    pub fn all_started_by(&self, class: ClassId) -> Option<FxHashSet<ClassId>> {
        let (mut pending, mut started) = (vec![class], FxHashSet::default());
        while let Some(next) = pending.pop().filter(|_| started.len() <= MAX_CLASSES) {
            let direct = if self.program[next].is_library() { Vec::new() } else { self.started_by(next)? };
            let ancestors = direct.into_iter().flat_map(|it| self.program.ancestors(it));
            pending.extend(ancestors.filter(|&it| started.insert(it)));
        }
        (started.len() <= MAX_CLASSES).then_some(started)
    }

    /// The other classes of the program whose initialization a class's initializer can start by itself; `None` if it
    /// runs too much code to tell. What libraries call back is not followed.
    fn started_by(&self, class: ClassId) -> Option<Vec<ClassId>> {
        let program = self.program;
        let mut pending: Vec<MethodId> = program[class].method(Signature::CLINIT).into_iter().collect();
        let (mut seen, mut started) = (FxHashSet::default(), Vec::new());
        while let Some(method) = pending.pop() {
            if program.is_library(method) || !seen.insert(method) {
                continue;
            }
            let linker = Linker::of(program, method);
            for (_, prim) in self.bodies.get(method).filter(|_| seen.len() <= MAX_METHODS)?.prims() {
                let touched = match prim.op {
                    Op::New(ty) => program.class(ty),
                    Op::Field(access, field) if access.is_static() => {
                        Some(program[linker.field(access, field)?].holder())
                    }
                    Op::Invoke(..) | Op::Construct(_) => {
                        let (called, dispatches) = linker.call(prim.op)?;
                        if !dispatches {
                            pending.push(called);
                        } else if !program.is_library(called) {
                            pending.extend(&Some(self.dispatch().targets(called)).filter(|it| it.is_complete)?.known);
                        }
                        program[called].is_static().then(|| program[called].holder())
                    }
                    Op::InvokeDynamic(site) if site.is_lambda() => program.class(site.proto.result()),
                    _ => None,
                };
                started.extend(touched.filter(|&it| it != class && !program[it].is_library()));
            }
        }
        started.sort_unstable();
        started.dedup();
        Some(started)
    }

    /// The classes whose initializers run, if they have not yet, when `class` is initialized. It comes first itself.
    pub fn triggered(program: &Program, class: ClassId) -> impl Iterator<Item = ClassId> {
        let has_default = |interface: ClassId| {
            program[interface].methods().any(|it| !program[it].flags.intersects(Flags::STATIC | Flags::ABSTRACT))
        };
        let limit = if program[class].is_interface() { 1 } else { usize::MAX };
        program.ancestors(class).take(limit).filter(move |&ancestor| {
            program[ancestor].method(Signature::CLINIT).is_some()
                && (ancestor == class || !program[ancestor].is_interface() || has_default(ancestor))
        })
    }
}

/// Leaves one of the classes with an initializer that runs those of all, in this order. They must be lifted.
pub fn concatenate_initializers(program: &mut Program, bodies: &mut Bodies, classes: &[ClassId]) {
    let parts: Vec<MethodId> = classes.iter().filter_map(|&class| program[class].method(Signature::CLINIT)).collect();
    let [.., _, last] = parts[..] else { return };
    let mut builder = Builder::new(&[], ValueType::Void);
    let mut calls = Vec::new();
    for &part in &parts {
        let (call, next) = (builder.join(&[]), builder.join(&[]));
        builder.jump(call, &[]);
        builder.switch_to(call);
        builder.prim(Op::Invoke(InvokeKind::Static, program[part].reference()), &[]);
        builder.jump(next, &[]);
        builder.switch_to(next);
        calls.push(call);
    }
    builder.return_(&[]);
    let mut function = builder.finish();
    for (&part, call) in parts.iter().zip(calls) {
        splice(&mut function, call, 0, &bodies.take(part).expect("the initializer is lifted"), Type::VOID);
        program.retain_methods(program[part].holder(), |method| method != part || part == last);
    }
    function.normalize();
    program[last].flags |= Flags::STATIC;
    bodies.insert(last, function);
}
