//! Lazy mirror descent on estimated losses, which are sparse and never negative.

use std::borrow::Cow;

use bounds::{Tradeoff, bandit};
use bregman::{Family, Separable};
use decompose::Decompose;
use polytopes::Project;
use rand::Rng;
use serde::{Deserialize, Serialize};

use super::FeedbackLog;
use super::arms::Arms;
use crate::descent::{Iterate, Position, start};
use crate::error::check_finite;
use crate::save::{ensure, ensure_non_negative};
use crate::tuner::{Ledger, Rule, Tuner};
use crate::{Bound, Comparator, Decision, Error, Form, Guarantee, Kind, Options, Save, State};

#[derive(Clone, Debug)]
pub(crate) struct EstimateDescent<R, P> {
    engine: Engine<R, P>,
    tuner: Tuner,
    tradeoff: Tradeoff,
    comparator: Comparator,
    theorem: &'static str,
    d: usize,
    scale: f64,
}

#[derive(Clone, Debug)]
enum Engine<R, P> {
    Dense(Box<Iterate<R, P>>),
    /// Entropy on one component at a time needs no pass over all of them.
    Arms {
        arms: Arms,
        polytope: P,
    },
}

impl<R: Separable, P: Project<R> + Decompose> EstimateDescent<R, P> {
    /// For the losses of this `log`.
    pub(crate) fn new(
        regularizer: R,
        polytope: P,
        options: &Options,
        log: &FeedbackLog,
    ) -> Result<Self, Error> {
        let FeedbackLog { domain, scale, .. } = *log;
        let d = domain.d;
        let prior = options.prior.as_deref();
        let (iterate, geometry) = start(regularizer, polytope, domain, Form::Lazy, prior)?;
        let radius = geometry.radius.ok_or(Error::Overflow)?;
        let (theorem, tradeoff) = match geometry.family {
            Family::Tsallis => ("Tsallis", bandit::tsallis(radius, d, domain.size.most())?),
            _ => ("Exp3", bandit::exp3(radius, d)?),
        };
        let tuner = Tuner::new(match Rule::scheduled(options.step, Ok((tradeoff, scale)))? {
            // Each change of step costs a pass over the arms.
            Rule::Anytime { .. } if geometry.is_hedge() => {
                Rule::Stages { tradeoff, scale, first: d as u64 }
            }
            rule => rule,
        })?;
        let engine = match geometry.is_hedge() {
            true => {
                let arms = Arms::new(iterate.now.dual, tuner.next_step());
                Engine::Arms { arms, polytope: iterate.set }
            }
            false => Engine::Dense(Box::new(iterate)),
        };
        Ok(Self { engine, tuner, tradeoff, comparator: geometry.comparator, theorem, d, scale })
    }

    pub(crate) fn polytope(&self) -> &P {
        match &self.engine {
            Engine::Dense(iterate) => &iterate.set,
            Engine::Arms { polytope, .. } => polytope,
        }
    }

    /// A component's weight. On a graph with cycles that is its flow, which may exceed its probability.
    #[inline]
    pub(crate) fn weight(&self, component: usize) -> f64 {
        match &self.engine {
            Engine::Dense(iterate) => iterate.now.w[component],
            Engine::Arms { arms, .. } => arms.probability(component),
        }
    }

    /// Takes a step on an `estimate`. After an error, nothing has changed.
    #[inline]
    pub(crate) fn learn(&mut self, estimate: &[(usize, f64)]) -> Result<(), Error> {
        let step = self.tuner.open(self.d, self.scale, 0.0)?;
        let step = self.tuner.close(step * self.scale * self.scale * self.tradeoff.stability())?;
        for (_, loss) in estimate {
            // Leaves room for 1e30 more such estimates in the totals.
            check_finite(1e30 * loss.max(step * loss))?;
        }
        match (&mut self.engine, estimate) {
            (Engine::Arms { arms, .. }, &[(arm, loss)]) => arms.add(arm, loss, step),
            (Engine::Arms { .. }, _) => return Err(Error::ForeignDecision),
            (Engine::Dense(iterate), _) => {
                iterate.stage_sparse(estimate, step)?;
                iterate.commit();
            }
        }
        self.tuner.commit();
        Ok(())
    }

    /// Draws a decision. On a graph with cycles, estimates must be divided by the flow.
    #[inline]
    pub(crate) fn draw(&self, rng: &mut dyn Rng) -> Result<Decision, Error> {
        match &self.engine {
            Engine::Arms { arms, .. } => {
                let arm = arms.draw(rng)?;
                Ok(Decision::of_arm(arm, arms.probability(arm)))
            }
            Engine::Dense(iterate) => {
                let mut decision = iterate.decide(rng)?;
                if !iterate.set.is_hull() {
                    let flow = |&i: &usize| iterate.now.w[i];
                    decision.divisors = Some(decision.components().iter().map(flow).collect());
                }
                Ok(decision)
            }
        }
    }

    pub(crate) fn marginals(&self) -> Option<Cow<'_, [f64]>> {
        match &self.engine {
            Engine::Arms { arms, .. } => Some(arms.probabilities().into()),
            Engine::Dense(iterate) => iterate.marginals().map(Cow::Borrowed),
        }
    }

    pub(crate) fn guarantee(&self) -> Guarantee {
        let regret = self.tuner.regret(self.tradeoff.radius());
        Guarantee::proved(regret, Kind::InExpectation, self.theorem)
            .map(|bound| Bound { comparator: self.comparator, ..bound })
    }
}

#[derive(Serialize, Deserialize)]
struct Learned {
    tuner: Ledger,
    totals: Vec<f64>,
    /// On arms, the log weight that counts as 0.
    base: Option<f64>,
}

impl<R: Separable, P: Project<R>> Save for EstimateDescent<R, P> {
    fn state(&self) -> Result<State, Error> {
        let (totals, base) = match &self.engine {
            Engine::Dense(iterate) => (iterate.totals.clone(), None),
            Engine::Arms { arms, .. } => (arms.totals.clone(), Some(arms.base)),
        };
        State::of(&Learned { tuner: self.tuner.ledger(), totals, base })
    }

    fn load(&mut self, state: &State) -> Result<(), Error> {
        let Learned { tuner, totals, base } = state.read()?;
        self.tuner.load(tuner)?;
        let step = self.tuner.next_step();
        ensure_non_negative("the totals", &totals, self.d)?;
        ensure("the totals", (totals.iter().sum::<f64>() * step).is_finite())?;
        match &mut self.engine {
            Engine::Dense(iterate) => iterate.load(Position::Totals(totals), step),
            Engine::Arms { arms, .. } => {
                arms.totals = totals;
                ensure("the base", base.is_some() && arms.rebuild(step, base))
            }
        }
    }
}
