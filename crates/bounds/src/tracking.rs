//! Comparators that switch, and losses that arrive late. docs/bounds.md has the proofs.

use crate::error::{Error, non_negative, require};
use crate::{Size, Tradeoff, Tuning};

/// Fixed share: after each step of Component Hedge, a share of the start point is mixed back in.
///
/// It competes with every sequence of concepts into which at most S components *enter*, counted over
/// all of its switches.
///
/// Source, for experts: Herbster and Warmuth, *Tracking the Best Expert* (1998).
///
/// ```
/// use bounds::{Size, Tradeoff, tracking::FixedShare};
///
/// // 16 experts, and 4 switches in 1,000 rounds.
/// let share = FixedShare::new(16f64.ln(), 1.0 / 16.0, Size::Exactly(1), 4, 1000)?;
/// let tuning = Tradeoff::entropy(share.radius(1000), Size::Exactly(1))?.horizon(1000);
/// assert_eq!(tuning.regret.round(), 141.0);
/// # Ok::<(), bounds::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FixedShare {
    start_radius: f64,
    least_weight: f64,
    size: Size,
    entries: u64,
    rate: f64,
}

impl FixedShare {
    /// For a start with this `radius` and `least_weight`, and S = `entries` in T = `rounds`.
    pub fn new(
        radius: f64,
        least_weight: f64,
        size: Size,
        entries: u64,
        rounds: u64,
    ) -> Result<Self, Error> {
        let rate = entries as f64 / (size.most() as f64 * rounds.saturating_sub(1) as f64);
        require(
            rate > 0.0 && rate <= 0.5,
            "the number of entries",
            entries as f64,
            "between 1 and m(T − 1)/2",
        )?;
        require(
            least_weight > 0.0 && least_weight <= 1.0,
            "the least weight",
            least_weight,
            "above 0 and at most 1",
        )?;
        Ok(Self {
            start_radius: non_negative("the radius", radius)?,
            least_weight,
            size,
            entries,
            rate,
        })
    }

    /// The share a = S / (m(T − 1)).
    pub fn rate(&self) -> f64 {
        self.rate
    }

    /// S.
    pub fn entries(&self) -> u64 {
        self.entries
    }

    /// What takes the place of the radius after t rounds. With p the least weight, it is
    /// B + S ln(1/(ap)) + (m(t − 1) − S) ln(1/(1 − a)), and a little more if sizes differ.
    pub fn radius(&self, rounds: u64) -> f64 {
        let (m, entries) = (self.size.most() as f64, self.entries as f64);
        let (places, staying) = (m * rounds.saturating_sub(1) as f64, -(-self.rate).ln_1p());
        let rest = match self.size {
            Size::Exactly(_) => (places - entries).max(0.0) * staying,
            Size::AtMost(_) => places * (self.rate + staying) + m,
        };
        self.start_radius - entries * (self.rate * self.least_weight).ln() + rest
    }
}

/// Lazy Component Hedge on concepts of m components, with losses that arrive late: regret
/// √(Bm(T + 2D)/2). D sums, over the rounds, how many earlier losses were still `outstanding`.
///
/// ```
/// assert_eq!(bounds::tracking::delayed(2.0, 1, 100, 150)?.regret, 20.0);
/// # Ok::<(), bounds::Error>(())
/// ```
pub fn delayed(radius: f64, m: usize, rounds: u64, outstanding: u64) -> Result<Tuning, Error> {
    Ok(Tradeoff::entropy(radius, Size::Exactly(m))?
        .horizon(rounds.saturating_add(outstanding.saturating_mul(2))))
}
