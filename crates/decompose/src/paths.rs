use std::borrow::Cow;

use polytopes::paths::{Link, Network};
use polytopes::{Paths, Polytope};
use rand::Rng;

use crate::{Decompose, Error, Mixture, check_inside, draw};

/// A walk ends in rounding noise with a probability near the projection's tolerance.
const WALKS: usize = 100;

/// Cycles are canceled first, and what is left is played.
///
/// A sample is a random walk that leaves each node in proportion to the flow. The mixture comes
/// from greedy path peeling, and has at most one path for each edge.
///
/// Without cycles, a sample takes O(E) time.
///
/// ```
/// use decompose::{Decompose, polytopes::Paths};
///
/// let routes = Paths::from_edges(&[(0, 1), (1, 2), (0, 2)], 0, 2)?;
/// let mixture = routes.decompose(&[0.75, 0.75, 0.25])?;
/// assert_eq!(mixture.terms, [(0.75, vec![0, 1]), (0.25, vec![2])]);
/// # Ok::<(), decompose::Error>(())
/// ```
impl Decompose for Paths {
    fn decompose(&self, w: &[f64]) -> Result<Mixture, Error> {
        check_inside(self, w)?;
        let mut flow = self.played(w)?.into_owned();
        let dropped = w.iter().zip(&flow).map(|(w, flow)| w - flow).enumerate();
        let circulation = dropped.filter(|&(_, amount)| amount > 0.0).collect();
        let mut terms = Vec::new();
        loop {
            let heaviest = |links: &[Link]| {
                let used = links.iter().filter(|link| flow[link.edge] > 0.0);
                used.max_by(|a, b| flow[a.edge].total_cmp(&flow[b.edge])).copied()
            };
            let (path, arrived) = walk(self.network(), heaviest);
            let Some(&last) = path.last() else { break };
            if arrived {
                let amount = path.iter().map(|&edge| flow[edge]).fold(f64::INFINITY, f64::min);
                path.iter().for_each(|&edge| flow[edge] -= amount);
                terms.push((amount, path));
            } else {
                flow[last] = 0.0;
            }
        }
        Ok(Mixture { circulation, ..Mixture::from_weights(terms) })
    }

    fn sample(&self, w: &[f64], rng: &mut dyn Rng) -> Result<Vec<usize>, Error> {
        check_inside(self, w)?;
        let flow = self.played(w)?;
        let mut random =
            |links: &[Link]| draw(links.iter().map(|&link| (flow[link.edge], link)), rng);
        let mut walks = (0..WALKS).map(|_| walk(self.network(), &mut random));
        let arrival = walks.find_map(|(path, arrived)| arrived.then_some(path));
        arrival.ok_or(Error::Empty("the flow does not reach the target"))
    }

    fn played<'w>(&self, w: &'w [f64]) -> Result<Cow<'w, [f64]>, Error> {
        bregman::Error::check_length(w, self.dimension())?;
        Ok(if self.is_hull() { w.into() } else { cancel_cycles(self.network(), w).into() })
    }
}

/// Follows `choose` from the source along an acyclic flow. Tells whether it reached the target.
fn walk(network: &Network, mut choose: impl FnMut(&[Link]) -> Option<Link>) -> (Vec<usize>, bool) {
    let (mut path, mut node) = (Vec::new(), 0);
    while let Some(link) = choose(network.leaving(node)) {
        path.push(link.edge);
        node = link.node;
    }
    (path, node == network.target())
}

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Pending,
    /// On the search path, at this depth.
    Open(usize),
    /// No cycle can be reached from here.
    Closed,
}

/// An acyclic flow that is nowhere above `w`, by a depth-first search that cancels each cycle as it
/// closes. Every cancellation empties an edge.
fn cancel_cycles(network: &Network, w: &[f64]) -> Vec<f64> {
    let mut flow = w.to_vec();
    let mut visit = vec![Visit::Pending; network.nodes()];
    // Each node's edges that may still lead to a cycle. The search path follows the first.
    let mut rest: Vec<&[Link]> = (0..network.nodes()).map(|node| network.leaving(node)).collect();
    let mut path = vec![0];
    visit[0] = Visit::Open(0);
    while let Some(&node) = path.last() {
        let Some((link, others)) = rest[node].split_first() else {
            visit[node] = Visit::Closed;
            path.pop();
            continue;
        };
        match visit[link.node] {
            Visit::Pending if flow[link.edge] > 0.0 => {
                visit[link.node] = Visit::Open(path.len());
                path.push(link.node);
            }
            Visit::Open(depth) if flow[link.edge] > 0.0 => {
                let cycle = path[depth..].iter().map(|&node| rest[node][0].edge);
                let amount = cycle.clone().map(|edge| flow[edge]).fold(f64::INFINITY, f64::min);
                let intact = cycle.clone().take_while(|&edge| flow[edge] > amount).count();
                cycle.for_each(|edge| flow[edge] -= amount);
                path.drain((depth + intact + 1).min(path.len())..)
                    .for_each(|node| visit[node] = Visit::Pending);
            }
            _ => rest[node] = others,
        }
    }
    for (tail, link) in network.links() {
        // What the source no longer reaches is pure circulation.
        if visit[tail] != Visit::Closed {
            flow[link.edge] = 0.0;
        }
    }
    flow
}
