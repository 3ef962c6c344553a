//! The interface method of a lambda's class: it adapts its arguments, calls the implementation, and adapts the result.

use jarpress_analysis::Linker;
use jarpress_classfile::Flags;
use jarpress_ir::{Builder, Function, Op, Value, ValueType};
use jarpress_names::{
    CallSite, Constant, FieldAccess, FieldRef, HandleData, InvokeKind, MethodRef, Proto, Signature, Symbol, Type,
};
use jarpress_program::{ClassId, Program};
use jarpress_reflection::Observable;

/// Each primitive type with its wrapper, and the method that unwraps that.
const WRAPPERS: [(Type, &str, &str); 8] = [
    (Type::BOOLEAN, "java/lang/Boolean", "booleanValue"),
    (Type::BYTE, "java/lang/Byte", "byteValue"),
    (Type::CHAR, "java/lang/Character", "charValue"),
    (Type::SHORT, "java/lang/Short", "shortValue"),
    (Type::INT, "java/lang/Integer", "intValue"),
    (Type::LONG, "java/lang/Long", "longValue"),
    (Type::FLOAT, "java/lang/Float", "floatValue"),
    (Type::DOUBLE, "java/lang/Double", "doubleValue"),
];

/// A call site of `LambdaMetafactory.metafactory` that is known to link.
pub(super) struct Lambda {
    pub(super) site: CallSite,
    /// The descriptor of the interface's method.
    pub(super) proto: Proto,
    /// The same with the type arguments filled in. The arguments are cast to these types.
    instantiated: Proto,
    implementation: Op,
    /// What the implementation takes, a receiver first, and what it yields.
    params: Vec<Type>,
    result: Type,
    /// Whether the result needs a cast to the type that the interface's method returns.
    casts_result: bool,
}

impl Lambda {
    pub(super) fn of(linker: Linker<'_>, site: CallSite) -> Option<Self> {
        let program = linker.program;
        let [Constant::MethodType(proto), Constant::MethodHandle(handle), Constant::MethodType(instantiated)] =
            site.args[..]
        else {
            return None;
        };
        let (implementation, receiver, reference, result) = match *handle {
            HandleData::Invoke(kind, it) => {
                (Op::Invoke(kind, it), kind.has_receiver().then_some(it.holder), it, it.proto.result())
            }
            HandleData::New(it) => (Op::Construct(it), None, it, it.holder),
            HandleData::Field(..) => return None,
        };
        let params: Vec<Type> = receiver.iter().chain(reference.proto.params()).copied().collect();
        let (target, interface) = (linker.lambda(site)?, program.class(site.proto.result())?);
        let given: Vec<Type> = site.proto.params().iter().chain(instantiated.params()).copied().collect();
        let links = given.len() == params.len()
            && proto.params().len() == instantiated.params().len()
            && site.proto.params().iter().zip(&params).all(|(from, to)| from.is_reference() == to.is_reference())
            && given.iter().zip(&params).all(|(&from, &to)| is_convertible(program, from, to));
        // Such a method has code that we do not see, or a descriptor that only the call site gives.
        let is_special = program[target].flags.contains(Flags::NATIVE | Flags::VARARGS);
        let is_serializable = program.is_subtype(site.proto.result(), Type::SERIALIZABLE) != Some(false);
        // A real frame would stand where the JVM hides the lambda's.
        let counts_frames = program.pins.forbids_inlining(target);
        // The only instance would be made after the interface's initializer, which could then find it missing.
        let initializes = |it: ClassId| !program[it].is_in_jdk() && program[it].method(Signature::CLINIT).is_some();
        let is_special = is_special
            || program.ancestors(interface).any(initializes)
            || program.ancestors(interface).any(|it| Observable::of(program).lambda_class(it));
        let casts_result = result.is_reference() && program.is_subtype(result, proto.result()) != Some(true);
        (links && !is_special && !is_serializable && !counts_frames).then_some(Self {
            site,
            proto,
            instantiated,
            implementation,
            params,
            result,
            casts_result,
        })
    }

