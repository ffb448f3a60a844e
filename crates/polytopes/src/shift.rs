//! The projection on {0 ≤ w ≤ cap, Σ w = mass}: add one shift to every dual value, and clip.
//!
//! The total weight rises with the shift, so a few vector passes of Newton's method find it. Dual
//! values are measured from a *pivot* among them, which keeps their size from costing any digits.

use bregman::lanes::{self, Lanes, WIDTH, masked, prelude::*, splat, sweep};
use bregman::vector::Summary;
use bregman::{Family, Separable, vectorized};

use crate::Error;

/// The passes allowed before paying for a selection, which bounds the shift whatever the input.
const QUICK_PASSES: usize = 12;
/// Enough for bisection alone to exhaust a float's digits.
const SAFE_PASSES: usize = 128;
/// The error in the total, relative to it, from which one more Newton step leaves only rounding.
const CLOSE: f64 = 1e-12;

/// The set {0 ≤ w ≤ cap, Σ w = mass}, where the mass is a multiple of the cap.
pub(crate) struct Capped<'a, R> {
    regularizer: &'a R,
    mass: f64,
    cap: f64,
}

/// The weights at some shift.
struct Tally {
    /// The total of those below the cap, and its derivative in the shift.
    free: f64,
    slope: f64,
    /// The total of those at the cap.
    capped: f64,
    /// How many are above 0.
    alive: f64,
}

impl<'a, R: Separable> Capped<'a, R> {
    pub(crate) fn simplex(regularizer: &'a R, mass: f64) -> Self {
        Self { regularizer, mass, cap: mass }
    }

    pub(crate) fn m_set(regularizer: &'a R, m: usize) -> Self {
        Self { regularizer, mass: m as f64, cap: 1.0 }
    }

    /// Projects `theta`, whose summary is given.
    pub(crate) fn project(
        &self,
        theta: &mut [f64],
        w: &mut [f64],
        summary: Summary,
    ) -> Result<(), Error> {
        let needed = (self.mass / self.cap) as usize;
        if summary.low == f64::NEG_INFINITY
            && theta.iter().filter(|theta| theta.is_finite()).count() < needed
        {
            return Err(Error::Infeasible);
        }
        if R::FAMILY == Family::Entropy && self.rescale(theta, w, summary.high) {
            return Ok(());
        }

        let (d, top) = (theta.len() as f64, self.regularizer.dual(self.cap));
        let even = self.regularizer.dual(self.mass / d);
        let mut pivot = summary.high;
        // Exact if the regularizer is Euclidean and no weight is clipped.
        let guess = even + (pivot - summary.sum / d);
        let mut found = if needed == 1 {
            Ok(self.search(theta, w, pivot, [even, top], guess, SAFE_PASSES).unwrap_or_else(|s| s))
        } else if R::FAMILY == Family::Entropy {
            Err(top)
        } else {
            // A shift above 100 would cost digits.
            let reach = top + (summary.high - summary.low).min(100.0);
            self.search(theta, w, pivot, [even, reach], guess, QUICK_PASSES)
        };
        if found.is_err() {
            w.copy_from_slice(theta);
            pivot = *w.select_nth_unstable_by(needed - 1, |a, b| b.total_cmp(a)).1;
            let bracket = [self.regularizer.dual(self.cap / d), top];
            found = self.search(theta, w, pivot, bracket, top, SAFE_PASSES);
        }
        let (Ok(shift) | Err(shift)) = found;
        self.write(theta, w, pivot, shift);
        Ok(())
    }

    /// The same for Σ w ≤ mass.
    pub(crate) fn project_at_most(
        &self,
        theta: &mut [f64],
        w: &mut [f64],
        summary: Summary,
    ) -> Result<(), Error> {
        let unshifted = self.tally(theta, 0.0, 0.0);
        if unshifted.free + unshifted.capped > self.mass {
            return self.project(theta, w, summary);
        }
        self.write(theta, w, 0.0, 0.0);
        Ok(())
    }

