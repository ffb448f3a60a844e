use std::borrow::Cow;

use polytopes::Polytope;
use rand::Rng;

use super::estimator::Estimator;
use super::{FeedbackLog, Observer, Report, Strategy};
use crate::options::Extra;
use crate::{Decision, Error, FullInformation, Guarantee, Objective, Options, Save, State};

/// Any full-information learner, made to learn from semi-bandit feedback by any [`Estimator`].
///
/// No theorem covers every such pair, so it has only the [bound from what was
/// seen](crate::SemiBandit::seen_guarantee). The estimator is given losses that start from 0, and is
/// not saved. A round costs one of the learner's.
///
/// ```
/// use learners::{Estimated, estimators::ImportanceWeights, prelude::*};
///
/// let arms = Simplex::new(3)?;
/// let inner = hedge(3, Options::default().step(Step::Fixed(0.05)))?;
/// let options = Options::default().range(0.0..=1.0);
/// let mut learner = Estimated::new(arms, inner, ImportanceWeights::implicit(0.02)?, options)?;
/// let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
/// for _ in 0..1000 {
///     let decision = learner.decide(&mut rng)?;
///     let loss = [0.8, 0.1, 0.6][decision.components()[0]];
///     learner.observe(decision, &[loss])?;
/// }
/// assert!(learner.marginals().unwrap()[1] > 0.9);
/// # Ok::<(), learners::Error>(())
/// ```
pub type Estimated<P, L, E> = Observer<ByEstimator<P, L, E>>;

#[derive(Clone, Debug)]
pub struct ByEstimator<P, L, E> {
    polytope: P,
    learner: L,
    estimator: E,
}

impl<P: Polytope, L: FullInformation + Save, E: Estimator<Seen = [f64]>> Estimated<P, L, E> {
    /// Feeds the estimates to `learner`, which must be on this `polytope` and declare no range. The
    /// `options` give the range of the real losses.
    pub fn new(polytope: P, learner: L, estimator: E, options: Options) -> Result<Self, Error> {
        options.allow_only(&[Extra::Clamp, Extra::Confidence])?;
        if learner.domain().is_some_and(|domain| domain.objective == Objective::Rewards) {
            return Err(Error::Unsupported("estimates are losses: declare rewards in the options"));
        }
        let log = FeedbackLog::new("estimated", &polytope, &options)?;
        Self::with(ByEstimator { polytope, learner, estimator }, log, &options)
    }
}

impl<P, L, E> Strategy for ByEstimator<P, L, E>
where
    P: Polytope,
    L: FullInformation + Save,
    E: Estimator<Seen = [f64]>,
{
    fn polytope(&self) -> &dyn Polytope {
        &self.polytope
    }

    fn draw(&mut self, rng: &mut dyn Rng) -> Result<Decision, Error> {
        Decision::taken_over(&mut self.learner, rng)
    }

    fn marginals(&self) -> Option<Cow<'_, [f64]>> {
        self.learner.marginals()
    }

    fn learn(&mut self, report: &Report<'_>) -> Result<(), Error> {
        let mut estimate = Vec::new();
        self.estimator.estimate(report.decision, report.losses, &mut estimate)?;
        let d = self.polytope.dimension();
        let mut losses = vec![0.0; d];
        for (component, loss) in estimate {
            let too_far = bregman::Error::Length { expected: d, found: component + 1 };
            *losses.get_mut(component).ok_or(too_far)? += loss;
        }
        self.learner.update(&losses)
    }

    fn guarantee(&self, _: u64) -> Guarantee {
        Guarantee::Unproved("no theorem covers every learner with every estimator")
    }
}

impl<P, L: Save, E> Save for ByEstimator<P, L, E> {
    fn state(&self) -> Result<State, Error> {
        self.learner.state()
    }

    fn load(&mut self, state: &State) -> Result<(), Error> {
        self.learner.load(state)
    }
}
