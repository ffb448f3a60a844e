//! The best fixed mixture in hindsight, by Newton's method on the few forecasters who matter.
//!
//! A loss may have kinks, so it is first averaged over a window, which narrows from stage to stage.

use bregman::nalgebra::{DMatrixView, DVector};
use bregman::vector::Summary;

use super::ConvexLoss;
use super::quadratic::Moments;
use crate::Error;

const STAGES: i32 = 8;
const NEWTON_STEPS: usize = 40;
/// This many forecasters without weight are tried in each step, and at most the second number in all.
const CANDIDATES: usize = 8;
const MOST_ACTIVE: usize = 200;

/// Fixed weights, and their total loss.
#[derive(Clone, Debug, PartialEq)]
pub struct Mixture {
    /// A weight for each forecaster.
    pub weights: Vec<f64>,
    /// Its prediction in each round.
    pub predictions: Vec<f64>,
    /// Its total loss.
    pub loss: f64,
    /// The forecaster with the least total loss alone.
    pub leader: usize,
}

struct Problem<'a> {
    /// A column for each round.
    forecasts: DMatrixView<'a, f64>,
    outcomes: &'a [f64],
    loss: &'a dyn ConvexLoss,
    /// Half the width of the window.
    window: f64,
}

/// The mixture of at most 200 forecasters with the least total `loss`, to about six digits. `forecasts` has a
/// row for each of the `outcomes`, one after the other, and all must be finite.
///
/// ```
/// use learners::combine::{Absolute, best_mixture};
///
/// let best = best_mixture(&[0.0, 4.0, 10.0, 14.0], &[1.0, 11.0], &Absolute)?;
/// assert!((best.weights[0] - 0.75).abs() < 1e-6 && best.loss < 1e-5);
/// # Ok::<(), learners::Error>(())
/// ```
pub fn best_mixture(
    forecasts: &[f64],
    outcomes: &[f64],
    loss: &dyn ConvexLoss,
) -> Result<Mixture, Error> {
    let forecasters = (forecasts.len() / outcomes.len().max(1)).max(1);
    Summary::of_finite(outcomes, outcomes.len().max(1))?;
    Summary::of_finite(forecasts, forecasters * outcomes.len())?;
    let forecasts = DMatrixView::from_slice(forecasts, forecasters, outcomes.len());
    let mut problem = Problem { forecasts, outcomes, loss, window: 0.0 };

    let alone = |i: usize| problem.total(forecasts.row(i).iter());
    let totals: Vec<f64> = (0..forecasters).map(alone).collect();
    let leader = (0..forecasters).min_by(|&a, &b| totals[a].total_cmp(&totals[b])).unwrap_or(0);
    let mut weights = DVector::from_fn(forecasters, |i, _| f64::from(i == leader));
    let mut best = problem.mixture(&weights, leader);
    let mut spreads: Vec<f64> =
        forecasts.column_iter().map(|round| round.max() - round.min()).collect();
    spreads.retain(|&spread| spread > 0.0);
    spreads.sort_by(f64::total_cmp);
    let Some(usual_spread) = spreads.get(spreads.len() / 2) else { return Ok(best) };

    for stage in 1..=STAGES {
        problem.window = usual_spread * 0.15f64.powi(stage);
        for _ in 0..NEWTON_STEPS {
            if !problem.improve(&mut weights) {
                break;
            }
        }
        let found = problem.mixture(&weights, leader);
        if found.loss < best.loss {
            best = found;
        }
    }
    Ok(best)
}

impl Problem<'_> {
    fn total<'p>(&self, predictions: impl Iterator<Item = &'p f64>) -> f64 {
        predictions
            .zip(self.outcomes)
            .map(|(&prediction, &outcome)| self.loss.value(prediction, outcome))
            .sum()
    }

    fn mixture(&self, weights: &DVector<f64>, leader: usize) -> Mixture {
        let predictions = self.forecasts.tr_mul(weights);
        let loss = self.total(predictions.iter());
        Mixture {
            weights: weights.as_slice().to_vec(),
            predictions: predictions.data.into(),
            loss,
            leader,
        }
    }

    /// The mean of what `f` is the derivative of, across the window around a round's `prediction`.
    fn across_window(&self, f: impl Fn(f64) -> f64, prediction: f64) -> f64 {
        (f(prediction + self.window) - f(prediction - self.window)) / (2.0 * self.window)
    }

    fn slope(&self, round: usize, prediction: f64) -> f64 {
        self.across_window(|p| self.loss.value(p, self.outcomes[round]), prediction)
    }

    /// Takes one step, and says whether another is worth taking.
    fn improve(&self, weights: &mut DVector<f64>) -> bool {
        let predictions = self.forecasts.tr_mul(weights);
        let slopes =
            DVector::from_fn(predictions.len(), |round, _| self.slope(round, predictions[round]));
        let gradient = (self.forecasts * &slopes).add_scalar(-predictions.dot(&slopes));
        let mut active: Vec<usize> = (0..weights.len()).collect();
        active.sort_by(|&a, &b| {
            (weights[b] > 0.0).cmp(&(weights[a] > 0.0)).then(gradient[a].total_cmp(&gradient[b]))
        });
        active.truncate(
            MOST_ACTIVE.min(weights.iter().filter(|&&weight| weight > 0.0).count() + CANDIDATES),
        );

        let mut curvature = Moments::zeros(active.len());
        for (round, &prediction) in predictions.iter().enumerate() {
            let bend = self.across_window(|p| self.loss.slope(p, self.outcomes[round]), prediction);
            if bend > 0.0 {
                let pull = |&i: &usize| bend.sqrt() * (self.forecasts[(i, round)] - prediction);
                curvature.add(1.0, &active.iter().map(pull).collect::<Vec<_>>());
            }
        }
        let mut target: Vec<f64> = active.iter().map(|&i| weights[i]).collect();
        curvature.descend(
            0.0,
            &mut target,
            active.iter().map(|&i| gradient[i]).collect(),
            200 * active.len(),
        );
        let mut direction = DVector::zeros(weights.len());
        for (&i, target) in active.iter().zip(target) {
            direction[i] = target - weights[i];
        }

        let length = self.search(&predictions, &self.forecasts.tr_mul(&direction));
        let gain = -length * gradient.dot(&direction);
        if gain.is_nan() || gain <= 0.0 {
            return false;
        }
        weights.axpy(length, &direction, 1.0);
        gain > 1e-9 * self.total(predictions.iter()).abs()
    }

    /// How far to go, at most 1, if that moves the `predictions` by `moves`.
    fn search(&self, predictions: &DVector<f64>, moves: &DVector<f64>) -> f64 {
        let falls_at = |length: f64| {
            let slope = |round: usize| {
                moves[round] * self.slope(round, predictions[round] + length * moves[round])
            };
            (0..moves.len()).map(slope).sum::<f64>() <= 0.0
        };
        let mut length = 1.0;
        while length > 1e-12 && !falls_at(length) {
            length *= if length == 1.0 { 0.9 } else { 0.5 };
        }
        length
    }
}
