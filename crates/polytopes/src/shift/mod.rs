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

/// The set {0 ≤ w ≤ cap, Σ w = mass}.
pub(crate) struct Capped<'a, R> {
    regularizer: &'a R,
    mass: f64,
    cap: f64,
}

/// The map from θ to the answer's dual values before clipping: θ − `pivot` + `shift`.
#[derive(Clone, Copy, Default)]
struct Shift {
    pivot: f64,
    shift: f64,
    /// If the search gave up, by how much the total weight is off and how many passes it made.
    shortfall: Option<Convergence>,
}

/// The fewest weights of at most `cap` that can make up `mass`. Rounding in a cap such as 1/3 does
/// not count as one more.
pub(crate) fn fewest_weights(mass: f64, cap: f64) -> usize {
    (mass / cap * (1.0 - 4.0 * f64::EPSILON)).ceil() as usize
}

impl<'a, R: Separable> Capped<'a, R> {
    /// For a `cap` of at most the `mass`.
    pub(crate) fn new(regularizer: &'a R, mass: f64, cap: f64) -> Self {
        Self { regularizer, mass, cap }
    }

    pub(crate) fn simplex(regularizer: &'a R, mass: f64) -> Self {
        Self::new(regularizer, mass, mass)
    }

    pub(crate) fn m_set(regularizer: &'a R, m: usize) -> Self {
        Self::new(regularizer, m as f64, 1.0)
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
            if summary.sum.is_finite()
                && let Some(convergence) = self.project_sparse(&mut theta, w, greatest, summary)
            {
                return Ok(convergence);
            }
            return self.project_checked(theta, w, summary);
        }
        let summary = check_arguments(&theta, w, d)?;
        self.project_checked(theta, w, summary)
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
            return self.project_checked(theta, w, summary);
        }
        self.write(theta, w, Shift::default());
        Ok(Convergence::default())
    }

    /// Projects `theta`, whose summary is given.
    ///
    /// If no shift gives the mass, as under a regularizer whose weights jump, it reports the true
    /// residual. It cannot be an error, because `w` has already served as scratch space.
    #[inline]
    pub(crate) fn project_checked(
        &self,
        mut theta: Theta,
        w: &mut [f64],
        summary: Summary,
    ) -> Result<Convergence, Error> {
        if summary.low == f64::NEG_INFINITY
            && theta.iter().filter(|theta| theta.is_finite()).count()
                < fewest_weights(self.mass, self.cap)
        {
            return Err(Error::Infeasible);
        }
        if R::FAMILY == Family::Entropy && self.rescale(&mut theta, w, summary.high) {
            return Ok(Convergence::default());
        }
        let found = self.find(&theta, w, summary);
        self.write(theta, w, found);
        Ok(found.shortfall.unwrap_or_default())
    }

    #[inline]
    fn find(&self, theta: &[f64], scratch: &mut [f64], summary: Summary) -> Shift {
        let r = self.regularizer;
        let d = theta.len() as f64;
        let scratch = &mut scratch[..theta.len()];
        let top = r.dual(self.cap);
        let even = r.dual(self.mass / d);
        let pivot = summary.high;
        // Exact if the regularizer is Euclidean and no weight is clipped.
        let guess = even + (pivot - summary.sum / d);
        let unclipped = summary.low - pivot + guess >= 0.0 && guess <= top;
        // The sum of much larger entries has lost digits that the weights need.
        if R::FAMILY == Family::Euclidean && unclipped && summary.magnitude() <= 16.0 * even {
            return Shift { pivot, shift: guess, shortfall: None };
        }
        if self.cap == self.mass {
            return self.search::<false>(theta, scratch, pivot, [even, top], guess, SAFE_PASSES);
        }
        if R::FAMILY != Family::Entropy {
            // A shift above 100 would cost digits.
            let bracket = [even, top + (summary.high - summary.low).min(100.0)];
            let found = self.search::<true>(theta, scratch, pivot, bracket, guess, QUICK_PASSES);
            if found.shortfall.is_none() {
                return found;
            }
        }
        // The greater entries can hold all but `rest` of the mass, so this one has a fair share of it.
        let greater = fewest_weights(self.mass, self.cap) - 1;
        let rest = self.mass - greater as f64 * self.cap;
        scratch.copy_from_slice(theta);
        let pivot = *scratch.select_nth_unstable_by(greater, |a, b| b.total_cmp(a)).1;
        self.search::<true>(theta, scratch, pivot, [r.dual(rest / d), top], top, SAFE_PASSES)
    }

    #[inline]
    fn write(&self, theta: Theta, w: &mut [f64], Shift { pivot, shift, .. }: Shift) {
        let r = self.regularizer;
        let floor = r.dual(0.0);
        let top = r.dual(self.cap);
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
