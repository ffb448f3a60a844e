//! MLpol: polynomial weights with a step for each forecaster.
//!
//! Source: Gaillard, Stoltz and van Erven, *A Second-order Bound with Excess Losses* (2014).

use bregman::vector::Summary;
use serde::{Deserialize, Serialize};

use super::{Panel, Weighs};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Polynomial {
    regrets: Vec<f64>,
    squares: Vec<f64>,
    largest_square: f64,
}

impl Polynomial {
    pub(crate) fn new(forecasters: usize) -> Self {
        Self {
            regrets: vec![0.0; forecasters],
            squares: vec![0.0; forecasters],
            largest_square: 1e-300,
        }
    }
}

impl Weighs for Polynomial {
    fn weights(&self, _: &Panel) -> Vec<f64> {
        // Regrets that have cancelled leave their rounding, which must not take all the weight.
        let least = 1e-9 * self.largest_square.sqrt();
        let weight = |(&regret, square): (&f64, &f64)| {
            f64::from(regret > least) * regret.max(0.0) / (square + self.largest_square)
        };
        self.regrets.iter().zip(&self.squares).map(weight).collect()
    }

    fn learn(&mut self, regrets: &[f64], _: &Panel) {
        for ((total, square), regret) in self.regrets.iter_mut().zip(&mut self.squares).zip(regrets)
        {
            *total += regret;
            *square += regret * regret;
        }
        self.largest_square = self.largest_square.max(Summary::of(regrets).magnitude().powi(2));
    }

    fn grow(&mut self) {
        self.regrets.push(0.0);
        self.squares.push(0.0);
    }

    fn fits(&self, forecasters: usize) -> bool {
        let has_signs =
            self.largest_square > 0.0 && self.squares.iter().all(|&square| square >= 0.0);
        self.regrets.len() == forecasters && self.squares.len() == forecasters && has_signs
    }
}
