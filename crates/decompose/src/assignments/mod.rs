mod birkhoff;
mod rounding;

use polytopes::{Assignments, Membership};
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
        round(self, w, rng)
    }
}

/// Rounds `w` to an assignment.
///
/// That fails only if the errors in the totals add up to a half. Each is within the slack, so it
/// takes hundreds of thousands of slots and items.
fn round(assignments: &Assignments, w: &[f64], rng: &mut dyn Rng) -> Result<Vec<usize>, Error> {
    let (entries, unused) = entries(assignments, w);
    let chosen = rounding::round(assignments.slots(), entries, &unused, rng);
    let mut taken = vec![false; assignments.items()];
    let mut valid = chosen.len() == assignments.slots();
    for (slot, entry) in chosen.iter().enumerate() {
        valid &= entry.slot == slot && !taken[entry.item];
        taken[entry.item] = true;
    }
    if !valid {
        return Err(Error::Outside { violation: assignments.violation(w)? });
    }
    Ok(chosen.iter().filter_map(|entry| entry.component).collect())
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand::rngs::Xoshiro256PlusPlus;

    use super::*;

    #[test]
    fn totals_that_are_too_far_off_to_round_are_an_error() {
        let square = Assignments::new(2, 2).unwrap();
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
        let rounded = round(&square, &[0.25, 0.0, 0.0, 1.0], &mut rng);
        std::assert_matches!(rounded, Err(Error::Outside { violation: 0.75 }));
    }
}
