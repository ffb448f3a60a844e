use bregman::vectorized;

use super::dense::pass_rows;
use super::{Hessian, Scaling};
use crate::newton::{Rows, new_identity};

/// The allowed (slot, item) pairs, as the constraints of the polytope: a row for each slot, and
/// then one for each item.
#[derive(Debug)]
pub(crate) struct Pairs {
    pub(super) slots: usize,
    pub(super) items: usize,
    /// The pair of each component.
    pub(super) ends: Vec<(usize, usize)>,
    /// For each slot, its (item, component) pairs.
    pub(super) by_slot: Vec<Vec<(usize, usize)>>,
    /// Whether these are all pairs in row-major order, which vector code can run along.
    pub(super) dense: bool,
    ones: Vec<f64>,
    identity: u64,
}

impl Pairs {
    pub(super) fn new(slots: usize, items: usize, ends: Vec<(usize, usize)>) -> Self {
        let mut by_slot = vec![Vec::new(); slots];
        for (i, &(slot, item)) in ends.iter().enumerate() {
            by_slot[slot].push((item, i));
        }
        let dense = ends
            .iter()
            .copied()
            .eq((0..slots).flat_map(|slot| (0..items).map(move |item| (slot, item))));
        Self {
            slots,
            items,
            ends,
            by_slot,
            dense,
            ones: vec![1.0; items],
            identity: new_identity(),
        }
    }

    /// The one pass that every product with a matrix of `values` is made of. For each slot, it gives
    /// `factor` the slot's values times `x`, summed, and adds the values times the result to `sums`.
    /// Both vectors are by item, and with `SQUARED` the values count squared.
    #[inline]
    pub(super) fn pass<const SQUARED: bool>(
        &self,
        values: &[f64],
        x: &[f64],
        sums: &mut [f64],
        mut factor: impl FnMut(usize, f64) -> f64,
    ) {
        if self.dense {
            let whole = self.slots - self.slots % 4;
            return vectorized!(simd => {
                for slot in (0..whole).step_by(4) {
                    pass_rows::<_, 4, SQUARED>(simd, slot, values, x, sums, &mut factor);
                }
                for slot in whole..self.slots {
                    pass_rows::<_, 1, SQUARED>(simd, slot, values, x, sums, &mut factor);
                }
            });
        }
        let value = |i: usize| if SQUARED { values[i] * values[i] } else { values[i] };
        for (slot, pairs) in self.by_slot.iter().enumerate() {
            let factor = factor(slot, pairs.iter().map(|&(item, i)| value(i) * x[item]).sum());
            for &(item, i) in pairs {
                sums[item] += factor * value(i);
            }
        }
    }

    /// Adds to `sums` the total of `values` at each slot and each item.
    fn add_sums(&self, values: &[f64], sums: &mut [f64]) {
        let (by_slot, by_item) = sums.split_at_mut(self.slots);
        self.pass::<false>(values, &self.ones, by_item, |slot, sum| {
            by_slot[slot] += sum;
            1.0
        });
    }
}

impl Rows for Pairs {
    type Factor = (Hessian, Scaling);

    fn factoring_cost(&self) -> usize {
        0
    }

    fn identity(&self) -> u64 {
        self.identity
    }

    fn count(&self) -> usize {
        self.slots + self.items
    }

    fn equalities(&self) -> usize {
        if self.slots == self.items { self.count() } else { self.slots }
    }

    fn spread(&self, y: &[f64], dual: &[f64], moved: &mut [f64]) {
        let (by_slot, by_item) = y.split_at(self.slots);
        if self.dense {
            let rows = moved.chunks_mut(self.items).zip(dual.chunks(self.items)).zip(by_slot);
            vectorized!(_simd => for ((moved, dual), u) in rows {
                for ((moved, dual), v) in moved.iter_mut().zip(dual).zip(by_item) {
                    *moved = dual + (u + v);
                }
            });
        } else {
            for ((moved, dual), &(slot, item)) in moved.iter_mut().zip(dual).zip(&self.ends) {
                *moved = dual + (by_slot[slot] + by_item[item]);
            }
        }
    }

    fn excess(&self, w: &[f64], excess: &mut [f64]) {
        excess.fill(-1.0);
        self.add_sums(w, excess);
    }

    fn factor(
        &self,
        slopes: &mut Vec<f64>,
        damping: &[f64],
        (hessian, _): &mut Self::Factor,
    ) -> bool {
        damping.clone_into(&mut hessian.diagonal);
        self.add_sums(slopes, &mut hessian.diagonal);
        std::mem::swap(&mut hessian.slopes, slopes);
        hessian.prepare(self);
        true
    }

    fn solve(&self, (hessian, _): &mut Self::Factor, x: &mut [f64]) {
        let goal = Hessian::goal(bregman::vector::Summary::of(x).magnitude());
        let (by_slot, by_item) = x.split_at_mut(self.slots);
        self.pass::<false>(&hessian.slopes, &self.ones, by_item, |slot, _| {
            -by_slot[slot] / hessian.diagonal[slot]
        });
        // A pinned row's residual is no error, since its multiplier is not meant to move.
        hessian.solve(self, by_item, |_, residual, pivot| residual.abs() <= goal || pivot > 1e20);
        self.pass::<false>(
            &hessian.slopes,
            by_item,
            &mut vec![0.0; self.items],
            |slot, product| {
                by_slot[slot] = (by_slot[slot] - product) / hessian.diagonal[slot];
                0.0
            },
        );
    }
}
