mod peeling;
mod pipage;

use polytopes::SpanningTrees;
use rand::Rng;

use crate::{Decompose, Error, Mixture, check_inside};

/// A sample comes from pipage rounding, with no decomposition, in about O(nE) time. The mixture has
/// at most one tree for each edge. Edges come in increasing order.
///
/// ```
/// use decompose::{Decompose, polytopes::SpanningTrees};
///
/// let triangle = SpanningTrees::from_edges(3, &[(0, 1), (1, 2), (2, 0)])?;
/// let mixture = triangle.decompose(&[1.0, 0.75, 0.25])?;
/// assert!(mixture.terms.len() == 2 && mixture.terms.contains(&(0.75, vec![0, 1])));
/// # Ok::<(), decompose::Error>(())
/// ```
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
