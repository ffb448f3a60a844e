#![doc = include_str!("../README.md")]

#[cfg(feature = "assignments")]
mod assignments;
pub mod conformance;
mod m_set;
mod mixture;
#[cfg(feature = "paths")]
mod paths;
#[cfg(feature = "trees")]
mod trees;
mod trellis;

use std::borrow::Cow;

pub use mixture::{Mixture, draw};
#[cfg(feature = "paths")]
pub use paths::{PeeledFlow, peel_paths};
pub use polytopes::{self, Error};
use polytopes::{ByOracle, Membership, Polytope, nearest_mixture};
pub use rand;
use rand::Rng;
pub use trellis::{Branch, MAX_BRANCHES, ToTrellis, Trellis};

/// How far outside its polytope a point may be. Farther is an error.
pub const SLACK: f64 = 1e-6;

/// A polytope whose points can be played as random concepts.
pub trait Decompose: Polytope {
    /// Concepts and probabilities whose mean is [`played`](Self::played).
    ///
    /// The default is Carathéodory's decomposition into at most d + 1 concepts. It needs only the
    /// oracle, which it calls a few times d, and takes O(d³) time.
    fn decompose(&self, w: &[f64]) -> Result<Mixture, Error> {
        let (mut terms, distance) = nearest_mixture(self, w)?;
        check_slack(distance)?;
        // Rounding must not give a chance to a component that has none.
        terms.retain(|(_, concept)| concept.iter().all(|&i| w[i] > 0.0));
        Ok(Mixture::from_weights(terms))
    }

    /// One concept, with each component in it at the rate [`played`](Self::played).
    fn sample(&self, w: &[f64], rng: &mut dyn Rng) -> Result<Vec<usize>, Error> {
        Ok(self.decompose(w)?.sample(rng)?.to_vec())
    }

    /// How often each component is played at the point `w`. That is `w` itself, except on a graph
    /// with cycles: flow that only circulates is never played.
    fn played<'w>(&self, w: &'w [f64]) -> Result<Cow<'w, [f64]>, Error> {
        Ok(Cow::Borrowed(w))
    }
}

impl<P: Polytope> Decompose for ByOracle<P> {}

#[cfg(feature = "constraints")]
impl<P: Polytope> Decompose for polytopes::ByConstraints<P> {}

fn check_inside(set: &impl Membership, w: &[f64]) -> Result<(), Error> {
    check_slack(set.violation(w)?)
}

fn check_slack(violation: f64) -> Result<(), Error> {
    if violation <= SLACK { Ok(()) } else { Err(Error::Outside { violation }) }
}
