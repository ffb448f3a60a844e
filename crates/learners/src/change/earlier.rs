//! The sum of the bounds of the stretches that have ended.

use serde::{Deserialize, Serialize};

use crate::save::{ensure, ensure_counts};
use crate::{Bound, Comparator, Error, Guarantee};

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct EarlierBounds {
    has_stretch: bool,
    is_unproved: bool,
    regret: f64,
    clamped: u64,
    at_worst: u64,
    unknown: u64,
    withdrawn: u64,
    crossed: u64,
    /// What they take every loss to be at least, and how many losses of the comparator that is.
    floor: Option<f64>,
    floored_losses: f64,
}

impl EarlierBounds {
    /// Adds the `guarantee` of a stretch, in which the comparator had at most this many `losses`.
    pub(crate) fn end_stretch(&mut self, guarantee: Guarantee, losses: f64) {
        self.has_stretch = true;
        let Guarantee::Proved(sum) = self.add_to(guarantee) else {
            self.is_unproved = true;
            return;
        };
        *self = Self {
            regret: sum.regret,
            clamped: sum.clamped,
            at_worst: sum.at_worst,
            unknown: sum.unknown,
            withdrawn: sum.withdrawn,
            crossed: sum.crossed + sum.left_out,
            floor: sum.assumed_floor,
            floored_losses: self.floored_losses + losses,
            ..*self
        };
    }

    /// Leaves out a decision that was open across a change. Learning from it has cost this `allowance`.
    pub(crate) fn leave_out(&mut self, allowance: f64) {
        self.crossed += 1;
        self.charge(allowance);
    }

    pub(crate) fn count_clamped(&mut self, losses: u64) {
        self.clamped += losses;
    }

    /// Adds regret that no stretch's own bound has.
    pub(crate) fn charge(&mut self, regret: f64) {
        self.regret = (self.regret + regret).min(f64::MAX);
    }

    /// The guarantee for all rounds, given that of the `current` stretch.
    pub(crate) fn add_to(&self, current: Guarantee) -> Guarantee {
        if self.is_unproved && current.bound().is_some() {
            return Guarantee::Unproved(
                "there was none when the components changed, as after a failure without a declared range",
            );
        }
        current.map(|bound| {
            let fall = self.floor.zip(bound.assumed_floor).map_or(0.0, |(then, now)| then - now);
            let regret = bound.regret + self.regret + self.floored_losses * fall.max(0.0);
            Bound {
                regret: regret.min(f64::MAX),
                comparator: if self.has_stretch {
                    Comparator::EachStretch
                } else {
                    bound.comparator
                },
                clamped: bound.clamped + self.clamped,
                at_worst: bound.at_worst + self.at_worst,
                unknown: bound.unknown + self.unknown,
                withdrawn: bound.withdrawn + self.withdrawn,
                crossed: bound.crossed + self.crossed,
                assumed_floor: bound.assumed_floor.or(self.floor),
                ..bound
            }
        })
    }

    pub(crate) fn checked(self) -> Result<Self, Error> {
        let Self { clamped, at_worst, unknown, withdrawn, crossed, .. } = self;
        ensure_counts("the earlier stretches", &[clamped, at_worst, unknown, withdrawn, crossed])?;
        ensure("the earlier stretches", self.floored_losses >= 0.0)?;
        Ok(self)
    }
}
