#![doc = include_str!("../README.md")]

mod m_set;
mod mixture;
#[cfg(feature = "paths")]
mod paths;

use std::borrow::Cow;

pub use mixture::{Mixture, draw};
pub use polytopes::{self, Error};
use polytopes::{Membership, Polytope};
pub use rand;
use rand::Rng;

/// How far outside its polytope a point may be. Farther is an error.
pub const SLACK: f64 = 1e-6;

/// A polytope whose points can be played as random concepts.
pub trait Decompose: Polytope {
    /// Concepts and probabilities whose mean is [`marginals`](Self::marginals).
    fn decompose(&self, w: &[f64]) -> Result<Mixture, Error>;

    /// One concept, with each component in it at the rate [`marginals`](Self::marginals).
    fn sample(&self, w: &[f64], rng: &mut dyn Rng) -> Result<Vec<usize>, Error> {
        Ok(self.decompose(w)?.sample(rng)?.to_vec())
    }

    /// How often each component is played at the point `w`. That is `w` itself, except on a graph
    /// with cycles: flow that only circulates is never played.
    fn marginals<'w>(&self, w: &'w [f64]) -> Result<Cow<'w, [f64]>, Error> {
        Ok(Cow::Borrowed(w))
    }
}

fn check_inside(set: &impl Membership, w: &[f64]) -> Result<(), Error> {
    match set.violation(w)? {
        violation if violation <= SLACK => Ok(()),
        violation => Err(Error::Outside { violation }),
    }
}
