use std::borrow::Cow;
use std::sync::Arc;

use bounds::{Tradeoff, bandit};
use bregman::nalgebra::DMatrix;
use decompose::Trellis;
use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

use super::counts::Counts;
use super::estimator::LeastSquares;
use super::log::{DelayCost, FeedbackLog, Reading};
use super::{Exploration, Explore};
use crate::decision::Draw;
use crate::error::require;
use crate::expanded::{Walk, Weights};
use crate::options::Extra;
use crate::save::ensure_summable;
use crate::tuner::{Ledger, Rule, Tuner};
use crate::{Bandit, Decision, Error, Guarantee, Kind, Learner, LossDomain, Options, Refused};
use crate::{Save, State, Step};

/// The most components that [`Exp2`] takes. A round at this size takes seconds.
const MAX_COMPONENTS: usize = 2048;

/// What never changes: the trellis and the exploring distribution.
#[derive(Debug)]
struct Design {
    trellis: Trellis,
    walk: Walk,
    marginals: Vec<f64>,
    second_moments: DMatrix<f64>,
    /// The share of the rounds that explore, per unit of step.
    share_per_step: f64,
}

/// EXP2, which learns from the total loss alone: exponential weights over all N concepts, on
/// [`LeastSquares`] estimates, with a falling share of exploration.
///
/// Its expected regret is at most 2m√(2kT ln N) with no horizon, for k about 1.72 times the concepts'
/// rank. It needs the range of a *component's* loss, and the bound needs feedback that is never late.
/// A decision costs O(d³) and d passes over the trellis, and d may be up to 2,048.
///
/// Source: Bubeck, Cesa-Bianchi and Kakade, *Towards Minimax Policies for Online Linear Optimization
/// with Bandit Feedback* (2012), Theorem 1. docs/bounds.md derives the constants used here.
///
/// ```
/// use learners::prelude::*;
///
/// let mut learner = Exp2::new(&MSet::exactly(3, 2)?, Options::default().range(0.0..=1.0))?;
/// let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
/// for _ in 0..3000 {
///     let decision = learner.decide(&mut rng)?;
///     let total = if decision.components().contains(&0) { 1.0 } else { 0.0 };
///     learner.observe(decision, total)?;
/// }
/// assert!(learner.marginals().unwrap()[0] < 0.05);
/// # Ok::<(), learners::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Exp2 {
    design: Arc<Design>,
    log: FeedbackLog,
    tradeoff: Tradeoff,
    tuner: Tuner,
    weights: Weights,
}

impl Exp2 {
    /// Starts uniform over the concepts.
    pub fn new(polytope: &impl Explore, options: Options) -> Result<Self, Error> {
        options.allow_only(&[Extra::Step, Extra::Clamp])?;
        let log = FeedbackLog::new("exp2", polytope, &options)?;
        let FeedbackLog { domain, scale, .. } = log;
        let d = domain.d;
        let m = domain.size.most();
        require(
            d <= MAX_COMPONENTS,
            "the number of components",
            d as f64,
            "at most 2,048 for exp2",
        )?;
        let trellis = polytope.trellis()?;
        let Exploration { log_weights, leverage } = polytope.exploration(&trellis)?;
        bregman::vector::Summary::of_finite(&log_weights, trellis.branches().len())?;
        let walk = Walk::new(&trellis, |k, _| log_weights[k]);
        let weights = Weights::new(&trellis, vec![0.0; d], 0.0)?;
        let second_moments = walk.second_moments(&trellis, d);
        let tradeoff = bandit::exp2(
            weights.walk.ln_total,
            m,
            LeastSquares::new(&second_moments)?.rank(),
            leverage,
        )?;

        let share_per_step = m as f64 * leverage * scale;
        let most = if share_per_step > 0.0 { share_per_step.recip() } else { f64::INFINITY };
        if let Step::Fixed(step) = options.step {
            require(
                step <= most,
                "the step",
                step,
                "small enough that not all rounds must explore",
            )?;
        }
        let tuner = Tuner::new(match Rule::scheduled(options.step, Ok((tradeoff, scale)))? {
            Rule::Fixed(step) => Rule::Fixed(step.min(most)),
            _ => Rule::Anytime { tradeoff, scale, most },
        })?;
        let design = Design {
            marginals: walk.marginals(&trellis, d),
            trellis,
            walk,
            second_moments,
            share_per_step,
        };
        Ok(Self { design: Arc::new(design), log, tradeoff, tuner, weights })
    }

