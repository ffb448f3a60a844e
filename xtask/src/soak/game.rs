//! One learner on one instance, with every check.

use anyhow::{Context, Result, bail, ensure};
use arena::Ability;
use learners::bregman::vector::dot;
use learners::prelude::*;
use learners::{Error, bregman};
use rand::RngExt;

use super::recipe::{Recipe, Subject};
use super::score::Score;
use super::shape::{Generator, Shape};
use super::weather::Weather;
use super::{Progress, SURPRISE};

const TOLERANCE: f64 = 1e-7;

/// A decision whose feedback is on its way.
struct Open {
    decision: Decision,
    losses: Vec<f64>,
    /// Expected, where the learner has marginals.
    loss: f64,
    failed: bool,
}

pub struct Game<'a> {
    shape: &'a Shape,
    recipe: &'a Recipe,
    learner: Box<dyn Subject>,
    score: Score<'a>,
    /// For each component, the times it was chosen less the expected times, and their variance.
    surplus: Vec<(f64, f64)>,
}

impl<'a> Game<'a> {
    pub fn new(shape: &'a Shape, recipe: &'a Recipe, learner: Box<dyn Subject>) -> Self {
        let d = recipe.structure.dimension();
        Self {
            shape,
            recipe,
            learner,
            score: Score::new(shape, recipe),
            surplus: vec![(0.0, 0.0); d],
        }
    }

    pub fn play(
        &mut self,
        mut weather: Weather,
        rounds: u64,
        rng: &mut Generator,
        progress: &Progress,
    ) -> Result<()> {
        let recipe = self.recipe;
        let delay = [0, 0, 0, 1, 30][rng.random_range(0..5)];
        let lost_share = [0.0, 0.0, 0.0, 0.0, 0.01, 0.9][rng.random_range(0..6)];
        let mut open = Vec::new();
        let mut next_audit = 0;
        for round in 0..rounds {
            let mut losses = weather.next();
            let failed = rng.random_range(0..rounds.max(100)) < 10;
            if failed {
                losses.fill(*recipe.settings.range.clone().unwrap_or(weather.range()).end());
            }
            let (decision, loss) = self.decide(&losses, rng)?;
            let is_lost = rng.random_bool(lost_share);
            match is_lost {
                true => progress.count(true),
                false => open.push(Open { decision, losses, loss, failed }),
            }
            while open.len() > if round + 1 < rounds { delay } else { 0 } {
                let due = open.swap_remove(rng.random_range(0..open.len()));
                progress.count(self.learn(due, round == next_audit)?);
            }
            if round == rounds / 2 {
                self.score.mark_switch();
            }
            if round == next_audit || round + 1 == rounds {
                next_audit += rng.random_range(1..=(1 + round / 4).min(100));
                self.audit()?;
            }
            if rng.random_range(0..rounds) < 4 {
                self.offer_bad_input(rng)?;
            }
            if rng.random_range(0..rounds) < 3 {
                self.reload().context("after saving")?;
                for Open { decision, .. } in &mut open {
                    *decision = serde_json::from_str(&serde_json::to_string(decision)?)?;
                }
            }
        }
        let allowed = |variance: f64| (2.0 * variance * SURPRISE).sqrt() + SURPRISE;
        let biased =
            self.surplus.iter().position(|&(surplus, variance)| surplus.abs() > allowed(variance));
        biased.map_or(Ok(()), |i| bail!("component {i} is not drawn at its marginal rate"))
    }

    fn decide(&mut self, losses: &[f64], rng: &mut Generator) -> Result<(Decision, f64)> {
        let marginals = self.learner.marginals().map(Vec::from);
        let decision = self.learner.decide(rng).context("no decision")?;
        let concept = decision.components();
        ensure!(self.shape.has(concept), "no concept: {concept:?}");
        let mut loss = concept.iter().map(|&i| losses[i]).sum();
        if let Some(marginals) = marginals {
            loss = dot(&marginals, losses);
            concept.iter().for_each(|&i| self.surplus[i].0 += 1.0);
            for ((surplus, variance), p) in self.surplus.iter_mut().zip(&*marginals) {
                ensure!(
                    (-TOLERANCE..=1.0 + TOLERANCE).contains(p),
                    "infeasible: a marginal is {p}"
                );
                (*surplus, *variance) = (*surplus - p, *variance + (p * (1.0 - p)).abs());
            }
        }
        Ok((decision, loss))
    }

