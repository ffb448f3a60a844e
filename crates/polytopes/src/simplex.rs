use bregman::vector::Summary;

use crate::fingerprint::of_indices;
use crate::polytope::check_dimension;
use crate::project::project_separable;
use crate::shift::Capped;
use crate::{Error, Membership, Polytope, ScaledSimplex, Size};

/// One of d experts. The polytope is {w ≥ 0, Σ w = 1}.
///
/// The oracle and the projection take a few passes over the components.
///
/// The projection adds one shift to every dual value, and clips the weights to \[0, 1\].
///
/// ```
/// use polytopes::{Project, Simplex, Workspace, bregman::Euclidean};
///
/// let mut w = [0.0; 3];
/// Simplex::new(3)?.project(&Euclidean, &mut [1.0, 0.5, -4.0], &mut w, &mut Workspace::default())?;
/// assert_eq!(w, [0.75, 0.25, 0.0]);
/// # Ok::<(), polytopes::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Simplex {
    d: usize,
}

impl Simplex {
    /// The choice among `d` ≥ 1 experts.
    pub fn new(d: usize) -> Result<Self, Error> {
        check_dimension(d)?;
        Ok(Self { d })
    }
}

impl Polytope for Simplex {
    fn dimension(&self) -> usize {
        self.d
    }

    fn size(&self) -> Size {
        Size::Exactly(1)
    }

    fn is_symmetric(&self) -> bool {
        true
    }

    /// Ties go to the lowest index.
    fn argmin(&self, cost: &[f64]) -> Result<Vec<usize>, Error> {
        let least = Summary::of_finite(cost, self.d)?.low;
        let blocks = cost.as_chunks::<32>().0;
        let mut first = 0;
        bregman::vectorized!(_simd => for block in blocks {
            // A whole block is compared in vector code, which an early exit would prevent.
            if block.iter().fold(false, |found, &cost| found | (cost == least)) {
                break;
            }
            first += block.len();
        });
        Ok((first..self.d).find(|&i| cost[i] == least).into_iter().collect())
    }

    fn fingerprint(&self) -> Result<u64, Error> {
        Ok(of_indices("simplex", [self.d]))
    }
}

impl Membership for Simplex {
    fn violation(&self, w: &[f64]) -> Result<f64, Error> {
        ScaledSimplex { d: self.d, total: 1.0 }.violation(w)
    }
}

project_separable!(Simplex, |self, regularizer, theta, w, workspace| {
    Capped::simplex(regularizer, 1.0).project(self.d, theta, w, workspace)
});
