//! The mixture with the least squared error so far, shrunk toward equal weights. It ignores the loss, but
//! sees whose errors cancel.

use bregman::vector::{add_scaled, dot};
use serde::{Deserialize, Serialize};

use super::{Lesson, Panel, Weighs};
use crate::combine::quadratic::Moments;

/// The ridge is worth this many rounds of the mixture's own squared error.
const RIDGE_ROUNDS: f64 = 10.0;
/// The steps toward the best mixture in each round. Without forgetting, that hardly moves.
const STEPS: usize = 10;
const STEPS_WITHOUT_FORGETTING: usize = 4;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct LeastSquares {
    weights: Vec<f64>,
    moments: Moments,
    rounds: f64,
    /// How much of the past is kept in each round.
    kept: f64,
}

impl LeastSquares {
    /// A round takes time in the square of their number.
    pub(crate) const MOST_FORECASTERS: usize = 200;

    pub(crate) fn new(forecasters: usize, kept: f64) -> Self {
        let weights = vec![1.0 / forecasters as f64; forecasters];
        Self { weights, moments: Moments::zeros(forecasters), rounds: 0.0, kept }
    }
}

impl Weighs for LeastSquares {
    fn lesson(&self) -> Lesson {
        Lesson::Errors
    }

    /// They are above 0, in case all who have a weight are missing.
    fn weights(&self, _: &Panel) -> Vec<f64> {
        self.weights.iter().map(|weight| weight + 1e-9).collect()
    }

    fn learn(&mut self, errors: &[f64], _: &Panel) {
        self.moments.add(self.kept, errors);
        self.rounds = self.kept * self.rounds + 1.0;
        let mut slopes = self.moments.times(&self.weights);
        let ridge = RIDGE_ROUNDS * dot(&slopes, &self.weights).max(0.0) / self.rounds;
        add_scaled(&mut slopes, ridge, &self.weights);
        let steps = if self.kept < 1.0 { STEPS } else { STEPS_WITHOUT_FORGETTING };
        self.moments.descend(ridge, &mut self.weights, slopes, steps);
    }

    fn grow(&mut self) {
        self.moments.grow(&self.weights);
        self.weights.push(0.0);
    }

    fn fits(&self, forecasters: usize) -> bool {
        let are_shares =
            self.weights.iter().chain([&self.kept]).all(|share| (0.0..1.001).contains(share));
        self.weights.len() == forecasters
            && self.moments.has_size(forecasters)
            && are_shares
            && self.rounds >= 0.0
    }
}
