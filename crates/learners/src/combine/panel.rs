//! A round's forecasts, of which some may be missing.

use bregman::vector::{Summary, dot};
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::save::ensure;

/// No forecast or outcome may be larger, so that the square of a squared error is finite.
pub(super) const LARGEST: f64 = 1e60;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Panel {
    /// A missing one has the average of those that are present.
    forecasts: Vec<f64>,
    missing: Vec<usize>,
    average: f64,
}

impl Panel {
    /// None if all `forecasts` are NaN.
    pub(super) fn new(mut forecasts: Vec<f64>) -> Option<Self> {
        let mut missing = Vec::new();
        let mut summary = Summary::of(&forecasts);
        if summary.sum.is_nan() {
            missing.extend((0..forecasts.len()).filter(|&i| forecasts[i].is_nan()));
            let present: Vec<f64> = forecasts.iter().copied().filter(|x| !x.is_nan()).collect();
            summary = Summary::of(&present);
        }
        let count = forecasts.len() - missing.len();
        let average =
            (count > 0).then(|| (summary.sum / count as f64).clamp(summary.low, summary.high))?;
        for &i in &missing {
            forecasts[i] = average;
        }
        Some(Self { forecasts, missing, average })
    }

    pub(super) fn len(&self) -> usize {
        self.forecasts.len()
    }

    /// Each forecast, with the average for a missing one.
    pub(super) fn filled(&self) -> &[f64] {
        &self.forecasts
    }

    pub(super) fn average(&self) -> f64 {
        self.average
    }

    pub(super) fn set_missing(&self, values: &mut [f64], value: f64) {
        for &i in &self.missing {
            values[i] = value;
        }
    }

    /// Makes the `weights` a distribution on those that are present. If none has any, all are equal.
    pub(super) fn normalize(&self, weights: &mut [f64]) {
        self.set_missing(weights, 0.0);
        let mut sum = Summary::of(weights).sum;
        if !sum.is_normal() {
            weights.fill(1.0);
            self.set_missing(weights, 0.0);
            sum = (self.len() - self.missing.len()) as f64;
        }
        let factor = sum.recip();
        for weight in weights {
            *weight *= factor;
        }
    }

    /// Gives the weight of the missing ones to the average that stands in for them.
    pub(super) fn share_out(&self, weights: &mut [f64]) {
        let unused: f64 = self.missing.iter().map(|&i| weights[i]).sum();
        let each = unused / (self.len() - self.missing.len()) as f64;
        for weight in &mut *weights {
            *weight += each;
        }
        self.set_missing(weights, 0.0);
    }

    /// Rounding never takes it outside the forecasts, so equal ones mix to exactly that.
    pub(super) fn mix(&self, weights: &[f64]) -> f64 {
        let Summary { low, high, .. } = Summary::of(&self.forecasts);
        dot(weights, &self.forecasts).clamp(low, high)
    }

    /// With one more forecaster, who is missing.
    pub(super) fn grow(&mut self) {
        self.missing.push(self.len());
        self.forecasts.push(self.average);
    }

    /// Checks a loaded panel of this many `forecasters`.
    pub(super) fn check(&self, forecasters: usize) -> Result<(), Error> {
        let is_sound = self.len() == forecasters
            && self.missing.len() < forecasters
            && self.missing.iter().all(|&i| i < forecasters)
            && self.forecasts.iter().chain([&self.average]).all(|x| x.abs() <= LARGEST);
        ensure("an open prediction", is_sound)
    }
}
