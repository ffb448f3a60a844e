use std::borrow::Cow;

use polytopes::{Face, Polytope};
use rand::Rng;

use super::{FeedbackLog, Movable, Move, Observer, Report, Strategy};
use crate::forecast::{Follower, LowerConfidence, SeenMeans};
use crate::leader::NO_GUARANTEE;
use crate::options::Extra;
use crate::{Decision, Error, Guarantee, Options, Save, State};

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
    closed: Vec<usize>,
    follower: Follower,
    no_guarantee: Guarantee,
}

impl<P: Polytope> SemiBanditLeader<P> {
    /// A leader that has seen nothing. It needs the losses' range, and has no step.
    pub fn new(polytope: P, options: Options) -> Result<Self, Error> {
        options.allow_only(&[Extra::Clamp, Extra::Confidence])?;
        let log = FeedbackLog::new("semi-bandit leader", &polytope, &options)?;
        let follower = Follower::new(SeenMeans::new(log.domain.d));
        follower.concept(&polytope)?;
        Self::with(
            Greedy { polytope, closed: Vec::new(), follower, no_guarantee: NO_GUARANTEE },
            log,
            &options,
        )
    }
}

/// CombUCB1: the leader on lower confidence limits. After t rounds, a component that was seen n times is
/// guessed to have its mean loss less √(1.5 ln t / n) widths of the range. On a graph with cycles a guess
/// below 0 counts as 0.
///
/// It is a baseline for losses that are drawn independently from distributions that never change, and has
/// no guarantee on others. It needs the losses' range, and a round costs one call of the oracle.
///
/// Source: Kveton, Wen, Ashkan and Szepesvári, *Tight Regret Bounds for Stochastic Combinatorial
/// Semi-Bandits* (2015).
///
/// ```
/// use learners::{comb_ucb, prelude::*};
///
/// let mut learner = comb_ucb(Simplex::new(2)?, Options::default().range(0.0..=1.0))?;
/// let decision = learner.decide(&mut Xoshiro256PlusPlus::seed_from_u64(1))?;
/// learner.observe(decision, &[0.0])?;
/// assert_eq!(*learner.marginals().unwrap(), [0.0, 1.0]); // it has not seen that one yet
/// # Ok::<(), learners::Error>(())
/// ```
pub fn comb_ucb<P: Polytope>(polytope: P, options: Options) -> Result<SemiBanditLeader<P>, Error> {
    options.allow_only(&[Extra::Clamp, Extra::Confidence])?;
    let log = FeedbackLog::new("comb-ucb", &polytope, &options)?;
    let follower = Follower::new(LowerConfidence::new(log.domain.d, log.range.width()));
    let no_guarantee =
        Guarantee::Unproved("CombUCB1 has a bound only for losses of one fixed distribution");
    Observer::with(Greedy { polytope, closed: Vec::new(), follower, no_guarantee }, log, &options)
}

impl<P: Polytope> Greedy<P> {
    fn concept(&self) -> Result<&[usize], Error> {
        self.follower.concept(&Face { polytope: &self.polytope, barred: &self.closed })
    }
}

impl<P: Polytope> Movable<P> for Greedy<P> {
    fn moved(&self, polytope: P, to: &Move<'_>) -> Result<Self, Error> {
        to.log.domain.declared_above_zero()?;
        let follower = self.follower.remap(&polytope, to.old)?;
        Ok(Self { polytope, closed: to.closed.to_vec(), follower, no_guarantee: self.no_guarantee })
    }
}

impl<P: Polytope> Strategy for Greedy<P> {
    fn polytope(&self) -> &dyn Polytope {
        &self.polytope
    }

    fn draw(&mut self, _: &mut dyn Rng) -> Result<Decision, Error> {
        Ok(Decision::certain(self.concept()?))
    }

    fn marginals(&self) -> Option<Cow<'_, [f64]>> {
        let mut marginals = vec![0.0; self.polytope.dimension()];
        for &i in self.concept().ok()? {
            marginals[i] = 1.0;
        }
        Some(marginals.into())
    }

    fn learn(&mut self, report: &Report<'_>) -> Result<(), Error> {
        self.follower.observe(report.known(0.0).seen());
        Ok(())
    }

    fn restart(&mut self, closed: &[usize]) -> Result<(), Error> {
        self.closed = closed.to_vec();
        self.follower.forget_concept();
        Ok(())
    }

    fn learn_crossed(&mut self, report: &Report<'_>) -> Result<(), Error> {
        self.learn(report)
    }

    fn guarantee(&self, _: u64) -> Guarantee {
        self.no_guarantee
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
