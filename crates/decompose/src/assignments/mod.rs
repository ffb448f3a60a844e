mod birkhoff;
mod rounding;

use polytopes::{Assignments, Polytope};
use rand::Rng;

use crate::{Decompose, Error, Mixture, check_inside};

/// A weight below this is never played.
const NEGLIGIBLE: f64 = 1e-14;

/// A pair with some weight. It has no component if it stands for an item's unused share.
#[derive(Clone, Copy)]
struct Entry {
    slot: usize,
    item: usize,
    component: Option<usize>,
    weight: f64,
}

/// The pairs with some weight, in the order of their slots, and each item's unused share.
fn entries(assignments: &Assignments, w: &[f64]) -> (Vec<Entry>, Vec<f64>) {
    let mut unused = vec![1.0; assignments.items()];
    let mut entries = Vec::new();
    for (i, (&(slot, item), &weight)) in assignments.pairs().iter().zip(w).enumerate() {
        if weight > NEGLIGIBLE {
            unused[item] -= weight;
            entries.push(Entry { slot, item, component: Some(i), weight });
        }
    }
    entries.sort_by_key(|entry| entry.slot);
    (entries, unused)
}

/// A sample comes from dependent rounding, in about O(d log k) time. The mixture is Birkhoff and von
/// Neumann's, with at most d + n assignments.
///
/// Source of the sampler: Gandhi, Khuller, Parthasarathy and Srinivasan, *Dependent Rounding and Its
/// Applications to Approximation Algorithms* (2006).
///
/// ```
/// use decompose::{Decompose, polytopes::Assignments};
///
/// let mixture = Assignments::new(2, 2)?.decompose(&[0.75, 0.25, 0.25, 0.75])?;
/// assert!(mixture.terms.len() == 2 && mixture.terms.contains(&(0.75, vec![0, 3])));
/// # Ok::<(), decompose::Error>(())
/// ```
impl Decompose for Assignments {
    fn decompose(&self, w: &[f64]) -> Result<Mixture, Error> {
        check_inside(self, w)?;
        let (entries, unused) = entries(self, w);
        Ok(birkhoff::decompose(self.slots(), entries, &unused))
    }

    fn sample(&self, w: &[f64], rng: &mut dyn Rng) -> Result<Vec<usize>, Error> {
        check_inside(self, w)?;
        let (entries, unused) = entries(self, w);
        let chosen = rounding::round(self.slots(), entries, &unused, rng);
        let mut taken = vec![false; self.items()];
        let fills = |(slot, entry): (usize, &Entry)| {
            entry.slot == slot && !std::mem::replace(&mut taken[entry.item], true)
        };
        if chosen.len() == self.slots() && chosen.iter().enumerate().all(fills) {
            return Ok(chosen.iter().filter_map(|entry| entry.component).collect());
        }
        // Only errors in the totals that add up to a half can lead here.
        self.argmin(&w.iter().map(|w| -w.max(1e-300).ln()).collect::<Vec<_>>())
    }
}
