//! Finds the string builders that only one chain of calls can see.

use jarpress_ir::entity::SecondaryMap;
use jarpress_ir::{Cont, Function, Op, Value};
use jarpress_names::{InvokeKind, Type};

/// A new `StringBuilder`, and calls in the same continuation and under the same handlers. Each call is the only use of
/// the result before it. All but the last are the constructor or an `append` of one value.
#[derive(Debug)]
pub struct BuilderChain {
    /// The continuation that holds it.
    pub cont: Cont,
    /// The `New`.
    pub raw: Value,
    /// The constructor first.
    pub calls: Vec<Value>,
    /// Whether anything uses the result of the last call.
    pub is_used: bool,
}

/// The chains of a function in normal form.
pub fn builder_chains(function: &Function) -> Vec<BuilderChain> {
    if !function.prims().any(|(_, prim)| prim.op == Op::New(Type::STRING_BUILDER)) {
        return Vec::new();
    }
    let (uses, mut chains) = (function.use_counts(), Vec::<BuilderChain>::new());
    // For the last result of each chain that can go on, the chain's index.
    let mut open: SecondaryMap<Value, Option<usize>> = SecondaryMap::new();
    for &cont in function.conts() {
        for (value, prim) in function.prims_of(cont) {
            let (index, goes_on) = match prim.op {
                Op::New(Type::STRING_BUILDER) => {
                    chains.push(BuilderChain { cont, raw: value, calls: Vec::new(), is_used: true });
                    (chains.len() - 1, true)
                }
                Op::Invoke(InvokeKind::Virtual, method) | Op::Construct(method)
                    if method.holder == Type::STRING_BUILDER =>
                {
                    let has_same_handlers =
                        function.as_prim(prim.args[0]).is_some_and(|it| it.handlers == prim.handlers);
                    let Some(index) = open[prim.args[0]].filter(|&it| has_same_handlers && chains[it].cont == cont)
                    else {
                        continue;
                    };
                    chains[index].calls.push(value);
                    chains[index].is_used = uses[value] > 0;
                    (
                        index,
                        matches!((method.name.as_bytes(), method.proto.params()), (b"<init>", _) | (b"append", [_])),
                    )
                }
                _ => continue,
            };
            open[value] = (goes_on && uses[value] == 1).then_some(index);
        }
    }
    chains
}
