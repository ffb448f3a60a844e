//! Keeps a wild forecast, such as a 1e12 among thousands, from spoiling a prediction or what is learned.

use bregman::vector::Summary;
use serde::{Deserialize, Serialize};

use super::judge::Judge;
use super::panel::Panel;

/// A forecast is wild if it is farther from the median than this many times any usual distance.
const WILD: f64 = 1e6;
/// A lesser outlier may be right, so it is used. If it turns out this many times as far off as any error
/// lately, and as the round's median error, the rules do not learn from the round.
const OUTLIER: f64 = 100.0;
/// How much of the errors' sizes is remembered in each round.
const KEPT: f64 = 0.995;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Screen {
    /// The greatest median error of a round lately, and the greatest error. One round raises them only so far.
    usual_error: f64,
    greatest_error: f64,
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

    /// Takes in the `outcome`, and says whether the `panel` is fit to learn from.
    pub(super) fn learn(&mut self, panel: &Panel, judge: &Judge<'_>) -> bool {
        self.last_outcome = judge.outcome;
        let mut errors = judge.excesses(panel, judge.outcome);
        panel.set_missing(&mut errors, 0.0);
        errors.retain(|&error| error != 0.0);
        for error in &mut errors {
            *error = error.abs();
        }
        let Some(last) = errors.len().checked_sub(1) else { return true };
        let greatest = Summary::of(&errors).high;
        let median = ranked(&mut errors, last / 2);
        let is_fit = greatest <= OUTLIER * self.greatest_error.max(median);

        let raised = |usual: f64, size: f64| (KEPT * usual).max(size.min(10.0 * usual));
        if self.usual_error == 0.0 {
            self.usual_error = median;
            self.greatest_error = median;
        }
        self.usual_error = raised(self.usual_error, median);
        self.greatest_error = raised(self.greatest_error, greatest);
        is_fit
    }
}

fn ranked(values: &mut [f64], rank: usize) -> f64 {
    *values.select_nth_unstable_by(rank, f64::total_cmp).1
}
