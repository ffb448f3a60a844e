use std::borrow::Cow;

use rand::Rng;

use crate::save::Identity;
use crate::{
    Archive, Bound, Comparator, Decision, Error, Guarantee, Learner, Refused, Save, Staged,
};

/// A full-information learner whose losses arrive late, in any order.
///
/// A decision drawn at the marginals w′, whose losses l come when they are w, adds ⟨w′ − w, l⟩ to the
/// certificate. So the guarantee stays true under any delay, and a self-tuning step slows down by as
/// much as the delay calls for. The exception is tracking, whose comparator depends on the order: it
/// has no guarantee here. Each open decision keeps d numbers for each member.
///
/// docs/bounds.md has the proof, and [`bounds::tracking::delayed`] the formula for a fixed step.
///
/// ```
/// use learners::prelude::*;
///
/// let mut learner = Delayed::new(hedge(2, Options::default())?);
/// let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
/// let (first, second) = (learner.decide(&mut rng)?, learner.decide(&mut rng)?);
/// learner.update(second, &[0.0, 1.0])?;
/// learner.update(first, &[0.0, 1.0])?;
/// assert!(learner.guarantee().bound().unwrap() >= 1.0); // both were drawn at one half
/// # Ok::<(), learners::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Delayed<L> {
    learner: L,
}

impl<L: Staged> Delayed<L> {
    /// Wraps `learner`.
    pub fn new(learner: L) -> Self {
        Self { learner }
    }

    /// The learner inside.
    pub fn inner(&self) -> &L {
        &self.learner
    }

    fn mark(&self) -> u64 {
        Identity::new("delayed", self.learner.fingerprint(), "").mark()
    }

    /// Learns every component's loss in the round of `decision`.
    pub fn update(&mut self, decision: Decision, losses: &[f64]) -> Result<(), Refused> {
        decision.settle(|decision| {
            let probable = decision.notes.iter().all(|note| (-1e-3..=1.001).contains(note));
            if decision.mark != self.mark() || !probable {
                return Err(Error::ForeignDecision);
            }
            self.learner.stage(losses, Some(&decision.notes))?;
            self.learner.commit();
            Ok(())
        })
    }
}

impl<L: Staged> Learner for Delayed<L> {
    fn decide(&mut self, rng: &mut dyn Rng) -> Result<Decision, Error> {
        let mut decision = self.learner.decide(rng)?;
        (decision.mark, decision.notes) = (self.mark(), self.learner.snapshot());
        Ok(decision)
    }

    fn marginals(&self) -> Option<Cow<'_, [f64]>> {
        self.learner.marginals()
    }

    fn guarantee(&self) -> Guarantee {
        match self.learner.guarantee() {
            Guarantee::Proved(Bound { comparator: Comparator::Switching(_), .. }) => {
                Guarantee::Unproved(
                    "tracking assumes that losses come in the order of their rounds",
                )
            }
            guarantee => guarantee,
        }
    }
}

impl<L: Save> Save for Delayed<L> {
    fn exchange(&mut self, archive: &mut Archive) -> Result<(), Error> {
        self.learner.exchange(archive)
    }
}
