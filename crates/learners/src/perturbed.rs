use std::borrow::Cow;

use bounds::{Tradeoff, rivals};
use bregman::vector;
use polytopes::{Polytope, Size, checked_argmin};
use rand::{Rng, RngExt, distr::Open01};

use crate::options::{LossRange, check_losses};
use crate::save::Identity;
use crate::tuner::{NEEDS_RANGE, Rule, Tuner};
use crate::{
    Archive, Decision, Error, FullInformation, Guarantee, Kind, Learner, Options, Save, Step,
};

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
            cost.iter_mut().for_each(|cost| *cost = -*cost);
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
    range: Option<LossRange>,
    tradeoff: Tradeoff,
    tuner: Tuner,
    totals: Vec<f64>,
}

impl<P: Polytope> PerturbedLeader<P> {
    /// With exponential noise, or uniform noise on a graph with cycles.
    pub fn new(polytope: P, options: Options) -> Result<Self, Error> {
        let noise = if polytope.is_hull() { Noise::Exponential } else { Noise::Uniform };
        Self::with_noise(polytope, noise, options)
    }

    /// With the noise given.
    pub fn with_noise(polytope: P, noise: Noise, options: Options) -> Result<Self, Error> {
        let (d, size, range) = (polytope.dimension(), polytope.size(), options.checked(&[])?);
        let (name, tradeoff) = match noise {
            _ if size.most() == 0 => ("perturbed-leader", Tradeoff::new(0.0, 0.0)?),
            Noise::Uniform => ("perturbed-leader, uniform", rivals::uniform_noise(d, size.most())?),
            Noise::Exponential if polytope.is_hull() => {
                ("perturbed-leader, exponential", rivals::exponential_noise(d, size.most())?)
            }
            Noise::Gumbel if size == Size::Exactly(1) && polytope.is_hull() => {
                ("perturbed-leader, Gumbel", Tradeoff::hedge(d)?)
            }
            _ => {
                return Err(Error::Unsupported(
                    "cycles allow only uniform noise, and Gumbel noise is only for experts",
                ));
            }
        };
        let rule = match options.step {
            Step::SelfTuning => Rule::Gaps { radius: tradeoff.radius() },
            step => Rule::scheduled(
                step,
                range
                    .ok_or(NEEDS_RANGE)
                    .and_then(|range| Ok((tradeoff, range.above_floor(size)?.1))),
            )?,
        };
        let identity = Identity::new(name, polytope.fingerprint()?, &options);
        Ok(Self {
            polytope,
            noise,
            identity,
            range,
            tradeoff,
            tuner: Tuner::new(rule)?,
            totals: vec![0.0; d],
        })
    }
}

impl<P: Polytope> Learner for PerturbedLeader<P> {
    fn decide(&mut self, rng: &mut dyn Rng) -> Result<Decision, Error> {
        Ok(Decision::without_probabilities(self.noise.leader(
            &self.polytope,
            &self.totals,
            self.tuner.next_step(),
            rng,
        )?))
    }

    fn marginals(&self) -> Option<Cow<'_, [f64]>> {
        None
    }

    fn guarantee(&self) -> Guarantee {
        Guarantee::proved(
            self.tuner.regret(self.tradeoff.radius()),
            Kind::InExpectation,
            "perturbed leader",
        )
    }
}

impl<P: Polytope> FullInformation for PerturbedLeader<P> {
    fn update(&mut self, losses: &[f64]) -> Result<(), Error> {
        let (d, size) = (self.totals.len(), self.polytope.size());
        let summary = check_losses(losses, d, self.polytope.is_hull(), self.range)?;
        if summary.low < 0.0 && matches!(size, Size::AtMost(_)) {
            bregman::Error::check_each(
                losses,
                "at least 0, since the concepts differ in size",
                |loss| loss >= 0.0,
            )?;
        }
        let (shift, scale) =
            LossRange { low: summary.low, high: summary.high }.above_floor(size)?;
        let step = self.tuner.open(d, scale, 0.0)?;
        self.tuner
            .close(scale * (step * scale * self.tradeoff.stability()).min(size.most() as f64))?;
        self.tuner.commit();
        self.totals.iter_mut().zip(losses).for_each(|(total, loss)| *total += loss - shift);
        Ok(())
    }
}

impl<P: Polytope> Save for PerturbedLeader<P> {
    fn exchange(&mut self, archive: &mut Archive) -> Result<(), Error> {
        self.identity.exchange(archive)?;
        self.tuner.exchange(archive)?;
        archive.floats("totals", &mut self.totals)?;
        archive.ensure(
            "totals",
            self.totals
                .iter()
                .all(|&total| total >= 0.0 && (total * self.tuner.next_step()).is_finite()),
        )
    }
}
