use crate::{Family, Separable};

/// The ½-Tsallis entropy, R(w) = −2 Σ √wᵢ, on w ≥ 0. It gives the best rates for bandits.
///
/// The mirror map is −1/√w, so dual points are negative. The divergence is Σ (√uᵢ − √wᵢ)² / √wᵢ.
/// Each function takes O(d) time.
///
/// Source: Zimmert and Seldin, *Tsallis-INF: An Optimal Algorithm for Stochastic and Adversarial
/// Bandits* (2021).
///
/// ```
/// use bregman::{Regularizer, Tsallis};
///
/// let mut theta = [0.0];
/// Tsallis.mirror_map(&[0.25], &mut theta)?;
/// assert_eq!(theta, [-2.0]);
/// # Ok::<(), bregman::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tsallis;

impl Separable for Tsallis {
    const FAMILY: Family = Family::Tsallis;

    #[inline]
    fn term(&self, w: f64) -> f64 {
        -2.0 * w.sqrt()
    }

    #[inline]
    fn dual(&self, w: f64) -> f64 {
        // Without `abs`, a weight of -0.0 would map to +∞.
        -1.0 / w.sqrt().abs()
    }

    #[inline]
    fn weight(&self, theta: f64) -> f64 {
        1.0 / (theta * theta)
    }

    #[inline]
    fn slope(&self, w: f64) -> f64 {
        2.0 * w * w.sqrt()
    }
}
