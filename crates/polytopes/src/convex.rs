//! Sets for plain online convex optimization. They have projections, but no concepts.

use bregman::Regularizer;
use bregman::vector::Summary;

use crate::polytope::check_dimension;
use crate::project::project_separable;
use crate::shift::{Capped, fewest_weights};
use crate::{Convergence, Error, Membership, Project, Workspace};

/// The set {w ≥ 0, Σ w = total}: a budget to split.
///
/// With a total of m it is **not** the hull of the m-sets, since a weight may exceed 1. The projection
/// adds one shift to every dual value and clips at 0, in O(d) time.
///
/// ```
/// use polytopes::{Project, ScaledSimplex, Workspace, bregman::Euclidean};
///
/// let (budget, mut w) = (ScaledSimplex::new(3, 2.0)?, [0.0; 3]);
/// budget.project(&Euclidean, &mut [3.0, 2.0, 0.0], &mut w, &mut Workspace::default())?;
/// assert_eq!(w, [1.5, 0.5, 0.0]);
/// # Ok::<(), polytopes::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ScaledSimplex {
    pub(crate) d: usize,
    pub(crate) total: f64,
}

impl ScaledSimplex {
    /// The ways to split `total`, which lies between 1e-100 and 1e100, over `d` components.
    pub fn new(d: usize, total: f64) -> Result<Self, Error> {
        check_dimension(d)?;
        let fits = (1e-100..=1e100).contains(&total);
        Error::require(fits, "the total", total, "between 1e-100 and 1e100")?;
        Ok(Self { d, total })
    }
}

impl Membership for ScaledSimplex {
    fn violation(&self, w: &[f64]) -> Result<f64, Error> {
        let w = Summary::of_finite(w, self.d)?;
        Ok((w.sum - self.total).abs().max(-w.low))
    }
}

project_separable!(ScaledSimplex, |self, regularizer, theta, w, workspace| {
    Capped::simplex(regularizer, self.total).project(self.d, theta, w, workspace)
});

/// The set {0 ≤ w ≤ cap, Σ w = total}: a budget to split, with a limit on each share.
///
/// The projection is the one behind [`Simplex`](crate::Simplex) and [`MSet`](crate::MSet). It adds one
/// shift to every dual value and clips, in O(d) time for any separable regularizer. The set costs
/// nothing to build, so a projection of your own can use it on one block of components after another.
///
/// ```
/// use polytopes::{CappedSimplex, Project, Workspace, bregman::Euclidean};
///
/// let mut w = [0.0; 3];
/// let portfolio = CappedSimplex::new(3, 1.0, 0.625)?;
/// portfolio.project(&Euclidean, &mut [5.0, 0.125, 0.0], &mut w, &mut Workspace::default())?;
/// assert_eq!(w, [0.625, 0.25, 0.125]);
/// # Ok::<(), polytopes::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CappedSimplex {
    uncapped: ScaledSimplex,
    cap: f64,
}

impl CappedSimplex {
    /// The ways to split `total`, which lies between 1e-100 and 1e100, over `d` components that get
    /// at most `cap` each. The cap must be at least `total` / `d`.
    pub fn new(d: usize, total: f64, cap: f64) -> Result<Self, Error> {
        let uncapped = ScaledSimplex::new(d, total)?;
        let fits = cap > 0.0 && fewest_weights(total, cap) <= d;
        Error::require(fits, "the cap", cap, "at least the total over the number of components")?;
        Ok(Self { uncapped, cap: cap.min(total) })
    }
}

impl Membership for CappedSimplex {
    fn violation(&self, w: &[f64]) -> Result<f64, Error> {
        Ok(self.uncapped.violation(w)?.max(Summary::of(w).high - self.cap))
    }
}

project_separable!(CappedSimplex, |self, regularizer, theta, w, workspace| {
    let ScaledSimplex { d, total } = self.uncapped;
    Capped::new(regularizer, total, self.cap).project(d, theta, w, workspace)
});

/// No constraint beyond the regularizer's own domain. The projection is the conjugate map.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct WholeSpace;

impl Membership for WholeSpace {
    fn violation(&self, w: &[f64]) -> Result<f64, Error> {
        Summary::of_finite(w, w.len())?;
        Ok(0.0)
    }
}

impl<R: Regularizer> Project<R> for WholeSpace {
    fn project(
        &self,
        regularizer: &R,
        theta: &mut [f64],
        w: &mut [f64],
        _: &mut Workspace,
    ) -> Result<Convergence, Error> {
        regularizer.conjugate_map(theta, w)?;
        Ok(Convergence::default())
    }

    fn is_bounded(&self) -> bool {
        false
    }
}
