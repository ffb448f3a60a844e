//! With a switching cost, the guard's draws are kept for a while, and so is the choice of who plays.

use serde::{Deserialize, Serialize};

use crate::change::Renumbering;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Hold {
    /// The last decision's concept, and for how many decisions it has been the same.
    pub(super) concept: Option<Vec<usize>>,
    age: u64,
    /// The decisions of this stretch, and those until it is drawn again who plays.
    decisions: u64,
    left: u64,
    /// If the guard plays, what its estimates divide each component's loss by.
    divisors: Option<Vec<f64>>,
}

impl Hold {
    /// How many decisions a hold lasts. It grows as the cube root, so the guard's switches thin out.
    pub(super) fn length(&self) -> u64 {
        if self.decisions == 0 { 1 } else { (self.decisions as f64).cbrt().ceil() as u64 }
    }

    pub(super) fn is_over(&self) -> bool {
        self.left == 0
    }

    /// The concept and its divisors, if the guard's draw is still being kept.
    pub(super) fn kept_by_guard(&self) -> Option<(&[usize], &[f64])> {
        self.concept.as_deref().zip(self.divisors.as_deref()).filter(|_| !self.is_over())
    }

    /// What the pilot adds to its guess for a component that it does not hold. It switches once staying has
    /// cost as much as the switch would, so what it pays is never more than what waiting has lost.
    pub(super) fn hurdle(&self, switching_cost: f64) -> f64 {
        switching_cost / self.age.max(1) as f64
    }

    /// The hold after a decision for this `concept`. Only one of the guard's has `divisors`.
    pub(super) fn after(
        &self,
        concept: &[usize],
        has_switched: bool,
        divisors: Option<Vec<f64>>,
    ) -> Self {
        Self {
            concept: Some(concept.to_vec()),
            age: if has_switched { 1 } else { self.age.saturating_add(1) },
            decisions: self.decisions.saturating_add(1),
            left: if self.is_over() { self.length() } else { self.left } - 1,
            divisors,
        }
    }

    /// Ends it with its stretch.
    pub(super) fn end(&mut self) {
        self.decisions = 0;
        self.left = 0;
        self.divisors = None;
    }

    pub(super) fn renumber(&mut self, renumbering: &Renumbering) {
        self.concept = self.concept.as_ref().map(|concept| renumbering.of(concept));
    }

    /// Whether a loaded one suits `d` components, of which these are `closed`.
    pub(super) fn fits(&self, d: usize, closed: &[usize]) -> bool {
        let is_playable = |(concept, divisors): (&[usize], &[f64])| {
            concept.len() == divisors.len()
                && concept.iter().all(|i| closed.binary_search(i).is_err())
        };
        self.concept.iter().flatten().all(|&i| i < d)
            && self.kept_by_guard().is_none_or(is_playable)
    }
}
