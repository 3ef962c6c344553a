//! Makes strings follow the names that they spell: the component names in a record's generated methods, and class
//! names under `-adaptclassstrings`.

use jarpress_classfile::{Instruction, MethodCode, ReadError, Remap};
use jarpress_ir::{Def, Literal, Op, Prim};
use jarpress_names::{CallSite, CallSiteData, Constant, HandleData, Symbol, Type};
use jarpress_program::{Bodies, ClassId, Lens, Program};
use rustc_hash::FxHashMap;

use crate::Renamer;
use crate::survey::Survey;

/// The replacements for one class.
#[derive(Default)]
struct Edits {
    strings: FxHashMap<Symbol, Symbol>,
    sites: FxHashMap<CallSite, CallSite>,
}

pub(crate) fn adapt(
    renamer: Renamer<'_>,
    program: &mut Program,
    bodies: &mut Bodies,
    survey: &Survey,
    lens: &Lens,
) -> Result<(), ReadError> {
    for (class, uses) in &survey.classes {
        let mut edits = Edits::default();
        edits.sites.extend(uses.sites.iter().filter_map(|&site| Some((site, record_site(program, lens, site)?))));
        if renamer.rules.renaming.adapt_class_strings.matches_class(program[*class].original()) {
            edits.strings.extend(uses.strings.iter().filter_map(|&it| Some((it, class_string(program, lens, it)?))));
        }
        if !edits.strings.is_empty() || !edits.sites.is_empty() {
            edits.apply(program, bodies, *class)?;
        }
    }
    Ok(())
}

/// The arguments of `ObjectMethods.bootstrap` are the class, the names joined by `;`, and a getter for each.
fn record_site(program: &Program, lens: &Lens, site: CallSite) -> Option<CallSite> {
    site.bootstrap.method().filter(|method| method.holder.internal_name() == b"java/lang/runtime/ObjectMethods")?;
    let name_behind = |getter: &Constant| {
        let Constant::MethodHandle(handle) = *getter else { return None };
        let HandleData::Field(access, field) = *handle else { return None };
        Some(lens.view(program).field(access, field).name.as_bytes())
    };
    let names: Vec<&[u8]> = site.args.get(2..)?.iter().map(name_behind).collect::<Option<_>>()?;
    let mut data = CallSiteData::clone(&site);
    data.args[1] = Constant::String(Symbol::from_bytes(&names.join(&b';')));
    Some(CallSite::new(data))
}

fn class_string(program: &Program, lens: &Lens, text: Symbol) -> Option<Symbol> {
    let mut view = lens.view(program);
    let adapted = match Type::from_binary_name(text) {
        Ok(ty) => view.ty(ty).binary_name(),
        Err(_) => Symbol::from_bytes(view.ty(Type::from_internal_name(text.as_bytes()).ok()?).internal_name()),
    };
    (adapted != text).then_some(adapted)
}

impl Edits {
    fn apply(&self, program: &mut Program, bodies: &mut Bodies, class: ClassId) -> Result<(), ReadError> {
        let string = |text: &mut Symbol| *text = self.strings.get(text).copied().unwrap_or(*text);
        let site = |site: &mut CallSite| *site = self.sites.get(site).copied().unwrap_or(*site);
        for field in program[class].fields().collect::<Vec<_>>() {
            if let Some(Constant::String(text)) = &mut program[field].attributes.constant_value {
                string(text);
            }
        }
        for method in program[class].methods().collect::<Vec<_>>() {
            for value in bodies.get_mut(method).into_iter().flat_map(|function| function.values_mut()) {
                match &mut value.def {
                    Def::Literal(Literal::String(text)) => string(text),
                    Def::Prim(Prim { op: Op::InvokeDynamic(it), .. }) => site(it),
                    _ => {}
                }
            }
            let Some(encoded) = &mut program[method].code else { continue };
            let mut code = encoded.decode()?.into_owned();
            for instruction in &mut code.instructions {
                match instruction {
                    Instruction::Push(Constant::String(text)) => string(text),
                    Instruction::InvokeDynamic(it) => site(it),
                    _ => {}
                }
            }
            *encoded = MethodCode::from(code);
        }
        Ok(())
    }
}
