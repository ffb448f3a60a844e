use std::borrow::Cow;

use rand::Rng;

use crate::{
    Archive, Bandit, Decision, Error, FullInformation, Guarantee, Learner, Refused, Save,
    SemiBandit, Staged,
};

/// Makes any learner take rewards, and seek the most.
///
/// Regret is then the best fixed concept's reward minus the learner's. Declare a range with
/// [`Options::reward_range`](crate::Options::reward_range). Rewards are negative losses, so a graph
/// with cycles takes none, and partial feedback needs concepts of one size.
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
    losses: Vec<f64>,
}

impl<L> Rewards<L> {
    /// Wraps `learner`.
    pub fn new(learner: L) -> Self {
        Self { learner, losses: Vec::new() }
    }

    /// The learner inside.
    pub fn inner(&self) -> &L {
        &self.learner
    }

    fn negate(&mut self, rewards: &[f64]) {
        self.losses.clear();
        self.losses.extend(rewards.iter().map(|reward| 0.0 - reward));
    }
}

fn reworded(refused: Refused) -> Refused {
    Refused { error: refused.error.in_rewards(), ..refused }
}

impl<L: Learner> Learner for Rewards<L> {
    fn decide(&mut self, rng: &mut dyn Rng) -> Result<Decision, Error> {
        self.learner.decide(rng)
    }

    fn marginals(&self) -> Option<Cow<'_, [f64]>> {
        self.learner.marginals()
    }

    fn guarantee(&self) -> Guarantee {
        self.learner.guarantee()
    }
}

impl<L: FullInformation> FullInformation for Rewards<L> {
    fn update(&mut self, rewards: &[f64]) -> Result<(), Error> {
        self.negate(rewards);
        self.learner.update(&self.losses).map_err(Error::in_rewards)
    }
}

impl<L: Staged> Staged for Rewards<L> {
    fn stage(&mut self, rewards: &[f64], drawn: Option<&[f64]>) -> Result<(), Error> {
        self.negate(rewards);
        self.learner.stage(&self.losses, drawn).map_err(Error::in_rewards)
    }

    fn commit(&mut self) {
        self.learner.commit();
    }

    fn snapshot(&self) -> Vec<f64> {
        self.learner.snapshot()
    }

    fn mark(&self) -> u64 {
        self.learner.mark()
    }
}

impl<L: SemiBandit> SemiBandit for Rewards<L> {
    fn observe(&mut self, decision: Decision, rewards: &[f64]) -> Result<(), Refused> {
        self.negate(rewards);
        self.learner.observe(decision, &self.losses).map_err(reworded)
    }

    fn fail(&mut self, decision: Decision) -> Result<(), Refused> {
        self.learner.fail(decision)
    }
}

impl<L: Bandit> Bandit for Rewards<L> {
    fn observe(&mut self, decision: Decision, total: f64) -> Result<(), Refused> {
        self.learner.observe(decision, -total).map_err(reworded)
    }

    fn fail(&mut self, decision: Decision) -> Result<(), Refused> {
        self.learner.fail(decision)
    }
}

impl<L: Save> Save for Rewards<L> {
    fn exchange(&mut self, archive: &mut Archive) -> Result<(), Error> {
        archive.expect("learner", "rewards")?;
        archive.part("losses", &mut self.learner)
    }
}
