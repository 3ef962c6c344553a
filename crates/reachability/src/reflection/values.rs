//! Which constants can reach the operands of a call, within one method's bytecode.
//!
//! Only keeping depends on the answer, so a constant too many is harmless, and the analysis can be crude: a variable
//! holds all that is ever stored in it, and the stack follows forward jumps only. It needs no class to be present.

use jarpress_classfile::{Code, Flags, Instruction, Label, StackOp};
use jarpress_names::{Constant, FieldRef, Kind, MethodRef, Signature, Symbol, Type};
use jarpress_program::{MethodId, Program};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

/// More constants than this for one operand are cut off.
const MAX_CONSTANTS: usize = 1024;
/// A pass carries constants through one more store that comes after its load.
const MAX_PASSES: usize = 4;
/// Only so much of the stack is carried along a jump.
const MAX_CARRIED_SLOTS: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Known {
    String(Symbol),
    Class(Type),
    /// An object that is declared to be of this class of the input.
    Instance(Type),
    /// What `getClass` gives for such an object.
    ClassOfInstance(Type),
    /// An empty `Class[]`.
    NoTypes,
    /// Some other `Class[]`.
    SomeTypes,
}

/// The constants that one slot may hold.
pub(super) type Values = SmallVec<[Known; 1]>;

/// The calls for which `is_wanted` holds, each with its operands.
pub(super) fn operands_of_calls(
    program: &Program,
    method: MethodId,
    code: &Code,
    is_wanted: impl Fn(MethodRef) -> bool,
) -> Vec<(MethodRef, Vec<Values>)> {
    let data = &program[method];
    let mut machine = Machine::new(program, data.reference().holder);
    let receiver = (!data.is_static()).then_some(data.reference().holder);
    let mut slot = 0;
    for ty in receiver.into_iter().chain(data.proto().params().iter().copied()) {
        machine.variables.insert(Variable::Local(slot), machine.declared(ty));
        slot = slot.saturating_add(ty.slots());
    }
    for _ in 0..MAX_PASSES {
        machine.run(code, &is_wanted);
        if !std::mem::take(&mut machine.has_changed) {
            break;
        }
    }
    machine.calls
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Variable {
    Local(u16),
    Static(FieldRef),
}

struct Machine<'a> {
    program: &'a Program,
    holder: Type,
    stack: Vec<Values>,
    variables: FxHashMap<Variable, Values>,
    has_changed: bool,
    /// The classes whose initializers have been read for the values of their fields; `None` while one is.
    initializers: Option<Vec<Type>>,
    calls: Vec<(MethodRef, Vec<Values>)>,
}

fn join(values: &mut Values, more: &Values) -> bool {
    let before = values.len();
    let shared = values.iter().zip(more).take_while(|(known, other)| known == other).count();
    for &known in &more[shared..] {
        if values.len() < MAX_CONSTANTS && !values.contains(&known) {
            values.push(known);
        }
    }
    values.len() != before
}

/// Stacks are aligned at their tops.
fn join_stacks(stack: &mut Vec<Values>, other: &[Values]) {
    stack.splice(..0, vec![Values::new(); other.len().saturating_sub(stack.len())]);
    stack.iter_mut().rev().zip(other.iter().rev()).for_each(|(values, more)| _ = join(values, more));
}

impl<'a> Machine<'a> {
    fn new(program: &'a Program, holder: Type) -> Self {
        let (variables, initializers) = (FxHashMap::default(), Some(Vec::new()));
        Self { program, holder, stack: Vec::new(), variables, has_changed: false, initializers, calls: Vec::new() }
    }

    fn run(&mut self, code: &Code, is_wanted: &dyn Fn(MethodRef) -> bool) {
        let mut carried: FxHashMap<Label, Vec<Values>> = FxHashMap::default();
        self.calls.clear();
        for (index, instruction) in (0..).zip(&code.instructions) {
            if let Some(stack) = carried.remove(&index) {
                join_stacks(&mut self.stack, &stack);
            }
            self.execute(instruction, index.checked_sub(1).map(|it| &code.instructions[it as usize]), is_wanted);
            let top = &self.stack[self.stack.len().saturating_sub(MAX_CARRIED_SLOTS)..];
            for target in instruction.targets().filter(|&target| target > index && !top.is_empty()) {
                join_stacks(carried.entry(target).or_default(), top);
            }
            if !instruction.falls_through() {
                self.stack.clear();
            }
        }
    }

