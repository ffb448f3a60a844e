//! Upper bounds on a round's *gap*: the most that a point u of the set can gain on the played
//! point w, ⟨w − u, losses⟩ − D(u | w) / step.
//!
//! The regret is at most the radius over the last step, plus the sum of the gaps.

use bregman::lanes::{self, masked, prelude::*, splat, sweep};
use bregman::{Separable, vectorized};

use super::iterate::Point;

/// Under entropy, for losses that are not negative: let u be any vector at all.
pub(super) fn entropy_unconstrained(w: &[f64], losses: &[f64], step: f64) -> f64 {
    vectorized!(simd => {
        let mut gap = splat(simd, 0.0);
        sweep(simd, [w, losses], [], #[inline(always)] |[w, loss], [], real| {
            let x = loss * step;
            // e⁻ˣ − 1 + x, or the upper bound x²/2 where that would cancel.
            gap += masked(real, w * x.simd_lt(1e-4).select(x * x * 0.5, lanes::exp_normal(-x) - 1.0 + x));
        });
        gap.reduce_sum() / step
    })
}

/// Under entropy, for concepts of one size: let u be any vector with the total weight of w.
/// `low` is the least of the losses.
pub(super) fn entropy_same_mass(now: &Point, losses: &[f64], low: f64, step: f64) -> f64 {
    vectorized!(simd => {
        let [mut mass, mut expected, mut remaining] = [splat(simd, 0.0); 3];
        let mut top = splat(simd, f64::NEG_INFINITY);
        sweep(simd, [&now.w, &now.dual, losses], [], #[inline(always)] |[w, dual, loss], [], real| {
            mass += masked(real, w);
            expected += masked(real, w * (loss - low));
            top = top.max(dual - (loss - low) * step);
        });
        let (mass, top) = (mass.reduce_sum(), top.reduce_max());
        sweep(simd, [&now.dual, losses], [], #[inline(always)] |[dual, loss], [], real| {
            remaining += masked(real, lanes::exp_normal(dual - (loss - low) * step - top));
        });
        expected.reduce_sum() + mass * (top + (remaining.reduce_sum() / mass).ln()) / step
    })
}

/// The gap itself, given the best u: the point `ahead`, where an active step leads.
pub(super) fn exact(
    (r, now, ahead): (&impl Separable, &Point, &Point),
    losses: &[f64],
    shift: f64,
    step: f64,
) -> f64 {
    let (mut gain, mut divergence) = (0.0, 0.0);
    for (((&w, &dual), &u), loss) in now.w.iter().zip(&now.dual).zip(&ahead.w).zip(losses) {
        if u != w {
            gain += (w - u) * (loss - shift);
            divergence += r.term(u) - r.term(w) - dual * (u - w);
        }
    }
    gain - divergence.max(0.0) / step
}

/// The Euclidean norm of the losses less `center`. No term is much larger than `scale`.
pub(super) fn norm(losses: &[f64], center: f64, scale: f64) -> f64 {
    let inverse = scale.max(f64::MIN_POSITIVE).recip();
    vectorized!(simd => {
        let mut squares = splat(simd, 0.0);
        sweep(simd, [losses], [], #[inline(always)] |[loss], [], real| {
            let scaled = (loss - center) * inverse;
            squares += masked(real, scaled * scaled);
        });
        squares.reduce_sum().sqrt() / inverse
    })
}
