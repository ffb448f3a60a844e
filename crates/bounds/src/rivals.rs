//! The classic rivals of Component Hedge. On m-sets, the first is about √m worse.
//!
//! The perturbed leader's bounds hold in expectation, for losses that do not depend on its draws.
//! Sources: Kalai and Vempala, *Efficient Algorithms for Online Decision Problems*, Theorem 1.1, for
//! uniform and Laplace noise; docs/bounds.md has the proofs of the others.

use crate::error::{Error, non_negative, require, subset};
use crate::{Tradeoff, Tuning, small_loss};

/// Hedge over all N concepts, whose losses lie in \[0, m\]: regret m√(T ln N / 2).
///
/// ```
/// let tuning = bounds::rivals::expanded_hedge(8.0, 3)?.horizon(100);
/// assert_eq!(tuning.regret, 60.0);
/// # Ok::<(), bounds::Error>(())
/// ```
pub fn expanded_hedge(ln_concepts: f64, m: usize) -> Result<Tradeoff, Error> {
    Tradeoff::new(ln_concepts, (m as f64).powi(2) / 8.0)
}

/// The same if L\* ≤ L = `best_loss`: regret √(2Lm ln N) + m ln N.
pub fn expanded_hedge_small_loss(
    ln_concepts: f64,
    m: usize,
    best_loss: f64,
) -> Result<Tuning, Error> {
    let m = m.max(1) as f64;
    let tuning = small_loss::tuned(ln_concepts, best_loss / m)?;
    Ok(Tuning { step: tuning.step / m, regret: tuning.regret * m })
}

/// The leader of step · totals + Z, for Z uniform on \[0, 1\]ᵈ: regret 2m√(2dT). It alone never
/// hands the oracle a negative cost.
///
/// ```
/// assert_eq!(bounds::rivals::uniform_noise(8, 2)?.horizon(100).regret, 160.0);
/// # Ok::<(), bounds::Error>(())
/// ```
pub fn uniform_noise(d: usize, m: usize) -> Result<Tradeoff, Error> {
    let (d, m) = subset(d, m)?;
    Tradeoff::new(2.0 * m, m * d)
}

/// The leader of step · totals − Z, for Z exponential: regret 2m√(mTH), where H = 1 + ln(d/m).
///
/// ```
/// assert_eq!(bounds::rivals::exponential_noise(8, 2)?.horizon(100).regret.round(), 87.0);
/// # Ok::<(), bounds::Error>(())
/// ```
pub fn exponential_noise(d: usize, m: usize) -> Result<Tradeoff, Error> {
    let (d, m) = subset(d, m)?;
    Tradeoff::new(m * (1.0 + (d / m).ln()), m * m)
}

/// The leader of totals + Z, for Z Laplace of scale 2d/ε and 0 < ε ≤ 1: regret
/// εL\* + 8dm(1 + ln d)/ε.
pub fn laplace_noise(d: usize, m: usize, best_loss: f64, epsilon: f64) -> Result<f64, Error> {
    let (d, m) = subset(d, m)?;
    require(epsilon > 0.0 && epsilon <= 1.0, "epsilon", epsilon, "above 0 and at most 1")?;
    Ok(epsilon * non_negative("the best loss", best_loss)? + 8.0 * d * m * (1.0 + d.ln()) / epsilon)
}
