//! AdaHedge over a few members, as a small value that is replaced in each round.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::Error;
use crate::error::check_finite;
use crate::save::{ensure, ensure_non_negative};

/// A number for each member.
pub(crate) type PerMember = SmallVec<f64, 4>;

/// Exponential weights at the step `radius` / `gaps`.
#[derive(Clone, Debug)]
pub(crate) struct AdaHedge {
    /// How far each member's total loss is above the least.
    lags: PerMember,
    gaps: f64,
    /// ln K.
    radius: f64,
    shares: PerMember,
    /// The sum of the members' weights, of which the leader's is 1.
    weight_sum: f64,
}

/// What is saved of an [`AdaHedge`].
#[derive(Serialize, Deserialize)]
pub(crate) struct Standings {
    pub(crate) lags: PerMember,
    pub(crate) gaps: f64,
}

impl AdaHedge {
    /// Equal shares for this many members.
    pub(crate) fn new(members: usize) -> Self {
        let lags = std::iter::repeat_n(0.0, members).collect();
        Self::of(lags, 0.0, (members as f64).ln())
    }

    fn of(lags: PerMember, gaps: f64, radius: f64) -> Self {
        let mut shares: PerMember = lags.iter().map(|&lag| weight(lag, gaps, radius)).collect();
        let weight_sum = shares.iter().sum();
        for share in &mut shares {
            *share /= weight_sum;
        }
        Self { lags, gaps, radius, shares, weight_sum }
    }

    pub(crate) fn shares(&self) -> &[f64] {
        &self.shares
    }

    /// The mean of the members' `losses` under the shares.
    pub(crate) fn mean(&self, losses: &[f64]) -> f64 {
        self.shares.iter().zip(losses).map(|(share, loss)| share * loss).sum()
    }

    /// One over the step.
    fn temperature(&self) -> f64 {
        self.gaps / self.radius
    }

    /// The most by which its loss so far exceeds any member's.
    pub(crate) fn bound(&self) -> f64 {
        2.0 * self.gaps
    }

    /// The state after a round with these `losses`. A decision that was drawn at earlier shares lost
    /// `drift` more than one at the current ones.
    pub(crate) fn after(&self, losses: &[f64], drift: f64) -> Result<Self, Error> {
        let least_loss = least(losses);
        let mut lags = self.lags.clone();
        let mut mixed_loss = 0.0;
        for ((lag, share), loss) in lags.iter_mut().zip(&self.shares).zip(losses) {
            *lag += loss - least_loss;
            mixed_loss += share * (loss - least_loss);
        }
        let leader_loss = least(&lags);
        for lag in &mut lags {
            *lag -= leader_loss;
        }

        // The gap is the loss less the rise of the soft minimum of the totals, at this round's step.
        let mut gap = drift + mixed_loss - leader_loss;
        if self.gaps > 0.0 && self.radius > 0.0 {
            let weight_sum: f64 = lags.iter().map(|&lag| weight(lag, self.gaps, self.radius)).sum();
            gap += (weight_sum / self.weight_sum).ln() * self.temperature();
        }
        let gaps = self.gaps + gap.max(0.0);
        check_finite(gap + 4.0 * gaps + lags.iter().sum::<f64>())?;
        Ok(Self::of(lags, gaps, self.radius))
    }

    /// Counts all losses so far at this `factor`. The shares stay as they are.
    pub(crate) fn rescale(&mut self, factor: f64) {
        self.gaps *= factor;
        for lag in &mut self.lags {
            *lag *= factor;
        }
    }

    /// With one more member, which is level with the leader.
    pub(crate) fn with_newcomer(&self) -> Self {
        let mut lags = self.lags.clone();
        lags.push(0.0);
        let radius = (lags.len() as f64).ln();
        Self::of(lags, self.gaps, radius)
    }

    pub(crate) fn standings(&self) -> Standings {
        Standings { lags: self.lags.clone(), gaps: self.gaps }
    }

    pub(crate) fn load(&mut self, Standings { mut lags, gaps }: Standings) -> Result<(), Error> {
        ensure_non_negative("the members' losses", &lags, self.lags.len())?;
        ensure("the members' gaps", gaps >= 0.0 && (4.0 * gaps).is_finite())?;
        let leader_lag = least(&lags);
        for lag in &mut lags {
            *lag -= leader_lag;
        }
        *self = Self::of(lags, gaps, self.radius);
        Ok(())
    }
}

/// Without gaps the step is infinite, and only the leaders have weight.
#[inline]
fn weight(lag: f64, gaps: f64, radius: f64) -> f64 {
    if lag == 0.0 {
        return 1.0;
    }
    let exponent = lag / gaps * radius;
    // A share that small would only slow down the arithmetic.
    if exponent > 300.0 { 0.0 } else { (-exponent).exp() }
}

pub(crate) fn least(values: &[f64]) -> f64 {
    values.iter().copied().fold(f64::INFINITY, f64::min)
}
