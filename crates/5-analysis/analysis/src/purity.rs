//! Side effects: which calls can be removed, and which class initializations can be delayed or skipped unobservably.
//!
//! A method is *pure* if it always returns, and writes only to objects that it allocated or is constructing. A static
//! initializer is *silent* if it is pure except for writing its own class's fields, and reads nothing that could
//! change. It then does the same whenever it runs. Both properties are computed bottom-up, so recursion and cycles
//! among initializers have neither. Nor has a loop, since it may not terminate.

use jarpress_classfile::Flags;
use jarpress_ir::entity::{EntityRef, SecondaryMap};
use jarpress_ir::{Def, Function, Literal, Op, Prim, Tail, Value, ValueType};
use jarpress_names::{ArrayKind, CallSite, FieldAccess, FieldRef, Signature, Symbol, Type};
use jarpress_program::{Balance, Bodies, ClassId, MethodId, Program};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

use crate::{Dispatch, Initializers, Linker, library, triggered_initializers};

/// Longer chains of pure calls are cut off, which keeps the analysis linear.
const MAX_DEPTH: usize = 12;
/// A virtual call with more targets is not looked into.
const MAX_TARGETS: usize = 8;
/// A larger allocation may be there to provoke `OutOfMemoryError`.
const MAX_HARMLESS_LENGTH: i32 = 1 << 20;

#[derive(Clone, Copy, PartialEq, Debug, Default)]
enum Summary {
    #[default]
    Impure,
    Pending,
    Pure {
        /// The parameters that must not be null, as bits.
        needs_non_null: u32,
        reads_state: bool,
    },
}

/// The pure methods and the silent initializers of a program.
#[derive(Clone, Debug)]
pub struct Purity {
    methods: SecondaryMap<MethodId, Summary>,
    /// The classes with instance methods whose initialization [is contained](Initializers::is_contained).
    contained: FxHashSet<ClassId>,
}

/// Where a primitive stands.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    /// The program.
    pub program: &'a Program,
    /// The enclosing method.
    pub method: MethodId,
    /// The program's call targets.
    pub dispatch: &'a Dispatch,
    /// The enclosing body.
    pub function: &'a Function,
}

impl<'a> Scope<'a> {
    fn linker(self) -> Linker<'a> {
        Linker::of(self.program, self.method)
    }
}

/// Why a primitive is not known to be harmless.
#[derive(Clone, Copy, PartialEq)]
enum Doubt {
    Harmful,
    Pending,
}

/// For a harmless primitive, whether it reads state that can change.
type Verdict = Result<bool, Doubt>;

fn require(holds: bool) -> Result<(), Doubt> {
    if holds { Ok(()) } else { Err(Doubt::Harmful) }
}

impl Purity {
    /// Summarizes every lifted method.
    pub fn compute(program: &Program, bodies: &Bodies, dispatch: &Dispatch) -> Self {
        Self::among(program, bodies, dispatch, bodies.iter().map(|(method, _)| method))
    }

    /// Summarizes some lifted methods, and takes all others for impure.
    pub(crate) fn among(
        program: &Program,
        bodies: &Bodies,
        dispatch: &Dispatch,
        methods: impl Iterator<Item = MethodId>,
    ) -> Self {
        let mut pending: Vec<MethodId> = methods.collect();
        let on_instances = pending.iter().filter(|&&method| !program[method].is_static());
        let holders: FxHashSet<ClassId> = on_instances.map(|&method| program[method].holder()).collect();
        let initializations = Initializers::new(program, bodies);
        let contained = holders.into_par_iter().filter(|&class| initializations.is_contained(class));
        let mut purity =
            Self { methods: SecondaryMap::with_capacity(program.id_bounds()[2]), contained: contained.collect() };
        let is_opaque =
            |method: MethodId| program.pins.keeps_shape(method) || program[method].flags.contains(Flags::SYNCHRONIZED);
        pending.iter().for_each(|&method| purity.methods[method] = Summary::Pending);
        for _ in 0..MAX_DEPTH {
            let summarize = |&method: &MethodId| {
                let Some(function) = bodies.get(method).filter(|_| !is_opaque(method)) else { return Summary::Impure };
                purity.summarize(Scope { program, method, dispatch, function })
            };
            let summaries: Vec<Summary> = pending.par_iter().balanced().map(summarize).collect();
            pending.iter().zip(summaries).for_each(|(&method, summary)| purity.methods[method] = summary);
            let before = pending.len();
            pending.retain(|&method| purity.methods[method] == Summary::Pending);
            if pending.len() == before {
                break;
            }
        }
        purity
    }

