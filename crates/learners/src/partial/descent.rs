use std::borrow::Cow;

use bounds::bandit;
use bregman::{Entropy, Separable, Tsallis};
use decompose::Decompose;
use polytopes::{Polytope, Project, Size};
use rand::Rng;
use serde::{Deserialize, Serialize};

use super::estimator::{Estimator, ImportanceWeights};
use super::{DelayCost, EstimateDescent, FeedbackLog, Movable, Move, Observer, Report, Strategy};
use crate::options::Extra;
use crate::save::ensure;
use crate::{Decision, Error, Guarantee, Kind, Options, Save, State, Step};

/// Online stochastic mirror descent: the lazy form, run on importance-weighted estimates.
///
/// [`exp3`], [`exp3_ix`] and [`tsallis`] build one. A late loss is divided by the greater of its
/// component's weights at the draw and now. Exp3 and Tsallis add what that leaves out to their bound,
/// which then holds if the delays do not depend on the draws.
pub type SemiBanditDescent<R, P> = Observer<Descent<R, P>>;

#[derive(Clone, Debug)]
pub struct Descent<R, P> {
    descent: EstimateDescent<R, P>,
    estimator: ImportanceWeights,
    estimate: Vec<(usize, f64)>,
    /// What late decisions lost on components whose weight had fallen since. None if some were learned
    /// from in format 1, which did not keep this.
    drift: Option<f64>,
    /// For Exp3-IX, the bound that replaces the usual one.
    planned: Option<PlannedBound>,
}

#[derive(Clone, Copy, Debug)]
struct PlannedBound {
    horizon: u64,
    regret: f64,
    chance: f64,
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
    SemiBanditDescent::named("exp3", Entropy, polytope, &options)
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
    SemiBanditDescent::named("tsallis", Tsallis, polytope, &options)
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
    let (Step::Horizon(horizon), Size::Exactly(1)) = (options.step, arms.size()) else {
        return Err(Error::StepRule(
            "exp3-ix needs a horizon, and concepts of one component; exp3 needs neither",
        ));
    };
    options.allow_only(&[Extra::Step, Extra::Clamp, Extra::Confidence])?;
    let log = FeedbackLog::new("exp3-ix", &arms, &options)?;
    let tuning = bandit::exp3_ix(log.domain.d, horizon, delta)?;
    let options = options.step(Step::Fixed(tuning.step / log.scale));
    let strategy = Descent {
        estimator: ImportanceWeights::implicit(tuning.step / 2.0)?,
        planned: Some(PlannedBound {
            horizon,
            regret: tuning.regret * log.scale,
            chance: 1.0 - delta,
        }),
        ..Descent::new(Entropy, arms, &options, &log)?
    };
    Observer::with(strategy, log, &options)
}

impl<R: Separable, P: Decompose + Project<R>> SemiBanditDescent<R, P> {
    fn named(
        name: &'static str,
        regularizer: R,
        polytope: P,
        options: &Options,
    ) -> Result<Self, Error> {
        options.allow_only(&[Extra::Step, Extra::Prior, Extra::Clamp, Extra::Confidence])?;
        let log = FeedbackLog::new(name, &polytope, options)?;
        Self::with(Descent::new(regularizer, polytope, options, &log)?, log, options)
    }
}

impl<R: Separable, P: Decompose + Project<R>> Descent<R, P> {
    fn new(
        regularizer: R,
        polytope: P,
        options: &Options,
        log: &FeedbackLog,
    ) -> Result<Self, Error> {
        Ok(Self {
            descent: EstimateDescent::new(regularizer, polytope, options, log)?,
            estimator: ImportanceWeights::default(),
            estimate: Vec::new(),
            drift: Some(0.0),
            planned: None,
        })
    }

    /// Shrinks the estimates of a late `report` where a weight has risen since the draw, and returns
    /// the drift where one has fallen.
    #[inline(never)]
    fn allow_for_delay(&mut self, report: &Report<'_>) -> Result<f64, Error> {
        let weights_then = report.decision.divisors()?;
        let mut drift = 0.0;
        for (k, (component, estimate)) in self.estimate.iter_mut().enumerate() {
            let growth = self.descent.weight(*component) / weights_then[k];
            if growth > 1.0 {
                *estimate /= growth;
            } else {
                drift += report.losses[k] * (1.0 - growth);
            }
        }
        Ok(drift)
    }
}

