//! Lazy mirror descent on estimated losses, which are sparse and never negative.

use std::borrow::Cow;

use bounds::{Tradeoff, bandit};
use bregman::{Family, Separable};
use decompose::Decompose;
use polytopes::{Polytope, Project};
use rand::Rng;
use serde::{Deserialize, Serialize};

use super::arms::Arms;
use super::{FeedbackLog, Move};
use crate::descent::{CarriedPrior, Geometry, Handover, Iterate, Position, start};
use crate::error::check_finite;
use crate::save::{ensure, ensure_non_negative};
use crate::tuner::{Ledger, Rule, Tuner};
use crate::{Bound, Comparator, Decision, Error, Form, Guarantee, Kind, Options, Save, State};

#[derive(Clone, Debug)]
pub(crate) struct EstimateDescent<R, P> {
    iterate: Box<Iterate<R, P>>,
    /// Entropy on one component at a time needs no pass over all of them. Then these have the weights, and
    /// the iterate stays at the start.
    arms: Option<Arms>,
    tuner: Tuner,
    tradeoff: Tradeoff,
    /// That of this stretch.
    geometry: Geometry,
    /// None until the components change.
    carried: Option<CarriedPrior>,
    theorem: &'static str,
    scale: f64,
}

impl<R: Separable, P: Project<R> + Polytope> EstimateDescent<R, P> {
    /// Starts a stretch in which these components are `closed`. After an error, nothing has changed.
    pub(crate) fn restart(&mut self, closed: &[usize]) -> Result<(), Error> {
        self.start_from(self.with_handover(|handover| handover.next_prior())?, closed)?;
        self.tuner.start_stretch();
        Ok(())
    }

    /// Goes on from an `earlier` learner on another structure.
    pub(crate) fn take_over(&mut self, earlier: &Self, to: &Move<'_>) -> Result<(), Error> {
        let prior =
            earlier.with_handover(|handover| handover.remapped_prior(to.old, to.log.domain))?;
        self.tuner.take_over(&earlier.tuner)?;
        self.start_from(prior, to.closed)
    }

    fn with_handover(
        &self,
        make_prior: impl FnOnce(Handover<'_>) -> Vec<f64>,
    ) -> Result<Vec<f64>, Error> {
        if self.carried.is_none() && self.geometry.comparator == Comparator::WithinPrior {
            return Err(Error::Unsupported(
                "components cannot be closed or remapped with a prior of 0",
            ));
        }
        let of_arms = self.arms.as_ref().map(Arms::probabilities);
        Ok(make_prior(Handover {
            prior: self.carried.as_ref(),
            weights: of_arms.as_ref().unwrap_or(&self.iterate.now.w),
            part: self.tuner.stretch_part(),
            family: self.geometry.family,
            domain: self.geometry.domain,
        }))
    }

    fn start_from(&mut self, prior: Vec<f64>, closed: &[usize]) -> Result<(), Error> {
        let (carried, geometry) =
            CarriedPrior::start(prior, closed, &mut self.iterate, self.geometry.domain)?;
        if let Some(arms) = &mut self.arms {
            *arms = Arms::new(self.iterate.now.dual.clone(), self.tuner.next_step());
        }
        self.carried = Some(carried);
        self.geometry = geometry;
        Ok(())
    }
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
        let arms =
            geometry.is_hedge().then(|| Arms::new(iterate.now.dual.clone(), tuner.next_step()));
        let iterate = Box::new(iterate);
        Ok(Self { iterate, arms, tuner, tradeoff, geometry, carried: None, theorem, scale })
    }

    pub(crate) fn polytope(&self) -> &P {
        &self.iterate.set
    }

    #[inline]
    pub(crate) fn has_restarted(&self) -> bool {
        self.carried.is_some()
    }

    pub(crate) fn regularizer(&self) -> &R {
        &self.iterate.regularizer
    }

