//! What a learner's bounds say of a whole run, whose losses it has not all seen.

use learners::prelude::*;
use learners::{Bound, Comparator};

use super::Run;
use crate::Feedback;

impl Run {
    /// The learner's guarantee, corrected for the losses that it did not see.
    pub fn guarantee(&self) -> Guarantee {
        let has_sums = self.player.domain().is_some_and(|domain| domain.size().most() > 1);
        if self.tally.clamped > 0 && self.player.feedback() == Feedback::Bandit && has_sums {
            return Guarantee::Unproved(
                "a total does not show which losses were outside the range",
            );
        }
        self.for_every_loss(self.player.guarantee())
    }

    /// The same for the [bound from what was seen](SemiBandit::seen_guarantee).
    pub fn seen_guarantee(&self) -> Guarantee {
        self.for_every_loss(self.player.seen_guarantee())
    }

    fn for_every_loss(&self, mut guarantee: Guarantee) -> Guarantee {
        let Guarantee::Proved(bound) = &mut guarantee else { return guarantee };
        let tally = &self.tally;
        bound.clamped = bound.clamped.max(tally.clamped);
        if let Some(floor) = bound.assumed_floor.take() {
            bound.regret += tally.comparator_losses * (floor - tally.least_loss).max(0.0);
        }
        // The run has charged these decisions, so its bound counts them at their worst.
        let is_full = self.player.feedback() == Feedback::Full;
        let waiting = if is_full { self.waiting.len() as u64 } else { bound.left_out };
        let uncounted = (waiting + bound.crossed).min(tally.rounds);
        bound.regret += uncounted as f64 * tally.worst_regret;
        bound.at_worst += uncounted;
        bound.left_out = 0;
        bound.crossed = 0;
        if !self.knows_switching_cost {
            bound.regret += tally.switches as f64 * self.switching_cost;
            bound.switching_cost = self.switching_cost;
        }
        guarantee
    }

    /// The bound, if it is one on [`regret`](Self::regret) itself: on the losses as they were, and
    /// against every concept.
    pub fn bound(&self) -> Option<f64> {
        match self.guarantee() {
            Guarantee::Proved(Bound {
                regret,
                clamped: 0,
                comparator:
                    Comparator::BestConcept | Comparator::Switching(_) | Comparator::EachStretch,
                ..
            }) => Some(regret),
            _ => None,
        }
    }
}
