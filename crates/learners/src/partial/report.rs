//! Semi-bandit feedback: as the user gives it, and as a strategy gets it.

use smallvec::SmallVec;

use crate::{Decision, Seen};

/// What became of one component of a decision.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    /// It had this loss, or this reward if the learner takes rewards.
    Loss(f64),
    /// It failed. That counts as the worst loss of the declared range. Without a range, it counts as twice
    /// the worst loss so far, and doubles with each failure in a row until that is m times as much.
    Failed,
    /// Nothing is known of it, as of a link after the one that failed.
    Unknown,
}

/// Checked feedback on a decision.
pub struct Report<'a> {
    pub(crate) decision: &'a Decision,
    /// A shifted loss for each of its components. One that is not known is the least possible.
    pub(crate) losses: &'a [f64],
    /// What the user gave, or nothing if that was plain losses.
    pub(crate) outcomes: &'a [Outcome],
    /// The least shifted loss that is declared, or else assumed after this feedback.
    pub(crate) least_loss: f64,
    /// Whether other feedback has come since the draw.
    pub(crate) is_late: bool,
}

/// The components of a report whose losses are known, with those losses.
pub(crate) struct Known {
    components: SmallVec<usize, 8>,
    losses: SmallVec<f64, 8>,
}

impl Report<'_> {
    /// The known losses, with this `shift` added back.
    pub(crate) fn known(&self, shift: f64) -> Known {
        let mut known = Known { components: SmallVec::new(), losses: SmallVec::new() };
        for (k, &component) in self.decision.components().iter().enumerate() {
            if self.outcomes.get(k) != Some(&Outcome::Unknown) {
                known.components.push(component);
                known.losses.push(self.losses[k] + shift);
            }
        }
        known
    }
}

impl Known {
    pub(crate) fn seen(&self) -> Seen<'_> {
        Seen::some(&self.components, &self.losses)
    }
}
