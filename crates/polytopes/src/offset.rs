//! If all concepts have one size, a number added to every cost changes no answer. It only uses up
//! digits in the sums, so it is taken off first.

use std::borrow::Cow;

use crate::Size;

/// An offset up to this size costs too few digits to be worth a pass.
const HARMLESS: f64 = 1024.0;

/// What can be taken off every value without changing which concept is best, or else 0.
///
/// It is the value nearest to 0, if all have one sign. So no value grows, and a huge one never costs
/// the small ones their digits. Values that are not finite do not count, and nor do the components
/// that are in no concept, which `unusable` lists in increasing order.
pub(crate) fn common_offset(size: Size, values: &[f64], unusable: &[usize]) -> f64 {
    if let Size::AtMost(_) = size {
        return 0.0;
    }
    let mut nearest = f64::INFINITY;
    let mut sign = 0.0;
    for (i, &value) in values.iter().enumerate() {
        if value * sign >= nearest || !value.is_finite() || unusable.binary_search(&i).is_ok() {
            continue;
        }
        if value.abs() <= HARMLESS || value * sign < 0.0 {
            return 0.0;
        }
        nearest = value.abs();
        sign = value.signum();
    }
    if nearest.is_finite() { sign * nearest } else { 0.0 }
}

/// The values less their [`common_offset`]. They are borrowed if there is none.
pub(crate) fn without_offset<'a>(
    size: Size,
    values: &'a [f64],
    unusable: &[usize],
) -> Cow<'a, [f64]> {
    let offset = common_offset(size, values, unusable);
    if offset == 0.0 {
        return Cow::Borrowed(values);
    }
    let mut centered: Vec<f64> = values.iter().map(|value| value - offset).collect();
    // These may have the other sign, and could overflow.
    for &i in unusable {
        centered[i] = values[i];
    }
    Cow::Owned(centered)
}