    /// Whether a primitive whose result is unused can go. `is_non_null` says whether the operand at an index is known
    /// not to be null.
    ///
    /// A store into an object that the function made counts as harmless, so the object must be unused too. The same
    /// goes for a constructor call.
    pub fn is_harmless(&self, scope: Scope<'_>, prim: &Prim, mut is_non_null: impl FnMut(usize) -> bool) -> bool {
        Judge { purity: self, scope, is_summary: false, is_non_null: &mut is_non_null }.prim(prim).is_ok()
    }

    /// Whether the method `from` can do without triggering the initialization of `class`.
    pub fn can_skip_initialization(&self, program: &Program, from: MethodId, class: ClassId) -> bool {
        self.initialization_from(program, from, class).is_ok()
    }

    /// While a static method runs, its class is known to be usable. An instance method may be running on an object that
    /// escaped from a failed initialization, and a subclass whose initialization is delayed could then fail with its
    /// superclass. Superclasses never count as initialized: one may have triggered this class and failed afterwards.
    fn initialization_from(&self, program: &Program, from: MethodId, class: ClassId) -> Result<(), Doubt> {
        let home = program[from].holder();
        let is_usable = (class == home && program[from].is_static()) || self.contained.contains(&home);
        self.initialization(program, class, |ancestor| ancestor == home && is_usable)
    }

    /// Whether one static initializer is silent, whatever those of its class's supertypes do.
    pub(crate) fn is_silent(&self, initializer: MethodId) -> bool {
        self.call(initializer, &mut |_| true) == Ok(false)
    }

    /// Whether all that initializing `class` runs is silent.
    pub fn initializes_silently(&self, program: &Program, class: ClassId) -> bool {
        self.initialization(program, class, |_| false).is_ok()
    }

    /// Whether all that can run between the start of a class's initialization and its own initializer is silent.
    pub fn supertypes_initialize_silently(&self, program: &Program, class: ClassId) -> bool {
        let is_silent = |ty: Type| program.class(ty).is_some_and(|parent| self.initializes_silently(program, parent));
        program[class].is_interface() || program[class].supertypes().all(is_silent)
    }

    /// Whether initializing `class`, apart from the ancestors for which `is_done` holds, is silent.
    fn initialization(
        &self,
        program: &Program,
        class: ClassId,
        is_done: impl Fn(ClassId) -> bool,
    ) -> Result<(), Doubt> {
        let lineage = program.lineage(class);
        if is_done(class) || (lineage.is_certain() && !lineage.has_initializer) {
            return Ok(());
        }
        let is_known = |it: ClassId| {
            !program[it].has_other_versions() && program[it].supertypes().all(|ty| program.class(ty).is_some())
        };
        require(if program[class].is_interface() { is_known(class) } else { program.ancestors(class).all(is_known) })?;
        let to_run = |&it: &ClassId| !library::is_platform(program[it].ty()) && !is_done(it);
        for ancestor in triggered_initializers(program, class).filter(to_run) {
            let initializer = program[ancestor].method(Signature::CLINIT).ok_or(Doubt::Harmful)?;
            require(!self.call(initializer, &mut |_| true)?)?;
        }
        Ok(())
    }

    fn call(&self, method: MethodId, is_non_null: &mut dyn FnMut(usize) -> bool) -> Verdict {
        match self.methods[method] {
            Summary::Impure => Err(Doubt::Harmful),
            Summary::Pending => Err(Doubt::Pending),
            Summary::Pure { needs_non_null, reads_state } => {
                require((0..32).filter(|index| needs_non_null & 1 << index != 0).all(is_non_null)).map(|()| reads_state)
            }
        }
    }

    fn summarize(&self, scope: Scope<'_>) -> Summary {
        let function = scope.function;
        let (mut needs_non_null, mut reads_state, mut is_pending) = (0, false, false);
        if !always_returns(function) {
            return Summary::Impure;
        }
        for (_, prim) in function.prims() {
            let mut is_non_null = |index: usize| {
                let arg = prim.args[index];
                let param = function.params().iter().take(32).position(|&param| param == arg);
                param.inspect(|index| needs_non_null |= 1 << index).is_some() || is_never_null(function, arg)
            };
            match (Judge { purity: self, scope, is_summary: true, is_non_null: &mut is_non_null }).prim(prim) {
                Ok(reads) => reads_state |= reads,
                Err(Doubt::Pending) => is_pending = true,
                Err(Doubt::Harmful) => return Summary::Impure,
            }
        }
        if is_pending { Summary::Pending } else { Summary::Pure { needs_non_null, reads_state } }
    }
}

