//! Rewards are negated losses. This is the one place that negates them.

use std::borrow::Cow;

use rand::Rng;
use serde::{Deserialize, Serialize};

use crate::save::Identity;
use crate::{Decision, Delayed, Error, FullInformation, Guarantee, Learner, LossDomain, Refused};
use crate::{Outcome, Remap, Save, SemiBandit, Staged, State, Status};

/// Whether the numbers that a user gives are losses or rewards.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Objective {
    /// Less is better.
    #[default]
    Losses,
    /// More is better.
    Rewards,
}

impl Objective {
    /// A value as a loss, or a loss as a value. A reward of 0 gives 0, and never −0.
    #[inline]
    pub fn loss(self, value: f64) -> f64 {
        match self {
            Self::Losses => value,
            Self::Rewards => 0.0 - value,
        }
    }

    /// The same for several.
    #[inline]
    pub fn losses(self, values: &[f64]) -> Cow<'_, [f64]> {
        match self {
            Self::Losses => Cow::Borrowed(values),
            Self::Rewards => values.iter().map(|&value| self.loss(value)).collect(),
        }
    }

    /// An error about losses, in the terms that the user gave.
    pub fn reword(self, error: Error) -> Error {
        match self {
            Self::Losses => error,
            Self::Rewards => error.in_rewards(),
        }
    }

    fn reword_refusal(self, refused: Refused) -> Refused {
        Refused { error: self.reword(refused.error), ..refused }
    }
}

/// Makes a learner without a range take rewards, and seek the most. It goes outside any other wrapper.
///
/// Regret is then the best fixed concept's reward minus the learner's. Rewards are negative losses, so
/// a graph with cycles takes none. A learner that was given
/// [`Options::reward_range`](crate::Options::reward_range) takes rewards already, with or without this.
///
/// ```
/// use learners::prelude::*;
///
/// let mut learner = Rewards::new(Auto::new(Simplex::new(2)?)?);
/// learner.update(&[1.0, 5.0])?;
/// assert!(learner.marginals().unwrap()[1] > 0.9);
/// # Ok::<(), learners::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Rewards<L> {
    learner: L,
}

impl<L> Rewards<L> {
    /// Wraps `learner`.
    pub fn new(learner: L) -> Self {
        Self { learner }
    }

    /// The learner inside.
    pub fn inner(&self) -> &L {
        &self.learner
    }
}

impl<L: Learner> Rewards<L> {
    /// The conversion that is left to this wrapper: none if the learner negates by itself.
    fn conversion(&self) -> Objective {
        match self.learner.domain().map(|domain| domain.objective) {
            Some(Objective::Rewards) => Objective::Losses,
            _ => Objective::Rewards,
        }
    }
}

impl<L: Learner> Learner for Rewards<L> {
    fn decide(&mut self, rng: &mut dyn Rng) -> Result<Decision, Error> {
        self.learner.decide(rng)
    }

    fn decide_knowing(&mut self, known: &[f64], rng: &mut dyn Rng) -> Result<Decision, Error> {
        self.learner.decide_knowing(known, rng)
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
        self.learner.guarantee()
    }

    fn expected_loss(&self, rewards: &[f64]) -> Option<f64> {
        self.learner.expected_loss(rewards)
    }

    fn withdraw(&mut self, decision: Decision) {
        self.learner.withdraw(decision);
    }

    fn domain(&self) -> Option<LossDomain> {
        Some(LossDomain { objective: Objective::Rewards, ..self.learner.domain()? })
    }

    fn status(&self) -> Option<Status> {
        self.learner.status()
    }
}

impl<L: FullInformation> FullInformation for Rewards<L> {
    fn update(&mut self, rewards: &[f64]) -> Result<(), Error> {
        let conversion = self.conversion();
        self.learner.update(&conversion.losses(rewards)).map_err(|error| conversion.reword(error))
    }
}

impl<L: SemiBandit> SemiBandit for Rewards<L> {
    fn observe(&mut self, decision: Decision, rewards: &[f64]) -> Result<(), Refused> {
        let conversion = self.conversion();
        let observed = self.learner.observe(decision, &conversion.losses(rewards));
        observed.map_err(|refused| conversion.reword_refusal(refused))
    }

    fn report(&mut self, decision: Decision, outcomes: &[Outcome]) -> Result<(), Refused> {
        let conversion = self.conversion();
        let mut outcomes = outcomes.to_vec();
        for outcome in &mut outcomes {
            if let Outcome::Loss(value) = outcome {
                *value = conversion.loss(*value);
            }
        }
        self.learner
            .report(decision, &outcomes)
            .map_err(|refused| conversion.reword_refusal(refused))
    }

    fn fail(&mut self, decision: Decision) -> Result<(), Refused> {
        self.learner.fail(decision)
    }

    fn seen_guarantee(&self) -> Guarantee {
        self.learner.seen_guarantee()
    }
}

impl<L: Staged> Rewards<Delayed<L>> {
    /// Learns every component's reward in the round of `decision`.
    pub fn update(&mut self, decision: Decision, rewards: &[f64]) -> Result<(), Refused> {
        let conversion = self.conversion();
        self.learner
            .update(decision, &conversion.losses(rewards))
            .map_err(|refused| conversion.reword_refusal(refused))
    }
}

impl<P, L: Remap<P>> Remap<P> for Rewards<L> {
    fn remap(&self, structure: P, old: &[Option<usize>]) -> Result<Self, Error> {
        self.learner.remap(structure, old).map(Self::new)
    }
}

impl<L: Save> Save for Rewards<L> {
    fn state(&self) -> Result<State, Error> {
        Identity::of_wrapper("rewards").label(&self.learner.state()?)
    }

    fn load(&mut self, state: &State) -> Result<(), Error> {
        self.learner.load(&Identity::of_wrapper("rewards").open(state)?)
    }
}
