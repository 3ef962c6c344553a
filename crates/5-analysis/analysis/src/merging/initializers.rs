//! Static initializers that can run at another time, and joining them.
//!
//! Being silent is not enough for that. If `A` reads a field of `C`, and `C` calls a method of `B`, then merging `A`
//! with `B` makes a cycle, in which `C` is seen half initialized. An initializer is *self-contained* if it is silent
//! and starts no other class of the program. It can then be on no cycle, wherever it goes.

use std::sync::OnceLock;

use jarpress_classfile::Flags;
use jarpress_ir::{Builder, Op, ValueType};
use jarpress_names::{InvokeKind, Signature, Type};
use jarpress_program::{Balance, Bodies, ClassId, MethodId, Program};
use jarpress_reachability::Reachability;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::dispatch::{Targets, select_below};
use crate::{Dispatch, Initialization, Initializations, Linker, Purity, code_size, initialization, splice};

/// How many methods are followed from one initializer.
const MAX_METHODS: usize = 64;
/// On how many classes a virtual call is followed.
const MAX_CLASSES: usize = 256;

/// Answers questions on initializers. The analyses behind it run when the first answer needs them.
pub struct Initializers<'a> {
    program: &'a Program,
    bodies: &'a Bodies,
    reachability: &'a Reachability,
    initializations: Initializations<'a>,
    self_contained: OnceLock<FxHashSet<ClassId>>,
}

impl<'a> Initializers<'a> {
    /// The estimated bytes that a joined initializer may have, which is well below the JVM's limit.
    pub const MAX_SIZE: u32 = 30_000;

    /// For a program as it is now.
    pub fn new(program: &'a Program, bodies: &'a Bodies, reachability: &'a Reachability) -> Self {
        let initializations = Initializations::new(program, bodies);
        Self { program, bodies, reachability, initializations, self_contained: OnceLock::new() }
    }

    /// The estimated size of a class's initializer; `None` if that is frozen.
    pub fn size(program: &Program, bodies: &Bodies, class: ClassId) -> Option<u32> {
        program[class].method(Signature::CLINIT).map_or(Some(0), |it| Some(code_size(bodies.get(it)?).code))
    }

    /// Whether a class's own initializer, if it has one, is self-contained. The JDK's count as such.
    pub fn is_self_contained(&self, class: ClassId) -> bool {
        let program = self.program;
        match program[class].method(Signature::CLINIT) {
            None => true,
            Some(_) if program[class].is_library() => crate::library::is_platform(program[class].ty()),
            Some(_) => self.self_contained.get_or_init(|| self.find_self_contained()).contains(&class),
        }
    }

    fn find_self_contained(&self) -> FxHashSet<ClassId> {
        let program = self.program;
        let loner = |&class: &ClassId| {
            let initializer = program[class].method(Signature::CLINIT)?;
            Some((initializer, self.methods_of_loner(class)?))
        };
        let loners: Vec<(MethodId, Vec<MethodId>)> =
            program.classes().par_iter().balanced().filter_map(loner).collect();
        let methods = loners.iter().flat_map(|(_, methods)| methods).copied();
        let purity = Purity::among(program, self.bodies, &Dispatch::default(), methods);
        let silent = loners.iter().filter(|&&(initializer, _)| purity.is_silent(initializer));
        silent.map(|&(initializer, _)| program[initializer].holder()).collect()
    }

    /// What the initialization of a class can lead to; `None` if that is unknown.
    pub fn reach(&self, class: ClassId) -> Option<Initialization> {
        self.initializations.of(class)
    }

    /// See [`Initializations::is_contained`].
    pub fn is_contained(&self, class: ClassId) -> bool {
        self.initializations.is_contained(class)
    }

    /// The methods of the program that a class's initializer calls; `None` if they are many, or start another class.
    fn methods_of_loner(&self, class: ClassId) -> Option<Vec<MethodId>> {
        let program = self.program;
        let mut pending: Vec<MethodId> = program[class].method(Signature::CLINIT).into_iter().collect();
        let mut methods = Vec::new();
        while let Some(method) = pending.pop() {
            if program.is_library(method) || methods.contains(&method) {
                continue;
            }
            methods.push(method);
            let linker = Linker::of(program, method);
            for (_, prim) in self.bodies.get(method).filter(|_| methods.len() <= MAX_METHODS)?.prims() {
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
                            pending.extend(self.targets(called)?.known);
                        }
                        program[called].is_static().then(|| program[called].holder())
                    }
                    Op::InvokeDynamic(site) if site.is_lambda() => program.class(site.proto.result()),
                    _ => None,
                };
                if touched.is_some_and(|it| it != class && !program[it].is_library()) {
                    return None;
                }
            }
        }
        Some(methods)
    }

    /// All that a virtual call can run, if that is known and there are few receivers.
    fn targets(&self, called: MethodId) -> Option<Targets> {
        let holder = self.program[called].holder();
        let is_few = self.reachability.instantiated_subtypes(holder).len() <= MAX_CLASSES;
        is_few.then(|| select_below(self.program, self.reachability, holder, called)).filter(|it| it.is_complete)
    }

    /// The classes whose initializers run, if they have not yet, when `class` is initialized. It comes first itself.
    pub fn triggered(program: &Program, class: ClassId) -> impl Iterator<Item = ClassId> {
        initialization::triggered(program, class)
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
