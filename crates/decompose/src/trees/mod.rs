mod peeling;
mod pipage;

use polytopes::SpanningTrees;
use rand::Rng;

use crate::{Decompose, Error, Mixture, check_inside};

/// A sample comes from pipage rounding, with no decomposition. The mixture has at most one tree for
/// each edge. Edges come in increasing order.
impl Decompose for SpanningTrees {
    fn decompose(&self, w: &[f64]) -> Result<Mixture, Error> {
        check_inside(self, w)?;
        Ok(peeling::decompose(self.graph(), w))
    }

    fn sample(&self, w: &[f64], rng: &mut dyn Rng) -> Result<Vec<usize>, Error> {
        check_inside(self, w)?;
        let mut tree = pipage::sample(self.graph(), w, rng);
        tree.sort_unstable();
        Ok(tree)
    }
}
