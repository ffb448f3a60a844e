//! A round's forecasts, of which some may be missing.

use bregman::vector::{Summary, dot};
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::save::ensure;

/// No forecast or outcome may be larger, so that the square of a squared error is finite.
pub(super) const LARGEST: f64 = 1e60;
/// Numbers that differ by less than this part of their size are equal but for rounding. The rules have no
/// scale of their own, and would blow such a difference up.
const ROUNDING: f64 = 1e-12;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Panel {
    /// The least forecast. The others are counted from it, so that equal ones mix to exactly that.
    base: f64,
    /// A missing one has the average of those that are present.
    offsets: Vec<f64>,
    missing: Vec<usize>,
    average: f64,
    widest: f64,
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
        let count = Some(forecasts.len() - missing.len()).filter(|&count| count > 0)?;
        for forecast in &mut forecasts {
            *forecast -= summary.low;
        }
        let widest = summary.high - summary.low;
        let average = (summary.sum / count as f64 - summary.low).clamp(0.0, widest);
        for &i in &missing {
            forecasts[i] = average;
        }
        Some(Self { base: summary.low, offsets: forecasts, missing, average, widest })
    }

    pub(super) fn len(&self) -> usize {
        self.offsets.len()
    }

    /// Each forecast, with the average for a missing one.
    pub(super) fn filled(&self) -> impl Iterator<Item = f64> {
        self.offsets.iter().map(|offset| self.base + offset)
    }

    pub(super) fn average(&self) -> f64 {
        self.base + self.average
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

    pub(super) fn mix(&self, weights: &[f64]) -> f64 {
        self.base + dot(weights, &self.offsets).min(self.widest)
    }

    /// The least difference between two forecasts that is more than rounding.
    pub(super) fn resolution(&self) -> f64 {
        ROUNDING * (self.base.abs() + self.widest)
    }

    /// How far the `prediction` is above each forecast.
    pub(super) fn excesses(&self, prediction: f64) -> Vec<f64> {
        let above_base = prediction - self.base;
        let resolution = self.resolution();
        self.offsets.iter().map(|offset| snapped(above_base - offset, resolution)).collect()
    }

    /// With one more forecaster, who is missing.
    pub(super) fn grow(&mut self) {
        self.missing.push(self.len());
        self.offsets.push(self.average);
    }

    /// Checks a loaded panel of this many `forecasters`.
    pub(super) fn check(&self, forecasters: usize) -> Result<(), Error> {
        let is_sound = self.len() == forecasters
            && self.missing.len() < forecasters
            && self.missing.iter().all(|&i| i < forecasters)
            && (0.0..=2.0 * LARGEST).contains(&self.widest)
            && self
                .offsets
                .iter()
                .chain([&self.base, &self.average])
                .all(|x| x.abs() <= 2.0 * LARGEST);
        ensure("an open prediction", is_sound)
    }
}

/// The `difference`, or 0 if it is within the `resolution`.
#[inline]
pub(super) fn snapped(difference: f64, resolution: f64) -> f64 {
    if difference.abs() <= resolution { 0.0 } else { difference }
}

/// The same for the difference of two losses.
#[inline]
pub(super) fn regret(own_loss: f64, other_loss: f64) -> f64 {
    snapped(own_loss - other_loss, 1e3 * ROUNDING * own_loss.abs())
}
