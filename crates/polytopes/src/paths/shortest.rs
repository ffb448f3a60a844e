use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Link, Network};

/// The cheapest ways between every node and one end of the network.
///
/// A cost may be +∞, and may be negative only if there are no cycles.
pub(super) struct ShortestPaths {
    pub(super) distance: Vec<f64>,
    /// Each node's edge toward that end. It means nothing where the distance is infinite.
    next: Vec<Link>,
}

impl ShortestPaths {
    pub(super) fn to_target(network: &Network, cost: impl Fn(usize) -> f64) -> Self {
        Self::search(network, (0..network.nodes()).rev(), |node| network.entering(node), cost)
    }

    pub(super) fn from_source(network: &Network, cost: impl Fn(usize) -> f64) -> Self {
        Self::search(network, 0..network.nodes(), |node| network.leaving(node), cost)
    }

    /// Spreads along `links` from the first node of `order`, which is topological if one exists.
    fn search<'a>(
        network: &Network,
        order: impl Iterator<Item = usize> + Clone,
        links: impl Fn(usize) -> &'a [Link],
        cost: impl Fn(usize) -> f64,
    ) -> Self {
        let end = order.clone().next().unwrap_or(0);
        let next = vec![Link { edge: 0, node: end }; network.nodes()];
        let mut paths = Self { distance: vec![f64::INFINITY; network.nodes()], next };
        paths.distance[end] = 0.0;
        if network.is_acyclic() {
            for node in order {
                paths.relax(node, links(node), &cost, |_, _| ());
            }
            return paths;
        }
        // Dijkstra's method. Floats that are not negative are ordered like their bits.
        // With the node in the same integer, two entries compare without a branch.
        let entry = |distance: f64, node: usize| {
            Reverse(u128::from(distance.to_bits()) << 64 | node as u128)
        };
        let mut queue = BinaryHeap::from([entry(0.0, end)]);
        while let Some(nearest) = queue.pop() {
            let node = nearest.0 as u64 as usize;
            if nearest == entry(paths.distance[node], node) {
                let enqueue = |distance: f64, far| queue.push(entry(distance, far));
                paths.relax(node, links(node), &cost, enqueue);
            }
        }
        paths
    }

    #[inline]
    fn relax(
        &mut self,
        node: usize,
        links: &[Link],
        cost: impl Fn(usize) -> f64,
        mut improved: impl FnMut(f64, usize),
    ) {
        for &Link { edge, node: far } in links {
            let through = cost(edge) + self.distance[node];
            if through < self.distance[far] {
                (self.distance[far], self.next[far]) = (through, Link { edge, node });
                improved(through, far);
            }
        }
    }

    /// After [`to_target`](Self::to_target), the edges from the source in travel order.
    pub(super) fn route(&self) -> Vec<usize> {
        let target = self.next.len() - 1;
        let onward = |link: &Link| (link.node != target).then(|| self.next[link.node]);
        std::iter::successors(Some(self.next[0]), onward).map(|link| link.edge).collect()
    }
}

/// Moves `dual` by node potentials, which it writes, so that a best route's edges have the value
/// `top` and each worse route's deficit is spread along it.
///
/// Shortest-path potentials alone would leave every node an edge of full weight, which Newton's
/// method drains only slowly.
pub(super) fn reduce(network: &Network, top: f64, dual: &mut [f64], potentials: &mut [f64]) {
    let least = if network.is_acyclic() { f64::NEG_INFINITY } else { 0.0 };
    let ahead = finite(ShortestPaths::to_target(network, |edge| (top - dual[edge]).max(least)));
    for (tail, Link { edge, node: head }) in network.links() {
        // In the order of the search's own sums, so that a best edge comes out exactly.
        dual[edge] = top - ((top - dual[edge] + ahead[head]) - ahead[tail]);
    }
    // How much worse than the best route is the best one through each node.
    let mut deficit =
        finite(ShortestPaths::from_source(network, |edge| (top - dual[edge]).max(0.0)));
    // Of that, keep the share that lies ahead of the node: by edges, or on cycles by cost.
    if network.is_acyclic() {
        let before = ShortestPaths::from_source(network, |_| -1.0).distance;
        let after = ShortestPaths::to_target(network, |_| -1.0).distance;
        for v in 0..deficit.len() {
            deficit[v] *= after[v] / (before[v] + after[v]);
        }
    } else {
        for v in 0..deficit.len() {
            deficit[v] *= ahead[v] / (ahead[0] + deficit[v]).max(1.0);
        }
    }
    for (tail, Link { edge, node: head }) in network.links() {
        dual[edge] += deficit[head] - deficit[tail];
    }
    for v in 0..deficit.len() {
        potentials[v] = ahead[v] - deficit[v];
    }
}

/// The distances, where a node that infinite costs cut off counts as the farthest.
fn finite(paths: ShortestPaths) -> Vec<f64> {
    let farthest = paths.distance.iter().copied().filter(|d| d.is_finite()).fold(0.0, f64::max);
    paths.distance.into_iter().map(|distance| distance.min(farthest)).collect()
}
