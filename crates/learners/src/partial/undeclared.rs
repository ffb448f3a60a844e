//! What stands in for a range that was not declared: the losses so far, and a price for failures.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Outcome;
use crate::change::Renumbering;
use crate::domain::LossRange;
use crate::save::ensure;
use crate::{Error, LossDomain};

/// No loss may be larger than this, so that the totals cannot overflow.
const LARGEST: f64 = 1e250;
/// A loss raises the top of the range by at most this many widths. So one outlier does not set what every
/// failure costs.
const OUTLIER: f64 = 10.0;

/// Makes room in the `range` for this `loss` of a `component`.
pub(super) fn widen(
    range: &mut LossRange,
    domain: LossDomain,
    component: usize,
    loss: f64,
) -> Result<(), Error> {
    (loss.abs() <= LARGEST).ok_or(Error::Overflow)?;
    if loss < 0.0 && domain.has_cycles {
        return Err(polytopes::Error::NegativeOnCycles { component, value: loss }.into());
    }
    if loss < range.low {
        // Each fall costs something in the bound, so it leaves room.
        range.low = 2.0 * loss;
    } else if range.width() > 0.0 {
        range.high = loss.clamp(range.high, range.high + OUTLIER * range.width());
    } else {
        range.high = loss;
    }
    Ok(())
}

/// Refuses a loaded `range` that `widen` cannot have made.
pub(super) fn check(range: LossRange, domain: LossDomain) -> Result<(), Error> {
    let least = if domain.has_cycles { 0.0 } else { -2.0 * LARGEST };
    ensure("the range", (least..=0.0).contains(&range.low) && (0.0..=LARGEST).contains(&range.high))
}

/// How often each component has failed since it last had a loss.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct FailureStreaks(BTreeMap<usize, u8>);

impl FailureStreaks {
    /// The loss that a failure of this `component` counts as. It starts above the `range`, and doubles with
    /// each failure in a row until it is above the total of any healthy concept.
    pub(super) fn price(&self, component: usize, range: LossRange, domain: LossDomain) -> f64 {
        let first = if range.width() > 0.0 { range.high + range.width() } else { 1.0 };
        let streak = self.0.get(&component).copied().unwrap_or(0);
        first * 2f64.powi(streak.into()).min(domain.most().max(1.0))
    }

    pub(super) fn remapped(&self, renumbering: &Renumbering) -> Self {
        Self(
            self.0.iter().filter_map(|(&i, &streak)| Some((renumbering.get(i)?, streak))).collect(),
        )
    }

    /// Notes the `outcomes` of these `components`. None at all means that each had a loss.
    #[inline]
    pub(super) fn record(&mut self, components: &[usize], outcomes: &[Outcome]) {
        for (k, &component) in components.iter().enumerate() {
            match outcomes.get(k) {
                Some(Outcome::Failed) => {
                    let streak = self.0.entry(component).or_default();
                    *streak = streak.saturating_add(1);
                }
                Some(Outcome::Unknown) => {}
                Some(Outcome::Loss(_)) | None => {
                    self.0.remove(&component);
                }
            }
        }
    }
}
