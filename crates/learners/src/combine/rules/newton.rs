//! The online Newton step. For r the round's regrets by the tangent, G the largest of them so far and
//! A = (4G)² I + Σ rr′, the weights move by G A⁻¹r, and are projected in the norm of A.
//!
//! Source: Hazan, Agarwal and Kale, *Logarithmic Regret Algorithms for Online Convex Optimization* (2007).

use bregman::vector::Summary;
use serde::{Deserialize, Serialize};

use super::{Panel, Weighs};
use crate::combine::quadratic::Moments;

/// The projection takes at most this many steps for each forecaster.
const STEPS: usize = 200;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Newton {
    weights: Vec<f64>,
    moments: Moments,
    largest: f64,
}

impl Newton {
    /// It keeps the square of their number.
    pub(crate) const MOST_FORECASTERS: usize = 2000;

    pub(crate) fn new(forecasters: usize) -> Self {
        let weights = vec![1.0 / forecasters as f64; forecasters];
        Self { weights, moments: Moments::zeros(forecasters), largest: 0.0 }
    }
}

impl Weighs for Newton {
    fn weights(&self, _: &Panel) -> Vec<f64> {
        self.weights.clone()
    }

    fn learn(&mut self, regrets: &[f64], _: &Panel) {
        self.largest = self.largest.max(Summary::of(regrets).magnitude());
        self.moments.add(1.0, regrets);
        let slopes = regrets.iter().map(|regret| -self.largest * regret).collect();
        self.moments.descend(
            (4.0 * self.largest).powi(2),
            &mut self.weights,
            slopes,
            STEPS * regrets.len(),
        );
    }

    fn grow(&mut self) {
        self.moments.grow(&self.weights);
        self.weights.push(0.0);
    }

    fn fits(&self, forecasters: usize) -> bool {
        let are_shares = self.weights.iter().all(|share| (0.0..1.001).contains(share));
        self.weights.len() == forecasters && self.moments.has_size(forecasters) && are_shares
    }
}
