use crate::lanes::{self, Lanes, prelude::*};
use crate::{Family, Separable};

/// R(w) = Σ wᵢ ln wᵢ − wᵢ, on w ≥ 0. Mirror descent with it is Hedge.
///
/// Dual points are log weights, with −∞ for a weight of 0. The divergence is the unnormalized
/// relative entropy, Σ uᵢ ln(uᵢ / wᵢ) − uᵢ + wᵢ. On weights of total at most m, it is at least
/// ‖u − w‖₁² / (2m). Each function takes O(d) time.
///
/// Source: Beck and Teboulle, *Mirror Descent and Nonlinear Projected Subgradient Methods for Convex
/// Optimization* (2003).
///
/// ```
/// use bregman::{Entropy, Regularizer};
///
/// let nats = Entropy.divergence(&[1.0, 0.0], &[0.5, 0.5])?;
/// assert!((nats - 2f64.ln()).abs() < 1e-15);
/// # Ok::<(), bregman::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Entropy;

impl Separable for Entropy {
    const FAMILY: Family = Family::Entropy;

    #[inline]
    fn term(&self, w: f64) -> f64 {
        if w == 0.0 { 0.0 } else { w * (w.ln() - 1.0) }
    }

    #[inline]
    fn dual(&self, w: f64) -> f64 {
        w.ln()
    }

    #[inline]
    fn weight(&self, theta: f64) -> f64 {
        theta.exp()
    }

    #[inline]
    fn slope(&self, w: f64) -> f64 {
        w
    }

    #[inline(always)]
    fn weight_lanes<S: Simd>(&self, theta: Lanes<S>) -> Lanes<S> {
        lanes::exp(theta)
    }

    #[inline(always)]
    fn dual_lanes<S: Simd>(&self, w: Lanes<S>) -> Lanes<S> {
        lanes::ln(w)
    }
}
