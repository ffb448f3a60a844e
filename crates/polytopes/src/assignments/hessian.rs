use bregman::vector::{add_scaled, dot};

use super::Pairs;

/// The Hessian that is left on the items once the slots are eliminated, with the state of the
/// conjugate gradient method that solves with it.
#[derive(Clone, Default)]
pub(crate) struct Hessian {
    /// Before the elimination: the entry of each pair, and the diagonal of the slots and the items.
    pub(super) slopes: Vec<f64>,
    pub(super) diagonal: Vec<f64>,
    /// The diagonal after it.
    pivots: Vec<f64>,
    vectors: [Vec<f64>; 4],
}

impl Hessian {
    /// Far from the answer a rough direction will do. Near it, this keeps convergence fast.
    pub(super) fn goal(residual: f64) -> f64 {
        residual * residual.clamp(1e-4, 0.05)
    }

    /// To be called whenever the slopes or the diagonal have changed.
    pub(super) fn prepare(&mut self, pairs: &Pairs) {
        // The constraints are redundant, so each pivot needs a margin above its own rounding.
        for pivot in &mut self.diagonal {
            *pivot *= 1.0 + 1e-13;
        }
        let (by_slot, by_item) = self.diagonal.split_at(pairs.slots);
        by_item.clone_into(&mut self.pivots);
        pairs.pass::<true>(&self.slopes, by_item, &mut self.pivots, |slot, _| -1.0 / by_slot[slot]);
        for (pivot, full) in self.pivots.iter_mut().zip(by_item) {
            *pivot = pivot.max(1e-13 * full);
        }
        for vector in &mut self.vectors {
            vector.resize(pairs.items, 0.0);
        }
    }

    /// Replaces the right-hand side `x` by a solution that leaves every item `settled`, given its
    /// index, its residual and its pivot.
    pub(super) fn solve(
        &mut self,
        pairs: &Pairs,
        x: &mut [f64],
        settled: impl Fn(usize, f64, f64) -> bool,
    ) {
        let ([residual, scaled, direction, product], pivots) = (&mut self.vectors, &self.pivots);
        let (by_slot, by_item) = self.diagonal.split_at(pairs.slots);
        residual.copy_from_slice(x);
        x.fill(0.0);
        direction.fill(0.0);
        let mut last = f64::INFINITY;
        for _ in 0..10 * pairs.items {
            if (0..pairs.items).all(|item| settled(item, residual[item], pivots[item])) {
                break;
            }
            for (z, (r, p)) in scaled.iter_mut().zip(residual.iter().zip(pivots)) {
                *z = r / p;
            }
            let energy = dot(residual, scaled);
            let kept = energy / last;
            for (p, z) in direction.iter_mut().zip(&*scaled) {
                *p = z + kept * *p;
            }
            for (q, (h, p)) in product.iter_mut().zip(by_item.iter().zip(&*direction)) {
                *q = h * p;
            }
            pairs.pass::<false>(&self.slopes, direction, product, |slot, sum| -sum / by_slot[slot]);
            let length = energy / dot(direction, product);
            if !(length > 0.0 && length.is_finite()) {
                break;
            }
            add_scaled(x, length, direction);
            add_scaled(residual, -length, product);
            last = energy;
        }
    }
}
