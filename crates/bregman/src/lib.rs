#![doc = include_str!("../README.md")]

mod entropy;
mod error;
mod euclidean;
// For the other crates of Hedgerow, and free to change.
#[doc(hidden)]
pub mod lanes;
mod regularizer;
mod separable;
#[cfg(feature = "matrices")]
mod spectrum;
mod tsallis;
pub mod vector;
#[cfg(feature = "matrices")]
mod von_neumann;

pub use entropy::Entropy;
pub use error::Error;
pub use euclidean::Euclidean;
#[cfg(feature = "matrices")]
pub use nalgebra;
pub use regularizer::Regularizer;
pub use separable::{Family, Separable};
#[cfg(feature = "matrices")]
pub use spectrum::Spectrum;
pub use tsallis::Tsallis;
#[cfg(feature = "matrices")]
pub use von_neumann::VonNeumann;
