//! The census of one class.

use indexmap::{IndexMap, IndexSet};
use jarpress_classfile::{Flags, Visit, generic};
use jarpress_ir::{Function, Op, ValueType};
use jarpress_names::{CallSite, Constant, Handle, HandleData, InvokeKind, Proto, Symbol, Type};
use jarpress_program::{AssumedValue, Bodies, ClassId, FieldId, Item, MethodId, Pin, Program, visit_op};
use rustc_hash::FxBuildHasher;

use super::{Access, Findings, Marks, Use};
use crate::{Linker, is_caller_sensitive};

/// The pins under which a class or a member stays where and as it is.
const FIXED: Pin = Pin::NO_SHRINK.union(Pin::NO_RENAME).union(Pin::NO_OPTIMIZE).union(Pin::KEEP_CODE);
/// A constructor with more parameter slots may have no room for the extra parameters that merging adds.
const MAX_CONSTRUCTOR_SLOTS: usize = 240;

pub(super) fn scan(program: &Program, bodies: &Bodies, class: ClassId) -> Findings {
    let Scan { own_marks, mut marks, pins, classes, uses, .. } = Scan::of(program, bodies, class);
    marks.push((class, own_marks));
    Findings { marks, pins, types: classes, uses }
}

struct Scan<'a> {
    linker: Linker<'a>,
    ops: IndexSet<(Op, Option<Type>), FxBuildHasher>,
    types: IndexMap<Type, Marks, FxBuildHasher>,
    /// What applies to the classes that [`Visit`] visits just now.
    marking: Marks,
    own_marks: Marks,
    marks: Vec<(ClassId, Marks)>,
    pins: Vec<(ClassId, (Item, Pin))>,
    classes: Vec<ClassId>,
    uses: Vec<Use>,
}

impl<'a> Scan<'a> {
    fn of(program: &'a Program, bodies: &Bodies, class: ClassId) -> Self {
        let mut scan = Self {
            linker: Linker { program, from: class },
            ops: IndexSet::default(),
            types: IndexMap::default(),
            marking: Marks::MENTIONED,
            own_marks: Marks::empty(),
            marks: Vec::new(),
            pins: Vec::new(),
            classes: Vec::new(),
            uses: Vec::new(),
        };
        scan.declarations();
        for method in program[class].methods() {
            bodies.get(method).into_iter().for_each(|function| scan.body(method, function));
        }
        std::mem::take(&mut scan.ops).into_iter().for_each(|(op, receiver)| scan.op(op, receiver));
        for (ty, marks) in std::mem::take(&mut scan.types) {
            match program.class(ty) {
                Some(named) if program[named].is_library() => {
                    if !program[named].is_in_jdk() {
                        scan.own_marks |= Marks::USES_LIBRARY;
                    }
                    scan.classes.extend((!program[named].flags.contains(Flags::PUBLIC)).then_some(named));
                    scan.marks.extend(marks.contains(Marks::ARRAY_TESTED).then_some((named, marks)));
                }
                Some(named) => {
                    scan.classes.push(named);
                    scan.marks.push((named, marks));
                }
                None => scan.own_marks |= Marks::USES_MISSING,
            }
        }
        scan
    }

    fn mark(&mut self, ty: Type, marks: Marks) {
        let element = ty.element();
        if element.is_reference() && !matches!(element, Type::OBJECT | Type::STRING) {
            *self.types.entry(element).or_default() |= marks;
        }
    }

    fn mark_all(&mut self, proto: Proto, marks: Marks) {
        proto.types().for_each(|ty| self.mark(ty, marks));
    }

