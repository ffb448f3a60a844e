//! The projection on {0 ≤ w ≤ cap, Σ w = mass}: add one shift to every dual value, and clip.
//!
//! The total weight rises with the shift, so a few vector passes of Newton's method find it. Dual
//! values are measured from a *pivot* among them, which keeps their size from costing any digits.

mod rescale;
mod search;
mod sparse;

use bregman::lanes::{prelude::*, sweep};
use bregman::vector::Summary;
use bregman::{Family, Separable, vectorized};

use crate::project::{Theta, check_arguments, check_summarized};
use crate::{Convergence, Error, Workspace};

/// The passes allowed before paying for a selection, which bounds the shift whatever the input.
const QUICK_PASSES: usize = 12;
/// Enough for bisection alone to exhaust a float's digits.
const SAFE_PASSES: usize = 128;

/// The set {0 ≤ w ≤ cap, Σ w = mass}, where the mass is a multiple of the cap.
pub(crate) struct Capped<'a, R> {
    regularizer: &'a R,
    mass: f64,
    cap: f64,
}

impl<'a, R: Separable> Capped<'a, R> {
    pub(crate) fn simplex(regularizer: &'a R, mass: f64) -> Self {
        Self { regularizer, mass, cap: mass }
    }

    pub(crate) fn m_set(regularizer: &'a R, m: usize) -> Self {
        Self { regularizer, mass: m as f64, cap: 1.0 }
    }

    /// Checks the arguments for a set of d components, and projects.
    pub(crate) fn project(
        &self,
        d: usize,
        mut theta: Theta,
        w: &mut [f64],
        workspace: &mut Workspace,
    ) -> Result<Convergence, Error> {
        let sparse = R::FAMILY == Family::Euclidean && self.cap == self.mass;
        if sparse && d >= sparse::LEAST_DIMENSION {
            let greatest: &mut Vec<f64> = workspace.state();
            let summary = check_summarized(&theta, w, d, sparse::survey(&theta, greatest))?;
            if !(summary.sum.is_finite() && self.project_sparse(&mut theta, w, greatest, summary)) {
                self.project_checked(theta, w, summary)?;
            }
        } else {
            let summary = check_arguments(&theta, w, d)?;
            self.project_checked(theta, w, summary)?;
        }
        Ok(Convergence::default())
    }

    /// The same for Σ w ≤ mass.
    pub(crate) fn project_at_most(
        &self,
        d: usize,
        theta: Theta,
        w: &mut [f64],
    ) -> Result<Convergence, Error> {
        let summary = check_arguments(&theta, w, d)?;
        let unshifted = self.tally::<true>(&theta, 0.0, 0.0);
        if unshifted.free + unshifted.capped > self.mass {
            self.project_checked(theta, w, summary)?;
        } else {
            self.write(theta, w, (0.0, 0.0));
        }
        Ok(Convergence::default())
    }

    /// Projects `theta`, whose summary is given.
    #[inline]
    pub(crate) fn project_checked(
        &self,
        mut theta: Theta,
        w: &mut [f64],
        summary: Summary,
    ) -> Result<(), Error> {
        if summary.low == f64::NEG_INFINITY
            && theta.iter().filter(|theta| theta.is_finite()).count() < self.needed()
        {
            return Err(Error::Infeasible);
        }
        if !(R::FAMILY == Family::Entropy && self.rescale(&mut theta, w, summary.high)) {
            let found = self.find(&theta, w, summary);
            self.write(theta, w, found);
        }
        Ok(())
    }

    /// The fewest weights that can make up the mass.
    fn needed(&self) -> usize {
        (self.mass / self.cap) as usize
    }

    /// The pivot and the shift.
    #[inline]
    fn find(&self, theta: &[f64], scratch: &mut [f64], summary: Summary) -> (f64, f64) {
        let (r, d, scratch) = (self.regularizer, theta.len() as f64, &mut scratch[..theta.len()]);
        let (top, even, mut pivot) = (r.dual(self.cap), r.dual(self.mass / d), summary.high);
        // Exact if the regularizer is Euclidean and no weight is clipped.
        let guess = even + (pivot - summary.sum / d);
        let unclipped = summary.low - pivot + guess >= 0.0 && guess <= top;
        // The sum of much larger entries has lost digits that the weights need.
        if R::FAMILY == Family::Euclidean && unclipped && summary.magnitude() <= 16.0 * even {
            return (pivot, guess);
        }
        if self.cap == self.mass {
            let found =
                self.search::<false>(theta, scratch, pivot, [even, top], guess, SAFE_PASSES);
            return (pivot, found.unwrap_or_else(|last| last));
        }
        if R::FAMILY != Family::Entropy {
            // A shift above 100 would cost digits.
            let bracket = [even, top + (summary.high - summary.low).min(100.0)];
            let found = self.search::<true>(theta, scratch, pivot, bracket, guess, QUICK_PASSES);
            if let Ok(shift) = found {
                return (pivot, shift);
            }
        }
        scratch.copy_from_slice(theta);
        pivot = *scratch.select_nth_unstable_by(self.needed() - 1, |a, b| b.total_cmp(a)).1;
        let bracket = [r.dual(self.cap / d), top];
        let found = self.search::<true>(theta, scratch, pivot, bracket, top, SAFE_PASSES);
        (pivot, found.unwrap_or_else(|last| last))
    }

    #[inline]
    fn write(&self, theta: Theta, w: &mut [f64], (pivot, shift): (f64, f64)) {
        let r = self.regularizer;
        let (floor, top) = (r.dual(0.0), r.dual(self.cap));
        vectorized!(simd => match theta {
            Theta::Kept(theta) => sweep(simd, [theta], [w], #[inline(always)] |[theta], [w], _| {
                *w = r.weight_lanes((theta - pivot + shift).max(floor).min(top));
            }),
            Theta::Replaced(theta) => sweep(simd, [], [theta, w], #[inline(always)] |[], [theta, w], _| {
                *theta = (*theta - pivot + shift).max(floor).min(top);
                *w = r.weight_lanes(*theta);
            }),
        });
    }
}
