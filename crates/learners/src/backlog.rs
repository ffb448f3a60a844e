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
#[serde(default)]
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
    /// The decisions that were open at each change of the components, summed, and the most that one of
    /// the updates that may be late can lose on another decision.
    crossed: u64,
    worst_update: f64,
    /// Whether the only open decision is from before such a change.
    is_stale: bool,
    /// Whether losses have come with their decision, and whether any of those was overtaken.
    takes_decisions: bool,
    was_overtaken: bool,
}

impl Backlog {
    #[inline]
    pub(crate) fn record_draws(&mut self, count: u64) {
        if self.is_stale {
            self.age();
        }
        self.fresh += count;
    }

    /// Counts all open decisions as waiting.
    fn age(&mut self) {
        self.waiting += std::mem::take(&mut self.fresh);
        self.is_stale = false;
    }

    pub(crate) fn open_decisions(&self) -> u64 {
        self.fresh + self.waiting
    }

    /// Records that the components change.
    pub(crate) fn record_change(&mut self) {
        self.crossed = self.crossed.saturating_add(self.open_decisions());
        match self.has_surplus() {
            true => self.age(),
            false => self.is_stale = self.fresh == 1,
        }
    }

    /// Records an update that came with its decision, for concepts of `most` components.
    pub(crate) fn record_settled(&mut self, most: f64) {
        self.takes_decisions = true;
        self.was_overtaken |= self.waiting > 0;
        self.age();
        self.waiting = self.waiting.saturating_sub(1);
        self.record_move(most);
    }

    /// Records that the marginals have moved without a plain update, for concepts of `most` components.
    pub(crate) fn record_move(&mut self, most: f64) {
        self.age();
        self.movement += self.waiting as f64 * most;
    }

    pub(crate) fn withdraw(&mut self) {
        self.is_stale = false;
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
            self.worst_update = self.worst_update.max(most * width).min(f64::MAX);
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
        let left_out = if self.takes_decisions { self.open_decisions() } else { 0 };
        match guarantee.map(|bound| Bound { left_out, ..bound }) {
            Guarantee::Proved(Bound { comparator: Comparator::Switching(_), .. })
                if self.looks_late() || self.was_overtaken =>
            {
                Guarantee::Unproved(
                    "tracking needs losses in the order of their rounds, but more decisions were \
                     drawn than there were updates",
                )
            }
            Guarantee::Proved(bound) if self.looks_late() => {
                let for_delay = self.widest * self.movement;
                let for_changes = self.crossed as f64 * self.worst_update;
                Guarantee::Proved(Bound {
                    regret: bound.regret
                        + self.worst_case.min(for_delay)
                        + self.worst_case.min(for_changes),
                    maybe_late: self.maybe_late,
                    crossed: bound.crossed + self.crossed,
                    ..bound
                })
            }
            on_time => on_time,
        }
    }

    pub(crate) fn checked(self) -> Result<Self, Error> {
        ensure_counts("the backlog", &[self.fresh, self.waiting, self.maybe_late, self.crossed])?;
        let sums = [self.worst_case, self.widest, self.movement, self.worst_update];
        ensure("the backlog", sums.iter().all(|&sum| sum >= 0.0))?;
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

    /// The components that are closed.
    fn missing(&self) -> &[usize] {
        &[]
    }

    /// Learns from the losses of a decision that was drawn before the components changed.
    fn learn_stale(&mut self, _losses: &[f64]) -> Result<(), Error> {
        Err(Error::FixedComponents)
    }

    /// Learns from the user's losses or rewards, and keeps the backlog.
    #[inline]
    fn plain_update(&mut self, values: &[f64]) -> Result<(), Error> {
        let domain = self.loss_domain();
        let losses = domain.objective.losses(values);
        if self.backlog().is_stale {
            self.learn_stale(&losses).map_err(|error| domain.objective.reword(error))?;
            self.backlog().withdraw();
            return Ok(());
        }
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
        let width = domain.width(Summary::of(&domain.filled(&losses, self.missing())?).into());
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
