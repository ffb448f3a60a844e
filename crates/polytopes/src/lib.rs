#![doc = include_str!("../README.md")]

#[cfg(feature = "assignments")]
mod assignments;
#[cfg(feature = "constraints")]
mod constraints;
mod convex;
#[cfg(feature = "matrices")]
mod density;
mod error;
mod explicit;
mod face;
mod fingerprint;
#[cfg(any(feature = "paths", feature = "trees"))]
mod graph;
mod m_set;
#[cfg(any(feature = "assignments", feature = "constraints"))]
mod newton;
mod offset;
mod oracle;
#[cfg(feature = "paths")]
pub mod paths;
mod polytope;
mod project;
mod select;
mod shift;
mod simplex;
#[cfg(feature = "trees")]
pub mod trees;

#[cfg(feature = "assignments")]
pub use assignments::Assignments;
pub use bounds::Size;
pub use bregman;
#[cfg(feature = "matrices")]
pub use bregman::nalgebra;
#[cfg(feature = "constraints")]
pub use constraints::{ByConstraints, Constraint};
pub use convex::{CappedSimplex, ScaledSimplex, WholeSpace};
#[cfg(feature = "matrices")]
pub use density::CappedDensities;
pub use error::{Error, Termination};
pub use explicit::Explicit;
pub use face::Face;
pub use fingerprint::fingerprint;
pub use m_set::MSet;
pub use oracle::{ByOracle, nearest_mixture};
#[cfg(feature = "paths")]
pub use paths::Paths;
#[cfg(any(feature = "paths", feature = "trees"))]
pub use petgraph;
pub use polytope::{MAX_DIMENSION, Membership, Polytope, checked_argmin};
pub use project::{Convergence, Project, Workspace};
pub use simplex::Simplex;
#[cfg(feature = "trees")]
pub use trees::SpanningTrees;
