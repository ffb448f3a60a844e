//! Partial feedback. The bounds hold in expectation unless they say otherwise, for losses that do
//! not depend on the learner's draws, and for feedback that is never late. docs/bounds.md has the
//! proofs.

use std::f64::consts::E;

use crate::error::{Error, non_negative, positive, require, subset};
use crate::{Tradeoff, Tuning, rivals};

/// Component Hedge on importance-weighted losses: regret √(2BdT), or 2√(BdT) without a horizon.
///
/// On d arms this is Exp3, with √(2dT ln d); the 2 is often dropped by mistake. Source: Lattimore
/// and Szepesvári, *Bandit Algorithms*, Theorem 11.2.
///
/// ```
/// assert_eq!(bounds::bandit::exp3(2.0, 4)?.horizon(100).regret, 40.0);
/// # Ok::<(), bounds::Error>(())
/// ```
pub fn exp3(radius: f64, d: usize) -> Result<Tradeoff, Error> {
    Tradeoff::new(radius, d as f64 / 2.0)
}

/// The ½-Tsallis regularizer on importance-weighted losses. Its radius is at most 2√(md), which
/// gives the optimal rate: regret 2√(2mdT), or 4√(mdT) without a horizon.
///
/// Sources: Audibert, Bubeck and Lugosi, *Regret in Online Combinatorial Optimization* (2014); on
/// arms, Zimmert and Seldin, *Tsallis-INF* (2021).
///
/// ```
/// assert_eq!(bounds::bandit::tsallis(8.0, 8, 2)?.anytime(100).regret, 160.0);
/// # Ok::<(), bounds::Error>(())
/// ```
pub fn tsallis(radius: f64, d: usize, m: usize) -> Result<Tradeoff, Error> {
    Tradeoff::new(radius, (m as f64 * d as f64).sqrt())
}

/// Exp3-IX on d arms, which divides by the probability plus half the step. With probability
/// 1 − `delta`, its *realized* regret over up to T rounds is at most
/// √(8dT ln(d + 1)) + √(dT / (2 ln(d + 1))) ln(1/δ) + ln((d + 1)/δ).
///
/// Sources: Neu, *Explore No More* (2015); the constants are from Lattimore and Szepesvári, *Bandit
/// Algorithms*, Theorem 12.1.
///
/// ```
/// assert_eq!(bounds::bandit::exp3_ix(8, 10_000, 0.01)?.regret.round(), 1814.0);
/// # Ok::<(), bounds::Error>(())
/// ```
pub fn exp3_ix(d: usize, rounds: u64, delta: f64) -> Result<Tuning, Error> {
    let (d, _) = subset(d, 1)?;
    require(delta > 0.0 && delta < 1.0, "delta", delta, "between 0 and 1")?;
    let trials = d * require(rounds > 0, "the horizon", rounds as f64, "at least 1")?;
    let (log, surprise) = (d.ln_1p(), -delta.ln());
    let regret =
        (8.0 * trials * log).sqrt() + (trials / (2.0 * log)).sqrt() * surprise + log + surprise;
    Ok(Tuning { step: (2.0 * log / trials).sqrt(), regret })
}

/// The perturbed leader with exponential noise and geometric resampling, capped at
/// [`resampling_cap`]: regret 4m√(dTH), where H = 1 + ln(d/m).
///
/// Source of the scheme: Neu and Bartók, *Importance Weighting Without Importance Weights* (2016).
///
/// ```
/// assert_eq!(bounds::bandit::resampling(8, 2)?.horizon(10_000).regret.round(), 3495.0);
/// # Ok::<(), bounds::Error>(())
/// ```
pub fn resampling(d: usize, m: usize) -> Result<Tradeoff, Error> {
    // Half is the estimates' variance, and half is the bias from the cap.
    Tradeoff::new(rivals::exponential_noise(d, m)?.radius(), 4.0 * m as f64 * d as f64)
}

/// The most redraws that geometric resampling needs at this step: ⌈1 / (2e m step)⌉.
pub fn resampling_cap(m: usize, step: f64) -> u64 {
    ((2.0 * E * m as f64 * step).recip().ceil() as u64).max(1)
}

/// EXP2 on N concepts, which sees only their total loss: regret 2m√(kT ln N), for k = G + (e − 2)n.
///
/// n is the `rank` of the concepts, and G ≥ n is their greatest `leverage` under the exploring
/// distribution. A share step · m · G of the rounds explore, so the step must be at most 1/(mG).
///
/// Source of the scheme: Bubeck, Cesa-Bianchi and Kakade, *Towards Minimax Policies for Online Linear
/// Optimization with Bandit Feedback* (2012), Theorem 1.
///
/// ```
/// // The 28 pairs of 8 items.
/// assert_eq!(bounds::bandit::exp2(28f64.ln(), 2, 8, 8.0)?.horizon(10_000).regret.round(), 2707.0);
/// # Ok::<(), bounds::Error>(())
/// ```
pub fn exp2(ln_concepts: f64, m: usize, rank: usize, leverage: f64) -> Result<Tradeoff, Error> {
    let k = non_negative("the leverage", leverage)? + (E - 2.0) * rank as f64;
    Tradeoff::new(ln_concepts, (m as f64).powi(2) * k)
}

/// ρ, the share of the decisions that the guard of semi-bandit `auto` makes while it is not awake.
pub const GUARD_SHARE: f64 = 0.005;
/// c, the standard deviations by which that guard must lead before it wakes.
pub const WATCH_DEVIATIONS: f64 = 3.0;

/// The expected regret of semi-bandit `auto` in T rounds without delay, whatever its pilot does.
///
/// The guard has the `radius` B, and weights that add up to W = `total_weight` at most: m, or 2m + 1 on a
/// graph with cycles. A block has at most K = d/(mρ) + 1 rounds. The bound is
/// cm√(T/ρ) + 2√((B + W)T) (√(d/ρ) + √(KW)) + K(m + W) + m.
///
/// ```
/// // Two arms and a million rounds.
/// assert_eq!(bounds::bandit::auto(2f64.ln(), 2, 1, 1.0, 1_000_000)?.round(), 147_391.0);
/// # Ok::<(), bounds::Error>(())
/// ```
pub fn auto(radius: f64, d: usize, m: usize, total_weight: f64, rounds: u64) -> Result<f64, Error> {
    let radius = non_negative("the radius", radius)?;
    let weight = non_negative("the total weight", total_weight)?;
    let m = positive("m", m as f64)?;
    let time = rounds as f64;
    let variance = d as f64 / GUARD_SHARE;
    let block = variance / m + 1.0;
    let budget = WATCH_DEVIATIONS * m * (time / GUARD_SHARE).sqrt() + m;
    let certificate =
        2.0 * ((radius + weight) * time).sqrt() * (variance.sqrt() + (block * weight).sqrt());
    Ok(budget + certificate + block * (m + weight))
}
