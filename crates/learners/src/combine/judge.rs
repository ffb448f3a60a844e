//! Scores predictions against one outcome, and refuses a loss that is out of range.

use super::ConvexLoss;
use super::panel::{LARGEST, Panel, snapped};
use crate::Error;
use crate::error::require;

/// No loss or regret may be larger, so that sums of their squares are finite.
const LARGEST_LOSS: f64 = 1e130;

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
        Ok(Self { loss, outcome, resolution: panel.resolution() })
    }

    /// A prediction that is the outcome but for rounding must not fall on one side of a kink by chance.
    pub(super) fn snapped(&self, prediction: f64) -> f64 {
        if snapped(prediction - self.outcome, self.resolution) == 0.0 {
            self.outcome
        } else {
            prediction
        }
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
        let mut regrets = panel.excesses(prediction);
        for regret in &mut regrets {
            *regret *= slope;
        }
        Ok(regrets)
    }
}