    /// Under entropy a shift is a factor, so one exponential per entry serves every pass. Gives up,
    /// with `theta` untouched, if weights that matter may have underflowed.
    fn rescale(&self, theta: &mut [f64], w: &mut [f64], highest: f64) -> bool {
        let cap = self.cap;
        let sum = vectorized!(simd => {
            let mut sum = splat(simd, 0.0);
            sweep(simd, [theta], [w], #[inline(always)] |[theta], [w], real| {
                *w = lanes::exp(theta - highest);
                sum += masked(real, *w);
            });
            sum.reduce_sum()
        });
        let (mut factor, mut capped) = (self.mass / sum, 0.0);
        let mut settled = factor <= cap;
        for _ in 0..QUICK_PASSES {
            if settled {
                break;
            }
            let (free, count) = vectorized!(simd => {
                let (mut free, mut count) = (splat(simd, 0.0), splat(simd, 0.0));
                sweep(simd, [w], [], #[inline(always)] |[w], [], real| {
                    let over = (w * factor).simd_ge(cap);
                    free += masked(real & !over, w);
                    count += masked(real & over, splat(simd, 1.0));
                });
                (free.reduce_sum(), count.reduce_sum())
            });
            settled = count <= capped || count * cap >= self.mass;
            if !settled {
                (factor, capped) = ((self.mass - count * cap) / free, count);
            }
            if factor > 1e100 {
                return false;
            }
        }
        if settled {
            let (shift, top) = (factor.ln(), cap.ln());
            vectorized!(simd => sweep(simd, [], [theta, w], #[inline(always)] |[], [theta, w], _| {
                *theta = (*theta - highest + shift).min(top);
                *w = (*w * factor).min(cap);
            }));
        }
        settled
    }

    /// The shift inside the bracket, or as an error the last one tried.
    fn search(
        &self,
        theta: &[f64],
        scratch: &mut [f64],
        pivot: f64,
        [mut low, mut high]: [f64; 2],
        guess: f64,
        passes: usize,
    ) -> Result<f64, f64> {
        let r = self.regularizer;
        let mut shift = if guess < high { guess.max(low) } else { high };
        let mut survivors = None;
        for _ in 0..passes {
            let source = survivors.map_or(theta, |count| &scratch[..count]);
            let tally = self.tally(source, pivot, shift);
            let excess = tally.free + tally.capped - self.mass;
            // Newton's step on the scale of the mirror map: exact if the free weights are equal.
            let ratio = (self.mass - tally.capped) / tally.free;
            let step = tally.free / tally.slope * r.slope(1.0) * (r.dual(ratio) - r.dual(1.0));
            let next = shift + step;
            *(if excess > 0.0 { &mut high } else { &mut low }) = shift;
            let inside = low < next && next < high;
            if excess.abs() <= CLOSE * self.mass {
                return Ok(if inside && step.abs() <= 1e-6 * (1.0 + shift.abs()) {
                    next
                } else {
                    shift
                });
            }
            if next == shift {
                break;
            }
            if excess > 0.0 && source.len() > 8 * WIDTH && 2.0 * tally.alive < source.len() as f64 {
                survivors = Some(self.drop_zeros(theta, scratch, survivors, pivot, shift));
            }
            shift = if inside { next } else { low.midpoint(high) };
        }
        Err(shift)
    }

    fn tally(&self, theta: &[f64], pivot: f64, shift: f64) -> Tally {
        let r = self.regularizer;
        let (floor, top) = (r.dual(0.0), r.dual(self.cap));
        vectorized!(simd => {
            let [mut free, mut slope, mut capped, mut alive] = [splat(simd, 0.0); 4];
            sweep(simd, [theta], [], #[inline(always)] |[theta], [], real| {
                let dual = theta - pivot + shift;
                let (above_zero, over) = (real & dual.simd_gt(floor), real & dual.simd_gt(top));
                let w = r.weight_lanes(dual);
                free += masked(above_zero & !over, w);
                slope += masked(above_zero & !over, lanes::map(w, |w| r.slope(w)));
                capped += masked(over, splat(simd, self.cap));
                alive += masked(above_zero, splat(simd, 1.0));
            });
            Tally {
                free: free.reduce_sum(),
                slope: slope.reduce_sum(),
                capped: capped.reduce_sum(),
                alive: alive.reduce_sum(),
            }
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
        let (whole, mut count) = (length - length % WIDTH, 0);
        vectorized!(simd => for start in (0..whole).step_by(WIDTH) {
            let source = if packed.is_some() { &*scratch } else { theta };
            let block = Lanes::from_slice(simd, &source[start..start + WIDTH]);
            let keep = (block - pivot + shift).simd_gt(floor);
            block.compress(keep).store_slice(&mut scratch[count..count + WIDTH]);
            count += keep.to_bitmask().count_ones() as usize;
        });
        for i in whole..length {
            scratch[count] = if packed.is_some() { scratch[i] } else { theta[i] };
            count += 1;
        }
        count
    }

    fn write(&self, theta: &mut [f64], w: &mut [f64], pivot: f64, shift: f64) {
        let r = self.regularizer;
        let (floor, top) = (r.dual(0.0), r.dual(self.cap));
        vectorized!(simd => sweep(simd, [], [theta, w], #[inline(always)] |[], [theta, w], _| {
            *theta = (*theta - pivot + shift).max(floor).min(top);
            *w = r.weight_lanes(*theta);
        }));
    }
}
