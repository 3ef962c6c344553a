//! Which methods change together, and into what.

use jarpress_analysis::Analyses;
use jarpress_classfile::Flags;
use jarpress_diagnostics::Remark;
use jarpress_names::{Proto, Signature, Type};
use jarpress_pass::ProgramContext;
use jarpress_program::{Bodies, MethodId, Program};
use jarpress_rewriting::FreeSignatures;
use rustc_hash::FxHashMap;

use crate::Signatures;
use crate::families::{can_change, for_each_family};
use crate::usage::{self, Needs};

#[derive(Clone, Copy)]
pub(crate) struct Change {
    pub(crate) keeps: Needs,
    pub(crate) signature: Signature,
}

pub(crate) fn changes(
    program: &Program,
    bodies: &Bodies,
    analyses: &Analyses<'_>,
    context: &ProgramContext<'_>,
) -> FxHashMap<MethodId, Change> {
    let (dispatch, needs) = (analyses.dispatch(program), usage::needs(program, bodies));
    let mut namer = FreeSignatures::new(program);
    let mut changes = FxHashMap::default();
    for_each_family(program, dispatch, |family| {
        let first = &program[family[0]];
        let mut keeps = family.iter().fold(Needs::default(), |keeps, &member| keeps.union(needs[member]));
        keeps.receiver |= family.len() > 1
            || first.is_constructor()
            || program[first.holder()].is_interface()
            || first.flags.intersects(Flags::STATIC | Flags::SYNCHRONIZED | Flags::ABSTRACT)
            // A static call waits for the class's initializer, and fails if that does. A call on an object that escaped
            // from it does not.
            || !analyses.purity(program, bodies).initializes_silently(program, first.holder());
        let params = first.proto().params().iter().enumerate().filter(|&(index, _)| keeps.param(index));
        let params: Vec<Type> = params.map(|(_, &param)| param).collect();
        let proto = Proto::new(&params, if keeps.result { first.proto().result() } else { Type::VOID });
        let is_unchanged = proto == first.proto() && (keeps.receiver || first.is_static());
        if is_unchanged || !can_change(program, bodies, analyses, family) {
            return;
        }
        let Some(signature) = namer.claim(family, Signature { name: first.name(), proto }) else { return };
        if context.consume_fuel(first.original()) {
            for &member in family {
                changes.insert(member, Change { keeps, signature });
                context.remarks().emit(|| {
                    let subject = program.subject(member);
                    let message = format!("Dropped what nothing uses of the signature of {subject}.");
                    Remark::applied(Signatures::NAME, subject, "SIMPLIFIED", message)
                });
            }
        }
    });
    changes
}
