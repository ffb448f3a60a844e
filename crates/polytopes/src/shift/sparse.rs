//! The Euclidean projection on a simplex where few weights survive, in one pass over the input.
//!
//! The pass keeps the greatest of every 16 entries. Leaving entries out can only raise the shift, so
//! whatever has no weight at the shift of those has none in the answer.

use bregman::lanes::{WIDTH, prelude::*, splat, sweep};
use bregman::vector::Summary;
use bregman::{Separable, vectorized};

use super::{Capped, Shift};
use crate::Convergence;
use crate::project::Theta;

/// A group has a greatest entry for each lane.
const GROUP: usize = 16 * WIDTH;
/// Below this, the passes that it saves cost less than it does.
pub(super) const LEAST_DIMENSION: usize = 3 * GROUP;

/// Summarizes `theta`, and writes the greatest entries of its whole groups.
pub(super) fn survey(theta: &[f64], greatest: &mut Vec<f64>) -> Summary {
    let (groups, rest) = theta.as_chunks::<GROUP>();
    greatest.resize(groups.len() * WIDTH, 0.0);
    let rest = Summary::of(rest);
    vectorized!(simd => {
        let [mut low, mut high] = [splat(simd, rest.low), splat(simd, rest.high)];
        let mut sum = splat(simd, 0.0);
        for (group, greatest) in groups.iter().zip(greatest.as_chunks_mut().0) {
            let mut top = splat(simd, f64::NEG_INFINITY);
            sweep(simd, [group], [], #[inline(always)] |[x], [], _| {
                (low, top, sum) = (low.min(x), top.max(x), sum + x);
            });
            top.store_array(greatest);
            high = high.max(top);
        }
        Summary { low: low.reduce_min(), high: high.reduce_max(), sum: sum.reduce_sum() + rest.sum }
    })
}

impl<R: Separable> Capped<'_, R> {
    /// Gives up, with `theta` untouched, if many weights survive.
    pub(super) fn project_sparse(
        &self,
        theta: &mut Theta,
        w: &mut [f64],
        greatest: &[f64],
        Summary { high, sum, .. }: Summary,
    ) -> Option<Convergence> {
        // Entries that are all close to their mean are likely to survive.
        if high * theta.len() as f64 - sum < 256.0 * self.mass {
            return None;
        }
        let Shift { pivot, shift, .. } = self.find(greatest, w, Summary::of(greatest));
        let survives = |value: f64| value - pivot + shift > 0.0;
        // Without branches: each index is written, and kept only if it survives.
        let (mut lanes, mut count) = (vec![0; greatest.len()], 0);
        for (lane, &value) in greatest.iter().enumerate() {
            lanes[count] = lane as u32;
            count += usize::from(survives(value));
        }
        if 2 * count > greatest.len() {
            return None;
        }
        let (mut places, mut found) = (Vec::with_capacity(2 * count + GROUP), [0; GROUP / WIDTH]);
        for lane in lanes[..count].iter().map(|&lane| lane as usize) {
            let (first, mut count) = (lane / WIDTH * GROUP + lane % WIDTH, 0);
            for i in (0..found.len()).map(|k| first + k * WIDTH) {
                found[count % found.len()] = i;
                count += usize::from(survives(theta[i]));
            }
            places.extend(found[..count].iter().copied());
        }
        places.extend((theta.len() / GROUP * GROUP..theta.len()).filter(|&i| survives(theta[i])));

        let values: Vec<f64> = places.iter().map(|&i| theta[i]).collect();
        let Shift { pivot, shift, shortfall } = self.find(&values, w, Summary::of(&values));
        let write = |w: &mut [f64]| {
            w.fill(0.0);
            for (&i, value) in places.iter().zip(&values) {
                w[i] = (value - pivot + shift).clamp(0.0, self.cap);
            }
        };
        write(w);
        if let Theta::Replaced(theta) = theta {
            write(theta);
        }
        Some(shortfall.unwrap_or_default())
    }
}
