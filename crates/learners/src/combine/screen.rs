//! Sets wild forecasts aside, such as a 1e12 among thousands, before they can spoil a prediction.

use bregman::vector::Summary;
use serde::{Deserialize, Serialize};

use super::panel::Panel;

/// A forecast is wild if it is farther from the median than this many times any usual distance.
const WILD: f64 = 1000.0;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Screen {
    /// The greatest median error of any round so far.
    usual_error: f64,
    last_outcome: f64,
}

impl Screen {
    /// Replaces each wild one of the `forecasts` by NaN, and counts them.
    pub(super) fn set_aside(&self, forecasts: &mut [f64]) -> u64 {
        let Summary { low, high, sum, .. } = Summary::of(forecasts);
        if !sum.is_nan() && high - low <= WILD * self.usual_error {
            return 0;
        }
        let mut present: Vec<f64> = forecasts.iter().copied().filter(|x| !x.is_nan()).collect();
        if present.len() < 2 {
            return 0;
        }
        let middles =
            [(present.len() - 1) / 2, present.len() / 2].map(|rank| ranked(&mut present, rank));
        let is_nearer =
            (middles[0] - self.last_outcome).abs() <= (middles[1] - self.last_outcome).abs();
        let center = if is_nearer { middles[0] } else { middles[1] };
        for forecast in &mut present {
            *forecast = (*forecast - center).abs();
        }
        let rank = (present.len() - 1) / 2;
        // Until there is an error to go by, the forecasts' own size must do.
        let usual = if self.usual_error > 0.0 { self.usual_error } else { center.abs() };
        let limit = WILD * usual.max(ranked(&mut present, rank));

        let mut count = 0;
        for forecast in forecasts.iter_mut().filter(|x| limit > 0.0 && (**x - center).abs() > limit)
        {
            *forecast = f64::NAN;
            count += 1;
        }
        count
    }

    /// Takes in the `outcome`, and says whether the `panel` is fit to learn from. The first error can show
    /// a wild forecast that nothing could have shown before.
    pub(super) fn learn(&mut self, panel: &Panel, outcome: f64) -> bool {
        self.last_outcome = outcome;
        let mut errors = panel.excesses(outcome);
        panel.set_missing(&mut errors, 0.0);
        let greatest = Summary::of(&errors).magnitude();
        if greatest <= self.usual_error {
            return true;
        }
        let is_first = self.usual_error == 0.0;
        errors = errors.iter().map(|error| error.abs()).filter(|&error| error > 0.0).collect();
        let rank = (errors.len() - 1) / 2;
        self.usual_error = self.usual_error.max(ranked(&mut errors, rank));
        !is_first || greatest <= WILD * self.usual_error
    }
}

fn ranked(values: &mut [f64], rank: usize) -> f64 {
    *values.select_nth_unstable_by(rank, f64::total_cmp).1
}
