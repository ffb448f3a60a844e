mod dense;
mod hessian;
mod matching;
#[cfg(feature = "matrices")]
mod matrix;
mod pairs;
mod scaling;

use std::sync::Arc;

use bregman::vector::Summary;

use self::hessian::Hessian;
use self::matching::Matching;
use self::pairs::Pairs;
use self::scaling::Scaling;
use crate::face::{open_costs, set_all};
use crate::fingerprint::of_indices;
use crate::newton::{self, Problem, Rows};
use crate::offset::without_offset;
use crate::polytope::{check_dimension, check_summable};
use crate::project::{Theta, project_separable};
use crate::{Convergence, Error, Membership, Polytope, Size};

/// Ways to fill k slots with distinct items out of n ≥ k: rankings, assignments and permutations.
///
/// A component is a (slot, item) **pair**, so its weight is the chance of that item in that slot.
/// In the polytope each slot's weights sum to 1, and each item's to at most 1. With the feature
/// `matrices`, the methods `flatten` and `to_matrix` convert from and to nalgebra's matrices.
///
/// The oracle is the Hungarian method, in O(k²n) time at worst. The projection is a damped Newton
/// method with conjugate gradients, which converges near a vertex too, where Sinkhorn's stalls. A
/// step takes a few passes over the pairs. Cloning is cheap.
///
/// ```
/// use polytopes::{Assignments, Polytope};
///
/// // Two slots and three items. Component slot · 3 + item is that pair.
/// let top_two = Assignments::new(2, 3)?;
/// let best = top_two.argmin(&[1.0, 2.0, 9.0, 1.0, 5.0, 9.0])?;
/// assert_eq!(best.iter().map(|&i| top_two.pairs()[i]).collect::<Vec<_>>(), [(0, 1), (1, 0)]);
/// # Ok::<(), polytopes::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Assignments {
    pairs: Arc<Pairs>,
    unusable: Arc<[usize]>,
    fingerprint: u64,
    tolerance: f64,
}

impl Assignments {
    /// Any item in any slot. The components are row-major: slot · `items` + item.
    pub fn new(slots: usize, items: usize) -> Result<Self, Error> {
        check_dimension(slots.saturating_mul(items))?;
        let pairs: Vec<_> =
            (0..slots).flat_map(|slot| (0..items).map(move |item| (slot, item))).collect();
        Self::from_pairs(slots, items, &pairs)
    }

    /// Only these (slot, item) `pairs`, which are the components in this order. All others are
    /// forbidden. A pair that is in no full assignment keeps its index, and its weight is always 0.
    pub fn from_pairs(slots: usize, items: usize, pairs: &[(usize, usize)]) -> Result<Self, Error> {
        check_dimension(pairs.len())?;
        Error::require(
            items <= crate::MAX_DIMENSION,
            "the number of items",
            items as f64,
            "at most 2^30",
        )?;
        let fits = (1..=items).contains(&slots);
        Error::require(
            fits,
            "the number of slots",
            slots as f64,
            "between 1 and the number of items",
        )?;
        for &(slot, item) in pairs {
            Error::require(slot < slots, "a slot", slot as f64, "below the number of slots")?;
            Error::require(item < items, "an item", item as f64, "below the number of items")?;
        }
        let numbers = pairs.iter().flat_map(|&(slot, item)| [slot, item]).chain([slots, items]);
        let (fingerprint, pairs) =
            (of_indices("assignments", numbers), Pairs::new(slots, items, pairs.to_vec()));
        let unusable = Matching::cheapest(&pairs, &vec![0.0; pairs.ends.len()])
            .ok_or(UNFILLED)?
            .unusable(&pairs)
            .into();
        Ok(Self {
            pairs: Arc::new(pairs),
            unusable,
            fingerprint,
            tolerance: newton::DEFAULT_TOLERANCE,
        })
    }

    /// Sets the error that a projection may leave in a slot's or an item's total: from 1e-14 to the
    /// default, 1e-9.
    pub fn with_tolerance(self, tolerance: f64) -> Result<Self, Error> {
        Ok(Self { tolerance: newton::check_tolerance(tolerance)?, ..self })
    }

