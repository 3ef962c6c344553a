//! The graph of values, effects and control as the JSON that V8's Turbolizer loads.

use jarpress_ir::Function;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use crate::Phase;
use crate::graph::{Graph, Key};

/// In the order of a node's inputs.
const EDGE_TYPES: [&str; 3] = ["value", "effect", "control"];

/// One JSON document, on one line. A node has the same id in every phase, which is how the viewer follows it.
pub fn print(name: &str, phases: &[Phase<'_>]) -> String {
    let mut ids = FxHashMap::default();
    let phase =
        |&(pass, function): &Phase<'_>| json!({"name": pass, "type": "graph", "data": data(function, &mut ids)});
    let phases: Vec<Value> = phases.iter().map(phase).collect();
    format!("{}\n", json!({"function": name, "source": "", "sourcePosition": 0, "nodePositions": {}, "phases": phases}))
}

fn data(function: &Function, known_ids: &mut FxHashMap<Key, usize>) -> Value {
    let graph = Graph::new(function);
    let mut id_of = |key: Key| {
        let next = known_ids.len();
        *known_ids.entry(key).or_insert(next)
    };
    let ids: Vec<usize> = graph.nodes.iter().map(|node| id_of(node.key)).collect();
    let mut is_live = vec![false; ids.len()];
    graph.postorder().into_iter().for_each(|node| is_live[node] = true);

    let mut outputs: Vec<[u8; 3]> = graph.nodes.iter().map(|node| [node.ty.is_some().into(), 0, 0]).collect();
    let mut edges = Vec::new();
    for (node, target) in graph.nodes.iter().zip(&ids) {
        let inputs = node.inputs.iter().enumerate().flat_map(|(kind, keys)| keys.iter().map(move |&key| (kind, key)));
        for (index, (kind, key)) in inputs.enumerate() {
            // The viewer needs both ends of an edge.
            let Some(source) = graph.index(key) else { continue };
            outputs[source][kind] = 1;
            edges.push(json!({"source": ids[source], "target": target, "index": index, "type": EDGE_TYPES[kind]}));
        }
    }

    let nodes = graph.nodes.iter().enumerate().map(|(index, node)| {
        let [values, effects, controls] = node.inputs.each_ref().map(Vec::len);
        let [value, effect, control] = outputs[index];
        let mut entry = json!({
            "id": ids[index],
            "label": node.operator(),
            "title": node.operator(),
            "live": is_live[index],
            "properties": "",
            "opcode": node.mnemonic,
            "control": control == 1 || node.key == Key::End,
            "opinfo": format!("{values} v {effects} eff {controls} ctrl in, {value} v {effect} eff {control} ctrl out"),
        });
        node.ty.iter().for_each(|ty| entry["type"] = json!(ty));
        entry
    });
    json!({"nodes": nodes.collect::<Value>(), "edges": edges})
}
