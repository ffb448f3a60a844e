use bregman::vector::Summary;

use crate::fingerprint::{of_indices, scramble};
use crate::{Error, Size};

/// The most components that a polytope of this crate may have.
pub const MAX_DIMENSION: usize = 1 << 30;

/// A class of concepts, known through its linear oracle.
///
/// A concept is a list of distinct component indices, and stands for the 0/1 vector with ones
/// there. Its cost is the sum of its components' costs.
pub trait Polytope {
    /// The number of components, d.
    fn dimension(&self) -> usize;

    /// How many components a concept has.
    fn size(&self) -> Size;

    /// A concept of least cost, given a finite cost of any sign for each component.
    fn argmin(&self, cost: &[f64]) -> Result<Vec<usize>, Error>;

    /// A concept of least cost among those that have none of the `barred` components, whose costs are
    /// ignored. If there is none, the error is [`Error::Barred`].
    ///
    /// The default is exact for any oracle. It usually calls that once, and at most 2 + log₁₆ 2m times.
    fn argmin_without(&self, cost: &[f64], barred: &[usize]) -> Result<Vec<usize>, Error> {
        crate::face::argmin_by_penalty(self, cost, barred)
    }

    /// Whether projections land in the convex hull of the concepts.
    ///
    /// This is false for a graph with cycles. Its flows are an unbounded set, and its oracle takes
    /// no negative costs.
    fn is_hull(&self) -> bool {
        true
    }

    /// Whether all concepts have one size and equal weights on all components are a mixture of them.
    /// `auto` then starts there, so that the order of the components does not decide its first round.
    fn is_symmetric(&self) -> bool {
        false
    }

    /// A number that tells this class from others, and is the same in every run and release.
    ///
    /// The default hashes the dimension, the size and the oracle's answers to eight fixed costs,
    /// so it may miss a small change. Override it with a hash of what defines your class.
    fn fingerprint(&self) -> Result<u64, Error> {
        let d = self.dimension();
        let mut numbers = vec![d, self.size().most()];
        let lowest = if self.is_hull() { -1e9 } else { 0.0 };
        for probe in 0..8 {
            let cost = |i| lowest + (scramble((probe << 32) + i as u64) >> 33) as f64;
            let mut concept = self.argmin(&(0..d).map(cost).collect::<Vec<_>>())?;
            concept.sort_unstable();
            numbers.extend(concept.into_iter().chain([d]));
        }
        Ok(of_indices("oracle", numbers))
    }
}

/// A convex set that can tell whether a point is in it.
pub trait Membership {
    /// The most by which `w` breaks one of the set's constraints; 0 inside.
    fn violation(&self, w: &[f64]) -> Result<f64, Error>;

    /// Whether `w` is a finite vector that breaks no constraint by more than `tolerance`.
    fn contains(&self, w: &[f64], tolerance: f64) -> bool {
        self.violation(w).is_ok_and(|violation| violation <= tolerance)
    }
}

pub(crate) fn check_dimension(d: usize) -> Result<(), Error> {
    let fits = (1..=MAX_DIMENSION).contains(&d);
    Error::require(fits, "the number of components", d as f64, "between 1 and 2^30")
}

/// Checks that there are d costs, and that no sum of them can overflow.
pub(crate) fn check_summable(cost: &[f64], d: usize) -> Result<Summary, Error> {
    let summary = Summary::of_finite(cost, d)?;
    let limit = f64::MAX / (2 * d) as f64;
    if summary.magnitude() > limit {
        bregman::Error::check_each(cost, "small enough to add up", |cost| cost.abs() <= limit)?;
    }
    Ok(summary)
}

/// Calls the oracle of a polytope that may be someone else's, so that a wrong length, a concept
/// of the wrong size, or a component that is out of range or comes twice is an error.
pub fn checked_argmin<P: Polytope + ?Sized>(
    polytope: &P,
    cost: &[f64],
) -> Result<Vec<usize>, Error> {
    bregman::Error::check_length(cost, polytope.dimension())?;
    let concept = polytope.argmin(cost)?;
    let sized = match polytope.size() {
        Size::Exactly(m) => concept.len() == m,
        Size::AtMost(m) => concept.len() <= m,
    };
    Error::require(
        sized,
        "the size of the oracle's answer",
        concept.len() as f64,
        "within what `size` declares",
    )?;
    check_distinct(&concept, cost.len(), "a component from the oracle")?;
    Ok(concept)
}

/// Checks that a concept's components are below d, and that none comes twice. An error calls the
/// component `name`.
pub(crate) fn check_distinct(concept: &[usize], d: usize, name: &'static str) -> Result<(), Error> {
    let require =
        |holds, i: usize| Error::require(holds, name, i as f64, "below d, and listed once");
    // Most oracles answer in increasing order, which needs no memory to check.
    if concept.is_sorted_by(|a, b| a < b) {
        return concept.last().map_or(Ok(()), |&last| require(last < d, last));
    }
    let mut seen = vec![0u64; d.div_ceil(64)];
    for &i in concept {
        let bit = 1 << (i % 64);
        require(i < d && seen[i / 64] & bit == 0, i)?;
        seen[i / 64] |= bit;
    }
    Ok(())
}

/// Makes an adapter a polytope like the one in its field `polytope`, but with its input checked.
macro_rules! forward_polytope {
    ($adapter:ident) => {
        impl<P: Polytope> Polytope for $adapter<P> {
            fn dimension(&self) -> usize {
                self.polytope.dimension()
            }

            fn size(&self) -> Size {
                self.polytope.size()
            }

            fn argmin(&self, cost: &[f64]) -> Result<Vec<usize>, Error> {
                Summary::of_finite(cost, self.dimension())?;
                checked_argmin(&self.polytope, cost)
            }

            fn argmin_without(&self, cost: &[f64], barred: &[usize]) -> Result<Vec<usize>, Error> {
                let cost = crate::face::open_costs(cost, barred, self.dimension())?;
                Summary::of_finite(&cost, self.dimension())?;
                checked_argmin(&crate::Face { polytope: &self.polytope, barred }, &cost)
            }

            fn is_symmetric(&self) -> bool {
                self.polytope.is_symmetric()
            }

            fn fingerprint(&self) -> Result<u64, Error> {
                Ok(self.fingerprint)
            }
        }
    };
}
pub(crate) use forward_polytope;