impl<R: Separable, P: Decompose + Project<R>> Strategy for Descent<R, P> {
    fn polytope(&self) -> &dyn Polytope {
        self.descent.polytope()
    }

    #[inline]
    fn draw(&mut self, rng: &mut dyn Rng) -> Result<Decision, Error> {
        self.descent.draw(rng)
    }

    fn marginals(&self) -> Option<Cow<'_, [f64]>> {
        self.descent.marginals()
    }

    #[inline]
    fn learn(&mut self, report: &Report<'_>) -> Result<(), Error> {
        self.estimate.clear();
        self.estimator.estimate(report.decision, report.losses, &mut self.estimate)?;
        // Feedback from an earlier stretch moves the weights too, and the log does not count that.
        let may_be_late = report.is_late || self.descent.has_restarted();
        let drift = if may_be_late { self.allow_for_delay(report)? } else { 0.0 };
        self.descent.learn(&self.estimate)?;
        self.drift = self.drift.map(|sum| sum + drift);
        Ok(())
    }

    fn restart(&mut self, closed: &[usize]) -> Result<(), Error> {
        self.planned.is_none().ok_or(Error::FixedComponents)?;
        self.descent.restart(closed)?;
        self.drift = Some(0.0);
        Ok(())
    }

    /// It is no round of this stretch, so the bound gives back all that it can add to a comparator.
    fn learn_crossed(&mut self, report: &Report<'_>) -> Result<(), Error> {
        self.estimate.clear();
        self.estimator.estimate(report.decision, report.losses, &mut self.estimate)?;
        self.allow_for_delay(report)?;
        self.estimate.retain(|&(component, _)| self.descent.weight(component) > 0.0);
        // Its structure may have had larger concepts than the arms of this one.
        self.estimate.truncate(self.descent.polytope().size().most());
        if !self.estimate.is_empty() {
            self.descent.learn(&self.estimate)?;
        }
        let added: f64 = self.estimate.iter().map(|(_, loss)| loss).sum();
        self.drift = self.drift.map(|sum| sum + added);
        Ok(())
    }

    fn guarantee(&self, rounds: u64) -> Guarantee {
        match self.planned {
            None => self.descent.guarantee(),
            Some(PlannedBound { horizon, regret, chance }) if rounds <= horizon => {
                Guarantee::proved(regret, Kind::WithProbability(chance), "Exp3-IX")
            }
            Some(_) => Guarantee::Unproved("the run is past its horizon"),
        }
    }

    fn delay_cost(&self) -> DelayCost {
        self.drift.filter(|_| self.planned.is_none()).map_or(DelayCost::Unknown, DelayCost::Added)
    }
}

impl<R: Separable + Clone, P: Decompose + Project<R>> Movable<P> for Descent<R, P> {
    fn moved(&self, polytope: P, to: &Move<'_>) -> Result<Self, Error> {
        self.planned.is_none().ok_or(Error::FixedComponents)?;
        to.log.domain.declared_above_zero()?;
        let regularizer = self.descent.regularizer().clone();
        let mut next = Self::new(regularizer, polytope, &to.log.identity.options(), to.log)?;
        next.descent.take_over(&self.descent, to)?;
        Ok(next)
    }
}

#[derive(Serialize, Deserialize)]
struct Learned {
    descent: State,
    drift: Option<f64>,
}

impl<R: Separable, P: Polytope + Project<R>> Save for Descent<R, P> {
    fn state(&self) -> Result<State, Error> {
        State::of(&Learned { descent: self.descent.state()?, drift: self.drift })
    }

    fn load(&mut self, state: &State) -> Result<(), Error> {
        let Learned { descent, drift } = state.read()?;
        ensure("the drift", drift.is_none_or(|drift| drift >= 0.0))?;
        self.drift = drift;
        self.descent.load(&descent)
    }
}