    /// The field of the lambda's class that holds a captured value.
    pub(super) fn field(&self, class: Type, index: usize) -> FieldRef {
        FieldRef { holder: class, name: Symbol::new(&format!("captured${index}")), ty: self.site.proto.params()[index] }
    }

    /// The method's body in `class`. Without a class, the captured values are parameters too. `None` if a value would
    /// need a conversion that we do not make.
    pub(super) fn forwarder(&self, class: Option<Type>) -> Option<Function> {
        let captured = self.site.proto.params();
        let leading = class.as_ref().map_or(captured, std::slice::from_ref);
        let types: Vec<ValueType> = leading.iter().chain(self.proto.params()).map(|&ty| ValueType::of(ty)).collect();
        let mut builder = Builder::new(&types, ValueType::of(self.proto.result()));
        let mut args = Vec::new();
        if let Op::Construct(constructor) = self.implementation {
            args.push(builder.prim(Op::New(constructor.holder), &[]));
        }
        for index in 0..captured.len() {
            let read = class.map(|class| Op::Field(FieldAccess::GetField, self.field(class, index)));
            args.push(
                read.map_or(builder.param(index.min(leading.len() - 1)), |read| {
                    builder.prim(read, &[builder.param(0)])
                }),
            );
        }
        for (index, (&declared, &actual)) in self.proto.params().iter().zip(self.instantiated.params()).enumerate() {
            let mut value = builder.param(leading.len() + index);
            if declared != actual {
                value = builder.prim(
                    Op::CheckCast(Some(actual).filter(|it| it.is_reference() && declared.is_reference())?),
                    &[value],
                );
            }
            args.push(convert(&mut builder, value, actual, self.params[captured.len() + index])?);
        }
        let mut result = builder.prim(self.implementation, &args);
        let wanted = self.proto.result();
        if wanted == Type::VOID {
            builder.return_(&[]);
        } else {
            if self.casts_result && wanted.is_reference() {
                result = builder.prim(Op::CheckCast(wanted), &[result]);
            }
            let converted = convert(&mut builder, result, self.result, wanted)?;
            // A primitive is boxed by its own type only if the lambda is declared to return that.
            let is_boxed_plainly = self.result.is_reference() || !wanted.is_reference() || {
                [wrapper_of(self.result)?.0, Type::OBJECT].contains(&self.instantiated.result())
                    && wanted == Type::OBJECT
            };
            builder.return_(&[Some(converted).filter(|_| is_boxed_plainly)?]);
        }
        Some(builder.finish())
    }
}

fn wrapper_of(primitive: Type) -> Option<(Type, &'static str)> {
    WRAPPERS.iter().find(|it| it.0 == primitive).map(|&(_, wrapper, unwrap)| (Type::class(wrapper), unwrap))
}

/// Whether an argument fits a parameter as it is, or by boxing or unboxing alone.
fn is_convertible(program: &Program, from: Type, to: Type) -> bool {
    match (wrapper_of(from), wrapper_of(to)) {
        (None, None) => program.is_subtype(from, to) == Some(true),
        (Some((wrapper, _)), None) => program.is_subtype(wrapper, to) == Some(true),
        (None, Some((wrapper, _))) => from == wrapper,
        (Some(_), Some(_)) => from == to,
    }
}

fn convert(builder: &mut Builder, value: Value, from: Type, to: Type) -> Option<Value> {
    let call = |kind: InvokeKind, holder: Type, name: &str, proto: Proto| {
        Op::Invoke(kind, MethodRef { holder, name: Symbol::new(name), proto })
    };
    let op = match (wrapper_of(from), wrapper_of(to)) {
        _ if from == to || (from.is_reference() && to.is_reference()) => return Some(value),
        (Some((wrapper, _)), None) => call(InvokeKind::Static, wrapper, "valueOf", Proto::new(&[from], wrapper)),
        (None, Some((wrapper, unwrap))) if from == wrapper => {
            call(InvokeKind::Virtual, wrapper, unwrap, Proto::new(&[], to))
        }
        _ => return None,
    };
    Some(builder.prim(op, &[value]))
}
