use std::borrow::Cow;
use std::sync::Arc;

use bounds::{Tradeoff, bandit};
use bregman::nalgebra::DMatrix;
use decompose::Trellis;
use rand::{Rng, RngExt};

use super::estimator::LeastSquares;
use super::{Exploration, Explore, Intake};
use crate::error::require;
use crate::expanded::{Walk, Weights};
use crate::tuner::{Rule, Tuner};
use crate::{
    Archive, Bandit, Decision, Error, Guarantee, Kind, Learner, Options, Refused, Save, Step,
};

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
    intake: Intake,
    tradeoff: Tradeoff,
    tuner: Tuner,
    weights: Weights,
}

impl Exp2 {
    /// Starts uniform over the concepts.
    pub fn new(polytope: &impl Explore, options: Options) -> Result<Self, Error> {
        let intake = Intake::new("exp2", polytope, &options, &[])?;
        let (d, m, scale) = (intake.d, intake.size.most(), intake.scale);
        require(
            d <= MAX_COMPONENTS,
            "the number of components",
            d as f64,
            "at most 2,048 for exp2",
        )?;
        let trellis = polytope.trellis()?;
        let Exploration { log_weights, leverage } = polytope.exploration(&trellis)?;
        bregman::vector::Summary::of_finite(&log_weights, trellis.branches().len())?;
        let (walk, weights) = (
            Walk::new(&trellis, |k, _| log_weights[k]),
            Weights::new(&trellis, vec![0.0; d], 0.0)?,
        );
        let second_moments = walk.second_moments(&trellis, d);
        let tradeoff = bandit::exp2(
            weights.walk.ln_total,
            m,
            LeastSquares::new(&second_moments)?.rank(),
            leverage,
        )?;

        let share_per_step = m as f64 * leverage * scale;
        let most = share_per_step.recip();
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
        Ok(Self { design: Arc::new(design), intake, tradeoff, tuner, weights })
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
}

impl Learner for Exp2 {
    fn decide(&mut self, rng: &mut dyn Rng) -> Result<Decision, Error> {
        let Design { trellis, walk, marginals, second_moments, .. } = &*self.design;
        let walk = if rng.random::<f64>() < self.exploring() { walk } else { &self.weights.walk };
        let decision = Decision::new(
            walk.sample(trellis, rng)?,
            &self.mix(&self.weights.marginals, marginals),
        )?;
        let mut decision = self.intake.stamp(decision);
        // The estimate is the total times a vector that is known now.
        let share = self.exploring();
        let learned = self.weights.walk.second_moments(trellis, self.intake.d);
        let second_moments = (1.0 - share) * learned + share * second_moments;
        decision.notes = LeastSquares::new(&second_moments)?.solve(decision.components());
        Ok(decision)
    }

    fn marginals(&self) -> Option<Cow<'_, [f64]>> {
        Some(self.mix(&self.weights.marginals, &self.design.marginals).into())
    }

    fn guarantee(&self) -> Guarantee {
        self.intake.qualify(Guarantee::proved(
            self.tuner.regret(self.tradeoff.radius()),
            Kind::InExpectation,
            "EXP2",
        ))
    }
}

impl Bandit for Exp2 {
    fn observe(&mut self, decision: Decision, total: f64) -> Result<(), Refused> {
        decision.settle(|decision| {
            let (d, scale) = (self.intake.d, self.intake.scale);
            let total = self.intake.read_total(decision, d, total)?;
            let step = self.tuner.open(d, scale, 0.0)?;
            let step = self.tuner.close(step * scale * scale * self.tradeoff.stability())?;
            let totals = self
                .weights
                .totals
                .iter()
                .zip(&decision.notes)
                .map(|(sum, note)| sum + total * note);
            self.weights = Weights::new(&self.design.trellis, totals.collect(), step)?;
            self.tuner.commit();
            self.intake.record(decision);
            Ok(())
        })
    }

    fn fail(&mut self, decision: Decision) -> Result<(), Refused> {
        let worst = self.intake.worst(&decision).iter().sum();
        self.observe(decision, worst)
    }
}

impl Save for Exp2 {
    fn exchange(&mut self, archive: &mut Archive) -> Result<(), Error> {
        self.intake.exchange(archive)?;
        self.tuner.exchange(archive)?;
        self.weights.exchange(&self.design.trellis, self.tuner.next_step(), archive)
    }
}
