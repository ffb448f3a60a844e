//! The span of the losses so far: their unit, what counts as no loss at all, and what as an outlier.

use serde::{Deserialize, Serialize};

use super::filters::are_usable;
use crate::LossDomain;

/// A loss counts for at most this many times the span of those before it.
pub(super) const OUTLIER: f64 = 10.0;
/// The filters square the losses, so none may be more than this many units.
const LARGEST: f64 = 1e60;

/// What is known of the losses before any is seen.
#[derive(Clone, Copy, Debug)]
pub(super) struct Expectation {
    declared_low: Option<f64>,
    /// Whether only a component with a negative loss is worth choosing.
    pub(super) needs_gains: bool,
}

impl Expectation {
    pub(super) fn new(domain: LossDomain, has_empty_concept: bool) -> Self {
        let declared_low = domain.range.map(|range| range.low);
        let may_gain = !domain.has_cycles && declared_low.is_none_or(|low| low < 0.0);
        Self { declared_low, needs_gains: has_empty_concept && may_gain }
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Extent {
    /// The size of the first loss that was not 0. All other numbers of the forecaster are in this unit.
    unit: Option<f64>,
    /// The least and the greatest loss.
    ends: Option<(f64, f64)>,
}

impl Extent {
    /// For losses that are expected from `low` to `high`.
    pub(super) fn between(low: f64, high: f64) -> Self {
        let size = high.max(-low);
        let mut extent = Self { unit: size.is_normal().then_some(size), ends: None };
        extent.ends = Some((low / extent.unit(), high / extent.unit()));
        extent
    }

    pub(super) fn unit(&self) -> f64 {
        self.unit.unwrap_or(1.0)
    }

    pub(super) fn least(&self) -> Option<f64> {
        self.ends.map(|(least, _)| least)
    }

    /// Widens the span for a `loss`, and returns that in the unit, moved nearer if it is an outlier.
    pub(super) fn admit(&mut self, loss: f64) -> f64 {
        if self.unit.is_none() && loss.is_normal() {
            self.unit = Some(loss.abs());
        }
        let mut loss = (loss / self.unit()).clamp(-LARGEST, LARGEST);
        let (least, greatest) = self.ends.unwrap_or((loss, loss));
        let span = greatest.max(0.0) - least.min(0.0);
        if span > 0.0 {
            loss = loss.clamp(least - OUTLIER * span, greatest + OUTLIER * span);
        }
        self.ends = Some((least.min(loss), greatest.max(loss)));
        loss
    }

    /// The loss that optimism tends to. It is 0 for costs such as latencies.
    pub(super) fn origin(&self, expectation: Expectation) -> f64 {
        let (least, greatest) = self.ends.unwrap_or_default();
        let width = greatest - least;
        let margin = 0.1 * width.max(least.abs());
        let origin = match expectation.declared_low {
            Some(low) => (low / self.unit()).clamp(-LARGEST, LARGEST).min(least),
            None if expectation.needs_gains => least.min(0.0) - margin.max(0.1),
            None if least < 0.0 => least - margin,
            None => 0.0,
        };
        // An offset that all losses share is no reason for more optimism.
        let has_offset = width > 0.0 && !expectation.needs_gains;
        if has_offset { origin.max(least - width) } else { origin }
    }

    pub(super) fn is_sound(&self) -> bool {
        let (least, greatest) = self.ends.unwrap_or_default();
        self.unit().is_normal()
            && self.unit() > 0.0
            && least <= greatest
            && are_usable(&[least, greatest])
    }
}
