//! Graph algorithms over nodes that are plain numbers.

use smallvec::{SmallVec, smallvec};

/// Lists of items under dense keys, in two allocations.
#[derive(Clone, Debug)]
pub struct Groups<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy> Groups<T> {
    /// Groups `pairs` by their keys, which are below `keys`. Each group keeps its order.
    pub fn new(keys: usize, pairs: impl DoubleEndedIterator<Item = (u32, T)> + Clone) -> Self {
        let mut starts = vec![0_u32; keys + 1];
        let mut items = Vec::with_capacity(pairs.size_hint().0);
        for (key, item) in pairs.clone() {
            starts[key as usize] += 1;
            items.push(item);
        }
        for key in 0..keys {
            starts[key + 1] += starts[key];
        }
        for (key, item) in pairs.rev() {
            starts[key as usize] -= 1;
            items[starts[key as usize] as usize] = item;
        }
        Self { starts, items }
    }

    /// The items under `key`.
    pub fn get(&self, key: u32) -> &[T] {
        &self.items[self.starts[key as usize] as usize..self.starts[key as usize + 1] as usize]
    }
}

impl Groups<u32> {
    /// Taking each group as a node's successors: the nodes that `root` reaches, in reverse postorder. Where edges
    /// allow it, a node's successors come in the order of its group.
    pub fn reverse_postorder(&self, root: u32) -> Vec<u32> {
        let mut seen = vec![false; self.starts.len()];
        let mut order = Vec::with_capacity(self.starts.len());
        let mut stack: SmallVec<[(u32, &[u32]); 32]> = smallvec![(root, self.get(root))];
        seen[root as usize] = true;
        while let Some((node, unvisited)) = stack.last_mut() {
            if let Some(&successor) = unvisited.split_off_last() {
                if !std::mem::replace(&mut seen[successor as usize], true) {
                    stack.push((successor, self.get(successor)));
                }
            } else {
                order.push(*node);
                stack.pop();
            }
        }
        order.reverse();
        order
    }
}

/// The dominator tree, after Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm".
#[derive(Clone, Debug)]
pub(crate) struct Dominators {
    /// The reachable nodes in reverse postorder. The tables below speak in ranks, which index it.
    order: Vec<u32>,
    parent_ranks: Vec<u32>,
}

const UNKNOWN: u32 = u32::MAX;

impl Dominators {
    /// For the graph with these edges between nodes below `nodes`.
    pub(crate) fn compute(nodes: usize, edges: &[(u32, u32)], root: u32) -> Self {
        let successors = Groups::new(nodes, edges.iter().copied());
        let order = successors.reverse_postorder(root);
        let mut ranks = vec![UNKNOWN; nodes];
        for (rank, &node) in (0..).zip(&order) {
            ranks[node as usize] = rank;
        }
        // With the latest predecessor first, the common ancestor only ever climbs, so a wide join stays linear.
        let mut reversed = Vec::with_capacity(edges.len());
        for (rank, &node) in order.iter().enumerate().rev() {
            reversed.extend(successors.get(node).iter().map(|&successor| (ranks[successor as usize], rank as u32)));
        }
        let has_cycle = reversed.iter().any(|&(to, from)| to <= from);
        let predecessors = Groups::new(order.len(), reversed.iter().copied());

        let mut parent_ranks = vec![UNKNOWN; order.len()];
        parent_ranks[0] = 0;
        loop {
            let mut changed = false;
            for rank in 1..order.len() {
                let known =
                    predecessors.get(rank as u32).iter().filter(|&&from| parent_ranks[from as usize] != UNKNOWN);
                let parent = known.copied().reduce(|a, b| common_ancestor(&parent_ranks, a, b)).unwrap_or(UNKNOWN);
                changed |= std::mem::replace(&mut parent_ranks[rank], parent) != parent;
            }
            if !changed || !has_cycle {
                return Self { order, parent_ranks };
            }
        }
    }

    /// Each reachable node but the root with its immediate dominator, in reverse postorder.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (u32, u32)> {
        self.order.iter().zip(&self.parent_ranks).skip(1).map(|(&node, &parent)| (node, self.order[parent as usize]))
    }
}

fn common_ancestor(parents: &[u32], mut a: u32, mut b: u32) -> u32 {
    while a != b {
        if a > b {
            a = parents[a as usize];
        } else {
            b = parents[b as usize];
        }
    }
    a
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_entries_of_an_irreducible_loop_hang_from_the_fork() {
        let dominators = Dominators::compute(6, &[(0, 1), (1, 2), (1, 3), (2, 3), (3, 2), (3, 4), (5, 4)], 0);
        let mut parents: Vec<(u32, u32)> = dominators.iter().collect();
        parents.sort_unstable();
        assert_eq!(parents, [(1, 0), (2, 1), (3, 1), (4, 3)]);
    }
}
