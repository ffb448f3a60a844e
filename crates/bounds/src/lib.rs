#![doc = include_str!("../README.md")]

pub mod adaptive;
#[cfg(feature = "exact")]
pub mod coin;
mod error;
pub mod radius;
pub mod rates;
pub mod small_loss;
mod tradeoff;

pub use error::Error;
pub use tradeoff::{Size, Tradeoff, Tuning};
