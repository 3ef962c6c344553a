//! What one method does with strings, classes, members and containers. It needs no other method's summary, so many
//! threads make them at once.

mod building;
mod callees;
mod guards;
mod texts;
mod uses;

use jarpress_classfile::{Code, Flags, Instruction};
use jarpress_ir::entity::EntityRef;
use jarpress_ir::{Function, Op, Value};
use jarpress_names::{CallSite, Constant, FieldAccess, HandleData, MethodRef, Proto, Symbol, Type};
use jarpress_program::{ClassId, FieldId, Item, MethodId, Program};
use smallvec::SmallVec;

use self::callees::Callees;
pub(crate) use self::uses::Fate;
use crate::Environment;
use crate::jdk::Row;

/// What [`Analysis::runs`](crate::Analysis::runs) needs to know of a method's body.
#[derive(Default, Debug)]
pub struct Summary {
    /// The type of each [`Operand::Local`].
    pub(crate) locals: Vec<Type>,
    pub(crate) steps: Vec<Step>,
    pub(crate) strings: Vec<Symbol>,
}

/// Where a value comes from.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub(crate) enum Operand {
    /// Null, or a number.
    #[default]
    Nothing,
    Text(Symbol),
    Class(Type),
    /// Any value of this type.
    Unknown(Type),
    Local(u32),
    /// A parameter of a method, not counting the receiver.
    Parameter(MethodId, u8),
    Result(MethodId),
    Field(FieldId),
}

pub(crate) type Operands = SmallVec<[Operand; 3]>;

/// The order of steps means nothing.
#[derive(Debug)]
pub(crate) enum Step {
    /// `to` is a local, a parameter, a result or a field.
    Copy {
        from: Operand,
        to: Operand,
    },
    /// The value goes to code that we do not follow.
    Escape(Operand),
    /// The value is turned into text.
    Show(Operand),
    /// The value is cast to this type, or tested for it.
    Fit(Operand, Type),
    /// An array of this class is made, or the JDK could make one from a literal.
    NewArray(ClassId),
    NewContainer {
        to: Operand,
        ty: Type,
    },
    Load {
        container: Operand,
        to: Operand,
    },
    Store {
        container: Operand,
        from: Operand,
    },
    /// The unknown `parts` are made from the `ingredients`.
    Concatenate {
        parts: Box<[Operand]>,
        ingredients: Box<[Operand]>,
        to: Operand,
    },
    /// `to` is `from`, but only where that has passed the test.
    Filter {
        from: Operand,
        test: Test,
        to: Operand,
    },
    /// An abstract method of an interface is called, which an annotation or a proxy may implement.
    CallAbstract(MethodId),
    /// A method of the program is called that [may read the stack for its caller](may_relay_frames).
    CallForFrame(MethodId),
    /// A method handle lets untracked code use a member.
    Handle(Item),
    CallLibrary(Box<Call>),
    Lambda {
        site: CallSite,
        captured: Box<[Operand]>,
        to: Operand,
    },
}

/// What a class or a member is tested for.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Test<Name = Operand> {
    /// It has this annotation or, for `None`, any.
    Annotated(Option<Type>),
    /// It is a subtype of this.
    Fitting(Type),
    Named(Name),
    NameStartsWith(Name),
}

