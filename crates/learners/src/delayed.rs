use std::borrow::Cow;

use rand::Rng;
use serde::{Deserialize, Serialize};

use crate::save::ensure_counts;
use crate::{Bound, Comparator, Decision, Error, Guarantee, Learner, LossDomain, Refused};
use crate::{Remap, Save, Staged, State, Status};

/// A full-information learner whose losses arrive late, in any order.
///
/// A decision drawn at the marginals w′, whose losses l come when they are w, adds ⟨w′ − w, l⟩ to the
/// certificate. So the guarantee stays true under any delay, and a self-tuning step slows down by as
/// much as the delay calls for. It covers the decisions whose losses have come, and says how many it
/// leaves out. The exception is tracking, whose comparator depends on the order: it has no guarantee
/// here. Each open decision keeps a [`Snapshot`](crate::Snapshot): d numbers for mirror descent, and
/// only a few concepts for `auto` while its guard sleeps.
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
    /// The decisions whose losses have not come.
    open: u64,
}

impl<L: Staged> Delayed<L> {
    /// Wraps `learner`.
    pub fn new(learner: L) -> Self {
        Self { learner, open: 0 }
    }

    /// The learner inside.
    pub fn inner(&self) -> &L {
        &self.learner
    }

    fn draw(&mut self, known: Option<&[f64]>, rng: &mut dyn Rng) -> Result<Decision, Error> {
        let decision = self.learner.decide_late(known, rng)?;
        self.open += 1;
        Ok(decision)
    }

    /// Learns every component's loss in the round of `decision`. If that was drawn before a
    /// [`remap`](Remap::remap), they are the losses of the old structure, in its order.
    pub fn update(&mut self, decision: Decision, losses: &[f64]) -> Result<(), Refused> {
        decision.settle(|decision| {
            let objective = self.domain().map_or_default(|domain| domain.objective);
            self.learner
                .update_late(decision, &objective.losses(losses))
                .map_err(|error| objective.reword(error))?;
            self.open = self.open.saturating_sub(1);
            Ok(())
        })
    }
}

impl<P, L: Remap<P>> Remap<P> for Delayed<L> {
    fn remap(&self, structure: P, old: &[Option<usize>]) -> Result<Self, Error> {
        Ok(Self { learner: self.learner.remap(structure, old)?, open: self.open })
    }
}

impl<L: Staged> Learner for Delayed<L> {
    fn decide(&mut self, rng: &mut dyn Rng) -> Result<Decision, Error> {
        self.draw(None, rng)
    }

    fn decide_knowing(&mut self, known: &[f64], rng: &mut dyn Rng) -> Result<Decision, Error> {
        self.draw(Some(known), rng)
    }

    fn closed(&self) -> &[usize] {
        self.learner.closed()
    }

    fn set_closed(&mut self, components: &[usize]) -> Result<(), Error> {
        self.learner.set_closed(components)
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
            guarantee => guarantee.map(|bound| Bound { left_out: self.open, ..bound }),
        }
    }

    fn expected_loss(&self, losses: &[f64]) -> Option<f64> {
        self.learner.expected_loss(losses)
    }

    fn withdraw(&mut self, decision: Decision) {
        if decision.draw.is_some() {
            self.open = self.open.saturating_sub(1);
            self.learner.withdraw(decision);
        }
    }

    fn domain(&self) -> Option<LossDomain> {
        self.learner.domain()
    }

    fn status(&self) -> Option<Status> {
        self.learner.status()
    }
}

#[derive(Serialize, Deserialize)]
struct Learned {
    open_decisions: u64,
    learner: State,
}

impl<L: Save> Save for Delayed<L> {
    fn state(&self) -> Result<State, Error> {
        State::of(&Learned { open_decisions: self.open, learner: self.learner.state()? })
    }

    /// It also takes the state of the learner alone.
    fn load(&mut self, state: &State) -> Result<(), Error> {
        let Ok(Learned { open_decisions, learner }) = state.read() else {
            return self.learner.load(state);
        };
        ensure_counts("the open decisions", &[open_decisions])?;
        self.open = open_decisions;
        self.learner.load(&learner)
    }
}
