//! `invokedynamic` concatenations. In a recipe, `\1` stands for the next argument and `\2` for the next constant.

use jarpress_analysis::may_yield_shared_string;
use jarpress_ir::{Function, Op, Prim, Value, Values};
use jarpress_names::{CallSite, Constant, Proto, Symbol, Type};
use jarpress_pass::Context;

use super::{MAX_LENGTH, text_of};

const ARGUMENT: u8 = 1;
const CONSTANT: u8 = 2;

pub(crate) fn fold(function: &mut Function, context: &Context<'_>) -> bool {
    let folded = function.prims().filter_map(|(value, prim)| Some((value, with_literals_in_recipe(function, prim)?)));
    let folded: Vec<(Value, Prim)> = folded.filter(|_| context.consume_fuel()).collect();
    let changed = !folded.is_empty();
    for (value, prim) in folded {
        *function.as_prim_mut(value).expect("a concatenation is a primitive") = prim;
    }
    changed
}

fn with_literals_in_recipe(function: &Function, prim: &Prim) -> Option<Prim> {
    let Op::InvokeDynamic(site) = prim.op else { return None };
    let &Constant::String(recipe) = site.args.first().filter(|_| site.is_string_concat())? else { return None };
    let plain_text = |(&arg, &ty): (&Value, &Type)| {
        text_of(function, arg, ty)
            .filter(|text| !text.as_bytes().iter().any(|byte| [ARGUMENT, CONSTANT].contains(byte)))
    };
    let texts: Vec<Option<Symbol>> = prim.args.iter().zip(site.proto.params()).map(plain_text).collect();
    let pieces: Vec<&[u8]> = recipe.as_bytes().split(|&byte| byte == ARGUMENT).collect();
    if texts.iter().all(Option::is_none) || pieces.len() != texts.len() + 1 {
        return None;
    }
    let (mut folded, mut args, mut params) = (pieces[0].to_vec(), Values::new(), Vec::new());
    for (index, text) in texts.into_iter().enumerate() {
        folded.extend(text.map_or(&[ARGUMENT][..], Symbol::as_bytes).iter().chain(pieces[index + 1]));
        if text.is_none() {
            args.push(prim.args[index]);
            params.push(site.proto.params()[index]);
        }
    }
    let mut data = site.data().clone();
    (data.args[0], data.proto) =
        (Constant::String(Symbol::from_bytes(&folded)), Proto::new(&params, site.proto.result()));
    (folded.len() <= MAX_LENGTH && !may_yield_shared_string(&folded, &params))
        .then(|| prim.sibling(Op::InvokeDynamic(CallSite::new(data)), &args))
}
