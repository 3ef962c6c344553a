//! The graph of values, effects and control as a listing, in the style of V8's TurboFan.
//!
//! As there, the order is a postorder over inputs, which run against the flow of control.

use jarpress_ir::Function;

use crate::graph::{Graph, Key};

/// One line for each node that `End` reaches: `#id:Mnemonic[parameter](#id:Mnemonic, …)  [Type: T]`.
pub fn print(function: &Function) -> String {
    let graph = Graph::new(function);
    let mention = |&input: &Key| match graph.index(input) {
        Some(id) => format!("#{id}:{}", graph.nodes[id].mnemonic),
        None => "#-1:null".to_owned(),
    };
    let line = |id: usize| {
        let node = &graph.nodes[id];
        let inputs: Vec<String> = node.inputs.iter().flatten().map(mention).collect();
        let ty = node.ty.as_ref().map_or(String::new(), |ty| format!("  [Type: {ty}]"));
        format!("#{id}:{}({}){ty}\n", node.operator(), inputs.join(", "))
    };
    graph.postorder().into_iter().map(line).collect()
}