    fn execute(
        &mut self,
        instruction: &Instruction,
        previous: Option<&Instruction>,
        is_wanted: &dyn Fn(MethodRef) -> bool,
    ) {
        match *instruction {
            Instruction::Push(Constant::String(text)) => self.stack.push(smallvec![Known::String(text)]),
            Instruction::Push(Constant::Class(ty)) => self.stack.push(smallvec![Known::Class(ty)]),
            Instruction::Load(Kind::Reference, slot) => self.load(Variable::Local(slot)),
            Instruction::Store(Kind::Reference, slot) => self.store(Variable::Local(slot)),
            Instruction::Field(access, field)
                if access.is_static() && matches!(field.ty, Type::STRING | Type::CLASS) =>
            {
                if access.is_write() {
                    self.store(Variable::Static(field));
                } else {
                    self.read_initializer_of(field);
                    self.load(Variable::Static(field));
                }
            }
            Instruction::Field(access, field) => {
                self.discard(u16::from(!access.is_static()) + if access.is_write() { field.ty.slots() } else { 0 });
                self.push_declared(if access.is_write() { Type::VOID } else { field.ty });
            }
            Instruction::Invoke(kind, method) => {
                let mut operands = self.pop_arguments(method.proto.params());
                operands.splice(..0, kind.has_receiver().then(|| self.pop()));
                match self.result_of(method, &operands) {
                    Some(result) => self.stack.push(result),
                    None => self.push_declared(method.proto.result()),
                }
                self.calls.extend(is_wanted(method).then_some((method, operands)));
            }
            Instruction::InvokeDynamic(site) => {
                self.pop_arguments(site.proto.params());
                self.push_declared(site.proto.result());
            }
            Instruction::New(ty) => self.push_declared(ty),
            Instruction::NewArray { ty, dimensions } => {
                self.discard(dimensions.into());
                if ty.component() == Some(Type::CLASS) && previous == Some(&Instruction::Push(Constant::Int(0))) {
                    self.stack.push(smallvec![Known::NoTypes]);
                } else {
                    self.push_declared(ty);
                }
            }
            Instruction::CheckCast(ty) => {
                let mut values = self.pop();
                join(&mut values, &self.declared(ty));
                self.stack.push(values);
            }
            Instruction::Stack(op) => self.rearrange(op),
            _ => {
                let (popped, pushed) = slots_moved_by(instruction);
                self.discard(popped);
                self.stack.extend((0..pushed).map(|_| Values::new()));
            }
        }
    }

    /// The JDK's methods that turn one constant into another.
    fn result_of(&self, method: MethodRef, operands: &[Values]) -> Option<Values> {
        let convert: &dyn Fn(Known) -> Option<Known> = match (method.name.as_bytes(), method.holder == Type::CLASS) {
            (b"forName", true) | (b"loadClass" | b"findClass" | b"class$", _) => &|known| match known {
                Known::String(name) => Type::from_binary_name(name).ok().map(Known::Class),
                _ => None,
            },
            (b"getClass", _) => {
                &|known| if let Known::Instance(ty) = known { Some(Known::ClassOfInstance(ty)) } else { None }
            }
            (b"getName", true) => {
                &|known| if let Known::Class(ty) = known { Some(Known::String(ty.binary_name())) } else { None }
            }
            (b"getSuperclass", true) => &|known| match known {
                Known::Class(ty) => self.program[self.program.input_class(ty)?].superclass.map(Known::Class),
                _ => Some(known),
            },
            (b"asSubclass", true) => return operands.first().cloned(),
            (b"lookupClass", _) if method.proto.result() == Type::CLASS => {
                return Some(smallvec![Known::Class(self.holder)]);
            }
            _ => return None,
        };
        let returns_constant = matches!(method.proto.result(), Type::CLASS | Type::STRING);
        returns_constant.then(|| operands.iter().flatten().copied().filter_map(convert).collect())
    }

