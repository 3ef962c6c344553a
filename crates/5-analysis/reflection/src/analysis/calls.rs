//! Calls into libraries: the table's actions for the JDK's methods, and safe assumptions for all others.

use jarpress_names::Type;
use jarpress_program::{Item, MethodId, Seen};
use smallvec::SmallVec;

use crate::Analysis;
use crate::analysis::Invocation;
use crate::jdk::{Action, Row};
use crate::sort::{Kinds, Sort};
use crate::summary::{Fate, Hints, Test};
use crate::terms::{
    Effect, Filter, Goal, NodeId, Operation, Relation, Rule, Scope, Selector, SetId, Source, Use, Value, Yield,
};
use crate::text::{Pattern, Style};

/// A call of a method that the JDK table lists, with its operands sorted by their roles.
struct Reflection<'c> {
    call: &'c Invocation,
    operands: SmallVec<[(Source, Type); 4]>,
    /// Where classes and members go: the result, or its elements.
    result: Option<NodeId>,
    subject: Source,
    /// What the subject can be.
    kinds: Kinds,
    /// Whether an action accounts for the result.
    has_result: bool,
}

impl Reflection<'_> {
    fn first(&self, accepts: impl Fn(Type) -> bool) -> Option<Source> {
        self.operands.iter().find(|&&(_, ty)| accepts(ty)).map(|&(source, _)| source)
    }

    fn name(&self) -> Option<Source> {
        self.first(|ty| ty == Type::STRING)
    }

    fn last(&self) -> (Source, Type) {
        self.operands.last().copied().unwrap_or((Source::Nothing, Type::VOID))
    }

    fn operation(&self) -> Operation {
        Operation::at(self.call.site).on(self.kinds)
    }

    fn yielding(&mut self, yields: Yield) -> Operation {
        self.has_result = true;
        Operation { yields: self.result.map(|result| (yields, result)), ..self.operation() }
    }
}

