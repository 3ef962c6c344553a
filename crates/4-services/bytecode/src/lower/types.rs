//! The type that the verifier will see for each value, and the casts that it then needs.
//!
//! Passes replace values without regard for the verifier: they know that an object has some class, where the verifier
//! sees only a supertype. A cast that cannot fail closes each such gap here, once, for all passes.
//!
//! A parameter that receives several types takes its declared type if that serves. The input's frames were made from
//! those types, so the verifier loads no class that it did not load before.

use jarpress_ir::entity::{EntityRef, PrimaryMap, SecondaryMap};
use jarpress_ir::{Function, Node, Op, Prim, Tail, Value, ValueType};
use jarpress_names::{ArrayKind, InvokeKind, Type};
use jarpress_program::{ClassId, Item, MethodId, Program};
use rustc_hash::FxHashMap;

use crate::Bailout;

pub(super) struct Types {
    /// Later stages add their temporaries.
    pub(super) of: PrimaryMap<Value, ValueType>,
    /// By user and operand index.
    pub(super) casts: FxHashMap<(Node, usize), Type>,
}

impl Types {
    pub(super) fn infer(program: &Program, method: MethodId, function: &Function) -> Result<Self, Bailout> {
        let solve = |prefers_declared: bool| {
            let mut inference = Inference {
                program,
                function,
                class: program[method].holder(),
                types: (0..function.value_count()).map(|index| function[Value::new(index)].ty).collect(),
                outgrown: SecondaryMap::new(),
                prefers_declared,
            };
            inference.propagate();
            let casts = inference.casts(program[method].proto().result())?;
            Ok(Self { of: inference.types, casts })
        };
        match solve(true) {
            Ok(types) if types.casts.is_empty() || function.conts().len() == 1 => Ok(types),
            _ => solve(false),
        }
    }
}

struct Inference<'a> {
    program: &'a Program,
    function: &'a Function,
    class: ClassId,
    types: PrimaryMap<Value, ValueType>,
    /// Parameters that received a value which their declared type cannot hold. Remembering them keeps the iteration
    /// monotone.
    outgrown: SecondaryMap<Value, bool>,
    prefers_declared: bool,
}