    /// Learns what a class's initializer stores in its static final fields.
    fn read_initializer_of(&mut self, field: FieldRef) {
        let program = self.program;
        let Some(declared) = program.resolve_field(field).ok().map(|id| &program[id]) else { return };
        let Some(initializers) = self.initializers.as_mut().filter(|_| declared.flags.contains(Flags::FINAL)) else {
            return;
        };
        let holder = &program[declared.holder()];
        if !initializers.contains(&holder.ty()) {
            initializers.push(holder.ty());
            let initializer = holder.method(Signature::CLINIT).and_then(|method| program[method].code.as_ref());
            let Some(code) = initializer.and_then(|code| code.decode_instructions().ok()) else { return };
            let mut machine = Self { initializers: None, ..Self::new(program, holder.ty()) };
            machine.run(&code, &|_| false);
            for variable in holder.fields().map(|field| Variable::Static(program[field].reference())) {
                self.variables.extend(machine.variables.remove_entry(&variable));
            }
        }
        if declared.reference() != field {
            self.load(Variable::Static(declared.reference()));
            self.store(Variable::Static(field));
        }
    }

    fn declared(&self, ty: Type) -> Values {
        match self.program.input_class(ty) {
            Some(_) => smallvec![Known::Instance(ty)],
            None if ty.component() == Some(Type::CLASS) => smallvec![Known::SomeTypes],
            None => Values::new(),
        }
    }

    fn push_declared(&mut self, ty: Type) {
        let values = self.declared(ty);
        self.stack.extend(std::iter::repeat_n(values, ty.slots().into()));
    }

    fn load(&mut self, variable: Variable) {
        self.stack.push(self.variables.get(&variable).cloned().unwrap_or_default());
    }

    fn store(&mut self, variable: Variable) {
        let values = self.pop();
        self.has_changed |= join(self.variables.entry(variable).or_default(), &values);
    }

    /// Below what we know of the stack, as in a handler, there are no constants.
    fn pop(&mut self) -> Values {
        self.stack.pop().unwrap_or_default()
    }

    fn discard(&mut self, slots: u16) {
        self.stack.truncate(self.stack.len().saturating_sub(slots.into()));
    }

    fn pop_arguments(&mut self, params: &[Type]) -> Vec<Values> {
        let pop = |ty: &Type| {
            self.discard(ty.slots() - 1);
            self.pop()
        };
        let mut arguments: Vec<Values> = params.iter().rev().map(pop).collect();
        arguments.reverse();
        arguments
    }

    fn rearrange(&mut self, op: StackOp) {
        // What is pushed back, by depth from the top.
        let (popped, pushed): (usize, &[usize]) = match op {
            StackOp::Pop => (1, &[]),
            StackOp::Pop2 => (2, &[]),
            StackOp::Dup => (1, &[0, 0]),
            StackOp::DupX1 => (2, &[0, 1, 0]),
            StackOp::DupX2 => (3, &[0, 2, 1, 0]),
            StackOp::Dup2 => (2, &[1, 0, 1, 0]),
            StackOp::Dup2X1 => (3, &[1, 0, 2, 1, 0]),
            StackOp::Dup2X2 => (4, &[1, 0, 3, 2, 1, 0]),
            StackOp::Swap => (2, &[0, 1]),
        };
        let top: Vec<Values> = (0..popped).map(|_| self.pop()).collect();
        self.stack.extend(pushed.iter().map(|&depth| top[depth].clone()));
    }
}

/// The slots that an instruction pops and pushes, for those that neither make nor pass on a constant.
fn slots_moved_by(instruction: &Instruction) -> (u16, u16) {
    match *instruction {
        Instruction::PushNull => (0, 1),
        Instruction::Push(constant) => (0, constant.ty().slots()),
        Instruction::Load(kind, _) => (0, kind.slots()),
        Instruction::Store(kind, _) => (kind.slots(), 0),
        Instruction::Binary(op, kind) => (kind.slots() + op.right_kind(kind).slots(), kind.slots()),
        Instruction::Convert(conversion) => (conversion.operand().slots(), conversion.result().slots()),
        Instruction::Compare(comparison) => (2 * comparison.operand().slots(), 1),
        Instruction::If(..) | Instruction::IfNull(..) | Instruction::Switch(_) => (1, 0),
        Instruction::MonitorEnter | Instruction::MonitorExit => (1, 0),
        Instruction::IfCompare(..) | Instruction::IfSame(..) => (2, 0),
        Instruction::ArrayLength | Instruction::InstanceOf(_) => (1, 1),
        Instruction::ArrayLoad(kind) => (2, kind.value().slots()),
        Instruction::ArrayStore(kind) => (2 + kind.value().slots(), 0),
        _ => (0, 0),
    }
}
