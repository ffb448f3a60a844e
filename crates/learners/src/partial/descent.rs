use std::borrow::Cow;

use bounds::bandit;
use bregman::{Entropy, Separable, Tsallis};
use decompose::Decompose;
use polytopes::{Project, Size};
use rand::Rng;

use super::estimator::{Estimator, ImportanceWeights};
use super::{Core, Intake};
use crate::options::Extra;
use crate::{
    Archive, Decision, Error, Guarantee, Kind, Learner, Options, Refused, Save, SemiBandit, Step,
};

/// Online stochastic mirror descent: the lazy form, run on importance-weighted estimates.
///
/// [`exp3`], [`exp3_ix`] and [`tsallis`] build one. All need the losses' range, which must start at 0
/// or above unless all concepts have one size. Feedback may come in any order and always uses the
/// probabilities of the draw, but the theorems assume no delay, and the guarantee says so if any came.
#[derive(Clone, Debug)]
pub struct SemiBanditDescent<R, P> {
    core: Core<R, P>,
    intake: Intake,
    estimator: ImportanceWeights,
    estimate: Vec<(usize, f64)>,
    /// For Exp3-IX, the horizon and the chance of failure.
    confidence: Option<(u64, f64)>,
}

/// Component Hedge on estimates; on arms, Exp3. Its expected regret is at most 2√(BdT) with no
/// horizon, or 2.42√(BdT) on arms, where the step changes only when t doubles.
///
/// A round costs one projection, or O(log d) on arms. It works on a graph with cycles.
///
/// Sources: Lattimore and Szepesvári, *Bandit Algorithms*, Theorem 11.2, for arms; Audibert, Bubeck
/// and Lugosi, *Regret in Online Combinatorial Optimization* (2014).
///
/// ```
/// use learners::prelude::*;
///
/// let mut learner = exp3(Simplex::new(3)?, Options::default().range(0.0..=100.0))?;
/// let (mut rng, latency) = (Xoshiro256PlusPlus::seed_from_u64(1), [80.0, 10.0, 60.0]);
/// for _ in 0..2000 {
///     let decision = learner.decide(&mut rng)?;
///     let seen = latency[decision.components()[0]];
///     learner.observe(decision, &[seen])?;
/// }
/// assert!(learner.marginals().unwrap()[1] > 0.99);
/// # Ok::<(), learners::Error>(())
/// ```
pub fn exp3<P: Decompose + Project<Entropy>>(
    polytope: P,
    options: Options,
) -> Result<SemiBanditDescent<Entropy, P>, Error> {
    let intake = Intake::new("exp3", &polytope, &options, &[Extra::Prior])?;
    SemiBanditDescent::new(Entropy, polytope, intake, &options)
}

/// Mirror descent with the ½-Tsallis regularizer on estimates; on arms, Tsallis-INF. Its expected
/// regret has the optimal rate, at most 4√(mdT) with no horizon.
///
/// A round costs one projection. A graph with cycles needs [`exp3`] instead.
///
/// Sources: Audibert, Bubeck and Lugosi, *Regret in Online Combinatorial Optimization* (2014); on
/// arms, Zimmert and Seldin, *Tsallis-INF* (2021).
///
/// ```
/// use learners::prelude::*;
///
/// let mut learner = tsallis(MSet::exactly(3, 2)?, Options::default().range(0.0..=1.0))?;
/// let decision = learner.decide(&mut Xoshiro256PlusPlus::seed_from_u64(1))?;
/// let first = decision.components()[0];
/// learner.observe(decision, &[1.0, 0.0])?;
/// assert!(learner.marginals().unwrap()[first] < 0.6);
/// # Ok::<(), learners::Error>(())
/// ```
pub fn tsallis<P: Decompose + Project<Tsallis>>(
    polytope: P,
    options: Options,
) -> Result<SemiBanditDescent<Tsallis, P>, Error> {
    let intake = Intake::new("tsallis", &polytope, &options, &[Extra::Prior])?;
    SemiBanditDescent::new(Tsallis, polytope, intake, &options)
}

