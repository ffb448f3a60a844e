//! The concepts that avoid some components.

use bregman::vector::Summary;

use crate::fingerprint::of_indices;
use crate::{Error, Polytope, Size, checked_argmin};

/// The concepts of a polytope that have none of the `barred` components. Those keep their indices, and
/// their costs are ignored.
///
/// ```
/// use polytopes::{Face, MSet, Polytope};
///
/// let pairs = MSet::exactly(3, 2)?;
/// assert_eq!(Face { polytope: &pairs, barred: &[0] }.argmin(&[1.0, 2.0, 3.0])?, [1, 2]);
/// assert!(Face { polytope: &pairs, barred: &[0, 1] }.argmin(&[1.0, 2.0, 3.0]).is_err());
/// # Ok::<(), polytopes::Error>(())
/// ```
#[derive(Debug)]
pub struct Face<'a, P: ?Sized> {
    /// The whole polytope.
    pub polytope: &'a P,
    /// The components to avoid.
    pub barred: &'a [usize],
}

impl<P: Polytope + ?Sized> Polytope for Face<'_, P> {
    fn dimension(&self) -> usize {
        self.polytope.dimension()
    }

    fn size(&self) -> Size {
        self.polytope.size()
    }

    #[inline]
    fn argmin(&self, cost: &[f64]) -> Result<Vec<usize>, Error> {
        match self.barred {
            [] => self.polytope.argmin(cost),
            barred => self.polytope.argmin_without(cost, barred),
        }
    }

    fn is_hull(&self) -> bool {
        self.polytope.is_hull()
    }

    fn fingerprint(&self) -> Result<u64, Error> {
        let barred = of_indices("barred", self.barred.iter().copied());
        Ok(crate::fingerprint("face", [self.polytope.fingerprint()?, barred]))
    }
}

/// The costs, where each `barred` one is that of an open component. So they have the open ones' range.
pub(crate) fn open_costs(cost: &[f64], barred: &[usize], d: usize) -> Result<Vec<f64>, Error> {
    bregman::Error::check_length(cost, d)?;
    let mut open = cost.to_vec();
    for &i in barred {
        Error::require(i < d, "a barred component", i as f64, "below the number of components")?;
        open[i] = f64::NAN;
    }
    let stand_in = open.iter().copied().find(|cost| cost.is_finite());
    set_all(&mut open, barred, stand_in.unwrap_or(0.0));
    Ok(open)
}

pub(crate) fn set_all(cost: &mut [f64], components: &[usize], value: f64) {
    for &i in components {
        cost[i] = value;
    }
}

/// Bars components through any oracle. A huge cost would swamp the others' digits, so theirs starts just
/// above the rest, and rises only while the answer has one of them. An answer that has none is exact.
pub(crate) fn argmin_by_penalty<P: Polytope + ?Sized>(
    polytope: &P,
    cost: &[f64],
    barred: &[usize],
) -> Result<Vec<usize>, Error> {
    let mut cost = open_costs(cost, barred, polytope.dimension())?;
    let Summary { mut low, mut high, .. } = Summary::of_finite(&cost, cost.len())?;
    if let Size::AtMost(_) = polytope.size() {
        low = low.min(0.0);
        high = high.max(0.0);
    }
    let width = if high > low { high - low } else { 1.0 };
    let width = width.max(1e-9 * high.abs());
    // Two concepts differ by at most m widths on the open components.
    let enough = 2.0 * polytope.size().most() as f64;
    let mut widths = 1.0;
    loop {
        let penalty = high + widths * width;
        set_all(&mut cost, barred, penalty);
        let concept = checked_argmin(polytope, &cost)?;
        if concept.iter().all(|&i| cost[i] < penalty) {
            return Ok(concept);
        }
        if widths >= enough {
            return Err(Error::Barred);
        }
        widths = enough.min(16.0 * widths);
    }
}