    fn exploring(&self) -> f64 {
        (self.tuner.next_step() * self.design.share_per_step).min(1.0)
    }

    fn mix(&self, learned: &[f64], exploring: &[f64]) -> Vec<f64> {
        let share = self.exploring();
        learned
            .iter()
            .zip(exploring)
            .map(|(learned, exploring)| (1.0 - share) * learned + share * exploring)
            .collect()
    }

    /// Learns from the shifted `total` of a decision that the log has checked.
    fn learn(&mut self, decision: &Decision, total: f64, reading: Reading) -> Result<(), Error> {
        let FeedbackLog { domain, scale, .. } = self.log;
        let direction = match decision.draw.as_deref() {
            Some(Draw::Direction(direction) | Draw::Format1(direction))
                if direction.len() == domain.d =>
            {
                direction
            }
            _ => return Err(Error::ForeignDecision),
        };
        let step = self.tuner.open(domain.d, scale, 0.0)?;
        let step = self.tuner.close(step * scale * scale * self.tradeoff.stability())?;
        let add_estimate = |(sum, along): (&f64, &f64)| sum + total * along;
        let totals = self.weights.totals.iter().zip(direction).map(add_estimate).collect();
        self.weights = Weights::new(&self.design.trellis, totals, step)?;
        self.tuner.commit();
        self.log.record(decision, reading);
        Ok(())
    }
}

impl Learner for Exp2 {
    fn decide(&mut self, rng: &mut dyn Rng) -> Result<Decision, Error> {
        let Design { trellis, walk, marginals, second_moments, .. } = &*self.design;
        let walk = if rng.random::<f64>() < self.exploring() { walk } else { &self.weights.walk };
        let mut decision = Decision::new(
            walk.sample(trellis, rng)?,
            &self.mix(&self.weights.marginals, marginals),
        )?;
        // The estimate is the total times a vector that is known now.
        let share = self.exploring();
        let learned = self.weights.walk.second_moments(trellis, self.log.domain.d);
        let second_moments = (1.0 - share) * learned + share * second_moments;
        let direction = LeastSquares::new(&second_moments)?.solve(decision.components());
        decision.draw = Some(Box::new(Draw::Direction(direction)));
        Ok(self.log.issue(decision))
    }

    fn marginals(&self) -> Option<Cow<'_, [f64]>> {
        Some(self.mix(&self.weights.marginals, &self.design.marginals).into())
    }

    fn guarantee(&self) -> Guarantee {
        let regret = self.tuner.regret(self.tradeoff.radius());
        self.log.qualify(Guarantee::proved(regret, Kind::InExpectation, "EXP2"), DelayCost::Unknown)
    }

    fn withdraw(&mut self, decision: Decision) {
        if self.log.check(&decision).is_ok() {
            self.log.withdraw(&decision);
        }
    }

    fn domain(&self) -> Option<LossDomain> {
        Some(self.log.domain)
    }
}

impl Bandit for Exp2 {
    fn observe(&mut self, decision: Decision, total: f64) -> Result<(), Refused> {
        decision.settle(|decision| {
            let (total, reading) = self.log.read_total(decision, total)?;
            self.learn(decision, total, reading)
        })
    }

    fn fail(&mut self, decision: Decision) -> Result<(), Refused> {
        decision.settle(|decision| {
            self.log.check(decision)?;
            let worst = decision.components().len() as f64 * self.log.scale;
            self.learn(decision, worst, self.log.reading().blaming_all(decision))
        })
    }
}

#[derive(Serialize, Deserialize)]
struct Learned {
    counts: Counts,
    tuner: Ledger,
    totals: Vec<f64>,
}

impl Save for Exp2 {
    fn state(&self) -> Result<State, Error> {
        self.log.identity.label(&Learned {
            counts: self.log.counts,
            tuner: self.tuner.ledger(),
            totals: self.weights.totals.clone(),
        })
    }

    fn load(&mut self, state: &State) -> Result<(), Error> {
        let Learned { counts, tuner, totals } = self.log.identity.open(state)?;
        ensure_summable("the totals", &totals, self.log.domain.d)?;
        self.log.load(counts)?;
        self.tuner.load(tuner)?;
        self.weights = Weights::new(&self.design.trellis, totals, self.tuner.next_step())?;
        Ok(())
    }
}
