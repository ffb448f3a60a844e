//! How far one run may be from the expected loss, under full information.

use crate::Size;
use crate::error::{Error, non_negative, require};

/// With probability 1 − `delta`, the loss of the concepts drawn in T rounds exceeds their expected loss
/// by at most s√(T ln(1/δ)/2), where s is the most by which two concepts' losses differ in a round.
///
/// For losses from `low` to `high`, s is m(high − low) only if all concepts have one size. Otherwise a
/// concept may have no loss at all, so the range must be stretched to include 0.
///
/// Source: the Azuma-Hoeffding inequality.
///
/// ```
/// use bounds::{Size, deviation};
///
/// let delta = f64::exp(-2.0);
/// assert_eq!(deviation::of_draws(Size::Exactly(2), 100.0, 101.0, 1, delta)?, 2.0);
/// assert_eq!(deviation::of_draws(Size::AtMost(2), 100.0, 101.0, 1, delta)?, 202.0);
/// # Ok::<(), bounds::Error>(())
/// ```
pub fn of_draws(size: Size, low: f64, high: f64, rounds: u64, delta: f64) -> Result<f64, Error> {
    let delta = require(delta > 0.0 && delta < 1.0, "delta", delta, "between 0 and 1")?;
    let width = non_negative("the range's width", high - low)?;
    let spread = match size {
        Size::Exactly(m) => m as f64 * width,
        Size::AtMost(m) => m as f64 * (high.max(0.0) - low.min(0.0)),
    };
    Ok(spread * (rounds as f64 * -delta.ln() / 2.0).sqrt())
}