    /// The number of slots, k.
    pub fn slots(&self) -> usize {
        self.pairs.slots
    }

    /// The number of items, n.
    pub fn items(&self) -> usize {
        self.pairs.items
    }

    /// The (slot, item) pair of each component.
    pub fn pairs(&self) -> &[(usize, usize)] {
        &self.pairs.ends
    }
}

const UNFILLED: Error = Error::Empty("the allowed pairs cannot fill every slot");

impl Polytope for Assignments {
    fn dimension(&self) -> usize {
        self.pairs.ends.len()
    }

    fn size(&self) -> Size {
        Size::Exactly(self.slots())
    }

    fn is_symmetric(&self) -> bool {
        if self.dimension() != self.slots().saturating_mul(self.items()) {
            return false;
        }
        // A pair that is listed twice leaves another one out.
        let mut is_listed = vec![false; self.dimension()];
        for &(slot, item) in self.pairs() {
            is_listed[slot * self.items() + item] = true;
        }
        !is_listed.contains(&false)
    }

    /// The pairs come in the order of their slots.
    fn argmin(&self, cost: &[f64]) -> Result<Vec<usize>, Error> {
        check_summable(cost, self.dimension())?;
        let cost = without_offset(self.size(), cost, &self.unusable);
        Ok(Matching::cheapest(&self.pairs, &cost).ok_or(UNFILLED)?.chosen)
    }

    fn argmin_without(&self, cost: &[f64], barred: &[usize]) -> Result<Vec<usize>, Error> {
        let cost = open_costs(cost, barred, self.dimension())?;
        check_summable(&cost, self.dimension())?;
        let mut cost = without_offset(self.size(), &cost, &self.unusable).into_owned();
        set_all(&mut cost, barred, f64::INFINITY);
        Ok(Matching::cheapest(&self.pairs, &cost).ok_or(Error::Barred)?.chosen)
    }

    fn fingerprint(&self) -> Result<u64, Error> {
        Ok(self.fingerprint)
    }
}

impl Membership for Assignments {
    fn violation(&self, w: &[f64]) -> Result<f64, Error> {
        let negative = -Summary::of_finite(w, self.dimension())?.low;
        Ok(self.pairs.violation(w).max(negative))
    }
}

impl Problem for Assignments {
    type Rows = Pairs;

    fn rows(&self) -> &Pairs {
        &self.pairs
    }

    fn unusable(&self) -> &[usize] {
        &self.unusable
    }

    fn tolerance(&self) -> f64 {
        self.tolerance
    }

    fn reduce(&self, top: f64, dual: &mut [f64], y: &mut [f64]) {
        // A slot that is far off as a whole would drown the items' prices.
        let mut highest = vec![f64::MIN; self.slots()];
        for (&(slot, _), &x) in self.pairs().iter().zip(&*dual) {
            highest[slot] = highest[slot].max(x);
        }
        for (&(slot, _), x) in self.pairs().iter().zip(&mut *dual) {
            *x -= highest[slot];
        }
        let cost: Vec<f64> = dual.iter().map(|dual| top - dual).collect();
        let Some(best) = Matching::cheapest(&self.pairs, &cost) else { return };
        y.copy_from_slice(&best.prices);
        // Rounding in huge prices must not move the values that they fix.
        for (dual, &(slot, item)) in dual.iter_mut().zip(self.pairs()) {
            *dual = (*dual + (y[slot] + y[self.slots() + item])).min(top);
        }
        for &i in &best.chosen {
            dual[i] = top;
        }
        for (y, highest) in y.iter_mut().zip(highest) {
            *y -= highest;
        }
    }

    fn shortcut(
        &self,
        theta: &mut Theta,
        w: &mut [f64],
        y: &mut [f64],
        (_, scaling): &mut (Hessian, Scaling),
    ) -> Option<Convergence> {
        let square = self.pairs.dense && self.slots() == self.items();
        square.then(|| scaling.project(&self.pairs, theta, w, y, self.tolerance))?
    }
}

project_separable!(Assignments, |self, regularizer, theta, w, workspace| {
    newton::project(self, regularizer, theta, w, workspace)
});
