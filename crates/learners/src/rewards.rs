use crate::learner::forward_learner;
use crate::{Archive, Decision, Delayed, Error, FullInformation, Learner, Refused, Save, Staged};

/// Makes a full-information learner take rewards, and seek the most. It goes outside any other wrapper.
///
/// Regret is then the best fixed concept's reward minus the learner's. Rewards are negative losses, so
/// a graph with cycles takes none. Under partial feedback there is no wrapper: declare the range with
/// [`Options::reward_range`](crate::Options::reward_range).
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

impl<L: Learner> Learner for Rewards<L> {
    forward_learner!(self => self.learner, self.learner);
}

impl<L: FullInformation> FullInformation for Rewards<L> {
    fn update(&mut self, rewards: &[f64]) -> Result<(), Error> {
        self.negate(rewards);
        self.learner.update(&self.losses).map_err(Error::in_rewards)
    }
}

impl<L: Staged> Rewards<Delayed<L>> {
    /// Learns every component's reward in the round of `decision`.
    pub fn update(&mut self, decision: Decision, rewards: &[f64]) -> Result<(), Refused> {
        self.negate(rewards);
        self.learner
            .update(decision, &self.losses)
            .map_err(|refused| Refused { error: refused.error.in_rewards(), ..refused })
    }
}

impl<L: Save> Save for Rewards<L> {
    fn exchange(&mut self, archive: &mut Archive) -> Result<(), Error> {
        archive.expect("learner", "rewards")?;
        archive.part("losses", &mut self.learner)
    }
}
