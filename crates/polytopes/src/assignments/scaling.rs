//! Under entropy, the projection of a square matrix K = e^θ is diag(a) K diag(b). So one exponential
//! for each entry serves every step, and a step only reads K.
//!
//! The slots' factors a follow from the items' factors b. Those take Sinkhorn's steps for as long as
//! these converge fast, and then Newton's. Whatever is harder is left to the general method.

use bregman::lanes::{self, prelude::*, splat, sweep};
use bregman::vector::{self, Summary, dot};
use bregman::vectorized;

use super::{Hessian, Pairs};
use crate::Convergence;
use crate::project::Theta;

const MOST_STEPS: usize = 30;
/// Within these factors, an entry of K that has underflowed is far too small to matter.
const FACTORS: std::ops::Range<f64> = 1e-20..1e20;

/// Its Hessian is in the unit of K: the slopes are K, and a step s moves b by about s.
#[derive(Clone, Default)]
pub(crate) struct Scaling {
    hessian: Hessian,
    /// What was taken off each slot's dual values.
    tops: Vec<f64>,
    a: Vec<f64>,
    b: Vec<f64>,
    /// Each item's total weight, less 1.
    excess: Vec<f64>,
}

impl Scaling {
    pub(super) fn project(
        &mut self,
        pairs: &Pairs,
        theta: &mut Theta,
        w: &mut [f64],
        y: &mut [f64],
        tolerance: f64,
    ) -> Option<Convergence> {
        let n = pairs.items;
        let (by_slot, by_item) = y.split_at_mut(n);
        self.exponentiate(theta, by_item)?;
        let convergence = self.balance(pairs, tolerance)?;

        let Self { hessian, tops, a, b, .. } = self;
        let rows = w.chunks_mut(n).zip(hessian.slopes.chunks(n)).zip(&*a);
        vectorized!(_simd => for ((w, k), a) in rows {
            for ((w, k), b) in w.iter_mut().zip(k).zip(&*b) {
                *w = k * a * b;
            }
        });
        vector::ln(a);
        vector::ln(b);
        if let Theta::Replaced(theta) = theta {
            let rows = theta.chunks_mut(n).zip(tops.iter().zip(&*a));
            // In the order of K's own sums, so that large multipliers round alike in both.
            vectorized!(_simd => for (theta, (top, a)) in rows {
                for ((theta, y), b) in theta.iter_mut().zip(&*by_item).zip(&*b) {
                    *theta = (*theta + y - top) + (a + b);
                }
            });
        }
        for k in 0..n {
            by_slot[k] = a[k] - tops[k];
            by_item[k] += b[k];
        }
        Some(convergence)
    }

    /// Makes K, with the items' multipliers `y` added and the greatest entry of each slot at 1.
    fn exponentiate(&mut self, theta: &[f64], y: &[f64]) -> Option<()> {
        let n = y.len();
        // Adding larger ones would round away digits of the dual values.
        (Summary::of(y).magnitude() < 1e5).then_some(())?;
        self.hessian.slopes.resize(n * n, 0.0);
        self.tops.resize(n, 0.0);
        let rows = self.hessian.slopes.chunks_mut(n).zip(theta.chunks(n)).zip(&mut self.tops);
        vectorized!(simd => {
            for ((k, theta), top) in rows {
                let (mut high, mut sum) = (splat(simd, f64::NEG_INFINITY), splat(simd, 0.0));
                sweep(simd, [theta, y], [], #[inline(always)] |[theta, y], [], _| {
                    (high, sum) = (high.max(theta + y), sum + theta);
                });
                *top = high.reduce_max();
                (top.is_finite() && !sum.reduce_sum().is_nan()).then_some(())?;
                sweep(simd, [theta, y], [k], #[inline(always)] |[theta, y], [k], _| {
                    let dual = theta + y - *top;
                    // Squares of smaller entries would be subnormal, which is slow.
                    *k = lanes::masked(dual.simd_gt(-300.0), lanes::exp_normal(dual));
                });
            }
            Some(())
        })
    }

    fn balance(&mut self, pairs: &Pairs, tolerance: f64) -> Option<Convergence> {
        let n = pairs.items;
        for vector in [&mut self.a, &mut self.b, &mut self.excess] {
            vector.clear();
            vector.resize(n, 1.0);
        }
        let (mut residual, mut sinkhorn) = (self.evaluate(pairs)?, true);
        for iterations in 0..MOST_STEPS {
            // The margin is for the rounding of the weights, when they are written out.
            if residual <= tolerance - 4.0 * f64::EPSILON {
                return Some(Convergence { residual, iterations });
            }
            if sinkhorn {
                for (b, excess) in self.b.iter_mut().zip(&self.excess) {
                    *b /= 1.0 + excess;
                }
                let last = std::mem::replace(&mut residual, self.evaluate(pairs)?);
                sinkhorn = residual <= 0.1 * last;
            } else {
                residual = self.newton_step(pairs, residual, tolerance)?;
            }
        }
        None
    }

    /// Computes a and the excess from b, and returns the residual.
    fn evaluate(&mut self, pairs: &Pairs) -> Option<f64> {
        let Self { hessian, a, b, excess, .. } = self;
        let Summary { low, high, sum } = Summary::of(b);
        [low, high, sum].iter().all(|b| FACTORS.contains(b)).then_some(())?;
        excess.fill(0.0);
        pairs.pass::<false>(&hessian.slopes, b, excess, |slot, sum| {
            a[slot] = sum.recip();
            a[slot]
        });
        for (excess, b) in excess.iter_mut().zip(&*b) {
            *excess = *excess * b - 1.0;
        }
        Some(Summary::of(excess).magnitude())
    }

    fn newton_step(&mut self, pairs: &Pairs, residual: f64, tolerance: f64) -> Option<f64> {
        let Self { hessian, a, b, excess, .. } = self;
        let items = || excess.iter().zip(&*b);
        hessian.diagonal.clear();
        hessian.diagonal.extend(a.iter().map(|a| (a * a).recip()));
        // The damping keeps a step's logarithm within about 10.
        hessian.diagonal.extend(items().map(|(g, b)| (1.0 + g + 0.1 * g.abs()) / (b * b)));
        hessian.prepare(pairs);
        let mut step: Vec<f64> = items().map(|(g, b)| -g / b).collect();
        let goal = Hessian::goal(residual).max(0.5 * tolerance);
        hessian.solve(pairs, &mut step, |item, residual, _| (residual * b[item]).abs() <= goal);
        for (step, b) in step.iter_mut().zip(&*b) {
            *step /= b;
        }

        let (start, before) = (b.clone(), dot(excess, &step));
        for length in [1.0, 0.5, 0.25, 0.1] {
            for (b, step) in self.b.iter_mut().zip(&step) {
                *b = length * step;
            }
            vector::exp(&mut self.b);
            for (b, start) in self.b.iter_mut().zip(&start) {
                *b *= start;
            }
            let residual = self.evaluate(pairs)?;
            if residual <= tolerance || dot(&self.excess, &step) <= -0.4 * before {
                return Some(residual);
            }
        }
        None
    }
}
