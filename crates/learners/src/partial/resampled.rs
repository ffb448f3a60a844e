use std::borrow::Cow;

use bounds::{Tradeoff, bandit};
use polytopes::Polytope;
use rand::Rng;

use super::Intake;
use super::estimator::{Estimator, GeometricResampling, ImportanceWeights};
use crate::error::require;
use crate::tuner::{Rule, Tuner, check_finite};
use crate::{
    Archive, Decision, Error, Guarantee, Kind, Learner, Noise, Options, Refused, Save, SemiBandit,
};

/// The perturbed leader under semi-bandit feedback, for polytopes that have only an oracle.
///
/// It does not know its own probabilities, so it estimates them by [`GeometricResampling`], at the
/// time of the draw. A decision costs up to d calls of the oracle on average. Its expected regret is
/// at most 4m√(2dT(1 + ln(d/m))) with no horizon, if feedback is never late. It needs the losses'
/// range, and no cycles.
///
/// Source: Neu and Bartók, *Importance Weighting Without Importance Weights* (2016). docs/bounds.md
/// derives the constants used here.
///
/// ```
/// use learners::prelude::*;
///
/// let mut learner = ResampledLeader::new(Simplex::new(2)?, Options::default().range(0.0..=1.0))?;
/// let (mut rng, mut total) = (Xoshiro256PlusPlus::seed_from_u64(1), 0.0);
/// for _ in 0..1000 {
///     let decision = learner.decide(&mut rng)?;
///     let loss = decision.components()[0] as f64;
///     total += loss;
///     learner.observe(decision, &[loss])?;
/// }
/// assert!(total < 50.0);
/// # Ok::<(), learners::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ResampledLeader<P> {
    polytope: P,
    intake: Intake,
    tradeoff: Tradeoff,
    tuner: Tuner,
    totals: Vec<f64>,
}

impl<P: Polytope> ResampledLeader<P> {
    /// A leader that has seen nothing.
    pub fn new(polytope: P, options: Options) -> Result<Self, Error> {
        if !polytope.is_hull() {
            return Err(Error::Unsupported(
                "resampling needs negative costs, which a graph with cycles does not take: use exp3",
            ));
        }
        let intake = Intake::new("resampled leader", &polytope, &options, &[])?;
        let m = intake.size.most();
        let tradeoff =
            if m > 0 { bandit::resampling(intake.d, m)? } else { Tradeoff::new(0.0, 0.0)? };
        let tuner = Tuner::new(Rule::scheduled(options.step, Ok((tradeoff, intake.scale)))?)?;
        let step = tuner.next_step() * intake.scale;
        require(
            m == 0 || step >= 1e-9,
            "the step times the range",
            step,
            "at least 1e-9, to limit the redraws",
        )?;
        Ok(Self { polytope, tradeoff, tuner, totals: vec![0.0; intake.d], intake })
    }
}

impl<P: Polytope> Learner for ResampledLeader<P> {
    fn decide(&mut self, rng: &mut dyn Rng) -> Result<Decision, Error> {
        let step = self.tuner.next_step();
        let mut redraw = || Noise::Exponential.leader(&self.polytope, &self.totals, step, rng);
        let mut decision = self.intake.stamp(Decision::without_probabilities(redraw()?));
        let cap = bandit::resampling_cap(self.intake.size.most(), step * self.intake.scale);
        let (ones, mut counts) = (vec![1.0; decision.components().len()], Vec::new());
        GeometricResampling { cap, redraw }.estimate(&decision, &ones, &mut counts)?;
        decision.divisors = Some(counts.iter().map(|(_, count)| count.recip()).collect());
        Ok(decision)
    }

    fn marginals(&self) -> Option<Cow<'_, [f64]>> {
        None
    }

    fn guarantee(&self) -> Guarantee {
        let regret = self.tuner.regret(self.tradeoff.radius());
        self.intake.qualify(Guarantee::proved(regret, Kind::InExpectation, "geometric resampling"))
    }
}

impl<P: Polytope> SemiBandit for ResampledLeader<P> {
    fn observe(&mut self, decision: Decision, losses: &[f64]) -> Result<(), Refused> {
        decision.settle(|decision| {
            self.intake.read(decision, 0, losses)?;
            let (mut estimate, scale) = (Vec::new(), self.intake.scale);
            ImportanceWeights::default().estimate(decision, &self.intake.losses, &mut estimate)?;
            let step = self.tuner.open(self.intake.d, scale, 0.0)?;
            estimate
                .iter()
                .try_for_each(|&(i, loss)| check_finite((self.totals[i] + loss) * step.max(1.0)))?;
            self.tuner.close(step * scale * scale * self.tradeoff.stability())?;
            self.tuner.commit();
            estimate.iter().for_each(|&(i, loss)| self.totals[i] += loss);
            self.intake.record(decision);
            Ok(())
        })
    }

    fn fail(&mut self, decision: Decision) -> Result<(), Refused> {
        let worst = self.intake.worst(&decision);
        self.observe(decision, &worst)
    }
}

impl<P: Polytope> Save for ResampledLeader<P> {
    fn exchange(&mut self, archive: &mut Archive) -> Result<(), Error> {
        self.intake.exchange(archive)?;
        self.tuner.exchange(archive)?;
        archive.floats("totals", &mut self.totals)?;
        archive.ensure("totals", self.totals.iter().all(|&total| total >= 0.0))
    }
}
