//! What a plain `update` must allow for, since it is not told which decision its losses are for.
//!
//! Once more decisions have been drawn than there were updates, the losses may be those of a decision
//! from before the last update. docs/bounds.md proves that the allowance covers any order of arrival.

use bregman::vector::Summary;
use serde::{Deserialize, Serialize};

use crate::save::{ensure, ensure_counts};
use crate::{Bound, Comparator, Error, Guarantee, LossDomain};

/// Counts draws against updates, and sums what late losses could have cost.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Backlog {
    /// The decisions drawn since the last update.
    fresh: u64,
    /// The decisions drawn before it that no update can have been for.
    waiting: u64,
    /// The updates that came while some were waiting.
    maybe_late: u64,
    /// Over those updates: the sum of the most that a decision can lose on another, and the greatest
    /// width of the losses.
    worst_case: f64,
    widest: f64,
    /// The distance that the marginals moved under each waiting decision, summed.
    movement: f64,
}

impl Backlog {
    pub(crate) fn record_draws(&mut self, count: u64) {
        self.fresh += count;
    }

    pub(crate) fn withdraw(&mut self) {
        match self.fresh {
            0 => self.waiting = self.waiting.saturating_sub(1),
            _ => self.fresh -= 1,
        }
    }

    /// Whether the next update may be late, or leave a decision waiting.
    pub(crate) fn has_surplus(&self) -> bool {
        self.waiting > 0 || self.fresh > 1
    }

    /// Records an update whose losses have this `width`, for concepts of `most` components. It `moved`
    /// the expected loss under losses of width 1 by at most this much.
    pub(crate) fn record_update(&mut self, width: f64, most: f64, moved: f64) {
        if self.waiting > 0 {
            self.maybe_late += 1;
            self.worst_case = (self.worst_case + most * width).min(f64::MAX);
            self.widest = self.widest.max(width).min(f64::MAX);
        }
        self.waiting = (self.waiting + self.fresh).saturating_sub(1);
        self.fresh = 0;
        self.movement += self.waiting as f64 * moved;
    }

    /// Whether the regret at the marginals of the updates may differ from that of the decisions.
    pub(crate) fn looks_late(&self) -> bool {
        self.maybe_late > 0
    }

    /// Adds the allowance to a bound that takes every update to be on time.
    pub(crate) fn qualify(&self, guarantee: Guarantee) -> Guarantee {
        match guarantee {
            Guarantee::Proved(Bound { comparator: Comparator::Switching(_), .. })
                if self.looks_late() =>
            {
                Guarantee::Unproved(
                    "tracking needs losses in the order of their rounds, but more decisions were \
                     drawn than there were updates",
                )
            }
            Guarantee::Proved(bound) if self.looks_late() => {
                let allowance = self.worst_case.min(self.widest * self.movement);
                let regret = bound.regret + allowance;
                Guarantee::Proved(Bound { regret, maybe_late: self.maybe_late, ..bound })
            }
            on_time => on_time,
        }
    }

    pub(crate) fn checked(self) -> Result<Self, Error> {
        ensure_counts("the backlog", &[self.fresh, self.waiting, self.maybe_late])?;
        ensure(
            "the backlog",
            self.worst_case >= 0.0 && self.widest >= 0.0 && self.movement >= 0.0,
        )?;
        Ok(self)
    }
}

/// A full-information learner, as a plain `update` needs it.
pub(crate) trait PlainUpdate {
    fn loss_domain(&self) -> LossDomain;

    fn backlog(&mut self) -> &mut Backlog;

    /// The marginals, if they are known.
    fn position(&self) -> Option<Vec<f64>>;

    /// Learns from losses that are taken to be on time.
    fn learn(&mut self, losses: &[f64]) -> Result<(), Error>;

    /// Learns from the user's losses or rewards, and keeps the backlog.
    #[inline]
    fn plain_update(&mut self, values: &[f64]) -> Result<(), Error> {
        let domain = self.loss_domain();
        let losses = domain.objective.losses(values);
        let has_surplus = self.backlog().has_surplus();
        let before = if has_surplus { self.position() } else { None };
        self.learn(&losses).map_err(|error| domain.objective.reword(error))?;
        if !has_surplus {
            self.backlog().fresh = 0;
            return Ok(());
        }
        let moved = match (before, self.position()) {
            (Some(before), Some(after)) => movement(&before, &after),
            _ => domain.most(),
        };
        let width = domain.width(Summary::of(&losses).into());
        self.backlog().record_update(width, domain.most(), moved);
        Ok(())
    }
}

/// The greater of the weight that was gained and the weight that was lost.
fn movement(before: &[f64], after: &[f64]) -> f64 {
    let mut gained = 0.0;
    let mut lost = 0.0;
    for (before, after) in before.iter().zip(after) {
        gained += (after - before).max(0.0);
        lost += (before - after).max(0.0);
    }
    f64::max(gained, lost)
}
