use std::borrow::Cow;

use bounds::{Tradeoff, rivals};
use bregman::vector;
use polytopes::{Polytope, Size, checked_argmin};
use rand::{Rng, RngExt, distr::Open01};
use serde::{Deserialize, Serialize};

use crate::backlog::{Backlog, PlainUpdate};
use crate::options::Extra;
use crate::save::{Identity, ensure, ensure_non_negative};
use crate::tuner::{Ledger, Rule, Tuner};
use crate::{Decision, Error, FullInformation, Guarantee, Kind, Learner, LossDomain, Options};
use crate::{Save, State, Step};

/// The noise of the perturbed leader, drawn afresh for each component and decision.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Noise {
    /// Subtracted. It has the better bound, but needs an oracle that takes negative costs.
    Exponential,
    /// Added, so it works on a graph with cycles.
    Uniform,
    /// For experts only, where it makes the leader Hedge.
    Gumbel,
}

impl Noise {
    /// The cheapest concept under `step` · `totals` and fresh noise.
    pub(crate) fn leader(
        self,
        polytope: &impl Polytope,
        totals: &[f64],
        step: f64,
        rng: &mut dyn Rng,
    ) -> Result<Vec<usize>, Error> {
        let mut cost: Vec<f64> = totals.iter().map(|_| rng.sample(Open01)).collect();
        if self != Self::Uniform {
            vector::ln(&mut cost);
        }
        if self == Self::Gumbel {
            for cost in &mut cost {
                *cost = -*cost;
            }
            vector::ln(&mut cost);
        }
        vector::add_scaled(&mut cost, step, totals);
        Ok(checked_argmin(polytope, &cost)?)
    }
}

/// Follow the perturbed leader: play the cheapest concept under step · total losses plus [`Noise`].
///
/// With a horizon, on losses in \[0, 1\], its regret is at most 2m√(mT(1 + ln(d/m))) under exponential
/// noise and 2m√(2dT) under uniform noise. That is in expectation, for losses that do not depend on
/// its draws. If concepts differ in size, losses must not be negative. It needs only the oracle, one
/// call a decision, but its bound is the weakest and it has no marginals.
///
/// Source: Kalai and Vempala, *Efficient Algorithms for Online Decision Problems* (2005), Theorem 1.1,
/// for uniform noise. docs/bounds.md has the other bounds.
///
/// ```
/// use learners::prelude::*;
///
/// let mut learner = PerturbedLeader::new(MSet::exactly(3, 2)?, Options::default())?;
/// for _ in 0..1000 {
///     learner.update(&[1.0, 9.0, 2.0])?;
/// }
/// assert_eq!(learner.decide(&mut Xoshiro256PlusPlus::seed_from_u64(1))?.components(), [0, 2]);
/// # Ok::<(), learners::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct PerturbedLeader<P> {
    polytope: P,
    noise: Noise,
    identity: Identity,
    domain: LossDomain,
    tradeoff: Tradeoff,
    tuner: Tuner,
    totals: Vec<f64>,
    backlog: Backlog,
}

impl<P: Polytope> PerturbedLeader<P> {
    /// With exponential noise, or uniform noise on a graph with cycles.
    pub fn new(polytope: P, options: Options) -> Result<Self, Error> {
        let noise = if polytope.is_hull() { Noise::Exponential } else { Noise::Uniform };
        Self::with_noise(polytope, noise, options)
    }

