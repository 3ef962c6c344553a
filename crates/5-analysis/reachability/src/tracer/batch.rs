//! The work on a batch of facts that needs none of the tracer's state, and so runs in parallel.

use jarpress_program::{Balance, Bodies, Body, MethodId, Program};
use jarpress_reflection::{Summarizer, Summary};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::tracer::references::Resolved;
use crate::{Extension, Fact, Reference, TraceError, summary};

#[derive(Default)]
pub(crate) struct Batch {
    pub(crate) facts: Vec<Fact>,
    /// One for each [`Fact::Runs`].
    pub(crate) bodies: Vec<ReadBody>,
}

pub(crate) struct ReadBody {
    /// Without those that an earlier body has settled.
    pub(crate) references: Vec<Resolved>,
    pub(crate) summary: Summary,
}

/// The references that would establish nothing new a second time. Most references are repeats.
#[derive(Default)]
pub(crate) struct Followed(FxHashSet<Reference>);

impl Followed {
    /// Records the references of the next batch, and drops those that repeat within it.
    pub(crate) fn add(&mut self, batch: &mut Batch) {
        for body in &mut batch.bodies {
            body.references.retain(|resolved| resolved.depends_on_referrer || self.0.insert(resolved.reference));
        }
    }
}

pub(crate) struct Reader<'a, 'e> {
    pub(crate) program: &'a Program,
    pub(crate) bodies: &'a Bodies,
    pub(crate) extensions: &'a [&'e mut dyn Extension],
    pub(crate) followed: &'a Followed,
    pub(crate) summarizer: Option<&'a Summarizer<'a>>,
}

impl Reader<'_, '_> {
    pub(crate) fn read(&self, facts: Vec<Fact>) -> Result<Batch, TraceError> {
        let methods: Vec<MethodId> =
            facts.iter().filter_map(|fact| if let Fact::Runs(method) = *fact { Some(method) } else { None }).collect();
        let bodies: Vec<Result<ReadBody, TraceError>> =
            methods.par_iter().balanced().with_min_len(4).map(|&method| self.summarize(method)).collect();
        Ok(Batch { facts, bodies: bodies.into_iter().collect::<Result<_, _>>()? })
    }

    fn summarize(&self, method: MethodId) -> Result<ReadBody, TraceError> {
        let Self { program, bodies, summarizer, .. } = *self;
        let data = &program[method];
        let (mut references, summary) = match bodies.of(program, method) {
            Body::Lifted(function) => {
                (summary::of_function(function), summarizer.map(|it| it.of_function(method, function)))
            }
            Body::Bytecode(code) => {
                let code = code.decode().map_err(|source| TraceError { method: data.original(), source })?;
                (summary::of_bytecode(&code), summarizer.map(|it| it.of_bytecode(method, &code)))
            }
            Body::Absent => Default::default(),
        };
        self.extensions.iter().for_each(|extension| extension.revise(program, bodies, method, &mut references));
        references.retain(|reference| !self.followed.0.contains(reference));
        let references = references.into_iter().map(|it| Resolved::new(program, data.holder(), it)).collect();
        Ok(ReadBody { references, summary: summary.unwrap_or_default() })
    }
}
