//! Rates **without constants**. They show how regret grows, and bound nothing at any finite size.
//!
//! Each is for the worst class of concepts with m ≤ d/2. Source: the table in Audibert, Bubeck and
//! Lugosi, *Regret in Online Combinatorial Optimization* (2014), with the bandit lower rate of
//! Cohen, Hazan and Koren, *Tight Bounds for Bandit Combinatorial Optimization* (2017).

use crate::error::{Error, non_negative, require, subset};

/// The growth of the minimax regret, from both sides.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rates {
    /// No learner does better, up to a constant.
    pub lower: f64,
    /// Some learner does as well, up to a constant.
    pub upper: f64,
}

fn sparse(d: usize, m: usize) -> Result<(f64, f64), Error> {
    require(m <= d / 2, "m", m as f64, "at most d/2")?;
    subset(d, m)
}

/// Every loss is seen: m√(T ln(d/m)) on both sides.
pub fn full_information(d: usize, m: usize, rounds: u64) -> Result<Rates, Error> {
    let (d, m) = sparse(d, m)?;
    let rate = m * (rounds as f64 * (d / m).ln()).sqrt();
    Ok(Rates { lower: rate, upper: rate })
}

/// The chosen components' losses are seen: √(mdT) on both sides.
///
/// ```
/// assert_eq!(bounds::rates::semi_bandit(8, 2, 100)?.upper, 40.0);
/// # Ok::<(), bounds::Error>(())
/// ```
pub fn semi_bandit(d: usize, m: usize, rounds: u64) -> Result<Rates, Error> {
    let (d, m) = sparse(d, m)?;
    let rate = (m * d * rounds as f64).sqrt();
    Ok(Rates { lower: rate, upper: rate })
}

/// Only their sum is seen: m^1.5 √(dT) up to logarithms, and m^1.5 √(dT ln(d/m)). The often quoted
/// m√(dT) is a weaker lower rate, which no learner attains.
pub fn bandit(d: usize, m: usize, rounds: u64) -> Result<Rates, Error> {
    let (d, m) = sparse(d, m)?;
    let lower = m * (m * d * rounds as f64).sqrt();
    Ok(Rates { lower, upper: lower * (d / m).ln().sqrt() })
}

/// The lower rate √(L\* k ln(V/k)) for paths of k edges on V nodes.
///
/// It is a limit for many rounds and many disjoint paths. With two paths it exceeds the true
/// minimax regret.
pub fn paths_lower(nodes: usize, k: usize, best_loss: f64) -> Result<f64, Error> {
    let (nodes, k) = subset(nodes, k)?;
    Ok((non_negative("the best loss", best_loss)? * k * (nodes / k).ln()).sqrt())
}
