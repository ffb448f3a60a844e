#![doc = include_str!("../README.md")]

mod convex;
mod error;
mod fingerprint;
mod m_set;
#[cfg(feature = "paths")]
mod newton;
#[cfg(feature = "paths")]
pub mod paths;
mod polytope;
mod project;
mod shift;
mod simplex;

pub use bounds::Size;
pub use bregman;
pub use convex::{ScaledSimplex, WholeSpace};
pub use error::Error;
pub use m_set::MSet;
#[cfg(feature = "paths")]
pub use paths::Paths;
#[cfg(feature = "paths")]
pub use petgraph;
pub use polytope::{MAX_DIMENSION, Membership, Polytope, checked_argmin};
pub use project::{Convergence, Project, Workspace};
pub use simplex::Simplex;
