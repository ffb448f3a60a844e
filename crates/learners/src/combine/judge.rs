//! Scores predictions against one outcome, and refuses a loss that is out of range.

use super::ConvexLoss;
use super::panel::{LARGEST, Panel};
use crate::Error;
use crate::error::require;

/// No loss or regret may be larger, so that sums of their squares are finite.
const LARGEST_LOSS: f64 = 1e130;

/// Numbers that differ by less than this part of their size are equal but for rounding. The rules have no
/// scale of their own, and would blow such a difference up.
const ROUNDING: f64 = 1e-13;
/// The same for two losses, and for two rules' predictions as a part of their errors.
const AMPLIFIED_ROUNDING: f64 = 1e-9;

#[derive(Clone, Copy)]
pub(super) struct Judge<'a> {
    loss: &'a dyn ConvexLoss,
    pub(super) outcome: f64,
    resolution: f64,
}

pub(super) fn check_outcome(loss: &dyn ConvexLoss, outcome: f64) -> Result<(), Error> {
    require(outcome.abs() <= LARGEST, "the outcome", outcome, "finite, and at most 1e60 in size")?;
    loss.check_outcome(outcome)
}

impl<'a> Judge<'a> {
    pub(super) fn new(
        loss: &'a dyn ConvexLoss,
        outcome: f64,
        panel: &Panel,
    ) -> Result<Self, Error> {
        check_outcome(loss, outcome)?;
        let sizes = panel.filled().iter().map(|forecast| forecast.abs());
        let least_size = sizes
            .fold(LARGEST, |least, size| if size > 0.0 && size < least { size } else { least });
        let usual_size = if least_size < LARGEST { least_size.max(outcome.abs()) } else { 0.0 };
        Ok(Self { loss, outcome, resolution: ROUNDING * usual_size })
    }

    /// One that takes every difference as real, as a bound must.
    pub(super) fn exact(self) -> Self {
        Self { resolution: 0.0, ..self }
    }

    /// One for comparing the rules' predictions, of which this is the mixture.
    pub(super) fn for_rules(self, prediction: f64) -> Self {
        Self {
            resolution: self.resolution + AMPLIFIED_ROUNDING * (prediction - self.outcome).abs(),
            ..self
        }
    }

    /// A prediction that is the outcome but for rounding must not fall on one side of a kink by chance.
    pub(super) fn snapped(&self, prediction: f64) -> f64 {
        if (prediction - self.outcome).abs() <= self.resolution { self.outcome } else { prediction }
    }

    /// How far a `value` is above each forecast.
    pub(super) fn excesses(&self, panel: &Panel, value: f64) -> Vec<f64> {
        let resolution =
            if self.resolution > 0.0 { self.resolution.max(ROUNDING * value.abs()) } else { 0.0 };
        panel.filled().iter().map(|forecast| snapped(value - forecast, resolution)).collect()
    }

    #[inline]
    pub(super) fn loss(&self, prediction: f64) -> Result<f64, Error> {
        let loss = self.loss.value(self.snapped(prediction), self.outcome);
        require(loss.abs() <= LARGEST_LOSS, "a loss", loss, "finite, and at most 1e130 in size")?;
        Ok(loss)
    }

    pub(super) fn slope(&self, prediction: f64) -> Result<f64, Error> {
        let slope = self.loss.slope(self.snapped(prediction), self.outcome);
        require(
            slope.abs() <= LARGEST_LOSS / LARGEST,
            "a loss's slope",
            slope,
            "finite, and at most 1e70 in size",
        )?;
        Ok(slope)
    }

    /// By how much each forecast beats the `prediction` on the tangent there.
    pub(super) fn tangent_regrets(
        &self,
        panel: &Panel,
        prediction: f64,
    ) -> Result<Vec<f64>, Error> {
        let slope = self.slope(prediction)?;
        let mut regrets = self.excesses(panel, prediction);
        for regret in &mut regrets {
            *regret *= slope;
        }
        Ok(regrets)
    }
}

/// The `difference`, or 0 if it is within the `resolution`.
#[inline]
fn snapped(difference: f64, resolution: f64) -> f64 {
    if difference.abs() <= resolution { 0.0 } else { difference }
}

/// The same for the difference of two losses.
#[inline]
pub(super) fn regret(own_loss: f64, other_loss: f64) -> f64 {
    snapped(own_loss - other_loss, AMPLIFIED_ROUNDING * own_loss.abs())
}