    /// A component's weight. On a graph with cycles that is its flow, which may exceed its probability.
    #[inline]
    pub(crate) fn weight(&self, component: usize) -> f64 {
        match &self.arms {
            Some(arms) => arms.probability(component),
            None => self.iterate.now.w[component],
        }
    }

    /// Takes a step on an `estimate`. After an error, nothing has changed.
    #[inline]
    pub(crate) fn learn(&mut self, estimate: &[(usize, f64)]) -> Result<(), Error> {
        let step = self.tuner.open(self.geometry.domain.d, self.scale, 0.0)?;
        let step = self.tuner.close(step * self.scale * self.scale * self.tradeoff.stability())?;
        for (_, loss) in estimate {
            // Leaves room for 1e30 more such estimates in the totals.
            check_finite(1e30 * loss.max(step * loss))?;
        }
        match (&mut self.arms, estimate) {
            (Some(arms), &[(arm, loss)]) => arms.add(arm, loss, step),
            (Some(_), _) => return Err(Error::ForeignDecision),
            (None, _) => {
                self.iterate.stage_sparse(estimate, step)?;
                self.iterate.commit();
            }
        }
        self.tuner.commit();
        Ok(())
    }

    /// Draws a decision. On a graph with cycles, estimates must be divided by the flow.
    #[inline]
    pub(crate) fn draw(&self, rng: &mut dyn Rng) -> Result<Decision, Error> {
        if let Some(arms) = &self.arms {
            let arm = arms.draw(rng)?;
            return Ok(Decision::of_arm(arm, arms.probability(arm)));
        }
        let mut decision = self.iterate.decide(rng)?;
        if !self.iterate.set.is_hull() {
            let flow = |&i: &usize| self.iterate.now.w[i];
            decision.divisors = Some(decision.components().iter().map(flow).collect());
        }
        Ok(decision)
    }

    pub(crate) fn marginals(&self) -> Option<Cow<'_, [f64]>> {
        match &self.arms {
            Some(arms) => Some(arms.probabilities().into()),
            None => self.iterate.marginals().map(Cow::Borrowed),
        }
    }

    pub(crate) fn guarantee(&self) -> Guarantee {
        let regret = self.tuner.regret(self.geometry.radius.unwrap_or(f64::MAX));
        Guarantee::proved(regret, Kind::InExpectation, self.theorem)
            .map(|bound| Bound { comparator: self.geometry.comparator, ..bound })
    }
}

#[derive(Serialize, Deserialize)]
struct Learned {
    tuner: Ledger,
    totals: Vec<f64>,
    /// On arms, the log weight that counts as 0.
    base: Option<f64>,
    /// That of this stretch, if the components have changed.
    prior: Option<Vec<f64>>,
}

impl<R: Separable, P: Polytope + Project<R>> Save for EstimateDescent<R, P> {
    fn state(&self) -> Result<State, Error> {
        State::of(&Learned {
            tuner: self.tuner.ledger(),
            totals: self.arms.as_ref().map_or(&self.iterate.totals, |arms| &arms.totals).clone(),
            base: self.arms.as_ref().map(|arms| arms.base),
            prior: self.carried.as_ref().map(|carried| carried.weights().to_vec()),
        })
    }

    /// It must have been restarted with the components that are closed.
    fn load(&mut self, state: &State) -> Result<(), Error> {
        let Learned { tuner, totals, base, prior } = state.read()?;
        ensure("the prior", prior.is_some() == self.carried.is_some())?;
        self.tuner.load(tuner)?;
        if let Some(prior) = prior {
            self.start_from(prior, &self.iterate.closed.clone())?;
        }
        let step = self.tuner.next_step();
        ensure_non_negative("the totals", &totals, self.geometry.domain.d)?;
        ensure("the totals", (totals.iter().sum::<f64>() * step).is_finite())?;
        match &mut self.arms {
            None => self.iterate.load(Position::Totals(totals), step),
            Some(arms) => {
                arms.totals = totals;
                ensure("the base", base.is_some() && arms.rebuild(step, base))
            }
        }
    }
}
