//! Functions on whole slices, in vector instructions chosen at run time.
//!
//! A function of two slices reads as far as the shorter reaches.

use crate::lanes::{self, masked, prelude::*, splat, sweep};
use crate::{Error, vectorized};

/// Replaces each entry by its exponential, within an ulp.
///
/// ```
/// let mut x = [0.0, f64::NEG_INFINITY, -745.0];
/// bregman::vector::exp(&mut x);
/// assert_eq!(x, [1.0, 0.0, 5e-324]);
/// ```
pub fn exp(x: &mut [f64]) {
    vectorized!(simd => sweep(simd, [], [x], #[inline(always)] |[], [x], _| *x = lanes::exp(*x)));
}

/// Replaces each entry by its natural logarithm, within an ulp.
///
/// ```
/// let mut x = [1.0, 0.0];
/// bregman::vector::ln(&mut x);
/// assert_eq!(x, [0.0, f64::NEG_INFINITY]);
/// ```
pub fn ln(x: &mut [f64]) {
    vectorized!(simd => sweep(simd, [], [x], #[inline(always)] |[], [x], _| *x = lanes::ln(*x)));
}

/// The inner product.
pub fn dot(x: &[f64], y: &[f64]) -> f64 {
    vectorized!(simd => {
        let mut sum = splat(simd, 0.0);
        sweep(simd, [x, y], [], #[inline(always)] |[x, y], [], real| sum += masked(real, x * y));
        sum.reduce_sum()
    })
}

/// Adds `factor` times `x` to `y`.
pub fn add_scaled(y: &mut [f64], factor: f64, x: &[f64]) {
    vectorized!(simd => sweep(simd, [x], [y], #[inline(always)] |[x], [y], _| *y += x * factor));
}

/// The least entry, the greatest and the sum, found in one pass.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Summary {
    /// The least entry; ∞ if there is none.
    pub low: f64,
    /// The greatest entry; −∞ if there is none.
    pub high: f64,
    /// The sum. It is NaN if any entry is, and then `low` and `high` mean nothing.
    pub sum: f64,
}

impl Summary {
    /// Summarizes `x`.
    pub fn of(x: &[f64]) -> Self {
        vectorized!(simd => {
            let mut low = splat(simd, f64::INFINITY);
            let (mut high, mut sum) = (-low, splat(simd, 0.0));
            sweep(simd, [x], [], #[inline(always)] |[x], [], real| {
                (low, high) = (low.min(x), high.max(x));
                sum += masked(real, x);
            });
            Self { low: low.reduce_min(), high: high.reduce_max(), sum: sum.reduce_sum() }
        })
    }

    /// Summarizes `x`, which must have `length` entries, all finite.
    #[inline]
    pub fn of_finite(x: &[f64], length: usize) -> Result<Self, Error> {
        Error::check_length(x, length)?;
        let summary = Self::of(x);
        if !summary.sum.is_finite() {
            Error::check_each(x, "finite", f64::is_finite)?;
        }
        Ok(summary)
    }

    /// The greatest absolute value; 0 if there are no entries.
    pub fn magnitude(&self) -> f64 {
        self.high.max(-self.low).max(0.0)
    }
}