/// Whether there is neither a loop nor a throw. Handlers cannot run if all primitives turn out harmless.
fn always_returns(function: &Function) -> bool {
    let mut is_seen: SmallVec<[bool; 64]> = smallvec![false; function.cont_count()];
    function.conts().iter().all(|&cont| {
        let tail = &function[cont].tail;
        is_seen[cont.index()] = true;
        !matches!(tail, Tail::Throw { .. } | Tail::Unreachable) && tail.targets().all(|target| !is_seen[target.index()])
    })
}

/// Whether an instance of exactly this class may have a finalizer that does anything.
pub fn may_be_finalized(program: &Program, class: ClassId) -> bool {
    let finalizer = program.finalizer(class).map(|method| program[method].reference().holder);
    !matches!(finalizer, Ok(Type::OBJECT | Type::ENUM))
}

fn is_never_null(function: &Function, value: Value) -> bool {
    match &function[value].def {
        Def::Literal(literal) => *literal != Literal::Null,
        Def::Prim(prim) => matches!(prim.op, Op::New(_) | Op::Construct(_) | Op::NewArray { .. } | Op::ConstClass(_)),
        _ => false,
    }
}

struct Judge<'a> {
    purity: &'a Purity,
    scope: Scope<'a>,
    /// Whether the whole of the method is being summarized.
    is_summary: bool,
    is_non_null: &'a mut dyn FnMut(usize) -> bool,
}

