//! What learners share for a world that changes: closed components, new structures and extra costs.

mod earlier;
mod holding;
mod remap;
mod stretches;
mod terms;

pub(crate) use self::earlier::EarlierBounds;
pub(crate) use self::holding::{Undoable, entries};
pub use self::remap::Remap;
pub(crate) use self::remap::{Renumbering, carried};
pub(crate) use self::stretches::{Arrival, Crossed, Stretches};
pub(crate) use self::terms::{KnownCosts, Terms};
use crate::Error;
use crate::error::require;

pub(crate) const NOT_FRESH: Error =
    Error::Unsupported("restore a new learner, not one whose components have changed");
pub(crate) const NO_KNOWN_COSTS: Error = Error::Unsupported("only auto takes known costs");

pub(crate) fn check_components(components: &[usize], d: usize) -> Result<(), Error> {
    let last = components.iter().copied().max().unwrap_or(0);
    require(last < d.max(1), "a component", last as f64, "below the number of components")
}

/// These `components` of `d` in increasing order, each once.
pub(crate) fn sorted_components(components: &[usize], d: usize) -> Result<Vec<usize>, Error> {
    check_components(components, d)?;
    let mut sorted = components.to_vec();
    sorted.sort_unstable();
    sorted.dedup();
    Ok(sorted)
}
