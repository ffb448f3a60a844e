use std::borrow::Cow;

use polytopes::Polytope;
use rand::Rng;

use super::{FeedbackLog, Observer, Report, Strategy};
use crate::forecast::{Follower, Recall};
use crate::leader::NO_GUARANTEE;
use crate::options::Extra;
use crate::{Decision, Error, Guarantee, Options, Save, Seen, State};

/// The leader under semi-bandit feedback: play the concept whose components have had the least mean
/// loss when they were seen, and try the unseen ones first.
///
/// It is a baseline with no guarantee, since one unlucky loss can make it shun a component for good.
/// It needs the losses' range, and a round costs one call of the oracle.
///
/// ```
/// use learners::prelude::*;
///
/// let mut learner = SemiBanditLeader::new(Simplex::new(2)?, Options::default().range(0.0..=9.0))?;
/// let decision = learner.decide(&mut Xoshiro256PlusPlus::seed_from_u64(1))?;
/// learner.observe(decision, &[1.0])?;
/// assert_eq!(*learner.marginals().unwrap(), [0.0, 1.0]);
/// # Ok::<(), learners::Error>(())
/// ```
pub type SemiBanditLeader<P> = Observer<Greedy<P>>;

#[derive(Clone, Debug)]
pub struct Greedy<P> {
    polytope: P,
    follower: Follower,
}

impl<P: Polytope> SemiBanditLeader<P> {
    /// A leader that has seen nothing. It needs the losses' range, and has no step.
    pub fn new(polytope: P, options: Options) -> Result<Self, Error> {
        options.allow_only(&[Extra::Clamp, Extra::Confidence])?;
        let log = FeedbackLog::new("semi-bandit leader", &polytope, &options)?;
        let follower = Follower::new(Recall::average(log.domain.d, 0.0));
        follower.concept(&polytope)?;
        Self::with(Greedy { polytope, follower }, log, &options)
    }
}

impl<P: Polytope> Strategy for Greedy<P> {
    fn polytope(&self) -> &dyn Polytope {
        &self.polytope
    }

    fn draw(&mut self, _: &mut dyn Rng) -> Result<Decision, Error> {
        Ok(Decision::certain(self.follower.concept(&self.polytope)?))
    }

    fn marginals(&self) -> Option<Cow<'_, [f64]>> {
        let mut marginals = vec![0.0; self.polytope.dimension()];
        for &i in self.follower.concept(&self.polytope).ok()? {
            marginals[i] = 1.0;
        }
        Some(marginals.into())
    }

    fn learn(&mut self, report: &Report<'_>) -> Result<(), Error> {
        self.follower.observe(Seen::some(report.decision.components(), report.losses));
        Ok(())
    }

    fn guarantee(&self, _: u64) -> Guarantee {
        NO_GUARANTEE
    }
}

impl<P> Save for Greedy<P> {
    fn state(&self) -> Result<State, Error> {
        self.follower.state()
    }

    fn load(&mut self, state: &State) -> Result<(), Error> {
        self.follower.load(state)
    }
}