    fn declarations(&mut self) {
        let Linker { program, from } = self.linker;
        let class = &program[from];
        class.supertypes().for_each(|ty| self.mark(ty, Marks::empty()));
        let own_row = class.attributes.inner_classes.iter().find(|row| row.inner == class.ty());
        let outer = own_row.and_then(|row| row.outer).or(class.attributes.enclosing_method.map(|it| it.class));
        self.marks.extend(outer.and_then(|ty| program.input_class(ty)).map(|outer| (outer, Marks::ENCLOSES)));
        self.pins(from.into(), FIXED, None, []);
        for field in class.fields() {
            self.mark(program[field].ty(), Marks::MENTIONED);
            self.member_pins(field.into(), program[field].attributes.common.signature, [program[field].ty()]);
        }
        for id in class.methods() {
            let method = &program[id];
            let is_rigid = method.is_constructor() && method.proto().param_slots() > MAX_CONSTRUCTOR_SLOTS;
            self.mark_all(method.proto(), Marks::MENTIONED);
            if is_rigid {
                self.mark_all(method.proto(), Marks::RIGID_DESCRIPTOR);
                self.own_marks |= Marks::RIGID_DESCRIPTOR;
            }
            self.member_pins(id.into(), method.attributes.common.signature, method.proto().types());
            if method.flags.contains(Flags::STATIC | Flags::SYNCHRONIZED) {
                self.own_marks |= Marks::LOCKS_ITS_CLASS;
            }
            if method.code.is_some() {
                self.own_marks |= Marks::NEEDS_ITS_VERSION;
            }
        }
    }

    fn member_pins(&mut self, member: Item, signature: Option<Symbol>, types: impl IntoIterator<Item = Type>) {
        let program = self.linker.program;
        self.pins(member, FIXED | Pin::ALWAYS_INLINE | Pin::NO_SIDE_EFFECTS, signature, types);
        if let Some(AssumedValue::StaticField(field)) = program.pins.assumed_value(member) {
            let named = [field.holder, field.ty.element()].into_iter().filter_map(|ty| program.input_class(ty));
            self.pins.extend(named.map(|class| (class, (member, Pin::NO_OPTIMIZE))));
        }
    }

    fn pins(&mut self, item: Item, relevant: Pin, signature: Option<Symbol>, types: impl IntoIterator<Item = Type>) {
        let Linker { program, from } = self.linker;
        let pin = program.pins.get(item) & relevant;
        if !pin.is_empty() {
            let types = types.into_iter().chain(signature.into_iter().flat_map(generic::classes));
            let classes = types.filter_map(|ty| program.input_class(ty.element())).chain([from]);
            self.pins.extend(classes.map(|class| (class, (item, pin))));
        }
    }

    fn body(&mut self, method: MethodId, function: &Function) {
        let program = self.linker.program;
        for (value, prim) in function.prims() {
            let receiver = prim.args.first().and_then(|&arg| match function[arg].ty {
                ValueType::Ref(ty) | ValueType::Uninit(ty) => Some(ty),
                _ => None,
            });
            match prim.op {
                Op::Binary(..) | Op::Convert(_) | Op::ArrayLength | Op::ArrayStore(_) => continue,
                Op::ConstClass(ty) if ty.is_class() => {
                    self.mark(ty, Marks::LITERAL);
                    continue;
                }
                Op::Field(access, field) if access.is_write() => {
                    let initializer = if access.is_static() { Symbol::CLINIT } else { Symbol::INIT };
                    let is_final = |field: FieldId| program[field].flags.contains(Flags::FINAL);
                    let own = &program[self.linker.from];
                    if program[method].name() != initializer && own.field(field.name, field.ty).is_some_and(is_final) {
                        self.own_marks |= Marks::NEEDS_ITS_VERSION;
                    }
                }
                _ => {}
            }
            self.note_start(method, prim.op);
            let has_receiver = prim.op.dereferences() || matches!(prim.op, Op::Construct(_));
            self.ops.insert((prim.op, receiver.filter(|_| has_receiver)));
            if let ValueType::Ref(ty) = function[value].ty
                && !matches!(prim.op, Op::Construct(_))
                && function[value].ty != prim.op.result_type(None)
            {
                self.mark(ty, Marks::MENTIONED);
            }
        }
        for caught in function.chains().iter().filter_map(|&chain| function[chain].catch) {
            self.mark(caught, Marks::MENTIONED | Marks::TESTED);
        }
        let params = function.conts().iter().flat_map(|&cont| &function[cont].params);
        for &param in params.skip(usize::from(!program[method].is_static())) {
            if let ValueType::Ref(ty) = function[param].ty {
                self.mark(ty, Marks::MENTIONED);
            }
        }
    }

