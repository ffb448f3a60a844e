//! Systematic sampling. Lay the weights end to end, and take the items under the points u, u + 1,
//! and so on, for one uniform u in [0, 1). No weight exceeds 1, so no item is taken twice.
//!
//! Lengths are integers, which makes the running sum exact and fast.

use bregman::vectorized;
use polytopes::{MSet, Polytope, Simplex, Size};
use rand::Rng;

use crate::{Decompose, Error, Mixture, check_inside};

/// How many items are measured at once. A block that holds no point is passed over.
const BLOCK: usize = 64;

/// The binary places of a length that a float still has.
const MOST_PLACES: u32 = 51;

/// The number of binary places at which a total of m + 2 still fits.
fn places(size: Size) -> u32 {
    ((size.most() as u64 + 2).leading_zeros() - 1).min(MOST_PLACES)
}

/// A weight as an integer. Adding a large power of two rounds it into the low bits, which every
/// processor can do in vector code.
#[inline(always)]
fn length(w: f64, unit: u64) -> u64 {
    let large = (1u64 << (52 - unit.trailing_zeros())) as f64;
    (w.clamp(0.0, 1.0) + large).to_bits() - large.to_bits()
}

fn sample(w: &[f64], size: Size, rng: &mut dyn Rng) -> Vec<usize> {
    let (m, start) = (size.most(), rng.next_u64() >> (64 - MOST_PLACES));
    let mut chosen = Vec::with_capacity(m + 1);
    vectorized!(_simd => {
        // Declared in here, since what the closure captures cannot stay in a register.
        let (mut reached, mut lengths, mut under) = (start, [0; BLOCK], [0u8; 2 * BLOCK]);
        for (first, block) in (0..).step_by(BLOCK).zip(w.chunks(BLOCK)) {
            let mut end = reached;
            for (slot, &w) in lengths.iter_mut().zip(block) {
                *slot = length(w, 1 << MOST_PLACES);
                end += *slot;
            }
            let points = (end >> MOST_PLACES) as usize;
            if points > 0 {
                for (item, length) in lengths[..block.len()].iter().enumerate() {
                    // Each place keeps the last item written to it: the one that crossed the point.
                    under[(reached >> MOST_PLACES) as usize % under.len()] = item as u8;
                    reached += length;
                }
                chosen.extend(under[..points].iter().map(|&item| first + usize::from(item)));
            }
            reached = end % (1 << MOST_PLACES);
        }
    });
    // Rounding can leave the total a hair off m, and so one point too many or too few.
    let by_weight = |a: &usize, b: &usize| w[*a].total_cmp(&w[*b]);
    if chosen.len() > m {
        let lightest = chosen.iter().copied().min_by(by_weight);
        chosen.retain(|&item| Some(item) != lightest);
    } else if chosen.len() < m && size == Size::Exactly(m) {
        let others = (0..w.len()).filter(|item| chosen.binary_search(item).is_err());
        chosen.extend(others.max_by(by_weight));
        chosen.sort_unstable();
    }
    chosen
}

/// The sample changes only where u passes the end of an item, so there are at most d cases, or
/// d + 1 if the total is not a whole number.
fn decompose(w: &[f64], size: Size) -> Mixture {
    let unit = 1 << places(size);
    let mut ends: Vec<u64> = w.iter().map(|&w| length(w, unit)).collect();
    let (total, full) = (ends.iter().sum::<u64>(), size.most() as u64 * unit);
    let mut extra = total.saturating_sub(full);
    let mut missing = if matches!(size, Size::Exactly(_)) { full.saturating_sub(total) } else { 0 };
    let mut reached = 0;
    for end in &mut ends {
        let added = if *end > 0 { missing.min(unit - *end) } else { 0 };
        let removed = extra.min(*end);
        (missing, extra) = (missing - added, extra - removed);
        reached += *end + added - removed;
        *end = reached;
    }
    let mut cuts: Vec<u64> = ends.iter().map(|end| end % unit).chain([0, unit]).collect();
    cuts.sort_unstable();
    cuts.dedup();
    let concept = |u: u64| {
        let points = (0..).map(|k| u + k * unit).take_while(|&point| point < reached);
        points.map(|point| ends.partition_point(|&end| end <= point)).collect()
    };
    Mixture::from_weights(
        cuts.windows(2).map(|cut| ((cut[1] - cut[0]) as f64, concept(cut[0]))).collect(),
    )
}

/// Sampling takes O(d) time. The mixture has at most d sets, or d + 1 for sets of at most m.
///
/// Lay the weights end to end, and take the items under u, u + 1 and so on, for one uniform u.
///
/// Source: Madow, *On the Theory of Systematic Sampling, II* (1949).
///
/// ```
/// use decompose::{Decompose, polytopes::MSet};
///
/// let mixture = MSet::exactly(3, 2)?.decompose(&[1.0, 0.75, 0.25])?;
/// assert_eq!(mixture.terms, [(0.75, vec![0, 1]), (0.25, vec![0, 2])]);
/// # Ok::<(), decompose::Error>(())
/// ```
impl Decompose for MSet {
    fn decompose(&self, w: &[f64]) -> Result<Mixture, Error> {
        check_inside(self, w)?;
        Ok(decompose(w, self.size()))
    }

    fn sample(&self, w: &[f64], rng: &mut dyn Rng) -> Result<Vec<usize>, Error> {
        check_inside(self, w)?;
        Ok(sample(w, self.size(), rng))
    }
}

/// Sampling takes O(d) time.
impl Decompose for Simplex {
    fn decompose(&self, w: &[f64]) -> Result<Mixture, Error> {
        check_inside(self, w)?;
        Ok(Mixture::from_weights(w.iter().enumerate().map(|(i, &w)| (w, vec![i])).collect()))
    }

    fn sample(&self, w: &[f64], rng: &mut dyn Rng) -> Result<Vec<usize>, Error> {
        check_inside(self, w)?;
        Ok(sample(w, self.size(), rng))
    }
}