impl Inference<'_> {
    fn propagate(&mut self) {
        let function = self.function;
        for &param in function.conts()[1..].iter().flat_map(|&cont| &function[cont].params) {
            if let ValueType::Ref(_) = self.types[param] {
                self.types[param] = ValueType::Null;
            }
        }
        loop {
            let mut changed = false;
            for &chain in function.chains() {
                let handler = &function[chain];
                let caught = ValueType::Ref(handler.catch.unwrap_or(Type::THROWABLE));
                changed |= self.widen(function[handler.jump.target].params[0], caught);
            }
            for &cont in function.conts() {
                for (value, prim) in function.prims_of(cont) {
                    let ty = prim.op.result_type(prim.args.first().map(|&arg| self.types[arg]));
                    changed |= std::mem::replace(&mut self.types[value], ty) != ty;
                }
            }
            for jump in function.jumps().filter(|jump| jump.target != function.return_cont()) {
                for (&arg, &phi) in jump.args.iter().zip(function[jump.target].phis()) {
                    changed |= self.widen(phi, self.types[arg]);
                }
            }
            if !changed {
                return;
            }
        }
    }

    /// Widens a parameter's type to hold `incoming`, and returns whether that changed it.
    fn widen(&mut self, param: Value, incoming: ValueType) -> bool {
        let current = self.types[param];
        self.types[param] = match (current, incoming) {
            (ValueType::Null, _) => incoming,
            (ValueType::Ref(a), ValueType::Ref(b)) if a != b => ValueType::Ref(self.join(param, a, b)),
            _ => current,
        };
        self.types[param] != current
    }

    fn join(&mut self, param: Value, a: Type, b: Type) -> Type {
        let program = self.program;
        let declared = if let ValueType::Ref(ty) = self.function[param].ty { ty } else { Type::OBJECT };
        self.outgrown[param] |= [a, b].iter().any(|&ty| program.is_assignable(ty, declared) == Some(false));
        let declared = Some(declared).filter(|_| !self.outgrown[param]);
        // A class that only a frame named may have been removed since.
        let usable = declared.filter(|&ty| program.is_loadable(ty));
        if let Some(usable) = usable.filter(|_| self.prefers_declared) {
            return usable;
        }
        match program.common_superclass(a, b).filter(|_| program.is_loadable(a) && program.is_loadable(b)) {
            Some(Type::OBJECT) => usable.unwrap_or(Type::OBJECT),
            Some(common) => common,
            None => declared.unwrap_or(Type::OBJECT),
        }
    }

    fn casts(&self, result: Type) -> Result<FxHashMap<(Node, usize), Type>, Bailout> {
        let function = self.function;
        let mut casts = FxHashMap::default();
        for &cont in function.conts() {
            for (value, prim) in function.prims_of(cont) {
                for (index, (&arg, wanted)) in prim.args.iter().zip(prim.op.operand_types()).enumerate() {
                    let wanted = if index == 0 { self.first_operand(prim, wanted)? } else { wanted };
                    casts.extend(self.cast(arg, wanted).map(|ty| ((Node::Value(value), index), ty)));
                }
            }
            let cast = match &function[cont].tail {
                Tail::Throw { exception, .. } => self.cast(*exception, Type::THROWABLE),
                Tail::InvokeContinuation(jump) if jump.target == function.return_cont() => {
                    jump.args.first().and_then(|&returned| self.cast(returned, result))
                }
                _ => None,
            };
            casts.extend(cast.map(|ty| ((Node::Tail(cont), 0), ty)));
        }
        Ok(casts)
    }

    fn cast(&self, value: Value, wanted: Type) -> Option<Type> {
        let ValueType::Ref(ty) = self.types[value] else { return None };
        // The verifier takes any class for an interface, so an array needs only to become an `Object`.
        let is_interface = || self.program.class(wanted).is_some_and(|class| self.program[class].is_interface());
        (ty != wanted && wanted != Type::OBJECT && self.program.is_assignable(ty, wanted) == Some(false))
            .then(|| if is_interface() { Type::OBJECT } else { wanted })
    }

    /// The verifier asks more of some receivers and arrays than the operation's own table says.
    fn first_operand(&self, prim: &Prim, wanted: Type) -> Result<Type, Bailout> {
        let (program, own) = (self.program, self.program[self.class].ty());
        let ValueType::Ref(ty) = self.types[prim.args[0]] else { return Ok(wanted) };
        let is_inherited = |holder: Type| {
            ty != own && holder != own && program.superclasses(self.class).any(|class| program[class].ty() == holder)
        };
        let member: Option<Item> = match prim.op {
            Op::Invoke(InvokeKind::Special | InvokeKind::InterfaceSpecial, _) => return Ok(own),
            Op::ArrayLength | Op::ArrayLoad(ArrayKind::Byte) | Op::ArrayStore(ArrayKind::Byte) if !ty.is_array() => {
                return match self.function[prim.args[0]].ty {
                    ValueType::Ref(declared) if declared.is_array() => Ok(declared),
                    _ => Err(Bailout::Unsupported("the type of an array is unknown")),
                };
            }
            Op::Invoke(InvokeKind::Virtual, method) if !ty.is_array() && is_inherited(method.holder) => {
                program.resolve_method(method).ok().map(Item::from)
            }
            Op::Field(access, field) if !access.is_static() && is_inherited(field.holder) => {
                program.resolve_field(field).ok().map(Item::from)
            }
            _ => None,
        };
        Ok(if member.is_some_and(|member| program.needs_own_receiver(self.class, member)) { own } else { wanted })
    }
}
