//! A round's *gap*: the most that a point u of the set can gain on the played
//! point w, ⟨w − u, losses⟩ − D(u | w) / step.
//!
//! The regret is at most the radius over the last step, plus the sum of the gaps.

use bregman::lanes::{self, masked, prelude::*, splat, sweep};
use bregman::{Family, Separable, vectorized};

use super::iterate::Point;

/// Under entropy on experts, where the gap has a closed form. `low` is the least of the losses.
pub(super) fn on_experts(now: &Point, losses: &[f64], low: f64, step: f64) -> f64 {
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

/// The gap itself, given the u that matters: the point `ahead`, where these losses lead at this step.
pub(super) fn exact<R: Separable>(
    regularizer: &R,
    now: &Point,
    ahead: &Point,
    losses: &[f64],
    shift: f64,
    step: f64,
) -> f64 {
    let gain = vectorized!(simd => {
        let mut gain = splat(simd, 0.0);
        sweep(simd, [&now.w, &ahead.w, losses], [], #[inline(always)] |[w, u, loss], [], real| {
            gain += masked(real, (w - u) * (loss - shift));
        });
        gain.reduce_sum()
    });
    let divergence = match R::FAMILY {
        Family::Entropy => relative_entropy(ahead, now),
        _ => divergence(regularizer, ahead, now),
    };
    gain - divergence.max(0.0) / step
}

fn divergence(regularizer: &impl Separable, to: &Point, from: &Point) -> f64 {
    let mut sum = 0.0;
    for ((&u, &w), &dual) in to.w.iter().zip(&from.w).zip(&from.dual) {
        if u != w {
            sum += regularizer.term(u) - regularizer.term(w) - dual * (u - w);
        }
    }
    sum
}

/// The same under entropy, where the duals spare the logarithms.
fn relative_entropy(to: &Point, from: &Point) -> f64 {
    vectorized!(simd => {
        let mut sum = splat(simd, 0.0);
        let reads = [&to.w[..], &to.dual, &from.w, &from.dual];
        sweep(simd, reads, [], #[inline(always)] |[u, ln_u, w, ln_w], [], real| {
            let weighted_ratio = masked(u.simd_gt(0.0), u * (ln_u - ln_w));
            sum += masked(real, weighted_ratio - (u - w));
        });
        sum.reduce_sum()
    })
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
