//! The loads of a whole point of the polytope, where every node but a root holds just 1.

use super::{Arc, Loads, NOISE};
use crate::trees::Edge;

impl Loads {
    /// All `edges` with their weights `w`, so that the `root` holds nothing and no other node holds more
    /// than 1. What cannot be placed stays as a surplus.
    ///
    /// Placing them one by one would search the whole graph for each last bit of room. Here one search
    /// from all nodes with room serves every surplus at once.
    pub fn oriented(nodes: usize, edges: &[&Edge], w: &[f64], root: usize) -> Self {
        let mut loads = Self::new(nodes, edges.len());
        for &&Edge { ends, id } in edges {
            loads.add(if ends[1] == root { ends } else { [ends[1], ends[0]] }, w[id]);
        }
        let (mut depth, mut order) = (vec![0; nodes], Vec::with_capacity(nodes));
        // Each pass fills a node or empties an arc, and an arc is emptied at most once for each depth.
        for _ in 0..nodes.saturating_mul(2 * edges.len() + 1) {
            let mut moved = false;
            depth.fill(usize::MAX);
            order.clear();
            order.extend((0..nodes).filter(|&v| v != root && loads.held[v] < 1.0 - NOISE / 2.0));
            for &node in &order {
                depth[node] = 0;
            }
            let mut visited = 0;
            while let Some(&node) = order.get(visited) {
                let mut arc = loads.first[node] as usize;
                while let Some(&Arc { head, next, .. }) = loads.arcs.get(arc) {
                    if depth[head as usize] == usize::MAX && loads.arcs[arc ^ 1].load > NOISE {
                        depth[head as usize] = depth[node] + 1;
                        order.push(head as usize);
                    }
                    arc = next as usize;
                }
                visited += 1;
            }
            for &node in order.iter().rev() {
                let mut arc = loads.first[node] as usize;
                while loads.held[node] > 1.0 + NOISE
                    && let Some(&Arc { load, head, next }) = loads.arcs.get(arc)
                {
                    if depth[head as usize] < depth[node] && load > NOISE {
                        let amount = load.min(loads.held[node] - 1.0);
                        loads.arcs[arc].load -= amount;
                        loads.arcs[arc ^ 1].load += amount;
                        // A huge load would otherwise round the node to empty, and come back.
                        loads.held[node] = (loads.held[node] - amount).max(1.0);
                        loads.held[head as usize] += amount;
                        moved = true;
                    }
                    arc = next as usize;
                }
            }
            if !moved {
                break;
            }
        }
        loads
    }

    /// After [`oriented`](Self::oriented), about the most by which the edges within a set S of nodes
    /// weigh more than |S| − 1. It is 0 inside the polytope.
    ///
    /// With the root in S, that is the surplus. Without it, S can shift less than 1 toward the root.
    /// Each node that is checked joins the root, as in Hao and Orlin's method, so searches get short.
    pub fn overload(mut self, root: usize) -> f64 {
        let surplus = self.held.iter().filter(|&&held| held > 1.0 + NOISE).map(|held| held - 1.0);
        let mut overload: f64 = surplus.sum();
        for node in (0..self.held.len()).filter(|&node| node != root) {
            let mut rest = 1.0;
            while rest > NOISE && self.search(node, node, |class, _| class == root).is_some() {
                rest -= self.shift_along_trail(node, root, rest);
            }
            overload = overload.max(rest);
            self.classes.merge(node, root);
        }
        overload
    }
}