impl<Name> Test<Name> {
    pub(crate) fn map<Other>(self, map: impl FnOnce(Name) -> Other) -> Test<Other> {
        match self {
            Self::Annotated(annotation) => Test::Annotated(annotation),
            Self::Fitting(ty) => Test::Fitting(ty),
            Self::Named(name) => Test::Named(map(name)),
            Self::NameStartsWith(name) => Test::NameStartsWith(map(name)),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Call {
    pub(crate) callee: MethodId,
    /// It differs from the callee's for `MethodHandle.invoke` and its kin.
    pub(crate) proto: Proto,
    /// The receiver first.
    pub(crate) operands: Operands,
    pub(crate) result: Operand,
    pub(crate) hints: Hints,
}

/// What can be read from the code around a reflective call. By default nothing is known.
#[derive(Default, Debug)]
pub(crate) struct Hints {
    /// If the last operand is an array that is filled on the spot, or null: its elements, as far as they are class literals.
    pub(crate) elements: Option<Box<[Option<Type>]>>,
    /// The type that the result is cast to before any other use.
    pub(crate) cast: Option<Type>,
    /// What becomes of a class or a name that the call returns.
    pub(crate) fate: Fate,
    /// Whether the members that the call lists make no difference unless they pass a [`Test`].
    pub(crate) is_filtered: bool,
}

/// Whether a method that reads the stack may do so on behalf of its caller: it can return what it finds there, or be told
/// how many frames to skip.
pub(crate) fn may_relay_frames(proto: Proto, trusts_rules: bool) -> bool {
    let returned = proto.result().element();
    returned == Type::CLASS
        || returned.internal_name().starts_with(b"java/lang/Stack")
        || (!trusts_rules && (returned == Type::STRING || proto.params().contains(&Type::INT)))
}

/// Makes summaries, from any thread.
pub struct Summarizer<'a> {
    program: &'a Program,
    trusts_rules: bool,
    callees: Callees,
}

impl<'a> Summarizer<'a> {
    /// A summarizer for a program that is not optimized yet.
    pub fn new(program: &'a Program, environment: &Environment) -> Self {
        Self { program, trusts_rules: environment.trusts_rules, callees: Callees::default() }
    }

    /// The summary of a method with this code.
    pub fn of_bytecode(&self, method: MethodId, code: &Code) -> Summary {
        if self.trusts_rules && !code.instructions.iter().any(|it| self.matters_under_trust(it)) {
            return Summary::default();
        }
        match jarpress_bytecode::lift_code(&self.program[method], code) {
            Ok(function) => self.of_function(method, &function),
            Err(_) => self.summarize_blindly(method, code),
        }
    }

    /// The summary of a method that has been lifted.
    pub fn of_function(&self, method: MethodId, function: &Function) -> Summary {
        let mut summary = building::summarize(self, method, function);
        let literals =
            (0..function.value_count()).filter_map(|index| function.as_literal(Value::new(index))?.to_constant());
        let sites =
            function.prims().filter_map(|(_, it)| if let Op::InvokeDynamic(site) = it.op { Some(site) } else { None });
        let constants = literals.chain(sites.flat_map(|site| site.data().args.iter().copied()));
        summary
            .strings
            .extend(constants.filter_map(|it| if let Constant::String(text) = it { Some(text) } else { None }));
        summary
    }

    /// With trusted rules, a constant counts only if it reaches reflection within one method, or from a constant field.
    fn matters_under_trust(&self, instruction: &Instruction) -> bool {
        let program = self.program;
        let reflects = |method: MethodRef| {
            (method.proto.result() == Type::CLASS || program.input_class(method.holder).is_none())
                && program.resolve_method(method).is_ok_and(|it| Row::of(program, it).is_reflective())
        };
        match *instruction {
            Instruction::Invoke(kind, method) => {
                reflects(method) || (!kind.dispatches() && method.proto.result() == Type::CLASS)
            }
            Instruction::InvokeDynamic(site) => {
                matches!(site.args.get(1), Some(Constant::MethodHandle(it)) if it.method().is_some_and(reflects))
            }
            Instruction::Field(FieldAccess::PutStatic, field) => {
                program.resolve_field(field).is_ok_and(|field| self.is_constant(field))
            }
            _ => false,
        }
    }

    fn is_constant(&self, field: FieldId) -> bool {
        let field = &self.program[field];
        matches!(field.ty(), Type::STRING | Type::CLASS) && field.flags.contains(Flags::STATIC | Flags::FINAL)
    }

    /// For code that cannot be lifted: all that it touches escapes, and anything may reach the calls that it makes.
    fn summarize_blindly(&self, method: MethodId, code: &Code) -> Summary {
        let (program, mut summary) = (self.program, Summary::default());
        summary.steps.push(Step::Handle(method.into()));
        for instruction in &code.instructions {
            match *instruction {
                Instruction::Push(constant) => summary.let_escape(program, constant),
                Instruction::Field(access, field) => summary.open(program, HandleData::Field(access, field)),
                Instruction::Invoke(kind, callee) => summary.open(program, HandleData::Invoke(kind, callee)),
                Instruction::InvokeDynamic(site) => summary.let_site_escape(program, site),
                _ => {}
            }
        }
        summary
    }
}

impl Summary {
    fn open(&mut self, program: &Program, handle: HandleData) {
        let member = match handle {
            HandleData::Field(_, field) => program.resolve_field(field).map(Item::from),
            HandleData::Invoke(_, method) | HandleData::New(method) => program.resolve_method(method).map(Item::from),
        };
        self.steps.extend(member.ok().map(Step::Handle));
    }

    /// The tracer pins what the JDK's own dynamic constants name, and others only get the arguments that are listed here.
    fn let_escape(&mut self, program: &Program, constant: Constant) {
        let (mut pending, mut seen) = (vec![constant], rustc_hash::FxHashSet::default());
        while let Some(constant) = pending.pop() {
            match constant {
                Constant::Class(ty) => self.steps.push(Step::Escape(Operand::Class(ty))),
                Constant::MethodType(proto) => pending.extend(proto.types().map(Constant::Class)),
                Constant::MethodHandle(handle) => self.open(program, *handle),
                Constant::String(text) => self.strings.push(text),
                Constant::Dynamic(dynamic) if seen.insert(dynamic) => {
                    pending.extend(&dynamic.args);
                    pending.extend([Constant::String(dynamic.name), Constant::MethodHandle(dynamic.bootstrap)]);
                }
                _ => {}
            }
        }
    }

    fn let_site_escape(&mut self, program: &Program, site: CallSite) {
        let own =
            [Constant::String(site.name), Constant::MethodType(site.proto), Constant::MethodHandle(site.bootstrap)];
        site.args.iter().chain(&own).for_each(|&constant| self.let_escape(program, constant));
    }
}