    fn note_start(&mut self, method: MethodId, op: Op) {
        let Linker { program, from } = self.linker;
        let (started, is_in_place) = match op {
            // A `new` need not be followed by a constructor call, so it may not show up among the uses of members.
            Op::New(ty) => (ty, program.input_class(ty).is_none_or(|class| program.superclass(class) == Some(from))),
            Op::Field(access, field) if access.is_static() => (field.holder, true),
            Op::Invoke(kind, called) if !kind.has_receiver() => (called.holder, true),
            _ => return,
        };
        if started != program[from].ty() && !(is_in_place && program[method].is_static()) {
            self.mark(started, Marks::STARTED_FREELY);
        }
    }

    fn op(&mut self, op: Op, receiver: Option<Type>) {
        let mentioned = Marks::MENTIONED;
        match op {
            Op::Field(access, field) => self.access(Access::Field(access, field), receiver, false),
            Op::Invoke(kind, method) => self.access(Access::Call(kind, method), receiver, false),
            Op::Construct(method) => self.access(Access::Call(InvokeKind::Special, method), receiver, false),
            Op::New(ty) => self.mark(ty, Marks::empty()),
            Op::ConstClass(ty) => self.mark(ty, mentioned | Marks::LITERAL | Marks::ARRAY_TESTED),
            // A store into an array of arrays tests the type of the inner one.
            Op::NewArray { ty, .. } if ty.dimensions() > 1 => {
                self.mark(ty, mentioned | Marks::ARRAY_MADE | Marks::ARRAY_TESTED);
            }
            Op::NewArray { ty, .. } => self.mark(ty, mentioned | Marks::ARRAY_MADE),
            Op::CheckCast(ty) | Op::InstanceOf(ty) if ty.is_array() => self.mark(ty, mentioned | Marks::ARRAY_TESTED),
            Op::CheckCast(ty) => self.mark(ty, mentioned | Marks::CAST),
            Op::InstanceOf(ty) => self.mark(ty, mentioned | Marks::TESTED),
            Op::InvokeDynamic(site) => self.site(site),
            Op::ConstDynamic(_) => {
                self.own_marks |= Marks::KNOWS_ITS_CLASS;
                self.visit(Marks::LITERAL | Marks::TESTED, |scan| visit_op(op, scan));
            }
            _ => self.visit(Marks::LITERAL, |scan| visit_op(op, scan)),
        }
    }

    fn visit(&mut self, marks: Marks, visit: impl FnOnce(&mut Self)) {
        self.marking = marks | Marks::MENTIONED;
        visit(self);
    }

    fn site(&mut self, site: CallSite) {
        if !site.bootstrap.method().is_some_and(|method| method.holder.internal_name().starts_with(b"java/lang/")) {
            self.own_marks |= Marks::KNOWS_ITS_CLASS;
            self.handle(site.bootstrap);
        }
        self.mark_all(site.proto, Marks::MENTIONED);
        // The JDK checks that a captured receiver is of a subtype of the method's class.
        if let (Some(&Constant::MethodHandle(handle)), Some(&captured)) =
            (site.args.get(1), site.proto.params().first())
            && matches!(*handle, HandleData::Invoke(kind, method) if kind.has_receiver() && method.holder != captured)
        {
            self.mark(captured, Marks::CAST);
        }
        for (index, &arg) in site.args.iter().enumerate() {
            let marks = match arg {
                // A lambda implements its bridges under one name.
                Constant::MethodType(_) if site.is_lambda() && site.args.len() > 3 => {
                    Marks::CAST | Marks::RIGID_DESCRIPTOR
                }
                Constant::MethodType(_) if site.is_lambda() && index == 0 => Marks::empty(),
                Constant::MethodType(_) if site.is_lambda() => Marks::CAST,
                _ => Marks::LITERAL | Marks::TESTED,
            };
            self.visit(marks, |scan| scan.constant(arg));
        }
    }