    /// Tells whether the learner took the round. Only an overflow is a reason not to.
    fn learn(&mut self, open: Open, audited: bool) -> Result<bool> {
        let Open { decision, losses, loss, failed } = open;
        let drawn_loss = decision.components().iter().map(|&i| losses[i]).sum();
        let shown: Vec<_> = losses.iter().map(|loss| self.recipe.sign() * loss).collect();
        let size: f64 = losses.iter().map(|loss| loss.abs()).sum();
        let may_overflow = self.score.may_overflow(size);
        // Saving in every such round would take most of the time.
        let before = (may_overflow && audited).then(|| self.learner.save()).transpose()?;
        let learned = if failed {
            self.learner.fail(decision, &shown)
        } else {
            self.learner.learn(decision, &shown)
        };
        let overflowed = match learned.as_ref().map_err(|refused| &refused.error) {
            Err(Error::Overflow) => may_overflow,
            // A projection by oracle has a lower limit of its own.
            Err(Error::Input(bregman::Error::Value { value, .. })) => {
                !self.recipe.structure.has(Ability::EveryProjection) && value.abs() > 1e200
            }
            _ => false,
        };
        if overflowed {
            if let Some(before) = before {
                ensure!(self.learner.save()? == before, "an overflow changed the state");
            }
            return Ok(false);
        }
        learned.context("good losses were refused")?;
        self.score.record(&losses, loss, drawn_loss, size);
        Ok(true)
    }

    fn audit(&self) -> Result<()> {
        if let Some(marginals) = self.learner.marginals() {
            let violation = self.recipe.structure.violation(&marginals)?;
            ensure!(violation <= TOLERANCE, "infeasible: the marginals are off by {violation:e}");
        }
        self.score.check(self.learner.seen_guarantee())?;
        self.score.check(self.learner.guarantee())
    }

    fn offer_bad_input(&mut self, rng: &mut Generator) -> Result<()> {
        let recipe = self.recipe;
        let undisturbed = self.learner.save()?;
        let decision = self.learner.decide(rng).context("no decision")?;
        let Some(&i) = decision.components().last() else {
            self.learner.withdraw(decision);
            return Ok(());
        };
        let bad = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, f64::MAX, -f64::MAX, 1e307, -1.0]
            [rng.random_range(0..7)];
        let good = recipe.settings.range.as_ref().map_or(0.0, |range| recipe.sign() * range.end());
        let mut losses = vec![good; self.surplus.len()];
        let too_long = !recipe.is_partial() && rng.random_ratio(1, 8);
        if too_long {
            losses.push(0.0)
        } else {
            losses[i] = bad
        }
        let before = self.learner.save()?;
        let marginals = self.learner.marginals().map(Vec::from);
        let Err(refused) = self.learner.learn(decision, &losses) else {
            ensure!(bad.is_finite() && !too_long, "bad losses were taken: {losses:?}");
            // A finite loss may be fine, but it is no part of this game.
            self.learner = recipe.build()?.restore(&undisturbed).context("after saving")?;
            return Ok(());
        };
        let same =
            self.learner.save()? == before && self.learner.marginals().map(Vec::from) == marginals;
        ensure!(same, "a refusal changed the state: {losses:?}");
        self.learner.withdraw(*refused.decision);
        Ok(())
    }

    fn reload(&mut self) -> Result<()> {
        let text = serde_json::to_string(&self.learner.save()?)?;
        let restored = self.recipe.build()?.restore(&serde_json::from_str(&text)?)?;
        let [old, new] =
            [&self.learner, &restored].map(|learner| learner.marginals().unwrap_or_default());
        let moved = old.iter().zip(&*new).map(|(old, new)| (old - new).abs()).fold(0.0, f64::max);
        // An iterative projection cannot rank concepts that differ only by the totals' rounding.
        let tied =
            !matches!(self.shape, Shape::Experts(_) | Shape::Sets { .. } | Shape::Trees { .. })
                && self.score.ties(&old, &new);
        ensure!(
            old.len() == new.len() && (moved <= 1e-5 || tied),
            "the marginals moved by {moved:e}"
        );
        let [old, new] =
            [&self.learner, &restored].map(|learner| learner.guarantee().bound().unwrap_or(-1.0));
        ensure!(
            old == new || (old - new).abs() <= 1e-6 * old,
            "the guarantee moved from {old:e} to {new:e}"
        );
        self.learner = restored;
        Ok(())
    }
}
