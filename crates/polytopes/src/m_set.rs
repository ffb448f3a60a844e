use bregman::vector::Summary;

use crate::fingerprint::of_indices;
use crate::polytope::check_dimension;
use crate::project::project_separable;
use crate::select::cheapest;
use crate::shift::Capped;
use crate::{Error, Membership, Polytope, Size};

/// Subsets of d items. The polytope is {0 ≤ w ≤ 1, Σ w = m}, or the same with Σ w ≤ m.
///
/// The oracle and the projection take O(d) time on any input.
///
/// The projection adds one shift to every dual value, and clips the weights to \[0, 1\].
///
/// ```
/// use polytopes::{MSet, Polytope};
///
/// let cost = [3.0, -1.0, 2.0, 0.5];
/// assert_eq!(MSet::exactly(4, 2)?.argmin(&cost)?, [1, 3]);
/// assert_eq!(MSet::at_most(4, 2)?.argmin(&cost)?, [1]);
/// # Ok::<(), polytopes::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MSet {
    d: usize,
    size: Size,
}

impl MSet {
    /// The sets of exactly `m` out of `d` items, for 1 ≤ m ≤ d.
    pub fn exactly(d: usize, m: usize) -> Result<Self, Error> {
        check_dimension(d)?;
        Error::require((1..=d).contains(&m), "m", m as f64, "between 1 and the number of items")?;
        Ok(Self { d, size: Size::Exactly(m) })
    }

    /// The sets of at most `m` out of `d` items, the empty set included, for 1 ≤ m ≤ d.
    pub fn at_most(d: usize, m: usize) -> Result<Self, Error> {
        Ok(Self { size: Size::AtMost(m), ..Self::exactly(d, m)? })
    }
}

impl Polytope for MSet {
    fn dimension(&self) -> usize {
        self.d
    }

    fn size(&self) -> Size {
        self.size
    }

    fn is_symmetric(&self) -> bool {
        matches!(self.size, Size::Exactly(_))
    }

    /// The items come in increasing order. Ties go to the lowest index.
    fn argmin(&self, cost: &[f64]) -> Result<Vec<usize>, Error> {
        let mut concept = cheapest(cost, self.size.most(), Summary::of_finite(cost, self.d)?);
        if let Size::AtMost(_) = self.size {
            concept.retain(|&item| cost[item] < 0.0);
        }
        Ok(concept)
    }

    fn fingerprint(&self) -> Result<u64, Error> {
        Ok(match self.size {
            Size::Exactly(m) => of_indices("exactly", [self.d, m]),
            Size::AtMost(m) => of_indices("at most", [self.d, m]),
        })
    }
}

impl Membership for MSet {
    fn violation(&self, w: &[f64]) -> Result<f64, Error> {
        let w = Summary::of_finite(w, self.d)?;
        let excess = match self.size {
            Size::Exactly(m) => (w.sum - m as f64).abs(),
            Size::AtMost(m) => (w.sum - m as f64).max(0.0),
        };
        Ok(excess.max(-w.low).max(w.high - 1.0))
    }
}

project_separable!(MSet, |self, regularizer, theta, w, workspace| {
    let set = Capped::m_set(regularizer, self.size.most());
    match self.size {
        Size::Exactly(_) => set.project(self.d, theta, w, workspace),
        Size::AtMost(_) => set.project_at_most(self.d, theta, w),
    }
});