    /// With the noise given.
    pub fn with_noise(polytope: P, noise: Noise, options: Options) -> Result<Self, Error> {
        options.allow_only(&[Extra::Step])?;
        let domain = LossDomain::of(&polytope).with(&options)?;
        let LossDomain { d, size, has_cycles, .. } = domain;
        let (name, tradeoff) = match noise {
            _ if size.most() == 0 => ("perturbed-leader", Tradeoff::new(0.0, 0.0)?),
            Noise::Uniform => ("perturbed-leader, uniform", rivals::uniform_noise(d, size.most())?),
            _ if has_cycles => {
                return Err(Error::Cycles("a graph with cycles allows only uniform noise"));
            }
            Noise::Exponential => {
                ("perturbed-leader, exponential", rivals::exponential_noise(d, size.most())?)
            }
            Noise::Gumbel if size == Size::Exactly(1) => {
                ("perturbed-leader, Gumbel", Tradeoff::hedge(d)?)
            }
            Noise::Gumbel => return Err(Error::Unsupported("Gumbel noise is only for experts")),
        };
        let rule = match options.step {
            Step::SelfTuning => Rule::Gaps { radius: tradeoff.radius() },
            step => {
                let scale = domain.declared_above_zero().map(|range| domain.scale(range));
                Rule::scheduled(step, scale.map(|scale| (tradeoff, scale)))?
            }
        };
        Ok(Self {
            identity: Identity::new(name, polytope.fingerprint()?, &options),
            polytope,
            noise,
            domain,
            tradeoff,
            tuner: Tuner::new(rule)?,
            totals: vec![0.0; d],
            backlog: Backlog::default(),
        })
    }
}

impl<P: Polytope> Learner for PerturbedLeader<P> {
    fn decide(&mut self, rng: &mut dyn Rng) -> Result<Decision, Error> {
        let step = self.tuner.next_step();
        let concept = self.noise.leader(&self.polytope, &self.totals, step, rng)?;
        self.backlog.record_draws(1);
        Ok(Decision::without_probabilities(concept))
    }

    fn marginals(&self) -> Option<Cow<'_, [f64]>> {
        None
    }

    fn guarantee(&self) -> Guarantee {
        let regret = self.tuner.regret(self.tradeoff.radius());
        self.backlog.qualify(Guarantee::proved(regret, Kind::InExpectation, "perturbed leader"))
    }

    fn withdraw(&mut self, _: Decision) {
        self.backlog.withdraw();
    }

    fn domain(&self) -> Option<LossDomain> {
        Some(self.domain)
    }
}

impl<P: Polytope> PlainUpdate for PerturbedLeader<P> {
    fn loss_domain(&self) -> LossDomain {
        self.domain
    }

    fn backlog(&mut self) -> &mut Backlog {
        &mut self.backlog
    }

    fn position(&self) -> Option<Vec<f64>> {
        None
    }

    fn learn(&mut self, losses: &[f64]) -> Result<(), Error> {
        let summary = self.domain.check(losses)?;
        let shift = self.domain.shift(summary.into());
        if summary.low < shift {
            let expected = "at least 0, since the concepts differ in size";
            bregman::Error::check_each(losses, expected, |loss| loss >= 0.0)?;
        }
        let scale = self.domain.scale(summary.into());
        let step = self.tuner.open(self.domain.d, scale, 0.0)?;
        let gap = scale * (step * scale * self.tradeoff.stability()).min(self.domain.most());
        self.tuner.close(gap)?;
        self.tuner.commit();
        for (total, loss) in self.totals.iter_mut().zip(losses) {
            *total += loss - shift;
        }
        Ok(())
    }
}

impl<P: Polytope> FullInformation for PerturbedLeader<P> {
    fn update(&mut self, losses: &[f64]) -> Result<(), Error> {
        self.plain_update(losses)
    }
}

#[derive(Serialize, Deserialize)]
struct Learned {
    tuner: Ledger,
    totals: Vec<f64>,
    backlog: Backlog,
}

impl<P: Polytope> Save for PerturbedLeader<P> {
    fn state(&self) -> Result<State, Error> {
        let totals = self.totals.clone();
        self.identity.label(&Learned { tuner: self.tuner.ledger(), totals, backlog: self.backlog })
    }

    fn load(&mut self, state: &State) -> Result<(), Error> {
        let Learned { tuner, totals, backlog } = self.identity.open(state)?;
        self.tuner.load(tuner)?;
        ensure_non_negative("the totals", &totals, self.domain.d)?;
        let step = self.tuner.next_step();
        ensure("the totals", (totals.iter().sum::<f64>() * step).is_finite())?;
        self.totals = totals;
        self.backlog = backlog.checked()?;
        Ok(())
    }
}