    fn access(&mut self, access: Access, receiver: Option<Type>, is_handle: bool) {
        let (linker, holder) = (self.linker, access.holder());
        let program = linker.program;
        self.mark(holder, if holder.is_array() { Marks::MENTIONED } else { Marks::empty() });
        let member = match access {
            Access::Field(how, field) => {
                self.mark(field.ty, Marks::MENTIONED);
                linker.field(how, field).map(Item::from)
            }
            Access::Call(kind, method) => {
                // Such a call casts to the classes in its descriptor, or compares them with those of the handle.
                let is_polymorphic = matches!(holder, Type::METHOD_HANDLE | Type::VAR_HANDLE);
                let checked = if is_polymorphic { Marks::CAST | Marks::LITERAL } else { Marks::empty() };
                self.mark_all(method.proto, Marks::MENTIONED | checked);
                linker.method(kind, method).inspect(|&called| self.note_call(called)).map(Item::from)
            }
        };
        let Some(member) = member else { return self.note_failure(access) };
        let is_special = matches!(access, Access::Call(kind, _) if kind.has_receiver() && !kind.dispatches());
        let is_open = program.input_class(holder).is_none() && program.flags_of(member).contains(Flags::PUBLIC);
        if !is_open || is_special {
            self.uses.push(Use { user: linker.from, access, member, receiver: receiver.unwrap_or(holder), is_handle });
        }
    }

    fn note_call(&mut self, called: MethodId) {
        let program = self.linker.program;
        self.own_marks |= match program[called].name().as_bytes() {
            _ if !is_caller_sensitive(program, called) => Marks::empty(),
            _ if !program.is_library(called) => Marks::KNOWS_ITS_CLASS,
            b"lookup" | b"getCallerClass" | b"registerAsParallelCapable" | b"walk" | b"forEach" => {
                Marks::KNOWS_ITS_CLASS
            }
            b"forName" | b"getClassLoader" | b"getContextClassLoader" | b"getStackTrace" => Marks::empty(),
            _ => Marks::REFLECTS,
        };
    }

    /// A reference that fails to link may be how the program detects a version, so it must keep failing.
    fn note_failure(&mut self, access: Access) {
        let program = self.linker.program;
        let Some(holder) = program.class(access.holder()) else { return };
        let marks = match access {
            Access::Field(_, field) => {
                self.mark(field.ty, Marks::FAILING_FIELD);
                Marks::FAILING_FIELD
            }
            Access::Call(_, method) => {
                self.mark_all(method.proto, Marks::FAILING_METHOD);
                Marks::FAILING_METHOD
            }
        };
        self.own_marks |= marks;
        self.marks.extend(program.ancestors(holder).map(|ancestor| (ancestor, marks)));
    }
}

impl Visit for Scan<'_> {
    fn class(&mut self, class: Type) {
        self.mark(class, self.marking);
    }

    fn handle(&mut self, handle: Handle) {
        let access = match *handle {
            HandleData::Field(access, field) => Access::Field(access, field),
            HandleData::Invoke(kind, method) => Access::Call(kind, method),
            HandleData::New(constructor) => {
                self.mark(constructor.holder, Marks::CONSTRUCTED_BY_HANDLE);
                self.mark_all(constructor.proto, Marks::RIGID_DESCRIPTOR);
                Access::Call(InvokeKind::Special, constructor)
            }
        };
        self.access(access, None, true);
    }
}
