//! Steps that tune themselves from the losses seen, with no horizon and no loss range.
//!
//! Self-tuning Component Hedge sums a *gap* per round into Δ and takes the step B/Δ. Its regret is
//! then at most 2Δ, and the formulas here bound 2Δ. All are in the losses' own unit. docs/bounds.md
//! has the proofs.
//!
//! Sources: it is AdaFTRL, from Orabona and Pál, *Scale-Free Online Learning* (2018). On experts it is
//! AdaHedge, from de Rooij, van Erven, Grünwald and Koolen, *Follow the Leader If You Can, Hedge If
//! You Must* (2014).

use std::f64::consts::LN_2;

use crate::error::{Error, non_negative};
use crate::{Size, Tuning};

/// The step B/Δ, and the regret 2Δ that is certified so far. The step is infinite while Δ = 0.
///
/// ```
/// assert_eq!(bounds::adaptive::self_tuning(2.0, 8.0)?, bounds::Tuning { step: 0.25, regret: 16.0 });
/// # Ok::<(), bounds::Error>(())
/// ```
pub fn self_tuning(radius: f64, gaps: f64) -> Result<Tuning, Error> {
    let (b, gaps) = (non_negative("the radius", radius)?, non_negative("the gaps' sum", gaps)?);
    Ok(Tuning { step: if b > 0.0 { b / gaps } else { 0.0 }, regret: 2.0 * gaps })
}

/// 2Δ ≤ √(Bm Σ rₜ²) + 2m max rₜ, for concepts of exactly m components and losses of any sign.
/// rₜ is the greatest loss of round t minus the least.
///
/// ```
/// assert_eq!(bounds::adaptive::by_range(1.0, 1, 100.0, 1.0)?, 12.0);
/// # Ok::<(), bounds::Error>(())
/// ```
pub fn by_range(radius: f64, m: usize, squared_ranges: f64, widest: f64) -> Result<f64, Error> {
    let squares = non_negative("the squared ranges' sum", squared_ranges)?;
    let leading = (non_negative("the radius", radius)? * m as f64 * squares).sqrt();
    Ok(leading + 2.0 * m as f64 * non_negative("the widest range", widest)?)
}

/// 2Δ ≤ 2√(BV) + 2b, for losses that are never negative. V is Σₜ Σᵢ wₜᵢ lₜᵢ², and b the greatest
/// ⟨wₜ, lₜ⟩ of a round.
pub fn by_second_moment(radius: f64, moment: f64, worst_round: f64) -> Result<f64, Error> {
    let product = non_negative("the radius", radius)? * non_negative("the moment", moment)?;
    Ok(2.0 * product.sqrt() + 2.0 * non_negative("the worst round", worst_round)?)
}

/// 2Δ ≤ 2√(BsL\*) + 4Bs + 2b, for losses between 0 and s, with b as in [`by_second_moment`].
///
/// ```
/// assert_eq!(bounds::adaptive::by_best_loss(1.0, 100.0, 1.0, 1.0)?, 26.0);
/// # Ok::<(), bounds::Error>(())
/// ```
pub fn by_best_loss(
    radius: f64,
    best_loss: f64,
    largest_loss: f64,
    worst_round: f64,
) -> Result<f64, Error> {
    let s = non_negative("the largest loss", largest_loss)?;
    let moment = s * non_negative("the best loss", best_loss)?;
    Ok(by_second_moment(radius, moment, worst_round)? + 4.0 * radius * s)
}

/// What `auto`'s watch takes B/m to be: ln(d/m) for concepts of one size, and otherwise ln d. It is never
/// below 1.
pub fn nats(d: usize, size: Size) -> f64 {
    let choices = match size {
        Size::Exactly(m) => d as f64 / m.max(1) as f64,
        Size::AtMost(_) => d as f64,
    };
    choices.ln().max(1.0)
}

/// The regret of `auto` under full information, on losses in \[0, 1\] and concepts of exactly m
/// components: √(2BmT) + m√(T ln 2) + 5m, for B = m · [`nats`].
///
/// ```
/// assert_eq!(bounds::adaptive::auto(2, 1, 10_000).round(), 230.0);
/// ```
pub fn auto(d: usize, m: usize, rounds: u64) -> f64 {
    let per_root_round = (2.0 * nats(d, Size::Exactly(m))).sqrt() + LN_2.sqrt();
    m as f64 * (per_root_round * (rounds as f64).sqrt() + 5.0)
}

/// The regret of the default combiner of k forecasts against their best fixed mixture, without delay, if the
/// loss's slope times the range of a round's forecasts is at most 1: √(5cT) + √(T ln 2) + 7, for c = [`nats`].
///
/// ```
/// assert_eq!(bounds::adaptive::combiner(2, 10_000).round(), 314.0);
/// ```
pub fn combiner(k: usize, rounds: u64) -> f64 {
    let per_root_round = (5.0 * nats(k, Size::Exactly(1))).sqrt() + LN_2.sqrt();
    per_root_round * (rounds as f64).sqrt() + 7.0
}

/// The regret of online PCA that keeps k dimensions, on vectors of length at most 1 whose best fixed
/// subspace loses L\*: the watch's √(kL\*) + k + 1, the guard's G = 2√(kL\*) + 4k + 2, and
/// 2√((L\* + G) ln 2) + 4 ln 2 + 2 for weighing the guard against the leader.
pub fn pca(k: usize, best_loss: f64) -> Result<f64, Error> {
    let radius = k as f64;
    let guard = by_best_loss(radius, best_loss, 1.0, 1.0)?;
    let weighing = by_best_loss(LN_2, best_loss + guard, 1.0, 1.0)?;
    Ok((radius * best_loss).sqrt() + radius + 1.0 + guard + weighing)
}

/// Active gradient descent on a set of diameter D: the step D/√(2S) has regret D√(2S). `norm` is
/// √S, where S sums the squared Euclidean norms of the losses up to and including this round.
///
/// ```
/// assert_eq!(bounds::adaptive::gradient_descent(2.0, 50f64.sqrt())?.regret.round(), 20.0);
/// # Ok::<(), bounds::Error>(())
/// ```
pub fn gradient_descent(diameter: f64, norm: f64) -> Result<Tuning, Error> {
    let diameter = non_negative("the diameter", diameter)?;
    let root = std::f64::consts::SQRT_2 * non_negative("the norm", norm)?;
    Ok(Tuning { step: if root > 0.0 { diameter / root } else { 0.0 }, regret: diameter * root })
}
