//! Bounds of Component Hedge that grow with the best concept's loss, not with the rounds.
//!
//! They need losses in \[0, 1\], and hold for unbounded sets too, such as the flows of a graph with
//! cycles. Source: the analysis of Koolen, Warmuth and Kivinen, *Hedging Structured Concepts*
//! (COLT 2010); docs/bounds.md has the proof.

use crate::error::{Error, non_negative, positive, require};
use crate::{Tuning, radius};

/// The regret with any fixed step η: (ηL\* + B) / (1 − e^−η) − L\*.
///
/// ```
/// // If one of 8 experts is perfect, a huge step loses only ln 8.
/// let regret = bounds::small_loss::any_step(8f64.ln(), 0.0, 50.0)?;
/// assert!((regret - 8f64.ln()).abs() < 1e-12);
/// # Ok::<(), bounds::Error>(())
/// ```
pub fn any_step(radius: f64, best_loss: f64, step: f64) -> Result<f64, Error> {
    let scaled = positive("the step", step)? * non_negative("the best loss", best_loss)?;
    Ok((scaled + non_negative("the radius", radius)?) / -(-step).exp_m1() - best_loss)
}

/// The step ln(1 + √(2B/L)), with regret √(2LB) + B provided that L\* ≤ L = `best_loss`.
///
/// For L = 0 that step is infinite. It is capped at 40, where e^−η is already below rounding.
///
/// ```
/// assert_eq!(bounds::small_loss::tuned(2.0, 100.0)?.regret, 22.0);
/// # Ok::<(), bounds::Error>(())
/// ```
pub fn tuned(radius: f64, best_loss: f64) -> Result<Tuning, Error> {
    let b = non_negative("the radius", radius)?;
    let loss = non_negative("the best loss", best_loss)?;
    let step = if b > 0.0 { (2.0 * b / loss).sqrt().ln_1p().min(40.0) } else { 0.0 };
    Ok(Tuning { step, regret: (2.0 * loss * b).sqrt() + b })
}

/// Component Hedge on the sets of m out of d, from the uniform start:
/// √(2 L\* m ln(d/m)) + m ln(d/m). With m = 1 it is Hedge's small-loss bound.
pub fn m_sets(d: usize, m: usize, best_loss: f64) -> Result<Tuning, Error> {
    tuned(radius::m_sets(d, m)?, best_loss)
}

/// Component Hedge on the paths of a graph with V nodes: 2√(L\* k ln V) + 2k ln V.
///
/// The best path has at most k edges. The graph may have cycles but no parallel edges, and the
/// prior is 1/d on each of its d edges.
pub fn paths(nodes: usize, k: usize, best_loss: f64) -> Result<Tuning, Error> {
    let k = require(1 <= k && k < nodes, "k", k as f64, "at least 1 and below the node count")?;
    tuned(2.0 * k * (nodes as f64).ln(), best_loss)
}
