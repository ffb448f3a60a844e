use bregman::lanes::{self, masked, prelude::*, splat, sweep};
use bregman::vectorized;

use super::{Capped, QUICK_PASSES};
use crate::project::Theta;

impl<R> Capped<'_, R> {
    /// Under entropy a shift is a factor, so one exponential per entry serves every pass. Gives up,
    /// with `theta` untouched, if weights that matter may have underflowed.
    pub(super) fn rescale(&self, theta: &mut Theta, w: &mut [f64], highest: f64) -> bool {
        let cap = self.cap;
        let sum = vectorized!(simd => {
            let mut sum = splat(simd, 0.0);
            sweep(simd, [theta], [w], #[inline(always)] |[theta], [w], real| {
                *w = lanes::exp_normal(theta - highest);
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
            vectorized!(simd => sweep(simd, [], [w], #[inline(always)] |[], [w], _| {
                *w = (*w * factor).min(cap);
            }));
            if let Theta::Replaced(theta) = theta {
                let (shift, top) = (factor.ln(), cap.ln());
                vectorized!(simd => sweep(simd, [], [theta], #[inline(always)] |[], [theta], _| {
                    *theta = (*theta - highest + shift).min(top);
                }));
            }
        }
        settled
    }
}
