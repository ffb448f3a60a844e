use bregman::lanes::{self, Lanes, WIDTH, masked, prelude::*, splat, sweep};
use bregman::{Family, Separable, vectorized};

use super::{Capped, Shift};
use crate::Convergence;

/// The error in the total, relative to it, from which one more Newton step leaves only rounding.
const CLOSE: f64 = 1e-12;

/// The weights at some shift.
pub(super) struct Tally {
    /// The total of those below the cap, and its derivative in the shift.
    pub(super) free: f64,
    slope: f64,
    /// The total of those at the cap.
    pub(super) capped: f64,
}

impl<R: Separable> Capped<'_, R> {
    /// The shift inside the bracket, or else the last one tried, with its shortfall. `CAPS` tells
    /// whether a weight can pass the cap there.
    pub(super) fn search<const CAPS: bool>(
        &self,
        theta: &[f64],
        scratch: &mut [f64],
        pivot: f64,
        [mut low, mut high]: [f64; 2],
        guess: f64,
        passes: usize,
    ) -> Shift {
        let r = self.regularizer;
        let mut shift = if guess < high { guess.max(low) } else { high };
        let mut survivors = None;
        let mut last_tried = Shift::default();
        for pass in 1..=passes {
            let source = survivors.map_or(theta, |count| &scratch[..count]);
            let tally = self.tally::<CAPS>(source, pivot, shift);
            let excess = tally.free + tally.capped - self.mass;
            // Newton's step on the scale of the mirror map: exact if the free weights are equal.
            let ratio = (self.mass - tally.capped) / tally.free;
            let step = tally.free / tally.slope * r.slope(1.0) * (r.dual(ratio) - r.dual(1.0));
            let next = shift + step;
            *(if excess > 0.0 { &mut high } else { &mut low }) = shift;
            let inside = low < next && next < high;
            // A sum of millions of equal weights is itself off by more than that.
            if excess.abs() <= CLOSE.max(2e-17 * source.len() as f64) * self.mass {
                let polishes = inside && step.abs() <= 1e-6 * (1.0 + shift.abs());
                return Shift {
                    pivot,
                    shift: if polishes { next } else { shift },
                    shortfall: None,
                };
            }
            let shortfall = Convergence { residual: excess.abs(), iterations: pass };
            last_tried = Shift { pivot, shift, shortfall: Some(shortfall) };
            if next == shift {
                break;
            }
            // Under the Euclidean regularizer, the slope counts the free weights.
            let few = 3.0 * (tally.slope + tally.capped / self.cap) < source.len() as f64;
            if R::FAMILY == Family::Euclidean && excess > 0.0 && source.len() > 32 * WIDTH && few {
                survivors = Some(self.drop_zeros(theta, scratch, survivors, pivot, shift));
            }
            shift = if inside { next } else { low.midpoint(high) };
        }
        last_tried
    }

    pub(super) fn tally<const CAPS: bool>(&self, theta: &[f64], pivot: f64, shift: f64) -> Tally {
        let r = self.regularizer;
        let (floor, top) = (r.dual(0.0), r.dual(self.cap));
        vectorized!(simd => {
            let [mut free, mut slope, mut capped] = [splat(simd, 0.0); 3];
            sweep(simd, [theta], [], #[inline(always)] |[theta], [], real| {
                let dual = theta - pivot + shift;
                let mut inside = real & dual.simd_gt(floor);
                if CAPS {
                    let over = real & dual.simd_gt(top);
                    capped += masked(over, splat(simd, self.cap));
                    inside &= !over;
                }
                let w = r.weight_lanes(dual);
                free += masked(inside, w);
                slope += masked(inside, match R::FAMILY {
                    // The same as its `slope`, without the square root.
                    Family::Tsallis => w * w * dual * -2.0,
                    _ => lanes::map(w, |w| r.slope(w)),
                });
            });
            Tally { free: free.reduce_sum(), slope: slope.reduce_sum(), capped: capped.reduce_sum() }
        })
    }

    /// Packs into `scratch` the entries with some weight at a shift that is known to be too high,
    /// and counts them. It reads the `packed` entries already there, or else `theta`.
    fn drop_zeros(
        &self,
        theta: &[f64],
        scratch: &mut [f64],
        packed: Option<usize>,
        pivot: f64,
        shift: f64,
    ) -> usize {
        let (floor, length) = (self.regularizer.dual(0.0), packed.unwrap_or(theta.len()));
        let whole = length - length % WIDTH;
        let mut count = vectorized!(simd => {
            let mut count = 0;
            for start in (0..whole).step_by(WIDTH) {
                let source = if packed.is_some() { &*scratch } else { theta };
                let block = Lanes::from_slice(simd, &source[start..start + WIDTH]);
                let keep = (block - pivot + shift).simd_gt(floor);
                block.compress(keep).store_slice(&mut scratch[count..count + WIDTH]);
                count += keep.to_bitmask().count_ones() as usize;
            }
            count
        });
        for i in whole..length {
            scratch[count] = if packed.is_some() { scratch[i] } else { theta[i] };
            count += 1;
        }
        count
    }
}
