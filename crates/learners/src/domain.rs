//! What losses a learner takes, and how they may be shifted and scaled.

use std::borrow::Cow;

use bregman::vector::Summary;
use polytopes::{Polytope, Size};
use serde::{Deserialize, Serialize};

use crate::change::check_components;
use crate::error::require;
use crate::{Error, Objective, Options};

/// The least and the greatest loss of a component.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct LossRange {
    pub(crate) low: f64,
    pub(crate) high: f64,
}

impl LossRange {
    pub(crate) fn width(self) -> f64 {
        self.high - self.low
    }

    #[inline]
    pub(crate) fn contains(self, loss: f64) -> bool {
        (self.low..=self.high).contains(&loss)
    }

    /// The error for a `value` of this `component` that is outside.
    pub(crate) fn refuse(self, component: usize, value: f64) -> Error {
        Error::OutOfRange { component, value, low: self.low, high: self.high }
    }
}

impl From<Summary> for LossRange {
    fn from(Summary { low, high, .. }: Summary) -> Self {
        Self { low, high }
    }
}

/// The losses that a learner takes: their number, their sign and their declared range. It also knows
/// whether a constant can be taken off them without changing which concept is best.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LossDomain {
    pub(crate) d: usize,
    pub(crate) size: Size,
    pub(crate) has_cycles: bool,
    pub(crate) range: Option<LossRange>,
    pub(crate) clamps: bool,
    pub(crate) objective: Objective,
}

impl LossDomain {
    /// All the losses that `polytope` takes.
    pub fn of(polytope: &(impl Polytope + ?Sized)) -> Self {
        let size = polytope.size();
        Self { size, has_cycles: !polytope.is_hull(), ..Self::any(polytope.dimension()) }
    }

    /// Any `d` finite numbers.
    pub(crate) fn any(d: usize) -> Self {
        Self {
            d,
            size: Size::AtMost(d),
            has_cycles: false,
            range: None,
            clamps: false,
            objective: Objective::Losses,
        }
    }

    /// The same, with the range that the `options` declare.
    pub(crate) fn with(self, options: &Options) -> Result<Self, Error> {
        if let Some(width) = options.range.map(LossRange::width) {
            let usable = width.is_normal() && width > 0.0;
            require(usable, "the range's width", width, "finite and above 1e-307")?;
        }
        let Options { range, clamp, objective, .. } = *options;
        Ok(Self { range, clamps: clamp, objective, ..self })
    }

    /// The same for another `polytope`.
    pub(crate) fn on(self, polytope: &(impl Polytope + ?Sized)) -> Self {
        Self {
            range: self.range,
            clamps: self.clamps,
            objective: self.objective,
            ..Self::of(polytope)
        }
    }

    /// How many components a concept has.
    pub fn size(&self) -> Size {
        self.size
    }

    /// Whether the learner is given losses or rewards.
    pub fn objective(&self) -> Objective {
        self.objective
    }

    /// Checks the losses of all components in a round, and summarizes them. A loss outside the range
    /// passes only if the learner clamps.
    #[inline]
    pub fn check(&self, losses: &[f64]) -> Result<Summary, Error> {
        let summary = Summary::of_finite(losses, self.d)?;
        if let Some(range) = self.range {
            if self.clamps {
                return Ok(summary);
            }
            if summary.low < range.low || summary.high > range.high {
                let component = losses.iter().take_while(|&&loss| range.contains(loss)).count();
                return Err(range.refuse(component, losses[component]));
            }
        }
        if summary.low < 0.0 && self.has_cycles {
            let component = losses.iter().take_while(|&&loss| loss >= 0.0).count();
            let value = losses[component];
            return Err(polytopes::Error::NegativeOnCycles { component, value }.into());
        }
        Ok(summary)
    }

