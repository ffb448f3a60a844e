use bregman::vector::{Summary, add_scaled, dot};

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
    dense: bool,
    identity: u64,
}

impl Pairs {
    pub(super) fn new(slots: usize, items: usize, ends: Vec<(usize, usize)>) -> Self {
        let mut by_slot = vec![Vec::new(); slots];
        ends.iter().enumerate().for_each(|(i, &(slot, item))| by_slot[slot].push((item, i)));
        let dense = ends
            .iter()
            .copied()
            .eq((0..slots).flat_map(|slot| (0..items).map(move |item| (slot, item))));
        Self { slots, items, ends, by_slot, dense, identity: new_identity() }
    }

    /// Σ over the slot's pairs of `values` times `by_item`.
    #[inline]
    fn gather(&self, slot: usize, values: &[f64], by_item: &[f64]) -> f64 {
        match self.dense {
            true => dot(&values[slot * self.items..], by_item),
            false => self.by_slot[slot].iter().map(|&(item, i)| values[i] * by_item[item]).sum(),
        }
    }

    /// Adds `factor` times the `values` of the slot's pairs to `by_item`.
    #[inline]
    fn scatter(&self, slot: usize, values: &[f64], factor: f64, by_item: &mut [f64]) {
        match self.dense {
            true => add_scaled(by_item, factor, &values[slot * self.items..]),
            false => {
                self.by_slot[slot].iter().for_each(|&(item, i)| by_item[item] += factor * values[i])
            }
        }
    }

    /// Adds to `sums` the total of `values` at each slot and each item.
    fn add_sums(&self, values: &[f64], sums: &mut [f64]) {
        let (by_slot, by_item) = sums.split_at_mut(self.slots);
        for (slot, sum) in by_slot.iter_mut().enumerate() {
            *sum += match self.dense {
                true => Summary::of(&values[slot * self.items..][..self.items]).sum,
                false => self.by_slot[slot].iter().map(|&(_, i)| values[i]).sum(),
            };
            self.scatter(slot, values, 1.0, by_item);
        }
    }

    /// Multiplies `x` by the Hessian that is left on the items once the slots are eliminated.
    fn reduced_product(&self, hessian: &Hessian, x: &[f64], product: &mut [f64]) {
        let (by_slot, by_item) = hessian.diagonal.split_at(self.slots);
        product
            .iter_mut()
            .zip(by_item.iter().zip(x))
            .for_each(|(product, (h, x))| *product = h * x);
        for (slot, pivot) in by_slot.iter().enumerate() {
            self.scatter(
                slot,
                &hessian.slopes,
                -self.gather(slot, &hessian.slopes, x) / pivot,
                product,
            );
        }
    }
}

#[derive(Clone, Default)]
struct Hessian {
    slopes: Vec<f64>,
    diagonal: Vec<f64>,
}

/// The state of the conjugate gradient method.
#[derive(Clone, Default)]
pub(crate) struct Gradients {
    hessian: Hessian,
    preconditioner: Vec<f64>,
    squares: Vec<f64>,
    vectors: [Vec<f64>; 4],
}

impl Rows for Pairs {
    type Factor = Gradients;
    const COSTLY_FACTOR: bool = false;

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
            bregman::vectorized!(_simd => for ((moved, dual), u) in rows {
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

    fn factor(&self, slopes: &[f64], damping: &[f64], state: &mut Gradients) -> bool {
        let Gradients { hessian, preconditioner, squares, vectors } = state;
        slopes.clone_into(&mut hessian.slopes);
        damping.clone_into(&mut hessian.diagonal);
        self.add_sums(slopes, &mut hessian.diagonal);
        // The constraints are redundant, so each pivot needs a margin above its own rounding.
        hessian.diagonal.iter_mut().for_each(|pivot| *pivot *= 1.0 + 1e-13);
        squares.clear();
        squares.extend(slopes.iter().map(|slope| slope * slope));
        let (by_slot, by_item) = hessian.diagonal.split_at(self.slots);
        by_item.clone_into(preconditioner);
        for (slot, pivot) in by_slot.iter().enumerate() {
            self.scatter(slot, squares, -1.0 / pivot, preconditioner);
        }
        preconditioner.iter_mut().zip(by_item).for_each(|(p, h)| *p = p.max(1e-13 * h).recip());
        vectors.iter_mut().for_each(|vector| vector.resize(self.items, 0.0));
        true
    }

    fn solve(&self, state: &mut Gradients, x: &mut [f64]) {
        let Gradients { hessian, preconditioner, vectors, .. } = state;
        let [residual, scaled, direction, product] = vectors;
        // Far from the answer a rough direction will do. Near it, this keeps convergence fast.
        let size = Summary::of(x).magnitude();
        let goal = size * size.clamp(1e-4, 0.05);
        let (by_slot, by_item) = x.split_at_mut(self.slots);
        residual.copy_from_slice(by_item);
        for (slot, value) in by_slot.iter().enumerate() {
            self.scatter(slot, &hessian.slopes, -value / hessian.diagonal[slot], residual);
        }
        by_item.fill(0.0);
        direction.fill(0.0);
        let mut last = f64::INFINITY;
        for _ in 0..10 * self.items {
            scaled
                .iter_mut()
                .zip(residual.iter().zip(&*preconditioner))
                .for_each(|(z, (r, p))| *z = r * p);
            // A pinned row's residual is no error, since its multiplier is not meant to move.
            let free = residual.iter().zip(&*preconditioner).filter(|(_, p)| **p > 1e-20);
            if free.fold(0.0, |most, (r, _)| r.abs().max(most)) <= goal {
                break;
            }
            let energy = dot(residual, scaled);
            direction.iter_mut().zip(&*scaled).for_each(|(p, z)| *p = z + energy / last * *p);
            self.reduced_product(hessian, direction, product);
            let length = energy / dot(direction, product);
            if !(length > 0.0 && length.is_finite()) {
                break;
            }
            add_scaled(by_item, length, direction);
            add_scaled(residual, -length, product);
            last = energy;
        }
        for (slot, value) in by_slot.iter_mut().enumerate() {
            *value =
                (*value - self.gather(slot, &hessian.slopes, by_item)) / hessian.diagonal[slot];
        }
    }
}
