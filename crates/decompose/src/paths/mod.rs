mod cycles;
mod peeling;

use std::borrow::Cow;

use polytopes::paths::Network;
use polytopes::{Paths, Polytope};
use rand::Rng;

use self::cycles::cancel_cycles;
pub use self::peeling::{PeeledFlow, peel_paths};
use self::peeling::{circulating, peel_acyclic};
use crate::{Decompose, Error, Mixture, check_inside, draw};

/// A walk ends in rounding noise with a probability near the projection's tolerance.
const WALKS: usize = 100;

/// Cycles are canceled first, and what is left is played.
///
/// A sample is a random walk that leaves each node in proportion to the flow. The mixture comes
/// from greedy path peeling, as in [`peel_paths`], and has at most one path for each edge.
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
        let network = self.network();
        let flow = self.played(w)?.into_owned();
        let circulation = circulating(w, &flow);
        let terms = peel_acyclic(network, 0, network.target(), flow);
        Ok(Mixture { circulation, ..Mixture::from_weights(terms) })
    }

    fn sample(&self, w: &[f64], rng: &mut dyn Rng) -> Result<Vec<usize>, Error> {
        check_inside(self, w)?;
        let flow = self.played(w)?;
        let arrival = (0..WALKS).find_map(|_| random_walk(self.network(), &flow, rng));
        arrival.ok_or(Error::Empty("the flow does not reach the target"))
    }

    fn played<'w>(&self, w: &'w [f64]) -> Result<Cow<'w, [f64]>, Error> {
        bregman::Error::check_length(w, self.dimension())?;
        let mut flow = Cow::Borrowed(w);
        if !self.is_hull() {
            cancel_cycles(self.network(), 0, flow.to_mut());
        }
        Ok(flow)
    }
}

/// Follows an acyclic flow from the source, and returns the path if it ends at the target.
fn random_walk(network: &Network, flow: &[f64], rng: &mut dyn Rng) -> Option<Vec<usize>> {
    let exits = |node| network.leaving(node).iter().map(|link| (flow[link.edge], link));
    let mut path = Vec::new();
    let mut node = 0;
    while let Some(link) = draw(exits(node), rng) {
        path.push(link.edge);
        node = link.node;
    }
    (node == network.target()).then_some(path)
}