/// Exp3-IX on arms, whose *realized* regret is within its bound with probability 1 − `delta`. It needs
/// [`Step::Horizon`], and has no guarantee past it.
///
/// It divides a loss by its probability plus half the step. [`bandit::exp3_ix`] has the bound. A
/// round takes O(log d) time.
///
/// Sources: Neu, *Explore No More* (2015); Lattimore and Szepesvári, *Bandit Algorithms*, Theorem 12.1.
///
/// ```
/// use learners::prelude::*;
///
/// let options = Options::default().range(0.0..=1.0).step(Step::Horizon(10_000));
/// let learner = exp3_ix(Simplex::new(8)?, 0.01, options)?;
/// assert!(learner.guarantee().to_string().contains("with probability 0.99"));
/// # Ok::<(), learners::Error>(())
/// ```
pub fn exp3_ix<P: Decompose + Project<Entropy>>(
    arms: P,
    delta: f64,
    options: Options,
) -> Result<SemiBanditDescent<Entropy, P>, Error> {
    let (Step::Horizon(rounds), Size::Exactly(1)) = (options.step, arms.size()) else {
        return Err(Error::Unsupported(
            "exp3-ix needs a horizon, and concepts of one component; exp3 needs neither",
        ));
    };
    let intake = Intake::new("exp3-ix", &arms, &options, &[])?;
    let step = bandit::exp3_ix(intake.d, rounds, delta)?.step;
    let options = options.step(Step::Fixed(step / intake.scale));
    let learner = SemiBanditDescent::new(Entropy, arms, intake, &options)?;
    Ok(SemiBanditDescent {
        estimator: ImportanceWeights::implicit(step / 2.0)?,
        confidence: Some((rounds, delta)),
        ..learner
    })
}

impl<R: Separable, P: Decompose + Project<R>> SemiBanditDescent<R, P> {
    fn new(regularizer: R, polytope: P, intake: Intake, options: &Options) -> Result<Self, Error> {
        let core = Core::new(regularizer, polytope, options, intake.scale, 1.0)?;
        Ok(Self {
            core,
            intake,
            estimator: ImportanceWeights::default(),
            estimate: Vec::new(),
            confidence: None,
        })
    }
}

impl<R: Separable, P: Decompose + Project<R>> Learner for SemiBanditDescent<R, P> {
    #[inline]
    fn decide(&mut self, rng: &mut dyn Rng) -> Result<Decision, Error> {
        let mut decision = self.intake.stamp(self.core.decide(rng)?);
        decision.divisors =
            self.core.flow().map(|flow| decision.components().iter().map(|&i| flow[i]).collect());
        Ok(decision)
    }

    fn marginals(&self) -> Option<Cow<'_, [f64]>> {
        self.core.marginals()
    }

    fn guarantee(&self) -> Guarantee {
        let Some((rounds, delta)) = self.confidence else {
            return self.intake.qualify(self.core.guarantee());
        };
        match bandit::exp3_ix(self.intake.d, rounds, delta) {
            Ok(tuning) if self.intake.rounds <= rounds => {
                let kind = Kind::WithProbability(1.0 - delta);
                self.intake.qualify(Guarantee::proved(
                    tuning.regret * self.intake.scale,
                    kind,
                    "Exp3-IX",
                ))
            }
            _ => Guarantee::Unproved("the run is past its horizon"),
        }
    }
}

impl<R: Separable, P: Decompose + Project<R>> SemiBandit for SemiBanditDescent<R, P> {
    #[inline]
    fn observe(&mut self, decision: Decision, losses: &[f64]) -> Result<(), Refused> {
        decision.settle(|decision| {
            self.intake.read(decision, 0, losses)?;
            self.estimate.clear();
            self.estimator.estimate(decision, &self.intake.losses, &mut self.estimate)?;
            self.core.stage(&self.estimate)?;
            self.core.commit();
            self.intake.record(decision);
            Ok(())
        })
    }

    fn fail(&mut self, decision: Decision) -> Result<(), Refused> {
        let worst = self.intake.worst(&decision);
        self.observe(decision, &worst)
    }
}

impl<R: Separable, P: Project<R>> Save for SemiBanditDescent<R, P> {
    fn exchange(&mut self, archive: &mut Archive) -> Result<(), Error> {
        self.intake.exchange(archive)?;
        self.core.exchange(archive)
    }
}
