use std::borrow::Cow;

use bounds::{Tradeoff, bandit};
use polytopes::Polytope;
use rand::Rng;
use serde::{Deserialize, Serialize};

use super::estimator::{Estimator, GeometricResampling, ImportanceWeights};
use super::{FeedbackLog, Observer, Report, Strategy};
use crate::error::{check_finite, require};
use crate::options::Extra;
use crate::save::{ensure, ensure_non_negative};
use crate::tuner::{Ledger, Rule, Tuner};
use crate::{Decision, Error, Guarantee, Kind, Noise, Options, Save, State};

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
pub type ResampledLeader<P> = Observer<Resampling<P>>;

#[derive(Clone, Debug)]
pub struct Resampling<P> {
    polytope: P,
    scale: f64,
    tradeoff: Tradeoff,
    tuner: Tuner,
    totals: Vec<f64>,
}

impl<P: Polytope> ResampledLeader<P> {
    /// A leader that has seen nothing.
    pub fn new(polytope: P, options: Options) -> Result<Self, Error> {
        if !polytope.is_hull() {
            return Err(Error::Cycles(
                "resampling needs negative costs, which a graph with cycles does not take: use exp3",
            ));
        }
        options.allow_only(&[Extra::Step, Extra::Clamp, Extra::Confidence])?;
        let log = FeedbackLog::new("resampled leader", &polytope, &options)?;
        let FeedbackLog { domain, scale, .. } = log;
        let m = domain.size.most();
        let tradeoff =
            if m > 0 { bandit::resampling(domain.d, m)? } else { Tradeoff::new(0.0, 0.0)? };
        let tuner = Tuner::new(Rule::scheduled(options.step, Ok((tradeoff, scale)))?)?;
        let step = tuner.next_step() * scale;
        require(
            m == 0 || step >= 1e-9,
            "the step times the range",
            step,
            "at least 1e-9, to limit the redraws",
        )?;
        let totals = vec![0.0; domain.d];
        Self::with(Resampling { polytope, scale, tradeoff, tuner, totals }, log, &options)
    }
}

impl<P: Polytope> Strategy for Resampling<P> {
    fn polytope(&self) -> &dyn Polytope {
        &self.polytope
    }

    fn draw(&mut self, rng: &mut dyn Rng) -> Result<Decision, Error> {
        let step = self.tuner.next_step();
        let mut redraw = || Noise::Exponential.leader(&self.polytope, &self.totals, step, rng);
        let mut decision = Decision::without_probabilities(redraw()?);
        let cap = bandit::resampling_cap(self.polytope.size().most(), step * self.scale);
        let ones = vec![1.0; decision.components().len()];
        let mut counts = Vec::new();
        GeometricResampling { cap, redraw }.estimate(&decision, &ones, &mut counts)?;
        decision.divisors = Some(counts.iter().map(|(_, count)| count.recip()).collect());
        Ok(decision)
    }

    fn marginals(&self) -> Option<Cow<'_, [f64]>> {
        None
    }

    fn learn(&mut self, report: &Report<'_>) -> Result<(), Error> {
        let mut estimate = Vec::new();
        ImportanceWeights::default().estimate(report.decision, report.losses, &mut estimate)?;
        let step = self.tuner.open(self.totals.len(), self.scale, 0.0)?;
        for &(i, loss) in &estimate {
            check_finite((self.totals[i] + loss) * step.max(1.0))?;
        }
        self.tuner.close(step * self.scale * self.scale * self.tradeoff.stability())?;
        self.tuner.commit();
        for (i, loss) in estimate {
            self.totals[i] += loss;
        }
        Ok(())
    }

    fn guarantee(&self, _: u64) -> Guarantee {
        let regret = self.tuner.regret(self.tradeoff.radius());
        Guarantee::proved(regret, Kind::InExpectation, "geometric resampling")
    }
}

#[derive(Serialize, Deserialize)]
struct Learned {
    tuner: Ledger,
    totals: Vec<f64>,
}

impl<P> Save for Resampling<P> {
    fn state(&self) -> Result<State, Error> {
        State::of(&Learned { tuner: self.tuner.ledger(), totals: self.totals.clone() })
    }

    fn load(&mut self, state: &State) -> Result<(), Error> {
        let Learned { tuner, totals } = state.read()?;
        self.tuner.load(tuner)?;
        ensure_non_negative("the totals", &totals, self.totals.len())?;
        ensure("the totals", (totals.iter().sum::<f64>() * self.tuner.next_step()).is_finite())?;
        self.totals = totals;
        Ok(())
    }
}