impl Judge<'_> {
    fn prim(&mut self, prim: &Prim) -> Verdict {
        let (linker, function) = (self.scope.linker(), self.scope.function);
        if !function.effects(prim).is_observable() {
            return Ok(false);
        }
        let length_is_small =
            |&length: &Value| matches!(function.as_literal(length), Some(Literal::Int(0..=MAX_HARMLESS_LENGTH)));
        let is_harmless = match prim.op {
            Op::Field(access, field) => return self.field(prim, access, field),
            Op::Invoke(..) | Op::Construct(_) => return self.call(prim),
            Op::New(ty) => return self.allocation(ty).map(|()| false),
            Op::InvokeDynamic(site) => return self.call_site(site).map(|()| false),
            Op::ConstClass(ty) | Op::InstanceOf(ty) => linker.links_type(ty),
            Op::NewArray { ty, dimensions } => {
                dimensions == 1 && length_is_small(&prim.args[0]) && linker.links_type(ty)
            }
            Op::ArrayLength | Op::NullCheck => (self.is_non_null)(0),
            Op::ArrayLoad(_) => self.new_array_at(prim).is_some(),
            Op::ArrayStore(kind) => self
                .new_array_at(prim)
                .is_some_and(|array| kind != ArrayKind::Reference || self.can_store(prim.args[2], array)),
            _ => false,
        };
        require(is_harmless).map(|()| false)
    }

    /// The type of the array that a load or a store goes to, if the function made it and the index is within it.
    fn new_array_at(&self, access: &Prim) -> Option<Type> {
        let function = self.scope.function;
        let Prim { op: Op::NewArray { ty, .. }, args, .. } = function.as_prim(function.resolve(access.args[0]))? else {
            return None;
        };
        let (Literal::Int(length), Literal::Int(index)) =
            (function.as_literal(args[0])?, function.as_literal(access.args[1])?)
        else {
            return None;
        };
        (0..length).contains(&index).then_some(*ty)
    }

    fn can_store(&self, value: Value, array: Type) -> bool {
        let (program, function) = (self.scope.program, self.scope.function);
        let ValueType::Ref(ty) = function[function.resolve(value)].ty else { return true };
        let is_trusted = program.class(ty.element()).is_none_or(|class| !program[class].is_interface());
        array == Type::OBJECT_ARRAY || (is_trusted && program.is_subtype(ty.array(), array) == Some(true))
    }

    /// Whether an object was made, or is being constructed, by this function.
    fn is_new(&self, object: Value) -> bool {
        let function = self.scope.function;
        let object = function.resolve(object);
        function[object].ty.is_uninit()
            || function.as_prim(object).is_some_and(|prim| matches!(prim.op, Op::Construct(_)))
    }

    fn initialization(&self, class: ClassId) -> Result<(), Doubt> {
        self.purity.initialization_from(self.scope.program, self.scope.method, class)
    }

    fn field(&mut self, prim: &Prim, access: FieldAccess, reference: FieldRef) -> Verdict {
        let Linker { program, from } = self.scope.linker();
        require(access != FieldAccess::PutField || self.is_new(prim.args[0]))?;
        let id = self.scope.linker().field(access, reference).ok_or(Doubt::Harmful)?;
        let field = &program[id];
        let is_own_initializer =
            self.is_summary && field.holder() == from && program[self.scope.method].name() == Symbol::CLINIT;
        match access {
            FieldAccess::PutField => Ok(false),
            FieldAccess::PutStatic => require(is_own_initializer).map(|()| false),
            _ if program.pins.has_no_side_effects(id) => Ok(true),
            _ if field.flags.contains(Flags::VOLATILE) => Err(Doubt::Harmful),
            FieldAccess::GetField => require((self.is_non_null)(0)).map(|()| !self.is_new(prim.args[0])),
            FieldAccess::GetStatic => {
                self.initialization(field.holder())?;
                // A class's own methods may run while it is only half initialized.
                let is_settled = field.holder() != from && field.flags.contains(Flags::FINAL);
                let is_standard_stream = reference.holder.internal_name() == b"java/lang/System";
                Ok(!is_own_initializer && (!is_settled || is_standard_stream))
            }
        }
    }

    fn allocation(&self, ty: Type) -> Result<(), Doubt> {
        let linker = self.scope.linker();
        let class = linker
            .program
            .class(ty)
            .filter(|_| linker.program.can_access_type(linker.from, ty))
            .ok_or(Doubt::Harmful)?;
        require(!linker.program[class].flags.intersects(Flags::ABSTRACT | Flags::INTERFACE))?;
        require(!may_be_finalized(linker.program, class))?;
        self.initialization(class)
    }

    fn call(&mut self, prim: &Prim) -> Verdict {
        let Scope { program, dispatch, function, .. } = self.scope;
        let call @ (resolved, _) = self.scope.linker().call(prim.op).ok_or(Doubt::Harmful)?;
        if program.pins.has_no_side_effects(resolved) {
            return Ok(true);
        }
        // It is the constructor of `Object` that registers an object with a finalizer.
        let is_first_constructor =
            matches!(prim.op, Op::Construct(_)) && function.params().first() != prim.args.first();
        require(!is_first_constructor || !may_be_finalized(program, program[resolved].holder()))?;
        require(!prim.op.dereferences() || (self.is_non_null)(0))?;
        let single = dispatch.single_target(program, call);
        if program.is_library(resolved) {
            let is_array_clone =
                matches!(prim.op, Op::Invoke(_, method) if method.holder.is_array() && method.name == "clone");
            let is_reference =
                |&index: &usize| matches!(function[prim.args[index]].ty, ValueType::Ref(_) | ValueType::Null);
            require(
                is_array_clone || (single.is_some() && library::is_pure_library_method(program[resolved].reference())),
            )?;
            return require((0..prim.args.len()).filter(is_reference).all(&mut *self.is_non_null))
                .map(|()| is_array_clone);
        }
        if program[resolved].is_static() {
            self.initialization(program[resolved].holder())?;
        }
        let all = dispatch.targets(resolved);
        let targets = if single.is_some() { single.as_slice() } else { &all.known };
        require(single.is_some() || (all.is_complete && targets.len() <= MAX_TARGETS))?;
        targets
            .iter()
            .try_fold(false, |reads_state, &target| Ok(reads_state | self.purity.call(target, self.is_non_null)?))
    }

    fn call_site(&self, site: CallSite) -> Result<(), Doubt> {
        let linker = self.scope.linker();
        if site.is_string_concat() {
            return require(site.proto.params().iter().all(|&ty| !ty.is_reference() || ty == Type::STRING));
        }
        require(linker.lambda(site).is_some())?;
        // A lambda's class initializes those of its interfaces that have default methods.
        let interface = linker.program.class(site.proto.result()).ok_or(Doubt::Harmful)?;
        linker.program.ancestors(interface).try_for_each(|ancestor| self.initialization(ancestor))
    }
}
