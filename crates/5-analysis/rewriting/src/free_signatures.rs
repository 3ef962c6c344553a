//! Chooses signatures for methods whose descriptors change, so that none starts to override or hide another method.

use jarpress_names::{Proto, Signature, Symbol, Type};
use jarpress_program::{ClassId, MethodId, Program, Subtypes};
use jarpress_reflection::Observable;
use rustc_hash::{FxHashMap, FxHashSet};

/// Whether reflection may look for a constructor that a class lacks, and so must go on finding none. A fork-join task
/// does that with the class of its exception. No look-up names a class that a pass has added.
fn may_seek_constructor(program: &Program, class: ClassId, proto: Proto) -> bool {
    let is_added = |&ty: &Type| program.input_class(ty).is_some_and(|it| program[it].is_added());
    let copies_exception = matches!(proto.params(), [] | [Type::THROWABLE])
        && program.is_subtype(program[class].ty(), Type::THROWABLE) == Some(true);
    copies_exception || (Observable::of(program).identity(class) && !proto.params().iter().any(is_added))
}

/// Hands out signatures that no class of the program has, and each only once.
pub struct FreeSignatures<'a> {
    program: &'a Program,
    subtypes: Subtypes,
    taken: FxHashSet<Signature>,
    constructors: FxHashSet<(ClassId, Signature)>,
    /// For a signature that was wanted, how many other names have been tried.
    tried: FxHashMap<Signature, u32>,
}

impl<'a> FreeSignatures<'a> {
    /// For the program as it is.
    pub fn new(program: &'a Program) -> Self {
        let taken = program.methods().map(|method| program[method].signature()).collect();
        Self {
            program,
            subtypes: Subtypes::compute(program),
            taken,
            constructors: FxHashSet::default(),
            tried: FxHashMap::default(),
        }
    }

    /// `wanted`, or the same under another name, for all of `methods`. There is none if a constructor's is taken or
    /// may be sought, or if a missing class might have any.
    pub fn claim(&mut self, methods: &[MethodId], wanted: Signature) -> Option<Signature> {
        let program = self.program;
        let holders = || methods.iter().map(|&method| program[method].holder());
        if wanted.name == Symbol::INIT {
            let mut claim = |holder: ClassId| {
                program[holder].method(wanted).is_none()
                    && !may_seek_constructor(program, holder, wanted.proto)
                    && self.constructors.insert((holder, wanted))
            };
            return holders().all(&mut claim).then_some(wanted);
        }
        let related: Vec<ClassId> = self.subtypes.descendants_of_all(holders()).collect();
        if !related.iter().all(|&class| program.is_complete(class)) {
            return None;
        }
        let is_inherited = |signature: Signature| {
            program.ancestors_of_all(&related).any(|class| program[class].method(signature).is_some())
        };
        let renamed = std::iter::repeat_with(|| {
            let number = self.tried.entry(wanted).and_modify(|number| *number += 1).or_insert(1);
            Signature { name: Symbol::new(&format!("{}${number}", wanted.name)), ..wanted }
        });
        let own = Some(wanted).filter(|it| !jarpress_analysis::is_sought_by_name(it.name));
        own.into_iter().chain(renamed).find(|&signature| self.taken.insert(signature) && !is_inherited(signature))
    }
}
