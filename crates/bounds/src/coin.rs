//! The exact expected regret when every loss is a fair coin: a lower bound for every learner.
//!
//! If all concepts have m components, any learner's expected loss is mT/2, so its expected regret
//! is mT/2 − E L\*, neither more nor less. E L\* is the sum, over the levels j = 1..T, of the
//! expected number of the m best totals that reach j.

use statrs::distribution::{Binomial, Discrete, DiscreteCDF};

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
    let binomial = |p: f64, n: u64| {
        Binomial::new(p, n).map_err(|_| Error { name: "p", value: p, expected: "a probability" })
    };
    let total = binomial(0.5, rounds)?;
    // Beyond 14 standard deviations every total is on one side, for any d that fits in memory.
    let reach = 7.0 * t.sqrt();
    let (first, last) = ((t / 2.0 - reach) as u64, rounds.min((t / 2.0 + reach) as u64));
    let mut best_loss = m as f64 * first as f64;
    for level in first..last {
        let stopped = binomial(total.cdf(level), d as u64)?;
        best_loss += (0..m).map(|k| (m - k) as f64 * stopped.pmf(k as u64)).sum::<f64>();
    }
    Ok(m as f64 * t / 2.0 - best_loss)
}

/// The expected regret on disjoint paths of k edges each, with **one coin per path**. One coin per
/// edge gives about √k times less.
pub fn disjoint_paths(paths: usize, k: usize, rounds: u64) -> Result<f64, Error> {
    Ok(k as f64 * m_sets(paths, 1, rounds)?)
}
