//! The regret of a game, counted apart from the learner.

use anyhow::{Result, ensure};
use learners::bregman::vector::{Summary, add_scaled, dot};
use learners::prelude::*;
use learners::{Comparator, Kind};

use super::recipe::{Choices, Recipe};
use super::shape::Shape;
use super::{HUGE, ROUNDING, SURPRISE};

pub struct Score<'a> {
    shape: &'a Shape,
    recipe: &'a Recipe,
    /// The losses learned from, by component: all of them, and those before the switch.
    totals: Vec<f64>,
    early: Vec<f64>,
    /// The learner's loss, expected where it has marginals.
    loss: f64,
    drawn_loss: f64,
    /// Whether a loss was outside the range, so that the bound is about other losses.
    has_outlier: bool,
    least_loss: f64,
    /// The part of `size` that is an offset of all concepts alike, and may cost only its rounding.
    shared_size: f64,
    /// The sum and the Euclidean norm of the rounds' sizes.
    size: f64,
    norm: f64,
}

impl<'a> Score<'a> {
    pub fn new(shape: &'a Shape, recipe: &'a Recipe) -> Self {
        let [totals, early] = [(); 2].map(|()| vec![0.0; recipe.structure.dimension()]);
        Self {
            shape,
            recipe,
            totals,
            early,
            loss: 0.0,
            drawn_loss: 0.0,
            has_outlier: false,
            least_loss: 0.0,
            shared_size: 0.0,
            size: 0.0,
            norm: 0.0,
        }
    }

    pub fn record(&mut self, losses: &[f64], loss: f64, drawn_loss: f64, size: f64) {
        add_scaled(&mut self.totals, 1.0, losses);
        self.loss += loss;
        self.drawn_loss += drawn_loss;
        self.size += size;
        self.norm = self.norm.hypot(size);
        let Summary { low, high, .. } = Summary::of(losses);
        self.least_loss = self.least_loss.min(low);
        let range = self.recipe.settings.range.as_ref();
        self.has_outlier |= range.is_some_and(|r| !r.contains(&low) || !r.contains(&high));
        if let Size::Exactly(_) = self.recipe.structure.size() {
            self.shared_size += losses.len() as f64 * low.max(0.0);
        }
    }

    /// Fixed share is compared with a concept that changes here.
    pub fn mark_switch(&mut self) {
        self.early.clone_from(&self.totals);
    }

    /// Whether two points have lost the same so far, but for rounding.
    pub fn ties(&self, one: &[f64], other: &[f64]) -> bool {
        (dot(one, &self.totals) - dot(other, &self.totals)).abs() <= 1e-12 * self.size
    }

    /// Whether a round of this size brings the totals, or the step times them or a square, near the limit.
    pub fn may_overflow(&self, size: f64) -> bool {
        let Choices { step, range, .. } = &self.recipe.settings;
        let total = self.size + size + range.as_ref().map_or(0.0, |r| r.end() - r.start());
        let stepped = match step {
            Step::Fixed(step) => (step * total).max(step * size * size),
            // A self-tuning step is at most 2^100 over the past losses, which a shift may shrink.
            _ if self.size > 0.0 => size / self.size * size.max(1.0) * 1e50,
            _ => 0.0,
        };
        // Without a range, partial feedback takes no loss above 1e250.
        let is_too_large = self.recipe.is_partial() && range.is_none() && size > 1e250;
        is_too_large || total.max(stepped) > HUGE
    }

    pub fn check(&self, guarantee: Guarantee) -> Result<()> {
        let Guarantee::Proved(bound) = guarantee else { return Ok(()) };
        ensure!(bound.regret >= 0.0, "the guarantee is {}", bound.regret);
        if bound.assumed_floor.is_some_and(|floor| self.least_loss < floor) {
            return Ok(());
        }
        let luck = match bound.kind {
            Kind::EverySequence => 0.0,
            Kind::Realized if !self.has_outlier => 0.0,
            // The draws do not steer a learner with full information, so Hoeffding's inequality holds.
            Kind::InExpectation if !self.recipe.is_partial() => self.norm * (SURPRISE / 2.0).sqrt(),
            // One game cannot refute the others. `verify-bounds` plays many.
            _ => return Ok(()),
        };
        let mut best = self.best(&self.totals, bound.comparator)?;
        let most = self.recipe.structure.size().most() as u64;
        if matches!(bound.comparator, Comparator::Switching(entries) if entries >= most) {
            let late: Vec<_> =
                self.totals.iter().zip(&self.early).map(|(all, early)| all - early).collect();
            best =
                self.best(&self.early, bound.comparator)? + self.best(&late, bound.comparator)?;
        }
        let loss = if bound.kind == Kind::Realized { self.drawn_loss } else { self.loss };
        let regret = loss - best;
        let limit = bound.regret;
        let rounding = ROUNDING * (self.size - self.shared_size).max(0.0) + 1e-12 * self.size;
        // A sum that has overflowed here says nothing about the learner.
        let within = regret <= limit + luck + rounding || self.size.is_infinite();
        ensure!(within, "broken guarantee: the regret is {regret:e}, above {limit:e}");
        Ok(())
    }

    fn best(&self, totals: &[f64], comparator: Comparator) -> Result<f64> {
        let unit = Summary::of(totals).magnitude().clamp(f64::MIN_POSITIVE, f64::MAX);
        let mut cost: Vec<_> = totals.iter().map(|total| (total / unit).clamp(-1.0, 1.0)).collect();
        if let (Comparator::WithinPrior, Some(prior)) = (comparator, &self.recipe.settings.prior) {
            cost.iter_mut()
                .zip(prior)
                .filter(|(_, weight)| **weight == 0.0)
                .for_each(|(cost, _)| *cost = 1e3);
        }
        let concept = self.recipe.structure.argmin(&cost)?;
        ensure!(self.shape.has(&concept), "no concept from the oracle: {concept:?}");
        Ok(concept.iter().map(|&i| totals[i]).sum())
    }
}
