//! The span of recent losses: their unit, what counts as no loss at all, and what as an outlier.

use serde::{Deserialize, Serialize};

use super::filters::are_usable;
use crate::LossDomain;

/// A loss that is more than this many spans beyond the recent ones is an outlier.
pub(super) const OUTLIER: f64 = 10.0;
/// The losses of the last one or two windows of this many rounds are recent.
const WINDOW: u64 = 1000;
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
struct Ends {
    least: f64,
    greatest: f64,
}

impl Ends {
    fn widen(ends: &mut Option<Self>, loss: f64) {
        let Self { least, greatest } = ends.unwrap_or(Self { least: loss, greatest: loss });
        *ends = Some(Self { least: least.min(loss), greatest: greatest.max(loss) });
    }

    /// Their width, with 0 between them.
    fn span(self) -> f64 {
        self.greatest.max(0.0) - self.least.min(0.0)
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Extent {
    /// The size of the first loss that was not 0. All other numbers of the forecaster are in this unit.
    unit: Option<f64>,
    recent: Option<Ends>,
    this_window: Option<Ends>,
    /// How many of the last losses were outliers, in a row.
    outliers: u8,
}

impl Extent {
    /// For losses that are expected from `low` to `high`.
    pub(super) fn between(low: f64, high: f64) -> Self {
        let size = high.max(-low);
        let mut extent = Self { unit: size.is_normal().then_some(size), ..Self::default() };
        extent.recent = Some(Ends { least: low / extent.unit(), greatest: high / extent.unit() });
        extent
    }

    pub(super) fn unit(&self) -> f64 {
        self.unit.unwrap_or(1.0)
    }

    pub(super) fn least(&self) -> Option<f64> {
        self.recent.map(|ends| ends.least)
    }

    /// The width of the recent losses. If they were all alike, the unit stands in.
    pub(super) fn width(&self) -> f64 {
        let Ends { least, greatest } = self.recent.unwrap_or_default();
        if greatest > least { greatest - least } else { 1.0 }
    }

    /// Forgets the losses before the last window, if this `round` starts a new one.
    pub(super) fn start_round(&mut self, round: u64) {
        if round.is_multiple_of(WINDOW) {
            self.recent = self.this_window.take().or(self.recent);
        }
    }

    /// Whether the recent losses are too large or too small to be squared in this unit.
    pub(super) fn has_outgrown_unit(&self) -> bool {
        let span = self.recent.unwrap_or_default().span();
        span > 0.0 && !(1e-50..1e50).contains(&span)
    }

    /// Takes in a `loss`, and returns that in the unit, moved nearer if it is an outlier.
    pub(super) fn admit(&mut self, loss: f64) -> f64 {
        if self.unit.is_none() && loss.is_normal() {
            self.unit = Some(loss.abs());
        }
        let loss = (loss / self.unit()).clamp(-LARGEST, LARGEST);
        let ends = self.recent.unwrap_or_default();
        let within = |spans: f64| match ends.span() {
            0.0 => loss,
            span => loss.clamp(ends.least - spans * span, ends.greatest + spans * span),
        };
        // A lone outlier only doubles the span. A run of them is a new scale, and is caught up with fast.
        let stretch = OUTLIER.powi(self.outliers.into());
        let is_outlier = within(OUTLIER) != loss;
        let noted = if is_outlier { within(stretch) } else { loss };
        self.outliers = if is_outlier { self.outliers.saturating_add(1) } else { 0 };
        Ends::widen(&mut self.recent, noted);
        Ends::widen(&mut self.this_window, noted);
        within(OUTLIER * stretch)
    }

    /// The loss that optimism tends to. It is 0 for costs such as latencies.
    pub(super) fn origin(&self, expectation: Expectation) -> f64 {
        let Ends { least, greatest } = self.recent.unwrap_or_default();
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
        let are_ends =
            |ends: Ends| ends.least <= ends.greatest && are_usable(&[ends.least, ends.greatest]);
        self.unit().is_normal()
            && self.unit() > 0.0
            && [self.recent, self.this_window].into_iter().flatten().all(are_ends)
    }
}
