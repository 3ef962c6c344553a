//! Libraries other than the JDK, and containers. One may be any framework: it may do anything with what it is given,
//! start the classes that a string or a resource names, and scan for its own annotations.

use jarpress_bytecode::operations;
use jarpress_classfile::{Annotation, Remap};
use jarpress_names::Type;
use jarpress_program::{Body, ClassId, Item, Program, Seen, remap_op};
use rustc_hash::FxHashSet;

use super::kotlin::is_of_kotlin;
use crate::Analysis;
use crate::analysis::Invocation;
use crate::analysis::mirrors::annotations_of;
use crate::jdk::{Action, actions_on_subclasses};
use crate::terms::{Effect, Origin, Rule, SetId, Use};
use crate::text::Word;

impl Analysis<'_> {
    pub(crate) fn call_host(&mut self, call: &Invocation) {
        if !self.call_kotlin(call) && !self.is_trusted(Some(call.site)) {
            self.meet_host();
            call.operands.iter().for_each(|&operand| self.send(operand, Rule::Surrender(call.site)));
        }
        call.operands.iter().for_each(|&operand| self.send(operand, Rule::Escape));
        call.result.into_iter().for_each(|to| self.flow(self.unknown(call.proto.result()), to));
    }

    /// A plugin needs no entry point, and need not call its host. Extending one of the host's types is enough.
    pub(crate) fn look_for_host(&mut self) {
        let program = self.program;
        let is_marked = |&class: &ClassId| {
            let mut items = program[class].members().chain([class.into()]);
            items.any(|item| annotations_of(program, item).any(|it| is_foreign(program, it.ty)))
        };
        let is_plugin = || {
            program.classes().iter().any(is_marked)
                || program.classes().iter().any(|&class| extends_foreign(program, class))
                    && (!self.environment.has_main_class || self.host_can_get_in())
        };
        if self.environment.is_hosted || (!self.trusts_rules && is_plugin()) {
            self.meet_host();
        }
    }

    /// The JVM starts an application, and its libraries run only once it calls them. It may be a plugin too, if a class
    /// that a host can know of, from a resource or because it is kept, leads to one of the host's types.
    fn host_can_get_in(&self) -> bool {
        let program = self.program;
        let is_named =
            |&class: &ClassId| self.environment.words.contains(Word::class(program[class].ty().internal_name()));
        let is_kept = |&class: &ClassId| !program.pins.get(class).is_empty() && extends_foreign(program, class);
        let mut pending: Vec<ClassId> =
            program.classes().iter().copied().filter(|it| is_named(it) || is_kept(it)).collect();
        let mut reached: FxHashSet<ClassId> = pending.iter().copied().collect();
        while let Some(class) = pending.pop() {
            let mut used = UsedClasses(program[class].supertypes().collect());
            let bodies = program[class].methods().filter_map(|method| program[method].code.as_ref());
            bodies.flat_map(|code| operations(Body::Bytecode(code))).for_each(|op| _ = remap_op(op, &mut used));
            if used.0.iter().any(|&ty| is_foreign(program, ty)) {
                return true;
            }
            pending.extend(used.0.iter().filter_map(|&ty| program.input_class(ty)).filter(|&it| reached.insert(it)));
        }
        false
    }

    fn meet_host(&mut self) {
        if std::mem::replace(&mut self.has_host, true) {
            return;
        }
        let (program, marked) = (self.program, self.sets.root(Origin::Bounded));
        let whole = Effect::Use(Use::Whole);
        self.affect(SetId::CARRIED, whole, None);
        self.affect(marked, whole, None);
        let is_hosts = |annotation: &Annotation| {
            is_foreign(program, annotation.ty) || (self.environment.is_hosted && program.class(annotation.ty).is_none())
        };
        let is_marked = |item: Item| annotations_of(program, item).any(is_hosts);
        let classes = program.classes().iter().copied();
        let items: Vec<Item> = classes
            .flat_map(|class| program[class].members().chain([class.into()]))
            .filter(|&it| is_marked(it))
            .collect();
        for item in items {
            self.sets.add(marked, item);
            let holder = program.holder_of(item);
            self.read_declarations(holder, None);
            self.construct_by_name(holder, None);
        }
    }

    /// A library's class can get at the subclasses that extend it, by `getClass` or from the stack.
    pub(crate) fn meet_subclass(&mut self, class: ClassId) {
        let program = self.program;
        for superclass in program.superclasses(class).map(|it| &program[it]).filter(|it| it.is_library()) {
            if is_of_kotlin(superclass.ty()) {
                // The text of a Kotlin lambda is its generic interface.
                self.see(class, Seen::IDENTITY | Seen::SIGNATURE, None);
                continue;
            }
            let foreign: &[Action] = &[Action::Objects(Use::Whole)];
            let actions = if superclass.is_in_jdk() { actions_on_subclasses(superclass.ty()) } else { foreign };
            for &action in actions {
                match action {
                    Action::Objects(Use::Name) => self.see(class, Seen::IDENTITY | self.name_unless_trusted(), None),
                    Action::Objects(_) if self.trusts_rules => self.see(class, Seen::IDENTITY, None),
                    Action::Objects(how) => {
                        self.literal(program[class].ty())
                            .into_iter()
                            .for_each(|it| self.affect(it, Effect::Use(how), None));
                    }
                    _ => self.act_on_program(action, None),
                }
            }
        }
    }

    fn name_unless_trusted(&self) -> Seen {
        if self.trusts_rules { Seen::empty() } else { Seen::NAME }
    }
}

/// Lists the classes that operations refer to.
struct UsedClasses(Vec<Type>);

impl Remap for UsedClasses {
    fn class(&mut self, class: Type) -> Type {
        self.0.push(class);
        class
    }
}

fn extends_foreign(program: &Program, class: ClassId) -> bool {
    program.ancestors(class).any(|ancestor| is_foreign(program, program[ancestor].ty()))
}

fn is_foreign(program: &Program, ty: Type) -> bool {
    !is_of_kotlin(ty)
        && program.class(ty).is_some_and(|class| program[class].is_library() && !program[class].is_in_jdk())
}