    /// The `losses`, where each `missing` one is replaced by a valid one from among the others. So they
    /// can be checked and summarized as a whole.
    #[inline]
    pub fn filled<'a>(
        &self,
        losses: &'a [f64],
        missing: &[usize],
    ) -> Result<Cow<'a, [f64]>, Error> {
        if missing.is_empty() {
            return Ok(Cow::Borrowed(losses));
        }
        self.with_stand_ins(losses, missing).map(Cow::Owned)
    }

    fn with_stand_ins(&self, losses: &[f64], missing: &[usize]) -> Result<Vec<f64>, Error> {
        bregman::Error::check_length(losses, self.d)?;
        let mut filled = losses.to_vec();
        check_components(missing, self.d)?;
        for &i in missing {
            filled[i] = f64::NAN;
        }
        let mut stand_in = filled.iter().copied().find(|loss| loss.is_finite()).unwrap_or(0.0);
        if let Some(LossRange { low, high }) = self.range {
            stand_in = stand_in.clamp(low, high);
        }
        if self.has_cycles {
            stand_in = stand_in.max(0.0);
        }
        for &i in missing {
            filled[i] = stand_in;
        }
        Ok(filled)
    }

    /// The most by which two concepts can differ on losses with this `summary`.
    #[inline]
    pub fn worst_regret(&self, summary: Summary) -> f64 {
        self.most() * self.width(summary.into())
    }

    /// How many of the `losses` the learner would clamp.
    pub fn count_clamped(&self, losses: &[f64]) -> u64 {
        match self.range {
            Some(range) if self.clamps => {
                losses.iter().filter(|&&loss| !range.contains(loss)).count() as u64
            }
            _ => 0,
        }
    }

    /// What to take off each loss of a round so that sums keep the digits in which they differ. It is
    /// 0 unless the concepts have one size and the losses are close together, far from 0. Subtracting
    /// it is then exact.
    #[inline]
    pub fn offset(&self, summary: Summary) -> f64 {
        let nearest_to_zero = 0.0_f64.max(summary.low).min(summary.high);
        let dominates = nearest_to_zero.abs() > 16.0 * (summary.high - summary.low);
        if dominates && self.has_one_size() { nearest_to_zero } else { 0.0 }
    }

    /// The `losses` less their `offset`.
    pub fn centered(losses: &[f64], offset: f64) -> Cow<'_, [f64]> {
        if offset == 0.0 {
            return Cow::Borrowed(losses);
        }
        losses.iter().map(|loss| loss - offset).collect()
    }

    pub(crate) fn has_one_size(&self) -> bool {
        matches!(self.size, Size::Exactly(_))
    }

    /// m, the most components of a concept.
    pub(crate) fn most(&self) -> f64 {
        self.size.most() as f64
    }

    /// What the theorems take off losses in `range`: the least one, if that leaves the best concept.
    pub(crate) fn shift(&self, range: LossRange) -> f64 {
        if self.has_one_size() { range.low } else { 0.0 }
    }

    /// The greatest size of a loss in `range` after the shift.
    pub(crate) fn scale(&self, range: LossRange) -> f64 {
        let shift = self.shift(range);
        (range.high - shift).max(shift - range.low).max(0.0)
    }

    /// Two concepts' losses differ by at most m times this.
    pub(crate) fn width(&self, range: LossRange) -> f64 {
        let shift = self.shift(range);
        (range.high - shift).max(0.0) + (shift - range.low).max(0.0)
    }

    /// The declared range, for a learner or step rule that cannot do without.
    pub(crate) fn declared(&self) -> Result<LossRange, Error> {
        self.range.ok_or(Error::NeedsRange)
    }

    /// The same, for a theorem that needs losses of at least 0 after the shift.
    pub(crate) fn declared_above_zero(&self) -> Result<LossRange, Error> {
        let range = self.declared()?;
        require(
            range.low >= self.shift(range),
            "the least loss",
            range.low,
            "at least 0, since the concepts differ in size (rewards need concepts of one size)",
        )?;
        Ok(range)
    }

    /// The high end of the declared range, for a small-loss step.
    pub(crate) fn small_loss_scale(&self) -> Result<f64, Error> {
        let LossRange { low, high } = self.declared()?;
        require(low >= 0.0, "the range's low end", low, "at least 0 for a small-loss step")?;
        Ok(high)
    }
}
