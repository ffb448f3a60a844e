//! The exact expected regret when every loss is a fair coin: a lower bound for every learner.
//!
//! If all concepts have m components, any learner's expected loss is mT/2, so its expected regret
//! is mT/2 − E L\*, neither more nor less. E L\* is the sum, over the levels j = 1..T, of the
//! expected number of the m best totals that reach j.

use statrs::distribution::{Binomial, Discrete};

use crate::error::{Error, require, subset};

const MAX_ROUNDS: u64 = 1_000_000_000;

/// The expected regret on sets of m out of d; with m = 1, on d experts. It takes up to 1e9 rounds,
/// and costs about 14m√T binomial terms.
///
/// ```
/// assert!((bounds::coin::m_sets(16, 4, 1000)? - 75.9511).abs() < 1e-4);
/// # Ok::<(), bounds::Error>(())
/// ```
pub fn m_sets(d: usize, m: usize, rounds: u64) -> Result<f64, Error> {
    subset(d, m)?;
    let t = require(rounds <= MAX_ROUNDS, "the number of rounds", rounds as f64, "at most 1e9")?;
    // Beyond 14 standard deviations every total is on one side, for any d that fits in memory.
    let reach = 7.0 * t.sqrt();
    let first = (t / 2.0 - reach) as u64;
    let last = rounds.min((t / 2.0 + reach) as u64);
    let mut regret = m as f64 * (t / 2.0 - first as f64);
    for p in chances_of_at_most(rounds, first, last) {
        let stopped = Binomial::new(p, d as u64).or(Err(Error {
            name: "p",
            value: p,
            expected: "a probability",
        }))?;
        regret -= (0..m).map(|k| (m - k) as f64 * stopped.pmf(k as u64)).sum::<f64>();
    }
    Ok(regret)
}

/// For each level in `first..last`, the chance that a total of fair coins is at most that. Totals
/// outside `first..=last` must be negligible.
///
/// statrs' distribution function cuts its continued fraction off after 140 terms, which is too soon
/// for millions of rounds. The ratios of neighboring binomial coefficients have no such limit.
fn chances_of_at_most(rounds: u64, first: u64, last: u64) -> Vec<f64> {
    let mut chances = Vec::new();
    let mut coefficient = 1.0;
    let mut sum = coefficient;
    for level in first..last {
        chances.push(sum);
        coefficient *= (rounds - level) as f64 / (level + 1) as f64;
        sum += coefficient;
    }
    for chance in &mut chances {
        *chance /= sum;
    }
    chances
}

/// The expected regret on disjoint paths of k edges each, with **one coin per path**. One coin per
/// edge gives about √k times less.
pub fn disjoint_paths(paths: usize, k: usize, rounds: u64) -> Result<f64, Error> {
    Ok(k as f64 * m_sets(paths, 1, rounds)?)
}
