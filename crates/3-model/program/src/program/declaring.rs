//! Turns the input's class files into items. Their ids are assigned first, so that the rest can run in parallel.

use jarpress_archive::ClassPath;
use jarpress_classfile::Flags;
use jarpress_ir::entity::EntityRef;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::{Balance, Class, ClassId, Field, FieldId, InputClass, Method, MethodId, ProgramError};

/// Each item is at the index of its id.
pub(crate) struct Declared {
    pub(crate) classes: Vec<Class>,
    pub(crate) fields: Vec<Field>,
    pub(crate) methods: Vec<Method>,
}

/// The indices of a class, and of its first field and method.
#[derive(Clone, Copy, Default)]
struct FirstIds {
    class: usize,
    field: usize,
    method: usize,
}

pub(crate) fn declare_all(mut inputs: Vec<InputClass>, class_path: &ClassPath) -> Result<Declared, ProgramError> {
    let mut seen = FxHashSet::default();
    inputs.retain(|InputClass { file, origin }| seen.insert((file.ty, origin.release, origin.input)));
    inputs.sort_by_key(|input| input.origin.release.is_some());

    let mut next = FirstIds::default();
    let count = |InputClass { file, .. }: &InputClass| {
        let first = next;
        next.class += 1;
        next.field += file.fields.len();
        next.method += file.methods.len();
        first
    };
    let firsts: Vec<FirstIds> = inputs.iter().map(count).collect();
    let numbered = inputs.into_par_iter().zip(firsts).balanced();
    let outcomes: Vec<_> = numbered.map(|(input, first)| declare(input, first, class_path)).collect();

    let mut all = Declared {
        classes: Vec::with_capacity(next.class),
        fields: Vec::with_capacity(next.field),
        methods: Vec::with_capacity(next.method),
    };
    for outcome in outcomes {
        let (class, fields, methods) = outcome?;
        all.classes.push(class);
        all.fields.extend(fields);
        all.methods.extend(methods);
    }
    Ok(all)
}

fn declare(
    InputClass { file, origin }: InputClass,
    first: FirstIds,
    class_path: &ClassPath,
) -> Result<(Class, Vec<Field>, Vec<Method>), ProgramError> {
    let (mut fields, mut methods) = (Vec::with_capacity(file.fields.len()), Vec::with_capacity(file.methods.len()));
    let store_field = |field: Field| {
        fields.push(field);
        FieldId::new(first.field + fields.len() - 1)
    };
    let store_method = |method: Method| {
        methods.push(method);
        MethodId::new(first.method + methods.len() - 1)
    };
    let mut class = Class::new(ClassId::new(first.class), file, Some(origin), store_field, store_method);
    if class.fields().len() + class.methods().len() != fields.len() + methods.len() {
        return Err(ProgramError::DuplicateMember { class: class.ty, origin });
    }
    class.is_also_in_library =
        !class.flags.contains(Flags::MODULE) && matches!(class_path.find(class.ty.internal_name()), Ok(Some(_)));
    Ok((class, fields, methods))
}