impl Analysis<'_> {
    pub(crate) fn call_library(&mut self, call: &Invocation) {
        let program = self.program;
        let (callee, row) = (&program[call.callee], Row::of(program, call.callee));
        let receiver = (!callee.is_static()).then_some(callee.reference().holder);
        let types = receiver.into_iter().chain(call.proto.params().iter().copied());
        if call.operands.len() != types.clone().count() {
            return;
        }
        if !program[callee.holder()].is_in_jdk() && !row.is_listed() {
            return self.call_host(call);
        }
        let mut has_result = false;
        if row.actions().any(|action| !matches!(action, Action::Inert | Action::Shows)) {
            let returned = call.proto.result();
            let array = call.result.filter(|_| returned.is_array()).map(|to| (self.collection(returned), to));
            let result = array.map(|((_, elements), _)| elements).or(call.result);
            let operands: SmallVec<[(Source, Type); 4]> = call.operands.iter().copied().zip(types).collect();
            let mirrors = operands.iter().filter(|(_, ty)| Sort::of(program, ty.element()) == Sort::Mirror);
            // A `Lookup` only lends its rights.
            let subject = mirrors.min_by_key(|(_, ty)| ty.internal_name().ends_with(b"$Lookup"));
            let (subject, kinds) =
                subject.map_or((Source::Nothing, Kinds::CLASS), |&(it, ty)| (it, Kinds::of_type(ty)));
            let mut reflection = Reflection { call, operands, subject, kinds, result, has_result };
            for action in row.actions() {
                self.asks |= action.asks();
                self.act(action, &mut reflection);
            }
            has_result = reflection.has_result;
            self.own_answers(call.callee).zip(call.result).into_iter().for_each(|(from, to)| self.flow(from, to));
            array.filter(|_| has_result).into_iter().for_each(|((array, _), to)| self.flow(array, to));
        }
        let result = call.result.filter(|_| !has_result);
        if self.trusts_rules {
            result.into_iter().for_each(|to| self.flow(self.unknown(call.proto.result()), to));
        } else if !row.has(Action::Copies) && !row.has(Action::Cast) && !row.has(Action::Test) {
            self.call_generically(call, row, result);
        }
    }

    /// The method's summary records which operands become text, since it can tell when that text is only an exception's
    /// message.
    pub(crate) fn call_library_by_handle(&mut self, call: &Invocation) {
        if Row::of(self.program, call.callee).has(Action::Shows) && !self.trusts_rules {
            call.operands.iter().for_each(|&operand| self.send(operand, Rule::Show(call.site)));
        }
        self.call_library(call);
    }

    /// A member is invoked where we see neither the arguments nor what happens to the result.
    pub(crate) fn use_by_handle(&mut self, member: Item, site: Option<MethodId>) {
        let program = self.program;
        match (member, site) {
            _ if !program.is_library(member) => self.open(member),
            (Item::Method(callee), Some(site)) if Row::of(program, callee).is_reflective() && !self.trusts_rules => {
                let (data, proto) = (&program[callee], program[callee].proto());
                let receiver = (!data.is_static()).then_some(data.reference().holder);
                let operands = receiver.iter().chain(proto.params()).map(|&ty| self.unknown(ty)).collect();
                let result = Sort::is_followed(program, proto.result()).then(|| self.node(proto.result()));
                result.into_iter().for_each(|result| self.send(result.into(), Rule::Escape));
                self.call_library(&Invocation { site, callee, proto, operands, result, hints: Hints::default() });
            }
            // Trusted rules say nothing of resources.
            (Item::Method(callee), Some(site))
                if [Action::FindResource, Action::FindBundle]
                    .into_iter()
                    .any(|it| Row::of(program, callee).has(it)) =>
            {
                self.note_resource_lookup(Pattern::any(), true, site);
            }
            _ => {}
        }
    }

    fn act(&mut self, action: Action, it: &mut Reflection<'_>) {
        let (program, call) = (self.program, it.call);
        let site = Some(call.site);
        let is_mirror = |ty: Type| Sort::of(program, ty.element()) == Sort::Mirror;
        let subject = it.subject;
        match action {
            Action::Inert | Action::Shows | Action::Asks(_) => {}
            Action::Holds => {
                call.operands.iter().for_each(|&operand| self.send(operand, Rule::Escape));
                // The program may call the handler of a proxy itself.
                if program[call.callee].reference().holder.internal_name() == b"java/lang/reflect/InvocationHandler" {
                    self.on(subject, it.operation().with(Effect::AddTo(SetId::PROXIED)));
                }
            }
            Action::Same => self.same(it),
            Action::Copies => self.copy_elements(it),
            Action::ClassOf if call.hints.fate == Fate::Unseen => it.has_result = true,
            Action::ClassOf => {
                let effect = Effect::TellApart { stays_local: call.hints.fate < Fate::Escapes };
                self.on_class_of(call.operands[0], it.yielding(Yield::Mirrors).with(effect));
            }
            Action::ClassOfSupertypes => {
                self.on_class_of(call.operands[0], it.yielding(Yield::Mirrors).through(Relation::Supertypes));
            }
            Action::OwnClass => {
                let own = self.literal(program[call.site].reference().holder);
                own.into_iter().for_each(|own| self.give_back(it, Value::Mirror(own)));
            }
            // With trusted rules only a look at the caller's class counts, since most stack traces are read just to be
            // printed.
            Action::ReadsStack if self.is_trusted(site) && call.proto.result().element() != Type::CLASS => {}
            Action::ReadsStack => self.see(call.site, Seen::CALLERS, site),
            Action::RunningClasses => self.give_back(it, Value::Mirror(SetId::RUNNING)),
            Action::RunningNames => {
                self.give_back(it, Value::Name(SetId::RUNNING, Style::Binary));
                self.read_frame(call, Effect::See(Seen::NAME | Seen::NAME_AS_TEXT));
            }
            Action::RunningMethods => self.read_frame(call, Effect::NameMethods),
            Action::AnnotationTypes => self.give_back(it, Value::Mirror(SetId::ANNOTATIONS)),
            Action::FindClass { initializes } => {
                let seen = if initializes { Seen::USED } else { Seen::empty() };
                let found = it.yielding(Yield::Mirrors).with(Effect::See(Seen::FOUND | Seen::HELD | Seen::NAME | seen));
                // A descriptor holds several names, which the program carries as it does those in any other text.
                let name = it.name().filter(|_| call.proto.result() != Type::METHOD_TYPE);
                self.look_up(name, Goal::Class, found);
            }
            Action::FindBundle => {
                self.look_up(it.name(), Goal::Bundle, it.operation().with(Effect::Use(Use::Constructors)))
            }
            Action::FindResource => {
                let relative_to = it.first(|ty| ty == Type::CLASS).unwrap_or(Source::Nothing);
                let gives_url = call.proto.result().internal_name() != b"java/io/InputStream";
                self.look_up(it.name(), Goal::Resource { relative_to, gives_url }, it.operation());
            }
            Action::Find { kind, scope, uses } => self.find_members(it, kind, scope, uses),
            Action::Derive(relation) => self.on(subject, it.yielding(Yield::Mirrors).through(relation)),
            Action::See(_) if call.hints.fate == Fate::Unseen => {}
            Action::See(seen) => self.on(subject, it.operation().with(Effect::See(seen))),
            Action::Name(_) if call.hints.fate == Fate::Unseen => {}
            Action::Name(style) => {
                let effect =
                    Effect::Name { is_whole: call.hints.fate > Fate::Embedded && style == Style::Binary, style };
                self.on(subject, it.yielding(Yield::Names(style)).with(effect));
            }
            Action::Annotations => {
                let only = self.literal_in(it.operands.get(1).map_or(Source::Nothing, |it| it.0));
                self.on(subject, it.operation().with(Effect::ReadAnnotations(only)));
            }
            Action::Invoke => self.invoke(it, subject),
            Action::CallHandle => {
                if let Some(result) =
                    it.result.or_else(|| call.proto.result().is_class().then(|| self.node(Type::OBJECT)))
                {
                    self.on(subject, Operation { yields: Some((Yield::Products, result)), ..it.operation() });
                    self.watch(result, Rule::Fit(call.proto.result()));
                }
                call.operands[1..].iter().for_each(|&operand| self.send(operand, Rule::Escape));
            }
            Action::Instantiate => {
                let selector =
                    Selector { params: Some(Box::default()), ..Selector::all(Kinds::CONSTRUCTOR, Scope::Declared) };
                let (constructors, select) = (self.node(Type::OBJECT), self.sets.select(selector));
                self.on(
                    subject,
                    Operation { yields: Some((Yield::Mirrors, constructors)), ..it.operation() }.through(select),
                );
                self.construct(it, constructors.into(), Some(0));
            }
            Action::Allocate => {
                let made =
                    if call.proto.result() == Type::OBJECT { it.yielding(Yield::Instances) } else { it.operation() };
                self.on(subject, made.with(Effect::See(Seen::FOUND | Seen::INSTANTIATED)));
            }
            Action::MakeArray if self.trusts_rules => {}
            Action::MakeArray => self.on(subject, it.operation().with(Effect::AddTo(SetId::ELEMENTS))),
            Action::Narrow => {
                let (bound, narrowed) = (it.last().0, it.yielding(Yield::Mirrors));
                let fitting = self.literal_in(bound).map(|ty| Relation::Filter(Filter::Fitting(ty)));
                self.on(subject, Operation { relation: fitting, ..narrowed });
                self.bound(call.site, subject, bound, true);
            }
            Action::Cast | Action::Test => {
                let (other, ty) = it.last();
                self.bound(call.site, other, subject, action == Action::Cast);
                if ty == Type::OBJECT {
                    it.result.into_iter().for_each(|to| self.flow(other, to));
                }
            }
            Action::Define => {
                self.definer = self.definer.or(site);
                self.give_back(it, Value::Mirror(SetId::CARRIED));
            }
            Action::ReadObject => self.read_object(call.site, call.hints.cast),
            Action::Classes(how) => {
                for &(operand, _) in it.operands.iter().filter(|(_, ty)| is_mirror(*ty)) {
                    self.on(operand, it.operation().on(Kinds::CLASS).with(Effect::Use(how)));
                }
            }
            Action::Objects(how) => {
                let is_object = |ty: Type| matches!(Sort::of(program, ty), Sort::Any | Sort::Plain | Sort::Container);
                for &(operand, _) in it.operands.iter().filter(|(_, ty)| is_object(*ty)) {
                    match how {
                        Use::Whole if !self.is_trusted(site) => self.send(operand, Rule::Surrender(call.site)),
                        _ => self.on_class_of(operand, it.operation().with(Effect::Use(how))),
                    }
                }
            }
            Action::Names(how) => {
                for &(name, _) in it.operands.iter().filter(|(_, ty)| *ty == Type::STRING) {
                    self.look_up(Some(name), Goal::Class, it.operation().with(Effect::Use(how)));
                    self.look_up(Some(name), Goal::Class, it.operation().with(Effect::See(Seen::SOUGHT_ELSEWHERE)));
                }
            }
            Action::Every(..) | Action::Loads(..) | Action::Instances(..) => self.act_on_program(action, site),
        }
    }

    /// An action that needs no operand.
    pub(crate) fn act_on_program(&mut self, action: Action, site: Option<MethodId>) {
        match action {
            Action::Asks(asks) => self.asks |= asks,
            _ if self.is_trusted(site) => {}
            Action::Every(set, how) => self.affect(set, Effect::Use(how), site),
            Action::Instances(ty, how) => {
                self.classes_of_instances(ty).into_iter().for_each(|it| self.affect(it, Effect::Use(how), site))
            }
            Action::Loads(ty, how) => {
                self.subtypes_set(ty).into_iter().for_each(|it| self.affect(it, Effect::Use(how), site))
            }
            _ => {}
        }
    }

    /// Any code that runs may be in a frame.
    fn read_frame(&mut self, call: &Invocation, effect: Effect) {
        if call.hints.fate != Fate::Unseen && !self.is_trusted(Some(call.site)) {
            self.affect(SetId::RUNNING, effect, Some(call.site));
        }
    }

    fn give_back(&mut self, it: &mut Reflection<'_>, value: Value) {
        it.has_result = true;
        it.result.into_iter().for_each(|to| self.flow(value, to));
    }

    fn same(&mut self, it: &mut Reflection<'_>) {
        let (program, returned) = (self.program, it.call.proto.result());
        match Sort::of(program, returned.element()) {
            Sort::Mirror => {
                let same = it.yielding(Yield::Mirrors);
                let mirrors = it.operands.iter().filter(|(_, ty)| Sort::of(program, ty.element()) == Sort::Mirror);
                mirrors.for_each(|&(operand, _)| self.on(operand, same.on(Kinds::of_type(returned))));
            }
            Sort::Any if returned == Type::OBJECT && it.operands.len() == 1 => {
                it.has_result = true;
                it.result.into_iter().for_each(|to| self.flow(it.operands[0].0, to));
            }
            // A list of classes, say.
            Sort::Container => it.call.operands.iter().for_each(|&operand| self.send(operand, Rule::Escape)),
            _ => {}
        }
    }

    fn copy_elements(&mut self, it: &mut Reflection<'_>) {
        let (from, elements) = (it.operands[0].0, self.node(Type::OBJECT));
        self.load(from, elements);
        for &(to, _) in it.operands[1..].iter().filter(|(_, ty)| *ty == Type::OBJECT || ty.is_array()) {
            self.store(to, elements.into());
        }
        it.has_result = true;
        it.result.into_iter().for_each(|to| self.flow(elements, to));
    }

    fn find_members(&mut self, it: &mut Reflection<'_>, kind: Kinds, scope: Scope, uses: bool) {
        let (call, site) = (it.call, it.call.site);
        let is_list = call.proto.result().is_array();
        let uses = uses || self.trusts_rules;
        let seen = if uses { Seen::FOUND | Seen::USED | Seen::UNDISPATCHED } else { Seen::FOUND };
        let found = match Sort::of(self.program, call.proto.result().element()) {
            Sort::Mirror => it.yielding(Yield::Mirrors),
            _ => it.operation(),
        };
        let found = found.on(Kinds::CLASS);
        let found = if is_list && call.hints.is_filtered && !uses { found } else { found.with(Effect::See(seen)) };
        let takes_types = it.last().1 == Type::CLASS.array();
        let selector =
            Selector { params: call.hints.elements.clone().filter(|_| takes_types), ..Selector::all(kind, scope) };
        let classes = match (it.first(|ty| ty == Type::CLASS), it.first(|ty| ty == Type::OBJECT)) {
            (Some(classes), _) => classes,
            (None, Some(object)) => {
                let classes = self.node(Type::CLASS);
                self.on_class_of(object, Operation { yields: Some((Yield::Mirrors, classes)), ..Operation::at(site) });
                classes.into()
            }
            // The member is at hand already.
            (None, None) => return self.on(it.last().0, found.on(kind)),
        };
        if let Some(name) = it.name() {
            return self.look_up(Some(name), Goal::Members { classes, selector, is_prefix: false }, found);
        }
        let select = self.sets.select(Selector { is_list, ..selector });
        self.on(classes, found.through(select));
    }

    fn invoke(&mut self, it: &mut Reflection<'_>, members: Source) {
        let call = it.call;
        let arity = call.hints.elements.as_ref().filter(|_| it.last().1.is_array()).map(|it| it.len() as u8);
        call.operands[1..].iter().for_each(|&operand| self.send(operand, Rule::Escape));
        if it.kinds == Kinds::CONSTRUCTOR {
            return self.construct(it, members, arity);
        }
        let is_static = call.operands.get(1) == Some(&Source::Nothing);
        let used = Operation { yields: it.result.map(|to| (Yield::Products, to)), ..it.operation() };
        let usable = Relation::Filter(Filter::Usable { arity, is_static, fitting: None });
        self.on(members, used.through(usable).with(Effect::See(Seen::FOUND | Seen::USED)));
    }

    fn construct(&mut self, it: &mut Reflection<'_>, constructors: Source, arity: Option<u8>) {
        let usable = Relation::Filter(Filter::Usable { arity, is_static: false, fitting: it.call.hints.cast });
        self.constructs = self.constructs.or(Some(it.call.site));
        self.on(
            constructors,
            it.yielding(Yield::Instances)
                .on(Kinds::CONSTRUCTOR)
                .through(usable)
                .with(Effect::See(Seen::FOUND | Seen::USED)),
        );
    }

    /// A member that passes the filter is used afterwards, so it must stay.
    pub(crate) fn filter(&mut self, site: MethodId, from: Source, test: Test<Source>, to: NodeId) {
        let passed = Operation { yields: Some((Yield::Mirrors, to)), ..Operation::at(site) };
        let (name, is_prefix) = match test {
            Test::Annotated(annotation) => {
                let filter = Relation::Filter(Filter::Annotated(annotation));
                return self.on(from, passed.through(filter).with(Effect::See(Seen::FOUND)));
            }
            Test::Fitting(ty) => return self.on(from, passed.through(Relation::Filter(Filter::Fitting(ty)))),
            Test::Named(name) => (name, false),
            Test::NameStartsWith(name) => (name, true),
        };
        let goal = Goal::Members { classes: from, selector: Selector::all(Kinds::all(), Scope::Given), is_prefix };
        self.look_up(Some(name), goal, passed.with(Effect::See(Seen::FOUND)));
    }
}
