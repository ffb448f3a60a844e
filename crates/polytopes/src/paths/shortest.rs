use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Link, Network};

/// The cheapest way from every node to the target.
pub(super) struct ShortestPaths {
    pub(super) distance: Vec<f64>,
    /// The first edge of that way. It means nothing where the distance is infinite.
    next: Vec<Link>,
}

impl ShortestPaths {
    /// A cost may be +∞, and may be negative only if there are no cycles.
    pub(super) fn new(network: &Network, cost: impl Fn(usize) -> f64) -> Self {
        let (nodes, target) = (network.nodes(), network.target());
        let mut distance = vec![f64::INFINITY; nodes];
        let mut next = vec![Link { edge: 0, node: target }; nodes];
        distance[target] = 0.0;
        if network.is_acyclic() {
            for tail in (0..target).rev() {
                for &link in network.leaving(tail) {
                    let through = cost(link.edge) + distance[link.node];
                    if through < distance[tail] {
                        (distance[tail], next[tail]) = (through, link);
                    }
                }
            }
            return Self { distance, next };
        }
        // Dijkstra's method. Floats that are not negative are ordered like their bits.
        let mut queue = BinaryHeap::from([Reverse((0, target))]);
        while let Some(Reverse((bits, head))) = queue.pop() {
            if bits != distance[head].to_bits() {
                continue;
            }
            for &Link { edge, node: tail } in network.entering(head) {
                let through = cost(edge) + distance[head];
                if through < distance[tail] {
                    (distance[tail], next[tail]) = (through, Link { edge, node: head });
                    queue.push(Reverse((through.to_bits(), tail)));
                }
            }
        }
        Self { distance, next }
    }

    /// The edges from the source to the target, in travel order.
    pub(super) fn route(&self) -> Vec<usize> {
        let target = self.next.len() - 1;
        let onward = |link: &Link| (link.node != target).then(|| self.next[link.node]);
        std::iter::successors(Some(self.next[0]), onward).map(|link| link.edge).collect()
    }
}
