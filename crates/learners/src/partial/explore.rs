use decompose::{ToTrellis, Trellis};
use polytopes::{ByOracle, Explicit, MSet, Polytope, Simplex};

use super::estimator::LeastSquares;
use crate::Error;
use crate::expanded::Walk;

/// How [`Exp2`](crate::Exp2) explores: a distribution under which no concept is hard to estimate.
#[derive(Clone, Debug)]
pub struct Exploration {
    /// For each branch of the trellis, a log weight. A concept's probability is in proportion to e to
    /// their sum along its path.
    pub log_weights: Vec<f64>,
    /// G, at least the greatest C′P⁺C over the concepts C, where P = E CC′. It is at least P's rank,
    /// and the regret grows with its square root.
    pub leverage: f64,
}

/// A polytope on which the total loss alone is enough to learn from, in polynomial time.
pub trait Explore: ToTrellis {
    /// The exploring distribution on this polytope's own `trellis`.
    fn exploration(&self, trellis: &Trellis) -> Result<Exploration, Error>;
}

fn least_squares(trellis: &Trellis, d: usize, log_weights: &[f64]) -> Result<LeastSquares, Error> {
    LeastSquares::new(&Walk::new(trellis, |k, _| log_weights[k]).second_moments(trellis, d))
}

/// Uniform, which is optimal.
impl Explore for Simplex {
    fn exploration(&self, trellis: &Trellis) -> Result<Exploration, Error> {
        Ok(Exploration {
            log_weights: vec![0.0; trellis.branches().len()],
            leverage: self.dimension() as f64,
        })
    }
}

/// Uniform, which is optimal for sets of exactly m. By symmetry, one set of each size tells G.
impl Explore for MSet {
    fn exploration(&self, trellis: &Trellis) -> Result<Exploration, Error> {
        let log_weights = vec![0.0; trellis.branches().len()];
        let estimator = least_squares(trellis, self.dimension(), &log_weights)?;
        let items: Vec<usize> = (0..self.dimension()).collect();
        let m = self.size().most();
        let fewest = if self.size() == polytopes::Size::Exactly(m) { m } else { 1 };
        let leverage =
            (fewest..=m).map(|size| estimator.leverage(&items[..size])).fold(0.0, f64::max);
        Ok(Exploration { log_weights, leverage })
    }
}

/// Multiplies each concept's probability by its leverage until none is 5% above the rank.
impl Explore for Explicit {
    fn exploration(&self, trellis: &Trellis) -> Result<Exploration, Error> {
        // The first branches are the concepts' own, in order.
        let mut log_weights = vec![0.0; trellis.branches().len()];
        let mut passes_left = 500;
        loop {
            passes_left -= 1;
            let estimator = least_squares(trellis, self.dimension(), &log_weights)?;
            let leverages: Vec<f64> =
                self.concepts().iter().map(|concept| estimator.leverage(concept)).collect();
            let leverage = leverages.iter().copied().fold(0.0, f64::max);
            if leverage <= 1.05 * estimator.rank() as f64 || passes_left == 0 {
                return Ok(Exploration { log_weights, leverage });
            }
            for (log_weight, leverage) in log_weights.iter_mut().zip(leverages) {
                *log_weight += leverage.max(1e-9).ln();
            }
        }
    }
}

impl<P: Explore> Explore for ByOracle<P> {
    fn exploration(&self, trellis: &Trellis) -> Result<Exploration, Error> {
        self.inner().exploration(trellis)
    }
}

/// The random walk of a unit flow x. Uniform over the paths would not do: its G can be exponential.
///
/// A path's leverage is 1 + Σ (1/x of the edge − 1/x of its tail), so G is a longest path. Moving
/// flow to that path, again and again, brings G near the rank.
#[cfg(feature = "paths")]
impl Explore for polytopes::Paths {
    fn exploration(&self, trellis: &Trellis) -> Result<Exploration, Error> {
        let network = self.network();
        let d = self.dimension();
        let rank = (trellis.branches().len() + 1 - trellis.last()) as f64;
        let mut flow = Walk::new(trellis, |_, _| 0.0).marginals(trellis, d);
        let mut cost = vec![0.0; d];
        let mut log_weights = vec![0.0; trellis.branches().len()];
        let mut steps_left = 200 * d;
        loop {
            steps_left -= 1;
            for node in 0..network.target() {
                let of = |link: &polytopes::paths::Link| flow[link.edge].max(1e-200);
                let through: f64 = network.leaving(node).iter().map(of).sum();
                for (k, link) in trellis.leaving(node).zip(network.leaving(node)) {
                    cost[link.edge] = 1.0 / through - 1.0 / of(link);
                    log_weights[k] = of(link) / through;
                }
            }
            let path = self.argmin(&cost)?;
            let leverage = 1.0 - path.iter().map(|&edge| cost[edge]).sum::<f64>();
            if leverage <= 1.02 * rank || steps_left == 0 {
                bregman::vector::ln(&mut log_weights);
                return Ok(Exploration { log_weights, leverage });
            }
            let moved = (leverage / rank - 1.0) / (leverage - 1.0);
            for flow in &mut flow {
                *flow *= 1.0 - moved;
            }
            for &edge in &path {
                flow[edge] += moved;
            }
        }
    }
}
