//! Exponential weights that tune their step on the gaps, as AdaHedge does, and that can change their mind.

use bregman::vector::{Summary, dot, exp};
use serde::{Deserialize, Serialize};

use super::{Lesson, Panel, Weighs};

/// Replaces the `scores` by their exponentials, with the greatest of those present at 1.
pub(super) fn exponentiate(scores: &mut [f64], panel: &Panel) {
    panel.set_missing(scores, f64::MIN);
    let top = Summary::of(scores).high;
    for score in &mut *scores {
        *score = (*score - top).max(-700.0);
    }
    exp(scores);
}

fn step(forecasters: usize, gaps: f64) -> f64 {
    (forecasters.max(2) as f64).ln() / gaps
}

/// e^(step · regret) for each of the `regrets`, over that of the greatest, which it returns too.
fn factors(regrets: &[f64], step: f64) -> (Vec<f64>, f64) {
    let top = Summary::of(regrets).high;
    let mut factors: Vec<f64> =
        regrets.iter().map(|regret| ((regret - top) * step).max(-700.0)).collect();
    exp(&mut factors);
    (factors, top)
}

/// The soft maximum of the `regrets` under the `weights`: what the round adds to the `gaps`.
fn gap(weights: &[f64], regrets: &[f64], gaps: f64) -> f64 {
    if gaps == 0.0 {
        return Summary::of(regrets).high.max(0.0);
    }
    let step = step(weights.len(), gaps);
    let (factors, top) = factors(regrets, step);
    (top + dot(weights, &factors).ln() / step).max(0.0)
}

/// After each round it mixes in a share of equal weights.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct FixedShare {
    weights: Vec<f64>,
    gaps: f64,
    rounds: f64,
    /// None stands for 1/t, on tangents. A constant share forgets, which pays only on true losses.
    share: Option<f64>,
}

impl FixedShare {
    pub(crate) fn new(forecasters: usize, share: Option<f64>) -> Self {
        Self { weights: vec![1.0 / forecasters as f64; forecasters], gaps: 0.0, rounds: 1.0, share }
    }
}

impl Weighs for FixedShare {
    fn lesson(&self) -> Lesson {
        if self.share.is_some() { Lesson::Losses } else { Lesson::Tangents }
    }

    fn weights(&self, _: &Panel) -> Vec<f64> {
        self.weights.clone()
    }

    fn learn(&mut self, regrets: &[f64], _: &Panel) {
        self.gaps += gap(&self.weights, regrets, self.gaps);
        self.rounds += 1.0;
        if self.gaps > 0.0 {
            let (factors, _) = factors(regrets, step(regrets.len(), self.gaps));
            for (weight, factor) in self.weights.iter_mut().zip(factors) {
                *weight *= factor;
            }
        }
        let share = self.share.unwrap_or(self.rounds.recip());
        let factor = (1.0 - share) / Summary::of(&self.weights).sum;
        let floor = share / regrets.len() as f64;
        for weight in &mut self.weights {
            *weight = *weight * factor + floor;
        }
    }

    fn grow(&mut self) {
        let own = 1.0 / (self.weights.len() + 1) as f64;
        for weight in &mut self.weights {
            *weight *= 1.0 - own;
        }
        self.weights.push(own);
    }

    fn fits(&self, forecasters: usize) -> bool {
        let are_shares =
            self.weights.iter().chain(&self.share).all(|&share| share > 0.0 && share < 1.001);
        self.weights.len() == forecasters && are_shares && self.gaps >= 0.0 && self.rounds >= 1.0
    }
}

/// It keeps only a part of each regret from one round to the next.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Forgetful {
    regrets: Vec<f64>,
    gaps: f64,
}

const KEPT: f64 = 0.8;

impl Forgetful {
    pub(crate) fn new(forecasters: usize) -> Self {
        Self { regrets: vec![0.0; forecasters], gaps: 0.0 }
    }
}

impl Weighs for Forgetful {
    fn lesson(&self) -> Lesson {
        Lesson::Losses
    }

    fn weights(&self, panel: &Panel) -> Vec<f64> {
        // The gaps fade too, and a huge step would let rounding break a tie.
        let gaps = self.gaps.max(1e-3 * Summary::of(&self.regrets).magnitude()).max(1e-290);
        let step = step(panel.len(), gaps);
        let mut scores: Vec<f64> = self.regrets.iter().map(|regret| regret * step).collect();
        exponentiate(&mut scores, panel);
        scores
    }

    fn learn(&mut self, regrets: &[f64], panel: &Panel) {
        let mut weights = self.weights(panel);
        panel.normalize(&mut weights);
        let gaps = if self.gaps > 1e-290 { self.gaps } else { 0.0 };
        self.gaps = KEPT.sqrt() * gaps + gap(&weights, regrets, gaps);
        for (total, regret) in self.regrets.iter_mut().zip(regrets) {
            *total = KEPT * *total + regret;
        }
    }

    fn grow(&mut self) {
        self.regrets.push(0.0);
    }

    fn fits(&self, forecasters: usize) -> bool {
        self.regrets.len() == forecasters && self.gaps >= 0.0
    }
}
