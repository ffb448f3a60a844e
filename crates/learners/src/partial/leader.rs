use std::borrow::Cow;

use polytopes::Polytope;
use rand::Rng;

use super::{Guesser, Intake, Memory};
use crate::{
    Archive, Decision, Error, Guarantee, Learner, Options, Refused, Save, SemiBandit, Step,
};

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
#[derive(Clone, Debug)]
pub struct SemiBanditLeader<P> {
    intake: Intake,
    guesser: Guesser<P>,
}

impl<P: Polytope> SemiBanditLeader<P> {
    /// A leader that has seen nothing. It needs the losses' range, and has no step.
    pub fn new(polytope: P, options: Options) -> Result<Self, Error> {
        if options.step != Step::default() {
            return Err(Error::Unsupported("the leader has no step"));
        }
        Ok(Self {
            intake: Intake::new("semi-bandit leader", &polytope, &options, &[])?,
            guesser: Guesser::new(polytope, Memory::Average(0.0))?,
        })
    }
}

impl<P: Polytope> Learner for SemiBanditLeader<P> {
    fn decide(&mut self, rng: &mut dyn Rng) -> Result<Decision, Error> {
        Ok(self.intake.stamp(self.guesser.choice.decide(rng)?))
    }

    fn marginals(&self) -> Option<Cow<'_, [f64]>> {
        self.guesser.choice.marginals()
    }

    fn guarantee(&self) -> Guarantee {
        self.guesser.choice.guarantee()
    }
}

impl<P: Polytope> SemiBandit for SemiBanditLeader<P> {
    fn observe(&mut self, decision: Decision, losses: &[f64]) -> Result<(), Refused> {
        decision.settle(|decision| {
            self.intake.read(decision, 0, losses)?;
            self.guesser.stage(decision.components(), &self.intake.losses)?;
            self.guesser.commit();
            self.intake.record(decision);
            Ok(())
        })
    }

    fn fail(&mut self, decision: Decision) -> Result<(), Refused> {
        let worst = self.intake.worst(&decision);
        self.observe(decision, &worst)
    }
}

impl<P: Polytope> Save for SemiBanditLeader<P> {
    fn exchange(&mut self, archive: &mut Archive) -> Result<(), Error> {
        self.intake.exchange(archive)?;
        self.guesser.exchange(archive)
    }
}
